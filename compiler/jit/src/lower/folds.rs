//! Reduces domains to values.

use ludex_ir::{Arithmetic, Comparison, Expr, ExprKind, Fold, Interval, Type};

use super::flat::lengths;
use super::{Emitter, Lowered, Operand, Word};

impl<'a> Emitter<'a, '_> {
    pub(super) fn fold(&mut self, ty: &Type, fold: Fold, domain: &Expr) -> Lowered<Operand<'a>> {
        match fold {
            Fold::First => self.first(ty, domain),
            Fold::Min => self.extreme(ty, Comparison::Less, domain),
            Fold::Max => self.extreme(ty, Comparison::Greater, domain),
            Fold::Sum if *ty == Type::Rational => self.sum_of_fractions(domain),
            Fold::Sum => self.sweep_total(fold, domain, |emitter| emitter.sum(domain)).map(Operand::Scalar),
            Fold::Xor => {
                self.reduce(domain, |emitter, all, next| Ok(emitter.xor(all, next.word()))).map(Operand::Scalar)
            }
            Fold::Length if matches!(domain.kind, ExprKind::Comprehension(..)) => {
                let by_loops =
                    |emitter: &mut Self| emitter.reduce(domain, |emitter, count, _| Ok(emitter.add(count, Word::ONE)));
                self.sweep_total(fold, domain, by_loops).map(Operand::Scalar)
            }
            Fold::Length => {
                let by_loops = |emitter: &mut Self| emitter.lazy_domain(domain).and_then(|list| emitter.length(&list));
                self.sweep_total(fold, domain, by_loops).map(Operand::Scalar)
            }
            Fold::Distinct => self.distinct(domain).map(Operand::Scalar),
            Fold::Any | Fold::All => unreachable!("quantifiers are lowered to jumps"),
        }
    }

    fn reduce(&mut self, domain: &Expr, step: impl Fn(&mut Self, Word, Operand<'a>) -> Lowered<Word>) -> Lowered<Word> {
        let total = self.mutable_word(Word::ZERO);
        self.each(domain, 8, &mut |emitter, element| {
            let before = emitter.get(total);
            step(emitter, before, element).map(|after| emitter.set(total, after))
        })?;
        Ok(self.get(total))
    }

    fn sum(&mut self, domain: &Expr) -> Lowered<Word> {
        let most = if let Type::List(_, None) = domain.ty { i64::MAX } else { lengths(&domain.ty).high };
        let terms = domain.ty.element().and_then(Type::interval).unwrap_or(Interval::ALL);
        let cannot_overflow = [terms.low, terms.high].iter().all(|bound| bound.checked_mul(most).is_some());
        self.reduce(domain, |emitter, total, term| match cannot_overflow {
            true => Ok(emitter.add(total, term.word())),
            false => emitter.on_integers(Arithmetic::Add, total, term.word()),
        })
    }

    fn sum_of_fractions(&mut self, domain: &Expr) -> Lowered<Operand<'a>> {
        let total = self.mutable(&Type::Rational);
        self.assign_to(&total, Operand::Scalar(Word::ZERO))?;
        self.each(domain, 20, &mut |emitter, term| {
            let before = emitter.current(&total)?;
            let after = emitter.calculate(Arithmetic::Add, [before, term], &Type::Rational)?;
            emitter.assign_to(&total, after)
        })?;
        self.current(&total)
    }

    fn first(&mut self, ty: &Type, domain: &Expr) -> Lowered<Operand<'a>> {
        let mut found = self.join_point();
        let flow = self.each(domain, 4, &mut |emitter, element| {
            let words = emitter.flatten(element, ty)?;
            Err(emitter.jump_with(&mut found, &words))
        });
        if flow.is_ok() {
            self.bail_out();
        }
        let words = self.bind_join_point(found)?;
        self.unflatten(&words, ty)
    }

    /// The first element that no other beats.
    fn extreme(&mut self, ty: &Type, beats: Comparison, domain: &Expr) -> Lowered<Operand<'a>> {
        let any = self.mutable_word(Word::FALSE);
        let best = if ty.interval().is_some() {
            let best = self.mutable_word(if beats == Comparison::Less { i64::MAX } else { i64::MIN }.into());
            let better = if beats == Comparison::Less { Self::min } else { Self::max };
            self.each(domain, 8, &mut |emitter, element| {
                emitter.update(best, |emitter, best| better(emitter, best, element.word()));
                emitter.set(any, Word::TRUE);
                Ok(())
            })?;
            Operand::Scalar(self.get(best))
        } else {
            let best = self.mutable(ty);
            self.each(domain, 40, &mut |emitter, element| {
                emitter.skippable(|emitter, beaten| {
                    let earlier = emitter.get(any);
                    emitter.when(earlier, |emitter| {
                        let so_far = emitter.current(&best)?;
                        let better = emitter.compare_operands(beats, element.clone(), so_far)?;
                        emitter.proceed_if(better, true, beaten)
                    })?;
                    emitter.set(any, Word::TRUE);
                    emitter.assign_to(&best, element)
                })
            })?;
            self.current(&best)?
        };
        let any = self.get(any);
        self.ensure(any).map(|()| best)
    }

    fn distinct(&mut self, domain: &Expr) -> Lowered<Word> {
        let element = domain.ty.element().unwrap_or(&Type::Never);
        let seen = self.set_builder(element, self.pool.grid(element))?;
        let all = self.mutable_word(Word::TRUE);
        self.each(domain, 24, &mut |emitter, element| {
            let is_new = emitter.add_member(&seen, element, emitter.bail)?;
            emitter.update(all, |emitter, all| emitter.and(all, is_new));
            Ok(())
        })?;
        Ok(self.get(all))
    }
}
