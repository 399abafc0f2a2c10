//! Strategies played against each other.

use std::num::NonZeroU64;

use ludex_session::{CONFIDENCE, Estimate, LONGEST_PLAY, MatchOptions, MatchResult};

use super::sealed::Answer;
use crate::report::text::columns;
use crate::{Report, Result, Session, Value};

/// Plays strategies against each other many times. Gives each player's `mean_payoff` and `wins`, with intervals.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Match {
    /// Each is a strategy, which plays its own player; or `solver`, `search`, `search(PLAYOUTS)` or `random`, which play
    /// the others in order.
    pub entrants: Vec<String>,
    /// How many plays.
    pub plays: NonZeroU64,
    /// The same seed repeats a match, on the same engine and version.
    pub seed: u64,
    /// A play is cut off after this many steps, and pays 0.
    pub max_length: u64,
}

impl Match {
    /// The default of [`Match::max_length`].
    pub const MAX_LENGTH: u64 = LONGEST_PLAY;

    /// Asks for so many plays between these entrants.
    pub fn new(entrants: Vec<String>, plays: NonZeroU64, seed: u64) -> Match {
        Match { entrants, plays, seed, max_length: Match::MAX_LENGTH }
    }
}

impl Answer for Match {
    fn answer(&self, session: &mut Session) -> Result<Report> {
        let options = MatchOptions { plays: self.plays.get(), seed: self.seed, longest: self.max_length };
        let result = session.call(|inner| inner.run_match(&self.entrants, options))?;
        let players = session.players()?;
        let interval = |estimate: &Estimate| estimate.interval.map(|(low, high)| vec![low, high]);
        let mut report = Report::default()
            .line(columns(&table(&players, &result)))
            .field("players", players)
            .field("strategies", result.seats)
            .field("mean_payoff", Value::from_iter(result.payoffs.iter().map(|estimate| estimate.mean)))
            .field("payoff_interval", Value::from_iter(result.payoffs.iter().map(interval)))
            .field("wins", Value::from_iter(result.wins.iter().map(|(wins, _)| *wins)))
            .field("win_interval", Value::from_iter(result.wins.iter().map(|(_, chance)| interval(chance))))
            .field("confidence", CONFIDENCE)
            .both("plays", self.plays.get())
            .field("draws", result.draws)
            .field("unfinished", result.unfinished);
        report = match result.outcomes {
            outcomes if outcomes.is_empty() => report.row("draws", result.draws),
            outcomes => report.both("outcomes", Value::record(outcomes.into_iter().map(|(name, n)| (name, n.into())))),
        };
        if result.unfinished > 0 {
            report =
                report.row("unfinished", format!("{}, cut off after {} steps", result.unfinished, self.max_length));
        }
        let length = result.mean_length;
        Ok(report.field("mean_length", length).row("mean length", format!("{length:.3}")).both("seed", self.seed))
    }
}

/// A game with `prefers` has no payoffs to show.
fn table(players: &[String], result: &MatchResult) -> Vec<Vec<String>> {
    let interval = format!("{}% interval", CONFIDENCE * 100.0);
    let range = |estimate: &Estimate, write: fn(f64) -> String| {
        estimate.interval.map_or("unknown".to_owned(), |(low, high)| format!("{} to {}", write(low), write(high)))
    };
    let number = |payoff: f64| format!("{payoff:.3}");
    let share = |chance: f64| format!("{:.1}%", 100.0 * chance);
    let mut rows =
        vec![["player", "played by", "mean payoff", &interval, "wins", &interval].map(String::from).to_vec()];
    for (((player, seat), payoff), (_, wins)) in
        players.iter().zip(&result.seats).zip(&result.payoffs).zip(&result.wins)
    {
        let payoff = [number(payoff.mean), range(payoff, number)];
        let wins = [share(wins.mean), range(wins, share)];
        rows.push([[player.clone(), seat.clone()], payoff, wins].concat());
    }
    if !result.outcomes.is_empty() {
        rows.iter_mut().for_each(|row| row.truncate(2));
    }
    rows
}
