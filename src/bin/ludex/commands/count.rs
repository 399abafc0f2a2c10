//! `ludex count`.

use std::sync::Arc;

use clap::Args;
use ludex::question::Count;
use ludex::{Report, Result};

use super::scale::ScaleFlags;
use crate::options::Subject;
use crate::options::sweep::SweepFlags;
use crate::terminal::Terminal;

const EXAMPLES: &str = "\
Examples:
  ludex count std:tic_tac_toe
  ludex count std:connect_four --depth 8
  ludex count std:nim --tree";

/// Count reachable positions, or plays, or the nodes of the game tree
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Count the plays of exactly this many steps
    #[arg(long, value_name = "N", conflicts_with_all = ["tree", "store", "hosts"])]
    depth: Option<u64>,
    /// Count the histories, ends and information sets of the tree of plays
    #[arg(long, conflicts_with_all = ["store", "hosts"])]
    tree: bool,
    #[command(flatten)]
    subject: Subject,
    #[command(flatten)]
    sweep: SweepFlags,
    #[command(flatten)]
    scale: ScaleFlags,
}

impl Arguments {
    pub fn run(self, terminal: &Arc<Terminal>) -> Result<Report> {
        let mut question = Count::default();
        question.depth = self.depth;
        question.tree = self.tree;
        question.scale = self.scale.into();
        self.sweep.ask(question, &self.subject, terminal)
    }
}
