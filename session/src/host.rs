//! What the program around a session lends to it: files to read, and somewhere to say things.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use ludex_diagnostic::Diagnostic;

/// Receives what a session has to say while it works.
pub trait Listener: Send + Sync {
    /// A failure to print stops the statements.
    fn print(&self, line: &str) -> Result<(), Diagnostic>;

    fn warn(&self, warning: &Diagnostic);
}

/// The files that sources and their imports are read from. By default there are none.
pub trait Files: Send + Sync {
    fn open(&self, _path: &Path) -> io::Result<Box<dyn Read + Send>> {
        Err(io::ErrorKind::NotFound.into())
    }

    fn standard_input(&self) -> Box<dyn Read + Send> {
        Box::new(io::empty())
    }

    /// The length of a plain file. A pipe or a device has none.
    fn size(&self, _path: &Path) -> Option<u64> {
        None
    }

    /// The one path for all ways of naming a file.
    fn real_path(&self, path: &Path) -> PathBuf {
        path.to_owned()
    }

    /// The names in a folder. Those of folders end in `/`.
    fn list(&self, _folder: &Path) -> Vec<String> {
        Vec::new()
    }
}

impl Files for () {}
