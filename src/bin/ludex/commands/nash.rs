//! `ludex nash`.

use std::sync::Arc;

use clap::Args;
use ludex::question::Nash;
use ludex::{Report, Result};

use crate::options::Subject;
use crate::terminal::Terminal;

const EXAMPLES: &str = "\
Examples:
  ludex nash std:matrices --game HawkDove
  ludex nash std:kuhn --one
  ludex nash std:signalling --pure --json";

/// List the Nash equilibria of a game
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// List the pure equilibria, of any number of players
    #[arg(long)]
    pure: bool,
    /// Find just one equilibrium, which is much quicker in a large game
    #[arg(long)]
    one: bool,
    /// List only equilibria that are also equilibria of every subgame
    #[arg(long)]
    subgame_perfect: bool,
    /// Accept a profile from which a player gains this much [default: 1e-9 times the range of the payoffs]
    #[arg(long, value_name = "G")]
    gap: Option<f64>,
    /// Find the correlated equilibrium with the greatest sum of payoffs
    #[arg(long, conflicts_with_all = ["pure", "one", "subgame_perfect", "gap"])]
    correlated: bool,
    #[command(flatten)]
    subject: Subject,
}

impl Arguments {
    pub fn run(self, terminal: &Arc<Terminal>) -> Result<Report> {
        let mut question = Nash::default();
        question.pure = self.pure;
        question.one = self.one;
        question.subgame_perfect = self.subgame_perfect;
        question.gap = self.gap;
        question.correlated = self.correlated;
        self.subject.open(terminal)?.ask(&question)
    }
}
