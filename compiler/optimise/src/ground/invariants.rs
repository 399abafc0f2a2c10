//! Shortens guards by implications that hold in every reachable state.
//!
//! Where discs fall down a column, a guard says that all cells below one are full. Induction over the actions shows
//! that a full cell only ever lies on a full one, and then a test of the nearest cell is enough.

use rustc_hash::{FxHashMap, FxHashSet};

use super::change::{Flippers, helpful_flips};
use super::{Action, Ground};
use crate::circuit::{Bit, Circuit, Facts, Gate};

/// Guards with fewer small conjuncts than this have little to gain.
const MIN_CONJUNCTS: usize = 4;
/// How many implications are tried for one game.
const MAX_ATTEMPTS: usize = 5_000;

struct Prover<'a> {
    start: &'a [u64],
    actions: Vec<&'a Action>,
    flippers: Flippers,
    verdicts: FxHashMap<(Bit, Bit), bool>,
}

impl Ground {
    /// For each phase, the guards of chance's actions and of the player's, in forms that agree wherever play can go.
    pub(crate) fn short_guards(&mut self) -> Vec<[Vec<Bit>; 2]> {
        let (circuit, phases) = (&mut self.circuit, &self.phases);
        let actions: Vec<&Action> = phases.iter().flat_map(|phase| phase.actions()).collect();
        let denied =
            actions.iter().flat_map(|action| circuit.conjuncts(action.guard)).filter(|bit| is_small(circuit, *bit));
        // A small conjunction that one guard denies stands in others only as its parts.
        let wholes: FxHashSet<Bit> =
            denied.filter(|bit| matches!(circuit.gate(*bit), Gate::And(_))).map(|bit| !bit).collect();
        let mut by_first_part = FxHashMap::<Bit, Vec<Bit>>::default();
        wholes.into_iter().for_each(|whole| by_first_part.entry(circuit.conjuncts(whole)[0]).or_default().push(whole));
        let flippers = Flippers::new(circuit, actions.iter().copied());
        let mut prover = Prover { start: &self.rules.start, actions, flippers, verdicts: FxHashMap::default() };
        let mut shorten = |actions: &[Action]| {
            actions.iter().map(|action| prover.shorten(circuit, action.guard, &by_first_part)).collect()
        };
        phases.iter().map(|phase| [shorten(&phase.chance.actions), shorten(&phase.moves.actions)]).collect()
    }
}

/// Whether a bit is an input, or a conjunction of a few.
fn is_small(circuit: &Circuit, bit: Bit) -> bool {
    let parts = circuit.conjuncts(bit.positive());
    parts.len() <= 4 && parts.iter().all(|part| matches!(circuit.gate(*part), Gate::Input(_)))
}

impl Prover<'_> {
    fn shorten(&mut self, circuit: &mut Circuit, guard: Bit, wholes: &FxHashMap<Bit, Vec<Bit>>) -> Bit {
        let (mut small, large): (Vec<Bit>, Vec<Bit>) =
            circuit.conjuncts(guard).into_iter().partition(|bit| is_small(circuit, *bit));
        if small.len() < MIN_CONJUNCTS {
            return guard;
        }
        for conjunct in small.clone() {
            let others: Vec<Bit> = small.iter().copied().filter(|other| *other != conjunct).collect();
            let wholes = others.iter().filter_map(|other| wholes.get(other)).flatten().copied();
            let mut premises: Vec<Bit> =
                wholes.filter(|whole| circuit.conjuncts(*whole).iter().all(|part| others.contains(part))).collect();
            premises.extend(&others);
            if premises.into_iter().any(|premise| self.implies(circuit, premise, conjunct)) {
                small = others;
            }
        }
        circuit.and(small.into_iter().chain(large))
    }

    fn implies(&mut self, circuit: &mut Circuit, premise: Bit, conclusion: Bit) -> bool {
        if let Some(known) = self.verdicts.get(&(premise, conclusion)) {
            return *known;
        }
        let violation = circuit.and([premise, !conclusion]);
        let verdict = self.verdicts.len() < MAX_ATTEMPTS && self.never_arises(circuit, violation);
        self.verdicts.insert((premise, conclusion), verdict);
        verdict
    }

    /// Whether the bit is false at the start, and no action makes it true.
    fn never_arises(&self, circuit: &mut Circuit, violation: Bit) -> bool {
        let at_start = circuit.evaluate(violation, &|address| self.start[address / 64] >> (address % 64) & 1 == 1);
        let Some(flips) = helpful_flips(circuit, [violation]).filter(|_| !at_start) else { return false };
        self.flippers.of(&flips).into_iter().all(|action| {
            let action = self.actions[action];
            let after = action.rewinder().bit(circuit, violation);
            let after = Facts::default().with(circuit, action.guard).simplifier().bit(circuit, after);
            circuit.and([after, action.guard]) == Bit::FALSE
        })
    }
}
