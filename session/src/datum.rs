//! Values as they leave a session: in the form that both source text and JSON can be made from.

use std::cell::RefCell;
use std::fmt;

use ludex_check::types::mentions;
use ludex_game::formula::Strategy;
use ludex_game::{Limits, Rational, Result};
use ludex_ir::{Opaque, Type, Value};

use crate::in_use::GameInUse;
use crate::{Notation, built_ins, validity};

/// How many bytes of a value a diagnostic shows.
const BRIEF_LENGTH: usize = 300;

/// It displays as it is written in source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Datum {
    None,
    Bool(bool),
    Number(Rational),
    /// A list, set or array.
    List(Vec<Datum>),
    /// Two parts or more.
    Tuple(Vec<Datum>),
    /// Source that must start a line to be pasted back, such as a strategy.
    Declaration(String),
    Other(String),
}

impl Datum {
    /// It can fail because a solution is worked out only when it is looked at.
    pub(crate) fn of(value: &Value, ty: &Type, in_use: Option<&GameInUse>, limits: &Limits) -> Result<Datum> {
        limits.check()?;
        Ok(match (value, ty.required()) {
            (Value::None, _) => Datum::None,
            (Value::Bool(truth), _) => Datum::Bool(*truth),
            (Value::Int(integer), Type::Int(_) | Type::Rational) => Datum::Number((*integer).into()),
            (Value::Rational(fraction), _) => Datum::Number(Rational::clone(fraction)),
            (Value::Text(name), Type::Opaque(_)) => Datum::Other(name.to_string()),
            (Value::Opaque(opaque), _) if is_strategy(opaque) => Datum::Declaration(write(value, ty, in_use)?),
            (Value::Opaque(opaque), _) if let Some(source) = validity::source_of(opaque) => {
                Datum::Declaration(source.to_owned())
            }
            (Value::Parts(parts), Type::List(element, _) | Type::Set(element) | Type::Array(_, element)) => {
                Datum::List(parts.iter().map(|part| Datum::of(part, element, in_use, limits)).collect::<Result<_>>()?)
            }
            (Value::Parts(parts), Type::Tuple(types)) if parts.len() > 1 && !mentions(ty, is_opaque) => {
                let parts = parts.iter().zip(types.iter()).map(|(part, ty)| Datum::of(part, ty, in_use, limits));
                Datum::Tuple(parts.collect::<Result<_>>()?)
            }
            _ => Datum::Other(write(value, ty, in_use)?),
        })
    }

    /// For people. Source that can be pasted back, such as a strategy, keeps its fractions.
    pub fn written_in(&self, notation: Notation) -> String {
        if notation == Notation::Fractions || self.is_source() {
            self.to_string()
        } else {
            notation.rewrite(&self.to_string())
        }
    }

    fn is_source(&self) -> bool {
        matches!(self, Datum::Declaration(_)) || matches!(self, Datum::List(all) if all.iter().any(Datum::is_source))
    }

    fn has_declarations(&self) -> bool {
        matches!(self, Datum::List(elements) if matches!(elements.first(), Some(Datum::Declaration(_))))
    }

    pub(crate) fn brief(&self) -> String {
        clip(self.to_string())
    }
}

fn is_strategy(opaque: &Opaque) -> bool {
    opaque.0.is::<Strategy>() || opaque.0.downcast_ref().is_some_and(built_ins::Foreign::is_strategy)
}

fn is_opaque(ty: &Type) -> bool {
    matches!(ty, Type::Opaque(_))
}

pub(crate) fn clip(text: String) -> String {
    if text.len() <= BRIEF_LENGTH { text } else { format!("{}…", &text[..text.floor_char_boundary(BRIEF_LENGTH)]) }
}

fn write(value: &Value, ty: &Type, in_use: Option<&GameInUse>) -> Result<String> {
    let failure = RefCell::new(None);
    let text = value.write_with(ty, &|part, ty| match (part, in_use) {
        (Value::Move(made), Some(in_use)) => in_use.bare.write_move(*made),
        (Value::Opaque(opaque), _) => built_ins::write(opaque, ty, in_use).unwrap_or_else(|error| {
            failure.borrow_mut().get_or_insert(error);
            String::new()
        }),
        _ => format!("<{ty}>"),
    });
    failure.into_inner().map_or(Ok(text), Err)
}

impl fmt::Display for Datum {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Datum::None => write!(out, "none"),
            Datum::Bool(truth) => write!(out, "{truth}"),
            Datum::Number(number) => write!(out, "{number}"),
            Datum::Declaration(text) | Datum::Other(text) => write!(out, "{text}"),
            Datum::List(elements) if matches!(elements.first(), Some(Datum::Declaration(_))) => {
                write!(out, "{}", elements.iter().map(Datum::to_string).collect::<Vec<_>>().join("\n"))
            }
            // An empty line parts one player's strategies from the next player's.
            Datum::List(groups) if groups.iter().any(Datum::has_declarations) => {
                write!(out, "{}", groups.iter().map(Datum::to_string).collect::<Vec<_>>().join("\n\n"))
            }
            Datum::List(elements) | Datum::Tuple(elements) => {
                let (open, close) = if let Datum::List(_) = self { ("[", "]") } else { ("(", ")") };
                write!(out, "{open}")?;
                for (index, element) in elements.iter().enumerate() {
                    write!(out, "{}{element}", if index == 0 { "" } else { ", " })?;
                }
                write!(out, "{close}")
            }
        }
    }
}
