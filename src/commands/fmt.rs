//! `ludex fmt`.

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use clap::Args;
use ludex_diagnostic::{Diagnostic, FileId, Kind, Span};
use ludex_session::{Engine, Origin, Outcome, Session};

use crate::files;
use crate::options::Resources;
use crate::terminal::{Report, Terminal};

const EXAMPLES: &str = "\
Examples:
  ludex fmt lesson.game
  ludex fmt --check *.game
  echo 'print 1+2' | ludex fmt -";

/// The ways in which text may have been stored, so that it can be stored again in the same one.
const ENCODINGS: [fn(&str) -> Vec<u8>; 4] = [
    |text| text.into(),
    |text| format!("\u{FEFF}{text}").into(),
    |text| "\u{FEFF}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect(),
    |text| "\u{FEFF}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_be_bytes).collect(),
];

/// Lay out source files in the standard way
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Each is rewritten in place. `-` formats standard input to standard output
    #[arg(required = true, value_name = "FILE")]
    files: Vec<OsString>,
    /// Write nothing, and exit with 1 if a file would change
    #[arg(long)]
    check: bool,
}

impl Arguments {
    pub fn run(self, terminal: &Arc<Terminal>) -> Outcome<Report> {
        let mut session = Session::new(
            terminal.sources().clone(),
            Resources::default().enforced_limits(terminal),
            Engine::Quickest,
            terminal.clone(),
        );
        let (mut changed, mut printed, mut unformatted) = (Vec::new(), None::<String>, Vec::new());
        for origin in self.files.iter().map(|file| Origin::named(file)) {
            let formatted = refuse_other_formats(&origin).and_then(|()| {
                let (file, source) = session.read(&origin)?;
                let (old, new) = (source.text(), ludex_formatter::format(file, source.text())?);
                match &origin {
                    _ if self.check => {
                        unformatted.extend((new != old).then(|| difference(file, source.name(), old, &new)))
                    }
                    Origin::File(path) if new != old => rewrite(path, old, &new)?,
                    Origin::File(_) => {}
                    _ => printed.get_or_insert_default().push_str(&new),
                }
                changed.extend((new != old).then(|| source.name().to_owned()));
                Ok(())
            });
            formatted.unwrap_or_else(|failure| terminal.fail(&failure));
        }
        // These come last, so that an error decides the exit code.
        unformatted.into_iter().for_each(|difference| terminal.fail(&difference.into()));
        let report = Report::default().field("changed", changed);
        Ok(printed.into_iter().fold(report, |report, text| report.verbatim(&text).field("text", text)))
    }
}

fn refuse_other_formats(origin: &Origin) -> Outcome<()> {
    let is_foreign = |suffix: &std::ffi::OsStr| ["efg", "nfg", "pg"].iter().any(|it| suffix.eq_ignore_ascii_case(it));
    match origin {
        Origin::File(path) if path.extension().is_some_and(is_foreign) => {
            let error =
                Diagnostic::error(format!("`{}` is not Ludex source, so it cannot be formatted", path.display()));
            Err(error.note("`ludex convert` makes a `.game` file of it").into())
        }
        _ => Ok(()),
    }
}

fn rewrite(path: &Path, old: &str, new: &str) -> Result<(), Diagnostic> {
    let stored = path.is_file().then(|| std::fs::read(path).ok()).flatten();
    let Some(encode) = ENCODINGS.iter().find(|encode| stored.as_ref() == Some(&encode(old))) else {
        let error = Diagnostic::error(format!("cannot write `{}` back as it was stored", path.display()));
        return Err(error.note("it must be a plain file in UTF-8 or UTF-16, and not change while it is formatted"));
    };
    files::write(path, encode(new))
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
