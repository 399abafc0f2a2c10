//! Looks up the keys of one range in the tables that are solved.

use ludex_game::Result;
use ludex_solve::by_width;

use super::Context;
use super::hashed::Hashed;
use super::waves::BATCH_WORDS;
use crate::disk::block::{Entries, first_record};
use crate::disk::queue::Queue;
use crate::disk::table::{Seeker, Table};
use crate::errors::inconsistent;
use crate::keys;
use crate::values::{Coding, unpack};

/// A range is hashed whole unless it has this many times more entries than there are questions.
const SPARSE: usize = 4;

pub(super) struct Lookup<'a> {
    pub context: &'a Context<'a>,
    pub solved: &'a [Table],
    pub coding: Coding,
    /// About how long a value is, if it is a record.
    pub record_bytes: usize,
}

#[derive(Default)]
pub(super) struct Scratch {
    /// Holds one more than a verdict, or than the start of a record.
    hashed: Hashed,
    records: Vec<u32>,
    questions: Vec<u64>,
    values: Vec<u64>,
    verdicts: Vec<u32>,
}

impl<'a> Lookup<'a> {
    /// For each queue of keys from `low` up to `high`, a queue of their values.
    pub fn answer(
        &self,
        (low, high): (Option<&[u64]>, Option<&[u64]>),
        questions: Vec<Queue<u64>>,
        scratch: &mut Scratch,
    ) -> Result<Vec<Queue<'a, u32>>> {
        let words = self.context.words;
        let room = self.context.budget.lane_keys(words, self.record_bytes);
        let asked = questions.iter().map(Queue::len).sum::<usize>() / words;
        let stored: usize = self.solved.iter().map(|it| it.entries_in(it.blocks_between(low, high).len())).sum();
        let is_dense = stored <= room.min(SPARSE * asked);
        if is_dense {
            self.hash_range(low, high, stored, scratch)?;
        }
        let batch = if is_dense { BATCH_WORDS.next_multiple_of(words) } else { room * words };
        let answer = |mut questions: Queue<u64>| {
            let mut replies = Queue::new(&self.context.spool);
            while questions.take(batch, &mut scratch.questions)? {
                self.context.check()?;
                if !is_dense {
                    self.hash_questions(scratch)?;
                }
                self.reply(scratch, &mut replies)?;
            }
            replies.close().map(|()| replies)
        };
        questions.into_iter().map(answer).collect()
    }

    fn hash_range(
        &self,
        low: Option<&[u64]>,
        high: Option<&[u64]>,
        estimate: usize,
        scratch: &mut Scratch,
    ) -> Result<()> {
        // The estimate is from the mean size of a block, and only a table's last block is not full.
        let most = 2 * estimate;
        scratch.hashed.reset(most + estimate / 2, self.context.words);
        scratch.records.clear();
        let mut hashed = 0;
        for table in self.solved {
            let mut reader = table.reader();
            for block in table.blocks_between(low, high) {
                let entries = reader.load(block)?;
                hashed += entries.len();
                if hashed > most {
                    return Err(inconsistent());
                }
                self.hash(entries, scratch)?;
            }
        }
        Ok(())
    }

    fn hash_questions(&self, scratch: &mut Scratch) -> Result<()> {
        let (words, mut sorted) = (self.context.words, scratch.questions.clone());
        keys::sort(&mut sorted, words);
        let (mut seeker, mut found) = (Seeker::new(self.solved), Entries::default());
        for key in sorted.chunks_exact(words) {
            if !found.keys.ends_with(key) {
                self.context.check()?;
                let (entries, value) = seeker.seek(key)?.ok_or_else(inconsistent)?;
                found.push(key, entries, value);
            }
        }
        drop(sorted);
        scratch.hashed.reset(found.len() * 3 / 2, words);
        scratch.records.clear();
        self.hash(&found, scratch)
    }

    fn hash(&self, entries: &Entries, scratch: &mut Scratch) -> Result<()> {
        let (words, players) = (self.context.words, self.context.game.info().players.len());
        let (keys, values, start) = (&entries.keys[..], &entries.values[..], scratch.records.len() as u64);
        match (self.coding, entries.records.is_empty()) {
            (Coding::Winners, true) => {
                let verdict = |index: usize| u64::from(unpack(values[index], players)) + 1;
                by_width!(words, Hashed::fill(&mut scratch.hashed, keys, verdict));
            }
            (Coding::Payoffs, false) => {
                scratch.records.extend_from_slice(&entries.records);
                by_width!(words, Hashed::fill(&mut scratch.hashed, keys, |index| start + values[index] + 1));
            }
            _ => return Err(inconsistent()),
        }
        Ok(())
    }

    fn reply(&self, scratch: &mut Scratch, replies: &mut Queue<u32>) -> Result<()> {
        let Scratch { hashed, records, questions, values, verdicts } = scratch;
        by_width!(self.context.words, Hashed::get(hashed, questions, values));
        if values.contains(&0) {
            return Err(inconsistent());
        }
        if self.coding == Coding::Payoffs {
            return values.iter().try_for_each(|value| replies.extend(first_record(&records[*value as usize - 1..])));
        }
        verdicts.clear();
        verdicts.extend(values.iter().map(|value| (value - 1) as u32));
        replies.extend(verdicts)
    }
}
