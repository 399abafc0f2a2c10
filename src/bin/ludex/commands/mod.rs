//! The commands. Each has a file with its flags, and a `run` that puts a question to the library.

mod check;
mod completions;
mod convert;
mod count;
pub mod draw;
mod eval;
mod evolve;
mod explain;
mod fmt;
mod lsp;
mod matches;
mod matrix;
mod nash;
mod play;
pub mod playout;
mod run;
pub mod scale;
mod solve;
mod undominated;

use std::sync::Arc;

use clap::Subcommand;
use ludex::{Report, Result};

use crate::repl;
use crate::terminal::Terminal;

#[derive(Subcommand)]
pub enum Command {
    Repl(repl::Arguments),
    Run(run::Arguments),
    Check(check::Arguments),
    Eval(eval::Arguments),
    Solve(solve::Arguments),
    Nash(nash::Arguments),
    Evolve(evolve::Arguments),
    Undominated(undominated::Arguments),
    Matrix(matrix::Arguments),
    Count(count::Arguments),
    Playout(playout::Arguments),
    Play(play::Arguments),
    Match(matches::Arguments),
    Draw(draw::Arguments),
    Convert(convert::Arguments),
    Explain(explain::Arguments),
    Fmt(fmt::Arguments),
    Lsp(lsp::Arguments),
    Completions(completions::Arguments),
}

impl Command {
    pub fn run(self, terminal: &Arc<Terminal>) -> Result<Report> {
        match self {
            Command::Repl(arguments) => arguments.run(terminal),
            Command::Run(arguments) => arguments.run(terminal),
            Command::Check(arguments) => arguments.run(terminal),
            Command::Eval(arguments) => arguments.run(terminal),
            Command::Solve(arguments) => arguments.run(terminal),
            Command::Nash(arguments) => arguments.run(terminal),
            Command::Evolve(arguments) => arguments.run(terminal),
            Command::Undominated(arguments) => arguments.run(terminal),
            Command::Matrix(arguments) => arguments.run(terminal),
            Command::Count(arguments) => arguments.run(terminal),
            Command::Playout(arguments) => arguments.run(terminal),
            Command::Play(arguments) => arguments.run(terminal),
            Command::Match(arguments) => arguments.run(terminal),
            Command::Draw(arguments) => arguments.run(terminal),
            Command::Convert(arguments) => arguments.run(terminal),
            Command::Explain(arguments) => arguments.run(terminal),
            Command::Fmt(arguments) => arguments.run(terminal),
            Command::Lsp(arguments) => arguments.run(),
            Command::Completions(arguments) => arguments.run(),
        }
    }
}
