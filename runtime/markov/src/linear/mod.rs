//! The equations of a Markov chain that play is sure to leave, and three ways to solve them.
//!
//! | Module | Gives |
//! |---|---|
//! | `elimination` | A direct solution, in floats or fractions |
//! | `krylov` | An approximate one, where elimination would fill the rows, with the help of `incomplete` and `aggregation` |
//! | `lifting` | An exact one, digit by digit from either of those in floats |

mod aggregation;
mod elimination;
mod incomplete;
mod krylov;
mod lifting;
mod vectors;

pub(crate) use elimination::Factors;
pub(crate) use krylov::{Effort, Krylov, Preconditioner};
pub(crate) use lifting::{Failure, Lifting};

/// If no row steps to one farther away than this, eliminating them in their order adds few terms.
pub(crate) const NARROW_BAND: u32 = 24;

/// Row `i` says `stop * x[i] + sum(weight * (x[i] - x[target])) = b[i]`. Written so, a step that stays where it is drops
/// out, and the diagonal is a sum of positive numbers, which floats get right however slowly the chain mixes.
#[derive(Clone)]
pub(crate) struct System<T> {
    starts: Vec<u32>,
    terms: Vec<(u32, T)>,
    stops: Vec<T>,
}

impl<T> System<T> {
    pub fn new() -> System<T> {
        System { starts: vec![0], terms: Vec::new(), stops: Vec::new() }
    }

    #[inline]
    pub fn add_row(&mut self, stop: T, terms: impl IntoIterator<Item = (u32, T)>) {
        let own = self.len() as u32;
        self.terms.extend(terms.into_iter().filter(|(target, _)| *target != own));
        self.starts.push(self.terms.len() as u32);
        self.stops.push(stop);
    }

    pub fn len(&self) -> usize {
        self.stops.len()
    }

    /// The number of rows and terms, which is about the work of one pass over them.
    pub fn size(&self) -> usize {
        self.len() + self.terms.len()
    }

    #[inline]
    fn row(&self, row: usize) -> &[(u32, T)] {
        &self.terms[self.starts[row] as usize..self.starts[row + 1] as usize]
    }

    fn map<U>(&self, convert: impl Fn(usize, &T) -> U) -> System<U> {
        let mut converted = System::new();
        for row in 0..self.len() {
            let terms = self.row(row).iter().map(|(target, weight)| (*target, convert(row, weight)));
            converted.add_row(convert(row, &self.stops[row]), terms);
        }
        converted
    }
}

#[cfg(test)]
mod tests;
