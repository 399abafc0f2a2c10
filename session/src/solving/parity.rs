//! The solver for a game that was read from a parity game's file, where the others would see only endless play.

use std::sync::Arc;

use ludex_formats::pgsolver::ParityFile;
use ludex_game::formula::{Behaviour, Conduct, Parity, Strategy, Vertex};
use ludex_game::{Game, Move, PlayerSet, Rational, Result, Steps};
use ludex_parity::ParitySolution;
use ludex_solve::payoffs_of;

use super::{Finding, Method, Problem, name_strategies};
use crate::SolvedParity;

pub(super) fn solve(problem: &Problem) -> Result<Option<Finding>> {
    let Problem { game, position, limits, parity: Some(file), .. } = *problem else { return Ok(None) };
    let solution = ParitySolution::of(&file.game, limits)?;
    let winner = solution.winner(vertex(position));
    let best = moves_to(game, position, |target| solution.winner(target) == winner)?;
    let value = payoffs_of(PlayerSet::only(winner as usize), 2);
    Ok(Some(Finding { best, parity: Some(Arc::new(solution)), ..Finding::exact(Method::Parity, value) }))
}

/// The solution in the numbers of the file.
pub(super) fn regions(file: &ParityFile, solution: &ParitySolution) -> SolvedParity {
    let number = |vertex: Vertex| file.numbers[vertex as usize];
    let start = file.start.map(|start| (number(start), solution.winner(start) == Parity::Even));
    let mut solved = SolvedParity { start, ..SolvedParity::default() };
    for vertex in file.game.vertices() {
        let winner = solution.winner(vertex) as usize;
        solved.won[winner].push(number(vertex));
        solved.strategies[winner].extend(solution.winning_move(vertex).map(|target| (number(vertex), number(target))));
    }
    solved
}

/// For each player, a strategy that wins wherever one does.
pub(super) fn strategies(game: &Arc<dyn Game>, solution: &Arc<ParitySolution>) -> Vec<Strategy> {
    let conduct = Conduct::Found(Arc::new(ParityStrategy { game: game.clone(), solution: solution.clone() }));
    name_strategies(&**game, |_| conduct.clone())
}

struct ParityStrategy {
    game: Arc<dyn Game>,
    solution: Arc<ParitySolution>,
}

impl Behaviour for ParityStrategy {
    /// Where the mover cannot win, all moves are offered.
    fn offers(&self, position: &[u64], offers: &mut Vec<(Move, Rational)>) -> Result<()> {
        let winning = self.solution.winning_move(vertex(position));
        let moves = moves_to(&*self.game, position, |target| winning.is_none_or(|winning| winning == target))?;
        offers.extend(moves.iter().map(|made| (*made, Rational::ONE / Rational::from(moves.len()))));
        Ok(())
    }
}

fn vertex(state: &[u64]) -> Vertex {
    state[0] as Vertex
}

fn moves_to(game: &dyn Game, position: &[u64], is_wanted: impl Fn(Vertex) -> bool) -> Result<Vec<Move>> {
    let mut steps = Steps::default();
    game.steps(position, &mut steps)?;
    Ok(steps.iter().filter(|(_, next)| is_wanted(vertex(next))).map(|(step, _)| step[0]).collect())
}
