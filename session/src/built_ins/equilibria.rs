//! `nash` and the fields of an equilibrium, `undominated` and `rationalisable`.

use std::sync::Arc;

use ludex_check::built_ins::parameters::{Parameter, Takes, flag, takes};
use ludex_check::built_ins::{CallTypes, PAYOFFS};
use ludex_check::types::{STRATEGY, list_of};
use ludex_diagnostic::Diagnostic;
use ludex_equilibria::{Concept, Dominance, Equilibrium, IndexedTree, NashOptions, NormalForm};
use ludex_game::formula::{Behaviour, Conduct, Strategy};
use ludex_game::information::{Tree, perfect_recall};
use ludex_game::{Information, Player, Rational, Result};
use ludex_ir::{Type, Value};

use super::{Analysis, Call, Family, Here, ResultType, numbers, opaque};
use crate::equilibria::elimination::{EliminationOptions, by_type};
use crate::equilibria::finding::{FoundEquilibria, error_bound, find_equilibria, rounded_up};
use crate::equilibria::{strategy, subgame_with_payoffs};

const EQUILIBRIUM: Type = Type::Opaque("equilibrium");

/// The most strategies of one player that `undominated` builds from the moves left to each type.
const MAX_SURVIVORS: usize = 1 << 12;

const NASH_PARAMETERS: &[Parameter] = &[
    flag("pure"),
    flag("one"),
    flag("subgame_perfect"),
    flag("symmetric"),
    flag("perfect"),
    flag("proper"),
    flag("sequential"),
    flag("stable"),
    takes("logit", Takes::Value).or_none(),
    takes("leader", Takes::Player).or_none(),
];

#[rustfmt::skip]
pub(super) static FAMILY: Family = Family {
    topic: "Equilibria",
    analyses: &[
        Analysis::new("nash", NASH_PARAMETERS, |_| list_of(EQUILIBRIUM), nash,
            "The Nash equilibria, or those of another kind, each with `payoff` and `strategy`. A game may come first.").of_any_game(),
        Analysis::new("undominated", &[flag("mixed"), flag("weak"), flag("by_type")], survivors_type, undominated,
            "Each player's strategies that survive iterated dominance.").of_any_game(),
        Analysis::new("rationalisable", &[], survivors_type, rationalisable,
            "Each player's reduced strategies that survive forward induction.").of_any_game(),
    ],
    results: &[ResultType {
        ty: EQUILIBRIUM,
        fields: &[
            Analysis::new("nash()[0].payoff", &[], PAYOFFS, |call| Ok(numbers(&call.opened::<EquilibriumValue>(0)?.payoffs)),
                "The expected payoff of each player in an equilibrium."),
            Analysis::new("nash()[0].strategy", &[], profile_type, profile,
                "The strategy of each player in an equilibrium. In a matrix it is a list of probabilities."),
            Analysis::new("nash()[0].beliefs", &[], |_| list_of(list_of(list_of(Type::Rational))), beliefs,
                "In a sequential equilibrium, for each player and information set, the probability of each node."),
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
    /// In a sequential equilibrium, each player's beliefs at each of their information sets.
    beliefs: Option<Vec<Vec<Vec<Rational>>>>,
}

/// The type of the elements of a list of lists, if it is one.
fn innermost(ty: &Type) -> Option<&Type> {
    let Type::List(inner, _) = ty else { return None };
    if let Type::List(element, _) = &**inner { Some(element) } else { None }
}

fn nash_options(call: &Call) -> Result<NashOptions> {
    let [pure, one, subgame_perfect, symmetric] = [0, 1, 2, 3].map(|index| call.flag(index));
    let precision = match call.value(8) {
        Value::None => None,
        Value::Int(whole) => Some(*whole as f64),
        Value::Rational(fraction) => Some(fraction.to_f64().value()),
        _ => return Err(call.error("`logit` takes a precision, which is a number such as 2.5").into()),
    };
    let leader = (*call.value(9) != Value::None).then(|| Concept::Leader(call.player(9)));
    let refinements = [Concept::Perfect, Concept::Proper, Concept::Sequential, Concept::Stable].into_iter().zip(4..);
    let asked = refinements.filter(|&(_, index)| call.flag(index)).map(|(concept, _)| concept);
    let concept = Concept::only(asked.chain(precision.map(Concept::Logit)).chain(leader));
    let concept = concept.map_err(|conflict| conflict.at(call.request.span))?;
    Ok(NashOptions { pure, one, subgame_perfect, symmetric, concept, ..NashOptions::default() })
}

fn nash(call: &Call) -> Result<Value> {
    let Here { position, game, checker } = call.playable()?;
    let options = nash_options(call)?;
    let NashOptions { pure, one, subgame_perfect, symmetric, concept, .. } = options;
    let takes_turns = game.info().information == Information::Perfect && !game.info().simultaneous;
    // Working on positions is far quicker than on the tree, and needs no payoffs.
    if pure && subgame_perfect && !one && !symmetric && concept == Concept::Nash && takes_turns {
        let found = ludex_strategies::subgame_perfect_equilibria(checker, position)?.into_iter();
        return Ok(found.map(|one| opaque(EquilibriumValue::of(one.payoffs, Some(one.strategies)))).collect());
    }
    let strategies = |behaviour: &dyn Fn(Player) -> Arc<dyn Behaviour + Send + Sync>| {
        let strategy =
            |player| Strategy { name: "equilibrium".to_owned(), player, conduct: Conduct::Found(behaviour(player)) };
        Vec::from_iter((0..game.info().players.len()).map(strategy))
    };
    // `sizes` says how many moves each player has, if the game is a matrix.
    let value = |one: &Equilibrium, sizes: &[usize], strategies| {
        if let Some(error) = error_bound(&one.error).filter(|_| concept == Concept::Nash) {
            call.warn(format!("an equilibrium is approximate: a player may gain {}", rounded_up(error)));
        }
        let mut rest = one.profile.iter().cloned();
        let mixtures = sizes.iter().map(|&size| rest.by_ref().take(size).collect()).collect();
        EquilibriumValue { mixtures, ..EquilibriumValue::of(one.payoffs.clone(), strategies) }
    };
    let (listed, warnings): (Vec<_>, _) = match find_equilibria(checker, position, options, call.limits)? {
        FoundEquilibria::OnPositions(solved, record) => {
            let only = EquilibriumValue::of(solved.value(), Some(strategies(&|player| solved.behaviour(player))));
            (vec![only], if one { Vec::new() } else { record.warnings() })
        }
        FoundEquilibria::InOneShot(shot, found) => {
            let sizes: Vec<_> = shot.moves.iter().map(Vec::len).collect();
            let listed = |one: &Equilibrium| {
                value(one, &sizes, Some(strategies(&|player| shot.behaviour(&one.profile, player))))
            };
            (found.list.iter().map(listed).collect(), found.record.warnings())
        }
        FoundEquilibria::OnTree(indexed, found) => {
            let tree = &indexed.tree;
            let is_matrix = tree.is_matrix();
            let sizes: Vec<_> = tree.sets().iter().filter(|_| is_matrix).map(|set| set.actions.len()).collect();
            let listed = found.list.iter().map(|one| {
                let profile: Arc<[Rational]> = one.profile.clone().into();
                let own = found
                    .over_plans
                    .is_none()
                    .then(|| strategies(&|player| indexed.behaviour(profile.clone(), player)));
                let by_player = |beliefs: &Vec<Vec<Rational>>| {
                    let of = |player| tree.sets_of(player).map(|set| beliefs[set].clone()).collect();
                    (0..tree.players().len()).map(of).collect()
                };
                EquilibriumValue { beliefs: one.beliefs.as_ref().map(by_player), ..value(one, &sizes, own) }
            });
            (listed.collect(), found.record.warnings())
        }
    };
    warnings.into_iter().for_each(|text| call.warn(text));
    Ok(listed.into_iter().map(opaque).collect())
}

fn beliefs(call: &Call) -> Result<Value> {
    let equilibrium = call.opened::<EquilibriumValue>(0)?;
    let missing = || call.error("only an equilibrium from `nash(sequential = true)` has beliefs");
    let players = equilibrium.beliefs.as_ref().ok_or_else(missing)?.iter();
    Ok(players.map(|sets| sets.iter().map(|nodes| numbers(nodes)).collect::<Value>()).collect())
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
    fn of(payoffs: Vec<Rational>, strategies: Option<Vec<Strategy>>) -> EquilibriumValue {
        EquilibriumValue { payoffs, mixtures: Vec::new(), strategies, beliefs: None }
    }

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
    let dominance = Dominance { mixed: call.flag(0), weak: call.flag(1) };
    let options = EliminationOptions { dominance, by_type: call.flag(2), reduced: false };
    let Some(found) = by_type(tree, options, call.limits)? else {
        let form = NormalForm::full(tree, call.limits)?;
        return Ok(listed(
            call,
            &indexed,
            plans_in(&form, ludex_equilibria::undominated(&form, dominance, call.limits)?.survivors),
        ));
    };
    let combinations = (0..tree.players().len()).map(|player| {
        tree.sets_of(player).try_fold(vec![Vec::new()], |plans, set| {
            if plans.len() * found.survivors[set].len() > MAX_SURVIVORS {
                let message =
                    format!("{} keeps more than the limit of {MAX_SURVIVORS} strategies", tree.players()[player]);
                return Err(Diagnostic::limit(message)
                    .at(call.request.span)
                    .note("`ludex undominated` lists them type by type"));
            }
            let longer = |plan: &Plan| {
                Vec::from_iter(found.survivors[set].iter().map(|&own| [&plan[..], &[(set, own)]].concat()))
            };
            Ok(plans.iter().flat_map(longer).collect())
        })
    });
    Ok(listed(call, &indexed, combinations.collect::<Result<_, _>>()?))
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
    Ok(listed(call, &indexed, plans_in(&form, ludex_equilibria::rationalisable(&indexed.tree, &form, call.limits)?)))
}

/// Information sets, each with the branch that is taken there.
type Plan = Vec<(usize, usize)>;

fn plans_in(form: &NormalForm, survivors: Vec<Vec<usize>>) -> Vec<Vec<Plan>> {
    let plans =
        |(player, own): (Player, Vec<usize>)| own.into_iter().map(|one| form.strategies(player)[one].clone()).collect();
    survivors.into_iter().enumerate().map(plans).collect()
}

/// Each player's surviving strategies, which are named after the call. In a matrix they are moves.
fn listed(call: &Call, indexed: &Arc<IndexedTree>, survivors: Vec<Vec<Plan>>) -> Value {
    let tree = &indexed.tree;
    let lists = survivors.iter().enumerate().map(|(player, own)| {
        let plans = own.iter().map(|plan| actions(tree, plan));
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
