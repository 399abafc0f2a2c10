//! Numbers the values of a finite type from 0, in the order of [`Value`].

use crate::{Type, Value};

impl Type {
    /// How many values there are, if the type is finite and the number fits.
    pub fn count(&self) -> Option<u64> {
        match self {
            Type::Never | Type::Bool | Type::Int(_) | Type::Enum(_) => self.interval()?.count(),
            Type::Optional(inner) => inner.count()?.checked_add(1),
            Type::Tuple(_) | Type::Record(_) => {
                self.parts()?.iter().try_fold(1u64, |count, part| count.checked_mul(part.count()?))
            }
            Type::Array(index, element) => element.count()?.checked_pow(index.count()?.try_into().ok()?),
            Type::Set(element) => 2u64.checked_pow(element.count()?.try_into().ok()?),
            Type::List(element, capacity) => count_lists(element.count()?, (*capacity)?),
            Type::Rational | Type::Move | Type::Text | Type::Opaque(_) => None,
        }
    }

    /// Whether a value of this shape lies within the type's bounds.
    pub fn holds(&self, value: &Value) -> bool {
        match (self, value) {
            (Type::Optional(inner), _) => *value == Value::None || inner.holds(value),
            (Type::Never, _) | (_, Value::None) => false,
            (_, Value::Int(int)) => self.interval().is_some_and(|interval| interval.contains(*int)),
            (Type::List(_, Some(capacity)), Value::Parts(parts)) if parts.len() > *capacity => false,
            (Type::Array(index, _), Value::Parts(parts)) if index.count() != Some(parts.len() as u64) => false,
            (_, Value::Parts(parts)) => parts.iter().zip(self.types_of_parts()).all(|(part, ty)| ty.holds(part)),
            _ => true,
        }
    }

    /// The value's number, or `None` if it is outside the type. The type must have a [`Type::count`].
    pub fn ordinal(&self, value: &Value) -> Option<u64> {
        match (self, value) {
            (Type::Optional(_), Value::None) => Some(0),
            (Type::Optional(inner), _) => Some(1 + inner.ordinal(value)?),
            (_, Value::Bool(truth)) => Some(u64::from(*truth)),
            (_, Value::Int(int)) => self.interval().filter(|all| all.contains(*int)).map(|all| int.abs_diff(all.low)),
            (Type::Set(element), Value::Parts(members)) => {
                let size = element.count()?;
                let mut next = 0;
                let mut ordinal = 0;
                for member in members.iter() {
                    // Before this set come the one that stops here, and those that go on with a smaller member.
                    let index = element.ordinal(member)?;
                    ordinal += 1 + (1 << (size - next)) - (1 << (size - index));
                    next = index + 1;
                }
                Some(ordinal)
            }
            (Type::List(element, capacity), Value::Parts(items)) => {
                items.iter().enumerate().try_fold(0, |ordinal, (index, item)| {
                    let tails = count_lists(element.count()?, (*capacity)?.checked_sub(index + 1)?)?;
                    Some(ordinal + 1 + element.ordinal(item)? * tails)
                })
            }
            (_, Value::Parts(parts)) => (parts.iter().zip(self.types_of_parts()))
                .try_fold(0, |ordinal, (part, ty)| Some(ordinal * ty.count()? + ty.ordinal(part)?)),
            _ => None,
        }
    }

    /// The value with this number, which is below the type's count.
    pub fn value_at(&self, ordinal: u64) -> Value {
        match self {
            Type::Bool => Value::Bool(ordinal == 1),
            Type::Int(interval) => Value::Int(interval.low.wrapping_add_unsigned(ordinal)),
            Type::Enum(_) => Value::Int(ordinal as i64),
            Type::Optional(inner) if ordinal > 0 => inner.value_at(ordinal - 1),
            Type::Tuple(parts) => digits(parts.iter(), ordinal),
            Type::Record(record) => digits(record.types.iter(), ordinal),
            Type::Array(index, element) => digits((0..index.size()).map(|_| &**element), ordinal),
            Type::Set(element) => set_at(element, ordinal),
            Type::List(element, capacity) => list_at(element, capacity.unwrap_or(0), ordinal),
            _ => Value::None,
        }
    }

    /// The count of a type that is known to have one, such as an array's index.
    pub fn known_count(&self) -> u64 {
        self.count().expect("the type checker bounds every type that is counted")
    }

    /// [`Type::known_count`] as a length in memory. A count that a `usize` cannot hold gives `usize::MAX`, which is
    /// past every limit on lengths.
    pub fn size(&self) -> usize {
        self.known_count().try_into().unwrap_or(usize::MAX)
    }

    /// The type of each part of a tuple or record, or of each element.
    pub fn types_of_parts(&self) -> impl Iterator<Item = &Type> {
        self.parts().unwrap_or_default().iter().chain(self.element().into_iter().cycle())
    }
}

/// How many lists there are of up to `capacity` items, each one of so many `elements`.
fn count_lists(elements: u64, capacity: usize) -> Option<u64> {
    if elements <= 1 {
        return (elements * capacity as u64).checked_add(1);
    }
    (0..capacity).try_fold(1u64, |tails, _| tails.checked_mul(elements)?.checked_add(1))
}

fn digits<'a>(types: impl DoubleEndedIterator<Item = &'a Type>, mut ordinal: u64) -> Value {
    let mut parts: Vec<Value> = (types.rev())
        .map(|ty| {
            let count = ty.known_count();
            let part = ty.value_at(ordinal % count);
            ordinal /= count;
            part
        })
        .collect();
    parts.reverse();
    Value::Parts(parts.into())
}

fn set_at(element: &Type, mut ordinal: u64) -> Value {
    let size = element.known_count();
    let mut members = Vec::new();
    for index in 0..size {
        let starting_here = 1 << (size - index - 1);
        if ordinal > starting_here {
            ordinal -= starting_here;
        } else if ordinal > 0 {
            members.push(element.value_at(index));
            ordinal -= 1;
        }
    }
    Value::Parts(members.into())
}

fn list_at(element: &Type, capacity: usize, mut ordinal: u64) -> Value {
    let mut items = Vec::new();
    while ordinal > 0 {
        let tails = count_lists(element.known_count(), capacity - items.len() - 1).unwrap_or(u64::MAX);
        items.push(element.value_at((ordinal - 1) / tails));
        ordinal = (ordinal - 1) % tails;
    }
    Value::Parts(items.into())
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use pretty_assertions::assert_eq;

    use crate::{Type, Value};

    #[test]
    fn ordinals_past_32_bits_are_kept_whole() {
        let wide = Type::int(0, (1 << 33) + 4);
        let value = [Value::Bool(true), Value::Int(1 << 33)].into_iter().collect();
        let pair = Type::Tuple([Type::Bool, wide].into());
        let ordinal = (1 << 34) + 5;
        assert_eq!((pair.ordinal(&value), pair.value_at(ordinal)), (Some(ordinal), value));
    }

    #[test]
    fn ordinals_number_every_value_once_and_in_order() {
        let small = || Arc::new(Type::int(-1, 1));
        let pair = Type::Tuple([Type::Bool.optional(), Type::int(3, 4)].into());
        let cases = [
            (pair.clone(), 6),
            (Type::Set(Arc::new(pair)), 64),
            (Type::Array(Arc::new(Type::Bool), small()), 9),
            (Type::List(small(), Some(3)), 1 + 3 + 9 + 27),
            (Type::Set(Arc::new(Type::Set(Arc::new(Type::Bool)))).optional(), 17),
        ];
        for (ty, count) in cases {
            assert_eq!(ty.count(), Some(count), "{ty}");
            let values: Vec<_> = (0..count).map(|ordinal| ty.value_at(ordinal)).collect();
            assert!(values.is_sorted_by(|a, b| a < b), "{ty}");
            for (ordinal, value) in (0..).zip(&values) {
                assert!(ty.holds(value), "{ty}");
                assert_eq!(ty.ordinal(value), Some(ordinal), "{ty}");
            }
        }
    }
}
