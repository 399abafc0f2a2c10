//! Sorts the bits of many lanes into groups that can each be computed at once.

use std::cmp::Reverse;
use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{Lanes, Vectoriser, WordId, mask_of};
use crate::FxIndexMap;
use crate::circuit::{Bit, Gate};

type Column = Vec<(u32, Bit)>;

/// A table must stand in for at least this many conjuncts to be worth its load.
const MIN_LOOKUP: usize = 5;
/// The largest conjunct that is evaluated for every entry of a table.
const MAX_LOOKUP_SIZE: usize = 100;

/// Conjunctions that are translations of each other except at the edges of a board, merged into one column.
struct MergedColumn {
    column: Column,
    negated: bool,
    /// Where they read, relative to their lanes.
    offsets: FxHashSet<i64>,
}

impl Vectoriser<'_> {
    /// Removes the conjuncts that read only a few neighbouring fields, and gives words that look up in a table the
    /// lanes in which they fail.
    pub(super) fn take_lookups(&mut self, conjuncts: &mut Column) -> Vec<WordId> {
        let mut by_window = FxIndexMap::<Option<Range<usize>>, Column>::default();
        for (lane, bit) in conjuncts.drain(..) {
            let read_set = self.read_sets.read_set(bit);
            let ends = read_set.support.first().zip(read_set.support.last());
            let ends = ends.filter(|_| read_set.can_evaluate && read_set.size <= MAX_LOOKUP_SIZE);
            let window = ends
                .and_then(|(low, high)| self.regions.window(low.0 as usize).filter(|all| all.end > high.0 as usize));
            by_window.entry(window.cloned()).or_default().push((lane, bit));
        }
        let mut failures = Vec::new();
        for (window, column) in by_window {
            let is_one_shift =
                column.iter().map(|(lane, bit)| self.translation_hash(*lane, *bit)).collect::<FxHashSet<_>>().len()
                    == 1;
            if window.is_none() || column.len() < MIN_LOOKUP || is_one_shift {
                conjuncts.extend(column);
            } else {
                failures.push(self.look_up(&column));
            }
        }
        failures
    }

    fn look_up(&mut self, conjuncts: &Lanes) -> WordId {
        let lanes_of = lanes_by_bit(conjuncts);
        let read: Vec<usize> = lanes_of
            .keys()
            .flat_map(|bit| self.read_sets.read_set(*bit).support.to_vec())
            .map(|at| at.0 as usize)
            .collect();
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

    /// Removes the conjuncts that are better tested once and broadcast, and gives each with its lanes. They are those
    /// that cannot be vectorised, and those that occur in more lanes than their translations do.
    pub(super) fn take_broadcasts(&mut self, conjuncts: &mut Column) -> Vec<(Bit, u64)> {
        let hashes: Vec<u64> = conjuncts.iter().map(|(lane, bit)| self.translation_hash(*lane, *bit)).collect();
        let mut translations = FxHashMap::<u64, usize>::default();
        hashes.iter().for_each(|translation_hash| *translations.entry(*translation_hash).or_default() += 1);
        let mut company = FxHashMap::<Bit, usize>::default();
        for ((_, bit), translation_hash) in conjuncts.iter().zip(&hashes) {
            *company.entry(*bit).or_default() += translations[translation_hash];
        }
        let mut shared = lanes_by_bit(conjuncts);
        shared.retain(|bit, lanes| self.is_scalar(*bit) || (lanes.count_ones() as usize).pow(2) > company[bit]);
        conjuncts.retain(|(_, bit)| !shared.contains_key(bit));
        shared.into_iter().collect()
    }

    fn is_scalar(&self, bit: Bit) -> bool {
        matches!(self.circuit.gate(bit), Gate::True | Gate::Stuck | Gate::Below(..) | Gate::Equal(..))
    }

    /// A hash of what a bit reads, relative to its lane. Bits that one shift can serve have the same hash.
    fn translation_hash(&mut self, lane: u32, bit: Bit) -> u64 {
        let read_set = self.read_sets.read_set(bit);
        self.work += 1 + read_set.support.len() / 16;
        let offsets = read_set.support.iter().map(|address| address.0 - i64::from(lane));
        offsets.fold(FxBuildHasher.hash_one((bit.is_negated(), read_set.size)), |hash, offset| {
            FxBuildHasher.hash_one((hash, offset))
        })
    }

    /// Sorts conjunctions and leaves into columns. The leaves of one column have one sign and one distance.
    pub(super) fn columns(&mut self, bits: Column) -> Vec<Column> {
        let mut alike = FxIndexMap::<(Option<(bool, i64)>, u64, usize), Column>::default();
        let mut seen = FxHashMap::<(u32, u64), usize>::default();
        for (lane, bit) in bits {
            let translation_hash = self.translation_hash(lane, bit);
            let earlier = seen.entry((lane, translation_hash)).or_default();
            let leaf = self.read_sets.leaf(bit).map(|leaf| (bit.is_negated(), leaf.0 - i64::from(lane)));
            alike.entry((leaf, translation_hash, *earlier)).or_default().push((lane, bit));
            *earlier += 1;
        }
        let (leaves, conjunctions): (Vec<_>, Vec<_>) = alike.into_iter().partition(|((leaf, ..), _)| leaf.is_some());
        let conjunctions = self.merge_similar(conjunctions.into_iter().map(|(_, column)| column).collect());
        leaves.into_iter().map(|(_, column)| column).chain(conjunctions).collect()
    }

    /// Joins columns over different lanes that read in much the same places.
    fn merge_similar(&mut self, mut columns: Vec<Column>) -> Vec<Column> {
        columns.sort_by_cached_key(|column| Reverse(self.read_sets.read_set(column[0].1).support.len()));
        let mut gathered: Vec<(u64, MergedColumn)> = Vec::new();
        for column in columns {
            let (lane, bit) = column[0];
            let lanes = mask_of(&column);
            let support = self.read_sets.read_set(bit).support;
            let offsets = || support.iter().map(|address| address.0 - i64::from(lane));
            let open =
                gathered.iter_mut().filter(|(taken, merged)| taken & lanes == 0 && merged.negated == bit.is_negated());
            let overlaps = open.map(|entry| {
                self.work += 1 + support.len() / 4;
                let shared = offsets().filter(|offset| entry.1.offsets.contains(offset)).count();
                ((shared, Reverse(entry.1.offsets.len())), entry)
            });
            match overlaps.filter(|((shared, _), _)| 3 * shared > 2 * support.len().min(12)).max_by_key(|(fit, _)| *fit)
            {
                Some((_, (taken, merged))) => {
                    *taken |= lanes;
                    merged.column.extend(column);
                    merged.offsets.extend(offsets());
                }
                None => gathered
                    .push((lanes, MergedColumn { column, negated: bit.is_negated(), offsets: offsets().collect() })),
            }
        }
        gathered.into_iter().map(|(_, merged)| merged.column).collect()
    }

    /// Chooses lanes for bits whose order does not matter, such as the operands of an `or` or a count. Returns their
    /// columns, and the bits that are best computed alone.
    pub(super) fn choose_lanes(&mut self, bits: impl IntoIterator<Item = Bit>) -> (Vec<Column>, Vec<Bit>) {
        let mut by_word = FxIndexMap::<i64, Column>::default();
        let mut singles = Vec::new();
        for bit in bits {
            match self.read_sets.anchor(bit).filter(|_| !self.is_scalar(bit)) {
                Some(anchor) => by_word.entry(anchor.0 / 64).or_default().push(((anchor.0 % 64) as u32, bit)),
                None => singles.push(bit),
            }
        }
        let mut columns: Vec<Column> = by_word.into_values().flat_map(|bits| self.columns(bits)).collect();
        let alone = columns.extract_if(.., |column| column.len() == 1 && self.read_sets.leaf(column[0].1).is_none());
        singles.extend(alone.map(|column| column[0].1));
        (columns, singles)
    }
}

fn lanes_by_bit(conjuncts: &Lanes) -> FxIndexMap<Bit, u64> {
    let mut lanes = FxIndexMap::default();
    conjuncts.iter().for_each(|(lane, bit)| *lanes.entry(*bit).or_default() |= 1u64 << lane);
    lanes
}
