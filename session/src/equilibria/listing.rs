//! The equilibria of the game in use, with the names of their moves, for `ludex nash`.

use ludex_check::GameSource;
use ludex_equilibria::{
    Equilibria, Equilibrium, NashOptions, SetName, StageGames, has_absent_minded_player, name_sets,
};
use ludex_game::information::Tree;
use ludex_game::{Game, Limits, Player, Rational, Result};

use super::finding::{FoundEquilibria, error_bound, find_equilibria};
use crate::{GameInUse, Outcome};

#[derive(Clone, Debug)]
pub struct EquilibriumListing {
    /// Whether each player has one choice, among the moves of a matrix.
    pub is_matrix: bool,
    pub choices: Vec<ListedChoice>,
    pub equilibria: Vec<ListedEquilibrium>,
    pub is_complete: bool,
    /// What a reader must know to understand the list.
    pub notes: Vec<&'static str>,
}

/// An information set with its moves, or without perfect recall a player's whole plans.
#[derive(Clone, Debug)]
pub struct ListedChoice {
    pub player: Player,
    pub name: SetName,
    pub moves: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct ListedEquilibrium {
    /// For each choice, the probability of each move.
    pub probabilities: Vec<Vec<Rational>>,
    pub payoffs: Vec<Rational>,
    /// Counted from 1.
    pub component: Option<usize>,
    /// The most that a player gains by deviating, if it is only approximate. Its numbers are then decimals.
    pub error: Option<f64>,
}

impl GameInUse {
    pub fn nash(&self, options: NashOptions) -> Outcome<EquilibriumListing> {
        self.at_position(|game, position, limits| {
            let (indexed, found) = match find_equilibria(&self.checker, position, options, limits)? {
                FoundEquilibria::OnTree(indexed, found) => (indexed, found),
                FoundEquilibria::OnPositions(solved, record) => {
                    return by_position(game, &solved, record.notes(), limits);
                }
            };
            let tree = &indexed.tree;
            let mut notes = found.record.notes();
            if found.over_plans.is_some() {
                notes.push("the game lacks perfect recall, so the players mix whole plans");
            }
            if !options.pure && has_absent_minded_player(tree) {
                notes.push(
                    "a player is absent-minded, and may do better by mixing anew at each node: see `best_response`",
                );
            }
            let choices = choices_in_tree(game, tree, &found, self.set_names(game, tree, limits)?);
            Ok(EquilibriumListing {
                is_matrix: self.instance.is_matrix() && tree.is_matrix(),
                equilibria: found.list.iter().map(|one| by_choice(one, &choices)).collect(),
                choices,
                is_complete: found.record.is_complete(),
                notes,
            })
        })
    }

    /// Each information set's label in the source, or else the plays that lead to it.
    pub(super) fn set_names(&self, game: &dyn Game, tree: &Tree, limits: &Limits) -> Result<Vec<SetName>> {
        let labels = tree.sets().iter().map(|set| self.set_label(tree.state(set.first_node)));
        Ok(labels.zip(name_sets(game, tree, limits)?).map(|(label, name)| label.map_or(name, SetName::plain)).collect())
    }

    pub(super) fn set_label(&self, state: &[u64]) -> Option<&str> {
        let GameSource::Table(table) = &self.instance.source else { return None };
        table.information_set_name(state[0] as u32)
    }
}

/// What the probabilities of a profile belong to, in their order.
pub(super) fn choices_in_tree(
    game: &dyn Game,
    tree: &Tree,
    found: &Equilibria,
    names: Vec<SetName>,
) -> Vec<ListedChoice> {
    if let Some(form) = &found.over_plans {
        let plans =
            |player| ListedChoice { player, name: SetName::plain("plan"), moves: form.names(game, tree, player) };
        return (0..form.players()).map(plans).collect();
    }
    let moves = |node| tree.moves(node).iter().map(|&own| game.write_move(own)).collect();
    let sets = tree.sets().iter().zip(names);
    sets.map(|(set, name)| ListedChoice { player: set.player, name, moves: moves(set.first_node) }).collect()
}

fn by_position(
    game: &dyn Game,
    solved: &StageGames,
    notes: Vec<&'static str>,
    limits: &Limits,
) -> Result<EquilibriumListing> {
    let split = solved.choices(game, limits)?.into_iter().map(|choice| {
        let moves = choice.moves.iter().map(|&own| game.write_move(own)).collect();
        (ListedChoice { player: choice.player, name: choice.name, moves }, choice.probabilities)
    });
    let (choices, probabilities) = split.unzip();
    let equilibrium = ListedEquilibrium { probabilities, payoffs: solved.value(), component: None, error: None };
    Ok(EquilibriumListing { is_matrix: false, choices, equilibria: vec![equilibrium], is_complete: false, notes })
}

fn by_choice(equilibrium: &Equilibrium, choices: &[ListedChoice]) -> ListedEquilibrium {
    let mut probabilities = equilibrium.profile.iter().cloned();
    ListedEquilibrium {
        probabilities: choices.iter().map(|choice| probabilities.by_ref().take(choice.moves.len()).collect()).collect(),
        payoffs: equilibrium.payoffs.clone(),
        component: equilibrium.component.map(|component| component + 1),
        error: error_bound(&equilibrium.error),
    }
}
