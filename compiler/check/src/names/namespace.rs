//! The names that a file or a game declares. Their meanings are worked out on demand, so any order will do.

use std::collections::hash_map;
use std::sync::{Arc, OnceLock};

use ludex_diagnostic::{Diagnostic, Span};
use ludex_game::constructed::Spellings;
use ludex_game::{Move, write_name};
use ludex_grammar::ast::{self, DefinitionKind};
use ludex_ir::{Enumeration, Rules, Type, Value, VariableId};
use rustc_hash::FxHashMap;

use super::Binding;
use crate::built_ins::BuiltIns;
use crate::code::constant;

#[derive(Clone, Default)]
pub(crate) struct Namespace {
    pub entries: FxHashMap<Arc<str>, Arc<Entry>>,
    /// In the order in which they hide each other.
    pub imports: Vec<(Import, Arc<Namespace>)>,
    pub parent: Option<Arc<Namespace>>,
    pub is_library: bool,
    /// Present in the outermost namespace.
    pub built_ins: Option<&'static BuiltIns>,
    /// Present for a game or model.
    pub summary: Option<GameSummary>,
    /// The entries that are letters, in order.
    pub letters: Vec<(ast::LetterKind, Arc<str>)>,
    /// Whether it is no one game, but stands for all models of its letters.
    pub is_all_models: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Import {
    File,
    Module,
    /// Imported by something that is imported.
    Indirect,
}

/// What the checker needs to know of a game in order to check rules and queries about it.
#[derive(Clone)]
pub(crate) struct GameSummary {
    /// The declaration of the type `player`.
    pub players: Arc<Entry>,
    /// Moves have names of their own, so that `move bet` can stand beside `var bet`.
    pub moves: FxHashMap<Arc<str>, MoveName>,
    /// Whether positions are values of variables, rather than nodes.
    pub has_state: bool,
    pub is_matrix: bool,
    /// Whether it was declared as a `model`, where nobody is on turn.
    pub is_model: bool,
    pub hides_information: bool,
    /// Whether it is a logic game, in which an endless play has a winner.
    pub has_referee: bool,
    /// Whether a `win` rule is a path formula. It is set before any query is checked.
    pub judges_plays: OnceLock<bool>,
    pub spelling: Option<SpelledMoves>,
    /// Set once the rules are checked, which is before any query is.
    pub rules: OnceLock<Arc<Rules>>,
    /// Each event's parameters, set with the rules.
    pub events: OnceLock<Vec<Vec<ludex_ir::Parameter>>>,
}

/// The names and types of a move's parameters.
pub(crate) type MoveParameters = Vec<(Arc<str>, Type)>;

/// The moves of a game that numbers them by how they are written.
#[derive(Clone, Default)]
pub(crate) struct SpelledMoves {
    pub spellings: Arc<Spellings>,
    /// The declarations of each name in the games that this one is made from.
    pub forms: FxHashMap<Arc<str>, Vec<MoveParameters>>,
    /// Whether any name of several words may be a move, as in logic games, whose moves only play can list.
    pub has_phrases: bool,
    /// Whether some moves say on which side of `parallel` they are made.
    pub has_boards: bool,
}

#[derive(Clone, Copy)]
pub enum MoveName {
    /// An index into the game's moves.
    Rule(usize),
    /// An index into the model's events.
    Event(usize),
    /// A branch of a tree, or a row or column of a matrix.
    Label(Move),
    /// A move of a game with a [`SpelledMoves`].
    Spelled,
}

pub(crate) struct Entry {
    pub name: Arc<str>,
    pub span: Span,
    pub doc: Option<Arc<str>>,
    /// What messages call it, such as "variable".
    pub kind: &'static str,
    pub declaration: Declaration,
    pub meaning: OnceLock<Binding>,
}

pub(crate) enum Declaration {
    /// The meaning is given when the entry is made, so there is nothing to check.
    Known,
    Definition(Arc<ast::Definition>),
    /// A `random` variable, as the definition of its bias.
    Coin(Arc<ast::Definition>),
    Game(Arc<ast::Game>),
    Constant(Arc<Constants>),
    Variable(VariableId, ast::Expr),
    Players(Vec<ast::Players>),
    /// One player or list of players, by its index in the `players` line.
    Player(usize),
}

/// A top-level `let`, which may name several parts of one value.
pub(crate) struct Constants {
    pub pattern: ast::Pattern,
    pub value: ast::Expr,
}

impl Entry {
    pub fn new(name: &ast::Name, kind: &'static str, declaration: Declaration) -> Entry {
        Entry { name: name.text.clone(), span: name.span, doc: None, kind, declaration, meaning: OnceLock::new() }
    }

    pub fn known(name: &ast::Name, kind: &'static str, meaning: Binding) -> Entry {
        Entry { meaning: OnceLock::from(meaning), ..Entry::new(name, kind, Declaration::Known) }
    }

    pub fn documented(self, doc: &Option<Arc<str>>) -> Entry {
        Entry { doc: doc.clone(), ..self }
    }

    /// The entry of a definition, and after an enumeration's those of its members.
    pub fn of_definition(definition: &Arc<ast::Definition>, doc: &Option<Arc<str>>) -> Vec<Entry> {
        let kind = match &definition.kind {
            DefinitionKind::Def(_) if definition.parameters.is_some() => "function",
            DefinitionKind::Def(_) => "definition",
            DefinitionKind::Type(_) => "type",
            DefinitionKind::Record => "record",
            DefinitionKind::Proc(_) => "procedure",
            DefinitionKind::Program(_) => "program",
            DefinitionKind::Strategy { .. } => "strategy",
            DefinitionKind::Automaton { .. } => "automaton",
            DefinitionKind::Enum(members) => return Entry::of_enumeration(&definition.name, members, doc),
        };
        vec![Entry::new(&definition.name, kind, Declaration::Definition(definition.clone())).documented(doc)]
    }

    fn of_enumeration(name: &ast::Name, members: &[ast::Name], doc: &Option<Arc<str>>) -> Vec<Entry> {
        let written = members.iter().map(|member| write_name(&member.text).into_owned()).collect();
        let ty = Type::Enum(Arc::new(Enumeration { name: name.text.clone(), members: written }));
        let members = members.iter().zip(0..).map(|(member, index)| {
            Entry::known(member, "enumeration member", Binding::Value(constant(Value::Int(index), &ty, member.span)))
        });
        let whole = Entry::known(name, "enumeration", Binding::Type(ty.clone())).documented(doc);
        std::iter::once(whole).chain(members).collect()
    }
}

impl Namespace {
    /// Adds an entry, unless its name is taken.
    pub fn declare(&mut self, entry: Entry) -> Result<(), Diagnostic> {
        match self.entries.entry(entry.name.clone()) {
            hash_map::Entry::Occupied(earlier) => Err(defined_twice(&entry.name, entry.span, earlier.get().span)),
            hash_map::Entry::Vacant(free) => {
                if let Some(Binding::Letter(kind)) = entry.meaning.get() {
                    self.letters.push((*kind, entry.name.clone()));
                }
                free.insert(Arc::new(entry));
                Ok(())
            }
        }
    }

    /// This namespace and those around it.
    pub fn outwards(self: &Arc<Namespace>) -> impl Iterator<Item = &Arc<Namespace>> {
        std::iter::successors(Some(self), |namespace| namespace.parent.as_ref())
    }

    pub fn move_named(&self, name: &str) -> Option<MoveName> {
        let summary = self.summary.as_ref()?;
        let is_phrase = || summary.spelling.as_ref().is_some_and(|spelling| spelling.has_phrases) && name.contains(' ');
        summary.moves.get(name).copied().or_else(|| is_phrase().then_some(MoveName::Spelled))
    }
}

pub(crate) fn defined_twice(name: &str, here: Span, earlier: Span) -> Diagnostic {
    Diagnostic::error(format!("`{name}` is declared twice")).label(here, "again here").label(earlier, "first here")
}
