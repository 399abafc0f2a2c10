//! Lets a count of positions pass 64 bits.
//!
//! `positions(f)` is an `int`, and may stand wherever one does. Where a fraction would do as well, as in a comparison or
//! in what is printed, the count and the arithmetic around it are worked out as fractions, which have no bound.

use std::sync::Arc;

use ludex_ir::{Arithmetic, Callee, Expr, ExprKind, Function, Opaque, Type, Value};

use super::IrBuilder;
use crate::code;
use crate::quote::{Operator, Quote};

/// How far into an expression, and the definitions that it calls, a count is looked for.
const MOST_DEPTH: usize = 12;

impl IrBuilder {
    /// The same number, or list of numbers, as fractions if it is made of counts. Anything else is left as it is.
    pub fn unbounded(&mut self, expr: Expr) -> Expr {
        self.as_fractions(&expr, MOST_DEPTH).unwrap_or(expr)
    }

    pub(super) fn as_fractions(&mut self, expr: &Expr, depth: usize) -> Option<Expr> {
        let (span, depth) = (expr.span, depth.checked_sub(1)?);
        let ty = match &expr.ty {
            Type::Int(_) => Type::Rational,
            Type::List(element, most) if matches!(**element, Type::Int(_)) => Type::list(Type::Rational, *most),
            _ => return None,
        };
        let kind = match &expr.kind {
            ExprKind::Ask(question, arguments) => {
                let quote = Quote::of(expr)?;
                matches!(&quote.operator, Operator::BuiltIn(built_in) if built_in.name == "positions").then_some(())?;
                let (operator, operands, locals) =
                    (quote.operator.clone(), quote.operands.clone(), quote.locals.clone());
                let quote = Value::Opaque(Opaque(Arc::new(Quote { operator, operands, locals, ty: ty.clone(), span })));
                let quote = Expr { kind: ExprKind::Constant(quote), ..arguments[0].clone() };
                ExprKind::Ask(*question, [&[quote], &arguments[1..]].concat())
            }
            // A script's `let` keeps a count as a fraction.
            ExprKind::Convert(kept) if kept.ty == ty && matches!(Quote::of(kept)?.operator, Operator::Result(_)) => {
                return Some(Expr::clone(kept));
            }
            ExprKind::Arithmetic(operation, a, b) if *operation != Arithmetic::Quotient => {
                let [a, b] = self.with_a_count([&**a, b], depth)?.try_into().ok()?;
                ExprKind::Arithmetic(*operation, a.into(), b.into())
            }
            ExprKind::Build(elements) => ExprKind::Build(self.with_a_count(elements, depth)?),
            ExprKind::Comprehension(clauses, element) => {
                ExprKind::Comprehension(clauses.clone(), self.as_fractions(element, depth)?.into())
            }
            ExprKind::Fold(fold @ (ludex_ir::Fold::Sum | ludex_ir::Fold::Min | ludex_ir::Fold::Max), domain) => {
                ExprKind::Fold(*fold, self.as_fractions(domain, depth)?.into())
            }
            ExprKind::Let(local, value, body) => {
                ExprKind::Let(*local, value.clone(), self.as_fractions(body, depth)?.into())
            }
            ExprKind::Call(callee, arguments) if self.effects.of(expr).asks() => {
                let function = callee.defined()?;
                let body = self.as_fractions(&function.body, depth)?;
                ExprKind::Call(Callee::new(Function { body, ..function.clone() }), arguments.clone())
            }
            _ => return None,
        };
        Some(code::expr(kind, ty, span))
    }

    /// The integers as fractions, if one of them is made of counts.
    pub(super) fn with_a_count<'e>(
        &mut self,
        numbers: impl IntoIterator<Item = &'e Expr>,
        depth: usize,
    ) -> Option<Vec<Expr>> {
        let numbers: Vec<_> = numbers.into_iter().map(|number| (number, self.as_fractions(number, depth))).collect();
        numbers.iter().any(|(_, count)| count.is_some()).then_some(())?;
        let fraction = |(number, count): (&Expr, Option<Expr>)| {
            count.unwrap_or_else(|| self.convert(number.clone(), &Type::Rational))
        };
        Some(numbers.into_iter().map(fraction).collect())
    }

    /// The sides of a comparison, as fractions if a count is among them.
    pub(super) fn unbounded_pair(&mut self, a: Expr, b: Expr) -> [Expr; 2] {
        let fractions = matches!(a.ty, Type::Int(_)).then(|| self.with_a_count([&a, &b], MOST_DEPTH)).flatten();
        fractions.and_then(|pair| pair.try_into().ok()).unwrap_or([a, b])
    }
}
