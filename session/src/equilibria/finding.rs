//! Finds Nash equilibria on the tree of plays or on positions, whichever is feasible, and refuses a near miss.

use std::sync::Arc;

use ludex_diagnostic::Diagnostic;
use ludex_equilibria::{
    Equilibria, Equilibrium, IndexedTree, NashOptions, OneShotGame, SearchRecord, SetName, StageGames,
};
use ludex_game::formula::Oracle;
use ludex_game::information::Tree;
use ludex_game::{Game, Limits, Rational, Result};
use ludex_logic::ModelChecker;

use super::listing::{ListedChoice, choices_in_tree};
use super::{require_payoffs, subgame};

/// How many information sets of a near miss an error spells out.
const MAX_SETS_SHOWN: usize = 40;

pub(crate) enum FoundEquilibria {
    OnTree(Arc<IndexedTree>, Box<Equilibria>),
    /// One equilibrium.
    OnPositions(Arc<StageGames>, SearchRecord),
    InOneShot(OneShotGame, Box<Equilibria>),
}

pub(crate) fn find_equilibria(
    checker: &ModelChecker,
    position: &[u64],
    options: NashOptions,
    limits: &Limits,
) -> Result<FoundEquilibria> {
    require_payoffs(checker)?;
    let game = &*checker.game();
    if let Some((shot, found)) = OneShotGame::in_place_of_tree(game, position, options, limits)? {
        return Ok(FoundEquilibria::InOneShot(shot, Box::new(found)));
    }
    if let Some((solved, record)) = StageGames::in_place_of_tree(game, position, options, limits)? {
        return Ok(FoundEquilibria::OnPositions(Arc::new(solved), record));
    }
    let tree = subgame(game, position, limits)?;
    let found = ludex_equilibria::nash(&tree, options, limits)?;
    match &found.near_miss {
        Some(nearest) => Err(missed(game, &tree, &found, nearest, limits)?.into()),
        None => Ok(FoundEquilibria::OnTree(IndexedTree::new(tree), Box::new(found))),
    }
}

/// The error of an approximate equilibrium as a float, which is never too small.
pub(crate) fn error_bound(error: &Rational) -> Option<f64> {
    (!error.is_zero()).then(|| error.to_f64().value().next_up())
}

/// An upper bound with two significant digits.
pub fn rounded_up(bound: f64) -> String {
    let nearest = format!("{bound:.1e}");
    if nearest.parse().is_ok_and(|nearest: f64| nearest >= bound) {
        return nearest;
    }
    format!("{:.1e}", bound + 10f64.powf(bound.log10().floor() - 1.0) / 2.0)
}

fn missed(
    game: &dyn Game,
    tree: &Tree,
    found: &Equilibria,
    nearest: &Equilibrium,
    limits: &Limits,
) -> Result<Diagnostic> {
    let choices = choices_in_tree(game, tree, found, ludex_equilibria::name_sets(game, tree, limits)?);
    let mut probabilities = nearest.profile.iter().map(|probability| probability.to_f64().value());
    let write = |ListedChoice { player, name: SetName { label, .. }, moves }: &ListedChoice| {
        let played = moves.iter().zip(&mut probabilities).filter(|(_, probability)| *probability > 0.0);
        let mixture = Vec::from_iter(played.map(|(own, probability)| format!("{own} {probability}"))).join(", ");
        let place = label.as_ref().map_or(String::new(), |label| format!(" at [{label}]"));
        format!("{}{place}: {mixture}", tree.players()[*player])
    };
    let mut profile: Vec<_> = choices.iter().take(MAX_SETS_SHOWN).map(write).collect();
    if choices.len() > MAX_SETS_SHOWN {
        profile.push(format!("and {} more information sets", choices.len() - MAX_SETS_SHOWN));
    }
    let error = rounded_up(error_bound(&nearest.error).unwrap_or_default());
    let when = if found.record.is_out_of_time() { " within the time limit" } else { "" };
    let message = format!(
        "the search did not come close enough to an equilibrium{when}; a player gains up to {error} by deviating from its best profile, which is {}",
        profile.join("; ")
    );
    Ok(Diagnostic::limit(message).note(format!("`ludex nash --gap {error}` accepts such an error")))
}
