//! Completes names, and the paths of imports.

use std::ops::Range;
use std::path::Path;

use ludex_outline::{Meaning, Sort};

use super::Document;
use crate::Host;

/// Something that could be typed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Completion {
    /// The text to put in.
    pub text: String,
    /// What it is.
    pub kind: CompletionKind,
    /// How it is declared or used, as one line of Ludex.
    pub head: Option<String>,
    /// Its documentation, with code in backquotes.
    pub doc: Option<String>,
}

/// What a [`Completion`] names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum CompletionKind {
    /// A name from code nearby that does not parse, where it may be bound.
    Guess,
    Keyword,
    Module,
    File,
    Folder,
    Game,
    Move,
    Variable,
    Constant,
    Function,
    Type,
    Field,
    Enumeration,
    Member,
}

impl Document {
    /// What has been typed of the word at an offset, and all that could replace it, the likeliest first.
    pub fn completions(&self, offset: usize, host: &dyn Host) -> (Range<usize>, Vec<Completion>) {
        let project = self.project(host);
        let mut suggestions = project.suggestions(offset);
        let plain = |text: String, kind| Completion { text, kind, head: None, doc: None };
        let mut found: Vec<_> =
            suggestions.guesses.iter().map(|it| plain((*it).into(), CompletionKind::Guess)).collect();
        found.extend(suggestions.meanings.iter().map(|meaning| Completion {
            text: meaning.written(),
            kind: kind(*meaning),
            head: Some(meaning.head()),
            doc: meaning.doc(),
        }));
        if suggestions.is_path {
            let typed = &self.text[suggestions.typed.clone()];
            let folder = &typed[..typed.rfind('/').map_or(0, |slash| slash + 1)];
            suggestions.typed.start += folder.len();
            found.extend(importable(&self.path, folder, host).map(|(name, kind)| plain(name, kind)));
        }
        (suggestions.typed, found)
    }
}

/// The sources and folders in a folder that is named from a file.
fn importable(importer: &Path, folder: &str, host: &dyn Host) -> impl Iterator<Item = (String, CompletionKind)> {
    let mut names = host.list(&importer.with_file_name(".").join(folder));
    names.sort();
    names.into_iter().filter_map(move |name| match name {
        _ if name.starts_with('.') || folder.is_empty() && importer.ends_with(&name) => None,
        _ if name.ends_with('/') => Some((name, CompletionKind::Folder)),
        _ => name.ends_with(".game").then_some((name, CompletionKind::File)),
    })
}

fn kind(meaning: Meaning) -> CompletionKind {
    match meaning {
        Meaning::Keyword(_) => CompletionKind::Keyword,
        Meaning::Source(_) => CompletionKind::Module,
        Meaning::Result(_) => CompletionKind::Field,
        Meaning::BuiltIn(built_in) if built_in.is_type() => CompletionKind::Type,
        Meaning::BuiltIn(_) => CompletionKind::Function,
        Meaning::Declared(_, symbol) => match symbol.sort {
            Sort::Game | Sort::Model => CompletionKind::Game,
            Sort::Constant | Sort::Player | Sort::Proposition => CompletionKind::Constant,
            Sort::Definition | Sort::Procedure | Sort::Program | Sort::Strategy | Sort::Coin => {
                CompletionKind::Function
            }
            Sort::Type | Sort::Record => CompletionKind::Type,
            Sort::Enumeration => CompletionKind::Enumeration,
            Sort::Member => CompletionKind::Member,
            Sort::Field => CompletionKind::Field,
            Sort::Move | Sort::Event => CompletionKind::Move,
            Sort::Variable | Sort::Parameter | Sort::Local => CompletionKind::Variable,
        },
    }
}
