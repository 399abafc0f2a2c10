//! Changes a value from one type to another.

use crate::{Type, Value};

/// Converts a value, or says why it does not fit. At any depth, this adds or removes optionality, checks bounds, goes
/// between integers and enumerations or fractions, and goes between lists, sets and arrays.
pub fn convert(value: &Value, from: &Type, to: &Type) -> Result<Value, String> {
    if *value == Value::None {
        return match to {
            Type::Optional(_) => Ok(Value::None),
            _ => Err("`none` is used as a value".to_string()),
        };
    }
    let from = from.required();
    let to = to.required();
    let outside = || format!("{} is outside {to}", value.write(from));
    match (value, to) {
        (_, Type::Rational) => Ok(value.rational().into()),
        (Value::Rational(fraction), _) if !fraction.denominator().is_one() => {
            Err(format!("{fraction} is not an integer"))
        }
        (Value::Rational(fraction), _) => {
            let int = i64::try_from(fraction.numerator()).ok().map(Value::Int);
            int.filter(|int| to.holds(int)).ok_or_else(outside)
        }
        (Value::Parts(parts), _) => {
            let converted = parts.iter().zip(from.types_of_parts().zip(to.types_of_parts()));
            let converted = converted.map(|(part, (from, to))| convert(part, from, to)).collect();
            match (converted, to) {
                (Err(_), Type::Tuple(_)) if !parts.contains(&Value::None) => Err(outside()),
                (converted, _) => collect_as(converted?, to),
            }
        }
        _ if to.holds(value) => Ok(value.clone()),
        _ => Err(outside()),
    }
}

fn collect_as(parts: Vec<Value>, to: &Type) -> Result<Value, String> {
    match to {
        Type::Set(_) => Ok(Value::set(parts)),
        Type::Array(index, _) if index.size() != parts.len() => {
            Err(format!("{to} needs {} elements, but there are {}", index.size(), parts.len()))
        }
        Type::List(_, Some(capacity)) if parts.len() > *capacity => {
            Err(format!("{} elements do not fit in {to}", parts.len()))
        }
        _ => Ok(Value::Parts(parts.into())),
    }
}
