//! `:help`: the commands, and what a name means.

use ludex_diagnostic::{Diagnostic, Span};
use ludex_outline::{Home, Meaning, Outline, reference};
use ludex_session::module_names;

use super::Repl;
use super::commands::COMMANDS;
use crate::{Error, Result};

const INTRODUCTION: &str = "\
Type what a file could hold, or an expression to see its value:
  import nim      load a library module
  use Nim         go to the start of a game
  play take(3, 7) make moves
  solve().best    ask a question
Tab completes names and legal moves. Ctrl-C stops a query. Unfinished input goes on to the next line.
";

pub fn help(repl: &mut Repl, topic: &str) -> Result<Vec<String>> {
    if topic.is_empty() {
        let commands = COMMANDS.iter().map(|command| format!("  {:15} {}", command.usage(), command.purpose));
        let modules = format!("\nLibrary modules: {}", module_names().collect::<Vec<_>>().join(", "));
        return Ok([INTRODUCTION.to_owned()].into_iter().chain(commands).chain([modules]).collect());
    }
    let name = topic.trim_end_matches("()").trim_matches('`');
    let command = COMMANDS.iter().find(|command| command.name == name.trim_start_matches(':'));
    let mut entries = own_entries(repl, name);
    if entries.is_empty() {
        entries.extend(reference::look_up(ludex_session::built_ins(), name).into_iter().map(reference::describe));
    }
    entries.extend(command.map(|command| vec![command.usage(), format!("  A command: {}.", command.purpose)]));
    if entries.is_empty() {
        let own = repl.session.inner.names();
        let known =
            own.iter().map(String::as_str).chain(reference::entries(ludex_session::built_ins()).map(Meaning::name));
        return Err(Error::unplaced(Diagnostic::error(format!("there is no help on `{name}`")).suggest(name, known)));
    }
    Ok(entries.join(&String::new()))
}

/// What the session's sources declare under a name. A move may share its name with a variable.
fn own_entries(repl: &Repl, name: &str) -> Vec<Vec<String>> {
    let outline = |span: Span| {
        let source = repl.session.sources.get(span.file)?;
        let home = source.module().map_or(Home::File(source.name().into()), |module| Home::Module(module.to_owned()));
        Some((Outline::new(home, source.text().to_owned()), span.bytes().start))
    };
    let mut entries = Vec::new();
    if let Some((outline, start)) = repl.session.inner.declaration(name).and_then(outline) {
        let symbol = outline.declared_at(start).filter(|symbol| *symbol.name == *name);
        entries.extend(symbol.map(|symbol| reference::describe(Meaning::Declared(&outline, symbol))));
    }
    let in_use = repl.session.game_name().and_then(|game| repl.session.inner.declaration(game));
    if let Some((outline, start)) = in_use.and_then(outline) {
        let members = outline.declared_at(start).into_iter().flat_map(|game| outline.members(game));
        let named = members.filter(|member| *member.name == *name);
        entries.extend(named.map(|member| reference::describe(Meaning::Declared(&outline, member))));
    }
    entries.dedup();
    entries
}
