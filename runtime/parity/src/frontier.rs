//! Spreads through a graph breadth first, a batch of edges at a time.
//!
//! In a large graph nearly every edge misses the cache. Gathering a batch in loops without branches lets the misses
//! overlap, where following one edge at a time would wait for each in turn.

use std::hint::black_box;

use ludex_game::graph::Adjacency;

const BATCH: usize = 128;

#[derive(Default)]
pub struct Frontier {
    /// All that was reached, in order.
    pub reached: Vec<u32>,
    /// How many of those have had their edges listed.
    done: usize,
}

impl Frontier {
    /// Forgets all but the first so many, whose edges have been followed.
    pub fn truncate(&mut self, kept: usize) {
        self.reached.truncate(kept);
        self.done = kept;
    }

    /// The next vertices whose edges are to be followed, as places in `reached`. `touch` reads what will be needed of
    /// the far end of each edge.
    #[inline]
    pub fn advance(&mut self, edges: &Adjacency, touch: impl Fn(u32) -> u32) -> Option<std::ops::Range<usize>> {
        let batch = self.done..self.reached.len().min(self.done + BATCH);
        self.done = batch.end;
        let vertices = &self.reached[batch.clone()];
        if vertices.len() > 1 {
            black_box(vertices.iter().fold(0, |sum, vertex| sum ^ edges.range(*vertex).start));
            black_box(vertices.iter().fold(0, |sum, vertex| sum ^ edges.of(*vertex).first().unwrap_or(&0)));
            black_box(vertices.iter().flat_map(|vertex| edges.of(*vertex)).fold(0, |sum, end| sum ^ touch(*end)));
        }
        (!batch.is_empty()).then_some(batch)
    }
}
