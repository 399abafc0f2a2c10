//! Lays out a source in the standard way.

use std::io::Read;
use std::path::Path;

use ludex_diagnostic::{Diagnostic, FileId, Kind, Span};
use ludex_session::{Origin, decode, encode_like};

use super::files::game_format;
use super::sealed::Answer;
use crate::host::write_file;
use crate::{Error, Host, Report, Result, Session, Source};

/// Formats a source, and needs no game. A file is rewritten in its own encoding, and any other source comes back as
/// `text`. `changed` holds the source's name, unless it was formatted already.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Format {
    /// What to format.
    pub source: Source,
    /// Write nothing, and fail with [`Kind::Refuted`](crate::Kind::Refuted) at the first place that would change.
    pub check: bool,
}

impl Format {
    /// Asks for this source to be formatted.
    pub fn new(source: Source) -> Format {
        Format { source, check: false }
    }
}

impl Answer for Format {
    fn answer(&self, session: &mut Session) -> Result<Report> {
        let (source, new) = session.call(|inner| {
            refuse_other_formats(&self.source.0)?;
            let (file, source) = inner.read(&self.source.0)?;
            match ludex_formatter::format(file, source.text())? {
                new if self.check && new != source.text() => {
                    Err(difference(file, source.name(), source.text(), &new).into())
                }
                new => Ok((source, new)),
            }
        })?;
        let is_changed = new != source.text();
        let report = Report::default().field("changed", Vec::from_iter(is_changed.then(|| source.name())));
        match source.path() {
            Some(path) if is_changed => rewrite(&*session.resources.host, path, source.text(), &new).map(|()| report),
            None if !self.check => Ok(report.verbatim(&new).field("text", new)),
            _ => Ok(report),
        }
    }
}

fn refuse_other_formats(origin: &Origin) -> Result<(), Diagnostic> {
    let Origin::File(path) = origin else { return Ok(()) };
    match path.extension().and_then(|suffix| game_format(suffix.to_str()?)) {
        None | Some(ludex_session::Format::Source) => Ok(()),
        Some(_) => {
            let message = format!("`{}` is not Ludex source, so it cannot be formatted", path.display());
            Err(Diagnostic::error(message).note("`ludex convert` makes a `.game` file of it"))
        }
    }
}

fn rewrite(host: &dyn Host, path: &Path, old: &str, new: &str) -> Result<()> {
    let mut stored = Vec::new();
    let is_read = host.size(path).is_some() && host.open(path).and_then(|mut it| it.read_to_end(&mut stored)).is_ok();
    if !is_read || decode(&stored).text != old {
        let error = Diagnostic::error(format!("cannot write `{}` back as it was stored", path.display()));
        return Err(Error::unplaced(error.note("it must be a plain file, and not change while it is formatted")));
    }
    write_file(host, path, &encode_like(&stored, new))
}

/// Points at the first place where the texts differ.
fn difference(file: FileId, name: &str, old: &str, new: &str) -> Diagnostic {
    const MAX_SHOWN: usize = 160;
    let same = old.floor_char_boundary(old.bytes().zip(new.bytes()).take_while(|(old, new)| old == new).count());
    let start = new[..same].rfind(['\r', '\n']).map_or(0, |end| end + 1);
    let line = new[start..].split(['\r', '\n']).next().unwrap_or_default();
    let error = Diagnostic::new(Kind::Refuted, format!("`{name}` is not formatted")).at(Span::new(file, same..same));
    match old[start..].split(['\r', '\n']).next().unwrap_or_default() {
        written if written == line => error.note("only the end of this line would change"),
        written if written.trim().is_empty() => error.note("this blank line would change"),
        _ if line.len() > MAX_SHOWN || line.contains(char::is_control) => error,
        _ => error.note(format!("this line would be `{line}`")),
    }
}
