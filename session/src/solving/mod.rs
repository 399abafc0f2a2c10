//! Solves a game by the method that suits it. Whoever needs a value, best moves or optimal strategies states a
//! [`Problem`], and the rows of `table` are tried on it in turn.

mod best;
mod commitments;
mod hidden;
mod induced;
mod long_run;
mod parity;
mod path_wins;
mod perfect;
mod preferences;
mod referee;
mod rounds;
mod solved;
mod symbolic;
mod table;

use std::cell::Cell;
use std::sync::Arc;

use dashu_int::UBig;
use ludex_diagrams::SymbolicEngine;
use ludex_formats::pgsolver::ParityFile;
use ludex_game::formula::{Conduct, Strategy};
use ludex_game::graph::Graph;
use ludex_game::information::require_subgame;
use ludex_game::{Game, Information, Limits, Move, Rational, Result, Scoring};
use ludex_logic::ModelChecker;
use ludex_parity::ParitySolution;
use ludex_solve::{Extent, SolvedGraph, Ties};
use ludex_strategies::PathSolution;

pub(crate) use best::BestMoves;
pub(crate) use long_run::{SolvedProcess, with_saddle_solver};
pub(crate) use path_wins::has_path_wins;
pub(crate) use preferences::has_preferences;
pub use solved::Solved;
pub use table::Method;

use crate::stored::{self, SolvedPositions};

#[derive(Clone, Copy, Debug, Default)]
pub struct SolveOptions {
    pub ties: Ties,
    pub extent: Extent,
    /// The exploitability, or the distance between proved bounds, at which an approximate method may stop.
    pub gap: Option<f64>,
}

/// A position to solve, and what is wanted of it.
pub(crate) struct Problem<'a> {
    game: &'a dyn Game,
    position: &'a [u64],
    limits: &'a Limits,
    options: SolveOptions,
    /// The game's model checker, if its players go by `prefers`.
    preferences: Option<&'a ModelChecker>,
    /// Likewise, if its `win` rules are path formulas.
    path_wins: Option<&'a ModelChecker>,
    diagrams: Option<&'a Arc<SymbolicEngine>>,
    store: Option<&'a Arc<SolvedPositions>>,
    /// The file that the game came from, if it is to be solved as a parity game.
    parity: Option<&'a ParityFile>,
    accepts_equilibrium: bool,
    /// What a solver explored before it gave up, for the next one to use.
    explored: Cell<Option<Graph>>,
}

/// What a solver found.
pub(crate) struct Finding {
    pub method: Method,
    /// Each player's payoff. It is empty under [`Method::Equilibrium`], which finds only strategies.
    pub value: Vec<Rational>,
    pub is_exact: bool,
    /// Under [`Method::Bounds`], the least and the most that each player's payoff can be.
    pub bounds: Option<Vec<[Rational; 2]>>,
    /// The mover's optimal moves, if they were asked for and the mover need not mix them.
    pub best: Vec<Move>,
    /// Under [`Extent::AllPositions`], how many there are.
    pub positions: Option<UBig>,
    /// Under [`Extent::AllPositions`] or from a store, and without chance, the length of best play if it ends.
    pub distance: Option<u64>,
    /// If a gap was allowed, how far the strategies are from optimal.
    pub exploitability: Option<f64>,
    /// A strategy for each player, if the method finds them on its way. [`Problem::strategies`] has them in any case.
    strategies: Option<Vec<Strategy>>,
    /// Under [`Method::Parity`], who wins from each vertex and how.
    parity: Option<Arc<ParitySolution>>,
    /// The game as a stochastic one, if its strategies are to come from that.
    process: Option<Arc<SolvedProcess>>,
    /// Under [`Method::PathWins`], the solved games from which the strategies are made.
    paths: Option<Arc<PathSolution>>,
}

impl<'a> Problem<'a> {
    /// Asks for the value and the best moves, by the game's payoffs.
    pub fn new(game: &'a dyn Game, position: &'a [u64], limits: &'a Limits) -> Problem<'a> {
        Problem {
            game,
            position,
            limits,
            options: SolveOptions::default(),
            preferences: None,
            path_wins: None,
            diagrams: None,
            store: None,
            parity: None,
            accepts_equilibrium: false,
            explored: Cell::new(None),
        }
    }

    pub fn with_options(self, options: SolveOptions) -> Problem<'a> {
        Problem { options, ..self }
    }

    /// Goes by `prefers`, if the game of this checker has any.
    pub fn with_preferences(self, checker: impl Into<Option<&'a ModelChecker>>) -> Problem<'a> {
        Problem { preferences: checker.into().filter(|checker| has_preferences(checker)), ..self }
    }

    /// Goes by the `win` rules that are path formulas, if the game of this checker has any.
    pub fn with_path_wins(self, checker: impl Into<Option<&'a ModelChecker>>) -> Problem<'a> {
        Problem { path_wins: checker.into().filter(|checker| has_path_wins(checker)), ..self }
    }

    pub fn with_diagrams(self, diagrams: Option<&'a Arc<SymbolicEngine>>) -> Problem<'a> {
        Problem { diagrams, ..self }
    }

    pub fn with_store(self, store: Option<&'a Arc<SolvedPositions>>) -> Problem<'a> {
        Problem { store, ..self }
    }

    /// Lets the priorities of a parity game decide an endless play, which otherwise pays 0.
    pub fn with_parity(self, parity: Option<&'a ParityFile>) -> Problem<'a> {
        Problem { parity, ..self }
    }

    /// Accepts any one equilibrium of a game that has no value.
    pub fn or_equilibrium(self) -> Problem<'a> {
        Problem { accepts_equilibrium: true, ..self }
    }

    pub fn solve(&self) -> Result<Finding> {
        crate::equilibria::refuse_endless_secrets(self.game, self.position, self.limits)?;
        if self.path_wins.is_some() {
            ludex_game::require_no_earnings(self.game, "a `win` rule that judges whole plays")?;
        }
        // Each round of a repeated game starts a subgame, so there only the present round is looked at, by its solver.
        if !rounds::suits(self) || self.game.rounds_left(self.position)?.is_none() {
            require_subgame(self.game, self.position, self.limits)?;
        }
        let mut finding = self.try_solvers()?;

        if self.options.extent == Extent::Value {
            finding.best.clear();
        }
        if self.options.extent == Extent::AllPositions && finding.positions.is_none() {
            finding.positions = Some(count_positions(self.game, self.position, self.limits)?.into());
        }
        Ok(finding)
    }

    /// [`Problem::solve`], but it refuses a game in which the players do not see everything and take turns.
    fn solve_in_turns(&self) -> Result<Finding> {
        let solvers = table::SOLVERS.iter().take_while(|solver| solver.method != Method::StageGames);
        let is_in_turns = self.is_perfect() && !self.game.info().simultaneous;
        let solvers = solvers.filter(|solver| solver.method != Method::Rounds || is_in_turns);
        self.first_finding(solvers).unwrap_or_else(|| Err(ludex_solve::needs_one_mover()))
    }

    /// A strategy for each player that earns the finding's value. `game` is the problem's, which they keep.
    pub fn strategies(&self, finding: &Finding, game: &Arc<dyn Game>) -> Result<Vec<Strategy>> {
        Ok(match finding {
            Finding { paths: Some(solution), .. } => {
                let conducts = solution.conducts()?;
                name_strategies(self.game, |player| conducts[player].clone())
            }
            Finding { strategies: Some(found), .. } => found.clone(),
            Finding { process: Some(solved), .. } => long_run::strategies(game, solved, self.limits),
            Finding { parity: Some(solution), .. } => parity::strategies(game, solution),
            Finding { method: Method::Referee, .. } => referee::strategies(game),
            Finding { method, .. } => induced::strategies(self, game, *method),
        })
    }

    fn try_solvers(&self) -> Result<Finding> {
        self.first_finding(table::SOLVERS.iter()).expect("the last solver takes any game")
    }

    fn first_finding<'s>(&self, solvers: impl Iterator<Item = &'s table::Solver>) -> Option<Result<Finding>> {
        let earns = self.game.info().scoring == Scoring::Earnings;
        let solvers = solvers.filter(|solver| !earns || solver.method.counts_earnings());
        solvers.filter(|solver| (solver.suits)(self)).find_map(|solver| (solver.solve)(self).transpose())
    }

    /// Whether nothing is hidden, except the moves of one simultaneous step from each other.
    fn is_perfect(&self) -> bool {
        self.game.info().information == Information::Perfect
    }

    /// Whether the players' strategies decide the play: they see everything and take turns, and chance never moves.
    fn is_certain(&self) -> bool {
        self.is_perfect() && !self.game.info().chance && !self.game.info().simultaneous
    }

    /// The store, if it was made for this game and this rule for ties.
    fn store(&self) -> Option<&'a Arc<SolvedPositions>> {
        self.store.filter(|store| store.serves(self.game, self.options.ties))
    }

    /// An exact finding by payoffs, which no player can exploit.
    fn optimum(&self, method: Method, value: Vec<Rational>) -> Finding {
        Finding { exploitability: self.options.gap.map(|_| 0.0), ..Finding::exact(method, value) }
    }
}

impl Finding {
    /// Whether strategies for the whole game came with it, so that solving again is no help in playing.
    pub fn has_strategies(&self) -> bool {
        self.process.is_some()
    }

    fn exact(method: Method, value: Vec<Rational>) -> Finding {
        Finding {
            method,
            value,
            is_exact: true,
            bounds: None,
            process: None,
            best: Vec::new(),
            positions: None,
            distance: None,
            exploitability: None,
            strategies: None,
            paths: None,
            parity: None,
        }
    }
}

/// The number of states that can be reached from a position.
pub(crate) fn count_positions(game: &dyn Game, position: &[u64], limits: &Limits) -> Result<u64> {
    ludex_solve::count_positions(game, position, stored::scratch_file(limits), limits)
}

/// Solves at once every position that can be reached from the states laid end to end in `roots`, in a game where the
/// players see everything and take turns. Returns `None` if there are more than `most`, and for a logic game.
pub(crate) fn solve_whole(game: &dyn Game, roots: &[u64], most: usize, limits: &Limits) -> Result<Option<SolvedGraph>> {
    if game.referee().is_some() {
        return Ok(None);
    }
    let graph = Graph::explore_within(game, roots, most, limits)?;
    graph.map(|graph| SolvedGraph::new(game, graph, Ties::default(), limits)).transpose()
}

/// The strategies that a solver has found, each named after its player.
fn name_strategies(game: &dyn Game, conduct: impl Fn(usize) -> Conduct) -> Vec<Strategy> {
    let strategy = |(player, name): (usize, &String)| Strategy {
        name: format!("best_{}", name.replace(|letter: char| !letter.is_alphanumeric(), "")),
        player,
        conduct: conduct(player),
    };
    game.info().players.iter().enumerate().map(strategy).collect()
}
