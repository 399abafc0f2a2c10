//! The bisimulation game, in which `duplicator` must match each step of `spoiler`, for so many rounds or for ever.

use std::hash::Hash;

use ludex_game::Result;
use ludex_game::constructed::{Caption, Referee};
use ludex_game::formula::Vertex;
use ludex_game::graph::Position;
use ludex_logic::PointedModel;
use rustc_hash::FxHashMap;

use crate::arena::{LogicArena, LogicGame, Objective, Situation};
use crate::reachability::{ReachabilitySolver, Traversal};
use crate::separation::{MAX_DEPTH, SeparatingFormula, TOO_LARGE};
use crate::structure::{DUPLICATOR, SIDES, SPOILER, StepDetail, Structures};

pub struct BisimulationGame {
    structures: Structures,
    /// Whether a step may lead to several worlds, so that a move must name its target.
    names_targets: bool,
    rounds: Option<u64>,
}

/// A step along a relation, or without one, the choice of a current world to start from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct PebbleMove {
    side: usize,
    relation: Option<usize>,
    target: Position,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Pebbles {
    /// Absent until the players have picked among several current worlds.
    worlds: Option<[Position; 2]>,
    /// The step that duplicator must now match.
    challenge: Option<PebbleMove>,
    /// How many more steps spoiler may make, if there is a bound. Picking a current world is no step.
    rounds: Option<u64>,
}

impl BisimulationGame {
    pub fn new(models: [PointedModel; 2], rounds: Option<u64>) -> Result<BisimulationGame> {
        let names_targets = models.iter().any(|model| model.checker.is_model());
        let detail = if names_targets { StepDetail::Names } else { StepDetail::Play };
        Ok(BisimulationGame { structures: Structures::new(models, detail)?, names_targets, rounds })
    }

    fn pebble_moves(&self, side: usize, worlds: Option<[Position; 2]>) -> Vec<PebbleMove> {
        let structure = &self.structures.sides[side];
        let pebble_move = |relation, target| PebbleMove { side, relation, target };
        match worlds {
            Some(worlds) => {
                structure.edges[worlds[side] as usize].iter().map(|(by, to)| pebble_move(Some(*by), *to)).collect()
            }
            None => structure.current.iter().map(|world| pebble_move(None, *world)).collect(),
        }
    }
}

/// Reads a formula off spoiler's strategy.
struct StrategySeparator<'a> {
    arena: &'a LogicArena<BisimulationGame>,
    solver: ReachabilitySolver,
    known: FxHashMap<Vertex, Option<SeparatingFormula>>,
}

impl StrategySeparator<'_> {
    fn formula(&mut self, vertex: Vertex, depth: usize) -> Result<Option<SeparatingFormula>> {
        let structures = &self.arena.rules.structures;
        let node = self.arena.node(vertex)?;
        let disagreement = node.position.worlds.and_then(|worlds| structures.disagreement(worlds));
        let formula = match (self.known.get(&vertex), node.position.challenge, disagreement) {
            (Some(known), ..) => return Ok(known.clone()),
            _ if depth > MAX_DEPTH => None,
            (_, _, Some((proposition, truth))) => Some(SeparatingFormula::literal(proposition, truth)),
            (_, None, _) => {
                self.formula(node.options[self.solver.option(vertex).expect("spoiler wins here")].1, depth)?
            }
            (_, Some(PebbleMove { side, relation, .. }), _) => {
                let parts = node.options.iter().map(|(_, next)| self.formula(*next, depth + 1));
                let body =
                    parts.collect::<Result<Option<_>>>()?.and_then(|parts| SeparatingFormula::of_replies(side, parts));
                body.map(|body| relation.map_or(body.clone(), |by| body.modal(side, &structures.relations[by])))
            }
        };
        self.known.insert(vertex, formula.clone());
        Ok(formula)
    }
}

impl LogicGame for BisimulationGame {
    type Position = Pebbles;
    type Choice = PebbleMove;

    fn objective(&self) -> Objective {
        Objective::Reachability(SPOILER)
    }

    fn start(&self) -> Result<Pebbles> {
        let worlds = match self.structures.sides.each_ref().map(|side| &side.current[..]) {
            [[left], [right]] => Some([*left, *right]),
            _ => None,
        };
        Ok(Pebbles { worlds, challenge: None, rounds: self.rounds })
    }

    fn situation(&self, &Pebbles { worlds, challenge, rounds }: &Pebbles) -> Result<Situation<PebbleMove, Pebbles>> {
        if worlds.is_some_and(|worlds| self.structures.disagreement(worlds).is_some()) {
            return Ok(Situation::lost_by(DUPLICATOR));
        }
        let Some(challenge) = challenge else {
            if worlds.is_some() && rounds == Some(0) {
                return Ok(Situation::lost_by(SPOILER));
            }
            let rounds = rounds.map(|left| left - u64::from(worlds.is_some()));
            let pebble_moves = (0..2).flat_map(|side| self.pebble_moves(side, worlds));
            let options =
                pebble_moves.map(|pebble_move| (pebble_move, Pebbles { worlds, challenge: Some(pebble_move), rounds }));
            return Ok(Situation { mover: SPOILER, options: options.collect() });
        };
        let replies = self
            .pebble_moves(1 - challenge.side, worlds)
            .into_iter()
            .filter(|pebble_move| pebble_move.relation == challenge.relation);
        let options = replies.map(|reply| {
            let worlds = [0, 1].map(|side| if side == reply.side { reply.target } else { challenge.target });
            (reply, Pebbles { worlds: Some(worlds), challenge: None, rounds })
        });
        Ok(Situation { mover: DUPLICATOR, options: options.collect() })
    }

    fn write(&self, _pebbles: &Pebbles, pebble_move: &PebbleMove) -> Result<String> {
        let side = SIDES[pebble_move.side];
        let target = || self.structures.sides[pebble_move.side].name(pebble_move.target);
        let is_alike = pebble_move.relation.is_some_and(|relation| self.structures.is_alike(relation));
        Ok(match pebble_move.relation.map(|relation| &self.structures.relations[relation]) {
            None => format!("pick {} on the {side}", target()?),
            Some(relation) if self.names_targets || is_alike => {
                format!("follow {relation} to {} on the {side}", target()?)
            }
            Some(relation) => format!("follow {relation} on the {side}"),
        })
    }

    fn caption(&self, pebbles: &Pebbles) -> Result<Caption> {
        let Some(worlds) = pebbles.worlds else { return Ok(Caption::default()) };
        let line = |side: usize| Ok((SIDES[side].to_string(), self.structures.sides[side].name(worlds[side])?));
        let rounds = pebbles.rounds.map(|left| Ok(("rounds left".to_string(), left.to_string())));
        Ok(Caption { focus: None, lines: (0..2).map(line).chain(rounds).collect::<Result<_>>()? })
    }

    fn witness(arena: &LogicArena<BisimulationGame>, from: Vertex) -> Result<Option<String>> {
        if arena.winner(&[from.into()])? != SPOILER {
            return Ok(None);
        }
        let node = arena.node(from)?;
        let mut solver = ReachabilitySolver::new(SPOILER, Traversal::BreadthFirst);
        let option = solver.settle(arena, from)?.unwrap_or_default();
        let opening = || node.position.challenge.unwrap_or_else(|| node.options[option].0).side;
        let heading = match node.position.worlds {
            Some(_) => "true on the left and false on the right",
            None if opening() == 0 => "true at some actual world on the left and at none on the right",
            None => "true at every actual world on the left but not at every one on the right",
        };
        let formula = StrategySeparator { arena, solver, known: FxHashMap::default() }.formula(from, 0)?;
        Ok(Some(formula.map_or(TOO_LARGE.to_string(), |formula| format!("{heading}:\n{}", formula.text))))
    }
}
