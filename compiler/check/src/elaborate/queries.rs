//! Checks the built-in names that speak of a game, by the table of signatures.

use ludex_diagnostic::{Diagnostic, Span};
use ludex_grammar::ast::{self, ExprKind as K};
use ludex_ir::{Comparison, Expr, ExprKind, Fold, Type, Value};

use super::arguments::Actual;
use super::builtins::formals;
use super::expressions::no_field;
use super::{Checked, Elaborator, Role, Stop, junction};
use crate::code::{self, Lets};
use crate::names::{Binding, Scope, Stage};
use crate::query::{Analysis, Operator, tosses_a_coin};
use crate::shapes::{EQUILIBRIUM, GAME, OUTCOME, PROGRAM, SOLUTION, STRATEGY};
use crate::signatures::{self, Builtin, Gives, Parameter, Signature, Takes};

fn list_of(element: Type) -> Type {
    Type::list(element, None)
}

impl Elaborator<'_> {
    fn stage_says(&self, question: fn(&Stage) -> bool) -> bool {
        self.setting.game.as_ref().and_then(|game| game.stage.as_ref()).is_some_and(question)
    }

    /// `mover` or `stuck`.
    pub(super) fn of_position(&mut self, signature: &Signature, span: Span) -> Checked<Expr> {
        self.game(&format!("`{}`", signature.name), span)?;
        let (kind, operator, ty) = match signature.builtin {
            Builtin::Mover => (ExprKind::Mover, Operator::Mover, Type::Enum(self.players(span)?)),
            _ => (ExprKind::Stuck, Operator::End, Type::Bool),
        };
        if ty.count() == Some(0) {
            return self.error(span, "`mover` has no value in a model without players");
        }
        if self.stage_says(|stage| stage.has_state) {
            Ok(code::expr(kind, ty, span))
        } else {
            self.quote(operator, Vec::new(), ty, span)
        }
    }

    pub(super) fn query_call(
        &mut self,
        signature: &'static Signature,
        arguments: &[ast::Argument],
        span: Span,
        scope: &Scope,
    ) -> Checked<Expr> {
        if signature.name == "can_step" {
            self.warn_if_information_is_hidden(signature.name, span, scope);
        }
        let actuals =
            self.each(arguments.iter().enumerate(), |this, (place, ast::Argument { name, value: syntax })| {
                let named = |it: &&Parameter| name.as_ref().is_some_and(|name| *name.text == *it.name);
                let parameter = signature.parameters.iter().find(named).or(signature.parameters.get(place));
                let value = match (parameter.map(|parameter| parameter.takes), &syntax.kind) {
                    (Some(Takes::Program), _) => Binding::Value(this.action(syntax, scope)?),
                    // A game's `first` must not hide the rule for ties.
                    (Some(Takes::Ties), K::Name(word)) if scope.local(word).is_none() => match signatures::find(word) {
                        Some(rule) => Binding::Builtin(rule),
                        None => this.argument(syntax, scope)?,
                    },
                    _ => this.argument(syntax, scope)?,
                };
                Ok(Actual { name: name.as_ref(), value, span: syntax.span })
            })?;
        self.query(signature, actuals, span)
    }

    pub(super) fn query(&mut self, signature: &'static Signature, actuals: Vec<Actual>, span: Span) -> Checked<Expr> {
        let (Builtin::Query(operator, gives), name) = (&signature.builtin, signature.name) else {
            return Err(Stop::Reported);
        };
        if let (Operator::Dual, [Actual { value: Binding::Value(game), .. }]) = (operator, &actuals[..])
            && game.ty == GAME
        {
            return self.dual_game(game, span);
        }
        let compares_games = signature.parameters.first().is_some_and(|first| first.takes == Takes::Game);
        if !compares_games {
            self.game(&format!("`{name}`"), span)?;
        }
        let actuals = self.gather_strategies(signature, actuals, span)?;
        let placed = self.arrange(name, &formals(signature), actuals, span)?;
        let mut lets = Lets::default();
        let operands = self.each(signature.parameters.iter().zip(placed), |this, (parameter, actual)| {
            let operand = this.query_operand(parameter, actual, span)?;
            let is_eager = matches!(parameter.takes, Takes::Player | Takes::Group | Takes::Strategy);
            Ok(if is_eager { this.hold(&mut lets, operand) } else { operand })
        })?;
        if let Some(meaning) = self.in_rule(operator, &operands, span) {
            return Ok(lets.around(meaning?));
        }
        self.require_query(&format!("`{name}`"), span)?;
        if matches!(operator, Operator::Analysis(Analysis::Prob)) && !tosses_a_coin(&operands[0]) {
            let warning = Diagnostic::warning("there is no coin in this `prob`, so it is 0 or 1").at(span);
            self.warn(warning.note("for what a player believes, write `prob(expect(p, f))`"));
        }
        let ty = self.result_type(*gives, &operands);
        Ok(lets.around(self.quote(operator.clone(), operands, ty, span)?))
    }

    /// What `end` and `win` mean in the rules that may use them.
    fn in_rule(&mut self, operator: &Operator, operands: &[Expr], span: Span) -> Option<Checked<Expr>> {
        self.used_role = true;
        Some(match (operator, self.setting.role.clone()) {
            (_, Role::Query | Role::Survey) => return None,
            (Operator::End, Role::Win(ended)) => {
                Ok(ended.map_or(code::truth(false, span), |it| code::invoke(&it, span)))
            }
            (Operator::End, Role::Payoff(_)) => Ok(code::truth(true, span)),
            (Operator::Win, Role::Payoff(Some(wins))) => {
                let cases = wins.iter().zip(0..).map(|(wins, place)| {
                    let player = code::constant(Value::Int(place), &operands[0].ty, span);
                    let is_meant = self.compare(Comparison::Equal, operands[0].clone(), player, span);
                    junction(false, [is_meant, code::invoke(wins, span)], span)
                });
                Ok(junction(true, cases, span))
            }
            (Operator::Win, Role::Payoff(None)) => {
                self.error(span, "`payoff` uses `win`, but the game has no `win` rule")
            }
            (Operator::End, _) => self.error(span, "`end` cannot stand in a rule other than `win` and `payoff`"),
            (Operator::Win, _) => {
                let advice = "name the condition with a `def`, and use that in both places";
                self.advise(span, "`win` cannot stand in a rule other than `payoff`", advice)
            }
            (Operator::Turn, _) => self.advise(span, "`turn` cannot stand in a rule", "write `mover == p`"),
            _ => return None,
        })
    }

    /// Makes one list of the strategies that a call takes any number of.
    fn gather_strategies<'s>(
        &mut self,
        signature: &Signature,
        mut actuals: Vec<Actual<'s>>,
        span: Span,
    ) -> Checked<Vec<Actual<'s>>> {
        let Some(start) = signature.parameters.iter().position(|it| it.takes == Takes::Strategies) else {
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
            (None, Takes::Truth | Takes::Sample) => code::truth(parameter.default == Some(1), span),
            (None, _) => code::integer(parameter.default.unwrap_or(0), span),
            (Some(actual), Takes::Ties) => match actual.value {
                Binding::Builtin(Signature { builtin: Builtin::Ties(rule), .. }) => code::integer(*rule, span),
                Binding::Builtin(Signature { builtin: Builtin::Fold(Fold::First), .. }) => code::integer(2, span),
                _ => return self.error(actual.span, "`ties` must be `pessimistic`, `optimistic` or `first`"),
            },
            (Some(actual), _) => self.expr_of_binding(actual.value, "this argument", actual.span)?,
        };
        let ty = match parameter.takes {
            Takes::Value | Takes::Observable | Takes::Ties | Takes::Strategies => return Ok(value),
            Takes::Group => return self.group(value),
            Takes::Player => Type::Enum(self.players(span)?),
            Takes::Truth | Takes::Formula | Takes::Sample => Type::Bool,
            Takes::Game => GAME,
            Takes::Strategy => STRATEGY,
            Takes::Program => PROGRAM,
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

    fn result_type(&self, gives: Gives, operands: &[Expr]) -> Type {
        match gives {
            Gives::Truth => Type::Bool,
            Gives::Count => Type::INT,
            Gives::Fraction => Type::Rational,
            Gives::Payoffs => list_of(Type::Rational),
            Gives::Values => list_of(operands[0].ty.clone()),
            Gives::Program => PROGRAM,
            Gives::Strategy => STRATEGY,
            Gives::MaybeStrategy => STRATEGY.optional(),
            Gives::MaybeMove => Type::Move.optional(),
            Gives::Solution => SOLUTION,
            Gives::Equilibria => list_of(EQUILIBRIUM),
            Gives::Survivors => {
                list_of(list_of(if self.stage_says(|it| it.is_matrix) { Type::Move } else { STRATEGY }))
            }
            Gives::Powers => list_of(list_of(OUTCOME)),
        }
    }

    /// A field of anything but a record.
    pub(super) fn result_field(&mut self, whole: Expr, name: &ast::Name, span: Span) -> Checked<Expr> {
        let mixture = if self.stage_says(|stage| stage.is_matrix) { list_of(Type::Rational) } else { STRATEGY };
        let fields = match &whole.ty {
            Type::Never => return Ok(whole),
            ty if *ty == SOLUTION => vec![
                ("value", Analysis::SolutionValue, list_of(Type::Rational)),
                ("exact", Analysis::SolutionExact, Type::Bool),
                ("strategy", Analysis::SolutionStrategy, list_of(STRATEGY)),
                ("best", Analysis::SolutionBest, list_of(Type::Move)),
                ("witness", Analysis::SolutionWitness, Type::Text.optional()),
            ],
            ty if *ty == EQUILIBRIUM => vec![
                ("payoff", Analysis::EquilibriumPayoff, list_of(Type::Rational)),
                ("strategy", Analysis::EquilibriumStrategy, list_of(mixture)),
            ],
            _ => Vec::new(),
        };
        match fields.iter().find(|(field, ..)| **field == *name.text) {
            Some((_, analysis, ty)) => self.quote(Operator::Analysis(*analysis), vec![whole], ty.clone(), span),
            None => self.fail(no_field(&whole.ty, name, fields.iter().map(|(field, ..)| *field).collect())),
        }
    }
}
