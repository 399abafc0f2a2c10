//! Turns Ludex source into rules.

use std::collections::HashMap;
use std::sync::Arc;

use ludex_check::{Compiler, Environment, LoadMode, Loader};
use ludex_diagnostic::{Diagnostic, FileId};
use ludex_game::Limits;
use ludex_grammar::{ast, parse_file};
use ludex_ir::Rules;

const SOURCE: FileId = FileId(0);

#[derive(Default)]
struct Library(HashMap<String, Arc<ast::File>>);

impl Loader for Library {
    fn module(&mut self, name: &str) -> Option<Result<Arc<ast::File>, Vec<Diagnostic>>> {
        let text = ludex_stdlib::source(name)?;
        let file = FileId(1 + self.0.len() as u32);
        Some(Ok(self.0.entry(name.to_string()).or_insert_with(|| parse_file(file, text).unwrap().into()).clone()))
    }

    fn modules(&self) -> Vec<String> {
        ludex_stdlib::names().map(String::from).collect()
    }

    fn file(&mut self, path: &ast::Name) -> Result<Arc<ast::File>, Vec<Diagnostic>> {
        Err(vec![Diagnostic::error("these tests import no files").at(path.span)])
    }
}

/// The rules of the last game in the source, or the errors with the text that they point to.
pub fn try_rules(source: &str) -> Result<Arc<Rules>, String> {
    rules_within(source, Limits::default())
}

pub fn rules_within(source: &str, limits: Limits) -> Result<Arc<Rules>, String> {
    let mut checker = Compiler::new(limits);
    let game = parse_file(SOURCE, source).and_then(|file| {
        let script = checker.check(&mut Library::default(), &Environment::default(), &file, LoadMode::Declarations)?;
        checker.last_game(&script.environment)
    });
    let describe = |error: &Diagnostic| {
        let text = error.span().filter(|span| span.file == SOURCE).map_or("", |span| &source[span.bytes()]);
        format!("{} at `{text}`\n", error.message)
    };
    let game = game.map_err(|errors| errors.iter().map(describe).collect::<String>())?;
    game.and_then(|game| game.rules().cloned()).ok_or_else(|| "there is no game with rules".to_string())
}

pub fn rules(source: &str) -> Arc<Rules> {
    try_rules(source).unwrap_or_else(|errors| panic!("{errors}in\n{source}"))
}
