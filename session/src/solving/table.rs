//! The table of solvers: which methods there are, and which games and requests each one suits.
//!
//! To add a solver, write its function in a file beside this one, and give it a [`Method`] and a row of [`SOLVERS`].

use std::fmt;
use std::mem::discriminant;

use ludex_game::{Result, Scoring};
use ludex_solve::Extent;

use super::{Finding, Problem, hidden, long_run, parity, path_wins, perfect, preferences, referee, rounds, symbolic};

/// How a game was solved. It displays as the name in its row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Diagrams,
    Parity,
    PathWins,
    Preferences,
    Referee,
    Rounds,
    /// Only where a game with no value must still be played or drawn.
    Equilibrium,
    Stored,
    AlphaBeta,
    Retrograde,
    Bounds,
    StrategyIteration,
    Expectation,
    BackwardInduction,
    StageGames,
    RegretMinimisation {
        iterations: u64,
    },
    BestResponse,
    SequenceForm,
}

pub(super) struct Solver {
    pub method: Method,
    name: &'static str,
    /// Whether it is worth a try, by what is known without playing the game.
    pub suits: fn(&Problem) -> bool,
    /// Returns `None` if the game turns out not to suit it, and then the next row is tried. A finding names the method
    /// that really ran: backward induction that meets a cycle, for instance, becomes retrograde analysis.
    pub solve: fn(&Problem) -> Result<Option<Finding>>,
}

/// In the order in which they are tried. Those from [`Method::StageGames`] on may need the players to mix their moves.
pub(super) const SOLVERS: &[Solver] = &[
    Solver {
        method: Method::Diagrams,
        name: "backward induction on decision diagrams",
        suits: symbolic::suits,
        solve: symbolic::solve,
    },
    Solver {
        method: Method::Parity,
        name: "priority promotion and tangle learning, with both strategies checked",
        suits: |problem| problem.parity.is_some(),
        solve: parity::solve,
    },
    Solver {
        method: Method::PathWins,
        name: "a parity game on the automaton of the path formula",
        suits: |problem| problem.path_wins.is_some(),
        solve: path_wins::solve,
    },
    Solver {
        method: Method::Preferences,
        name: "backward induction on preferences",
        suits: |problem| problem.preferences.is_some(),
        solve: preferences::solve,
    },
    Solver {
        method: Method::Referee,
        name: "logic game",
        suits: |problem| problem.game.referee().is_some(),
        solve: referee::solve,
    },
    Solver { method: Method::Rounds, name: "one round at a time", suits: rounds::suits, solve: rounds::solve },
    Solver {
        method: Method::Equilibrium,
        name: "one Nash equilibrium",
        suits: |problem| problem.accepts_equilibrium && (!problem.is_perfect() || problem.game.info().simultaneous),
        solve: hidden::value_or_equilibrium,
    },
    Solver {
        method: Method::Stored,
        name: "look-up in the store",
        suits: |problem| problem.store().is_some() && problem.options.extent != Extent::AllPositions,
        solve: perfect::look_up,
    },
    Solver {
        method: Method::AlphaBeta,
        name: "alpha-beta search",
        suits: |problem| problem.is_certain() && problem.options.extent != Extent::AllPositions,
        solve: perfect::search,
    },
    Solver {
        method: Method::Retrograde,
        name: "retrograde analysis",
        suits: |problem| problem.is_perfect() && problem.options.extent == Extent::AllPositions,
        solve: perfect::all_positions,
    },
    Solver {
        method: Method::StrategyIteration,
        name: "strategy iteration",
        suits: |problem| {
            let info = problem.game.info();
            problem.is_perfect() && (info.scoring == Scoring::Earnings || info.chance && !info.simultaneous)
        },
        solve: long_run::in_turns,
    },
    // The row above and that of stage games end by this method where they must, or where a gap allows it.
    Solver {
        method: Method::Bounds,
        name: "strategy iteration in floating point, with proved bounds",
        suits: |_| false,
        solve: long_run::in_turns,
    },
    Solver {
        method: Method::Expectation,
        name: "backward induction over chance",
        suits: |problem| problem.is_perfect() && problem.game.info().chance,
        solve: perfect::by_induction,
    },
    Solver {
        method: Method::BackwardInduction,
        name: "backward induction",
        suits: |problem| problem.is_perfect() && !problem.game.info().chance,
        solve: perfect::by_induction,
    },
    Solver {
        method: Method::StageGames,
        name: "a linear program at each position",
        suits: |problem| problem.is_perfect(),
        solve: long_run::at_once,
    },
    Solver {
        method: Method::RegretMinimisation { iterations: 0 },
        name: "counterfactual regret minimisation",
        suits: |problem| problem.options.gap.is_some(),
        solve: hidden::by_regret,
    },
    Solver {
        method: Method::BestResponse,
        name: "best response",
        suits: |problem| problem.game.info().players.len() == 1,
        solve: |problem| hidden::exactly(problem, Method::BestResponse),
    },
    Solver {
        method: Method::SequenceForm,
        name: "sequence-form linear program",
        suits: |_| true,
        solve: |problem| hidden::exactly(problem, Method::SequenceForm),
    },
];

impl Method {
    /// Whether its row may be tried on a game with `earn` or `discount`. The others go by the ends of play alone.
    /// The row of diagrams declines such a game itself, and says so if it was asked for.
    pub(super) fn counts_earnings(self) -> bool {
        use Method::{BestResponse, Equilibrium, RegretMinimisation, SequenceForm, StageGames, StrategyIteration};
        matches!(
            self,
            Method::Diagrams
                | Equilibrium
                | StrategyIteration
                | StageGames
                | RegretMinimisation { .. }
                | BestResponse
                | SequenceForm
        )
    }
}

impl fmt::Display for Method {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let row = SOLVERS.iter().find(|solver| discriminant(&solver.method) == discriminant(self));
        formatter.write_str(row.expect("every method has a row").name)?;
        match self {
            Method::RegretMinimisation { iterations } => write!(formatter, ", {iterations} iterations"),
            _ => Ok(()),
        }
    }
}
