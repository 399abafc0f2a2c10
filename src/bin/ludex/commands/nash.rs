//! `ludex nash`.

use std::sync::Arc;

use clap::Args;
use ludex::question::Nash;
use ludex::{Report, Result};

use crate::options::Subject;
use crate::options::sweep::SweepFlags;
use crate::terminal::Terminal;

const EXAMPLES: &str = "\
Examples:
  ludex nash std:matrices --game HawkDove
  ludex nash std:kuhn --one
  ludex nash std:signalling --pure --json
  ludex nash std:signalling --sequential
  ludex nash std:matrices --game HawkDove --leader row";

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
    /// List only equilibria in which the players of a symmetric game play alike
    #[arg(long)]
    symmetric: bool,
    /// List the extreme equilibria of two players that are trembling-hand perfect in the normal form
    #[arg(long)]
    perfect: bool,
    /// Find one proper equilibrium of two players
    #[arg(long)]
    proper: bool,
    /// Find one sequential equilibrium of two players, with its beliefs
    #[arg(long)]
    sequential: bool,
    /// List the evolutionarily stable strategies of a symmetric game of two players
    #[arg(long)]
    stable: bool,
    /// Find the logit quantal response equilibrium at this precision
    #[arg(long, value_name = "L", allow_negative_numbers = true)]
    logit: Option<f64>,
    /// Find the best mixed strategy for this player to commit to, and the other's reply
    #[arg(long, value_name = "PLAYER")]
    leader: Option<String>,
    /// Write a long answer out in full
    #[arg(long)]
    all: bool,
    /// Accept a profile from which a player gains this much [default: 1e-9 times the range of the payoffs]
    #[arg(long, value_name = "G")]
    gap: Option<f64>,
    /// Find the correlated equilibrium with the greatest sum of payoffs
    #[arg(long, conflicts_with_all = ["pure", "one", "subgame_perfect", "gap"])]
    correlated: bool,
    #[command(flatten)]
    subject: Subject,
    #[command(flatten)]
    sweep: SweepFlags,
}

impl Arguments {
    pub fn run(self, terminal: &Arc<Terminal>) -> Result<Report> {
        let mut question = Nash::default();
        question.pure = self.pure;
        question.one = self.one;
        question.subgame_perfect = self.subgame_perfect;
        question.symmetric = self.symmetric;
        question.perfect = self.perfect;
        question.proper = self.proper;
        question.sequential = self.sequential;
        question.stable = self.stable;
        question.logit = self.logit;
        question.leader = self.leader;
        question.all = self.all;
        question.gap = self.gap;
        question.correlated = self.correlated;
        self.sweep.ask(question, &self.subject, terminal)
    }
}
