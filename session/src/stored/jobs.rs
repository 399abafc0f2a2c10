//! Makes stores, opens them for look-ups, and shares work between processes.

use std::path::Path;
use std::sync::Arc;

use ludex_diagnostic::{Diagnostic, Span};
use ludex_game::{Information, Limits, Result};
use ludex_solve::Ties;
use ludex_solve::layers::File;
use ludex_store::{Cluster, Database, GameDescription, Job, rule_name};

use super::Placement;
use crate::in_use::GameInUse;
use crate::solving::Finding;
use crate::{Origin, Outcome, Session, Solved};

/// Where the work on every position of a game goes on if it outgrows the memory.
pub(crate) fn scratch_file(limits: &Limits) -> Option<Arc<dyn File>> {
    Some(ludex_store::temporary_file(limits))
}

impl Session {
    pub fn count_positions_at(&mut self, placement: &Placement) -> Outcome<u64> {
        self.run_job(placement, |job| job.count())
    }

    pub fn solve_all_at(&mut self, placement: &Placement, ties: Ties) -> Outcome<Solved> {
        let finding = Finding::from(self.run_job(placement, |job| job.solve(ties))?);
        self.in_use()?.at_position(|game, position, _| finding.in_words(game, position))
    }

    fn run_job<T>(&mut self, placement: &Placement, work: impl FnOnce(Job) -> Result<T>) -> Outcome<T> {
        let cluster =
            placement.cluster.as_ref().map(|(hosts, process)| self.read_hosts(hosts, *process)).transpose()?;
        let description = self.describe_game(self.in_use()?)?;
        self.in_use()?.at_position(|game, root, limits| {
            work(Job::new(game, root, &description, limits).at(placement.store.as_deref(), cluster.as_ref()))
        })
    }

    fn read_hosts(&mut self, hosts: &Path, process: usize) -> Outcome<Cluster> {
        let (file, source) = self.workspace.read(&Origin::File(hosts.to_owned()))?;
        Ok(Cluster::parse(source.text(), process, |error, bytes| error.at(Span::new(file, bytes)))?)
    }

    fn describe_game(&self, in_use: &GameInUse) -> Outcome<GameDescription> {
        let advice = "`--store` and `--hosts` are for games of perfect information, as their rules are written";
        let refuse = |cause| Err(Diagnostic::error(format!("`{}` {cause}", in_use.instance.name)).note(advice).into());
        let description = self.workspace.describe_rules(&in_use.instance)?;
        if in_use.bare.info().information != Information::Perfect {
            return refuse("has hidden information");
        }
        if !Arc::ptr_eq(&in_use.game(), &in_use.bare) {
            return refuse("has been changed by an update");
        }
        Ok(description)
    }

    /// From now on, positions are looked up in this store whenever the game that it was made for is in use.
    pub fn use_store(&mut self, folder: &Path) -> Outcome<()> {
        self.open_store(folder, self.in_use()?)?;
        self.store = Some(folder.to_owned());
        Ok(())
    }

    /// Refuses a rule for ties that the store in use cannot answer for.
    pub(crate) fn require_stored_ties(&self, ties: Ties) -> Outcome<()> {
        let Some(store) = self.in_use()?.store().filter(|store| store.ties() != ties) else { return Ok(()) };
        let (stored, wanted) = (rule_name(store.ties()), rule_name(ties));
        Err(Diagnostic::error(format!("the store was made with `--ties {stored}`, and not `--ties {wanted}`")).into())
    }

    /// Gives the store to a game that comes into use, or warns that it must do without.
    pub(crate) fn pass_on_store(&self, in_use: &GameInUse) {
        if let Some(Err(failure)) = self.store.as_ref().map(|folder| self.open_store(folder, in_use)) {
            let warning = Diagnostic::warning(format!("`{}` is solved without the store", in_use.instance.name));
            self.context.listener.warn(&warning.note(&failure.cause().message));
        }
    }

    fn open_store(&self, folder: &Path, in_use: &GameInUse) -> Outcome<()> {
        in_use.set_store(Database::open(folder, in_use.game(), &self.describe_game(in_use)?)?);
        Ok(())
    }
}
