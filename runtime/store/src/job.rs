//! Sets up the counting or solving of every position: joins the other processes, and opens or resumes the store.

use std::path::Path;
use std::sync::Arc;

use ludex_diagnostic::Diagnostic;
use ludex_game::{Game, Limits, Result};
use ludex_solve::layers::{
    self, Checkpoints, KeyMapping, LayerSolver, MemoryPlan, Peers, RoundContext, Storage, TableSets, WorkDone,
};
use ludex_solve::{Answer, Ties};

use crate::checkpoints::{self, ShardCheckpoints};
use crate::cluster::{self, Cluster, JobTerms};
use crate::database::rule_name;
use crate::files::{ScratchFile, temporary_file};
use crate::folder::{LockedFolder, ShardFiles};
use crate::identity::{GameDescription, GameIdentity, digest};
use crate::manifest::Manifest;

/// The counting or solving of all the positions that can be reached from a root.
pub struct Job<'a> {
    game: &'a dyn Game,
    root: &'a [u64],
    limits: &'a Limits,
    description: &'a GameDescription,
    store: Option<&'a Path>,
    cluster: Option<&'a Cluster>,
    /// Tests replace the plan that suits the limits.
    pub(crate) plan: Option<MemoryPlan>,
}

impl<'a> Job<'a> {
    pub fn new(game: &'a dyn Game, root: &'a [u64], description: &'a GameDescription, limits: &'a Limits) -> Job<'a> {
        Job { game, root, limits, description, store: None, cluster: None, plan: None }
    }

    /// Keeps the work in the folder of a store, or shares it with other processes, or both.
    pub fn at(self, store: Option<&'a Path>, cluster: Option<&'a Cluster>) -> Job<'a> {
        Job { store, cluster, ..self }
    }

    pub fn count(&self) -> Result<u64> {
        self.run(None, |solver| solver.count())
    }

    pub fn solve(&self, ties: Ties) -> Result<Answer> {
        layers::require_solvable(self.game, self.root, self.limits)?;
        self.run(Some(ties), |solver| solver.solve())
    }

    pub(crate) fn run<T>(&self, ties: Option<Ties>, work: impl FnOnce(&mut LayerSolver) -> Result<T>) -> Result<T> {
        let mut peers = match self.cluster {
            Some(cluster) => cluster::join(cluster, self.terms(ties), self.limits)?,
            None => Peers::alone(),
        };
        let outcome = match self.store {
            Some(folder) => {
                let names = ShardFiles { folder: folder.to_owned(), shard: peers.own, shards: peers.count() };
                self.run_with_store(&mut peers, names, ties, work)
            }
            None => self.run_without_store(&mut peers, ties, work),
        };
        peers.leave(outcome)
    }

    fn terms(&self, ties: Option<Ties>) -> JobTerms {
        let command = ties.map_or("count".to_owned(), |ties| format!("solve --all --ties {}", rule_name(ties)));
        let order = if cfg!(target_endian = "big") { " (big-endian)" } else { "" };
        JobTerms {
            version: format!("{}{order}", env!("CARGO_PKG_VERSION")),
            game: self.description.name.chars().take(1000).collect(),
            rules: format!("{:x}", digest(&self.description.rules)),
            root: format!("{:x}", digest(&format!("{:?}", self.root))),
            command: command + if self.store.is_some() { " --store" } else { "" },
        }
    }

    fn run_without_store<T>(
        &self,
        peers: &mut Peers,
        ties: Option<Ties>,
        work: impl FnOnce(&mut LayerSolver) -> Result<T>,
    ) -> Result<T> {
        let manifest = self.first_manifest(peers)?;
        let plan = self.agree_on_plan(peers, &manifest)?;
        let mapping = KeyMapping::identity(self.root.len());
        let context =
            RoundContext::new(self.game, mapping, peers, plan, Some(temporary_file(self.limits)), self.limits);
        let saved = (manifest.progress, TableSets::default());
        work(&mut LayerSolver::resume(&context, peers, manifest.root, ties, saved, None)?)
    }

    fn run_with_store<T>(
        &self,
        peers: &mut Peers,
        names: ShardFiles,
        ties: Option<Ties>,
        work: impl FnOnce(&mut LayerSolver) -> Result<T>,
    ) -> Result<T> {
        let mut folder = LockedFolder::lock(names.clone())?;
        let committed = folder.manifest()?;
        let mapping = match &committed {
            Some(manifest) => self.admit(manifest, &names)?,
            None => KeyMapping::identity(self.root.len()),
        };
        let recovered = checkpoints::recover(&folder, peers, committed)?;
        let is_new = recovered.is_none();
        let manifest = recovered.map_or_else(|| self.first_manifest(peers), Ok)?;
        require_ties(&manifest, ties, &names)?;
        let tables = manifest.tables.try_map(|summary| names.open_table(summary, manifest.root.len()))?;
        if !is_new {
            let task = self.limits.begin("checking the store", "entries", None);
            tables.iter().try_for_each(|table| table.verify(|entries| task.advance(entries), self.limits))?;
            folder.tidy(&manifest)?;
        }

        let plan = self.agree_on_plan(peers, &manifest)?;
        let scratch = Arc::new(ScratchFile::in_store(names.folder.clone()));
        let context = RoundContext::new(self.game, mapping, peers, plan, Some(scratch), self.limits);
        let mut checkpoints = ShardCheckpoints::new(folder, manifest.clone());
        if is_new {
            // The manifest comes before any table, so that tables without one are a sign of damage.
            checkpoints.save(peers, &manifest.progress, &tables)?;
        }
        let storage = Storage { folder: Arc::new(names.clone()), checkpoints: &mut checkpoints };
        let saved = (manifest.progress, tables);
        let outcome = work(&mut LayerSolver::resume(&context, peers, manifest.root, ties, saved, Some(storage))?);
        outcome.map_err(|error| {
            // The tables of an unfinished round may be what has filled the disk.
            let _ = checkpoints.folder.abandon();
            if error.is_fault() && !peers.has_lost_one() || error.state().is_some() {
                return error;
            }
            let note = format!("the work so far is kept in `{}`; the same command resumes it", names.folder.display());
            error.into_diagnostic().note(note).into()
        })
    }

    /// Checks that all the processes have the same keys for the same positions, and plans this one's use of memory.
    fn agree_on_plan(&self, peers: &mut Peers, manifest: &Manifest) -> Result<MemoryPlan> {
        let shared = (&manifest.game.plays, &manifest.game.layout, &manifest.progress.grade_bits);
        let shared = digest(&format!("{shared:?}")) as u64;
        if let Some(other) = peers.gather(&[shared])?.iter().position(|theirs| *theirs != [shared]) {
            let message =
                format!("process {other} lays out its positions otherwise, so it is from another build or run");
            return Err(Diagnostic::error(message).into());
        }
        self.plan.map_or_else(|| MemoryPlan::within(self.limits, manifest.root.len(), peers.count()), Ok)
    }

    /// Fails unless the store was made for this game and this root.
    fn admit(&self, manifest: &Manifest, names: &ShardFiles) -> Result<KeyMapping> {
        let mapping = manifest.game.admit(self.game, self.description, &names.folder)?;
        if mapping.to_key.of(self.root) == manifest.root {
            return Ok(mapping);
        }
        let error = Diagnostic::error(format!("the store `{}` starts from another position", names.folder.display()));
        Err(error
            .note("`solve` without `--all` looks a position up in it; to start from this one, name a new folder")
            .into())
    }

    fn first_manifest(&self, peers: &Peers) -> Result<Manifest> {
        Ok(Manifest {
            shard: peers.own,
            shards: peers.count(),
            game: GameIdentity::of(self.game, self.description)?,
            root: self.root.to_vec(),
            progress: WorkDone::none(self.game, self.root, self.limits)?,
            tables: TableSets::default(),
        })
    }
}

fn require_ties(manifest: &Manifest, wanted: Option<Ties>, names: &ShardFiles) -> Result<()> {
    match manifest.progress.scheme.zip(wanted) {
        Some((stored, wanted)) if stored.ties != wanted => {
            let (stored, wanted) = (rule_name(stored.ties), rule_name(wanted));
            let folder = names.folder.display();
            let message = format!("the store `{folder}` was made with `--ties {stored}`, and not `--ties {wanted}`");
            Err(Diagnostic::error(message).note("use the same rule, or name a new folder").into())
        }
        _ => Ok(()),
    }
}
