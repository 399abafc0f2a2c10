//! The processes that share the work. One alone opens no socket, and several exchange keys through timely dataflow.

mod dataflow;
mod hosts;
mod link;
mod meeting;

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

use dataflow::Dataflow;
pub use hosts::Cluster;
use ludex_diagnostic::Diagnostic;
use ludex_game::{Limits, Result};
pub(crate) use meeting::{Terms, meet};

/// Words on their way between processes.
pub(crate) struct Parcel {
    /// Where it goes, or once it has arrived, where it came from.
    pub process: usize,
    /// The thread that made the keys, to which their values go back.
    pub lane: usize,
    pub words: Vec<u64>,
}

/// Raised by the first connection that fails.
#[derive(Default)]
pub(crate) struct Alarm(OnceLock<String>);

impl Alarm {
    pub fn check(&self) -> Result<()> {
        self.0.get().map_or(Ok(()), |cause| Err(Diagnostic::error(cause.clone()).into()))
    }

    fn raise(&self, cause: String) {
        self.0.get_or_init(|| cause);
    }
}

/// All the processes must call the same methods in the same order.
pub(crate) struct Peers {
    pub own: usize,
    count: usize,
    pub alarm: Arc<Alarm>,
    dataflow: Option<Dataflow>,
    /// What this process has sent itself and not yet received, and whether it had more.
    kept: VecDeque<(Vec<Parcel>, bool)>,
}

impl Peers {
    pub fn alone() -> Peers {
        Peers { own: 0, count: 1, alarm: Arc::default(), dataflow: None, kept: VecDeque::new() }
    }

    /// Waits for all the others, and checks that they have come for the same work.
    pub fn join(cluster: &Cluster, terms: Terms, limits: &Limits) -> Result<Peers> {
        let mut peers = Peers { own: cluster.process, count: cluster.addresses.len(), ..Peers::alone() };
        if peers.count > 1 {
            let sockets = meet(cluster, terms, limits)?;
            peers.dataflow = Some(Dataflow::over(cluster, sockets, &peers.alarm, limits)?);
        }
        Ok(peers)
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// Sends waves of parcels until no process has more. Each wave is consumed once, in order of sender and lane.
    pub fn relay<S>(
        &mut self,
        state: &mut S,
        mut produce: impl FnMut(&mut S) -> Result<(Vec<Parcel>, bool)>,
        mut consume: impl FnMut(&mut S, Vec<Parcel>) -> Result<()>,
    ) -> Result<()> {
        // Some waves travel while the next is made.
        let ahead = if self.count > 1 { 2 } else { 0 };
        let mut is_more = true;
        while is_more || !self.kept.is_empty() {
            while is_more && self.kept.len() <= ahead {
                let (parcels, has_more) = produce(state)?;
                self.send(parcels, has_more);
            }
            let parcels;
            (parcels, is_more) = self.receive()?;
            consume(state, parcels)?;
        }
        Ok(())
    }

    /// What each process says.
    pub fn gather(&mut self, words: &[u64]) -> Result<Vec<Vec<u64>>> {
        self.send((0..self.count).map(|process| Parcel { process, lane: 0, words: words.to_vec() }).collect(), false);
        Ok(self.receive()?.0.into_iter().map(|parcel| parcel.words).collect())
    }

    fn send(&mut self, parcels: Vec<Parcel>, has_more: bool) {
        let (own, others) = parcels.into_iter().partition(|parcel| parcel.process == self.own);
        self.kept.push_back((own, has_more));
        if let Some(dataflow) = &mut self.dataflow {
            dataflow.send(others, has_more);
        }
    }

    fn receive(&mut self) -> Result<(Vec<Parcel>, bool)> {
        let (mut parcels, mut is_more) = self.kept.pop_front().expect("a wave is sent before it is received");
        if let Some(dataflow) = &mut self.dataflow {
            is_more |= dataflow.receive(&mut parcels)?;
            parcels.sort_by_key(|parcel| parcel.process);
        }
        Ok((parcels, is_more))
    }

    /// Leaves in good order after a success, and otherwise tells the others why this process stops.
    pub fn leave<T>(self, outcome: Result<T>) -> Result<T> {
        if let Some(dataflow) = self.dataflow {
            dataflow.close(outcome.as_ref().err());
        }
        outcome
    }
}
