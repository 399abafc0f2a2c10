//! Finds all roots of polynomial equations that meet some inequalities, by narrowing and splitting boxes.
//!
//! A box is dropped once it is shown to hold no such root, and is settled once Krawczyk's test shows that it holds at
//! most one. Neither ever happens around a singular root, so there the search is *stuck*, and can only take samples.

use ludex_game::{Limits, Rational, Result};

use super::taylor::{Bounds, Expansion, FloatSystem};
use crate::linear::{LuFactors, Sparse};
use crate::scalar::{Scalar, distance};

/// Where a box is split. Roots are often simple fractions, and should not lie on the cut.
const SPLIT: f64 = 0.4871;

/// A box is tested for a single root once it is this small, and given up once it is that small.
const TEST_WIDTH: f64 = 1e-3;
const LEAST_WIDTH: f64 = 1e-7;

/// Each root is known to be the only one this near to it.
const ISOLATION: f64 = 2e-9;

/// Once the search is stuck, it takes a sample in each box of this width, and in no more than this many.
const ROUGH_WIDTH: f64 = 0.1;
const MAX_ROUGH_BOXES: usize = 300;

/// Samples nearer than this to each other are one, and nearer than that to an edge belong to a smaller support.
const SAME_SAMPLE: f64 = 1e-3;
const LEAST_PROBABILITY: f64 = 1e-4;

/// More samples than this are taken to lie on one curve or surface.
const MAX_SEPARATE_SAMPLES: usize = 2;

/// A box that holds exactly one root of the equations.
pub struct Root {
    bounds: Bounds,
    /// Whether the inequalities hold strictly throughout. Otherwise one is too close to call.
    pub is_inside: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Finished,
    Stuck,
    OutOfWork,
}

pub struct RootSearch<'a> {
    system: &'a FloatSystem,
    pending: Vec<Bounds>,
    pub roots: Vec<Root>,
    samples: Vec<Vec<f64>>,
    expansion: Expansion,
    /// For each variable, whether it occurs in an equation or in an inequality that the latest box may break.
    matters: Vec<bool>,
    limits: &'a Limits,
}

impl Root {
    pub fn centre(&self) -> Vec<f64> {
        centre(&self.bounds)
    }

    /// Whether a root at this point can only be this one.
    pub fn contains(&self, point: &[Rational]) -> bool {
        distance(&self.centre(), &Vec::from_iter(point.iter().map(f64::of))) < ISOLATION / 2.0
    }
}

impl<'a> RootSearch<'a> {
    pub fn new(system: &'a FloatSystem, limits: &'a Limits) -> RootSearch<'a> {
        RootSearch {
            system,
            pending: vec![vec![[-1.0, 1.0]; system.variables]],
            roots: Vec::new(),
            samples: Vec::new(),
            expansion: Expansion::default(),
            matters: vec![false; system.variables],
            limits,
        }
    }

    /// Works until all boxes are settled, or one is too small to split. That one stays on top of the rest.
    pub fn run(&mut self, work_left: &mut u64) -> Result<Stop> {
        self.run_down_to(LEAST_WIDTH, work_left)
    }

    /// Goes on after being stuck. It still finds the regular roots that are not near a singular one.
    pub fn run_roughly(&mut self, work_left: &mut u64) -> Result<Stop> {
        for _ in 0..MAX_ROUGH_BOXES {
            let Some(stuck) = self.pending.pop() else { break };
            self.sample(centre(&stuck), work_left)?;
            match self.run_down_to(ROUGH_WIDTH, work_left)? {
                Stop::OutOfWork => return Ok(Stop::OutOfWork),
                Stop::Stuck | Stop::Finished => {}
            }
        }
        let most = self.system.variables as f64;
        // With each variable at this value, the moves of an agent that has them all are equally likely.
        for start in [0.0, (1.0 - most) / (1.0 + most)] {
            self.sample(vec![start; self.system.variables], work_left)?;
        }
        Ok(Stop::Stuck)
    }

    fn run_down_to(&mut self, least_width: f64, work_left: &mut u64) -> Result<Stop> {
        while let Some(mut bounds) = self.pending.pop() {
            self.limits.check()?;
            *work_left = work_left.saturating_sub(self.system.work());
            if *work_left == 0 {
                return Ok(Stop::OutOfWork);
            }
            let before: f64 = bounds.iter().map(width).sum();
            if !self.narrow(&mut bounds) {
                continue;
            }
            let widest = bounds.iter().map(width).fold(0.0, f64::max);
            if widest < TEST_WIDTH && self.isolate(&centre(&bounds), widest) {
                continue;
            }
            if bounds.iter().map(width).sum::<f64>() < 0.7 * before {
                self.pending.push(bounds);
                continue;
            }
            let open = (0..bounds.len()).filter(|&own| self.matters[own] && width(&bounds[own]) > least_width);
            let Some(variable) = open.max_by(|&one, &other| width(&bounds[one]).total_cmp(&width(&bounds[other])))
            else {
                self.pending.push(bounds);
                return Ok(Stop::Stuck);
            };
            let cut = bounds[variable][0] + SPLIT * width(&bounds[variable]);
            let mut upper = bounds.clone();
            (bounds[variable][1], upper[variable][0]) = (cut, cut);
            self.pending.extend([upper, bounds]);
        }
        Ok(Stop::Finished)
    }

    /// Returns false if the box holds no root that meets the inequalities.
    fn narrow(&mut self, bounds: &mut Bounds) -> bool {
        let (system, expansion) = (self.system, &mut self.expansion);
        system.expand(bounds, expansion);
        if !(0..system.rows).all(|row| expansion.narrow(row, row < system.equations, bounds)) {
            return false;
        }
        self.matters.fill(system.equations == system.variables);
        for row in (0..system.first_probability).filter(|_| system.equations < system.variables) {
            if row < system.equations || expansion.row(row)[0] <= expansion.spread(row) {
                let terms = system.monomials.iter().zip(expansion.row(row)).filter(|(_, size)| **size != 0.0);
                terms.flat_map(|(monomial, _)| monomial).for_each(|&variable| self.matters[variable] = true);
            }
        }
        expansion.eliminate(system.equations);
        (0..system.equations).all(|row| expansion.narrow(row, true, bounds))
            && bounds.iter().all(|[low, high]| low <= high)
    }

    /// Krawczyk's test: if Newton's map contracts a cube and takes it into itself, the cube holds exactly one root.
    /// The root is kept unless it is known, or breaks an inequality.
    fn isolate(&mut self, point: &[f64], radius: f64) -> bool {
        let (system, expansion) = (self.system, &mut self.expansion);
        let radius = radius + 4.0 * ISOLATION;
        let mut bounds: Bounds = point.iter().map(|own| [own - radius, own + radius]).collect();
        system.expand(&bounds, expansion);
        let pivots = expansion.eliminate(system.equations);
        let contracts = |&(row, variable): &(usize, usize)| {
            let terms = expansion.row(row);
            let slope = terms[1 + variable].abs();
            let slopes = system.monomials.iter().zip(terms).map(|(monomial, size)| monomial.len() as f64 * size.abs());
            let other_slopes = slopes.sum::<f64>() - slope + system.degree() as f64 * expansion.noise[row];
            other_slopes < 0.5 * slope && terms[0].abs() + expansion.spread(row) - slope < 0.75 * slope
        };
        if pivots.len() < system.variables || !pivots.iter().all(contracts) {
            return false;
        }
        let mut before = f64::INFINITY;
        while bounds.iter().map(width).sum::<f64>() < 0.9 * before {
            before = bounds.iter().map(width).sum();
            (0..system.equations).for_each(|row| _ = expansion.narrow(row, true, &mut bounds));
            system.expand(&bounds, expansion);
            expansion.eliminate(system.equations);
        }
        if bounds.iter().any(|own| width(own) > ISOLATION / 4.0) {
            return false;
        }
        let mut inequalities =
            (system.equations..system.rows).map(|row| (expansion.row(row)[0], expansion.spread(row)));
        let is_known = self.roots.iter().any(|root| distance(&root.centre(), &expansion.centre) < ISOLATION / 2.0);
        if !is_known && inequalities.clone().all(|(value, spread)| value >= -spread) {
            self.roots.push(Root { bounds, is_inside: inequalities.all(|(value, spread)| value > spread) });
        }
        true
    }

    /// Seeks a root from a point, by damped least squares on the equations and the broken inequalities.
    fn sample(&mut self, mut point: Vec<f64>, work_left: &mut u64) -> Result<()> {
        let system = self.system;
        let mut previous = f64::INFINITY;
        for step in 0..60 {
            *work_left = work_left.saturating_sub(4 * system.work());
            system.expand(&Vec::from_iter(point.iter().map(|own| [own - 1.0, own + 1.0])), &mut self.expansion);
            let rows = (0..system.rows).map(|row| (row, &self.expansion.row(row)[..=system.variables]));
            let unmet: Vec<_> = rows.filter(|(row, terms)| *row < system.equations || terms[0] < 0.0).collect();
            let residual = unmet.iter().map(|(_, terms)| terms[0].abs()).fold(0.0, f64::max);
            if residual < 1e-15 {
                self.keep(point);
                break;
            }
            if step > 8 && residual > 0.9 * previous {
                break;
            }
            previous = residual;
            let product =
                |one: usize, other: usize| unmet.iter().map(|(_, terms)| terms[one] * terms[other]).sum::<f64>();
            // The factors take tiny numbers for 0, so both sides are scaled up.
            let damping = |is_diagonal: bool| f64::from(is_diagonal) * (residual / 10.0).max(1e-14);
            let entry = |row, column| (product(1 + row, 1 + column) + damping(row == column)) / residual;
            let column = |own| -> Sparse<f64> { (0..point.len()).map(|row| (row, entry(row, own))).collect() };
            let columns: Vec<_> = (0..point.len()).map(column).collect();
            let Some(factors) = LuFactors::of(&Vec::from_iter(&columns), self.limits)? else { break };
            let changes =
                factors.solve((0..point.len()).map(|row| product(1 + row, 0) / residual / residual).collect());
            point.iter_mut().zip(changes).for_each(|(own, change)| *own -= change * residual);
        }
        Ok(())
    }

    /// The latest expansion is about this point, which is a root.
    fn keep(&mut self, point: Vec<f64>) {
        let mut probabilities = self.system.first_probability..self.system.rows;
        let is_mixed = probabilities.all(|row| self.expansion.row(row)[0] > LEAST_PROBABILITY);
        let is_new = self.samples.iter().all(|known| distance(known, &point) > SAME_SAMPLE);
        if is_mixed && is_new && ![1e-5, 1e-7].into_iter().any(|radius| self.isolate(&point, radius)) {
            self.samples.push(point);
        }
    }

    /// The singular roots that were found: all of a few, and of many the one nearest to their mean.
    pub fn samples(&self) -> Vec<&[f64]> {
        let all = self.samples.iter().map(Vec::as_slice);
        if self.samples.len() <= MAX_SEPARATE_SAMPLES {
            return all.collect();
        }
        let mean = |variable: usize| all.clone().map(|own| own[variable]).sum::<f64>() / self.samples.len() as f64;
        let mean: Vec<_> = (0..self.system.variables).map(mean).collect();
        Vec::from_iter(all.min_by(|one, other| distance(one, &mean).total_cmp(&distance(other, &mean))))
    }
}

fn width([low, high]: &[f64; 2]) -> f64 {
    high - low
}

fn centre(bounds: &Bounds) -> Vec<f64> {
    bounds.iter().map(|[low, high]| (low + high) / 2.0).collect()
}
