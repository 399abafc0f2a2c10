//! How far the work has come, and which tables it has made. A store's manifest holds these, so their serialised form is
//! part of its format.

use ludex_game::{Game, Limits, Result};
use serde::{Deserialize, Serialize};

use super::values::Coding;
use crate::Ties;
use crate::grade::Grader;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    /// Finding each layer from the one before, for as long as their grades prove them disjoint.
    Sweeping,
    /// Finding the positions that no earlier layer holds, and counting the steps that arrive at each.
    Searching,
    Counted,
    /// Making new layers, so that every step leads to a later one.
    Ordering,
    Solving,
    Solved,
}

/// It is the same in every shard, except for `tables_made`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WorkDone {
    pub phase: Phase,
    /// How many rounds have been done, in all phases together.
    pub rounds: u64,
    /// The layer that the next round starts from.
    pub layer: u64,
    pub positions: u64,
    /// How many positions the phase in hand has dealt with, while ordering or solving.
    pub done: u64,
    /// Whether every step leads to the very next layer.
    pub is_graded: bool,
    /// The bits of a key that count towards its grade, and the greatest grade so far.
    pub grade_bits: Vec<u64>,
    pub grade: u32,
    /// Present once solving has been asked for.
    pub scheme: Option<ValueScheme>,
    pub tables_made: u64,
}

/// What the values mean.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ValueScheme {
    pub ties: Ties,
    pub coding: Coding,
}

impl WorkDone {
    /// Where new work starts.
    pub fn none(game: &dyn Game, root: &[u64], limits: &Limits) -> Result<WorkDone> {
        let grade_bits = Grader::guess(game, root).lasting;
        // A guess that a limit has cut short must not be saved in a store.
        limits.check()?;
        Ok(WorkDone {
            phase: Phase::Sweeping,
            rounds: 0,
            layer: 0,
            positions: 0,
            done: 0,
            is_graded: true,
            grade_bits,
            grade: 0,
            scheme: None,
            tables_made: 0,
        })
    }
}

/// The tables of one shard, or their summaries, by what they hold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TableSets<T> {
    /// The layer that is to be expanded next, if this shard has any of it.
    pub frontier: Vec<T>,
    /// Those before it. A key's value is its layer.
    pub layers: Vec<T>,
    /// For every position, the steps that arrive there. Ordering counts them down.
    pub arrivals: Vec<T>,
    pub solved: Vec<T>,
}

impl<T> Default for TableSets<T> {
    fn default() -> TableSets<T> {
        TableSets { frontier: Vec::new(), layers: Vec::new(), arrivals: Vec::new(), solved: Vec::new() }
    }
}

impl<T> TableSets<T> {
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        [&self.frontier, &self.layers, &self.arrivals, &self.solved].into_iter().flatten()
    }

    pub fn try_map<U>(&self, convert: impl Fn(&T) -> Result<U>) -> Result<TableSets<U>> {
        let each = |tables: &[T]| tables.iter().map(&convert).collect::<Result<_>>();
        Ok(TableSets {
            frontier: each(&self.frontier)?,
            layers: each(&self.layers)?,
            arrivals: each(&self.arrivals)?,
            solved: each(&self.solved)?,
        })
    }
}
