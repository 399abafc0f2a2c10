//! The time, memory and threads that sessions may use.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use ludex_game::Limits;
use ludex_session::Sources;
use parking_lot::Mutex;

use super::{Host, HostAdapter};
use crate::{Error, Result};

/// A host, with limits on what sessions take from it. Clones share the limits, and may be sent to other threads.
///
/// At first nothing is limited. Once a limit is reached or the work is interrupted, every call fails until
/// [`Resources::restart`].
#[derive(Clone)]
pub struct Resources {
    pub(crate) host: Arc<dyn Host>,
    pub(crate) limits: Limits,
    /// The latest time limit that was set.
    pub(crate) timeout: Arc<Mutex<Duration>>,
}

impl Resources {
    /// Resources that come from this host.
    pub fn new(host: Arc<dyn Host>) -> Resources {
        let adapter = Arc::new(HostAdapter { host: host.clone(), sources: Sources::default() });
        let limits = Limits::on(adapter.clone());
        limits.set_progress(adapter);
        Resources { host, limits, timeout: Arc::default() }
    }

    /// Limits the time from now, and from each [`Resources::restart`].
    pub fn set_timeout(&self, timeout: Duration) {
        *self.timeout.lock() = timeout;
        self.limits.set_timeout(timeout);
    }

    /// Stops work once the whole process holds more memory than this.
    pub fn set_memory_limit(&self, bytes: usize) {
        self.limits.set_memory(bytes);
    }

    /// Sets how many threads a call may use. At first it is one for each core. Answers do not depend on it.
    pub fn set_threads(&self, threads: usize) {
        self.limits.set_threads(threads);
    }

    /// Takes away the limits on time, memory and threads, and so ends the thread that watches them.
    pub fn lift_limits(&self) {
        self.limits.lift();
    }

    /// Stops the work in hand, as Ctrl-C should.
    pub fn interrupt(&self) {
        self.limits.interrupt();
    }

    /// Lets work go on after a stop, with the whole timeout before it.
    pub fn restart(&self) {
        self.limits.restart();
    }

    /// Fails, with the reason, if work has been told to stop.
    pub fn check(&self) -> Result<()> {
        self.limits.check().map_err(Error::unplaced)
    }

    /// The bytes by which the limit on memory has been passed.
    pub fn memory_excess(&self) -> usize {
        self.limits.memory_excess()
    }
}

impl fmt::Debug for Resources {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Resources").finish_non_exhaustive()
    }
}
