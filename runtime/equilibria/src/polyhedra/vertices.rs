//! Lists a polyhedron's vertices by Avis and Fukuda's reverse search.
//!
//! The simplex method with the least-index rule leads from every basis back to the first, along a tree, and the search
//! walks that tree downwards. Ties in the ratio test are broken lexicographically, as if the polyhedron were perturbed
//! into a simple one, so a degenerate vertex has few bases and none is missed.

use std::cmp::Ordering;

use ludex_game::Limits;
use rustc_hash::FxHashSet;

use super::dictionary::{Dictionary, PivotError};
use super::integer::Integer;

/// Stands for the objective, which is a last row that never leaves the basis.
const OBJECTIVE: usize = usize::MAX;

/// The dictionary at a vertex.
pub struct BasicSolution<'a, I>(&'a Dictionary<I>);

impl<I: Integer> BasicSolution<'_, I> {
    /// The variables that are above zero.
    pub fn support(&self) -> impl Iterator<Item = usize> {
        self.0.positive().map(|(variable, _)| variable).filter(|&variable| variable != OBJECTIVE)
    }

    /// The values of a range of variables.
    pub fn values(&self, variables: std::ops::Range<usize>) -> Vec<ludex_game::Rational> {
        let mut values = vec![ludex_game::Rational::ZERO; variables.len()];
        for (variable, row) in self.0.positive().filter(|(variable, _)| variables.contains(variable)) {
            values[variable - variables.start] = self.0.value(row);
        }
        values
    }
}

/// Visits each vertex once, starting from a feasible dictionary.
pub fn for_each_vertex<I: Integer>(
    mut start: Dictionary<I>,
    limits: &Limits,
    mut visit: impl FnMut(BasicSolution<I>) -> Result<(), PivotError>,
) -> Result<(), PivotError> {
    let perturbed = start.basic.clone();
    start.basic.push(OBJECTIVE);
    start.entries.extend(std::iter::repeat_n(start.determinant.clone(), start.nonbasic.len() + 1));
    let mut degenerate = FxHashSet::default();
    let mut pending = vec![start];
    while let Some(dictionary) = pending.pop() {
        limits.check()?;
        let vertex = BasicSolution(&dictionary);
        let is_new = vertex.support().count() == perturbed.len() || {
            let mut support: Vec<_> = vertex.support().collect();
            support.sort_unstable();
            degenerate.insert(support)
        };
        if is_new {
            visit(vertex)?;
        }
        let search =
            ReverseSearch { dictionary: &dictionary, divisor: dictionary.determinant.divisor(), perturbed: &perturbed };
        for (row, column) in (0..dictionary.nonbasic.len()).filter_map(|column| Some((search.child(column)?, column))) {
            let mut child = dictionary.clone();
            child.pivot(row, column)?;
            pending.push(child);
        }
    }
    Ok(())
}

struct ReverseSearch<'a, I: Integer> {
    dictionary: &'a Dictionary<I>,
    divisor: I::Divisor,
    /// The first basis. To break ties, its variables count as raised by ε, ε², ε³ and so on.
    perturbed: &'a [usize],
}

impl<I: Integer> ReverseSearch<'_, I> {
    /// Compares `a * b` with `c * d`, for the corners of a rectangle in the dictionary.
    fn compare(&self, a: &I, b: &I, c: &I, d: &I) -> Ordering {
        I::cross(a, &b.prepared(&self.divisor), c, &d.prepared(&self.divisor), &self.divisor).sign()
    }

    /// The row to pivot on in this column, if the simplex method would pivot straight back.
    fn child(&self, column: usize) -> Option<usize> {
        let dictionary = self.dictionary;
        let rows = self.perturbed.len();
        let costs = dictionary.row(rows);
        if !costs[column].sign().is_gt() {
            return None;
        }
        let falling = (0..rows).filter(|&row| dictionary.row(row)[column].sign().is_lt());
        let row = falling.min_by(|&first, &second| self.blocks_sooner(first, second, column))?;
        let own = dictionary.row(row);
        let mut earlier = (0..dictionary.nonbasic.len())
            .filter(|&other| other != column && dictionary.nonbasic[other] < dictionary.basic[row]);
        let would_improve =
            |other: usize| self.compare(&costs[column], &own[other], &costs[other], &own[column]).is_lt();
        (!earlier.any(would_improve)).then_some(row)
    }

    /// Orders two falling rows by how soon they reach zero as the column's variable rises.
    fn blocks_sooner(&self, first: usize, second: usize, column: usize) -> Ordering {
        let dictionary = self.dictionary;
        let (one, two) = (dictionary.row(first), dictionary.row(second));
        let ratios = |other: usize| self.compare(&two[other], &one[column], &one[other], &two[column]);
        let perturbation = |&variable: &usize| match dictionary.nonbasic.iter().position(|&other| other == variable) {
            Some(other) => ratios(other).reverse(),
            None => (variable == dictionary.basic[first]).cmp(&(variable == dictionary.basic[second])),
        };
        ratios(dictionary.nonbasic.len()).then_with(|| {
            self.perturbed.iter().map(perturbation).find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
        })
    }
}
