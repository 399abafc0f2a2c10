//! The pure equilibria of any number of players. Strategies that differ only off their own path count as different.

use ludex_diagnostic::{Diagnostic, Kind};
use ludex_game::information::Tree;
use ludex_game::{Limits, Rational, Result};

use super::methods::NashProblem;
use super::{Ending, Equilibria, Equilibrium, most_listed};
use crate::bayesian::{TypeForm, for_each_pure_equilibrium};
use crate::normal_form::{NormalForm, PureEvaluator};
use crate::pure_strategies::next_combination;

/// The most nodes that backtracking may visit if pure equilibria were asked for, and if they are only part of the list.
const MAX_VISITS: u64 = 1 << 24;
const MAX_VISITS_IN_PASSING: u64 = 1 << 22;
/// Finding best responses to a profile costs about as much as this many visits to each node.
const VISITS_PER_CHECK: u64 = 32;

/// The most additions that the search by types may make, in the same two cases.
const MAX_ADDITIONS: u64 = 1 << 37;
const MAX_ADDITIONS_IN_PASSING: u64 = 1 << 31;

pub fn run(problem: &NashProblem, found: &mut Equilibria) -> Result<Ending> {
    let &NashProblem { tree, options, limits, .. } = problem;
    problem.wanted_symmetry()?;
    let has_types = tree.sets().len() > tree.players().len();
    if (has_types || options.symmetric)
        && let Some(types) = TypeForm::of(tree, limits)?
    {
        return by_types(problem, &types, &mut found.list);
    }
    match NormalForm::reduced(problem.tree, problem.limits) {
        Ok(form) => from_normal_form(problem, &form, &mut found.list),
        Err(error) if error.diagnostic().kind == Kind::Limit && problem.has_perfect_recall() => {
            match by_backtracking(problem, &mut found.list)? {
                Ending::TooLarge if found.list.is_empty() => {
                    let note = "a search through the tree gave up too, before it found a pure equilibrium";
                    Err(error.into_diagnostic().note(note).into())
                }
                ending => Ok(ending),
            }
        }
        Err(error) => Err(error),
    }
}

fn by_types(problem: &NashProblem, types: &TypeForm, list: &mut Vec<Equilibrium>) -> Result<Ending> {
    let &NashProblem { tree, options, limits, .. } = problem;
    let symmetry = problem.wanted_symmetry()?;
    let original = |action| symmetry.map_or(action, |symmetry| symmetry.original(action));
    let most_work = if options.pure { MAX_ADDITIONS } else { MAX_ADDITIONS_IN_PASSING };
    let mut evaluator = PureEvaluator::new(tree);
    let mut stop = None;
    let is_exhausted = for_each_pure_equilibrium(types, original, most_work, limits, |branches| {
        stop = full(problem, list);
        if stop.is_none() {
            let mut payoffs = vec![Rational::ZERO; tree.players().len()];
            evaluator.add_payoffs(branches, &mut payoffs);
            list.push(Equilibrium::exact(profile_of(tree, branches), payoffs));
            stop = full(problem, list).filter(|_| options.one);
        }
        Ok(stop.is_none())
    })?;
    match stop {
        Some(ending) => Ok(ending),
        None if is_exhausted => Ok(Ending::Exhausted),
        None if list.is_empty() => {
            let message = format!("the search for a pure equilibrium found none within the limit of {most_work} steps");
            Err(Diagnostic::limit(message).into())
        }
        None => Ok(Ending::TooLarge),
    }
}

/// Whether the players play alike in a profile, if they must.
fn is_wanted(problem: &NashProblem, profile: &[Rational]) -> Result<bool> {
    Ok(problem.wanted_symmetry()?.is_none_or(|symmetry| symmetry.copied(profile) == profile))
}

/// Why the list cannot take another equilibrium, if it is full.
fn full(problem: &NashProblem, list: &[Equilibrium]) -> Option<Ending> {
    match problem.options.one {
        true => (!list.is_empty()).then_some(Ending::OneWanted),
        false => (list.len() >= most_listed(problem.tree.actions().len())).then_some(Ending::TooMany),
    }
}

/// The profile that takes the given branch at each information set.
fn profile_of(tree: &Tree, branches: &[usize]) -> Vec<Rational> {
    let mut profile = vec![Rational::ZERO; tree.actions().len()];
    tree.sets().iter().zip(branches).for_each(|(set, branch)| profile[set.actions.start + branch] = Rational::ONE);
    profile
}

fn from_normal_form(problem: &NashProblem, form: &NormalForm, list: &mut Vec<Equilibrium>) -> Result<Ending> {
    let &NashProblem { tree, limits, .. } = problem;
    for cell in stable_cells(form, limits)? {
        let mut branches = vec![0; tree.sets().len()];
        let mut is_open = vec![true; tree.sets().len()];
        for &(set, branch) in
            (0..form.players()).flat_map(|player| &form.strategies(player)[form.strategy_in(cell, player)])
        {
            branches[set] = branch;
            is_open[set] = false;
        }
        // Any move will do at a set that its player's own moves rule out.
        let open: Vec<_> = (0..is_open.len()).filter(|&set| is_open[set]).collect();
        let mut extras = vec![0; open.len()];
        loop {
            limits.check()?;
            if let Some(ending) = full(problem, list) {
                return Ok(ending);
            }
            open.iter().zip(&extras).for_each(|(&set, &extra)| branches[set] = extra);
            let profile = profile_of(tree, &branches);
            if is_wanted(problem, &profile)? {
                list.push(Equilibrium::exact(profile, form.payoffs(cell).to_vec()));
            }
            if !next_combination(&mut extras, |place| tree.sets()[open[place]].actions.len()) {
                break;
            }
        }
    }
    Ok(Ending::Exhausted)
}

/// The cells from which no player gains by switching, which is the definition and so needs no further check.
fn stable_cells(form: &NormalForm, limits: &Limits) -> Result<Vec<usize>> {
    let mut stable = vec![true; form.cells().len()];
    for player in 0..form.players() {
        for first in form.cells().filter(|&cell| form.strategy_in(cell, player) == 0) {
            limits.check()?;
            let line = (0..form.strategies(player).len()).map(|strategy| form.switched(first, player, strategy));
            let best = line.clone().map(|cell| &form.payoffs(cell)[player]).max();
            line.for_each(|cell| stable[cell] &= Some(&form.payoffs(cell)[player]) == best);
        }
    }
    Ok(form.cells().filter(|&cell| stable[cell]).collect())
}

/// Chooses a move for each information set in order, and backs up once a player is sure to gain by changing one move.
/// That needs no normal form, and is quick where the tree falls into parts that share few sets.
fn by_backtracking(problem: &NashProblem, list: &mut Vec<Equilibrium>) -> Result<Ending> {
    let &NashProblem { tree, limits, .. } = problem;
    let testable = testable_sets(tree);
    let mut evaluator = PureEvaluator::new(tree);
    let mut branches = vec![0; tree.sets().len()];
    let most_visits = if problem.options.pure { MAX_VISITS } else { MAX_VISITS_IN_PASSING };
    let check_cost = VISITS_PER_CHECK * tree.nodes().len() as u64;
    // The sets up to this one have their moves.
    let mut latest = 0;
    while latest < branches.len() && evaluator.visits + check_cost < most_visits {
        limits.check()?;
        evaluator.visits += 1;
        let is_stable = testable[latest].iter().all(|&set| is_best_move(tree, &mut evaluator, &mut branches, set));
        if is_stable && latest + 1 < branches.len() {
            latest += 1;
            continue;
        }
        if is_stable && is_wanted(problem, &profile_of(tree, &branches))? {
            // A player may still gain by changing several moves at once.
            let candidate = Equilibrium::measured(tree, profile_of(tree, &branches), limits)?;
            evaluator.visits += check_cost;
            if candidate.error.is_zero() {
                if let Some(ending) = full(problem, list) {
                    return Ok(ending);
                }
                list.push(candidate);
            }
        }
        if !next_combination(&mut branches[..=latest], |set| tree.sets()[set].actions.len()) {
            return Ok(Ending::Exhausted);
        }
        latest = branches[..=latest].iter().rposition(|&branch| branch > 0).unwrap_or(0);
    }
    Ok(Ending::TooLarge)
}

/// For each information set, those whose moves can be compared once it has a move and not before. They are the sets for
/// which it is the last that shares a play with them.
fn testable_sets(tree: &Tree) -> Vec<Vec<usize>> {
    let mut last_above: Vec<_> = tree.nodes().map(|node| tree.set_at(node).unwrap_or(0)).collect();
    let mut last_below = last_above.clone();
    let edges = || tree.nodes().filter_map(|node| Some((tree.origin(node)?.0, node)));
    edges().for_each(|(parent, node)| last_above[node] = last_above[node].max(last_above[parent]));
    edges().rev().for_each(|(parent, node)| last_below[parent] = last_below[parent].max(last_below[node]));
    let mut testable = vec![Vec::new(); tree.sets().len()];
    for (set, nodes) in tree.members().into_iter().enumerate() {
        testable[nodes.into_iter().map(|node| last_above[node].max(last_below[node])).fold(set, usize::max)].push(set);
    }
    testable
}

/// Whether the set's player gains by no other move there, with all else unchanged.
fn is_best_move(tree: &Tree, evaluator: &mut PureEvaluator, branches: &mut [usize], set: usize) -> bool {
    let chosen = branches[set];
    let mut payoff_of = |branch| {
        let mut payoffs = vec![Rational::ZERO; tree.players().len()];
        branches[set] = branch;
        evaluator.add_payoffs(branches, &mut payoffs);
        branches[set] = chosen;
        payoffs.swap_remove(tree.sets()[set].player)
    };
    let payoff = payoff_of(chosen);
    (0..tree.sets()[set].actions.len()).all(|branch| branch == chosen || payoff_of(branch) <= payoff)
}

#[cfg(test)]
mod tests {
    use ludex_game::information::Tree;
    use ludex_game::{Game, Limits, Random};
    use ludex_test_games::{GameSpec, Hiding, TestGame, Topology};
    use pretty_assertions::assert_eq;

    use super::{Ending, NashProblem, by_backtracking};
    use crate::nash::{NashOptions, nash};

    #[test]
    fn backtracking_finds_what_the_normal_form_does() {
        let limits = &Limits::default();
        let options = NashOptions { pure: true, ..NashOptions::default() };
        let shape = GameSpec::of(Topology::Tree { depth: 3 });
        let spec = GameSpec { players: 3, moves: (2, 2), chance: true, hiding: Hiding::PerfectRecall, ..shape };
        for seed in 0..100 {
            let game = TestGame::random(&mut Random::stream(seed, 0), spec);
            let tree = &Tree::new(&game, game.start(), limits).unwrap();
            if !tree.sets().is_empty() {
                let mut list = Vec::new();
                let ending = by_backtracking(&NashProblem::within(tree, options, limits, limits), &mut list).unwrap();
                list.reverse();
                assert_eq!(
                    (ending, list),
                    (Ending::Exhausted, nash(tree, options, limits).unwrap().list),
                    "seed {seed}"
                );
            }
        }
    }
}
