//! One sequential or proper equilibrium of two players, as the exact limit of equilibria in which they tremble.

use std::collections::BTreeMap;

use ludex_diagnostic::Diagnostic;
use ludex_game::{Limits, Rational, Result};

use super::write_mixture;
use crate::branches::BranchProbabilities;
use crate::linear::Sparse;
use crate::nash::lemke::{Side, equilibrium};
use crate::nash::methods::NashProblem;
use crate::nash::spaces::{Infinitesimal, RankedMixtures, Series, TremblingSequences};
use crate::nash::{Concept, Ending, Equilibria, Equilibrium};
use crate::normal_form::NormalForm;
use crate::scalar::ratio;

/// The most pure strategies of one player for which a proper equilibrium is sought.
const MAX_RANKED: usize = 64;

/// The power of ε that stands for a move of chance with the probability 0. It is beyond that of any play without one.
const IMPOSSIBLE: usize = 1 << 16;

pub fn run_quasi_perfect(problem: &NashProblem, found: &mut Equilibria) -> Result<Ending> {
    found.list.push(quasi_perfect(problem)?);
    Ok(Ending::at_one(problem.options.one))
}

/// It has beliefs if a sequential equilibrium was asked for.
pub fn quasi_perfect(problem: &NashProblem) -> Result<Equilibrium> {
    let &NashProblem { tree, options, limits, .. } = problem;
    let form = problem.form();
    let realisations = leading_terms(trembling_realisations(problem)?);
    let mut profile = vec![Rational::ZERO; tree.actions().len()];
    for (own, realisation) in form.players.iter().zip(&realisations) {
        for decision in &own.decisions {
            let shares = Infinitesimal::shares(&realisation[decision.sequences.clone()]);
            profile[decision.actions.clone()].clone_from_slice(&shares);
        }
    }
    let beliefs = (options.concept == Concept::Sequential).then(|| beliefs(problem, &realisations));
    Ok(Equilibrium { beliefs, ..Equilibrium::verified(tree, profile, limits)? })
}

/// An equilibrium of the game in which each sequence has a floor.
fn trembling_realisations(problem: &NashProblem) -> Result<Vec<Vec<Series>>> {
    let form = problem.form();
    let spaces = [0, 1].map(|player| TremblingSequences(&form.players[player]));
    let Some(symmetry) = problem.wanted_symmetry()? else {
        let sides = [0, 1].map(|own| Side { space: &spaces[own], payoffs: form.payoff_columns(1 - own) });
        return equilibrium(&sides, problem.limits);
    };
    let shared = equilibrium(&[Side { space: &spaces[0], payoffs: problem.payoffs_against_self()? }], problem.limits)?;
    Ok((0..2).map(|player| symmetry.mirrored(player, &shared[0])).collect())
}

fn leading_terms(probabilities: Vec<Vec<Series>>) -> Vec<Vec<Infinitesimal>> {
    probabilities.iter().map(|own| own.iter().map(Series::leading_term).collect()).collect()
}

/// The limits of what Bayes' rule gives while the players tremble.
fn beliefs(problem: &NashProblem, realisations: &[Vec<Infinitesimal>]) -> Vec<Vec<Rational>> {
    let (tree, form) = (problem.tree, problem.form());
    let by_chance = BranchProbabilities::of(tree, &vec![Rational::ONE; tree.actions().len()]);
    let mut chances = vec![Infinitesimal::new(Rational::ONE, 0)];
    for (node, (parent, _)) in tree.nodes().filter_map(|node| Some((node, tree.origin(node)?))) {
        let step = match &by_chance.0[node] {
            never if never.is_zero() => Infinitesimal::new(Rational::ONE, IMPOSSIBLE),
            probability => Infinitesimal::new(probability.clone(), 0),
        };
        chances.push(chances[parent].times(&step));
    }
    let at_set = |(player, nodes): (usize, Vec<usize>)| {
        let other = &form.players[1 - player];
        let reach = nodes.iter().map(|&node| chances[node].times(&realisations[1 - player][other.at[node] as usize]));
        Infinitesimal::shares(&Vec::from_iter(reach))
    };
    tree.sets().iter().map(|set| set.player).zip(tree.members()).map(at_set).collect()
}

/// Properness is a matter of the reduced normal form. In a tree, the trembles also say what is done off the path.
pub fn run_proper(problem: &NashProblem, found: &mut Equilibria) -> Result<Ending> {
    let &NashProblem { tree, options, limits, .. } = problem;
    let form = NormalForm::reduced(tree, limits)?;
    let mut profile = vec![Rational::ZERO; tree.actions().len()];
    for (player, mixture) in leading_terms(ranked_mixtures(&form, tree.players(), limits)?).iter().enumerate() {
        write_mixture(tree, form.strategies(player), mixture, &mut profile);
    }
    found.list.push(Equilibrium::verified(tree, profile, limits)?);
    Ok(Ending::at_one(options.one))
}

/// An equilibrium of the game in which a worse strategy is infinitely less likely than a better one.
fn ranked_mixtures(form: &NormalForm, players: &[String], limits: &Limits) -> Result<Vec<Vec<Series>>> {
    let classes = [0, 1].map(|player| duplicates(form, player));
    if let Some((own, name)) = classes.iter().zip(players).find(|(own, _)| own.len() > MAX_RANKED) {
        let message =
            format!("{name} has {} different pure strategies, and the limit for `proper` is {MAX_RANKED}", own.len());
        return Err(Diagnostic::limit(message).note("`perfect` and `sequential` work on the tree itself").into());
    }
    let spaces = [0, 1].map(|player| RankedMixtures(classes[player].len()));
    let side = |player: usize| {
        let against = |own: &Vec<usize>| -> Sparse<Rational> {
            let first = form.switched(0, player, own[0]);
            let cells = classes[1 - player].iter().map(|reply| form.switched(first, 1 - player, reply[0]));
            cells
                .map(|cell| form.payoffs(cell)[1 - player].clone())
                .enumerate()
                .filter(|own| !own.1.is_zero())
                .collect()
        };
        Side { space: &spaces[player], payoffs: classes[player].iter().map(against).collect() }
    };
    let shared_out = |(player, weights): (usize, Vec<Series>)| {
        let mut mixture = vec![Series(Vec::new()); form.strategies(player).len()];
        for (class, weight) in classes[player].iter().zip(weights) {
            let share = Series(weight.0.iter().map(|term| term * ratio(1, class.len())).collect());
            class.iter().for_each(|&own| mixture[own] = share.clone());
        }
        mixture
    };
    Ok(equilibrium(&[side(0), side(1)], limits)?.into_iter().enumerate().map(shared_out).collect())
}

/// The player's strategies, in classes that always pay both players the same.
fn duplicates(form: &NormalForm, player: usize) -> Vec<Vec<usize>> {
    let mut classes = BTreeMap::<Vec<_>, Vec<_>>::new();
    for own in 0..form.strategies(player).len() {
        let first = form.switched(0, player, own);
        let cells = (0..form.strategies(1 - player).len()).map(|reply| form.switched(first, 1 - player, reply));
        classes.entry(cells.map(|cell| form.payoffs(cell)).collect()).or_default().push(own);
    }
    classes.into_values().collect()
}

/// The definitions, checked on the trembling profiles at one small ε.
#[cfg(test)]
mod tests {
    use ludex_game::information::Tree;
    use ludex_game::{Game, Limits, Random, Rational};
    use ludex_test_games::{GameSpec, Hiding, TestGame, Topology};

    use super::{Concept, NashProblem, NormalForm, Series, quasi_perfect, ranked_mixtures, trembling_realisations};
    use crate::branches::BranchProbabilities;
    use crate::nash::NashOptions;
    use crate::normal_form::matrix_table;
    use crate::rounding::power_of_ten;
    use crate::scalar::{Scalar, sum};

    fn at_small_epsilon(probabilities: &[Series]) -> Vec<Rational> {
        let value =
            |series: &Series| series.0.iter().rev().fold(Rational::ZERO, |high, own| high * power_of_ten(-12) + own);
        probabilities.iter().map(value).collect()
    }

    #[test]
    fn a_worse_strategy_is_far_less_likely_than_a_better_one() {
        let limits = &Limits::default();
        for seed in 0..60 {
            let random = &mut Random::stream(seed, 0);
            let sizes = [1 + random.below(5), 1 + random.below(4)];
            let names = |count: usize| Vec::from_iter((0..count).map(|number| number.to_string()));
            let cells = (0..sizes[0] * sizes[1]).map(|_| vec![random.below(4).into(), random.below(4).into()]);
            let game = matrix_table(names(2), sizes.into_iter().map(names), cells);
            let form = NormalForm::full(&Tree::new(&game, game.start(), limits).unwrap(), limits).unwrap();
            let mixtures: Vec<_> =
                ranked_mixtures(&form, &names(2), limits).unwrap().iter().map(|own| at_small_epsilon(own)).collect();
            for (player, mixture) in mixtures.iter().enumerate() {
                let mut values = vec![Rational::ZERO; sizes[player]];
                for cell in form.cells() {
                    let against = &mixtures[1 - player][form.strategy_in(cell, 1 - player)];
                    values[form.strategy_in(cell, player)] += against * &form.payoffs(cell)[player];
                }
                for (own, value) in mixture.iter().zip(&values) {
                    let mut better = mixture.iter().zip(&values).filter(|(_, other)| *other > value);
                    assert!(
                        own.exceeds(0.0) && better.all(|(other, _)| *own <= other * power_of_ten(-10)),
                        "seed {seed}"
                    );
                }
            }
        }
    }

    #[test]
    fn an_assessment_is_the_limit_of_completely_mixed_ones() {
        let limits = &Limits::default();
        let shape = GameSpec::of(Topology::Tree { depth: 4 });
        let spec = GameSpec { moves: (2, 3), payoffs: 4, chance: true, hiding: Hiding::PerfectRecall, ..shape };
        for seed in 0..60 {
            let game = TestGame::random(&mut Random::stream(seed, 0), spec);
            let tree = &Tree::new(&game, game.start(), limits).unwrap();
            let options = NashOptions { concept: Concept::Sequential, ..NashOptions::ALL };
            let problem = &NashProblem::within(tree, options, limits, limits);
            let limit = quasi_perfect(problem).unwrap();
            let near: Vec<_> =
                trembling_realisations(problem).unwrap().iter().map(|own| at_small_epsilon(own)).collect();
            let profile = problem.form().profile(&[&near[0], &near[1]]);
            let is_close = |one: &Rational, other: &Rational| f64::of(&(one - other)).abs() < 1e-6;
            assert!(
                profile.iter().zip(&limit.profile).all(|(own, limit)| own.exceeds(0.0) && is_close(own, limit)),
                "seed {seed}"
            );
            let reach = BranchProbabilities::of(tree, &profile).reach(tree, None);
            for (nodes, beliefs) in tree.members().iter().zip(limit.beliefs.unwrap()) {
                let total = sum(nodes.iter().map(|&node| &reach[node]));
                assert!(
                    nodes.iter().zip(&beliefs).all(|(&node, own)| is_close(&(&reach[node] / &total), own)),
                    "seed {seed}"
                );
            }
        }
    }
}
