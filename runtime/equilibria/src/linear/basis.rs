//! A basic solution of linear equations, which pivoting methods move from one to the next.

use ludex_game::{Limits, Result};

use super::factors::{LuFactors, dot, subtract_multiple};
use super::{Equations, Sparse};
use crate::scalar::Scalar;

/// In floats, the least size of a pivot, and how far a value may be pushed below zero to find a larger one.
pub const PIVOT_MARGIN: f64 = 1e-9;
pub const VALUE_MARGIN: f64 = 1e-12;

/// A column that took the place of another since the basis was factored, in terms of the basis before.
struct EtaColumn<T> {
    place: usize,
    pivot: T,
    others: Sparse<T>,
}

pub struct Basis<'a, T> {
    equations: &'a Equations<T>,
    limits: &'a Limits,
    /// The basic variables, and their values.
    pub variables: Vec<usize>,
    pub values: Vec<T>,
    /// The right-hand side, which may have been perturbed.
    targets: Vec<T>,
    factors: LuFactors<T>,
    exchanges: Vec<EtaColumn<T>>,
}

impl<'a, T: Scalar> Basis<'a, T> {
    /// There is none if the variables' columns are dependent.
    pub fn new(equations: &'a Equations<T>, variables: Vec<usize>, limits: &'a Limits) -> Result<Option<Self>> {
        let Some(factors) = factor(equations, &variables, limits)? else { return Ok(None) };
        let targets = equations.targets.clone();
        let values = factors.solve(targets.clone());
        Ok(Some(Basis { equations, limits, variables, values, targets, factors, exchanges: Vec::new() }))
    }

    /// Moves the right-hand side so that each basic variable grows by its amount. Unequal amounts end all ties.
    pub fn perturb(&mut self, mut amount: impl FnMut(usize) -> T) {
        for (&variable, value) in self.variables.iter().zip(&mut self.values) {
            let amount = amount(variable);
            *value += &amount;
            subtract_multiple(&mut self.targets, &self.equations.columns[variable], &-amount);
        }
    }

    pub fn restore(&mut self) {
        self.targets.clone_from(&self.equations.targets);
        self.values = self.solve(self.targets.clone());
    }

    fn solve(&self, target: Vec<T>) -> Vec<T> {
        let mut solution = self.factors.solve(target);
        for EtaColumn { place, pivot, others } in &self.exchanges {
            let value = solution[*place].over(pivot);
            subtract_multiple(&mut solution, others, &value);
            solution[*place] = value;
        }
        solution
    }

    /// The multiples of the equations that give each basic variable the coefficient at its place.
    pub fn combine(&self, mut coefficients: Vec<T>) -> Vec<T> {
        for EtaColumn { place, pivot, others } in self.exchanges.iter().rev() {
            let share = dot(others, &coefficients);
            coefficients[*place] -= &share;
            coefficients[*place] = coefficients[*place].over(pivot);
        }
        self.factors.solve_transposed(coefficients)
    }

    /// How fast the basic variables fall as another variable rises.
    pub fn direction(&self, entering: usize) -> Sparse<T> {
        let mut column = vec![T::default(); self.variables.len()];
        self.equations.columns[entering].iter().for_each(|(row, entry)| column[*row] = entry.clone());
        self.solve(column).into_iter().enumerate().filter(|(_, rate)| !rate.vanishes()).collect()
    }

    /// The place of the variable that reaches zero first. Of several, fractions take the least variable, which is
    /// Bland's rule, and floats the one with the largest pivot, which is Harris's.
    pub fn blocking(&self, direction: &Sparse<T>) -> Option<usize> {
        let falling = direction
            .iter()
            .filter(|(place, rate)| rate.exceeds(PIVOT_MARGIN) && !self.equations.free[self.variables[*place]]);
        if T::EXACT {
            let ratios = falling.map(|(place, rate)| (self.values[*place].over(rate), self.variables[*place], *place));
            return ratios.reduce(|best, other| if other < best { other } else { best }).map(|best| best.2);
        }
        let falling =
            falling.map(|(place, rate)| (*place, rate.approximate(), self.values[*place].approximate().max(0.0)));
        let reach = falling.clone().map(|(_, rate, value)| (value + VALUE_MARGIN) / rate).reduce(f64::min)?;
        falling.filter(|(_, rate, value)| value / rate <= reach).max_by(|a, b| a.1.total_cmp(&b.1)).map(|best| best.0)
    }

    /// Puts a variable in the given place. Returns false if rounding has made the basis singular.
    pub fn exchange(&mut self, place: usize, entering: usize, mut direction: Sparse<T>) -> Result<bool> {
        self.limits.check()?;
        let Some(found) = direction.iter().position(|entry| entry.0 == place) else { return Ok(false) };
        let pivot = direction.swap_remove(found).1;
        let value = self.values[place].over(&pivot);
        subtract_multiple(&mut self.values, &direction, &value);
        self.variables[place] = entering;
        self.values[place] = value;
        self.exchanges.push(EtaColumn { place, pivot, others: direction });
        if self.exchanges.len() > 40 + self.variables.len().isqrt() {
            let Some(factors) = factor(self.equations, &self.variables, self.limits)? else { return Ok(false) };
            self.values = factors.solve(self.targets.clone());
            self.factors = factors;
            self.exchanges.clear();
        }
        Ok(true)
    }

    /// Whether the basis has just been factored, so that whatever else is updated should be computed afresh.
    pub fn is_fresh(&self) -> bool {
        self.exchanges.is_empty()
    }

    /// The places of the variables that are negative and must not be.
    pub fn violations(&self) -> impl Iterator<Item = usize> {
        let violated = |&place: &usize| self.values[place].falls_short(10.0 * VALUE_MARGIN);
        (0..self.values.len()).filter(violated).filter(|&place| !self.equations.free[self.variables[place]])
    }

    /// The value of every variable.
    pub fn solution(&self) -> Vec<T> {
        let mut solution = vec![T::default(); self.equations.columns.len()];
        self.variables.iter().zip(&self.values).for_each(|(&variable, value)| solution[variable] = value.clone());
        solution
    }
}

fn factor<T: Scalar>(equations: &Equations<T>, variables: &[usize], limits: &Limits) -> Result<Option<LuFactors<T>>> {
    LuFactors::of(&variables.iter().map(|&variable| &equations.columns[variable]).collect::<Vec<_>>(), limits)
}
