//! The processes that share the work, as one of them sees the others.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

use ludex_diagnostic::Diagnostic;
use ludex_game::{Error, Result};

/// The connections to the other processes. They carry waves: one sending by every process to every other.
pub trait Network {
    /// Sends this process's part of a wave, and tells the others whether it has more to send after that.
    fn send(&mut self, parcels: Vec<Parcel>, has_more: bool);

    /// Waits for the oldest wave, appends the others' parcels, and says whether any of them has more.
    fn receive(&mut self, parcels: &mut Vec<Parcel>) -> Result<bool>;

    /// Leaves in good order, or tells the others of the failure that stops this process.
    fn close(self: Box<Self>, failure: Option<&Error>);
}

/// Words on their way between processes.
pub struct Parcel {
    /// Where it goes, or once it has arrived, where it came from.
    pub process: usize,
    /// The thread that made the keys, to which their values go back.
    pub lane: usize,
    pub words: Vec<u64>,
}

/// Raised by the first connection that fails.
#[derive(Default)]
pub struct Alarm(OnceLock<String>);

impl Alarm {
    pub fn check(&self) -> Result<()> {
        self.0.get().map_or(Ok(()), |cause| Err(Diagnostic::error(cause.clone()).into()))
    }

    pub fn raise(&self, cause: String) {
        self.0.get_or_init(|| cause);
    }
}

/// All the processes must call the same methods in the same order.
pub struct Peers {
    pub own: usize,
    count: usize,
    pub(super) alarm: Arc<Alarm>,
    network: Option<Box<dyn Network>>,
    /// What this process has sent itself and not yet received, and whether it had more.
    kept: VecDeque<(Vec<Parcel>, bool)>,
}

impl Peers {
    pub fn alone() -> Peers {
        Peers { own: 0, count: 1, alarm: Arc::default(), network: None, kept: VecDeque::new() }
    }

    /// Process number `own` of `count`.
    pub fn over(network: Box<dyn Network>, own: usize, count: usize, alarm: Arc<Alarm>) -> Peers {
        Peers { own, count, alarm, network: Some(network), kept: VecDeque::new() }
    }

    /// Whether the connection to another process has failed.
    pub fn has_lost_one(&self) -> bool {
        self.alarm.check().is_err()
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// Sends waves of parcels until no process has more. Each wave is consumed once, in order of sender and lane.
    pub(super) fn relay<S>(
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

    /// Sends the words to every process, and returns those that each one sent, in order.
    pub fn gather(&mut self, words: &[u64]) -> Result<Vec<Vec<u64>>> {
        self.send((0..self.count).map(|process| Parcel { process, lane: 0, words: words.to_vec() }).collect(), false);
        Ok(self.receive()?.0.into_iter().map(|parcel| parcel.words).collect())
    }

    fn send(&mut self, parcels: Vec<Parcel>, has_more: bool) {
        let (own, others) = parcels.into_iter().partition(|parcel| parcel.process == self.own);
        self.kept.push_back((own, has_more));
        if let Some(network) = &mut self.network {
            network.send(others, has_more);
        }
    }

    fn receive(&mut self) -> Result<(Vec<Parcel>, bool)> {
        let (mut parcels, mut is_more) = self.kept.pop_front().expect("a wave is sent before it is received");
        if let Some(network) = &mut self.network {
            is_more |= network.receive(&mut parcels)?;
            parcels.sort_by_key(|parcel| parcel.process);
        }
        Ok((parcels, is_more))
    }

    /// Leaves in good order after a success, and otherwise tells the others why this process stops.
    pub fn leave<T>(self, outcome: Result<T>) -> Result<T> {
        if let Some(network) = self.network {
            network.close(outcome.as_ref().err());
        }
        outcome
    }
}
