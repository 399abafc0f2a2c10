//! Gives a plan fewer memories, by merging those that never call for different moves.

use ludex_game::{Limits, Result};
use ludex_paths::Node;

use super::plan::Memory;

/// How many entries are compared in all, besides a few times the size of the plan.
const EFFORT: usize = 1 << 24;

/// One of two merged memories points to the other, which has the entries of both.
struct Merger {
    memories: Vec<Memory>,
    parents: Vec<u32>,
    /// What the merger in hand has changed, so that it can be undone.
    changes: Vec<Change>,
    effort: usize,
}

enum Change {
    Parent(u32),
    Edge(u32, Node),
    Update(u32, Node),
}

/// Each memory joins the first earlier one that it can. The first stays the first.
pub fn merge(memories: Vec<Memory>, limits: &Limits) -> Result<Vec<Memory>> {
    let count = memories.len() as u32;
    let effort = EFFORT + 8 * memories.iter().map(size).sum::<usize>();
    let mut merger = Merger { memories, parents: (0..count).collect(), changes: Vec::new(), effort };
    let mut kept: Vec<u32> = Vec::new();
    for memory in 0..count {
        limits.check()?;
        if merger.effort > 0 && !kept.iter().any(|earlier| merger.root(*earlier) == merger.root(memory)) {
            let has_merged = kept.iter().any(|earlier| merger.try_to_merge(*earlier, memory));
            kept.extend((!has_merged).then_some(memory));
        }
    }
    let roots: Vec<_> = (0..count).map(|memory| merger.root(memory) as usize).collect();
    let mut numbers = vec![None; roots.len()];
    let mut merged = Vec::new();
    for &root in &roots {
        numbers[root].get_or_insert_with(|| {
            merged.push(std::mem::take(&mut merger.memories[root]));
            merged.len() as u32 - 1
        });
    }
    for update in merged.iter_mut().flat_map(|memory| memory.updates.values_mut()) {
        *update = numbers[roots[*update as usize]].expect("every root has a number");
    }
    Ok(merged)
}

fn size(memory: &Memory) -> usize {
    memory.edges.len() + memory.updates.len()
}

impl Merger {
    fn root(&self, mut memory: u32) -> u32 {
        while self.parents[memory as usize] != memory {
            memory = self.parents[memory as usize];
        }
        memory
    }

    fn try_to_merge(&mut self, one: u32, other: u32) -> bool {
        let mut pending = vec![(one, other)];
        while let Some((one, other)) = pending.pop() {
            if !self.join(self.root(one), self.root(other), &mut pending) {
                self.undo();
                return false;
            }
        }
        self.changes.clear();
        true
    }

    /// Moves the entries of the smaller memory to the larger, unless two of their edges differ. Where their updates
    /// differ, those must be merged as well.
    fn join(&mut self, one: u32, other: u32, pending: &mut Vec<(u32, u32)>) -> bool {
        let Ok([first, second]) = self.memories.get_disjoint_mut([one as usize, other as usize]) else { return true };
        let ((from, small), (to, large)) =
            if size(first) < size(second) { ((one, first), (other, second)) } else { ((other, second), (one, first)) };
        self.effort = self.effort.saturating_sub(1 + size(small));
        if small.edges.iter().any(|(node, edge)| large.edges.get(node).is_some_and(|own| own != edge)) {
            return false;
        }
        for (&node, &edge) in &small.edges {
            self.changes.extend(large.edges.insert(node, edge).is_none().then_some(Change::Edge(to, node)));
        }
        for (&node, &update) in &small.updates {
            let own = *large.updates.entry(node).or_insert_with(|| {
                self.changes.push(Change::Update(to, node));
                update
            });
            pending.extend((own != update).then_some((own, update)));
        }
        self.parents[from as usize] = to;
        self.changes.push(Change::Parent(from));
        true
    }

    fn undo(&mut self) {
        for change in self.changes.drain(..) {
            match change {
                Change::Parent(memory) => self.parents[memory as usize] = memory,
                Change::Edge(memory, node) => drop(self.memories[memory as usize].edges.remove(&node)),
                Change::Update(memory, node) => drop(self.memories[memory as usize].updates.remove(&node)),
            }
        }
    }
}
