//! `ludex playout`.

use std::hash::{BuildHasher, RandomState};
use std::num::NonZeroU64;
use std::sync::Arc;

use clap::Args;
use ludex_session::Outcome;

use crate::options::Subject;
use crate::terminal::{Report, Terminal, per_player};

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
    pub fn run(self, terminal: &Arc<Terminal>) -> Outcome<Report> {
        let session = self.subject.open(terminal)?;
        let seed = self.seed.unwrap_or_else(new_seed);
        let tally = session.play_out(self.count.get(), seed)?;
        let mean = |sum: f64| sum / self.count.get() as f64;
        let (length, payoffs) = (mean(tally.steps as f64), tally.payoffs.into_iter().map(mean).collect::<Vec<_>>());
        Ok(Report::default()
            .row("plays", self.count)
            .field("mean_length", length)
            .row("mean length", format!("{length:.3}"))
            .row("mean payoff", per_player(&session.players()?, payoffs.iter().map(|payoff| format!("{payoff:.4}"))))
            .field("mean_payoff", payoffs)
            .count("seed", seed))
    }
}
