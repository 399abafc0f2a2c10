//! The manifest of a shard: which game it holds, how far the work has come, and which tables belong to it.

use std::path::Path;

use ludex_diagnostic::Diagnostic;
use ludex_game::Result;
use ludex_solve::Ties;
use serde::{Deserialize, Serialize};

use super::table::Label;
use crate::errors::{damaged, unreadable};
use crate::identity::Identity;
use crate::values::Coding;

const FORMAT: &str = "ludex store 1";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub shard: usize,
    pub shards: usize,
    pub game: Identity,
    /// The key of the position that all others are reached from.
    pub root: Vec<u64>,
    pub progress: Progress,
    pub tables: Tables<Label>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Phase {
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
pub(crate) struct Progress {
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
    pub scheme: Option<Scheme>,
    pub tables_made: u64,
}

/// What the values mean.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Scheme {
    #[serde(with = "TieRule")]
    pub ties: Ties,
    pub coding: Coding,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Ties", rename_all = "lowercase")]
enum TieRule {
    Pessimistic,
    Optimistic,
    First,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tables<T> {
    /// The layer that is to be expanded next, if this shard has any of it.
    pub frontier: Vec<T>,
    /// Those before it. A key's value is its layer.
    pub layers: Vec<T>,
    /// For every position, the steps that arrive there. Ordering counts them down.
    pub arrivals: Vec<T>,
    pub solved: Vec<T>,
}

impl<T> Default for Tables<T> {
    fn default() -> Tables<T> {
        Tables { frontier: Vec::new(), layers: Vec::new(), arrivals: Vec::new(), solved: Vec::new() }
    }
}

impl<T> Tables<T> {
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        [&self.frontier, &self.layers, &self.arrivals, &self.solved].into_iter().flatten()
    }

    pub fn try_map<U>(&self, convert: impl Fn(&T) -> Result<U>) -> Result<Tables<U>> {
        let each = |tables: &[T]| tables.iter().map(&convert).collect::<Result<_>>();
        Ok(Tables {
            frontier: each(&self.frontier)?,
            layers: each(&self.layers)?,
            arrivals: each(&self.arrivals)?,
            solved: each(&self.solved)?,
        })
    }
}

/// The last line. Every later format must keep it, so that an unknown format can be told from damage.
fn seal(contents: &[u8]) -> String {
    format!("crc32 {:08x}\n", crc32fast::hash(contents))
}

impl Manifest {
    pub fn to_text(&self) -> String {
        let contents = format!("{FORMAT}\n{}\n", serde_json::to_string(self).expect("a manifest is plain data"));
        let seal = seal(contents.as_bytes());
        contents + &seal
    }

    pub fn read(path: &Path) -> Result<Manifest> {
        let bytes = std::fs::read(path).map_err(|error| unreadable(path, error))?;
        let (contents, last_line) = bytes.split_at(bytes.len().saturating_sub(seal(&[]).len()));
        if last_line != seal(contents).as_bytes() {
            return Err(damaged(path, "does not match its checksum"));
        }
        let contents = String::from_utf8_lossy(contents);
        let (format, json) = contents.split_once('\n').unwrap_or_default();
        if format != FORMAT {
            let message =
                format!("`{}` is in the format `{format}`, and this release reads `{FORMAT}`", path.display());
            return Err(Diagnostic::error(message).note("a later release of Ludex can open it").into());
        }
        let manifest: Manifest =
            serde_json::from_str(json).map_err(|error| damaged(path, &format!("is no manifest: {error}")))?;
        let (progress, words) = (&manifest.progress, manifest.game.layout.words);
        let is_whole = words > 0
            && [&manifest.root, &progress.grade_bits].iter().all(|key| key.len() == words)
            && progress.scheme.is_some() == (progress.phase > Phase::Counted);
        if is_whole { Ok(manifest) } else { Err(damaged(path, "contradicts itself")) }
    }
}
