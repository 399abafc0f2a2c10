//! Finds the layer after one.

use std::collections::VecDeque;

use ludex_game::{Result, Task};
use ludex_solve::{Grade, by_width};

use super::Context;
use super::hashed::Hashed;
use super::scatter::Ranges;
use super::waves::{self, BATCH_WORDS, Purpose};
use crate::cluster::Peers;
use crate::disk::block::Entries;
use crate::disk::queue::Queue;
use crate::disk::table::{Seeker, Table};
use crate::disk::writer::Shelf;
use crate::errors::inconsistent;
use crate::keys;

/// Which successors belong to the next layer.
#[derive(Clone, Copy)]
pub(crate) enum Admission<'a> {
    /// All of them, and their grades are noted.
    All(&'a Grade),
    /// Those that these tables of arrivals do not have yet. The steps are added to the arrivals.
    First(&'a [Table]),
    /// Those that have no arrivals left once the steps are taken from them.
    Last(&'a [Table]),
}

/// This process's share of a new layer.
pub(crate) struct Found {
    pub layer: Option<Table>,
    /// The numbers of arrivals that have changed.
    pub arrivals: Option<Table>,
    /// The least and the greatest.
    pub grades: (u32, u32),
}

pub(crate) fn round(
    context: &Context,
    peers: &mut Peers,
    shelf: &mut Shelf,
    (frontier, next): (Option<&Table>, u64),
    admission: Admission,
    task: &dyn Task,
) -> Result<Found> {
    let (words, ranges) = (context.words, Ranges::of(context, frontier)?);
    let purpose = (Purpose::Finding, context.budget.wave_words);
    let mut lanes = waves::spread(context, peers, (frontier, &ranges), purpose, task)?;
    let part = |successors| Part {
        successors,
        admitted: Queue::new(&context.spool),
        arrivals: Queue::new(&context.spool),
        grades: (u32::MAX, 0),
    };
    let mut parts: Vec<_> = waves::by_range(&mut lanes, &ranges).into_iter().map(part).collect();
    drop(lanes);
    context.each_part(&mut parts, |_, part, scratch| part.collect(context, admission, scratch))?;

    let (mut layer, mut arrivals) = (shelf.writer((next, next)), shelf.writer((next, next)));
    let (mut batch, mut grades, no_records) = (Vec::new(), (u32::MAX, 0), Entries::default());
    for mut part in parts {
        context.check()?;
        while part.admitted.take(BATCH_WORDS.next_multiple_of(words), &mut batch)? {
            layer.extend(&batch, next)?;
        }
        while part.arrivals.take(BATCH_WORDS.next_multiple_of(words + 1), &mut batch)? {
            batch.chunks_exact(words + 1).try_for_each(|it| arrivals.push(&it[..words], &no_records, it[words]))?;
        }
        grades = (grades.0.min(part.grades.0), grades.1.max(part.grades.1));
    }
    Ok(Found { layer: layer.finish()?, arrivals: arrivals.finish()?, grades })
}

/// One range of keys.
struct Part<'a> {
    successors: Vec<Queue<'a, u64>>,
    admitted: Queue<'a, u64>,
    /// Each key with its new number of arrivals.
    arrivals: Queue<'a, u64>,
    grades: (u32, u32),
}

#[derive(Default)]
struct Scratch {
    hashed: Hashed,
    batch: Vec<u64>,
    /// Without repeats.
    keys: Vec<u64>,
    counts: Vec<u64>,
}

impl Scratch {
    /// Finds the sorted keys of as many successors as fit, and says whether that was all.
    fn gather(&mut self, context: &Context, successors: &mut Vec<Queue<u64>>) -> Result<bool> {
        let words = context.words;
        let room = context.budget.lane_keys(words, 0).min(successors.iter().map(Queue::len).sum::<usize>() / words);
        self.hashed.reset(room + room / 3, words);
        self.keys.clear();
        while let Some(queue) = successors.last_mut() {
            context.check()?;
            let free = room * words - self.keys.len();
            if queue.len() == 0 {
                successors.pop();
            } else if queue.take(free.min(BATCH_WORDS.next_multiple_of(words)), &mut self.batch)? {
                by_width!(words, Hashed::count(&mut self.hashed, &self.batch, &mut self.keys));
            } else {
                break;
            }
        }
        keys::sort(&mut self.keys, words);
        Ok(successors.is_empty())
    }

    fn count(&mut self, words: usize) {
        by_width!(words, Hashed::get(&mut self.hashed, &self.keys, &mut self.counts));
    }
}

impl<'a> Part<'a> {
    fn collect(&mut self, context: &'a Context, admission: Admission, scratch: &mut Scratch) -> Result<()> {
        let words = context.words;
        let mut earlier = Seeker::new(match admission {
            Admission::All(_) => &[],
            Admission::First(arrivals) | Admission::Last(arrivals) => arrivals,
        });
        if scratch.gather(context, &mut self.successors)? {
            if !matches!(admission, Admission::All(_)) {
                scratch.count(words);
            }
            self.admit(admission, &mut earlier, scratch, words)?;
        } else {
            let mut merged = self.sort_in_runs(context, scratch)?;
            while merged.take(BATCH_WORDS.next_multiple_of(words + 1), &mut scratch.batch)? {
                context.check()?;
                let counted = scratch.batch.chunks_exact(words + 1);
                scratch.keys.splice(.., counted.clone().flat_map(|counted| &counted[..words]).copied());
                scratch.counts.splice(.., counted.map(|counted| counted[words]));
                self.admit(admission, &mut earlier, scratch, words)?;
            }
        }
        self.admitted.close()?;
        self.arrivals.close()
    }

    /// Each distinct key with its count, in a range that outgrows memory. Its first run is in the scratch.
    fn sort_in_runs(&mut self, context: &'a Context, scratch: &mut Scratch) -> Result<Queue<'a, u64>> {
        let (words, mut runs) = (context.words, VecDeque::new());
        loop {
            scratch.count(words);
            let mut run = Queue::new(&context.spool);
            for (key, count) in scratch.keys.chunks_exact(words).zip(&scratch.counts) {
                key.iter().chain([count]).try_for_each(|word| run.push(*word))?;
            }
            run.close()?;
            runs.push_back(run);
            if self.successors.is_empty() {
                break;
            }
            scratch.gather(context, &mut self.successors)?;
        }
        loop {
            let first = runs.pop_front().expect("a run is left until it is returned");
            let Some(second) = runs.pop_front() else { return Ok(first) };
            runs.push_back(merge(context, first, second)?);
        }
    }

    fn admit(&mut self, admission: Admission, earlier: &mut Seeker, scratch: &Scratch, words: usize) -> Result<()> {
        if let Admission::All(grade) = admission {
            self.grades = by_width!(words, Grade::widen(grade, self.grades, &scratch.keys));
            return self.admitted.extend(&scratch.keys);
        }
        for (key, count) in scratch.keys.chunks_exact(words).zip(&scratch.counts) {
            let before = earlier.seek(key)?.map(|(_, arrivals)| arrivals);
            let (after, is_admitted) = if let Admission::First(_) = admission {
                (before.unwrap_or(0).saturating_add(*count), before.is_none())
            } else {
                let left = before.and_then(|before| before.checked_sub(*count)).ok_or_else(inconsistent)?;
                (left, left == 0)
            };
            key.iter().chain([&after]).try_for_each(|word| self.arrivals.push(*word))?;
            if is_admitted {
                self.admitted.extend(key)?;
            }
        }
        Ok(())
    }
}

/// Merges two sorted runs of keys with counts.
fn merge<'a>(context: &'a Context, mut one: Queue<'a, u64>, mut another: Queue<'a, u64>) -> Result<Queue<'a, u64>> {
    let (words, mut merged) = (context.words, Queue::new(&context.spool));
    let batch = BATCH_WORDS.next_multiple_of(words + 1);
    let (mut left, mut right, mut left_at, mut right_at) = (Vec::new(), Vec::new(), 0, 0);
    loop {
        context.check()?;
        for (queue, records, at) in [(&mut one, &mut left, &mut left_at), (&mut another, &mut right, &mut right_at)] {
            if *at == records.len() {
                queue.take(batch, records)?;
                *at = 0;
            }
        }
        if left.is_empty() && right.is_empty() {
            return merged.close().map(|()| merged);
        }
        if left.is_empty() || right.is_empty() {
            merged.extend(&left[left_at..])?;
            merged.extend(&right[right_at..])?;
            (left_at, right_at) = (left.len(), right.len());
        }
        while let (Some(first), Some(second)) =
            (left.get(left_at..=left_at + words), right.get(right_at..=right_at + words))
        {
            let order = first[..words].cmp(&second[..words]);
            let (takes_first, takes_second) = (usize::from(order.is_le()), usize::from(order.is_ge()));
            (if order.is_le() { first } else { second })[..words].iter().try_for_each(|word| merged.push(*word))?;
            merged.push(first[words] * takes_first as u64 + second[words] * takes_second as u64)?;
            (left_at, right_at) = (left_at + takes_first * (words + 1), right_at + takes_second * (words + 1));
        }
    }
}
