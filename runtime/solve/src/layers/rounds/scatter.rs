//! Splits keys into ranges of about equal size.

use crate::width::width;
use ludex_game::{Random, Result};

use super::RoundContext;
use crate::layers::budget::MOST_PARTS;
use crate::layers::keys::{self, less};
use crate::layers::tables::queue::Queue;
use crate::layers::tables::table::SortedTable;

/// How many successors are sampled for each range that there may be.
const SAMPLES_PER_PART: usize = 16;

/// The bounds between a number of ranges that is a power of two.
pub(super) struct Ranges {
    words: usize,
    parts: usize,
    /// A binary search tree in which node `n` has the children `2n` and `2n + 1`. Node 0 is not used.
    tree: Vec<u64>,
    /// An estimate of the words of successors of one block.
    pub words_per_block: usize,
}

impl Ranges {
    /// Bounds for the successors of this process's part of a layer. That part is a random sample of the layer, so they
    /// also suit the keys that other processes send.
    pub fn of(context: &RoundContext, layer: Option<&SortedTable>) -> Result<Ranges> {
        let words = context.words;
        let plan = &context.plan;
        let Some(layer) = layer.filter(|layer| layer.blocks() > 1) else {
            return Ok(Ranges::new(words, vec![0; words], 1));
        };
        let wanted = (plan.parts * SAMPLES_PER_PART * words).min(plan.lane_bytes / 32);
        let mut summaries = Vec::new();
        let mut sample = Vec::new();
        let mut random = Random(0);
        // The first keys of blocks lie in the index, so sampling reads nothing.
        while sample.len() < wanted && summaries.len() < layer.blocks() {
            // A stride that is prime visits each of a few blocks once.
            let block = if layer.blocks() * 4 <= wanted { summaries.len() as u64 * 1_000_003 } else { random.word() };
            context.expand(
                layer.first_key((block % layer.blocks() as u64) as usize),
                false,
                &mut summaries,
                &mut sample,
            )?;
        }
        keys::sort(&mut sample, words);
        let samples = sample.len() / words;
        let words_per_block = (layer.entries_in(1) * words).saturating_mul(samples + 1) / summaries.len().max(1);
        let parts =
            (words_per_block.saturating_mul(layer.blocks()) / plan.part_words).min(samples / 2).clamp(1, plan.parts);
        let parts = parts.next_power_of_two();
        let mut tree = vec![0; words];
        for node in 1..parts {
            let level = 1 << node.ilog2();
            tree.extend_from_slice(&sample[(2 * (node - level) + 1) * samples / (2 * level) * words..][..words]);
        }
        Ok(Ranges::new(words, tree, words_per_block.max(1)))
    }

    fn new(words: usize, mut tree: Vec<u64>, words_per_block: usize) -> Ranges {
        let parts = tree.len() / words;
        tree.resize(tree.len().max(MOST_PARTS * words.min(2)), 0);
        Ranges { words, parts, tree, words_per_block }
    }

    pub fn len(&self) -> usize {
        self.parts
    }

    /// The least key of a range. The first has none, and neither has the one after the last.
    pub fn bound(&self, part: usize) -> Option<&[u64]> {
        let leaf = Some(part + self.len()).filter(|_| (1..self.len()).contains(&part))?;
        Some(&self.tree[(leaf >> (leaf.trailing_zeros() + 1)) * self.words..][..self.words])
    }

    /// Adds each key to the queue of its range, and replaces `route` with the numbers of those.
    pub fn scatter<const WORDS: usize>(
        &self,
        keys: &[u64],
        queues: &mut [Queue<u64>],
        route: &mut Vec<u16>,
    ) -> Result<()> {
        const ABREAST: usize = 8;
        let words = width::<WORDS>(self.words);
        let parts = self.parts;
        // With a tree of a known size, the compiler checks no bounds.
        let tree = if WORDS == 0 { &self.tree[..] } else { &self.tree[..MOST_PARTS * WORDS] };
        let descend = |node: usize, key: &[u64]| {
            let bound = &tree[node % MOST_PARTS * words..node % MOST_PARTS * words + words];
            2 * node + usize::from(!less::<WORDS>(key, bound))
        };
        route.clear();
        // Several searches go down the tree abreast, since each step of one waits for the last.
        let groups = keys.chunks_exact(ABREAST * words);
        let rest = groups.remainder();
        for group in groups {
            let mut nodes = [1; ABREAST];
            for _ in 0..parts.ilog2() {
                for (index, node) in nodes.iter_mut().enumerate() {
                    *node = descend(*node, &group[index * words..][..words]);
                }
            }
            route.extend_from_slice(&nodes.map(|node| (node - parts) as u16));
        }
        for key in rest.chunks_exact(words) {
            route.push(((0..parts.ilog2()).fold(1, |node, _| descend(node, key)) - parts) as u16);
        }
        for (key, part) in keys.chunks_exact(words).zip(route.iter()) {
            let queue = &mut queues[usize::from(*part)];
            if WORDS == 0 { queue.extend(key)? } else { key.iter().try_for_each(|word| queue.push(*word))? }
        }
        Ok(())
    }
}
