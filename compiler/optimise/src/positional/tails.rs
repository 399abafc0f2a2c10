//! Finds the last statements of a move that are the same for all its arguments.

use ludex_ir::{Expr, ExprKind, Fragment, MoveRule, Procedure, Statement, StatementKind};
use rustc_hash::FxHashSet;

use crate::ground::independent_end;

pub struct Tail {
    /// How many statements of the body come before it.
    pub start: usize,
    /// Its statements, after those of the body that name a constant, such as `let me = mover`.
    pub procedure: Procedure,
}

impl Tail {
    pub fn of(rule: &MoveRule) -> Tail {
        let body = &rule.body.body;
        let mutable = rule.body.mutable_locals();
        let constant = |statement: &Statement| match &statement.kind {
            StatementKind::Assign(Expr { kind: ExprKind::Local(local), .. }, value) => {
                (!mutable.contains(local) && is_constant(value)).then_some(local.0)
            }
            _ => None,
        };
        let constants: FxHashSet<usize> = body.iter().filter_map(constant).collect();
        let start = independent_end(body, rule.parameters.len(), &constants);
        let is_require = |node| matches!(node, Fragment::Statement(Statement { kind: StatementKind::Require(_), .. }));
        let has_require = Fragment::reachable(body[start..].iter().map(Fragment::Statement)).any(is_require);
        let start = if has_require { body.len() } else { start };
        let statements = body[..start].iter().filter(|statement| constant(statement).is_some()).chain(&body[start..]);
        Tail { start, procedure: Procedure { body: statements.cloned().collect(), ..rule.body.clone() } }
    }
}

/// Whether a term depends on nothing but the mover.
fn is_constant(term: &Expr) -> bool {
    let is_local = |node| matches!(node, Fragment::Expr(Expr { kind: ExprKind::Local(_), .. }));
    let is_variable = |node| matches!(node, Fragment::Expr(Expr { kind: ExprKind::Variable(_), .. }));
    !Fragment::descendants([Fragment::Expr(term)]).any(is_local)
        && !Fragment::reachable([Fragment::Expr(term)]).any(is_variable)
}
