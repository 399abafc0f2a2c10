//! Sets of players, each of which is one word.
//!
//! A set of the first 63 players has a bit for each, and compiled code reads and writes those. The top bit marks any
//! other set, and the rest of its word says which: a single player, or an entry in a table that the process shares.

use std::sync::LazyLock;

use parking_lot::RwLock;
use rustc_hash::FxHashMap;

use crate::Rational;

/// A player's place in the game's list of players.
pub type Player = usize;

pub const MAX_PLAYERS: usize = 1 << 12;

const LARGE: u64 = 1 << 63;
/// The first player who has no bit. With [`LARGE`] alone, the word of this one looks as if they had.
const FIRST_LARGE: Player = 63;

/// The members of each large set of several players, in order. Entries are never freed.
#[derive(Default)]
struct LargeSets {
    members: Vec<&'static [u16]>,
    numbers: FxHashMap<&'static [u16], usize>,
}

static LARGE_SETS: LazyLock<RwLock<LargeSets>> = LazyLock::new(RwLock::default);

/// Equal sets have equal words.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PlayerSet(pub u64);

impl PlayerSet {
    /// In a game with fewer players than this, each player is a bit of the word.
    pub const CAPACITY: usize = 64;

    #[inline]
    pub fn only(player: Player) -> PlayerSet {
        PlayerSet(player.checked_sub(FIRST_LARGE).map_or_else(|| 1 << player, |later| LARGE | later as u64))
    }

    /// Who wins a game without a `win` rule: the player whose payoff is above every other player's, if there is one.
    pub fn sole_best(payoffs: &[Rational]) -> PlayerSet {
        let players = 0..payoffs.len();
        players.clone().filter(|&p| players.clone().all(|q| p == q || payoffs[p] > payoffs[q])).collect()
    }

    #[inline]
    fn is_large(self) -> bool {
        self.0 & LARGE != 0
    }

    /// The members of a large set, in order.
    #[cold]
    fn members(self) -> &'static [u16] {
        static EVERYONE: LazyLock<Vec<u16>> = LazyLock::new(|| (0..MAX_PLAYERS as u16).collect());
        let number = (self.0 ^ LARGE) as usize;
        match number.checked_sub(MAX_PLAYERS) {
            None => &EVERYONE[FIRST_LARGE + number..][..1],
            Some(_) if self == PlayerSet::EVERYONE => &EVERYONE,
            Some(entry) => LARGE_SETS.read().members[entry],
        }
    }

    /// All the players that any game could have.
    pub const EVERYONE: PlayerSet = PlayerSet(u64::MAX);

    #[cold]
    fn large(mut members: Vec<u16>) -> PlayerSet {
        members.sort_unstable();
        members.dedup();
        match members[..] {
            [only] => return PlayerSet::only(only.into()),
            _ if members.len() == MAX_PLAYERS => return PlayerSet::EVERYONE,
            _ => {}
        }
        let mut sets = LARGE_SETS.write();
        let entry = sets.numbers.get(&members[..]).copied().unwrap_or_else(|| {
            let (members, entry) = (&*members.leak(), sets.members.len());
            sets.members.push(members);
            sets.numbers.insert(members, entry);
            entry
        });
        PlayerSet(LARGE | (MAX_PLAYERS + entry) as u64)
    }

    #[inline]
    pub fn contains(self, player: Player) -> bool {
        if self.is_large() {
            return self.members().binary_search(&(player as u16)).is_ok();
        }
        player < FIRST_LARGE && self.0 >> player & 1 == 1
    }

    #[inline]
    pub fn len(self) -> usize {
        if self.is_large() { self.members().len() } else { self.0.count_ones() as usize }
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Player> {
        let (mut bits, members) = if self.is_large() { (0, self.members()) } else { (self.0, &[][..]) };
        let mut members = members.iter();
        std::iter::from_fn(move || {
            if bits == 0 {
                return members.next().map(|member| Player::from(*member));
            }
            let lowest = bits.trailing_zeros() as Player;
            bits &= bits - 1;
            Some(lowest)
        })
    }

    /// Whether the two have a member in common.
    #[inline]
    pub fn meets(self, other: PlayerSet) -> bool {
        if self.is_large() || other.is_large() {
            self.iter().any(|it| other.contains(it))
        } else {
            self.0 & other.0 != 0
        }
    }

    /// What `player` is paid when these are the winners.
    #[inline]
    pub fn payoff(self, player: Player) -> i8 {
        match (self.contains(player), self.is_empty()) {
            (true, _) => 1,
            (false, true) => 0,
            (false, false) => -1,
        }
    }

    /// Writes what each player is paid when these are the winners.
    pub fn write_payoffs(self, payoffs: &mut [Rational]) {
        payoffs.iter_mut().enumerate().for_each(|(player, payoff)| *payoff = self.payoff(player).into());
    }
}

impl FromIterator<Player> for PlayerSet {
    fn from_iter<I: IntoIterator<Item = Player>>(players: I) -> PlayerSet {
        let (mut bits, mut later) = (0, Vec::new());
        for player in players {
            if player < FIRST_LARGE { bits |= 1 << player } else { later.push(player as u16) }
        }
        if later.is_empty() {
            return PlayerSet(bits);
        }
        later.extend(PlayerSet(bits).iter().map(|player| player as u16));
        PlayerSet::large(later)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::{MAX_PLAYERS, PlayerSet};
    use crate::Random;

    #[test]
    fn sets_of_any_size_agree_with_sets_of_numbers() {
        for seed in 0..300 {
            let random = &mut Random::stream(seed, 0);
            let players = [3, 63, 64, 66, MAX_PLAYERS][random.below(5)];
            let mut draw = || Vec::from_iter((0..random.below(5)).map(|_| players - 1 - random.below(players.min(6))));
            let (one, other) = (draw(), draw());
            let (set, numbers) = (PlayerSet::from_iter(one.clone()), BTreeSet::from_iter(one.clone()));
            assert!(set.iter().eq(numbers.iter().copied()), "seed {seed}");
            assert!((0..MAX_PLAYERS).all(|player| set.contains(player) == numbers.contains(&player)), "seed {seed}");
            assert_eq!((set.len(), set), (numbers.len(), one.into_iter().rev().collect()), "seed {seed}");
            assert_eq!(set.meets(other.iter().copied().collect()), other.iter().any(|it| numbers.contains(it)));
        }
        assert_eq!(PlayerSet::from_iter(0..MAX_PLAYERS), PlayerSet::EVERYONE);
    }
}
