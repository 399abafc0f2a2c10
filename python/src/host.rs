//! The host that a game's session has. It never touches Python: it sends events to the thread that made the call.

use std::collections::HashMap;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{SyncSender, channel};
use std::sync::{Arc, Weak, mpsc};
use std::time::Instant;

use ludex::{Diagnostic, Host, Progress, System};
use parking_lot::Mutex;

pub enum Event {
    Print(String),
    Show(Diagnostic),
    /// A file's contents, in place of writing it.
    Keep(Vec<u8>),
    /// A prompt, and where to send the line that is typed.
    Read(String, mpsc::Sender<Option<String>>),
    Clear,
    Done,
}

/// A source file as it was read, so that a game can be loaded again without it.
#[derive(Clone)]
pub struct File {
    pub real_path: PathBuf,
    pub contents: Arc<Mutex<Vec<u8>>>,
}

/// One stretch of long work.
pub struct Work {
    pub activity: String,
    pub unit: String,
    pub total: Option<u64>,
    pub done: AtomicU64,
    pub since: Instant,
}

/// What one call shares with the thread that waits for it.
pub struct Channel {
    pub events: SyncSender<Event>,
    /// These are served in place of the files on disk.
    pub given: HashMap<PathBuf, File>,
    pub opened: Mutex<HashMap<PathBuf, File>>,
    pub keeps_output: bool,
    /// Outer work comes before the work within it.
    pub under_way: Mutex<Vec<Weak<Work>>>,
}

pub struct Served {
    pub channel: Arc<Channel>,
    /// What the process held when the call began, which does not count against the call's limit.
    pub memory_before: usize,
}

/// Serves one call at a time.
#[derive(Default)]
pub struct Relay(pub Mutex<Option<Served>>);

impl Relay {
    fn channel(&self) -> Option<Arc<Channel>> {
        self.0.lock().as_ref().map(|served| served.channel.clone())
    }

    fn given(&self, path: &Path) -> Option<File> {
        self.channel()?.given.get(path).cloned()
    }

    fn send(&self, event: Event) -> io::Result<()> {
        let sent = self.channel().and_then(|channel| channel.events.send(event).ok());
        sent.ok_or_else(|| io::Error::other("nobody waits for this call any more"))
    }
}

impl Host for Relay {
    fn print(&self, line: &str) -> io::Result<()> {
        self.send(Event::Print(line.to_owned()))
    }

    fn show(&self, diagnostic: &Diagnostic) {
        // A warning for a caller who has left is of no use.
        let _ = self.send(Event::Show(diagnostic.clone()));
    }

    fn begin(&self, activity: &str, unit: &str, total: Option<u64>) -> Option<Progress> {
        let (activity, unit) = (activity.to_owned(), unit.to_owned());
        let work = Arc::new(Work { activity, unit, total, done: AtomicU64::new(0), since: Instant::now() });
        let channel = self.channel()?;
        let mut under_way = channel.under_way.lock();
        under_way.retain(|work| work.strong_count() > 0);
        under_way.push(Arc::downgrade(&work));
        Some(Box::new(move |amount| _ = work.done.fetch_add(amount, Ordering::Relaxed)))
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + Send>> {
        if let Some(file) = self.given(path) {
            return Ok(Box::new(Cursor::new(file.contents.lock().clone())));
        }
        let reader = System.open(path)?;
        let file = File { real_path: System.real_path(path), contents: Arc::default() };
        self.channel().inspect(|channel| drop(channel.opened.lock().insert(path.to_owned(), file.clone())));
        Ok(Box::new(Copying(reader, file)))
    }

    fn standard_input(&self) -> Box<dyn Read + Send> {
        Box::new(io::empty())
    }

    fn size(&self, path: &Path) -> Option<u64> {
        self.given(path).map(|file| file.contents.lock().len() as u64).or_else(|| System.size(path))
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        self.given(path).map_or_else(|| System.real_path(path), |file| file.real_path)
    }

    fn write(&self, path: &Path, contents: &[u8]) -> io::Result<()> {
        match self.channel().is_some_and(|channel| channel.keeps_output) {
            true => self.send(Event::Keep(contents.to_vec())),
            false => System.write(path, contents),
        }
    }

    fn memory_in_use(&self) -> usize {
        let before = self.0.lock().as_ref().map(|served| served.memory_before);
        before.map_or(0, |before| System.memory_in_use().saturating_sub(before))
    }
}

impl ludex::play::Console for &Relay {
    fn read(&mut self, prompt: &str, _completions: &[String]) -> io::Result<Option<String>> {
        let (answer, typed) = channel();
        self.send(Event::Read(prompt.to_owned(), answer))?;
        Ok(typed.recv().unwrap_or(None))
    }

    fn clear(&mut self) {
        let _ = self.send(Event::Clear);
    }
}

/// Keeps a copy of all that it reads.
struct Copying(Box<dyn Read + Send>, File);

impl Read for Copying {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&length| self.1.contents.lock().extend(&buffer[..length]))
    }
}
