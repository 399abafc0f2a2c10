//! Arithmetic on integers and fractions.

use ludex_diagnostic::{Diagnostic, Span};
use ludex_game::{Error, Rational, Result};

use super::fault;
use crate::{Arithmetic, Value};

/// Repeated squaring would otherwise fill the memory within one operation, where no limit is polled.
pub(super) const MAX_FRACTION_BYTES: usize = 1 << 17;

/// The result of an operation on two integers or fractions, or its fault at `span`.
pub fn calculate(operation: Arithmetic, a: &Value, b: &Value, span: Span) -> Result<Value> {
    let result = match (a, b) {
        (Value::Int(a), Value::Int(b)) if operation != Arithmetic::Divide => {
            operation.on_integers(*a, *b).map(Value::Int)
        }
        _ => on_fractions(operation, a.rational(), b.rational()),
    };
    match result {
        Some(Value::Rational(fraction)) if bytes(&fraction) > MAX_FRACTION_BYTES => Err(too_large(span)),
        Some(result) => Ok(result),
        None => {
            let (a, b) = (a.rational(), b.rational());
            let cause = if b.is_zero() { "division by zero" } else { "integer overflow" };
            Err(fault(span, format!("{cause} in {a} {} {b}", symbol(operation))))
        }
    }
}

pub(super) fn too_large(span: Span) -> Error {
    Diagnostic::limit(format!("this fraction is larger than the limit of {} bits", 8 * MAX_FRACTION_BYTES))
        .at(span)
        .into()
}

fn on_fractions(operation: Arithmetic, a: Rational, b: Rational) -> Option<Value> {
    let quotient = || (!b.is_zero()).then(|| &a / &b);
    Some(Value::from(match operation {
        Arithmetic::Add => a + b,
        Arithmetic::Subtract => a - b,
        Arithmetic::Multiply => a * b,
        Arithmetic::Divide => quotient()?,
        Arithmetic::Quotient => return quotient()?.floor().try_into().ok().map(Value::Int),
        Arithmetic::Remainder => &a - &b * Rational::from(quotient()?.floor()),
        Arithmetic::Min => a.min(b),
        Arithmetic::Max => a.max(b),
    }))
}

fn bytes(fraction: &Rational) -> usize {
    size_of_val(fraction.numerator().as_sign_words().1) + size_of_val(fraction.denominator().as_words())
}

fn symbol(operation: Arithmetic) -> &'static str {
    match operation {
        Arithmetic::Add => "+",
        Arithmetic::Subtract => "-",
        Arithmetic::Multiply => "*",
        Arithmetic::Divide => "/",
        Arithmetic::Quotient => "div",
        Arithmetic::Remainder => "%",
        Arithmetic::Min => "min",
        Arithmetic::Max => "max",
    }
}
