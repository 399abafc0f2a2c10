//! How a player chooses between outcomes that pay her the same.

use std::cmp::Ordering;

use ludex_game::{Player, PlayerSet, Rational};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Ties {
    /// The least payoffs, compared in player order.
    #[default]
    Pessimistic,
    /// The greatest.
    Optimistic,
    /// Those of the first move.
    First,
}

impl Ties {
    /// `Greater` if `player` takes `left` over `right`. Under `First`, which needs moves to compare, it is pessimistic.
    pub fn compare(self, player: Player, left: &[Rational], right: &[Rational]) -> Ordering {
        left[player].cmp(&right[player]).then_with(|| match self {
            Ties::Pessimistic | Ties::First => right.cmp(left),
            Ties::Optimistic => left.cmp(right),
        })
    }

    /// How the payoffs that a player takes on a tie compare with those that she leaves. `Equal` is for the first move.
    pub fn preferred(self) -> Ordering {
        match self {
            Ties::Pessimistic => Ordering::Less,
            Ties::Optimistic => Ordering::Greater,
            Ties::First => Ordering::Equal,
        }
    }

    /// Whether `player` takes endless play over `value`, and so puts off the end.
    pub fn delays(self, player: Player, value: &[Rational]) -> bool {
        let sign = |payoff: &Rational| payoff.numerator().cmp(&dashu_int::IBig::ZERO);
        let leading = || value.iter().map(sign).find(|sign| sign.is_ne()).unwrap_or(Ordering::Equal);
        sign(&value[player])
            .then_with(|| if self == Ties::Optimistic { leading() } else { leading().reverse() })
            .is_lt()
    }
}

/// What each player is paid when these are the winners.
pub fn payoffs_of(winners: PlayerSet, players: usize) -> Vec<Rational> {
    (0..players).map(|player| winners.payoff(player).into()).collect()
}
