//! Types, after every constant in them is known.

use std::fmt;
use std::sync::Arc;

use ludex_game::write_name;

/// The integers from `low` to `high`, both included. It is empty if `low > high`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Interval {
    pub low: i64,
    pub high: i64,
}

impl Interval {
    pub const ALL: Interval = Interval { low: i64::MIN, high: i64::MAX };

    pub fn new(low: i64, high: i64) -> Interval {
        Interval { low, high }
    }

    pub fn only(value: i64) -> Interval {
        Interval::new(value, value)
    }

    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    pub fn contains(self, value: i64) -> bool {
        self.low <= value && value <= self.high
    }

    pub fn covers(self, other: Interval) -> bool {
        other.is_empty() || (self.low <= other.low && other.high <= self.high)
    }

    /// The least interval that covers both.
    pub fn hull(self, other: Interval) -> Interval {
        match (self.is_empty(), other.is_empty()) {
            (true, _) => other,
            (_, true) => self,
            _ => Interval::new(self.low.min(other.low), self.high.max(other.high)),
        }
    }

    /// How many integers it holds, or `None` for all of them.
    pub fn count(self) -> Option<u64> {
        if self.is_empty() { Some(0) } else { self.high.abs_diff(self.low).checked_add(1) }
    }
}

/// An `enum`, or the players of a game, whose name is `player`.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Enumeration {
    pub name: Arc<str>,
    /// As they are written in source, such as `seat[0]`.
    pub members: Vec<String>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Record {
    pub name: Arc<str>,
    pub names: Vec<Arc<str>>,
    pub types: Vec<Type>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// The type without values: `[]` is a list of it, and `none` an optional one.
    Never,
    Bool,
    /// Back ends drop checks on the strength of these bounds, so an expression's interval must hold all its values.
    Int(Interval),
    Rational,
    Enum(Arc<Enumeration>),
    /// Never directly of another optional type.
    Optional(Arc<Type>),
    Tuple(Arc<[Type]>),
    Record(Arc<Record>),
    /// Index, which is finite, and element.
    Array(Arc<Type>, Arc<Type>),
    /// Only the result of `reach` and what is made from it may have elements of a type that is not finite.
    Set(Arc<Type>),
    /// Element, and the greatest length if that is known.
    List(Arc<Type>, Option<usize>),
    Move,
    Text,
    /// Something that only queries handle, such as a strategy, under the name that messages give it.
    Opaque(&'static str),
}

impl Type {
    pub const INT: Type = Type::Int(Interval::ALL);

    pub fn int(low: i64, high: i64) -> Type {
        Type::Int(Interval::new(low, high))
    }

    pub fn optional(self) -> Type {
        if let Type::Optional(_) = self { self } else { Type::Optional(Arc::new(self)) }
    }

    pub fn list(element: Type, capacity: Option<usize>) -> Type {
        Type::List(Arc::new(element), capacity)
    }

    /// The type without its optionality: `T` for both `T?` and `T`.
    pub fn required(&self) -> &Type {
        if let Type::Optional(inner) = self { inner } else { self }
    }

    /// The types of a tuple's or record's parts.
    pub fn parts(&self) -> Option<&[Type]> {
        match self {
            Type::Tuple(parts) => Some(parts),
            Type::Record(record) => Some(&record.types),
            _ => None,
        }
    }

    /// What an array, set or list yields as a domain.
    pub fn element(&self) -> Option<&Type> {
        match self {
            Type::Array(_, element) | Type::Set(element) | Type::List(element, _) => Some(element),
            _ => None,
        }
    }

    /// The numbers that stand for the values of a truth value, integer or enumeration.
    pub fn interval(&self) -> Option<Interval> {
        match self {
            Type::Never => Some(Interval::new(0, -1)),
            Type::Bool => Some(Interval::new(0, 1)),
            Type::Int(interval) => Some(*interval),
            Type::Enum(enumeration) => Some(Interval::new(0, enumeration.members.len() as i64 - 1)),
            _ => None,
        }
    }

    pub fn is_finite(&self) -> bool {
        match self {
            Type::Never | Type::Bool | Type::Enum(_) => true,
            Type::Int(interval) => *interval != Interval::ALL,
            Type::Rational | Type::Move | Type::Text | Type::Opaque(_) | Type::List(_, None) => false,
            Type::Optional(inner) | Type::Array(_, inner) | Type::Set(inner) | Type::List(inner, _) => {
                inner.is_finite()
            }
            Type::Tuple(parts) => parts.iter().all(Type::is_finite),
            Type::Record(record) => record.types.iter().all(Type::is_finite),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Type::Never => write!(out, "nothing"),
            Type::Bool => write!(out, "bool"),
            Type::Int(Interval::ALL) => write!(out, "int"),
            Type::Int(interval) => write!(out, "{}..={}", interval.low, interval.high),
            Type::Rational => write!(out, "rational"),
            Type::Enum(enumeration) => write!(out, "{}", write_name(&enumeration.name)),
            Type::Record(record) => write!(out, "{}", write_name(&record.name)),
            Type::Optional(inner) => match **inner {
                Type::Never => write!(out, "none"),
                Type::Int(Interval::ALL) => write!(out, "int?"),
                Type::Int(_) | Type::Array(..) | Type::Set(_) | Type::List(..) => write!(out, "({inner})?"),
                _ => write!(out, "{inner}?"),
            },
            Type::Tuple(parts) => write!(out, "({})", joined(parts)),
            Type::Array(index, element) => match &**index {
                Type::Tuple(axes) => write!(out, "array[{}] of {element}", joined(axes)),
                _ => write!(out, "array[{index}] of {element}"),
            },
            Type::Set(element) => write!(out, "set of {element}"),
            Type::List(element, Some(capacity)) => write!(out, "list[{capacity}] of {element}"),
            Type::List(element, None) => write!(out, "list of {element}"),
            Type::Move => write!(out, "move"),
            Type::Text => write!(out, "string"),
            Type::Opaque(name) => write!(out, "{name}"),
        }
    }
}

fn joined(types: &[Type]) -> String {
    types.iter().map(Type::to_string).collect::<Vec<_>>().join(", ")
}
