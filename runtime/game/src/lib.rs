//! Internal to Ludex: the one interface between games, however they were written, and all that analyses them.

#![forbid(unsafe_code)]

pub mod constructed;
mod earnings;
mod error;
pub mod formula;
mod game;
pub mod graph;
pub mod host;
pub mod information;
mod limits;
pub mod markov;
mod play;
mod players;
mod playout;
mod random;
mod side_by_side;
mod steps;
mod table;
mod tactics;

pub use earnings::{Account, Earnings, Ledger, Takings, require_no_earnings, uncounted_earnings};
pub use error::{Error, Result};
pub use game::{Actor, Game, Info, Information, Move, Scoring, Turn};
pub use limits::{Limits, Progress, Task};
pub use play::{Play, Step, write_name};
pub use players::{MAX_PLAYERS, Player, PlayerSet};
pub use playout::{Chooser, MAX_PLAYOUT_LENGTH, Tally, choose_step, play_out_by_steps, play_out_choosing};
pub use random::Random;
pub use side_by_side::{BulkSteps, Offer, Record};
pub use steps::{StepSummary, Steps, count_steps, expand_by_steps, list_steps, payoffs_at, probabilities};
pub use table::{Branch, NodeId, Table, TableBuilder};
pub use tactics::{Board, Survey, Symmetry, Tactics};

/// An exact fraction. Small ones need no allocation.
pub type Rational = dashu_ratio::RBig;
