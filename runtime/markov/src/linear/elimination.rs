//! Sparse Gaussian elimination without subtraction, after Grassmann, Taksar and Heyman.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use ludex_game::{Limits, Rational, Result};

use super::{NARROW_BAND, System};
use crate::skeleton::NONE;

/// In a narrow band with more rows than this, choosing the pivots takes longer than it saves.
const LONG_BAND: usize = 1 << 14;

pub(crate) trait Scalar: Clone + Default {
    fn add(&mut self, term: &Self);
    fn add_product(&mut self, left: &Self, right: &Self);
    fn divide(&mut self, divisor: &Self);
}

impl Scalar for f64 {
    #[inline]
    fn add(&mut self, term: &f64) {
        *self += term;
    }

    #[inline]
    fn add_product(&mut self, left: &f64, right: &f64) {
        *self += left * right;
    }

    #[inline]
    fn divide(&mut self, divisor: &f64) {
        *self /= divisor;
    }
}

impl Scalar for Rational {
    fn add(&mut self, term: &Rational) {
        *self += term;
    }

    fn add_product(&mut self, left: &Rational, right: &Rational) {
        if !left.is_zero() && !right.is_zero() {
            *self += left * right;
        }
    }

    fn divide(&mut self, divisor: &Rational) {
        *self /= divisor;
    }
}

/// Lists of rows with a number for each, one list for each pivot.
#[derive(Default)]
struct Triangle<T> {
    ends: Vec<usize>,
    rows: Vec<u32>,
    numbers: Vec<T>,
}

impl<T: Scalar> Triangle<T> {
    #[inline]
    fn list(&self, step: usize) -> impl Iterator<Item = (usize, &T)> {
        let range = step.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[step];
        self.rows[range.clone()].iter().map(|row| *row as usize).zip(&self.numbers[range])
    }

    fn push(&mut self, row: u32, number: T) {
        self.rows.push(row);
        self.numbers.push(number);
    }

    #[inline]
    fn scatter(&self, step: usize, factor: &T, vector: &mut [T]) {
        self.list(step).for_each(|(row, number)| vector[row].add_product(number, factor));
    }

    #[inline]
    fn gather(&self, step: usize, vector: &[T]) -> T {
        // Two sums, so that an addition need not wait for the one before.
        let (mut sum, mut other) = (T::default(), T::default());
        for (row, number) in self.list(step) {
            sum.add_product(number, &vector[row]);
            std::mem::swap(&mut sum, &mut other);
        }
        sum.add(&other);
        sum
    }
}

/// A system in triangular form.
#[derive(Default)]
pub(crate) struct Factors<T> {
    /// The rows in the order of their elimination, each with its diagonal.
    pivots: Vec<(u32, T)>,
    /// The later rows that stepped to each pivot, with their weights.
    lower: Triangle<T>,
    /// Where each pivot stepped, with the weights over its diagonal.
    upper: Triangle<T>,
}

impl<T: Scalar> Factors<T> {
    /// Gives up after about `budget` operations.
    pub fn new(system: &System<T>, mut budget: usize, limits: &Limits) -> Result<Option<Factors<T>>> {
        let mut left = Remainder::new(system);
        let mut factors = Factors::default();
        let rows = 0..system.len() as u32;
        if rows.clone().all(|row| system.row(row as usize).iter().all(|term| term.0.abs_diff(row) <= NARROW_BAND))
            && system.len() > LONG_BAND
        {
            rows.into_iter().try_for_each(|row| left.eliminate(row, &mut factors, limits).map(drop))?;
            return Ok(Some(factors));
        }
        // The row that adds the fewest terms goes first (Markowitz's rule), which keeps the rest sparse.
        let mut queue: BinaryHeap<_> = rows.map(|row| Reverse((left.fill(row), row))).collect();
        while let Some(Reverse((fill, pivot))) = queue.pop() {
            if left.is_gone[pivot as usize] || fill != left.fill(pivot) {
                continue;
            }
            let Some(rest) = budget.checked_sub(left.eliminate(pivot, &mut factors, limits)?) else { return Ok(None) };
            budget = rest;
            let step = factors.pivots.len() - 1;
            let touched = factors.lower.list(step).chain(factors.upper.list(step)).map(|(row, _)| row as u32);
            queue.extend(touched.map(|row| Reverse((left.fill(row), row))));
        }
        Ok(Some(factors))
    }

    /// About the work of one solution.
    pub fn size(&self) -> usize {
        self.pivots.len() + self.lower.rows.len() + self.upper.rows.len()
    }

    /// Replaces the right side with the solution.
    pub fn solve(&self, vector: &mut [T]) {
        for (step, (pivot, diagonal)) in self.pivots.iter().enumerate() {
            vector[*pivot as usize].divide(diagonal);
            self.lower.scatter(step, &vector[*pivot as usize].clone(), vector);
        }
        for (step, (pivot, _)) in self.pivots.iter().enumerate().rev() {
            let later = self.upper.gather(step, vector);
            vector[*pivot as usize].add(&later);
        }
    }

    /// Replaces a distribution over the rows with how much each row's right side counts from there.
    pub fn solve_transposed(&self, vector: &mut [T]) {
        for (step, (pivot, _)) in self.pivots.iter().enumerate() {
            self.upper.scatter(step, &vector[*pivot as usize].clone(), vector);
        }
        for (step, (pivot, diagonal)) in self.pivots.iter().enumerate().rev() {
            let later = self.lower.gather(step, vector);
            vector[*pivot as usize].add(&later);
            vector[*pivot as usize].divide(diagonal);
        }
    }
}

/// The rows that are yet to be eliminated.
struct Remainder<T> {
    rows: Vec<Vec<(u32, T)>>,
    stops: Vec<T>,
    /// The rows that step to each, of which some may be gone.
    sources: Vec<Vec<u32>>,
    /// How many of those are left.
    entries: Vec<u32>,
    is_gone: Vec<bool>,
    /// While a row is being changed, the place of each of its targets in it. Otherwise [`NONE`].
    places: Vec<u32>,
}

impl<T: Scalar> Remainder<T> {
    fn new(system: &System<T>) -> Remainder<T> {
        let size = system.len();
        let mut left = Remainder {
            rows: vec![Vec::new(); size],
            stops: system.stops.clone(),
            sources: vec![Vec::new(); size],
            entries: vec![0; size],
            is_gone: vec![false; size],
            places: vec![NONE; size],
        };
        (0..size).for_each(|row| left.add_terms(row, system.row(row), T::add));
        left
    }

    /// The most terms that eliminating a row can add.
    fn fill(&self, row: u32) -> u64 {
        self.rows[row as usize].len() as u64 * u64::from(self.entries[row as usize])
    }

    /// Combines each of some terms with the row's own term for that target.
    #[inline]
    fn add_terms(&mut self, row: usize, terms: &[(u32, T)], combine: impl Fn(&mut T, &T)) {
        let own = &mut self.rows[row];
        (0..).zip(own.iter()).for_each(|(place, (target, _))| self.places[*target as usize] = place);
        for (target, weight) in terms.iter().filter(|(target, _)| *target as usize != row) {
            let place = &mut self.places[*target as usize];
            if *place == NONE {
                *place = own.len() as u32;
                own.push((*target, T::default()));
                self.sources[*target as usize].push(row as u32);
                self.entries[*target as usize] += 1;
            }
            combine(&mut own[*place as usize].1, weight);
        }
        own.iter().for_each(|(target, _)| self.places[*target as usize] = NONE);
    }

    /// Returns the work that it took.
    fn eliminate(&mut self, pivot: u32, factors: &mut Factors<T>, limits: &Limits) -> Result<usize> {
        let mut terms = std::mem::take(&mut self.rows[pivot as usize]);
        let mut stop = std::mem::take(&mut self.stops[pivot as usize]);
        let mut diagonal = stop.clone();
        terms.iter().for_each(|(_, weight)| diagonal.add(weight));
        terms.iter_mut().map(|(_, weight)| weight).chain([&mut stop]).for_each(|weight| weight.divide(&diagonal));
        self.is_gone[pivot as usize] = true;
        let mut work = 0;
        for source in std::mem::take(&mut self.sources[pivot as usize]) {
            let row = &mut self.rows[source as usize];
            let Some(place) = row.iter().position(|(target, _)| *target == pivot) else { continue };
            limits.check()?;
            work += row.len() + terms.len();
            let (_, factor) = row.swap_remove(place);
            self.stops[source as usize].add_product(&factor, &stop);
            self.add_terms(source as usize, &terms, |own, weight| own.add_product(&factor, weight));
            factors.lower.push(source, factor);
        }
        for (target, weight) in terms {
            self.entries[target as usize] -= 1;
            factors.upper.push(target, weight);
        }
        factors.lower.ends.push(factors.lower.rows.len());
        factors.upper.ends.push(factors.upper.rows.len());
        factors.pivots.push((pivot, diagonal));
        Ok(work)
    }
}
