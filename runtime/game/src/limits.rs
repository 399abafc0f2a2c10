//! The time, memory and threads that work may use, and how it reports progress.

use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use ludex_diagnostic::{Diagnostic, Kind};

use crate::Result;

/// Receives news of long work. Whoever has a terminal draws it.
pub trait Progress: Send + Sync {
    /// `unit` names what is counted, such as "positions".
    fn begin(&self, activity: &str, unit: &str, total: Option<u64>) -> Box<dyn Task>;
}

/// One stretch of work, which ends when this is dropped.
pub trait Task: Send + Sync {
    fn advance(&self, amount: u64);
}

impl Task for () {
    fn advance(&self, _amount: u64) {}
}

/// A handle on the limits of a session. Its clones share them.
#[derive(Clone, Default)]
pub struct Limits(Arc<Shared>);

#[derive(Default)]
struct Shared {
    stop: AtomicU8,
    settings: Mutex<Settings>,
}

#[derive(Default)]
struct Settings {
    threads: Option<usize>,
    memory: Option<usize>,
    timeout: Option<(Duration, Instant)>,
    progress: Option<Arc<dyn Progress>>,
    watched: bool,
}

const INTERRUPTED: u8 = 1;
const OUT_OF_TIME: u8 = 2;
const OUT_OF_MEMORY: u8 = 3;
const WATCH_INTERVAL: Duration = Duration::from_millis(5);

impl Limits {
    pub fn set_threads(&self, threads: usize) {
        self.settings().threads = Some(threads.max(1));
    }

    /// Limits the resident memory of the whole process.
    pub fn set_memory(&self, bytes: usize) {
        self.settings().memory = Some(bytes);
        self.watch();
    }

    /// Limits the time from now, and from each [`Limits::restart`].
    pub fn set_timeout(&self, timeout: Duration) {
        self.settings().timeout = Some((timeout, Instant::now()));
        self.watch();
    }

    pub fn set_progress(&self, progress: Arc<dyn Progress>) {
        self.settings().progress = Some(progress);
    }

    /// Stops the work in hand, from any thread.
    pub fn interrupt(&self) {
        self.0.stop.store(INTERRUPTED, Ordering::Relaxed);
    }

    /// Lets work go on after a stop, with the whole timeout before it.
    pub fn restart(&self) {
        let mut settings = self.settings();
        settings.timeout = settings.timeout.map(|(timeout, _)| (timeout, Instant::now()));
        self.0.stop.store(0, Ordering::Relaxed);
    }

    pub fn threads(&self) -> usize {
        self.settings().threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from))
    }

    /// Fails once the work must stop. It costs one load, so inner loops may call it.
    #[inline]
    pub fn check(&self) -> Result<()> {
        match self.0.stop.load(Ordering::Relaxed) {
            0 => Ok(()),
            reason => Err(self.explain(reason).into()),
        }
    }

    /// The byte that is not zero just when [`Limits::check`] fails, for compiled loops to poll.
    pub fn stop_flag(&self) -> &AtomicU8 {
        &self.0.stop
    }

    /// The bytes that may still be allocated, if memory is limited.
    pub fn memory_left(&self) -> Option<usize> {
        self.settings().memory.map(|limit| limit.saturating_sub(resident_memory()))
    }

    /// The bytes by which the limit on memory has been passed.
    pub fn memory_excess(&self) -> usize {
        self.settings().memory.map_or(0, |limit| resident_memory().saturating_sub(limit))
    }

    /// Fails if an allocation of this size would pass the limit. Call it before large ones; the small ones are watched.
    pub fn allow(&self, bytes: usize) -> Result<()> {
        match self.memory_left() {
            Some(left) if left < bytes => Err(self.explain(OUT_OF_MEMORY).into()),
            _ => self.check(),
        }
    }

    pub fn begin(&self, activity: &str, unit: &str, total: Option<u64>) -> Box<dyn Task> {
        let progress = self.settings().progress.clone();
        progress.map_or_else(|| Box::new(()) as Box<dyn Task>, |progress| progress.begin(activity, unit, total))
    }

    #[cold]
    fn explain(&self, reason: u8) -> Diagnostic {
        let settings = self.settings();
        match reason {
            OUT_OF_TIME => {
                let seconds = settings.timeout.map_or(0.0, |(timeout, _)| timeout.as_secs_f64());
                Diagnostic::limit(format!("the time limit of {seconds} s was reached"))
            }
            OUT_OF_MEMORY => {
                let mebibytes = settings.memory.unwrap_or(0).div_ceil(1 << 20);
                Diagnostic::limit(format!("the memory limit of {mebibytes} MiB was reached"))
            }
            _ => Diagnostic::new(Kind::Interrupted, "interrupted"),
        }
    }

    fn settings(&self) -> MutexGuard<'_, Settings> {
        self.0.settings.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Starts the thread that reads the clock and the memory, so that workers need only read a flag.
    fn watch(&self) {
        if !std::mem::replace(&mut self.settings().watched, true) {
            let shared = Arc::downgrade(&self.0);
            std::thread::spawn(move || keep_watch(&shared));
        }
    }
}

fn keep_watch(shared: &Weak<Shared>) {
    while let Some(limits) = shared.upgrade().map(Limits) {
        let settings = limits.settings();
        let late = settings.timeout.is_some_and(|(timeout, since)| since.elapsed() >= timeout);
        let full = settings.memory.is_some_and(|limit| resident_memory() > limit);
        if late || full {
            let reason = if late { OUT_OF_TIME } else { OUT_OF_MEMORY };
            // An earlier reason to stop stands.
            let _ = limits.0.stop.compare_exchange(0, reason, Ordering::Relaxed, Ordering::Relaxed);
        }
        drop(settings);
        drop(limits);
        std::thread::sleep(WATCH_INTERVAL);
    }
}

fn resident_memory() -> usize {
    memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem)
}
