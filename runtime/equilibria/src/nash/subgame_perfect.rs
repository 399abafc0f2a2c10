//! Subgame-perfect equilibria, built from the smallest subgames upwards.
//!
//! Filtering the extreme equilibria of the whole game could leave none, since play off the path is extreme where it
//! just deters a deviation, not where it is itself an equilibrium.

use std::collections::BTreeSet;
use std::ops::Range;

use ludex_diagnostic::Diagnostic;
use ludex_game::information::Tree;
use ludex_game::{Player, Rational, Result};
use rustc_hash::FxHashMap;

use super::accuracy::Judge;
use super::methods::{NashProblem, search};
use super::{Ending, Equilibria, Equilibrium, NashMethod, NashOptions, most_listed, unverified};
use crate::branches::BranchProbabilities;
use crate::checks::subgame_violation;
use crate::pure_strategies::next_combination;
use crate::subgames::Subgames;

/// Once this many equilibria of subgames are known, each further subgame gets only one.
const MAX_PARTS: usize = 1 << 18;

/// An equilibrium of one subgame, which is a *part* of those of larger ones.
struct SubgameEquilibrium {
    payoffs: Vec<Rational>,
    /// The actions that it decides itself, and the parts that it takes from the subgames below.
    own: Vec<(usize, Rational)>,
    below: Vec<usize>,
    is_exact: bool,
}

#[derive(Default)]
struct SolvedSubgame {
    parts: Range<usize>,
    /// The players whose payoff varies over some connected set of its equilibria, of which only the extremes are parts.
    unsettled: BTreeSet<Player>,
}

pub fn run(problem: &NashProblem, found: &mut Equilibria) -> Result<Ending> {
    let &NashProblem { tree, options, limits, .. } = problem;
    let subgames = Subgames::of(tree);
    let mut parts = Vec::<SubgameEquilibrium>::new();
    let mut solved = FxHashMap::<usize, SolvedSubgame>::default();
    // One pure equilibrium of a subgame may leave the game above with none, so all are needed.
    let inner = NashOptions { subgame_perfect: false, one: options.one && !options.pure, ..options };
    for root in subgames.roots() {
        let roots = subgames.below(root);
        let smaller: Vec<_> = roots.iter().map(|below| solved.remove(below).unwrap_or_default()).collect();
        let unsettled_below: BTreeSet<_> = smaller.iter().flat_map(|subgame| &subgame.unsettled).copied().collect();
        let mut unsettled = unsettled_below.clone();
        let first = parts.len();
        let mut picks = vec![0; roots.len()];
        let mut more = smaller.iter().all(|subgame| !subgame.parts.is_empty());
        while more {
            let below: Vec<_> = smaller.iter().zip(&picks).map(|(subgame, pick)| subgame.parts.start + pick).collect();
            let payoffs_below = |node| &parts[below[roots.partition_point(|&other| other < node)]].payoffs[..];
            let truncated = subgames.truncated(root, &payoffs_below, limits)?;
            let here = search(&NashProblem::within(&truncated, inner, limits, limits))?;
            if here.over_plans.is_some() {
                let error =
                    Diagnostic::error("mixed subgame-perfect equilibria need perfect recall, which this game lacks");
                return Err(error.note("ask for the pure ones, or for all equilibria").into());
            }
            here.record.runs().for_each(|(method, ending)| found.record.add(method, ending));
            if truncated.sets().iter().any(|set| unsettled_below.contains(&set.player)) {
                found.record.add(NashMethod::Subgames, Ending::MixturesUntried);
            }
            if !options.pure {
                unsettled.extend(players_with_varying_payoffs(&here));
            }
            let equilibria = here.list.into_iter().chain(here.near_miss);
            parts.extend(equilibria.map(|equilibrium| SubgameEquilibrium::new(tree, &truncated, equilibrium, &below)));
            more = next_combination(&mut picks, |place| smaller[place].parts.len());
            let most = if parts.len() > MAX_PARTS { 1 } else { most_listed(tree.actions().len()) };
            if parts.len() - first >= most && (more || parts.len() - first > most) {
                parts.truncate(first + most);
                found.record.add(NashMethod::Subgames, Ending::TooMany);
                break;
            }
        }
        solved.insert(root, SolvedSubgame { parts: first..parts.len(), unsettled });
    }
    let mut ending = Ending::Exhausted;
    let range = problem.payoff_range();
    for top in solved.remove(&0).unwrap_or_default().parts {
        if !found.list_if_accurate(&range, assemble(problem, &parts, top)?, options) {
            ending = Ending::Missed;
        } else if options.one {
            // Whatever the subgames' lists lack no longer matters.
            found.record = Default::default();
            return Ok(Ending::OneWanted);
        }
    }
    Ok(ending)
}

/// The players to whom two equilibria of one component pay differently. The pure equilibria of a game in which one
/// player chooses have no numbers, but all lie in one component. Those that trying supports proves complete are isolated.
fn players_with_varying_payoffs(found: &Equilibria) -> BTreeSet<Player> {
    let mut varying = BTreeSet::new();
    let mut firsts = FxHashMap::default();
    let are_isolated = found.record.runs().any(|(method, _)| method == NashMethod::SupportEnumeration);
    for equilibrium in found.list.iter().filter(|_| found.record.is_complete() && !are_isolated) {
        let first = firsts.entry(equilibrium.component).or_insert(&equilibrium.payoffs);
        varying.extend((0..first.len()).filter(|&player| first[player] != equilibrium.payoffs[player]));
    }
    varying
}

impl SubgameEquilibrium {
    fn new(tree: &Tree, truncated: &Tree, equilibrium: Equilibrium, below: &[usize]) -> SubgameEquilibrium {
        let actions = truncated.sets().iter().flat_map(|set| {
            let original = tree.set_at(truncated.state(set.first_node)[0] as usize).unwrap_or_default();
            tree.sets()[original].actions.clone()
        });
        SubgameEquilibrium {
            is_exact: equilibrium.error.is_zero(),
            own: actions.zip(equilibrium.profile).collect(),
            payoffs: equilibrium.payoffs,
            below: below.to_vec(),
        }
    }
}

/// The profile that a part and all those below it make, checked in every subgame.
fn assemble(problem: &NashProblem, parts: &[SubgameEquilibrium], top: usize) -> Result<Equilibrium> {
    let &NashProblem { tree, options, limits, .. } = problem;
    let mut profile = vec![Rational::ZERO; tree.actions().len()];
    let mut pending = vec![top];
    let mut is_exact = true;
    while let Some(part) = pending.pop().map(|part| &parts[part]) {
        part.own.iter().for_each(|(action, probability)| profile[*action] = probability.clone());
        pending.extend(&part.below);
        is_exact &= part.is_exact;
    }
    let mut equilibrium = Equilibrium::exact(profile, parts[top].payoffs.clone());
    // Pure equilibria, which are all that one player gets, need not survive the mixing of an absent-minded player.
    let is_pure = options.pure || tree.players().len() < 2;
    if !is_exact {
        equilibrium.error = problem.measure(equilibrium.profile.clone())?.error;
    } else if !is_pure
        && subgame_violation(tree, &BranchProbabilities::of(tree, &equilibrium.profile), limits)?.is_some()
    {
        return Err(unverified());
    }
    Ok(equilibrium)
}
