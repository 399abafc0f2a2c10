//! Solves a game that is won, lost or drawn with decision diagrams, if they are required or prove the quicker.

use std::cell::Cell;
use std::sync::Arc;

use ludex_diagrams::{Budget, Pace, Solution, SymbolicEngine, Winner, declined};
use ludex_game::formula::{Behaviour, Conduct};
use ludex_game::{Limits, Move, Player, PlayerSet, Rational, Result, Steps, Turn};
use ludex_solve::Extent;

use super::{Finding, Method, Problem, name_strategies};

/// What about the request, and not about the rules, keeps diagrams from solving it.
fn obstacle(problem: &Problem) -> Option<&'static str> {
    let obstacles = [
        (problem.preferences.is_some(), "solving a game with `prefers`"),
        (problem.store.is_some(), "solving from a store"),
        (
            problem.parity.is_some() || problem.path_wins.is_some() || problem.game.referee().is_some(),
            "solving a game in which endless plays are won",
        ),
    ];
    obstacles.into_iter().find_map(|(is_there, obstacle)| is_there.then_some(obstacle))
}

pub(super) fn suits(problem: &Problem) -> bool {
    let is_plain = |engine: &SymbolicEngine| obstacle(problem).is_none() && engine.require_solvable().is_ok();
    problem.diagrams.is_some_and(|engine| engine.is_required() || is_plain(engine))
}

pub(super) fn solve(problem: &Problem) -> Result<Option<Finding>> {
    let Some(engine) = problem.diagrams else { return Ok(None) };
    obstacle(problem).map_or(Ok(()), |obstacle| Err(declined(obstacle)))?;
    let (position, extent) = (problem.position.to_vec(), problem.options.extent);
    let pace = if extent == Extent::AllPositions { Pace::COUNTING } else { Pace::SEARCH };
    let others =
        |limits: &Limits| Problem { limits, diagrams: None, explored: Cell::new(None), ..*problem }.try_solvers();
    Ok(Some(match engine.race(pace, others, move |engine| find(engine, &position, extent))? {
        Winner::Explicit(finding) => finding,
        Winner::Symbolic(finding) => {
            let conduct = Conduct::Found(Arc::new(BestPlay(engine.clone())));
            let strategies = Some(name_strategies(problem.game, |_| conduct.clone()));
            Finding { strategies, exploitability: problem.options.gap.map(|_| 0.0), ..finding }
        }
    }))
}

fn find(engine: &SymbolicEngine, position: &[u64], extent: Extent) -> Result<Finding> {
    let solution = engine.solve_from(position, extent == Extent::AllPositions)?;
    let root = solution.assignment(position);
    let winner = solution.winner(&root)?;
    let mut value = vec![Rational::ZERO; engine.game().info().players.len()];
    PlayerSet::from_iter(winner).write_payoffs(&mut value);
    let mut finding = Finding::exact(Method::Diagrams, value);
    if extent != Extent::Value {
        finding.best = best_steps(engine, &solution, position)?.1.into_iter().map(|(made, _)| made).collect();
    }
    if extent == Extent::AllPositions {
        (finding.positions, finding.distance) = (Some(solution.positions.clone()), solution.distance(&root)?);
    }
    Ok(finding)
}

/// A move with its successor.
type Step = (Move, Vec<u64>);

/// The mover, if she wins, and the steps that keep the position's value.
fn best_steps(engine: &SymbolicEngine, solution: &Solution, position: &[u64]) -> Result<(Option<Player>, Vec<Step>)> {
    let mut steps = Steps::default();
    engine.game().steps(position, &mut steps)?;
    let winner = solution.winner(&solution.assignment(position))?;
    let mut best = Vec::new();
    for (step, successor) in steps.iter() {
        best.extend(
            (solution.winner(&solution.assignment(successor))? == winner).then(|| (step[0], successor.to_vec())),
        );
    }
    Ok((winner.filter(|winner| steps.turn == Turn::Player(*winner)), best))
}

/// Takes the first best move, and where the mover wins, the first that brings her win nearer.
struct BestPlay(Arc<SymbolicEngine>);

impl Behaviour for BestPlay {
    fn offers(&self, position: &[u64], offers: &mut Vec<(Move, Rational)>) -> Result<()> {
        let choose = || {
            let solution = self.0.solve_from(position, false)?;
            let (winner, best) = best_steps(&self.0, &solution, position)?;
            let rank = |state: &[u64]| winner.map_or(Ok(None), |it| solution.rank(it, &solution.assignment(state)));
            for (made, successor) in best {
                if winner.is_none() || rank(&successor)? < rank(position)? {
                    return Ok(Some((made, Rational::ONE)));
                }
            }
            Ok(None)
        };
        offers.extend(self.0.meter().job(Budget::UNBOUNDED, choose)?.flatten());
        Ok(())
    }
}
