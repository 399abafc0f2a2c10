//! The revised simplex method, in floats or in fractions.

use ludex_game::{Result, Task};

use super::basis::{Basis, PIVOT_MARGIN};
use super::factors::dot;
use super::{Equations, Sparse};
use crate::scalar::Scalar;

/// In floats, the least gain that is worth a pivot.
const GAIN_MARGIN: f64 = 1e-10;

/// After this many pivots that gain nothing, fractions follow Bland's rule, which cannot cycle.
const PATIENCE: usize = 50;

pub struct Simplex<'a, T> {
    pub basis: Basis<'a, T>,
    equations: &'a Equations<T>,
    rows: Vec<Sparse<T>>,
    costs: Vec<T>,
    /// What a unit of each variable would add to the objective.
    gains: Vec<T>,
    /// Devex estimates of each variable's squared edge length.
    weights: Vec<f64>,
    /// Scratch space for a row of the tableau.
    accumulated: Vec<T>,
    pivots_left: usize,
    task: &'a dyn Task,
}

impl<'a, T: Scalar> Simplex<'a, T> {
    pub fn new(equations: &'a Equations<T>, costs: Vec<T>, basis: Basis<'a, T>, task: &'a dyn Task) -> Self {
        let mut rows = vec![Vec::new(); equations.targets.len()];
        for (variable, column) in equations.columns.iter().enumerate() {
            column.iter().for_each(|(row, entry)| rows[*row].push((variable, entry.clone())));
        }
        let weights = vec![1.0; costs.len()];
        let accumulated = vec![T::default(); costs.len()];
        // Rounding can make floats cycle, and then fractions take over.
        let pivots_left = if T::EXACT { usize::MAX } else { 1000 + 50 * costs.len() };
        Simplex { basis, equations, rows, costs, gains: Vec::new(), weights, accumulated, pivots_left, task }
    }

    /// The value of a unit of each equation's right-hand side.
    pub fn prices(&self) -> Vec<T> {
        self.basis.combine(self.basis.variables.iter().map(|&variable| self.costs[variable].clone()).collect())
    }

    fn reprice(&mut self) {
        let prices = self.prices();
        self.gains.clone_from(&self.costs);
        self.gains.iter_mut().zip(&self.equations.columns).for_each(|(gain, column)| *gain -= &dot(column, &prices));
        self.basis.variables.iter().for_each(|&variable| self.gains[variable] = T::default());
    }

    /// Pivots from a feasible basis to an optimal one. Returns false if that fails.
    pub fn improve(&mut self) -> Result<bool> {
        self.reprice();
        let mut stalled = 0;
        while let Some(entering) = self.most_promising(T::EXACT && stalled > PATIENCE) {
            let direction = self.basis.direction(entering);
            let Some(place) = self.basis.blocking(&direction) else { return Ok(false) };
            stalled = if self.basis.values[place].vanishes() { stalled + 1 } else { 0 };
            let row = self.tableau_row(place);
            if !self.pivot(place, entering, direction, &row)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn most_promising(&self, first: bool) -> Option<usize> {
        let mut gainful = self.gains.iter().enumerate().filter(|(_, gain)| gain.exceeds(GAIN_MARGIN));
        if first {
            return gainful.next().map(|(variable, _)| variable);
        }
        let scores = gainful.map(|(variable, gain)| (variable, gain.approximate().powi(2) / self.weights[variable]));
        scores.reduce(|best, other| if other.1 > best.1 { other } else { best }).map(|(variable, _)| variable)
    }

    /// Pivots to a feasible basis by the dual method, under costs lowered just enough that the present one is optimal.
    /// Returns false if that fails.
    pub fn repair(&mut self) -> Result<bool> {
        if self.basis.violations().next().is_none() {
            return Ok(true);
        }
        self.reprice();
        let costs = self.costs.clone();
        for (cost, gain) in self.costs.iter_mut().zip(&mut self.gains).filter(|(_, gain)| gain.exceeds(0.0)) {
            *cost -= &std::mem::take(gain);
        }
        let repaired = loop {
            let first = self.basis.violations().min_by_key(|&place| self.basis.variables[place]);
            let Some(place) = first else { break true };
            let row = self.tableau_row(place);
            let raising = row.iter().filter(|(_, entry)| entry.falls_short(PIVOT_MARGIN));
            let losses = raising.map(|(variable, entry)| (self.gains[*variable].over(entry), *variable));
            let Some((_, entering)) = losses.reduce(|best, other| if other < best { other } else { best }) else {
                break false;
            };
            if !self.pivot(place, entering, self.basis.direction(entering), &row)? {
                break false;
            }
        };
        self.costs = costs;
        Ok(repaired)
    }

    /// How fast the basic variable at a place falls as each variable rises.
    fn tableau_row(&mut self, place: usize) -> Sparse<T> {
        let mut unit = vec![T::default(); self.rows.len()];
        unit[place] = T::one();
        let mut touched = Vec::new();
        for (multiple, row) in
            self.basis.combine(unit).iter().zip(&self.rows).filter(|(multiple, _)| !multiple.vanishes())
        {
            for (variable, entry) in row {
                if self.accumulated[*variable].vanishes() {
                    touched.push(*variable);
                }
                self.accumulated[*variable] += &entry.times(multiple);
            }
        }
        let entries = touched.into_iter().map(|variable| (variable, std::mem::take(&mut self.accumulated[variable])));
        entries.filter(|(_, entry)| !entry.vanishes()).collect()
    }

    fn pivot(&mut self, place: usize, entering: usize, direction: Sparse<T>, row: &Sparse<T>) -> Result<bool> {
        let Some((_, pivot)) = row.iter().find(|(variable, _)| *variable == entering) else { return Ok(false) };
        let rate = self.gains[entering].over(pivot);
        let scale = self.weights[entering] / pivot.approximate().powi(2);
        self.weights[self.basis.variables[place]] = 1.0;
        for (variable, entry) in row {
            self.gains[*variable] -= &entry.times(&rate);
            self.weights[*variable] = self.weights[*variable].max(scale * entry.approximate().powi(2));
        }
        self.gains[entering] = T::default();
        self.task.advance(1);
        self.pivots_left -= 1;
        if self.pivots_left == 0 || !self.basis.exchange(place, entering, direction)? {
            return Ok(false);
        }
        if scale > 1e9 {
            self.weights.fill(1.0);
        }
        if self.basis.is_fresh() {
            self.reprice();
        }
        Ok(true)
    }
}
