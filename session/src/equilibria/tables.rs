//! The normal form of the game in use, and what is worked out from it, with the names of the strategies.

use ludex_equilibria::{NormalForm, SetName, correlated};
use ludex_game::information::Tree;
use ludex_game::{Game, Limits, Rational, Result};

use crate::{GameInUse, Outcome};

#[derive(Clone, Debug)]
pub struct NormalFormListing {
    /// For each player, the information sets in the order in which a strategy lists its moves.
    pub information_sets: Vec<Vec<SetName>>,
    pub strategies: Vec<Vec<String>>,
    /// The payoffs in each cell, with the last player's strategy varying fastest.
    pub cells: Vec<Vec<Rational>>,
}

/// A correlated equilibrium.
#[derive(Clone, Debug)]
pub struct CorrelatedListing {
    /// The profiles that may be drawn, each with its probability.
    pub lottery: Vec<(Vec<String>, Rational)>,
    pub payoffs: Vec<Rational>,
}

/// A normal form with what it was made from, and the names of each player's strategies.
struct NamedForm<'a> {
    game: &'a dyn Game,
    tree: &'a Tree,
    form: &'a NormalForm,
    names: Vec<Vec<String>>,
}

impl GameInUse {
    fn on_form<T>(&self, reduced: bool, work: impl FnOnce(NamedForm, &Limits) -> Result<T>) -> Outcome<T> {
        self.on_tree(|game, tree, limits| {
            let form = &if reduced { NormalForm::reduced(tree, limits)? } else { NormalForm::full(tree, limits)? };
            let names = (0..form.players()).map(|player| form.names(game, tree, player)).collect();
            work(NamedForm { game, tree, form, names }, limits)
        })
    }

    pub fn normal_form(&self, reduced: bool) -> Outcome<NormalFormListing> {
        self.on_form(reduced, |NamedForm { game, tree, form, names }, limits| {
            let set_names = self.set_names(game, tree, limits)?;
            let sets_of = |player| tree.sets_of(player).map(|set| set_names[set].clone()).collect();
            Ok(NormalFormListing {
                information_sets: (0..form.players()).map(sets_of).collect(),
                strategies: names,
                cells: form.cells().map(|cell| form.payoffs(cell).to_vec()).collect(),
            })
        })
    }

    /// The correlated equilibrium with the greatest sum of payoffs.
    pub fn correlated(&self) -> Outcome<CorrelatedListing> {
        self.on_form(true, |NamedForm { form, names, .. }, limits| {
            let found = correlated(form, limits)?;
            let profile =
                |cell| names.iter().enumerate().map(move |(player, own)| own[form.strategy_in(cell, player)].clone());
            let lottery = found.lottery.iter().map(|(cell, share)| (profile(*cell).collect(), share.clone()));
            Ok(CorrelatedListing { lottery: lottery.collect(), payoffs: found.payoffs })
        })
    }
}
