//! The winning strategy of an evaluation game, seen as moves of the game that the formula is about.

use ludex_game::Result;
use ludex_game::formula::Formula;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Claim, Opening, Order, Search, Status};
use crate::ModelChecker;
use crate::hops::Leg;

/// The work that may go into making a proof short.
const POLISH: usize = 1 << 15;

/// A claim, and the way to its position.
type Child = (Claim, Vec<Leg>);

pub struct Proof<'a> {
    checker: &'a ModelChecker,
    search: Search,
    truth: bool,
    pub root: Claim,
}

/// One way in which a proof goes on to another position.
pub struct Sequel {
    pub legs: Vec<Leg>,
    /// What is still to be shown there.
    pub claims: Vec<Claim>,
    /// Whether the winner picked this way, as against having to answer it.
    pub picked: bool,
}

impl<'a> Proof<'a> {
    /// Shows that the formula has the truth value that it does, unless that takes more work than `most`.
    pub fn find(
        checker: &'a ModelChecker,
        formula: &Formula,
        position: &[u64],
        most: usize,
    ) -> Result<Option<Proof<'a>>> {
        let truth = checker.truth_at(formula, position)?;
        let mut search = Search { goal: Some(truth.into()), ..checker.guided_search(formula)? };
        let (mut allowance, mut order) = (POLISH, Order::ShallowFirst);
        while search.advance(checker, position, allowance, order)?.is_none() {
            if search.work >= most {
                return Ok(None);
            }
            (allowance, order) = (allowance.saturating_mul(4), Order::DeepFirst);
        }
        Ok(Some(Proof { checker, root: search.game.root(position)?, search, truth }))
    }

    pub fn position(&self, claim: Claim) -> &[u64] {
        self.search.game.position(claim)
    }

    /// The ways on from claims about one position: the winner's one choice, or all of the loser's.
    pub fn sequels(&mut self, claims: &[Claim]) -> Result<Vec<Sequel>> {
        let (mut sequels, mut places) = (Vec::<Sequel>::new(), FxHashMap::default());
        let mut pending: Vec<_> = claims.iter().rev().map(|claim| (*claim, false)).collect();
        let mut seen: FxHashSet<_> = claims.iter().copied().collect();
        while let Some((claim, committed)) = pending.pop() {
            self.checker.limits().check()?;
            let (children, picked) = self.children(claim)?;
            let (first, picked) = (pending.len(), committed || picked && self.search.game.is_modal(claim));
            for (child, legs) in children {
                if legs.is_empty() {
                    pending.extend(seen.insert(child).then_some((child, picked && child.whole().is_none())));
                    continue;
                }
                let place = *places.entry(legs.clone()).or_insert(sequels.len());
                if place == sequels.len() {
                    sequels.push(Sequel { legs, claims: Vec::new(), picked });
                }
                let sequel = &mut sequels[place];
                sequel.picked &= picked;
                sequel.claims.extend((!sequel.claims.contains(&child)).then_some(child));
            }
            pending[first..].reverse();
        }
        Ok(sequels)
    }

    /// The children that the proof covers, and whether the winner had a choice to make.
    fn children(&mut self, claim: Claim) -> Result<(Vec<Child>, bool)> {
        let (game, mut children) = (&mut self.search.game, Vec::new());
        if game.is_atomic(claim) {
            return Ok((Vec::new(), false));
        }
        let picks =
            matches!(game.open(self.checker, claim, &mut children)?, Opening::Choice { some } if some == self.truth);
        let ways = game.ways(self.checker, claim, &children)?;
        let children = children.into_iter().zip(ways);
        match self.search.numbers.get(&claim).map(|number| self.search.records[*number as usize].status) {
            Some(Status::Settled { choice, .. }) if picks => {
                Ok((children.skip(choice as usize).take(1).collect(), true))
            }
            _ => Ok((children.collect(), false)),
        }
    }
}
