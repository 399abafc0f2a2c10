//! Emits the planes of a sweep, word by word.

use cranelift_codegen::ir::Opcode;
use ludex_optimise::sweep::{Lanes, Literal, PlaneOperation, Scalar, Sweep};

use super::operand::Bitset;
use super::{Emitter, Lowered, Word};

/// What the code around a sweep supplies to it.
#[derive(Default)]
pub(super) struct SweepInputs {
    pub scalars: Vec<Word>,
    pub sets: Vec<Bitset>,
}

/// The words of a node. They are kept complemented where that spares instructions.
#[derive(Clone, Default)]
struct NodeWords {
    words: Vec<Word>,
    is_negated: bool,
}

impl Emitter<'_, '_> {
    /// The words of each of these planes of a sweep.
    pub(super) fn planes_of(
        &mut self,
        sweep: &Sweep,
        roots: &[Literal],
        inputs: &SweepInputs,
    ) -> Lowered<Vec<Vec<Word>>> {
        let needed = sweep.graph.needed(roots.iter().copied());
        let mut nodes = vec![NodeWords::default(); needed.last().map_or(0, |last| last + 1)];
        for node in needed {
            nodes[node] = self.node_words(sweep, node, &nodes, inputs)?;
        }
        Ok(roots.iter().map(|root| self.literal_words(&nodes, *root)).collect())
    }

    fn literal_words(&mut self, nodes: &[NodeWords], literal: Literal) -> Vec<Word> {
        let NodeWords { words, is_negated } = &nodes[literal.node];
        words
            .iter()
            .map(|word| if *is_negated == literal.is_negated { *word } else { self.xor(*word, -1i64) })
            .collect()
    }

    /// A word that is 0 just if all these are.
    pub(super) fn union(&mut self, words: &[Word]) -> Word {
        words.iter().fold(Word::ZERO, |union, word| self.or(union, *word))
    }

    pub(super) fn count_lanes(&mut self, words: &[Word]) -> Word {
        words.iter().fold(Word::ZERO, |total, word| {
            let count = word.known().map_or_else(|| self.count_ones(*word), |bits| i64::from(bits.count_ones()).into());
            self.add(total, count)
        })
    }

    fn node_words(
        &mut self,
        sweep: &Sweep,
        node: usize,
        nodes: &[NodeWords],
        inputs: &SweepInputs,
    ) -> Lowered<NodeWords> {
        use PlaneOperation as P;
        let width = sweep.board.words();
        let plain = |words| NodeWords { words, is_negated: false };
        Ok(match sweep.graph.operation(node) {
            P::Constant(Lanes(words)) => plain(words[..width].iter().map(|word| Word::from(*word)).collect()),
            P::State(address) => {
                let indices = address / 64..self.words().min(address / 64 + width + 1);
                let words: Vec<Word> = indices.map(|index| self.state_word(index.into())).collect();
                plain(self.shift_words(&words, (address % 64) as isize, width))
            }
            P::Input(set) => {
                plain((0..width).map(|index| self.word_of_set(&inputs.sets[*set], index.into())).collect())
            }
            P::Shift(operand, distance) => {
                let NodeWords { words, is_negated } = &nodes[*operand];
                NodeWords { words: self.shift_words(words, *distance, width), is_negated: *is_negated }
            }
            P::And(a, b) => {
                let distinct = if sweep.graph.is_uniform_node(node) { 1 } else { width };
                let [(x, x_is_negated), (y, y_is_negated)] = [a, b]
                    .map(|literal| (&nodes[literal.node].words, nodes[literal.node].is_negated != literal.is_negated));
                let words: Vec<Word> = (x.iter().zip(y).take(distinct))
                    .map(|(x, y)| match (x_is_negated, y_is_negated) {
                        (false, false) => self.and(*x, *y),
                        (false, true) => self.and_not(*x, *y),
                        (true, false) => self.and_not(*y, *x),
                        (true, true) => self.or(*x, *y),
                    })
                    .collect();
                NodeWords { words: words.repeat(width / distinct), is_negated: x_is_negated && y_is_negated }
            }
            P::Xor(a, b) => {
                let (a, b) = (&nodes[*a], &nodes[*b]);
                let words = a.words.iter().zip(&b.words).map(|(x, y)| self.xor(*x, *y)).collect();
                NodeWords { words, is_negated: a.is_negated != b.is_negated }
            }
            P::Any(plane) => {
                let words = self.literal_words(nodes, *plane);
                let union = self.union(&words);
                let is_empty = self.not(union);
                plain(vec![self.subtract(is_empty, Word::ONE); width])
            }
            P::Within(scalar, low, high) => {
                let code = self.scalar_word(scalar, nodes, inputs);
                let is_one = (code.range.low, code.range.high, *low, *high) == (0, 1, 1, 1);
                let inside = if is_one {
                    code
                } else {
                    self.is_within(code, ludex_ir::Interval::new(*low as i64, *high as i64))
                };
                plain(vec![self.subtract(Word::ZERO, inside); width])
            }
            P::Lookup(scalar, table) => {
                let words = table.iter().flat_map(|Lanes(words)| &words[..width]).map(|word| *word as i64);
                let address = self.pool.keep(words.collect());
                // The value of an absent optional may be anything, and must not lead outside the table.
                let code = self.scalar_word(scalar, nodes, inputs);
                let code = self.binary(Opcode::Umin, (code, (table.len() - 1).into()), None, |a, b| {
                    (a as u64).min(b as u64) as i64
                });
                let entry = self.multiply_add(code, 8 * width, address);
                plain(self.load_all(entry, width))
            }
            P::Flood(seeds, steps) => {
                let seeds = self.literal_words(nodes, *seeds);
                let steps: Vec<_> =
                    steps.iter().map(|(open, distance)| (self.literal_words(nodes, *open), *distance)).collect();
                plain(self.flood(&seeds, &steps)?)
            }
            P::Unknown(..) => unreachable!("a proof leaves no unknown in its result"),
        })
    }

    fn scalar_word(&mut self, scalar: &Scalar, nodes: &[NodeWords], inputs: &SweepInputs) -> Word {
        match scalar {
            Scalar::Input(index) => inputs.scalars[*index],
            Scalar::Field { address, width } => {
                let field = self.word_of_bits((*address).into(), *width, Word::ZERO);
                self.read_field(field)
            }
            Scalar::Count(planes) => {
                let words: Vec<Word> = planes.iter().flat_map(|plane| self.literal_words(nodes, *plane)).collect();
                self.count_lanes(&words)
            }
            Scalar::Lowest(plane) => {
                let words = self.literal_words(nodes, *plane);
                words.into_iter().enumerate().rev().fold(Word::ZERO, |later, (index, word)| {
                    let bit = self.lowest_bit(word);
                    let lane = self.add(bit, 64 * index);
                    self.select(word, lane, later)
                })
            }
            Scalar::Unknown { .. } => unreachable!("a proof leaves no unknown in its result"),
        }
    }

    /// So many words, in which each bit is the one a distance further on in these.
    fn shift_words(&mut self, words: &[Word], distance: isize, width: usize) -> Vec<Word> {
        let (whole, bits) = (distance.div_euclid(64), distance.rem_euclid(64) as i64);
        let at = |index: usize| {
            index.checked_add_signed(whole).and_then(|index| words.get(index)).copied().unwrap_or(Word::ZERO)
        };
        let shifted = |index| {
            let low = self.shift_right(at(index), bits);
            let high = if bits == 0 { Word::ZERO } else { self.shift_left(at(index + 1), 64 - bits) };
            self.or(low, high)
        };
        (0..width).map(shifted).collect()
    }

    /// Takes every step from all that is reached, until that adds nothing. Each step starts from the last one's result.
    fn flood(&mut self, seeds: &[Word], steps: &[(Vec<Word>, isize)]) -> Lowered<Vec<Word>> {
        /// Each round adds a cell, so the loop is short enough to need no poll of its own.
        const USUAL_ROUNDS: u64 = 16;
        let reached: Vec<_> = seeds.iter().map(|word| self.mutable_word(*word)).collect();
        self.emit_loop(USUAL_ROUNDS, |emitter| {
            let before: Vec<Word> = reached.iter().map(|word| emitter.get(*word)).collect();
            let mut after = before.clone();
            for (open, distance) in steps {
                let leaving: Vec<Word> = after.iter().zip(open).map(|(word, open)| emitter.and(*word, *open)).collect();
                let arriving = emitter.shift_words(&leaving, -distance, seeds.len());
                after = after.iter().zip(arriving).map(|(word, new)| emitter.or(*word, new)).collect();
            }
            reached.iter().zip(&after).for_each(|(cell, word)| emitter.set(*cell, *word));
            let changes: Vec<Word> = before.iter().zip(&after).map(|(old, new)| emitter.xor(*old, *new)).collect();
            Ok(emitter.union(&changes))
        })?;
        Ok(reached.iter().map(|word| self.get(*word)).collect())
    }
}
