//! Computes `reach` as a loop of shifts.

use std::collections::BTreeMap;

use super::read_sets::Source;
use super::{FloodLoop, Vectoriser, WordId, WordOperation, mask_of};
use crate::circuit::Bit;

/// The edges into one word of members, by the distance from target to source: each one's target lane and condition.
type EdgesByDistance = BTreeMap<i64, Vec<(u32, Bit)>>;

impl Vectoriser<'_> {
    pub(super) fn flooded(&mut self, flood: usize, index: usize) -> WordId {
        let at = self.floods.get(&flood).copied().unwrap_or_else(|| self.add_flood(flood));
        let members = self.members(flood, index);
        self.words.add_node(WordOperation::Flooded(at, index), members)
    }

    pub(super) fn frontier(&mut self, flood: usize, index: usize) -> WordId {
        let members = self.members(flood, index);
        self.words.add_node(WordOperation::Frontier(self.floods[&flood], index), members)
    }

    /// The lanes of one word that hold members.
    fn members(&mut self, flood: usize, index: usize) -> u64 {
        self.read_sets
            .flood_lanes(flood)
            .iter()
            .filter(|lane| *lane / 64 == index)
            .fold(0, |all, lane| all | 1 << (lane % 64))
    }

    fn add_flood(&mut self, flood: usize) -> usize {
        let at = self.words.floods.len();
        self.words.floods.push(FloodLoop::default());
        self.floods.insert(flood, at);
        let graph = self.circuit.flood(flood);
        let lanes = self.read_sets.flood_lanes(flood);
        let width = lanes.iter().max().map_or(0, |last| last / 64 + 1);
        let mut seeds = vec![Vec::new(); width];
        let mut edges = vec![EdgesByDistance::new(); width];
        for (lane, seed) in lanes.iter().zip(&graph.seeds) {
            seeds[lane / 64].push(((lane % 64) as u32, *seed));
        }
        for &(from, to, open) in graph.edges.iter().filter(|(from, to, open)| from != to && *open != Bit::FALSE) {
            let distance = lanes[from] as i64 - lanes[to] as i64;
            edges[lanes[to] / 64].entry(distance).or_default().push(((lanes[to] % 64) as u32, open));
        }
        let mut result =
            FloodLoop { seeds: seeds.iter().map(|seeds| self.pack_exactly(seeds)).collect(), ..FloodLoop::default() };
        for (index, edges) in edges.iter().enumerate() {
            let entered = self.enter(flood, index, edges, &mut result.inputs);
            let so_far = self.frontier(flood, index);
            result.step.push(self.words.or(so_far, entered));
        }
        self.words.floods[at] = result;
        at
    }

    /// The members in one word that an open edge leads to from those reached so far.
    fn enter(&mut self, flood: usize, index: usize, edges: &EdgesByDistance, inputs: &mut Vec<WordId>) -> WordId {
        let mut gates: Vec<(u32, Bit)> = edges.values().flatten().copied().collect();
        gates.sort_unstable();
        gates.dedup();
        // Usually a member is open from every side or from none, and one test of that serves all directions.
        let is_gated = gates.windows(2).all(|pair| pair[0].0 != pair[1].0);
        let mut arrivals = Vec::new();
        for (distance, lanes) in edges {
            let shifted = self.window(Source::Frontier(flood), 64 * index as i64 + distance, mask_of(lanes));
            let open = match is_gated {
                true => self.words.constant(mask_of(lanes) | !mask_of(&gates)),
                false => self.pack_exactly(lanes),
            };
            inputs.push(open);
            arrivals.push(self.words.and(shifted, open));
        }
        let arrivals = self.words.any(&arrivals);
        if !is_gated {
            return arrivals;
        }
        let open = self.pack_exactly(&gates);
        inputs.push(open);
        self.words.and(arrivals, open)
    }
}
