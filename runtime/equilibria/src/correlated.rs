//! Correlated equilibria: lotteries over profiles, in which nobody gains by leaving the strategy drawn for them.

use ludex_diagnostic::Diagnostic;
use ludex_game::{Limits, Rational, Result};

use crate::linear::{Sparse, maximise_in_cone};
use crate::nash::unverified;
use crate::normal_form::NormalForm;
use crate::scalar::{Scalar, sum};

/// The most coefficients that the linear program may have.
const MAX_ENTRIES: usize = 1 << 22;

#[derive(Clone, Debug)]
pub struct CorrelatedEquilibrium {
    /// The cells that may be drawn, with their probabilities.
    pub lottery: Vec<(usize, Rational)>,
    pub payoffs: Vec<Rational>,
}

/// A correlated equilibrium with the greatest sum of payoffs.
pub fn correlated(form: &NormalForm, limits: &Limits) -> Result<CorrelatedEquilibrium> {
    let counts = (0..form.players()).map(|player| form.strategies(player).len());
    let rows = counts.clone().fold(0usize, |rows, count| rows.saturating_add(count.saturating_mul(count)));
    if rows.max(form.cells().len().saturating_mul(counts.sum())) > MAX_ENTRIES {
        let message =
            format!("the conditions for a correlated equilibrium pass the limit of {MAX_ENTRIES} coefficients");
        return Err(Diagnostic::limit(message).into());
    }
    let columns =
        form.cells().map(|cell| deviation_gains(form, cell).into_iter().chain([(rows, Rational::ONE)]).collect());
    // With every sum made positive, the optimum uses up all the probability.
    let sums: Vec<_> = form.cells().map(|cell| sum(form.payoffs(cell))).collect();
    let floor = sums.iter().min().cloned().unwrap_or_default() - Rational::ONE;
    let shares = maximise_in_cone(columns.collect(), sums.iter().map(|sum| sum - &floor).collect(), rows, limits)?;
    let lottery: Vec<_> = shares.values.into_iter().enumerate().filter(|(_, share)| !share.is_zero()).collect();

    let mut payoffs = vec![Rational::ZERO; form.players()];
    let mut gains = vec![Rational::ZERO; rows];
    for (cell, share) in &lottery {
        payoffs.iter_mut().zip(form.payoffs(*cell)).for_each(|(total, payoff)| *total += share * payoff);
        deviation_gains(form, *cell).into_iter().for_each(|(row, gain)| gains[row] += share * gain);
    }
    if gains.iter().any(|gain| gain.exceeds(0.0)) || !sum(lottery.iter().map(|(_, share)| share)).is_one() {
        return Err(unverified());
    }
    Ok(CorrelatedEquilibrium { lottery, payoffs })
}

/// What each player gains in a cell by each other strategy. There is a row for each player and each pair
/// of their strategies: the one that is drawn, and the one that is played instead.
fn deviation_gains(form: &NormalForm, cell: usize) -> Sparse<Rational> {
    let mut gains = Vec::new();
    let mut first_row = 0;
    for (player, payoff) in form.payoffs(cell).iter().enumerate() {
        let count = form.strategies(player).len();
        let drawn = form.strategy_in(cell, player);
        let gain = |other| &form.payoffs(form.switched(cell, player, other))[player] - payoff;
        gains.extend((0..count).map(|other| (first_row + drawn * count + other, gain(other))));
        first_row += count * count;
    }
    gains
}
