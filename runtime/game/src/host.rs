//! The clock and the threads, which the program around Ludex lends to it. A browser has neither in the usual form.

use std::io;
use std::sync::Arc;
use std::time::Duration;

/// What work needs of the machine that it runs on. Only the clock is required.
pub trait Machine: Send + Sync {
    /// The time since some fixed moment. It never goes back.
    fn now(&self) -> Duration;

    /// The bytes that the whole process holds. Without this, a memory limit refuses only single large allocations.
    fn memory_in_use(&self) -> usize {
        0
    }

    /// How many threads can run at once.
    fn cores(&self) -> usize {
        1
    }

    /// Starts a thread with at least this much stack. If it cannot, the calling thread does all the work.
    fn spawn(&self, _stack_bytes: usize, _work: Box<dyn FnOnce() + Send>) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

/// The operating system's clock and threads. In WebAssembly there is one thread, and the clock stands still.
pub fn system() -> Arc<dyn Machine> {
    Arc::new(System)
}

struct System;

#[cfg(not(target_family = "wasm"))]
#[allow(clippy::disallowed_methods, reason = "this is the one place that asks the operating system")]
impl Machine for System {
    fn now(&self) -> Duration {
        static START: std::sync::LazyLock<std::time::Instant> = std::sync::LazyLock::new(std::time::Instant::now);
        START.elapsed()
    }

    fn memory_in_use(&self) -> usize {
        memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem)
    }

    fn cores(&self) -> usize {
        std::thread::available_parallelism().map_or(1, usize::from)
    }

    fn spawn(&self, stack_bytes: usize, work: Box<dyn FnOnce() + Send>) -> io::Result<()> {
        std::thread::Builder::new().stack_size(stack_bytes).spawn(work).map(drop)
    }
}

#[cfg(target_family = "wasm")]
impl Machine for System {
    fn now(&self) -> Duration {
        Duration::ZERO
    }
}
