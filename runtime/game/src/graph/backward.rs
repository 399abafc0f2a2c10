//! The backward pass over a graph, on which each kind of backward induction is built.

use super::{Adjacency, Components, Position};
use crate::{Error, Limits, Result};

/// How many positions are visited between two reports of progress. A smaller graph reports none.
const REPORT_INTERVAL: usize = 256;

/// A strongly connected component.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Component<'a> {
    /// A position that play cannot return to.
    Single(Position),
    /// Positions that all lead to each other, in depth-first postorder. There may be just one, with a step to itself.
    Cycle(&'a [Position]),
}

impl Adjacency {
    /// Visits each component after all those that it leads to. It checks the limits and reports progress.
    pub fn backward_pass(&self, limits: &Limits, mut visit: impl FnMut(Component) -> Result<()>) -> Result<()> {
        let components = Components::of(self, limits)?;
        let is_large = self.len() >= REPORT_INTERVAL;
        let task = is_large.then(|| limits.begin("solving", "positions", Some(self.len() as u64)));
        let mut unreported = 0;
        for members in components.iter() {
            limits.check()?;
            visit(if self.is_cycle(members) { Component::Cycle(members) } else { Component::Single(members[0]) })?;
            unreported += members.len();
            if let Some(task) = task.as_ref().filter(|_| unreported >= REPORT_INTERVAL) {
                task.advance(std::mem::take(&mut unreported) as u64);
            }
        }
        Ok(())
    }

    /// Gives each position a value, from those of its successors in the order of its edges. `refuse` words the error
    /// for the positions of a cycle.
    pub fn backward_values<V: Default>(
        &self,
        limits: &Limits,
        mut value_at: impl FnMut(Position, &[&V]) -> Result<V>,
        refuse: impl Fn(&[Position]) -> Error,
    ) -> Result<Vec<V>> {
        let mut values: Vec<V> = std::iter::repeat_with(V::default).take(self.len()).collect();
        self.backward_pass(limits, |component| match component {
            Component::Cycle(members) => Err(refuse(members)),
            Component::Single(position) => {
                let later: Vec<_> = self.of(position).iter().map(|successor| &values[*successor as usize]).collect();
                values[position as usize] = value_at(position, &later)?;
                Ok(())
            }
        })?;
        Ok(values)
    }

    /// Every position, each after its successors. `refuse` words the error for the positions of a cycle.
    pub fn backward_order(&self, limits: &Limits, refuse: impl Fn(&[Position]) -> Error) -> Result<Vec<Position>> {
        let only = |members: &[Position]| if self.is_cycle(members) { Err(refuse(members)) } else { Ok(members[0]) };
        Components::of(self, limits)?.iter().map(only).collect()
    }

    pub fn has_cycle(&self, limits: &Limits) -> Result<bool> {
        Ok(Components::of(self, limits)?.iter().any(|members| self.is_cycle(members)))
    }
}
