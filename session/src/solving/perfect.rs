//! The solvers for games in which the players see everything and take turns.

use ludex_diagnostic::Diagnostic;
use ludex_game::graph::Graph;
use ludex_game::{Error, Limits, Result, Turn};
use ludex_solve::{Answer, Options, SolvedGraph, is_out_of_room, layers, with_memory_margin};

use super::{Finding, Method, Problem};
use crate::stored;

/// A game with no more positions than this is solved on its graph before the layered solver has set up.
const TINY_GAME: usize = 1 << 12;

pub(super) fn look_up(problem: &Problem) -> Result<Option<Finding>> {
    let answer = problem.store().map_or(Ok(None), |store| store.answer(problem.position))?;
    Ok(answer.map(|answer| Finding { method: Method::Stored, ..finding(problem, answer) }))
}

pub(super) fn search(problem: &Problem) -> Result<Option<Finding>> {
    let options = Options { ties: problem.options.ties, extent: problem.options.extent };
    let answer = ludex_solve::alpha_beta(problem.game, problem.position, options, problem.limits)?;
    Ok(answer.map(|answer| finding(problem, answer)))
}

pub(super) fn by_induction(problem: &Problem) -> Result<Option<Finding>> {
    let answer = match by_graded_layers(problem)? {
        Some(answer) => Some(Answer { method: ludex_solve::Method::BackwardInduction, ..answer }),
        None => on_graph(problem, problem.limits)?,
    };
    // Which fields a finding has should depend on the request, and not on the method.
    Ok(answer.map(|answer| Finding { positions: None, distance: None, ..finding(problem, answer) }))
}

/// [`by_induction`], which here goes by the name of retrograde analysis, and may go on in a scratch file.
pub(super) fn all_positions(problem: &Problem) -> Result<Option<Finding>> {
    let answer = match by_graded_layers(problem)? {
        Some(answer) => Some(answer),
        None => on_graph_or_disk(problem)?,
    };
    Ok(answer.map(|answer| match finding(problem, answer) {
        found if found.method == Method::BackwardInduction => Finding { method: Method::Retrograde, ..found },
        found => found,
    }))
}

fn by_graded_layers(problem: &Problem) -> Result<Option<Answer>> {
    let Problem { game, position, limits, options, .. } = *problem;
    if !layers::has_short_values(game, options.ties) {
        return Ok(None);
    }
    if let Some(graph) = Graph::explore_within(game, position, TINY_GAME, limits)? {
        problem.explored.set(Some(graph));
        return Ok(None);
    }
    layers::solve_graded(game, position, options.ties, stored::scratch_file(limits), limits)
}

/// Returns `None` if several players move at once somewhere.
fn on_graph(problem: &Problem, limits: &Limits) -> Result<Option<Answer>> {
    let game = problem.game;
    if let Turn::Players(_) = game.turn(problem.position)? {
        return Ok(None);
    }
    let graph = take_graph(problem, limits)?;
    if graph.has_simultaneous_steps() {
        return Ok(None);
    }
    SolvedGraph::new(game, graph, problem.options.ties, limits)?.answer(game).map(Some)
}

fn on_graph_or_disk(problem: &Problem) -> Result<Option<Answer>> {
    let Problem { game, position, limits, options, .. } = *problem;
    let Some(scratch) = stored::scratch_file(limits).filter(|_| !game.info().simultaneous) else {
        return on_graph(problem, limits);
    };
    if let Some(answer) = with_memory_margin(limits, |limits| on_graph(problem, limits))? {
        return Ok(answer);
    }
    match layers::solve(game, position, options.ties, Some(scratch), limits) {
        // Only the graph can take a cycle, so it gets a second try with all the memory.
        Err(cycle) if layers::is_cycle(&cycle) => {
            on_graph(problem, limits).map_err(|error| if is_out_of_room(&error) { blame(error, cycle) } else { error })
        }
        outcome => outcome.map(Some),
    }
}

/// Adds the words of its cause to an error.
fn blame(error: Error, cause: Error) -> Error {
    let Diagnostic { message, notes, .. } = cause.into_diagnostic();
    std::iter::once(message).chain(notes).fold(error.into_diagnostic(), Diagnostic::note).into()
}

fn take_graph(problem: &Problem, limits: &Limits) -> Result<Graph> {
    problem.explored.take().map_or_else(|| Graph::explore(problem.game, problem.position, limits), Ok)
}

fn finding(problem: &Problem, answer: Answer) -> Finding {
    Finding { exploitability: problem.options.gap.map(|_| 0.0), ..answer.into() }
}

impl From<Answer> for Finding {
    fn from(Answer { value, best, method, positions, distance }: Answer) -> Finding {
        let method = match method {
            ludex_solve::Method::AlphaBeta => Method::AlphaBeta,
            ludex_solve::Method::BackwardInduction => Method::BackwardInduction,
            ludex_solve::Method::Expectation => Method::Expectation,
            ludex_solve::Method::Retrograde => Method::Retrograde,
            ludex_solve::Method::StrategyIteration => Method::StrategyIteration,
        };
        Finding { best, positions: positions.map(Into::into), distance, ..Finding::exact(method, value) }
    }
}
