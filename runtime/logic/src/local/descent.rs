//! One depth-first descent through the evaluation game.
//!
//! A claim is settled as soon as one child decides it. Claims that wait on each other are gathered by Tarjan's method,
//! and settled together as a parity game.

use std::ops::Range;

use ludex_game::Result;
use ludex_game::formula::{Parity, ParityGame, Verdict, Vertex};
use ludex_parity::ParitySolution;

use super::claims::ClaimExpansion;
use super::{ClaimStatus, EquationClaim, LocalSolver};
use crate::ModelChecker;

/// A claim whose component is not finished.
struct StackEntry {
    record: u32,
    existential: bool,
    /// How many more steps may be looked at.
    depth: u32,
    /// Its range of [`Descent::children`], and the first that has not been looked at.
    children: Range<u32>,
    next: u32,
    /// The lowest height on the stack that it is known to lead back to.
    low: u32,
}

pub struct Descent<'a> {
    search: &'a mut LocalSolver,
    checker: &'a ModelChecker,
    stack: Vec<StackEntry>,
    /// The heights of the entries on the way from the root.
    path: Vec<u32>,
    children: Vec<u32>,
    scratch: Vec<EquationClaim>,
}

impl Descent<'_> {
    /// Looks `depth` steps ahead of the root, and gives up when the search's work comes to `stop`.
    pub fn run(search: &mut LocalSolver, checker: &ModelChecker, root: u32, depth: u32, stop: u64) -> Result<()> {
        search.descents += 1;

        let mut descent =
            Descent { search, checker, stack: Vec::new(), path: Vec::new(), children: Vec::new(), scratch: Vec::new() };
        let result = descent.explore(root, depth, stop);
        for entry in &descent.stack {
            let status = &mut descent.search.records[entry.record as usize].status;
            if let ClaimStatus::Open(_) = status {
                *status = ClaimStatus::Unseen;
            }
        }
        result
    }

    fn explore(&mut self, root: u32, depth: u32, stop: u64) -> Result<()> {
        self.enter(root, depth)?;
        while let Some(&height) = self.path.last() {
            let entry = &self.stack[height as usize];
            if entry.next == entry.children.end {
                self.leave(height)?;
                continue;
            }
            let record = entry.record;
            let child = self.children[entry.next as usize];
            let choice = entry.next - entry.children.start;
            let steps =
                self.search.game.is_modal(self.search.records[record as usize].claim) && entry.depth != u32::MAX;
            let depth = entry.depth - u32::from(steps);
            let status = self.status(child);
            let entry = &mut self.stack[height as usize];
            match status {
                ClaimStatus::Settled { verdict, .. } if verdict == entry.existential.into() => {
                    entry.next = entry.children.end;
                    self.set(record, ClaimStatus::Settled { verdict, choice });
                }
                ClaimStatus::Settled { .. } => entry.next += 1,
                ClaimStatus::Cut { descent, depth: seen } if descent == self.search.descents && seen >= depth => {
                    entry.next += 1
                }
                ClaimStatus::Open(below) => (entry.next, entry.low) = (entry.next + 1, entry.low.min(below)),
                _ if self.search.work >= stop => break,
                _ => self.enter(child, depth)?,
            }
        }
        Ok(())
    }

    fn enter(&mut self, record: u32, depth: u32) -> Result<()> {
        self.checker.limits().check()?;
        self.search.work += 1;
        let claim = self.search.records[record as usize].claim;
        let against_goal =
            self.search.goal.and_then(|goal| self.search.solved(claim).filter(|verdict| *verdict != goal));
        self.scratch.clear();
        let status = match against_goal {
            Some(verdict) => ClaimStatus::Settled { verdict, choice: 0 },
            None if depth == 0 && self.search.game.is_modal(claim) => {
                ClaimStatus::Cut { descent: self.search.descents, depth }
            }
            None => match self.search.game.expand(self.checker, claim, &mut self.scratch)? {
                ClaimExpansion::Truth(truth) => ClaimStatus::Settled { verdict: truth.into(), choice: 0 },
                ClaimExpansion::Failure(_) => ClaimStatus::Settled { verdict: Verdict::Fault, choice: 0 },
                ClaimExpansion::Choice { existential } => self.push(record, existential, depth),
            },
        };
        self.set(record, status);
        Ok(())
    }

    /// Puts a claim on the stack, unless a child that is settled already decides it.
    fn push(&mut self, record: u32, existential: bool, depth: u32) -> ClaimStatus {
        let height = self.stack.len() as u32;
        let first = self.children.len();
        self.children.extend(self.scratch.iter().map(|child| self.search.number(*child)));
        let decides = |child: &u32| self.search.settled(*child) == Some(existential.into());
        if let Some(choice) = self.children[first..].iter().position(decides) {
            self.children.truncate(first);
            return ClaimStatus::Settled { verdict: existential.into(), choice: choice as u32 };
        }
        let children = first as u32..self.children.len() as u32;
        self.stack.push(StackEntry { record, existential, depth, children, next: first as u32, low: height });
        self.path.push(height);
        ClaimStatus::Open(height)
    }

    fn leave(&mut self, height: u32) -> Result<()> {
        self.path.pop();
        let entry = &self.stack[height as usize];
        let record = entry.record;
        let low = entry.low;
        let first_child = entry.children.start;
        if let ClaimStatus::Open(_) = self.status(record) {
            self.set(record, self.conclusion(entry).unwrap_or(ClaimStatus::Open(height)));
        }
        if low == height {
            self.close(height as usize)?;
            self.stack.truncate(height as usize);
            self.children.truncate(first_child as usize);
        } else if let Some(&parent) = self.path.last() {
            let parent = &mut self.stack[parent as usize];
            parent.low = parent.low.min(low);
        }
        Ok(())
    }

    /// What follows for a claim from its children, if none of them is still open.
    fn conclusion(&self, entry: &StackEntry) -> Option<ClaimStatus> {
        let mut verdict = Verdict::from(!entry.existential);
        let mut cut = false;
        for (choice, child) in (0..).zip(self.children_of(entry)) {
            match self.status(*child) {
                ClaimStatus::Settled { verdict, .. } if verdict == entry.existential.into() => {
                    return Some(ClaimStatus::Settled { verdict, choice });
                }
                ClaimStatus::Settled { verdict: Verdict::Fault, .. } => verdict = Verdict::Fault,
                ClaimStatus::Settled { .. } => {}
                ClaimStatus::Open(_) => return None,
                ClaimStatus::Cut { .. } | ClaimStatus::Unseen => cut = true,
            }
        }
        Some(if cut { self.cut(entry) } else { ClaimStatus::Settled { verdict, choice: 0 } })
    }

    /// Settles the open claims of the component that starts at this height.
    fn close(&mut self, base: usize) -> Result<()> {
        let component = &self.stack[base..];
        let is_open = |entry: &&StackEntry| matches!(self.status(entry.record), ClaimStatus::Open(_));
        if !component.iter().any(|entry| is_open(&entry)) {
            return Ok(());
        }
        let outside = || component.iter().filter(is_open).flat_map(|entry| self.children_of(entry));
        let cut = outside().any(|child| matches!(self.status(*child), ClaimStatus::Cut { .. } | ClaimStatus::Unseen));
        let is_uncertain = cut || outside().any(|child| self.search.settled(*child) == Some(Verdict::Fault));
        let pessimistic = ParitySolution::unverified(&self.parity_game(base, false), self.checker.limits())?;
        let optimistic =
            is_uncertain.then(|| ParitySolution::unverified(&self.parity_game(base, true), self.checker.limits()));
        let optimistic = optimistic.transpose()?;
        let conclude = |(vertex, entry): (Vertex, &StackEntry)| {
            let (solution, truth) = match (&pessimistic, optimistic.as_ref().unwrap_or(&pessimistic)) {
                (pessimistic, _) if pessimistic.winner(vertex) == Parity::Even => (pessimistic, true),
                (_, optimistic) if optimistic.winner(vertex) == Parity::Odd => (optimistic, false),
                _ if cut => return (entry.record, self.cut(entry)),
                _ => return (entry.record, ClaimStatus::Settled { verdict: Verdict::Fault, choice: 0 }),
            };
            let chosen = |child: &u32| Some(self.vertex(*child, base, !truth)) == solution.winning_move(vertex);
            let choice = self.children_of(entry).iter().position(chosen).unwrap_or(0) as u32;
            (entry.record, ClaimStatus::Settled { verdict: truth.into(), choice })
        };
        let conclusions: Vec<_> = (2..).zip(component).filter(|(_, entry)| is_open(entry)).map(conclude).collect();
        conclusions.into_iter().for_each(|(record, status)| self.set(record, status));
        Ok(())
    }

    /// The parity game of a component, in which Even wants the claims true. Vertex 0 stands for false children and
    /// vertex 1 for true ones. Undecided and faulty children count as true just if `optimistic`.
    fn parity_game(&self, base: usize, optimistic: bool) -> ParityGame {
        let mut game = ParityGame::default();
        game.push(0, Parity::Even, []);
        game.push(0, Parity::Odd, []);
        for entry in &self.stack[base..] {
            let record = &self.search.records[entry.record as usize];
            let children = if let ClaimStatus::Open(_) = record.status { self.children_of(entry) } else { &[] };
            let priority = self.search.game.priority(record.claim);
            let owner = if entry.existential { Parity::Even } else { Parity::Odd };
            game.push(priority, owner, children.iter().map(|child| self.vertex(*child, base, optimistic)));
        }
        game
    }

    fn vertex(&self, record: u32, base: usize, optimistic: bool) -> Vertex {
        match self.status(record) {
            ClaimStatus::Open(height) => 2 + height - base as u32,
            ClaimStatus::Settled { verdict: Verdict::True, .. } => 1,
            ClaimStatus::Settled { verdict: Verdict::False, .. } => 0,
            _ => optimistic.into(),
        }
    }

    fn children_of(&self, entry: &StackEntry) -> &[u32] {
        &self.children[entry.children.start as usize..entry.children.end as usize]
    }

    fn cut(&self, entry: &StackEntry) -> ClaimStatus {
        ClaimStatus::Cut { descent: self.search.descents, depth: entry.depth }
    }

    fn status(&self, record: u32) -> ClaimStatus {
        self.search.records[record as usize].status
    }

    fn set(&mut self, record: u32, status: ClaimStatus) {
        self.search.records[record as usize].status = status;
    }
}
