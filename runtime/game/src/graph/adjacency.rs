//! The edges of a graph, as one array of targets.

use std::ops::Range;

use ludex_diagnostic::Diagnostic;

use super::Position;
use crate::{Limits, Result};

/// A list of targets for each of the nodes `0..len`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Adjacency {
    /// Where each node's targets start, and then where the last one's end.
    pub(super) starts: Vec<u32>,
    pub(super) targets: Vec<Position>,
}

impl Default for Adjacency {
    fn default() -> Adjacency {
        Adjacency { starts: vec![0], targets: Vec::new() }
    }
}

impl Adjacency {
    /// Adds a node with these targets.
    pub fn push(&mut self, targets: impl IntoIterator<Item = Position>) -> Result<()> {
        self.targets.extend(targets);
        self.starts.push(check_edges(self.targets.len())?);
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn edges(&self) -> usize {
        self.targets.len()
    }

    /// The numbers of a node's edges, among `0..edges`.
    #[inline]
    pub fn range(&self, node: Position) -> Range<usize> {
        self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize
    }

    #[inline]
    pub fn of(&self, node: Position) -> &[Position] {
        &self.targets[self.range(node)]
    }

    /// The source and the target of every edge, in order.
    pub fn pairs(&self) -> impl Iterator<Item = (Position, Position)> {
        (0..self.len() as Position).flat_map(|source| self.of(source).iter().map(move |target| (source, *target)))
    }

    /// Whether a path can go round and round in this strongly connected component.
    #[inline]
    pub fn is_cycle(&self, component: &[Position]) -> bool {
        component.len() > 1 || self.of(component[0]).contains(&component[0])
    }

    /// The same edges the other way. Each list is in ascending order.
    pub fn reversed(&self, limits: &Limits) -> Result<Adjacency> {
        let bytes = size_of_val(&self.starts[..]) + size_of_val(&self.targets[..]);
        // Asking for memory costs more than reversing a small graph.
        if bytes >= 1 << 20 {
            limits.allow(bytes)?;
        }
        let mut starts = vec![0; self.starts.len()];
        for &target in &self.targets {
            starts[target as usize] += 1;
        }
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        // Each list fills from its end, which leaves its cursor at its start.
        let mut targets = vec![0; self.targets.len()];
        for source in (0..self.len() as Position).rev() {
            limits.check()?;
            for &target in self.of(source) {
                let cursor = &mut starts[target as usize];
                *cursor -= 1;
                targets[*cursor as usize] = source;
            }
        }
        Ok(Adjacency { starts, targets })
    }
}

pub(super) fn check_edges(edges: usize) -> Result<u32> {
    let too_many = |_| Diagnostic::limit(format!("the game's graph has more than the limit of {} steps", u32::MAX));
    Ok(u32::try_from(edges).map_err(too_many)?)
}
