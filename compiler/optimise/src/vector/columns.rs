//! Sorts the bits of many lanes into groups that can each be computed at once.

use std::cmp::Reverse;
use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{Lanes, Vectoriser, Word, mask_of};
use crate::Groups;
use crate::circuit::{Bit, Gate};

type Column = Vec<(u32, Bit)>;

/// A table must stand in for at least this many conjuncts to be worth its load.
const MIN_LOOKUP: usize = 5;
/// The largest conjunct that is evaluated for every entry of a table.
const MAX_LOOKUP_SIZE: usize = 100;

/// Conjunctions that differ at the edges of a board, gathered into one column.
struct Kindred {
    column: Column,
    negated: bool,
    /// Where they read, relative to their lanes.
    offsets: FxHashSet<i64>,
}

impl Vectoriser<'_> {
    /// Takes the conjuncts that read only a few neighbouring fields, and looks up the lanes in which they fail.
    pub(super) fn take_lookups(&mut self, conjuncts: &mut Column) -> Vec<Word> {
        let mut by_window = Groups::<Option<Range<usize>>, Column>::default();
        for (lane, bit) in conjuncts.drain(..) {
            let shape = self.shapes.shape(bit);
            let ends = shape.support.first().zip(shape.support.last());
            let ends = ends.filter(|_| shape.is_plain && shape.size <= MAX_LOOKUP_SIZE);
            let window = ends
                .and_then(|(low, high)| self.regions.window(low.0 as usize).filter(|all| all.end > high.0 as usize));
            by_window.entry(window.cloned()).or_default().push((lane, bit));
        }
        let mut failures = Vec::new();
        for (window, column) in by_window {
            let is_one_shift =
                column.iter().map(|(lane, bit)| self.likeness(*lane, *bit)).collect::<FxHashSet<_>>().len() == 1;
            if window.is_none() || column.len() < MIN_LOOKUP || is_one_shift {
                conjuncts.extend(column);
            } else {
                failures.push(self.look_up(&column));
            }
        }
        failures
    }

    fn look_up(&mut self, conjuncts: &Lanes) -> Word {
        let lanes_of = lanes_by_bit(conjuncts);
        let read: Vec<usize> =
            lanes_of.keys().flat_map(|bit| self.shapes.shape(*bit).support.to_vec()).map(|at| at.0 as usize).collect();
        let (low, high) = (read.iter().min().map_or(0, |low| *low), read.iter().max().map_or(0, |high| *high));
        let entries = 2usize << (high - low);
        self.work += entries * lanes_of.len() / 8;
        let failing = |entry: usize| {
            let input = |address: usize| entry >> (address - low) & 1 == 1;
            lanes_of
                .iter()
                .filter(|(bit, _)| !self.circuit.evaluate(**bit, &input))
                .fold(0, |all, (_, lanes)| all | lanes)
        };
        let table = (0..entries).map(failing).collect();
        let word = self.words.state(low / 64);
        let shifted = self.words.shift(word, (low % 64) as i32);
        let index = self.words.mask(shifted, entries as u64 - 1);
        self.words.lookup(table, index)
    }

    /// Takes the conjuncts that are better tested once and spread over their lanes: those that cannot be computed
    /// side by side, and those that more lanes share than have a translation of them.
    pub(super) fn take_shared(&mut self, conjuncts: &mut Column) -> Vec<(Bit, u64)> {
        let likenesses: Vec<u64> = conjuncts.iter().map(|(lane, bit)| self.likeness(*lane, *bit)).collect();
        let mut translations = FxHashMap::<u64, usize>::default();
        likenesses.iter().for_each(|likeness| *translations.entry(*likeness).or_default() += 1);
        let mut company = FxHashMap::<Bit, usize>::default();
        for ((_, bit), likeness) in conjuncts.iter().zip(&likenesses) {
            *company.entry(*bit).or_default() += translations[likeness];
        }
        let mut shared = lanes_by_bit(conjuncts);
        shared.retain(|bit, lanes| self.is_scalar(*bit) || (lanes.count_ones() as usize).pow(2) > company[bit]);
        conjuncts.retain(|(_, bit)| !shared.contains_key(bit));
        shared.into_iter().collect()
    }

    fn is_scalar(&self, bit: Bit) -> bool {
        matches!(self.circuit.gate(bit), Gate::True | Gate::Stuck | Gate::Below(..) | Gate::Equal(..))
    }

    /// A hash that translations of a bit share when they stand in lanes translated as far.
    fn likeness(&mut self, lane: u32, bit: Bit) -> u64 {
        let shape = self.shapes.shape(bit);
        self.work += 1 + shape.support.len() / 16;
        let offsets = shape.support.iter().map(|address| address.0 - i64::from(lane));
        offsets.fold(FxBuildHasher.hash_one((bit.is_negated(), shape.size)), |hash, offset| {
            FxBuildHasher.hash_one((hash, offset))
        })
    }

    /// Sorts conjunctions and leaves into columns. The leaves of one column have one sign and one distance.
    pub(super) fn columns(&mut self, bits: Column) -> Vec<Column> {
        let mut alike = Groups::<(Option<(bool, i64)>, u64, usize), Column>::default();
        let mut seen = FxHashMap::<(u32, u64), usize>::default();
        for (lane, bit) in bits {
            let likeness = self.likeness(lane, bit);
            let earlier = seen.entry((lane, likeness)).or_default();
            let leaf = self.shapes.leaf(bit).map(|leaf| (bit.is_negated(), leaf.0 - i64::from(lane)));
            alike.entry((leaf, likeness, *earlier)).or_default().push((lane, bit));
            *earlier += 1;
        }
        let (leaves, conjunctions): (Vec<_>, Vec<_>) = alike.into_iter().partition(|((leaf, ..), _)| leaf.is_some());
        let conjunctions = self.gather_kindred(conjunctions.into_iter().map(|(_, column)| column).collect());
        leaves.into_iter().map(|(_, column)| column).chain(conjunctions).collect()
    }

    /// Joins columns over different lanes that read in much the same places.
    fn gather_kindred(&mut self, mut columns: Vec<Column>) -> Vec<Column> {
        columns.sort_by_cached_key(|column| Reverse(self.shapes.shape(column[0].1).support.len()));
        let mut gathered: Vec<(u64, Kindred)> = Vec::new();
        for column in columns {
            let ((lane, bit), lanes) = (column[0], mask_of(&column));
            let support = self.shapes.shape(bit).support;
            let offsets = || support.iter().map(|address| address.0 - i64::from(lane));
            let open = gathered
                .iter_mut()
                .filter(|(taken, kindred)| taken & lanes == 0 && kindred.negated == bit.is_negated());
            let overlaps = open.map(|entry| {
                self.work += 1 + support.len() / 4;
                let shared = offsets().filter(|offset| entry.1.offsets.contains(offset)).count();
                ((shared, Reverse(entry.1.offsets.len())), entry)
            });
            match overlaps.filter(|((shared, _), _)| 3 * shared > 2 * support.len().min(12)).max_by_key(|(fit, _)| *fit)
            {
                Some((_, (taken, kindred))) => {
                    *taken |= lanes;
                    kindred.column.extend(column);
                    kindred.offsets.extend(offsets());
                }
                None => {
                    gathered.push((lanes, Kindred { column, negated: bit.is_negated(), offsets: offsets().collect() }))
                }
            }
        }
        gathered.into_iter().map(|(_, kindred)| kindred.column).collect()
    }

    /// Gives lanes to bits whose order does not matter. Returns their columns, and the bits best computed alone.
    pub(super) fn spread(&mut self, bits: impl IntoIterator<Item = Bit>) -> (Vec<Column>, Vec<Bit>) {
        let (mut by_word, mut loners) = (Groups::<i64, Column>::default(), Vec::new());
        for bit in bits {
            match self.shapes.anchor(bit).filter(|_| !self.is_scalar(bit)) {
                Some(anchor) => by_word.entry(anchor.0 / 64).or_default().push(((anchor.0 % 64) as u32, bit)),
                None => loners.push(bit),
            }
        }
        let mut columns: Vec<Column> = by_word.into_values().flat_map(|bits| self.columns(bits)).collect();
        let alone = columns.extract_if(.., |column| column.len() == 1 && self.shapes.leaf(column[0].1).is_none());
        loners.extend(alone.map(|column| column[0].1));
        (columns, loners)
    }
}

fn lanes_by_bit(conjuncts: &Lanes) -> Groups<Bit, u64> {
    let mut lanes = Groups::default();
    conjuncts.iter().for_each(|(lane, bit)| *lanes.entry(*bit).or_default() |= 1u64 << lane);
    lanes
}
