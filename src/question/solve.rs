//! The value of a game, and its best moves.

use ludex_game::Rational;
use ludex_session::{Extent, Notation, SolveOptions, Solved, SolvedParity, abbreviate, rounded_up};

use super::sealed::{Answer, Tabulate};
use super::sweep::table::{Entry, Lines};
use super::{Scale, fractions};
use crate::report::text::{per_player, shown};
use crate::{Error, Report, Result, Session, Value};

/// What to expect of a player who is indifferent between moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ties {
    /// The move that is worst for whoever is deciding.
    #[default]
    Pessimistic,
    /// The move that is best for whoever is deciding.
    Optimistic,
    /// The first such move.
    First,
}

/// Finds the `value` and the `best` moves, and says whether they are `exact` and by which `method`.
///
/// A value that is not exact has `bounds` if they are proved: a pair of decimals for each player.
///
/// A parity game gives its regions instead, as `won_by_even` and `won_by_odd`, with a strategy for each.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Solve {
    /// Find the value alone, which allows more pruning.
    pub value_only: bool,
    /// Solve every position, and give their number as `positions`, with the `distance` to the end.
    pub all: bool,
    /// Stop at this `exploitability`, in a game with hidden information. In one with earnings, or with chance or
    /// simultaneous moves on a cycle, stop at `bounds` that are this far apart.
    pub gap: Option<f64>,
    /// Also give `strategies`, one for each player, as source.
    pub strategies: bool,
    /// The rule for ties.
    pub ties: Ties,
    /// With `all`, where the positions are kept and worked on. Without it, a store to look the position up in.
    pub scale: Scale,
}

impl Answer for Solve {
    fn answer(&self, session: &mut Session) -> Result<Report> {
        if self.gap.is_some_and(|gap| !gap.is_finite() || gap < 0.0) {
            return Err(Error::misuse("a gap is a number from 0 up, such as 0.001"));
        }
        let extent = match (self.value_only, self.all) {
            (true, true) => return Err(Error::misuse("`value_only` and `all` exclude each other")),
            (_, false) if self.scale.cluster.is_some() => return Err(Error::misuse("a cluster needs `all`")),
            (true, false) => Extent::Value,
            (false, true) => Extent::AllPositions,
            (false, false) => Extent::BestMoves,
        };
        let ties = match self.ties {
            Ties::Pessimistic => ludex_session::Ties::Pessimistic,
            Ties::Optimistic => ludex_session::Ties::Optimistic,
            Ties::First => ludex_session::Ties::First,
        };
        let options = SolveOptions { ties, extent, gap: self.gap };
        session.call(|inner| {
            let solved = inner.solve_at(&self.scale.placement(), options, self.strategies)?;
            Ok(match &solved.regions {
                Some(regions) => parity_report(regions).both("method", solved.method.to_string()),
                None => report(inner.in_use()?.players(), solved, extent, inner.notation()),
            })
        })
    }
}

impl Tabulate for Solve {
    fn tabulate(&self, session: &mut Session) -> Result<(Report, Lines)> {
        self.scale.refuse_in_sweep()?;
        let (report, players) = (self.answer(session)?, session.players()?);
        let mut lines = Lines::from(Vec::new());
        let line = &mut lines.lines[0];
        for (name, value) in report.fields() {
            match (name.as_str(), value) {
                ("value", Value::List(payoffs)) => line.extend(Entry::per_player(name, &players, payoffs.clone())),
                ("best", Value::List(moves)) if !moves.is_empty() => {
                    let moves: Vec<_> = moves.iter().map(Value::to_string).collect();
                    line.push(Entry::new(name, abbreviate(&moves, ", ")));
                }
                ("bounds", Value::List(all)) => {
                    for (player, own) in players.iter().zip(all) {
                        let Value::List(pair) = own else { continue };
                        let entry = |(end, bound): (&str, &Value)| Entry::new(format!("{end} {player}"), bound.clone());
                        line.extend(["least", "most"].into_iter().zip(pair).map(entry));
                    }
                }
                ("exact", Value::Bool(false)) => lines.notes.push("the value is approximate".to_owned()),
                ("distance" | "positions" | "exploitability", _) => line.push(Entry::new(name, value.clone())),
                _ => {}
            }
        }
        Ok((report, lines))
    }
}

fn report(players: &[String], solved: Solved, extent: Extent, notation: Notation) -> Report {
    let mut report = solved.verdict.iter().fold(Report::default(), Report::line);
    if let Some(witness) = solved.witness {
        report = report.line(&witness).field("witness", witness);
    }
    let decimals = || solved.value.iter().map(|value| Value::Decimal(value.to_f64().value())).collect();
    let value = if solved.is_exact { fractions(&solved.value) } else { decimals() };
    // The true value lies in an interval as long as the sum of what the players gain by deviating.
    let margin = solved.exploitability.filter(|_| !solved.is_exact).map(|mean| mean * players.len() as f64);
    let margin = match margin {
        _ if solved.bounds.is_some() => " (approximate)".to_owned(),
        Some(margin) => format!(" (approximate, to within {})", rounded_up(margin)),
        None => String::new(),
    };
    let written = per_player(players, value.iter().map(|own| shown(own.clone(), notation)));
    report = report.row("value", written + &margin).field("value", value);
    report = report.field("exact", solved.is_exact);
    if let Some(bounds) = &solved.bounds {
        let decimals = |[low, high]: &[Rational; 2]| [outwards(low, f64::next_down), outwards(high, f64::next_up)];
        let written = bounds.iter().map(decimals).map(|[low, high]| format!("{low} to {high}"));
        report = report.row("bounds", per_player(players, written));
        report = report.field("bounds", Value::from_iter(bounds.iter().map(|own| Vec::from(decimals(own)))));
    }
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
        report = report.both("positions", Value::integer(positions));
    }
    if let Some(gap) = solved.exploitability {
        report = report.field("exploitability", gap).row("exploitability", rounded_up(gap));
    }
    report = report.both("method", solved.method.to_string());
    match solved.strategies {
        Some(strategies) => report.line(format!("{}\n", strategies.join("\n"))).field("strategies", strategies),
        None => report,
    }
}

/// A bound as a decimal. One with more digits than a float prints is moved out by a `step`, so that it stays a bound.
fn outwards(bound: &Rational, step: fn(f64) -> f64) -> Value {
    let nearest = bound.to_f64().value();
    let is_printed = Rational::from_str_decimal(&nearest.to_string()).is_ok_and(|printed| printed == *bound);
    Value::Decimal(if is_printed { nearest } else { step(step(nearest)) })
}

fn parity_report(solved: &SolvedParity) -> Report {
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
        report = report.row(region, first_few(won.iter().map(u64::to_string))).field(region_field, won.clone());
        report = report.row(plays, first_few(moves.iter().map(|(from, to)| format!("{from} -> {to}"))));
        report = report.field(plays_field, moves.iter().map(|(from, to)| vec![*from, *to]).collect::<Vec<_>>());
    }
    report
}

/// A list for people, who can have all of a long one from `--json`.
fn first_few(items: impl ExactSizeIterator<Item = String>) -> String {
    const MOST: usize = 40;
    let count = items.len();
    let shown = items.take(MOST).collect::<Vec<_>>().join(", ");
    match count {
        0 => "none".to_owned(),
        1..=MOST => shown,
        _ => format!("{shown} and {} more, which `--json` lists", count - MOST),
    }
}
