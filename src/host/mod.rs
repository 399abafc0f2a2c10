//! What a program lends to Ludex: files, a clock, threads, and somewhere to print.

#![allow(clippy::disallowed_methods, reason = "the defaults of a host are the operating system's")]

mod replace;
mod resources;

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use ludex_game::host::{Machine, system};
use ludex_session::{Files, Listener, Sources};
pub use resources::Resources;

use crate::Diagnostic;

/// Told how much more of some long work is done. It is dropped when the work ends.
pub type Progress = Box<dyn Fn(u64) + Send + Sync>;

/// All that Ludex needs of the world outside it.
///
/// By default the files, the clock and the threads are the operating system's, and nothing is printed. A front end
/// overrides what it does differently: a terminal prints, an editor serves unsaved texts, and a browser has its own
/// clock. In WebAssembly the defaults have no files, one thread and a clock that stands still.
pub trait Host: Send + Sync {
    /// Receives a line that a statement or a conversation prints. A failure stops the statements.
    fn print(&self, _line: &str) -> io::Result<()> {
        Ok(())
    }

    /// Receives a warning, or an error after which the work goes on.
    fn show(&self, _diagnostic: &Diagnostic) {}

    /// Hears that long work begins. `unit` names what is counted, such as "positions".
    fn begin(&self, _activity: &str, _unit: &str, _total: Option<u64>) -> Option<Progress> {
        None
    }

    /// Opens a source, or a file that one imports.
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + Send>> {
        Ok(Box::new(std::fs::File::open(path)?))
    }

    /// What the source `-`, a piped REPL and piped moves are read from.
    fn standard_input(&self) -> Box<dyn Read + Send> {
        Box::new(io::stdin())
    }

    /// The length of a plain file. A folder, a pipe or a missing file has none.
    fn size(&self, path: &Path) -> Option<u64> {
        path.metadata().ok().filter(|file| file.is_file()).map(|file| file.len())
    }

    /// The one path for all ways of naming a file, even one that has not been saved yet.
    fn real_path(&self, path: &Path) -> PathBuf {
        let beside = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
        path.canonicalize().ok().or_else(beside).unwrap_or_else(|| path.to_owned())
    }

    /// The names in a folder, for suggestions. Those of folders end in `/`.
    fn list(&self, folder: &Path) -> Vec<String> {
        let name = |entry: std::fs::DirEntry| {
            Some(entry.file_name().into_string().ok()? + if entry.path().is_dir() { "/" } else { "" })
        };
        folder.read_dir().into_iter().flatten().flatten().filter_map(name).collect()
    }

    /// Creates or replaces a file. A failure must leave the old one whole.
    fn write(&self, path: &Path, contents: &[u8]) -> io::Result<()> {
        replace::replace(path, contents)
    }

    /// The time since some fixed moment.
    fn now(&self) -> Duration {
        system().now()
    }

    /// The bytes that the whole process holds, which is what a memory limit bounds.
    fn memory_in_use(&self) -> usize {
        system().memory_in_use()
    }

    /// How many threads can run at once.
    fn cores(&self) -> usize {
        system().cores()
    }

    /// Starts a thread with at least this much stack. If that fails, the calling thread does all the work.
    fn spawn(&self, stack_bytes: usize, work: Box<dyn FnOnce() + Send>) -> io::Result<()> {
        system().spawn(stack_bytes, work)
    }
}

/// The host with every default: the operating system, and nothing printed.
#[derive(Clone, Copy, Debug, Default)]
pub struct System;

impl Host for System {}

/// A host in the terms of the inner crates.
pub(crate) struct HostAdapter {
    pub host: Arc<dyn Host>,
    /// The texts that warnings point into.
    pub sources: Sources,
}

impl Listener for HostAdapter {
    fn print(&self, line: &str) -> Result<(), ludex_diagnostic::Diagnostic> {
        self.host.print(line).map_err(|error| ludex_diagnostic::Diagnostic::error(error.to_string()))
    }

    fn warn(&self, warning: &ludex_diagnostic::Diagnostic) {
        self.host.show(&Diagnostic::resolve(warning, &self.sources));
    }
}

impl Files for HostAdapter {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + Send>> {
        self.host.open(path)
    }

    fn standard_input(&self) -> Box<dyn Read + Send> {
        self.host.standard_input()
    }

    fn size(&self, path: &Path) -> Option<u64> {
        self.host.size(path)
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        self.host.real_path(path)
    }

    fn list(&self, folder: &Path) -> Vec<String> {
        self.host.list(folder)
    }
}

impl Machine for HostAdapter {
    fn now(&self) -> Duration {
        self.host.now()
    }

    fn memory_in_use(&self) -> usize {
        self.host.memory_in_use()
    }

    fn cores(&self) -> usize {
        self.host.cores()
    }

    fn spawn(&self, stack_bytes: usize, work: Box<dyn FnOnce() + Send>) -> io::Result<()> {
        self.host.spawn(stack_bytes, work)
    }
}

impl ludex_game::Progress for HostAdapter {
    fn begin(&self, activity: &str, unit: &str, total: Option<u64>) -> Box<dyn ludex_game::Task> {
        Box::new(Reported(self.host.begin(activity, unit, total)))
    }
}

struct Reported(Option<Progress>);

impl ludex_game::Task for Reported {
    fn advance(&self, amount: u64) {
        self.0.as_ref().inspect(|progress| progress(amount));
    }
}

/// Writes a file through the host, and words a failure.
pub(crate) fn write_file(host: &dyn Host, path: &Path, contents: &[u8]) -> crate::Result<()> {
    host.write(path, contents).map_err(|error| {
        let cause = match error.kind() {
            io::ErrorKind::NotFound => "no such folder".to_owned(),
            io::ErrorKind::IsADirectory => "it is a folder".to_owned(),
            io::ErrorKind::Other => error.to_string(),
            kind => kind.to_string(),
        };
        crate::Error::misuse(format!("cannot write `{}`: {cause}", path.display()))
    })
}
