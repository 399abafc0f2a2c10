//! Random play.

use std::num::NonZeroU64;

use super::sealed::Answer;
use crate::report::text::per_player;
use crate::{Report, Result, Session};

/// Plays uniformly at random many times. Gives the `mean_length`, and each player's `mean_payoff`.
///
/// With a `discount`, a play stops once its steps count for next to nothing, and `unfinished` says how many did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Playout {
    /// How many plays.
    pub plays: NonZeroU64,
    /// The same seed gives the same plays, on the same engine and version.
    pub seed: u64,
}

impl Playout {
    /// Asks for so many plays.
    pub fn new(plays: NonZeroU64, seed: u64) -> Playout {
        Playout { plays, seed }
    }
}

impl Answer for Playout {
    fn answer(&self, session: &mut Session) -> Result<Report> {
        let tally = session.call(|inner| inner.in_use()?.play_out(self.plays.get(), self.seed))?;
        let mean = |sum: f64| sum / self.plays.get() as f64;
        let length = mean(tally.steps as f64);
        let payoffs: Vec<_> = tally.payoffs.into_iter().map(mean).collect();
        let report = Report::default()
            .row("plays", self.plays)
            .field("mean_length", length)
            .row("mean length", format!("{length:.3}"))
            .row("mean payoff", per_player(&session.players()?, payoffs.iter().map(|payoff| format!("{payoff:.4}"))))
            .field("mean_payoff", payoffs)
            .both("seed", self.seed);
        let stopped = format!("{}, once the discount had left nothing to play for", tally.cut_short);
        Ok(if tally.cut_short > 0 {
            report.row("unfinished", stopped).field("unfinished", tally.cut_short)
        } else {
            report
        })
    }
}
