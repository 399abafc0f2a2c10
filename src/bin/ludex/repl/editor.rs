//! The conversation at a terminal: line editing, history and Ctrl-C.

use std::borrow::Cow;
use std::io;
use std::path::PathBuf;

use ludex::repl::{Repl, is_unfinished};
use ludex::{Host, Resources, Result};
use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::error::ReadlineError;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::Hinter;
use rustyline::history::FileHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{ColorMode, CompletionType, Config, Context, Editor, Helper};

use super::highlight::highlight;
use crate::terminal::{Terminal, error, has_colour, survive, warning};

const HISTORY_LENGTH: usize = 5000;

/// Greets the user, and from now on lets Ctrl-C stop the work in hand and not the process.
pub fn prepare(terminal: &Terminal, resources: &Resources) -> Result<()> {
    let resources = resources.clone();
    ctrlc::set_handler(move || resources.interrupt())
        .map_err(|cause| error(format!("cannot listen for Ctrl-C: {cause}")))?;
    let greeting = format!("Ludex {}. Type :help for help, and Ctrl-D to leave.", env!("CARGO_PKG_VERSION"));
    Ok(terminal.print(&greeting).map_err(|cause| error(cause.to_string()))?)
}

pub fn converse(repl: &mut Repl, terminal: &Terminal, resources: &Resources) -> Result<()> {
    let failed = |cause| error(format!("cannot read from the terminal: {cause}"));
    let mut editor = editor().map_err(failed)?;
    let mut history = history_file();
    if let Some(path) = &history {
        // There is none on the first run, and a damaged one is no reason not to start.
        let _ = editor.load_history(path);
    }
    while !repl.is_done() {
        resources.restart();
        editor.set_helper(Some(Assistant(repl.completer())));
        let input = match editor.readline(&repl.prompt()) {
            Ok(input) => input,
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => break,
            Err(ReadlineError::Io(cause)) if cause.kind() == io::ErrorKind::InvalidData => {
                terminal.show(&error("that line was not valid UTF-8"));
                continue;
            }
            Err(error) => return Err(failed(error).into()),
        };
        editor.add_history_entry(input.trim_end()).map_err(failed)?;
        if let Some(Err(error)) = history.as_ref().map(|path| editor.append_history(path)) {
            terminal.show(&warning(format!("the history will not be saved: {error}")));
            history = None;
        }
        survive(resources, || repl.submit(&input)).unwrap_or_else(|error| terminal.complain(&error));
    }
    Ok(())
}

fn editor() -> rustyline::Result<Editor<Assistant, FileHistory>> {
    let colour = if has_colour(&io::stdout()) { ColorMode::Enabled } else { ColorMode::Disabled };
    let config = Config::builder().max_history_size(HISTORY_LENGTH)?.completion_type(CompletionType::List);
    Editor::with_config(config.color_mode(colour).tab_stop(2).build())
}

/// `LUDEX_HISTORY` names another file, or none if it is empty.
fn history_file() -> Option<PathBuf> {
    match std::env::var_os("LUDEX_HISTORY") {
        Some(path) => (!path.is_empty()).then(|| path.into()),
        None => Some(std::env::home_dir()?.join(".ludex_history")),
    }
}

struct Assistant(ludex::repl::Completer);

impl Helper for Assistant {}

impl Hinter for Assistant {
    type Hint = String;
}

impl Completer for Assistant {
    type Candidate = Pair;

    fn complete(&self, line: &str, cursor: usize, _: &Context<'_>) -> rustyline::Result<(usize, Vec<Pair>)> {
        let Some((start, words)) = self.0.complete(&line[..cursor]) else {
            return FilenameCompleter::new().complete_path(line, cursor);
        };
        Ok((start, words.into_iter().map(|word| Pair { display: word.clone(), replacement: word }).collect()))
    }
}

impl Highlighter for Assistant {
    fn highlight<'l>(&self, line: &'l str, _cursor: usize) -> Cow<'l, str> {
        highlight(line).into()
    }

    fn highlight_char(&self, _line: &str, _cursor: usize, kind: CmdKind) -> bool {
        kind != CmdKind::MoveCursor
    }
}

impl Validator for Assistant {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        Ok(if is_unfinished(context.input()) { ValidationResult::Incomplete } else { ValidationResult::Valid(None) })
    }
}
