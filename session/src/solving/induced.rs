//! The strategies of backward induction, which are worked out as they are asked for moves.
//!
//! A small game is solved whole, and each player takes the first move that comes nearer the end. A large one is searched
//! from each position asked about, and the player takes the first best move. Once searching has taken as long as
//! solving the whole game would, it is solved whole, but only to give those same moves sooner. So the clock never
//! decides a move.
//!
//! On a cycle, the first best move may put off a win for ever. So a game with one near its root is never searched, nor
//! is a position with one very near. `commitments` keeps the winner off all longer cycles.

use std::sync::Arc;
use std::time::Duration;

use ludex_game::formula::{Behaviour, Conduct, Strategy};
use ludex_game::graph::{Graph, has_cycle_near};
use ludex_game::{Game, Limits, Move, Rational, Result, Turn};
use ludex_solve::{SolvedGraph, Ties};
use parking_lot::Mutex;

use super::commitments::Commitments;
use super::{Method, Problem, SolveOptions, name_strategies, perfect};
use crate::stored::SolvedPositions;

/// A game with no more positions than this is solved whole at once.
const SMALL_GAME: usize = 1 << 18;
/// How many positions of a large game are looked at for a cycle.
const NEAR_ROOT: usize = 1 << 15;
/// Likewise, around each position that is to be searched.
const NEAR_POSITION: usize = 1 << 7;
/// About what it takes to enumerate a position and solve it.
const NANOSECONDS_PER_POSITION: u128 = 400;
const BYTES_PER_POSITION: usize = 256;

/// A strategy for each player that is optimal wherever play can go from the problem's position, which `method` solved.
pub(super) fn strategies(problem: &Problem, game: &Arc<dyn Game>, method: Method) -> Vec<Strategy> {
    let conduct = Conduct::Found(Arc::new(InducedStrategy::new(problem, game, method)));
    name_strategies(&**game, |_| conduct.clone())
}

struct InducedStrategy {
    game: Arc<dyn Game>,
    root: Vec<u64>,
    ties: Ties,
    may_search: bool,
    /// [`SMALL_GAME`], except in tests.
    small_game: usize,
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
    searched: Commitments,
}

struct Whole {
    solved: SolvedGraph,
    /// Whether to give the moves that search would, and not those that come nearer the end.
    imitates_search: bool,
}

impl InducedStrategy {
    fn new(problem: &Problem, game: &Arc<dyn Game>, method: Method) -> InducedStrategy {
        InducedStrategy {
            game: game.clone(),
            root: problem.position.to_vec(),
            ties: problem.options.ties,
            may_search: problem.is_certain() && matches!(method, Method::AlphaBeta | Method::Stored),
            small_game: SMALL_GAME,
            store: problem.store().cloned(),
            limits: problem.limits.clone(),
            known: Mutex::default(),
        }
    }

    fn choose(&self, known: &mut Known, position: &[u64]) -> Result<Option<Move>> {
        if let Some((_, moves)) = self.store.as_ref().map_or(Ok(None), |store| store.progress(position))? {
            return Ok(moves.first().copied());
        }
        if let Some(made) = known.searched.moves.get(position) {
            return Ok(Some(*made));
        }
        if known.whole.is_none() && self.may_search {
            self.solve_whole_if_worthwhile(known)?;
        }
        let needs_search = |whole: &Whole| whole.imitates_search && whole.solved.value(position).is_none();
        if self.may_search
            && known.whole.as_ref().is_none_or(needs_search)
            && !has_cycle_near(&*self.game, position, NEAR_POSITION, &self.limits)?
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
        let mut moves = moves(solved, &*self.game, position)?;
        if *imitates_search || known.searched.moves.is_empty() {
            return Ok(moves.first().copied());
        }
        // A move that comes nearer the end may lead to one that search has given, and so back here.
        moves.extend(solved.keeping_moves(&*self.game, position)?);
        self.commit(&mut known.searched, position, &moves, solved.value(position).unwrap_or_default())
    }

    fn commit(
        &self,
        given: &mut Commitments,
        position: &[u64],
        moves: &[Move],
        value: &[Rational],
    ) -> Result<Option<Move>> {
        let Turn::Player(mover) = self.game.turn(position)? else { return Ok(None) };
        let is_ahead = value.get(mover).is_some_and(|own| *own > Rational::ZERO);
        given.commit(&*self.game, position, moves, is_ahead, &self.limits)
    }

    fn solve_whole_if_worthwhile(&self, known: &mut Known) -> Result<()> {
        let paid_for = usize::try_from(known.search_time.as_nanos() / NANOSECONDS_PER_POSITION).unwrap_or(usize::MAX);
        let size = self.small_game.saturating_add(paid_for);
        if size / 2 <= known.tried_size {
            return Ok(());
        }
        let is_first_try = std::mem::replace(&mut known.tried_size, size) == 0;
        let affordable = self.limits.memory_left().map_or(usize::MAX, |bytes| bytes / BYTES_PER_POSITION);
        let game = &*self.game;
        let root = &self.root;
        let Some(graph) = Graph::explore_within(game, root, size.min(affordable.max(self.small_game)), &self.limits)?
        else {
            if is_first_try && has_cycle_near(game, root, NEAR_ROOT, &self.limits)? {
                known.whole = Some(self.solve(Graph::explore(game, root, &self.limits)?, false)?);
            }
            return Ok(());
        };
        let is_large = graph.len() > self.small_game;
        // With a cycle that was too far away to be seen at first, the whole game does not tell what search would play.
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
        finding.map_or(Ok(None), |found| self.commit(&mut known.searched, position, &found.best, &found.value))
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

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU64, Ordering};

    use ludex_game::host::Machine;
    use ludex_game::{Random, Scoring, Turn};
    use ludex_test_games::{GameSpec, TestGame, TestNode, Topology};
    use pretty_assertions::assert_eq;

    use super::*;

    /// Each reading is so many microseconds after the one before.
    struct Clock(u64, AtomicU64);

    impl Machine for Clock {
        fn now(&self) -> Duration {
            Duration::from_micros(self.1.fetch_add(self.0, Ordering::Relaxed))
        }
    }

    /// The move at each of the first nodes where a player is on turn, and whether the game came to be solved whole.
    fn moves(game: &TestGame, nodes: u64, tick: u64) -> (Vec<Option<Move>>, bool) {
        let limits = Limits::on(Arc::new(Clock(tick, AtomicU64::new(0))));
        let shared: Arc<dyn Game> = Arc::new(game.clone());
        let problem = Problem::new(game, game.start(), &limits);
        let strategy = InducedStrategy { small_game: 2, ..InducedStrategy::new(&problem, &shared, Method::AlphaBeta) };
        let mut known = Known::default();
        let nodes = (0..nodes).filter(|node| game.turn(&[*node]).unwrap() != Turn::End);
        let moves = nodes.map(|node| strategy.choose(&mut known, &[node]).unwrap()).collect();
        (moves, known.whole.is_some())
    }

    #[test]
    fn the_clock_decides_no_move() {
        for seed in 0..60 {
            let scoring = if seed % 2 == 0 { Scoring::Winners } else { Scoring::Payoffs };
            let spec = GameSpec { scoring, sum: Some(0), ..GameSpec::of(Topology::Banded { nodes: 30, reach: 6 }) };
            let game = TestGame::random(&mut Random::stream(seed, 0), GameSpec { moves: (3, 4), ..spec });
            let (searched, is_whole) = moves(&game, 30, 0);
            assert!(!is_whole, "seed {seed}");
            assert_eq!(moves(&game, 30, 1000), (searched, true), "seed {seed}");
        }
    }

    #[test]
    fn a_winner_does_not_wait_for_ever_in_a_large_game() {
        // The first player may wait, win at once, or win at the end of a long way.
        let mut nodes =
            vec![TestNode::Choice(0, vec![1, 2, 3]), TestNode::Choice(1, vec![0]), TestNode::End(vec![1, -1])];
        nodes.extend((4..40_000).chain([2]).map(|next| TestNode::Choice(0, vec![next])));
        assert_eq!(moves(&TestGame::new(2, Scoring::Winners, Some(0), nodes), 1, 0).0, [Some(Move(1))]);
    }

    #[test]
    fn a_winner_does_not_go_round_a_cycle_that_lies_far_from_the_root() {
        const WON: usize = 1;
        for ring in [2, 200] {
            // A long way leads to a ring, at each place of which the first player may go on or win.
            let first = 2 + NEAR_ROOT + 100;
            let mut nodes = vec![TestNode::Choice(0, vec![WON, 2]), TestNode::End(vec![1, -1])];
            nodes.extend((3..=first).map(|next| TestNode::Choice(0, vec![next])));
            nodes.extend((1..=ring).map(|next| TestNode::Choice(0, vec![first + next % ring, WON])));
            let game: Arc<dyn Game> = Arc::new(TestGame::new(2, Scoring::Winners, Some(0), nodes));
            let limits = Limits::on(Arc::new(Clock(0, AtomicU64::new(0))));
            let problem = Problem::new(&*game, game.start(), &limits);
            let strategy =
                InducedStrategy { small_game: 2, ..InducedStrategy::new(&problem, &game, Method::AlphaBeta) };
            let mut known = Known::default();
            let mut wins_at = |place| strategy.choose(&mut known, &[(first + place) as u64]).unwrap() == Some(Move(1));
            assert!((0..ring).any(&mut wins_at), "a ring of {ring}");
        }
    }
}
