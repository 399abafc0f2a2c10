//! `ludex match`.

use std::num::NonZeroU64;
use std::sync::Arc;

use clap::Args;
use ludex::question::Match;
use ludex::{Report, Result};

use super::playout::new_seed;
use super::scale::StoreFlag;
use crate::options::Subject;
use crate::terminal::Terminal;

const EXAMPLES: &str = "\
Examples:
  ludex match std:tic_tac_toe solver random
  ludex match std:nim random greedy -n 2000 --seed 1
  ludex match std:connect_four 'search(50)' 'search(200)' -n 20 --json";

/// Play strategies against each other many times, with confidence intervals
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// How many plays
    #[arg(short = 'n', value_name = "N", default_value = "1000")]
    count: NonZeroU64,
    /// Repeats an earlier match on the same engine and version [default: a new one]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Cut a play off after this many steps; it then pays only what it has earned
    #[arg(long, value_name = "N", default_value_t = Match::MAX_LENGTH)]
    max_length: u64,
    /// A strategy, which plays its own player; or `solver`, `search`, `search(PLAYOUTS)` or `random`, which play the
    /// others in order
    #[arg(value_name = "WHO", required = true, index = 2)]
    entrants: Vec<String>,
    #[command(flatten)]
    subject: Subject,
    #[command(flatten)]
    store: StoreFlag,
}

impl Arguments {
    pub fn run(self, terminal: &Arc<Terminal>) -> Result<Report> {
        let mut question = Match::new(self.entrants, self.count, self.seed.unwrap_or_else(new_seed));
        question.max_length = self.max_length;
        let mut session = self.subject.open(terminal)?;
        self.store.apply(&mut session)?;
        session.ask(&question)
    }
}
