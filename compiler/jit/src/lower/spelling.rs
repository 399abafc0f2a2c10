//! Writes values to the host as [`Value::spell`] does, for percepts, views and the keys of `repetitions`.

use ludex_ir::{Callee, Comparison, Expr, Function, Type, Value, with_stack};

use super::{Emitter, Lowered, Operand, Word};
use crate::run::{BAILED, Register, helpers};

/// About the size of the code that spells one element.
const ELEMENT_SIZE: usize = 40;

fn words_of(value: &Value, ty: &Type) -> Vec<u64> {
    let mut words = Vec::new();
    value.spell(ty, &mut words);
    words
}

/// The words of a value that differs from a sample only in the last, which is its number or its length.
fn like(sample: Value, ty: &Type, last: Word) -> impl Iterator<Item = Word> {
    let mut words = words_of(&sample, ty);
    words.pop();
    words.into_iter().map(Word::from).chain([last])
}

impl<'a> Emitter<'a, '_> {
    pub(super) fn spell_results(&mut self, functions: &[Function]) -> Lowered {
        functions.iter().try_for_each(|function| {
            self.inline(function, Vec::new()).and_then(|value| self.spell(value, &function.body.ty))
        })
    }

    /// Runs a `reveal` for its percept.
    pub(super) fn reveal(&mut self, revealed: &Expr, to: Option<&Expr>) -> Lowered {
        let value = self.value(revealed)?;
        let audience = match to {
            Some(to) => self.value(to).and_then(|players| self.bits_of_players(players))?,
            None => u64::MAX.into(),
        };
        self.spell(value, &revealed.ty)?;
        let acting = self.acting.unwrap_or(u64::MAX.into());
        self.call_host(helpers::end_reveal as *const (), &[self.registers, audience, acting]);
        Ok(())
    }

    pub(super) fn repetitions(&mut self, argument: &Callee, ty: &Type) -> Lowered<Word> {
        let term = self.rules.repetitions.as_ref().and_then(|repetitions| repetitions.find(argument));
        let term = term.ok_or_else(|| self.bail_out())?;
        let top = self.get(self.top);
        self.set_register(Register::Top, top);
        let arguments = [self.registers, self.state.address, self.before.address, term.into()];
        let count = self.call_host(helpers::repetitions as *const (), &arguments);
        self.ensure_that(count, Comparison::NotEqual, BAILED)?;
        Ok(ty.interval().map_or(count, |interval| count.within(interval)))
    }

    fn spell(&mut self, operand: Operand<'a>, ty: &Type) -> Lowered {
        let mut pending = Vec::new();
        self.spell_after(&mut pending, operand, ty).map(|()| self.flush(&mut pending))
    }

    /// Words are gathered in `pending` until the code branches, so that a tuple takes one call of the host.
    fn spell_after(&mut self, pending: &mut Vec<Word>, operand: Operand<'a>, ty: &Type) -> Lowered {
        let ty = ty.required();
        let no_parts = Value::Parts([].into());
        match (operand, ty) {
            (Operand::None, _) => pending.extend(words_of(&Value::None, ty).into_iter().map(Word::from)),
            (operand, _) if operand.is_optional() => {
                self.flush(pending);
                let present = |emitter: &mut Self, absent| {
                    let value = emitter.required(operand, absent)?;
                    emitter.spell(value, ty).map(|()| Vec::new())
                };
                self.either(present, |emitter| emitter.spell(Operand::None, ty).map(|()| Vec::new()))?;
            }
            (_, Type::Never) => return Err(self.bail_out()),
            (Operand::Scalar(word), Type::Bool) => pending.extend(like(Value::Bool(false), ty, word)),
            (Operand::Scalar(word), _) => pending.extend(like(Value::Int(0), ty, word)),
            (Operand::Fraction(numerator, denominator), _) => {
                self.flush(pending);
                self.call_host(helpers::spell_fraction as *const (), &[self.registers, numerator, denominator]);
            }
            (Operand::Parts(parts), _) => {
                pending.extend(like(no_parts, ty, parts.len().into()));
                for (part, ty) in parts.into_iter().zip(ty.types_of_parts()) {
                    with_stack(|| self.spell_after(pending, part, ty))?;
                }
            }
            (elements, _) => {
                pending.extend(like(no_parts, ty, self.length(&elements)?));
                self.flush(pending);
                let ty = ty.element().unwrap_or(&Type::Never);
                self.each_of(elements, ELEMENT_SIZE, &mut |emitter, element| {
                    with_stack(|| emitter.spell(element, ty))
                })?;
            }
        }
        Ok(())
    }

    fn flush(&mut self, pending: &mut Vec<Word>) {
        if !pending.is_empty() {
            let address = self.stack_space(pending.len());
            self.store_all(address, pending);
            self.call_host(helpers::spell_words as *const (), &[self.registers, address, pending.len().into()]);
            pending.clear();
        }
    }
}
