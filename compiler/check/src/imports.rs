//! Loads the files and library modules that a file imports.

use std::sync::Arc;

use ludex_diagnostic::{Diagnostic, Span};
use ludex_grammar::ast::{self, ItemKind};
use rustc_hash::FxHashMap;

use crate::elaborate::{Checked, Elaborator};
use crate::file::declarations;
use crate::names::{Import, Namespace};
use crate::script::script;
use crate::{Environment, LoadMode};

/// The modules that every file can use without importing them. Each can use those before it.
pub const ALWAYS_LOADED: [&str; 3] = ["logic", "knowledge", "strategy"];

/// Finds and parses source. It gives the same `Arc` each time for the same file.
pub trait Loader {
    /// A library module, if there is one of this name.
    fn module(&mut self, name: &str) -> Option<Result<Arc<ast::File>, Vec<Diagnostic>>>;

    /// The names of the library's modules.
    fn modules(&self) -> Vec<String>;

    /// The file at a path, relative to the file in which the path is written.
    fn file(&mut self, path: &ast::Name) -> Result<Arc<ast::File>, Vec<Diagnostic>>;
}

#[derive(Default)]
pub(crate) struct Modules {
    /// The namespace around every file, which imports the modules that are always loaded.
    prelude: Option<Arc<Namespace>>,
    /// By the address of the file, which is kept alive. A file that is still being loaded has no names yet.
    loaded: FxHashMap<usize, (Arc<ast::File>, Option<Arc<Namespace>>)>,
}

/// Checks what a file imports, each import once.
pub(crate) struct Importer<'a> {
    pub loader: &'a mut dyn Loader,
    pub modules: &'a mut Modules,
}

impl Importer<'_> {
    pub(crate) fn prelude(&mut self, cx: &mut Elaborator) -> Checked<Arc<Namespace>> {
        if let Some(prelude) = &self.modules.prelude {
            return Ok(prelude.clone());
        }
        let mut prelude = Arc::new(Namespace { built_ins: Some(cx.built_ins), ..Namespace::default() });
        for name in ALWAYS_LOADED {
            let Some(parsed) = self.loader.module(name) else { continue };
            self.modules.prelude = Some(prelude.clone());
            let module = self.load(cx, parsed, true, Span::NOWHERE).inspect_err(|_| self.modules.prelude = None)?;
            Arc::make_mut(&mut prelude).imports.push((Import::Module, module));
        }
        Ok(self.modules.prelude.insert(prelude).clone())
    }

    /// What a file imports, in the order in which the imports hide each other.
    pub(crate) fn imports(&mut self, cx: &mut Elaborator, file: &ast::File) -> Checked<Vec<(Import, Arc<Namespace>)>> {
        let direct = cx.each(&file.items, |cx, item| match &item.kind {
            ItemKind::ImportFile(path) => {
                let parsed = self.loader.file(path);
                self.load(cx, parsed, false, path.span).map(|names| Some((Import::File, names)))
            }
            ItemKind::ImportModule(name) => match self.loader.module(&name.text) {
                Some(parsed) => self.load(cx, parsed, true, name.span).map(|names| Some((Import::Module, names))),
                None => {
                    let error = Diagnostic::error(format!("the library has no module `{}`", name.text)).at(name.span);
                    let error = error.suggest(&name.text, self.loader.modules().iter().map(String::as_str));
                    cx.fail(error.note(format!("a file is imported by its path: `import \"{}.game\"`", name.text)))
                }
            },
            _ => Ok(None),
        })?;
        let mut all: Vec<_> = direct.into_iter().flatten().collect();
        all.sort_by_key(|(rank, _)| *rank);
        let indirect =
            all.iter().flat_map(|(_, names)| &names.imports).map(|(_, names)| (Import::Indirect, names.clone()));
        all.extend(indirect.collect::<Vec<_>>());
        let mut seen = rustc_hash::FxHashSet::default();
        all.retain(|(_, names)| seen.insert(Arc::as_ptr(names)));
        Ok(all)
    }

    /// The library is checked by its own tests, so its declarations are only looked at when they are used.
    fn load(
        &mut self,
        cx: &mut Elaborator,
        parsed: Result<Arc<ast::File>, Vec<Diagnostic>>,
        is_library: bool,
        span: Span,
    ) -> Checked<Arc<Namespace>> {
        let file = parsed.map_err(|errors| {
            errors.into_iter().for_each(|error| cx.errors.pass_on(error));
            crate::elaborate::Unchecked::Reported
        })?;
        let address = Arc::as_ptr(&file) as usize;
        match self.modules.loaded.get(&address) {
            Some((_, Some(names))) => return Ok(names.clone()),
            Some((_, None)) => {
                return cx.advise(span, "the imports go round in a circle", "move what both files need into a third");
            }
            None => self.modules.loaded.insert(address, (file.clone(), None)),
        };
        let errors = cx.errors.count();
        let names = match is_library {
            true => declarations(cx, self, &Environment::default(), &file, true).map(|declared| declared.names),
            false => script(cx, self, &Environment::default(), &file, LoadMode::Declarations)
                .map(|it| it.environment.scope.namespace),
        };
        match &names {
            Ok(names) if cx.errors.count() == errors => {
                self.modules.loaded.insert(address, (file, Some(names.clone())))
            }
            _ => self.modules.loaded.remove(&address),
        };
        names
    }
}
