//! Visits the parts of a piece of code.

use rustc_hash::FxHashSet;

use crate::{Block, Clause, Expr, ExprKind, Statement, StatementKind};

/// An expression or a statement.
#[derive(Clone, Copy, Debug)]
pub enum Node<'a> {
    Expr(&'a Expr),
    Statement(&'a Statement),
}

impl<'a> Node<'a> {
    pub fn block(block: &'a Block) -> impl Iterator<Item = Node<'a>> {
        block.iter().map(Node::Statement)
    }

    /// Appends the nodes directly below this one in the same function.
    pub fn children(self, children: &mut Vec<Node<'a>>) {
        match self {
            Node::Expr(expr) => expr.for_each_operand(&mut |operand| children.push(Node::Expr(operand))),
            Node::Statement(statement) => match &statement.kind {
                StatementKind::Assign(a, b) | StatementKind::Insert(a, b) | StatementKind::Remove(a, b) => {
                    children.extend([a, b].map(Node::Expr));
                }
                StatementKind::If(condition, then, otherwise) => {
                    children.push(Node::Expr(condition));
                    children.extend(Node::block(then).chain(Node::block(otherwise)));
                }
                StatementKind::For(_, head, body) | StatementKind::While(head, body) => {
                    children.push(Node::Expr(head));
                    children.extend(Node::block(body));
                }
                StatementKind::Reveal(value, to) => children.extend([value].into_iter().chain(to).map(Node::Expr)),
                StatementKind::Require(condition) => children.push(Node::Expr(condition)),
                StatementKind::Again => {}
                StatementKind::Run(_, arguments) => children.extend(arguments.iter().map(Node::Expr)),
            },
        }
    }

    /// These nodes and all below them, with the body of each defined function that they call once, in no fixed order.
    pub fn reachable(roots: impl IntoIterator<Item = Node<'a>>) -> impl Iterator<Item = Node<'a>> {
        let mut pending: Vec<Node<'a>> = roots.into_iter().collect();
        let mut entered = FxHashSet::default();
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            node.children(&mut pending);
            match node {
                Node::Expr(Expr { kind: ExprKind::Call(callee, _), .. }) if entered.insert(callee.identity()) => {
                    pending.extend(callee.defined().map(|function| Node::Expr(&function.body)));
                }
                Node::Statement(Statement { kind: StatementKind::Run(callee, _), .. })
                    if entered.insert(callee.identity()) =>
                {
                    pending.extend(callee.defined().into_iter().flat_map(|procedure| Node::block(&procedure.body)));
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
