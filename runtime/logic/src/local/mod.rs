//! The engine that starts from one position, and explores only as far as the answer needs.

mod descent;
mod evaluation;
mod proof;

use std::collections::VecDeque;
use std::sync::Arc;

use ludex_diagnostic::Diagnostic;
use ludex_game::formula::Verdict;
use ludex_game::{Error, Result};
use rustc_hash::{FxHashMap, FxHashSet};

use descent::Descent;
pub use evaluation::Claim;
use evaluation::{Evaluation, Opening};
pub use proof::{Proof, Sequel};

use crate::ModelChecker;
use crate::global::Solution;
use crate::system::System;

/// A search goes two ways by turns: as deep as it must, which ends soon when any line of play will do, and to growing
/// depths, which finds a short proof that lies beside a huge subtree.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    DeepFirst,
    /// For a proof that someone will read.
    ShallowFirst,
}

/// Plays the evaluation game, and keeps every verdict that it reaches.
pub struct Search {
    game: Evaluation,
    solution: Option<Arc<Solution>>,
    /// The verdict to be proved, if the solution has given it. Claims with another are then not looked into.
    goal: Option<Verdict>,
    numbers: FxHashMap<Claim, u32>,
    records: Vec<Record>,
    work: usize,
    descents: u32,
}

struct Record {
    claim: Claim,
    status: Status,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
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

impl Search {
    pub fn new(checker: &ModelChecker, system: Arc<System>, solution: Option<Arc<Solution>>) -> Search {
        let game = Evaluation::new(system, checker.rules().info().words());
        Search { game, solution, goal: None, numbers: FxHashMap::default(), records: Vec::new(), work: 0, descents: 0 }
    }

    /// How many claims it has opened so far.
    pub fn work(&self) -> usize {
        self.work
    }

    /// The formula's verdict at the position, unless each way of searching takes more work than the allowance.
    pub fn advance(
        &mut self,
        checker: &ModelChecker,
        position: &[u64],
        allowance: usize,
        order: Order,
    ) -> Result<Option<Verdict>> {
        let root = self.game.root(position)?;
        let root = self.number(root);
        for deep in [order == Order::DeepFirst, order != Order::DeepFirst] {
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
    pub fn blame(&mut self, checker: &ModelChecker, position: &[u64]) -> Error {
        let untraced = |()| Diagnostic::error("an expression inside the formula fails").into();
        self.stumble(checker, position).map_or_else(|error| error, untraced)
    }

    fn stumble(&mut self, checker: &ModelChecker, position: &[u64]) -> Result<()> {
        let (mut pending, mut seen) = (VecDeque::from([self.game.root(position)?]), FxHashSet::default());
        while let Some(claim) = pending.pop_front() {
            checker.limits().check()?;
            let mut children = Vec::new();
            if let Opening::Failure(error) = self.game.open(checker, claim, &mut children)? {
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

    /// The verdict on a child of a claim whose own verdict is [`Verdict::Fault`], and so needed them all.
    fn verdict(&mut self, checker: &ModelChecker, claim: Claim) -> Result<Verdict> {
        if let Some(known) = self.solved(claim).or_else(|| self.settled(*self.numbers.get(&claim)?)) {
            return Ok(known);
        }
        let mut children = Vec::new();
        Ok(match self.game.open(checker, claim, &mut children)? {
            Opening::Truth(truth) => truth.into(),
            Opening::Failure(_) => Verdict::Fault,
            Opening::Choice { some } => {
                let verdicts: Vec<_> =
                    children.iter().map(|child| self.verdict(checker, *child)).collect::<Result<_>>()?;
                [some.into(), Verdict::Fault]
                    .into_iter()
                    .find(|found| verdicts.contains(found))
                    .unwrap_or((!some).into())
            }
        })
    }

    fn solved(&self, claim: Claim) -> Option<Verdict> {
        self.solution.as_ref()?.verdict(claim.whole()?, self.game.position(claim))
    }

    fn settled(&self, number: u32) -> Option<Verdict> {
        match self.records[number as usize].status {
            Status::Settled { verdict, .. } => Some(verdict),
            _ => None,
        }
    }

    fn number(&mut self, claim: Claim) -> u32 {
        *self.numbers.entry(claim).or_insert_with(|| {
            self.records.push(Record { claim, status: Status::Unseen });
            self.records.len() as u32 - 1
        })
    }
}
