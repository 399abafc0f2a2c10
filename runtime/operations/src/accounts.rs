//! What the finished rounds of a repeated game come to, which is all that its outcome needs of them.

use std::sync::Arc;

use ludex_game::constructed::Standing;
use ludex_game::formula::Oracle;
use ludex_game::{Rational, Result, payoffs_at};
use ludex_logic::{ModelChecker, standing};
use parking_lot::RwLock;
use rustc_hash::FxHashMap;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Account {
    pub earned: Vec<Rational>,
    /// For each of the round's propositions, whether it held at some end.
    held: Vec<bool>,
    /// For each player, or empty if all go by payoffs.
    pub standings: Vec<Standing>,
}

/// Numbers accounts, so that one word of a state can hold one. Number 0 is that of no rounds.
pub(crate) struct Accounts {
    round: ModelChecker,
    known: RwLock<Numbering>,
}

struct Numbering {
    accounts: Vec<Arc<Account>>,
    numbers: FxHashMap<Arc<Account>, u64>,
}

impl Accounts {
    pub fn new(round: ModelChecker) -> Accounts {
        let vocabulary = round.vocabulary();
        let empty = Arc::new(Account {
            earned: vec![Rational::ZERO; round.players().len()],
            held: vec![false; vocabulary.propositions.len()],
            standings: vec![Standing::default(); vocabulary.preferences.len()],
        });
        let known = Numbering { accounts: vec![empty.clone()], numbers: FxHashMap::from_iter([(empty, 0)]) };
        Accounts { round, known: RwLock::new(known) }
    }

    pub fn get(&self, number: u64) -> Arc<Account> {
        self.known.read().accounts[number as usize].clone()
    }

    pub fn has_held(&self, number: u64, proposition: &str) -> bool {
        let place = self.round.vocabulary().propositions.iter().position(|(name, _)| name == proposition);
        place.is_some_and(|place| self.get(number).held[place])
    }

    /// The account after one more round, which has come to this end.
    pub fn after(&self, number: u64, end: &[u64]) -> Result<u64> {
        let (round, game) = (&self.round, self.round.rules());
        let mut account = Account::clone(&self.get(number));
        account.earned.iter_mut().zip(payoffs_at(game, end)?).for_each(|(total, share)| *total += share);
        for (held, (name, proposition)) in account.held.iter_mut().zip(&round.vocabulary().propositions) {
            let earlier = || game.annotations().map_or(Ok(false), |inner| inner.held_in_a_round(name, end));
            *held = *held || round.holds(proposition, end)? || earlier()?;
        }
        for (player, total) in account.standings.iter_mut().enumerate() {
            let Standing { grades, payoff } = standing(round, player, end)?;
            total.grades.extend(grades);
            total.payoff += payoff;
        }
        let Numbering { accounts, numbers } = &mut *self.known.write();
        Ok(*numbers.entry(Arc::new(account)).or_insert_with_key(|account| {
            accounts.push(account.clone());
            accounts.len() as u64 - 1
        }))
    }
}
