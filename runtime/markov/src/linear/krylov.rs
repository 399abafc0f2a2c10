//! Van der Vorst's BiCGSTAB, preconditioned by an elimination that adds no terms.

use ludex_game::{Limits, Result};

use super::System;

/// The preconditioner treats this share of each term that it drops as a step that stays where it is, and the rest as a
/// stop. Staying is nearly right for errors that vary slowly, which are the ones that plain iteration cannot remove.
const KEPT: f64 = 0.98;
/// Longer rows are not searched for the step back to an earlier one.
const SHORT_ROW: usize = 16;
/// The search gives up when its best residual is so many iterations old, or half as old as the search.
const PATIENCE: usize = 40;

pub(crate) struct Krylov {
    /// Each row has its terms for earlier rows first.
    system: System<f64>,
    /// How many those are.
    earlier: Vec<u32>,
    /// The reciprocals of the preconditioner's diagonal.
    inverses: Vec<f64>,
    /// The terms that have been read, in all solutions.
    pub work: usize,
}

impl Krylov {
    pub fn new(mut system: System<f64>) -> Krylov {
        let size = system.len();
        let (mut earlier, mut inverses) = (Vec::with_capacity(size), Vec::<f64>::with_capacity(size));
        // For each row, once the earlier ones are eliminated: its stop, and the weight of its steps to later ones.
        let mut outflows: Vec<(f64, f64)> = Vec::with_capacity(size);
        for row in 0..size {
            let terms = &mut system.terms[system.starts[row] as usize..system.starts[row + 1] as usize];
            terms.sort_unstable_by_key(|(target, _)| *target);
            let (before, after) = system.row(row).split_at(system.row(row).partition_point(|it| (it.0 as usize) < row));
            let mut stop = system.stops[row];
            for &(target, weight) in before {
                let (lost, onward) = outflows[target as usize];
                let terms = Some(system.row(target as usize)).filter(|terms| terms.len() <= SHORT_ROW);
                let back: f64 = terms.unwrap_or_default().iter().filter(|it| it.0 as usize == row).map(|it| it.1).sum();
                stop += weight * inverses[target as usize] * (lost + (1.0 - KEPT) * (onward - back).max(0.0));
            }
            let onward: f64 = after.iter().map(|(_, weight)| weight).sum();
            earlier.push(before.len() as u32);
            outflows.push((stop, onward));
            inverses.push(1.0 / (stop + onward).max(f64::MIN_POSITIVE));
        }
        Krylov { system, earlier, inverses, work: 0 }
    }

    pub fn into_system(self) -> System<f64> {
        self.system
    }

    /// Writes the preconditioner's solution for a right side, and the left side of the system there.
    fn apply(&mut self, right: &[f64], solved: &mut [f64], left: &mut [f64]) {
        let system = &self.system;
        let sum =
            |terms: &[(u32, f64)], x: &[f64]| terms.iter().map(|(to, weight)| weight * x[*to as usize]).sum::<f64>();
        for row in 0..system.len() {
            solved[row] =
                (right[row] + sum(&system.row(row)[..self.earlier[row] as usize], solved)) * self.inverses[row];
        }
        for row in (0..system.len()).rev() {
            solved[row] += sum(&system.row(row)[self.earlier[row] as usize..], solved) * self.inverses[row];
        }
        for (row, (left, own)) in left.iter_mut().zip(solved.iter()).enumerate() {
            let flows = system.row(row).iter().map(|(to, weight)| weight * (own - solved[*to as usize]));
            *left = system.stops[row] * own + flows.sum::<f64>();
        }
        self.work += 3 * system.size();
    }

    /// Replaces the right side with the best solution that it finds. Returns whether no row is off by more than
    /// `tolerance`, as far as the iteration can tell.
    pub fn solve(&mut self, vector: &mut [f64], tolerance: f64, limits: &Limits) -> Result<bool> {
        let mut residual = vector.to_vec();
        vector.fill(0.0);
        let [mut solution, mut direction, mut image, mut solved, mut left] = [(); 5].map(|()| vector.to_vec());
        // Any vector will do that is not special, as the right side may well be.
        let shadow = |row: usize| 1.0 + f64::from((row as u32).wrapping_mul(0x9e37_79b9) >> 20) / 512.0 - 4.5;
        let project = |vector: &[f64]| vector.iter().enumerate().map(|(row, own)| shadow(row) * own).sum::<f64>();
        let (mut rho, mut alpha, mut omega) = (1.0, 1.0, 1.0);
        let (mut least, mut least_at) = (largest(&residual), 0);
        let mut iteration = 0;
        while least > tolerance && iteration - least_at < PATIENCE.max(iteration / 2) {
            limits.check()?;
            iteration += 1;
            let last_rho = std::mem::replace(&mut rho, project(&residual));
            let beta = rho / last_rho * (alpha / omega);
            for ((direction, residual), image) in direction.iter_mut().zip(&residual).zip(&image) {
                *direction = residual + beta * (*direction - omega * image);
            }
            self.apply(&direction, &mut solved, &mut image);
            alpha = rho / project(&image);
            let mut size = advance(alpha, (&mut solution, &solved), (&mut residual, &image));
            if size > tolerance {
                self.apply(&residual, &mut solved, &mut left);
                omega = dot(&left, &residual) / dot(&left, &left);
                size = advance(omega, (&mut solution, &solved), (&mut residual, &left));
            }
            if !(alpha * omega).is_normal() {
                break;
            }
            if size < least {
                vector.copy_from_slice(&solution);
                (least, least_at) = (size, iteration);
            }
        }
        Ok(least <= tolerance)
    }
}

/// Moves the solution by so much of a step, and the residual with it. Returns the residual's size.
fn advance(factor: f64, (solution, step): (&mut [f64], &[f64]), (residual, image): (&mut [f64], &[f64])) -> f64 {
    solution.iter_mut().zip(step).for_each(|(own, step)| *own += factor * step);
    residual.iter_mut().zip(image).for_each(|(own, image)| *own -= factor * image);
    largest(residual)
}

fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}

fn largest(vector: &[f64]) -> f64 {
    // Sizes are ordered as their bits are, and what is not a number comes last.
    f64::from_bits(vector.iter().map(|own| own.abs().to_bits()).max().unwrap_or(0))
}
