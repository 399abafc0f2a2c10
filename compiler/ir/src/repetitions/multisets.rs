//! Numbers for multisets of numbers.
//!
//! A multiset is a Patricia tree, whose shape depends only on its members. Equal nodes are stored once, so equal
//! multisets have the same root. The tree branches on the highest bits first, so a new greatest member, which is the
//! usual case, takes only a few new nodes.

use ludex_game::Result;
use ludex_game::graph::StateSet;

const EMPTY: u32 = 0;

#[derive(Clone, Copy)]
enum Node {
    Leaf {
        member: u32,
        count: u32,
    },
    /// The members agree with `split` above its lowest set bit, and that bit says in which half they are.
    Branch {
        split: u32,
        halves: [u32; 2],
    },
}

/// The half of a branch in which a member belongs, unless it lies outside the branch.
fn half_of(split: u32, member: u32) -> Option<usize> {
    let bit = split.trailing_zeros();
    ((split ^ member) >> bit <= 1).then_some((member >> bit & 1) as usize)
}

pub(super) struct Multisets {
    /// A node's number is one more than its place here.
    nodes: StateSet,
}

impl Default for Multisets {
    fn default() -> Multisets {
        Multisets { nodes: StateSet::new(2) }
    }
}

impl Multisets {
    fn node(&self, number: u32) -> Option<Node> {
        let words = self.nodes.state(number.checked_sub(1)?);
        let (low, high) = (words[1] as u32, (words[1] >> 32) as u32);
        Some(match words[0] as u32 {
            0 => Node::Leaf { member: low, count: high },
            split => Node::Branch { split, halves: [low, high] },
        })
    }

    fn number(&mut self, node: Node) -> Result<u32> {
        let (split, [low, high]) = match node {
            Node::Leaf { member, count } => (0, [member, count]),
            Node::Branch { split, halves } => (split, halves),
        };
        Ok(self.nodes.insert(&[split.into(), u64::from(high) << 32 | u64::from(low)])?.0 + 1)
    }

    pub fn count(&self, mut multiset: u32, wanted: u32) -> u32 {
        loop {
            match self.node(multiset) {
                Some(Node::Leaf { member, count }) if member == wanted => return count,
                Some(Node::Branch { split, halves }) if let Some(half) = half_of(split, wanted) => {
                    multiset = halves[half];
                }
                _ => return 0,
            }
        }
    }

    /// The multiset with a member so many times more. It recurses at most once for each bit of a member.
    pub fn add(&mut self, multiset: u32, added: u32, times: u32) -> Result<u32> {
        let leaf = |count: u32| Node::Leaf { member: added, count: count.saturating_add(times) };
        let node = match self.node(multiset) {
            None => leaf(0),
            Some(Node::Leaf { member, count }) if member == added => leaf(count),
            Some(Node::Branch { split, mut halves }) if let Some(half) = half_of(split, added) => {
                halves[half] = self.add(halves[half], added, times)?;
                Node::Branch { split, halves }
            }
            Some(Node::Leaf { member: other, .. } | Node::Branch { split: other, .. }) => {
                let bit = (other ^ added).ilog2();
                let alone = self.add(EMPTY, added, times)?;
                let halves = if added > other { [multiset, alone] } else { [alone, multiset] };
                Node::Branch { split: (added >> bit | 1) << bit, halves }
            }
        };
        self.number(node)
    }

    /// Each member with its count.
    pub fn members(&self, multiset: u32) -> Vec<(u32, u32)> {
        let mut members = Vec::new();
        let mut pending = vec![multiset];
        while let Some(node) = pending.pop().and_then(|number| self.node(number)) {
            match node {
                Node::Leaf { member, count } => members.push((member, count)),
                Node::Branch { halves, .. } => pending.extend(halves),
            }
        }
        members
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use ludex_game::Random;
    use pretty_assertions::assert_eq;

    use super::*;

    #[test]
    fn multisets_have_one_number_just_if_they_are_equal() {
        for seed in 0..20 {
            let random = &mut Random::stream(seed, 0);
            let members: Vec<u32> = (0..6).map(|_| random.word() as u32 >> random.below(32)).collect();
            let mut multisets = Multisets::default();
            let mut numbers = BTreeMap::from([(BTreeMap::new(), EMPTY)]);
            for _ in 0..100 {
                let (mut number, mut counts) = (EMPTY, BTreeMap::new());
                for _ in 0..8 {
                    let member = *random.pick(&members);
                    number = multisets.add(number, member, 1).unwrap();
                    *counts.entry(member).or_insert(0) += 1;
                    assert_eq!(*numbers.entry(counts.clone()).or_insert(number), number, "seed {seed}");
                }
            }
            for (counts, number) in numbers {
                assert_eq!(BTreeMap::from_iter(multisets.members(number)), counts, "seed {seed}");
                for member in &members {
                    assert_eq!(multisets.count(number, *member), *counts.get(member).unwrap_or(&0), "seed {seed}");
                }
            }
        }
    }
}
