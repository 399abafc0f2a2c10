//! The models that single updates lead to.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use ludex_game::formula::{Formula, Observable, Program, Quantity};
use ludex_game::graph::Position;
use ludex_game::{Player, Result};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::{Minds, Setting, ranks_of};
use crate::ModelChecker;
use crate::atoms::placed;

/// How many updated models a model keeps.
const MOST_KEPT: usize = 1 << 10;

/// An update's address and the value that it told.
type Occasion = (usize, Vec<u64>);

/// The program keeps its address from being used again.
#[derive(Default)]
pub struct Made(Mutex<FxHashMap<Occasion, (Program, ModelChecker)>>);

impl ModelChecker {
    /// A formula with an update is judged at position after position, so the updated model is made once.
    pub(super) fn kept(
        &self,
        update: &Program,
        told: &[u64],
        make: impl FnOnce() -> Result<ModelChecker>,
    ) -> Result<ModelChecker> {
        let (made, key) = (&self.memory(true).updates.0, (update.address(), told.to_vec()));
        if let Some((_, known)) = made.lock().get(&key) {
            return Ok(known.clone());
        }
        let checker = make()?;
        let mut made = made.lock();
        if made.len() == MOST_KEPT {
            made.clear();
        }
        made.insert(key, (update.clone(), checker.clone()));
        Ok(checker)
    }

    /// The positions that satisfy a formula, and those where it fails.
    fn sorted_by(&self, formula: &Formula) -> Result<(Arc<FixedBitSet>, Vec<Position>)> {
        let extension = self.extension(formula)?;
        let faulty = extension.possible.difference(&extension.sure).map(|position| position as Position).collect();
        Ok((extension.sure, faulty))
    }

    /// The formula must hold somewhere.
    pub(super) fn announced(&self, formula: &Formula) -> Result<ModelChecker> {
        let (kept, faulty) = self.sorted_by(formula)?;
        let new = self.restricted(&kept.ones().map(|kept| kept as Position).collect::<Vec<_>>())?;
        self.doubting(new, faulty, |position| kept[position])
    }

    pub(super) fn observed_value(&self, expression: &dyn Observable, position: &[u64]) -> Result<Vec<u64>> {
        let mut value = Vec::new();
        expression.observe(position, self, &mut value).map_err(|error| placed(error, position))?;
        Ok(value)
    }

    /// The expression must have this value somewhere.
    pub(super) fn told(&self, expression: &dyn Observable, value: &[u64]) -> Result<ModelChecker> {
        let (agrees, faulty) = self.wherever_possible(|at| Ok(self.observed_value(expression, at)? == value))?;
        let stays = |position: usize| agrees[position] == Some(true);
        let kept: Vec<_> = self.graph()?.positions().filter(|position| stays(*position as usize)).collect();
        self.doubting(self.restricted(&kept)?, faulty, stays)
    }

    /// Raises all the positions that satisfy the formula, or else only the most plausible of them in each class.
    pub(super) fn upgraded(&self, formula: &Formula, all: bool) -> Result<ModelChecker> {
        let (graph, minds, (favoured, faulty)) = (self.graph()?, &self.setting().minds, self.sorted_by(formula)?);
        let reranked = |player: Player| {
            self.limits().check()?;
            let rank = |position: usize| minds.rank(player, position as Position);
            let keys: Vec<_> = if all {
                (0..graph.len()).map(|position| (favoured[position], rank(position))).collect()
            } else {
                let (classes, mut best) = (self.partition(player)?, vec![0; graph.len()]);
                for position in favoured.ones() {
                    best[classes[position] as usize] = rank(position).max(best[classes[position] as usize]);
                }
                let is_raised =
                    |position: usize| favoured[position] && rank(position) == best[classes[position] as usize];
                (0..graph.len())
                    .map(|position| if is_raised(position) { (true, 0) } else { (false, rank(position)) })
                    .collect()
            };
            Ok(ranks_of(&keys))
        };
        let minds = Minds { ranks: self.players().map(reranked).collect::<Result<_>>()?, ..minds.clone() };
        self.doubting(self.with_minds(minds), faulty, |_| true)
    }

    pub(super) fn rewarded(&self, player: Player, payoff: &dyn Quantity) -> Result<ModelChecker> {
        let graph = self.graph()?;
        self.repaid(player, |end| payoff.amount(graph.state(end), self).map_err(|it| placed(it, graph.state(end))))
    }

    pub(super) fn with_minds(&self, minds: Minds) -> ModelChecker {
        self.with_setting(Setting { minds, ..self.setting().clone() })
    }

    /// Whether two models that updates have made from one are the same in every way.
    pub fn is_same_model(&self, other: &ModelChecker) -> bool {
        let (one, another) = (self.setting(), other.setting());
        let unranked = |minds: &Minds| minds.ranks.iter().all(Option::is_none);
        Arc::ptr_eq(&self.model, &other.model)
            || self.known_graph().zip(other.known_graph()).is_some_and(|(own, its)| own.states() == its.states())
                && one.minds.classes == another.minds.classes
                && (one.minds.ranks == another.minds.ranks || unranked(&one.minds) && unranked(&another.minds))
                && one.minds.weights == another.minds.weights
                && one.payoffs == another.payoffs
    }
}
