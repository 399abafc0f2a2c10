//! `ludex playout`.

use std::hash::{BuildHasher, RandomState};
use std::num::NonZeroU64;
use std::sync::Arc;

use clap::Args;
use ludex::question::Playout;
use ludex::{Report, Result};

use crate::options::Subject;
use crate::terminal::Terminal;

/// Play a game many times at random
#[derive(Args)]
#[command(after_help = "Examples:\n  ludex playout std:connect_four -n 1000000 --seed 1")]
pub struct Arguments {
    /// How many plays
    #[arg(short = 'n', value_name = "N", default_value = "10000")]
    count: NonZeroU64,
    /// Repeats an earlier run on the same engine and version [default: a new one]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    #[command(flatten)]
    subject: Subject,
}

/// Short enough to type again, and to survive a JSON reader that has only floats.
pub fn new_seed() -> u64 {
    RandomState::new().hash_one(()) >> 32
}

impl Arguments {
    pub fn run(self, terminal: &Arc<Terminal>) -> Result<Report> {
        self.subject.open(terminal)?.ask(&Playout::new(self.count, self.seed.unwrap_or_else(new_seed)))
    }
}
