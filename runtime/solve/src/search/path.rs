//! The stack of a depth-first search: the positions on its path, each with its children.

use std::ops::Range;

use ludex_game::graph::{StateSet, hash_state};
use ludex_game::{Player, Result};

use super::children::Child;

/// A position on the path. Its first five fields are places among [`SearchPath::children`].
#[derive(Clone, Copy)]
pub(super) struct PathFrame {
    pub node: usize,
    pub first: usize,
    /// The child being searched.
    pub next: usize,
    /// Where the children that were put off start.
    pub deferred: usize,
    pub end: usize,
    /// Where its children's states start.
    pub arena: usize,
    /// How many positions the thread had searched before this one.
    pub searched_before: u64,
    /// How many it had searched when the child was begun or last reviewed.
    pub since: u64,
    /// The work here after which the order of the children is reviewed.
    pub review: u64,
}

impl PathFrame {
    /// The child being searched and those after it, without any that were put off.
    pub fn open(&self) -> Range<usize> {
        self.next..self.deferred.max(self.next)
    }
}

#[derive(Default)]
pub(super) struct SearchPath {
    pub frames: Vec<PathFrame>,
    /// The position that the search is from, and then the children of each frame.
    pub children: Vec<Child>,
    /// The children's states and keys.
    pub arena: Vec<u64>,
}

impl SearchPath {
    pub fn new(state: &[u64], mover: Player) -> SearchPath {
        let start = Child { hash: hash_state(state), mover: mover as u8, ..Child::default() };
        SearchPath { frames: Vec::new(), children: vec![start], arena: state.to_vec() }
    }

    #[inline(always)]
    pub fn state(&self, node: usize, words: usize) -> &[u64] {
        self.children[node].state(&self.arena, words)
    }

    /// What stands for a position in the table: its state, or an image of it.
    #[inline(always)]
    pub fn key(&self, node: usize, words: usize) -> &[u64] {
        &self.arena[self.children[node].key..][..words]
    }

    #[inline(always)]
    pub fn mover(&self, node: usize) -> Player {
        self.children[node].mover()
    }

    /// The states from the start to the child being searched.
    pub fn states(&self, words: usize) -> impl Iterator<Item = &[u64]> {
        std::iter::once(0).chain(self.frames.iter().map(|frame| frame.next)).map(move |node| self.state(node, words))
    }

    pub fn has_cycle(&self, words: usize) -> Result<bool> {
        let mut seen = StateSet::new(words);
        for state in self.states(words) {
            if !seen.insert(state)?.1 {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
