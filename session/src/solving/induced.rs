//! The strategies of backward induction, which are worked out as they are asked for moves.
//!
//! A small game is solved whole, and each player takes the first move that comes nearer the end. A large one is searched
//! from each position asked about, and the player takes the first best move. Once searching has taken as long as
//! solving the whole game would, it is solved whole, but only to give those same moves sooner. So the clock never
//! decides a move.

use std::sync::Arc;
use std::time::Duration;

use ludex_game::formula::{Behaviour, Conduct, Strategy};
use ludex_game::graph::Graph;
use ludex_game::{Game, Limits, Move, Rational, Result};
use ludex_solve::{SolvedGraph, Ties};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::{Method, Problem, SolveOptions, name_strategies, perfect};
use crate::stored::SolvedPositions;

/// A game with no more positions than this is solved whole at once.
const SMALL_GAME: usize = 1 << 18;
/// About what it takes to enumerate a position and solve it.
const NANOSECONDS_PER_POSITION: u128 = 400;
const BYTES_PER_POSITION: usize = 256;

/// A strategy for each player that is optimal wherever play can go from the problem's position, which `method` solved.
pub(super) fn strategies(problem: &Problem, game: &Arc<dyn Game>, method: Method) -> Vec<Strategy> {
    let conduct = Conduct::Found(Arc::new(InducedStrategy {
        game: game.clone(),
        root: problem.position.to_vec(),
        ties: problem.options.ties,
        may_search: problem.is_certain() && matches!(method, Method::AlphaBeta | Method::Stored),
        store: problem.store().cloned(),
        limits: problem.limits.clone(),
        known: Mutex::default(),
    }));
    name_strategies(&**game, |_| conduct.clone())
}

struct InducedStrategy {
    game: Arc<dyn Game>,
    root: Vec<u64>,
    ties: Ties,
    may_search: bool,
    store: Option<Arc<SolvedPositions>>,
    limits: Limits,
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    whole: Option<Whole>,
    search_time: Duration,
    /// The most positions that have been explored in an attempt to solve the whole game.
    tried_size: usize,
    /// The moves that search has given, which must stand when the game is later solved whole.
    searched: FxHashMap<Vec<u64>, Move>,
}

struct Whole {
    solved: SolvedGraph,
    /// Whether to give the moves that search would, and not those that come nearer the end.
    imitates_search: bool,
}

impl InducedStrategy {
    fn choose(&self, known: &mut Known, position: &[u64]) -> Result<Option<Move>> {
        if let Some((_, moves)) = self.store.as_ref().map_or(Ok(None), |store| store.progress(position))? {
            return Ok(moves.first().copied());
        }
        if let Some(made) = known.searched.get(position) {
            return Ok(Some(*made));
        }
        if known.whole.is_none() && self.may_search {
            self.solve_whole_if_worthwhile(known)?;
        }
        let needs_search = |whole: &Whole| whole.imitates_search && whole.solved.value(position).is_none();
        if self.may_search
            && known.whole.as_ref().is_none_or(needs_search)
            && let Some(made) = self.search(known, position)?
        {
            return Ok(Some(made));
        }
        let Whole { solved, imitates_search } = match &mut known.whole {
            Some(whole) => whole,
            whole => {
                let graph = Graph::explore(&*self.game, &self.root, &self.limits)?;
                let imitates_search = self.may_search && !graph.successors().has_cycle(&self.limits)?;
                whole.insert(self.solve(graph, imitates_search)?)
            }
        };
        let moves = if *imitates_search { SolvedGraph::keeping_moves } else { SolvedGraph::progress };
        Ok(moves(solved, &*self.game, position)?.first().copied())
    }

    fn solve_whole_if_worthwhile(&self, known: &mut Known) -> Result<()> {
        let paid_for = usize::try_from(known.search_time.as_nanos() / NANOSECONDS_PER_POSITION).unwrap_or(usize::MAX);
        if SMALL_GAME.saturating_add(paid_for) / 2 <= known.tried_size {
            return Ok(());
        }
        let affordable = self.limits.memory_left().map_or(usize::MAX, |bytes| bytes / BYTES_PER_POSITION);
        known.tried_size = SMALL_GAME.saturating_add(paid_for);
        let most = known.tried_size.min(affordable.max(SMALL_GAME));
        let Some(graph) = Graph::explore_within(&*self.game, &self.root, most, &self.limits)? else { return Ok(()) };
        let is_large = graph.len() > SMALL_GAME;
        // On a cycle, the first best move may never end the game, so only search may give it.
        if is_large && graph.successors().has_cycle(&self.limits)? {
            known.tried_size = usize::MAX;
        } else {
            known.whole = Some(self.solve(graph, is_large)?);
        }
        Ok(())
    }

    /// The first best move, unless a search cannot decide the position.
    fn search(&self, known: &mut Known, position: &[u64]) -> Result<Option<Move>> {
        let began = self.limits.now();
        let options = SolveOptions { ties: self.ties, ..SolveOptions::default() };
        let finding = perfect::search(&Problem::new(&*self.game, position, &self.limits).with_options(options))?;
        known.search_time += self.limits.now().saturating_sub(began);
        let made = finding.and_then(|finding| finding.best.first().copied());
        known.searched.extend(made.map(|made| (position.to_vec(), made)));
        Ok(made)
    }

    fn solve(&self, graph: Graph, imitates_search: bool) -> Result<Whole> {
        Ok(Whole { solved: SolvedGraph::new(&*self.game, graph, self.ties, &self.limits)?, imitates_search })
    }
}

impl Behaviour for InducedStrategy {
    fn offers(&self, position: &[u64], offers: &mut Vec<(Move, Rational)>) -> Result<()> {
        let made = self.choose(&mut self.known.lock(), position)?;
        offers.extend(made.map(|made| (made, Rational::ONE)));
        Ok(())
    }
}
