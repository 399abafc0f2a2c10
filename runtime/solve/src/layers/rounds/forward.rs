//! Finds the layer after one.

use std::collections::VecDeque;

use ludex_game::{Result, Task};

use super::RoundContext;
use super::key_table::KeyTable;
use super::scatter::Ranges;
use super::waves::{self, BATCH_WORDS, Purpose};
use crate::grade::{GradeRange, Grader};
use crate::layers::inconsistent;
use crate::layers::keys;
use crate::layers::peers::Peers;
use crate::layers::tables::block::Entries;
use crate::layers::tables::queue::Queue;
use crate::layers::tables::table::{SortedTable, TableCursor};
use crate::layers::tables::writer::TableMaker;
use crate::width::by_width;

/// Which successors belong to the next layer.
#[derive(Clone, Copy)]
pub(crate) enum Admission<'a> {
    /// All of them, and their grades are noted.
    All(&'a Grader),
    /// Those that these tables of arrivals do not have yet. The steps are added to the arrivals.
    First(&'a [SortedTable]),
    /// Those that have no arrivals left once the steps are taken from them.
    Last(&'a [SortedTable]),
}

/// This process's share of a new layer.
pub(crate) struct NextLayer {
    pub layer: Option<SortedTable>,
    /// The numbers of arrivals that have changed.
    pub arrivals: Option<SortedTable>,
    pub grades: GradeRange,
}

pub(crate) fn round(
    context: &RoundContext,
    peers: &mut Peers,
    maker: &mut TableMaker,
    (frontier, next): (Option<&SortedTable>, u64),
    admission: Admission,
    task: &dyn Task,
) -> Result<NextLayer> {
    let words = context.words;
    let ranges = Ranges::of(context, frontier)?;
    let purpose = (Purpose::Finding, context.plan.wave_words);
    let mut lanes = waves::spread(context, peers, (frontier, &ranges), purpose, task)?;
    let part = |successors| KeyRange {
        successors,
        admitted: Queue::new(&context.pool),
        arrivals: Queue::new(&context.pool),
        grades: GradeRange::default(),
    };
    let mut parts: Vec<_> = waves::by_range(&mut lanes, &ranges).into_iter().map(part).collect();
    drop(lanes);
    context.each_part(&mut parts, |_, part, buffers| part.collect(context, admission, buffers))?;

    let (mut layer, mut arrivals) = (maker.writer((next, next)), maker.writer((next, next)));
    let grades = parts.iter().map(|part| part.grades).sum();
    let no_records = Entries::default();
    let mut batch = Vec::new();
    for mut part in parts {
        context.check()?;
        while part.admitted.take(BATCH_WORDS.next_multiple_of(words), &mut batch)? {
            layer.extend(&batch, next)?;
        }
        while part.arrivals.take(BATCH_WORDS.next_multiple_of(words + 1), &mut batch)? {
            batch.chunks_exact(words + 1).try_for_each(|it| arrivals.push(&it[..words], &no_records, it[words]))?;
        }
    }
    Ok(NextLayer { layer: layer.finish()?, arrivals: arrivals.finish()?, grades })
}

/// One range of keys.
struct KeyRange<'a> {
    successors: Vec<Queue<'a, u64>>,
    admitted: Queue<'a, u64>,
    /// Each key with its new number of arrivals.
    arrivals: Queue<'a, u64>,
    grades: GradeRange,
}

#[derive(Default)]
struct ForwardBuffers {
    table: KeyTable,
    batch: Vec<u64>,
    /// Without repeats.
    keys: Vec<u64>,
    counts: Vec<u64>,
}

impl ForwardBuffers {
    /// Finds the sorted keys of as many successors as fit, and says whether that was all.
    fn gather(&mut self, context: &RoundContext, successors: &mut Vec<Queue<u64>>) -> Result<bool> {
        let words = context.words;
        let room = context.plan.lane_keys(words, 0).min(successors.iter().map(Queue::len).sum::<usize>() / words);
        self.table.reset(room + room / 3, words);
        self.keys.clear();
        while let Some(queue) = successors.last_mut() {
            context.check()?;
            let free = room * words - self.keys.len();
            if queue.len() == 0 {
                successors.pop();
            } else if queue.take(free.min(BATCH_WORDS.next_multiple_of(words)), &mut self.batch)? {
                by_width!(words, KeyTable::count(&mut self.table, &self.batch, &mut self.keys));
            } else {
                break;
            }
        }
        keys::sort(&mut self.keys, words);
        Ok(successors.is_empty())
    }

    fn count(&mut self, words: usize) {
        by_width!(words, KeyTable::get(&mut self.table, &self.keys, &mut self.counts));
    }
}

impl<'a> KeyRange<'a> {
    fn collect(&mut self, context: &'a RoundContext, admission: Admission, buffers: &mut ForwardBuffers) -> Result<()> {
        let words = context.words;
        let mut earlier = TableCursor::new(match admission {
            Admission::All(_) => &[],
            Admission::First(arrivals) | Admission::Last(arrivals) => arrivals,
        });
        if buffers.gather(context, &mut self.successors)? {
            if !matches!(admission, Admission::All(_)) {
                buffers.count(words);
            }
            self.admit(admission, &mut earlier, buffers, words)?;
        } else {
            let mut merged = self.sort_in_runs(context, buffers)?;
            while merged.take(BATCH_WORDS.next_multiple_of(words + 1), &mut buffers.batch)? {
                context.check()?;
                let counted = buffers.batch.chunks_exact(words + 1);
                buffers.keys.splice(.., counted.clone().flat_map(|counted| &counted[..words]).copied());
                buffers.counts.splice(.., counted.map(|counted| counted[words]));
                self.admit(admission, &mut earlier, buffers, words)?;
            }
        }
        self.admitted.close()?;
        self.arrivals.close()
    }

    /// Each distinct key with its count, in a range that outgrows memory. Its first sorted run is in the buffers.
    fn sort_in_runs(&mut self, context: &'a RoundContext, buffers: &mut ForwardBuffers) -> Result<Queue<'a, u64>> {
        let words = context.words;
        let mut runs = VecDeque::new();
        loop {
            buffers.count(words);
            let mut run = Queue::new(&context.pool);
            for (key, count) in buffers.keys.chunks_exact(words).zip(&buffers.counts) {
                key.iter().chain([count]).try_for_each(|word| run.push(*word))?;
            }
            run.close()?;
            runs.push_back(run);
            if self.successors.is_empty() {
                break;
            }
            buffers.gather(context, &mut self.successors)?;
        }
        loop {
            let first = runs.pop_front().expect("a run is left until it is returned");
            let Some(second) = runs.pop_front() else { return Ok(first) };
            runs.push_back(merge(context, first, second)?);
        }
    }

    fn admit(
        &mut self,
        admission: Admission,
        earlier: &mut TableCursor,
        buffers: &ForwardBuffers,
        words: usize,
    ) -> Result<()> {
        if let Admission::All(grade) = admission {
            self.grades = by_width!(words, Grader::widen(grade, self.grades, &buffers.keys));
            return self.admitted.extend(&buffers.keys);
        }
        for (key, count) in buffers.keys.chunks_exact(words).zip(&buffers.counts) {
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
fn merge<'a>(
    context: &'a RoundContext,
    mut one: Queue<'a, u64>,
    mut another: Queue<'a, u64>,
) -> Result<Queue<'a, u64>> {
    let words = context.words;
    let mut merged = Queue::new(&context.pool);
    let batch = BATCH_WORDS.next_multiple_of(words + 1);
    let (mut left, mut right) = (Vec::new(), Vec::new());
    let (mut left_at, mut right_at) = (0, 0);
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
