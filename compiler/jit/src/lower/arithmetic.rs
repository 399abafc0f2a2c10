//! Arithmetic on integers and fractions, which bails out on overflow and on division by zero.

use cranelift_codegen::ir::{InstBuilder, Opcode};
use ludex_ir::{Arithmetic, Comparison, Interval, Type};

use super::{Emitter, Lowered, Operand, Word};
use crate::analysis::result_range;
use crate::run::helpers;

impl<'a> Emitter<'a, '_> {
    /// Fractions are meant if the result's type is one, or if an operand is.
    pub(super) fn calculate(
        &mut self,
        operation: Arithmetic,
        [a, b]: [Operand<'a>; 2],
        ty: &Type,
    ) -> Lowered<Operand<'a>> {
        if let (Operand::Scalar(a), Operand::Scalar(b), false) = (&a, &b, operation == Arithmetic::Divide) {
            return self.on_integers(operation, *a, *b).map(Operand::Scalar);
        }
        let helper = match operation {
            Arithmetic::Add => helpers::add_fractions,
            Arithmetic::Subtract => helpers::subtract_fractions,
            Arithmetic::Multiply => helpers::multiply_fractions,
            Arithmetic::Divide => helpers::divide_fractions,
            Arithmetic::Quotient => helpers::quotient_of_fractions,
            Arithmetic::Remainder => helpers::remainder_of_fractions,
            Arithmetic::Min | Arithmetic::Max => {
                let comparison = if operation == Arithmetic::Min { Comparison::Less } else { Comparison::Greater };
                let first = self.compare_operands(comparison, a.clone(), b.clone())?;
                let [p, q] = a.fraction();
                let [r, s] = b.fraction();
                return Ok(Operand::Fraction(self.select(first, p, r), self.select(first, q, s)));
            }
        };
        let result = self.stack_space(2);
        let [p, q] = a.fraction();
        let [r, s] = b.fraction();
        let fits = self.call_host(helper as *const (), &[p, q, r, s, result]);
        self.ensure(fits)?;
        self.load_flat(result, ty)
    }

    pub(super) fn on_integers(&mut self, operation: Arithmetic, a: Word, b: Word) -> Lowered<Word> {
        if let (Some(a), Some(b)) = (a.known(), b.known()) {
            return operation.on_integers(a, b).map(Word::from).ok_or_else(|| self.bail_out());
        }
        let safe = result_range(operation, a.range, b.range);
        Ok(match operation {
            Arithmetic::Min => self.min(a, b),
            Arithmetic::Max => self.max(a, b),
            Arithmetic::Add if safe.is_some() => self.add(a, b),
            Arithmetic::Subtract if safe.is_some() => self.subtract(a, b),
            Arithmetic::Multiply if safe.is_some() => self.multiply(a, b),
            Arithmetic::Add | Arithmetic::Subtract | Arithmetic::Multiply => {
                self.unless_overflowing(operation, a, b)?
            }
            _ => self.rounding_down(operation, a, b)?.within(safe.unwrap_or(Interval::ALL)),
        })
    }

    fn unless_overflowing(&mut self, operation: Arithmetic, a: Word, b: Word) -> Lowered<Word> {
        let (a, b) = (self.ssa(a), self.ssa(b));
        let (result, overflow) = match operation {
            Arithmetic::Add => self.builder.ins().sadd_overflow(a, b),
            Arithmetic::Subtract => self.builder.ins().ssub_overflow(a, b),
            _ => self.builder.ins().smul_overflow(a, b),
        };
        let overflow = self.truth_of_flag(overflow);
        self.proceed_if(overflow, false, self.bail)?;
        Ok(Word::any(result))
    }

    /// The machine traps on what the checks here exclude.
    fn rounding_down(&mut self, operation: Arithmetic, a: Word, b: Word) -> Lowered<Word> {
        self.ensure_that(b, Comparison::NotEqual, Word::ZERO)?;
        let is_remainder = operation == Arithmetic::Remainder;
        if a.is_natural() && b.is_natural() {
            let (quotient, remainder) = self.divide(a, b.within(Interval::new(1, i64::MAX)));
            return Ok(if is_remainder { remainder } else { quotient });
        }
        let (least, negating) =
            (self.compare(Comparison::Equal, a, i64::MIN), self.compare(Comparison::Equal, b, -1i64));
        let overflows = self.and(least, negating);
        self.proceed_if(overflows, false, self.bail)?;
        let truncated = self.binary(Opcode::Sdiv, (a, b), None, i64::wrapping_div);
        let multiple = self.multiply(truncated, b);
        let signs = self.xor(a, b);
        let remainder = self.subtract(a, multiple);
        let inexact = self.compare(Comparison::NotEqual, remainder, Word::ZERO);
        let negative = self.compare(Comparison::Less, signs, Word::ZERO);
        let rounded_up = self.and(inexact, negative);
        Ok(if is_remainder {
            self.multiply_add(rounded_up, b, remainder)
        } else {
            self.subtract(truncated, rounded_up)
        })
    }
}
