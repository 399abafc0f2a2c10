//! Evolutionarily stable strategies of a symmetric game of two players.
//!
//! Such a strategy is an isolated symmetric equilibrium, and so an extreme one. It is stable if every other best reply
//! to it does worse against itself than the strategy does against that reply. In terms of the step `z` from the strategy
//! to the reply, `z A z` must be negative, which is decided exactly as a question of copositivity (Bomze).

use ludex_game::information::Tree;
use ludex_game::{Game, Limits, Rational, Result};

use super::write_mixture;
use crate::linear::{LuFactors, Sparse};
use crate::nash::methods::{NashProblem, search};
use crate::nash::spaces::Infinitesimal;
use crate::nash::{Ending, Equilibria, Equilibrium, NashOptions};
use crate::normal_form::{NormalForm, matrix_table};
use crate::pure_strategies::next_combination;
use crate::scalar::{Scalar, sum};

type Matrix = Vec<Vec<Rational>>;

pub fn run(problem: &NashProblem, found: &mut Equilibria) -> Result<Ending> {
    let &NashProblem { tree, options, limits, finishing, .. } = problem;
    let symmetry = problem.symmetry("`stable`")?;
    let form = NormalForm::reduced(tree, limits)?;
    let size = form.strategies(0).len();
    let mut payoffs = vec![vec![Rational::ZERO; size]; size];
    let originals = symmetry.original_strategies(tree, &form, 1);
    for cell in form.cells() {
        payoffs[form.strategy_in(cell, 0)][originals[form.strategy_in(cell, 1)]] = form.payoffs(cell)[0].clone();
    }
    let names = || Vec::from_iter((0..size).map(|number| number.to_string()));
    let cells = (0..size * size)
        .map(|cell| vec![payoffs[cell / size][cell % size].clone(), payoffs[cell % size][cell / size].clone()]);
    let table = matrix_table(tree.players().to_vec(), [names(), names()].into_iter(), cells);
    let matrix = Tree::new(&table, table.start(), limits)?;
    let symmetric = NashOptions { pure: options.pure, symmetric: true, ..NashOptions::default() };
    let candidates = search(&NashProblem::within(&matrix, symmetric, limits, finishing))?;
    found.record = candidates.record;
    for candidate in candidates.list {
        let strategy = &candidate.profile[..size];
        if is_stable(&payoffs, strategy, finishing)? {
            let mixture: Vec<_> = strategy.iter().map(|share| Infinitesimal::new(share.clone(), 0)).collect();
            let mut profile = vec![Rational::ZERO; tree.actions().len()];
            write_mixture(tree, form.strategies(0), &mixture, &mut profile);
            found.list.push(Equilibrium::verified(tree, symmetry.copied(&profile), finishing)?);
        }
    }
    Ok(Ending::Exhausted)
}

/// The strategy is a best reply to itself.
fn is_stable(payoffs: &Matrix, strategy: &[Rational], limits: &Limits) -> Result<bool> {
    let fitness =
        |row: &Vec<Rational>| sum(&Vec::from_iter(row.iter().zip(strategy).map(|(payoff, share)| payoff.times(share))));
    let fitness: Vec<_> = payoffs.iter().map(fitness).collect();
    let best = fitness.iter().max();
    let mut replies: Vec<_> = (0..strategy.len()).filter(|&own| Some(&fitness[own]) == best).collect();
    replies.sort_by_key(|&own| strategy[own].is_zero());
    // A step moves weight from one played move to the other replies. Only played moves can also lose weight.
    let base = replies.remove(0);
    let loss = |one: usize, other: usize| {
        &payoffs[one][base] + &payoffs[base][other] - &payoffs[one][other] - &payoffs[base][base]
    };
    let mut losses: Matrix =
        replies.iter().map(|&one| replies.iter().map(|&other| loss(one, other) + loss(other, one)).collect()).collect();
    // The least loss over the steps of a played move is a Schur complement.
    for _ in replies.iter().filter(|&&own| !strategy[own].is_zero()) {
        let first = losses.remove(0);
        if !first[0].exceeds(0.0) {
            return Ok(false);
        }
        for row in &mut losses {
            let factor = row.remove(0) / &first[0];
            row.iter_mut().zip(&first[1..]).for_each(|(own, pivot)| *own -= factor.times(pivot));
        }
    }
    is_strictly_copositive(&losses, limits)
}

/// Whether `z M z` is positive for every mixture `z`. The least value is taken at a mixture with a smallest support,
/// where the rows of that support are equal and determine it.
fn is_strictly_copositive(matrix: &Matrix, limits: &Limits) -> Result<bool> {
    if matrix.iter().enumerate().any(|(own, row)| !row[own].exceeds(0.0)) {
        return Ok(false);
    }
    // A row without a negative entry can only add to the value.
    let doubtful: Vec<_> =
        (0..matrix.len()).filter(|&own| matrix[own].iter().any(|entry| entry.falls_short(0.0))).collect();
    let mut is_in = vec![0; doubtful.len()];
    while next_combination(&mut is_in, |_| 2) {
        let support: Vec<_> =
            doubtful.iter().zip(&is_in).filter(|(_, is_in)| **is_in == 1).map(|(own, _)| *own).collect();
        let column = |&own: &usize| -> Sparse<Rational> {
            let entries = support.iter().map(|&row| matrix[row][own].clone()).chain([Rational::ONE]);
            entries.enumerate().filter(|(_, entry)| !entry.is_zero()).collect()
        };
        let value = (0..support.len()).map(|row| (row, Rational::NEG_ONE)).collect();
        let columns: Vec<_> = support.iter().map(column).chain([value]).collect();
        if let Some(factors) = LuFactors::of(&Vec::from_iter(&columns), limits)? {
            let mut mixture = factors.solve([vec![Rational::ZERO; support.len()], vec![Rational::ONE]].concat());
            if mixture.pop().is_some_and(|value| !value.exceeds(0.0)) && !mixture.iter().any(|own| own.falls_short(0.0))
            {
                return Ok(false);
            }
        }
    }
    Ok(true)
}
