//! Cuts very long conditions and blocks into functions of their own, since cranelift is slow on huge functions.

use std::collections::BTreeMap;

use ludex_diagnostic::Span;
use ludex_ir::{Callee, Clause, Expr, ExprKind, Fragment, Function, Local, Statement, StatementKind, Type};

use super::{Emitter, Label, Lowered, Operand};
use crate::plan::lies_in_state;

/// About the size of a piece. Code of less than twice this size stays whole.
const PIECE_SIZE: usize = 500;

/// Runs of successive items, each of about the size of a piece, or nothing if the items are better left together.
fn cut<T>(items: &[T], size: impl FnMut(&T) -> usize) -> Option<Vec<&[T]>> {
    const MIN_ITEMS: usize = 8;
    let sizes: Vec<usize> = (items.len() >= MIN_ITEMS).then(|| items.iter().map(size).collect())?;
    let (mut pieces, mut start, mut filled) = (Vec::new(), 0, 0);
    for (place, size) in sizes.iter().enumerate() {
        filled += size;
        if filled >= PIECE_SIZE || place + 1 == items.len() {
            pieces.push(&items[start..=place]);
            (start, filled) = (place + 1, 0);
        }
    }
    (pieces.len() > 2).then_some(pieces)
}

/// The locals of a piece of code.
struct Frame {
    /// Those that it reads but does not bind, with their types.
    free: BTreeMap<Local, Type>,
    bound: Vec<Local>,
}

impl Frame {
    /// `None` if the code assigns to a local, or binds one that would lie among its parameters.
    fn of<'n>(roots: impl Iterator<Item = Fragment<'n>>) -> Option<Frame> {
        let (mut free, mut bound) = (BTreeMap::new(), Vec::new());
        for node in Fragment::descendants(roots) {
            match node {
                Fragment::Expr(expr) => match &expr.kind {
                    ExprKind::Local(local) => drop(free.insert(*local, expr.ty.clone())),
                    ExprKind::Let(local, ..) | ExprKind::Reach(_, local, _) => bound.push(*local),
                    ExprKind::Comprehension(clauses, _) => {
                        bound.extend(clauses.iter().filter_map(|clause| match clause {
                            Clause::For(local, _) | Clause::Let(local, _) => Some(*local),
                            Clause::If(_) => None,
                        }))
                    }
                    _ => {}
                },
                Fragment::Statement(statement) => match &statement.kind {
                    StatementKind::For(local, ..) => bound.push(*local),
                    StatementKind::Assign(place, _)
                    | StatementKind::Insert(place, _)
                    | StatementKind::Remove(place, _)
                        if !lies_in_state(place) =>
                    {
                        return None;
                    }
                    _ => {}
                },
            }
        }
        bound.sort_unstable();
        free.retain(|local, _| bound.binary_search(local).is_err());
        let apart = free.keys().next_back().zip(bound.first()).is_none_or(|(free, bound)| free < bound);
        let each_once = bound.is_sorted_by(|a, b| a < b);
        (apart && each_once).then_some(Frame { free, bound })
    }
}

impl<'a> Emitter<'a, '_> {
    /// Jumps at the first of some conditions whose truth is not the usual one.
    pub(super) fn guard_all(&mut self, operands: &[Expr], usual: bool, decided: Label) -> Lowered {
        let whole = |emitter: &mut Self, operands: &[Expr]| {
            operands.iter().try_for_each(|operand| emitter.guard(operand, usual, decided))
        };
        let Some(pieces) = cut(operands, |operand| self.callees.sizes.of_expr(operand)) else {
            return whole(self, operands);
        };
        pieces.into_iter().try_for_each(|piece| {
            let Some(frame) = Frame::of(piece.iter().map(Fragment::Expr)) else { return whole(self, piece) };
            let kind = if usual { ExprKind::And(piece.to_vec()) } else { ExprKind::Or(piece.to_vec()) };
            let (callee, arguments) = self.set_aside(frame, Expr { kind, ty: Type::Bool, span: Span::NOWHERE })?;
            let truth = self.call(&callee, arguments)?.word();
            self.proceed_if(truth, usual, decided)
        })
    }

    pub(super) fn block(&mut self, block: &[Statement]) -> Lowered {
        let Some(pieces) = cut(block, |statement| self.callees.sizes.of_statement(statement)) else {
            return self.statements(block);
        };
        pieces.into_iter().try_for_each(|piece| {
            let Some(frame) = Frame::of(piece.iter().map(Fragment::Statement)) else { return self.statements(piece) };
            let (callee, arguments) = self.set_aside(frame, piece.to_vec())?;
            self.run(&callee, arguments)
        })
    }

    /// A function whose locals keep their numbers, and its arguments. A parameter that it does not read is empty.
    fn set_aside<Body: 'static>(&mut self, frame: Frame, body: Body) -> Lowered<(Callee<Body>, Vec<Operand<'a>>)> {
        let parameters = frame.free.keys().next_back().map_or(0, |last| last.0 + 1);
        let mut locals = vec![Type::Tuple([].into()); frame.bound.last().map_or(parameters, |last| last.0 + 1)];
        let mut arguments = vec![Operand::Parts(Vec::new()); parameters];
        for (local, ty) in frame.free {
            (arguments[local.0], locals[local.0]) = (self.local(local)?, ty);
        }
        let callee =
            Callee::new(Function { name: "a piece of a rule".into(), span: Span::NOWHERE, parameters, locals, body });
        self.callees.pieces.push(Box::new(callee.clone()));
        Ok((callee, arguments))
    }
}
