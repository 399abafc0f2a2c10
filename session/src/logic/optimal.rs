//! The strategies of backward induction, which are worked out as they are asked for moves.

use std::sync::Arc;
use std::time::{Duration, Instant};

use ludex_game::formula::{Behaviour, Conduct, Strategy};
use ludex_game::graph::Graph;
use ludex_game::{Game, Limits, Move, Rational, Result};
use ludex_solve::{Extent, Method, Options, Solution, Ties};
use ludex_store::Database;
use parking_lot::Mutex;

/// A game this small is solved whole at once.
const SMALL_GAME: usize = 1 << 18;
/// About how long it takes to enumerate a position and solve it.
const NANOSECONDS_PER_POSITION: u128 = 400;

/// A strategy for each player that is optimal wherever play can go from `root`, in a game of perfect information.
pub fn strategies(
    game: Arc<dyn Game>,
    root: &[u64],
    ties: Ties,
    store: Option<&Arc<Database>>,
    limits: &Limits,
) -> Vec<Strategy> {
    let store = store.filter(|store| store.serves(&*game, ties)).cloned();
    let names: Vec<_> = game.info().players.iter().map(|player| strategy_name(player)).collect();
    let optimal =
        Optimal { game, root: root.to_vec(), ties, store, limits: limits.clone(), progress: Mutex::default() };
    let conduct = Conduct::Found(Arc::new(optimal));
    names.into_iter().enumerate().map(|(player, name)| Strategy { name, player, conduct: conduct.clone() }).collect()
}

pub fn strategy_name(player: &str) -> String {
    format!("best_{}", player.replace(|letter: char| !letter.is_alphanumeric(), ""))
}

struct Optimal {
    game: Arc<dyn Game>,
    root: Vec<u64>,
    ties: Ties,
    store: Option<Arc<Database>>,
    limits: Limits,
    progress: Mutex<Progress>,
}

/// A large game is searched from each position asked about, until that has cost as much as solving it whole would.
#[derive(Default)]
struct Progress {
    whole: Option<(Graph, Solution)>,
    searching: Duration,
    /// The game is known to have more positions than this.
    larger_than: usize,
    /// The moves that search has given, which must stand when the game is later solved whole.
    searched: rustc_hash::FxHashMap<Vec<u64>, Move>,
}

impl Optimal {
    fn choose(&self, progress: &mut Progress, position: &[u64]) -> Result<Option<Move>> {
        let (game, limits) = (&*self.game, &self.limits);
        if let Some((_, moves)) = self.store.as_ref().map(|store| store.progress(position)).transpose()?.flatten() {
            return Ok(moves.first().copied());
        }
        if let Some(known) = progress.searched.get(position) {
            return Ok(Some(*known));
        }
        let paid_for = SMALL_GAME.saturating_add((progress.searching.as_nanos() / NANOSECONDS_PER_POSITION) as usize);
        if progress.whole.is_none() && paid_for / 2 > progress.larger_than {
            progress.larger_than = paid_for;
            progress.whole = Graph::explore_within(game, &self.root, paid_for, limits)?
                .map(|graph| self.solve(graph))
                .transpose()?;
        }
        if progress.whole.is_none() {
            let began = Instant::now();
            let answer =
                ludex_solve::solve(game, position, Options { ties: self.ties, extent: Extent::BestMoves }, limits)?;
            progress.searching += began.elapsed();
            // The other methods serve games where a best move may go round a cycle, or settle a tie another way.
            if let (Method::AlphaBeta, Some(&first)) = (answer.method, answer.best.first()) {
                progress.searched.insert(position.to_vec(), first);
                return Ok(Some(first));
            }
            progress.whole = Some(self.solve(Graph::explore(game, &self.root, limits)?)?);
        }
        let known =
            progress.whole.as_ref().and_then(|(graph, solution)| Some((graph, solution, graph.find(position)?)));
        known.map_or(Ok(None), |(graph, solution, number)| solution.progress(game, graph, number))
    }

    fn solve(&self, graph: Graph) -> Result<(Graph, Solution)> {
        let solution = Solution::of(&*self.game, &graph, self.ties, &self.limits)?;
        Ok((graph, solution))
    }
}

impl Behaviour for Optimal {
    fn offers(&self, position: &[u64], offers: &mut Vec<(Move, Rational)>) -> Result<()> {
        let made = self.choose(&mut self.progress.lock(), position)?;
        offers.extend(made.map(|made| (made, Rational::ONE)));
        Ok(())
    }
}
