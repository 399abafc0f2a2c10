//! What a solver is asked, and what it answers.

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

/// Which method gave an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    AlphaBeta,
    BackwardInduction,
    Expectation,
    Retrograde,
    StrategyIteration,
}

/// The error for a game that hides something, if only the moves of a simultaneous step.
pub fn needs_one_mover() -> Error {
    Diagnostic::error("backward induction needs perfect information, and players who move one at a time").into()
}
