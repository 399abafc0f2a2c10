//! Each player's distribution over the positions that they confuse, and conditioning on a sample.
//!
//! In a game a position weighs as much as the chance of reaching it. An assumed strategy may take its odds from what
//! somebody expects, which depends on the same strategy earlier in the play, so those chances are found on demand.

use std::sync::Arc;

use ludex_diagnostic::Diagnostic;
use ludex_game::formula::{Quantity, Relation, Strategy};
use ludex_game::graph::Position;
use ludex_game::{Actor, Information, Move, Player, Rational, Result, Steps, probabilities};
use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::attitudes::Attitudes;
use super::knowledge::information_partition;
use super::recall::{memory_of, weighted_recalled_class};
use super::structure::{bottom_up, error_at, numbered_steps};
use crate::ModelChecker;
use crate::checker::{ModelExtras, at_position};
use crate::global::cached_arrows;
use crate::programs::steps::strategy_offers;
use crate::system::Accessibility;
use crate::updates::faults::{record_faults, values_and_faults};
use crate::updates::public::with_attitudes;

/// Where the steps from a position lead, and how likely each is.
type Distribution = Arc<[(Position, Rational)]>;

/// A player, a class and the address of a quantity.
type MeanKey = (Player, Vec<u64>, usize);

/// A mean, with its quantity. Holding the quantity keeps its address, which is in the key, from being reused.
type Mean = (Arc<dyn Quantity>, Option<Rational>);

#[derive(Default)]
pub struct ProbabilityCache {
    reach: Mutex<FxHashMap<Position, Rational>>,
    /// `None` marks odds that are being computed, which detects odds that depend on themselves.
    odds: Mutex<FxHashMap<Position, Option<Distribution>>>,
    means: Mutex<FxHashMap<MeanKey, Mean>>,
    /// The expectations that are being computed by recall, which detects one that depends on itself.
    pub underway: Mutex<FxHashSet<(Player, Vec<u64>)>>,
}

fn total<'a>(terms: impl IntoIterator<Item = &'a Rational>) -> Rational {
    terms.into_iter().fold(Rational::ZERO, |total, term| total + term)
}

/// The game in which players expect these strategies to be followed, and those assumed before for other players.
pub fn assuming(checker: &ModelChecker, strategies: &[Strategy]) -> Result<ModelChecker> {
    if checker.is_model() {
        let error = Diagnostic::error("`assume` needs a game, but a model is in use");
        return Err(error.note("a model's expectations come from `prior`").into());
    }
    let mut extras: ModelExtras = checker.extras().clone();
    for (place, strategy) in strategies.iter().enumerate() {
        if let Some(rival) = strategies[..place].iter().find(|rival| rival.player == strategy.player) {
            let name = &checker.rules().info().players[rival.player];
            let first = &rival.name;
            let second = &strategy.name;
            return Err(Diagnostic::error(format!("`{first}` and `{second}` are both strategies of {name}")).into());
        }
        extras.assumed.retain(|earlier| earlier.player != strategy.player);
        extras.assumed.push(strategy.clone());
    }
    extras.unrestricted = extras.unrestricted.map(|past| assuming(&past, strategies)).transpose()?;
    Ok(checker.with_extras(extras))
}

/// The mean of a quantity over the positions that the player confuses with this one, unless none has any weight.
pub(crate) fn expectation(
    checker: &ModelChecker,
    player: Player,
    quantity: &Arc<dyn Quantity>,
    at: &[u64],
) -> Result<Option<Rational>> {
    if checker.rules().info().information == Information::Perfect {
        return quantity.amount(at, checker).map(Some);
    }
    let memory = memory_of(checker, player, at)?;
    let means = &checker.model.probabilities.means;
    let class = || Result::<_>::Ok(vec![information_partition(checker, player)?[checker.number(at)? as usize].into()]);
    let key = (player, memory.clone().map_or_else(class, Ok)?, Arc::as_ptr(quantity).cast::<()>() as usize);
    if let Some((_, known)) = means.lock().get(&key) {
        return Ok(known.clone());
    }
    let weighted = match memory {
        Some(memory) => weighted_recalled_class(checker, player, at, &memory)?,
        None => {
            let graph = checker.graph()?;
            let members = class_distribution(checker, player, checker.number(at)?)?;
            members.into_iter().map(|(member, chance)| (graph.state(member).to_vec(), chance)).collect()
        }
    };
    let mut sum = Rational::ZERO;
    for (state, weight) in &weighted {
        sum += weight * quantity.amount(state, checker).map_err(|error| at_position(error, state))?;
    }
    let mean = (!weighted.is_empty()).then(|| sum / total(weighted.iter().map(|(_, weight)| weight)));
    means.lock().insert(key, (quantity.clone(), mean.clone()));
    Ok(mean)
}

pub(crate) fn chance_in_class(checker: &ModelChecker, player: Player, position: Position) -> Result<Rational> {
    let own = class_distribution(checker, player, position)?.into_iter().find(|(member, _)| *member == position);
    Ok(own.map_or(Rational::ZERO, |(_, chance)| chance))
}

fn class_of(checker: &ModelChecker, player: Player, position: Position) -> Result<Vec<Position>> {
    cached_arrows(checker, &Accessibility::Relation(Relation::Alike(player)))?.sure.targets(
        position,
        false,
        checker.limits(),
    )
}

/// The members of a class that have some probability, with that probability.
fn class_distribution(checker: &ModelChecker, player: Player, position: Position) -> Result<Vec<(Position, Rational)>> {
    let class = class_of(checker, player, position)?;
    let mut weighted = Vec::new();
    for &member in &class {
        checker.limits().check()?;
        let mut weight = checker.attitudes().weight(player, member);
        if !checker.is_model() && class.len() > 1 {
            let original = checker.original();
            weight *= reach_probability(original, original.number(checker.graph()?.state(member))?)?;
        }
        weighted.extend((!weight.is_zero()).then_some((member, weight)));
    }
    let total = total(weighted.iter().map(|(_, weight)| weight));
    Ok(weighted.into_iter().map(|(member, weight)| (member, weight / &total)).collect())
}

/// `observe`: each weight is multiplied by the sample's chance there, in the classes that find it possible.
pub(crate) fn conditioned(checker: &ModelChecker, sample: &dyn Quantity) -> Result<ModelChecker> {
    let graph = checker.graph()?;
    let attitudes = checker.attitudes();
    let (likelihoods, faulty) = values_and_faults(checker, |state| sample.amount(state, checker))?;
    let likelihoods: Vec<_> = likelihoods.into_iter().map(Option::unwrap_or_default).collect();
    let reweighted = |player: Player| {
        let classes = information_partition(checker, player)?;
        let mut means = FxHashMap::default();
        let weight = |position: Position| {
            let class = classes[position as usize];
            if let std::collections::hash_map::Entry::Vacant(free) = means.entry(class) {
                let members = class_distribution(checker, player, position)?.into_iter();
                let terms: Vec<_> = members.map(|(at, chance)| chance * &likelihoods[at as usize]).collect();
                free.insert(total(&terms));
            }
            let old = attitudes.weight(player, position);
            let mean = &means[&class];
            Ok(if mean.is_zero() { old } else { old * &likelihoods[position as usize] / mean })
        };
        graph.positions().map(weight).collect::<Result<_>>().map(Some)
    };
    let attitudes =
        Attitudes { weights: checker.players().map(reweighted).collect::<Result<_>>()?, ..attitudes.clone() };
    record_faults(checker, with_attitudes(checker, attitudes), faulty, |_| true)
}

/// The chance that play passes through a position.
fn reach_probability(checker: &ModelChecker, position: Position) -> Result<Rational> {
    bottom_up(checker, "an expectation")?;
    let predecessors = checker.graph()?.predecessors(checker.limits())?;
    let reach = &checker.model.probabilities.reach;
    let known = |position: Position| reach.lock().get(&position).cloned();
    let mut pending = vec![position];
    while let Some(&last) = pending.last() {
        checker.limits().check()?;
        let sources = predecessors.of(last);
        let waiting = pending.len();
        pending.extend(sources.iter().filter(|source| !reach.lock().contains_key(source)));
        if pending.len() > waiting {
            continue;
        }
        let mut sum = if sources.is_empty() { Rational::ONE } else { Rational::ZERO };
        for source in sources.chunk_by(|left, right| left == right).map(|same| same[0]) {
            if let Some(before) = known(source).filter(|before| !before.is_zero()) {
                sum += before * total(assumed_odds(checker, source)?.iter().filter(|it| it.0 == last).map(|it| &it.1));
            }
        }
        reach.lock().insert(last, sum);
        pending.pop();
    }
    Ok(known(position).unwrap_or_default())
}

fn assumed_odds(checker: &ModelChecker, position: Position) -> Result<Distribution> {
    let table = &checker.model.probabilities.odds;
    if let Some(known) = table.lock().get(&position).cloned() {
        let circle = |place| format!("the assumed odds at {place} depend on an expectation that depends on them");
        return known.ok_or_else(|| error_at(checker, position, circle));
    }
    table.lock().insert(position, None);
    let odds = successor_odds(checker, position, &checker.extras().assumed);
    match &odds {
        Ok(odds) => table.lock().insert(position, Some(odds.clone())),
        Err(_) => table.lock().remove(&position),
    };
    odds
}

pub(crate) fn successor_odds(
    checker: &ModelChecker,
    position: Position,
    strategies: &[Strategy],
) -> Result<Distribution> {
    let (steps, targets) = numbered_steps(checker, position)?;
    Ok(targets
        .into_iter()
        .zip(step_probabilities(checker, checker.graph()?.state(position), &steps, strategies)?)
        .collect())
}

/// The chance of each step from a state. A player without a strategy here chooses uniformly.
pub(crate) fn step_probabilities(
    checker: &ModelChecker,
    state: &[u64],
    steps: &Steps,
    strategies: &[Strategy],
) -> Result<Vec<Rational>> {
    let mixtures = steps.turn.actors().map(|actor| mixed_move(checker, state, actor, strategies));
    let mixtures = mixtures.collect::<Result<Vec<_>>>()?;
    let chance = |step: &[Move]| {
        let parts =
            step.iter().zip(&mixtures).map(|(made, mixture)| mixture.get(made).unwrap_or(&Rational::ZERO).clone());
        parts.fold(Rational::ONE, |product, part| product * part)
    };
    Ok(steps.iter().map(|(step, _)| chance(step)).collect())
}

fn mixed_move(
    checker: &ModelChecker,
    state: &[u64],
    actor: Actor,
    strategies: &[Strategy],
) -> Result<FxHashMap<Move, Rational>> {
    let game = checker.rules();
    let mut offers = Vec::new();
    if let Some(strategy) = strategies.iter().find(|strategy| Actor::Player(strategy.player) == actor) {
        strategy_offers(checker, strategy, state, &mut offers)?;
        if offers.is_empty() {
            return Err(at_position(Diagnostic::error(format!("`{}` offers no move", strategy.name)).into(), state));
        }
        return Ok(offers.into_iter().collect());
    }
    let mut moves = Vec::new();
    game.moves(state, actor, &mut moves)?;
    let odds = match actor {
        Actor::Chance => probabilities(game, state, &moves)?,
        Actor::Player(_) => moves.iter().map(|_| Rational::ONE / Rational::from(moves.len())).collect(),
    };
    Ok(moves.into_iter().zip(odds).collect())
}
