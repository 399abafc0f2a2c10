//! Saddle points of zero-sum matrices, whose cells are the row player's payoffs, row by row.

use ludex_game::{Limits, Rational, Result};

use crate::linear::{Sparse, maximise_in_cone};
use crate::nash::unverified;
use crate::scalar::{Scalar, argmax, indicator};

/// The value of a matrix to the row player, and both players' probabilities.
pub type Saddle = (Rational, [Vec<Rational>; 2]);

fn dot<'a>(weights: &[Rational], values: impl Iterator<Item = &'a Rational>) -> Rational {
    weights.iter().zip(values).fold(Rational::ZERO, |total, (weight, value)| total + weight.times(value))
}

fn column(cells: &[Rational], width: usize, column: usize) -> impl Iterator<Item = &Rational> {
    cells[column..].iter().step_by(width)
}

pub fn pure_saddle(cells: &[Rational], width: usize) -> Option<Saddle> {
    let floors: Vec<_> = cells.chunks(width).map(|row| row.iter().min()).collect();
    let row = argmax(&floors);
    let own = (0..width).find(|&own| column(cells, width, own).max() == floors[row])?;
    let only = |chosen, count| (0..count).map(|place| indicator(place == chosen)).collect();
    Some((floors[row]?.clone(), [only(row, floors.len()), only(own, width)]))
}

/// A linear program maximises the least that the row player gets in any column, with the payoffs shifted above zero.
/// Its dual solution is the column player's strategy.
pub fn mixed_saddle(cells: &[Rational], width: usize, limits: &Limits) -> Result<Saddle> {
    let below = cells.iter().min().cloned().unwrap_or_default() - Rational::ONE;
    let rows = cells.chunks(width).map(|row| row.iter().map(|cell| &below - cell).chain([Rational::ONE]));
    let mut columns: Vec<Sparse<Rational>> = rows.map(|row| row.enumerate().collect()).collect();
    let mut costs = vec![Rational::ZERO; columns.len()];
    columns.push((0..width).map(|own| (own, Rational::ONE)).collect());
    costs.push(Rational::ONE);
    let mut optimum = maximise_in_cone(columns, costs, width, limits)?;
    let value = optimum.values.pop().unwrap_or_default() + below;
    optimum.prices.pop();
    let secures = (0..width).all(|own| dot(&optimum.values, column(cells, width, own)) >= value);
    let concedes = cells.chunks(width).all(|row| dot(&optimum.prices, row.iter()) <= value);
    if secures && concedes { Ok((value, [optimum.values, optimum.prices])) } else { Err(unverified()) }
}
