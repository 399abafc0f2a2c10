//! Updates whose formula fails at some positions, as a comparison of cards does before the deal.
//!
//! Such a position does not satisfy the formula. The failure counts wherever moves and `alike` could lead to it.

use ludex_game::Result;
use ludex_game::formula::Update;
use ludex_game::graph::Position;
use rustc_hash::FxHashMap;

use crate::ModelChecker;
use crate::atoms::placed;
use crate::query::unless_faulty;

/// For positions of the model before an update, one that they can lead to and where the update fails.
pub type Doubts = FxHashMap<Position, Position>;

impl ModelChecker {
    /// A value for each position, and the positions that have none because it fails there.
    pub(super) fn wherever_possible<T>(
        &self,
        value: impl Fn(&[u64]) -> Result<T>,
    ) -> Result<(Vec<Option<T>>, Vec<Position>)> {
        let graph = self.graph()?;
        let at = |position| self.limits().check().and_then(|()| unless_faulty(value(graph.state(position))));
        let values = graph.positions().map(at).collect::<Result<Vec<_>>>()?;
        let faulty = graph.positions().filter(|position| values[*position as usize].is_none()).collect();
        Ok((values, faulty))
    }

    /// Notes in a new model which positions can lead to a faulty one, by way of those that stay.
    pub(super) fn doubting(
        &self,
        new: ModelChecker,
        mut faulty: Vec<Position>,
        stays: impl Fn(usize) -> bool,
    ) -> Result<ModelChecker> {
        if faulty.is_empty() {
            return Ok(new);
        }
        let (graph, mut members) = (self.graph()?, FxHashMap::<_, Vec<Position>>::default());
        let partitions = self.players().map(|player| self.partition(player)).collect::<Result<Vec<_>>>()?;
        let classes = |at: Position| partitions.iter().map(move |classes| classes[at as usize]).enumerate();
        for position in graph.positions() {
            self.limits().check()?;
            classes(position).for_each(|class| members.entry(class).or_default().push(position));
        }
        let predecessors = graph.predecessors(self.limits())?;
        let mut doubts: Doubts = faulty.iter().map(|position| (*position, *position)).collect();
        while let Some(position) = faulty.pop() {
            self.limits().check()?;
            let (culprit, alike) = (doubts[&position], classes(position).filter_map(|class| members.remove(&class)));
            for source in predecessors.of(position).iter().copied().chain(alike.flatten()) {
                if stays(source as usize) && !doubts.contains_key(&source) {
                    doubts.insert(source, culprit);
                    faulty.push(source);
                }
            }
        }
        new.model.dynamics.doubts.get_or_init(|| doubts);
        Ok(new)
    }

    /// Gives the update's failure, if that could matter at this position of the new model.
    pub(super) fn require_no_doubt(&self, update: &Update, new: &ModelChecker, position: &[u64]) -> Result<()> {
        let Some(doubts) = new.model.dynamics.doubts.get() else { return Ok(()) };
        let Some(culprit) = doubts.get(&self.number(position)?) else { return Ok(()) };
        let culprit = self.graph()?.state(*culprit);
        match update {
            Update::Announce(formula) | Update::Upgrade(formula) | Update::Suggest(formula) => {
                self.truth_at(formula, culprit).map(drop)
            }
            Update::Tell(expression) => self.observed_value(&**expression, culprit).map(drop),
            Update::Observe(sample) => sample.amount(culprit, self).map(drop).map_err(|error| placed(error, culprit)),
            _ => Ok(()),
        }
    }
}
