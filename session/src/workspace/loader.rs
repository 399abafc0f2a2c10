//! Reads and parses sources and their imports, each once.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ludex_check::Instance;
use ludex_diagnostic::{Diagnostic, FileId, Kind, Span};
use ludex_formats::pgsolver::{self, ParityFile};
use ludex_formats::{Export, Imported, gambit, spreadsheet};
use ludex_game::information::Tree;
use ludex_game::{Game, Limits};
use ludex_grammar::ast;
use ludex_grammar::token::Goal;
use rustc_hash::FxHashMap;

use crate::{Decoded, Files, Origin, Outcome, Source, Sources};

type Parsed = Result<Arc<ast::File>, Vec<Diagnostic>>;
type TableReader = fn(&str, FileId, &Limits) -> Result<Imported, Diagnostic>;

/// What a source turned out to hold.
pub(crate) enum Contents {
    Ludex(Arc<ast::File>),
    /// A tree or a matrix, from Gambit or a spreadsheet.
    Table(Arc<Instance>),
    Parity(ParityFile),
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
    pub files: Arc<dyn Files>,
    /// The lines of a piped REPL that came before the input in hand.
    pub lines_before: usize,
    warnings: Vec<Diagnostic>,
}

impl Loader {
    pub fn new(sources: Sources, limits: Limits) -> Loader {
        Loader {
            sources,
            limits,
            known: FxHashMap::default(),
            parsed: FxHashMap::default(),
            imports: FxHashMap::default(),
            files: Arc::new(()),
            lines_before: 0,
            warnings: Vec::new(),
        }
    }

    /// What was doubtful about the texts that were read since this was last called.
    pub fn take_warnings(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.warnings)
    }

    pub fn open(&mut self, origin: &Origin) -> Outcome<Contents> {
        let (file, source) = self.read(origin)?;
        if let Some(read) = table_reader(&source) {
            let imported = read(source.text(), file, &self.limits)?;
            self.warnings.extend(imported.warnings);
            return Ok(Contents::Table(Instance::of_table(&stem(&source), imported.table)));
        }
        if is_parity(&source) {
            let (game, warnings) = pgsolver::read(source.text(), file, &self.limits)?;
            self.warnings.extend(warnings);
            return Ok(Contents::Parity(game));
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
        let (file, source) = self.add_typed(name, without_shell_quotes(text));
        Ok(parse(file, source.text())?)
    }

    pub fn input(&mut self, text: &str) -> Outcome<Arc<ast::File>> {
        let (file, source) = self.add_typed("<input>", text);
        Ok(self.parse_as(file, &source, Goal::Input)?)
    }

    fn add_typed(&self, name: &str, text: &str) -> (FileId, Arc<Source>) {
        self.sources.add(Source::new(name.to_owned(), text.to_owned(), None).after_lines(self.lines_before))
    }

    /// The games and models of all that has been parsed.
    pub fn games(&self) -> impl Iterator<Item = &ast::Game> {
        let items = self.parsed.values().flatten().flat_map(|file| &file.items);
        items.filter_map(|item| if let ast::ItemKind::Game(game) = &item.kind { Some(&**game) } else { None })
    }

    /// The declaration or statement at the top of a file, or in a loop there, that holds this place.
    pub fn item_around(&self, span: Span) -> Option<&ast::Item> {
        let mut items = &self.parsed.get(&span.file)?.as_ref().ok()?.items;
        loop {
            let item = items.get(items.partition_point(|item| item.span.end <= span.start))?;
            match &item.kind {
                ast::ItemKind::For(repeated) if repeated.braces.start <= span.start => items = &repeated.body,
                _ => return Some(item),
            }
        }
    }

    /// A source that was read before keeps its number for as long as its text stays the same.
    pub fn read(&mut self, origin: &Origin) -> Result<(FileId, Arc<Source>), Diagnostic> {
        let (identity, path) = match origin {
            Origin::File(path) => (Some(Identity::File(self.files.real_path(path))), Some(path.clone())),
            Origin::Module(name) => (Some(Identity::Module(name.clone())), None),
            Origin::StandardInput | Origin::Text { .. } => (None, None),
        };
        let Decoded { text, remark } = origin.read(&*self.files, &self.limits)?;
        let known = identity.as_ref().and_then(|identity| self.known.get(identity));
        if let Some(unchanged) = known.filter(|(_, source)| source.text() == text) {
            return Ok(unchanged.clone());
        }
        let added = self.sources.add(Source::new(origin.name(), text, path));
        if let Some((remark, at)) = remark {
            let remark = remark.at(Span::new(added.0, at..added.1.text().ceil_char_boundary(at + 1)));
            if remark.kind != Kind::Warning {
                return Err(remark);
            }
            self.warnings.push(remark);
        }
        self.known.extend(identity.map(|identity| (identity, added.clone())));
        Ok(added)
    }

    fn parse(&mut self, file: FileId, source: &Source) -> Parsed {
        self.parsed.get(&file).cloned().unwrap_or_else(|| self.parse_as(file, source, Goal::File))
    }

    /// Another tool's file as the declaration of one game, which has the file's name.
    fn translate(&mut self, file: FileId, source: &Source, read: TableReader) -> ludex_game::Result<Parsed> {
        if let Some(known) = self.parsed.get(&file) {
            return Ok(known.clone());
        }
        let Imported { title, table, warnings } = read(source.text(), file, &self.limits)?;
        self.warnings.extend(warnings);
        let tree = &Tree::new(&table, table.start(), &self.limits)?;
        let labels = tree.sets().iter().map(|set| table.information_set_name(tree.state(set.first_node)[0] as u32));
        let set_names = &labels.map(|label| label.unwrap_or_default().to_owned()).collect::<Vec<_>>();
        let text = Export { title: &title, game: &table, tree, set_names }.to_source(&stem(source), &[]);
        let (translation, source) = self.sources.add(Source::new(format!("<{} as source>", source.name()), text, None));
        let parsed = self.parse(translation, &source);
        self.parsed.extend(parsed.is_ok().then(|| (file, parsed.clone())));
        Ok(parsed)
    }

    /// Parsing that a limit cuts short is not remembered, since the next attempt may get further.
    fn parse_as(&mut self, file: FileId, source: &Source, goal: Goal) -> Parsed {
        let must_stop = || self.limits.check().err().map(ludex_game::Error::into_diagnostic);
        let parsed = ludex_grammar::parse_until(file, source.text(), goal, &must_stop).map(Arc::new);
        if parsed.is_ok() || must_stop().is_none() {
            self.parsed.insert(file, parsed.clone());
        }
        parsed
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

fn stem(source: &Source) -> Cow<'_, str> {
    source.path().and_then(Path::file_stem).map_or("game".into(), |stem| stem.to_string_lossy())
}

fn has_extension(source: &Source, wanted: &str) -> bool {
    Path::new(source.name()).extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

fn table_reader(source: &Source) -> Option<TableReader> {
    if has_extension(source, "efg") || has_extension(source, "nfg") || gambit::recognises(source.text()) {
        return Some(gambit::read);
    }
    (has_extension(source, "csv") || has_extension(source, "tsv")).then_some(spreadsheet::read)
}

fn is_parity(source: &Source) -> bool {
    has_extension(source, "pg") || pgsolver::recognises(source.text())
}

/// No shell removes the curly quotes of a pasted command, and Windows leaves single ones too.
fn without_shell_quotes(text: &str) -> &str {
    let inner = text.trim().strip_prefix(['\'', '‘', '’', '“']);
    inner.and_then(|inner| inner.strip_suffix(['\'', '’', '”'])).unwrap_or(text)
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
        if let Some(read) = table_reader(&source) {
            return self.translate(file, &source, read).map_err(|error| vec![error.into_diagnostic()])?;
        }
        if is_parity(&source) {
            let error = Diagnostic::error("a parity game cannot be imported").at(path.span);
            return Err(vec![error.note("`ludex convert` writes this file as a .game file")]);
        }
        if let Some(chain) = self.chain_of_imports(file, path.span.file) {
            let names = chain.iter().chain([&file]).filter_map(|file| Some(self.sources.get(*file)?.name().to_owned()));
            let error = Diagnostic::error("these files import each other in a circle").at(path.span);
            return Err(vec![error.note(names.collect::<Vec<_>>().join(" imports "))]);
        }
        self.imports.entry(path.span.file).or_default().push(file);
        self.parse(file, &source)
    }
}
