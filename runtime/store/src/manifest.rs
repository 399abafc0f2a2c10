//! The manifest of a shard: which game it holds, how far the work has come, and which tables belong to it.

use std::path::Path;

use ludex_diagnostic::Diagnostic;
use ludex_game::Result;
use ludex_solve::layers::{Phase, TableSets, TableSummary, WorkDone};
use serde::{Deserialize, Serialize};

use crate::errors::{damaged, unreadable};
use crate::identity::GameIdentity;

const FORMAT: &str = "ludex store 1";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub shard: usize,
    pub shards: usize,
    pub game: GameIdentity,
    /// The key of the position that all others are reached from.
    pub root: Vec<u64>,
    pub progress: WorkDone,
    pub tables: TableSets<TableSummary>,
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
        let progress = &manifest.progress;
        let words = manifest.game.layout.words;
        let is_whole = words > 0
            && [&manifest.root, &progress.grade_bits].iter().all(|key| key.len() == words)
            && progress.scheme.is_some() == (progress.phase > Phase::Counted);
        if is_whole { Ok(manifest) } else { Err(damaged(path, "contradicts itself")) }
    }
}
