//! The Ehrenfeucht–Fraïssé game, in which `duplicator` must keep the worlds picked so far a partial isomorphism.

use std::hash::Hash;

use ludex_game::constructed::Caption;
use ludex_game::formula::Vertex;
use ludex_game::graph::Position;
use ludex_game::{Player, Result, write_name};
use ludex_logic::PointedModel;

use crate::arena::{LogicArena, LogicGame, Objective, Situation};
use crate::extension::{Extensions, Pick, WorldPair, paired};
use crate::separation::{MAX_DEPTH, SeparatingFormula, TOO_LARGE};
use crate::structure::{DUPLICATOR, SIDES, SPOILER, StepDetail, Structures};

pub struct ComparisonGame {
    structures: Structures,
    extensions: Extensions,
    rounds: u64,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Matching {
    /// The pairs so far, sorted, and the pick that duplicator must now answer.
    Sound(Vec<WorldPair>, Option<Pick>),
    /// Most replies lose at once, and all of those lead here.
    Broken,
}

/// An atomic formula that is true of a new pair on one side only. Earlier pairs are given by their indices.
enum Mismatch<'a> {
    Proposition(&'a str),
    Equal(usize),
    Relation(usize, usize, usize),
}

impl ComparisonGame {
    pub fn new(models: [PointedModel; 2], rounds: u64) -> Result<ComparisonGame> {
        let limits = models[0].checker.limits().clone();
        let structures = Structures::new(models, StepDetail::Names)?;
        Ok(ComparisonGame { extensions: Extensions::new(&structures, limits), structures, rounds })
    }

    /// Why the last pair breaks the partial isomorphism, and whether that formula is true on the left.
    fn mismatch(&self, pairs: &[WorldPair]) -> Option<(Mismatch<'_>, bool)> {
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

    fn worlds(&self, side: usize) -> std::ops::Range<Position> {
        0..self.structures.sides[side].edges.len() as Position
    }

    /// The formula of a position that spoiler wins. Its free variables stand for `pairs`, in order.
    fn separate(
        arena: &LogicArena<ComparisonGame>,
        vertex: Vertex,
        pairs: &mut Vec<WorldPair>,
    ) -> Result<Option<SeparatingFormula>> {
        let this = &arena.rules;
        let node = arena.node(vertex)?;
        arena.limits.check()?;
        let pick = match &*node.position {
            _ if pairs.len() > MAX_DEPTH => return Ok(None),
            Matching::Broken => {
                return Ok(this.mismatch(pairs).map(|mismatch| this.write_mismatch(mismatch, pairs.len() - 1)));
            }
            Matching::Sound(_, Some(pick)) => *pick,
            Matching::Sound(_, None) => {
                let option = arena.decide(vertex)?.1.expect("spoiler wins here");
                let side = node.options[option].0.0;
                let body = ComparisonGame::separate(arena, node.options[option].1, pairs)?;
                return Ok(body.map(|body| body.quantified(side, &variable(pairs.len()))));
            }
        };
        let mut parts = Vec::new();
        for ((_, reply), next) in &node.options {
            pairs.push(paired(pick, *reply));
            let Some(part) = ComparisonGame::separate(arena, *next, pairs)? else { return Ok(None) };
            pairs.pop();
            parts.push(part);
        }
        Ok(SeparatingFormula::of_replies(pick.0, parts))
    }

    fn write_mismatch(&self, (mismatch, truth): (Mismatch<'_>, bool), last: usize) -> SeparatingFormula {
        let atom = match mismatch {
            Mismatch::Proposition(name) => format!("{name}({})", variable(last)),
            Mismatch::Relation(relation, from, to) => {
                let program = &self.structures.relations[relation];
                let name = match self.structures.is_alike(relation) {
                    true => program.clone(),
                    false => write_name(&program.replace('`', "")).into_owned(),
                };
                format!("{name}({}, {})", variable(from), variable(to))
            }
            Mismatch::Equal(old) => {
                let sign = if truth { "==" } else { "!=" };
                return SeparatingFormula::literal(&format!("{} {sign} {}", variable(old), variable(last)), true);
            }
        };
        SeparatingFormula::literal(&atom, truth)
    }
}

fn variable(place: usize) -> String {
    format!("x{}", place + 1)
}

impl LogicGame for ComparisonGame {
    type Position = Matching;
    type Choice = Pick;

    fn objective(&self) -> Objective {
        Objective::Reachability(SPOILER)
    }

    fn start(&self) -> Result<Matching> {
        Ok(Matching::Sound(Vec::new(), None))
    }

    fn situation(&self, matching: &Matching) -> Result<Situation<Pick, Matching>> {
        let Matching::Sound(pairs, pick) = matching else { return Ok(Situation::lost_by(DUPLICATOR)) };
        let Some(pick) = *pick else {
            // Picking a world again would only waste a round.
            let is_new = |(side, world): &Pick| pairs.iter().all(|pair| pair[*side] != *world);
            let sides = (0..2).filter(|_| (pairs.len() as u64) < self.rounds);
            let picks = sides.flat_map(|side| self.worlds(side).map(move |world| (side, world))).filter(is_new);
            let options = picks.map(|pick| (pick, Matching::Sound(pairs.clone(), Some(pick))));
            return Ok(Situation { mover: SPOILER, options: options.collect() });
        };
        let reply = |world: Position| {
            let mut pairs = [&pairs[..], &[paired(pick, world)]].concat();
            let is_sound = self.mismatch(&pairs).is_none();
            pairs.sort_unstable();
            ((1 - pick.0, world), if is_sound { Matching::Sound(pairs, None) } else { Matching::Broken })
        };
        Ok(Situation { mover: DUPLICATOR, options: self.worlds(1 - pick.0).map(reply).collect() })
    }

    fn decide(&self, matching: &Matching, options: &[(Pick, Vertex)]) -> Result<Option<(Player, Option<usize>)>> {
        let Matching::Sound(pairs, pick) = matching else { return Ok(Some((SPOILER, None))) };
        let rounds = self.rounds - pairs.len() as u64;
        let (mover, best) = match *pick {
            None => (SPOILER, self.extensions.attack(pairs, rounds)?),
            Some(pick) => (DUPLICATOR, self.extensions.defence(pairs, pick, rounds - 1)?.map(|it| (1 - pick.0, it))),
        };
        let option = options.iter().position(|(choice, _)| Some(*choice) == best);
        Ok(Some((if option.is_some() { mover } else { 1 - mover }, option)))
    }

    fn write(&self, _matching: &Matching, (side, world): &Pick) -> Result<String> {
        Ok(format!("pick {} on the {}", self.structures.sides[*side].name(*world)?, SIDES[*side]))
    }

    fn caption(&self, matching: &Matching) -> Result<Caption> {
        let Matching::Sound(pairs, _) = matching else { return Ok(Caption::default()) };
        let [left, right] = &self.structures.sides;
        let line = |(place, pair): (usize, &WorldPair)| {
            Ok((variable(place), format!("{} on the left, {} on the right", left.name(pair[0])?, right.name(pair[1])?)))
        };
        Ok(Caption { focus: None, lines: pairs.iter().enumerate().map(line).collect::<Result<_>>()? })
    }

    fn witness(arena: &LogicArena<ComparisonGame>, from: Vertex) -> Result<Option<String>> {
        let node = arena.node(from)?;
        let (Matching::Sound(pairs, None), SPOILER) = (&*node.position, arena.decide(from)?.0) else { return Ok(None) };
        Ok(Some(match ComparisonGame::separate(arena, from, &mut pairs.clone())? {
            Some(formula) => format!("true on the left and false on the right:\n{}", formula.text),
            None => TOO_LARGE.to_string(),
        }))
    }
}
