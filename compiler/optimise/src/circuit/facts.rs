//! Simplifies under assumptions, and proves that bits are never true.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Bit, Circuit, Gate, Number, Rewriter};

/// Bits that are taken to hold.
#[derive(Clone, Debug, Default)]
pub struct Facts {
    gates: FxHashMap<Bit, bool>,
}

impl Facts {
    pub fn assume(&mut self, circuit: &Circuit, bit: Bit) {
        for fact in circuit.conjuncts(bit).into_iter().chain([bit]).filter(|fact| fact.constant().is_none()) {
            self.gates.insert(fact.positive(), !fact.is_negated());
            self.gates.extend(circuit.exclusive_pairs.get(&fact).map(|rival| (*rival, false)));
        }
    }

    pub fn with(&self, circuit: &Circuit, bit: Bit) -> Facts {
        let mut facts = self.clone();
        facts.assume(circuit, bit);
        facts
    }

    /// The bit as a constant if it is itself assumed or denied, and otherwise unchanged.
    pub fn look_up(&self, bit: Bit) -> Bit {
        self.gates.get(&bit.positive()).map_or(bit, |truth| Bit::from(*truth != bit.is_negated()))
    }

    pub fn simplifier(&self) -> Rewriter<impl FnMut(&mut Circuit, Bit) -> Option<Bit>> {
        Rewriter::new(|_: &mut Circuit, gate| self.gates.get(&gate).map(|truth| Bit::from(*truth)))
    }
}

/// How much work one proof may take.
const PROOF_WORK: usize = 20_000;

impl Circuit {
    /// Whether a short search proves that the bit is false in every state.
    pub fn is_impossible(&mut self, bit: Bit) -> bool {
        self.refute(bit, self.work + PROOF_WORK)
    }

    /// The bit, or false if that is proved to be the same.
    pub fn unless_impossible(&mut self, bit: Bit) -> Bit {
        if self.is_impossible(bit) { Bit::FALSE } else { bit }
    }

    /// Splits into cases until each simplifies to false. It gives up once `work` passes the deadline.
    fn refute(&mut self, bit: Bit, deadline: usize) -> bool {
        if bit.constant().is_some() || self.work > deadline {
            return bit == Bit::FALSE;
        }
        if let disjuncts @ [_, _, ..] = &self.disjuncts(bit)[..] {
            return disjuncts.iter().all(|disjunct| self.refute(*disjunct, deadline));
        }
        let Some(pivot) = self.pivot(bit) else { return false };
        let Some((compared, _)) = self.comparison(pivot) else {
            return [pivot, !pivot].into_iter().all(|case| {
                let rest = Facts::default().with(self, case).simplifier().bit(self, bit);
                self.refute(rest, deadline)
            });
        };
        // Splitting on a number decides all its comparisons at once. It is enough to try each of their constants, and
        // the values on either side.
        let comparisons = self.uses(bit).into_keys().filter_map(|gate| self.comparison(gate));
        let constants = comparisons.filter(|(number, _)| *number == compared).map(|(_, constant)| constant);
        let values: BTreeSet<i64> = constants.flat_map(|constant| constant - 1..=constant + 1).collect();
        values.into_iter().all(|value| {
            let mut rewriter = Rewriter::new(|circuit: &mut Circuit, gate| match *circuit.gate(gate) {
                Gate::Below(number, bound) if number == compared => Some(Bit::from(value < bound)),
                Gate::Equal(number, constant) if number == compared => Some(Bit::from(value == constant)),
                _ => None,
            });
            let rest = rewriter.bit(self, bit);
            self.refute(rest, deadline)
        })
    }

    fn comparison(&self, bit: Bit) -> Option<(Number, i64)> {
        if let Gate::Below(number, constant) | Gate::Equal(number, constant) = *self.gate(bit) {
            Some((number, constant))
        } else {
            None
        }
    }

    /// How often each gate under a bit is used.
    pub(super) fn uses(&mut self, bit: Bit) -> FxHashMap<Bit, usize> {
        let mut uses = FxHashMap::<Bit, usize>::default();
        let mut pending = vec![bit];
        while let Some(gate) = pending.pop() {
            let operands = if matches!(self.gate(gate), Gate::Reached(..)) { continue } else { self.operands(gate) };
            self.work += operands.len();
            for operand in operands.into_iter().map(Bit::positive) {
                let count = uses.entry(operand).or_default();
                *count += 1;
                pending.extend((*count == 1).then_some(operand));
            }
        }
        uses
    }

    /// The gate to split on: a comparison of a number that is compared twice, or else a gate that is used twice, and
    /// at best a conjunct. Without one, the bit can very likely be true.
    fn pivot(&mut self, bit: Bit) -> Option<Bit> {
        let uses = self.uses(bit);
        let conjuncts = self.conjuncts(bit);
        let mut compared = FxHashSet::default();
        let is_compared_twice =
            |gate: &&Bit| self.comparison(**gate).is_some_and(|(number, _)| !compared.insert(number));
        let rank = |(gate, count): (&Bit, &usize)| {
            let count = count + self.exclusive_pairs.get(gate).and_then(|rival| uses.get(rival)).unwrap_or(&0);
            (count > 1).then(|| (conjuncts.contains(gate) || conjuncts.contains(&!*gate), count, *gate))
        };
        uses.keys()
            .find(is_compared_twice)
            .copied()
            .or_else(|| uses.iter().filter_map(rank).max().map(|(.., gate)| gate))
    }
}
