//! Expands a layer, a few blocks at a time, and brings each successor to the queue of its owner and range.

use std::collections::VecDeque;
use std::ops::Range;

use ludex_diagnostic::Diagnostic;
use ludex_game::{Result, StepSummary, Task};

use super::RoundContext;
use super::scatter::Ranges;
use crate::layers::keys::shard_of_key;
use crate::layers::peers::{Parcel, Peers};
use crate::layers::tables::queue::Queue;
use crate::layers::tables::table::{SortedTable, TableReader};
use crate::needs_one_mover;
use crate::width::{by_width, width};

/// How many words are worked on at once, so that they stay in the nearest cache.
pub(super) const BATCH_WORDS: usize = 1 << 11;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Finding,
    /// Values will come back, so the way must be remembered.
    Asking {
        in_order: bool,
    },
}

/// One thread's share of a round, on cache lines of its own.
#[repr(align(128))]
pub(super) struct Lane<'a> {
    pub number: usize,
    pub reader: Option<TableReader<'a>>,
    /// For each wave, the blocks that it expanded.
    pub blocks: VecDeque<Range<usize>>,
    /// For each wave, the parcels that it took in, without their words, and how many keys each had.
    pub receipts: VecDeque<Vec<(Parcel, usize)>>,
    /// For each position that it expanded, its number of steps in the top 24 bits, and its mover or winners in the rest.
    pub summaries: Queue<'a, u32>,
    /// For each successor, its owner, unless there is only one.
    pub owners: Queue<'a, u16>,
    /// For each key that it took in, its range.
    pub route: Queue<'a, u16>,
    /// The keys that it took in, by range.
    pub keys: Vec<Queue<'a, u64>>,
    /// Their values.
    pub replies: Vec<Queue<'a, u32>>,
    pub inbox: Vec<Parcel>,
    pub outbox: Vec<Parcel>,
    /// The words of parcels that have been used.
    pub spare: Vec<Vec<u64>>,
}

/// The most steps that fit beside a turn. More take a number of their own.
const MANY_STEPS: u32 = (1 << 24) - 1;
const CHANCE: u32 = 0xff;

impl Lane<'_> {
    pub fn buffer(&mut self) -> Vec<u64> {
        let mut buffer = self.spare.pop().unwrap_or_default();
        buffer.clear();
        buffer
    }

    pub fn recycle(&mut self, buffer: Vec<u64>, processes: usize) {
        if self.spare.len() < processes {
            self.spare.push(buffer);
        }
    }

    fn expand(&mut self, wave: &Wave, task: &dyn Task) -> Result<()> {
        let context = wave.context;
        let words = context.words;
        let mut parcels: Vec<_> = (0..wave.processes).map(|_| self.buffer()).collect();
        let mut summaries = Vec::new();
        let mut successors = Vec::new();
        let mut owners = Vec::new();
        for block in self.blocks.back().cloned().unwrap_or_default() {
            let keys = &self.reader.as_mut().expect("a layer with blocks has a table").load(block)?.keys;
            let in_order = wave.purpose == Purpose::Asking { in_order: true };
            summaries.clear();
            if let [only] = &mut parcels[..] {
                context.expand(keys, in_order, &mut summaries, only)?;
            } else {
                successors.clear();
                context.expand(keys, in_order, &mut summaries, &mut successors)?;
                by_width!(words, address(&successors, words, &mut parcels, &mut owners));
            }
            if wave.purpose == Purpose::Finding {
                task.advance(summaries.len() as u64);
            } else {
                self.owners.extend(&owners)?;
                self.write_summaries(&summaries, context.game.info().simultaneous)?;
            }
        }
        let parcels = parcels.into_iter().enumerate().filter(|(_, words)| !words.is_empty());
        self.outbox.extend(parcels.map(|(process, words)| Parcel { process, lane: self.number, words }));
        Ok(())
    }

    fn write_summaries(&mut self, summaries: &[StepSummary], may_be_simultaneous: bool) -> Result<()> {
        if may_be_simultaneous && summaries.iter().any(|summary| summary.steps > 0 && summary.players.count_ones() > 1)
        {
            return Err(needs_one_mover());
        }
        for summary in summaries {
            if summary.steps > 0 && !summary.players.is_power_of_two() && summary.chance == 0 {
                return Err(Diagnostic::limit("solving by layers has a limit of 64 players").into());
            }
            // Only a game with few players needs its winners.
            let mover = summary.players.trailing_zeros() | (summary.chance * CHANCE);
            let who = if summary.steps == 0 { summary.players as u8 } else { mover as u8 };
            self.summaries.push(summary.steps.min(MANY_STEPS) << 8 | u32::from(who))?;
            if summary.steps >= MANY_STEPS {
                self.summaries.push(summary.steps)?;
            }
        }
        Ok(())
    }

    pub fn read_summaries(&mut self, count: usize, summaries: &mut Vec<StepSummary>) -> Result<()> {
        summaries.resize(count, StepSummary::default());
        for summary in summaries {
            let code = self.summaries.pop()?;
            let steps = if code >> 8 == MANY_STEPS { self.summaries.pop()? } else { code >> 8 };
            let who = code & 0xff;
            let players = std::hint::select_unpredictable(steps == 0, who.into(), 1u64.wrapping_shl(who));
            *summary = StepSummary { steps, chance: u32::from(who == CHANCE), players };
        }
        Ok(())
    }

    fn take_in(&mut self, wave: &Wave) -> Result<()> {
        let words = wave.context.words;
        let mut route = Vec::new();
        let mut receipts = Vec::new();
        for mut parcel in std::mem::take(&mut self.inbox) {
            let keys = std::mem::take(&mut parcel.words);
            for batch in keys.chunks(BATCH_WORDS.next_multiple_of(words)) {
                by_width!(words, Ranges::scatter(wave.ranges, batch, &mut self.keys, &mut route))?;
                if wave.purpose != Purpose::Finding {
                    self.route.extend(&route)?;
                }
            }
            receipts.push((parcel, keys.len() / words));
            self.recycle(keys, wave.processes);
        }
        if wave.purpose != Purpose::Finding {
            self.receipts.push_back(receipts);
        }
        Ok(())
    }
}

/// Adds each key to its owner's parcel, and replaces `owners` with their numbers.
fn address<const WORDS: usize>(keys: &[u64], words: usize, parcels: &mut [Vec<u64>], owners: &mut Vec<u16>) {
    let words = width::<WORDS>(words);
    owners.resize(keys.len() / words, 0);
    let addressed = keys.chunks_exact(words).zip(owners.iter_mut());
    let [first, second] = parcels else {
        for (key, number) in addressed {
            *number = shard_of_key::<WORDS>(key, parcels.len()) as u16;
            parcels[usize::from(*number)].extend_from_slice(key);
        }
        return;
    };
    // With two parcels, each push would wait for the length that the last one stored. So every key is written to both,
    // and only its owner's end moves on.
    let (mut first_end, mut second_end) = (first.len(), second.len());
    first.resize(first_end + keys.len(), 0);
    second.resize(second_end + keys.len(), 0);
    let (first_room, second_room) = (&mut first[..], &mut second[..]);
    for (key, number) in addressed {
        let owner = shard_of_key::<WORDS>(key, 2);
        first_room[first_end..first_end + words].copy_from_slice(key);
        second_room[second_end..second_end + words].copy_from_slice(key);
        (*number, first_end, second_end) = (owner as u16, first_end + words * (1 - owner), second_end + words * owner);
    }
    first.truncate(first_end);
    second.truncate(second_end);
}

struct Wave<'a> {
    context: &'a RoundContext<'a>,
    ranges: &'a Ranges,
    purpose: Purpose,
    processes: usize,
}

/// Afterwards each lane holds some of the keys that this process owns, among the successors of the whole layer.
pub(super) fn spread<'a>(
    context: &'a RoundContext<'a>,
    peers: &mut Peers,
    (layer, ranges): (Option<&'a SortedTable>, &Ranges),
    (purpose, wave_words): (Purpose, usize),
    task: &dyn Task,
) -> Result<Vec<Lane<'a>>> {
    let pool = &*context.pool;
    let blocks = layer.map_or(0, SortedTable::blocks);
    let lane = |number| Lane {
        number,
        reader: layer.map(SortedTable::reader),
        blocks: VecDeque::new(),
        receipts: VecDeque::new(),
        summaries: Queue::new(pool),
        owners: Queue::new(pool),
        route: Queue::new(pool),
        keys: (0..ranges.len()).map(|_| Queue::new(pool)).collect(),
        replies: Vec::new(),
        inbox: Vec::new(),
        outbox: Vec::new(),
        spare: Vec::new(),
    };
    let mut lanes: Vec<_> = (0..context.plan.lanes.min(blocks).max(1)).map(lane).collect();
    let wave = Wave { context, ranges, purpose, processes: peers.count() };
    // With equally many waves, no process waits for the last ones of another.
    let waves = blocks.div_ceil(lanes.len() * (wave_words / ranges.words_per_block).max(1));
    let waves = peers.gather(&[waves as u64])?.concat().into_iter().fold(1, u64::max) as usize;
    let shares = waves * lanes.len();
    let mut given = 0;
    let start = |share: usize| (blocks as u128 * share.min(shares) as u128 / shares as u128) as usize;
    peers.relay(
        &mut lanes,
        |lanes| {
            for lane in lanes.iter_mut() {
                lane.blocks.push_back(start(given)..start(given + 1));
                given += 1;
            }
            context.workers.each(true, lanes, |lane| lane.expand(&wave, task))?;
            Ok((lanes.iter_mut().flat_map(|lane| lane.outbox.drain(..)).collect(), given < shares))
        },
        |lanes, parcels| {
            for (parcel, number) in parcels.into_iter().zip((0..lanes.len()).cycle()) {
                lanes[number].inbox.push(parcel);
            }
            context.workers.each(true, lanes, |lane| lane.take_in(&wave))
        },
    )?;
    for lane in &mut lanes {
        lane.summaries.close()?;
        lane.owners.close()?;
        lane.route.close()?;
        lane.keys.iter_mut().try_for_each(Queue::close)?;
    }
    Ok(lanes)
}

/// For each range, its queue from every lane.
pub(super) fn by_range<'a>(lanes: &mut [Lane<'a>], ranges: &Ranges) -> Vec<Vec<Queue<'a, u64>>> {
    let mut parts: Vec<_> = (0..ranges.len()).map(|_| Vec::new()).collect();
    for lane in lanes {
        parts.iter_mut().zip(lane.keys.drain(..)).for_each(|(part, queue)| part.push(queue));
    }
    parts
}
