//! The graphs that `reach` searches, and the bits that say what it finds.

use std::sync::Arc;

use super::{Bit, Circuit, Gate};

/// The graph that a `reach` searches. Its members are numbered from 0.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FloodGraph {
    /// Whether each member is a start.
    pub seeds: Vec<Bit>,
    /// Each edge's source, its target, and the condition under which it is open. They are sorted by source.
    pub edges: Vec<(usize, usize, Bit)>,
}

impl FloodGraph {
    pub fn conditions(&self) -> impl Iterator<Item = Bit> {
        self.seeds.iter().copied().chain(self.edges.iter().map(|edge| edge.2))
    }

    /// Which members are reached if just the conditions that pass a test hold.
    fn search(&self, holds: impl Fn(Bit) -> bool) -> Vec<bool> {
        let mut is_reached: Vec<bool> = self.seeds.iter().map(|seed| holds(*seed)).collect();
        let mut pending: Vec<usize> = (0..is_reached.len()).filter(|member| is_reached[*member]).collect();
        while let Some(member) = pending.pop() {
            let later = &self.edges[self.edges.partition_point(|edge| edge.0 < member)..];
            for &(_, to, open) in later.iter().take_while(|edge| edge.0 == member) {
                if holds(open) && !std::mem::replace(&mut is_reached[to], true) {
                    pending.push(to);
                }
            }
        }
        is_reached
    }
}

impl Circuit {
    /// Whether the flood reaches each of its members.
    pub fn reached(&mut self, flood: FloodGraph) -> Vec<Bit> {
        self.work += flood.edges.len();
        let always = flood.search(|condition| condition == Bit::TRUE);
        let ever = flood.search(|condition| condition != Bit::FALSE);
        let (index, _) = self.floods.insert_full(Arc::new(flood));
        let bit = |(member, (always, ever))| match always == ever {
            true => Bit::from(always),
            false => self.intern(Gate::Reached(index, member)),
        };
        always.into_iter().zip(ever).enumerate().map(bit).collect()
    }
}
