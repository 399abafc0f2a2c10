//! Removes dominated strategies: from the normal form, or type by type where that is too large.

use ludex_diagnostic::Diagnostic;
use ludex_equilibria::{Dominance, NormalForm, SetName, TypeForm, UndominatedMoves, undominated, undominated_by_type};
use ludex_game::information::Tree;
use ludex_game::{Game, Limits, Player, Rational, Result};

use crate::{GameInUse, Outcome};

#[derive(Clone, Copy, Debug, Default)]
pub struct EliminationOptions {
    pub dominance: Dominance,
    pub reduced: bool,
    /// Work type by type even if the normal form is small.
    pub by_type: bool,
}

#[derive(Clone, Debug)]
pub struct Elimination {
    /// One for each player, or for each type.
    pub choosers: Vec<Chooser>,
    pub removed: Vec<RemovedStrategy>,
    pub is_by_type: bool,
}

/// A player with their strategies, or a type with its moves.
#[derive(Clone, Debug)]
pub struct Chooser {
    pub player: Player,
    pub information_set: Option<SetName>,
    pub survivors: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct RemovedStrategy {
    pub round: usize,
    /// Its place in `choosers`.
    pub chooser: usize,
    pub strategy: String,
    /// The strategies that dominate it, with their probabilities.
    pub by: Vec<(String, Rational)>,
}

/// The moves that survive for each type. There are none if the normal form is to be used instead.
pub(crate) fn by_type(tree: &Tree, options: EliminationOptions, limits: &Limits) -> Result<Option<UndominatedMoves>> {
    if !options.by_type && NormalForm::is_small(tree) {
        return Ok(None);
    }
    match TypeForm::of(tree, limits)? {
        Some(types) => undominated_by_type(&types, options.dominance, limits).map(Some),
        None if options.by_type => {
            let error = Diagnostic::error("this game cannot be taken type by type");
            Err(error.note("nobody may move twice in one play, and the types may have 2^24 payoffs in all").into())
        }
        None => Ok(None),
    }
}

impl GameInUse {
    pub fn undominated(&self, options: EliminationOptions) -> Outcome<Elimination> {
        self.on_tree(|game, tree, limits| match by_type(tree, options, limits)? {
            Some(found) => Ok(name_moves(game, tree, found, self.set_names(game, tree, limits)?)),
            None => in_normal_form(game, tree, options, limits),
        })
    }
}

fn in_normal_form(game: &dyn Game, tree: &Tree, options: EliminationOptions, limits: &Limits) -> Result<Elimination> {
    let form = if options.reduced { NormalForm::reduced(tree, limits)? } else { NormalForm::full(tree, limits)? };
    let names: Vec<_> = (0..form.players()).map(|player| form.names(game, tree, player)).collect();
    let found = undominated(&form, options.dominance, limits)?;
    let removed = found.removals.into_iter().map(|own| removal(&names, [own.round, own.player, own.strategy], own.by));
    let choosers = found.survivors.iter().zip(&names).enumerate().map(|(player, (left, own))| Chooser {
        player,
        information_set: None,
        survivors: left.iter().map(|&strategy| own[strategy].clone()).collect(),
    });
    Ok(Elimination { choosers: choosers.collect(), removed: removed.collect(), is_by_type: false })
}

fn name_moves(game: &dyn Game, tree: &Tree, found: UndominatedMoves, set_names: Vec<SetName>) -> Elimination {
    let moves = |node| Vec::from_iter(tree.moves(node).iter().map(|&own| game.write_move(own)));
    let names: Vec<_> = tree.sets().iter().map(|set| moves(set.first_node)).collect();
    let removed = found.removals.into_iter().map(|own| removal(&names, [own.round, own.set, own.branch], own.by));
    let choosers = set_names.into_iter().enumerate().map(|(set, name)| Chooser {
        player: tree.sets()[set].player,
        information_set: Some(name),
        survivors: found.survivors[set].iter().map(|&branch| names[set][branch].clone()).collect(),
    });
    Elimination { choosers: choosers.collect(), removed: removed.collect(), is_by_type: true }
}

fn removal(
    names: &[Vec<String>],
    [round, chooser, strategy]: [usize; 3],
    by: Vec<(usize, Rational)>,
) -> RemovedStrategy {
    let by = by.into_iter().map(|(better, share)| (names[chooser][better].clone(), share)).collect();
    RemovedStrategy { round, chooser, strategy: names[chooser][strategy].clone(), by }
}
