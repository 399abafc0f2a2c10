//! An elimination that adds no terms, and so gives a rough solution in two passes over a system.

use ludex_game::Result;
use ludex_game::graph::Workers;

use super::System;

/// Longer rows are not searched for the step back to an earlier one.
const SHORT_ROW: usize = 16;
/// A system with more rows is cut into halves, for two threads. Where it is cut does not depend on how many there are.
const MANY_ROWS: usize = 1 << 17;

/// How many rows each part of a system has, but perhaps the last.
pub fn part_size(rows: usize) -> usize {
    if rows > MANY_ROWS { rows.div_ceil(2) } else { rows.max(1) }
}

/// The terms on one side of the diagonal, over their row's diagonal. Their targets count from the start of the part.
struct Triangle {
    starts: Vec<u32>,
    terms: Vec<(u32, f32)>,
}

impl Triangle {
    fn new() -> Triangle {
        Triangle { starts: vec![0], terms: Vec::new() }
    }

    fn push(&mut self, terms: impl Iterator<Item = (u32, f32)>) {
        self.terms.extend(terms);
        self.starts.push(self.terms.len() as u32);
    }

    #[inline]
    fn add_row(&self, row: usize, sum: f64, vector: &[f64]) -> f64 {
        let terms = &self.terms[self.starts[row] as usize..self.starts[row + 1] as usize];
        terms.iter().fold(sum, |sum, (target, share)| sum + f64::from(*share) * vector[*target as usize])
    }
}

/// The factors of some consecutive rows.
struct Part {
    first: usize,
    lower: Triangle,
    upper: Triangle,
    /// The reciprocals of the diagonal.
    inverses: Vec<f64>,
}

#[derive(Default)]
pub struct IncompleteFactors(Vec<Part>);

impl IncompleteFactors {
    /// Of each term that is dropped, the share `lumped` counts as a step that stays where it is, and the rest as a
    /// stop.
    pub fn new(system: &System<f64>, lumped: f64, workers: &Workers) -> Result<IncompleteFactors> {
        let part = |first| Part { first, lower: Triangle::new(), upper: Triangle::new(), inverses: Vec::new() };
        let mut parts: Vec<_> = (0..system.len()).step_by(part_size(system.len())).map(part).collect();
        workers.each(true, &mut parts, |part| {
            part.eliminate(system, lumped);
            Ok(())
        })?;
        Ok(IncompleteFactors(parts))
    }

    /// Solves the equations of the part that starts at a row, without the terms for the other part.
    pub fn solve(&self, first: usize, right: &[f64], solution: &mut [f64]) {
        let Part { lower, upper, inverses, .. } = &self.0[usize::from(first > 0)];
        for (row, (right, inverse)) in right.iter().zip(inverses).enumerate() {
            solution[row] = lower.add_row(row, right * inverse, solution);
        }
        for row in (0..solution.len()).rev() {
            solution[row] = upper.add_row(row, solution[row], solution);
        }
    }
}

impl Part {
    fn eliminate(&mut self, system: &System<f64>, lumped: f64) {
        let (first, end) = (self.first, system.len().min(self.first + part_size(system.len())));
        // For each row, once the earlier ones are eliminated: its stop, and the weight of its steps to later ones.
        let mut outflows: Vec<(f64, f64)> = Vec::with_capacity(end - first);
        for row in first..end {
            let (mut stop, mut onward) = (system.stops[row], 0.0);
            for &(target, weight) in system.row(row) {
                match target as usize {
                    target if (first..row).contains(&target) => {
                        let (lost, later) = outflows[target - first];
                        let terms = Some(system.row(target)).filter(|terms| terms.len() <= SHORT_ROW);
                        let back = terms.unwrap_or_default().iter().filter(|term| term.0 as usize == row);
                        let dropped = (later - back.map(|term| term.1).sum::<f64>()).max(0.0);
                        stop += weight * self.inverses[target - first] * (lost + (1.0 - lumped) * dropped);
                    }
                    target if (row..end).contains(&target) => onward += weight,
                    _ => stop += (1.0 - lumped) * weight,
                }
            }
            let inverse = 1.0 / (stop + onward).max(f64::MIN_POSITIVE);
            outflows.push((stop, onward));
            self.inverses.push(inverse);
            for (triangle, targets) in [(&mut self.lower, first..row), (&mut self.upper, row..end)] {
                let terms = system.row(row).iter().filter(|term| targets.contains(&(term.0 as usize)));
                triangle.push(terms.map(|(target, weight)| (target - first as u32, (weight * inverse) as f32)));
            }
        }
    }
}
