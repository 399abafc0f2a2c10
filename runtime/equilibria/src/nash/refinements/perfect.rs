//! The equilibria of two players that are trembling-hand perfect in the normal form.
//!
//! With two players, those are the ones in which each strategy is a best reply to some completely mixed one. That is a
//! linear program over the sequence form, so the normal form is not needed.

use ludex_game::Result;
use rustc_hash::FxHashMap;

use super::replies::BestReplyConditions;
use crate::nash::methods::{NashProblem, search};
use crate::nash::{Concept, Ending, Equilibria, Equilibrium, NashMethod, NashOptions};

/// Keeps the perfect ones among the extreme, pure or symmetric equilibria.
pub fn run(problem: &NashProblem, found: &mut Equilibria) -> Result<Ending> {
    let &NashProblem { tree, options, limits, finishing, .. } = problem;
    let form = problem.form();
    let plain = NashOptions { concept: Concept::Nash, one: false, ..options };
    let all = search(&NashProblem::within(tree, plain, limits, finishing))?;
    found.record = all.record;
    let conditions = [0, 1].map(|player| BestReplyConditions::new(form, player));
    let mut verdicts = FxHashMap::default();
    let mut is_admissible = |equilibrium: &Equilibrium, player: usize| -> Result<bool> {
        let realisation = form.players[player].realisation_in(&equilibrium.profile);
        let key = (player, Vec::from_iter(realisation.iter().map(|probability| !probability.is_zero())));
        if let Some(&known) = verdicts.get(&key) {
            return Ok(known);
        }
        let verdict =
            conditions[player].cone(&key.1).has_positive_point(0..form.players[1 - player].count, finishing)?;
        Ok(*verdicts.entry(key).or_insert(verdict))
    };
    for equilibrium in all.list {
        if is_admissible(&equilibrium, 0)? && is_admissible(&equilibrium, 1)? {
            found.list.push(equilibrium);
        }
    }
    // In a game that is too large to enumerate, the one equilibrium that was found need not be perfect.
    let is_too_large =
        found.record.runs().any(|(method, _)| matches!(method, NashMethod::Lemke | NashMethod::LinearProgram));
    if found.list.is_empty() && is_too_large {
        found.list.push(super::trembling::quasi_perfect(problem)?);
    }
    Ok(Ending::Exhausted)
}
