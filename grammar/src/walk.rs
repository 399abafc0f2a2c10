//! The parts of an expression, for passes that treat most kinds alike.

use ludex_diagnostic::Span;

use crate::ast::{Binding, Clause, Expr, ExprKind};

impl Expr {
    pub fn new(kind: ExprKind, span: Span) -> Expr {
        let mut expr = Expr { kind, span, height: 0 };
        let mut height = 0;
        expr.for_each_child(&mut |child| height = height.max(child.height));
        expr.height = height + 1;
        expr
    }

    /// Visits the expressions directly inside this one, in the order in which they are written.
    pub fn for_each_child<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        use ExprKind as K;
        match &self.kind {
            K::Name(_) | K::Wildcard | K::Bool(_) | K::None | K::Integer(_) | K::Decimal(_) | K::String(_) => {}
            K::Field(inner, _)
            | K::Optional(inner)
            | K::Negate(inner)
            | K::Not(inner)
            | K::Function(_, inner)
            | K::FixedPoint(_, _, inner)
            | K::Test(inner)
            | K::Announce(inner)
            | K::Star(inner)
            | K::Converse(inner) => visit(inner),
            K::Of(left, right)
            | K::Range { start: left, end: right, .. }
            | K::Compare(left, _, right)
            | K::Iff(left, right)
            | K::Let { value: left, body: right, .. }
            | K::Diamond(left, right)
            | K::Box(left, right)
            | K::While(left, right) => {
                visit(left);
                visit(right);
            }
            K::Tuple(parts)
            | K::List(parts)
            | K::And(parts)
            | K::Or(parts)
            | K::Sequence(parts)
            | K::Choice(parts)
            | K::Intersection(parts) => parts.iter().for_each(visit),
            K::Implies(parts) => parts.iter().for_each(visit),
            K::Comprehension(element, clauses) => {
                visit(element);
                clauses.iter().for_each(|(Clause::For(_, expr) | Clause::If(expr))| visit(expr));
            }
            K::Call(callee, arguments) => {
                visit(callee);
                arguments.iter().for_each(|argument| visit(&argument.value));
            }
            K::Index(base, indices) => {
                visit(base);
                indices.iter().for_each(visit);
            }
            K::Arithmetic(first, operations) => {
                visit(first);
                operations.iter().for_each(|operation| visit(&operation.operand));
            }
            K::If { arms, otherwise } => {
                arms.iter().flat_map(|(condition, value)| [condition, value]).for_each(&mut *visit);
                visit(otherwise);
            }
            K::Quantified(_, bindings, body) | K::Choose(bindings, body) => {
                bindings.iter().for_each(|Binding { domain, .. }| visit(domain));
                visit(body);
            }
        }
    }
}
