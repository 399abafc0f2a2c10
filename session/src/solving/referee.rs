//! The solver for logic games. It asks their referee, since the other solvers take an endless play for a draw.

use std::sync::Arc;

use ludex_game::constructed::Referee;
use ludex_game::formula::{Behaviour, Conduct, Strategy};
use ludex_game::graph::Graph;
use ludex_game::{Game, Move, PlayerSet, Rational, Result, Steps};
use ludex_solve::{Extent, payoffs_of};

use super::{Finding, Method, Problem, name_strategies};

pub(super) fn solve(problem: &Problem) -> Result<Option<Finding>> {
    let Problem { game, position, options, .. } = *problem;
    let Some(referee) = game.referee() else { return Ok(None) };
    let value = payoffs_of(PlayerSet::only(referee.winner(position)?), 2);
    let best = if options.extent == Extent::Value { Vec::new() } else { best_moves(game, referee, position)? };
    Ok(Some(Finding { best, ..Finding::exact(Method::Referee, value) }))
}

/// The moves that keep the winner.
fn best_moves(game: &dyn Game, referee: &dyn Referee, position: &[u64]) -> Result<Vec<Move>> {
    let winner = referee.winner(position)?;
    let mut steps = Steps::default();
    game.steps(position, &mut steps)?;
    let mut best = Vec::new();
    for (step, next) in steps.iter() {
        best.extend((referee.winner(next)? == winner).then_some(step[0]));
    }
    Ok(best)
}

/// Whether each edge of the graph keeps the winner.
pub(super) fn best_edges(referee: &dyn Referee, graph: &Graph) -> Result<Vec<bool>> {
    let winners =
        graph.positions().map(|position| referee.winner(graph.state(position))).collect::<Result<Vec<_>>>()?;
    Ok(graph.successors().pairs().map(|(from, to)| winners[from as usize] == winners[to as usize]).collect())
}

/// For each player, a strategy that wins wherever one does.
pub(super) fn strategies(game: &Arc<dyn Game>) -> Vec<Strategy> {
    let conduct = Conduct::Found(Arc::new(WinningMoves(game.clone())));
    name_strategies(&**game, |_| conduct.clone())
}

struct WinningMoves(Arc<dyn Game>);

impl Behaviour for WinningMoves {
    fn offers(&self, position: &[u64], offers: &mut Vec<(Move, Rational)>) -> Result<()> {
        let mut steps = Steps::default();
        self.0.steps(position, &mut steps)?;
        let winning = self.0.referee().map_or(Ok(None), |referee| referee.winning_move(position))?;
        offers.extend(winning.or(steps.moves.first().copied()).map(|made| (made, Rational::ONE)));
        Ok(())
    }
}
