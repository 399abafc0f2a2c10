//! `ludex match`.

use std::num::NonZeroU64;
use std::sync::Arc;

use clap::Args;
use ludex_session::{CONFIDENCE, Estimate, LONGEST_PLAY, MatchOptions, MatchResult, Outcome};
use serde_json::{Map, Value, json};

use super::placement::StoreFlag;
use super::playout::new_seed;
use crate::options::Subject;
use crate::terminal::{Report, Terminal, columns};

const EXAMPLES: &str = "\
Examples:
  ludex match std:tic_tac_toe solver random
  ludex match std:nim random greedy -n 2000 --seed 1
  ludex match std:connect_four 'search(50)' 'search(200)' -n 20 --json";

/// Play strategies against each other many times, with confidence intervals
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// How many plays
    #[arg(short = 'n', value_name = "N", default_value = "1000")]
    count: NonZeroU64,
    /// Repeats an earlier match on the same engine and version [default: a new one]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Cut a play off after this many steps; it then pays 0
    #[arg(long, value_name = "N", default_value_t = LONGEST_PLAY)]
    max_length: u64,
    /// A strategy, which plays its own player; or `solver`, `search`, `search(PLAYOUTS)` or `random`, which play the
    /// others in order
    #[arg(value_name = "WHO", required = true, index = 2)]
    entrants: Vec<String>,
    #[command(flatten)]
    subject: Subject,
    #[command(flatten)]
    store: StoreFlag,
}

impl Arguments {
    pub fn run(self, terminal: &Arc<Terminal>) -> Outcome<Report> {
        let mut session = self.subject.open(terminal)?;
        self.store.apply(&mut session)?;
        let (plays, seed) = (self.count.get(), self.seed.unwrap_or_else(new_seed));
        let result = session.run_match(&self.entrants, MatchOptions { plays, seed, longest: self.max_length })?;
        let players = session.players()?;
        let interval = |estimate: &Estimate| estimate.interval.map_or(Value::Null, |(low, high)| json!([low, high]));
        let mut report = Report::default()
            .line(columns(&table(&players, &result)))
            .field("players", players)
            .field("strategies", result.seats)
            .field("mean_payoff", Vec::from_iter(result.payoffs.iter().map(|estimate| estimate.mean)))
            .field("payoff_interval", Vec::from_iter(result.payoffs.iter().map(interval)))
            .field("wins", Vec::from_iter(result.wins.iter().map(|(wins, _)| *wins)))
            .field("win_interval", Vec::from_iter(result.wins.iter().map(|(_, chance)| interval(chance))))
            .field("confidence", CONFIDENCE)
            .count("plays", plays)
            .field("draws", result.draws)
            .field("unfinished", result.unfinished);
        if result.outcomes.is_empty() {
            report = report.row("draws", result.draws);
        } else {
            let listed: Vec<_> = result.outcomes.iter().map(|(name, count)| format!("{name} {count}")).collect();
            let counts: Map<_, _> = result.outcomes.into_iter().map(|(name, count)| (name, count.into())).collect();
            report = report.row("outcomes", listed.join(", ")).field("outcomes", counts);
        }
        if result.unfinished > 0 {
            report =
                report.row("unfinished", format!("{}, cut off after {} steps", result.unfinished, self.max_length));
        }
        let length = result.mean_length;
        Ok(report.field("mean_length", length).row("mean length", format!("{length:.3}")).count("seed", seed))
    }
}

/// A game with `prefers` has no payoffs to show.
fn table(players: &[String], result: &MatchResult) -> Vec<Vec<String>> {
    let interval = format!("{}% interval", CONFIDENCE * 100.0);
    let range = |estimate: &Estimate, write: fn(f64) -> String| {
        estimate.interval.map_or("unknown".to_owned(), |(low, high)| format!("{} to {}", write(low), write(high)))
    };
    let (number, share) = (|payoff: f64| format!("{payoff:.3}"), |chance: f64| format!("{:.1}%", 100.0 * chance));
    let mut rows =
        vec![["player", "played by", "mean payoff", &interval, "wins", &interval].map(String::from).to_vec()];
    for (((player, seat), payoff), (_, wins)) in
        players.iter().zip(&result.seats).zip(&result.payoffs).zip(&result.wins)
    {
        let (payoff, wins) = ([number(payoff.mean), range(payoff, number)], [share(wins.mean), range(wins, share)]);
        rows.push([[player.clone(), seat.clone()], payoff, wins].concat());
    }
    if !result.outcomes.is_empty() {
        rows.iter_mut().for_each(|row| row.truncate(2));
    }
    rows
}
