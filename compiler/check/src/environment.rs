//! The names that a script has at one point. It is never changed in place, so a copy is a snapshot.

use std::sync::Arc;

use ludex_diagnostic::Span;
use ludex_grammar::ast;
use rustc_hash::FxHashSet;

use crate::Instance;
use crate::elaborate::{Role, Setting};
use crate::names::{Binding, Declaration, Entry, Found, Namespace, Scope};

#[derive(Clone)]
pub struct Environment {
    /// Its local names are those that statements have bound since the last `use`.
    pub(crate) scope: Scope,
    /// Those of the local names that are still known after the next `use`.
    pub(crate) lasting: Scope,
    pub(crate) game: Option<Arc<Instance>>,
    pub(crate) last_game: Option<(Arc<ast::Game>, Arc<Namespace>)>,
}

/// What a name is, for help and for editors.
pub struct NameDescription {
    pub kind: &'static str,
    pub doc: Option<Arc<str>>,
    /// Where it is declared.
    pub span: Span,
}

impl Default for Environment {
    fn default() -> Environment {
        let scope = Scope::of(&Arc::default());
        Environment { lasting: scope.clone(), scope, game: None, last_game: None }
    }
}

/// What messages call a name that was defined after one `use`, and has outlived the next.
const LASTING: &str = "definition";

/// Whether an entry is such a name, which a later definition replaces for good.
pub(crate) fn outlived_a_use(entry: &Entry) -> bool {
    matches!(entry.declaration, Declaration::Known) && entry.kind == LASTING
}

impl Environment {
    /// The environment after `use`.
    pub fn using(&self, game: Arc<Instance>) -> Environment {
        let mut namespace = self.scope.namespace.clone();
        if self.lasting.locals().next().is_some() {
            let mut layer = Namespace { parent: Some(namespace), ..Namespace::default() };
            let mut seen = FxHashSet::default();
            let latest = self.lasting.locals().filter(|(name, _)| seen.insert(&name.text));
            let kept = latest.filter(|(_, binding)| !matches!(binding, Binding::Broken));
            layer
                .entries
                .extend(kept.map(|(name, it)| (name.text.clone(), Arc::new(Entry::known(name, LASTING, it.clone())))));
            namespace = Arc::new(layer);
        }
        let lasting = Scope::of(&namespace);
        let mut scope = lasting.clone();
        scope.used = Some(game.names.clone());
        Environment { scope, lasting, game: Some(game), last_game: self.last_game.clone() }
    }

    /// The game in use.
    pub fn game(&self) -> Option<&Arc<Instance>> {
        self.game.as_ref()
    }

    /// The declaration that came last, of a game or a model.
    pub fn last_game(&self) -> Option<&ast::Game> {
        self.last_game.as_ref().map(|(game, _)| &**game)
    }

    /// The declaration of the game or model that a name stands for, if it does.
    pub fn game_named(&self, name: &str) -> Option<&ast::Game> {
        let Found::Declared(_, entry) = self.scope.find(name)? else { return None };
        if let Declaration::Game(game) = &entry.declaration { Some(game) } else { None }
    }

    pub fn describe(&self, name: &str) -> Option<NameDescription> {
        let (kind, doc, span) = match self.scope.find(name)? {
            Found::Local(name, _) => ("definition", None, name.span),
            Found::Declared(_, entry) => (entry.kind, entry.doc.clone(), entry.span),
            Found::Move(_) => ("move", None, Span::NOWHERE),
            Found::BuiltIn(built_in) => ("built-in", Some(built_in.doc.into()), Span::NOWHERE),
            Found::Ambiguous(first, _) => ("ambiguous import", None, first),
        };
        Some(NameDescription { kind, doc, span })
    }

    pub(crate) fn setting(&self) -> Setting {
        let game = self.scope.used.clone().or_else(|| crate::games::all_models_if_lettered(&self.scope));
        Setting::new(game.as_ref(), Role::Query)
    }
}
