//! The sets of outcomes that players can force by uniform strategies.

use std::collections::BTreeSet;

use ludex_game::information::Tree;
use ludex_game::{Limits, PlayerSet, Result};

use crate::pure_strategies::for_each_reduced_strategy;
use crate::sequence_form::PlayerSequences;

pub type OutcomeSet = BTreeSet<usize>;

/// The minimal powers, sorted. `outcome` numbers the outcome at an end's node.
pub fn powers(
    tree: &Tree,
    coalition: PlayerSet,
    mut outcome: impl FnMut(usize) -> Result<usize>,
    limits: &Limits,
) -> Result<Vec<OutcomeSet>> {
    let ends = tree.nodes().map(|node| tree.moves(node).is_empty().then(|| outcome(node)).transpose());
    let outcomes = ends.collect::<Result<Vec<_>>>()?;
    let mut found = Vec::new();
    let only_member = coalition.iter().next().filter(|_| coalition.len() == 1);
    if let Some(Ok(own)) = only_member.map(|player| PlayerSequences::of(tree, player)) {
        // Choices after different decisions are independent, so a sequence's powers are unions of one from each.
        let mut powers = vec![vec![OutcomeSet::new()]; own.count];
        outcomes.iter().zip(&own.at).for_each(|(outcome, &sequence)| powers[sequence as usize][0].extend(outcome));
        for decision in own.decisions.iter().rev() {
            let mut options = Vec::new();
            let mut unions = Vec::new();
            let below = powers[decision.sequences.clone()].iter_mut().flat_map(std::mem::take);
            below.for_each(|power| add_minimal(&mut options, power));
            for (known, option) in
                powers[decision.parent].iter().flat_map(|known| options.iter().map(move |one| (known, one)))
            {
                limits.check()?;
                add_minimal(&mut unions, known | option);
            }
            powers[decision.parent] = unions;
        }
        found = powers.swap_remove(0);
    } else {
        for_each_reduced_strategy(tree, coalition, limits, |_, ends| {
            add_minimal(&mut found, ends.iter().filter_map(|&end| outcomes[end]).collect());
            Ok(())
        })?;
    }
    found.sort();
    Ok(found)
}

fn add_minimal(powers: &mut Vec<OutcomeSet>, power: OutcomeSet) {
    if !powers.iter().any(|known| known.is_subset(&power)) {
        powers.retain(|known| !power.is_subset(known));
        powers.push(power);
    }
}
