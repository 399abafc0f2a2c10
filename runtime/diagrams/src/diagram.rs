//! Sets of assignments, and the operations on them.

use std::ops::Not;

use ludex_game::Result;

use crate::kernel::{Node, Replacements};
use crate::{Assignment, Table};

/// A bit of the state, by its place in the order of the diagrams. Variable `v` is tested at level `2v`, and its value
/// after a step at level `2v + 1`.
pub type Variable = u32;

/// A set of assignments, or equally a condition on them. Equal sets are equal diagrams, and comparing them is instant.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Diagram {
    Constant(bool),
    Inner(Node),
}

/// Conditions to be put in the place of some levels, all at once.
pub struct Substitution(Option<Replacements>);

impl Substitution {
    pub(crate) fn of_levels(pairs: impl IntoIterator<Item = (u32, Diagram)>) -> Substitution {
        let pairs = Vec::from_iter(pairs);
        Substitution((!pairs.is_empty()).then(|| Replacements::new(pairs)))
    }
}

impl From<bool> for Diagram {
    fn from(truth: bool) -> Diagram {
        Diagram::Constant(truth)
    }
}

impl Not for &Diagram {
    type Output = Diagram;

    fn not(self) -> Diagram {
        match self {
            Diagram::Constant(truth) => Diagram::Constant(!truth),
            Diagram::Inner(node) => node.not(),
        }
    }
}

impl Not for Diagram {
    type Output = Diagram;

    fn not(self) -> Diagram {
        !&self
    }
}

impl Diagram {
    pub const EMPTY: Diagram = Diagram::Constant(false);
    pub const FULL: Diagram = Diagram::Constant(true);

    pub fn is_empty(&self) -> bool {
        matches!(self, Diagram::Constant(false))
    }

    pub fn is_full(&self) -> bool {
        matches!(self, Diagram::Constant(true))
    }

    pub fn negated_if(&self, negate: bool) -> Diagram {
        if negate { !self } else { self.clone() }
    }

    pub fn and(&self, other: &Diagram) -> Result<Diagram> {
        match (self, other) {
            (Diagram::Inner(left), Diagram::Inner(right)) => left.and(right),
            (Diagram::Constant(true), only) | (only, Diagram::Constant(true)) => Ok(only.clone()),
            _ => Ok(Diagram::EMPTY),
        }
    }

    pub fn or(&self, other: &Diagram) -> Result<Diagram> {
        self.choose(&Diagram::FULL, other)
    }

    pub fn without(&self, other: &Diagram) -> Result<Diagram> {
        self.and(&!other)
    }

    pub fn xor(&self, other: &Diagram) -> Result<Diagram> {
        self.choose(&!other, other)
    }

    pub fn iff(&self, other: &Diagram) -> Result<Diagram> {
        self.choose(other, &!other)
    }

    pub fn meets(&self, other: &Diagram) -> Result<bool> {
        Ok(!self.and(other)?.is_empty())
    }

    /// Adds another set to this one.
    pub fn add(&mut self, other: &Diagram) -> Result<()> {
        self.or(other).map(|union| *self = union)
    }

    /// `then` inside this set, and `otherwise` outside it.
    pub fn choose(&self, then: &Diagram, otherwise: &Diagram) -> Result<Diagram> {
        match (self, then, otherwise) {
            (Diagram::Constant(truth), ..) => Ok(if *truth { then } else { otherwise }.clone()),
            _ if then == otherwise => Ok(then.clone()),
            (_, Diagram::Constant(truth), Diagram::Constant(_)) => Ok(self.negated_if(!truth)),
            (Diagram::Inner(node), ..) => node.choose(then, otherwise),
        }
    }

    pub fn all(parts: impl IntoIterator<Item = Diagram>) -> Result<Diagram> {
        Diagram::deepest_first(parts).iter().try_fold(Diagram::FULL, |whole, part| whole.and(part))
    }

    pub fn any(parts: impl IntoIterator<Item = Diagram>) -> Result<Diagram> {
        Diagram::deepest_first(parts).iter().try_fold(Diagram::EMPTY, |whole, part| whole.or(part))
    }

    /// The order in which to combine many diagrams. Each then goes on top of the result so far, which is not rebuilt.
    pub fn deepest_first(parts: impl IntoIterator<Item = Diagram>) -> Vec<Diagram> {
        let mut parts = Vec::from_iter(parts);
        if parts.len() > 2 {
            let level = |part: &Diagram| if let Diagram::Inner(node) = part { node.level() } else { u32::MAX };
            parts.sort_by_cached_key(|part| std::cmp::Reverse(level(part)));
        }
        parts
    }

    /// Where some values of the `variables`, which are given as their conjunction, lie in both sets.
    pub fn and_exists(&self, other: &Diagram, variables: &Diagram) -> Result<Diagram> {
        match (self, other, variables) {
            (Diagram::Inner(node), other, Diagram::Inner(variables))
            | (other, Diagram::Inner(node), Diagram::Inner(variables)) => node.and_exists(other, variables),
            _ => self.and(other),
        }
    }

    pub fn substitute(&self, substitution: &Substitution) -> Result<Diagram> {
        match (self, &substitution.0) {
            (Diagram::Inner(node), Some(replacements)) => node.substitute(replacements),
            _ => Ok(self.clone()),
        }
    }

    pub fn contains(&self, assignment: &Assignment) -> bool {
        match self {
            Diagram::Constant(truth) => *truth,
            Diagram::Inner(node) => node.evaluate(&|level| assignment[level as usize / 2]),
        }
    }

    pub fn table(&self) -> Result<Table> {
        match self {
            Diagram::Constant(truth) => Ok(Table::constant(*truth)),
            Diagram::Inner(node) => node.table(),
        }
    }
}

/// Where a condition holds, and where it fails to evaluate. No position is in both.
#[derive(Clone, PartialEq)]
pub struct Judged {
    pub holds: Diagram,
    pub fails: Diagram,
}

impl From<Diagram> for Judged {
    fn from(holds: Diagram) -> Judged {
        Judged { holds, fails: Diagram::EMPTY }
    }
}

impl Judged {
    /// From where it surely holds, and where it holds or fails.
    pub fn between(sure: Diagram, possible: &Diagram) -> Result<Judged> {
        Ok(Judged { fails: possible.without(&sure)?, holds: sure })
    }

    /// It holds in the set, except where it fails.
    pub fn unless(holds: Diagram, fails: &Diagram) -> Result<Judged> {
        Ok(Judged { holds: holds.without(fails)?, fails: fails.clone() })
    }

    pub fn possible(&self) -> Result<Diagram> {
        self.holds.or(&self.fails)
    }

    pub fn negated_if(self, negate: bool) -> Result<Judged> {
        Ok(if negate { Judged { holds: !self.possible()?, fails: self.fails } } else { self })
    }

    /// The disjunction in Kleene's logic, where a failure counts only if the other side does not hold.
    pub fn or(&self, other: &Judged) -> Result<Judged> {
        Judged::between(self.holds.or(&other.holds)?, &self.fails.or(&other.fails)?)
    }

    /// The conjunction in that logic.
    pub fn and(&self, other: &Judged) -> Result<Judged> {
        let holds = self.holds.and(&other.holds)?;
        if self.fails.is_empty() && other.fails.is_empty() {
            return Ok(holds.into());
        }
        Judged::between(holds, &self.possible()?.and(&other.possible()?)?)
    }

    /// The result of a monotone operation on the condition.
    pub fn map(&self, operation: impl Fn(&Diagram) -> Result<Diagram>) -> Result<Judged> {
        let sure = operation(&self.holds)?;
        if self.fails.is_empty() { Ok(sure.into()) } else { Judged::between(sure, &operation(&self.possible()?)?) }
    }
}
