//! Where text comes from, and how its bytes are decoded.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use ludex_diagnostic::{Diagnostic, Span};
use ludex_game::Limits;

use crate::Sources;

pub(crate) const LIBRARY_PREFIX: &str = "std:";

/// Decoding UTF-16 can add half again, and the result must still fit a span.
const MAX_BYTES: usize = 1 << 31;
const CHUNK: u64 = 1 << 22;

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

    /// The text, without a byte-order mark. Text that cannot be decoded is added to `sources`, to be pointed at.
    pub(crate) fn read(&self, sources: &Sources, limits: &Limits) -> Result<String, Diagnostic> {
        let bytes = match self {
            Origin::File(path) => self.read_all(File::open(path).map_err(|error| unopened(path, &error))?, limits)?,
            Origin::StandardInput => self.read_all(io::stdin().lock(), limits)?,
            Origin::Module(name) => ludex_stdlib::source(name).ok_or_else(|| unknown_module(name))?.into(),
            Origin::Text { text, .. } => self.read_all(text.as_bytes(), limits)?,
        };
        decode(bytes).map_err(|Undecodable { text, at, message }| {
            let (file, _) = sources.add(self.name(), text, None);
            let span = Span::new(file, at..at + char::REPLACEMENT_CHARACTER.len_utf8());
            Diagnostic::error(message).at(span).note("save the file as UTF-8")
        })
    }

    fn read_all(&self, mut reader: impl Read, limits: &Limits) -> Result<Vec<u8>, Diagnostic> {
        let mut bytes = Vec::new();
        let failed = |error| Diagnostic::error(format!("cannot read `{}`: {}", self.name(), reason(&error)));
        while reader.by_ref().take(CHUNK).read_to_end(&mut bytes).map_err(failed)? > 0 {
            limits.check().map_err(ludex_game::Error::into_diagnostic)?;
            if bytes.len() > MAX_BYTES {
                return Err(Diagnostic::limit(format!("`{}` is larger than the limit of 2 GiB", self.name())));
            }
        }
        Ok(bytes)
    }
}

fn reason(error: &io::Error) -> String {
    match error.kind() {
        ErrorKind::NotFound => "there is no such file".to_owned(),
        ErrorKind::IsADirectory => "it is a folder".to_owned(),
        _ => error.to_string(),
    }
}

fn unopened(path: &Path, error: &io::Error) -> Diagnostic {
    let failed = Diagnostic::error(format!("cannot read `{}`: {}", path.display(), reason(error)));
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let neighbours: Vec<_> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    let module = name.trim_end_matches(".game");
    match error.kind() {
        ErrorKind::NotFound if neighbours.contains(&format!("{name}.game")) => {
            failed.note(format!("did you mean `{name}.game`?"))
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

struct Undecodable {
    /// With a replacement character for each thing that is wrong.
    text: String,
    /// Where the first of those stands.
    at: usize,
    message: String,
}

fn decode(mut bytes: Vec<u8>) -> Result<String, Undecodable> {
    match bytes[..] {
        [0xFF, 0xFE, ..] => return decode_utf16(&bytes[2..], u16::from_le_bytes),
        [0xFE, 0xFF, ..] => return decode_utf16(&bytes[2..], u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, ..] => drop(bytes.drain(..3)),
        _ => {}
    }
    String::from_utf8(bytes).map_err(|error| {
        let at = error.utf8_error().valid_up_to();
        let message = format!("the byte 0x{:02X} is not valid UTF-8 here", error.as_bytes()[at]);
        Undecodable { text: String::from_utf8_lossy(error.as_bytes()).into_owned(), at, message }
    })
}

fn decode_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, Undecodable> {
    let (pairs, odd_byte) = bytes.as_chunks();
    let characters = char::decode_utf16(pairs.iter().copied().map(unit)).map(Result::ok);
    let (mut text, mut first_fault) = (String::new(), None);
    for character in characters.chain(odd_byte.iter().map(|_| None)) {
        first_fault = first_fault.or(character.is_none().then_some(text.len()));
        text.push(character.unwrap_or(char::REPLACEMENT_CHARACTER));
    }
    match first_fault {
        None => Ok(text),
        Some(at) => {
            Err(Undecodable { text, at, message: "the text starts as UTF-16, but is not valid here".to_owned() })
        }
    }
}
