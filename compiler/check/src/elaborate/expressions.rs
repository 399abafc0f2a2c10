//! Dispatches on the kind of an expression, and checks literals, names, patterns, indices and fields.

use ludex_diagnostic::{Diagnostic, Span};
use ludex_grammar::ast::{self, ExprKind as K};
use ludex_ir::{Expr, ExprKind, Type, Value, with_stack};

use super::conversion::{holds_none, mismatch};
use super::{Checked, Elaborator};
use crate::code::{self, Lets};
use crate::names::{Binding, Scope};
use crate::types::{capacity, loosened, shown};

/// Checks the branches of an `if` or the body of a `let`: as values, or as programs.
pub(crate) type CheckBranch<'c> = fn(&mut Elaborator<'c>, &ast::Expr, &Scope) -> Checked<Expr>;

impl<'c> Elaborator<'c> {
    pub fn expr(&mut self, syntax: &ast::Expr, scope: &Scope) -> Checked<Expr> {
        self.poll()?;
        let expr = with_stack(|| self.expr_by_kind(syntax, scope))?;
        self.require_small_type(&expr.ty, syntax.span)?;
        self.observed.record_use(syntax, &expr.ty);
        Ok(expr)
    }

    /// An expression that must convert to a type.
    pub fn expr_of(&mut self, syntax: &ast::Expr, ty: &Type, scope: &Scope) -> Checked<Expr> {
        let expr = self.expr(syntax, scope)?;
        if syntax.kind == K::None && !holds_none(ty) {
            return self.fail(mismatch(&expr, ty).note("only an optional type, such as `player?`, holds `none`"));
        }
        self.coerce(expr, ty)
    }

    /// An expression whose value is used, so that it must not be `none`.
    pub fn value(&mut self, syntax: &ast::Expr, scope: &Scope) -> Checked<Expr> {
        if syntax.kind == K::None {
            return self.error(syntax.span, "`none` is used as a value");
        }
        let expr = self.expr(syntax, scope)?;
        Ok(self.ir.required(expr))
    }

    fn expr_by_kind(&mut self, syntax: &ast::Expr, scope: &Scope) -> Checked<Expr> {
        let span = syntax.span;
        let literal = |value: Value, ty: Type| Ok(code::expr(ExprKind::Constant(value), ty, span));
        match &syntax.kind {
            K::Bool(truth) => Ok(code::truth(*truth, span)),
            K::Integer(int) => Ok(code::integer(*int, span)),
            K::Decimal(fraction) => literal((**fraction).clone().into(), Type::Rational),
            K::String(text) => literal(Value::Text(text.clone()), Type::Text),
            K::None => literal(Value::None, Type::Never.optional()),
            K::Wildcard => self.error(span, "`_` can only stand in a pattern, or for an argument of a move"),
            K::Name(_) | K::Field(..) | K::Function(..) | K::Optional(_) | K::Of(..) => {
                let binding = self.operand(syntax, scope)?;
                self.use_binding(binding, syntax, scope)
            }
            K::Tuple(parts) => {
                let parts = self.each(parts, |this, part| this.expr(part, scope))?;
                self.tuple(parts, span)
            }
            K::List(items) => {
                let items = self.each(items, |this, item| this.expr(item, scope))?;
                self.list(items, span)
            }
            K::Comprehension(element, clauses) => {
                let list = self.comprehension(element, clauses, span, scope)?;
                Ok(self.ir.settle(list))
            }
            K::Call(callee, arguments) => self.call(callee, arguments, span, scope),
            K::Index(whole, indices) => {
                let whole = self.value(whole, scope)?;
                self.index(whole, indices, span, scope)
            }
            K::Negate(operand) => {
                let operand = self.value(operand, scope)?;
                self.negate(operand, span)
            }
            K::Arithmetic(first, operations) => self.chain(first, operations, span, scope),
            K::Range { start, end, inclusive } => self.range(start, end, *inclusive, span, scope),
            K::Compare(left, comparison, right) => self.comparison(left, *comparison, right, span, scope),
            K::Not(_) | K::And(_) | K::Or(_) | K::Implies(_) | K::Iff(..) => self.connective(syntax, scope),
            K::If { arms, otherwise } => self.conditional(arms, otherwise, span, scope, Self::expr),
            K::Let { pattern, value, body } => self.let_in(pattern, value, body, span, scope, Self::expr),
            K::Quantified(quantifier, bindings, body) => self.quantified(*quantifier, bindings, body, span, scope),
            _ => self.modal(syntax, scope),
        }
    }

    /// A tuple of types is their product.
    pub fn tuple(&mut self, parts: Vec<Expr>, span: Span) -> Checked<Expr> {
        match parts.iter().map(super::types::type_listed).collect::<Option<_>>() {
            Some(types) => self.every(Type::Tuple(types), span),
            None => Ok(self.ir.build_tuple(parts, span)),
        }
    }

    pub fn list(&mut self, items: Vec<Expr>, span: Span) -> Checked<Expr> {
        let (items, element) = self.unify(items, "the elements of this list")?;
        let ty = Type::list(element, Some(items.len()));
        Ok(self.ir.node(ExprKind::Build(items), ty, span))
    }

    pub fn let_in(
        &mut self,
        pattern: &ast::Pattern,
        value: &ast::Expr,
        body: &ast::Expr,
        span: Span,
        scope: &Scope,
        check: CheckBranch<'c>,
    ) -> Checked<Expr> {
        let mut lets = Lets::default();
        let mut inner = scope.clone();
        let binding = match self.argument(value, scope)? {
            Binding::Value(value) | Binding::Delayed(value) => Binding::Value(self.ir.hold(&mut lets, value)),
            other => other,
        };
        self.warn_if_state_is_hidden(&pattern.names(), scope);
        self.bind(pattern, binding, &mut inner)?;
        let body = check(self, body, &inner)?;
        Ok(self.ir.settle(lets.around(Expr { span, ..body })))
    }

    /// Gives the pattern's names their meanings. A value must be cheap to read again.
    pub fn bind(&mut self, pattern: &ast::Pattern, binding: Binding, scope: &mut Scope) -> Checked<()> {
        let (patterns, span) = match pattern {
            ast::Pattern::Tuple(patterns, span) => (patterns, *span),
            ast::Pattern::Wildcard(_) => return Ok(()),
            ast::Pattern::Name(name) => {
                self.observed.record_binding(name.span, &binding);
                scope.bind(name, binding);
                return Ok(());
            }
        };
        let found = match binding {
            Binding::Value(whole) if *whole.ty.required() == Type::Never => {
                let nothing = self.ir.required(whole);
                pattern.names().into_iter().for_each(|name| scope.bind(name, Binding::Value(nothing.clone())));
                return Ok(());
            }
            Binding::Value(whole) if whole.ty.required().parts().is_some_and(|parts| parts.len() == patterns.len()) => {
                let whole = self.ir.required(whole);
                for (index, pattern) in patterns.iter().enumerate() {
                    let part = self.ir.part(whole.clone(), index, pattern.span());
                    self.bind(pattern, Binding::Value(part), scope)?;
                }
                return Ok(());
            }
            Binding::Value(whole) | Binding::Delayed(whole) => shown(&whole.ty),
            _ => "not a tuple".to_string(),
        };
        pattern.names().into_iter().for_each(|name| scope.bind(name, Binding::Broken));
        self.error(span, format!("this pattern takes a tuple of {} parts, but the value is {found}", patterns.len()))
    }

    pub fn index(&mut self, whole: Expr, indices: &[ast::Expr], span: Span, scope: &Scope) -> Checked<Expr> {
        let mut parts = self.each(indices, |this, index| this.expr(index, scope))?;
        let inside = indices[0].span.to(indices[indices.len() - 1].span);
        let index = if parts.len() == 1 { parts.remove(0) } else { self.ir.build_tuple(parts, inside) };
        if let ExprKind::Range(..) = index.kind {
            return self.slice(whole, index, span);
        }
        let (key, element) = match &whole.ty {
            Type::Never => return Ok(whole),
            Type::Array(key, element) => (loosened(key), (**element).clone()),
            Type::List(element, _) => (Type::INT, (**element).clone()),
            Type::Tuple(parts) => {
                let count = parts.len();
                let index = self.coerce(index, &Type::INT)?;
                return match usize::try_from(self.known(&index, "the index of a tuple")?.int()) {
                    Ok(nth) if nth < count => Ok(self.ir.part(whole, nth, span)),
                    _ => self.error(index.span, format!("the index of this tuple must lie in 0..{count}")),
                };
            }
            Type::Set(_) => return self.advise(span, "a set has no index", "to test for an element, write `x in s`"),
            other => {
                return self.error(whole.span, format!("only arrays and lists have an index, not {}", shown(other)));
            }
        };
        if key.parts().is_none() && indices.len() > 1 && element.element().is_some() {
            return self.advise(inside, format!("{} takes one index", shown(&whole.ty)), "write `a[x][y]`");
        }
        if let (Type::Tuple(axes), Type::Int(_)) = (&key, &index.ty) {
            let message = format!("this array takes {} indices, but 1 was given", axes.len());
            return self.advise(inside, message, "they share one pair of brackets, as in `a[x, y]`");
        }
        let index = self.coerce(index, &key)?;
        Ok(self.ir.node(ExprKind::Index(whole.into(), index.into()), element, span))
    }

    fn slice(&mut self, whole: Expr, range: Expr, span: Span) -> Checked<Expr> {
        let (ExprKind::Range(start, last), true) = (range.kind, is_sequence(&whole.ty)) else {
            return self.error(whole.span, format!("only a list has slices, not {}", shown(&whole.ty)));
        };
        let most = [capacity(&whole.ty), capacity(&range.ty)].into_iter().flatten().min();
        let element = whole.ty.element().unwrap_or(&Type::Never).clone();
        let listed = Type::list(element.clone(), capacity(&whole.ty));
        let list = self.ir.convert(whole, &listed);
        let end = self.ir.scalar(ludex_ir::Arithmetic::Add, *last, code::integer(1, range.span), range.span);
        Ok(self.ir.node(ExprKind::Slice(list.into(), start, end.into()), Type::list(element, most), span))
    }

    pub fn field(&mut self, whole: Expr, name: &ast::Name, span: Span) -> Checked<Expr> {
        let Type::Record(record) = whole.ty.clone() else { return self.result_field(whole, name, span) };
        match record.names.iter().position(|field| *field == name.text) {
            Some(index) => Ok(self.ir.part(whole, index, span)),
            None => self.fail(no_field(&whole.ty, name, record.names.iter().map(|field| &**field).collect())),
        }
    }
}

fn is_sequence(ty: &Type) -> bool {
    match ty {
        Type::Array(index, _) => matches!(**index, Type::Int(interval) if interval.low == 0),
        _ => matches!(ty, Type::List(..)),
    }
}

pub(crate) fn no_field(ty: &Type, name: &ast::Name, fields: Vec<&str>) -> Diagnostic {
    let error = Diagnostic::error(format!("{} has no field `{}`", shown(ty), name.text)).at(name.span);
    match ty {
        Type::Tuple(_) => error.note("take a tuple apart with a pattern, as in `let (x, y) = c`"),
        _ if matches!(ty.element(), Some(Type::Enum(all)) if all.members.iter().any(|it| **it == *name.text)) => {
            error.note(format!("a member of an enumeration stands alone: write `{}`", name.text))
        }
        Type::Set(_) if fields.is_empty() => error.note("a set has no methods; write `len(s)`, `x in s` or `s += x`"),
        Type::List(..) | Type::Array(..) if fields.is_empty() => {
            error.note("lists and arrays have no methods; write `len(xs)`, `x in xs` or `xs + [x]`")
        }
        _ if fields.is_empty() => error,
        _ => error.note(format!("its fields are `{}`", fields.join("`, `"))).suggest(&name.text, fields),
    }
}
