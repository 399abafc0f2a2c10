//! Vectorises a circuit: turns it into code on words, which computes up to 64 of its bits with each operation.
//!
//! The central operation is [`Vectoriser::pack`]: given a bit for each of some lanes, make a word that has each bit in
//! its lane. It splits each bit into conjuncts and sorts those into *columns*. A column has at most one conjunct for
//! each lane, and its conjuncts are translations of each other. Each column is packed in turn, and the results are
//! combined with `and`.
//!
//! The recursion ends at *leaves*, such as inputs, which already lie in some word. If lane `i` needs input `i + 7` for
//! every `i`, that column is the state shifted by 7.

mod columns;
mod floods;
mod numbers;
mod read_sets;
mod words;

use ludex_ir::with_stack;
use read_sets::{Address, ReadSets, Source};
use rustc_hash::FxHashMap;
pub use words::{FloodLoop, Operator, WordGraph, WordId, WordOperation};

use crate::FxIndexMap;
use crate::circuit::{Bit, Circuit, Gate, Number};
use crate::ground::Regions;

/// A bit for each of some lanes of a word, which are below 64.
pub type Lanes = [(u32, Bit)];

pub fn mask_of(lanes: &Lanes) -> u64 {
    lanes.iter().fold(0, |mask, (lane, _)| mask | 1 << lane)
}

/// How many conjuncts may be sorted into columns for one game.
const WORK_BUDGET: usize = 4_000_000;

pub struct Vectoriser<'a> {
    circuit: &'a Circuit,
    regions: &'a Regions,
    pub words: WordGraph,
    read_sets: ReadSets<'a>,
    packed: FxHashMap<Vec<(u32, Bit)>, WordId>,
    witnesses: FxHashMap<Bit, WordId>,
    numbers: FxHashMap<Number, WordId>,
    /// Maps each of the circuit's floods that is used to its index in `words.floods`.
    pub floods: FxHashMap<usize, usize>,
    work: usize,
}

impl<'a> Vectoriser<'a> {
    pub fn new(circuit: &'a Circuit, regions: &'a Regions, used_bits: &[u64]) -> Vectoriser<'a> {
        Vectoriser {
            circuit,
            regions,
            words: WordGraph::new(used_bits),
            read_sets: ReadSets::new(circuit, regions),
            packed: FxHashMap::default(),
            witnesses: FxHashMap::default(),
            numbers: FxHashMap::default(),
            floods: FxHashMap::default(),
            work: 0,
        }
    }

    /// Whether the budget is spent. From then on the words that are made are meaningless.
    pub fn is_exhausted(&self) -> bool {
        self.work + self.read_sets.work > WORK_BUDGET
    }

    /// The bit's anchor, if that lies in the state: see [`ReadSets::anchor`].
    pub fn anchor(&mut self, bit: Bit) -> Option<usize> {
        self.read_sets.anchor(bit).and_then(Address::in_state)
    }

    /// A word with these bits in their lanes, and 0 in all others.
    pub fn pack_exactly(&mut self, lanes: &Lanes) -> WordId {
        let lanes: Vec<_> = lanes.iter().copied().filter(|(_, bit)| *bit != Bit::FALSE).collect();
        let packed = self.pack(&lanes);
        self.words.mask(packed, mask_of(&lanes))
    }

    /// A word with these bits in their lanes, and anything in the others.
    pub fn pack(&mut self, lanes: &Lanes) -> WordId {
        let mut lanes = lanes.to_vec();
        lanes.sort_unstable();
        if let Some(known) = self.packed.get(&lanes) {
            return *known;
        }
        let word = match lanes[..] {
            _ if self.is_exhausted() || lanes.iter().all(|(_, bit)| *bit == Bit::FALSE) => self.words.constant(0),
            [(lane, bit)] if self.read_sets.leaf(bit).is_none() => {
                let truth = self.truth(bit);
                self.words.shift(truth, -(lane as i32))
            }
            _ if self.are_few_and_long(&lanes) => {
                let words: Vec<WordId> = lanes.iter().map(|lane| self.pack_exactly(&[*lane])).collect();
                self.words.any(&words)
            }
            _ => with_stack(|| self.pack_conjunctions(&lanes)),
        };
        self.packed.insert(lanes, word);
        word
    }

    /// Whether the bits are so few, and have so many conjuncts, that each is better vectorised by itself.
    fn are_few_and_long(&self, lanes: &Lanes) -> bool {
        let longest = lanes.iter().map(|(_, bit)| self.circuit.conjuncts(bit.positive()).len()).max();
        lanes.len() > 1 && longest.is_some_and(|longest| longest > 8 * lanes.len())
    }

    fn pack_conjunctions(&mut self, lanes: &Lanes) -> WordId {
        let gates = lanes.iter().filter(|(_, bit)| matches!(self.circuit.gate(*bit), Gate::And(_)));
        let negate = gates.map(|(_, bit)| if bit.is_negated() { 1 } else { -1 }).sum::<i32>() > 0;
        let conjuncts = |&(lane, bit): &(u32, Bit)| {
            self.circuit.conjuncts(bit.negated_if(negate)).into_iter().map(move |conjunct| (lane, conjunct))
        };
        let conjunction = self.conjoin(lanes.iter().flat_map(conjuncts).collect(), mask_of(lanes));
        if negate { self.words.not(conjunction) } else { conjunction }
    }

    /// In each needed lane, whether all of its conjuncts hold.
    fn conjoin(&mut self, mut conjuncts: Vec<(u32, Bit)>, needed: u64) -> WordId {
        let mut failures = self.take_lookups(&mut conjuncts);
        for (bit, lanes) in self.take_broadcasts(&mut conjuncts) {
            let fails = self.witness(!bit);
            let lanes = self.words.constant(lanes);
            let zero = self.words.constant(0);
            failures.push(self.words.select(fails, lanes, zero));
        }
        // Columns over the same lanes are joined first, so that one mask serves them all.
        let mut by_lanes = FxIndexMap::<u64, (Vec<WordId>, Vec<WordId>)>::default();
        for column in self.columns(conjuncts) {
            let word = self.pack_column(&column);
            let (passing, failing) = by_lanes.entry(mask_of(&column)).or_default();
            match self.words.node(word) {
                WordOperation::Not(inner) => failing.push(inner),
                _ => passing.push(word),
            }
        }
        let mut passes = Vec::new();
        for (lanes, (passing, failing)) in by_lanes {
            let passing = self.words.all(&passing);
            let failing = self.words.any(&failing);
            let idle = needed & !lanes;
            let spills = self.words.possible(failing) & idle != 0;
            failures.push(if spills { self.words.mask(failing, lanes) } else { failing });
            let idle = self.words.constant(idle);
            passes.push(self.words.or(passing, idle));
        }
        let failure = self.words.any(&failures);
        let pass = self.words.all(&passes);
        let no_failure = self.words.not(failure);
        self.words.and(pass, no_failure)
    }

    fn pack_column(&mut self, column: &Lanes) -> WordId {
        let (lane, bit) = column[0];
        let Some(address) = self.read_sets.leaf(bit) else { return self.pack(column) };
        let (source, position) = self.read_sets.locate(address);
        let word = self.window(source, position - i64::from(lane), mask_of(column));
        if bit.is_negated() { self.words.not(word) } else { word }
    }

    /// A word whose lane `i` holds the source's bit `start + i`, for each lane in `needed`.
    fn window(&mut self, source: Source, start: i64, needed: u64) -> WordId {
        let index = start.div_euclid(64);
        let distance = start.rem_euclid(64) as u32;
        let halves = [(index, needed << distance, 0), (index + 1, needed.unbounded_shr(64 - distance), 64)];
        let halves = halves.into_iter().filter(|(_, bits, _)| *bits != 0).map(|(index, bits, back)| {
            let word = self.source_word(source, index as usize, bits);
            self.words.shift(word, distance as i32 - back)
        });
        let halves: Vec<WordId> = halves.collect();
        self.words.any(&halves)
    }

    /// A word of a source. Only the bits in `needed` are sure to be right.
    fn source_word(&mut self, source: Source, index: usize, needed: u64) -> WordId {
        match source {
            Source::Number(number) => self.number(number),
            Source::FloodLoop(flood) => self.flooded(flood, index),
            Source::Frontier(flood) => self.frontier(flood, index),
            Source::State if let Some(bits) = self.regions.realigned(index) => {
                let word = bits.start / 64;
                let offset = (bits.start % 64) as i32;
                let halves = (word..=(bits.end - 1) / 64).zip([offset, offset - 64]).map(|(index, distance)| {
                    let word = self.words.state(index);
                    self.words.shift(word, distance)
                });
                let halves: Vec<WordId> = halves.collect();
                let plane = self.words.any(&halves);
                self.words.mask(plane, u64::MAX >> (64 - bits.len()))
            }
            Source::State => {
                // With its neighbours cleared, a plane shifts in zeros, which saves a mask after each shift.
                let ends = [needed.trailing_zeros(), needed.ilog2()].map(|bit| 64 * index + bit as usize);
                let word = self.words.state(index);
                let Some(plane) = self.regions.plane(ends[0]).filter(|plane| plane.contains(&ends[1])) else {
                    return word;
                };
                let below = |address: usize| !u64::MAX.unbounded_shl(address.saturating_sub(64 * index) as u32);
                self.words.mask(word, below(plane.end) & !below(plane.start))
            }
        }
    }

    /// 1 if the bit is true, and otherwise 0.
    pub fn truth(&mut self, bit: Bit) -> WordId {
        let witness = self.witness(bit);
        if self.words.possible(witness) <= 1 {
            return witness;
        }
        let is_false = self.words.is_zero(witness);
        self.words.is_zero(is_false)
    }

    /// A word that is not zero exactly when the bit is true.
    pub fn witness(&mut self, bit: Bit) -> WordId {
        if let Some(known) = self.witnesses.get(&bit) {
            return *known;
        }
        let word = match (self.circuit.gate(bit), bit.is_negated()) {
            _ if self.is_exhausted() => self.words.constant(0),
            (Gate::True, negated) => self.words.constant(u64::from(!negated)),
            (Gate::And(conjuncts), true) => with_stack(|| self.some_fails(conjuncts)),
            (Gate::Equal(number, value), true) => self.with_constant(Operator::Xor, *number, *value),
            (Gate::Below(number, bound), false) => self.with_constant(Operator::Less, *number, *bound),
            (Gate::Stuck, false) => self.words.add_node(WordOperation::Stuck, 1),
            (Gate::Input(_) | Gate::Digit(..) | Gate::Reached(..), _) => self.some_fails(&[!bit]),
            _ => {
                let opposite = self.witness(!bit);
                self.words.is_zero(opposite)
            }
        };
        self.witnesses.insert(bit, word);
        word
    }

    /// A witness that one of the bits is false.
    fn some_fails(&mut self, conjuncts: &[Bit]) -> WordId {
        let (columns, singles) = self.choose_lanes(conjuncts.iter().copied());
        let mut failures: Vec<WordId> = singles.into_iter().map(|single| self.witness(!single)).collect();
        for column in columns {
            let passing = self.pack_column(&column);
            let failing = self.words.not(passing);
            failures.push(self.words.mask(failing, mask_of(&column)));
        }
        self.words.any(&failures)
    }
}
