//! A polyhedron as a dictionary in integers: some variables written in terms of the others, all at least zero.

use std::cmp::Ordering;

use dashu_int::IBig;
use ludex_game::{Error, Limits, Rational};

use super::integer::Integer;

/// Why work on a polyhedron stopped.
pub enum PivotError {
    /// The integers are too narrow.
    Overflow,
    Failed(Error),
}

impl From<Error> for PivotError {
    fn from(error: Error) -> PivotError {
        PivotError::Failed(error)
    }
}

/// For each row, `determinant * basic = constant + the sum of entry * nonbasic`.
#[derive(Clone)]
pub struct Dictionary<I> {
    pub basic: Vec<usize>,
    pub nonbasic: Vec<usize>,
    /// Row by row, an entry for each nonbasic variable and then the constant.
    pub(super) entries: Vec<I>,
    /// Always positive.
    pub(super) determinant: I,
}

impl Dictionary<IBig> {
    pub fn new(basic: Vec<usize>, nonbasic: Vec<usize>, entries: Vec<IBig>) -> Self {
        Dictionary { basic, nonbasic, entries, determinant: IBig::ONE }
    }

    pub fn narrow<I: Integer>(&self) -> Result<Dictionary<I>, PivotError> {
        let entries = self.entries.iter().map(I::narrow).collect::<Option<_>>().ok_or(PivotError::Overflow)?;
        let determinant = I::narrow(&self.determinant).ok_or(PivotError::Overflow)?;
        let narrowed = Dictionary { basic: self.basic.clone(), nonbasic: self.nonbasic.clone(), entries, determinant };
        narrowed.check_width().map(|()| narrowed)
    }
}

impl<I: Integer> Dictionary<I> {
    pub(super) fn check_width(&self) -> Result<(), PivotError> {
        if I::can_cross(&self.entries, &self.determinant) { Ok(()) } else { Err(PivotError::Overflow) }
    }

    fn width(&self) -> usize {
        self.nonbasic.len() + 1
    }

    pub(super) fn row(&self, row: usize) -> &[I] {
        &self.entries[row * self.width()..][..self.width()]
    }

    pub(super) fn constant(&self, row: usize) -> &I {
        &self.row(row)[self.nonbasic.len()]
    }

    /// The variables that are above zero when the nonbasic ones are zero, each with its row.
    pub fn positive(&self) -> impl Iterator<Item = (usize, usize)> {
        self.basic.iter().copied().zip(0..).filter(|&(_, row)| self.constant(row).sign().is_gt())
    }

    pub fn value(&self, row: usize) -> Rational {
        Rational::from_parts_signed(self.constant(row).widen(), self.determinant.widen())
    }

    /// Exchanges a basic variable and a nonbasic one, whose entry is not zero.
    pub(super) fn pivot(&mut self, row: usize, column: usize) -> Result<(), PivotError> {
        let width = self.width();
        let divisor = &self.determinant.divisor();
        let (above, rest) = self.entries.split_at_mut(row * width);
        let (own, below) = rest.split_at_mut(width);
        let negative = own[column].sign().is_lt();
        let signed = |number: &I| if negative { number.negated() } else { number.clone() };
        let size = signed(&own[column]);
        let prepared_size = size.prepared(divisor);
        for other in above.chunks_exact_mut(width).chain(below.chunks_exact_mut(width)) {
            let factor = signed(&other[column]);
            let prepared_factor = factor.prepared(divisor);
            for (entry, own) in other.iter_mut().zip(&*own) {
                *entry = I::cross(entry, &prepared_size, own, &prepared_factor, divisor);
            }
            other[column] = factor;
        }
        if !negative {
            own.iter_mut().for_each(|entry| *entry = entry.negated());
        }
        own[column] = signed(&std::mem::replace(&mut self.determinant, size));
        std::mem::swap(&mut self.basic[row], &mut self.nonbasic[column]);
        self.check_width()
    }

    fn remove_row(&mut self, row: usize) {
        self.entries.drain(row * self.width()..(row + 1) * self.width());
        self.basic.remove(row);
    }

    /// A copy without the nonbasic variables that are `zero`.
    fn without_columns(&self, zero: impl Fn(usize) -> bool) -> Dictionary<I> {
        let kept: Vec<_> = (0..self.nonbasic.len()).filter(|&column| !zero(self.nonbasic[column])).collect();
        let mut entries = Vec::with_capacity(self.basic.len() * (kept.len() + 1));
        for row in self.entries.chunks_exact(self.width()) {
            entries.extend(kept.iter().map(|&column| row[column].clone()));
            entries.push(row[self.nonbasic.len()].clone());
        }
        let nonbasic = kept.iter().map(|&column| self.nonbasic[column]).collect();
        Dictionary { basic: self.basic.clone(), nonbasic, entries, determinant: self.determinant.clone() }
    }

    fn remove_column(&mut self, column: usize) {
        let width = self.width();
        let mut place = 0;
        self.entries.retain(|_| {
            place = if place == width { 1 } else { place + 1 };
            place != column + 1
        });
        self.nonbasic.remove(column);
    }

    /// The face on which the `zero` variables vanish, at one of its vertices, unless it is empty.
    pub fn face(&self, zero: impl Fn(usize) -> bool, limits: &Limits) -> Result<Option<Dictionary<I>>, PivotError> {
        let mut face = self.without_columns(&zero);
        while let Some(row) = face.basic.iter().position(|&variable| zero(variable)) {
            limits.check()?;
            match face.row(row).iter().position(|entry| entry.sign().is_ne()) {
                None => face.remove_row(row),
                Some(column) if column == face.nonbasic.len() => return Ok(None),
                Some(column) => {
                    face.pivot(row, column)?;
                    face.remove_column(column);
                }
            }
        }
        Ok(face.make_feasible(limits)?.then_some(face))
    }

    /// Pivots on the first variable that is negative and the first that raises it. This least-index rule cannot cycle.
    fn make_feasible(&mut self, limits: &Limits) -> Result<bool, PivotError> {
        loop {
            limits.check()?;
            let negative = (0..self.basic.len()).filter(|&row| self.constant(row).sign() == Ordering::Less);
            let Some(row) = negative.min_by_key(|&row| self.basic[row]) else { return Ok(true) };
            let raising = (0..self.nonbasic.len()).filter(|&column| self.row(row)[column].sign().is_gt());
            let Some(column) = raising.min_by_key(|&column| self.nonbasic[column]) else { return Ok(false) };
            self.pivot(row, column)?;
        }
    }
}
