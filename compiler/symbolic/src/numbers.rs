//! Integers by their binary digits, which is how the state keeps them and how wide ones are added and compared.

use std::rc::Rc;

use ludex_diagrams::Diagram;
use ludex_game::Result;
use ludex_ir::{Interval, Value};

use crate::symbol::{Cases, MOST_CASES, Symbol, too_many_cases};

/// A word with no more digits than this is split into its values, which makes smaller diagrams and exact ranges.
const NARROW: usize = 6;

/// `low` plus a number without a sign, which never makes more than `high` in a state that can occur.
#[derive(Clone)]
pub struct Word {
    pub low: i64,
    pub high: i64,
    /// The least significant comes first.
    pub digits: Rc<[Diagram]>,
}

type DigitPairs = Vec<(Diagram, Diagram)>;

/// From where exactly 0, 1, 2, ... of some conditions hold, the same with one condition more. A count stops at `most`.
pub(crate) fn count(mut exactly: Vec<Diagram>, condition: &Diagram, most: usize) -> Result<Vec<Diagram>> {
    if exactly.len() <= most {
        exactly.push(Diagram::EMPTY);
    }
    for total in (0..exactly.len()).rev() {
        let fewer = total.checked_sub(1).map_or(Diagram::EMPTY, |fewer| exactly[fewer].clone());
        let raised = if total == most { fewer.or(&exactly[total])? } else { fewer };
        exactly[total] = condition.choose(&raised, &exactly[total])?;
    }
    Ok(exactly)
}

fn width(low: i64, high: i64) -> usize {
    (u64::BITS - high.abs_diff(low).leading_zeros()) as usize
}

/// The digits of a sum, as many as there are of the operands.
fn add(left: &[Diagram], right: &[Diagram], mut carry: Diagram) -> Result<Vec<Diagram>> {
    let digit = |(left, right): (&Diagram, &Diagram)| {
        let differ = left.xor(right)?;
        let digit = differ.xor(&carry)?;
        carry = differ.choose(&carry, left)?;
        Ok(digit)
    };
    left.iter().zip(right).map(digit).collect()
}

impl Word {
    pub(crate) fn constant(value: i64) -> Word {
        Word { low: value, high: value, digits: Rc::new([]) }
    }

    /// The binary digits of each place's number in a list of places that do not overlap.
    pub(crate) fn numbering<'a>(places: impl ExactSizeIterator<Item = &'a Diagram>) -> Result<Vec<Diagram>> {
        let width = width(0, places.len().saturating_sub(1) as i64);
        Word::digits_of(places.zip(0..).map(|(place, number)| (number, place)), width)
    }

    pub(crate) fn digits_of<'a>(codes: impl Iterator<Item = (u64, &'a Diagram)>, width: usize) -> Result<Vec<Diagram>> {
        let mut digits = vec![Diagram::EMPTY; width];
        for (code, place) in codes {
            let mut set = digits.iter_mut().enumerate().filter(|(digit, _)| code >> digit & 1 == 1);
            set.try_for_each(|(_, digit)| digit.add(place))?;
        }
        Ok(digits)
    }

    /// The symbol, which is an integer or a member of an enumeration, as a word.
    pub(crate) fn of(symbol: &Symbol) -> Result<Word> {
        if let Symbol::Word(word) = symbol {
            return Ok(word.clone());
        }
        let cases = symbol.cases()?;
        let bound = |case: Option<&(Value, Diagram)>| case.map_or(0, |(value, _)| value.int());
        let (low, high) = (bound(cases.first()), bound(cases.last()));
        let codes = cases.iter().map(|(value, place)| (value.int().abs_diff(low), place));
        Ok(Word { low, high, digits: Word::digits_of(codes, width(low, high))?.into() })
    }

    /// Two integers as words, if either is too wide to be split into its values.
    pub(crate) fn pair(left: &Symbol, right: &Symbol) -> Result<Option<(Word, Word)>> {
        let is_wide = |symbol: &Symbol| matches!(symbol, Symbol::Word(word) if word.digits.len() > NARROW);
        (is_wide(left) || is_wide(right)).then(|| Ok((Word::of(left)?, Word::of(right)?))).transpose()
    }

    pub(crate) fn cases(&self) -> Result<Cases> {
        let mut codes = vec![(0u64, Diagram::FULL)];
        for (place, digit) in self.digits.iter().enumerate() {
            for (code, own) in std::mem::take(&mut codes) {
                let halves = [(code, own.without(digit)?), (code | 1 << place, own.and(digit)?)];
                codes.extend(halves.into_iter().filter(|it| it.0 <= self.high.abs_diff(self.low) && !it.1.is_empty()));
            }
            if codes.len() > MOST_CASES {
                return Err(too_many_cases());
            }
        }
        codes.sort_unstable_by_key(|(code, _)| *code);
        Ok(codes.into_iter().map(|(code, place)| (Value::Int(self.low.wrapping_add_unsigned(code)), place)).collect())
    }

    /// So many of the lowest digits of the number less `base`.
    pub(crate) fn digits_above(&self, base: i64, width: usize) -> Result<Vec<Diagram>> {
        let own: Vec<_> = (0..width).map(|place| self.digits.get(place).cloned().unwrap_or(Diagram::EMPTY)).collect();
        let offset = self.low.wrapping_sub(base);
        let offset: Vec<_> = (0..width).map(|place| Diagram::from(offset >> place & 1 == 1)).collect();
        add(&own, &offset, Diagram::EMPTY)
    }

    /// The same number wherever it lies in the range.
    pub(crate) fn within(&self, range: Interval) -> Result<Word> {
        let (low, high) = (self.low.clamp(range.low, range.high), self.high.clamp(range.low, range.high));
        Ok(Word { low, high, digits: self.digits_above(low, width(low, high))?.into() })
    }

    /// The digits of both, counted from one base, and the range that holds both.
    fn aligned(&self, other: &Word) -> Result<(DigitPairs, i64, i64)> {
        let (low, high) = (self.low.min(other.low), self.high.max(other.high));
        let digits = |word: &Word| word.digits_above(low, width(low, high));
        Ok((digits(self)?.into_iter().zip(digits(other)?).collect(), low, high))
    }

    pub(crate) fn choose(condition: &Diagram, then: &Word, otherwise: &Word) -> Result<Word> {
        let (pairs, low, high) = then.aligned(otherwise)?;
        let digits = pairs.iter().map(|(then, otherwise)| condition.choose(then, otherwise));
        Ok(Word { low, high, digits: digits.collect::<Result<_>>()? })
    }

    pub(crate) fn equals(&self, other: &Word) -> Result<Diagram> {
        // Counting from this word's own base leaves its digits as they are.
        if other.low == other.high && (self.low..=self.high).contains(&other.low) {
            let wanted = other.digits_above(self.low, self.digits.len())?;
            return self.digits.iter().zip(wanted).try_fold(Diagram::FULL, |all, (own, it)| own.iff(&it)?.and(&all));
        }
        self.aligned(other)?.0.iter().try_fold(Diagram::FULL, |all, (left, right)| left.iff(right)?.and(&all))
    }

    pub(crate) fn is_below(&self, other: &Word) -> Result<Diagram> {
        if self.high < other.low || other.high <= self.low {
            return Ok((self.high < other.low).into());
        }
        self.aligned(other)?
            .0
            .iter()
            .try_fold(Diagram::EMPTY, |lower, (left, right)| left.xor(right)?.choose(right, &lower))
    }

    /// The sum or the difference, unless it might overflow.
    pub(crate) fn plus(&self, other: &Word, subtract: bool) -> Result<Option<Word>> {
        let range = match subtract {
            true => self.low.checked_sub(other.high).zip(self.high.checked_sub(other.low)),
            false => self.low.checked_add(other.low).zip(self.high.checked_add(other.high)),
        };
        let Some((low, high)) = range else { return Ok(None) };
        let width = width(low, high);
        let right = other.digits_above(if subtract { other.high } else { other.low }, width)?;
        let right: Vec<_> = right.iter().map(|digit| digit.negated_if(subtract)).collect();
        let digits = add(&self.digits_above(self.low, width)?, &right, subtract.into())?;
        Ok(Some(Word { low, high, digits: digits.into() }))
    }
}
