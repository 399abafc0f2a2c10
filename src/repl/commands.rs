//! The REPL's own commands, which start with a colon.

use ludex_diagnostic::Diagnostic;
use ludex_session::{Origin, Outcome, abbreviate};

use super::Repl;
use super::help::help;
use crate::report::board;
use crate::{Error, Result, Source, Value};

pub struct Command {
    pub name: &'static str,
    /// What must follow the name, if anything. In brackets, it may be left out.
    argument: &'static str,
    pub purpose: &'static str,
    /// Gives the lines to print.
    run: fn(&mut Repl, &str) -> Result<Vec<String>>,
}

pub const COMMANDS: &[Command] = &[
    Command { name: "help", argument: "[NAME]", purpose: "show this, or what a name or keyword means", run: help },
    Command { name: "load", argument: "SOURCE", purpose: "run a file or library module, and use its game", run: load },
    Command { name: "reload", argument: "", purpose: "read the files again, and redo what was typed", run: reload },
    Command { name: "show", argument: "", purpose: "show the current position or model", run: show },
    Command { name: "stages", argument: "UPDATE", purpose: "show each round of a `limit`", run: stages },
    Command { name: "draw", argument: "OUT", purpose: "draw from here, with the flags of `ludex draw`", run: draw },
    Command { name: "moves", argument: "", purpose: "list the legal moves", run: moves },
    Command { name: "find", argument: "FORMULA", purpose: "list the positions where a formula holds", run: find },
    Command { name: "goto", argument: "NUMBER", purpose: "go to one of those; a formula goes to its first", run: goto },
    Command { name: "undo", argument: "", purpose: "take back the last `play`, `use` or `:goto`", run: undo },
    Command { name: "type", argument: "EXPR", purpose: "show the type of an expression", run: type_of },
    Command { name: "why", argument: "FORMULA", purpose: "say why a formula is true or false", run: why },
    Command { name: "quit", argument: "", purpose: "leave; so does Ctrl-D", run: quit },
];

/// How many of several current positions `:show` draws.
const MAX_SHOWN: usize = 5;

/// A command may be cut short to any start that is its alone.
pub fn run(repl: &mut Repl, text: &str) -> Result<()> {
    let (name, argument) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    let fitting: Vec<_> = COMMANDS.iter().filter(|command| command.name.starts_with(name)).collect();
    let [command] = fitting[..] else {
        let error = Diagnostic::error(format!("there is no command `:{name}`"));
        let error = error.suggest(name, COMMANDS.iter().map(|command| command.name));
        return Err(Error::unplaced(error.note("`:help` lists the commands")));
    };
    let argument = argument.trim();
    if argument.is_empty() != command.argument.is_empty() && !command.argument.starts_with('[') {
        return Err(Error::misuse(format!("write `{}` to {}", command.usage(), command.purpose)));
    }
    let lines = (command.run)(repl, argument)?;
    lines.iter().try_for_each(|line| repl.session.print(line))
}

impl Command {
    pub fn usage(&self) -> String {
        format!(":{} {}", self.name, self.argument).trim_end().to_owned()
    }
}

fn load(repl: &mut Repl, source: &str) -> Result<Vec<String>> {
    match Source::named(source.trim_matches('"')) {
        Source(Origin::StandardInput) => Err(Error::misuse("the REPL is already reading standard input")),
        source => repl.load(&source).map(|()| Vec::new()),
    }
}

fn reload(repl: &mut Repl, _: &str) -> Result<Vec<String>> {
    repl.session.change(|inner| inner.reload()).map(|()| Vec::new())
}

fn undo(repl: &mut Repl, _: &str) -> Result<Vec<String>> {
    repl.session.change(|inner| inner.undo()).map(|()| Vec::new())
}

fn find(repl: &mut Repl, formula: &str) -> Result<Vec<String>> {
    repl.session.call(|inner| inner.find(formula))
}

fn goto(repl: &mut Repl, target: &str) -> Result<Vec<String>> {
    repl.session.change(|inner| inner.go_to_found(target))?;
    show(repl, "")
}

fn type_of(repl: &mut Repl, expression: &str) -> Result<Vec<String>> {
    Ok(vec![repl.session.call(|inner| inner.type_of(expression))?])
}

fn why(repl: &mut Repl, formula: &str) -> Result<Vec<String>> {
    repl.session.call(|inner| inner.why(formula))
}

fn draw(repl: &mut Repl, words: &str) -> Result<Vec<String>> {
    let draw = (repl.parse_draw)(words)?;
    let report = repl.session.ask(&draw)?;
    Ok(vec![format!("drew the {} in {}", report.get("as").unwrap_or(&Value::None), draw.output.display())])
}

fn quit(repl: &mut Repl, _: &str) -> Result<Vec<String>> {
    repl.is_done = true;
    Ok(Vec::new())
}

fn moves(repl: &mut Repl, _: &str) -> Result<Vec<String>> {
    let offers = repl.session.call(|inner| inner.in_use()?.moves())?;
    if offers.is_empty() {
        return Ok(vec!["there are no moves: the game has ended".to_owned()]);
    }
    Ok(offers.iter().map(|offer| format!("{}: {}", offer.actor, offer.moves.join(", "))).collect())
}

fn stages(repl: &mut Repl, update: &str) -> Result<Vec<String>> {
    repl.session.call(|inner| inner.stages(update))
}

fn show(repl: &mut Repl, _: &str) -> Result<Vec<String>> {
    repl.session.call(|inner| current_positions(inner.in_use()?, &inner.piece_symbols()?))
}

fn current_positions(game: &ludex_session::GameInUse, symbols: &board::Symbols) -> Outcome<Vec<String>> {
    if let Some(worlds) = game.worlds()? {
        return Ok(worlds);
    }
    let count = game.current_positions();
    let summaries = game.summaries(MAX_SHOWN)?;
    let mut lines = Vec::from_iter((!count.is_one()).then(|| format!("{count} positions are current.")));
    for summary in &summaries {
        lines.extend((!count.is_one()).then(String::new));
        let place = if summary.play.is_empty() {
            "at the start".to_owned()
        } else {
            format!("after {}", abbreviate(&summary.play, "; "))
        };
        lines.push(format!("{place}: {}", summary.status));
        lines.extend(summary.variables.iter().flat_map(|variable| board::show(variable, symbols)));
    }
    lines.extend((count > summaries.len().into()).then(|| format!("\nand {} more", count - summaries.len())));
    Ok(lines)
}
