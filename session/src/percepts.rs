//! Reads back the words in which the engines spell percepts and values.

use std::sync::Arc;

use ludex_game::{Actor, Move, Player, Rational};
use ludex_ir::{Fragment, REVEALED, Rules, StatementKind, Type, Value, fits};
use ludex_learning::Sighting;

/// Reads the percepts of one game's rules.
pub(crate) struct PerceptReader {
    /// Every revealed value has one of these types. It is read in the first that it has, which may not be that of the
    /// statement that revealed it: which statement that was is no part of the percept.
    pub types: Vec<Type>,
    /// Whether `dual` has swapped the players.
    is_swapped: bool,
}

impl PerceptReader {
    pub fn new(rules: &Rules, is_swapped: bool) -> PerceptReader {
        let mut shown = Vec::new();
        for node in Fragment::reachable(rules.code()) {
            if let Fragment::Statement(statement) = node
                && let StatementKind::Reveal(value, _) = &statement.kind
            {
                shown.push(value);
            }
        }
        shown.sort_by_key(|value| value.span.bytes().start);
        let mut types: Vec<Type> = Vec::new();
        for ty in shown.into_iter().map(|value| &value.ty) {
            if !types.iter().any(|known| is_within(ty, known)) {
                types.retain(|known| !is_within(known, ty));
                types.push(ty.clone());
            }
        }
        PerceptReader { types, is_swapped }
    }

    /// A revealed value follows the mark [`REVEALED`]. Other entries start with twice the number of an actor, counting
    /// chance as 0, plus 1 if the move follows.
    pub fn sightings<'w>(&self, mut words: &'w [u64]) -> Vec<Sighting<'w>> {
        let mut sightings = Vec::new();
        while let Some(&code) = words.split_off_first() {
            sightings.push(if code == REVEALED {
                let length_as = |ty| {
                    let mut rest = words;
                    unspell(ty, &mut rest).map(|_| words.len() - rest.len())
                };
                let found = self.types.iter().enumerate().find_map(|(kind, ty)| Some((kind, length_as(ty)?)));
                let (kind, length) = found.expect("some statement has revealed the value");
                Sighting::Value(kind, words.split_off(..length).unwrap_or_default())
            } else {
                let mover = (code / 2).checked_sub(1).map(|mover| (mover ^ u64::from(self.is_swapped)) as Player);
                let made = (code % 2 == 1).then(|| words.split_off_first()).flatten();
                Sighting::Move(mover.map_or(Actor::Chance, Actor::Player), made.copied().map(Move))
            });
        }
        sightings
    }
}

/// Whether every value of one type is spelled and written as some value of the other is.
fn is_within(narrow: &Type, wide: &Type) -> bool {
    match (narrow.required(), wide.required()) {
        (Type::Int(_), Type::Int(_)) => fits(narrow, wide),
        (one, other) => narrow == wide || one == other && narrow == one,
    }
}

/// The value that these words spell, which is known to have this type.
pub(crate) fn value_of(ty: &Type, mut spelled: &[u64]) -> Value {
    unspell(ty, &mut spelled).expect("the words spell a value of their type")
}

/// Undoes [`Value::spell`], if the words begin with a value of this type.
fn unspell(ty: &Type, words: &mut &[u64]) -> Option<Value> {
    let mut take = |count: u64| words.split_off(..usize::try_from(count).ok()?);
    let tag = take(1)?[0];
    let value = match (tag, ty.required()) {
        (0, _) => Value::None,
        (1, Type::Bool) => Value::Bool(take(1)?[0] == 1),
        (2, Type::Int(_)) => Value::Int(take(1)?[0] as i64),
        (2, Type::Rational) => Rational::from(take(1)?[0] as i64).into(),
        (3, ty) => {
            let count = usize::try_from(take(1)?[0]).ok()?;
            let has_shape = ty.parts().map_or(ty.element().is_some(), |parts| parts.len() == count);
            let types = has_shape.then(|| ty.types_of_parts().take(count))?;
            let parts = types.map(|part| unspell(part, words)).collect::<Option<Arc<[Value]>>>()?;
            let is_ordered = !matches!(ty, Type::Set(_)) || parts.is_sorted_by(|a, b| a < b);
            is_ordered.then_some(Value::Parts(parts))?
        }
        (6.., ty) => {
            let length = tag - 6;
            let chunks = take(length.div_ceil(8))?.iter().zip((0..length).step_by(8));
            let bytes =
                chunks.flat_map(|(word, at)| word.to_be_bytes().into_iter().skip(8 - (length - at).min(8) as usize));
            let text = String::from_utf8(bytes.collect()).ok()?;
            match ty {
                Type::Enum(enumeration) if *enumeration.name == text => Value::Int(take(1)?[0] as i64),
                Type::Rational => text.parse::<Rational>().ok()?.into(),
                Type::Text => Value::Text(text.into()),
                _ => return None,
            }
        }
        _ => return None,
    };
    ty.holds(&value).then_some(value)
}
