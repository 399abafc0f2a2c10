//! Graphs whose positions are given, where no play need lead from one to the others.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::{Adjacency, Graph, Position, StateSet};
use crate::{PlayerSet, Turn};

impl Graph {
    /// Every position is a root, and has the turn and the winners that are given, whether or not it has successors.
    pub fn listed(states: StateSet, given: impl Iterator<Item = (Turn, PlayerSet)>, successors: Adjacency) -> Graph {
        let mut numbers = FxHashMap::default();
        let mut situations = Vec::new();
        let number = |situation| {
            *numbers.entry(situation).or_insert_with(|| {
                situations.push(situation);
                situations.len() as u32 - 1
            })
        };
        let situation_numbers = given.map(number).collect();
        let roots = (0..states.len() as Position).collect();
        let (words, states, index) = states.into_parts();

        Graph {
            words,
            roots,
            states,
            situation_numbers,
            situations,
            shards: vec![index],
            successors,
            predecessors: OnceLock::new(),
        }
    }
}
