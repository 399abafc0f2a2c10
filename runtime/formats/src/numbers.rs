//! Reads the exact numbers of other tools' files: whole ones, fractions, and decimals with or without an exponent.

use dashu_int::{IBig, UBig};
use ludex_diagnostic::{Diagnostic, MAX_DIGITS};
use ludex_game::Rational;

/// Larger exponents would let a few bytes fill the memory.
const MAX_EXPONENT: u32 = 1000;

/// What a typeset minus becomes when it is pasted.
const MINUS_SIGNS: [char; 4] = ['−', '–', '‐', '‑'];

/// The error holds the reason, if the word has the form of a number.
pub fn parse_number(word: &str) -> Result<Rational, Option<Diagnostic>> {
    if word.len() > MAX_DIGITS {
        return Err(Some(Diagnostic::too_many_digits()));
    }
    if word.contains(MINUS_SIGNS) {
        return parse_number(&word.replace(MINUS_SIGNS, "-"));
    }
    if let Ok(small) = word.parse::<i64>() {
        return Ok(small.into());
    }
    let unsigned = word.strip_prefix(['+', '-']).unwrap_or(word);
    let size = if let Some((above, below)) = unsigned.split_once('/') {
        let (above, below) = digits(above).zip(digits(below)).ok_or(None)?;
        if below.is_zero() {
            return Err(Some(Diagnostic::error("a fraction's denominator cannot be 0")));
        }
        Rational::from_parts(above.into(), below)
    } else {
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, decimals) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let mantissa = IBig::from(digits(&format!("{whole}{decimals}")).ok_or(None)?);
        let exponent: i32 = exponent.parse().map_err(|_| None)?;
        if exponent.unsigned_abs() > MAX_EXPONENT {
            return Err(Some(Diagnostic::limit(format!("this exponent is larger than the limit of {MAX_EXPONENT}"))));
        }
        let power = |exponent: usize| UBig::from(10u8).pow(exponent);
        let (up, down) = (exponent.max(0) as usize, (-exponent).max(0) as usize);
        Rational::from_parts(mantissa * power(up), power(down + decimals.len()))
    };
    Ok(if word.starts_with('-') { -size } else { size })
}

fn digits(text: &str) -> Option<UBig> {
    text.bytes().all(|byte| byte.is_ascii_digit()).then(|| text.parse().ok())?
}
