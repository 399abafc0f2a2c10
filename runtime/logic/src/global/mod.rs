//! The engine that solves a system at every position at once.

mod accessibility;
mod alternation;
mod arrows;
mod explicit;
mod sets;
mod sweep;
mod worklist;

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use ludex_game::Result;
use ludex_game::formula::Verdict;
use ludex_game::graph::{Graph, Position};

use crate::ModelChecker;
use crate::system::{EquationSystem, Unknown};
use explicit::ExplicitSets;

pub use accessibility::{CachedArrows, StepTable, coalition_choices};
pub(crate) use accessibility::{arrows_of, cached_arrows};
pub use arrows::Arrows;
pub(crate) use sets::{Rule, Sets, solve};

/// The set of the numbers below `length` that pass a test.
pub fn select(length: usize, test: impl Fn(usize) -> bool) -> FixedBitSet {
    const WORD: usize = usize::BITS as usize;
    let word = |first: usize| {
        (first..length.min(first + WORD)).fold(0, |bits, at| bits | usize::from(test(at)) << (at - first))
    };
    FixedBitSet::with_capacity_and_blocks(length, (0..length).step_by(WORD).map(word))
}

/// A set or relation that faults make uncertain: what it surely contains, and what it may contain.
#[derive(PartialEq)]
pub struct FaultBounds<T> {
    pub sure: Arc<T>,
    pub possible: Arc<T>,
}

impl<T> Clone for FaultBounds<T> {
    fn clone(&self) -> FaultBounds<T> {
        FaultBounds { sure: self.sure.clone(), possible: self.possible.clone() }
    }
}

impl<T> FaultBounds<T> {
    pub fn exact(value: T) -> FaultBounds<T> {
        let sure = Arc::new(value);
        FaultBounds { possible: sure.clone(), sure }
    }

    pub fn is_exact(&self) -> bool {
        Arc::ptr_eq(&self.sure, &self.possible)
    }

    fn pick(&self, optimistic: bool) -> &Arc<T> {
        if optimistic { &self.possible } else { &self.sure }
    }
}

impl FaultBounds<FixedBitSet> {
    pub fn of(sure: FixedBitSet, possible: FixedBitSet) -> FaultBounds<FixedBitSet> {
        if sure == possible {
            FaultBounds::exact(sure)
        } else {
            FaultBounds { sure: sure.into(), possible: possible.into() }
        }
    }

    pub fn verdict(&self, position: Position) -> Verdict {
        match (self.sure.contains(position as usize), self.possible.contains(position as usize)) {
            (true, _) => Verdict::True,
            (false, true) => Verdict::Fault,
            (false, false) => Verdict::False,
        }
    }
}

/// The value of each of a system's equations at every position.
pub struct GlobalSolution {
    graph: Arc<Graph>,
    values: Vec<FaultBounds<FixedBitSet>>,
}

impl GlobalSolution {
    pub fn of(checker: &ModelChecker, system: &EquationSystem) -> Result<GlobalSolution> {
        let graph = checker.graph()?.clone();
        checker.limits().allow(system.len().saturating_mul(graph.len() / 8))?;
        let values = sets::solve(&ExplicitSets { checker, positions: graph.len() }, system, checker.limits())?;
        Ok(GlobalSolution { graph, values })
    }

    pub fn value(&self, unknown: Unknown) -> FaultBounds<FixedBitSet> {
        self.values[unknown as usize].clone()
    }
}

/// A solution of a system, which can lead the local engine straight to a proof.
pub trait Guide: Send + Sync {
    /// Nothing is known of a state that no play reaches.
    fn verdict(&self, unknown: Unknown, position: &[u64]) -> Option<Verdict>;
}

impl Guide for GlobalSolution {
    fn verdict(&self, unknown: Unknown, position: &[u64]) -> Option<Verdict> {
        Some(self.values[unknown as usize].verdict(self.graph.find(position)?))
    }
}
