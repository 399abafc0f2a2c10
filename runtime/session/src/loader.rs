//! Reads and parses sources and their imports, each once.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ludex_check::Instance;
use ludex_diagnostic::{Diagnostic, FileId, Span};
use ludex_formats::gambit;
use ludex_formats::pgsolver::{self, ParityFile};
use ludex_game::Limits;
use ludex_grammar::ast;
use rustc_hash::FxHashMap;

use crate::{Origin, Outcome, Source, Sources, real_path};

type Parsed = Result<Arc<ast::File>, Vec<Diagnostic>>;

/// What a source turned out to hold.
pub(crate) enum Contents {
    Ludex(Arc<ast::File>),
    /// A game in another tool's format, and the warnings from reading it.
    Foreign(Arc<Instance>, Vec<Diagnostic>),
    Parity(ParityFile, Vec<Diagnostic>),
}

/// The same for every way of naming one source.
#[derive(PartialEq, Eq, Hash)]
enum Identity {
    File(PathBuf),
    Module(String),
}

pub(crate) struct Loader {
    sources: Sources,
    limits: Limits,
    known: FxHashMap<Identity, (FileId, Arc<Source>)>,
    parsed: FxHashMap<FileId, Parsed>,
    imports: FxHashMap<FileId, Vec<FileId>>,
    /// Texts that an editor has not saved, by their real paths.
    pub substitutes: FxHashMap<PathBuf, String>,
}

impl Loader {
    pub fn new(sources: Sources, limits: Limits) -> Loader {
        let (known, parsed, imports, substitutes) = Default::default();
        Loader { sources, limits, known, parsed, imports, substitutes }
    }

    pub fn open(&mut self, origin: &Origin) -> Outcome<Contents> {
        let (file, source) = self.read(origin)?;
        let extension = source.path().and_then(Path::extension).map(|extension| extension.to_ascii_lowercase());
        let has_extension = |wanted: &str| extension.as_ref().is_some_and(|extension| extension == wanted);
        if has_extension("efg") || has_extension("nfg") || gambit::recognises(source.text()) {
            let imported = gambit::read(source.text(), file)?;
            let name = source.path().and_then(Path::file_stem).map_or("game".into(), |stem| stem.to_string_lossy());
            return Ok(Contents::Foreign(Instance::of_table(&name, imported.table), imported.warnings));
        }
        if has_extension("pg") || pgsolver::recognises(source.text()) {
            return Ok(pgsolver::read(source.text(), file).map(|(game, warnings)| Contents::Parity(game, warnings))?);
        }
        Ok(Contents::Ludex(self.parse(file, &source)?))
    }

    /// Parses text that is no file, such as a flag's value.
    pub fn snippet<T>(
        &self,
        name: &str,
        text: &str,
        parse: fn(FileId, &str) -> Result<T, Vec<Diagnostic>>,
    ) -> Outcome<T> {
        let (file, source) = self.sources.add(name.to_owned(), text.to_owned(), None);
        Ok(parse(file, source.text())?)
    }

    pub fn input(&mut self, text: &str) -> Outcome<Arc<ast::File>> {
        let (file, source) = self.sources.add("<input>".to_owned(), text.to_owned(), None);
        let parsed = ludex_grammar::parse_input(file, source.text()).map(Arc::new);
        self.parsed.insert(file, parsed.clone());
        Ok(parsed?)
    }

    /// The declaration or statement at the top of a file that holds this place.
    pub fn item_around(&self, span: Span) -> Option<&ast::Item> {
        let items = &self.parsed.get(&span.file)?.as_ref().ok()?.items;
        items.get(items.partition_point(|item| item.span.end <= span.start))
    }

    /// A source that was read before keeps its number for as long as its text stays the same.
    pub fn read(&mut self, origin: &Origin) -> Result<(FileId, Arc<Source>), Diagnostic> {
        let (identity, path) = match origin {
            Origin::File(path) => (Some(Identity::File(real_path(path))), Some(path.clone())),
            Origin::Module(name) => (Some(Identity::Module(name.clone())), None),
            Origin::StandardInput | Origin::Text { .. } => (None, None),
        };
        let text = match &identity {
            Some(Identity::File(path)) if let Some(text) = self.substitutes.get(path) => text.clone(),
            _ => origin.read(&self.sources, &self.limits)?,
        };
        let known = identity.as_ref().and_then(|identity| self.known.get(identity));
        if let Some(unchanged) = known.filter(|(_, source)| source.text() == text) {
            return Ok(unchanged.clone());
        }
        let added = self.sources.add(origin.name(), text, path);
        self.known.extend(identity.map(|identity| (identity, added.clone())));
        Ok(added)
    }

    fn parse(&mut self, file: FileId, source: &Source) -> Parsed {
        self.parsed.entry(file).or_insert_with(|| ludex_grammar::parse_file(file, source.text()).map(Arc::new)).clone()
    }

    /// The files through which `from` imports `to`, both included.
    fn chain_of_imports(&self, from: FileId, to: FileId) -> Option<Vec<FileId>> {
        let mut importers = FxHashMap::from_iter([(from, None)]);
        let mut pending = vec![from];
        while let Some(file) = pending.pop() {
            for &imported in self.imports.get(&file).into_iter().flatten() {
                importers.entry(imported).or_insert_with(|| {
                    pending.push(imported);
                    Some(file)
                });
            }
        }
        importers.contains_key(&to).then(|| {
            let mut chain: Vec<_> = std::iter::successors(Some(to), |file| importers[file]).collect();
            chain.reverse();
            chain
        })
    }
}

impl ludex_check::Loader for Loader {
    fn module(&mut self, name: &str) -> Option<Parsed> {
        let (file, source) = ludex_stdlib::source(name).and_then(|_| self.read(&Origin::Module(name.into())).ok())?;
        Some(self.parse(file, &source))
    }

    fn modules(&self) -> Vec<String> {
        ludex_stdlib::names().map(str::to_owned).collect()
    }

    fn file(&mut self, path: &ast::Name) -> Parsed {
        let importer = self.sources.get(path.span.file);
        let folder = importer.as_ref().and_then(|importer| importer.path()?.parent()).unwrap_or(Path::new(""));
        let (file, source) =
            self.read(&Origin::File(folder.join(&*path.text))).map_err(|error| vec![error.at(path.span)])?;
        if let Some(chain) = self.chain_of_imports(file, path.span.file) {
            let names = chain.iter().chain([&file]).filter_map(|file| Some(self.sources.get(*file)?.name().to_owned()));
            let error = Diagnostic::error("these files import each other in a circle").at(path.span);
            return Err(vec![error.note(names.collect::<Vec<_>>().join(" imports "))]);
        }
        self.imports.entry(path.span.file).or_default().push(file);
        self.parse(file, &source)
    }
}
