//! Checks one document in a process of its own, which reads a [`Job`] and writes a [`Finding`] on each line.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::Sender;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use ludex::Resources;
use ludex::editor::{Document, Types};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::documents::Documents;
use super::places::Lines;
use super::{Event, problems};

/// Set in the environment of `ludex lsp`, this makes it a worker.
pub const SIGN: &str = "LUDEX_LSP_WORKER";

/// The words that start the command, where it is not a program of its own but runs inside Python.
pub static INVOCATION: OnceLock<Vec<OsString>> = OnceLock::new();

const MEMORY: usize = 2 << 30;

/// How long the checker may take to notice that a limit was reached.
const GRACE: Duration = Duration::from_millis(500);

#[derive(Serialize, Deserialize)]
struct Job {
    uri: String,
    /// The URI and the text of each open document.
    open: Vec<(String, String)>,
    timeout: Duration,
}

#[derive(Serialize, Deserialize)]
pub enum Finding {
    Diagnostics(Vec<Value>),
    Types(Types),
}

pub struct Launcher {
    /// Looked up once, since an upgrade may replace the file.
    invocation: Vec<OsString>,
    timeout: Duration,
    events: Sender<Event>,
    started: u64,
}

/// A check that is under way. Dropping it ends the process.
pub struct Running {
    pub number: u64,
    pub uri: String,
    pub has_reported: bool,
    process: Child,
}

impl Launcher {
    pub fn new(timeout: Duration, events: Sender<Event>) -> io::Result<Launcher> {
        let invocation = match INVOCATION.get() {
            Some(words) => words.clone(),
            None => vec![std::env::current_exe()?.into()],
        };
        Ok(Launcher { invocation, timeout, events, started: 0 })
    }

    /// Starts nothing if the document has been closed.
    pub fn start(&mut self, uri: &str, documents: &Documents) -> io::Result<Option<Running>> {
        if documents.get(uri).is_none() {
            return Ok(None);
        }
        let open = documents.all().iter().map(|open| (open.uri.clone(), open.document.text().to_owned())).collect();
        let job = serde_json::to_vec(&Job { uri: uri.to_owned(), open, timeout: self.timeout })?;
        let mut command = Command::new(&self.invocation[0]);
        command.args(&self.invocation[1..]);
        let mut process = command.arg("lsp").env(SIGN, "1").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        self.started += 1;
        let (input, output) = (process.stdin.take(), process.stdout.take());
        let number = self.started;
        let events = self.events.clone();
        std::thread::spawn(move || {
            // A process that cannot be written to has ended, which the end of its output tells.
            let _ = input.map(|mut input| input.write_all(&job));
            let lines = output.into_iter().flat_map(|output| BufReader::new(output).lines().map_while(Result::ok));
            let findings = lines.filter_map(|line| serde_json::from_str(&line).ok());
            findings.map(Some).chain([None]).try_for_each(|finding| events.send(Event::Found(number, finding)).ok())
        });
        Ok(Some(Running { number, uri: uri.to_owned(), has_reported: false, process }))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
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
    let mut documents = Documents::default();
    job.open.iter().for_each(|(uri, text)| documents.open(uri, 0, text));
    let documents = Arc::new(documents);
    let document: &Document = &documents.get(&job.uri).ok_or(io::ErrorKind::NotFound)?.document;
    let resources = Resources::new(documents.clone());
    resources.set_timeout(job.timeout);
    resources.set_memory_limit(MEMORY);
    enforce(resources.clone());
    let (found, types) = document.check(&resources);
    let lines = Lines::new(document.text());
    let translate = |problem| problems::translate(problem, &lines, |location| documents.locate(location));
    tell(&Finding::Diagnostics(found.iter().map(translate).collect()))?;
    tell(&Finding::Types(document.types_despite_errors(&resources).unwrap_or(types)))
}

/// Parsing and reading cannot poll the limits, so this ends the process if they run on past one.
fn enforce(resources: Resources) {
    std::thread::spawn(move || {
        let error = loop {
            match resources.check() {
                Ok(()) => std::thread::sleep(GRACE / 10),
                Err(error) => break error,
            }
        };
        let since = Instant::now();
        while since.elapsed() < GRACE && resources.memory_excess() < MEMORY / 8 {
            std::thread::sleep(GRACE / 10);
        }
        let told = tell(&Finding::Diagnostics(vec![problems::unfinished(error.first().message())]));
        std::process::exit(i32::from(told.is_err()))
    });
}
