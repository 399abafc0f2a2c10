//! The solvers for games in which information is hidden or players move at once.

use std::cell::Cell;
use std::sync::Arc;

use ludex_equilibria::{IndexedTree, approximate};
use ludex_game::formula::{Conduct, Strategy};
use ludex_game::information::Tree;
use ludex_game::{Game, Rational, Result, Steps, Turn};

use super::{Finding, Method, Problem, name_strategies};
use crate::equilibria::one_equilibrium;

pub(super) fn is_one_step(game: &dyn Game, position: &[u64]) -> Result<bool> {
    let mut steps = Steps::default();
    game.steps(position, &mut steps)?;
    steps.iter().try_fold(true, |all, (_, next)| Ok(all && game.turn(next)? == Turn::End))
}

/// Returns `None` if the gap is too small to be measured in floating point.
pub(super) fn by_regret(problem: &Problem) -> Result<Option<Finding>> {
    let Problem { game, position, limits, options, .. } = *problem;
    let tree = Tree::new(game, position, limits)?;
    let Some(near) = approximate(game, &tree, options.gap.unwrap_or(0.0), limits)? else { return Ok(None) };
    let value = near.payoffs.iter().map(|&payoff| Rational::try_from(payoff).unwrap_or_default()).collect();
    let profile = near.rounded_profile(&tree);
    Ok(Some(Finding {
        is_exact: false,
        exploitability: Some(near.exploitability),
        strategies: Some(strategies_on(game, tree, profile)),
        ..Finding::exact(Method::RegretMinimisation { iterations: near.iterations }, value)
    }))
}

pub(super) fn exactly(problem: &Problem, method: Method) -> Result<Option<Finding>> {
    let Problem { game, position, limits, .. } = *problem;
    let tree = Tree::new(game, position, limits)?;
    let solution = ludex_equilibria::solve(game, &tree, limits)?;
    let strategies = Some(strategies_on(game, tree, solution.profile));
    Ok(Some(Finding { strategies, ..problem.optimum(method, solution.payoffs) }))
}

/// `profile` has the probability of each action of the tree.
fn strategies_on(game: &dyn Game, tree: Tree, profile: Vec<Rational>) -> Vec<Strategy> {
    let indexed = IndexedTree::new(tree);
    let profile: Arc<[Rational]> = profile.into();
    name_strategies(game, |player| Conduct::Found(indexed.behaviour(profile.clone(), player)))
}

/// Asks the other solvers for the game's value. If they refuse the game, it finds one Nash equilibrium instead.
pub(super) fn value_or_equilibrium(problem: &Problem) -> Result<Option<Finding>> {
    let strict = Problem { accepts_equilibrium: false, explored: Cell::new(None), ..*problem };
    match strict.try_solvers() {
        // An error that belongs to a state is a fault in the rules, and no refusal.
        Err(refusal) if refusal.is_fault() && refusal.state().is_none() => {
            let found =
                one_equilibrium(problem.game, problem.position, problem.options.gap, problem.limits)?.ok_or(refusal)?;
            Ok(Some(Finding {
                is_exact: found.error.is_none(),
                exploitability: found.error,
                strategies: Some(found.strategies),
                ..Finding::exact(Method::Equilibrium, Vec::new())
            }))
        }
        outcome => outcome.map(Some),
    }
}
