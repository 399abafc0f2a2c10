//! The built-in types, and the words with which others are written.

use ludex_ir::Type;

use super::{BuiltIn, Kind, entry};
use crate::types::{PROGRAM, STRATEGY};

#[rustfmt::skip]
pub(super) static TYPES: &[BuiltIn] = &[
    entry("bool", &[], Kind::Type(|_, _| Ok(Type::Bool)), "The type of `false` and `true`."),
    entry("int", &[], Kind::Type(|_, _| Ok(Type::INT)), "The type of 64-bit integers."),
    entry("rational", &[], Kind::Type(|_, _| Ok(Type::Rational)), "The type of exact fractions."),
    entry("player", &[], Kind::Type(|cx, span| cx.players(span).map(Type::Enum)), "The type of the game's players."),
    entry("program", &[], Kind::Type(|_, _| Ok(PROGRAM)), "The type of programs."),
    entry("strategy", &[], Kind::Type(|_, _| Ok(STRATEGY)), "The type of strategies."),
    entry("array", &[], Kind::Word, "`array[I] of T` holds a `T` for each value of `I`.").written("array[3, 3] of bool"),
    entry("set", &[], Kind::Word, "`set of T` holds each value of `T` at most once.").written("set of 0..9"),
    entry("list", &[], Kind::Word, "`list[n] of T` holds up to `n` values in order.").written("list[5] of 0..9"),
    entry("std", &[], Kind::Word, "`std.name` is the library's or built-in `name`, even where it is hidden.")
        .written("std.len"),
];
