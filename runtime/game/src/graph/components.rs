//! Strongly connected components, in an order for backward passes.

use fixedbitset::FixedBitSet;

use super::{Adjacency, Position};
use crate::{Limits, Result};

/// The components of a graph. Each comes after all that it leads to, and lists its nodes in depth-first postorder.
pub struct Components {
    nodes: Vec<Position>,
    /// The nodes that are listed last in their components.
    last: FixedBitSet,
}

impl Components {
    pub fn of(edges: &Adjacency, limits: &Limits) -> Result<Components> {
        let nodes = 0..edges.len() as Position;
        let mut last = FixedBitSet::with_capacity(edges.len());
        if nodes.clone().all(|node| edges.of(node).iter().all(|target| *target > node)) {
            limits.allow(edges.len() * size_of::<Position>())?;
            last.insert_range(..);
            return Ok(Components { nodes: nodes.rev().collect(), last });
        }
        limits.allow(2 * edges.len() * size_of::<Position>())?;
        let mut search = Tarjan {
            edges,
            lowest: vec![UNSEEN; edges.len()],
            seen: 0,
            path: Vec::new(),
            waiting: Vec::new(),
            found: Components { nodes: Vec::with_capacity(edges.len()), last },
        };
        for node in nodes {
            search.run(node, limits)?;
        }
        Ok(search.found)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &[Position]> {
        self.nodes.split_inclusive(|node| self.last.contains(*node as usize))
    }
}

const UNSEEN: u32 = 0;
const PLACED: u32 = u32::MAX;

/// Pearce's form of Tarjan's algorithm, with its own stack.
struct Tarjan<'a> {
    edges: &'a Adjacency,
    /// The earliest visit that each node is known to lead back to.
    lowest: Vec<u32>,
    seen: u32,
    path: Vec<Visit>,
    /// Finished nodes whose component is still open.
    waiting: Vec<Position>,
    found: Components,
}

struct Visit {
    node: Position,
    number: u32,
    edges_done: u32,
}

impl Tarjan<'_> {
    fn run(&mut self, root: Position, limits: &Limits) -> Result<()> {
        if self.lowest[root as usize] == UNSEEN {
            self.enter(root);
        }
        while let Some(visit) = self.path.last_mut() {
            let node = visit.node;
            let number = visit.number;
            match self.edges.of(node).get(visit.edges_done as usize) {
                Some(&target) if self.lowest[target as usize] == UNSEEN => self.enter(target),
                Some(&target) => {
                    visit.edges_done += 1;
                    self.lowest[node as usize] = self.lowest[node as usize].min(self.lowest[target as usize]);
                }
                None => {
                    limits.check()?;
                    self.leave(node, number);
                }
            }
        }
        Ok(())
    }

    fn enter(&mut self, node: Position) {
        self.seen += 1;
        self.lowest[node as usize] = self.seen;
        self.path.push(Visit { node, number: self.seen, edges_done: 0 });
    }

    fn leave(&mut self, node: Position, number: u32) {
        self.path.pop();
        self.waiting.push(node);
        if self.lowest[node as usize] == number {
            let outside = self.waiting.iter().rposition(|other| self.lowest[*other as usize] < number);
            for member in self.waiting.drain(outside.map_or(0, |place| place + 1)..) {
                self.lowest[member as usize] = PLACED;
                self.found.nodes.push(member);
            }
            self.found.last.insert(node as usize);
        }
    }
}
