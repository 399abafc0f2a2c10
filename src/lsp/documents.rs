//! The texts that the editor has open, which take the place of the files on disk.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lsp_types::{DidChangeTextDocumentParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams, Uri};
use ludex_outline::{Home, Outline, Project};
use ludex_session::{Origin, real_path};

use super::places::{self, Lines};
use super::worker::{Typed, quiet_session};

/// Imports are read for each request, so the names of a larger file are not looked up.
const MAX_IMPORT: u64 = 8 << 20;

pub struct Document {
    pub uri: Uri,
    pub path: PathBuf,
    pub text: String,
    pub version: i32,
    /// Empty until this version has been checked.
    pub types: Vec<Typed>,
    outline: OnceCell<Arc<Outline>>,
}

#[derive(Default)]
pub struct Documents(Vec<Document>);

impl Documents {
    pub fn get(&self, uri: &Uri) -> Option<&Document> {
        self.0.iter().find(|document| document.uri == *uri)
    }

    pub fn get_mut(&mut self, uri: &Uri) -> Option<&mut Document> {
        self.0.iter_mut().find(|document| document.uri == *uri)
    }

    pub fn all(&self) -> &[Document] {
        &self.0
    }

    /// At least those that import a file.
    pub fn importers(&self) -> impl Iterator<Item = Uri> {
        let imports_file = |text: &str| text.split("import").skip(1).any(|rest| rest.trim_start().starts_with('"'));
        self.0.iter().filter(move |document| imports_file(&document.text)).map(|document| document.uri.clone())
    }

    pub fn open(&mut self, opened: DidOpenTextDocumentParams) -> Uri {
        let lsp_types::TextDocumentItem { uri, version, text, .. } = opened.text_document;
        self.0.retain(|document| document.uri != uri);
        let path = places::path_of(&uri);
        self.0.push(Document { uri: uri.clone(), path, text, version, types: Vec::new(), outline: OnceCell::new() });
        uri
    }

    pub fn change(&mut self, changed: DidChangeTextDocumentParams) -> Option<Uri> {
        let document = self.get_mut(&changed.text_document.uri)?;
        for change in changed.content_changes {
            let bytes = change.range.map_or(0..document.text.len(), |range| Lines::new(&document.text).bytes(range));
            document.text.replace_range(bytes, &change.text);
        }
        (document.version, document.types, document.outline) =
            (changed.text_document.version, Vec::new(), OnceCell::new());
        Some(changed.text_document.uri)
    }

    pub fn close(&mut self, closed: DidCloseTextDocumentParams) -> Uri {
        self.0.retain(|document| document.uri != closed.text_document.uri);
        closed.text_document.uri
    }

    pub fn project(&self, document: &Document) -> Project {
        let outline = || Arc::new(Outline::new(Home::File(document.path.clone()), document.text.clone()));
        project(document.outline.get_or_init(outline).clone(), |path| Some(self.at(path)?.text.clone()))
    }

    fn at(&self, path: &Path) -> Option<&Document> {
        let path = real_path(path);
        self.0.iter().find(|document| real_path(&document.path) == path)
    }

    /// The editor's own name for a file that it has open, so that it does not open it twice.
    pub fn uri_of(&self, home: &Home) -> Option<Uri> {
        let open = if let Home::File(path) = home { self.at(path) } else { None };
        open.map(|document| document.uri.clone()).or_else(|| places::uri_of(home))
    }
}

/// Joins a text to its imports, which come from the editor if it has them open.
pub fn project(outline: Arc<Outline>, unsaved: impl Fn(&Path) -> Option<String>) -> Project {
    let on_disk = |path: &Path| {
        path.metadata().ok().filter(|file| file.is_file() && file.len() <= MAX_IMPORT)?;
        Some(quiet_session(&Default::default()).0.read(&Origin::File(path.into())).ok()?.1.text().to_owned())
    };
    Project::new(outline, ludex_session::built_ins(), &mut |path| {
        Some((real_path(path), unsaved(path).or_else(|| on_disk(path))?))
    })
}
