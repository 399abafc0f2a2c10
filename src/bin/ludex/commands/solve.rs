//! `ludex solve`.

use std::sync::Arc;

use clap::{Args, ValueEnum};
use ludex::question::{Solve, Ties};
use ludex::{Report, Result};

use super::scale::ScaleFlags;
use crate::options::Subject;
use crate::options::sweep::SweepFlags;
use crate::terminal::Terminal;

const EXAMPLES: &str = "\
Examples:
  ludex solve std:nim --after 'take(3, 7)'
  ludex solve std:connect_four --game 'ConnectFour(5, 4)' --value-only
  ludex solve std:tic_tac_toe --all --json
  ludex solve std:nim --game 'Nim([n, 2])' --sweep n=1..=4";

/// Find the value of a game and its best moves
#[derive(Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("hosts", |hosts| hosts.requires("all").conflicts_with("strategies")))]
pub struct Arguments {
    /// Find the value alone, which allows more pruning
    #[arg(long, conflicts_with = "all")]
    value_only: bool,
    /// Solve every position, with its distance to the end
    #[arg(long)]
    all: bool,
    /// Stop at this exploitability, or at proved bounds that are this far apart
    #[arg(long, value_name = "G", value_parser = parse_gap)]
    gap: Option<f64>,
    /// Also print a strategy for each player, as source
    #[arg(long)]
    strategies: bool,
    /// What to expect of a player who is indifferent between moves
    #[arg(long, value_name = "RULE", default_value = "pessimistic")]
    ties: TieRule,
    #[command(flatten)]
    subject: Subject,
    #[command(flatten)]
    sweep: SweepFlags,
    #[command(flatten)]
    scale: ScaleFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum TieRule {
    Pessimistic,
    Optimistic,
    First,
}

pub(super) fn parse_gap(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|gap: &f64| gap.is_finite() && *gap >= 0.0).ok_or("expected a number such as 0.001")
}

impl Arguments {
    pub fn run(self, terminal: &Arc<Terminal>) -> Result<Report> {
        let mut question = Solve::default();
        question.value_only = self.value_only;
        question.all = self.all;
        question.gap = self.gap;
        question.strategies = self.strategies;
        question.ties = match self.ties {
            TieRule::Pessimistic => Ties::Pessimistic,
            TieRule::Optimistic => Ties::Optimistic,
            TieRule::First => Ties::First,
        };
        question.scale = self.scale.into();
        self.sweep.ask(question, &self.subject, terminal)
    }
}
