//! Runs through domains, with comprehensions fused into whatever takes their elements.

use ludex_ir::{Arithmetic, Clause, Comparison, Expr, ExprKind, Local, Type, with_stack};

use super::flat::lengths;
use super::pushdown::Filter;
use super::{Emitter, Lowered, Operand, Visit, Word};
use crate::analysis::INLINE_LIMIT;

impl<'a, 'f> Emitter<'a, 'f> {
    /// A domain as an operand. A range or a type is not checked against the limit on lengths, since it is never stored.
    pub(super) fn lazy_domain(&mut self, domain: &Expr) -> Lowered<Operand<'a>> {
        match &domain.kind {
            ExprKind::Every => Ok(Operand::Every(domain.ty.element().unwrap_or(&Type::Never).clone())),
            ExprKind::Range(low, high) => {
                let (low, high) = (self.word(low)?, self.word(high)?);
                let span = self.on_integers(Arithmetic::Subtract, high, low)?;
                let length = self.on_integers(Arithmetic::Add, span, Word::ONE)?;
                Ok(Operand::Run(low, self.max(length, Word::ZERO)))
            }
            _ => self.value(domain),
        }
    }

    /// Visits a domain's elements, making each only when it is wanted. `size` is about that of the visitor's code.
    pub(super) fn each(&mut self, domain: &Expr, size: usize, visit: Visit<'_, 'a, 'f>) -> Lowered {
        if let ExprKind::Comprehension(clauses, element) = &domain.kind {
            let size = size + self.callees.sizes.of_expr(element);
            return self.comprehend(clauses, None, size, &mut |emitter| {
                let element = emitter.value(element)?;
                visit(emitter, element)
            });
        }
        let elements = self.lazy_domain(domain)?;
        let interval = domain.ty.element().and_then(Type::interval);
        self.each_of(elements, size, &mut |emitter, element| match (element, interval) {
            (Operand::Scalar(word), Some(interval)) => visit(emitter, Operand::Scalar(word.within(interval))),
            (element, _) => visit(emitter, element),
        })
    }

    pub(super) fn each_of(&mut self, domain: Operand<'a>, size: usize, visit: Visit<'_, 'a, 'f>) -> Lowered {
        match &domain {
            Operand::Bitset(set) => self.each_member(set, visit),
            Operand::Every(ty) if let Some(parts) = ty.parts() => self.each_combination(parts, &[], size, visit),
            _ => {
                let length = self.length(&domain)?;
                let list = self.indexable(domain, size)?;
                self.repeat_or_unroll(length, size, &mut |emitter, index| {
                    let element = emitter.element(&list, index)?;
                    visit(emitter, element)
                })
            }
        }
    }

    /// A loop for each part spares the divisions that would take an ordinal apart.
    fn each_combination(
        &mut self,
        types: &[Type],
        chosen: &[Operand<'a>],
        size: usize,
        visit: Visit<'_, 'a, 'f>,
    ) -> Lowered {
        let Some((ty, later)) = types.split_first() else { return visit(self, Operand::Parts(chosen.to_vec())) };
        let rest = later.iter().fold(size, |size, ty| size.saturating_mul(ty.size()).min(INLINE_LIMIT));
        self.each_of(Operand::Every(ty.clone()), rest, &mut |emitter, part| {
            emitter.each_combination(later, &[chosen, &[part]].concat(), size, visit)
        })
    }

    /// Emits the loops of a comprehension around `finish`. `last` may name a condition and a truth value without which
    /// `finish` does nothing, so that it can be pushed down.
    pub(super) fn comprehend(
        &mut self,
        clauses: &[Clause],
        last: Option<(&Expr, bool)>,
        size: usize,
        finish: &mut dyn FnMut(&mut Self) -> Lowered,
    ) -> Lowered {
        let Some((clause, later)) = clauses.split_first() else { return finish(self) };
        let mut rest = |emitter: &mut Self| with_stack(|| emitter.comprehend(later, last, size, finish));
        match clause {
            Clause::Let(local, value) => self.bind_value(*local, value).and_then(|()| rest(self)),
            Clause::If(condition) => {
                self.skippable(|emitter, end| emitter.guard(condition, true, end).and_then(|()| rest(emitter)))
            }
            Clause::For(local, domain) => {
                let size = size + self.callees.sizes.of_clauses(later);
                let visit =
                    &mut |emitter: &mut Self, element| emitter.bind(*local, element).and_then(|()| rest(emitter));
                let filtered =
                    match (self.sweep_clauses((*local, domain), later, last)?, Filter::new(*local, later, last)) {
                        (None, Some(filter)) => self.push_down(domain, &filter)?,
                        (swept, _) => swept,
                    };
                match filtered {
                    Some(filtered) => self.each_filtered(filtered, &mut |emitter, _, element| visit(emitter, element)),
                    None => self.each(domain, size, visit),
                }
            }
        }
    }

    /// A comprehension as a list.
    pub(super) fn collect(&mut self, domain: &Expr) -> Lowered<Operand<'a>> {
        let buffer = self.buffer(domain.ty.element().unwrap_or(&Type::Never), lengths(&domain.ty).high)?;
        self.each(domain, 8, &mut |emitter, element| emitter.push(&buffer, element))?;
        Ok(Operand::Sequence(self.contents(&buffer)))
    }

    pub(super) fn reach(
        &mut self,
        element: &Type,
        start: &Expr,
        local: Local,
        successors: &Expr,
    ) -> Lowered<Operand<'a>> {
        let reached = self.set_builder(element, self.pool.grid(element))?;
        let most = lengths(&Type::Set(element.clone().into())).high;
        let queue = self.buffer(element, most)?;
        let done = self.mutable_word(Word::ZERO);
        let enqueue = &mut |emitter: &mut Self, member: Operand<'a>| {
            let is_new = emitter.add_member(&reached, member.clone(), emitter.bail)?;
            emitter.when(is_new, |emitter| emitter.push(&queue, member))
        };
        self.each(start, INLINE_LIMIT, enqueue)?;
        let first = self.contents(&queue).length;
        self.when(first, |emitter| {
            emitter.emit_loop(most as u64, |emitter| {
                let members = emitter.contents(&queue);
                let index = emitter.get(done);
                let member = emitter.element(&Operand::Sequence(members), index)?;
                emitter.bind(local, member)?;
                emitter.each(successors, 30, enqueue)?;
                let next = emitter.update(done, |emitter, done| emitter.add(done, Word::ONE));
                let length = emitter.contents(&queue).length;
                Ok(emitter.compare(Comparison::Less, next, length))
            })
        })?;
        Ok(self.finish_set(reached))
    }
}
