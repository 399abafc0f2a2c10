//! The table of built-in names. Each has one entry, which holds its signature, its documentation and what it does.
//!
//! The checker's own entries are in this folder: `types`, `functions` on values and `numbers`, the `primitives` that
//! rules or the checker itself must understand, and the `makers` of games. Every other query is a [`QueryEntry`] of the
//! crate that evaluates it, and is added with [`BuiltIns::with_queries`].

mod elsewhere;
mod functions;
mod makers;
mod numbers;
pub mod parameters;
mod primitives;
mod queries;
mod types;
mod validity;

use std::any::Any;

pub(crate) use elsewhere::belongs_to_a_game;
use ludex_diagnostic::{Diagnostic, Span};
use ludex_game::Limits;
use ludex_grammar::ast;
use ludex_ir::{Expr, StatementKind, Type};
use makers::MakerCall;
use parameters::{Parameter, Takes};
use queries::QuerySignature;
pub use queries::{COUNT, CallTypes, FRACTION, Gives, PAYOFFS, QueryEntry, TRUTH};
use rustc_hash::FxHashMap;

use crate::elaborate::{Actual, Checked, Elaborator, Formal};
use crate::names::{Binding, Scope};
use crate::quote::Quote;

#[derive(Clone, Copy)]
pub struct BuiltIn {
    pub name: &'static str,
    pub parameters: &'static [Parameter],
    pub doc: &'static str,
    /// The heading under which the reference lists it.
    pub topic: &'static str,
    /// How it is written, where that does not follow from its name and parameters.
    example: Option<&'static str>,
    pub(crate) kind: Kind,
}

/// How a built-in is used, with the function that checks a use of it.
#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Type(fn(&mut Elaborator, Span) -> Checked<Type>),
    /// A word that has a meaning only inside a longer form, such as `array`.
    Word,
    /// One of the words that a parameter takes, such as `pessimistic`.
    Choice {
        callee: &'static str,
        parameter: &'static str,
    },
    Function(CheckCall),
    /// A function of a domain. A comprehension is passed to it unevaluated, since it may need only some elements.
    Fold(CheckCall),
    Statement(fn(&mut Elaborator, &[ast::Argument], Span, &Scope) -> Checked<StatementKind>),
    /// A query that needs more of the checker than a signature.
    Primitive(CheckCall),
    /// A query that another crate evaluates.
    Query(QuerySignature, &'static (dyn Any + Sync)),
    /// A call that reads its arguments among names of its own choosing, as most that make a game do.
    Maker(fn(&mut Elaborator, &MakerCall) -> Checked<Expr>),
}

type CheckCall = fn(&mut Elaborator, Call) -> Checked<Expr>;

/// A call of a built-in, with its arguments in the order in which they were written.
pub(crate) struct Call<'s> {
    pub built_in: &'static BuiltIn,
    pub actuals: Vec<Actual<'s>>,
    pub span: Span,
}

const fn entry(name: &'static str, parameters: &'static [Parameter], kind: Kind, doc: &'static str) -> BuiltIn {
    BuiltIn { name, parameters, doc, topic: "", example: None, kind }
}

impl BuiltIn {
    const fn written(self, example: &'static str) -> BuiltIn {
        BuiltIn { example: Some(example), ..self }
    }

    /// How it is written, such as `solve(ties = pessimistic)`.
    pub fn usage(&self) -> String {
        let parameters: Vec<_> = self.parameters.iter().map(Parameter::usage).collect();
        match self.example {
            Some(example) => example.to_owned(),
            None if parameters.is_empty() => self.name.to_owned(),
            None => format!("{}({})", self.name, parameters.join(", ")),
        }
    }

    pub fn is_type(&self) -> bool {
        matches!(self.kind, Kind::Type(_) | Kind::Word)
    }

    /// What its [`QueryEntry`] holds for evaluating it, if that is an `E`.
    pub fn evaluation<E: Any>(&self) -> Option<&'static E> {
        let Kind::Query(_, evaluation) = self.kind else { return None };
        (evaluation as &dyn Any).downcast_ref()
    }

    pub(crate) fn is_query(&self) -> bool {
        matches!(self.kind, Kind::Primitive(_) | Kind::Query(..))
    }

    /// Whether its name alone is passed on as an argument, and not its value.
    pub(crate) fn is_passed_by_name(&self) -> bool {
        !self.parameters.is_empty() || matches!(self.kind, Kind::Choice { .. })
    }

    fn formals(&self) -> Vec<Formal<'static>> {
        self.parameters.iter().map(|it| Formal { name: it.name, has_default: it.default.is_some() }).collect()
    }
}

/// Finds what is wrong with a well-typed term, such as a fixed-point variable under `not`.
pub type Validator = fn(&Quote, &Limits) -> Result<(), Diagnostic>;

pub struct BuiltIns {
    entries: Vec<BuiltIn>,
    indices: FxHashMap<&'static str, usize>,
    /// The fields of results, each with the type that has it.
    fields: Vec<(Type, BuiltIn)>,
    pub(crate) validator: Option<Validator>,
}

impl BuiltIns {
    /// The checker's own entries, which are all that rules can use.
    pub fn core() -> BuiltIns {
        let mut table =
            BuiltIns { entries: Vec::new(), indices: FxHashMap::default(), fields: Vec::new(), validator: None };
        for (topic, entries) in [
            ("Types", types::TYPES),
            ("Functions", functions::FUNCTIONS),
            ("Functions", primitives::OF_RULES),
            ("Mathematics", numbers::NUMBERS),
            ("Formulas", primitives::FORMULAS),
            ("Programs and updates", primitives::PROGRAMS),
            ("Games from games", makers::MAKERS),
            ("Validity", validity::VALIDITY),
        ] {
            entries.iter().for_each(|entry| table.add(BuiltIn { topic, ..*entry }));
        }
        table
    }

    /// Adds queries, and the words that their parameters take.
    pub fn with_queries<E: Any + Sync>(mut self, topic: &'static str, queries: &'static [QueryEntry<E>]) -> BuiltIns {
        for query in queries.iter().map(QueryEntry::built_in) {
            self.add(BuiltIn { topic, ..query });
            for parameter in query.parameters {
                let Takes::OneOf(words) = parameter.takes else { continue };
                let kind = Kind::Choice { callee: query.name, parameter: parameter.name };
                for &(word, doc) in words {
                    if self.find(word).is_none() {
                        self.add(BuiltIn { topic, ..entry(word, &[], kind, doc) });
                    }
                }
            }
        }
        self
    }

    /// Adds the fields of a type of result. Each is named by an example of its use, such as `solve().value`.
    pub fn with_fields<E: Any + Sync>(mut self, owner: &Type, fields: &'static [QueryEntry<E>]) -> BuiltIns {
        for field in fields.iter().map(QueryEntry::built_in) {
            let name = field.name.rsplit('.').next().unwrap_or(field.name);
            self.fields.push((owner.clone(), BuiltIn { name, ..field.written(field.name) }));
        }
        self
    }

    pub fn with_validator(self, validator: Validator) -> BuiltIns {
        BuiltIns { validator: Some(validator), ..self }
    }

    fn add(&mut self, entry: BuiltIn) {
        assert!(self.indices.insert(entry.name, self.entries.len()).is_none(), "`{}` is built in twice", entry.name);
        self.entries.push(entry);
    }

    pub fn entries(&self) -> impl Iterator<Item = &BuiltIn> {
        self.entries.iter()
    }

    pub fn fields(&self) -> impl Iterator<Item = &BuiltIn> {
        self.fields.iter().map(|(_, field)| field)
    }

    pub(crate) fn find(&self, name: &str) -> Option<&BuiltIn> {
        self.indices.get(name).map(|index| &self.entries[*index])
    }
}

impl Elaborator<'_> {
    /// A call of a built-in by its name, whose arguments can be read in the light of its parameters.
    pub fn call_built_in(
        &mut self,
        built_in: &'static BuiltIn,
        arguments: &[ast::Argument],
        span: Span,
        scope: &crate::names::Scope,
    ) -> Checked<Expr> {
        let actuals = match built_in.kind {
            Kind::Maker(make) => {
                return MakerCall::new(self, built_in, arguments, span, scope).and_then(|it| make(self, &it));
            }
            Kind::Primitive(_) | Kind::Query(..) => {
                let (first, others) =
                    arguments.split_at(usize::from(built_in.may_take_game() && !arguments.is_empty()));
                let mut actuals = self.query_arguments(built_in, (0, first), span, scope)?;
                if let [Actual { name: None, value: Binding::Value(game), .. }] = &actuals[..]
                    && game.ty == crate::types::GAME
                {
                    return self.query_elsewhere(built_in, game, others, span, scope);
                }
                actuals.extend(self.query_arguments(built_in, (first.len(), others), span, scope)?);
                actuals
            }
            Kind::Fold(_) => self.actuals(arguments, scope, Self::fold_argument)?,
            _ => self.actuals(arguments, scope, Self::argument)?,
        };
        self.apply_built_in(Call { built_in, actuals, span })
    }

    pub fn apply_built_in(&mut self, call: Call) -> Checked<Expr> {
        let Call { built_in: BuiltIn { name, kind, .. }, span, .. } = call;
        match kind {
            Kind::Function(check) | Kind::Fold(check) | Kind::Primitive(check) => check(self, call),
            Kind::Query(signature, _) => self.query(signature, call),
            Kind::Word => {
                let advice = format!("write it as in `{}`", call.built_in.usage());
                self.advise(span, format!("`{name}` cannot stand alone"), advice)
            }
            Kind::Choice { callee, parameter } => {
                self.error(span, format!("`{name}` is for `{callee}({parameter} = {name})`"))
            }
            Kind::Statement(_) => self.error(span, format!("`{name}()` is a statement, which has no value")),
            Kind::Type(_) | Kind::Maker(_) => {
                self.arrange(name, &call.built_in.formals(), call.actuals, span)?;
                self.error(span, format!("`{name}` can only be called by its name"))
            }
        }
    }
}
