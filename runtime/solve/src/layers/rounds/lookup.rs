//! Looks up the keys of one range in the tables that are solved.

use crate::width::by_width;
use ludex_game::Result;

use super::RoundContext;
use super::key_table::KeyTable;
use super::waves::BATCH_WORDS;
use crate::layers::inconsistent;
use crate::layers::keys;
use crate::layers::tables::block::{Entries, first_record};
use crate::layers::tables::queue::Queue;
use crate::layers::tables::table::{SortedTable, TableCursor};
use crate::layers::values::{Coding, unpack};

/// A range is hashed whole unless it has this many times more entries than there are questions.
const SPARSE: usize = 4;

pub(super) struct RangeLookup<'a> {
    pub context: &'a RoundContext<'a>,
    pub solved: &'a [SortedTable],
    pub coding: Coding,
    /// About how long a value is, if it is a record.
    pub record_bytes: usize,
}

#[derive(Default)]
pub(super) struct LookupBuffers {
    /// For each key, its verdict or the start of its record, plus 1, since 0 marks a free slot.
    hashed: KeyTable,
    records: Vec<u32>,
    questions: Vec<u64>,
    values: Vec<u64>,
    verdicts: Vec<u32>,
}

impl<'a> RangeLookup<'a> {
    /// For each queue of keys from `low` up to `high`, a queue of their values.
    pub fn answer(
        &self,
        (low, high): (Option<&[u64]>, Option<&[u64]>),
        questions: Vec<Queue<u64>>,
        buffers: &mut LookupBuffers,
    ) -> Result<Vec<Queue<'a, u32>>> {
        let words = self.context.words;
        let room = self.context.plan.lane_keys(words, self.record_bytes);
        let asked = questions.iter().map(Queue::len).sum::<usize>() / words;
        let stored: usize = self.solved.iter().map(|it| it.entries_in(it.blocks_between(low, high).len())).sum();
        let is_dense = stored <= room.min(SPARSE * asked);
        if is_dense {
            self.hash_range(low, high, stored, buffers)?;
        }
        let batch = if is_dense { BATCH_WORDS.next_multiple_of(words) } else { room * words };
        let answer = |mut questions: Queue<u64>| {
            let mut replies = Queue::new(&self.context.pool);
            while questions.take(batch, &mut buffers.questions)? {
                self.context.check()?;
                if !is_dense {
                    self.hash_questions(buffers)?;
                }
                self.reply(buffers, &mut replies)?;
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
        buffers: &mut LookupBuffers,
    ) -> Result<()> {
        // The estimate is from the mean size of a block, and only a table's last block is not full.
        let most = 2 * estimate;
        buffers.hashed.reset(most + estimate / 2, self.context.words);
        buffers.records.clear();
        let mut hashed = 0;
        for table in self.solved {
            let mut reader = table.reader();
            for block in table.blocks_between(low, high) {
                let entries = reader.load(block)?;
                hashed += entries.len();
                if hashed > most {
                    return Err(inconsistent());
                }
                self.hash(entries, buffers)?;
            }
        }
        Ok(())
    }

    fn hash_questions(&self, buffers: &mut LookupBuffers) -> Result<()> {
        let words = self.context.words;
        let mut sorted = buffers.questions.clone();
        keys::sort(&mut sorted, words);
        let mut cursor = TableCursor::new(self.solved);
        let mut found = Entries::default();
        for key in sorted.chunks_exact(words) {
            if !found.keys.ends_with(key) {
                self.context.check()?;
                let (entries, value) = cursor.seek(key)?.ok_or_else(inconsistent)?;
                found.push(key, entries, value);
            }
        }
        drop(sorted);
        buffers.hashed.reset(found.len() * 3 / 2, words);
        buffers.records.clear();
        self.hash(&found, buffers)
    }

    fn hash(&self, entries: &Entries, buffers: &mut LookupBuffers) -> Result<()> {
        let words = self.context.words;
        let players = self.context.game.info().players.len();
        let keys = &entries.keys[..];
        let values = &entries.values[..];
        let start = buffers.records.len() as u64;
        match (self.coding, entries.records.is_empty()) {
            (Coding::Winners, true) => {
                let verdict = |index: usize| u64::from(unpack(values[index], players)) + 1;
                by_width!(words, KeyTable::fill(&mut buffers.hashed, keys, verdict));
            }
            (Coding::Payoffs, false) => {
                buffers.records.extend_from_slice(&entries.records);
                by_width!(words, KeyTable::fill(&mut buffers.hashed, keys, |index| start + values[index] + 1));
            }
            _ => return Err(inconsistent()),
        }
        Ok(())
    }

    fn reply(&self, buffers: &mut LookupBuffers, replies: &mut Queue<u32>) -> Result<()> {
        let LookupBuffers { hashed, records, questions, values, verdicts } = buffers;
        by_width!(self.context.words, KeyTable::get(hashed, questions, values));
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
