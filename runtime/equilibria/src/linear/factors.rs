//! Sparse triangular factors of a square matrix.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use ludex_game::{Limits, Result};

use super::Sparse;
use crate::scalar::Scalar;

/// In floats a pivot must be at least this share of the largest entry in its column.
const STABLE_SHARE: f64 = 0.05;

/// One step of Gaussian elimination.
struct Pivot<T> {
    row: usize,
    column: usize,
    value: T,
    /// The rest of the pivot's row, and the earlier pivots' rows in its column, as ranges of `entries`.
    across: Range<usize>,
    above: Range<usize>,
}

pub struct LuFactors<T> {
    pivots: Vec<Pivot<T>>,
    entries: Sparse<T>,
    /// Each pivot row that was subtracted from others, with those rows and their multipliers.
    eliminations: Vec<(usize, Sparse<T>)>,
}

/// The part of the matrix that has no pivot yet.
struct ActiveSubmatrix<T> {
    rows: Vec<Sparse<T>>,
    /// The rows that have an entry in each column.
    columns: Vec<Vec<usize>>,
    /// Columns by their counts, and rows with one entry. Both keep stale items, which are skipped.
    sparsest: BinaryHeap<Reverse<(usize, usize)>>,
    single_rows: Vec<usize>,
    single_columns: Vec<usize>,
    done: Vec<bool>,
    /// Scratch space: where each column stands in the row that is being changed.
    places: Vec<Option<usize>>,
}

impl<T: Scalar> LuFactors<T> {
    /// There are none if the matrix is singular.
    pub fn of(columns: &[&Sparse<T>], limits: &Limits) -> Result<Option<LuFactors<T>>> {
        let mut remainder = ActiveSubmatrix::new(columns);
        let mut factors = LuFactors { pivots: Vec::new(), entries: Vec::new(), eliminations: Vec::new() };
        let mut finished: Vec<Sparse<T>> = vec![Vec::new(); columns.len()];
        for _ in columns {
            limits.check()?;
            let Some((row, column)) = remainder.choose_pivot() else { return Ok(None) };
            let (value, rest, multipliers) = remainder.eliminate(row, column);
            rest.iter().for_each(|(other, entry)| finished[*other].push((row, entry.clone())));
            let across = factors.store(rest);
            let above = factors.store(std::mem::take(&mut finished[column]));
            factors.pivots.push(Pivot { row, column, value, across, above });
            if !multipliers.is_empty() {
                factors.eliminations.push((row, multipliers));
            }
        }
        Ok(Some(factors))
    }

    fn store(&mut self, entries: Sparse<T>) -> Range<usize> {
        let start = self.entries.len();
        self.entries.extend(entries);
        start..self.entries.len()
    }

    /// The combination of the columns that gives `target`.
    pub fn solve(&self, mut target: Vec<T>) -> Vec<T> {
        for (row, multipliers) in &self.eliminations {
            let value = target[*row].clone();
            subtract_multiple(&mut target, multipliers, &value);
        }
        let mut solution = vec![T::default(); target.len()];
        for pivot in self.pivots.iter().rev() {
            if !target[pivot.row].vanishes() {
                solution[pivot.column] = target[pivot.row].over(&pivot.value);
                subtract_multiple(&mut target, &self.entries[pivot.above.clone()], &solution[pivot.column]);
            }
        }
        solution
    }

    /// The combination of the rows that gives `target`.
    pub fn solve_transposed(&self, mut target: Vec<T>) -> Vec<T> {
        let mut solution = vec![T::default(); target.len()];
        for pivot in &self.pivots {
            if !target[pivot.column].vanishes() {
                solution[pivot.row] = target[pivot.column].over(&pivot.value);
                subtract_multiple(&mut target, &self.entries[pivot.across.clone()], &solution[pivot.row]);
            }
        }
        for (row, multipliers) in self.eliminations.iter().rev() {
            let share = dot(multipliers, &solution);
            solution[*row] -= &share;
        }
        solution
    }
}

pub fn subtract_multiple<T: Scalar>(dense: &mut [T], sparse: &[(usize, T)], multiple: &T) {
    if !multiple.vanishes() {
        sparse.iter().for_each(|(place, entry)| dense[*place] -= &entry.times(multiple));
    }
}

pub fn dot<T: Scalar>(sparse: &[(usize, T)], dense: &[T]) -> T {
    let mut total = T::default();
    sparse.iter().for_each(|(place, entry)| total += &entry.times(&dense[*place]));
    total
}

impl<T: Scalar> ActiveSubmatrix<T> {
    fn new(matrix: &[&Sparse<T>]) -> ActiveSubmatrix<T> {
        let size = matrix.len();
        let mut rows = vec![Vec::new(); size];
        for (column, entries) in matrix.iter().enumerate() {
            entries.iter().for_each(|(row, entry)| rows[*row].push((column, entry.clone())));
        }
        let mut remainder = ActiveSubmatrix {
            single_rows: (0..size).filter(|&row| rows[row].len() == 1).collect(),
            rows,
            columns: matrix.iter().map(|entries| entries.iter().map(|(row, _)| *row).collect()).collect(),
            sparsest: BinaryHeap::new(),
            single_columns: Vec::new(),
            done: vec![false; size],
            places: vec![None; size],
        };
        (0..size).for_each(|column| remainder.recount(column));
        remainder
    }

    fn recount(&mut self, column: usize) {
        match self.columns[column].len() {
            1 => self.single_columns.push(column),
            count => self.sparsest.push(Reverse((count, column))),
        }
    }

    /// A pivot that causes little fill: one that is alone in its column or row, or else a short row of a short column.
    fn choose_pivot(&mut self) -> Option<(usize, usize)> {
        while let Some(column) = self.single_columns.pop() {
            if let [row] = self.columns[column][..] {
                return Some((row, column));
            }
        }
        while let Some(row) = self.single_rows.pop() {
            if let [(column, _)] = self.rows[row][..] {
                return Some((row, column));
            }
        }
        let column = loop {
            let Reverse((count, column)) = self.sparsest.pop()?;
            if !self.done[column] && self.columns[column].len() == count {
                break column;
            }
        };
        let size = |row: usize| match T::EXACT {
            true => 1.0,
            false => {
                self.rows[row].iter().find(|entry| entry.0 == column).map_or(0.0, |entry| entry.1.approximate().abs())
            }
        };
        let sizes: Vec<_> = self.columns[column].iter().map(|&row| (row, size(row))).collect();
        let least = STABLE_SHARE * sizes.iter().fold(0.0, |largest, (_, size)| size.max(largest));
        let stable = sizes.iter().filter(|(_, size)| *size >= least).map(|(row, _)| *row);
        Some((stable.min_by_key(|&row| self.rows[row].len())?, column))
    }

    /// Clears the pivot's column. Returns the pivot, the rest of its row, and the multiple taken from each other row.
    fn eliminate(&mut self, row: usize, column: usize) -> (T, Sparse<T>, Sparse<T>) {
        let value = take_entry(&mut self.rows[row], column);
        let rest = std::mem::take(&mut self.rows[row]);
        rest.iter().for_each(|(other, _)| forget(&mut self.columns[*other], row));
        let mut multipliers = Vec::new();
        for other in std::mem::take(&mut self.columns[column]).into_iter().filter(|&other| other != row) {
            let multiplier = take_entry(&mut self.rows[other], column).over(&value);
            if !rest.is_empty() {
                self.subtract_row(other, &rest, &multiplier);
            }
            if self.rows[other].len() == 1 {
                self.single_rows.push(other);
            }
            multipliers.push((other, multiplier));
        }
        self.done[column] = true;
        rest.iter().for_each(|(other, _)| self.recount(*other));
        (value, rest, multipliers)
    }

    fn subtract_row(&mut self, row: usize, subtracted: &Sparse<T>, multiplier: &T) {
        let entries = &mut self.rows[row];
        entries.iter().enumerate().for_each(|(place, (column, _))| self.places[*column] = Some(place));
        for (column, entry) in subtracted {
            let change = entry.times(multiplier);
            if let Some(place) = self.places[*column] {
                entries[place].1 -= &change;
            } else {
                entries.push((*column, -change));
                self.columns[*column].push(row);
            }
        }
        entries.retain(|(column, entry)| {
            self.places[*column] = None;
            if entry.vanishes() {
                forget(&mut self.columns[*column], row);
            }
            !entry.vanishes()
        });
    }
}

fn take_entry<T>(row: &mut Sparse<T>, column: usize) -> T {
    let place = row.iter().position(|entry| entry.0 == column).expect("rows and columns list the same entries");
    row.swap_remove(place).1
}

fn forget(rows: &mut Vec<usize>, row: usize) {
    if let Some(place) = rows.iter().position(|&other| other == row) {
        rows.swap_remove(place);
    }
}
