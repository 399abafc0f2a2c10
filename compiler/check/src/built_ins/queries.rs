//! Checks calls of queries by their signatures, and leaves their meanings to the crates that evaluate them.

use std::any::Any;

use ludex_diagnostic::{Diagnostic, Span};
use ludex_grammar::ast::{self, ExprKind as K};
use ludex_ir::{Expr, ExprKind, Type};

use super::elsewhere::{at_home, exported};
use super::parameters::{NONE, Parameter, Takes};
use super::{BuiltIn, Call, Kind, entry};
use crate::code::{self, Lets};
use crate::elaborate::{Actual, Checked, Elaborator, no_field};
use crate::names::{Binding, Scope};
use crate::quote::Operator;
use crate::types::{GAME, PROGRAM, STRATEGY, list_of};

/// What the type of a query's result may depend on.
pub struct CallTypes<'a> {
    pub arguments: &'a [Expr],
    /// Whether the game in use is a `matrix`.
    pub in_matrix: bool,
}

/// The type of a query's result.
pub type Gives = fn(&CallTypes) -> Type;

pub const TRUTH: Gives = |_| Type::Bool;
pub const COUNT: Gives = |_| Type::INT;
pub const FRACTION: Gives = |_| Type::Rational;
/// A fraction for each player.
pub const PAYOFFS: Gives = |_| list_of(Type::Rational);

/// A built-in query, or a field of a query's result. `E` is what its crate needs in order to evaluate it.
pub struct QueryEntry<E> {
    name: &'static str,
    parameters: &'static [Parameter],
    doc: &'static str,
    signature: QuerySignature,
    evaluation: E,
}

/// What the checker knows of a query, besides its parameters.
#[derive(Clone, Copy)]
pub(crate) struct QuerySignature {
    gives: Gives,
    pub is_update: bool,
    pub is_coin: bool,
    is_temporal: bool,
    pub needs_validation: bool,
    lint: Option<Lint>,
    may_take_game: bool,
}

/// Looks at the arguments of a call, and gives a warning if they probably mean something else.
type Lint = fn(&[Expr]) -> Option<Diagnostic>;

impl<E: Copy> QueryEntry<E> {
    pub const fn new(
        name: &'static str,
        parameters: &'static [Parameter],
        gives: Gives,
        evaluation: E,
        doc: &'static str,
    ) -> Self {
        let signature = QuerySignature {
            gives,
            is_update: false,
            is_coin: false,
            is_temporal: false,
            needs_validation: false,
            lint: None,
            may_take_game: false,
        };
        QueryEntry { name, parameters, doc, signature, evaluation }
    }

    /// It is a program that changes the model, and so is no relation between positions.
    pub const fn update(mut self) -> Self {
        self.signature.is_update = true;
        self
    }

    /// It is a truth value that is sampled afresh at each use.
    pub const fn coin(mut self) -> Self {
        self.signature.is_coin = true;
        self
    }

    /// It makes a path formula, which speaks of a whole play.
    pub const fn temporal(mut self) -> Self {
        self.signature.is_temporal = true;
        self
    }

    /// Some well-typed arguments have no meaning, so each call goes to the table's validator.
    pub const fn validated(mut self) -> Self {
        self.signature.needs_validation = true;
        self
    }

    /// A game may come before its arguments, and is then analysed from its start.
    pub const fn of_any_game(mut self) -> Self {
        self.signature.may_take_game = true;
        self
    }

    /// `lint` looks at the arguments of each call, and may give a warning, which is placed at the call.
    pub const fn linted(mut self, lint: Lint) -> Self {
        self.signature.lint = Some(lint);
        self
    }
}

impl<E: Any + Sync> QueryEntry<E> {
    pub(super) fn built_in(&'static self) -> BuiltIn {
        entry(self.name, self.parameters, Kind::Query(self.signature, &self.evaluation), self.doc)
    }
}

impl BuiltIn {
    pub(crate) fn query_signature(&self) -> Option<&QuerySignature> {
        if let Kind::Query(signature, _) = &self.kind { Some(signature) } else { None }
    }

    pub(crate) fn is_temporal(&self) -> bool {
        self.query_signature().is_some_and(|signature| signature.is_temporal)
    }

    /// Whether a game may come before its arguments.
    pub fn may_take_game(&self) -> bool {
        self.query_signature().is_some_and(|signature| signature.may_take_game)
    }

    /// Whether it is a field of a result. No other query is written as an example.
    pub(crate) fn is_field(&self) -> bool {
        self.query_signature().is_some() && self.example.is_some()
    }

    /// Whether it is about the game in use, and not about games that it is given.
    pub(crate) fn needs_game(&self) -> bool {
        self.parameters.first().is_none_or(|first| first.takes != Takes::Game)
    }
}

impl Elaborator<'_> {
    /// Checks some arguments of a call, which follow so many `earlier` ones.
    pub(super) fn query_arguments<'s>(
        &mut self,
        built_in: &'static BuiltIn,
        (earlier, arguments): (usize, &'s [ast::Argument]),
        span: Span,
        scope: &Scope,
    ) -> Checked<Vec<Actual<'s>>> {
        self.warn_if_knowledge_is_ignored(built_in.name, span, scope);
        self.each((earlier..).zip(arguments), |this, (index, ast::Argument { name, value: syntax })| {
            let named = |it: &&Parameter| name.as_ref().is_some_and(|name| *name.text == *it.name);
            let parameter = built_in.parameters.iter().find(named).or(built_in.parameters.get(index));
            let value = match (parameter.map(|parameter| parameter.takes), &syntax.kind) {
                (Some(Takes::Program), _) => Binding::Value(this.action(syntax, scope)?),
                // A game's own `first` must not hide the word in `solve(ties = first)`.
                (Some(Takes::OneOf(_)), K::Name(word))
                    if let (None, Some(word)) = (scope.local(word), scope.built_in(word)) =>
                {
                    Binding::BuiltIn(word)
                }
                _ => this.argument(syntax, scope)?,
            };
            Ok(Actual { name: name.as_ref(), value, span: syntax.span })
        })
    }

    pub(super) fn query(&mut self, signature: &QuerySignature, call: Call) -> Checked<Expr> {
        let Call { built_in, span, .. } = call;
        let (lets, operands) = self.query_operands(call)?;
        self.require_query(&format!("`{}`", built_in.name), span)?;
        if let Some(warning) = signature.lint.and_then(|lint| lint(&operands)) {
            self.warn(warning.at(span));
        }
        Ok(lets.around(self.quote_query(built_in, operands, span)?))
    }

    /// A call of a primitive that is just an operator.
    pub(super) fn term(&mut self, operator: Operator, ty: Type, call: Call) -> Checked<Expr> {
        let Call { built_in, span, .. } = call;
        let (lets, operands) = self.query_operands(call)?;
        self.require_query(&format!("`{}`", built_in.name), span)?;
        Ok(lets.around(self.quote(operator, operands, ty, span)?))
    }

    fn quote_query(&mut self, built_in: &'static BuiltIn, operands: Vec<Expr>, span: Span) -> Checked<Expr> {
        let types = CallTypes { arguments: &operands, in_matrix: self.game_is(|game| game.is_matrix) };
        let ty = built_in.query_signature().map_or(Type::Never, |signature| (signature.gives)(&types));
        self.quote(Operator::BuiltIn(built_in), operands, ty, span)
    }

    /// An operand for each parameter. Players and strategies are those of the position of the call, so they are
    /// computed first, by the `let`s that go around it.
    pub(super) fn query_operands(&mut self, Call { built_in, actuals, span }: Call) -> Checked<(Lets, Vec<Expr>)> {
        if built_in.needs_game() {
            self.game(&format!("`{}`", built_in.name), span)?;
        }
        let actuals = self.gather_strategies(built_in, actuals, span)?;
        let arranged = self.arrange(built_in.name, &built_in.formals(), actuals, span)?;
        let mut lets = Lets::default();
        let operands = self.each(built_in.parameters.iter().zip(arranged), |this, (parameter, actual)| {
            let operand = this.query_operand(parameter, actual, span)?;
            let is_eager = matches!(parameter.takes, Takes::Player | Takes::Group | Takes::Strategy);
            Ok(if is_eager { this.ir.hold(&mut lets, operand) } else { operand })
        })?;
        Ok((lets, operands))
    }

    /// Makes one list of the strategies that a call takes any number of.
    fn gather_strategies<'s>(
        &mut self,
        built_in: &BuiltIn,
        mut actuals: Vec<Actual<'s>>,
        span: Span,
    ) -> Checked<Vec<Actual<'s>>> {
        let Some(start) = built_in.parameters.iter().position(|it| it.takes == Takes::Strategies) else {
            return Ok(actuals);
        };
        let end = actuals.iter().position(|actual| actual.name.is_some()).unwrap_or(actuals.len());
        if start > end {
            return Ok(actuals);
        }
        let lists = self.each(actuals.drain(start..end).collect::<Vec<_>>(), |this, actual| {
            let value = this.expr_of_binding(actual.value, "this argument", actual.span)?;
            this.strategy_list(value, actual.span)
        })?;
        let joined =
            |all: Expr, more: Expr| code::expr(ExprKind::Join(all.into(), more.into()), list_of(STRATEGY), span);
        let all = lists.into_iter().fold(code::empty_list(span), joined);
        actuals.insert(start, Actual { name: None, value: Binding::Value(all), span });
        Ok(actuals)
    }

    fn query_operand(&mut self, parameter: &Parameter, actual: Option<Actual>, span: Span) -> Checked<Expr> {
        let value = match (actual, parameter.takes) {
            (None, _) if parameter.default == Some(NONE) => {
                return Ok(code::constant(ludex_ir::Value::None, &Type::Never.optional(), span));
            }
            (None, Takes::Truth | Takes::Sample) => code::truth(parameter.default == Some(1), span),
            (None, Takes::Group) => self.players(span).and_then(|players| self.every(Type::Enum(players), span))?,
            (None, _) => code::integer(parameter.default.unwrap_or(0), span),
            (Some(actual), Takes::OneOf(words)) => {
                let is_given = |word: &str| matches!(actual.value, Binding::BuiltIn(given) if given.name == word);
                let Some(index) = words.iter().position(|(word, _)| is_given(word)) else {
                    let mut words: Vec<_> = words.iter().map(|(word, _)| format!("`{word}`")).collect();
                    let last = words.pop().unwrap_or_default();
                    return self
                        .error(actual.span, format!("`{}` must be {} or {last}", parameter.name, words.join(", ")));
                };
                code::integer(index as i64, span)
            }
            (Some(actual), _) => self.expr_of_binding(actual.value, "this argument", actual.span)?,
        };
        let ty = match parameter.takes {
            Takes::Value | Takes::Observable | Takes::OneOf(_) | Takes::Strategies => return Ok(value),
            Takes::Group => return self.group(value),
            Takes::Player => Type::Enum(self.players(span)?),
            Takes::Truth | Takes::Formula | Takes::Sample => Type::Bool,
            Takes::Game => GAME,
            Takes::Strategy => STRATEGY,
            Takes::Program => PROGRAM,
            Takes::Quantity if value.ty == Type::Bool => {
                let [one, zero] = [1, 0].map(|int| Box::new(code::integer(int, span)));
                let indicator = code::expr(ExprKind::If(value.into(), one, zero), Type::int(0, 1), span);
                return self.coerce(indicator, &Type::Rational);
            }
            Takes::Quantity => Type::Rational,
        };
        self.coerce(value, &ty)
    }

    pub(crate) fn strategy_list(&mut self, value: Expr, span: Span) -> Checked<Expr> {
        if value.ty.element().is_some() {
            return self.coerce(value, &list_of(STRATEGY));
        }
        Ok(code::expr(ExprKind::Build(vec![self.coerce(value, &STRATEGY)?]), list_of(STRATEGY), span))
    }

    /// A field of anything but a record.
    pub fn result_field(&mut self, whole: Expr, name: &ast::Name, span: Span) -> Checked<Expr> {
        if whole.ty == Type::Never {
            return Ok(whole);
        }
        let home = at_home(&whole.ty);
        let wanted = home.as_ref().map_or(&whole.ty, |(ty, _)| ty);
        let fields = self.built_ins.fields.iter().filter(|(owner, _)| owner == wanted);
        let fields: Vec<_> = fields.map(|(_, field)| field).collect();
        match fields.iter().find(|field| *field.name == *name.text) {
            Some(field) if let Some(((_, in_matrix), signature)) = home.zip(field.query_signature()) => {
                let ty = (signature.gives)(&CallTypes { arguments: std::slice::from_ref(&whole), in_matrix });
                self.quote(Operator::BuiltIn(field), vec![whole], exported(&ty, in_matrix), span)
            }
            Some(field) => self.quote_query(field, vec![whole], span),
            None => self.fail(no_field(&whole.ty, name, fields.iter().map(|field| field.name).collect())),
        }
    }
}
