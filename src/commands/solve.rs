//! `ludex solve`.

use std::sync::Arc;

use clap::{Args, ValueEnum};
use ludex_diagnostic::Diagnostic;
use ludex_session::{Extent, Outcome, SolveOptions, Solved, SolvedParity, Ties, abbreviate};

use super::placement::PlacementFlags;
use crate::options::Subject;
use crate::terminal::{Report, Terminal, per_player};

const EXAMPLES: &str = "\
Examples:
  ludex solve std:nim --after 'take(3, 7)'
  ludex solve std:connect_four --game 'ConnectFour(5, 4)' --value-only
  ludex solve std:tic_tac_toe --all --json";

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
    /// Stop at this exploitability, in a game with hidden information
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
    placement: PlacementFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum TieRule {
    Pessimistic,
    Optimistic,
    First,
}

fn parse_gap(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|gap: &f64| gap.is_finite() && *gap >= 0.0).ok_or("expected a number such as 0.001")
}

impl Arguments {
    pub fn run(self, terminal: &Arc<Terminal>) -> Outcome<Report> {
        let extent = match (self.value_only, self.all) {
            (true, _) => Extent::Value,
            (_, true) => Extent::AllPositions,
            _ => Extent::BestMoves,
        };
        let ties = match self.ties {
            TieRule::Pessimistic => Ties::Pessimistic,
            TieRule::Optimistic => Ties::Optimistic,
            TieRule::First => Ties::First,
        };
        let (mut session, parity) = self.subject.open_unless_parity(terminal)?;
        if let Some(game) = parity {
            if self.placement.is_given() {
                return Err(Diagnostic::error(
                    "a parity game is solved in memory, so `--store` and `--hosts` do not apply",
                )
                .into());
            }
            return Ok(parity_report(&session.solve_parity(&game)?));
        }
        let (options, players) = (SolveOptions { ties, extent, gap: self.gap }, session.players()?);
        let placement = self.placement.placement(&mut session)?;
        let made = (self.all && self.placement.is_given()).then(|| session.solve_all_at(&placement, ties));
        let made = made.transpose()?.map(|made| Solved { exploitability: self.gap.map(|_| 0.0), ..made });
        if let Some(folder) = self.placement.store.as_ref().filter(|_| !self.all || self.strategies) {
            session.use_store(folder)?;
            session.require_stored_ties(ties)?;
        }
        if !self.strategies {
            let solved = made.map_or_else(|| session.solve(options), Ok)?;
            session.warn_if_aimless();
            return Ok(report(&players, solved, extent));
        }
        let options = if made.is_some() { SolveOptions { extent: Extent::Value, ..options } } else { options };
        let (solved, strategies) = session.solve_with_strategies(options)?;
        Ok(report(&players, made.unwrap_or(solved), extent)
            .line(format!("{}\n", strategies.join("\n")))
            .field("strategies", strategies))
    }
}

fn report(players: &[String], solved: Solved, extent: Extent) -> Report {
    let mut report = solved.verdict.iter().fold(Report::default(), Report::line);
    if let Some(witness) = solved.witness {
        report = report.line(&witness).field("witness", witness);
    }
    report = report.row("value", per_player(players, &solved.value)).field("value", solved.value);
    report = report.field("exact", solved.is_exact);
    if !solved.best.is_empty() {
        report = report.row("best", abbreviate(&solved.best, ", "));
    }
    if extent != Extent::Value {
        report = report.field("best", solved.best);
    }
    if let Some(distance) = solved.distance {
        report = report.field("distance", distance).row("distance", format!("{distance} to the end"));
    }
    if let Some(positions) = solved.positions {
        report = report.count("positions", positions);
    }
    if let Some(gap) = solved.exploitability {
        report = report.field("exploitability", gap).row("exploitability", gap);
    }
    report.row("method", &solved.method).field("method", solved.method)
}

fn parity_report(solved: &SolvedParity) -> Report {
    const METHOD: &str = "tangle learning, with both strategies checked";
    let [even, odd] = &solved.won;
    let mut report =
        Report::default().line(format!("Even wins from {} of {} vertices.", even.len(), even.len() + odd.len()));
    if let Some((start, by_even)) = solved.start {
        report = report.row("start", format!("{start}, won by {}", if by_even { "Even" } else { "Odd" }));
    }
    let names = [
        ["won by Even", "won_by_even", "Even plays", "strategy_of_even"],
        ["won by Odd", "won_by_odd", "Odd plays", "strategy_of_odd"],
    ];
    for ((won, moves), [region, region_field, plays, plays_field]) in
        solved.won.iter().zip(&solved.strategies).zip(names)
    {
        report = report.row(region, first_few(won.iter().map(u64::to_string))).field(region_field, &won[..]);
        report = report.row(plays, first_few(moves.iter().map(|(from, to)| format!("{from} -> {to}"))));
        report = report.field(plays_field, moves.iter().map(|(from, to)| vec![*from, *to]).collect::<Vec<_>>());
    }
    report.row("method", METHOD).field("method", METHOD)
}

/// A list for people, who can have all of a long one from `--json`.
fn first_few(items: impl ExactSizeIterator<Item = String>) -> String {
    const MOST: usize = 40;
    let (count, shown) = (items.len(), items.take(MOST).collect::<Vec<_>>().join(", "));
    match count {
        0 => "none".to_owned(),
        1..=MOST => shown,
        _ => format!("{shown} and {} more, which `--json` lists", count - MOST),
    }
}
