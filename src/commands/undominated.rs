//! `ludex undominated`.

use std::sync::Arc;

use clap::Args;
use ludex_session::{Dominance, Outcome};
use serde_json::{Map, Value, json};

use crate::options::Subject;
use crate::terminal::{Report, Terminal, mixture};

const EXAMPLES: &str = "\
Examples:
  ludex undominated std:matrices --game PrisonersDilemma
  ludex undominated std:centipede --weak --reduced";

/// Remove dominated strategies round by round, and show which survive
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Let a mixture of strategies dominate
    #[arg(long)]
    mixed: bool,
    /// Remove a strategy that is never better than another, and sometimes worse
    #[arg(long)]
    weak: bool,
    /// Use the reduced normal form of a tree
    #[arg(long)]
    reduced: bool,
    #[command(flatten)]
    subject: Subject,
}

impl Arguments {
    pub fn run(self, terminal: &Arc<Terminal>) -> Outcome<Report> {
        let session = self.subject.open(terminal)?;
        let players = session.players()?;
        let found = session.undominated(Dominance { mixed: self.mixed, weak: self.weak }, self.reduced)?;
        let (mut report, mut removed) = (Report::default(), Vec::new());
        for removal in &found.removed {
            let (round, player, strategy) = (removal.round, &players[removal.player], &removal.strategy);
            let better = mixture(removal.by.iter().map(|(better, share)| (better, share)));
            report = report.line(format!("round {round}: {player} drops {strategy}, dominated by {better}"));
            let by: Map<_, _> =
                removal.by.iter().map(|(better, share)| (better.clone(), Value::from(share.as_str()))).collect();
            removed.push(json!({ "round": round, "player": player, "strategy": strategy, "by": by }));
        }
        for (player, left) in players.iter().zip(&found.survivors) {
            report = report.line(format!("{player} keeps {}", left.join(", ")));
        }
        Ok(report.field("undominated", found.survivors).field("removed", removed))
    }
}
