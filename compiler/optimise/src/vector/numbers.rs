//! Computes a circuit's numbers, reading fields whole and counting bits by the word.

use std::collections::BTreeMap;

use ludex_ir::with_stack;

use super::read_sets::Address;
use super::{Operator, Vectoriser, WordId, mask_of};
use crate::circuit::{Bit, Number, Operation, Term};

impl Vectoriser<'_> {
    pub fn number(&mut self, number: Number) -> WordId {
        if let Some(known) = self.numbers.get(&number) {
            return *known;
        }
        let sum = self.circuit.sum(number);
        let mut bits = Vec::new();
        let mut terms = Vec::new();
        for &(term, weight) in sum.terms.iter() {
            match term {
                Term::Bit(bit) => bits.push((bit, weight)),
                Term::Choice(condition, then, otherwise) => {
                    let words = with_stack(|| (self.witness(condition), self.number(then), self.number(otherwise)));
                    terms.push((self.words.select(words.0, words.1, words.2), weight));
                }
                Term::Operation(operation, a, b) => terms.push((with_stack(|| self.operate(operation, a, b)), weight)),
            }
        }
        terms.extend(self.take_fields(&mut bits));
        terms.extend(self.counts(bits));
        let mut total = self.words.constant(sum.constant as u64);
        for (term, weight) in terms {
            let factor = self.words.constant(weight.unsigned_abs());
            let product = self.words.binary(Operator::Multiply, term, factor);
            total = self.words.binary(if weight < 0 { Operator::Subtract } else { Operator::Add }, total, product);
        }
        self.numbers.insert(number, total);
        total
    }

    pub(super) fn with_constant(&mut self, operator: Operator, number: Number, constant: i64) -> WordId {
        let number = self.number(number);
        let constant = self.words.constant(constant as u64);
        self.words.binary(operator, number, constant)
    }

    /// Removes each run of neighbouring leaves whose weights double, and gives it as one field with the first leaf's
    /// weight.
    fn take_fields(&mut self, bits: &mut Vec<(Bit, i64)>) -> Vec<(WordId, i64)> {
        let leaves = bits.iter().filter_map(|(bit, weight)| Some((self.read_sets.leaf(*bit)?, *weight, *bit)));
        let mut leaves: Vec<(Address, i64, Bit)> = leaves.collect();
        leaves.sort_unstable();
        let mut fields = Vec::new();
        for run in leaves.chunk_by(|a, b| a.0.0 + 1 == b.0.0 && 2 * a.1 == b.1).filter(|run| run.len() > 1) {
            let (source, start) = self.read_sets.locate(run[0].0);
            let mask = (1 << run.len()) - 1;
            let word = self.window(source, start, mask);
            fields.push((self.words.mask(word, mask), run[0].1));
            bits.retain(|(bit, _)| run.iter().all(|leaf| leaf.2 != *bit));
        }
        fields
    }

    /// Words and their weights, which add up to the weighted sum of the bits. Bits of one weight are counted a word at
    /// a time.
    fn counts(&mut self, bits: Vec<(Bit, i64)>) -> Vec<(WordId, i64)> {
        let mut by_weight = BTreeMap::<i64, Vec<Bit>>::new();
        bits.into_iter().for_each(|(bit, weight)| by_weight.entry(weight).or_default().push(bit));
        let mut counts = Vec::new();
        for (weight, bits) in by_weight {
            let (columns, singles) = self.choose_lanes(bits);
            counts.extend(singles.into_iter().map(|single| (self.truth(single), weight)));
            for column in columns {
                let word = self.pack_column(&column);
                let exact = self.words.mask(word, mask_of(&column));
                counts.push((self.words.count_ones(exact), weight));
            }
        }
        counts
    }

    fn operate(&mut self, operation: Operation, left: Number, right: Number) -> WordId {
        let (a, b) = (self.number(left), self.number(right));
        match operation {
            Operation::Multiply => self.words.binary(Operator::Multiply, a, b),
            Operation::Xor => self.words.binary(Operator::Xor, a, b),
            Operation::Quotient | Operation::Remainder => {
                let is_natural = self.circuit.bounds(left).0 >= 0 && self.circuit.bounds(right).0 > 0;
                let [quotient, remainder] = self.divide(a, b, is_natural);
                if operation == Operation::Quotient { quotient } else { remainder }
            }
        }
    }

    /// The quotient, rounded down, and the remainder.
    fn divide(&mut self, a: WordId, b: WordId, is_natural: bool) -> [WordId; 2] {
        let words = &mut self.words;
        let (zero, one) = (words.constant(0), words.constant(1));
        let b = words.select(b, b, one);
        let mut quotient = words.binary(Operator::Divide, a, b);
        let remainder = |words: &mut super::WordGraph, quotient| {
            let whole = words.binary(Operator::Multiply, quotient, b);
            words.binary(Operator::Subtract, a, whole)
        };
        if !is_natural {
            let rest = remainder(words, quotient);
            let signs = words.binary(Operator::Xor, rest, b);
            let opposite = words.binary(Operator::Less, signs, zero);
            let excess = words.select(rest, opposite, zero);
            quotient = words.binary(Operator::Subtract, quotient, excess);
        }
        [quotient, remainder(words, quotient)]
    }
}
