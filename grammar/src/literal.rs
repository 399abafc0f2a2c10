//! What the text of a name, number or string means.

use std::borrow::Cow;

use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

/// Larger exponents would let a few bytes fill the memory.
pub(crate) const MAX_EXPONENT: usize = 1000;

pub(crate) fn unquoted(written: &str) -> Cow<'_, str> {
    match written.strip_prefix('`').and_then(|rest| rest.strip_suffix('`')) {
        Some(inner) => Cow::Owned(inner.replace("``", "`")),
        None => Cow::Borrowed(written),
    }
}

/// `None` if the number does not fit in 64 bits.
pub(crate) fn whole_number(written: &str) -> Option<u64> {
    let mut digits = written.chars().filter_map(|character| character.to_digit(10));
    digits.try_fold(0u64, |value, digit| value.checked_mul(10)?.checked_add(digit.into()))
}

/// A number with a point, an exponent or both. `None` if the exponent is too large.
pub(crate) fn decimal(written: &str) -> Option<RBig> {
    let written = written.replace('_', "");
    let (mantissa, exponent) = written.split_once(['e', 'E']).unwrap_or((&written, "0"));
    let exponent = exponent.parse().ok().filter(|it: &isize| it.unsigned_abs() <= MAX_EXPONENT)?;
    let decimals = mantissa.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    let digits: IBig = mantissa.replace('.', "").parse().expect("the lexer admits only digits");
    let shift = exponent - decimals as isize;
    let power = UBig::from(10u8).pow(shift.unsigned_abs());
    Some(if shift < 0 { RBig::from_parts(digits, power) } else { (digits * power).into() })
}

/// The text between the quotes, or else the character after a backslash that means nothing.
pub(crate) fn string(written: &str) -> Result<String, char> {
    let mut characters = written.chars();
    characters.next();
    characters.next_back();
    let mut text = String::new();
    while let Some(character) = characters.next() {
        text.push(match character {
            '\\' => match characters.next().unwrap_or('\\') {
                'n' => '\n',
                't' => '\t',
                escaped @ ('"' | '\\') => escaped,
                unknown => return Err(unknown),
            },
            _ => character,
        });
    }
    Ok(text)
}
