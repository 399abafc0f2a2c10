//! The plays from some positions, as a graph in which two sides take turns and no play ends.

use std::sync::Arc;

use ludex_game::formula::{Oracle, Parity, Strategy};
use ludex_game::graph::{Adjacency, Explorer, StateSet};
use ludex_game::{Error, Game, Move, Player, PlayerSet, Result, Step, Steps};
use ludex_paths::Node;
use rustc_hash::FxHashMap;

use crate::{ModelChecker, coalition_choices};

/// What the side that wants a path formula can do about it.
#[derive(Clone)]
pub enum Control {
    /// These players choose together, and in a simultaneous step before the others.
    Coalition(PlayerSet),
    /// Nothing, but one player keeps to this strategy.
    Following(Strategy),
}

/// The nodes are the positions, roots first, and after them the coalition's choices in simultaneous steps. A position
/// without a step leads to itself.
pub struct Arena {
    game: Arc<dyn Game>,
    control: Control,
    roots: usize,
    positions: StateSet,
    edges: Adjacency,
    owners: Vec<Parity>,
    /// Where the strategy that is followed offers no move, with the reason if it fails there.
    stuck: FxHashMap<Node, Option<Error>>,
}

impl Control {
    fn coalition(&self) -> PlayerSet {
        if let Control::Coalition(coalition) = self { *coalition } else { PlayerSet::default() }
    }
}

impl Arena {
    pub fn explore(checker: &ModelChecker, control: Control, roots: &[u64]) -> Result<Arena> {
        let (game, coalition) = (checker.game(), control.coalition());
        let mut explorer = Explorer::new(game.info().words(), roots)?;
        let roots = explorer.states().len();
        let (mut edges, mut choices) = (Adjacency::default(), Adjacency::default());
        let (mut owners, mut stuck) = (Vec::new(), FxHashMap::default());
        let (mut steps, mut targets) = (Steps::default(), Vec::new());
        let task = checker.limits().begin("listing", "positions", None);
        while let Some(position) = explorer.visit_next(checker.limits())? {
            game.steps(explorer.state(position), &mut steps)?;
            if let Control::Following(strategy) = &control {
                match keep_offered(checker, strategy, explorer.state(position), &mut steps) {
                    Ok(true) => {}
                    Err(error) if !error.is_fault() => return Err(error),
                    outcome => drop(stuck.insert(position, outcome.err())),
                }
            }
            targets.clear();
            for (_, successor) in steps.iter() {
                targets.push(explorer.reach(successor)?.0);
            }
            let chooses = !targets.is_empty() && steps.turn.players().iter().any(|mover| coalition.contains(mover));
            owners.push(if chooses { Parity::Even } else { Parity::Odd });
            match coalition_choices(coalition, steps.turn, &steps.moves) {
                _ if targets.is_empty() => edges.push([position])?,
                None => edges.push(targets.iter().copied())?,
                // Until the positions have been counted, the choices are numbered from the top down.
                Some(open) => {
                    edges.push((choices.len()..).take(open.len()).map(|choice| !(choice as Node)))?;
                    open.iter().try_for_each(|steps| choices.push(steps.iter().map(|step| targets[*step])))?;
                }
            }
            if position % 4096 == 4095 {
                task.advance(4096);
            }
        }
        owners.resize(edges.len() + choices.len(), Parity::Odd);
        let edges = if choices.is_empty() { edges } else { with_choices(&edges, &choices)? };
        Ok(Arena { game, control, roots, positions: explorer.into_states(), edges, owners, stuck })
    }

    pub fn game(&self) -> &dyn Game {
        &*self.game
    }

    pub fn roots(&self) -> usize {
        self.roots
    }

    pub fn positions(&self) -> &StateSet {
        &self.positions
    }

    pub fn is_position(&self, node: Node) -> bool {
        (node as usize) < self.positions.len()
    }

    pub fn edges(&self) -> &Adjacency {
        &self.edges
    }

    pub fn owners(&self) -> &[Parity] {
        &self.owners
    }

    pub(crate) fn followed(&self) -> Option<&Strategy> {
        if let Control::Following(strategy) = &self.control { Some(strategy) } else { None }
    }

    /// Whether the strategy that is followed offers a move here, if one is due.
    pub(crate) fn offers_a_move(&self, position: Node) -> Result<bool> {
        self.stuck.get(&position).map_or(Ok(true), |fault| fault.clone().map_or(Ok(false), Err))
    }

    /// For each edge from a position, the steps that it leaves open, in the order of the edges that follow it if it
    /// leads to a choice. There are none at all if play stays at the position.
    pub(crate) fn steps_by_edge(&self, checker: &ModelChecker, position: Node) -> Result<Vec<Vec<Step>>> {
        let (state, mut steps) = (self.positions.state(position), Steps::default());
        if !self.stuck.contains_key(&position) {
            self.game.steps(state, &mut steps)?;
            self.followed().map(|strategy| keep_offered(checker, strategy, state, &mut steps)).transpose()?;
        }
        let open = self.open_steps(&steps).into_iter();
        Ok(open.map(|open| open.into_iter().map(|step| steps.step(step).to_vec()).collect()).collect())
    }

    /// For each edge from a position, the move that a member of the coalition makes there. It is empty off their turn.
    pub fn moves_by_edge(&self, player: Player, position: Node) -> Result<Vec<Move>> {
        let mut steps = Steps::default();
        self.game.steps(self.positions.state(position), &mut steps)?;
        let Some(place) = steps.turn.players().iter().position(|mover| mover == player) else { return Ok(Vec::new()) };
        Ok(self.open_steps(&steps).into_iter().map(|open| steps.step(open[0])[place]).collect())
    }

    fn open_steps(&self, steps: &Steps) -> Vec<Vec<usize>> {
        coalition_choices(self.control.coalition(), steps.turn, &steps.moves)
            .unwrap_or_else(|| (0..steps.len()).map(|step| vec![step]).collect())
    }
}

/// Keeps the steps that follow the strategy, and says whether it offers a move if one is due. If it fails, none stay.
fn keep_offered(checker: &ModelChecker, strategy: &Strategy, position: &[u64], steps: &mut Steps) -> Result<bool> {
    let Some(place) = steps.turn.players().iter().position(|mover| mover == strategy.player) else { return Ok(true) };
    let all = std::mem::replace(steps, Steps { turn: steps.turn, ..Steps::default() });
    let mut offers = Vec::new();
    checker.offers(strategy, position, &mut offers)?;
    offers.sort_unstable_by_key(|(made, _)| *made);
    for (step, successor) in all.iter() {
        if offers.binary_search_by_key(&step[place], |(made, _)| *made).is_ok() {
            steps.moves.extend_from_slice(step);
            steps.successors.extend_from_slice(successor);
        }
    }
    Ok(!steps.is_empty())
}

/// The edges of the positions and then those of the choices, which get their final numbers.
fn with_choices(positions: &Adjacency, choices: &Adjacency) -> Result<Adjacency> {
    let count = positions.len() as Node;
    let mut edges = Adjacency::default();
    for part in [positions, choices] {
        for node in 0..part.len() as Node {
            edges.push(part.of(node).iter().map(|target| if *target < count { *target } else { count + !target }))?;
        }
    }
    Ok(edges)
}
