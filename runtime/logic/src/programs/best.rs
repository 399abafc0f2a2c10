//! The program `best`: the steps that backward induction allows.

use std::sync::OnceLock;
use std::time::Duration;

use ludex_diagnostic::Diagnostic;
use ludex_game::graph::{Component, Graph, Position};
use ludex_game::{Player, Result, Scoring, Steps, Turn};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::steps::OutgoingSteps;
use crate::ModelChecker;
use crate::checker::{get_or_try_init, unless_faulty};
use crate::models::preferences::{Preferences, Utility};
use crate::models::structure::require_no_gaps;

/// A game this small is solved whole as soon as `best` is asked for.
const SMALL_GAME: usize = 1 << 14;
/// About how long it takes to enumerate a position and solve it.
const NANOSECONDS_PER_POSITION: u128 = 400;

#[derive(Default)]
pub(crate) struct BestMoveCache {
    /// Whether each edge of the graph is optimal, once the game has been solved whole.
    edges: OnceLock<Vec<bool>>,
    /// The time that the solver has spent on single positions.
    spent: Mutex<Duration>,
    /// Set if solving the game whole has failed.
    whole_failed: OnceLock<()>,
}

/// Whether backward induction allows each of these steps. It allows every step of chance.
pub(crate) fn best_steps(checker: &ModelChecker, outgoing: OutgoingSteps<'_>) -> Result<Vec<bool>> {
    let steps = 0..outgoing.len();
    if outgoing.turn == Turn::Chance {
        return Ok(steps.map(|_| true).collect());
    }
    crate::require_judged_ends(checker, "`best`")?;
    if let Some(best) = checker.best_by_diagrams(outgoing.position, steps.clone().map(outgoing.successor))? {
        return Ok(best);
    }
    if !uses_whole_solution(checker)? {
        checker.require_playable(outgoing.position)?;
        let began = checker.limits().now();
        let best = checker.model.solver.best_moves(checker.rules(), outgoing.position, checker.limits())?;
        *checker.model.best.spent.lock() += checker.limits().now() - began;
        return Ok(outgoing.moves.iter().map(|made| best.contains(made)).collect());
    }
    let graph = checker.graph()?;
    let here = checker.number(outgoing.position)?;
    let best = best_edges(checker)?;
    if checker.rules().info().scoring == Scoring::Earnings {
        // Two steps to one position may earn differently. The solver has made sure that the edges are in order.
        let (moves, mut all) = (outgoing.moves, Steps::default());
        checker.rules().steps(outgoing.position, &mut all)?;
        let is_best =
            |made| all.moves.iter().zip(&best[graph.successors().range(here)]).any(|own| own == (made, &true));
        return Ok(moves.iter().map(is_best).collect());
    }
    let edges = graph.successors().range(here).zip(graph.successors().of(here));
    let mut targets: Vec<_> = edges.filter(|(edge, _)| best[*edge]).map(|(_, target)| graph.state(*target)).collect();
    targets.sort_unstable();
    Ok(steps.map(|step| targets.binary_search(&(outgoing.successor)(step)).is_ok()).collect())
}

/// Whether to solve the game whole, and not just from the position at hand.
///
/// A large game is solved position by position until that has taken as long as solving it whole would. Both ways give
/// the same moves, so the clock affects only the speed. For that reason an error in solving a large game whole is
/// ignored: it may lie at a position that is never asked about.
fn uses_whole_solution(checker: &ModelChecker) -> Result<bool> {
    let cache = &checker.model.best;
    if cache.edges.get().is_some() || !Preferences::of(checker)?.are_numeric() {
        return Ok(true);
    }
    let paid_for = usize::try_from(cache.spent.lock().as_nanos() / NANOSECONDS_PER_POSITION).unwrap_or(usize::MAX);
    let Some(graph) = checker.graph_within(SMALL_GAME.saturating_add(paid_for))? else { return Ok(false) };
    if graph.len() > SMALL_GAME && cache.whole_failed.get().is_none() && unless_faulty(best_edges(checker))?.is_none() {
        cache.whole_failed.get_or_init(|| ());
    }
    Ok(cache.whole_failed.get().is_none())
}

fn best_edges(checker: &ModelChecker) -> Result<&Vec<bool>> {
    get_or_try_init(&checker.model.best.edges, || {
        require_no_gaps(checker)?;
        let graph = checker.graph()?;
        let preferences = Preferences::of(checker)?;
        if preferences.are_numeric() {
            return checker.model.solver.best_edges(checker.rules(), graph, checker.limits());
        }
        let mut induction = OrdinalInduction::new(graph, &preferences);
        graph.successors().backward_pass(checker.limits(), |component| match component {
            Component::Single(position) => induction.back_up(position),
            Component::Cycle(_) => Err(unordered("can go round in a cycle")),
        })?;
        Ok(induction.best)
    })
}

fn unordered(trouble: &str) -> ludex_game::Error {
    let message = format!("`best` cannot go by `prefers` in a game that {trouble}");
    Diagnostic::error(message).note("backward induction on a partial order needs a last move and one mover").into()
}

/// Backward induction on partial orders, where best play may have several outcomes.
struct OrdinalInduction<'a> {
    graph: &'a Graph,
    preferences: &'a Preferences<'a>,
    outcomes: Vec<Vec<Utility>>,
    numbers: FxHashMap<Vec<Utility>, u32>,
    /// The outcomes of best play from each position, in order.
    results: Vec<Vec<u32>>,
    best: Vec<bool>,
}

impl<'a> OrdinalInduction<'a> {
    fn new(graph: &'a Graph, preferences: &'a Preferences<'a>) -> OrdinalInduction<'a> {
        let results = vec![Vec::new(); graph.len()];
        let best = vec![false; graph.successors().edges()];
        OrdinalInduction { graph, preferences, outcomes: Vec::new(), numbers: FxHashMap::default(), results, best }
    }

    fn back_up(&mut self, position: Position) -> Result<()> {
        let turn = self.graph.turn(position);
        let successors = self.graph.successors();
        let mut results = Vec::new();
        match turn {
            Turn::End => results.push(self.number(self.preferences.utilities(self.graph.state(position))?)),
            Turn::Players(_) => return Err(unordered("has simultaneous moves")),
            Turn::Chance | Turn::Player(_) => {}
        }
        for (edge, &target) in successors.range(position).zip(successors.of(position)) {
            let beaten = |mover| successors.of(position).iter().any(|rival| self.beats(mover, *rival, target));
            if !turn.players().iter().any(beaten) {
                self.best[edge] = true;
                results.extend(&self.results[target as usize]);
            }
        }
        results.sort_unstable();
        results.dedup();
        self.results[position as usize] = results;
        Ok(())
    }

    fn beats(&self, player: Player, first: Position, second: Position) -> bool {
        let utilities = |at: Position| {
            Vec::from_iter(self.results[at as usize].iter().map(|result| &self.outcomes[*result as usize][player]))
        };
        self.preferences.prefers_all(player, &utilities(first), &utilities(second))
    }

    fn number(&mut self, outcome: Vec<Utility>) -> u32 {
        *self.numbers.entry(outcome).or_insert_with_key(|outcome| {
            self.outcomes.push(outcome.clone());
            self.outcomes.len() as u32 - 1
        })
    }
}
