//! The flat form of a value: the fixed number of words in which it is stored, passed, or merged at a join point.
//!
//! A scalar is a word, a fraction two, and a tuple its parts. An optional scalar is a word with a number set aside for
//! `none`, and any other optional value has a truth value in front. A list or array is an address and a length. So is
//! a set, unless [`super::ConstantPool::grid`] gives it a grid: then it is its bits if they fit in a word, or their address.

use ludex_ir::{Comparison, Interval, MAX_LIST_LENGTH, Type};

use super::operand::{BitsLocation, Sequence};
use super::{ConstantPool, Emitter, Label, Lowered, Operand, Word};
use crate::analysis::is_inhabited;

/// The number that stands for `none` beside the values of this type, if there is one.
pub(super) fn none_code(inner: &Type) -> Option<i64> {
    inner.interval()?.low.checked_sub(1)
}

impl ConstantPool {
    pub(super) fn width(&self, ty: &Type) -> usize {
        match ty {
            Type::Optional(inner) if none_code(inner).is_none() => 1 + self.width(inner),
            Type::Set(element) if self.grid(element).is_some() => 1,
            Type::Rational | Type::Array(..) | Type::List(..) | Type::Set(_) => 2,
            _ => ty.parts().map_or(1, |parts| parts.iter().map(|part| self.width(part)).sum()),
        }
    }

    /// Whether each value of both types has the same flat form in both.
    pub(super) fn same_form(&self, a: &Type, b: &Type) -> bool {
        match (a, b) {
            (Type::Optional(a), Type::Optional(b)) => none_code(a) == none_code(b) && self.same_form(a, b),
            (Type::Set(a), Type::Set(b)) => {
                a == b || (self.grid(a).is_none() && self.grid(b).is_none() && self.same_form(a, b))
            }
            (Type::List(a, _) | Type::Array(_, a), Type::List(b, _) | Type::Array(_, b)) => self.same_form(a, b),
            _ => match (a.parts(), b.parts()) {
                (Some(a), Some(b)) => a.iter().zip(b).all(|(a, b)| self.same_form(a, b)),
                _ => a == b || (a.interval().is_some() && b.interval().is_some()),
            },
        }
    }
}

/// The lengths that a list, array or set of this type may have.
pub(super) fn lengths(ty: &Type) -> Interval {
    let most = |count: Option<u64>| count.map_or(MAX_LIST_LENGTH as i64 * 2, |count| count.min(1 << 62) as i64);
    match ty {
        Type::Array(index, _) => Interval::only(most(index.count())),
        Type::List(_, capacity) => Interval::new(0, most(capacity.map(|capacity| capacity as u64))),
        _ => Interval::new(0, most(ty.element().and_then(Type::count))),
    }
}

impl<'a> Emitter<'a, '_> {
    /// The flat form of an operand that lies within the type.
    pub(super) fn flatten(&mut self, operand: Operand<'a>, ty: &Type) -> Lowered<Vec<Word>> {
        match ty {
            Type::Never => Err(self.bail_out()),
            Type::Rational => Ok(operand.fraction().to_vec()),
            Type::Optional(inner) => self.flatten_optional(operand, inner),
            Type::Set(element) if let Some(grid) = self.pool.grid(element) => {
                let set = self.as_bitset(operand, element, &grid)?;
                match self.outside_state(set)?.source {
                    BitsLocation::Register(word) | BitsLocation::Memory(word) | BitsLocation::State(word) => {
                        Ok(vec![word])
                    }
                }
            }
            Type::Array(_, element) | Type::List(element, _) | Type::Set(element) => {
                let sequence = self.as_sequence(operand, element)?;
                Ok(vec![sequence.address, sequence.length])
            }
            Type::Tuple(_) | Type::Record(_) => {
                let mut words = Vec::new();
                for (part, ty) in operand.into_parts().into_iter().zip(ty.parts().unwrap_or_default()) {
                    words.extend(self.flatten(part, ty)?);
                }
                Ok(words)
            }
            _ => Ok(vec![operand.word()]),
        }
    }

    fn flatten_optional(&mut self, operand: Operand<'a>, inner: &Type) -> Lowered<Vec<Word>> {
        let Some(none) = none_code(inner) else {
            let absent = vec![Word::ZERO; 1 + self.pool.width(inner)];
            let present = |emitter: &mut Self, otherwise| {
                let value = emitter.required(operand, otherwise)?;
                Ok([vec![Word::TRUE], emitter.flatten(value, inner)?].concat())
            };
            return self.either(present, |_| Ok(absent));
        };
        if let Operand::Coded(word, same) = operand
            && same == none
        {
            return Ok(vec![word]);
        }
        let (present, value) = self.split(operand);
        Ok(vec![value.map_or(none.into(), |value| self.select(present, value.word(), none.into()))])
    }

    /// The operand with this flat form.
    pub(super) fn unflatten(&mut self, words: &[Word], ty: &Type) -> Lowered<Operand<'a>> {
        Ok(match ty {
            Type::Rational => Operand::Fraction(words[0], words[1].within(Interval::new(1, i64::MAX))),
            Type::Optional(inner) if !is_inhabited(inner) => Operand::None,
            Type::Optional(inner) => match none_code(inner).zip(inner.interval()) {
                Some((none, values)) => Operand::Coded(words[0].within(Interval::new(none, values.high)), none),
                None => Operand::Maybe(words[0].below(2), self.unflatten(&words[1..], inner)?.into()),
            },
            Type::Set(element) if let Some(grid) = self.pool.grid(element) => {
                Operand::Bitset(self.flat_set(words[0], element, &grid))
            }
            Type::Array(_, element) | Type::List(element, _) | Type::Set(element) => {
                let length = words[1].within(lengths(ty));
                Operand::Sequence(Sequence { address: words[0], length, element: Type::clone(element) })
            }
            Type::Tuple(_) | Type::Record(_) => {
                let mut parts = Vec::new();
                let mut rest = words;
                for part in ty.parts().unwrap_or_default() {
                    parts.push(self.unflatten(rest, part)?);
                    rest = &rest[self.pool.width(part)..];
                }
                Operand::Parts(parts)
            }
            _ if !is_inhabited(ty) => return Err(self.bail_out()),
            _ => Operand::Scalar(words[0].within(ty.interval().unwrap_or(Interval::ALL))),
        })
    }

    pub(super) fn load_flat(&mut self, address: Word, ty: &Type) -> Lowered<Operand<'a>> {
        let words = self.load_all(address, self.pool.width(ty));
        self.unflatten(&words, ty)
    }

    /// The operand from `first`, or if that jumps to its label, the one from `second`. Both lie within the type.
    pub(super) fn choose(
        &mut self,
        ty: &Type,
        first: impl FnOnce(&mut Self, Label) -> Lowered<Operand<'a>>,
        second: impl FnOnce(&mut Self) -> Lowered<Operand<'a>>,
    ) -> Lowered<Operand<'a>> {
        let first = |emitter: &mut Self, otherwise| {
            let operand = first(emitter, otherwise)?;
            emitter.flatten(operand, ty)
        };
        let words = self.either(first, |emitter| {
            let operand = second(emitter)?;
            emitter.flatten(operand, ty)
        })?;
        self.unflatten(&words, ty)
    }

    /// Bails out where the interpreter would find a list too long.
    pub(super) fn check_length(&mut self, length: Word) -> Lowered<Word> {
        self.ensure_that(length, Comparison::AtMost, MAX_LIST_LENGTH)?;
        Ok(length.below(MAX_LIST_LENGTH as u64 + 1))
    }
}
