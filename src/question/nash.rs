//! The equilibria of a game.

use ludex_session::{Concept, CorrelatedListing, EquilibriumListing, ListedEquilibrium, NashOptions, Notation};

use super::sealed::{Answer, Tabulate};
use super::sweep::table::{Entry, Lines};
use super::{fraction, fractions};
use crate::report::equilibria::{EquilibriumText, numbers};
use crate::report::text::{columns, per_player};
use crate::{Diagnostic, Error, Kind, Report, Result, Session, Value};

/// The axis on which a sweep plots strategies.
const PROBABILITY: &str = "probability";

/// Lists Nash `equilibria`, and says whether the list is `complete`, with `notes` on what it may lack.
///
/// If the time runs out, what was found by then is in [`Error::partial`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Nash {
    /// List the pure equilibria, of any number of players.
    pub pure: bool,
    /// Find just one, which is much quicker in a large game.
    pub one: bool,
    /// List only those that are also equilibria of every subgame.
    pub subgame_perfect: bool,
    /// List only those in which the players of a symmetric game play alike.
    pub symmetric: bool,
    /// List the extreme equilibria of two players that are trembling-hand perfect in the normal form.
    pub perfect: bool,
    /// Find one proper equilibrium of two players.
    pub proper: bool,
    /// Find one sequential equilibrium of two players, with its `beliefs`.
    pub sequential: bool,
    /// List the evolutionarily stable strategies of a symmetric game of two players.
    pub stable: bool,
    /// Find the logit quantal response equilibrium at this precision.
    pub logit: Option<f64>,
    /// Find the best mixed strategy for the player of this name to commit to, and the other's reply.
    pub leader: Option<String>,
    /// Write a long answer out in full. The fields are always whole.
    pub all: bool,
    /// Accept a profile from which a player gains this much. The default is 1e-9 times the range of the payoffs.
    pub gap: Option<f64>,
    /// Instead give the `distribution` and `payoff` of the correlated equilibrium with the greatest sum of payoffs.
    pub correlated: bool,
}

impl Answer for Nash {
    fn answer(&self, session: &mut Session) -> Result<Report> {
        self.find(session).map(|(report, _)| report)
    }
}

impl Tabulate for Nash {
    fn tabulate(&self, session: &mut Session) -> Result<(Report, Lines)> {
        let ((report, found), players) = (self.find(session)?, &session.players()?);
        let lines = match found {
            Found::Listed(listing) => lines(players, &listing),
            Found::Correlated(found) => {
                let lottery = found.lottery.iter();
                let lottery =
                    lottery.map(|(profile, own)| Entry::new(profile.join(", "), fraction(own)).plotted_as(PROBABILITY));
                Vec::from_iter(
                    Entry::per_player("payoff", players, fractions(&found.payoffs)).into_iter().chain(lottery),
                )
                .into()
            }
        };
        Ok((report, lines))
    }
}

enum Found {
    Listed(EquilibriumListing),
    Correlated(CorrelatedListing),
}

impl Nash {
    fn find(&self, session: &mut Session) -> Result<(Report, Found)> {
        let (players, notation) = (&session.players()?, session.inner.notation());
        let options = self.options(players)?;
        if self.correlated {
            let is_narrowed = self.pure || self.one || self.subgame_perfect || self.symmetric;
            if is_narrowed || self.gap.is_some() || options.concept != Concept::Nash {
                return Err(Error::misuse("a correlated equilibrium is sought with no other option"));
            }
            let found = session.call(|inner| inner.in_use()?.correlated())?;
            return Ok((correlated_report(players, &found, notation), Found::Correlated(found)));
        }
        let found = session.call(|inner| inner.in_use()?.nash(options))?;
        let listing = &found;
        let equilibria: Value = listing.equilibria.iter().map(|one| as_record(players, listing, one)).collect();
        let report = Report::default().field("equilibria", equilibria).field("complete", listing.is_complete);
        let report =
            report.field("notes", listing.notes.clone()).line(self.headline(listing, players, options.concept));
        let report = listing.notes.iter().fold(report, |report, note| report.line(format!("Note: {note}.")));
        let text = EquilibriumText { players, listing, is_logit: self.logit.is_some(), notation };
        let report = report.verbatim(&if text.is_long() && !self.all { text.summary() } else { text.in_full() });
        if listing.is_out_of_time {
            let seconds = session.timeout.unwrap_or_else(|| *session.resources.timeout.lock()).as_secs_f64();
            let error = Error::from(Diagnostic::new(Kind::Limit, format!("the time limit of {seconds} s was reached")));
            return Err(if listing.equilibria.is_empty() { error } else { error.with_partial(report) });
        }
        Ok((report, Found::Listed(found)))
    }

    fn options(&self, players: &[String]) -> Result<NashOptions> {
        let &Nash { pure, one, subgame_perfect, symmetric, gap, .. } = self;
        if gap.is_some_and(|gap| !gap.is_finite() || gap < 0.0) {
            return Err(Error::misuse("a gap is a number from 0 up, such as 0.001"));
        }
        let leader = self.leader.as_ref().map(|name| {
            let place = players.iter().position(|own| own == name || own.trim_matches('`') == name);
            place.ok_or_else(|| Error::misuse(format!("`{name}` is no player; the players are {}", players.join(", "))))
        });
        let asked = [
            self.perfect.then_some(Concept::Perfect),
            self.proper.then_some(Concept::Proper),
            self.sequential.then_some(Concept::Sequential),
            self.stable.then_some(Concept::Stable),
            self.logit.map(Concept::Logit),
            leader.transpose()?.map(Concept::Leader),
        ];
        let concept = Concept::only(asked.into_iter().flatten()).map_err(Error::unplaced)?;
        Ok(NashOptions { pure, one, subgame_perfect, symmetric, concept, gap, keeps_partial: true })
    }

    fn headline(&self, listing: &EquilibriumListing, players: &[String], concept: Concept) -> String {
        let components = listing.equilibria.iter().filter_map(|one| one.component).max();
        let refinement = match concept {
            Concept::Nash => "",
            Concept::Perfect => "perfect ",
            Concept::Proper => "proper ",
            Concept::Sequential => "sequential ",
            Concept::Stable => "evolutionarily stable ",
            Concept::Logit(precision) => return format!("The logit equilibrium at precision {precision}."),
            Concept::Leader(leader) => return format!("The best commitment of {}, with the reply.", players[leader]),
        };
        let kinds = [
            (self.pure, "pure "),
            (self.subgame_perfect, "subgame-perfect "),
            (self.symmetric, "symmetric "),
            (true, refinement),
            (components.is_some() && !self.symmetric, "extreme "),
        ];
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

/// The lines of a sweep's table: one for each equilibrium, or an empty one if there is none.
fn lines(players: &[String], listing: &EquilibriumListing) -> Lines {
    let line = |(one, number): (&ListedEquilibrium, usize)| {
        let mut line = vec![Entry::new("equilibrium", number)];
        line.extend(Entry::per_player("payoff", players, numbers(one, &one.payoffs)));
        line.extend(one.error.map(|error| Entry::new("error", error)));
        for (choice, probabilities) in listing.choices.iter().zip(&one.probabilities) {
            let place = choice.name.label.as_ref().filter(|_| !listing.is_matrix);
            let chooser =
                players[choice.player].clone() + &place.map_or_else(String::new, |label| format!(" [{label}]"));
            let entry = |(name, own)| Entry::new(format!("{chooser}: {name}"), own).plotted_as(PROBABILITY);
            line.extend(choice.moves.iter().zip(numbers(one, probabilities)).map(entry));
        }
        line
    };
    let mut lines: Vec<_> = listing.equilibria.iter().zip(1..).map(line).collect();
    if lines.is_empty() {
        lines.push(vec![Entry::new("equilibrium", Value::None)]);
    }
    Lines { lines, notes: listing.notes.iter().map(ToString::to_string).collect() }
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
    if let Some(beliefs) = &equilibrium.beliefs {
        let mut by_player = vec![Vec::new(); players.len()];
        for (choice, plays) in listing.choices.iter().zip(beliefs) {
            let plays = Value::record(plays.iter().map(|(play, belief)| (play, fraction(belief))));
            by_player[choice.player]
                .push(Value::record([("information_set", choice.name.plays.as_str().into()), ("plays", plays)]));
        }
        fields.push(("beliefs", by_player.into()));
    }
    Value::record(fields)
}

fn correlated_report(players: &[String], correlated: &CorrelatedListing, notation: Notation) -> Report {
    let lottery = correlated.lottery.iter().map(|(profile, probability)| {
        Value::record([("profile", profile.clone().into()), ("probability", fraction(probability))])
    });
    let heading = [&["probability".to_owned()], players].concat();
    let rows = correlated
        .lottery
        .iter()
        .map(|(profile, probability)| [&[notation.number(probability)], &profile[..]].concat());
    Report::default()
        .field("distribution", lottery.collect::<Value>())
        .field("payoff", fractions(&correlated.payoffs))
        .line(columns(&std::iter::once(heading).chain(rows).collect::<Vec<_>>()))
        .row("payoff", per_player(players, correlated.payoffs.iter().map(|own| notation.number(own))))
}
