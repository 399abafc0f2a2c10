//! Each player's distribution over the positions that they confuse, and conditioning on a sample.
//!
//! In a game a position weighs as much as the chance of reaching it. An assumed strategy may take its odds from what
//! somebody expects, which depends on the same strategy earlier in the play, so those chances are found on demand.

use std::sync::Arc;

use ludex_diagnostic::Diagnostic;
use ludex_game::formula::{Quantity, Relation, Strategy};
use ludex_game::graph::Position;
use ludex_game::{Actor, Information, Move, Player, Rational, Result, Steps};
use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Minds, Setting};
use crate::ModelChecker;
use crate::atoms::placed;
use crate::system::Link;

/// Where the steps from a position lead, and how likely each is.
type Odds = Arc<[(Position, Rational)]>;

/// A player, a class and the address of a quantity.
type Question = (Player, Vec<u64>, usize);

/// The quantity is kept so that its address is not used again.
type Mean = (Arc<dyn Quantity>, Option<Rational>);

#[derive(Default)]
pub struct Chances {
    reach: Mutex<FxHashMap<Position, Rational>>,
    /// Absent while they are being worked out.
    odds: Mutex<FxHashMap<Position, Option<Odds>>>,
    means: Mutex<FxHashMap<Question, Mean>>,
    /// The players and memories whose plays are being followed.
    pub underway: Mutex<FxHashSet<(Player, Vec<u64>)>>,
}

fn total<'a>(terms: impl IntoIterator<Item = &'a Rational>) -> Rational {
    terms.into_iter().fold(Rational::ZERO, |total, term| total + term)
}

impl ModelChecker {
    /// The game in which players expect these strategies to be followed, and those assumed before for other players.
    pub fn assuming(&self, strategies: &[Strategy]) -> Result<ModelChecker> {
        if self.is_model() {
            let error = Diagnostic::error("`assume` needs a game, but a model is in use");
            return Err(error.note("a model's expectations come from `prior`").into());
        }
        let mut setting: Setting = self.setting().clone();
        for (place, strategy) in strategies.iter().enumerate() {
            if let Some(rival) = strategies[..place].iter().find(|rival| rival.player == strategy.player) {
                let (name, first, second) = (&self.rules().info().players[rival.player], &rival.name, &strategy.name);
                return Err(Diagnostic::error(format!("`{first}` and `{second}` are both strategies of {name}")).into());
            }
            setting.assumed.retain(|earlier| earlier.player != strategy.player);
            setting.assumed.push(strategy.clone());
        }
        setting.past = setting.past.map(|past| past.assuming(strategies)).transpose()?;
        Ok(self.with_setting(setting))
    }

    /// The mean of a quantity over the positions that the player confuses with this one, unless none has any weight.
    pub(crate) fn expectation(
        &self,
        player: Player,
        quantity: &Arc<dyn Quantity>,
        at: &[u64],
    ) -> Result<Option<Rational>> {
        if self.rules().info().information == Information::Perfect {
            return quantity.amount(at, self).map(Some);
        }
        let (memory, means) = (self.memory_of(player, at)?, &self.model.dynamics.chances.means);
        let class = || Result::<_>::Ok(vec![self.partition(player)?[self.number(at)? as usize].into()]);
        let key = (player, memory.clone().map_or_else(class, Ok)?, Arc::as_ptr(quantity).cast::<()>() as usize);
        if let Some((_, known)) = means.lock().get(&key) {
            return Ok(known.clone());
        }
        let weighted = match memory {
            Some(memory) => self.recollect(player, at, &memory)?,
            None => {
                let (graph, members) = (self.graph()?, self.distribution(player, self.number(at)?)?);
                members.into_iter().map(|(member, chance)| (graph.state(member).to_vec(), chance)).collect()
            }
        };
        let mut sum = Rational::ZERO;
        for (state, weight) in &weighted {
            sum += weight * quantity.amount(state, self).map_err(|error| placed(error, state))?;
        }
        let mean = (!weighted.is_empty()).then(|| sum / total(weighted.iter().map(|(_, weight)| weight)));
        means.lock().insert(key, (quantity.clone(), mean.clone()));
        Ok(mean)
    }

    pub(super) fn chance_in_class(&self, player: Player, position: Position) -> Result<Rational> {
        let own = self.distribution(player, position)?.into_iter().find(|(member, _)| *member == position);
        Ok(own.map_or(Rational::ZERO, |(_, chance)| chance))
    }

    fn class_of(&self, player: Player, position: Position) -> Result<Vec<Position>> {
        self.kept_arrows(&Link::Relation(Relation::Alike(player)))?.sure.targets(position, false, self.limits())
    }

    /// The members of a class that have some probability, with that probability.
    fn distribution(&self, player: Player, position: Position) -> Result<Vec<(Position, Rational)>> {
        let (class, mut weighted) = (self.class_of(player, position)?, Vec::new());
        for &member in &class {
            self.limits().check()?;
            let mut weight = self.setting().minds.weight(player, member);
            if !self.is_model() && class.len() > 1 {
                let original = self.original();
                weight *= original.reach(original.number(self.graph()?.state(member))?)?;
            }
            weighted.extend((!weight.is_zero()).then_some((member, weight)));
        }
        let total = total(weighted.iter().map(|(_, weight)| weight));
        Ok(weighted.into_iter().map(|(member, weight)| (member, weight / &total)).collect())
    }

    /// `observe`: each weight is multiplied by the sample's chance there, in the classes that find it possible.
    pub(super) fn conditioned(&self, sample: &dyn Quantity) -> Result<ModelChecker> {
        let (graph, minds) = (self.graph()?, &self.setting().minds);
        let (likelihoods, faulty) = self.wherever_possible(|state| sample.amount(state, self))?;
        let likelihoods: Vec<_> = likelihoods.into_iter().map(Option::unwrap_or_default).collect();
        let reweighted = |player: Player| {
            let (classes, mut means) = (self.partition(player)?, FxHashMap::default());
            let weight = |position: Position| {
                let class = classes[position as usize];
                if let std::collections::hash_map::Entry::Vacant(free) = means.entry(class) {
                    let members = self.distribution(player, position)?.into_iter();
                    let terms: Vec<_> = members.map(|(at, chance)| chance * &likelihoods[at as usize]).collect();
                    free.insert(total(&terms));
                }
                let (old, mean) = (minds.weight(player, position), &means[&class]);
                Ok(if mean.is_zero() { old } else { old * &likelihoods[position as usize] / mean })
            };
            graph.positions().map(weight).collect::<Result<_>>().map(Some)
        };
        let minds = Minds { weights: self.players().map(reweighted).collect::<Result<_>>()?, ..minds.clone() };
        self.doubting(self.with_minds(minds), faulty, |_| true)
    }

    /// The chance that play passes through a position.
    fn reach(&self, position: Position) -> Result<Rational> {
        self.bottom_up("an expectation")?;
        let (predecessors, reach) = (self.graph()?.predecessors(self.limits())?, &self.model.dynamics.chances.reach);
        let known = |position: Position| reach.lock().get(&position).cloned();
        let mut pending = vec![position];
        while let Some(&last) = pending.last() {
            self.limits().check()?;
            let (sources, waiting) = (predecessors.of(last), pending.len());
            pending.extend(sources.iter().filter(|source| !reach.lock().contains_key(source)));
            if pending.len() > waiting {
                continue;
            }
            let mut sum = if sources.is_empty() { Rational::ONE } else { Rational::ZERO };
            for source in sources.chunk_by(|left, right| left == right).map(|same| same[0]) {
                if let Some(before) = known(source).filter(|before| !before.is_zero()) {
                    sum += before * total(self.assumed_odds(source)?.iter().filter(|it| it.0 == last).map(|it| &it.1));
                }
            }
            reach.lock().insert(last, sum);
            pending.pop();
        }
        Ok(known(position).unwrap_or_default())
    }

    fn assumed_odds(&self, position: Position) -> Result<Odds> {
        let table = &self.model.dynamics.chances.odds;
        if let Some(known) = table.lock().get(&position).cloned() {
            let circle = |place| format!("the assumed odds at {place} depend on an expectation that depends on them");
            return known.ok_or_else(|| self.trouble_at(position, circle));
        }
        table.lock().insert(position, None);
        let odds = self.odds(position, &self.setting().assumed);
        match &odds {
            Ok(odds) => table.lock().insert(position, Some(odds.clone())),
            Err(_) => table.lock().remove(&position),
        };
        odds
    }

    pub(super) fn odds(&self, position: Position, strategies: &[Strategy]) -> Result<Odds> {
        let (steps, targets) = self.branches(position)?;
        Ok(targets.into_iter().zip(self.chances(self.graph()?.state(position), &steps, strategies)?).collect())
    }

    /// The chance of each step from a state. A player without a strategy here chooses uniformly.
    pub(super) fn chances(&self, state: &[u64], steps: &Steps, strategies: &[Strategy]) -> Result<Vec<Rational>> {
        let mixtures = steps.turn.actors().map(|actor| self.mixture(state, actor, strategies));
        let mixtures = mixtures.collect::<Result<Vec<_>>>()?;
        let chance = |step: &[Move]| {
            let parts =
                step.iter().zip(&mixtures).map(|(made, mixture)| mixture.get(made).unwrap_or(&Rational::ZERO).clone());
            parts.fold(Rational::ONE, |product, part| product * part)
        };
        Ok(steps.iter().map(|(step, _)| chance(step)).collect())
    }

    fn mixture(&self, state: &[u64], actor: Actor, strategies: &[Strategy]) -> Result<FxHashMap<Move, Rational>> {
        let (game, mut offers) = (self.rules(), Vec::new());
        if let Some(strategy) = strategies.iter().find(|strategy| Actor::Player(strategy.player) == actor) {
            self.list_offers(strategy, state, &mut offers)?;
            if offers.is_empty() {
                return Err(placed(Diagnostic::error(format!("`{}` offers no move", strategy.name)).into(), state));
            }
            return Ok(offers.into_iter().collect());
        }
        let mut moves = Vec::new();
        game.moves(state, actor, &mut moves)?;
        for made in moves {
            offers.push((made, if actor == Actor::Chance { game.weight(state, made)? } else { Rational::ONE }));
        }
        let total = total(offers.iter().map(|(_, weight)| weight));
        Ok(offers.into_iter().map(|(made, weight)| (made, weight / &total)).collect())
    }
}
