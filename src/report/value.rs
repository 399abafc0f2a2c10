//! The values of a report's fields, and their JSON.

use std::fmt::{self, Display, Formatter};

use ludex_game::Rational;

use crate::Number;

/// A field of a [`Report`](super::Report). It displays for people: a number or a text bare, and a list with commas.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// `null` in JSON.
    None,
    /// A truth value.
    Bool(bool),
    /// A count or another whole number, however large. A number in JSON.
    Integer(Number),
    /// An exact payoff or probability. A string in JSON, such as `"-1/18"` or `"1"`.
    Fraction(Number),
    /// A payoff or probability that is only approximate. A string in JSON, such as `"0.2338"`.
    Decimal(f64),
    /// A statistic, or a bound on an error. A number in JSON.
    Float(f64),
    /// A name, a message, or something as it is written in source.
    Text(String),
    /// An array in JSON.
    List(Vec<Value>),
    /// An object in JSON.
    Record(Vec<(String, Value)>),
}

impl Value {
    pub(crate) fn integer(whole: impl Into<Rational>) -> Value {
        Value::Integer(Number(whole.into()))
    }

    pub(crate) fn record<Name: Into<String>>(fields: impl IntoIterator<Item = (Name, Value)>) -> Value {
        Value::Record(fields.into_iter().map(|(name, value)| (name.into(), value)).collect())
    }
}

macro_rules! conversions {
    ($($from:ty => $convert:expr),* $(,)?) => {$(
        impl From<$from> for Value {
            fn from(value: $from) -> Value {
                $convert(value)
            }
        }
    )*};
}

conversions! {
    bool => Value::Bool,
    u64 => Value::integer,
    usize => Value::integer,
    f64 => Value::Float,
    String => Value::Text,
    &str => |text: &str| Value::Text(text.to_owned()),
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Value {
        value.map_or(Value::None, T::into)
    }
}

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(values: Vec<T>) -> Value {
        values.into_iter().collect()
    }
}

impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Value {
        Value::List(values.into_iter().map(T::into).collect())
    }
}

impl Display for Value {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Value::None => write!(out, "none"),
            Value::Bool(truth) => write!(out, "{truth}"),
            Value::Integer(number) | Value::Fraction(number) => write!(out, "{number}"),
            Value::Decimal(number) | Value::Float(number) => write!(out, "{number}"),
            Value::Text(text) => write!(out, "{text}"),
            Value::List(values) => separated(out, values, ", ", |out, value| write!(out, "{value}")),
            Value::Record(fields) => separated(out, fields, ", ", |out, (name, value)| write!(out, "{name} {value}")),
        }
    }
}

/// Displays fields as a JSON object.
pub(super) struct Object<'a>(pub &'a [(String, Value)]);

impl Display for Object<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.write_str("{")?;
        separated(out, self.0, ",", |out, (name, value)| {
            write!(out, "{}:", serde_json::Value::from(name.as_str())).and_then(|()| write_json(out, value))
        })?;
        out.write_str("}")
    }
}

fn write_json(out: &mut Formatter<'_>, value: &Value) -> fmt::Result {
    match value {
        Value::None => write!(out, "null"),
        Value::Bool(_) | Value::Integer(_) => write!(out, "{value}"),
        Value::Fraction(_) | Value::Decimal(_) => write!(out, "\"{value}\""),
        Value::Float(number) => write!(out, "{}", serde_json::Value::from(*number)),
        Value::Text(text) => write!(out, "{}", serde_json::Value::from(text.as_str())),
        Value::List(values) => write!(out, "[{}]", fmt::from_fn(|out| separated(out, values, ",", write_json))),
        Value::Record(fields) => write!(out, "{}", Object(fields)),
    }
}

fn separated<T>(
    out: &mut Formatter<'_>,
    items: &[T],
    separator: &str,
    write: impl Fn(&mut Formatter<'_>, &T) -> fmt::Result,
) -> fmt::Result {
    items.iter().enumerate().try_for_each(|(place, item)| {
        out.write_str(if place == 0 { "" } else { separator })?;
        write(out, item)
    })
}
