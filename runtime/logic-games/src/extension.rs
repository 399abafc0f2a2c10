//! For how many rounds a partial isomorphism can be extended, which decides the comparison game without listing it.

use std::hash::Hash;

use ludex_game::graph::Position;
use ludex_game::{Limits, Result};
use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::structure::Structures;

/// A world of each side.
pub(crate) type WorldPair = [Position; 2];

/// A side and one of its worlds.
pub(crate) type Pick = (usize, Position);

/// The atomic type of each world of each side, relative to the pairs so far. Two worlds may be paired next just if
/// their types are equal.
type AtomicTypes = [Vec<u32>; 2];

pub(crate) struct Extensions {
    /// Before any world is paired.
    first_types: AtomicTypes,
    /// A number for the set of relations from one world to another, unless it is empty.
    relation_sets: [FxHashMap<(Position, Position), u32>; 2],
    /// For a sorted list of pairs, how many rounds duplicator is known to survive, and whether spoiler wins with one
    /// more.
    known: Mutex<FxHashMap<Vec<WorldPair>, (u64, bool)>>,
    limits: Limits,
}

pub(crate) fn paired((side, world): Pick, reply: Position) -> WorldPair {
    if side == 0 { [world, reply] } else { [reply, world] }
}

fn number<K: Eq + Hash>(numbers: &mut FxHashMap<K, u32>, key: K) -> u32 {
    let next = numbers.len() as u32;
    *numbers.entry(key).or_insert(next)
}

impl Extensions {
    pub fn new(structures: &Structures, limits: Limits) -> Extensions {
        let mut sets = FxHashMap::default();
        let mut types = FxHashMap::default();
        let relation_sets = structures.sides.each_ref().map(|side| {
            let mut relations = FxHashMap::<_, Vec<usize>>::default();
            for (from, edges) in (0..).zip(&side.edges) {
                edges.iter().for_each(|(relation, to)| relations.entry((from, *to)).or_default().push(*relation));
            }
            relations.into_iter().map(|(ends, set)| (ends, number(&mut sets, set))).collect::<FxHashMap<_, _>>()
        });
        let first_types = [0, 1].map(|side| {
            let worlds = (0..).zip(&structures.sides[side].truths);
            worlds
                .map(|(world, truths)| number(&mut types, (truths, relation_sets[side].get(&(world, world)))))
                .collect()
        });
        Extensions { first_types, relation_sets, known: Mutex::default(), limits }
    }

    /// The pick with which spoiler breaks these sorted pairs soonest, if that takes no more than `rounds`.
    pub fn attack(&self, pairs: &[WorldPair], rounds: u64) -> Result<Option<Pick>> {
        let types = self.types(pairs);
        let Some(needed) = self.breaking_round(pairs, || types.clone(), rounds)? else { return Ok(None) };
        self.unanswerable(pairs, &types, needed)
    }

    /// A reply to the pick after which the pairs last `rounds` more.
    pub fn defence(&self, pairs: &[WorldPair], pick: Pick, rounds: u64) -> Result<Option<Position>> {
        self.reply(pairs, &self.types(pairs), pick, rounds)
    }

    fn types(&self, pairs: &[WorldPair]) -> AtomicTypes {
        pairs.iter().fold(self.first_types.clone(), |types, pair| self.refine(&types, *pair))
    }

    fn refine(&self, types: &AtomicTypes, pair: WorldPair) -> AtomicTypes {
        let mut numbers = FxHashMap::default();
        [0, 1].map(|side| {
            let relation_sets = &self.relation_sets[side];
            let new = pair[side];
            let bearing = |(world, kind)| {
                (kind, world == new, relation_sets.get(&(world, new)), relation_sets.get(&(new, world)))
            };
            (0..).zip(&types[side]).map(|world| number(&mut numbers, bearing(world))).collect()
        })
    }

    /// Tries one round more at a time, so that a poor reply is refuted as cheaply as it can be.
    fn breaking_round(
        &self,
        pairs: &[WorldPair],
        types: impl FnOnce() -> AtomicTypes,
        rounds: u64,
    ) -> Result<Option<u64>> {
        let rounds = rounds.min((self.first_types[0].len() + 1 - pairs.len()) as u64);
        let (mut lasted, mut breaks) = self.known.lock().get(pairs).copied().unwrap_or_default();
        if lasted < rounds && !breaks {
            let types = types();
            while lasted < rounds && !breaks {
                breaks = self.unanswerable(pairs, &types, lasted + 1)?.is_some();
                lasted += u64::from(!breaks);
            }
            self.known.lock().insert(pairs.to_vec(), (lasted, breaks));
        }
        Ok((lasted < rounds).then_some(lasted + 1))
    }

    fn unanswerable(&self, pairs: &[WorldPair], types: &AtomicTypes, rounds: u64) -> Result<Option<Pick>> {
        self.limits.check()?;
        for side in 0..2 {
            let opposite: FxHashSet<_> = types[1 - side].iter().collect();
            for (world, kind) in (0..).zip(&types[side]) {
                let goes_on = rounds > 1 && pairs.iter().all(|pair| pair[side] != world);
                if !opposite.contains(kind) || goes_on && self.reply(pairs, types, (side, world), rounds - 1)?.is_none()
                {
                    return Ok(Some((side, world)));
                }
            }
        }
        Ok(None)
    }

    fn reply(
        &self,
        pairs: &[WorldPair],
        types: &AtomicTypes,
        (side, world): Pick,
        rounds: u64,
    ) -> Result<Option<Position>> {
        // Similar models tend to number corresponding worlds alike, so the search starts at the same number.
        let size = types[1 - side].len() as Position;
        for reply in (world.min(size)..size).chain(0..world.min(size)) {
            if types[1 - side][reply as usize] == types[side][world as usize] {
                let pair = paired((side, world), reply);
                let mut longer = pairs.to_vec();
                longer.insert(pairs.partition_point(|old| *old < pair), pair);
                if self.breaking_round(&longer, || self.refine(types, pair), rounds)?.is_none() {
                    return Ok(Some(reply));
                }
            }
        }
        Ok(None)
    }
}
