//! Keeps the shards of a store at the same round, whenever and however their processes stop.
//!
//! Each shard proposes a checkpoint, and commits it only when all have. So after a crash either all can go on to the
//! proposal, or all still have the checkpoint before it.

use std::time::{Duration, Instant};

use ludex_diagnostic::Diagnostic;
use ludex_game::Result;
use ludex_solve::layers::{Checkpoints, Peers, SortedTable, TableSets, WorkDone};

use crate::folder::LockedFolder;
use crate::manifest::Manifest;

/// The least time between two checkpoints.
const INTERVAL: Duration = Duration::from_millis(25);
/// Work goes on for this many times as long as an empty checkpoint takes.
const WORK_PER_CHECKPOINT: u32 = 10;

/// The checkpoint that all the shards have, given the one that this shard has committed.
pub(crate) fn recover(
    folder: &LockedFolder,
    peers: &mut Peers,
    committed: Option<Manifest>,
) -> Result<Option<Manifest>> {
    let rounds = |manifest: &Option<Manifest>| manifest.as_ref().map_or(0, |it| it.progress.rounds);
    let latest = peers.gather(&[rounds(&committed)])?.concat().into_iter().max().unwrap_or(0);
    let proposal = folder.proposal().filter(|it| it.progress.rounds == latest && rounds(&committed) < latest);
    let is_behind = proposal.is_some();
    let manifest = proposal.or(committed);
    let reached = peers.gather(&[rounds(&manifest)])?.concat();
    if let Some(shard) = reached.iter().position(|rounds| *rounds != latest) {
        let state = if reached[shard] == 0 { "is missing" } else { "is older than the others" };
        let error = Diagnostic::error(format!("the store is damaged: the shard of process {shard} {state}"));
        return Err(error.note("each process needs the folder that it had before, with the same `--process`").into());
    }
    if is_behind {
        folder.commit()?;
    }
    Ok(manifest)
}

pub(crate) struct ShardCheckpoints {
    pub folder: LockedFolder,
    manifest: Manifest,
    last: Instant,
    quickest: Option<Duration>,
}

impl ShardCheckpoints {
    pub fn new(folder: LockedFolder, manifest: Manifest) -> ShardCheckpoints {
        ShardCheckpoints { folder, manifest, last: Instant::now(), quickest: None }
    }
}

impl Checkpoints for ShardCheckpoints {
    fn is_due(&self) -> bool {
        self.last.elapsed() >= INTERVAL.max(self.quickest.unwrap_or_default() * WORK_PER_CHECKPOINT)
    }

    fn save(&mut self, peers: &mut Peers, progress: &WorkDone, tables: &TableSets<SortedTable>) -> Result<()> {
        let began = Instant::now();
        self.manifest.progress = progress.clone();
        self.manifest.tables = tables.try_map(|table| Ok(table.summary.clone()))?;
        self.folder.propose(&self.manifest, tables.iter())?;
        // No shard commits until all have proposed.
        peers.gather(&[])?;
        self.folder.commit()?;
        self.folder.tidy(&self.manifest)?;
        self.quickest = Some(self.quickest.unwrap_or(Duration::MAX).min(began.elapsed()));
        self.last = Instant::now();
        Ok(())
    }
}
