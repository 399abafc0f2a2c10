//! The types of generated games, and their constants.

use std::fmt;

use ludex_game::Random;

use super::Generator;

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Bool,
    /// The least and the greatest.
    Int(i64, i64),
    Suit,
    Player,
    Optional(Box<Type>),
    Tuple(Vec<Type>),
    /// Its number in the name, and its fields.
    Record(usize, Vec<Type>),
    Array(Box<Type>, Box<Type>),
    Set(Box<Type>),
    List(u64, Box<Type>),
}

pub const SUITS: [&str; 3] = ["club", "heart", "spade"];

pub fn joined(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Type::Bool => write!(out, "bool"),
            Type::Int(low, high) => write!(out, "({low}..={high})"),
            Type::Suit => write!(out, "Suit"),
            Type::Player => write!(out, "player"),
            Type::Optional(inner) => write!(out, "({inner})?"),
            Type::Tuple(parts) => write!(out, "({})", joined(parts)),
            Type::Record(number, _) => write!(out, "Record{number}"),
            Type::Array(index, element) => write!(out, "(array[{index}] of {element})"),
            Type::Set(element) => write!(out, "(set of {element})"),
            Type::List(capacity, element) => write!(out, "(list[{capacity}] of {element})"),
        }
    }
}

impl Type {
    pub fn element(&self) -> Option<&Type> {
        match self {
            Type::Array(_, element) | Type::Set(element) | Type::List(_, element) => Some(element),
            _ => None,
        }
    }

    /// Whether the language takes the least and the greatest of such values.
    pub fn is_ordered(&self) -> bool {
        matches!(self, Type::Int(..) | Type::Suit | Type::Player | Type::Tuple(_) | Type::Record(..) | Type::List(..))
    }
}

impl Generator {
    /// How many values there are, or a huge number.
    pub fn count(&self, ty: &Type) -> u64 {
        let power = |base: u64, exponent: u64| base.saturating_pow(exponent.min(64) as u32);
        match ty {
            Type::Bool => 2,
            Type::Int(low, high) => high.abs_diff(*low) + 1,
            Type::Suit => SUITS.len() as u64,
            Type::Player => self.players as u64,
            Type::Optional(inner) => self.count(inner).saturating_add(1),
            Type::Tuple(parts) | Type::Record(_, parts) => {
                parts.iter().map(|part| self.count(part)).fold(1, u64::saturating_mul)
            }
            Type::Array(index, element) => power(self.count(element), self.count(index)),
            Type::Set(element) => power(2, self.count(element)),
            Type::List(most, element) => {
                (0..=*most).map(|length| power(self.count(element), length)).fold(0, u64::saturating_add)
            }
        }
    }

    /// About how many scalars a value may hold.
    pub fn size(&self, ty: &Type) -> u64 {
        match ty {
            Type::Optional(inner) => self.size(inner),
            Type::Tuple(parts) | Type::Record(_, parts) => parts.iter().map(|part| self.size(part)).sum(),
            _ => ty.element().map_or(1, |element| self.longest(ty) * self.size(element)),
        }
    }

    /// About how many elements a container may have.
    pub fn longest(&self, ty: &Type) -> u64 {
        match ty {
            Type::Array(index, _) => self.count(index),
            Type::Set(element) => self.count(element).min(20),
            Type::List(capacity, _) => *capacity,
            _ => 1,
        }
    }

    /// A type of this game that passes the test, or else `bool`.
    pub fn type_where(&mut self, test: impl Fn(&Generator, &Type) -> bool) -> Type {
        let fitting: Vec<Type> = self.types.iter().filter(|ty| test(self, ty)).cloned().collect();
        if fitting.is_empty() { Type::Bool } else { self.random.pick(&fitting).clone() }
    }

    pub fn small_type(&mut self) -> Type {
        self.type_where(|generator, ty| generator.size(ty) <= 12)
    }

    /// Adds a type made of those so far.
    pub fn invent_type(&mut self) {
        let countable = |most: u64| move |generator: &Generator, ty: &Type| generator.count(ty) <= most;
        let ty = match self.random.below(12) {
            0 => self.invent_range(),
            1 => Type::Int(-(1 << self.random.below(20)), 1 << self.random.below(34)),
            2 => Type::Optional(self.type_where(|_, ty| !matches!(ty, Type::Optional(_))).into()),
            3 => Type::Tuple(vec![self.small_type(), self.small_type()]),
            4 => {
                let fields = vec![self.small_type(), self.small_type()];
                self.declare(format!("record Record{}(f0: {}, f1: {})", self.types.len(), fields[0], fields[1]));
                Type::Record(self.types.len(), fields)
            }
            5 => return self.invent_board(),
            6 | 7 => Type::Array(self.type_where(countable(9)).into(), self.small_type().into()),
            8 | 9 => Type::Set(self.type_where(countable(5000)).into()),
            _ => Type::List(1 + self.random.below(6) as u64, self.small_type().into()),
        };
        self.types.push(ty);
    }

    pub fn invent_range(&mut self) -> Type {
        let low = *self.random.pick(&[0, 0, 0, 1, -2]);
        Type::Int(low, low + *self.random.pick(&[0, 1, 2, 2, 3, 4, 6, 8]))
    }

    /// Cells, perhaps more than fit in a word, with an array and a set over them.
    fn invent_board(&mut self) {
        let mut side = || Type::Int(0, *self.random.pick(&[1, 2, 3, 7, 8]));
        let (rows, columns) = (side(), side());
        let cell = match self.random.below(4) {
            0 => Type::Int(0, *self.random.pick(&[63, 64, 70, 130])),
            _ => Type::Tuple(vec![rows.clone(), columns.clone()]),
        };
        let content = self.type_where(|generator, ty| generator.size(ty) <= 2);
        self.types.extend([
            rows,
            columns,
            cell.clone(),
            Type::Set(cell.clone().into()),
            Type::Array(cell.into(), content.into()),
        ]);
    }

    /// A constant that converts to the type. Its choices never change the structure of the game around it.
    pub fn literal(&mut self, ty: &Type) -> String {
        let mut random = Random(self.constants.word());
        self.literal_from(ty, &mut random)
    }

    fn literal_from(&self, ty: &Type, random: &mut Random) -> String {
        let several = |count: u64, element: &Type, random: &mut Random| {
            format!("[{}]", joined((0..count).map(|_| self.literal_from(element, random))))
        };
        match ty {
            Type::Bool => (random.below(2) == 0).to_string(),
            Type::Int(low, _) => format!("({})", low + random.below(self.count(ty) as usize) as i64),
            Type::Suit => random.pick(&SUITS).to_string(),
            Type::Player => format!("p{}", random.below(self.players)),
            Type::Optional(_) if random.below(3) == 0 => "none".to_string(),
            Type::Optional(inner) => self.literal_from(inner, random),
            Type::Tuple(parts) => format!("({})", joined(parts.iter().map(|part| self.literal_from(part, random)))),
            Type::Record(_, parts) => {
                format!("{ty}({})", joined(parts.iter().map(|part| self.literal_from(part, random))))
            }
            Type::Array(index, element) => several(self.count(index), element, random),
            Type::Set(element) | Type::List(_, element) => {
                several(random.below(self.longest(ty) as usize + 1) as u64, element, random)
            }
        }
    }
}
