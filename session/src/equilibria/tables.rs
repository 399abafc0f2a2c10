//! The normal form of the game in use, and what is worked out from it, with the names of the strategies.

use ludex_equilibria::{Dominance, NormalForm, correlated, undominated};
use ludex_game::{Limits, Player, Rational, Result};

use crate::{Outcome, Session};

#[derive(Clone, Debug)]
pub struct Matrix {
    /// For each player, the information sets in the order in which a strategy lists its moves.
    pub information_sets: Vec<Vec<String>>,
    pub strategies: Vec<Vec<String>>,
    /// The payoffs in each cell, with the last player's strategy varying fastest.
    pub cells: Vec<Vec<Rational>>,
}

#[derive(Clone, Debug)]
pub struct Elimination {
    pub survivors: Vec<Vec<String>>,
    pub removed: Vec<RemovedStrategy>,
}

#[derive(Clone, Debug)]
pub struct RemovedStrategy {
    pub round: usize,
    pub player: Player,
    pub strategy: String,
    /// The strategies that dominate it, with their probabilities.
    pub by: Vec<(String, Rational)>,
}

/// A correlated equilibrium.
#[derive(Clone, Debug)]
pub struct Advice {
    /// The profiles that may be drawn, each with its probability.
    pub lottery: Vec<(Vec<String>, Rational)>,
    pub payoffs: Vec<Rational>,
}

impl Session {
    /// Runs work on the normal form, given the names of each player's strategies.
    fn on_form<T>(
        &self,
        reduced: bool,
        work: impl FnOnce(&NormalForm, Vec<Vec<String>>, &Limits) -> Result<T>,
    ) -> Outcome<T> {
        self.on_tree(|game, tree, limits| {
            let form = if reduced { NormalForm::reduced(tree, limits)? } else { NormalForm::full(tree, limits)? };
            work(&form, (0..form.players()).map(|player| form.names(game, tree, player)).collect(), limits)
        })
    }

    pub fn normal_form(&self, reduced: bool) -> Outcome<Matrix> {
        let (strategies, cells) = self.on_form(reduced, |form, names, _| {
            Ok((names, form.cells().map(|cell| form.payoffs(cell).to_vec()).collect()))
        })?;
        let information_sets = self.on_tree(|game, tree, limits| {
            let names = self.set_names(game, tree, limits)?;
            Ok((0..tree.players().len())
                .map(|player| tree.sets_of(player).map(|set| names[set].clone()).collect())
                .collect())
        })?;
        Ok(Matrix { information_sets, strategies, cells })
    }

    pub fn undominated(&self, dominance: Dominance, reduced: bool) -> Outcome<Elimination> {
        self.on_form(reduced, |form, names, limits| {
            let found = undominated(form, dominance, limits)?;
            let removed = found.removals.iter().map(|removal| {
                let own = &names[removal.player];
                let by = removal.by.iter().map(|(better, share)| (own[*better].clone(), share.clone())).collect();
                RemovedStrategy {
                    round: removal.round,
                    player: removal.player,
                    strategy: own[removal.strategy].clone(),
                    by,
                }
            });
            let survivors = found
                .survivors
                .iter()
                .zip(&names)
                .map(|(left, own)| left.iter().map(|&one| own[one].clone()).collect());
            Ok(Elimination { survivors: survivors.collect(), removed: removed.collect() })
        })
    }

    /// The correlated equilibrium with the greatest sum of payoffs.
    pub fn correlated(&self) -> Outcome<Advice> {
        self.on_form(true, |form, names, limits| {
            let found = correlated(form, limits)?;
            let profile =
                |cell| names.iter().enumerate().map(move |(player, own)| own[form.strategy_in(cell, player)].clone());
            let lottery = found.lottery.iter().map(|(cell, share)| (profile(*cell).collect(), share.clone()));
            Ok(Advice { lottery: lottery.collect(), payoffs: found.payoffs.clone() })
        })
    }
}
