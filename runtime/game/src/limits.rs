//! The time, memory and threads that work may use, and how it reports progress.

use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU32, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use ludex_diagnostic::{Diagnostic, Kind};
use parking_lot::{Mutex, MutexGuard};

use crate::Result;
use crate::host::{self, Machine};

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
#[derive(Clone)]
pub struct Limits(Arc<Shared>);

struct Shared {
    /// Why the work must stop, or 0.
    stop: AtomicU8,
    /// There is no thread to watch the clock, so [`Limits::check`] reads it now and then.
    is_polled: AtomicBool,
    checks: AtomicU32,
    machine: Arc<dyn Machine>,
    /// The limits of the larger work that this is a part of.
    parent: Option<Limits>,
    settings: Mutex<Settings>,
}

#[derive(Default)]
struct Settings {
    threads: Option<usize>,
    memory: Option<usize>,
    /// The time allowed, and when it began.
    timeout: Option<(Duration, Duration)>,
    progress: Option<Arc<dyn Progress>>,
    watched: bool,
}

const INTERRUPTED: u8 = 1;
const OUT_OF_TIME: u8 = 2;
const OUT_OF_MEMORY: u8 = 3;
const WATCH_INTERVAL: Duration = Duration::from_millis(5);
const WATCHER_STACK: usize = 256 << 10;
const CHECKS_PER_POLL: u32 = 256;
/// The work that these limits are a part of has stopped.
const INHERITED: u8 = 4;

impl Default for Limits {
    fn default() -> Limits {
        Limits::on(host::system())
    }
}

impl Limits {
    /// No limits yet, on a machine that the caller lends.
    pub fn on(machine: Arc<dyn Machine>) -> Limits {
        Limits::under(None, machine, Settings::default())
    }

    /// Limits for a part of the work, which may be set tighter. The part also stops when the whole does.
    pub fn for_part(&self) -> Limits {
        let Settings { threads, memory, .. } = *self.settings();
        let settings = Settings { threads, memory, ..Settings::default() };
        let part = Limits::under(Some(self.clone()), self.0.machine.clone(), settings);
        part.watch();
        part
    }

    fn under(parent: Option<Limits>, machine: Arc<dyn Machine>, settings: Settings) -> Limits {
        Limits(Arc::new(Shared {
            stop: AtomicU8::new(0),
            is_polled: AtomicBool::new(false),
            checks: AtomicU32::new(0),
            machine,
            parent,
            settings: Mutex::new(settings),
        }))
    }

    pub fn machine(&self) -> &Arc<dyn Machine> {
        &self.0.machine
    }

    /// The time on the machine's clock. Only differences mean anything.
    pub fn now(&self) -> Duration {
        self.0.machine.now()
    }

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
        self.settings().timeout = Some((timeout, self.now()));
        self.watch();
    }

    /// Takes away the limits on time, memory and threads. The thread that watched them then ends.
    pub fn lift(&self) {
        let mut settings = self.settings();
        (settings.timeout, settings.memory, settings.threads) = (None, None, None);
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
        settings.timeout = settings.timeout.map(|(timeout, _)| (timeout, self.now()));
        self.0.stop.store(0, Ordering::Relaxed);
    }

    pub fn threads(&self) -> usize {
        self.settings().threads.unwrap_or_else(|| self.0.machine.cores())
    }

    /// Fails once the work must stop. It only reads two flags, so inner loops may call it.
    #[inline]
    pub fn check(&self) -> Result<()> {
        match self.0.stop.load(Ordering::Relaxed) {
            0 if !self.0.is_polled.load(Ordering::Relaxed) => Ok(()),
            _ => self.check_slowly(),
        }
    }

    #[cold]
    fn check_slowly(&self) -> Result<()> {
        if self.0.is_polled.load(Ordering::Relaxed)
            && self.0.checks.fetch_add(1, Ordering::Relaxed).is_multiple_of(CHECKS_PER_POLL)
        {
            self.poll();
        }
        match self.0.stop.load(Ordering::Relaxed) {
            0 => Ok(()),
            reason => Err(self.explain(reason).into()),
        }
    }

    /// The byte that is not zero just when [`Limits::check`] fails, for compiled loops to poll.
    pub fn stop_flag(&self) -> &AtomicU8 {
        &self.0.stop
    }

    /// The time that remains, if time is limited.
    pub fn time_left(&self) -> Option<Duration> {
        let timeout = self.settings().timeout;
        timeout.map(|(timeout, since)| timeout.saturating_sub(self.now().saturating_sub(since)))
    }

    /// The bytes that may still be allocated, if memory is limited.
    pub fn memory_left(&self) -> Option<usize> {
        self.settings().memory.map(|limit| limit.saturating_sub(self.0.machine.memory_in_use()))
    }

    /// The bytes by which the limit on memory has been passed.
    pub fn memory_excess(&self) -> usize {
        self.settings().memory.map_or(0, |limit| self.0.machine.memory_in_use().saturating_sub(limit))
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
        if let (INHERITED, Some(parent)) = (reason, &self.0.parent) {
            return parent.explain(parent.0.stop.load(Ordering::Relaxed));
        }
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
        self.0.settings.lock()
    }

    /// Starts the thread that reads the clock and the memory, so that workers need only read a flag.
    fn watch(&self) {
        if !std::mem::replace(&mut self.settings().watched, true) {
            let shared = Arc::downgrade(&self.0);
            let started = self.0.machine.spawn(WATCHER_STACK, Box::new(move || keep_watch(&shared)));
            self.0.is_polled.store(started.is_err(), Ordering::Relaxed);
        }
    }

    /// Once this is false, the next limit that is set starts another thread.
    fn needs_watching(&self) -> bool {
        let mut settings = self.settings();
        settings.watched = self.0.parent.is_some() || settings.timeout.is_some() || settings.memory.is_some();
        settings.watched
    }

    /// Raises the flag if a limit has been passed.
    fn poll(&self) {
        let settings = self.settings();
        let reason = if self.0.parent.as_ref().is_some_and(|parent| parent.check().is_err()) {
            INHERITED
        } else if settings.timeout.is_some_and(|(timeout, since)| self.now().saturating_sub(since) >= timeout) {
            OUT_OF_TIME
        } else if settings.memory.is_some_and(|limit| self.0.machine.memory_in_use() > limit) {
            OUT_OF_MEMORY
        } else {
            return;
        };
        // An earlier reason to stop stands.
        let _ = self.0.stop.compare_exchange(0, reason, Ordering::Relaxed, Ordering::Relaxed);
    }
}

fn keep_watch(shared: &Weak<Shared>) {
    while let Some(limits) = shared.upgrade().map(Limits).filter(Limits::needs_watching) {
        limits.poll();
        drop(limits);
        std::thread::sleep(WATCH_INTERVAL);
    }
}
