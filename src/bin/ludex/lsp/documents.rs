//! The texts that the editor has open, which take the place of the files on disk.

use std::io::{self, Cursor, Read};
use std::path::Path;

use ludex::editor::{Document, Types};
use ludex::{Host, Location, System};
use serde::Deserialize;
use serde_json::{Value, json};

use super::places::{self, Lines, Range};
use super::uris;

pub struct Open {
    pub uri: String,
    pub version: i64,
    pub document: Document,
    /// Empty until this version has been checked.
    pub types: Types,
}

/// One edit. Without a range it replaces the whole text.
#[derive(Deserialize)]
pub struct Change {
    range: Option<Range>,
    text: String,
}

#[derive(Default)]
pub struct Documents(Vec<Open>);

impl Documents {
    pub fn get(&self, uri: &str) -> Option<&Open> {
        self.0.iter().find(|open| open.uri == uri)
    }

    pub fn get_mut(&mut self, uri: &str) -> Option<&mut Open> {
        self.0.iter_mut().find(|open| open.uri == uri)
    }

    pub fn all(&self) -> &[Open] {
        &self.0
    }

    /// At least those that import a file.
    pub fn importers(&self) -> impl Iterator<Item = String> {
        let imports_file = |text: &str| text.split("import").skip(1).any(|rest| rest.trim_start().starts_with('"'));
        self.0.iter().filter(move |open| imports_file(open.document.text())).map(|open| open.uri.clone())
    }

    pub fn open(&mut self, uri: &str, version: i64, text: &str) {
        self.close(uri);
        let document = Document::new(uris::path_of(uri), text);
        self.0.push(Open { uri: uri.to_owned(), version, document, types: Types::new() });
    }

    pub fn change(&mut self, uri: &str, version: i64, changes: Vec<Change>) {
        let Some(open) = self.get(uri) else { return };
        let text = changes.into_iter().fold(open.document.text().to_owned(), |text, change| match change.range {
            Some(range) => places::replace(&text, range, &change.text),
            None => change.text,
        });
        self.open(uri, version, &text);
    }

    pub fn close(&mut self, uri: &str) {
        self.0.retain(|open| open.uri != uri);
    }

    /// A place as the protocol has it. A file that is open keeps the editor's own name, so that it is not opened twice.
    pub fn locate(&self, location: &Location) -> Option<Value> {
        let open = location.path().and_then(|path| self.at(path));
        let uri = open.map(|open| open.uri.clone()).or_else(|| uris::uri_of(location))?;
        Some(json!({"uri": uri, "range": Lines::new(location.source()).range(location.bytes())}))
    }

    fn at(&self, path: &Path) -> Option<&Open> {
        let path = self.real_path(path);
        self.0.iter().find(|open| self.real_path(open.document.path()) == path)
    }
}

impl Host for Documents {
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + Send>> {
        match self.at(path) {
            Some(open) => Ok(Box::new(Cursor::new(open.document.text().to_owned()))),
            None => System.open(path),
        }
    }

    fn size(&self, path: &Path) -> Option<u64> {
        self.at(path).map(|open| open.document.text().len() as u64).or_else(|| System.size(path))
    }
}
