//! Lists of payoffs, each stored once.

use std::hash::BuildHasher;
use std::ops::Index;

use hashbrown::HashTable;
use ludex_game::Rational;
use rustc_hash::FxBuildHasher;

/// A list of payoffs in some [`PayoffTable`]. Equal lists have equal numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct PayoffId(u32);

impl PayoffId {
    /// What an endless play pays.
    pub const ZERO: PayoffId = PayoffId(0);
}

pub(super) struct PayoffTable {
    players: usize,
    payoffs: Vec<Rational>,
    /// Hashes are kept because long fractions are slow to hash again.
    numbers: HashTable<(u64, PayoffId)>,
}

impl PayoffTable {
    pub fn new(players: usize) -> PayoffTable {
        let mut values = PayoffTable { players, payoffs: Vec::new(), numbers: HashTable::new() };
        values.add(vec![Rational::ZERO; players]);
        values
    }

    pub fn add(&mut self, payoffs: Vec<Rational>) -> PayoffId {
        let hash = FxBuildHasher.hash_one(&payoffs);
        if let Some((_, known)) = self.numbers.find(hash, |(_, value)| self[*value] == payoffs) {
            return *known;
        }
        let value = PayoffId(self.numbers.len() as u32);
        self.payoffs.extend(payoffs);
        self.numbers.insert_unique(hash, (hash, value), |(hash, _)| *hash);
        value
    }
}

impl Index<PayoffId> for PayoffTable {
    type Output = [Rational];

    fn index(&self, value: PayoffId) -> &[Rational] {
        &self.payoffs[value.0 as usize * self.players..][..self.players]
    }
}
