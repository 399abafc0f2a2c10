//! For how many rounds a partial isomorphism can be extended, which decides the comparison game without listing it.

use std::hash::Hash;

use ludex_game::graph::Position;
use ludex_game::{Limits, Result};
use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::structure::Structures;

/// A world of each side.
pub(super) type Pair = [Position; 2];

/// A side and one of its worlds.
pub(super) type Pick = (usize, Position);

/// A number for each world of each side. Two worlds may be paired next just if their numbers are equal.
type Kinds = [Vec<u32>; 2];

pub(super) struct Extensions {
    /// Before any world is paired.
    first_kinds: Kinds,
    /// A number for the set of relations from one world to another, unless it is empty.
    links: [FxHashMap<(Position, Position), u32>; 2],
    /// For sorted pairs, the rounds that they are known to last, and whether one more breaks them.
    known: Mutex<FxHashMap<Vec<Pair>, (u64, bool)>>,
    limits: Limits,
}

pub(super) fn paired((side, world): Pick, reply: Position) -> Pair {
    if side == 0 { [world, reply] } else { [reply, world] }
}

fn number<K: Eq + Hash>(numbers: &mut FxHashMap<K, u32>, key: K) -> u32 {
    let next = numbers.len() as u32;
    *numbers.entry(key).or_insert(next)
}

impl Extensions {
    pub fn new(structures: &Structures, limits: Limits) -> Extensions {
        let (mut sets, mut kinds) = (FxHashMap::default(), FxHashMap::default());
        let links = structures.sides.each_ref().map(|side| {
            let mut relations = FxHashMap::<_, Vec<usize>>::default();
            for (from, edges) in (0..).zip(&side.edges) {
                edges.iter().for_each(|(relation, to)| relations.entry((from, *to)).or_default().push(*relation));
            }
            relations.into_iter().map(|(ends, set)| (ends, number(&mut sets, set))).collect::<FxHashMap<_, _>>()
        });
        let first_kinds = [0, 1].map(|side| {
            let worlds = (0..).zip(&structures.sides[side].truths);
            worlds.map(|(world, truths)| number(&mut kinds, (truths, links[side].get(&(world, world))))).collect()
        });
        Extensions { first_kinds, links, known: Mutex::default(), limits }
    }

    /// The pick with which spoiler breaks these sorted pairs soonest, if that takes no more than `rounds`.
    pub fn attack(&self, pairs: &[Pair], rounds: u64) -> Result<Option<Pick>> {
        let kinds = self.kinds(pairs);
        let Some(needed) = self.breaking_round(pairs, || kinds.clone(), rounds)? else { return Ok(None) };
        self.unanswerable(pairs, &kinds, needed)
    }

    /// A reply to the pick after which the pairs last `rounds` more.
    pub fn defence(&self, pairs: &[Pair], pick: Pick, rounds: u64) -> Result<Option<Position>> {
        self.reply(pairs, &self.kinds(pairs), pick, rounds)
    }

    fn kinds(&self, pairs: &[Pair]) -> Kinds {
        pairs.iter().fold(self.first_kinds.clone(), |kinds, pair| self.refine(&kinds, *pair))
    }

    fn refine(&self, kinds: &Kinds, pair: Pair) -> Kinds {
        let mut numbers = FxHashMap::default();
        [0, 1].map(|side| {
            let (links, new) = (&self.links[side], pair[side]);
            let bearing = |(world, kind)| (kind, world == new, links.get(&(world, new)), links.get(&(new, world)));
            (0..).zip(&kinds[side]).map(|world| number(&mut numbers, bearing(world))).collect()
        })
    }

    /// Tries one round more at a time, so that a poor reply is refuted as cheaply as it can be.
    fn breaking_round(&self, pairs: &[Pair], kinds: impl FnOnce() -> Kinds, rounds: u64) -> Result<Option<u64>> {
        let rounds = rounds.min((self.first_kinds[0].len() + 1 - pairs.len()) as u64);
        let (mut lasted, mut breaks) = self.known.lock().get(pairs).copied().unwrap_or_default();
        if lasted < rounds && !breaks {
            let kinds = kinds();
            while lasted < rounds && !breaks {
                breaks = self.unanswerable(pairs, &kinds, lasted + 1)?.is_some();
                lasted += u64::from(!breaks);
            }
            self.known.lock().insert(pairs.to_vec(), (lasted, breaks));
        }
        Ok((lasted < rounds).then_some(lasted + 1))
    }

    fn unanswerable(&self, pairs: &[Pair], kinds: &Kinds, rounds: u64) -> Result<Option<Pick>> {
        self.limits.check()?;
        for side in 0..2 {
            let opposite: FxHashSet<_> = kinds[1 - side].iter().collect();
            for (world, kind) in (0..).zip(&kinds[side]) {
                let goes_on = rounds > 1 && pairs.iter().all(|pair| pair[side] != world);
                if !opposite.contains(kind) || goes_on && self.reply(pairs, kinds, (side, world), rounds - 1)?.is_none()
                {
                    return Ok(Some((side, world)));
                }
            }
        }
        Ok(None)
    }

    fn reply(&self, pairs: &[Pair], kinds: &Kinds, (side, world): Pick, rounds: u64) -> Result<Option<Position>> {
        // Like models number their worlds alike, so the search starts at the same number.
        let size = kinds[1 - side].len() as Position;
        for reply in (world.min(size)..size).chain(0..world.min(size)) {
            if kinds[1 - side][reply as usize] == kinds[side][world as usize] {
                let (pair, mut longer) = (paired((side, world), reply), pairs.to_vec());
                longer.insert(pairs.partition_point(|old| *old < pair), pair);
                if self.breaking_round(&longer, || self.refine(kinds, pair), rounds)?.is_none() {
                    return Ok(Some(reply));
                }
            }
        }
        Ok(None)
    }
}
