//! The best mixed strategy to commit to, when the other player sees it and replies best, breaking ties for the leader.
//!
//! For one pure reply, that is a linear program (Conitzer and Sandholm). A follower in a tree has too many pure replies
//! to try, so they are built up decision by decision. A partial reply gets a bound from the same program, in which the
//! follower is taken to finish it in whichever way suits each of the leader's sequences.

use ludex_game::{Limits, Player, Rational, Result};

use super::replies::BestReplyConditions;
use crate::branches::BranchProbabilities;
use crate::nash::methods::NashProblem;
use crate::nash::{Concept, Ending, Equilibria, Equilibrium, unverified};
use crate::response::regrets;
use crate::scalar::{Scalar, indicator, sum};
use crate::sequence_form::PlayerSequences;

/// A reply in which the follower has chosen at the first few decisions that it reaches.
struct PartialReply {
    played: Vec<bool>,
    /// The first decision that is reached and has no move yet.
    next: Option<usize>,
    bound: Rational,
    commitment: Vec<Rational>,
}

struct CommitmentSearch<'a> {
    limits: &'a Limits,
    follower: &'a PlayerSequences,
    conditions: BestReplyConditions,
    /// What each of the leader's sequences gains with each of the follower's.
    gains: Vec<Vec<Rational>>,
}

pub fn run(problem: &NashProblem, found: &mut Equilibria) -> Result<Ending> {
    let &NashProblem { tree, options, limits, .. } = problem;
    let Concept::Leader(leader) = options.concept else { unreachable!("the table runs this only for a leader") };
    let search = CommitmentSearch::new(problem, leader);
    let task = limits.begin("trying replies", "linear programs", None);
    let mut best: Option<PartialReply> = None;
    let nothing = (0..search.follower.count).map(|sequence| sequence == 0).collect();
    let mut pending = Vec::from_iter(search.bounded(nothing, 0)?);
    while let Some(reply) = pending.pop() {
        if best.as_ref().is_some_and(|best| best.bound >= reply.bound) {
            continue;
        }
        let Some(next) = reply.next else {
            best = Some(reply);
            continue;
        };
        let before = pending.len();
        for sequence in search.follower.decisions[next].sequences.clone().rev() {
            let mut played = reply.played.clone();
            played[sequence] = true;
            pending.extend(search.bounded(played, next + 1)?);
            task.advance(1);
        }
        pending[before..].sort_by(|one, other| one.bound.cmp(&other.bound));
    }
    let best = best.ok_or_else(unverified)?;
    let reply: Vec<_> = best.played.iter().map(|&played| indicator(played)).collect();
    let mut realisations = [&best.commitment[..], &reply[..]];
    realisations.swap(0, leader);
    let profile = problem.form().profile(&realisations);
    let probabilities = BranchProbabilities::of(tree, &profile);
    if !regrets(tree, &probabilities, limits)?.0[1 - leader].is_zero() {
        return Err(unverified());
    }
    found.list.push(Equilibrium::exact(profile, probabilities.expected(tree)));
    Ok(Ending::at_one(options.one))
}

impl<'a> CommitmentSearch<'a> {
    fn new(problem: &'a NashProblem, leader: Player) -> CommitmentSearch<'a> {
        let form = problem.form();
        let follower = &form.players[1 - leader];
        let mut gains = vec![vec![Rational::ZERO; follower.count]; form.players[leader].count];
        for (reply, payoffs) in form.payoff_columns(leader).into_iter().enumerate() {
            payoffs.into_iter().for_each(|(sequence, payoff)| gains[sequence][reply] = payoff);
        }
        // With every payoff made positive, a program has the optimum 0 only if no commitment invites the reply.
        let least = problem.tree.outcomes().iter().map(|payoffs| &payoffs[leader]).min().cloned().unwrap_or_default();
        gains[0][0] += Rational::ONE - least;
        CommitmentSearch {
            limits: problem.limits,
            follower,
            conditions: BestReplyConditions::new(form, 1 - leader),
            gains,
        }
    }

    /// There is none if no commitment makes these sequences best. The decisions before `decided` have their moves.
    fn bounded(&self, played: Vec<bool>, decided: usize) -> Result<Option<PartialReply>> {
        let decisions = &self.follower.decisions;
        let most = |gains: &Vec<Rational>| {
            let mut values = gains.clone();
            for decision in decisions[decided..].iter().rev() {
                let best = values[self.follower.best(decision, &values)].clone();
                values[decision.parent] += best;
            }
            sum(values.iter().zip(&played).filter(|(_, played)| **played).map(|(value, _)| value))
        };
        let costs: Vec<_> = self.gains.iter().map(most).collect();
        let mut commitment = self.conditions.cone(&played).maximise(costs.clone(), 0, self.limits)?;
        commitment.truncate(costs.len());
        let bound = sum(&Vec::from_iter(costs.iter().zip(&commitment).map(|(cost, share)| cost.times(share))));
        let next = (decided..decisions.len()).find(|&own| played[decisions[own].parent]);
        Ok(bound.exceeds(0.0).then_some(PartialReply { played, next, bound, commitment }))
    }
}
