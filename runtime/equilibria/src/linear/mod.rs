//! Exact linear programming.
//!
//! Floats find a basis that is probably optimal; fractions check it, and pivot on if it is not.

mod basis;
mod cone;
mod factors;
mod simplex;

use ludex_game::{Limits, Random, Rational, Result};

use crate::scalar::Scalar;
pub use basis::{Basis, PIVOT_MARGIN};
pub use cone::Cone;
pub use factors::{LuFactors, subtract_multiple};
use simplex::Simplex;

/// A sparse vector: the index and the value of each entry that is not zero.
pub type Sparse<T> = Vec<(usize, T)>;

/// About how much floats perturb each variable, so that degenerate programs do not stall.
const PERTURBATION: f64 = 1e-7;

/// Equations over variables that are not negative, unless they are free. Free ones must be basic from the start.
#[derive(Clone, Default)]
pub struct Equations<T> {
    pub columns: Vec<Sparse<T>>,
    pub free: Vec<bool>,
    pub targets: Vec<T>,
}

pub struct Optimum {
    pub values: Vec<Rational>,
    /// The solution of the dual program.
    pub prices: Vec<Rational>,
}

impl Equations<Rational> {
    pub fn add(&mut self, column: Sparse<Rational>, free: bool) -> usize {
        self.columns.push(column);
        self.free.push(free);
        self.columns.len() - 1
    }

    /// The same bases in floats, with rows and columns scaled so that entries are near 1; and each column's factor.
    pub fn scaled(&self) -> (Equations<f64>, Vec<f64>) {
        let approximate =
            |column: &Sparse<Rational>| column.iter().map(|(row, entry)| (*row, f64::of(entry))).collect();
        let mut columns: Vec<Sparse<f64>> = self.columns.iter().map(approximate).collect();
        let mut targets: Vec<f64> = self.targets.iter().map(f64::of).collect();
        let mut factors = vec![1.0; columns.len()];
        for _ in 0..4 {
            let mut rows = vec![Magnitudes::EMPTY; targets.len()];
            for (row, entry) in columns.iter().filter(|column| column.len() > 1).flatten() {
                rows[*row] = rows[*row].with(*entry);
            }
            targets.iter_mut().zip(&rows).for_each(|(target, magnitudes)| *target /= magnitudes.middle());
            for (column, factor) in columns.iter_mut().zip(&mut factors) {
                column.iter_mut().for_each(|(row, entry)| *entry /= rows[*row].middle());
                let middle =
                    column.iter().fold(Magnitudes::EMPTY, |magnitudes, (_, entry)| magnitudes.with(*entry)).middle();
                column.iter_mut().for_each(|(_, entry)| *entry /= middle);
                *factor /= middle;
            }
        }
        (Equations { columns, free: self.free.clone(), targets: normalised(targets) }, factors)
    }

    /// Maximises the costs from a basis, which should be feasible or nearly so. The program must have an optimum.
    pub fn maximise(&self, costs: Vec<Rational>, start: Vec<usize>, limits: &Limits) -> Result<Optimum> {
        let task = limits.begin("solving a linear program", "pivots", None);
        let (scaled, factors) = self.scaled();
        let mut guess = None;
        if let Some(mut basis) = Basis::new(&scaled, start.clone(), limits)? {
            let mut random = Random::stream(0, 0);
            basis.perturb(|_| PERTURBATION * (1.0 + random.fraction()));
            let costs = normalised(costs.iter().zip(factors).map(|(cost, factor)| f64::of(cost) * factor).collect());
            let mut simplex = Simplex::new(&scaled, costs, basis, &*task);
            if simplex.repair()? && simplex.improve()? {
                simplex.basis.restore();
                simplex.repair()?;
            }
            guess = Basis::new(self, simplex.basis.variables, limits)?;
        }
        let basis = match guess {
            Some(basis) => basis,
            None => Basis::new(self, start, limits)?.expect("callers start from a basis"),
        };
        let mut simplex = Simplex::new(self, costs, basis, &*task);
        assert!(simplex.repair()? && simplex.improve()?, "callers' programs have an optimum");
        Ok(Optimum { values: simplex.basis.solution(), prices: simplex.prices() })
    }
}

/// Maximises the costs over variables that are not negative, where each row is at most 0 and the row `bounded`, the
/// last, is at most 1.
pub fn maximise_in_cone(
    columns: Vec<Sparse<Rational>>,
    mut costs: Vec<Rational>,
    bounded: usize,
    limits: &Limits,
) -> Result<Optimum> {
    let variables = columns.len();
    let mut targets = vec![Rational::ZERO; bounded];
    targets.push(Rational::ONE);
    let mut equations = Equations { free: vec![false; variables], columns, targets };
    equations.columns.iter_mut().for_each(|column| column.retain(|(_, entry)| !entry.is_zero()));
    let slacks = (0..=bounded).map(|row| equations.add(vec![(row, Rational::ONE)], false)).collect();
    costs.resize(equations.columns.len(), Rational::ZERO);
    let mut optimum = equations.maximise(costs, slacks, limits)?;
    optimum.values.truncate(variables);
    Ok(optimum)
}

/// The least and greatest size among some numbers.
#[derive(Clone, Copy)]
struct Magnitudes(f64, f64);

impl Magnitudes {
    const EMPTY: Magnitudes = Magnitudes(f64::INFINITY, 0.0);

    fn with(self, number: f64) -> Magnitudes {
        Magnitudes(self.0.min(number.abs()), self.1.max(number.abs()))
    }

    fn middle(self) -> f64 {
        Some((self.0 * self.1).sqrt()).filter(|middle| middle.is_normal()).unwrap_or(1.0)
    }
}

fn normalised(mut numbers: Vec<f64>) -> Vec<f64> {
    let largest = numbers.iter().fold(f64::MIN_POSITIVE, |largest, number| number.abs().max(largest));
    numbers.iter_mut().for_each(|number| *number /= largest);
    numbers
}
