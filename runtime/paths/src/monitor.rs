//! Follows one simple formula along a play, by the breakpoint construction.
//!
//! A formula with no strong until inside a weak one is true just if, from some position on, what is left of it can be
//! met by safety formulas alone. The monitor *hopes* so, and *signals* whenever its hope is dashed. So the formula holds
//! if the signals stop. The other simple formulas are the negations of these, and hold if the signals go on.

use fixedbitset::FixedBitSet;
use ludex_game::Result;
use rustc_hash::FxHashMap;

use crate::formula::PathKind;
use crate::monotone::{Combination, Combinations, FALSE, TRUE};
use crate::{Path, Paths};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Monitor {
    /// The simple formula that it follows.
    pub path: Path,
    /// What the rest of the play must satisfy for the formula to hold, or if it [`needs_signals`] to fail.
    left: Combination,
    /// Safety formulas that imply that.
    hope: Combination,
}

/// Whether a simple formula holds if its monitor signals again and again, as opposed to finitely often.
pub fn needs_signals(paths: &Paths, path: Path) -> bool {
    paths.nesting(path).strong_in_weak
}

/// For a formula that one position can settle only one way, its truth value on a play that never settles it.
pub fn truth_if_unsettled(paths: &Paths, path: Path) -> Option<bool> {
    let nesting = paths.nesting(path);
    (!nesting.strong || !nesting.weak).then_some(!nesting.strong)
}

impl Monitor {
    pub fn new(paths: &mut Paths, combinations: &mut Combinations, path: Path) -> Result<Monitor> {
        let followed = if needs_signals(paths, path) { paths.not(path)? } else { path };
        Ok(Monitor { path, left: combinations.only(followed), hope: FALSE })
    }

    pub fn signals(self) -> bool {
        self.hope == FALSE
    }

    /// The formula's truth value, if the play so far has settled it.
    pub fn verdict(self, paths: &Paths) -> Option<bool> {
        (self.left <= TRUE).then(|| (self.left == TRUE) != needs_signals(paths, self.path))
    }
}

/// Takes monitors past one position.
pub struct Progression<'a> {
    paths: &'a Paths,
    /// The propositions that hold at the position.
    letter: &'a FixedBitSet,
    done: FxHashMap<Path, Combination>,
}

impl<'a> Progression<'a> {
    pub fn new(paths: &'a Paths, letter: &'a FixedBitSet) -> Progression<'a> {
        Progression { paths, letter, done: FxHashMap::default() }
    }

    pub fn advance(&mut self, combinations: &mut Combinations, monitor: Monitor) -> Result<Monitor> {
        let paths = self.paths;
        let mut progress = |combinations: &mut Combinations, whole| {
            combinations.substitute(whole, &mut |all, path| self.left_of(all, path), &mut FxHashMap::default())
        };
        let left = progress(combinations, monitor.left)?;
        let hope = match monitor.signals() {
            _ if truth_if_unsettled(paths, monitor.path).is_some() => TRUE,
            true => combinations.assuming(left, |path| paths.nesting(path).strong.then_some(false))?,
            false => progress(combinations, monitor.hope)?,
        };
        Ok(Monitor { left, hope, ..monitor })
    }

    /// What the play after the position must satisfy, for the play from the position to satisfy the formula.
    fn left_of(&mut self, combinations: &mut Combinations, path: Path) -> Result<Combination> {
        if let Some(known) = self.done.get(&path) {
            return Ok(*known);
        }
        let left = match self.paths.kind(path) {
            PathKind::Literal(number, truth) => Combination::from(self.letter[*number as usize] == *truth),
            PathKind::Junction(any, parts) => parts.iter().try_fold(Combination::from(!any), |joined, part| {
                self.left_of(combinations, *part).and_then(|part| combinations.join(*any, joined, part))
            })?,
            PathKind::Next(then) => combinations.only(*then),
            PathKind::Until(meanwhile, goal) | PathKind::WeakUntil(meanwhile, goal) => {
                let (meanwhile, again) = (self.left_of(combinations, *meanwhile)?, combinations.only(path));
                let (now, later) = (self.left_of(combinations, *goal)?, combinations.join(false, meanwhile, again)?);
                combinations.join(true, now, later)?
            }
        };
        self.done.insert(path, left);
        Ok(left)
    }
}
