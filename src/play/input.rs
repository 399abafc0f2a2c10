//! Lines from a terminal or a pipe. There is no history, in which one person could find another's secret moves.

use std::io::{self, IsTerminal, Stdin, Write};

use ludex_diagnostic::Diagnostic;
use ludex_game::Limits;
use ludex_session::Lines;
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::highlight::Highlighter;
use rustyline::hint::Hinter;
use rustyline::history::MemHistory;
use rustyline::validate::Validator;
use rustyline::{CompletionType, Config, Context, Editor, Helper};

use super::typing::COMMANDS;

pub struct Input {
    editor: Option<Editor<Choices, MemHistory>>,
    /// Read where there is no editor.
    pipe: Lines<Stdin>,
}

fn failed(error: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("cannot read standard input: {error}"))
}

impl Input {
    pub fn open() -> Result<Input, Diagnostic> {
        let config = Config::builder().completion_type(CompletionType::List).build();
        let editor = io::stdin().is_terminal().then(|| Editor::with_history(config, MemHistory::new()));
        Ok(Input { editor: editor.transpose().map_err(failed)?, pipe: Lines::new(io::stdin(), Limits::default()) })
    }

    pub fn is_interactive(&self) -> bool {
        self.editor.is_some()
    }

    /// There is no line after Ctrl-C, or at the end of the input.
    pub fn read(&mut self, prompt: &str, moves: &[String]) -> Result<Option<String>, Diagnostic> {
        let Some(editor) = &mut self.editor else { return self.pipe.read() };
        editor.set_helper(Some(Choices(moves.to_vec())));
        match editor.readline(prompt) {
            Ok(line) => Ok(Some(line)),
            Err(ReadlineError::Interrupted | ReadlineError::Eof) => Ok(None),
            Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => Ok(Some(String::new())),
            Err(error) => Err(failed(error)),
        }
    }

    /// Also clears what has scrolled off the screen. A terminal that cannot is sent enough empty lines.
    pub fn clear_screen(&self) {
        if self.is_interactive() && io::stdout().is_terminal() {
            let is_dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
            let text = if is_dumb { "\n".repeat(200) } else { "\x1b[H\x1b[2J\x1b[3J".to_owned() };
            // If the terminal is gone, the next line that is printed says so.
            let _ = io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush());
        }
    }
}

/// What Tab completes.
struct Choices(Vec<String>);

impl Completer for Choices {
    type Candidate = String;

    fn complete(&self, line: &str, cursor: usize, _: &Context<'_>) -> rustyline::Result<(usize, Vec<String>)> {
        let start = &line[..cursor];
        let commands = COMMANDS.iter().map(|(name, ..)| format!(":{name}")).filter(|_| start.starts_with(':'));
        Ok((0, self.0.iter().cloned().chain(commands).filter(|choice| choice.starts_with(start)).collect()))
    }
}

impl Hinter for Choices {
    type Hint = String;
}

impl Highlighter for Choices {}

impl Validator for Choices {}

impl Helper for Choices {}
