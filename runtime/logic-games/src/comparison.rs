//! The Ehrenfeucht–Fraïssé game, in which `duplicator` must keep the worlds picked so far a partial isomorphism.
//!
//! In the pebble game only so many pairs stand at once, and spoiler must lift one before picking again.

use ludex_game::constructed::Caption;
use ludex_game::formula::Vertex;
use ludex_game::graph::Position;
use ludex_game::{Player, Result};
use ludex_logic::PointedModel;

use crate::arena::{LogicArena, LogicGame, Objective, Situation};
use crate::extension::{Extensions, Pick, WorldPair, paired};
use crate::first_order::separating_sentence;
use crate::separation::TOO_LARGE;
use crate::structure::{DUPLICATOR, SIDES, SPOILER, StepDetail, Structures};

pub struct ComparisonGame {
    pub(crate) structures: Structures,
    rounds: Option<u64>,
    pairs: Pairs,
}

/// How many pairs may stand at once.
enum Pairs {
    /// One for each round. Pairs then only ever grow, which allows a quicker method than listing positions.
    All(Extensions),
    Pebbles(u64),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Matching {
    Sound {
        /// Sorted.
        pairs: Vec<WorldPair>,
        /// The pick that duplicator must now answer.
        pick: Option<Pick>,
        /// How many more picks spoiler may make, if there is a bound.
        rounds: Option<u64>,
    },
    /// Most replies lose at once, and all of those lead here.
    Broken,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ComparisonMove {
    Pick(Pick),
    Lift(WorldPair),
}

/// An atomic formula that is true of a new pair on one side only. Earlier pairs are given by their indices.
pub(crate) enum Mismatch<'a> {
    Proposition(&'a str),
    Equal(usize),
    Relation(usize, usize, usize),
}

impl ComparisonGame {
    /// Without `rounds` play may go on for ever, and then duplicator wins.
    pub fn new(models: [PointedModel; 2], rounds: Option<u64>, pebbles: Option<u64>) -> Result<ComparisonGame> {
        let limits = models[0].checker.limits().clone();
        let structures = Structures::new(models, StepDetail::Names)?;
        let pairs = match pebbles.filter(|pebbles| rounds.is_none_or(|rounds| *pebbles < rounds)) {
            Some(pebbles) => Pairs::Pebbles(pebbles),
            None => Pairs::All(Extensions::new(&structures, limits)),
        };
        Ok(ComparisonGame { structures, rounds, pairs })
    }

    /// Why the last pair breaks the partial isomorphism, and whether that formula is true on the left.
    pub(crate) fn mismatch(&self, pairs: &[WorldPair]) -> Option<(Mismatch<'_>, bool)> {
        let last = pairs.len() - 1;
        let new = *pairs.last()?;
        if let Some((proposition, truth)) = self.structures.disagreement(new) {
            return Some((Mismatch::Proposition(proposition), truth));
        }
        let relation = |from: usize, to: usize| {
            let between =
                |side: usize| self.structures.sides[side].relations_between(pairs[from][side], pairs[to][side]);
            let only = |side: usize| between(side).find(|relation| !between(1 - side).any(|other| other == *relation));
            (0..2).find_map(|side| Some((Mismatch::Relation(only(side)?, from, to), side == 0)))
        };
        let equality = |old: usize| {
            let same = [0, 1].map(|side| pairs[old][side] == new[side]);
            (same[0] != same[1]).then_some((Mismatch::Equal(old), same[0]))
        };
        (0..=last)
            .find_map(|old| relation(old, last).or_else(|| relation(last, old)))
            .or_else(|| (0..last).find_map(equality))
    }

    pub(crate) fn has_pebbles(&self) -> bool {
        matches!(self.pairs, Pairs::Pebbles(_))
    }

    fn worlds(&self, side: usize) -> std::ops::Range<Position> {
        0..self.structures.sides[side].edges.len() as Position
    }

    fn attacks(&self, pairs: &[WorldPair], rounds: Option<u64>) -> Vec<(ComparisonMove, Matching)> {
        if rounds == Some(0) {
            return Vec::new();
        }
        if matches!(self.pairs, Pairs::Pebbles(pebbles) if pebbles == pairs.len() as u64) {
            let lift = |lifted: &WorldPair| {
                let pairs = pairs.iter().copied().filter(|pair| pair != lifted).collect();
                (ComparisonMove::Lift(*lifted), Matching::Sound { pairs, pick: None, rounds })
            };
            return pairs.iter().map(lift).collect();
        }
        // Picking a world again would only waste a round.
        let is_new = |(side, world): &Pick| pairs.iter().all(|pair| pair[*side] != *world);
        let picks = (0..2).flat_map(|side| self.worlds(side).map(move |world| (side, world))).filter(is_new);
        let rounds = rounds.map(|left| left - 1);
        let picked = |pick| Matching::Sound { pairs: pairs.to_vec(), pick: Some(pick), rounds };
        picks.map(|pick| (ComparisonMove::Pick(pick), picked(pick))).collect()
    }

    fn write_pair(&self, pair: WorldPair) -> Result<String> {
        let [left, right] = &self.structures.sides;
        Ok(format!("{} on the left, {} on the right", left.name(pair[0])?, right.name(pair[1])?))
    }
}

impl LogicGame for ComparisonGame {
    type Position = Matching;
    type Choice = ComparisonMove;

    fn objective(&self) -> Objective {
        Objective::Reachability(SPOILER)
    }

    fn start(&self) -> Result<Matching> {
        Ok(Matching::Sound { pairs: Vec::new(), pick: None, rounds: self.rounds })
    }

    fn situation(&self, matching: &Matching) -> Result<Situation<ComparisonMove, Matching>> {
        let &Matching::Sound { ref pairs, pick, rounds } = matching else { return Ok(Situation::lost_by(DUPLICATOR)) };
        let Some(pick) = pick else { return Ok(Situation { mover: SPOILER, options: self.attacks(pairs, rounds) }) };
        let reply = |world: Position| {
            let mut pairs = [&pairs[..], &[paired(pick, world)]].concat();
            let is_sound = self.mismatch(&pairs).is_none();
            pairs.sort_unstable();
            let next = if is_sound { Matching::Sound { pairs, pick: None, rounds } } else { Matching::Broken };
            (ComparisonMove::Pick((1 - pick.0, world)), next)
        };
        Ok(Situation { mover: DUPLICATOR, options: self.worlds(1 - pick.0).map(reply).collect() })
    }

    fn decide(
        &self,
        matching: &Matching,
        options: &[(ComparisonMove, Vertex)],
    ) -> Result<Option<(Player, Option<usize>)>> {
        let Matching::Sound { pairs, pick, rounds } = matching else { return Ok(Some((SPOILER, None))) };
        let Pairs::All(extensions) = &self.pairs else { return Ok(None) };
        let rounds = rounds.unwrap_or(u64::MAX);
        let (mover, best) = match *pick {
            None => (SPOILER, extensions.attack(pairs, rounds)?),
            Some(pick) => (DUPLICATOR, extensions.defence(pairs, pick, rounds)?.map(|it| (1 - pick.0, it))),
        };
        let option = options.iter().position(|(choice, _)| Some(*choice) == best.map(ComparisonMove::Pick));
        Ok(Some((if option.is_some() { mover } else { 1 - mover }, option)))
    }

    fn write(&self, _matching: &Matching, choice: &ComparisonMove) -> Result<String> {
        Ok(match *choice {
            ComparisonMove::Pick((side, world)) => {
                format!("pick {} on the {}", self.structures.sides[side].name(world)?, SIDES[side])
            }
            ComparisonMove::Lift(pair) => format!("lift the pebbles from {}", self.write_pair(pair)?),
        })
    }

    fn caption(&self, matching: &Matching) -> Result<Caption> {
        let Matching::Sound { pairs, .. } = matching else { return Ok(Caption::default()) };
        let line = |(pair, number): (&WorldPair, usize)| Ok((format!("x{number}"), self.write_pair(*pair)?));
        Ok(Caption { focus: None, lines: pairs.iter().zip(1..).map(line).collect::<Result<_>>()? })
    }

    fn witness(arena: &LogicArena<ComparisonGame>, from: Vertex) -> Result<Option<String>> {
        let node = arena.node(from)?;
        let (Matching::Sound { pairs, pick: None, .. }, SPOILER) = (&*node.position, arena.decide(from)?.0) else {
            return Ok(None);
        };
        Ok(Some(match separating_sentence(arena, from, pairs)? {
            Some(formula) => format!("true on the left and false on the right:\n{}", formula.text),
            None => TOO_LARGE.to_string(),
        }))
    }
}
