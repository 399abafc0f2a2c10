//! The winning strategy of an evaluation game, seen as moves of the game that the formula is about.

use ludex_diagnostic::Kind;
use ludex_game::Result;
use ludex_game::formula::Formula;
use rustc_hash::{FxHashMap, FxHashSet};

use super::claims::ClaimExpansion;
use super::{ClaimStatus, EquationClaim, LocalSolver, SearchOrder};
use crate::ModelChecker;
use crate::programs::route::TransitionLabel;

/// The work that may go into making a proof short.
const WORK_FOR_SHORT_PROOF: u64 = 1 << 15;

/// A claim, and the way to its position.
type LabelledChild = (EquationClaim, Vec<TransitionLabel>);

pub struct EvaluationProof<'a> {
    checker: &'a ModelChecker,
    search: LocalSolver,
    truth: bool,
    pub root: EquationClaim,
}

/// A transition along which a proof goes on to another position.
pub struct Continuation<Claims = Vec<EquationClaim>> {
    pub labels: Vec<TransitionLabel>,
    /// What is still to be shown there.
    pub claims: Claims,
    /// Whether the winner chose this transition. Otherwise the loser did, and the proof must answer it.
    pub picked: bool,
}

impl<'a> EvaluationProof<'a> {
    /// Shows that the formula has the truth value that it does, unless that takes more work than `most`.
    pub fn find(
        checker: &'a ModelChecker,
        formula: &Formula,
        position: &[u64],
        most: u64,
    ) -> Result<Option<EvaluationProof<'a>>> {
        let truth = checker.truth_at(formula, position)?;
        let mut search = LocalSolver { goal: Some(truth.into()), ..checker.local_solver(formula)? };
        let mut allowance = WORK_FOR_SHORT_PROOF;
        let mut order = SearchOrder::ShallowFirst;
        loop {
            match search.advance(checker, position, allowance, order) {
                // A relation that diagrams have followed may lead to more positions than a proof can visit.
                Err(error) if error.diagnostic().kind == Kind::Limit && checker.uses_diagrams() => {
                    return checker.limits().check().map(|()| None);
                }
                Ok(None) => {}
                verdict => break verdict.map(drop)?,
            }
            if search.work >= most {
                return Ok(None);
            }
            (allowance, order) = (allowance.saturating_mul(4), SearchOrder::DeepFirst);
        }
        Ok(Some(EvaluationProof { checker, root: search.game.root(position)?, search, truth }))
    }

    pub fn position(&self, claim: EquationClaim) -> &[u64] {
        self.search.game.position(claim)
    }

    /// How the proof goes on from claims about one position: by the winner's one choice, or by each of the loser's.
    pub fn continuations(&mut self, claims: &[EquationClaim]) -> Result<Vec<Continuation>> {
        let mut continuations = Vec::<Continuation>::new();
        let mut places = FxHashMap::default();
        let mut pending: Vec<_> = claims.iter().rev().map(|claim| (*claim, false)).collect();
        let mut seen: FxHashSet<_> = claims.iter().copied().collect();
        while let Some((claim, committed)) = pending.pop() {
            self.checker.limits().check()?;
            let (children, picked) = self.children(claim)?;
            let first = pending.len();
            let picked = committed || picked && self.search.game.is_modal(claim);
            for (child, labels) in children {
                if labels.is_empty() {
                    pending.extend(seen.insert(child).then_some((child, picked && child.whole().is_none())));
                    continue;
                }
                let place = *places.entry(labels.clone()).or_insert(continuations.len());
                if place == continuations.len() {
                    continuations.push(Continuation { labels, claims: Vec::new(), picked });
                }
                let continuation = &mut continuations[place];
                continuation.picked &= picked;
                continuation.claims.extend((!continuation.claims.contains(&child)).then_some(child));
            }
            pending[first..].reverse();
        }
        Ok(continuations)
    }

    /// The children that the proof covers, and whether the winner had a choice to make.
    fn children(&mut self, claim: EquationClaim) -> Result<(Vec<LabelledChild>, bool)> {
        let game = &mut self.search.game;
        let mut children = Vec::new();
        if game.is_atomic(claim) {
            return Ok((Vec::new(), false));
        }
        let picks = matches!(game.expand(self.checker, claim, &mut children)?, ClaimExpansion::Choice { existential } if existential == self.truth);
        let labels_to_children = game.labels_to_children(self.checker, claim, &children)?;
        let children = children.into_iter().zip(labels_to_children);
        match self.search.numbers.get(&claim).map(|number| self.search.records[*number as usize].status) {
            Some(ClaimStatus::Settled { choice, .. }) if picks => {
                Ok((children.skip(choice as usize).take(1).collect(), true))
            }
            _ => Ok((children.collect(), false)),
        }
    }
}
