//! Iterative solutions by generalised conjugate residuals, preconditioned by an elimination that adds no terms.
//!
//! That alone is quick where play soon stops. Otherwise the error varies slowly from row to row, and is corrected on
//! smaller chains in which neighbours are merged: Notay's multigrid by aggregation.

use std::collections::VecDeque;
use std::ops::Range;

use ludex_game::{Limits, Result};

use super::{Factors, System};
use crate::skeleton::NONE;

/// Longer rows are not searched for the step back to an earlier one.
const SHORT_ROW: usize = 16;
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
    /// The same, with each step taken whole. A residual that must travel against the drift spreads out as it goes, so no
    /// step seems to gain until it is gone.
    Stationary,
    /// Multigrid for play that drifts one way.
    Drifting,
    /// Multigrid for play that wanders.
    Wandering,
}

impl Preconditioner {
    /// The share of each term that the elimination drops which counts as a step that stays where it is. The rest counts
    /// as a stop.
    fn lumped(self) -> f64 {
        [0.7, 0.7, 0.9, 0.0][self as usize]
    }

    /// It is given up when so many iterations have not cut the residual tenfold.
    fn patience(self) -> usize {
        [24, 100, 20, 20][self as usize]
    }

    fn next(self) -> Preconditioner {
        use Preconditioner::{Drifting, Local, Stationary, Wandering};
        [Stationary, Drifting, Wandering, Local][self as usize]
    }
}

/// How hard a solution is sought. Its number is that of the attempts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effort {
    /// Only the present preconditioner is tried,
    Slight = 1,
    /// or each of them,
    Fair = 4,
    /// or each again with more patience.
    Utmost = 8,
}

pub(crate) struct Krylov {
    /// Each row has its terms for earlier rows first.
    system: System<f64>,
    /// How many those are.
    earlier: Vec<u32>,
    /// The reciprocals of the elimination's diagonal.
    inverses: Vec<f64>,
    coarse: Option<Box<Coarse>>,
    /// The one that was used last.
    pub preconditioner: Preconditioner,
    /// About how many terms have been read, in all solutions.
    pub work: usize,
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
    pub fn new(mut system: System<f64>, preconditioner: Preconditioner, limits: &Limits) -> Result<Krylov> {
        let put_earlier_first = |row: usize| {
            let terms = &mut system.terms[system.starts[row] as usize..system.starts[row + 1] as usize];
            let mut count = 0;
            for place in 0..terms.len() {
                if (terms[place].0 as usize) < row {
                    terms.swap(count, place);
                    count += 1;
                }
            }
            count as u32
        };
        let earlier = (0..system.stops.len()).map(put_earlier_first).collect();
        let mut krylov = Krylov { system, earlier, inverses: Vec::new(), coarse: None, preconditioner, work: 0 };
        krylov.prepare(limits).map(|()| krylov)
    }

    fn prepare(&mut self, limits: &Limits) -> Result<()> {
        let system = &self.system;
        let lumped = self.preconditioner.lumped();
        self.inverses = Vec::with_capacity(system.len());
        // For each row, once the earlier ones are eliminated: its stop, and the weight of its steps to later ones.
        let mut outflows: Vec<(f64, f64)> = Vec::with_capacity(system.len());
        for row in 0..system.len() {
            let (before, after) = system.row(row).split_at(self.earlier[row] as usize);
            let mut stop = system.stops[row];
            for &(target, weight) in before {
                let (lost, onward) = outflows[target as usize];
                let terms = Some(system.row(target as usize)).filter(|terms| terms.len() <= SHORT_ROW);
                let back: f64 = terms.unwrap_or_default().iter().filter(|it| it.0 as usize == row).map(|it| it.1).sum();
                stop += weight * self.inverses[target as usize] * (lost + (1.0 - lumped) * (onward - back).max(0.0));
            }
            let onward: f64 = after.iter().map(|(_, weight)| weight).sum();
            outflows.push((stop, onward));
            self.inverses.push(1.0 / (stop + onward).max(f64::MIN_POSITIVE));
        }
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

    /// Replaces a right side with the solution by the elimination that adds no terms.
    fn smooth(&self, vector: &mut [f64]) {
        let sum = |terms: &[(u32, f64)], x: &[f64]| terms.iter().map(|(to, by)| by * x[*to as usize]).sum::<f64>();
        let parts = |row: usize| self.system.row(row).split_at(self.earlier[row] as usize);
        for row in 0..vector.len() {
            vector[row] = (vector[row] + sum(parts(row).0, vector)) * self.inverses[row];
        }
        for row in (0..vector.len()).rev() {
            vector[row] += sum(parts(row).1, vector) * self.inverses[row];
        }
    }

    /// Replaces `left` with the left side of the system at `x`.
    fn multiply(&self, x: &[f64], left: &mut Vec<f64>) {
        let flow =
            |row, own: f64| self.system.row(row).iter().map(|(to, by)| by * (own - x[*to as usize])).sum::<f64>();
        left.clear();
        left.extend(
            x.iter().zip(&self.system.stops).enumerate().map(|(row, (own, stop))| stop * own + flow(row, *own)),
        );
    }

    /// Replaces `step` with a rough solution. `scratch` is working space.
    fn precondition(
        &mut self,
        right: &[f64],
        step: &mut Vec<f64>,
        scratch: &mut Vec<f64>,
        limits: &Limits,
    ) -> Result<()> {
        self.work += self.system.size() * if self.coarse.is_some() { 10 } else { 4 };
        step.clear();
        let Some(coarse) = &mut self.coarse else {
            step.extend_from_slice(right);
            self.smooth(step);
            return Ok(());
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
        step.extend(coarse.groups.iter().map(|group| merged.get(*group as usize).copied().unwrap_or(0.0)));
        self.multiply(step, scratch);
        scratch.iter_mut().zip(right).for_each(|(own, right)| *own = right - *own);
        self.smooth(scratch);
        add_multiple(step, 1.0, scratch);
        Ok(())
    }

    /// Improves a solution, and keeps its residual up to date, until that and the count of steps show that it `is_done`.
    fn iterate(
        &mut self,
        solution: &mut [f64],
        residual: &mut [f64],
        mut is_done: impl FnMut(usize, &[f64]) -> bool,
        limits: &Limits,
    ) -> Result<()> {
        // A step from a merged chain has jumps, which make its residual large however good it is. Where play wanders
        // they hide all progress, so there steps are judged as by conjugate gradients, and not by their residuals.
        let tested = usize::from(self.preconditioner != Preconditioner::Wandering);
        // Each is a step and its left side, with the product of the left side and the one of them that is tested.
        let mut past: VecDeque<([Vec<f64>; 2], f64)> = VecDeque::new();
        let mut spare = <[Vec<f64>; 2]>::default();
        for done in 0.. {
            limits.check()?;
            if is_done(done, residual) {
                break;
            }
            let oldest = past.pop_front_if(|_| done > MEMORY);
            let [mut step, mut image] = oldest.map_or_else(|| std::mem::take(&mut spare), |(vectors, _)| vectors);
            self.precondition(residual, &mut step, &mut image, limits)?;
            self.multiply(&step, &mut image);
            if self.preconditioner == Preconditioner::Stationary {
                add_multiple(solution, 1.0, &step);
                add_multiple(residual, -1.0, &image);
                spare = [step, image];
                continue;
            }
            // The vectors are too long for the cache, so each pass does all that it can with a stretch of them.
            let mut shares = [0.0; MEMORY];
            for range in stretches(image.len()) {
                for (share, (old, product)) in shares.iter_mut().zip(&past) {
                    *share += dot(&image[range.clone()], &old[tested][range.clone()]) / product;
                }
            }
            let (mut new, mut product, mut length) = ([step, image], 0.0, 0.0);
            for range in stretches(residual.len()) {
                for (share, (old, _)) in shares.iter().zip(&past) {
                    (0..2).for_each(|it| add_multiple(&mut new[it][range.clone()], -share, &old[it][range.clone()]));
                }
                product += dot(&new[1][range.clone()], &new[tested][range.clone()]);
                length += dot(&residual[range.clone()], &new[tested][range]);
            }
            length /= product;
            if !length.is_normal() {
                break;
            }
            add_multiple(solution, length, &new[0]);
            add_multiple(residual, -length, &new[1]);
            past.push_back((new, product));
        }
        Ok(())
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
            let patience = self.preconditioner.patience() * if attempt < Effort::Fair as usize { 1 } else { 8 };
            let mut to_beat = f64::INFINITY;
            let is_done = |done: usize, left: &[f64]| {
                let size = largest(left);
                let is_slow = done.is_multiple_of(patience) && size > std::mem::replace(&mut to_beat, size / 10.0);
                size <= tolerance || is_slow || size.is_nan() || size > DIVERGED * first
            };
            self.iterate(&mut change, &mut left, is_done, limits)?;
            if largest(&left) < first {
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

/// Merges each row with the one that it most likely steps to. Gives the merged row of each, and their system, which has
/// at most half as many rows.
fn paired(system: &System<f64>) -> (Vec<u32>, System<f64>) {
    let (mut groups, mut count) = (vec![NONE; system.len()], 0);
    for row in 0..system.len() {
        let terms = system.row(row);
        if groups[row] != NONE || system.stops[row] >= 4.0 * terms.iter().map(|(_, weight)| weight).sum::<f64>() {
            continue;
        }
        let by_weight = |a: &&(u32, f64), b: &&(u32, f64)| a.1.total_cmp(&b.1);
        let Some(heaviest) = terms.iter().rev().max_by(by_weight) else { continue };
        let free = terms.iter().rev().filter(|(to, weight)| groups[*to as usize] == NONE && 4.0 * weight >= heaviest.1);
        match free.max_by(by_weight) {
            Some((partner, _)) => (groups[row], groups[*partner as usize], count) = (count, count, count + 1),
            None => groups[row] = groups[heaviest.0 as usize],
        }
    }
    // Each group's rows are linked, from its last.
    let (mut lasts, mut before) = (vec![NONE; count as usize], vec![NONE; system.len()]);
    for (row, group) in (0..).zip(&groups).filter(|(_, group)| **group != NONE) {
        before[row as usize] = std::mem::replace(&mut lasts[*group as usize], row);
    }
    let (mut merged, mut places, mut terms) = (System::new(), vec![NONE; count as usize], Vec::<(u32, f64)>::new());
    for last in lasts {
        let mut stop = 0.0;
        for row in std::iter::successors(Some(last), |row| Some(before[*row as usize]).filter(|it| *it != NONE)) {
            stop += system.stops[row as usize];
            for &(target, weight) in system.row(row as usize) {
                match places.get_mut(groups[target as usize] as usize) {
                    None => stop += weight,
                    Some(place) if *place == NONE => {
                        *place = terms.len() as u32;
                        terms.push((groups[target as usize], weight));
                    }
                    Some(place) => terms[*place as usize].1 += weight,
                }
            }
        }
        terms.iter().for_each(|(group, _)| places[*group as usize] = NONE);
        merged.add_row(stop, terms.drain(..));
    }
    (groups, merged)
}

/// Cuts a vector into stretches of which several fit in the cache.
fn stretches(length: usize) -> impl Iterator<Item = Range<usize>> {
    (0..length).step_by(1 << 10).map(move |start| start..length.min(start + (1 << 10)))
}

fn add_multiple(sum: &mut [f64], factor: f64, terms: &[f64]) {
    sum.iter_mut().zip(terms).for_each(|(own, term)| *own += factor * term);
}

/// The largest size of a number, or NaN if one is.
fn largest(numbers: &[f64]) -> f64 {
    // Sizes are in the order of their bits, and integers are compared many at a time.
    f64::from_bits(numbers.iter().map(|number| number.abs().to_bits()).max().unwrap_or(0))
}

fn dot(left: &[f64], right: &[f64]) -> f64 {
    // Several sums, so that an addition need not wait for the one before.
    let ((left, left_rest), (right, right_rest)) = (left.as_chunks::<8>(), right.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (left, right) in left.iter().zip(right) {
        (0..8).for_each(|lane| sums[lane] += left[lane] * right[lane]);
    }
    sums.into_iter().chain(left_rest.iter().zip(right_rest).map(|(left, right)| left * right)).sum()
}
