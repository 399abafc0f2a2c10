//! `ludex count`.

use std::sync::Arc;

use clap::Args;
use ludex_session::{Outcome, Session};
use serde_json::Value;

use super::placement::PlacementFlags;
use crate::options::Subject;
use crate::terminal::{Report, Terminal, per_player, whole_number};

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
    placement: PlacementFlags,
}

impl Arguments {
    pub fn run(self, terminal: &Arc<Terminal>) -> Outcome<Report> {
        let mut session = self.subject.open(terminal)?;
        match self.depth {
            Some(steps) => Ok(Report::default().count("plays", session.count_plays(steps)?)),
            None if self.tree => tree(&session),
            None if self.placement.is_given() => {
                let placement = self.placement.placement(&mut session)?;
                Ok(Report::default().count("positions", session.count_positions_at(&placement)?))
            }
            None => {
                session.check_moves()?;
                Ok(Report::default().count("positions", session.count_positions()?))
            }
        }
    }
}

fn tree(session: &Session) -> Outcome<Report> {
    let (size, has_perfect_recall) = session.count_tree()?;
    Ok(Report::default()
        .count("histories", &size.histories)
        .count("terminals", &size.terminals)
        .field("information_sets", size.information_sets.iter().map(whole_number).collect::<Value>())
        .row("information sets", per_player(&session.players()?, &size.information_sets))
        .field("perfect_recall", has_perfect_recall)
        .row("perfect recall", if has_perfect_recall { "yes" } else { "no" }))
}
