//! The greatest probability with which some players can force a visit to a set of positions.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use ludex_game::graph::{Graph, Position};
use ludex_game::{Game, Limits, PlayerSet, Rational, Result};

use crate::exploration::{GameProcess, Pay};
use crate::objective::Objective;
use crate::process::{NOTHING, Process, Reward};
use crate::qualitative::Certainties;
use crate::skeleton::Node;
use crate::solution::{Request, SaddleSolver, Solution, solve};

/// The question of a visit, with the probabilities 0 and 1 already found.
pub struct Visit {
    pub game_process: GameProcess,
    objective: Objective,
    visitors: PlayerSet,
    certainties: Certainties,
    /// The process in which play ends wherever the probability is 0 or 1.
    open: Process,
}

impl Visit {
    /// Chance's positions have a probability only if they are among `roots`. The graph's successors must be in the order
    /// of the steps. A strategy is to be had only if it is `for_strategy`.
    pub fn new(
        game: &dyn Game,
        graph: Arc<Graph>,
        (visitors, targets): (PlayerSet, &FixedBitSet),
        roots: &[Position],
        for_strategy: bool,
        limits: &Limits,
    ) -> Result<Visit> {
        let game_process = GameProcess::paying(game, graph, roots, Pay::OnVisit(targets), limits)?;
        let objective = Objective::of_column(0, game.info().players.len(), visitors);
        let certainties = Certainties::of(&game_process.process, &objective, !for_strategy, limits)?;
        let open = ending_where_known(&game_process.process, &certainties.known)?;
        Ok(Visit { game_process, objective, visitors, certainties, open })
    }

    /// Whether the probability is 1, if it is 0 or 1.
    pub fn certainty(&self, node: Node) -> Option<bool> {
        self.certainties.known[node as usize]
    }

    /// The probabilities at one node, or else at all.
    pub fn solve(&self, node: Option<Node>, saddle: SaddleSolver, limits: &Limits) -> Result<Solution> {
        let request = Request::new(&self.objective, node.as_slice());
        let request = Request { everywhere: node.is_none(), saddle: Some(saddle), ..request };
        Ok(solve(&self.open, request, limits)?.expect("the sides of one column are opposed"))
    }

    /// The actions of best play at a node by their indices, with their probabilities, given a solution for all nodes.
    pub fn choices(&self, solution: &Solution, node: Node) -> Vec<(usize, Rational)> {
        if self.certainty(node).is_none() {
            return solution.choices(&self.open, node);
        }
        let process = &self.game_process.process;
        let played = match self.certainties.mixtures.get(&node) {
            Some(mixtures) => process.matrix(node, self.visitors).played(mixtures),
            None => vec![(self.certainties.policy[node as usize] as usize, Rational::ONE)],
        };
        played.into_iter().map(|(action, odds)| (action - process.skeleton.actions(node).start, odds)).collect()
    }
}

fn ending_where_known(process: &Process, known: &[Option<bool>]) -> Result<Process> {
    let mut open = Process::new(1);
    (open.weights, open.floats) = (process.weights.clone(), process.floats.clone());
    let visited = open.reward_number(Reward { expected: vec![Rational::ONE], is_earned: false });
    for node in process.nodes() {
        if let Some(is_sure) = known[node as usize] {
            open.end_action(if is_sure { visited } else { NOTHING }, 1.0);
            open.end_node(PlayerSet::default())?;
            continue;
        }
        for action in process.skeleton.actions(node) {
            open.skeleton.edges.extend_from_slice(process.skeleton.edges(action));
            open.end_action(NOTHING, 0.0);
        }
        open.shapes.extend(process.shapes.get(&node).map(|shape| (node, shape.clone())));
        open.end_node(process.movers[node as usize])?;
    }
    Ok(open)
}
