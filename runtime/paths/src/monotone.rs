//! Combinations of path formulas by `and` and `or`, as decision diagrams, so that equivalent ones are equal.

use ludex_game::{Limits, Result};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Path, Paths};

/// A combination's place in its [`Combinations`].
pub type Combination = u32;

pub const FALSE: Combination = 0;
pub const TRUE: Combination = 1;

/// It means `without or (path and with)`, where `without` implies `with` and both have only lower paths.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Decision {
    path: Path,
    without: Combination,
    with: Combination,
}

pub struct Combinations {
    decisions: Vec<Decision>,
    numbers: FxHashMap<Decision, Combination>,
    joined: FxHashMap<(bool, Combination, Combination), Combination>,
    limits: Limits,
}

impl Combinations {
    pub fn new(limits: &Limits) -> Combinations {
        let decisions = [FALSE, TRUE].map(|constant| Decision { path: 0, without: constant, with: constant }).to_vec();
        Combinations { decisions, numbers: FxHashMap::default(), joined: FxHashMap::default(), limits: limits.clone() }
    }

    pub fn only(&mut self, path: Path) -> Combination {
        if path <= Paths::TRUE {
            return Combination::from(path == Paths::TRUE);
        }
        self.decide(Decision { path, without: FALSE, with: TRUE })
    }

    fn decide(&mut self, decision: Decision) -> Combination {
        if decision.without == decision.with {
            return decision.with;
        }
        *self.numbers.entry(decision).or_insert_with(|| {
            self.decisions.push(decision);
            self.decisions.len() as Combination - 1
        })
    }

    /// The disjunction if `any`, and otherwise the conjunction.
    pub fn join(&mut self, any: bool, one: Combination, other: Combination) -> Result<Combination> {
        let (one, other) = (one.min(other), one.max(other));
        if one <= TRUE || one == other {
            return Ok(if one == Combination::from(any) { one } else { other });
        }
        if let Some(known) = self.joined.get(&(any, one, other)) {
            return Ok(*known);
        }
        self.limits.check()?;
        let path = self.decisions[one as usize].path.max(self.decisions[other as usize].path);
        let [first, second] = [one, other].map(|whole| match self.decisions[whole as usize] {
            decision if decision.path == path => (decision.without, decision.with),
            _ => (whole, whole),
        });
        let (without, with) = (self.join(any, first.0, second.0)?, self.join(any, first.1, second.1)?);
        let joined = self.decide(Decision { path, without, with });
        self.joined.insert((any, one, other), joined);
        Ok(joined)
    }

    /// Puts a combination in the place of each path.
    pub fn substitute(
        &mut self,
        whole: Combination,
        value: &mut dyn FnMut(&mut Combinations, Path) -> Result<Combination>,
        done: &mut FxHashMap<Combination, Combination>,
    ) -> Result<Combination> {
        if let Some(known) = (whole <= TRUE).then_some(&whole).or_else(|| done.get(&whole)) {
            return Ok(*known);
        }
        let Decision { path, without, with } = self.decisions[whole as usize];
        let (without, with) = (self.substitute(without, value, done)?, self.substitute(with, value, done)?);
        let own = value(self, path)?;
        let both = self.join(false, own, with)?;
        let new = self.join(true, without, both)?;
        done.insert(whole, new);
        Ok(new)
    }

    /// Gives some of the paths a truth value.
    pub fn assuming(&mut self, whole: Combination, truth: impl Fn(Path) -> Option<bool>) -> Result<Combination> {
        let mut value = |this: &mut Self, path| Ok(truth(path).map_or_else(|| this.only(path), Combination::from));
        self.substitute(whole, &mut value, &mut FxHashMap::default())
    }

    pub fn holds(&self, mut whole: Combination, truth: impl Fn(Path) -> bool) -> bool {
        while whole > TRUE {
            let Decision { path, without, with } = self.decisions[whole as usize];
            whole = if truth(path) { with } else { without };
        }
        whole == TRUE
    }

    /// The paths that it depends on, in order.
    pub fn paths(&self, whole: Combination) -> Vec<Path> {
        let (mut pending, mut paths) = (vec![whole], Vec::new());
        let mut seen = FxHashSet::from_iter([FALSE, TRUE]);
        while let Some(part) = pending.pop() {
            if seen.insert(part) {
                let Decision { path, without, with } = self.decisions[part as usize];
                paths.push(path);
                pending.extend([without, with]);
            }
        }
        paths.sort_unstable();
        paths.dedup();
        paths
    }

    /// The minimal sets of paths that give the whole this truth value by having it, each in order.
    pub fn sufficient(
        &self,
        whole: Combination,
        truth: bool,
        done: &mut FxHashMap<Combination, Vec<Vec<Path>>>,
    ) -> Result<Vec<Vec<Path>>> {
        if whole <= TRUE {
            return Ok(Vec::from_iter((whole == Combination::from(truth)).then(Vec::new)));
        }
        if let Some(known) = done.get(&whole) {
            return Ok(known.clone());
        }
        let Decision { path, without, with } = self.decisions[whole as usize];
        let (unhelped, helped) = if truth { (without, with) } else { (with, without) };
        let mut sets = self.sufficient(unhelped, truth, done)?;
        for mut set in self.sufficient(helped, truth, done)? {
            self.limits.check()?;
            if self.holds(unhelped, |other| set.binary_search(&other).is_ok() == truth) != truth {
                set.push(path);
                sets.push(set);
            }
        }
        done.insert(whole, sets.clone());
        Ok(sets)
    }
}
