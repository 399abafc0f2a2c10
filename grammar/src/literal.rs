//! What the text of a name, number or string means.

use std::borrow::Cow;

use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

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

pub(crate) fn decimal(whole: &str, fraction: &str) -> RBig {
    let fraction = fraction.replace('_', "");
    let digits = whole.replace('_', "") + &fraction;
    let numerator: IBig = digits.parse().expect("the lexer admits only digits");
    RBig::from_parts(numerator, UBig::from(10u8).pow(fraction.len()))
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
