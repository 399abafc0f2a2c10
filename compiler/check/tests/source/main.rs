//! Tests of the checker, driven by source text.

mod errors;
mod games;
mod values;

use std::collections::HashMap;
use std::sync::Arc;

use ludex_check::{Compiler, Environment, LoadMode, Loader, Script, StatementKind};
use ludex_diagnostic::{Diagnostic, FileId};
use ludex_game::Limits;

use ludex_grammar::{ast, parse_file};
use ludex_ir::Context;

type Parsed = Result<Arc<ast::File>, Vec<Diagnostic>>;

/// Loads the library, and files that are named by their own text.
#[derive(Default)]
struct Texts(HashMap<String, Parsed>);

impl Texts {
    fn parse(&mut self, text: &str) -> Parsed {
        let file = FileId(self.0.len() as u32 + 1);
        self.0.entry(text.to_string()).or_insert_with(|| parse_file(file, text).map(Arc::new)).clone()
    }
}

impl Loader for Texts {
    fn module(&mut self, name: &str) -> Option<Parsed> {
        ludex_stdlib::source(name).map(|text| self.parse(text))
    }

    fn modules(&self) -> Vec<String> {
        ludex_stdlib::names().map(String::from).collect()
    }

    fn file(&mut self, path: &ast::Name) -> Parsed {
        self.parse(&path.text)
    }
}

/// The script or its errors, and the warnings.
fn check(source: &str) -> (Result<Script, Vec<Diagnostic>>, Vec<Diagnostic>) {
    let file = parse_file(FileId(0), source).unwrap_or_else(|errors| panic!("{source}\n{errors:?}"));
    let mut checker = Compiler::new(Limits::default());
    let script = checker.check(&mut Texts::default(), &Environment::default(), &file, LoadMode::Script);
    (script, checker.take_warnings())
}

fn script(source: &str) -> Script {
    check(source).0.unwrap_or_else(|errors| panic!("{source}\n{errors:?}"))
}

/// What a script without a game prints, or the message of the fault that stops it.
fn printed(source: &str) -> String {
    let limits = Limits::default();
    let statements = script(source).statements.into_iter();
    let queries = statements.flat_map(|it| if let StatementKind::Print(all) = it.kind { all } else { Vec::new() });
    let written = queries.map(|query| match Context::constant(&limits).call(query.callee.function(), &[]) {
        Ok(value) => {
            assert!(query.ty().holds(&value), "{source}: {value:?} is outside {}", query.ty());
            value.write(query.ty())
        }
        Err(error) => error.into_diagnostic().message,
    });
    written.collect::<Vec<_>>().join(" ")
}
