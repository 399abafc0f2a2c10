//! The parameters of built-ins, with short names for those that many have.

#[derive(Clone, Copy)]
pub struct Parameter {
    pub name: &'static str,
    pub takes: Takes,
    /// The default as a number: 0 or 1 for a truth value, and for a word its index. For a group, any means all players.
    pub default: Option<i64>,
}

/// What a parameter takes, and when that is evaluated.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Takes {
    Value,
    Player,
    /// A player, or a list or set of players.
    Group,
    Truth,
    /// One of these words, each given with its documentation. The argument is the word's index.
    OneOf(&'static [(&'static str, &'static str)]),
    Game,
    Strategy,
    /// Any number of strategies and lists of strategies.
    Strategies,
    Formula,
    Program,
    /// An expression that is evaluated at each position where it is needed.
    Observable,
    /// Likewise, but a number.
    Quantity,
    /// Likewise, but a truth value that may toss coins.
    Sample,
}

pub const fn takes(name: &'static str, takes: Takes) -> Parameter {
    Parameter { name, takes, default: None }
}

/// A truth value that is false unless it is given.
pub const fn flag(name: &'static str) -> Parameter {
    takes(name, Takes::Truth).or(0)
}

pub const X: Parameter = takes("x", Takes::Value);
pub const P: Parameter = takes("p", Takes::Player);
pub const F: Parameter = takes("f", Takes::Formula);
pub const E: Parameter = takes("e", Takes::Observable);
pub const S: Parameter = takes("s", Takes::Strategy);
pub const G: Parameter = takes("G", Takes::Game);
pub const H: Parameter = takes("H", Takes::Game);
pub const PROFILE: Parameter = takes("strategies", Takes::Strategies);
pub const ACTION: Parameter = takes("program", Takes::Program);

/// The default of a parameter that is `none` unless it is given.
pub(super) const NONE: i64 = i64::MIN;

impl Parameter {
    pub const fn or_none(self) -> Parameter {
        self.or(NONE)
    }

    pub const fn or(self, default: i64) -> Parameter {
        Parameter { default: Some(default), ..self }
    }

    pub(super) fn usage(&self) -> String {
        let name = self.name;
        match (self.takes, self.default) {
            (Takes::Strategies, _) => "s, t, ...".to_owned(),
            (_, None) => name.to_owned(),
            (_, Some(NONE)) => format!("{name} = none"),
            (Takes::OneOf(words), Some(index)) => format!("{name} = {}", words[index as usize].0),
            (Takes::Truth | Takes::Formula | Takes::Sample, Some(truth)) => format!("{name} = {}", truth != 0),
            (Takes::Group, Some(_)) => format!("{name} = player"),
            (_, Some(number)) => format!("{name} = {number}"),
        }
    }
}
