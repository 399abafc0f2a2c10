//! Whether people are shown fractions or decimals.

use dashu_int::UBig;
use ludex_game::Rational;

/// How numbers that are not whole are written in text for people.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Notation {
    #[default]
    Fractions,
    /// With at most so many digits after the point.
    Decimals(u8),
}

impl Notation {
    /// A decimal drops its last zeros only if it is exact, and a number that would round to 0 gets an exponent. So `1`
    /// and `0` always mean just that.
    pub fn number(self, number: &Rational) -> String {
        let Notation::Decimals(digits) = self else { return number.to_string() };
        let sign = if *number < Rational::ZERO { "-" } else { "" };
        let size = if sign.is_empty() { number.clone() } else { -number };
        let digits = usize::from(digits);
        if size.is_zero() || !(&size * ten_to_the(digits)).round().is_zero() {
            return format!("{sign}{}", fixed(&size, digits));
        }
        let length = |whole: &dyn ToString| whole.to_string().len();
        let mut exponent = length(size.denominator()) - length(size.numerator());
        exponent += usize::from(&size * ten_to_the(exponent) < Rational::ONE);
        format!("{sign}{}e-{exponent}", fixed(&(size * ten_to_the(exponent)), digits.saturating_sub(1)))
    }

    /// A value as it is written in source, with each fraction outside its quotes in this notation.
    pub(crate) fn rewrite(self, source: &str) -> String {
        let (mut text, mut rest) = (String::new(), source);
        while let Some(first) = rest.chars().next() {
            let is_in_word = |letter: char| letter.is_alphanumeric() || "_/".contains(letter);
            let length = match first {
                '`' | '"' => rest[1..].find(first).map_or(rest.len(), |inside| inside + 2),
                _ => rest.find(|letter| !is_in_word(letter)).unwrap_or(rest.len()).max(first.len_utf8()),
            };
            let word;
            (word, rest) = rest.split_at(length);
            let parts = word.split_once('/').and_then(|(above, below)| above.parse().ok().zip(below.parse().ok()));
            match parts.filter(|(_, below): &(UBig, UBig)| !below.is_zero()) {
                Some((above, below)) => text += &self.number(&Rational::from_parts(above.into(), below)),
                None => text += word,
            }
        }
        text
    }
}

fn ten_to_the(exponent: usize) -> Rational {
    UBig::from(10u8).pow(exponent).into()
}

/// A number from 0 up, rounded to so many digits after the point.
fn fixed(size: &Rational, digits: usize) -> String {
    let scaled = size * ten_to_the(digits);
    let all = format!("{:0>width$}", scaled.round().to_string(), width = digits + 1);
    let (whole, decimals) = all.split_at(all.len() - digits);
    let decimals = if scaled.denominator().is_one() { decimals.trim_end_matches('0') } else { decimals };
    if decimals.is_empty() { whole.to_owned() } else { format!("{whole}.{decimals}") }
}
