//! Outlines chunks of very long conditions and blocks into functions of their own, since cranelift is slow on huge
//! functions.

use std::collections::BTreeMap;

use ludex_diagnostic::Span;
use ludex_ir::{Callee, Clause, Expr, ExprKind, Fragment, Function, Local, Statement, StatementKind, Type};

use super::{Emitter, Label, Lowered, Operand};
use crate::analysis::lies_in_state;

/// About the size of a chunk. Code of less than twice this size stays whole.
const CHUNK_SIZE: usize = 500;

/// Runs of successive items, each of about the size of a chunk, or nothing if the items are better left together.
fn cut<T>(items: &[T], size: impl FnMut(&T) -> usize) -> Option<Vec<&[T]>> {
    const MIN_ITEMS: usize = 8;
    let sizes: Vec<usize> = (items.len() >= MIN_ITEMS).then(|| items.iter().map(size).collect())?;
    let mut chunks = Vec::new();
    let mut start = 0;
    let mut filled = 0;
    for (index, size) in sizes.iter().enumerate() {
        filled += size;
        if filled >= CHUNK_SIZE || index + 1 == items.len() {
            chunks.push(&items[start..=index]);
            (start, filled) = (index + 1, 0);
        }
    }
    (chunks.len() > 2).then_some(chunks)
}

/// The locals of a chunk of code.
struct Captures {
    /// Those that it reads but does not bind, with their types.
    free: BTreeMap<Local, Type>,
    bound: Vec<Local>,
}

impl Captures {
    /// `None` if the code assigns to a local, or binds one that would lie among its parameters.
    fn of<'n>(roots: impl Iterator<Item = Fragment<'n>>) -> Option<Captures> {
        let mut free = BTreeMap::new();
        let mut bound = Vec::new();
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
        (apart && each_once).then_some(Captures { free, bound })
    }
}

impl<'a> Emitter<'a, '_> {
    /// Jumps at the first of some conditions whose truth is not `usual`, which is true for `and` and false for `or`.
    pub(super) fn guard_all(&mut self, operands: &[Expr], usual: bool, decided: Label) -> Lowered {
        let whole = |emitter: &mut Self, operands: &[Expr]| {
            operands.iter().try_for_each(|operand| emitter.guard(operand, usual, decided))
        };
        let Some(chunks) = cut(operands, |operand| self.callees.sizes.of_expr(operand)) else {
            return whole(self, operands);
        };
        chunks.into_iter().try_for_each(|chunk| {
            let Some(frame) = Captures::of(chunk.iter().map(Fragment::Expr)) else { return whole(self, chunk) };
            let kind = if usual { ExprKind::And(chunk.to_vec()) } else { ExprKind::Or(chunk.to_vec()) };
            let (callee, arguments) = self.outline_chunk(frame, Expr { kind, ty: Type::Bool, span: Span::NOWHERE })?;
            let truth = self.call(&callee, arguments)?.word();
            self.proceed_if(truth, usual, decided)
        })
    }

    pub(super) fn block(&mut self, block: &[Statement]) -> Lowered {
        let Some(chunks) = cut(block, |statement| self.callees.sizes.of_statement(statement)) else {
            return self.statements(block);
        };
        chunks.into_iter().try_for_each(|chunk| {
            let Some(frame) = Captures::of(chunk.iter().map(Fragment::Statement)) else {
                return self.statements(chunk);
            };
            let (callee, arguments) = self.outline_chunk(frame, chunk.to_vec())?;
            self.run(&callee, arguments)
        })
    }

    /// Makes a function of a chunk, and gives it with its arguments. Locals keep their numbers, so one that the chunk
    /// does not read becomes an empty parameter.
    fn outline_chunk<Body: 'static>(
        &mut self,
        frame: Captures,
        body: Body,
    ) -> Lowered<(Callee<Body>, Vec<Operand<'a>>)> {
        let parameters = frame.free.keys().next_back().map_or(0, |last| last.0 + 1);
        let mut locals = vec![Type::Tuple([].into()); frame.bound.last().map_or(parameters, |last| last.0 + 1)];
        let mut arguments = vec![Operand::Parts(Vec::new()); parameters];
        for (local, ty) in frame.free {
            (arguments[local.0], locals[local.0]) = (self.local(local)?, ty);
        }
        let callee =
            Callee::new(Function { name: "a piece of a rule".into(), span: Span::NOWHERE, parameters, locals, body });
        self.callees.chunks.push(Box::new(callee.clone()));
        Ok((callee, arguments))
    }
}
