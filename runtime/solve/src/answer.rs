//! What a solver is asked, and what it answers.

use std::fmt;

use ludex_diagnostic::Diagnostic;
use ludex_game::{Error, Move, Rational};

use crate::Ties;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    pub ties: Ties,
    pub extent: Extent,
}

/// How much to find out. Less allows more pruning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Extent {
    Value,
    #[default]
    BestMoves,
    AllPositions,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answer {
    /// Each player's payoff under best play.
    pub value: Vec<Rational>,
    /// Every move that gives the mover her value, in the language's order. Empty under [`Extent::Value`].
    pub best: Vec<Move>,
    pub method: Method,
    /// Under [`Extent::AllPositions`], how many were solved.
    pub positions: Option<u64>,
    /// Under [`Extent::AllPositions`] and without chance, the length of best play if it ends.
    pub distance: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    AlphaBeta,
    BackwardInduction,
    Expectation,
    Retrograde,
    StrategyIteration,
}

impl fmt::Display for Method {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Method::AlphaBeta => "alpha-beta search",
            Method::BackwardInduction => "backward induction",
            Method::Expectation => "backward induction over chance",
            Method::Retrograde => "retrograde analysis",
            Method::StrategyIteration => "strategy iteration",
        })
    }
}

/// Why there is no answer.
#[derive(Clone, Debug)]
pub enum Unsolved {
    /// The game hides something, if only the moves of a simultaneous step, so it needs an equilibrium.
    HiddenInformation,
    Failed(Error),
}

impl From<Error> for Unsolved {
    fn from(error: Error) -> Unsolved {
        Unsolved::Failed(error)
    }
}

impl From<Unsolved> for Error {
    fn from(unsolved: Unsolved) -> Error {
        match unsolved {
            Unsolved::HiddenInformation => {
                Diagnostic::error("backward induction needs perfect information, and players who move one at a time")
                    .into()
            }
            Unsolved::Failed(error) => error,
        }
    }
}
