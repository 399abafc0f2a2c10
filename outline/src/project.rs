//! A text with all that it imports, in which names are looked up in the checker's order.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ludex_check::built_ins::BuiltIns;
use ludex_grammar::token::{Kind, Token};

use crate::meaning::Meaning;
use crate::outline::{Home, Outline, Sort, Symbol, SymbolScope};
use crate::{reference, words};

pub struct Project {
    built_ins: &'static BuiltIns,
    /// The text itself comes first.
    outlines: Vec<Arc<Outline>>,
    /// For each outline, where each of its imports leads.
    imports: Vec<Vec<Option<usize>>>,
}

/// A game, with the number of its outline.
type GameSymbol<'a> = (usize, &'a Symbol);

impl Project {
    /// `read` gives the text of a file, and a path that is the same however the file is named.
    pub fn new(
        outline: Arc<Outline>,
        built_ins: &'static BuiltIns,
        read: &mut dyn FnMut(&Path) -> Option<(PathBuf, String)>,
    ) -> Project {
        let mut project = Project { built_ins, outlines: vec![outline], imports: Vec::new() };
        while let Some(importer) = project.outlines.get(project.imports.len()).cloned() {
            let targets = importer.imports.iter().map(|(home, _)| project.load(home, read)).collect();
            project.imports.push(targets);
        }
        project
    }

    fn load(&mut self, home: &Home, read: &mut dyn FnMut(&Path) -> Option<(PathBuf, String)>) -> Option<usize> {
        let (home, text) = match home {
            Home::File(path) => read(path).map(|(path, text)| (Home::File(path), text))?,
            Home::Module(name) => (home.clone(), ludex_stdlib::source(name)?.to_owned()),
        };
        self.outlines.iter().position(|known| known.home == home).or_else(|| {
            self.outlines.push(Arc::new(Outline::new(home, text)));
            Some(self.outlines.len() - 1)
        })
    }

    pub fn outline(&self) -> &Outline {
        &self.outlines[0]
    }

    /// The place of the import through which the text depends on another.
    pub fn import_of(&self, home: &Home) -> Option<Range<usize>> {
        let leads_there = |first| self.reached(first).iter().any(|file| self.outlines[*file].home == *home);
        let mut imports = self.outline().imports.iter().zip(&self.imports[0]);
        imports.find(|(_, target)| target.is_some_and(leads_there)).map(|((_, place), _)| place.clone())
    }

    /// An outline and all that it imports, the nearer first, and files before modules.
    fn reached(&self, first: usize) -> Vec<usize> {
        let mut reached = vec![first];
        let mut next = 0;
        while let Some(&file) = reached.get(next) {
            let mut targets: Vec<_> = self.imports[file].iter().flatten().copied().collect();
            targets.sort_by_key(|target| matches!(self.outlines[*target].home, Home::Module(_)));
            for target in targets {
                reached.extend((!reached.contains(&target)).then_some(target));
            }
            next += 1;
        }
        reached
    }

    fn top_level(&self, file: usize) -> impl Iterator<Item = (usize, &Symbol)> {
        self.reached(file).into_iter().flat_map(|file| self.outlines[file].top_level().map(move |it| (file, it)))
    }

    /// The games that some text names, also by way of constants, definitions and `extends`.
    fn games_in(&self, file: usize, text: Range<usize>) -> Vec<GameSymbol<'_>> {
        let mut pending = vec![(file, text)];
        let mut seen = Vec::<GameSymbol>::new();
        while let Some((file, text)) = pending.pop() {
            let outline = &self.outlines[file];
            for token in outline.tokens_in(&text).iter().filter(|token| token.kind == Kind::Name) {
                let name = outline.name(token);
                let Some((home, symbol)) = self.top_level(file).find(|(_, it)| *it.name == name) else { continue };
                if !seen.iter().any(|(_, known)| std::ptr::eq(*known, symbol)) {
                    seen.push((home, symbol));
                    let made_from = if symbol.sort.is_game() { self.base(home, symbol) } else { Some(symbol) };
                    pending.extend(made_from.map(|it| (home, it.place.end..it.extent.end)));
                }
            }
        }
        seen.retain(|(_, symbol)| symbol.sort.is_game());
        seen
    }

    fn base<'a>(&'a self, file: usize, game: &'a Symbol) -> Option<&'a Symbol> {
        self.outlines[file].members(game).find(|it| it.sort == Sort::Parameter && &*it.name == "extends")
    }

    /// The members of games, each game's moves after its other names.
    fn members<'a>(&'a self, games: Vec<GameSymbol<'a>>) -> Vec<Meaning<'a>> {
        let of_game = |(file, game): GameSymbol<'a>| {
            let outline = &*self.outlines[file];
            let mut members: Vec<_> = outline.members(game).collect();
            members.sort_by_key(|member| member.sort.is_step());
            members.into_iter().map(move |member| Meaning::Declared(outline, member))
        };
        games.into_iter().flat_map(of_game).collect()
    }

    /// All that a name could mean at an offset. Of those that share a name, the first hides the others.
    pub(crate) fn scope(&self, offset: usize) -> Vec<Meaning<'_>> {
        let outline = self.outline();
        let own = |symbol| Meaning::Declared(outline, symbol);
        // A line that does not parse may be meant to continue the code before it.
        let broken = outline.broken.iter().find(|stretch| stretch.start <= offset && offset <= stretch.end);
        let earliest = broken.and_then(|it| outline.token_before(it.start)).map_or(offset, |it| it.span.bytes().end);
        let reaches =
            |it: &&Symbol| matches!(&it.scope, SymbolScope::Local(to) if to.start <= offset && earliest <= to.end);
        let mut scope: Vec<_> = outline.symbols.iter().rev().filter(reaches).map(own).collect();
        let earlier = || outline.top_level().rev().filter(|symbol| symbol.place.start <= offset);
        let mut last = Vec::new();
        if let Some(game) = outline.top_level().find(|it| it.sort.is_game() && it.extent.contains(&offset)) {
            let bases = self.base(0, game).map(|base| self.games_in(0, base.extent.clone())).unwrap_or_default();
            let members = self.members([vec![(0, game)], bases].concat());
            // Rules cannot name moves, so within a game these hide nothing.
            let (steps, others): (Vec<_>, _) = members.into_iter().partition(|it| it.sort().is_some_and(Sort::is_step));
            scope.extend(others);
            last = steps;
        } else {
            if let Some((used, _)) = outline.items.iter().rfind(|(item, is_use)| *is_use && item.end < offset) {
                let is_late = |it: &&Symbol| used.end <= it.extent.start && it.extent.end < offset;
                scope.extend(earlier().filter(is_late).map(own));
                scope.extend(self.members(self.games_in(0, used.clone())));
            }
            // The formula in `evaluation(M, f)` uses the names of `M`.
            if let Some((item, _)) = outline.items.iter().find(|(item, _)| item.start <= offset && offset <= item.end) {
                last = self.members(self.games_in(0, item.clone()));
            }
        }
        scope.extend(earlier().map(own));
        scope.extend(self.top_level(0).map(|(file, symbol)| Meaning::Declared(&self.outlines[file], symbol)));
        scope.extend(reference::always_loaded().chain(self.built_ins.entries().map(Meaning::BuiltIn)).chain(last));
        scope
    }

    /// What may follow the dot that starts at an offset.
    pub(crate) fn after_dot(&self, dot: usize) -> Vec<Meaning<'_>> {
        let outline = self.outline();
        if outline.token_before(dot).is_some_and(|token| outline.written(token) == "std") {
            let modules = self.outlines.iter().filter(|it| matches!(it.home, Home::Module(_)));
            let imported = modules.flat_map(|module| module.top_level().map(|it| Meaning::Declared(module, it)));
            return imported
                .chain(reference::always_loaded())
                .chain(self.built_ins.entries().map(Meaning::BuiltIn))
                .collect();
        }
        if let Some(operand) = self.operand_before(dot) {
            return self.members(self.games_in(0, operand));
        }
        let fields = self.outlines.iter().flat_map(|outline| {
            outline.symbols.iter().filter(|it| it.scope == SymbolScope::Field).map(|it| Meaning::Declared(outline, it))
        });
        let steps = self.scope(dot).into_iter().filter(|it| it.sort().is_some_and(Sort::is_step) || it.name() == "any");
        let results = || self.built_ins.fields().map(Meaning::Result);
        let follows_call = outline.token_before(dot).is_some_and(|token| outline.written(token) == ")");
        results().filter(|_| follows_call).chain(fields).chain(steps).chain(results()).collect()
    }

    /// If `left` or `right` stands before a dot, the text of that operand of the game in use, as in `sequence(G, H)`.
    fn operand_before(&self, dot: usize) -> Option<Range<usize>> {
        let outline = self.outline();
        let word = outline.token_before(dot)?;
        let side = ["left", "right"].iter().position(|side| *side == outline.written(word))?;
        let start = word.span.bytes().start;
        let whole = match outline.token_before(start).filter(|before| before.kind == Kind::Dot) {
            Some(outer) => self.operand_before(outer.span.bytes().start)?,
            None if self.scope(start).iter().any(|meaning| meaning.name() == outline.written(word)) => return None,
            None => outline.items.iter().rfind(|(item, is_use)| *is_use && item.end < dot)?.0.clone(),
        };
        let (mut depth, mut bounds) = (0, Vec::new());
        for token in outline.tokens_in(&whole) {
            depth += i32::from(matches!(token.kind, Kind::Open(_)));
            if depth == 1 && matches!(token.kind, Kind::Open(_) | Kind::Comma | Kind::Close(_)) {
                bounds.push(token.span.bytes());
            }
            depth -= i32::from(matches!(token.kind, Kind::Close(_)));
        }
        let arguments = bounds.windows(2).map(|pair| pair[0].end..pair[1].start);
        let games: Vec<_> = arguments.filter(|argument| !self.games_in(0, argument.clone()).is_empty()).collect();
        // An operation that has a name of its own is not taken apart, and offers the names of both its games.
        Some(if games.len() == 2 { games[side].clone() } else { whole })
    }

    /// The word at an offset, or just before it, and what it means.
    pub fn meaning_at(&self, offset: usize) -> Option<(Range<usize>, Option<Meaning<'_>>)> {
        let outline = self.outline();
        let mut imports = outline.imports.iter().zip(&self.imports[0]);
        if let Some(((_, place), target)) = imports.find(|((_, it), _)| it.start <= offset && offset <= it.end) {
            return Some((place.clone(), target.map(|target| Meaning::Source(&self.outlines[target]))));
        }
        let is_word = |token: &&Token| {
            token.span.bytes().end >= offset
                && (token.kind == Kind::Name || outline.written(token).starts_with(char::is_alphabetic))
        };
        let token = outline.tokens_in(&(0..offset + 1)).iter().rev().take(2).find(is_word)?;
        Some((token.span.bytes(), self.meaning_of(token)))
    }

    fn meaning_of(&self, token: &Token) -> Option<Meaning<'_>> {
        let outline = self.outline();
        let start = token.span.bytes().start;
        let name = outline.name(token);
        let is_named = |meaning: &Meaning| meaning.name() == name;
        let keyword = words::KEYWORDS.iter().map(Meaning::Keyword).find(is_named);
        if let Some(symbol) = outline.declared_at(start) {
            return Some(Meaning::Declared(outline, symbol));
        }
        if token.kind != Kind::Name {
            return keyword;
        }
        if let Some((_, callee)) = outline.labels.iter().find(|(label, _)| *label == start) {
            return match self.meaning_of(outline.token_before(*callee)?)? {
                Meaning::Declared(home, callee) => {
                    let is_own = |it: &&Symbol| it.owner.is_some_and(|owner| home.symbols[owner].place == callee.place);
                    home.symbols.iter().filter(is_own).map(|it| Meaning::Declared(home, it)).find(is_named)
                }
                other => Some(other),
            };
        }
        let mut candidates = match outline.token_before(start) {
            Some(dot) if dot.kind == Kind::Dot => self.after_dot(dot.span.bytes().start),
            Some(at) if at.kind == Kind::At => return None,
            _ => self.scope(start),
        };
        candidates.retain(is_named);
        let first = candidates.first().copied();
        let is_local = matches!(first, Some(Meaning::Declared(_, Symbol { scope: SymbolScope::Local(_), .. })));
        let is_called = outline.text[token.span.bytes().end..].starts_with('(');
        let is_value = first.and_then(Meaning::sort).is_some_and(|it| matches!(it, Sort::Variable | Sort::Parameter));
        let wants_step = outline.steps.contains(&start) && !is_local || is_called && is_value && !is_local;
        let step = candidates.iter().copied().find(|it| wants_step && it.sort().is_some_and(Sort::is_step));
        step.or(first).or(keyword)
    }
}
