//! Truth values and integers as functions of a state's bits.
//!
//! This is an and-inverter graph with integer comparisons added. Nodes are simplified and interned as they are built,
//! so two equal handles mean the same function, although two different handles may too.

mod cubes;
mod diagrams;
mod facts;
mod floods;
mod numbers;
mod rewrite;

use std::ops::Not;
use std::sync::Arc;

pub use facts::Facts;
pub use floods::FloodGraph;
pub use numbers::{Number, Operation, Sum, Term};
pub use rewrite::{Rewriter, Substitution, in_state};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::FxIndexSet;
use crate::symbolic::Unrolling;

/// A truth value: a gate or its negation. The lowest bit says which, and the others are the gate's index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Bit(u32);

impl Bit {
    pub const TRUE: Bit = Bit(0);
    pub const FALSE: Bit = Bit(1);

    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn positive(self) -> Bit {
        Bit(self.0 & !1)
    }

    pub fn negated_if(self, negate: bool) -> Bit {
        Bit(self.0 ^ u32::from(negate))
    }

    pub fn constant(self) -> Option<bool> {
        (self.positive() == Bit::TRUE).then_some(self == Bit::TRUE)
    }
}

impl From<bool> for Bit {
    fn from(truth: bool) -> Bit {
        Bit::FALSE.negated_if(truth)
    }
}

impl Not for Bit {
    type Output = Bit;

    fn not(self) -> Bit {
        self.negated_if(true)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Gate {
    True,
    /// The state's bit at this address.
    Input(usize),
    /// Whether no move is legal. The back end supplies it, once it has computed the masks of legal actions.
    Stuck,
    /// The conjunction of two or more sorted bits. An operand is another `And` only if it is negated.
    And(Arc<[Bit]>),
    Below(Number, i64),
    Equal(Number, i64),
    /// A binary digit of a number.
    Digit(Number, usize),
    /// Whether a flood reaches a member, each given by its index.
    Reached(usize, usize),
}

/// Comparisons are checked against each other only in conjunctions up to this long.
const MAX_PAIRED: usize = 16;

pub type BitList = SmallVec<[Bit; 8]>;

pub struct Circuit {
    gates: FxIndexSet<Gate>,
    sums: FxIndexSet<Sum>,
    /// The least and greatest value of each sum.
    bounds: Vec<(i64, i64)>,
    floods: FxIndexSet<Arc<FloodGraph>>,
    /// Pairs of inputs that are never both set, such as a cross and a nought in one cell. Each is the key of the other.
    exclusive_pairs: FxHashMap<Bit, Bit>,
    /// The results of [`Circuit::within`].
    ranges: FxHashMap<(Number, i64, i64), Bit>,
    diagrams: diagrams::Diagrams,
    /// What the evaluators that build this circuit share.
    pub unrolling: Unrolling,
    /// Roughly how many elementary steps building has taken.
    pub work: usize,
    /// Some number might not fit in 64 bits, so the circuit must not be used.
    pub overflowed: bool,
}

impl Default for Circuit {
    fn default() -> Circuit {
        Circuit {
            gates: FxIndexSet::from_iter([Gate::True]),
            sums: FxIndexSet::default(),
            bounds: Vec::new(),
            floods: FxIndexSet::default(),
            exclusive_pairs: FxHashMap::default(),
            ranges: FxHashMap::default(),
            diagrams: diagrams::Diagrams::default(),
            unrolling: Unrolling::default(),
            work: 0,
            overflowed: false,
        }
    }
}

impl Circuit {
    /// The gate of a bit, whichever its sign.
    pub fn gate(&self, bit: Bit) -> &Gate {
        &self.gates[bit.0 as usize / 2]
    }

    pub fn flood(&self, flood: usize) -> &Arc<FloodGraph> {
        &self.floods[flood]
    }

    fn intern(&mut self, gate: Gate) -> Bit {
        self.work += 1;
        Bit(2 * self.gates.insert_full(gate).0 as u32)
    }

    pub fn input(&mut self, address: usize) -> Bit {
        self.intern(Gate::Input(address))
    }

    pub fn stuck(&mut self) -> Bit {
        self.intern(Gate::Stuck)
    }

    pub fn declare_exclusive(&mut self, a: usize, b: usize) {
        let (a, b) = (self.input(a), self.input(b));
        self.exclusive_pairs.extend([(a, b), (b, a)]);
    }

    /// Drops all that is known of the inputs, so that they can stand for the bits of another state.
    pub fn forget_inputs(&mut self) {
        self.exclusive_pairs.clear();
        self.ranges.clear();
    }

    /// The input that is never set together with this one.
    pub fn excluded_by(&self, input: Bit) -> Option<Bit> {
        self.exclusive_pairs.get(&input).copied()
    }

    /// The address of a bit that is an input or a negated one.
    pub fn address(&self, bit: Bit) -> Option<usize> {
        if let Gate::Input(address) = self.gate(bit) { Some(*address) } else { None }
    }

    /// The bits whose conjunction this is.
    pub fn conjuncts(&self, bit: Bit) -> BitList {
        match self.gate(bit) {
            Gate::And(operands) if !bit.is_negated() => BitList::from_slice(operands),
            _ if bit == Bit::TRUE => BitList::new(),
            _ => BitList::from_slice(&[bit]),
        }
    }

    pub fn disjuncts(&self, bit: Bit) -> BitList {
        self.conjuncts(!bit).into_iter().map(Not::not).collect()
    }

    /// The bits that a gate reads directly, through numbers and floods.
    pub fn operands(&self, bit: Bit) -> BitList {
        match self.gate(bit) {
            Gate::True | Gate::Input(_) | Gate::Stuck => BitList::new(),
            Gate::And(operands) => BitList::from_slice(operands),
            Gate::Below(number, _) | Gate::Equal(number, _) | Gate::Digit(number, _) => self.bits_in(*number),
            Gate::Reached(flood, _) => self.floods[*flood].conditions().collect(),
        }
    }

    pub fn and(&mut self, operands: impl IntoIterator<Item = Bit>) -> Bit {
        let mut given = BitList::new();
        for operand in operands {
            match operand {
                Bit::FALSE => return Bit::FALSE,
                Bit::TRUE => {}
                _ => given.push(operand),
            }
        }
        if let [] | [_] = given[..] {
            self.work += 1;
            return given.pop().unwrap_or(Bit::TRUE);
        }
        let mut all = BitList::new();
        for operand in given {
            match self.gate(operand) {
                Gate::And(inner) if !operand.is_negated() => all.extend_from_slice(inner),
                _ => all.push(operand),
            }
        }
        all.sort_unstable();
        all.dedup();
        let size = |bit: &Bit| if let Gate::And(parts) = self.gate(*bit) { 1 + parts.len() / 2 } else { 1 };
        self.work += all.iter().map(size).sum::<usize>();
        match self.without_redundancy(&all).as_deref() {
            None => Bit::FALSE,
            Some([]) => Bit::TRUE,
            Some([only]) => *only,
            Some(kept) => self.intern(Gate::And(kept.into())),
        }
    }

    /// Drops the sorted conjuncts that others plainly imply. `None` if they plainly contradict each other.
    fn without_redundancy(&self, all: &[Bit]) -> Option<BitList> {
        if all.len() < 2 {
            return Some(BitList::from_slice(all));
        }
        let holds = |bit: &Bit| all.binary_search(bit).is_ok();
        let fails = |bit: &Bit| holds(&!*bit) || self.exclusive_pairs.get(bit).is_some_and(holds);
        let is_explicit =
            |bit: Bit| matches!(self.gate(bit), Gate::And(parts) if !bit.is_negated() && parts.iter().all(holds));
        let mut kept = BitList::new();
        for &bit in all {
            let implied = match self.gate(bit) {
                _ if fails(&bit) => return None,
                Gate::And(_) if is_explicit(!bit) => return None,
                Gate::And(inner) => inner.iter().any(|part| fails(part) || is_explicit(!*part)),
                Gate::Input(_) => self.exclusive_pairs.get(&!bit).is_some_and(holds),
                Gate::Below(..) | Gate::Equal(..) if all.len() <= MAX_PAIRED => {
                    match self.decided_by_bounds(bit, all) {
                        Some(false) => return None,
                        decided => decided.is_some(),
                    }
                }
                _ => false,
            };
            if !implied {
                kept.push(bit);
            }
        }
        Some(kept)
    }

    pub fn or(&mut self, operands: impl IntoIterator<Item = Bit>) -> Bit {
        !self.and(operands.into_iter().map(Not::not))
    }

    pub fn choose(&mut self, condition: Bit, then: Bit, otherwise: Bit) -> Bit {
        match (then.constant(), otherwise.constant()) {
            _ if then == otherwise => then,
            (Some(true), _) => self.or([condition, otherwise]),
            (_, Some(true)) => self.or([!condition, then]),
            _ => {
                let branches = [self.and([condition, then]), self.and([!condition, otherwise])];
                self.or(branches)
            }
        }
    }

    pub fn same(&mut self, a: Bit, b: Bit) -> Bit {
        self.choose(a, b, !b)
    }

    /// The value of a bit that reads neither a flood nor `stuck`. Nothing is cached, so a shared gate is evaluated at
    /// each use.
    pub fn evaluate(&self, bit: Bit, input: &impl Fn(usize) -> bool) -> bool {
        let positive = match self.gate(bit) {
            Gate::True => true,
            Gate::Input(address) => input(*address),
            Gate::And(operands) => operands.iter().all(|operand| self.evaluate(*operand, input)),
            Gate::Below(number, bound) => self.evaluate_number(*number, input) < *bound,
            Gate::Equal(number, value) => self.evaluate_number(*number, input) == *value,
            Gate::Digit(number, place) => self.evaluate_number(*number, input) >> place & 1 == 1,
            Gate::Stuck | Gate::Reached(..) => unreachable!("only functions of the state's own bits are evaluated"),
        };
        positive != bit.is_negated()
    }
}
