//! Lowers truth values straight to jumps.

use ludex_ir::{Comparison, Expr, ExprKind, Fold, Type, with_stack};

use super::{Emitter, Label, Lowered, Operand, Word};

impl<'a> Emitter<'a, '_> {
    /// Falls through if the condition's truth is `wanted`, and otherwise jumps.
    pub(super) fn guard(&mut self, condition: &Expr, wanted: bool, otherwise: Label) -> Lowered {
        if self.known_conditions.contains(&(std::ptr::from_ref(condition), wanted)) {
            return Ok(());
        }
        with_stack(|| self.with_arena_scope(|emitter| emitter.branch(condition, wanted, otherwise)))
    }

    pub(super) fn branch(&mut self, condition: &Expr, wanted: bool, otherwise: Label) -> Lowered {
        use ExprKind as E;
        match &condition.kind {
            E::Not(operand) => self.guard(operand, !wanted, otherwise),
            E::And(operands) | E::Or(operands) => {
                let usual = matches!(condition.kind, E::And(_));
                self.test_as(usual == wanted, otherwise, |emitter, decided| emitter.guard_all(operands, usual, decided))
            }
            E::Fold(fold @ (Fold::Any | Fold::All), domain) => {
                let usual = *fold == Fold::All;
                self.test_as(usual == wanted, otherwise, |emitter, decided| {
                    emitter.sweep_quantifier(domain, usual, decided, |emitter| emitter.all_are(domain, usual, decided))
                })
            }
            E::Contains(element, domain) => {
                self.test_as(wanted, otherwise, |emitter, absent| emitter.contains(element, domain, absent))
            }
            E::Let(local, value, body) => {
                self.bind_value(*local, value).and_then(|()| self.guard(body, wanted, otherwise))
            }
            E::If(test, then, other) => self.if_else(
                test,
                |emitter| emitter.guard(then, wanted, otherwise),
                |emitter| emitter.guard(other, wanted, otherwise),
            ),
            E::Call(callee, arguments) if self.callees.sizes.is_inlined(callee) => {
                let function = callee.function();
                let arguments = self.values(arguments)?;
                self.enter(function, arguments, |emitter| emitter.guard(&function.body, wanted, otherwise))
            }
            _ => self.word(condition).and_then(|truth| self.proceed_if(truth, wanted, otherwise)),
        }
    }

    /// Emits a test, or its opposite.
    fn test_as(&mut self, plain: bool, otherwise: Label, test: impl FnOnce(&mut Self, Label) -> Lowered) -> Lowered {
        if plain { test(self, otherwise) } else { self.unless(otherwise, test) }
    }

    pub(super) fn if_else(
        &mut self,
        condition: &Expr,
        then: impl FnOnce(&mut Self) -> Lowered,
        otherwise: impl FnOnce(&mut Self) -> Lowered,
    ) -> Lowered {
        let first = |emitter: &mut Self, label| {
            emitter.guard(condition, true, label)?;
            then(emitter).map(|()| Vec::new())
        };
        self.either(first, |emitter| otherwise(emitter).map(|()| Vec::new())).map(drop)
    }

    /// Jumps at the first element of a domain of truth values that is not `usual`.
    fn all_are(&mut self, domain: &Expr, usual: bool, decided: Label) -> Lowered {
        let ExprKind::Comprehension(clauses, element) = &domain.kind else {
            return self.each(domain, 2, &mut |emitter, truth| emitter.proceed_if(truth.word(), usual, decided));
        };
        let size = self.callees.sizes.of_expr(element);
        self.comprehend(clauses, Some((element, !usual)), size, &mut |emitter| emitter.guard(element, usual, decided))
    }

    fn contains(&mut self, element: &Expr, domain: &Expr, absent: Label) -> Lowered {
        let wanted = self.value(element)?;
        match (&domain.kind, &domain.ty) {
            (ExprKind::Range(low, high), _) => {
                let low = self.word(low)?;
                let high = self.word(high)?;
                let wanted = self.required(wanted, absent)?.word();
                let (above, below) =
                    (self.compare(Comparison::AtLeast, wanted, low), self.compare(Comparison::AtMost, wanted, high));
                let inside = self.and(above, below);
                self.proceed_if(inside, true, absent)
            }
            (ExprKind::Comprehension(..), _) => self.unless(absent, |emitter, found| {
                emitter.each(domain, 6, &mut |emitter, candidate| emitter.differs(candidate, &wanted, found))
            }),
            (_, Type::Set(_)) => self.value(domain).and_then(|set| self.has_member(set, wanted, absent)),
            _ => self.lazy_domain(domain).and_then(|list| self.has_element(list, wanted, absent)),
        }
    }

    fn differs(&mut self, candidate: Operand<'a>, wanted: &Operand<'a>, found: Label) -> Lowered {
        let equal = self.equal(candidate, wanted.clone())?;
        self.proceed_if(equal, false, found)
    }

    /// Jumps unless the value is among a domain's elements, which may come in any order.
    pub(super) fn has_element(&mut self, domain: Operand<'a>, wanted: Operand<'a>, absent: Label) -> Lowered {
        match &domain {
            Operand::Every(ty) => return self.ordinal(wanted, ty, absent).map(drop),
            Operand::Constant(value, ty) if let Some(element) = ty.element() => {
                if let Some(grid) = self.pool.grid(element) {
                    let set = self.as_bitset(domain.clone(), element, &grid)?;
                    return self.has_member(Operand::Bitset(set), wanted, absent);
                }
                if let Some(index) = self.pool.index(value, &[], element) {
                    let indices = self.look_up(index, wanted, element)?;
                    let some = self.compare(Comparison::Greater, indices.length, Word::ZERO);
                    return self.proceed_if(some, true, absent);
                }
            }
            _ => {}
        }
        self.unless(absent, |emitter, found| {
            emitter.each_of(domain, 12, &mut |emitter, candidate| emitter.differs(candidate, &wanted, found))
        })
    }
}
