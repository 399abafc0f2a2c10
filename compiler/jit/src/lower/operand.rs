//! Values as the compiler sees them while it emits code.

use ludex_game::Rational;
use ludex_ir::{Comparison, Grid, Interval, Type, Value};

use super::packed::StateSlice;
use super::{Emitter, Label, Lowered, Word};

/// A value at compile time. Like a [`Value`], it needs no conversion to stand where a wider, optional or fractional
/// type is expected.
#[derive(Clone)]
pub(super) enum Operand<'a> {
    None,
    Scalar(Word),
    /// In lowest terms, with a positive denominator.
    Fraction(Word, Word),
    /// A scalar that is `none` if the word is this number, which is below every other that it can be.
    Coded(Word, i64),
    /// A truth value, and an operand that must not be looked into unless that is true.
    Maybe(Word, Box<Operand<'a>>),
    /// A tuple or record.
    Parts(Vec<Operand<'a>>),
    /// A list, array or set, with its type.
    Constant(Value, Type),
    /// A list or array element by element, with a type that they all lie within.
    Items(Vec<Operand<'a>>, Type),
    /// Successive integers: the first, and how many there are.
    Run(Word, Word),
    /// The list of all values of a type.
    Every(Type),
    Sequence(Sequence),
    /// A list or array that still lies in the state.
    Packed(StateSlice<'a>),
    Bitset(Bitset),
}

/// A list, an array or a sorted set, as flat elements in the arena or in a table. It never changes.
#[derive(Clone)]
pub(super) struct Sequence {
    pub address: Word,
    pub length: Word,
    pub element: Type,
}

/// A set with a bit at each offset of a grid. The other bits of its words are 0.
#[derive(Clone)]
pub(super) struct Bitset {
    pub element: Type,
    pub grid: Grid,
    pub source: BitsLocation,
}

#[derive(Clone, Copy)]
pub(super) enum BitsLocation {
    /// The bits themselves. This is used exactly when they fit in a word.
    Register(Word),
    /// The address of the words.
    Memory(Word),
    /// The number of the first bit in the state.
    State(Word),
}

impl Bitset {
    pub fn words(&self) -> usize {
        words_of(&self.grid)
    }
}

pub(super) fn words_of(grid: &Grid) -> usize {
    grid.extent.div_ceil(64).max(1)
}

/// The numerator and denominator, if they fit in words.
pub(super) fn fraction_words(fraction: &Rational) -> Option<[i64; 2]> {
    Some([fraction.numerator().try_into().ok()?, fraction.denominator().try_into().ok()?])
}

impl<'a> Operand<'a> {
    pub fn word(&self) -> Word {
        match self {
            Operand::Scalar(word) => *word,
            _ => unreachable!("the type checker lets only a scalar stand here"),
        }
    }

    /// An integer or a fraction, as a numerator and a denominator.
    pub fn fraction(&self) -> [Word; 2] {
        match self {
            Operand::Fraction(numerator, denominator) => [*numerator, *denominator],
            _ => [self.word(), Word::ONE],
        }
    }

    pub fn into_parts(self) -> Vec<Operand<'a>> {
        match self {
            Operand::Parts(parts) => parts,
            _ => unreachable!("the type checker lets only a tuple or record stand here"),
        }
    }

    pub fn is_optional(&self) -> bool {
        matches!(self, Operand::None | Operand::Coded(..) | Operand::Maybe(..))
    }

    /// Whether it would change with the state.
    pub fn lies_in_state(&self) -> bool {
        match self {
            Operand::Packed(_) | Operand::Bitset(Bitset { source: BitsLocation::State(_), .. }) => true,
            Operand::Maybe(_, inner) => inner.lies_in_state(),
            Operand::Parts(parts) | Operand::Items(parts, _) => parts.iter().any(Operand::lies_in_state),
            _ => false,
        }
    }
}

impl<'a> Emitter<'a, '_> {
    pub(super) fn constant(&mut self, value: &Value, ty: &Type) -> Lowered<Operand<'a>> {
        let ty = ty.required();
        Ok(match (value, ty.parts()) {
            (Value::None, _) => Operand::None,
            (Value::Bool(_) | Value::Int(_), _) => Operand::Scalar(value.int().into()),
            (Value::Rational(fraction), _) => {
                let [numerator, denominator] = fraction_words(fraction).ok_or_else(|| self.bail_out())?;
                Operand::Fraction(numerator.into(), denominator.into())
            }
            (Value::Parts(parts), Some(types)) => Operand::Parts(
                parts.iter().zip(types).map(|(part, ty)| self.constant(part, ty)).collect::<Lowered<_>>()?,
            ),
            (Value::Parts(_), None) => Operand::Constant(value.clone(), ty.clone()),
            (Value::Move(_) | Value::Text(_) | Value::Opaque(_), _) => return Err(self.bail_out()),
        })
    }

    /// Whether the operand is other than `none`, and what it is then, if it ever is.
    pub(super) fn split(&mut self, operand: Operand<'a>) -> (Word, Option<Operand<'a>>) {
        match operand {
            Operand::None => (Word::FALSE, None),
            Operand::Coded(word, none) => {
                let value = Operand::Scalar(word.within(Interval::new(none + 1, i64::MAX)));
                (self.compare(Comparison::NotEqual, word, none), Some(value))
            }
            Operand::Maybe(present, inner) => (present, Some(*inner)),
            _ => (Word::TRUE, Some(operand)),
        }
    }

    /// Jumps if the operand is `none`.
    pub(super) fn required(&mut self, operand: Operand<'a>, absent: Label) -> Lowered<Operand<'a>> {
        let (present, inner) = self.split(operand);
        self.proceed_if(present, true, absent)?;
        inner.ok_or_else(|| self.jump(absent))
    }

    /// The same word, after a jump if it is outside the interval.
    pub(super) fn check_range(&mut self, word: Word, interval: Interval, outside: Label) -> Lowered<Word> {
        let inside = self.is_within(word, interval);
        self.proceed_if(inside, true, outside)?;
        Ok(word.within(interval))
    }

    /// A copy that stays as it is when the state changes.
    pub(super) fn copy_out_of_state(&mut self, operand: Operand<'a>, ty: &Type) -> Lowered<Operand<'a>> {
        if !operand.lies_in_state() {
            return Ok(operand);
        }
        let words = self.flatten(operand, ty)?;
        self.unflatten(&words, ty)
    }
}
