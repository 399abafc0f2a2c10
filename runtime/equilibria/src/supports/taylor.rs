//! Bounds on polynomials over a box, in floats but with every rounding error allowed for.
//!
//! A polynomial is rewritten about the centre of the box, in variables that run from -1 to 1 there. It then differs
//! from its constant term by at most the sum of the sizes of its other coefficients.

use std::collections::{BTreeMap, BTreeSet};

use dashu_base::{Abs, BitTest};
use dashu_int::IBig;

use super::conditions::IntegerPolynomial;
use super::game::Monomial;

/// The least and greatest value of each variable.
pub type Bounds = Vec<[f64; 2]>;

/// Equations, then inequalities that say "at least 0", and last the probabilities, which must be above 0.
pub struct FloatSystem {
    pub variables: usize,
    pub equations: usize,
    pub first_probability: usize,
    pub rows: usize,
    /// By degree, so the constant and the variables come first. Every divisor of one is among them.
    pub monomials: Vec<Monomial>,
    /// For each monomial, the place of the one without its last variable.
    prefixes: Vec<usize>,
    /// For each variable, the steps of Horner's rule that shift it, as the places of a lower and a higher monomial.
    shifts: Vec<Vec<[usize; 2]>>,
    /// Monomial by monomial, a coefficient for each row. Their sizes add up to 1 in each row.
    coefficients: Vec<f64>,
    /// The most by which rounding changes a row's coefficients in all, within the unit box.
    noise: f64,
}

/// A system about the centre of one box.
#[derive(Default)]
pub struct Expansion {
    pub centre: Vec<f64>,
    pub radii: Vec<f64>,
    width: usize,
    /// Row by row.
    coefficients: Vec<f64>,
    /// For each row, a bound on the sum of the errors of its coefficients.
    pub noise: Vec<f64>,
    shifted: Vec<f64>,
    scales: Vec<f64>,
}

impl FloatSystem {
    pub fn new(variables: usize, rows: &[&IntegerPolynomial], [equations, inequalities]: [usize; 2]) -> FloatSystem {
        let monomials = with_divisors(variables, rows);
        let places: BTreeMap<&[usize], usize> = monomials.iter().map(Vec::as_slice).zip(0..).collect();
        let mut coefficients = vec![0.0; monomials.len() * rows.len()];
        for (row, polynomial) in rows.iter().enumerate() {
            let total: IBig = polynomial.values().map(|size| size.clone().abs()).sum();
            let excess = total.bit_len().saturating_sub(128);
            let approximate = |whole: &IBig| (whole >> excess).to_f64().value();
            for (monomial, size) in *polynomial {
                coefficients[places[&monomial[..]] * rows.len() + row] = approximate(size) / approximate(&total);
            }
        }
        let power = |monomial: &Monomial, variable| monomial.iter().filter(|&&own| own == variable).count();
        let highest = |variable| monomials.iter().map(|monomial| power(monomial, variable)).max().unwrap_or(0);
        let shifts = (0..variables).map(|variable| {
            let powers = (0..highest(variable)).flat_map(|done| (done + 1..=highest(variable)).rev());
            let lowered = powers.flat_map(|wanted| monomials.iter().filter(move |own| power(own, variable) == wanted));
            lowered.map(|monomial| [places[&without(monomial, variable)[..]], places[&monomial[..]]]).collect()
        });
        let roundings = 4 * (0..variables).map(highest).sum::<usize>() + monomials.len() + 8;
        FloatSystem {
            variables,
            equations,
            first_probability: equations + inequalities,
            rows: rows.len(),
            prefixes: monomials.iter().map(|monomial| places[&monomial[..monomial.len().max(1) - 1]]).collect(),
            shifts: shifts.collect(),
            coefficients,
            noise: roundings as f64 * f64::EPSILON,
            monomials,
        }
    }

    /// About how many multiplications one box takes.
    pub fn work(&self) -> u64 {
        ((self.rows + self.equations) * self.monomials.len() * (self.variables + 2) / 2 + 200) as u64
    }

    pub fn degree(&self) -> usize {
        self.monomials[self.monomials.len() - 1].len()
    }

    pub fn expand(&self, bounds: &[[f64; 2]], into: &mut Expansion) {
        let Expansion { centre, radii, width, coefficients, noise, shifted, scales } = into;
        centre.clear();
        centre.extend(bounds.iter().map(|[low, high]| (low + high) / 2.0));
        radii.clear();
        radii.extend(bounds.iter().map(|[low, high]| (high - low) / 2.0 + 2.0 * f64::EPSILON));
        shifted.clone_from(&self.coefficients);
        for (steps, by) in self.shifts.iter().zip(&*centre) {
            for [lower, higher] in steps {
                let (before, after) = shifted.split_at_mut(higher * self.rows);
                let lower = &mut before[lower * self.rows..][..self.rows];
                lower.iter_mut().zip(&*after).for_each(|(own, higher)| *own += by * higher);
            }
        }
        *width = self.monomials.len();
        scales.resize(*width, 1.0);
        coefficients.resize(shifted.len(), 0.0);
        for (place, (monomial, column)) in self.monomials.iter().zip(shifted.chunks_exact(self.rows)).enumerate() {
            let scale = monomial.last().map_or(1.0, |&last| scales[self.prefixes[place]] * radii[last]);
            scales[place] = scale;
            coefficients[place..].iter_mut().step_by(*width).zip(column).for_each(|(own, size)| *own = size * scale);
        }
        let reach = centre.iter().zip(&*radii).map(|(centre, radius)| centre.abs() + radius).fold(1.0, f64::max);
        noise.clear();
        noise.resize(self.rows, self.noise * reach.powi(self.degree() as i32));
    }
}

impl Expansion {
    pub fn row(&self, row: usize) -> &[f64] {
        &self.coefficients[row * self.width..][..self.width]
    }

    /// The most by which a row's value in the box differs from its constant term.
    pub fn spread(&self, row: usize) -> f64 {
        self.row(row)[1..].iter().map(|size| size.abs()).sum::<f64>() + self.noise[row]
    }

    /// Combines the equations so that each has, as far as possible, the linear term of one variable alone. That keeps
    /// their roots, and is Newton's method for a whole box. Returns each such equation with its variable.
    pub fn eliminate(&mut self, equations: usize) -> Vec<(usize, usize)> {
        let mut pivots: Vec<(usize, usize)> = Vec::with_capacity(equations);
        let variables = self.centre.len();
        let (mut used_rows, mut used_variables) = (0u64, 0u64);
        loop {
            let mut best = (0.0, 0, 0);
            for row in (0..equations).filter(|row| used_rows >> row & 1 == 0) {
                for (variable, size) in self.row(row)[1..=variables].iter().enumerate() {
                    if used_variables >> variable & 1 == 0 && size.abs() > self.noise[row].max(best.0) {
                        best = (size.abs(), row, variable);
                    }
                }
            }
            let (size, row, variable) = best;
            if size == 0.0 {
                return pivots;
            }
            self.scales.copy_from_slice(&self.coefficients[row * self.width..][..self.width]);
            let rows = self.coefficients.chunks_exact_mut(self.width).take(equations).enumerate();
            for (other, own) in rows.filter(|(other, own)| *other != row && own[1 + variable] != 0.0) {
                let multiple = own[1 + variable] / self.scales[1 + variable];
                own.iter_mut().zip(&self.scales).for_each(|(own, pivot)| *own -= multiple * pivot);
                // The last factor covers the rounding of this subtraction.
                self.noise[other] = (self.noise[other] + multiple.abs() * self.noise[row]) * 1.25;
            }
            pivots.push((row, variable));
            (used_rows, used_variables) = (used_rows | 1 << row, used_variables | 1 << variable);
        }
    }

    /// Narrows the bounds to where the row can be 0, or at least 0. Returns false if that is nowhere.
    pub fn narrow(&self, row: usize, is_equation: bool, bounds: &mut [[f64; 2]]) -> bool {
        let (terms, spread) = (self.row(row), self.spread(row));
        let signs: &[f64] = if is_equation { &[1.0, -1.0] } else { &[1.0] };
        signs.iter().all(|sign| {
            // How far the row may fall from its greatest value.
            let room = sign * terms[0] + spread;
            for (variable, slope) in terms[1..=bounds.len()].iter().enumerate() {
                if room < 2.0 * slope.abs() && room >= 0.0 {
                    let offset = self.radii[variable] * (1.0 - room / slope.abs()) - 4.0 * f64::EPSILON;
                    let [low, high] = &mut bounds[variable];
                    if sign * slope > 0.0 {
                        *low = low.max(self.centre[variable] + offset);
                    } else {
                        *high = high.min(self.centre[variable] - offset);
                    }
                }
            }
            room >= 0.0 || room.is_nan()
        })
    }
}

fn without(monomial: &Monomial, variable: usize) -> Monomial {
    let place = monomial.partition_point(|&own| own < variable);
    [&monomial[..place], &monomial[place + 1..]].concat()
}

/// The rows' monomials and the variables, with all their divisors, by degree.
fn with_divisors(variables: usize, rows: &[&IntegerPolynomial]) -> Vec<Monomial> {
    let given: BTreeSet<_> = rows.iter().flat_map(|row| row.keys()).collect();
    let mut pending: Vec<_> = given.into_iter().cloned().chain((0..variables).map(|own| vec![own])).collect();
    let mut closed = BTreeSet::new();
    while let Some(monomial) = pending.pop() {
        if closed.insert((monomial.len(), monomial.clone())) {
            pending.extend(monomial.iter().map(|&variable| without(&monomial, variable)));
        }
    }
    closed.into_iter().map(|(_, monomial)| monomial).collect()
}
