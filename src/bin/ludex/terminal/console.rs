//! Reads moves at a terminal. There is no history, in which one person could find another's secret moves.

use std::io::{self, IsTerminal, Write};

use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::highlight::Highlighter;
use rustyline::hint::Hinter;
use rustyline::history::MemHistory;
use rustyline::validate::Validator;
use rustyline::{CompletionType, Config, Context, Editor, Helper};

pub struct Console(Editor<Choices, MemHistory>);

impl Console {
    /// There is none if standard input is a pipe.
    pub fn open() -> rustyline::Result<Option<Console>> {
        let config = Config::builder().completion_type(CompletionType::List).build();
        io::stdin().is_terminal().then(|| Editor::with_history(config, MemHistory::new()).map(Console)).transpose()
    }
}

impl ludex::play::Console for Console {
    fn read(&mut self, prompt: &str, completions: &[String]) -> io::Result<Option<String>> {
        self.0.set_helper(Some(Choices(completions.to_vec())));
        match self.0.readline(prompt) {
            Ok(line) => Ok(Some(line)),
            Err(ReadlineError::Interrupted | ReadlineError::Eof) => Ok(None),
            Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => Ok(Some(String::new())),
            Err(error) => Err(io::Error::other(error)),
        }
    }

    /// Also clears what has scrolled off the screen. A terminal that cannot is sent enough empty lines.
    fn clear(&mut self) {
        if io::stdout().is_terminal() {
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
        // Commands are offered only after their colon.
        let fits = |choice: &&String| choice.starts_with(start) && choice.starts_with(':') == start.starts_with(':');
        Ok((0, self.0.iter().filter(fits).cloned().collect()))
    }
}

impl Hinter for Choices {
    type Hint = String;
}

impl Highlighter for Choices {}

impl Validator for Choices {}

impl Helper for Choices {}
