//! What each player knows, finds plausible and finds likely, as arrays over the positions.

use std::hash::Hash;
use std::sync::Arc;

use ludex_game::graph::Position;
use ludex_game::{Player, Rational, Result};
use rustc_hash::FxHashMap;

use super::knowledge::{indistinguishability, information_partition};
use super::probability::chance_in_class;
use crate::ModelChecker;
use crate::global::Arrows;

/// Each list has an entry for every player, or is empty. Classes and ranks are numbered canonically, so equal attitudes
/// compare equal.
#[derive(Clone, Default, PartialEq)]
pub struct Attitudes {
    /// The information class of each world, numbered in order of first appearance. A game has none here, since its
    /// rules give them.
    pub classes: Vec<Arc<[u32]>>,
    /// From [`ranks_of`]. Higher is more plausible.
    pub ranks: Vec<Option<Arc<[u32]>>>,
    /// Only their ratios within a class matter. In a game they multiply the chance of reaching a position.
    pub weights: Vec<Option<Arc<[Rational]>>>,
}

/// One player's information class, plausibility and probability at one position.
pub struct Attitude {
    pub class: u32,
    /// Absent if all positions are equally plausible.
    pub rank: Option<u32>,
    /// The probability within its class. Absent if no prior or observation has weighted it.
    pub chance: Option<Rational>,
}

/// Numbers the keys from 0 in ascending order, unless they are all equal.
pub fn ranks_of<Key: Ord>(keys: &[Key]) -> Option<Arc<[u32]>> {
    let mut levels: Vec<_> = keys.iter().collect();
    levels.sort_unstable();
    levels.dedup();
    (levels.len() > 1).then(|| keys.iter().map(|key| levels.partition_point(|level| *level < key) as u32).collect())
}

/// Numbers the keys from 0 as they are first met.
pub fn classes_of<Key: Hash + Eq>(keys: impl IntoIterator<Item = Key>) -> Arc<[u32]> {
    let mut numbers = FxHashMap::default();
    let number = |key| {
        let fresh = numbers.len() as u32;
        *numbers.entry(key).or_insert(fresh)
    };
    keys.into_iter().map(number).collect()
}

impl Attitudes {
    pub(crate) fn ranks(&self, player: Player) -> Option<&Arc<[u32]>> {
        self.ranks.get(player)?.as_ref()
    }

    pub fn rank(&self, player: Player, position: Position) -> u32 {
        self.ranks(player).map_or(0, |ranks| ranks[position as usize])
    }

    pub(crate) fn weights(&self, player: Player) -> Option<&Arc<[Rational]>> {
        self.weights.get(player)?.as_ref()
    }

    pub(crate) fn weight(&self, player: Player, position: Position) -> Rational {
        self.weights(player).map_or(Rational::ONE, |weights| weights[position as usize].clone())
    }

    /// The attitudes in a new model, whose position `i` copies the old position `origins[i]`.
    pub(crate) fn inherited(&self, origins: &[Position]) -> Attitudes {
        let origins = || origins.iter().map(|origin| *origin as usize);
        let classes = |old: &Arc<[u32]>| {
            let mut numbers = vec![u32::MAX; old.len()];
            let mut count = 0;
            let renumber = |origin: usize| {
                let number = &mut numbers[old[origin] as usize];
                if *number == u32::MAX {
                    (*number, count) = (count, count + 1);
                }
                *number
            };
            origins().map(renumber).collect()
        };
        let ranks = |old: &Arc<[u32]>| ranks_of(&origins().map(|origin| old[origin]).collect::<Vec<_>>());
        let weights = |old: &Arc<[Rational]>| origins().map(|origin| old[origin].clone()).collect();
        Attitudes {
            classes: self.classes.iter().map(classes).collect(),
            ranks: self.ranks.iter().map(|old| old.as_ref().and_then(ranks)).collect(),
            weights: self.weights.iter().map(|old| old.as_ref().map(weights)).collect(),
        }
    }
}

/// `likelier(player)`: each level of plausibility in a class leads to the next.
pub(crate) fn plausibility_order(checker: &ModelChecker, player: Player) -> Result<Arrows> {
    let Some(ranks) = checker.attitudes().ranks(player) else { return indistinguishability(checker, player) };
    let keys: Vec<_> = information_partition(checker, player)?.iter().copied().zip(ranks.iter().copied()).collect();
    let mut levels = keys.clone();
    levels.sort_unstable();
    levels.dedup();
    let next = |place: usize| levels.get(place + 1).filter(|next| next.0 == levels[place].0).map(|_| place + 1);
    let later_groups: Vec<_> = (0..levels.len()).map(|place| Vec::from_iter(next(place).map(|it| it as u32))).collect();
    let level = |position: usize| Some(levels.partition_point(|level| *level < keys[position]) as u32);
    Arrows::grouped(keys.len(), &later_groups, level, level)
}

/// Each player's attitude to a position.
pub fn attitudes_at(checker: &ModelChecker, position: &[u64]) -> Result<Vec<Attitude>> {
    let attitudes = checker.attitudes();
    let here = checker.number(position)?;
    let attitude = |player| {
        let chance = attitudes.weights(player).map(|_| chance_in_class(checker, player, here)).transpose()?;
        let rank = attitudes.ranks(player).map(|ranks| ranks[here as usize]);
        Ok(Attitude { class: information_partition(checker, player)?[here as usize], rank, chance })
    };
    checker.players().map(attitude).collect()
}
