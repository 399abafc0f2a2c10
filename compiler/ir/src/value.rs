//! Values as the interpreter holds them, and how they are written in source.

use std::any::Any;
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use ludex_game::{Move, PlayerSet, Rational, write_name};

use crate::Type;

/// A value, which can be interpreted only together with its type. Values of one type are ordered as the language orders
/// them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Value {
    /// `none`. An optional value that is present has no wrapper.
    #[default]
    None,
    Bool(bool),
    /// An integer, or the index of a player or of an enumeration's member.
    Int(i64),
    Rational(Arc<Rational>),
    /// The parts of a tuple or record, or the elements of a list, an array or a set. A set is sorted, without repeats.
    Parts(Arc<[Value]>),
    Move(Move),
    Text(Arc<str>),
    Opaque(Opaque),
}

/// Something that the IR only passes around. Two are equal if they are the same object.
#[derive(Clone, Debug)]
pub struct Opaque(pub Arc<dyn Any + Send + Sync>);

impl Opaque {
    fn address(&self) -> *const () {
        Arc::as_ptr(&self.0).cast()
    }
}

impl PartialEq for Opaque {
    fn eq(&self, other: &Opaque) -> bool {
        self.address() == other.address()
    }
}

impl Eq for Opaque {}

impl Hash for Opaque {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.address().hash(state);
    }
}

impl PartialOrd for Opaque {
    fn partial_cmp(&self, other: &Opaque) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Opaque {
    fn cmp(&self, other: &Opaque) -> Ordering {
        self.address().cmp(&other.address())
    }
}

impl From<Rational> for Value {
    fn from(rational: Rational) -> Value {
        Value::Rational(Arc::new(rational))
    }
}

impl FromIterator<Value> for Value {
    fn from_iter<I: IntoIterator<Item = Value>>(parts: I) -> Value {
        Value::Parts(parts.into_iter().collect())
    }
}

impl Value {
    pub fn set(mut elements: Vec<Value>) -> Value {
        elements.sort_unstable();
        elements.dedup();
        Value::Parts(elements.into())
    }

    pub fn is_true(&self) -> bool {
        matches!(self, Value::Bool(true))
    }

    /// The number behind a truth value, an integer or a member of an enumeration.
    pub fn int(&self) -> i64 {
        match self {
            Value::Bool(truth) => i64::from(*truth),
            Value::Int(int) => *int,
            _ => unreachable!("the type checker lets only numbers stand here, not {self:?}"),
        }
    }

    /// An integer or fraction, as a fraction.
    pub fn rational(&self) -> Rational {
        if let Value::Rational(rational) = self { Rational::clone(rational) } else { Rational::from(self.int()) }
    }

    /// The parts or elements. Other values have none.
    pub fn parts(&self) -> &[Value] {
        if let Value::Parts(parts) = self { parts } else { &[] }
    }

    /// How many parts it has at any depth, counted no further than `most`. Shared parts count each time.
    pub fn weight(&self, most: usize) -> usize {
        let mut weight = self.parts().len();
        for part in self.parts().iter().filter(|part| matches!(part, Value::Parts(_))) {
            let Some(left) = most.checked_sub(weight) else { break };
            weight += part.weight(left);
        }
        weight
    }

    /// One player, or a list or set of them.
    pub fn players(&self) -> PlayerSet {
        match self {
            Value::Int(player) => PlayerSet::only(*player as usize),
            _ => self.parts().iter().map(|player| player.int() as usize).collect(),
        }
    }

    /// The value as it is written in source, for values without moves and opaque parts.
    pub fn write(&self, ty: &Type) -> String {
        self.write_with(ty, &|_, ty| format!("<{ty}>"))
    }

    /// The value as it is written in source, with moves and opaque parts written by `other`.
    pub fn write_with(&self, ty: &Type, other: &dyn Fn(&Value, &Type) -> String) -> String {
        let ty = ty.required();
        let joined = |types: &mut dyn Iterator<Item = &Type>| {
            let parts = self.parts().iter().zip(types).map(|(part, ty)| part.write_with(ty, other));
            parts.collect::<Vec<_>>().join(", ")
        };
        match (self, ty) {
            (Value::None, _) => "none".to_string(),
            (Value::Bool(truth), _) => truth.to_string(),
            (Value::Int(index), Type::Enum(enumeration)) => enumeration.members[*index as usize].clone(),
            (Value::Int(int), _) => int.to_string(),
            (Value::Rational(rational), _) => rational.to_string(),
            (Value::Text(text), Type::Opaque(_)) => text.to_string(),
            (Value::Text(text), _) => format!("\"{text}\""),
            (Value::Parts(_), Type::Tuple(parts)) => format!("({})", joined(&mut parts.iter())),
            (Value::Parts(_), Type::Record(record)) => {
                format!("{}({})", write_name(&record.name), joined(&mut record.types.iter()))
            }
            (Value::Parts(_), _) => format!("[{}]", joined(&mut ty.element().into_iter().cycle())),
            (Value::Move(_) | Value::Opaque(_), _) => other(self, ty),
        }
    }

    /// Appends an encoding of the value, which no other value has, of this type or another.
    pub fn spell(&self, ty: &Type, words: &mut Vec<u64>) {
        let ty = ty.required();
        match (self, ty) {
            (Value::None, _) => words.push(0),
            (Value::Bool(truth), _) => words.extend([1, u64::from(*truth)]),
            (Value::Int(index), Type::Enum(enumeration)) => {
                spell_text(&enumeration.name, words);
                words.push(*index as u64);
            }
            (Value::Int(int), _) => words.extend([2, *int as u64]),
            (Value::Rational(rational), _) => match i64::try_from(rational.numerator()) {
                Ok(int) if rational.denominator().is_one() => words.extend([2, int as u64]),
                _ => spell_text(&rational.to_string(), words),
            },
            (Value::Parts(parts), _) => {
                words.extend([3, parts.len() as u64]);

                parts.iter().zip(ty.types_of_parts()).for_each(|(part, ty)| part.spell(ty, words));
            }
            (Value::Move(made), _) => words.extend([4, made.0]),
            (Value::Text(text), _) => spell_text(text, words),
            (Value::Opaque(opaque), _) => words.extend([5, opaque.address() as u64]),
        }
    }
}

fn spell_text(text: &str, words: &mut Vec<u64>) {
    words.push(6 + text.len() as u64);
    words
        .extend(text.as_bytes().chunks(8).map(|bytes| bytes.iter().fold(0, |word, byte| word << 8 | u64::from(*byte))));
}
