//! `nash` and the fields of an equilibrium, `undominated` and `rationalisable`.

use std::sync::Arc;

use ludex_check::built_ins::parameters::flag;
use ludex_check::built_ins::{CallTypes, PAYOFFS};
use ludex_check::types::{STRATEGY, list_of};
use ludex_equilibria::{Dominance, IndexedTree, NashOptions, NormalForm};
use ludex_game::formula::{Conduct, Strategy};
use ludex_game::information::{Tree, perfect_recall};
use ludex_game::{Information, Rational, Result};
use ludex_ir::{Type, Value};

use super::{Analysis, Call, Family, Here, ResultType, numbers, opaque};
use crate::equilibria::finding::{FoundEquilibria, error_bound, find_equilibria, rounded_up};
use crate::equilibria::{strategy, subgame_with_payoffs};

const EQUILIBRIUM: Type = Type::Opaque("equilibrium");

#[rustfmt::skip]
pub(super) static FAMILY: Family = Family {
    topic: "Equilibria",
    analyses: &[
        Analysis::new("nash", &[flag("pure"), flag("one"), flag("subgame_perfect")], |_| list_of(EQUILIBRIUM), nash,
            "The Nash equilibria, each with `payoff` and `strategy`."),
        Analysis::new("undominated", &[flag("mixed"), flag("weak")], survivors_type, undominated,
            "Each player's strategies that survive iterated dominance."),
        Analysis::new("rationalisable", &[], survivors_type, rationalisable,
            "Each player's reduced strategies that survive forward induction."),
    ],
    results: &[ResultType {
        ty: EQUILIBRIUM,
        fields: &[
            Analysis::new("nash()[0].payoff", &[], PAYOFFS, |call| Ok(numbers(&call.opened::<EquilibriumValue>(0)?.payoffs)),
                "The expected payoff of each player in an equilibrium."),
            Analysis::new("nash()[0].strategy", &[], profile_type, profile,
                "The strategy of each player in an equilibrium. In a matrix it is a list of probabilities."),
        ],
        write: |result| result.0.downcast_ref().map(EquilibriumValue::write).map(Ok),
    }],
};

fn survivors_type(call: &CallTypes) -> Type {
    list_of(list_of(if call.in_matrix { Type::Move } else { STRATEGY }))
}

fn profile_type(call: &CallTypes) -> Type {
    list_of(if call.in_matrix { list_of(Type::Rational) } else { STRATEGY })
}

/// An element of the list that `nash` gives.
struct EquilibriumValue {
    payoffs: Vec<Rational>,
    /// In a matrix, each player's probabilities.
    mixtures: Vec<Vec<Rational>>,
    /// There are none where players without perfect recall mix whole plans.
    strategies: Option<Vec<Strategy>>,
}

/// The type of the elements of a list of lists, if it is one.
fn innermost(ty: &Type) -> Option<&Type> {
    let Type::List(inner, _) = ty else { return None };
    if let Type::List(element, _) = &**inner { Some(element) } else { None }
}

fn nash(call: &Call) -> Result<Value> {
    let Here { position, game, checker } = call.playable()?;
    let [pure, one, subgame_perfect] = [0, 1, 2].map(|index| call.flag(index));
    // Working on positions is far quicker than on the tree, and needs no payoffs.
    if pure && subgame_perfect && !one && game.info().information == Information::Perfect && !game.info().simultaneous {
        let found = ludex_strategies::subgame_perfect_equilibria(checker, position)?.into_iter();
        let listed = found.map(|one| EquilibriumValue {
            payoffs: one.payoffs,
            mixtures: Vec::new(),
            strategies: Some(one.strategies),
        });
        return Ok(listed.map(opaque).collect());
    }
    let options = NashOptions { pure, one, subgame_perfect, gap: None };
    let (indexed, found) = match find_equilibria(checker, position, options, call.limits)? {
        FoundEquilibria::OnTree(indexed, found) => (indexed, found),
        FoundEquilibria::OnPositions(solved, record) => {
            record.warnings().into_iter().filter(|_| !one).for_each(|text| call.warn(text));
            let strategy = |player| Strategy {
                name: "equilibrium".to_owned(),
                player,
                conduct: Conduct::Found(solved.behaviour(player)),
            };
            let strategies = Some((0..game.info().players.len()).map(strategy).collect());
            return Ok(Value::from_iter([opaque(EquilibriumValue {
                payoffs: solved.value(),
                mixtures: Vec::new(),
                strategies,
            })]));
        }
    };
    found.record.warnings().into_iter().for_each(|text| call.warn(text));
    let tree = &indexed.tree;
    let is_matrix = tree.is_matrix();
    let listed = found.list.into_iter().map(|one| {
        if let Some(error) = error_bound(&one.error) {
            call.warn(format!("an equilibrium is approximate: a player may gain {}", rounded_up(error)));
        }
        let profile: Arc<[Rational]> = one.profile.into();
        let sets = tree.sets().iter().filter(|_| is_matrix);
        let strategies = (0..tree.players().len()).map(|player| strategy(&indexed, &profile, player, "equilibrium"));
        opaque(EquilibriumValue {
            payoffs: one.payoffs,
            mixtures: sets.map(|set| profile[set.actions.clone()].to_vec()).collect(),
            strategies: found.over_plans.is_none().then(|| strategies.collect()),
        })
    });
    Ok(listed.collect())
}

fn profile(call: &Call) -> Result<Value> {
    let equilibrium = call.opened::<EquilibriumValue>(0)?;
    if innermost(&call.request.result).is_some() {
        return Ok(equilibrium.mixtures.iter().map(|mixture| numbers(mixture)).collect());
    }
    let strategies = equilibrium.strategies.clone().ok_or_else(|| {
        call.error("without perfect recall, an equilibrium mixes whole plans, which no `strategy` can do")
            .note("`ludex nash` lists the plans, and `nash(pure = true)` gives strategies")
    })?;
    Ok(strategies.into_iter().map(opaque).collect())
}

impl EquilibriumValue {
    fn write(&self) -> String {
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

fn undominated(call: &Call) -> Result<Value> {
    let Here { position, checker, .. } = call.playable()?;
    let indexed = IndexedTree::new(subgame_with_payoffs(checker, position, call.limits)?);
    let tree = &indexed.tree;
    let form = NormalForm::full(tree, call.limits)?;
    let survivors =
        ludex_equilibria::undominated(&form, Dominance { mixed: call.flag(0), weak: call.flag(1) }, call.limits)?
            .survivors;
    Ok(listed(call, &indexed, &form, &survivors))
}

fn rationalisable(call: &Call) -> Result<Value> {
    let Here { position, checker, game } = call.playable()?;
    let indexed = IndexedTree::new(subgame_with_payoffs(checker, position, call.limits)?);
    for (player, name) in game.info().players.iter().enumerate() {
        if let Some(lapse) = perfect_recall(&*game, position, player, call.limits)? {
            let (first, second) = lapse.write(&*game, position);
            let error = call.error(format!("`rationalisable` needs perfect recall, which {name} lacks"));
            return Err(error.note(format!("{name} cannot tell `{first}` from `{second}`")).into());
        }
    }
    let form = NormalForm::reduced(&indexed.tree, call.limits)?;
    Ok(listed(call, &indexed, &form, &ludex_equilibria::rationalisable(&indexed.tree, &form, call.limits)?))
}

/// Each player's surviving strategies, which are named after the call. In a matrix they are moves.
fn listed(call: &Call, indexed: &Arc<IndexedTree>, form: &NormalForm, survivors: &[Vec<usize>]) -> Value {
    let tree = &indexed.tree;
    let lists = survivors.iter().enumerate().map(|(player, own)| {
        let plans = own.iter().map(|&survivor| actions(tree, &form.strategies(player)[survivor]));
        if innermost(&call.request.result) == Some(&Type::Move) {
            return plans.flatten().map(|action| Value::Move(tree.actions()[action])).collect::<Value>();
        }
        let strategies = plans.map(|plan| {
            let mut profile = vec![Rational::ZERO; tree.actions().len()];
            plan.for_each(|action| profile[action] = Rational::ONE);
            opaque(strategy(indexed, &profile.into(), player, call.request.built_in.name))
        });
        strategies.collect()
    });
    lists.collect()
}

fn actions(tree: &Tree, plan: &[(usize, usize)]) -> impl Iterator<Item = usize> {
    plan.iter().map(|&(set, branch)| tree.sets()[set].actions.start + branch)
}
