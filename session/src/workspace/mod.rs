//! Turns text into checked scripts and queries. It runs no statement, and does not know which game is in use.

mod advice;
pub(crate) mod loader;

use std::sync::Arc;

use ludex_check::{Compiler, Environment, LoadMode, Query, Script};
use ludex_diagnostic::{Diagnostic, FileId};
use ludex_grammar::ast;
use ludex_query::Evaluator;

use self::loader::{Contents, Loader};
use crate::built_ins::Analyses;
use crate::context::Context;
use crate::{Origin, Outcome, Sets, Source};

/// The sources that have been read, and the compiler with what it has made of them.
pub(crate) struct Workspace {
    pub context: Context,
    pub loader: Loader,
    pub compiler: Compiler,
    /// The source whose declarations were loaded, and whose statements were not run.
    pub declared: Option<Arc<ast::File>>,
}

impl Workspace {
    pub fn new(context: &Context) -> Workspace {
        let shared = context.clone();
        let evaluate = move |query: &Query| {
            let evaluator =
                Evaluator::new(None, Arc::new(Analyses::new(&shared, Sets::default())), shared.limits.clone());
            evaluator.value(query, None).map_err(ludex_game::Error::into_diagnostic)
        };
        Workspace {
            context: context.clone(),
            loader: Loader::new(context.sources.clone(), context.limits.clone()),
            compiler: Compiler::with_built_ins(context.limits.clone(), crate::built_ins())
                .with_evaluator(Box::new(evaluate)),
            declared: None,
        }
    }

    /// Reads and decodes a source, and no more.
    pub fn read(&mut self, origin: &Origin) -> Outcome<(FileId, Arc<Source>)> {
        let read = self.loader.read(origin);
        self.pass_on_warnings();
        Ok(read?)
    }

    /// Reads and parses a source, in whichever format it is.
    pub fn open(&mut self, origin: &Origin) -> Outcome<Contents> {
        let contents = self.loader.open(origin);
        self.pass_on_warnings();
        contents
    }

    pub fn check(&mut self, environment: &Environment, file: &ast::File, mode: LoadMode) -> Outcome<Script> {
        let script = self.compiler.check(&mut self.loader, environment, file, mode);
        self.conclude(script)
    }

    /// Passes on the compiler's warnings, and adds advice to its errors.
    pub fn conclude<T>(&mut self, checked: Result<T, Vec<Diagnostic>>) -> Outcome<T> {
        self.pass_on_warnings();
        checked.map_err(|errors| self.advise(errors))
    }

    fn pass_on_warnings(&mut self) {
        self.context.warn_all(self.loader.take_warnings().into_iter().chain(self.compiler.take_warnings()));
    }
}
