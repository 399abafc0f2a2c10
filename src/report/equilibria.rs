//! A list of equilibria as text: in full, or if that is long, as a summary by outcome.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use ludex_game::Rational;
use ludex_session::{EquilibriumListing, ListedEquilibrium, Notation, rounded_up};

use super::Value;
use super::text::{LONGEST_ANSWER, columns, mixture, per_player, shown};
use crate::question::fractions;

/// A summary spells out one equilibrium for each of so many outcomes, and gives a line to so many more.
const MAX_SPELLED_OUT: usize = 10;
const MAX_MENTIONED: usize = 20;

/// The fewest choices that it shows of one equilibrium, if there are as many.
const MIN_ROWS: usize = 24;

pub struct EquilibriumText<'a> {
    pub players: &'a [String],
    pub listing: &'a EquilibriumListing,
    /// Whether an error is the distance from a logit response, and not what a player gains.
    pub is_logit: bool,
    pub notation: Notation,
}

/// Fractions if the equilibrium is exact, and otherwise decimals.
pub fn numbers(equilibrium: &ListedEquilibrium, numbers: &[Rational]) -> Vec<Value> {
    let decimal = |number: &Rational| Value::Decimal(number.to_f64().value());
    if equilibrium.error.is_none() { fractions(numbers) } else { numbers.iter().map(decimal).collect() }
}

impl EquilibriumText<'_> {
    pub fn is_long(&self) -> bool {
        let beliefs = self.listing.equilibria.iter().flat_map(|one| one.beliefs.iter().flatten());
        let rows = self.listing.equilibria.len() * (2 + self.listing.choices.len());
        rows + beliefs.filter(|plays| plays.len() > 1).map(Vec::len).sum::<usize>() > LONGEST_ANSWER
    }

    pub fn in_full(&self) -> String {
        let entry =
            |(one, number)| format!("\n{number}. {}\n{}", self.heading(one), columns(&self.rows(one, |_| true)));
        self.listing.equilibria.iter().zip(1..).map(entry).collect()
    }

    /// Equilibria with the same payoffs are one outcome. Those that pay most in all come first.
    pub fn summary(&self) -> String {
        let mut outcomes = BTreeMap::<_, Vec<_>>::new();
        for one in &self.listing.equilibria {
            let total = one.payoffs.iter().fold(Rational::ZERO, |total, own| total + own);
            outcomes.entry(Reverse((total, &one.payoffs))).or_default().push(one);
        }
        let most_rows = (LONGEST_ANSWER / 2 / outcomes.len().clamp(1, MAX_SPELLED_OUT)).max(MIN_ROWS);
        let what = match (self.listing.equilibria.len(), outcomes.len()) {
            (1, _) => "only the choices that play reaches".to_owned(),
            (_, 1) => "one of them, since all pay the same, and only the choices that play reaches".to_owned(),
            (_, count) => {
                format!("one for each of the {count} different payoffs, and only the choices that play reaches")
            }
        };
        let mut text = format!("This summary shows {what}. `--all` shows everything.\n");
        for (place, alike) in outcomes.values().enumerate().take(MAX_SPELLED_OUT + MAX_MENTIONED) {
            let played =
                |one: &&&ListedEquilibrium| one.probabilities.iter().flatten().filter(|own| !own.is_zero()).count();
            let Some(simplest) = alike.iter().min_by_key(played) else { continue };
            let gap = if place <= MAX_SPELLED_OUT { "\n" } else { "" };
            text += &format!("{gap}{}. {}{}\n", place + 1, self.heading(simplest), others(alike));
            if place < MAX_SPELLED_OUT {
                let rows = self.rows(simplest, |choice| simplest.reached[choice]);
                text += &columns(&rows[..rows.len().min(most_rows)]);
                text.extend((rows.len() > most_rows).then(|| format!("  and {} more lines\n", rows.len() - most_rows)));
            }
        }
        let left_out = outcomes.len().saturating_sub(MAX_SPELLED_OUT + MAX_MENTIONED);
        text.extend((left_out > 0).then(|| format!("and {left_out} more, which pay no more in all\n")));
        text
    }

    fn heading(&self, equilibrium: &ListedEquilibrium) -> String {
        let payoffs = numbers(equilibrium, &equilibrium.payoffs).into_iter().map(|own| shown(own, self.notation));
        let mut heading = format!("payoff {}", per_player(self.players, payoffs));
        let component = equilibrium.component.filter(|_| self.listing.equilibria.len() > 1);
        heading.extend(component.map(|own| format!("; component {own}")));
        heading.extend(equilibrium.error.map(rounded_up).map(|error| match self.is_logit {
            true => format!("; approximate: each probability is within {error} of its logit response"),
            false => format!("; approximate: no player gains more than {error}"),
        }));
        heading
    }

    /// A row for each choice that is wanted, player by player, and below it what its player believes.
    fn rows(&self, equilibrium: &ListedEquilibrium, is_wanted: impl Fn(usize) -> bool) -> Vec<Vec<String>> {
        let EquilibriumListing { choices, is_matrix, .. } = self.listing;
        let mut wanted: Vec<_> = (0..choices.len()).filter(|&choice| is_wanted(choice)).collect();
        wanted.sort_by_key(|&choice| choices[choice].player);
        let mut rows = Vec::new();
        for (number, choice) in wanted.into_iter().map(|number| (number, &choices[number])) {
            let place = (!is_matrix).then_some(choice.name.label.as_deref().unwrap_or("at the start"));
            let cells = [Some(""), Some(self.players[choice.player].as_str()), place].into_iter().flatten();
            let probabilities = numbers(equilibrium, &equilibrium.probabilities[number]);
            let moves = mixture(choice.moves.iter().zip(&probabilities), self.notation);
            rows.push(cells.map(str::to_owned).chain([moves]).collect());
            let plays =
                equilibrium.beliefs.iter().map(|all| &all[number]).filter(|plays| plays.len() > 1 && !is_matrix);
            for (play, belief) in plays.flatten().filter(|(_, belief)| !belief.is_zero()) {
                let belief = self.notation.number(belief);
                rows.push(vec![String::new(), String::new(), String::new(), format!("believes {belief}: {play}")]);
            }
        }
        rows
    }
}

/// What is said of the equilibria that one stands for.
fn others(alike: &[&ListedEquilibrium]) -> String {
    let mut components: Vec<_> = alike.iter().filter_map(|one| one.component).collect();
    components.sort_unstable();
    components.dedup();
    match (alike.len(), components.len()) {
        (1, _) => String::new(),
        (count, 0 | 1) => format!("; one of {count}"),
        (count, components) => format!("; one of {count}, in {components} components"),
    }
}
