//! Straight-line code on machine words, as a graph whose nodes are simplified and interned as they are built.

use rustc_hash::FxHashSet;

use crate::FxIndexSet;

/// A node of a [`WordGraph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct WordId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WordOperation {
    Constant(u64),
    State(usize),
    /// 1 if no move is legal, and otherwise 0.
    Stuck,
    Not(WordId),
    /// Towards bit 0 if the distance is positive. Zeros come in.
    Shift(WordId, i32),
    Binary(Operator, WordId, WordId),
    CountOnes(WordId),
    /// 1 or 0.
    IsZero(WordId),
    /// The second if the first is not zero, and otherwise the third.
    Select(WordId, WordId, WordId),
    /// An entry of one of [`WordGraph::tables`].
    Lookup(usize, WordId),
    /// A word of what one of [`WordGraph::floods`] has reached so far. Only its own `step` reads it.
    Frontier(usize, usize),
    /// A word of all that a flood reaches.
    Flooded(usize, usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    And,
    Or,
    Xor,
    Add,
    Subtract,
    Multiply,
    /// Signed, and rounded towards zero. The divisor is never 0.
    Divide,
    /// Signed, as 1 or 0.
    Less,
}

/// A loop that starts from `seeds`, and replaces the frontier with `step` until nothing changes.
#[derive(Clone, Debug, Default)]
pub struct FloodLoop {
    pub seeds: Vec<WordId>,
    pub step: Vec<WordId>,
    /// What `step` reads besides the frontier.
    pub inputs: Vec<WordId>,
    /// Whether all that it reaches in one position is also reached in every later one, so that a playout can resume it
    /// from its last result.
    pub grows: bool,
}

pub struct WordGraph {
    nodes: FxIndexSet<WordOperation>,
    /// For each node, the bits that may be 1.
    possible: Vec<u64>,
    used_bits: Vec<u64>,
    pub tables: Vec<Vec<u64>>,
    pub floods: Vec<FloodLoop>,
}

impl WordGraph {
    pub(crate) fn new(used_bits: &[u64]) -> WordGraph {
        let nodes = FxIndexSet::default();
        let used_bits = used_bits.to_vec();
        WordGraph { nodes, possible: Vec::new(), used_bits, tables: Vec::new(), floods: Vec::new() }
    }

    pub fn node(&self, word: WordId) -> WordOperation {
        self.nodes[word.0 as usize]
    }

    pub fn value(&self, word: WordId) -> Option<u64> {
        if let WordOperation::Constant(value) = self.node(word) { Some(value) } else { None }
    }

    /// The bits of a word that may be 1.
    pub fn possible(&self, word: WordId) -> u64 {
        self.possible[word.0 as usize]
    }

    pub(crate) fn add_node(&mut self, node: WordOperation, possible: u64) -> WordId {
        let (index, new) = self.nodes.insert_full(if possible == 0 { WordOperation::Constant(0) } else { node });
        if new {
            self.possible.push(possible);
        }
        WordId(index as u32)
    }

    pub(crate) fn constant(&mut self, value: u64) -> WordId {
        self.add_node(WordOperation::Constant(value), value)
    }

    pub(crate) fn state(&mut self, index: usize) -> WordId {
        self.add_node(WordOperation::State(index), self.used_bits[index])
    }

    pub(crate) fn not(&mut self, word: WordId) -> WordId {
        match self.node(word) {
            WordOperation::Constant(value) => self.constant(!value),
            WordOperation::Not(inner) => inner,
            _ => self.add_node(WordOperation::Not(word), u64::MAX),
        }
    }

    pub(crate) fn shift(&mut self, word: WordId, distance: i32) -> WordId {
        let shifted = |bits: u64| match distance {
            0.. => bits.unbounded_shr(distance.unsigned_abs()),
            _ => bits.unbounded_shl(distance.unsigned_abs()),
        };
        match self.node(word) {
            _ if distance == 0 => word,
            WordOperation::Constant(value) => self.constant(shifted(value)),
            WordOperation::Shift(inner, first) if first.signum() == distance.signum() => {
                self.shift(inner, first + distance)
            }
            _ => self.add_node(WordOperation::Shift(word, distance), shifted(self.possible(word))),
        }
    }

    pub(crate) fn mask(&mut self, word: WordId, mask: u64) -> WordId {
        let mask = self.constant(mask);
        self.and(word, mask)
    }

    pub(crate) fn and(&mut self, a: WordId, b: WordId) -> WordId {
        let (a, b) = self.order(a, b);
        match (self.node(a), self.node(b)) {
            _ if a == b => a,
            (WordOperation::Constant(a), WordOperation::Constant(b)) => self.constant(a & b),
            (_, WordOperation::Constant(mask)) if self.possible(a) & !mask == 0 => a,
            (WordOperation::Binary(Operator::And, inner, first), WordOperation::Constant(mask))
                if self.value(first).is_some() =>
            {
                self.mask(inner, self.possible(first) & mask)
            }
            (WordOperation::Not(a), WordOperation::Not(b)) => {
                let either = self.or(a, b);
                self.not(either)
            }
            _ => self.add_node(WordOperation::Binary(Operator::And, a, b), self.possible(a) & self.possible(b)),
        }
    }

    pub(crate) fn or(&mut self, a: WordId, b: WordId) -> WordId {
        let (a, b) = self.order(a, b);
        match (self.node(a), self.node(b)) {
            (WordOperation::Constant(a), WordOperation::Constant(b)) => self.constant(a | b),
            (_, WordOperation::Constant(0)) => a,
            (_, WordOperation::Constant(u64::MAX)) => b,
            _ if a == b => a,
            (WordOperation::Not(_), _) | (_, WordOperation::Not(_)) => {
                let (a, b) = (self.not(a), self.not(b));
                let neither = self.and(a, b);
                self.not(neither)
            }
            _ => self.add_node(WordOperation::Binary(Operator::Or, a, b), self.possible(a) | self.possible(b)),
        }
    }

    /// The operands of a commutative operation, with any constant last.
    fn order(&self, a: WordId, b: WordId) -> (WordId, WordId) {
        if (self.value(a).is_some(), a) <= (self.value(b).is_some(), b) { (a, b) } else { (b, a) }
    }

    /// Any operation but `And` and `Or`.
    pub(crate) fn binary(&mut self, operator: Operator, a: WordId, b: WordId) -> WordId {
        match (operator, self.value(a), self.value(b)) {
            (Operator::Add | Operator::Xor, Some(0), _) => b,
            (Operator::Add | Operator::Subtract | Operator::Xor, _, Some(0)) => a,
            (Operator::Multiply | Operator::Divide, _, Some(1)) => a,
            (Operator::Less, ..) => self.add_node(WordOperation::Binary(operator, a, b), 1),
            (Operator::Xor, ..) => {
                self.add_node(WordOperation::Binary(operator, a, b), self.possible(a) | self.possible(b))
            }
            _ => self.add_node(WordOperation::Binary(operator, a, b), u64::MAX),
        }
    }

    pub(crate) fn count_ones(&mut self, word: WordId) -> WordId {
        match self.value(word) {
            Some(value) => self.constant(value.count_ones().into()),
            None if self.possible(word) == 1 => word,
            None => self.add_node(WordOperation::CountOnes(word), 127),
        }
    }

    pub(crate) fn is_zero(&mut self, word: WordId) -> WordId {
        match self.node(word) {
            WordOperation::Constant(value) => self.constant(u64::from(value == 0)),
            WordOperation::IsZero(inner) if self.possible(inner) == 1 => inner,
            _ => self.add_node(WordOperation::IsZero(word), 1),
        }
    }

    pub(crate) fn select(&mut self, condition: WordId, then: WordId, otherwise: WordId) -> WordId {
        match self.node(condition) {
            WordOperation::Constant(value) => [otherwise, then][usize::from(value != 0)],
            WordOperation::IsZero(inner) => self.select(inner, otherwise, then),
            _ => self.add_node(
                WordOperation::Select(condition, then, otherwise),
                self.possible(then) | self.possible(otherwise),
            ),
        }
    }

    pub(crate) fn lookup(&mut self, table: Vec<u64>, index: WordId) -> WordId {
        let possible = table.iter().fold(0, |possible, entry| possible | entry);
        let at = self.tables.iter().position(|known| *known == table).unwrap_or_else(|| {
            self.tables.push(table);
            self.tables.len() - 1
        });
        self.add_node(WordOperation::Lookup(at, index), possible)
    }

    /// The union, as a balanced tree so that its parts can run side by side.
    pub(crate) fn any(&mut self, words: &[WordId]) -> WordId {
        match words {
            [] => self.constant(0),
            [only] => *only,
            _ => {
                let (first, second) = words.split_at(words.len() / 2);
                let (first, second) = (self.any(first), self.any(second));
                self.or(first, second)
            }
        }
    }

    /// The intersection. Shifts of one word are combined first, nearest first, so that a longer run of them reuses a
    /// shorter one.
    pub(crate) fn all(&mut self, words: &[WordId]) -> WordId {
        let mut shifts: Vec<(WordId, i32)> = (words.iter())
            .map(|word| {
                if let WordOperation::Shift(inner, distance) = self.node(*word) {
                    (inner, distance)
                } else {
                    (*word, 0)
                }
            })
            .collect();
        let kin = shifts.clone();
        shifts.sort_by_key(|(word, distance)| {
            (std::cmp::Reverse(kin.iter().filter(|other| other.0 == *word).count()), *word, distance.abs(), *distance)
        });
        if let Some(run) = self.run(&shifts) {
            return run;
        }
        let everything = self.constant(u64::MAX);
        shifts.into_iter().fold(everything, |all, (word, distance)| {
            let shifted = self.shift(word, distance);
            self.and(all, shifted)
        })
    }

    /// The intersection of four or more evenly spaced shifts of one word, by doubling the length of the run.
    fn run(&mut self, shifts: &[(WordId, i32)]) -> Option<WordId> {
        let [(word, first), (_, second), _, _, ..] = *shifts else { return None };
        let step = second - first;
        let is_evenly_spaced = shifts.iter().zip(0..).all(|(shift, index)| *shift == (word, first + index * step));
        if !is_evenly_spaced || first * step < 0 {
            return None;
        }
        let mut run = word;
        let mut length = 1;
        while length < shifts.len() {
            let more = length.min(shifts.len() - length);
            let further = self.shift(run, more as i32 * step);
            (run, length) = (self.and(run, further), length + more);
        }
        Some(self.shift(run, first))
    }

    pub fn operands(&self, word: WordId) -> Vec<WordId> {
        match self.node(word) {
            WordOperation::Constant(_)
            | WordOperation::State(_)
            | WordOperation::Stuck
            | WordOperation::Frontier(..) => Vec::new(),
            WordOperation::Not(a)
            | WordOperation::Shift(a, _)
            | WordOperation::CountOnes(a)
            | WordOperation::IsZero(a)
            | WordOperation::Lookup(_, a) => vec![a],
            WordOperation::Binary(_, a, b) => vec![a, b],
            WordOperation::Select(a, b, c) => vec![a, b, c],
            WordOperation::Flooded(flood, _) => [&self.floods[flood].seeds[..], &self.floods[flood].step].concat(),
        }
    }

    /// The nodes that computing these words takes, each once.
    pub fn needed(&self, roots: impl IntoIterator<Item = WordId>) -> Vec<WordOperation> {
        let mut pending = Vec::from_iter(roots);
        let mut seen = FxHashSet::default();
        while let Some(word) = pending.pop() {
            if seen.insert(word) {
                pending.extend(self.operands(word));
            }
        }
        seen.into_iter().map(|word| self.node(word)).collect()
    }

    /// About how many instructions computing these words takes, with one round of each flood.
    pub fn cost(&self, roots: impl IntoIterator<Item = WordId>) -> usize {
        let is_free = |node: &WordOperation| {
            matches!(
                node,
                WordOperation::Constant(_)
                    | WordOperation::State(_)
                    | WordOperation::Not(_)
                    | WordOperation::Frontier(..)
                    | WordOperation::Flooded(..)
            )
        };
        self.needed(roots).iter().filter(|node| !is_free(node)).count()
    }
}
