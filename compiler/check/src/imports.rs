//! Loads the files and library modules that a file imports.

use std::sync::Arc;

use ludex_diagnostic::{Diagnostic, Span};
use ludex_grammar::ast::{self, ItemKind};
use rustc_hash::FxHashMap;

use crate::elaborate::{Checked, Elaborator};
use crate::names::{Import, Namespace};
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

impl Elaborator<'_> {
    pub(crate) fn prelude(&mut self, loader: &mut dyn Loader) -> Checked<Arc<Namespace>> {
        if let Some(prelude) = &self.checker.modules.prelude {
            return Ok(prelude.clone());
        }
        let mut prelude = Arc::new(Namespace { built_ins: Some(self.checker.built_ins), ..Namespace::default() });
        for name in ALWAYS_LOADED {
            let Some(parsed) = loader.module(name) else { continue };
            self.checker.modules.prelude = Some(prelude.clone());
            let module =
                self.load(loader, parsed, true, Span::NOWHERE).inspect_err(|_| self.checker.modules.prelude = None)?;
            Arc::make_mut(&mut prelude).imports.push((Import::Module, module));
        }
        Ok(self.checker.modules.prelude.insert(prelude).clone())
    }

    /// What a file imports, in the order in which the imports hide each other.
    pub(crate) fn imports(
        &mut self,
        loader: &mut dyn Loader,
        file: &ast::File,
    ) -> Checked<Vec<(Import, Arc<Namespace>)>> {
        let direct = self.each(&file.items, |this, item| match &item.kind {
            ItemKind::ImportFile(path) => {
                let parsed = loader.file(path);
                this.load(loader, parsed, false, path.span).map(|names| Some((Import::File, names)))
            }
            ItemKind::ImportModule(name) => match loader.module(&name.text) {
                Some(parsed) => this.load(loader, parsed, true, name.span).map(|names| Some((Import::Module, names))),
                None => {
                    let error = Diagnostic::error(format!("the library has no module `{}`", name.text)).at(name.span);
                    let error = error.suggest(&name.text, loader.modules().iter().map(String::as_str));
                    this.fail(error.note(format!("a file is imported by its path: `import \"{}.game\"`", name.text)))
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
        loader: &mut dyn Loader,
        parsed: Result<Arc<ast::File>, Vec<Diagnostic>>,
        is_library: bool,
        span: Span,
    ) -> Checked<Arc<Namespace>> {
        let file = parsed.map_err(|errors| {
            self.errors.extend(errors);
            crate::elaborate::Stop::Reported
        })?;
        let address = Arc::as_ptr(&file) as usize;
        match self.checker.modules.loaded.get(&address) {
            Some((_, Some(names))) => return Ok(names.clone()),
            Some((_, None)) => {
                return self.advise(span, "the imports go round in a circle", "move what both files need into a third");
            }
            None => self.checker.modules.loaded.insert(address, (file.clone(), None)),
        };
        let errors = self.errors.len();
        let names = match is_library {
            true => self.declarations(loader, &Environment::default(), &file, true).map(|declared| declared.names),
            false => self
                .script(loader, &Environment::default(), &file, LoadMode::Declarations)
                .map(|it| it.environment.scope.namespace),
        };
        match &names {
            Ok(names) if self.errors.len() == errors => {
                self.checker.modules.loaded.insert(address, (file, Some(names.clone())))
            }
            _ => self.checker.modules.loaded.remove(&address),
        };
        names
    }
}
