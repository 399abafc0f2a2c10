//! The `ludex` command: reads its arguments, runs one command and turns the outcome into an exit code.
//!
//! It uses nothing of Ludex but the public library. The Python extension compiles these files too, and calls [`run`].

pub mod commands;
pub mod lsp;
pub mod options;
pub mod repl;
pub mod terminal;

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use clap::{CommandFactory, Parser};

use crate::commands::Command;
use crate::terminal::{Terminal, error};

const EXAMPLES: &str = "\
Examples:
  ludex solve std:nim                                       Who wins, and with which moves
  ludex solve std:connect_four --game 'ConnectFour(5, 4)'   Choose a game's parameters
  ludex eval std:nim pile --after 'take(3, 7)'              Look at a later position
  ludex run lesson.game                                     Run a file's statements
  ludex std:tic_tac_toe                                     Explore a game in the REPL

Exit codes: 0 done, 1 an `assert` or `fmt --check` failed, 2 bad usage or input, 3 a limit was reached.";

/// Write a game once, then ask who wins, how, and what the players know.
///
/// Without a command, starts the REPL.
#[derive(Parser)]
#[command(name = "ludex", bin_name = "ludex", version, after_help = EXAMPLES)]
#[command(override_usage = "ludex [SOURCE] [OPTIONS]\n       ludex <COMMAND> ...")]
pub(crate) struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON object on standard output
    #[arg(long, global = true, display_order = 100)]
    json: bool,
}

fn main() {
    run(std::env::args_os().collect())
}

/// The first word is the program's name.
pub fn run(words: Vec<OsString>) -> ! {
    let words = with_command(with_digits(words));
    let arguments = Arguments::try_parse_from(&words).unwrap_or_else(|usage| {
        let terminal = Terminal::new(words.iter().any(|word| word == "--json"));
        if let [_, source, command, ..] = &words[..]
            && Path::new(source).is_file()
            && Arguments::command().find_subcommand(source).is_none()
            && Arguments::command().find_subcommand(command).is_some()
        {
            let message = format!("the command comes first: `ludex {} {}`", command.display(), source.display());
            terminal.finish(Err(error(message).into()));
        }
        terminal.finish_with_usage(&usage)
    });
    let terminal = Arc::new(Terminal::new(arguments.json));
    terminal.finish(arguments.command.run(&terminal))
}

/// Supplies the number after `--decimal`, so that the parser does not take a source or an expression for it.
fn with_digits(mut words: Vec<OsString>) -> Vec<OsString> {
    let is_number = |word: &OsString| word.to_str().is_some_and(|word| word.parse::<i64>().is_ok());
    let flag = words.iter().position(|word| word == "--decimal");
    if let Some(flag) = flag.filter(|flag| !words.get(flag + 1).is_some_and(is_number)) {
        words[flag].push(format!("={}", options::DEFAULT_DIGITS));
    }
    words
}

/// Supplies the `repl` that may be left out. A word that can be no source is left for the parser to correct.
fn with_command(mut words: Vec<OsString>) -> Vec<OsString> {
    let commands = Arguments::command();
    let names_command = words.iter().skip(1).any(|word| commands.find_subcommand(word).is_some());
    let suits_repl = words.get(1).is_none_or(|first| match first.to_string_lossy().as_ref() {
        "-h" | "--help" | "-V" | "--version" | "help" => false,
        word => word.starts_with('-') || word.contains(['.', ':', '/']) || Path::new(first).is_file(),
    });
    if suits_repl && !names_command {
        words.insert(words.len().min(1), "repl".into());
    }
    words
}
