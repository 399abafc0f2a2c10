//! Truth values and integers as functions of a state's bits, shared so that equal forms are equal handles.

mod cubes;
mod facts;
mod numbers;
mod rewrite;

use std::ops::Not;
use std::sync::Arc;

pub use facts::Facts;
pub use numbers::{Number, Operation, Sum, Term};
pub use rewrite::Rewriter;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::Shared;

/// A gate or its negation.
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
    /// Whether no move is legal, which is known only once the moves are.
    Stuck,
    /// Of two or more sorted bits, none of them another `And` unless negated.
    And(Arc<[Bit]>),
    Below(Number, i64),
    Equal(Number, i64),
    /// A binary digit of a number.
    Digit(Number, usize),
    /// Whether a flood, by its place in the circuit, reaches its member with this place.
    Reached(usize, usize),
}

/// What `reach` computes, over members that are numbered from 0.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Flood {
    /// Whether each member is a start.
    pub seeds: Vec<Bit>,
    /// From, to, and whether the way is open.
    pub edges: Vec<(usize, usize, Bit)>,
}

impl Flood {
    pub fn conditions(&self) -> impl Iterator<Item = Bit> {
        self.seeds.iter().copied().chain(self.edges.iter().map(|edge| edge.2))
    }
}

/// Comparisons are checked against each other only in conjunctions up to this long.
const MAX_PAIRED: usize = 16;

pub type Bits = SmallVec<[Bit; 8]>;

pub struct Circuit {
    gates: Shared<Gate>,
    sums: Shared<Sum>,
    /// The least and greatest value of each sum.
    bounds: Vec<(i64, i64)>,
    floods: Shared<Arc<Flood>>,
    /// Pairs of inputs that are never both set, each under the other.
    rivals: FxHashMap<Bit, Bit>,
    ranges: FxHashMap<(Number, i64, i64), Bit>,
    /// Roughly how many elementary steps building has taken.
    pub work: usize,
    /// Some number might not fit in 64 bits, so the circuit must not be used.
    pub overflowed: bool,
}

impl Default for Circuit {
    fn default() -> Circuit {
        Circuit {
            gates: Shared::from_iter([Gate::True]),
            sums: Shared::default(),
            bounds: Vec::new(),
            floods: Shared::default(),
            rivals: FxHashMap::default(),
            ranges: FxHashMap::default(),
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

    pub fn flood(&self, flood: usize) -> &Arc<Flood> {
        &self.floods[flood]
    }

    fn share(&mut self, gate: Gate) -> Bit {
        self.work += 1;
        Bit(2 * self.gates.insert_full(gate).0 as u32)
    }

    pub fn input(&mut self, address: usize) -> Bit {
        self.share(Gate::Input(address))
    }

    pub fn stuck(&mut self) -> Bit {
        self.share(Gate::Stuck)
    }

    pub fn declare_rivals(&mut self, a: usize, b: usize) {
        let (a, b) = (self.input(a), self.input(b));
        self.rivals.extend([(a, b), (b, a)]);
    }

    /// The input that is never set together with this one.
    pub fn rival(&self, input: Bit) -> Option<Bit> {
        self.rivals.get(&input).copied()
    }

    /// Whether the flood reaches each of its members.
    pub fn reached(&mut self, flood: Flood) -> Vec<Bit> {
        self.work += flood.edges.len();
        let (place, _) = self.floods.insert_full(Arc::new(flood));
        let seeds = self.floods[place].seeds.clone();
        let member = |(member, seed)| if seed == Bit::TRUE { seed } else { self.share(Gate::Reached(place, member)) };
        seeds.into_iter().enumerate().map(member).collect()
    }

    /// The bits whose conjunction this is.
    pub fn conjuncts(&self, bit: Bit) -> Bits {
        match self.gate(bit) {
            Gate::And(operands) if !bit.is_negated() => Bits::from_slice(operands),
            _ if bit == Bit::TRUE => Bits::new(),
            _ => Bits::from_slice(&[bit]),
        }
    }

    pub fn disjuncts(&self, bit: Bit) -> Bits {
        self.conjuncts(!bit).into_iter().map(Not::not).collect()
    }

    /// The bits that a gate reads directly, through numbers and floods.
    pub fn operands(&self, bit: Bit) -> Bits {
        match self.gate(bit) {
            Gate::True | Gate::Input(_) | Gate::Stuck => Bits::new(),
            Gate::And(operands) => Bits::from_slice(operands),
            Gate::Below(number, _) | Gate::Equal(number, _) | Gate::Digit(number, _) => self.bits_in(*number),
            Gate::Reached(flood, _) => self.floods[*flood].conditions().collect(),
        }
    }

    pub fn and(&mut self, operands: impl IntoIterator<Item = Bit>) -> Bit {
        let mut all = Bits::new();
        for operand in operands {
            match self.gate(operand) {
                _ if operand == Bit::FALSE => return Bit::FALSE,
                Gate::True => {}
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
            Some(kept) => self.share(Gate::And(kept.into())),
        }
    }

    /// Drops the sorted conjuncts that others plainly imply. `None` if they plainly contradict each other.
    fn without_redundancy(&self, all: &[Bit]) -> Option<Bits> {
        if all.len() < 2 {
            return Some(Bits::from_slice(all));
        }
        let holds = |bit: &Bit| all.binary_search(bit).is_ok();
        let fails = |bit: &Bit| holds(&!*bit) || self.rivals.get(bit).is_some_and(holds);
        let is_spelt_out =
            |bit: Bit| matches!(self.gate(bit), Gate::And(parts) if !bit.is_negated() && parts.iter().all(holds));
        let mut kept = Bits::new();
        for &bit in all {
            let implied = match self.gate(bit) {
                _ if fails(&bit) => return None,
                Gate::And(_) if is_spelt_out(!bit) => return None,
                Gate::And(inner) => inner.iter().any(|part| fails(part) || is_spelt_out(!*part)),
                Gate::Input(_) => self.rivals.get(&!bit).is_some_and(holds),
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

    /// The value of a bit that reads neither a flood nor `stuck`. It takes time in the size of the bit as a tree.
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
