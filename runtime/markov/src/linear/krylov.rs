//! Iterative solutions by generalised conjugate residuals, preconditioned by an elimination that adds no terms.
//!
//! That alone is quick where play soon stops. Otherwise the error varies slowly from row to row, and is corrected on
//! smaller chains in which neighbours are merged: Notay's multigrid by aggregation.

use std::collections::VecDeque;

use ludex_game::graph::Workers;
use ludex_game::{Limits, Result};

use super::aggregation::paired;
use super::incomplete::{IncompleteFactors, part_size};
use super::vectors::{add_multiple, dot, largest};
use super::{Factors, System};
use crate::skeleton::NONE;

/// So many entries of each of several vectors fit in the cache together.
const STRETCH: usize = 1 << 10;
/// A merged chain with no more rows than this is solved by elimination.
const FEW_ROWS: usize = 64;
/// An attempt ends if its residual grows so many times.
const DIVERGED: f64 = 1e6;
/// How many earlier steps each new one is made orthogonal to.
const MEMORY: usize = 3;

/// They are tried in this order, and then from the first again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Preconditioner {
    /// The elimination alone, which is the cheapest.
    #[default]
    Local,
    /// Multigrid for play that drifts one way.
    Drifting,
    /// Multigrid for play that wanders.
    Wandering,
    /// The elimination alone, with each step taken whole. This is slow but sure. The others can stall, because a
    /// residual spreads out as it travels against the drift, so that no step seems to gain until it is gone.
    Stationary,
}

impl Preconditioner {
    /// The share of each term that the elimination drops which counts as a step that stays where it is. The rest counts
    /// as a stop.
    fn lumped(self) -> f64 {
        [0.7, 0.9, 0.0, 0.0][self as usize]
    }

    /// It is given up when so many iterations have not cut the residual tenfold.
    fn patience(self) -> usize {
        [24, 20, 20, 300][self as usize]
    }

    fn next(self) -> Preconditioner {
        use Preconditioner::{Drifting, Local, Stationary, Wandering};
        [Drifting, Wandering, Stationary, Local][self as usize]
    }
}

/// How hard a solution is sought. Its number is that of the attempts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effort {
    /// Only the present preconditioner is tried,
    Slight = 1,
    /// or it and the next two,
    Fair = 3,
    /// or all of them, and then some again with more patience.
    Utmost = 7,
}

pub(crate) struct Krylov {
    system: System<f64>,
    factors: IncompleteFactors,
    workers: Workers,
    coarse: Option<Box<Coarse>>,
    /// The one that was used last.
    pub preconditioner: Preconditioner,
    /// About how many terms have been read, in all solutions.
    pub work: usize,
}

/// A step of the iteration.
struct Direction {
    step: Vec<f64>,
    /// The left side of the system at the step.
    image: Vec<f64>,
    /// The product of the image and the one of the two by which steps are judged.
    product: f64,
}

/// The chain in which neighbours are merged.
struct Coarse {
    /// The merged row of each row, or [`NONE`] for one that mostly stops.
    groups: Vec<u32>,
    rows: usize,
    solver: CoarseSolver,
}

enum CoarseSolver {
    Direct(Factors<f64>),
    Iterative(Krylov),
}

impl Krylov {
    pub fn new(system: System<f64>, preconditioner: Preconditioner, limits: &Limits) -> Result<Krylov> {
        let (factors, workers) = (IncompleteFactors::default(), Workers::new(limits));
        let mut krylov = Krylov { system, factors, workers, coarse: None, preconditioner, work: 0 };
        krylov.prepare(limits).map(|()| krylov)
    }

    fn prepare(&mut self, limits: &Limits) -> Result<()> {
        let system = &self.system;
        self.factors = IncompleteFactors::new(system, self.preconditioner.lumped(), &self.workers)?;
        self.coarse = None;
        if matches!(self.preconditioner, Preconditioner::Drifting | Preconditioner::Wandering) {
            let (first, halved) = paired(system);
            let (second, merged) = paired(&halved);
            let groups = first.iter().map(|group| second.get(*group as usize).copied().unwrap_or(NONE)).collect();
            let rows = merged.len();
            let direct = if rows <= FEW_ROWS { Factors::new(&merged, usize::MAX, limits)? } else { None };
            let solver = match direct {
                Some(factors) => CoarseSolver::Direct(factors),
                None => CoarseSolver::Iterative(Krylov::new(merged, self.preconditioner, limits)?),
            };
            self.coarse = Some(Box::new(Coarse { groups, rows, solver }));
        }
        Ok(())
    }

    /// Cuts some vectors into the system's parts. `work` gets the first row of each part, and its piece of each vector.
    fn in_parts<const N: usize, T: Default + Send>(
        &self,
        vectors: [&mut [f64]; N],
        work: impl Fn(usize, [&mut [f64]; N]) -> T + Sync,
    ) -> Result<Vec<T>> {
        let size = part_size(self.system.len());
        let mut pieces = vectors.map(|vector| vector.chunks_mut(size));
        let part = |first| (first, pieces.each_mut().map(|it| it.next().unwrap_or_default()), T::default());
        let mut parts: Vec<_> = (0..self.system.len()).step_by(size).map(part).collect();
        self.workers.each(true, &mut parts, |(first, pieces, result)| {
            *result = work(*first, pieces.each_mut().map(|piece| &mut **piece));
            Ok(())
        })?;
        Ok(parts.into_iter().map(|(.., result)| result).collect())
    }

    /// The left side of a row at `x`.
    #[inline]
    fn left_side(&self, row: usize, x: &[f64]) -> f64 {
        let flows = self.system.row(row).iter().map(|(target, weight)| weight * (x[row] - x[*target as usize]));
        flows.fold(self.system.stops[row] * x[row], |sum, flow| sum + flow)
    }

    /// Replaces `step` with a rough solution. `scratch` is working space.
    fn precondition(&mut self, right: &[f64], step: &mut [f64], scratch: &mut [f64], limits: &Limits) -> Result<()> {
        self.work += self.system.size() * if self.coarse.is_some() { 10 } else { 4 };
        let Some(coarse) = &mut self.coarse else {
            let solve = |first, [step]: [&mut [f64]; 1]| self.factors.solve(first, &right[first..], step);
            return self.in_parts([step], solve).map(drop);
        };
        let mut merged = vec![0.0; coarse.rows];
        for (group, own) in coarse.groups.iter().zip(right).filter(|(group, _)| **group != NONE) {
            merged[*group as usize] += own;
        }
        match &mut coarse.solver {
            CoarseSolver::Direct(factors) => factors.solve(&mut merged),
            CoarseSolver::Iterative(inner) => {
                // Two steps at every level are affordable only if the levels shrink quickly.
                let steps = if 5 * inner.system.size() < 2 * self.system.size() { 2 } else { 1 };
                let mut residual = std::mem::replace(&mut merged, vec![0.0; coarse.rows]);
                inner.iterate(&mut merged, &mut residual, |done, _| done == steps, limits)?;
            }
        }
        let rough = Vec::from_iter(coarse.groups.iter().map(|group| *merged.get(*group as usize).unwrap_or(&0.0)));
        let smooth = |first: usize, [step, left]: [&mut [f64]; 2]| {
            (first..).zip(&mut *left).for_each(|(row, own)| *own = right[row] - self.left_side(row, &rough));
            self.factors.solve(first, left, step);
            add_multiple(step, 1.0, &rough[first..]);
        };
        self.in_parts([step, scratch], smooth).map(drop)
    }

    /// Improves a solution, and keeps its residual up to date, until the count of steps and the residual's largest
    /// entry show that it `is_done`.
    fn iterate(
        &mut self,
        solution: &mut [f64],
        residual: &mut [f64],
        mut is_done: impl FnMut(usize, f64) -> bool,
        limits: &Limits,
    ) -> Result<()> {
        let (mut past, mut size) = (VecDeque::<Direction>::new(), largest(residual));
        for done in 0.. {
            limits.check()?;
            if is_done(done, size) {
                break;
            }
            let is_stationary = self.preconditioner == Preconditioner::Stationary;
            let oldest = past.pop_front_if(|_| is_stationary || done > MEMORY);
            let zeros = || vec![0.0; residual.len()];
            let mut new = oldest.unwrap_or_else(|| Direction { step: zeros(), image: zeros(), product: 0.0 });
            self.precondition(residual, &mut new.step, &mut new.image, limits)?;
            let best_length = self.make_orthogonal(&mut new, &past, residual)?;
            let length = if is_stationary { 1.0 } else { best_length };
            if !length.is_normal() {
                break;
            }
            let sizes = self.in_parts([solution, residual], |first, [solution, residual]| {
                add_multiple(solution, length, &new.step[first..]);
                add_multiple(residual, -length, &new.image[first..]);
                largest(residual)
            })?;
            size = largest(&sizes);
            past.push_back(new);
        }
        Ok(())
    }

    /// Finds a step's image, and takes the past steps out of both. Returns the length at which it does the most good.
    fn make_orthogonal(&self, new: &mut Direction, past: &VecDeque<Direction>, residual: &[f64]) -> Result<f64> {
        // A step from a merged chain has jumps, which make its residual large however good it is. Where play wanders
        // they hide all progress, so there steps are judged as by conjugate gradients, and not by their residuals.
        let tests_step = self.preconditioner == Preconditioner::Wandering;
        let overlaps = self.in_parts([&mut new.image], |first, [image]| {
            let mut overlaps = [0.0; MEMORY];
            for (start, image) in (first..).step_by(STRETCH).zip(image.chunks_mut(STRETCH)) {
                (start..).zip(&mut *image).for_each(|(row, own)| *own = self.left_side(row, &new.step));
                for (overlap, old) in overlaps.iter_mut().zip(past) {
                    let tested = if tests_step { &old.step } else { &old.image };
                    *overlap += dot(image, &tested[start..][..image.len()]) / old.product;
                }
            }
            overlaps
        })?;
        let products = self.in_parts([&mut new.step, &mut new.image], |first, [step, image]| {
            let (mut own, mut gain) = (0.0, 0.0);
            let stretches = step.chunks_mut(STRETCH).zip(image.chunks_mut(STRETCH));
            for (start, (step, image)) in (first..).step_by(STRETCH).zip(stretches) {
                for (age, old) in past.iter().enumerate() {
                    let share: f64 = overlaps.iter().map(|part| part[age]).sum();
                    add_multiple(step, -share, &old.step[start..]);
                    add_multiple(image, -share, &old.image[start..]);
                }
                let tested: &[f64] = if tests_step { step } else { image };
                own += dot(image, tested);
                gain += dot(&residual[start..][..tested.len()], tested);
            }
            (own, gain)
        })?;
        new.product = products.iter().map(|(own, _)| own).sum();
        Ok(products.iter().map(|(_, gain)| gain).sum::<f64>() / new.product)
    }

    /// Replaces the right side with the best solution that it finds. Returns whether no row is off by more than
    /// `tolerance`, as far as the iteration can tell.
    pub fn solve(&mut self, vector: &mut [f64], tolerance: f64, effort: Effort, limits: &Limits) -> Result<bool> {
        let mut residual = vector.to_vec();
        vector.fill(0.0);
        for attempt in 0..effort as usize {
            if attempt > 0 {
                self.preconditioner = self.preconditioner.next();
                self.prepare(limits)?;
            }
            let (mut change, mut left) = (vec![0.0; residual.len()], residual.clone());
            let first = largest(&residual);
            let patience = self.preconditioner.patience() * if attempt <= Effort::Fair as usize { 1 } else { 8 };
            let mut to_beat = f64::INFINITY;
            let is_done = |done: usize, size: f64| {
                let is_slow = done.is_multiple_of(patience) && size > std::mem::replace(&mut to_beat, size / 10.0);
                size <= tolerance || is_slow || size.is_nan() || size > DIVERGED * first
            };
            self.iterate(&mut change, &mut left, is_done, limits)?;
            if largest(&left) < first || dot(&left, &left) < dot(&residual, &residual) {
                add_multiple(vector, 1.0, &change);
                residual = left;
            }
            if largest(&residual) <= tolerance {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
