//! Rebuilds parts of a circuit with some gates replaced.

use ludex_ir::{read_bit, with_stack};
use rustc_hash::FxHashMap;

use super::{Bit, BitList, Circuit, FloodGraph, Gate, Number, Term};

/// Says what replaces a gate. It is asked about each gate, never negated, from the top down. Where it gives `None`, the
/// gate is rebuilt from its rewritten operands.
pub trait Substitution: Sized {
    fn replace(rewriter: &mut Rewriter<Self>, circuit: &mut Circuit, gate: Bit) -> Option<Bit>;
}

impl<F: FnMut(&mut Circuit, Bit) -> Option<Bit>> Substitution for F {
    fn replace(rewriter: &mut Rewriter<F>, circuit: &mut Circuit, gate: Bit) -> Option<Bit> {
        (rewriter.substitution)(circuit, gate)
    }
}

/// A substitution, with its results cached.
pub struct Rewriter<S> {
    pub substitution: S,
    bits: FxHashMap<Bit, Bit>,
    numbers: FxHashMap<Number, Number>,
    floods: FxHashMap<usize, Vec<Bit>>,
}

impl<F: FnMut(&mut Circuit, Bit) -> Option<Bit>> Rewriter<F> {
    pub fn new(replace: F) -> Rewriter<F> {
        Rewriter::of(replace)
    }
}

/// Gives each bit its value in a state, with this for `stuck`.
pub fn in_state(state: &[u64], stuck: bool) -> Rewriter<impl Substitution> {
    Rewriter::new(move |circuit: &mut Circuit, gate| match *circuit.gate(gate) {
        Gate::Input(address) => Some(Bit::from(read_bit(state, address))),
        Gate::Stuck => Some(Bit::from(stuck)),
        _ => None,
    })
}

impl<S: Substitution> Rewriter<S> {
    pub fn of(substitution: S) -> Rewriter<S> {
        let (bits, numbers, floods) = Default::default();
        Rewriter { substitution, bits, numbers, floods }
    }

    pub fn bit(&mut self, circuit: &mut Circuit, bit: Bit) -> Bit {
        let gate = bit.positive();
        let rewritten = self.bits.get(&gate).copied().unwrap_or_else(|| {
            circuit.work += 1;
            let rewritten =
                with_stack(|| S::replace(self, circuit, gate).unwrap_or_else(|| self.rebuild(circuit, gate)));
            self.bits.insert(gate, rewritten);
            rewritten
        });
        rewritten.negated_if(bit.is_negated())
    }

    fn rebuild(&mut self, circuit: &mut Circuit, gate: Bit) -> Bit {
        match circuit.gate(gate).clone() {
            Gate::True | Gate::Input(_) | Gate::Stuck => gate,
            Gate::And(operands) => {
                let mut rewritten = BitList::new();
                for operand in operands.iter() {
                    match self.bit(circuit, *operand) {
                        Bit::FALSE => return Bit::FALSE,
                        operand => rewritten.push(operand),
                    }
                }
                if *rewritten == *operands { gate } else { circuit.and(rewritten) }
            }
            Gate::Below(number, bound) => {
                let number = self.number(circuit, number);
                circuit.within(number, i64::MIN, bound - 1)
            }
            Gate::Equal(number, value) => {
                let number = self.number(circuit, number);
                circuit.within(number, value, value)
            }
            Gate::Digit(number, place) => {
                let number = self.number(circuit, number);
                circuit.digit(number, place)
            }
            Gate::Reached(flood, member) => self.flood(circuit, flood)[member],
        }
    }

    fn flood(&mut self, circuit: &mut Circuit, flood: usize) -> &[Bit] {
        if !self.floods.contains_key(&flood) {
            let graph = self.graph(circuit, &circuit.flood(flood).clone());
            self.floods.insert(flood, circuit.reached(graph));
        }
        &self.floods[&flood]
    }

    pub fn graph(&mut self, circuit: &mut Circuit, old: &FloodGraph) -> FloodGraph {
        let seeds = old.seeds.iter().map(|seed| self.bit(circuit, *seed)).collect();
        let edges = old.edges.iter().map(|(from, to, open)| (*from, *to, self.bit(circuit, *open))).collect();
        FloodGraph { seeds, edges }
    }

    pub fn number(&mut self, circuit: &mut Circuit, number: Number) -> Number {
        if let Some(known) = self.numbers.get(&number) {
            return *known;
        }
        let sum = circuit.sum(number).clone();
        let mut bits = Vec::new();
        let mut others = Vec::new();
        for &(term, weight) in sum.terms.iter() {
            match term {
                Term::Bit(bit) => bits.push((self.bit(circuit, bit), weight)),
                Term::Choice(bit, a, b) => {
                    let bit = self.bit(circuit, bit);
                    let [a, b] = self.pair(circuit, [a, b]);
                    others.push((circuit.choose_number(bit, a, b), weight));
                }
                Term::Operation(operation, a, b) => {
                    let [a, b] = self.pair(circuit, [a, b]);
                    others.push((circuit.operate(operation, a, b), weight));
                }
            }
        }
        others.push((circuit.weighted_sum(sum.constant, bits), 1));
        let rewritten = circuit.linear_combination(others);
        self.numbers.insert(number, rewritten);
        rewritten
    }

    fn pair(&mut self, circuit: &mut Circuit, numbers: [Number; 2]) -> [Number; 2] {
        with_stack(|| numbers.map(|number| self.number(circuit, number)))
    }
}
