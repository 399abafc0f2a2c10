//! Looks names up: first the local ones, then the game's, the file's, the library's and the built-in ones.

use std::sync::Arc;

use ludex_diagnostic::{Diagnostic, Span};
use ludex_grammar::ast;
use ludex_ir::{Expr, Type};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Entry, MoveName, Namespace, habits};
use crate::built_ins::{BuiltIn, BuiltIns};
use crate::games::SharedName;

/// The built-ins that came after the first release. A move with such a name keeps its meaning inside its game.
const HIDDEN_BY_MOVES: &[&str] =
    &["argmax", "argmin", "ceil", "exp", "floor", "log", "mean", "pow", "product", "round", "sorted", "sqrt"];

/// What a name or an argument stands for.
#[derive(Clone)]
pub(crate) enum Binding {
    Value(Expr),
    /// A local `var`.
    Mutable(Expr),
    /// An argument that is evaluated at each position where it is used, as `f` is in `knows(p, f)`. It is the call of a
    /// function that was made from the argument.
    Delayed(Expr),
    Type(Type),
    Routine(Routine),
    Lambda(Lambda),
    Game(Arc<ast::Game>, Arc<Namespace>),
    Move(MoveName),
    BuiltIn(&'static BuiltIn),
    /// `left` or `right` in a game that is made of two others, with that game's names.
    Operand(Arc<Namespace>),
    /// A name that both of those games declare.
    Shared(Arc<SharedName>),
    /// A name of `atoms`, `agents` or `actions`, whose meaning depends on where it is used.
    Letter(ast::LetterKind),
    /// A name whose declaration had an error, so that its uses need none.
    Broken,
}

/// A `def`, `proc`, `program`, `strategy` or `random`.
#[derive(Clone)]
pub(crate) struct Routine {
    pub definition: Arc<ast::Definition>,
    pub home: Scope,
    pub is_coin: bool,
}

/// `x => e`, with the local names that it mentions.
#[derive(Clone)]
pub(crate) struct Lambda {
    pub source: Arc<(ast::Pattern, ast::Expr)>,
    pub home: Scope,
    pub captured: Vec<(ast::Name, Binding)>,
}

#[derive(Clone)]
pub(crate) struct Scope {
    locals: Option<Arc<LocalName>>,
    pub namespace: Arc<Namespace>,
    /// In a script, the names of the game in use.
    pub used: Option<Arc<Namespace>>,
}

struct LocalName {
    name: ast::Name,
    binding: Binding,
    rest: Option<Arc<LocalName>>,
    /// How many names were bound before this one.
    depth: usize,
    shortcut: Option<Box<Shortcut>>,
}

/// An index of the names bound before a local name: as many as the greatest power of two that divides its depth. A
/// script may bind thousands of names, and these let a search skip them in logarithmic time.
struct Shortcut {
    links: FxHashMap<Arc<str>, Arc<LocalName>>,
    beyond: Option<Arc<LocalName>>,
}

impl Shortcut {
    const SHORTEST: usize = 32;

    fn over(first: &Arc<LocalName>, count: usize) -> Shortcut {
        let mut following = std::iter::successors(Some(first), |link| link.rest.as_ref());
        let mut links = FxHashMap::default();
        for link in following.by_ref().take(count) {
            links.entry(link.name.text.clone()).or_insert_with(|| link.clone());
        }
        Shortcut { links, beyond: following.next().cloned() }
    }
}

pub(crate) enum Found<'s> {
    Local(&'s ast::Name, &'s Binding),
    Declared(&'s Arc<Namespace>, &'s Arc<Entry>),
    Move(MoveName),
    BuiltIn(&'static BuiltIn),
    /// Two imports declare the name.
    Ambiguous(Span, Span),
}

impl Scope {
    pub fn of(namespace: &Arc<Namespace>) -> Scope {
        Scope { locals: None, namespace: namespace.clone(), used: None }
    }

    pub fn without_locals(&self) -> Scope {
        Scope { locals: None, ..self.clone() }
    }

    pub fn bind(&mut self, name: &ast::Name, binding: Binding) {
        let rest = self.locals.take();
        let depth = rest.as_ref().map_or(0, |link| link.depth + 1);
        let first = rest.as_ref().filter(|_| depth.is_multiple_of(Shortcut::SHORTEST));
        let shortcut = first.map(|first| Box::new(Shortcut::over(first, 1 << depth.trailing_zeros())));
        self.locals = Some(Arc::new(LocalName { name: name.clone(), binding, rest, depth, shortcut }));
    }

    /// The local names, innermost first.
    pub fn locals(&self) -> impl Iterator<Item = (&ast::Name, &Binding)> {
        std::iter::successors(self.locals.as_deref(), |link| link.rest.as_deref())
            .map(|link| (&link.name, &link.binding))
    }

    pub fn local(&self, wanted: &str) -> Option<(&ast::Name, &Binding)> {
        let mut link = self.locals.as_ref()?;
        while *link.name.text != *wanted {
            link = match &link.shortcut {
                Some(shortcut) => shortcut.links.get(wanted).or(shortcut.beyond.as_ref())?,
                None => link.rest.as_ref()?,
            };
        }
        Some((&link.name, &link.binding))
    }

    pub fn move_named(&self, name: &str) -> Option<MoveName> {
        self.used.as_ref().unwrap_or(&self.namespace).move_named(name)
    }

    /// Inside a game its moves are looked up last, since rules cannot name them. After `use` they come with the game's
    /// other names.
    pub fn find(&self, name: &str) -> Option<Found<'_>> {
        let in_use = || {
            let game = self.used.as_ref()?;
            declared(game, name).or_else(|| game.move_named(name).map(Found::Move))
        };
        (self.local(name).map(|(name, binding)| Found::Local(name, binding)))
            .or_else(in_use)
            .or_else(|| {
                self.namespace.outwards().find_map(|outer| declared(outer, name).or_else(|| imported(outer, name)))
            })
            .or_else(|| self.move_named(name).filter(|_| HIDDEN_BY_MOVES.contains(&name)).map(Found::Move))
            .or_else(|| self.built_in(name).map(Found::BuiltIn))
            .or_else(|| self.move_named(name).map(Found::Move))
            .or_else(|| self.used.as_ref().and_then(|game| Some(Found::Declared(game, game.side(name)?))))
    }

    fn built_ins(&self) -> Option<&'static BuiltIns> {
        self.namespace.outwards().find_map(|outer| outer.built_ins)
    }

    /// The built-in of this name, even if it is hidden.
    pub fn built_in(&self, name: &str) -> Option<&'static BuiltIn> {
        self.built_ins()?.find(name)
    }

    /// The meaning of `std.name`.
    pub fn find_standard(&self, name: &str) -> Option<Found<'_>> {
        let mut library = self.namespaces().filter(|namespace| namespace.is_library);
        library.find_map(|module| declared(module, name)).or_else(|| self.built_in(name).map(Found::BuiltIn))
    }

    fn namespaces(&self) -> impl Iterator<Item = &Arc<Namespace>> {
        let files = self.namespace.outwards();
        self.used.iter().chain(files.flat_map(|file| [file].into_iter().chain(file.imports.iter().map(|(_, it)| it))))
    }

    /// The letters that are declared here, oldest first. Of two with one name, the inner counts.
    pub fn letters(&self) -> Vec<(ast::LetterKind, Arc<str>)> {
        let mut seen = FxHashSet::default();
        let inner_first = self.namespaces().flat_map(|namespace| namespace.letters.iter().rev());
        let mut letters: Vec<_> = inner_first.filter(|(_, name)| seen.insert(name)).cloned().collect();
        letters.reverse();
        letters
    }

    /// Every name that can be used here, with repeats.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let declared = self.namespaces().flat_map(|namespace| {
            namespace.entries.keys().chain(namespace.summary.iter().flat_map(|summary| summary.moves.keys()))
        });
        let own = self.locals().map(|(name, _)| &name.text).chain(declared).map(|name| &**name);
        own.chain(self.built_ins().into_iter().flat_map(BuiltIns::entries).map(|built_in| built_in.name))
    }

    pub fn unknown(&self, name: &str, span: Span, also: &[Arc<str>]) -> Diagnostic {
        let candidates = self.names().chain(also.iter().map(|name| &**name));
        let error = Diagnostic::error(format!("unknown name `{name}`")).at(span);
        match habits::advice(name) {
            // A built-in name that merely looks like this one would mislead.
            Some(advice) => error.suggest(name, candidates.filter(|it| self.built_in(it).is_none())).note(advice),
            None => error.suggest(name, candidates),
        }
    }
}

fn declared<'s>(namespace: &'s Arc<Namespace>, name: &str) -> Option<Found<'s>> {
    namespace.entries.get(name).map(|entry| Found::Declared(namespace, entry))
}

fn imported<'s>(namespace: &'s Namespace, name: &str) -> Option<Found<'s>> {
    let mut holders = namespace.imports.iter().filter_map(|(rank, home)| Some((rank, home, home.entries.get(name)?)));
    let (rank, home, entry) = holders.next()?;
    Some(match holders.next() {
        Some((same, _, rival)) if same == rank => Found::Ambiguous(entry.span, rival.span),
        _ => Found::Declared(home, entry),
    })
}
