//! Turns the signals of monitors into priorities, by a Zielonka tree that grows as it is needed.
//!
//! A vertex of the tree supposes that some monitors fall silent and all others signal for ever, which makes the goal
//! true or false. Its children are the least ways to silence more of them that reverse this. The automaton keeps a
//! leaf. A signal that refutes a vertex above the leaf moves it on to that vertex's next sibling, and the highest vertex
//! that is never left in the long run tells the truth.

use ludex_game::Result;
use rustc_hash::FxHashMap;

use crate::monitor::{needs_signals, truth_if_unsettled};
use crate::monotone::{Combination, Combinations};
use crate::{Path, Paths};

/// A vertex's place in [`ZielonkaTrees`].
pub type Supposition = usize;

/// The priority of a root that makes the goal true. It is even, and above the depth of any tree.
const TOP_PRIORITY: u32 = 1 << 20;

struct TreeVertex {
    /// The goal, with the truth values of the silent monitors' formulas put in.
    goal: Combination,
    /// The monitors that are silent here but not in the parent.
    silenced: Vec<Path>,
    /// Even if the goal is true, and one lower than the parent's.
    priority: u32,
    parent: Option<Supposition>,
    /// After the last sibling comes the first.
    next_sibling: Supposition,
    /// Once it is known, the first leaf below.
    leaf: Option<Supposition>,
}

#[derive(Default)]
pub struct ZielonkaTrees {
    vertices: Vec<TreeVertex>,
    roots: FxHashMap<Combination, Supposition>,
}

impl ZielonkaTrees {
    /// The first leaf of the tree for a combination of simple formulas.
    pub fn start(&mut self, paths: &Paths, combinations: &mut Combinations, goal: Combination) -> Result<Supposition> {
        let goal = combinations.assuming(goal, |path| truth_if_unsettled(paths, path))?;
        let root = *self.roots.entry(goal).or_insert_with(|| {
            let priority = TOP_PRIORITY - u32::from(!combinations.holds(goal, |path| needs_signals(paths, path)));
            let root = self.vertices.len();
            let silenced = Vec::new();
            self.vertices.push(TreeVertex { goal, silenced, priority, parent: None, next_sibling: root, leaf: None });
            root
        });
        self.first_leaf(paths, combinations, root)
    }

    /// The next leaf, and the priority of the step.
    pub fn advance(
        &mut self,
        paths: &Paths,
        combinations: &mut Combinations,
        leaf: Supposition,
        signals: impl Fn(Path) -> bool,
    ) -> Result<(Supposition, u32)> {
        let branch = std::iter::successors(Some(&self.vertices[leaf]), |vertex| Some(&self.vertices[vertex.parent?]));
        match branch.filter(|vertex| vertex.silenced.iter().any(|path| signals(*path))).last() {
            Some(&TreeVertex { next_sibling, priority, .. }) => {
                Ok((self.first_leaf(paths, combinations, next_sibling)?, priority + 1))
            }
            None => Ok((leaf, self.vertices[leaf].priority)),
        }
    }

    fn first_leaf(&mut self, paths: &Paths, combinations: &mut Combinations, top: Supposition) -> Result<Supposition> {
        let TreeVertex { goal, priority, leaf, .. } = self.vertices[top];
        if let Some(known) = leaf {
            return Ok(known);
        }
        // Silence can only make false a formula that needs signals, and only make true one that does not.
        let reversed = !priority.is_multiple_of(2);
        let open = combinations.assuming(goal, |path| (needs_signals(paths, path) == reversed).then_some(reversed))?;
        let children = combinations.sufficient(open, reversed, &mut FxHashMap::default())?;
        let (first, count) = (self.vertices.len(), children.len());

        for (index, silenced) in children.into_iter().enumerate() {
            let goal = combinations.assuming(goal, |path| silenced.contains(&path).then_some(reversed))?;
            let (parent, next_sibling) = (Some(top), first + (index + 1) % count);
            self.vertices.push(TreeVertex { goal, silenced, priority: priority - 1, parent, next_sibling, leaf: None });
        }
        let leaf = if count == 0 { top } else { self.first_leaf(paths, combinations, first)? };
        self.vertices[top].leaf = Some(leaf);
        Ok(leaf)
    }
}
