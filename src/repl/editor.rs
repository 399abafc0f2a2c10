//! The conversation at a terminal: line editing, history and Ctrl-C.

use std::borrow::Cow;
use std::io;
use std::path::PathBuf;

use ludex_diagnostic::Diagnostic;
use ludex_grammar::{Completeness, completeness};
use ludex_session::{Listener, Outcome};
use rustyline::completion::{Completer, Pair};
use rustyline::error::ReadlineError;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::Hinter;
use rustyline::history::FileHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{ColorMode, CompletionType, Config, Context, Editor, Helper};

use super::completion::Vocabulary;
use super::highlight::highlight;
use super::{Repl, command_in};
use crate::terminal::has_colour;

const HISTORY_LENGTH: usize = 5000;

/// Greets the user, and from now on lets Ctrl-C stop the work in hand and not the process.
pub fn prepare(repl: &Repl) -> Outcome<()> {
    let limits = repl.limits.clone();
    ctrlc::set_handler(move || limits.interrupt())
        .map_err(|error| Diagnostic::error(format!("cannot listen for Ctrl-C: {error}")))?;
    let version = env!("CARGO_PKG_VERSION");
    Ok(repl.terminal.print(&format!("Ludex {version}. Type :help for help, and Ctrl-D to leave."))?)
}

pub fn converse(repl: &mut Repl) -> Outcome<()> {
    let failed = |error| Diagnostic::error(format!("cannot read from the terminal: {error}"));
    let mut editor = editor().map_err(failed)?;
    let mut history = history_file();
    if let Some(path) = &history {
        // There is none on the first run, and a damaged one is no reason not to start.
        let _ = editor.load_history(path);
    }
    while !repl.is_done {
        repl.limits.restart();
        editor.set_helper(Some(Assistant(Vocabulary::of(&repl.session))));
        let input = match editor.readline(&format!("{}> ", repl.session.game_name().unwrap_or("ludex"))) {
            Ok(input) => input,
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => break,
            Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => {
                repl.terminal.warn(&Diagnostic::error("that line was not valid UTF-8"));
                continue;
            }
            Err(error) => return Err(failed(error).into()),
        };
        editor.add_history_entry(input.trim_end()).map_err(failed)?;
        if let Some(Err(error)) = history.as_ref().map(|path| editor.append_history(path)) {
            repl.terminal.warn(&Diagnostic::warning(format!("the history will not be saved: {error}")));
            history = None;
        }
        repl.submit(&input);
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

struct Assistant(Vocabulary);

impl Helper for Assistant {}

impl Hinter for Assistant {
    type Hint = String;
}

impl Completer for Assistant {
    type Candidate = Pair;

    fn complete(&self, line: &str, cursor: usize, _: &Context<'_>) -> rustyline::Result<(usize, Vec<Pair>)> {
        self.0.complete(&line[..cursor])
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
    /// An empty line gives up on unfinished input, except within brackets, where a pasted game may have some.
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        let input = context.input();
        let waits = command_in(input).is_none()
            && match completeness(input) {
                Completeness::Finished => false,
                Completeness::Unfinished => !input.ends_with('\n'),
                Completeness::InBrackets => !input.ends_with("\n\n\n"),
            };
        Ok(if waits { ValidationResult::Incomplete } else { ValidationResult::Valid(None) })
    }
}
