//! The equilibria of a game.

use ludex_game::Rational;
use ludex_session::{CorrelatedListing, EquilibriumListing, ListedEquilibrium, NashOptions, rounded_up};

use super::sealed::Answer;
use super::{fraction, fractions};
use crate::report::text::{columns, mixture, per_player};
use crate::{Error, Report, Result, Session, Value};

/// Lists Nash `equilibria`, and says whether the list is `complete`, with `notes` on what it may lack.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Nash {
    /// List the pure equilibria, of any number of players.
    pub pure: bool,
    /// Find just one, which is much quicker in a large game.
    pub one: bool,
    /// List only those that are also equilibria of every subgame.
    pub subgame_perfect: bool,
    /// Accept a profile from which a player gains this much. The default is 1e-9 times the range of the payoffs.
    pub gap: Option<f64>,
    /// Instead give the `distribution` and `payoff` of the correlated equilibrium with the greatest sum of payoffs.
    pub correlated: bool,
}

impl Answer for Nash {
    fn answer(&self, session: &mut Session) -> Result<Report> {
        let players = &session.players()?;
        if self.correlated {
            if self.pure || self.one || self.subgame_perfect || self.gap.is_some() {
                return Err(Error::misuse("a correlated equilibrium is sought with no other option"));
            }
            return Ok(correlated_report(players, &session.call(|inner| inner.in_use()?.correlated())?));
        }
        if self.gap.is_some_and(|gap| !gap.is_finite() || gap < 0.0) {
            return Err(Error::misuse("a gap is a number from 0 up, such as 0.001"));
        }
        let options =
            NashOptions { pure: self.pure, one: self.one, subgame_perfect: self.subgame_perfect, gap: self.gap };
        let listing = &session.call(|inner| inner.in_use()?.nash(options))?;
        let equilibria: Value = listing.equilibria.iter().map(|one| as_record(players, listing, one)).collect();
        let report = Report::default().field("equilibria", equilibria).field("complete", listing.is_complete);
        let report = report.field("notes", listing.notes.clone()).line(self.headline(listing));
        let report = listing.notes.iter().fold(report, |report, note| report.line(format!("Note: {note}.")));
        let numbered = listing.equilibria.iter().zip(1..);
        Ok(numbered.fold(report, |report, (one, number)| report.line(as_text(players, listing, one, number))))
    }
}

impl Nash {
    fn headline(&self, listing: &EquilibriumListing) -> String {
        let components = listing.equilibria.iter().filter_map(|one| one.component).max();
        let kinds =
            [(self.pure, "pure "), (self.subgame_perfect, "subgame-perfect "), (components.is_some(), "extreme ")];
        let kind: String = kinds.iter().filter(|(applies, _)| *applies).map(|(_, word)| *word).collect();
        match (listing.equilibria.len(), components) {
            (0, _) if listing.is_complete => format!("No {kind}equilibrium."),
            (0, _) => format!("No {kind}equilibrium was found."),
            (1, _) => format!("1 {kind}equilibrium."),
            (count, None) => format!("{count} {kind}equilibria."),
            (count, Some(1)) => format!("{count} {kind}equilibria, in 1 component."),
            (count, Some(components)) => format!("{count} {kind}equilibria, in {components} components."),
        }
    }
}

/// Fractions if the equilibrium is exact, and otherwise decimals.
fn numbers(equilibrium: &ListedEquilibrium, numbers: &[Rational]) -> Vec<Value> {
    let decimal = |number: &Rational| Value::Decimal(number.to_f64().value());
    if equilibrium.error.is_none() { fractions(numbers) } else { numbers.iter().map(decimal).collect() }
}

fn as_record(players: &[String], listing: &EquilibriumListing, equilibrium: &ListedEquilibrium) -> Value {
    let mut strategy = vec![Vec::new(); players.len()];
    for (choice, probabilities) in listing.choices.iter().zip(&equilibrium.probabilities) {
        let probabilities = numbers(equilibrium, probabilities);
        if listing.is_matrix {
            strategy[choice.player].extend(probabilities);
        } else {
            let moves = Value::record(choice.moves.iter().zip(probabilities));
            strategy[choice.player]
                .push(Value::record([("information_set", choice.name.plays.as_str().into()), ("moves", moves)]));
        }
    }
    let mut fields = vec![
        ("strategy", strategy.into()),
        ("payoff", numbers(equilibrium, &equilibrium.payoffs).into()),
        ("exact", equilibrium.error.is_none().into()),
    ];
    fields.extend(equilibrium.component.map(|component| ("component", component.into())));
    fields.extend(equilibrium.error.map(|error| ("error", error.into())));
    Value::record(fields)
}

fn as_text(players: &[String], listing: &EquilibriumListing, equilibrium: &ListedEquilibrium, number: usize) -> String {
    let mut choices: Vec<_> = listing.choices.iter().zip(&equilibrium.probabilities).collect();
    choices.sort_by_key(|(choice, _)| choice.player);
    let rows = choices.into_iter().map(|(choice, probabilities)| {
        let place = (!listing.is_matrix).then_some(choice.name.label.as_deref().unwrap_or("at the start"));
        let cells = [Some(""), Some(players[choice.player].as_str()), place].into_iter().flatten().map(str::to_owned);
        cells.chain([mixture(choice.moves.iter().zip(&numbers(equilibrium, probabilities)))]).collect()
    });
    let mut heading = format!("\n{number}. payoff {}", per_player(players, numbers(equilibrium, &equilibrium.payoffs)));
    heading
        .extend(equilibrium.component.filter(|_| listing.equilibria.len() > 1).map(|own| format!("; component {own}")));
    heading.extend(
        equilibrium.error.map(|error| format!("; approximate: no player gains more than {}", rounded_up(error))),
    );
    format!("{heading}\n{}", columns(&rows.collect::<Vec<_>>())).trim_end().to_owned()
}

fn correlated_report(players: &[String], correlated: &CorrelatedListing) -> Report {
    let lottery = correlated.lottery.iter().map(|(profile, probability)| {
        Value::record([("profile", profile.clone().into()), ("probability", fraction(probability))])
    });
    let heading = [&["probability".to_owned()], players].concat();
    let rows =
        correlated.lottery.iter().map(|(profile, probability)| [&[probability.to_string()], &profile[..]].concat());
    Report::default()
        .field("distribution", lottery.collect::<Value>())
        .field("payoff", fractions(&correlated.payoffs))
        .line(columns(&std::iter::once(heading).chain(rows).collect::<Vec<_>>()))
        .row("payoff", per_player(players, &correlated.payoffs))
}
