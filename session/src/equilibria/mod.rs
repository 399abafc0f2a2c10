//! Joins the equilibrium solvers to calls and commands.

mod conversion;
pub(crate) mod elimination;
mod evolution;
pub(crate) mod finding;
mod listing;
mod portraits;
pub(crate) mod programs;
mod tables;

use std::sync::Arc;

use ludex_diagnostic::Diagnostic;
use ludex_equilibria::{BranchProbabilities, Coverage, IndexedTree, NashOptions, best_response, nash};
use ludex_game::formula::{Conduct, Oracle, Strategy};
use ludex_game::information::{Tree, require_subgame};
use ludex_game::{Game, Limits, Player, Rational, Result};
use ludex_logic::ModelChecker;

pub use conversion::Format;
pub use elimination::{Chooser, Elimination, EliminationOptions, RemovedStrategy};
pub use evolution::{Evolution, EvolveOptions};
pub use finding::rounded_up;
pub use listing::{EquilibriumListing, ListedChoice, ListedEquilibrium};
pub use tables::{CorrelatedListing, NormalFormListing};

use crate::{GameInUse, Outcome};

/// The tree of plays from a position that starts a subgame.
pub(crate) fn subgame(game: &dyn Game, position: &[u64], limits: &Limits) -> Result<Tree> {
    require_subgame(game, position, limits)?;
    refuse_endless_secrets(game, position, limits)?;
    Tree::new(game, position, limits)
}

/// Fails for a game with earnings in which secret moves lie on a cycle. Building its tree would find that out only after
/// a play so long that the powers of the discount along it fill the memory.
pub(crate) fn refuse_endless_secrets(game: &dyn Game, position: &[u64], limits: &Limits) -> Result<()> {
    if game.info().scoring == ludex_game::Scoring::Earnings && game.remembers(0, position, position).is_some() {
        ludex_game::graph::Graph::explore(game, position, limits)?;
    }
    Ok(())
}

/// [`subgame`], for work that needs ends to have payoffs.
pub(crate) fn subgame_with_payoffs(checker: &ModelChecker, position: &[u64], limits: &Limits) -> Result<Tree> {
    require_payoffs(checker)?;
    subgame(&*checker.game(), position, limits)
}

pub(crate) fn require_payoffs(checker: &ModelChecker) -> Result<()> {
    if checker.game().info().players.is_empty() {
        return Err(Diagnostic::error("this needs players, and the game has none").into());
    }
    if crate::solving::has_preferences(checker) {
        let error = Diagnostic::error("this needs payoffs, but the game has `prefers` instead");
        return Err(error
            .note("under perfect information, use `best` or `nash(pure = true, subgame_perfect = true)`")
            .into());
    }
    ludex_logic::require_judged_ends(checker, "this")
}

pub(crate) fn strategy(indexed: &Arc<IndexedTree>, profile: &Arc<[Rational]>, player: Player, name: &str) -> Strategy {
    Strategy { name: name.to_owned(), player, conduct: Conduct::Found(indexed.behaviour(profile.clone(), player)) }
}

/// An equilibrium as a strategy for each player.
pub(crate) struct PlayableEquilibrium {
    pub strategies: Vec<Strategy>,
    /// The most that a player gains by deviating, unless that is known to be nothing.
    pub error: Option<f64>,
}

/// One Nash equilibrium, or the nearest profile that was found. There is none where players must mix whole plans.
pub(crate) fn one_equilibrium(
    game: &dyn Game,
    root: &[u64],
    gap: Option<f64>,
    limits: &Limits,
) -> Result<Option<PlayableEquilibrium>> {
    let tree = Tree::new(game, root, limits)?;
    let (profile, error) = if tree.players().len() == 1 {
        let uniform = BranchProbabilities::following(game, &tree, &[None], Coverage::OnPath, limits)?;
        let response = best_response(&tree, &uniform, 0, limits)?;
        (response.profile, (!response.proved).then_some(f64::INFINITY))
    } else {
        let found = nash(&tree, NashOptions { one: true, gap, ..NashOptions::default() }, limits)?;
        let Some(first) = found.list.into_iter().next().or(found.near_miss).filter(|_| found.over_plans.is_none())
        else {
            return Ok(None);
        };
        (first.profile, finding::error_bound(&first.error))
    };
    let indexed = IndexedTree::new(tree);
    let profile = profile.into();
    let strategies = (0..game.info().players.len()).map(|player| strategy(&indexed, &profile, player, "equilibrium"));
    Ok(Some(PlayableEquilibrium { strategies: strategies.collect(), error }))
}

impl GameInUse {
    /// Runs work on the tree of plays from the one current position.
    fn on_tree<T>(&self, work: impl FnOnce(&dyn Game, &Tree, &Limits) -> Result<T>) -> Outcome<T> {
        let checker = &self.checker;
        self.at_position(|game, position, limits| work(game, &subgame_with_payoffs(checker, position, limits)?, limits))
    }
}
