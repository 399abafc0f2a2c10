//! Changes an operand's type as [`ludex_ir::convert`] does, and bails out where that fails.

use ludex_ir::{Comparison, Interval, Type};

use super::flat::lengths;
use super::{Emitter, Lowered, Operand, Word};
use crate::analysis::fits;

impl<'a> Emitter<'a, '_> {
    pub(super) fn convert(&mut self, operand: Operand<'a>, to: &Type) -> Lowered<Operand<'a>> {
        if let (true, Type::Optional(inner)) = (operand.is_optional(), to) {
            let present = |emitter: &mut Self, absent| {
                let value = emitter.required(operand.clone(), absent)?;
                emitter.convert(value, inner)
            };
            return match (&operand, inner.interval()) {
                (Operand::Coded(word, none), Some(values))
                    if values.covers(Interval::new(none + 1, word.range.high)) =>
                {
                    Ok(operand)
                }
                _ => self.choose(to, present, |_| Ok(Operand::None)),
            };
        }
        let operand = self.required(operand, self.bail)?;
        let to = to.required();
        match to {
            Type::Never => Err(self.bail_out()),
            _ if let Some(interval) = to.interval() => {
                let [numerator, denominator] = operand.fraction();
                self.ensure_that(denominator, Comparison::Equal, Word::ONE)?;
                self.check_range(numerator, interval, self.bail).map(Operand::Scalar)
            }
            _ if let Some(types) = to.parts() => {
                let parts = operand.into_parts().into_iter().zip(types).map(|(part, ty)| self.convert(part, ty));
                parts.collect::<Lowered<_>>().map(Operand::Parts)
            }
            _ if let Some(element) = to.element() => self.convert_elements(operand, to, element),
            _ => Ok(operand),
        }
    }

    fn convert_elements(&mut self, operand: Operand<'a>, to: &Type, element: &Type) -> Lowered<Operand<'a>> {
        let elements_fit = match &operand {
            Operand::Constant(value, from) => {
                let converted = ludex_ir::convert(value, from, to).map_err(|_| self.bail_out())?;
                return Ok(Operand::Constant(converted, to.clone()));
            }
            Operand::Items(_, from) | Operand::Every(from) => fits(from, element),
            Operand::Sequence(sequence) => fits(&sequence.element, element),
            Operand::Packed(slice) => fits(slice.first.ty, element),
            Operand::Bitset(set) => fits(&set.element, element),
            _ => false,
        };
        if let Type::Set(_) = to {
            if elements_fit && matches!(operand, Operand::Bitset(_)) {
                return Ok(operand);
            }
            let members = self.set_builder(element, self.pool.grid(element))?;
            self.each_of(operand, 24, &mut |emitter, member| {
                let member = emitter.convert(member, element)?;
                emitter.add_member(&members, member, emitter.bail).map(drop)
            })?;
            return Ok(self.finish_set(members));
        }
        let length = self.length(&operand)?;
        let length = self.check_range(length, lengths(to), self.bail)?;
        match operand {
            Operand::Items(items, _) => {
                let items = items.into_iter().map(|item| self.convert(item, element)).collect::<Lowered<_>>()?;
                Ok(Operand::Items(items, element.clone()))
            }
            _ if elements_fit => self.indexable(operand, 0),
            _ => {
                let source = self.indexable(operand, 24)?;
                let converted = self.new_sequence(length, element)?;
                self.repeat_or_unroll(length, 24, &mut |emitter, index| {
                    let item = emitter.element(&source, index)?;
                    let item = emitter.convert(item, element)?;
                    emitter.put(&converted, index, item)
                })?;
                Ok(Operand::Sequence(converted))
            }
        }
    }
}
