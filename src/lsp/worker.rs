//! Checks one document in a process of its own, which reads a [`Job`] and writes a [`Finding`] on each line.

use std::io::{self, BufRead, BufReader, Write};
use std::ops::Range;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use lsp_types::Uri;
use ludex_diagnostic::Diagnostic;
use ludex_game::Limits;
use ludex_outline::{Home, Outline};
use ludex_session::{Engine, Listener, Origin, Session, Sources, real_path};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::documents::{self, Documents};
use super::{Event, report};

/// Set in the environment of `ludex lsp`, this makes it a worker.
pub const SIGN: &str = "LUDEX_LSP_WORKER";

const MEMORY: usize = 2 << 30;

/// How long the checker may take to notice that a limit was reached.
const GRACE: Duration = Duration::from_millis(500);

/// The place of a name, and the types that it has there.
pub type Typed = (Range<usize>, Vec<String>);

#[derive(Serialize, Deserialize)]
struct Job {
    uri: Uri,
    path: PathBuf,
    text: String,
    others: Vec<(PathBuf, String)>,
    timeout: Duration,
}

#[derive(Serialize, Deserialize)]
pub enum Finding {
    Diagnostics(Vec<lsp_types::Diagnostic>),
    Types(Vec<Typed>),
}

pub struct Launcher {
    /// Looked up once, since an upgrade may replace the file.
    program: PathBuf,
    timeout: Duration,
    events: Sender<Event>,
    started: u64,
}

/// A check that is under way. Dropping it ends the process.
pub struct Running {
    pub number: u64,
    pub uri: Uri,
    pub has_reported: bool,
    process: Child,
}

impl Launcher {
    pub fn new(timeout: Duration, events: Sender<Event>) -> io::Result<Launcher> {
        Ok(Launcher { program: std::env::current_exe()?, timeout, events, started: 0 })
    }

    /// Starts nothing if the document has been closed.
    pub fn start(&mut self, uri: &Uri, documents: &Documents) -> io::Result<Option<Running>> {
        let Some(document) = documents.get(uri) else { return Ok(None) };
        let others = documents.all().iter().filter(|other| other.uri != *uri);
        let job = serde_json::to_vec(&Job {
            uri: uri.clone(),
            path: document.path.clone(),
            text: document.text.clone(),
            others: others.map(|other| (other.path.clone(), other.text.clone())).collect(),
            timeout: self.timeout,
        })?;
        let mut command = Command::new(&self.program);
        let mut process = command.arg("lsp").env(SIGN, "1").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        self.started += 1;
        let (input, output, number, events) =
            (process.stdin.take(), process.stdout.take(), self.started, self.events.clone());
        std::thread::spawn(move || {
            // A process that cannot be written to has ended, which the end of its output tells.
            let _ = input.map(|mut input| input.write_all(&job));
            let lines = output.into_iter().flat_map(|output| BufReader::new(output).lines().map_while(Result::ok));
            let findings = lines.filter_map(|line| serde_json::from_str(&line).ok());
            findings.map(Some).chain([None]).try_for_each(|finding| events.send(Event::Found(number, finding)).ok())
        });
        Ok(Some(Running { number, uri: uri.clone(), has_reported: false, process }))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

#[derive(Default)]
pub struct Warnings(Mutex<Vec<Diagnostic>>);

impl Listener for Warnings {
    fn print(&self, _: &str) -> Result<(), Diagnostic> {
        Ok(())
    }

    fn warn(&self, warning: &Diagnostic) {
        self.0.lock().push(warning.clone());
    }
}

/// A session that keeps its warnings, and writes nothing.
pub fn quiet_session(limits: &Limits) -> (Session, Sources, Arc<Warnings>) {
    let (sources, warnings) = (Sources::default(), Arc::<Warnings>::default());
    (Session::new(sources.clone(), limits.clone(), Engine::Interpreter, warnings.clone()), sources, warnings)
}

/// Whether the diagnostics have been written. It is locked while anything is.
static HAS_REPORTED: Mutex<bool> = Mutex::new(false);

fn tell(finding: &Finding) -> io::Result<()> {
    let mut has_reported = HAS_REPORTED.lock();
    let is_report = matches!(finding, Finding::Diagnostics(_));
    if is_report && std::mem::replace(&mut *has_reported, true) {
        return Ok(());
    }
    writeln!(io::stdout(), "{}", serde_json::to_string(finding)?)
}

/// The whole life of a worker.
pub fn work() -> io::Result<()> {
    let job: Job = serde_json::from_str(&io::read_to_string(io::stdin())?)?;
    let limits = Limits::default();
    limits.set_timeout(job.timeout);
    limits.set_memory(MEMORY);
    enforce(limits.clone());
    let outline = Arc::new(Outline::new(Home::File(job.path.clone()), job.text.clone()));
    let (found, sources, mut types) = job.check(&job.text, &limits);
    let unsaved = |path: &std::path::Path| {
        job.others.iter().find(|(other, _)| real_path(other) == real_path(path)).map(|(_, text)| text.clone())
    };
    let project = documents::project(outline.clone(), unsaved);
    tell(&Finding::Diagnostics(report::translate(&found, &sources, &project, &job.uri)))?;
    if let Some(repaired) = &outline.repaired {
        (.., types) = job.check(repaired, &limits);
    }
    tell(&Finding::Types(types))
}

/// Parsing and reading cannot poll the limits, so this ends the process if they run on past one.
fn enforce(limits: Limits) {
    std::thread::spawn(move || {
        let error = loop {
            match limits.check() {
                Ok(()) => std::thread::sleep(GRACE / 10),
                Err(error) => break error.into_diagnostic(),
            }
        };
        let since = Instant::now();
        while since.elapsed() < GRACE && limits.memory_excess() < MEMORY / 8 {
            std::thread::sleep(GRACE / 10);
        }
        let told = tell(&Finding::Diagnostics(vec![report::unfinished(&error.message)]));
        std::process::exit(i32::from(told.is_err()))
    });
}

impl Job {
    fn check(&self, text: &str, limits: &Limits) -> (Vec<Diagnostic>, Sources, Vec<Typed>) {
        let (mut session, sources, warnings) = quiet_session(limits);
        self.others.iter().for_each(|(path, text)| session.substitute(path, text.clone()));
        session.substitute(&self.path, text.to_owned());
        let (outcome, types) = session.check_with_types(&Origin::File(self.path.clone()));
        let mut found = outcome.err().map_or(Vec::new(), |failure| failure.diagnostics().to_vec());
        found.append(&mut warnings.0.lock());
        let is_own = |file| sources.get(file).is_some_and(|source| source.path() == Some(&self.path));
        let own = types.into_iter().filter(|(span, _)| is_own(span.file)).map(|(span, types)| (span.bytes(), types));
        let own = own.collect();
        (found, sources, own)
    }
}
