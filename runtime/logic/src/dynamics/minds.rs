//! What each player knows, finds plausible and finds likely, as arrays over the positions.

use std::hash::Hash;
use std::sync::Arc;

use ludex_game::formula::{Program, ProgramKind, Relation};
use ludex_game::graph::Position;
use ludex_game::{Player, Rational, Result};
use rustc_hash::FxHashMap;

use crate::ModelChecker;
use crate::global::Arrows;
use crate::system::Link;

/// Each list is by player, or else empty. Equal attitudes have equal numbers, so two models can be compared.
#[derive(Clone, Default, PartialEq)]
pub struct Minds {
    /// The partitions, numbered by first members. A game has none here, since its rules give them.
    pub classes: Vec<Arc<[u32]>>,
    /// From [`ranks_of`]. Higher is more plausible.
    pub ranks: Vec<Option<Arc<[u32]>>>,
    /// Only their ratios within a class matter. In a game they multiply the chance of reaching a position.
    pub weights: Vec<Option<Arc<[Rational]>>>,
}

/// What one player makes of one position.
pub struct Standing {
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
pub(super) fn classes_of<Key: Hash + Eq>(keys: impl IntoIterator<Item = Key>) -> Arc<[u32]> {
    let mut numbers = FxHashMap::default();
    let number = |key| {
        let fresh = numbers.len() as u32;
        *numbers.entry(key).or_insert(fresh)
    };
    keys.into_iter().map(number).collect()
}

impl Minds {
    pub(super) fn ranks(&self, player: Player) -> Option<&Arc<[u32]>> {
        self.ranks.get(player)?.as_ref()
    }

    pub(super) fn rank(&self, player: Player, position: Position) -> u32 {
        self.ranks(player).map_or(0, |ranks| ranks[position as usize])
    }

    pub(super) fn weights(&self, player: Player) -> Option<&Arc<[Rational]>> {
        self.weights.get(player)?.as_ref()
    }

    pub(super) fn weight(&self, player: Player, position: Position) -> Rational {
        self.weights(player).map_or(Rational::ONE, |weights| weights[position as usize].clone())
    }

    /// The attitudes to new positions, each of which takes after an old one.
    pub(super) fn inherited(&self, origins: &[Position]) -> Minds {
        let origins = || origins.iter().map(|origin| *origin as usize);
        let classes = |old: &Arc<[u32]>| {
            let (mut numbers, mut count) = (vec![u32::MAX; old.len()], 0);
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
        Minds {
            classes: self.classes.iter().map(classes).collect(),
            ranks: self.ranks.iter().map(|old| old.as_ref().and_then(ranks)).collect(),
            weights: self.weights.iter().map(|old| old.as_ref().map(weights)).collect(),
        }
    }
}

impl ModelChecker {
    pub(super) fn players(&self) -> std::ops::Range<Player> {
        0..self.rules().info().players.len()
    }

    /// A model's own partition for the player.
    pub(crate) fn listed_classes(&self, player: Player) -> Option<&Arc<[u32]>> {
        self.setting().minds.classes.get(player)
    }

    /// The class of each position, which a game works out only once.
    pub(super) fn partition(&self, player: Player) -> Result<Arc<[u32]>> {
        let arrows = self.kept_arrows(&Link::Relation(Relation::Alike(player)))?;
        arrows.sure.classes().map_or_else(|| self.classes(player), |(classes, _)| Ok(classes.clone()))
    }

    /// `likelier(player)`: each level of plausibility in a class leads to the next.
    pub(crate) fn plausibility(&self, player: Player) -> Result<Arrows> {
        let Some(ranks) = self.setting().minds.ranks(player) else { return self.confusion(player) };
        let keys: Vec<_> = self.partition(player)?.iter().copied().zip(ranks.iter().copied()).collect();
        let mut levels = keys.clone();
        levels.sort_unstable();
        levels.dedup();
        let next = |place: usize| levels.get(place + 1).filter(|next| next.0 == levels[place].0).map(|_| place + 1);
        let leads: Vec<_> = (0..levels.len()).map(|place| Vec::from_iter(next(place).map(|it| it as u32))).collect();
        let level = |position: usize| Some(levels.partition_point(|level| *level < keys[position]) as u32);
        Arrows::grouped(keys.len(), &leads, level, level)
    }

    /// The partition of an intersection such as `alike(p) & alike(q)`, if the program is one.
    pub(crate) fn pooled(&self, program: &Program) -> Result<Option<Arrows>> {
        let (mut pending, mut players) = (vec![program], Vec::new());
        while let Some(part) = pending.pop() {
            match part.kind() {
                ProgramKind::Intersection(parts) => pending.extend(parts),
                ProgramKind::Relation(Relation::Alike(player)) => players.push(*player),
                ProgramKind::Relation(Relation::Anywhere) => {}
                _ => return Ok(None),
            }
        }
        let mut classes: Arc<[u32]> = vec![0; self.graph()?.len()].into();
        for player in players {
            classes = classes_of(classes.iter().zip(self.partition(player)?.iter()));
        }
        Ok(Some(Arrows::partition(classes)))
    }

    /// What each player makes of a position.
    pub fn standings(&self, position: &[u64]) -> Result<Vec<Standing>> {
        let (minds, here) = (&self.setting().minds, self.number(position)?);
        let standing = |player| {
            let chance = minds.weights(player).map(|_| self.chance_in_class(player, here)).transpose()?;
            let rank = minds.ranks(player).map(|ranks| ranks[here as usize]);
            Ok(Standing { class: self.partition(player)?[here as usize], rank, chance })
        };
        self.players().map(standing).collect()
    }
}
