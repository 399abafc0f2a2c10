//! `nash` and `undominated`, as calls.

use std::sync::Arc;

use ludex_check::{Analysis, Argument, Place, Request};
use ludex_diagnostic::Diagnostic;
use ludex_equilibria::{Completeness, Dominance, IndexedTree, NashOptions, NormalForm};
use ludex_game::formula::Strategy;
use ludex_game::information::Tree;
use ludex_game::{Information, Limits, Rational, Result};
use ludex_ir::{Opaque, Type, Value};
use ludex_logic::ModelChecker;

use super::listing::shortcoming;
use super::{strategy, subgame_with_payoffs};

/// An element of the list that `nash` gives.
pub(crate) struct Equilibrium {
    payoffs: Vec<Rational>,
    /// In a matrix, each player's probabilities.
    mixtures: Vec<Vec<Rational>>,
    /// There are none where players without perfect recall mix whole plans.
    strategies: Option<Vec<Strategy>>,
}

fn flags<const N: usize>(request: &Request) -> [bool; N] {
    std::array::from_fn(|place| matches!(&request.arguments[place], Argument::Value(flag) if flag.is_true()))
}

fn opaque(inner: impl Send + Sync + 'static) -> Value {
    Value::Opaque(Opaque(Arc::new(inner)))
}

fn numbers(numbers: &[Rational]) -> Value {
    numbers.iter().cloned().map(Value::from).collect()
}

/// The type of the elements of a list of lists, if it is one.
fn innermost(ty: &Type) -> Option<&Type> {
    let Type::List(inner, _) = ty else { return None };
    if let Type::List(element, _) = &**inner { Some(element) } else { None }
}

pub fn nash(request: &Request, (position, oracle): Place, warn: &dyn Fn(Diagnostic), limits: &Limits) -> Result<Value> {
    let ([pure, one, subgame_perfect], checker, game) = (flags(request), ModelChecker::behind(oracle), oracle.game());
    // Working on positions is far quicker than on the tree, and needs no payoffs.
    if pure && subgame_perfect && !one && game.info().information == Information::Perfect && !game.info().simultaneous {
        let found = ludex_strategies::subgame_perfect_equilibria(checker, position)?.into_iter();
        let listed = found.map(|one| Equilibrium {
            payoffs: one.payoffs,
            mixtures: Vec::new(),
            strategies: Some(one.strategies),
        });
        return Ok(listed.map(opaque).collect());
    }
    let indexed = IndexedTree::new(subgame_with_payoffs(checker, position, limits)?);
    let found = ludex_equilibria::nash(&indexed.tree, NashOptions { pure, one, subgame_perfect }, limits)?;
    if found.completeness != Completeness::OneWanted {
        shortcoming(found.completeness).into_iter().for_each(|text| warn(Diagnostic::warning(text).at(request.span)));
    }
    let (tree, is_matrix) = (&indexed.tree, indexed.tree.is_matrix());
    let listed = found.list.into_iter().map(|one| {
        if !one.error.is_zero() {
            let text = format!("an equilibrium is approximate: a player may gain {:.1e}", one.error.to_f64().value());
            warn(Diagnostic::warning(text).at(request.span));
        }
        let profile: Arc<[Rational]> = one.profile.into();
        let sets = tree.sets().iter().filter(|_| is_matrix);
        let strategies = (0..tree.players().len()).map(|player| strategy(&indexed, &profile, player, "equilibrium"));
        opaque(Equilibrium {
            payoffs: one.payoffs,
            mixtures: sets.map(|set| profile[set.actions.clone()].to_vec()).collect(),
            strategies: found.over_plans.is_none().then(|| strategies.collect()),
        })
    });
    Ok(listed.collect())
}

/// `.payoff` or `.strategy` of an equilibrium.
pub fn field(request: &Request) -> Result<Value> {
    let [Argument::Value(Value::Opaque(owner))] = &request.arguments[..] else { unreachable!("its signature says so") };
    let equilibrium = owner.0.downcast_ref::<Equilibrium>().expect("only `nash` makes equilibria");
    if matches!(request.analysis, Analysis::EquilibriumPayoff) {
        return Ok(numbers(&equilibrium.payoffs));
    }
    if innermost(&request.result).is_some() {
        return Ok(equilibrium.mixtures.iter().map(|mixture| numbers(mixture)).collect());
    }
    let strategies = equilibrium.strategies.clone().ok_or_else(|| {
        Diagnostic::error("without perfect recall, an equilibrium mixes whole plans, which no `strategy` can do")
            .at(request.span)
            .note("`ludex nash` lists the plans, and `nash(pure = true)` gives strategies")
    })?;
    Ok(strategies.into_iter().map(opaque).collect())
}

impl Equilibrium {
    pub fn write(&self) -> String {
        let list = |items: Vec<String>| format!("[{}]", items.join(", "));
        let numbers = |numbers: &Vec<Rational>| list(numbers.iter().map(Rational::to_string).collect());
        match &self.mixtures[..] {
            [] => format!("equilibrium(payoff = {})", numbers(&self.payoffs)),
            mixtures => {
                let strategy = list(mixtures.iter().map(numbers).collect());
                format!("equilibrium(payoff = {}, strategy = {strategy})", numbers(&self.payoffs))
            }
        }
    }
}

pub fn undominated(request: &Request, (position, oracle): Place, limits: &Limits) -> Result<Value> {
    let [mixed, weak] = flags(request);
    let indexed = IndexedTree::new(subgame_with_payoffs(ModelChecker::behind(oracle), position, limits)?);
    let (tree, form) = (&indexed.tree, NormalForm::full(&indexed.tree, limits)?);
    let survivors = ludex_equilibria::undominated(&form, Dominance { mixed, weak }, limits)?.survivors;
    let lists = survivors.iter().enumerate().map(|(player, own)| {
        let plans = own.iter().map(|&survivor| actions(tree, &form.strategies(player)[survivor]));
        if innermost(&request.result) == Some(&Type::Move) {
            return plans.flatten().map(|action| Value::Move(tree.actions()[action])).collect::<Value>();
        }
        let strategies = plans.map(|plan| {
            let mut profile = vec![Rational::ZERO; tree.actions().len()];
            plan.for_each(|action| profile[action] = Rational::ONE);
            opaque(strategy(&indexed, &profile.into(), player, "undominated"))
        });
        strategies.collect()
    });
    Ok(lists.collect())
}

fn actions(tree: &Tree, plan: &[(usize, usize)]) -> impl Iterator<Item = usize> {
    plan.iter().map(|&(set, branch)| tree.sets()[set].actions.start + branch)
}
