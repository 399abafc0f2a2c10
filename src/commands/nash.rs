//! `ludex nash`.

use std::sync::Arc;

use clap::Args;
use ludex_session::{Advice, ListedEquilibrium, Listing, NashOptions, Outcome};
use serde_json::{Map, Value, json};

use crate::options::Subject;
use crate::terminal::{Report, Terminal, columns, mixture, per_player};

const EXAMPLES: &str = "\
Examples:
  ludex nash std:matrices --game HawkDove
  ludex nash std:kuhn --one
  ludex nash std:signalling --pure --json";

/// List the Nash equilibria of a game
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// List the pure equilibria, of any number of players
    #[arg(long)]
    pure: bool,
    /// Find just one equilibrium, which is much quicker in a large game
    #[arg(long)]
    one: bool,
    /// List only equilibria that are also equilibria of every subgame
    #[arg(long)]
    subgame_perfect: bool,
    /// Find the correlated equilibrium with the greatest sum of payoffs
    #[arg(long, conflicts_with_all = ["pure", "one", "subgame_perfect"])]
    correlated: bool,
    #[command(flatten)]
    subject: Subject,
}

impl Arguments {
    pub fn run(self, terminal: &Arc<Terminal>) -> Outcome<Report> {
        let session = self.subject.open(terminal)?;
        let players = &session.players()?;
        if self.correlated {
            return Ok(advice_report(players, &session.correlated()?));
        }
        let listing =
            &session.nash(NashOptions { pure: self.pure, one: self.one, subgame_perfect: self.subgame_perfect })?;
        let equilibria: Value = listing.equilibria.iter().map(|one| as_json(players, listing, one)).collect();
        let report = Report::default().field("equilibria", equilibria).field("complete", listing.is_complete);
        let report = report.field("notes", listing.notes.clone()).line(self.headline(listing));
        let report = listing.notes.iter().fold(report, |report, note| report.line(format!("Note: {note}.")));
        let numbered = listing.equilibria.iter().zip(1..);
        Ok(numbered.fold(report, |report, (one, number)| report.line(as_text(players, listing, one, number))))
    }

    fn headline(&self, listing: &Listing) -> String {
        let components = listing.equilibria.iter().filter_map(|one| one.component).max();
        let kinds =
            [(self.pure, "pure "), (self.subgame_perfect, "subgame-perfect "), (components.is_some(), "extreme ")];
        let kind: String = kinds.iter().filter(|(applies, _)| *applies).map(|(_, word)| *word).collect();
        match (listing.equilibria.len(), components) {
            (0, _) => format!("No {kind}equilibrium."),
            (1, _) => format!("1 {kind}equilibrium."),
            (count, None) => format!("{count} {kind}equilibria."),
            (count, Some(1)) => format!("{count} {kind}equilibria, in 1 component."),
            (count, Some(components)) => format!("{count} {kind}equilibria, in {components} components."),
        }
    }
}

fn as_json(players: &[String], listing: &Listing, equilibrium: &ListedEquilibrium) -> Value {
    let mut strategy = vec![Vec::new(); players.len()];
    for (choice, probabilities) in listing.choices.iter().zip(&equilibrium.probabilities) {
        let probabilities = probabilities.iter().map(|probability| Value::from(probability.as_str()));
        if listing.is_matrix {
            strategy[choice.player].extend(probabilities);
        } else {
            let moves: Map<_, _> = choice.moves.iter().cloned().zip(probabilities).collect();
            strategy[choice.player].push(json!({ "information_set": choice.name, "moves": moves }));
        }
    }
    let mut object =
        json!({ "strategy": strategy, "payoff": equilibrium.payoffs, "exact": equilibrium.error.is_none() });
    equilibrium.component.inspect(|&component| object["component"] = component.into());
    equilibrium.error.inspect(|&error| object["error"] = error.into());
    object
}

fn as_text(players: &[String], listing: &Listing, equilibrium: &ListedEquilibrium, number: usize) -> String {
    let mut choices: Vec<_> = listing.choices.iter().zip(&equilibrium.probabilities).collect();
    choices.sort_by_key(|(choice, _)| choice.player);
    let rows = choices.into_iter().map(|(choice, probabilities)| {
        let place = (!listing.is_matrix).then_some(if choice.name == "skip" { "at the start" } else { &choice.name });
        let cells = [Some(""), Some(players[choice.player].as_str()), place].into_iter().flatten().map(str::to_owned);
        cells.chain([mixture(choice.moves.iter().zip(probabilities))]).collect()
    });
    let mut heading = format!("\n{number}. payoff {}", per_player(players, &equilibrium.payoffs));
    heading
        .extend(equilibrium.component.filter(|_| listing.equilibria.len() > 1).map(|own| format!("; component {own}")));
    heading.extend(
        equilibrium.error.map(|error| format!("; approximate: no player gains more than {:.1e}", 1.05 * error)),
    );
    format!("{heading}\n{}", columns(&rows.collect::<Vec<_>>())).trim_end().to_owned()
}

fn advice_report(players: &[String], advice: &Advice) -> Report {
    let lottery =
        advice.lottery.iter().map(|(profile, probability)| json!({ "profile": profile, "probability": probability }));
    let heading = std::iter::once("probability".to_owned()).chain(players.iter().cloned()).collect();
    let rows = advice
        .lottery
        .iter()
        .map(|(profile, probability)| std::iter::once(probability).chain(profile).cloned().collect());
    Report::default()
        .field("distribution", lottery.collect::<Value>())
        .field("payoff", advice.payoffs.clone())
        .line(columns(&std::iter::once(heading).chain(rows).collect::<Vec<_>>()))
        .row("payoff", per_player(players, &advice.payoffs))
}
