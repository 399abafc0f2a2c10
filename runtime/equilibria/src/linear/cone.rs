//! Linear programs whose conditions all compare a sum with 0, written row by row.

use std::ops::Range;

use ludex_game::{Limits, Rational, Result};

use super::{Sparse, maximise_in_cone};

/// The points, with no negative coordinate, that meet some conditions.
#[derive(Clone, Default)]
pub struct Cone {
    /// The columns of rows that are at most 0.
    columns: Vec<Sparse<Rational>>,
    rows: usize,
}

impl Cone {
    /// Requires a sum of multiples of different variables to be at least 0, or exactly 0.
    pub fn require(&mut self, terms: Sparse<Rational>, exactly: bool) {
        for (variable, factor) in terms {
            self.columns.resize(self.columns.len().max(variable + 1), Vec::new());
            self.columns[variable].push((self.rows, -&factor));
            self.columns[variable].extend(exactly.then_some((self.rows + 1, factor)));
        }
        self.rows += 1 + usize::from(exactly);
    }

    /// The best point at which the variable `bounded` is at most 1. That must bound all variables with a cost.
    pub fn maximise(mut self, costs: Vec<Rational>, bounded: usize, limits: &Limits) -> Result<Vec<Rational>> {
        self.columns.resize(self.columns.len().max(costs.len()), Vec::new());
        self.columns[bounded].push((self.rows, Rational::ONE));
        Ok(maximise_in_cone(self.columns, costs, self.rows, limits)?.values)
    }

    /// Whether all these variables are above 0 at one point.
    pub fn has_positive_point(mut self, variables: Range<usize>, limits: &Limits) -> Result<bool> {
        // A new variable adds the same amount to them all.
        self.columns.resize(self.columns.len().max(variables.end), Vec::new());
        let mut sums = vec![Rational::ZERO; self.rows];
        self.columns[variables].iter().flatten().for_each(|(row, entry)| sums[*row] += entry);
        let least = self.columns.len();
        self.columns.push(sums.into_iter().enumerate().collect());
        let costs = (0..=least).map(|variable| Rational::from(u8::from(variable == least))).collect();
        Ok(!self.maximise(costs, least, limits)?[least].is_zero())
    }
}
