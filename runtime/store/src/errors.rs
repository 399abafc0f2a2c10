//! The wording of what can go wrong with files.

use std::io::{self, ErrorKind};
use std::path::Path;

use ludex_diagnostic::Diagnostic;
use ludex_game::Error;

pub(crate) fn damaged(file: &Path, how: &str) -> Error {
    Diagnostic::error(format!("the store is damaged: `{}` {how}", file.display()))
        .note("restore the file from a copy, or delete the store and solve the game again")
        .into()
}

pub(crate) fn unreadable(file: &Path, error: io::Error) -> Error {
    match error.kind() {
        ErrorKind::NotFound => damaged(file, "is missing"),
        ErrorKind::UnexpectedEof => damaged(file, "is cut short"),
        _ => Diagnostic::error(format!("cannot read `{}`: {error}", file.display())).into(),
    }
}

pub(crate) fn unwritable(path: &Path, error: io::Error) -> Error {
    match error.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => {
            Diagnostic::limit(format!("the disk is full: cannot write to `{}`: {error}", path.display())).into()
        }
        _ => Diagnostic::error(format!("cannot write to `{}`: {error}", path.display())).into(),
    }
}
