//! Solves a layer from those after it.

use std::hint::select_unpredictable;

use crate::Ties;
use crate::layers::verdict::VerdictChooser;
use bytemuck::{cast_slice, cast_slice_mut};
use ludex_game::{Result, Task};

use super::RoundContext;
use super::lookup::RangeLookup;
use super::scatter::Ranges;
use super::waves::{self, BATCH_WORDS, Lane, Purpose};
use crate::layers::peers::{Parcel, Peers};
use crate::layers::tables::block::{Block, first_record};
use crate::layers::tables::table::SortedTable;
use crate::layers::tables::writer::TableWriter;
use crate::layers::values::{Coding, RecordBuilder, pack};

pub(crate) struct BackwardRound<'a> {
    context: &'a RoundContext<'a>,
    ties: Ties,
    /// Present under [`Coding::Winners`].
    chooser: Option<VerdictChooser>,
}

impl<'a> BackwardRound<'a> {
    pub fn new(context: &'a RoundContext<'a>, ties: Ties, coding: Coding) -> BackwardRound<'a> {
        let chooser = (coding == Coding::Winners).then(|| VerdictChooser::new(context.game.info().players.len(), ties));
        BackwardRound { context, ties, chooser }
    }

    /// The successors of the layer must lie in `solved`, in this process or another.
    pub fn round(
        &self,
        peers: &mut Peers,
        (layer, solved): (Option<&SortedTable>, &[SortedTable]),
        mut writer: TableWriter,
        task: &dyn Task,
    ) -> Result<Option<SortedTable>> {
        let context = self.context;
        let ranges = Ranges::of(context, layer)?;
        let coding = if self.chooser.is_some() { Coding::Winners } else { Coding::Payoffs };
        let record_bytes = if self.chooser.is_some() { 0 } else { self.record_bytes(solved)? };
        let in_order = context.game.info().chance || self.ties == Ties::First;
        let wave_words = context.plan.wave_words / (1 + record_bytes / (8 * context.words));
        let purpose = (Purpose::Asking { in_order }, wave_words);
        let mut lanes = waves::spread(context, peers, (layer, &ranges), purpose, task)?;

        let lookup = RangeLookup { context, solved, coding, record_bytes };
        let mut parts: Vec<_> = waves::by_range(&mut lanes, &ranges).into_iter().map(|it| (it, Vec::new())).collect();
        context.each_part(&mut parts, |part, (questions, replies), buffers| {
            *replies =
                lookup.answer((ranges.bound(part), ranges.bound(part + 1)), std::mem::take(questions), buffers)?;
            Ok(())
        })?;
        for (_, replies) in parts {
            lanes.iter_mut().zip(replies).for_each(|(lane, replies)| lane.replies.push(replies));
        }

        let processes = peers.count();
        let mut lanes: Vec<_> = lanes.into_iter().map(|lane| (lane, Vec::new())).collect();
        peers.relay(
            &mut lanes,
            |lanes| {
                context.workers.each(true, lanes, |(lane, _)| self.send_back(lane))?;
                let parcels = lanes.iter_mut().flat_map(|(lane, _)| lane.outbox.drain(..)).collect();
                Ok((parcels, !lanes[0].0.receipts.is_empty()))
            },
            |lanes, parcels| {
                parcels.into_iter().for_each(|parcel| lanes[parcel.lane].0.inbox.push(parcel));
                context.workers.each(true, lanes, |(lane, blocks)| self.solve_blocks(lane, processes, blocks, task))?;
                lanes.iter_mut().flat_map(|(_, blocks)| blocks.drain(..)).try_for_each(|block| writer.append(block))
            },
        )?;
        writer.finish()
    }

    /// An estimate of the length of a record: the longest in one block of the latest table, since fractions grow towards the start of a game.
    fn record_bytes(&self, solved: &[SortedTable]) -> Result<usize> {
        let Some(latest) = solved.last() else { return Ok(0) };
        let mut reader = latest.reader();
        let entries = reader.load(latest.blocks() / 2)?;
        let starts = entries.values.iter().filter(|_| !entries.records.is_empty());
        Ok(starts.map(|start| size_of_val(entries.record(*start))).max().unwrap_or(0))
    }

    /// Makes a parcel of values for each parcel of keys that the lane took in during one wave.
    fn send_back(&self, lane: &mut Lane) -> Result<()> {
        let mut route = Vec::new();
        for (parcel, count) in lane.receipts.pop_front().unwrap_or_default() {
            self.context.check()?;
            let mut words = lane.buffer();
            if self.chooser.is_some() {
                words.resize(count.div_ceil(2), 0);
                for verdicts in cast_slice_mut::<_, u32>(&mut words)[..count].chunks_mut(BATCH_WORDS) {
                    lane.route.take(verdicts.len(), &mut route)?;
                    let replies = &mut lane.replies[..];
                    for (verdict, part) in verdicts.iter_mut().zip(&route) {
                        *verdict = replies[usize::from(*part)].pop()?;
                    }
                }
            } else {
                let mut records = Vec::new();
                for _ in 0..count {
                    let replies = &mut lane.replies[usize::from(lane.route.pop()?)];
                    let length = replies.pop()?;
                    records.push(length);
                    replies.read(length.div_ceil(4) as usize, &mut records)?;
                }
                words.resize(records.len().div_ceil(2), 0);
                cast_slice_mut(&mut words)[..records.len()].copy_from_slice(&records);
            }
            lane.outbox.push(Parcel { words, ..parcel });
        }
        Ok(())
    }

    /// Solves the blocks that the lane expanded in one wave.
    fn solve_blocks(&self, lane: &mut Lane, processes: usize, blocks: &mut Vec<Block>, task: &dyn Task) -> Result<()> {
        let RoundContext { game, words, mapping, .. } = self.context;
        let inbox = std::mem::take(&mut lane.inbox);
        let mut replies: Vec<&[u32]> = vec![&[]; processes];
        inbox.iter().for_each(|parcel| replies[parcel.process] = cast_slice(&parcel.words));
        let (mut summaries, mut owners, mut later, mut verdicts, mut values, mut records) = Default::default();
        let mut reader = lane.reader.take();
        for block in lane.blocks.pop_front().unwrap_or_default() {
            self.context.check()?;
            let keys = &reader.as_mut().expect("a layer with blocks has a table").load(block)?.keys;
            lane.read_summaries(keys.len() / words, &mut summaries)?;
            let steps = summaries.iter().map(|summary| summary.steps as usize).sum();
            lane.owners.take(steps, &mut owners)?;
            Vec::clear(&mut values);
            Vec::clear(&mut records);
            if let Some(chooser) = &self.chooser {
                Vec::resize(&mut verdicts, summaries.len(), 0);
                chooser.choose(&summaries, interleave(&mut replies, &owners, steps, &mut later), &mut verdicts);
                let players = game.info().players.len();
                values.extend(verdicts.iter().map(|verdict| pack(*verdict, players)));
            } else {
                let mut builder = RecordBuilder::new(*game, self.ties);
                let mut options = Vec::new();
                let states = mapping.to_state.of(keys);
                let mut owners = owners.iter();
                for (state, summary) in states.chunks_exact(game.info().words()).zip(&summaries) {
                    self.context.limits.check()?;
                    options.clear();
                    for _ in 0..summary.steps {
                        let rest = &mut replies[owners.next().map_or(0, |owner| usize::from(*owner))];
                        options.push(first_record(rest));
                        *rest = &rest[first_record(rest).len()..];
                    }
                    values.push(records.len() as u64);
                    builder.append_record(state, summary.turn(), &options, &mut records)?;
                }
            }
            blocks.push(Block::encode(keys, &values, &records));
            task.advance(summaries.len() as u64);
        }
        lane.reader = reader;
        inbox.into_iter().for_each(|parcel| lane.recycle(parcel.words, processes));
        Ok(())
    }
}

/// The next verdicts, each from the replies of its owner.
fn interleave<'v, 'r: 'v>(
    replies: &mut [&'r [u32]],
    owners: &[u16],
    count: usize,
    merged: &'v mut Vec<u32>,
) -> &'v [u32] {
    if let [only] = replies {
        return only.split_off(..count).expect("every key has a reply");
    }
    merged.clear();
    if let [first, second] = replies {
        // With two processes, the place in each reply stays in a register.
        let from_first = *first;
        let from_second = *second;
        let mut seconds = 0;
        merged.resize(count, 0);
        for (index, (verdict, owner)) in merged.iter_mut().zip(owners).enumerate() {
            let next = |replies: &[u32], at: usize| replies.get(at).copied().unwrap_or(0);
            *verdict = select_unpredictable(*owner == 0, next(from_first, index - seconds), next(from_second, seconds));
            seconds += usize::from(*owner);
        }
        (*first, *second) = (&from_first[count - seconds..], &from_second[seconds..]);
        return merged;
    }
    merged.extend(owners.iter().map(|it| *replies[usize::from(*it)].split_off_first().expect("every key has a reply")));
    merged
}
