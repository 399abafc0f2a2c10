//! Runs work on a thread of its own. The calling thread waits without the GIL, hears Ctrl-C and passes on events.
//!
//! Each `call` is a `Call` of `python/ludex/_call.py`, which has the limits and shows what happens.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, sync_channel};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use ludex::repl::Repl;
use ludex::{Diagnostic, Engine, Host, Kind, Resources, Session, Sets, System};
use parking_lot::Mutex;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::convert::{diagnostic, raise};
use crate::host::{Channel, Event, File, Relay, Served};
use crate::terminal::survive;

const TICK: Duration = Duration::from_millis(50);
/// Work is shown once it has lasted this long.
const DELAY: Duration = Duration::from_millis(400);
/// How long work may take to stop, before the caller leaves it to do so by itself.
const GRACE: Duration = Duration::from_secs(1);
/// As much as a session wants, so that it need not make a stack of its own. Only the part that is used takes memory.
const STACK: usize = 256 << 20;
/// Work that prints waits once it is this far ahead.
const BACKLOG: usize = 256;

/// A session, on which the calls of its games take turns.
pub struct Runner {
    pub repl: Mutex<Repl>,
    pub relay: Arc<Relay>,
    resources: Resources,
}

#[derive(FromPyObject)]
struct Settings {
    threads: Option<NonZeroUsize>,
    memory: Option<usize>,
    timeout: Option<f64>,
    decimal: Option<u8>,
    files: HashMap<PathBuf, (PathBuf, PyBackedBytes)>,
    keeps_output: bool,
}

impl Runner {
    pub fn new(engine: Engine, sets: Sets) -> Runner {
        let relay = Arc::<Relay>::default();
        let resources = Resources::new(relay.clone());
        let mut session = Session::new(&resources, engine);
        session.keep_sets(sets);
        let mut repl = Repl::new(session);
        repl.set_draw_parser(crate::commands::draw::parse_typed);
        Runner { repl: Mutex::new(repl), relay, resources }
    }

    pub fn run<T: Send + 'static>(
        self: &Arc<Runner>,
        call: &Bound<'_, PyAny>,
        work: impl FnOnce(&mut Repl) -> ludex::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let py = call.py();
        let mut settings: Settings = call.extract()?;
        let given = settings.files.drain().map(|(path, (real_path, contents))| {
            (path, File { real_path, contents: Arc::new(Mutex::new(contents.to_vec())) })
        });
        let (events, mut received) = sync_channel(BACKLOG);
        let (given, opened, under_way) = (given.collect(), Mutex::default(), Mutex::default());
        let channel = Arc::new(Channel { events, given, opened, under_way, keeps_output: settings.keeps_output });
        let job = Arc::new(Job { runner: self.clone(), channel, is_cancelled: AtomicBool::new(false) });
        let own = job.clone();
        let worker = std::thread::Builder::new().stack_size(STACK).spawn(move || own.perform(&settings, work))?;

        let waited = job.wait(call, &mut received);
        if waited.is_err() {
            py.detach(|| job.cancel(received));
        }
        let finished = call.call_method0("finish");
        let overrun = waited?;
        finished?;
        if let Some(reason) = overrun {
            return Err(raise(py, &reason));
        }
        for (path, file) in job.channel.opened.lock().drain() {
            let kept = (file.real_path.as_os_str(), &file.contents.lock()[..]).into_pyobject(py)?;
            call.getattr("files")?.set_item(path.as_os_str(), kept)?;
        }
        let outcome = py.detach(|| worker.join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        outcome.map_err(|error| raise(py, &error))
    }
}

/// A call that is waiting for its turn, or under way.
struct Job {
    runner: Arc<Runner>,
    channel: Arc<Channel>,
    is_cancelled: AtomicBool,
}

impl Job {
    /// The life of the working thread.
    fn perform<T>(&self, settings: &Settings, work: impl FnOnce(&mut Repl) -> ludex::Result<T>) -> ludex::Result<T> {
        let Runner { repl, relay, resources } = &*self.runner;
        let mut repl = repl.lock();
        settings.threads.inspect(|threads| resources.set_threads(threads.get()));
        settings.memory.inspect(|bytes| resources.set_memory_limit(*bytes));
        let timeout = settings.timeout.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        timeout.inspect(|timeout| resources.set_timeout(*timeout));
        repl.session().show_decimals(settings.decimal);
        let mut found = None;
        let outcome = survive(resources, || {
            *relay.0.lock() = Some(Served { channel: self.channel.clone(), memory_before: System.memory_in_use() });
            if self.is_cancelled.load(Ordering::SeqCst) {
                return Err(Diagnostic::new(Kind::Interrupted, "interrupted").into());
            }
            work(&mut repl).map(|value| found = Some(value))
        });
        *relay.0.lock() = None;
        // Positions run the same rules, and nothing may stop them between calls.
        resources.lift_limits();
        resources.restart();
        drop(repl);
        let _ = self.channel.events.send(Event::Done);
        outcome.map(|()| found.expect("work that succeeds has a value"))
    }

    /// Whether it is this job's turn. It stays so while the relay is locked.
    fn is_served(&self, served: &Option<Served>) -> bool {
        served.as_ref().is_some_and(|served| Arc::ptr_eq(&served.channel, &self.channel))
    }

    /// Passes on events until the work is done, or has run on past a limit, which it then gives. Fails if Python
    /// raises.
    fn wait(&self, call: &Bound<'_, PyAny>, received: &mut Receiver<Event>) -> PyResult<Option<ludex::Error>> {
        let py = call.py();
        let mut stopped_since = None;
        loop {
            let receiver = &mut *received;
            match py.detach(move || receiver.recv_timeout(TICK)) {
                Ok(Event::Done) => return Ok(None),
                Ok(Event::Print(line)) => drop(call.call_method1("print", (line,))?),
                Ok(Event::Show(shown)) => drop(call.call_method1("show", (diagnostic(py, &shown)?,))?),
                Ok(Event::Keep(contents)) => call.setattr("kept", contents)?,
                Ok(Event::Read(prompt, answer)) => drop(answer.send(call.call_method1("read", (prompt,))?.extract()?)),
                Ok(Event::Clear) => drop(call.call_method0("clear")?),
                Err(_) => {
                    let under_way: Vec<_> = self.channel.under_way.lock().iter().filter_map(Weak::upgrade).collect();
                    if let Some(work) = under_way.iter().rfind(|work| work.since.elapsed() >= DELAY) {
                        let (done, seconds) = (work.done.load(Ordering::Relaxed), work.since.elapsed().as_secs());
                        call.call_method1("advance", (&work.activity, done, work.total, &work.unit, seconds))?;
                    }
                    let is_served = self.is_served(&self.runner.relay.0.lock());
                    if let (true, Err(reason)) = (is_served, self.runner.resources.check())
                        && stopped_since.get_or_insert_with(Instant::now).elapsed() > GRACE
                    {
                        return Ok(Some(reason));
                    }
                }
            }
            py.check_signals()?;
        }
    }

    /// Stops the work, and gives it a moment to end. If it takes longer, the game's next call waits for it.
    fn cancel(&self, received: Receiver<Event>) {
        self.is_cancelled.store(true, Ordering::SeqCst);
        let served = self.runner.relay.0.lock();
        if !self.is_served(&served) {
            return;
        }
        self.runner.resources.interrupt();
        drop(served);
        let deadline = Instant::now() + GRACE;
        let next = || received.recv_timeout(deadline.checked_duration_since(Instant::now())?).ok();
        std::iter::from_fn(next).any(|event| matches!(event, Event::Done));
    }
}
