//! Subgame-perfect equilibria, built from the smallest subgames upwards.
//!
//! Filtering the extreme equilibria of the whole game could leave none, since play off the path is extreme where it
//! just deters a deviation, not where it is itself an equilibrium.

use ludex_diagnostic::Diagnostic;
use ludex_game::information::Tree;
use ludex_game::{Limits, Rational, Result};
use rustc_hash::FxHashMap;

use super::{Completeness, Equilibria, Equilibrium, NashOptions, most_listed, nash, unverified};
use crate::branches::BranchProbabilities;
use crate::checks::subgame_violation;
use crate::pure_strategies::next_combination;
use crate::response::regrets;
use crate::subgames::Subgames;

/// Once this many equilibria of subgames are known, each further subgame gets only one.
const MAX_PARTS: usize = 1 << 18;

/// An equilibrium of one subgame.
struct Part {
    payoffs: Vec<Rational>,
    /// The actions that it decides itself, and the parts that it takes from the subgames below.
    own: Vec<(usize, Rational)>,
    below: Vec<usize>,
    is_exact: bool,
}

pub fn perfect_equilibria(tree: &Tree, search: NashOptions, limits: &Limits) -> Result<Equilibria> {
    let subgames = Subgames::of(tree);
    let (mut parts, mut solved) = (Vec::<Part>::new(), FxHashMap::<usize, std::ops::Range<usize>>::default());
    let mut completeness = Completeness::Complete;
    // One pure equilibrium of a subgame may leave the game above with none, so all are needed.
    let inner = NashOptions { subgame_perfect: false, one: search.one && !search.pure, ..search };
    for root in subgames.roots() {
        let (roots, first) = (subgames.below(root), parts.len());
        let options: Vec<_> = roots.iter().map(|below| solved.remove(below).unwrap_or_default()).collect();
        let mut picks = vec![0; roots.len()];
        let mut more = options.iter().all(|option| !option.is_empty());
        while more {
            let below: Vec<_> = options.iter().zip(&picks).map(|(option, pick)| option.start + pick).collect();
            let settled = |node| &parts[below[roots.partition_point(|&other| other < node)]].payoffs[..];
            let truncated = subgames.truncated(root, &settled, limits)?;
            let found = nash(&truncated, inner, limits)?;
            if found.over_plans.is_some() {
                let error =
                    Diagnostic::error("mixed subgame-perfect equilibria need perfect recall, which this game lacks");
                return Err(error.note("ask for the pure ones, or for all equilibria").into());
            }
            completeness = completeness.max(found.completeness);
            parts.extend(found.list.into_iter().map(|equilibrium| Part::new(tree, &truncated, equilibrium, &below)));
            more = next_combination(&mut picks, |place| options[place].len());
            let most = if parts.len() > MAX_PARTS { 1 } else { most_listed(tree) };
            if parts.len() - first >= most && (more || parts.len() - first > most) {
                parts.truncate(first + most);
                (more, completeness) = (false, completeness.max(Completeness::TooMany));
            }
        }
        solved.insert(root, first..parts.len());
    }
    let tops = solved.remove(&0).unwrap_or_default().take(if search.one { 1 } else { usize::MAX });
    let list = tops.map(|top| assemble(tree, &parts, top, search.pure, limits)).collect::<Result<_>>()?;
    Ok(Equilibria::new(list, if search.one { Completeness::OneWanted } else { completeness }))
}

impl Part {
    fn new(tree: &Tree, truncated: &Tree, equilibrium: Equilibrium, below: &[usize]) -> Part {
        let actions = truncated.sets().iter().flat_map(|set| {
            let original = tree.set_at(truncated.state(set.first_node)[0] as usize).unwrap_or_default();
            tree.sets()[original].actions.clone()
        });
        let (own, is_exact) = (actions.zip(equilibrium.profile).collect(), equilibrium.error.is_zero());
        Part { payoffs: equilibrium.payoffs, own, below: below.to_vec(), is_exact }
    }
}

fn assemble(tree: &Tree, parts: &[Part], top: usize, pure: bool, limits: &Limits) -> Result<Equilibrium> {
    let (mut profile, mut pending, mut is_exact) = (vec![Rational::ZERO; tree.actions().len()], vec![top], true);
    while let Some(part) = pending.pop().map(|part| &parts[part]) {
        part.own.iter().for_each(|(action, probability)| profile[*action] = probability.clone());
        pending.extend(&part.below);
        is_exact &= part.is_exact;
    }
    let odds = BranchProbabilities::of(tree, &profile);
    let mut equilibrium = Equilibrium::exact(profile, parts[top].payoffs.clone());
    if !is_exact {
        equilibrium.error = regrets(tree, &odds, limits)?.0.into_iter().max().unwrap_or_default();
    } else if !pure && subgame_violation(tree, &odds, limits)?.is_some() {
        return Err(unverified());
    }
    Ok(equilibrium)
}
