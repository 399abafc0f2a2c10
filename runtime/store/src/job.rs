//! Sets up the counting or solving of every position: joins the other processes, and opens or resumes the store.

use std::path::PathBuf;
use std::sync::Arc;

use ludex_diagnostic::Diagnostic;
use ludex_game::graph::Workers;
use ludex_game::{Game, Information, Limits, Result, Turn};
use ludex_solve::{Answer, Grade, Ties, Unsolved};

use crate::budget::Budget;
use crate::checkpoints::Checkpoints;
use crate::cluster::{Cluster, Peers, Terms};
use crate::cycle;
use crate::database::{answer_from, rule_name, verify};
use crate::disk::folder::{Folder, Names};
use crate::disk::manifest::{Manifest, Phase, Progress, Scheme, Tables};
use crate::disk::spool::Spool;
use crate::disk::table::{Seeker, Table};
use crate::disk::writer::Shelf;
use crate::errors::inconsistent;
use crate::identity::{Description, Identity, Keying, digest};
use crate::layout::Layout;
use crate::phases::Work;
use crate::rounds::Context;
use crate::values::Coding;

/// The words of positions that are searched for a cycle before any work is done.
const FIRST_LOOK: usize = 1 << 14;

/// Where work is done and kept, beyond the memory of one process.
#[derive(Clone, Debug, Default)]
pub struct Placement {
    pub store: Option<PathBuf>,
    pub cluster: Option<Cluster>,
}

/// The counting or solving of all the positions that can be reached from a root.
pub struct Job<'a> {
    game: &'a dyn Game,
    root: &'a [u64],
    limits: &'a Limits,
    placement: Option<(&'a Placement, &'a Description)>,
    pub(crate) budget: Option<Budget>,
}

impl<'a> Job<'a> {
    /// A job for one process, in temporary files.
    pub fn new(game: &'a dyn Game, root: &'a [u64], limits: &'a Limits) -> Job<'a> {
        Job { game, root, limits, placement: None, budget: None }
    }

    pub fn at(self, placement: &'a Placement, description: &'a Description) -> Job<'a> {
        Job { placement: Some((placement, description)), ..self }
    }

    pub fn count(&self) -> Result<u64> {
        self.run(None, |work| Ok(work.manifest.progress.positions))
    }

    pub fn solve(&self, ties: Ties) -> Result<Answer> {
        if self.game.info().information != Information::Perfect
            || matches!(self.game.turn(self.root)?, Turn::Players(_))
        {
            return Err(Unsolved::HiddenInformation.into());
        }
        cycle::refuse_within(self.game, self.root, FIRST_LOOK, self.limits)?;
        self.solve_unchecked(ties)
    }

    pub(crate) fn solve_unchecked(&self, ties: Ties) -> Result<Answer> {
        self.run(Some(Scheme { ties, coding: Coding::for_game(self.game.info(), ties) }), |work| {
            let (progress, players) = (&work.manifest.progress, self.game.info().players.len());
            let coding = progress.scheme.ok_or_else(inconsistent)?.coding;
            let answer = answer_from(self.game, self.root, |state| {
                let mut seeker = Seeker::new(&work.tables.solved);
                let found = seeker.seek(&work.context.keying.to_key.of(state))?;
                let reply = found.map(|(entries, value)| coding.reply(entries, value, players)).transpose()?;
                let reply: Vec<u64> = reply.into_iter().flatten().map(u64::from).collect();
                let reply: Vec<u32> = work.peers.gather(&reply)?.concat().iter().map(|part| *part as u32).collect();
                if reply.is_empty() { Err(inconsistent()) } else { coding.worth(&reply, players) }
            })?;
            Ok(Answer { positions: Some(progress.positions), ..answer })
        })
    }

    fn run<T>(&self, scheme: Option<Scheme>, conclude: impl FnOnce(&mut Work) -> Result<T>) -> Result<T> {
        let mut peers = match self.placement {
            Some((placement @ Placement { cluster: Some(cluster), .. }, description)) => {
                Peers::join(cluster, self.terms(placement, description, scheme), self.limits)?
            }
            _ => Peers::alone(),
        };
        let store = self.placement.and_then(|(placement, _)| placement.store.clone());
        let names = store.map(|folder| Names { folder, shard: peers.own, shards: peers.count() });
        let outcome = names.map(Folder::lock).transpose().and_then(|folder| {
            let mut checkpoints = folder.map(Checkpoints::new);
            self.resume(&mut peers, checkpoints.as_mut(), scheme, conclude)
        });
        peers.leave(outcome)
    }

    fn terms(&self, placement: &Placement, description: &Description, scheme: Option<Scheme>) -> Terms {
        let command = scheme.map_or("count".to_owned(), |it| format!("solve --all --ties {}", rule_name(it.ties)));
        let order = if cfg!(target_endian = "big") { " (big-endian)" } else { "" };
        Terms {
            version: format!("{}{order}", env!("CARGO_PKG_VERSION")),
            game: description.name.chars().take(1000).collect(),
            rules: format!("{:x}", digest(&description.rules)),
            root: format!("{:x}", digest(&format!("{:?}", self.root))),
            command: command + if placement.store.is_some() { " --store" } else { "" },
        }
    }

    fn resume<T>(
        &self,
        peers: &mut Peers,
        mut checkpoints: Option<&mut Checkpoints>,
        scheme: Option<Scheme>,
        conclude: impl FnOnce(&mut Work) -> Result<T>,
    ) -> Result<T> {
        let (mut saved, mut keying, mut tables) = (None, Keying::none(self.root.len()), Tables::default());
        let names = checkpoints.as_ref().map(|checkpoints| checkpoints.folder.names.clone());
        if let Some((checkpoints, names)) = checkpoints.as_mut().zip(names.as_ref()) {
            saved = checkpoints.folder.manifest()?;
            if let Some(manifest) = &saved {
                keying = self.admit(manifest, names)?;
            }
            saved = checkpoints.recover(peers, saved)?;
            if let Some(manifest) = &saved {
                require_ties(manifest, scheme, names)?;
                let words = manifest.game.layout.words;
                tables = manifest.tables.try_map(|label| Table::open(names.table(label.number), label, words))?;
                verify(tables.iter(), self.limits)?;
                checkpoints.folder.tidy(manifest)?;
            }
        }
        let is_new = saved.is_none();
        let manifest = saved.map_or_else(|| self.first_manifest(peers), Ok)?;
        let shared = (&manifest.game.plays, &manifest.game.layout, &manifest.progress.grade_bits);
        let shared = digest(&format!("{shared:?}")) as u64;
        if let Some(other) = peers.gather(&[shared])?.iter().position(|theirs| *theirs != [shared]) {
            let message =
                format!("process {other} lays out its positions otherwise, so it is from another build or run");
            return Err(Diagnostic::error(message).into());
        }

        let words = manifest.root.len();
        let budget = self.budget.map_or_else(|| Budget::within(self.limits, words, peers.count()), Ok)?;
        let spool = Arc::new(Spool::new(names.as_ref().map(|names| names.folder.clone()), budget));
        let (block_entries, next_number) = ((budget.block_words / words).max(1), manifest.progress.tables_made);
        let shelf = Shelf { spool: spool.clone(), names: names.clone(), words, block_entries, next_number };
        let (game, limits, alarm, workers) = (self.game, self.limits, peers.alarm.clone(), Workers::new(self.limits));
        let context = Context { game, keying, words, limits, alarm, budget, spool, workers };
        let mut work = Work { context: &context, peers, shelf, manifest, tables, checkpoints, scheme };
        if is_new {
            // The manifest comes before any table, so that tables without one are a sign of damage.
            work.save()?;
        }
        if work.manifest.progress.rounds == 0 {
            work.begin(Phase::Sweeping)?;
        }
        work.run().and_then(|()| conclude(&mut work)).map_err(|error| {
            let Some(checkpoints) = work.checkpoints else { return error };
            // The tables of an unfinished round may be what has filled the disk.
            let _ = checkpoints.folder.abandon();
            if error.is_fault() && context.alarm.check().is_ok() || error.state().is_some() {
                return error;
            }
            let folder = checkpoints.folder.names.folder.display();
            error
                .into_diagnostic()
                .note(format!("the work so far is kept in `{folder}`; the same command resumes it"))
                .into()
        })
    }

    fn admit(&self, manifest: &Manifest, names: &Names) -> Result<Keying> {
        let (_, description) = self.placement.expect("a store is part of a placement");
        let keying = manifest.game.admit(self.game, description, &names.folder)?;
        if keying.to_key.of(self.root) == manifest.root {
            return Ok(keying);
        }
        let error = Diagnostic::error(format!("the store `{}` starts from another position", names.folder.display()));
        Err(error
            .note("`solve` without `--all` looks a position up in it; to start from this one, name a new folder")
            .into())
    }

    fn first_manifest(&self, peers: &Peers) -> Result<Manifest> {
        let game = match self.placement {
            Some((_, description)) => Identity::of(self.game, description)?,
            None => {
                let layout = Layout { words: self.root.len(), fields: Vec::new() };
                Identity { name: String::new(), rules: String::new(), plays: String::new(), layout }
            }
        };
        let progress = Progress {
            phase: Phase::Sweeping,
            rounds: 0,
            layer: 0,
            positions: 0,
            done: 0,
            is_graded: true,
            grade_bits: Grade::guess(self.game, self.root).lasting,
            grade: 0,
            scheme: None,
            tables_made: 0,
        };
        // A limit that cuts the sampling short must not leave its mark on the store.
        self.limits.check()?;
        let (shard, shards, root) = (peers.own, peers.count(), self.root.to_vec());
        Ok(Manifest { shard, shards, game, root, progress, tables: Tables::default() })
    }
}

fn require_ties(manifest: &Manifest, wanted: Option<Scheme>, names: &Names) -> Result<()> {
    match manifest.progress.scheme.zip(wanted) {
        Some((stored, wanted)) if stored.ties != wanted.ties => {
            let (folder, stored, wanted) = (names.folder.display(), rule_name(stored.ties), rule_name(wanted.ties));
            let message = format!("the store `{folder}` was made with `--ties {stored}`, and not `--ties {wanted}`");
            Err(Diagnostic::error(message).note("use the same rule, or name a new folder").into())
        }
        _ => Ok(()),
    }
}
