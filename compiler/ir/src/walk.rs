//! Visits the parts of a piece of code.

use rustc_hash::FxHashSet;

use crate::{Block, Clause, Expr, ExprKind, Statement, StatementKind};

/// An expression or a statement.
#[derive(Clone, Copy, Debug)]
pub enum Fragment<'a> {
    Expr(&'a Expr),
    Statement(&'a Statement),
}

impl<'a> Fragment<'a> {
    pub fn block(block: &'a Block) -> impl Iterator<Item = Fragment<'a>> {
        block.iter().map(Fragment::Statement)
    }

    /// Appends the nodes directly below this one in the same function.
    pub fn children(self, children: &mut Vec<Fragment<'a>>) {
        match self {
            Fragment::Expr(expr) => expr.for_each_operand(&mut |operand| children.push(Fragment::Expr(operand))),
            Fragment::Statement(statement) => match &statement.kind {
                StatementKind::Assign(a, b) | StatementKind::Insert(a, b) | StatementKind::Remove(a, b) => {
                    children.extend([a, b].map(Fragment::Expr));
                }
                StatementKind::If(condition, then, otherwise) => {
                    children.push(Fragment::Expr(condition));
                    children.extend(Fragment::block(then).chain(Fragment::block(otherwise)));
                }
                StatementKind::For(_, head, body) | StatementKind::While(head, body) => {
                    children.push(Fragment::Expr(head));
                    children.extend(Fragment::block(body));
                }
                StatementKind::Reveal(value, to) => children.extend([value].into_iter().chain(to).map(Fragment::Expr)),
                StatementKind::Require(condition) => children.push(Fragment::Expr(condition)),
                StatementKind::Again => {}
                StatementKind::Run(_, arguments) => children.extend(arguments.iter().map(Fragment::Expr)),
            },
        }
    }

    /// These nodes and all below them, with the body of each defined function that they call once, in no fixed order.
    pub fn reachable(roots: impl IntoIterator<Item = Fragment<'a>>) -> impl Iterator<Item = Fragment<'a>> {
        let mut pending: Vec<Fragment<'a>> = roots.into_iter().collect();
        let mut entered = FxHashSet::default();
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            node.children(&mut pending);
            match node {
                Fragment::Expr(Expr { kind: ExprKind::Call(callee, _), .. }) if entered.insert(callee.identity()) => {
                    pending.extend(callee.defined().map(|function| Fragment::Expr(&function.body)));
                }
                Fragment::Statement(Statement { kind: StatementKind::Run(callee, _), .. })
                    if entered.insert(callee.identity()) =>
                {
                    pending.extend(callee.defined().into_iter().flat_map(|procedure| Fragment::block(&procedure.body)));
                }
                _ => {}
            }
            Some(node)
        })
    }
}

/// Visits the operands of an expression's kind, through a shared or a mutable reference.
macro_rules! visit_operands {
    ($kind:expr, $visit:ident) => {{
        use ExprKind as E;
        match $kind {
            E::Constant(_) | E::Local(_) | E::Variable(_) | E::Mover | E::Stuck | E::Every => {}
            E::Not(a) | E::Fill(a) | E::Part(a, _) | E::Convert(a) | E::Fold(_, a) => $visit(a),
            E::Let(_, a, b)
            | E::Compare(_, a, b)
            | E::Arithmetic(_, a, b)
            | E::Sets(_, a, b)
            | E::Join(a, b)
            | E::Index(a, b)
            | E::Range(a, b)
            | E::Contains(a, b)
            | E::Reach(a, _, b) => [a, b].into_iter().for_each(|operand| $visit(operand)),
            E::If(a, b, c) | E::Slice(a, b, c) => [a, b, c].into_iter().for_each(|operand| $visit(operand)),
            E::And(all) | E::Or(all) | E::Build(all) | E::Call(_, all) | E::Ask(_, all) => {
                for operand in all {
                    $visit(operand);
                }
            }
            E::Comprehension(clauses, element) => {
                for Clause::For(_, operand) | Clause::If(operand) | Clause::Let(_, operand) in clauses {
                    $visit(operand);
                }
                $visit(element);
            }
        }
    }};
}

impl Expr {
    /// Visits the expressions directly below this one, in the order of evaluation.
    pub fn for_each_operand<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit_operands!(&self.kind, visit)
    }

    pub fn for_each_operand_mut(&mut self, visit: &mut impl FnMut(&mut Expr)) {
        visit_operands!(&mut self.kind, visit)
    }
}
