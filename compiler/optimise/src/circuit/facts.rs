//! Simplifies under assumptions, and proves that bits are never true.

use rustc_hash::FxHashMap;

use super::{Bit, Circuit, Gate, Rewriter};

/// Bits that are taken to hold.
#[derive(Clone, Debug, Default)]
pub struct Facts {
    gates: FxHashMap<Bit, bool>,
}

impl Facts {
    pub fn assume(&mut self, circuit: &Circuit, bit: Bit) {
        for fact in circuit.conjuncts(bit).into_iter().chain([bit]).filter(|fact| fact.constant().is_none()) {
            self.gates.insert(fact.positive(), !fact.is_negated());
            self.gates.extend(circuit.rivals.get(&fact).map(|rival| (*rival, false)));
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

    fn refute(&mut self, bit: Bit, deadline: usize) -> bool {
        if bit.constant().is_some() || self.work > deadline {
            return bit == Bit::FALSE;
        }
        if let disjuncts @ [_, _, ..] = &self.disjuncts(bit)[..] {
            return disjuncts.iter().all(|disjunct| self.refute(*disjunct, deadline));
        }
        let Some(pivot) = self.pivot(bit) else { return false };
        [pivot, !pivot].into_iter().all(|case| {
            let rest = Facts::default().with(self, case).simplifier().bit(self, bit);
            // A comparison stays beside the rest, where it may contradict another of the same number.
            let is_comparison = matches!(self.gate(case), Gate::Below(..) | Gate::Equal(..));
            let rest = if is_comparison { self.and([rest, case]) } else { rest };
            self.refute(rest, deadline)
        })
    }

    /// The gate to split on: one that is used twice, and at best a conjunct. Without one, all is likely satisfiable.
    fn pivot(&mut self, bit: Bit) -> Option<Bit> {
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
        let conjuncts = self.conjuncts(bit);
        let rank = |(gate, count): (&Bit, &usize)| {
            let count = count + self.rivals.get(gate).and_then(|rival| uses.get(rival)).unwrap_or(&0);
            (count > 1).then(|| (conjuncts.contains(gate) || conjuncts.contains(&!*gate), count, *gate))
        };
        uses.iter().filter_map(rank).max().map(|(.., gate)| gate)
    }
}
