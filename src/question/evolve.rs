//! Replicator dynamics, and their phase portrait.

use std::path::PathBuf;

use ludex_session::{EvolveOptions, PictureFormat};

use super::sealed::Answer;
use crate::report::text::{columns, per_player};
use crate::{Error, Report, Result, Session, Value};

/// Lets the shares of pure `strategies` grow with their payoffs. Gives each player's `shares` and `payoff` at `time`, and
/// the number of `populations`: one if the game is symmetric, and otherwise one for each player.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Evolve {
    /// The shares at time 0: one list for all players, or one for each, which keeps their populations apart. By default
    /// all are equal.
    pub from: Vec<Vec<f64>>,
    /// When to stop. The default is 100.
    pub time: f64,
    /// A file for a phase portrait. Its suffix chooses the format: `.svg`, `.html`, `.dot` or `.tex`.
    pub output: Option<PathBuf>,
}

impl Default for Evolve {
    fn default() -> Evolve {
        Evolve { from: Vec::new(), time: 100.0, output: None }
    }
}

impl Answer for Evolve {
    fn answer(&self, session: &mut Session) -> Result<Report> {
        if !self.time.is_finite() || self.time < 0.0 {
            return Err(Error::misuse("a time is a number from 0 up, such as 100"));
        }
        let format_of = |output| session.format_of(output, PictureFormat::of_suffix, ".svg, .html, .dot or .tex");
        let portrait = self.output.as_deref().map(format_of).transpose()?;
        let options = EvolveOptions { from: self.from.clone(), time: self.time, portrait };
        let players = session.players()?;
        let found = session.call(|inner| inner.in_use()?.evolve(&options))?;
        let report = match self.output.as_ref().zip(found.portrait) {
            Some((output, text)) => session.save(output, &text)?,
            None => Report::default(),
        };
        let populations = if found.is_one_population { 1 } else { players.len() };
        let rows = (0..populations).flat_map(|player| {
            let owner = Some(&players[player]).filter(|_| !found.is_one_population);
            let row = move |(name, share): (&String, &f64)| {
                ["".to_owned()].into_iter().chain(owner.cloned()).chain([name.clone(), short(*share)]).collect()
            };
            found.strategies[player].iter().zip(&found.shares[player]).map(row)
        });
        let whose = if found.is_one_population { "one population" } else { "a population for each player" };
        let payoffs = per_player(&players, found.payoffs.iter().copied().map(short));
        Ok(report
            .line(format!("Shares at time {}, in {whose}.", self.time))
            .verbatim(&columns(&Vec::from_iter(rows)))
            .row("payoff", payoffs)
            .field("shares", found.shares)
            .field("strategies", found.strategies)
            .field("payoff", found.payoffs)
            .field("time", Value::Float(self.time))
            .field("populations", populations))
    }
}

/// With six decimals at most, or for a tiny number with an exponent.
fn short(number: f64) -> String {
    match format!("{number:.6}").parse() {
        Ok(0.0) if number != 0.0 => format!("{number:.1e}"),
        rounded => rounded.unwrap_or(number).to_string(),
    }
}
