//! The equilibria of the game in use, with the names of their moves, for `ludex nash`.

use ludex_check::Source;
use ludex_equilibria::{Completeness, Description, Equilibrium, NashOptions, describe_sets};
use ludex_game::information::Tree;
use ludex_game::{Game, Limits, Player, Rational, Result};

use crate::{Outcome, Session};

#[derive(Clone, Debug)]
pub struct Listing {
    /// Whether each player has one choice, among the moves of a matrix.
    pub is_matrix: bool,
    pub choices: Vec<Choice>,
    pub equilibria: Vec<ListedEquilibrium>,
    pub is_complete: bool,
    /// What a reader must know to understand the list.
    pub notes: Vec<String>,
}

/// An information set with its moves, or without perfect recall a player's whole plans.
#[derive(Clone, Debug)]
pub struct Choice {
    pub player: Player,
    pub name: String,
    pub moves: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct ListedEquilibrium {
    /// For each choice, the probability of each move.
    pub probabilities: Vec<Vec<Rational>>,
    pub payoffs: Vec<Rational>,
    /// Counted from 1.
    pub component: Option<usize>,
    /// The most that a player gains by deviating, if it is only approximate.
    pub error: Option<f64>,
}

/// Why a list may lack equilibria.
pub(crate) fn shortcoming(completeness: Completeness) -> Option<&'static str> {
    Some(match completeness {
        Completeness::Complete => return None,
        Completeness::OneWanted => "the list is not complete: only one equilibrium was asked for",
        Completeness::ManyPlayers => {
            "the list may not be complete: with three or more players, only one equilibrium is sought besides the pure ones"
        }
        Completeness::TooLarge => {
            "the list is not complete: the game is too large to enumerate, so it has only one equilibrium"
        }
        Completeness::TooMany => "the list is not complete: there are too many equilibria to list them all",
    })
}

impl Session {
    pub fn nash(&self, search: NashOptions) -> Outcome<Listing> {
        let is_matrix = self.stage()?.instance.is_matrix();
        self.on_tree(|game, tree, limits| {
            let found = ludex_equilibria::nash(tree, search, limits)?;
            let mut notes = Vec::from_iter(shortcoming(found.completeness).map(str::to_owned));
            let choices: Vec<_> = if let Some(form) = &found.over_plans {
                notes.push("the game lacks perfect recall, so the players mix whole plans".to_owned());
                let plans = |player| Choice { player, name: "plan".to_owned(), moves: form.names(game, tree, player) };
                (0..form.players()).map(plans).collect()
            } else {
                let sets = tree.sets().iter().zip(self.set_names(game, tree, limits)?);
                let moves = |node| tree.moves(node).iter().map(|&own| game.write_move(own)).collect();
                sets.map(|(set, name)| Choice { player: set.player, name, moves: moves(set.first_node) }).collect()
            };
            if !search.pure && ludex_equilibria::has_absent_minded_player(tree) {
                notes.push(
                    "a player is absent-minded, and may do better by mixing anew at each node: see `best_response`"
                        .to_owned(),
                );
            }
            let equilibria = found.list.iter().map(|one| by_choice(one, &choices)).collect();
            let (is_matrix, is_complete) =
                (is_matrix && tree.is_matrix(), found.completeness == Completeness::Complete);
            Ok(Listing { is_matrix, choices, equilibria, is_complete, notes })
        })
    }

    /// Each information set's label in the source, or else the plays that lead to it.
    pub(super) fn set_names(&self, game: &dyn Game, tree: &Tree, limits: &Limits) -> Result<Vec<String>> {
        let described = tree.sets().iter().zip(describe_sets(game, tree, limits)?);
        let names =
            described.map(|(set, description)| match (self.set_label(tree.state(set.first_node)), description) {
                (Some(label), _) => label.to_owned(),
                (None, Description::Pattern(play) | Description::Example(play)) => play,
                (None, Description::TooLong) => format!("node {}", set.first_node),
            });
        Ok(names.collect())
    }

    pub(super) fn set_label(&self, state: &[u64]) -> Option<&str> {
        let Source::Table(table) = &self.state.stage.as_ref()?.instance.source else { return None };
        table.information_set_name(state[0] as u32)
    }
}

fn by_choice(equilibrium: &Equilibrium, choices: &[Choice]) -> ListedEquilibrium {
    let error = (!equilibrium.error.is_zero()).then(|| equilibrium.error.to_f64().value().next_up());
    let mut probabilities = equilibrium.profile.iter().cloned();
    ListedEquilibrium {
        probabilities: choices.iter().map(|choice| probabilities.by_ref().take(choice.moves.len()).collect()).collect(),
        payoffs: equilibrium.payoffs.clone(),
        component: equilibrium.component.map(|component| component + 1),
        error,
    }
}
