//! The equilibria of the game in use, with the names of their moves, for `ludex nash`.

use ludex_check::GameSource;
use ludex_equilibria::{
    Equilibria, Equilibrium, NashOptions, OneShotGame, SetName, StageGames, has_absent_minded_player, name_sets,
};
use ludex_game::information::{Tree, TreeNode};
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
    /// Whether the list is only what was found before the time ran out.
    pub is_out_of_time: bool,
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
    /// For each choice, whether play may come to it.
    pub reached: Vec<bool>,
    /// In a sequential equilibrium, for each choice, the plays that lead to it with its player's belief in each.
    pub beliefs: Option<Vec<Vec<(String, Rational)>>>,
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
                FoundEquilibria::InOneShot(shot, found) => return Ok(self.in_one_shot(game, &shot, &found)),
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
            let listed = found.list.iter().map(|one| {
                let mut listed = by_choice(one, &choices);
                if found.over_plans.is_none() {
                    listed.reached = reached_sets(tree, &one.profile);
                }
                listed.beliefs = one.beliefs.as_ref().map(|beliefs| name_beliefs(game, tree, beliefs));
                listed
            });
            Ok(EquilibriumListing {
                is_matrix: self.instance.is_matrix() && tree.is_matrix(),
                equilibria: listed.collect(),
                choices,
                is_complete: found.record.is_complete(),
                is_out_of_time: found.record.is_out_of_time(),
                notes,
            })
        })
    }

    fn in_one_shot(&self, game: &dyn Game, shot: &OneShotGame, found: &Equilibria) -> EquilibriumListing {
        let choices = shot.moves.iter().enumerate().map(|(player, own)| ListedChoice {
            player,
            name: SetName::start(),
            moves: own.iter().map(|&own| game.write_move(own)).collect(),
        });
        let choices: Vec<_> = choices.collect();
        EquilibriumListing {
            is_matrix: self.instance.is_matrix(),
            equilibria: found.list.iter().map(|one| by_choice(one, &choices)).collect(),
            choices,
            is_complete: found.record.is_complete(),
            is_out_of_time: found.record.is_out_of_time(),
            notes: found.record.notes(),
        }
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
    let found = solved.choices(game, limits)?;
    let reached = found.iter().map(|choice| choice.is_reached).collect();
    let split = found.into_iter().map(|choice| {
        let moves = choice.moves.iter().map(|&own| game.write_move(own)).collect();
        (ListedChoice { player: choice.player, name: choice.name, moves }, choice.probabilities)
    });
    let (choices, probabilities) = split.unzip();
    let payoffs = solved.value();
    let equilibria =
        vec![ListedEquilibrium { probabilities, reached, beliefs: None, payoffs, component: None, error: None }];
    Ok(EquilibriumListing { is_matrix: false, choices, equilibria, is_complete: false, is_out_of_time: false, notes })
}

/// Whether play under a profile may come to each information set.
fn reached_sets(tree: &Tree, profile: &[Rational]) -> Vec<bool> {
    let mut reached = vec![false; tree.sets().len()];
    let mut pending = vec![0];
    while let Some(node) = pending.pop() {
        let probabilities = match tree.node(node) {
            TreeNode::End { .. } => continue,
            TreeNode::Chance { lottery } => tree.probabilities(lottery),
            TreeNode::Choice { set } => {
                reached[set as usize] = true;
                &profile[tree.sets()[set as usize].actions.clone()]
            }
        };
        pending
            .extend(tree.children(node).zip(probabilities).filter(|(_, own)| !own.is_zero()).map(|(child, _)| child));
    }
    reached
}

/// Names each node by the play to it. Within a simultaneous step, that ends with the earlier players' moves.
fn name_beliefs(game: &dyn Game, tree: &Tree, beliefs: &[Vec<Rational>]) -> Vec<Vec<(String, Rational)>> {
    let name = |mut node: usize| {
        let mut steps = tree.play_to(node).write_steps(game, tree.state(0));
        let mut begun = Vec::new();
        while let Some((parent, branch)) = tree.origin(node).filter(|_| !tree.begins_step(node)) {
            let mover = &tree.players()[tree.mover(parent).unwrap_or_default()];
            begun.insert(0, format!("{mover}.{}", game.write_move(tree.moves(parent)[branch])));
            node = parent;
        }
        steps.extend((!begun.is_empty()).then(|| begun.join(" & ")));
        if steps.is_empty() { SetName::start().plays } else { steps.join("; ") }
    };
    let at_set =
        |(nodes, beliefs): (Vec<usize>, &Vec<Rational>)| nodes.into_iter().map(name).zip(beliefs.clone()).collect();
    tree.members().into_iter().zip(beliefs).map(at_set).collect()
}

fn by_choice(equilibrium: &Equilibrium, choices: &[ListedChoice]) -> ListedEquilibrium {
    let mut probabilities = equilibrium.profile.iter().cloned();
    ListedEquilibrium {
        probabilities: choices.iter().map(|choice| probabilities.by_ref().take(choice.moves.len()).collect()).collect(),
        reached: vec![true; choices.len()],
        beliefs: None,
        payoffs: equilibrium.payoffs.clone(),
        component: equilibrium.component.map(|component| component + 1),
        error: error_bound(&equilibrium.error),
    }
}
