//! Checks the statements of moves, procedures and `resolve`.

use std::collections::VecDeque;

use ludex_diagnostic::Span;
use ludex_grammar::ast::{self, Assignment, DefinitionKind, ExprKind as K, Operator, StatementKind as S};
use ludex_ir::{Block, Expr, ExprKind, Statement, StatementKind, Type, with_stack};

use super::calls::written_name;
use super::domains::{element_type, is_empty};
use super::{Checked, Elaborator, Unchecked};
use crate::built_ins::{BuiltIn, Kind};
use crate::code::{is_static, truth_of};
use crate::names::{Binding, Found, Scope};
use crate::types::{converts, loosened};

/// What is assigned to, with the statements that must come before and after the assignment.
struct Target {
    place: Expr,
    before: Block,
    after: Block,
}

fn assignment(place: Expr, value: Expr, span: Span) -> Statement {
    Statement { kind: StatementKind::Assign(place, value), span }
}

impl Elaborator<'_> {
    pub fn block(&mut self, block: &ast::Block, scope: &Scope) -> Checked<Block> {
        let mut scope = scope.clone();
        let mut pending = false;
        let statements = self.each(&block.statements, |this, statement| {
            if pending {
                return Err(Unchecked::Pending);
            }
            let checked = with_stack(|| this.statement(statement, &mut scope));
            match (&statement.kind, &checked) {
                // The statements that follow may use a name whose type is not known in this pass.
                (S::Let(..) | S::Var(_), Err(Unchecked::Pending)) => pending = true,
                (S::Let(pattern, _), Err(Unchecked::Reported)) => {
                    pattern.names().into_iter().for_each(|name| scope.bind(name, Binding::Broken));
                }
                _ => {}
            }
            checked
        });
        Ok(statements?.into_iter().flatten().collect())
    }

    fn statement(&mut self, statement: &ast::Statement, scope: &mut Scope) -> Checked<Block> {
        let span = statement.span;
        let kind = match &statement.kind {
            S::Assign { place, operator, value } => return self.assign(place, *operator, value, span, scope),
            S::Let(pattern, value) => return self.local_constant(pattern, value, span, scope),
            S::Var(variable) => self.local_variable(variable, span, scope)?,
            S::If { arms, otherwise } => return self.branch(arms, otherwise.as_ref(), span, scope),
            S::Call { callee, arguments } => self.run(callee, arguments, span, scope)?,
            S::For { pattern, domain, body } => {
                let domain = self.domain(domain, scope)?;
                let mut inner = scope.clone();
                if is_empty(&domain) {
                    return Ok(Vec::new());
                }
                let (local, member) = self.ir.new_local(element_type(&domain), pattern.span());
                self.bind(pattern, Binding::Value(member), &mut inner)?;
                StatementKind::For(local, domain, self.conditionally(|this| this.block(body, &inner))?)
            }
            S::While { condition, body } => {
                let condition = self.condition(condition, scope);
                let body = self.conditionally(|this| this.block(body, scope));
                StatementKind::While(condition?, body?)
            }
            S::Reveal { value, to } => {
                let value = self.expr(value, scope);
                let audience = self.each(to, |this, to| this.expr(to, scope).and_then(|to| this.group(to)));
                StatementKind::Reveal(value?, audience?.pop())
            }
            S::Require(condition) => StatementKind::Require(self.condition(condition, scope)?),
        };
        Ok(vec![Statement { kind, span }])
    }

    fn local_constant(
        &mut self,
        pattern: &ast::Pattern,
        value: &ast::Expr,
        span: Span,
        scope: &mut Scope,
    ) -> Checked<Block> {
        let (binding, copy) = match self.argument(value, scope)? {
            Binding::Value(value) if !is_static(&value) => {
                let (_, local) = self.ir.new_local(&value.ty, pattern.span());
                (Binding::Value(local.clone()), vec![assignment(local, value, span)])
            }
            binding => (binding, Vec::new()),
        };
        self.bind(pattern, binding, scope).map(|()| copy)
    }

    fn local_variable(&mut self, variable: &ast::Variable, span: Span, scope: &mut Scope) -> Checked<StatementKind> {
        let ty = self.ty(&variable.domain, scope).inspect_err(|_| scope.bind(&variable.name, Binding::Broken))?;
        let value = match &variable.initial {
            Some(initial) => self.expr_of(initial, &ty, scope),
            None => self.advise(span, "a local variable needs a value", "write it as in `var n: 0..9 = 0`"),
        };
        let (_, local) = self.ir.new_local(&ty, variable.name.span);
        scope.bind(&variable.name, Binding::Mutable(local.clone()));
        Ok(StatementKind::Assign(local, value?))
    }

    fn branch(
        &mut self,
        arms: &VecDeque<(ast::Expr, ast::Block)>,
        otherwise: Option<&ast::Block>,
        span: Span,
        scope: &Scope,
    ) -> Checked<Block> {
        let arms = arms.iter().map(|(condition, block)| (Some(condition), block)).chain(otherwise.map(|it| (None, it)));
        let taken = self.arms(arms, scope, |this, block| this.block(block, scope))?.taken;
        Ok(taken.into_iter().rev().fold(Vec::new(), |rest, (condition, block)| match truth_of(&condition) {
            Some(_) => block,
            None => vec![Statement { kind: StatementKind::If(condition, block, rest), span }],
        }))
    }

    fn run(
        &mut self,
        callee: &ast::Expr,
        arguments: &[ast::Argument],
        span: Span,
        scope: &Scope,
    ) -> Checked<StatementKind> {
        let name = written_name(callee);
        match self.operand(callee, scope)? {
            Binding::Routine(routine) if matches!(routine.definition.kind, DefinitionKind::Proc(_)) => {
                let actuals = self.actuals(arguments, scope, Self::argument)?;
                let (procedure, arguments) = self.call_procedure(&routine, actuals, span)?;
                Ok(StatementKind::Run(procedure, arguments))
            }
            Binding::BuiltIn(BuiltIn { kind: Kind::Statement(check), .. }) => check(self, arguments, span, scope),
            Binding::Move(_) => {
                let advice = "put the statements that moves share in a `proc`, and call that";
                self.advise(span, format!("`{name}` is a move, which a rule cannot make"), advice)
            }
            Binding::BuiltIn(built_in) if matches!(built_in.name, "win" | "end") => {
                let advice = "declare `win(p) when c` or `end when c` beside the moves, and let the move make `c` true";
                self.advise(span, format!("`{name}` is no statement, so a move cannot end the game by it"), advice)
            }
            _ => {
                let advice = "a statement assigns, as in `n = 1`, or calls a `proc`";
                self.advise(span, format!("`{name}` is not a `proc`, so this statement does nothing"), advice)
            }
        }
    }

    fn assign(
        &mut self,
        place: &ast::Expr,
        how: Assignment,
        value: &ast::Expr,
        span: Span,
        scope: &Scope,
    ) -> Checked<Block> {
        let target = self.target(place, scope).inspect_err(|_| drop(self.expr(value, scope)))?;
        let place = target.place.clone();
        let ty = target.place.ty.clone();
        let kind = if how == Assignment::Set {
            StatementKind::Assign(place, self.expr_of(value, &ty, scope)?)
        } else {
            let value = self.expr(value, scope)?;
            self.update(place, how == Assignment::Add, value, span)?
        };
        Ok(target.before.into_iter().chain([Statement { kind, span }]).chain(target.after).collect())
    }

    /// `+=` or `-=`.
    fn update(&mut self, place: Expr, adds: bool, value: Expr, span: Span) -> Checked<StatementKind> {
        let ty = place.ty.clone();
        if let Type::Set(element) = &ty
            && converts(&value.ty, element)
            && !matches!(&value.ty, Type::List(inner, Some(0)) if **inner == Type::Never)
        {
            return Ok(match adds {
                true => StatementKind::Insert(place, self.coerce(value, element)?),
                false => StatementKind::Remove(place, self.coerce(value, &loosened(element))?),
            });
        }
        if let (Type::List(..), false) = (ty.required(), adds) {
            let advice = "keep the other elements, as in `xs = [x for x in xs if x != y]`, or use a set";
            return self.advise(span, "`-=` is not defined for lists", advice);
        }
        let (old, value) = (self.ir.required(place.clone()), self.ir.required(value));
        let new = self.operation(if adds { Operator::Add } else { Operator::Subtract }, old, value, span)?;
        Ok(StatementKind::Assign(place, self.coerce(new, &ty)?))
    }

    fn target(&mut self, syntax: &ast::Expr, scope: &Scope) -> Checked<Target> {
        let span = syntax.span;
        let (K::Index(whole, _) | K::Field(whole, _)) = &syntax.kind else {
            return Ok(Target { place: self.variable(syntax, scope)?, before: Vec::new(), after: Vec::new() });
        };
        let Target { mut place, mut before, mut after } = self.target(whole, scope)?;
        // A part of an optional value cannot be assigned to, so a copy of the value is changed and then stored.
        if let Type::Optional(inner) = place.ty.clone() {
            let (_, copy) = self.ir.new_local(&inner, whole.span);
            before.push(assignment(copy.clone(), self.ir.required(place.clone()), span));
            after.insert(0, assignment(place.clone(), self.ir.convert(copy.clone(), &place.ty), span));
            place = copy;
        }
        let place = match &syntax.kind {
            K::Field(_, name) => self.field(place, name, span)?,
            K::Index(_, indices) => self.index(place, indices, span, scope)?,
            _ => place,
        };
        match place.kind {
            ExprKind::Index(..) | ExprKind::Part(..) => Ok(Target { place, before, after }),
            _ => self.advise(span, "a slice cannot be assigned to", "assign the whole list, or one element"),
        }
    }

    fn variable(&mut self, syntax: &ast::Expr, scope: &Scope) -> Checked<Expr> {
        let name = written_name(syntax);
        let (kind, declared) = match (self.operand(syntax, scope)?, scope.find(name)) {
            (Binding::Mutable(local), _) => return Ok(local),
            (Binding::Value(state @ Expr { kind: ExprKind::Variable(_), .. }), _) => return Ok(state),
            (_, Some(Found::Local(name, _))) => ("name for a value", name.span),
            (_, Some(Found::Declared(_, entry))) => (entry.kind, entry.span),
            (Binding::Move(_), _) => ("move", Span::NOWHERE),
            _ => ("built-in name", Span::NOWHERE),
        };
        let error = ludex_diagnostic::Diagnostic::error(format!("`{name}` is not a variable, so it cannot change"));
        let error = error.at(syntax.span).label(declared, format!("this {kind} is fixed"));
        self.fail(error.note(match name {
            "mover" => "`again()` keeps the turn, and `turns` says who moves",
            _ => "only what is declared with `var` can be assigned to",
        }))
    }
}
