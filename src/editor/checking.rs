//! Type-checks a document, and places each mistake in its text.

use std::io::{self, Cursor, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ludex_outline::Home;
use ludex_session::{Engine, Files, Listener, Origin, Session, Sources, with_large_stack};
use parking_lot::Mutex;

use super::Document;
use crate::{Diagnostic, Host, Kind, Location, Resources};

/// The places of names, each with the types that it has there. A name in a generic definition may have several.
pub type Types = Vec<(Range<usize>, Vec<String>)>;

/// An error or a warning, as an editor shows it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Problem {
    /// Where it is in the document. For a cause in another file, that is the import that leads there.
    pub bytes: Range<usize>,
    /// What sort of trouble it is.
    pub kind: Kind,
    /// The cause, and then its notes, a line each.
    pub message: String,
    /// The other places that it speaks of, each with what it says there.
    pub related: Vec<(Location, String)>,
}

impl Document {
    /// Finds the mistakes, and the types of names. Constants are computed, so this may take as long as `resources` allow.
    pub fn check(&self, resources: &Resources) -> (Vec<Problem>, Types) {
        let (found, types) = self.check_text(&self.text, resources);
        let project = self.project(&*resources.host);
        let import = |cause: &Location| {
            project.import_of(&match cause.module() {
                Some(module) => Home::Module(module.to_owned()),
                None => Home::File(resources.host.real_path(cause.path()?)),
            })
        };
        let problem = |diagnostic: Diagnostic| {
            let mut related = diagnostic.labels.clone();
            let own = related.iter().position(|(location, _)| self.holds(location)).map(|place| related.remove(place));
            let elsewhere = diagnostic.location().filter(|cause| !self.holds(cause));
            let bytes = own.as_ref().map(|(location, _)| location.bytes()).or_else(|| import(elsewhere?));
            let cause = elsewhere.map_or(String::new(), |cause| format!("{cause}: ")) + diagnostic.message();
            let label = own.map(|(_, text)| text).filter(|text| !text.is_empty());
            let message = label.iter().chain(diagnostic.notes()).fold(cause, |lines, line| format!("{lines}\n{line}"));
            Problem { bytes: bytes.unwrap_or_default(), kind: diagnostic.kind(), message, related }
        };
        (found.into_iter().map(problem).collect(), types)
    }

    /// If the text has syntax errors, the types that its names have once the lines that do not parse are left out.
    pub fn types_despite_errors(&self, resources: &Resources) -> Option<Types> {
        Some(self.check_text(self.outline().repaired.as_ref()?, resources).1)
    }

    fn holds(&self, location: &Location) -> bool {
        location.path() == Some(&self.path)
    }

    fn check_text(&self, text: &str, resources: &Resources) -> (Vec<Diagnostic>, Types) {
        let host = resources.host.clone();
        let unsaved =
            Arc::new(Unsaved { path: host.real_path(&self.path), text: text.into(), host, warnings: Mutex::default() });
        let sources = Sources::default();
        let mut session = Session::new(sources.clone(), resources.limits.clone(), Engine::Interpreter, unsaved.clone())
            .with_files(unsaved.clone());
        let (outcome, types) = with_large_stack(|| session.check_with_types(&Origin::File(self.path.clone())));
        let errors = outcome.err().map_or(Vec::new(), |failure| failure.diagnostics().to_vec());
        let found = [errors, std::mem::take(&mut unsaved.warnings.lock())].concat();
        let is_own = |file| sources.get(file).is_some_and(|source| source.path() == Some(&self.path));
        let types = types.into_iter().filter(|(span, _)| is_own(span.file)).map(|(span, types)| (span.bytes(), types));
        (found.iter().map(|inner| Diagnostic::resolve(inner, &sources)).collect(), types.collect())
    }
}

/// The host's files with one text in place of its own, for a session that prints nothing and keeps its warnings.
struct Unsaved {
    host: Arc<dyn Host>,
    path: PathBuf,
    text: Vec<u8>,
    warnings: Mutex<Vec<ludex_diagnostic::Diagnostic>>,
}

impl Files for Unsaved {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + Send>> {
        if self.real_path(path) == self.path {
            Ok(Box::new(Cursor::new(self.text.clone())))
        } else {
            self.host.open(path)
        }
    }

    fn size(&self, path: &Path) -> Option<u64> {
        self.host.size(path).filter(|_| self.real_path(path) != self.path)
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        self.host.real_path(path)
    }

    fn list(&self, folder: &Path) -> Vec<String> {
        self.host.list(folder)
    }
}

impl Listener for Unsaved {
    fn print(&self, _line: &str) -> Result<(), ludex_diagnostic::Diagnostic> {
        Ok(())
    }

    fn warn(&self, warning: &ludex_diagnostic::Diagnostic) {
        self.warnings.lock().push(warning.clone());
    }
}
