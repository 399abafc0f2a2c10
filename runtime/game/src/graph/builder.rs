//! Builds a graph in batches: threads expand pieces of a batch, and then each looks up its own shard of the successors.

use std::ops::Range;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::adjacency::check_edges;
use super::index::{StateIndex, check_positions, shard_of};
use super::{Adjacency, Graph, Position, Workers, hash_state, same_state};
use crate::{Error, Game, Limits, PlayerSet, Result, StepSummary, Turn, expand_by_steps};

/// The words of successors that a piece aims at, so that they stay in a core's cache.
const PIECE_WORDS: usize = 1 << 13;
const PIECES_PER_THREAD: usize = 8;
const MOST_SHARDS: usize = 64;
/// How many look-ups have their slots fetched together, so that their cache misses overlap.
const WARM_GROUP: usize = 64;

#[derive(Clone, Copy)]
pub(super) enum StepOrder {
    Any,
    Listed,
}

/// Consecutive positions of a batch, with their successors.
#[derive(Default)]
struct Piece {
    positions: Range<usize>,
    summaries: Vec<StepSummary>,
    successors: Vec<u64>,
    /// For each shard, a word for each of its successors: the top half of its hash, and then its index in the piece.
    requests: Vec<Vec<u64>>,
    /// The number in the batch of the piece's first successor.
    first: usize,
}

/// One shard's work on a batch. A successor that is new has a provisional number until the batch ends: the count of
/// known positions plus the place in the batch where it first occurs.
#[derive(Default)]
struct Shard {
    number: usize,
    index: StateIndex,
    /// Each successor's place in the batch, and its number.
    answers: Vec<(u32, Position)>,
    /// The slot and the place in the batch of each new successor.
    added: Vec<(u32, u32)>,
}

pub(super) struct GraphBuilder<'a> {
    game: &'a dyn Game,
    order: StepOrder,
    limits: &'a Limits,
    workers: Workers,
    graph: Graph,
    shards: Vec<Shard>,
    pieces: Vec<Piece>,
    /// The successors of the whole batch, and their numbers.
    successors: Vec<u64>,
    numbers: Vec<Position>,
    situation_numbers: FxHashMap<(u32, bool, u64), u32>,
}

impl<'a> GraphBuilder<'a> {
    pub fn new(game: &'a dyn Game, order: StepOrder, limits: &'a Limits) -> GraphBuilder<'a> {
        let workers = Workers::new(limits);
        let shards = 0..workers.threads().next_power_of_two().min(MOST_SHARDS);
        let graph = Graph {
            words: game.info().words(),
            roots: Vec::new(),
            states: Vec::new(),
            situation_numbers: Vec::new(),
            situations: Vec::new(),
            shards: Vec::new(),
            successors: Adjacency::default(),
            predecessors: OnceLock::new(),
        };
        let shards = shards.map(|number| Shard { number, ..Shard::default() }).collect();
        GraphBuilder {
            game,
            order,
            limits,
            workers,
            graph,
            shards,
            pieces: Vec::new(),
            successors: Vec::new(),
            numbers: Vec::new(),
            situation_numbers: FxHashMap::default(),
        }
    }

    /// Returns whether there are at most `most` positions, all of them now explored.
    pub fn run(&mut self, roots: &[u64], most: usize) -> Result<bool> {
        let task = self.limits.begin("exploring", "positions", None);
        self.pieces.push(Piece { successors: roots.to_vec(), ..Piece::default() });
        self.pieces[0].partition(self.graph.words, self.shards.len());
        self.number_successors(1)?;
        self.graph.roots = self.numbers.clone();
        let mut piece_size = 1;
        while self.graph.successors.len() < self.graph.len() && self.graph.len() <= most {
            let done = self.graph.successors.len();
            let pieces = self.expand(piece_size).map_err(|error| self.explain(error))?;
            self.number_successors(pieces)?;
            self.record(pieces)?;
            let expanded = self.graph.successors.len() - done;
            task.advance(expanded as u64);
            piece_size = (PIECE_WORDS * expanded / (self.successors.len() + expanded)).clamp(1, 2 * piece_size);
        }
        Ok(self.graph.len() <= most)
    }

    pub fn finish(mut self) -> Graph {
        // The last batch added no position, so no shard still holds a provisional number.
        self.graph.shards = self.shards.into_iter().map(|shard| shard.index).collect();
        self.graph
    }

    /// Expands the next batch, and returns how many pieces it has.
    fn expand(&mut self, piece_size: usize) -> Result<usize> {
        let words = self.graph.words;
        let shards = self.shards.len();
        let known = self.graph.len();
        let starts = (self.graph.successors.len()..known).step_by(piece_size).take(PIECES_PER_THREAD * shards);
        let count = starts.len();
        self.pieces.resize_with(count.max(self.pieces.len()), Piece::default);
        for (piece, start) in self.pieces.iter_mut().zip(starts) {
            piece.positions = start..known.min(start + piece_size);
        }
        self.workers.each(self.graph.states.len() > PIECE_WORDS, &mut self.pieces[..count], |piece| {
            self.limits.check()?;
            let states = &self.graph.states[piece.positions.start * words..piece.positions.end * words];
            piece.summaries.clear();
            piece.successors.clear();
            match self.order {
                StepOrder::Any => self.game.expand(states, &mut piece.summaries, &mut piece.successors)?,
                StepOrder::Listed => expand_by_steps(self.game, states, &mut piece.summaries, &mut piece.successors)?,
            }
            piece.partition(words, shards);
            Ok(())
        })?;
        Ok(count)
    }

    /// Fills `numbers` for the successors of the first pieces, and adds the new ones to the graph.
    fn number_successors(&mut self, pieces: usize) -> Result<()> {
        let words = self.graph.words;
        let known = self.graph.len();
        self.successors.clear();
        for piece in &mut self.pieces[..pieces] {
            piece.first = self.successors.len() / words;
            self.successors.extend_from_slice(&piece.successors);
        }
        let count = self.successors.len() / words;
        check_positions(known + count)?;
        let batch =
            Batch { words, known: &self.graph.states, successors: &self.successors, pieces: &self.pieces[..pieces] };
        self.workers.each(count > PIECE_WORDS, &mut self.shards, |shard| shard.look_up(&batch, &self.numbers))?;
        self.numbers.resize(count, 0);
        for &(place, number) in self.shards.iter().flat_map(|shard| &shard.answers) {
            self.numbers[place as usize] = number;
        }
        self.settle_numbers(known);
        Ok(())
    }

    /// Replaces provisional numbers with final ones, in the order of first occurrence.
    fn settle_numbers(&mut self, known: usize) {
        let words = self.graph.words;
        let mut next = known;
        // Every successor is written where the next new state goes, which saves a branch that cannot be predicted.
        let added: usize = self.shards.iter().map(|shard| shard.added.len()).sum();
        self.graph.states.resize((known + added + 1) * words, 0);
        for (place, successor) in self.successors.chunks_exact(words).enumerate() {
            let number = self.numbers[place];
            self.numbers[place] = next as Position;
            let first = (number as usize).wrapping_sub(known);
            let settled = self.numbers[first.min(place)];
            self.numbers[place] = std::hint::select_unpredictable(first > place, number, settled);
            match successor {
                [word] => self.graph.states[next] = *word,
                _ => self.graph.states[next * words..][..words].copy_from_slice(successor),
            }
            next += usize::from(first == place);
        }
        self.graph.states.truncate(next * words);
    }

    fn record(&mut self, pieces: usize) -> Result<()> {
        let graph = &mut self.graph;
        let mut end = graph.successors.targets.len() as u32;
        graph.successors.targets.extend_from_slice(&self.numbers);
        check_edges(graph.successors.targets.len())?;
        for summary in self.pieces[..pieces].iter().flat_map(|piece| &piece.summaries) {
            end += summary.steps;
            graph.successors.starts.push(end);
            let key = (summary.chance, summary.steps == 0, summary.players);
            let number = self.situation_numbers.entry(key).or_insert_with(|| {
                let turn = summary.turn();
                graph.situations.push((turn, if turn == Turn::End { summary.winners() } else { PlayerSet::default() }));
                graph.situations.len() as u32 - 1
            });
            graph.situation_numbers.push(*number);
        }
        Ok(())
    }

    /// Adds the play to a fault.
    fn explain(&self, error: Error) -> Error {
        let graph = &self.graph;
        let mut unexpanded = graph.successors.len() as Position..graph.len() as Position;
        let failed = error.state().and_then(|state| unexpanded.find(|position| graph.state(*position) == state));
        match failed
            .filter(|_| graph.roots.len() == 1)
            .map(|failed| graph.play_along(self.game, &graph.path_to(failed)))
        {
            Some(Ok(play)) => error.after(play),
            _ => error,
        }
    }
}

impl Piece {
    fn partition(&mut self, words: usize, shards: usize) {
        self.requests.resize_with(shards, Vec::new);
        self.requests.iter_mut().for_each(Vec::clear);
        for (place, successor) in self.successors.chunks_exact(words).enumerate() {
            let hash = hash_state(successor);
            self.requests[shard_of(hash, shards)].push(hash >> 32 << 32 | place as u64);
        }
    }
}

struct Batch<'a> {
    words: usize,
    known: &'a [u64],
    successors: &'a [u64],
    pieces: &'a [Piece],
}

impl Batch<'_> {
    /// The state with a final or provisional number.
    #[inline]
    fn state(&self, number: Position) -> &[u64] {
        let start = number as usize * self.words;
        let is_known = start < self.known.len();
        let (states, start) = std::hint::select_unpredictable(
            is_known,
            (self.known, start),
            (self.successors, start.wrapping_sub(self.known.len())),
        );
        &states[start..][..self.words]
    }
}

impl Shard {
    /// `earlier` are the final numbers of the batch before.
    fn look_up(&mut self, batch: &Batch, earlier: &[Position]) -> Result<()> {
        self.settle(earlier);
        self.answers.clear();
        self.index.reserve(batch.pieces.iter().map(|piece| piece.requests[self.number].len()).sum())?;
        let known = (batch.known.len() / batch.words) as Position;
        for piece in batch.pieces {
            for group in piece.requests[self.number].chunks(WARM_GROUP) {
                self.index.warm(group.iter().copied());
                for &request in group {
                    let place = piece.first as u32 + request as u32;
                    let state = &batch.successors[place as usize * batch.words..][..batch.words];
                    let found =
                        self.index.insert(request, known + place, |number| same_state(batch.state(number), state));
                    if let Err(slot) = found {
                        self.added.push((slot as u32, place));
                    }
                    self.answers.push((place, found.unwrap_or(known + place)));
                }
            }
        }
        Ok(())
    }

    fn settle(&mut self, numbers: &[Position]) {
        for (slot, place) in self.added.drain(..) {
            self.index.renumber(slot as usize, numbers[place as usize]);
        }
    }
}
