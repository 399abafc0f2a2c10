//! The REPL's own commands, which start with a colon.

use ludex_diagnostic::Diagnostic;
use ludex_session::{Listener, Origin, Outcome, abbreviate};

use super::help::help;
use super::{Repl, board};

pub struct Command {
    pub name: &'static str,
    /// What must follow the name, if anything. In brackets, it may be left out.
    argument: &'static str,
    pub purpose: &'static str,
    /// Gives the lines to print.
    run: fn(&mut Repl, &str) -> Outcome<Vec<String>>,
}

pub const COMMANDS: &[Command] = &[
    Command { name: "help", argument: "[NAME]", purpose: "show this, or what a name or keyword means", run: help },
    Command { name: "load", argument: "SOURCE", purpose: "run a file or library module, and use its game", run: load },
    Command { name: "reload", argument: "", purpose: "read the files again, and redo what was typed", run: reload },
    Command { name: "show", argument: "", purpose: "show the current position or model", run: show },
    Command { name: "stages", argument: "UPDATE", purpose: "show each round of a `limit`", run: stages },
    Command { name: "draw", argument: "OUT", purpose: "draw from here, with the flags of `ludex draw`", run: draw },
    Command { name: "moves", argument: "", purpose: "list the legal moves", run: moves },
    Command { name: "undo", argument: "", purpose: "take back the last `play` or `use`", run: undo },
    Command { name: "type", argument: "EXPR", purpose: "show the type of an expression", run: type_of },
    Command { name: "why", argument: "FORMULA", purpose: "say why a formula is true or false", run: why },
    Command { name: "quit", argument: "", purpose: "leave; so does Ctrl-D", run: quit },
];

/// How many of several current positions `:show` draws.
const MAX_SHOWN: usize = 5;

/// A command may be cut short to any start that is its alone.
pub fn run(repl: &mut Repl, text: &str) -> Outcome<()> {
    let (name, argument) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    let fitting: Vec<_> = COMMANDS.iter().filter(|command| command.name.starts_with(name)).collect();
    let [command] = fitting[..] else {
        let error = Diagnostic::error(format!("there is no command `:{name}`"));
        let error = error.suggest(name, COMMANDS.iter().map(|command| command.name));
        return Err(error.note("`:help` lists the commands").into());
    };
    let argument = argument.trim();
    if argument.is_empty() != command.argument.is_empty() && !command.argument.starts_with('[') {
        return Err(Diagnostic::error(format!("write `{}` to {}", command.usage(), command.purpose)).into());
    }
    let lines = (command.run)(repl, argument)?;
    Ok(lines.iter().try_for_each(|line| repl.terminal.print(line))?)
}

impl Command {
    pub fn usage(&self) -> String {
        format!(":{} {}", self.name, self.argument).trim_end().to_owned()
    }
}

fn load(repl: &mut Repl, source: &str) -> Outcome<Vec<String>> {
    match Origin::named(source.trim_matches('"').as_ref()) {
        Origin::StandardInput => Err(Diagnostic::error("the REPL is already reading standard input").into()),
        origin => repl.session.load(&origin).map(|()| Vec::new()),
    }
}

fn reload(repl: &mut Repl, _: &str) -> Outcome<Vec<String>> {
    repl.session.reload().map(|()| Vec::new())
}

fn undo(repl: &mut Repl, _: &str) -> Outcome<Vec<String>> {
    repl.session.undo().map(|()| Vec::new())
}

fn type_of(repl: &mut Repl, expression: &str) -> Outcome<Vec<String>> {
    Ok(vec![repl.session.type_of(expression)?])
}

fn why(repl: &mut Repl, formula: &str) -> Outcome<Vec<String>> {
    repl.session.why(formula)
}

fn draw(repl: &mut Repl, words: &str) -> Outcome<Vec<String>> {
    Ok(vec![crate::commands::draw::in_repl(&mut repl.session, words)?])
}

fn quit(repl: &mut Repl, _: &str) -> Outcome<Vec<String>> {
    repl.is_done = true;
    Ok(Vec::new())
}

fn moves(repl: &mut Repl, _: &str) -> Outcome<Vec<String>> {
    let offers = repl.session.moves()?;
    if offers.is_empty() {
        return Ok(vec!["there are no moves: the game has ended".to_owned()]);
    }
    Ok(offers.iter().map(|offer| format!("{}: {}", offer.actor, offer.moves.join(", "))).collect())
}

fn stages(repl: &mut Repl, update: &str) -> Outcome<Vec<String>> {
    repl.session.stages(update)
}

fn show(repl: &mut Repl, _: &str) -> Outcome<Vec<String>> {
    if let Some(worlds) = repl.session.worlds()? {
        return Ok(worlds);
    }
    let (count, pictures) = (repl.session.current_positions(), repl.session.pictures(MAX_SHOWN)?);
    let mut lines = Vec::from_iter((count > 1).then(|| format!("{count} positions are current.")));
    for picture in &pictures {
        lines.extend((count > 1).then(String::new));
        let place = if picture.play.is_empty() {
            "at the start".to_owned()
        } else {
            format!("after {}", abbreviate(&picture.play, "; "))
        };
        lines.push(format!("{place}: {}", picture.status));
        for variable in &picture.variables {
            match variable.grid.as_ref() {
                Some(grid) => lines.extend(board::draw(&variable.name, grid)),
                None => lines.push(format!("{} = {}", variable.name, variable.value)),
            }
        }
    }
    lines.extend((count > pictures.len()).then(|| format!("\nand {} more", count - pictures.len())));
    Ok(lines)
}
