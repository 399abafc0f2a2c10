//! Where text comes from.

use std::ffi::OsStr;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use ludex_diagnostic::Diagnostic;
use ludex_game::Limits;

use crate::Files;
use crate::sources::encoding::{Decoded, decode};

pub(crate) const LIBRARY_PREFIX: &str = "std:";

/// Offsets must fit a span.
const MAX_BYTES: u64 = 1 << 31;
const CHUNK: u64 = 1 << 18;

/// How other kinds of file start, and what to do about each.
const SIGNATURES: &[(&[u8], &str, &str)] = &[
    (b"%PDF-", "a PDF document", "copy its text into a plain text file"),
    (b"{\\rtf", "a rich-text document", "save it as plain text"),
    (b"\xD0\xCF\x11\xE0", "an office document", "save it as plain text"),
    (b"PK\x03\x04", "a zip archive or an office document", "unpack it, or save it as plain text"),
    (b"\x1F\x8B", "compressed with gzip", "unpack it first"),
    (b"BZh9", "compressed with bzip2", "unpack it first"),
    (b"\xFD7zXZ", "compressed with xz", "unpack it first"),
    (b"\x28\xB5\x2F\xFD", "compressed with zstd", "unpack it first"),
    (b"<!DOCTYPE", "a web page", "download the raw file, and not the page that shows it"),
    (b"<?xml", "an XML document", "from Gambit, export an .efg or .nfg file"),
    (b"version https://git-lfs", "a pointer to a file in Git LFS", "fetch the file with `git lfs pull`"),
    (b"\0\0\0\0", "binary data", "a source is plain text"),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    File(PathBuf),
    StandardInput,
    Module(String),
    Text { name: String, text: String },
}

impl Origin {
    /// Reads a name as the command line does: `-`, `std:NAME` or a path.
    pub fn named(name: &OsStr) -> Origin {
        match name.to_str().and_then(|name| name.strip_prefix(LIBRARY_PREFIX)) {
            Some(module) => Origin::Module(module.to_owned()),
            None if name == "-" => Origin::StandardInput,
            None => Origin::File(name.into()),
        }
    }

    pub(crate) fn name(&self) -> String {
        match self {
            Origin::File(path) => path.display().to_string(),
            Origin::StandardInput => "<stdin>".to_owned(),
            Origin::Module(name) => format!("{LIBRARY_PREFIX}{name}"),
            Origin::Text { name, .. } => name.clone(),
        }
    }

    pub(crate) fn read(&self, files: &dyn Files, limits: &Limits) -> Result<Decoded, Diagnostic> {
        let bytes = match self {
            Origin::File(path) => {
                let file = files.open(path).map_err(|error| unopened(files, path, &error))?;
                check_size(files.size(path).unwrap_or(0), &self.name())?;
                self.read_all(file, limits)?
            }
            Origin::StandardInput => self.read_all(files.standard_input(), limits)?,
            Origin::Module(name) => ludex_stdlib::source(name).ok_or_else(|| unknown_module(name))?.into(),
            Origin::Text { text, .. } => self.read_all(text.as_bytes(), limits)?,
        };
        let mut decoded = decode(&bytes);
        if decoded.text.is_empty() && matches!(self, Origin::File(path) if files.size(path).is_some()) {
            decoded.remark = Some((Diagnostic::warning(format!("`{}` is empty", self.name())), 0));
        }
        check_size(decoded.text.len() as u64, &self.name()).map(|()| decoded)
    }

    fn read_all(&self, mut reader: impl Read, limits: &Limits) -> Result<Vec<u8>, Diagnostic> {
        let name = &self.name();
        let mut bytes = Vec::new();
        while reader.by_ref().take(CHUNK).read_to_end(&mut bytes).map_err(|error| unreadable(name, &error))? > 0 {
            expect_text(&bytes[..bytes.len().min(CHUNK as usize)], name)?;
            check_size(bytes.len() as u64, name)?;
            limits.check().map_err(ludex_game::Error::into_diagnostic)?;
        }
        Ok(bytes)
    }
}

/// Fails if the bytes start as some other kind of file does.
pub(crate) fn expect_text(start: &[u8], name: &str) -> Result<(), Diagnostic> {
    let start = start.trim_ascii_start();
    SIGNATURES.iter().find(|(signature, ..)| start.starts_with(signature)).map_or(Ok(()), |(_, kind, advice)| {
        Err(Diagnostic::error(format!("cannot read `{name}`: it is {kind}")).note(*advice))
    })
}

pub(crate) fn check_size(bytes: u64, name: &str) -> Result<(), Diagnostic> {
    if bytes > MAX_BYTES {
        return Err(Diagnostic::limit(format!("`{name}` is larger than the limit of {} GiB", MAX_BYTES >> 30)));
    }
    Ok(())
}

pub(crate) fn unreadable(name: &str, error: &io::Error) -> Diagnostic {
    let reason = match error.kind() {
        ErrorKind::NotFound => "there is no such file".to_owned(),
        ErrorKind::IsADirectory => "it is a folder".to_owned(),
        _ => error.to_string(),
    };
    Diagnostic::error(format!("cannot read `{name}`: {reason}"))
}

fn unopened(files: &dyn Files, path: &Path, error: &io::Error) -> Diagnostic {
    let failed = unreadable(&path.display().to_string(), error);
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let neighbours: Vec<_> = files.list(folder).iter().map(|name| name.trim_end_matches('/').to_owned()).collect();
    let module = name.trim_end_matches(".game");
    // Some editors add `.txt` to the name that they are given.
    let longer = [".game", ".txt", ".game.txt"].map(|suffix| format!("{name}{suffix}"));
    match error.kind() {
        ErrorKind::NotFound if let Some(meant) = longer.iter().find(|longer| neighbours.contains(longer)) => {
            failed.note(format!("did you mean `{meant}`?"))
        }
        ErrorKind::NotFound if ludex_stdlib::source(module).is_some() => {
            failed.note(format!("the library has `{LIBRARY_PREFIX}{module}`, which a file loads by `import {module}`"))
        }
        ErrorKind::NotFound => failed.suggest(&name, neighbours.iter().map(String::as_str)),
        _ => failed,
    }
}

fn unknown_module(name: &str) -> Diagnostic {
    let modules: Vec<_> = ludex_stdlib::names().collect();
    let error = Diagnostic::error(format!("the library has no module `{name}`")).suggest(name, modules.iter().copied());
    error.note(format!("its modules are {}", modules.join(", ")))
}
