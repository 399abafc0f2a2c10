//! The engine that starts from one position, and explores only as far as the answer needs.

mod claims;
mod descent;
mod proof;

use std::collections::VecDeque;
use std::sync::Arc;

use ludex_diagnostic::Diagnostic;
use ludex_game::formula::{Formula, Verdict};
use ludex_game::{Error, Result};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ModelChecker;
use crate::global::Guide;
use crate::system::EquationSystem;
use claims::{ClaimExpansion, ClaimGame};
use descent::Descent;

pub use claims::EquationClaim;
pub use proof::{Continuation, EvaluationProof};

/// Which of two searches goes first. Unbounded depth-first search ends soon when any line of play will do. Iterative
/// deepening finds a short proof that lies beside a huge subtree.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SearchOrder {
    DeepFirst,
    /// For a proof that someone will read.
    ShallowFirst,
}

/// Plays the evaluation game, and keeps every verdict that it reaches.
pub struct LocalSolver {
    game: ClaimGame,
    solution: Option<Arc<dyn Guide>>,
    /// The verdict to be proved. Claims that the global solution gives another verdict cannot help, and are not
    /// expanded.
    goal: Option<Verdict>,
    numbers: FxHashMap<EquationClaim, u32>,
    records: Vec<ClaimRecord>,
    work: u64,
    descents: u32,
}

struct ClaimRecord {
    claim: EquationClaim,
    status: ClaimStatus,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum ClaimStatus {
    Unseen,
    /// On the stack of the present descent, at this height.
    Open(u32),
    /// Left undecided by that descent, which could look this many steps further.
    Cut {
        descent: u32,
        depth: u32,
    },
    /// `choice` is the winner's move among the claim's children, if it is the winner who chooses.
    Settled {
        verdict: Verdict,
        choice: u32,
    },
}

impl LocalSolver {
    /// A solver that knows nothing yet. [`ModelChecker`] makes its own, and races it against the other engine.
    pub fn for_formula(checker: &ModelChecker, formula: &Formula) -> Result<LocalSolver> {
        Ok(LocalSolver::new(checker, Arc::new(EquationSystem::compile(formula, checker.limits())?), None))
    }

    pub(crate) fn new(
        checker: &ModelChecker,
        system: Arc<EquationSystem>,
        solution: Option<Arc<dyn Guide>>,
    ) -> LocalSolver {
        let game = ClaimGame::new(system, checker.rules().info().words());
        LocalSolver {
            game,
            solution,
            goal: None,
            numbers: FxHashMap::default(),
            records: Vec::new(),
            work: 0,
            descents: 0,
        }
    }

    /// How many claims it has expanded so far.
    pub fn work(&self) -> u64 {
        self.work
    }

    /// The formula's verdict at the position, unless each way of searching takes more work than the allowance.
    pub fn advance(
        &mut self,
        checker: &ModelChecker,
        position: &[u64],
        allowance: u64,
        order: SearchOrder,
    ) -> Result<Option<Verdict>> {
        let root = self.game.root(position)?;
        let root = self.number(root);
        for deep in [order == SearchOrder::DeepFirst, order != SearchOrder::DeepFirst] {
            let stop = self.work.saturating_add(allowance);
            let mut depth = if deep { u32::MAX } else { 1 };
            while self.work < stop && self.settled(root).is_none() {
                Descent::run(self, checker, root, depth, stop)?;
                depth = depth.saturating_add(1 + depth / 8);
            }
        }
        Ok(self.settled(root))
    }

    /// The nearest failure on which the formula depends, at a position where its verdict is [`Verdict::Fault`].
    pub fn cause_of_fault(&mut self, checker: &ModelChecker, position: &[u64]) -> Error {
        let untraced = |()| Diagnostic::error("an expression inside the formula fails").into();
        self.raise_nearest_fault(checker, position).map_or_else(|error| error, untraced)
    }

    fn raise_nearest_fault(&mut self, checker: &ModelChecker, position: &[u64]) -> Result<()> {
        let mut pending = VecDeque::from([self.game.root(position)?]);
        let mut seen = FxHashSet::default();
        while let Some(claim) = pending.pop_front() {
            checker.limits().check()?;
            let mut children = Vec::new();
            if let ClaimExpansion::Failure(error) = self.game.expand(checker, claim, &mut children)? {
                return Err(error);
            }
            for child in children {
                if seen.insert(child) && self.verdict(checker, child)? == Verdict::Fault {
                    pending.push_back(child);
                }
            }
        }
        Ok(())
    }

    /// The verdict on a child of a faulty claim. No child decided that claim, so all of them have been evaluated.
    fn verdict(&mut self, checker: &ModelChecker, claim: EquationClaim) -> Result<Verdict> {
        if let Some(known) = self.solved(claim).or_else(|| self.settled(*self.numbers.get(&claim)?)) {
            return Ok(known);
        }
        let mut children = Vec::new();
        Ok(match self.game.expand(checker, claim, &mut children)? {
            ClaimExpansion::Truth(truth) => truth.into(),
            ClaimExpansion::Failure(_) => Verdict::Fault,
            ClaimExpansion::Choice { existential } => {
                let verdicts: Vec<_> =
                    children.iter().map(|child| self.verdict(checker, *child)).collect::<Result<_>>()?;
                [existential.into(), Verdict::Fault]
                    .into_iter()
                    .find(|found| verdicts.contains(found))
                    .unwrap_or((!existential).into())
            }
        })
    }

    fn solved(&self, claim: EquationClaim) -> Option<Verdict> {
        self.solution.as_ref()?.verdict(claim.whole()?, self.game.position(claim))
    }

    fn settled(&self, number: u32) -> Option<Verdict> {
        match self.records[number as usize].status {
            ClaimStatus::Settled { verdict, .. } => Some(verdict),
            _ => None,
        }
    }

    fn number(&mut self, claim: EquationClaim) -> u32 {
        *self.numbers.entry(claim).or_insert_with(|| {
            self.records.push(ClaimRecord { claim, status: ClaimStatus::Unseen });
            self.records.len() as u32 - 1
        })
    }
}
