//! Shortens guards by using invariants of the reachable states.
//!
//! Where discs fall down a column, a guard may search or count the whole column. Listing every valuation that the
//! column's bits can reach shows that a disc only ever lies on another, and then a test of two cells is enough.

use std::cmp::Reverse;

use ludex_ir::read_bit;
use rustc_hash::{FxHashMap, FxHashSet};

use super::change::FlipIndex;
use super::{Action, GroundGame, GroundVariant, Regions};
use crate::circuit::{Bit, Circuit, Gate};

/// A move must be split into this many actions to be worth the search.
const MIN_ACTIONS: usize = 3;
const MAX_BITS: usize = 24;
const MAX_VALUATIONS: usize = 4096;
/// The largest bit, in gates counted at each use, that is evaluated for every valuation.
const MAX_SIZE: usize = 2000;

/// The reachable states, projected onto a few addresses. It may also list valuations that never arise.
struct Projection {
    addresses: Vec<usize>,
    /// Bit `i` of each is the value at `addresses[i]`.
    valuations: Vec<u32>,
}

impl GroundGame {
    /// For each variant, the guards of chance's actions and of the player's, shortened to forms that agree with them in
    /// every reachable state.
    pub(crate) fn short_guards(&mut self) -> Vec<[Vec<Bit>; 2]> {
        // A term that is left out may lead to states that the actions here do not.
        let is_whole = !self.is_partial();
        let circuit = &mut self.circuit;
        let variants = &self.variants;
        let all: Vec<&Action> = variants.iter().flat_map(GroundVariant::actions).collect();
        let flip_index = FlipIndex::new(circuit, all.iter().copied());
        let mut projections = FxHashMap::default();
        let mut shorten = |actions: &[Action]| {
            let mut guards = Vec::new();
            for siblings in actions.chunk_by(|a, b| a.made == b.made) {
                let addresses = (is_whole && siblings.len() >= MIN_ACTIONS)
                    .then(|| support(circuit, siblings.iter().map(|action| action.guard)));
                let part = addresses.flatten().and_then(|addresses| {
                    let explore = |addresses: &Vec<usize>| {
                        Projection::explore(circuit, addresses, &self.start, &all, &flip_index)
                    };
                    projections.entry(addresses).or_insert_with_key(explore).as_ref()
                });
                guards.extend(siblings.iter().map(|action| {
                    part.and_then(|part| part.shorten(circuit, &self.regions, action)).unwrap_or(action.guard)
                }));
            }
            guards
        };
        variants.iter().map(|variant| [shorten(&variant.chance.actions), shorten(&variant.moves.actions)]).collect()
    }
}

/// The gates under a bit, each as often as it is used. `None` if they are too many, or cannot be evaluated.
fn gates(circuit: &Circuit, bit: Bit) -> Option<Vec<Bit>> {
    let mut gates = vec![bit.positive()];
    let mut done = 0;
    while let Some(gate) = gates.get(done).copied() {
        (gates.len() <= MAX_SIZE && !matches!(circuit.gate(gate), Gate::Stuck | Gate::Reached(..))).then_some(())?;
        gates.extend(circuit.operands(gate).into_iter().map(Bit::positive));
        done += 1;
    }
    Some(gates)
}

/// The addresses that some bits read, sorted, if they are few.
fn support(circuit: &Circuit, bits: impl IntoIterator<Item = Bit>) -> Option<Vec<usize>> {
    let gates = bits.into_iter().map(|bit| gates(circuit, bit)).collect::<Option<Vec<_>>>()?;
    let mut addresses: Vec<usize> = gates.into_iter().flatten().filter_map(|gate| circuit.address(gate)).collect();
    addresses.sort_unstable();
    addresses.dedup();
    (addresses.len() <= MAX_BITS).then_some(addresses)
}

impl Projection {
    /// Searches from the start. `None` if the valuations are too many, or if a value written to these addresses depends
    /// on the state.
    fn explore(
        circuit: &Circuit,
        addresses: &[usize],
        start: &[u64],
        all: &[&Action],
        flip_index: &FlipIndex,
    ) -> Option<Projection> {
        let mut part = Projection { addresses: addresses.to_vec(), valuations: Vec::new() };
        let flips: Vec<_> = addresses.iter().flat_map(|address| [(*address, false), (*address, true)]).collect();
        let changes = flip_index.of(&flips).into_iter().map(|action| part.change(circuit, all[action]));
        let changes = changes.collect::<Option<Vec<_>>>()?;
        let first =
            addresses.iter().rev().fold(0, |valuation, address| valuation << 1 | u32::from(read_bit(start, *address)));
        let mut pending = vec![first];
        let mut seen = FxHashSet::from_iter([first]);
        while let Some(valuation) = pending.pop() {
            (seen.len() <= MAX_VALUATIONS).then_some(())?;
            let possible =
                changes.iter().filter(|(tests, _)| tests.iter().all(|test| part.holds(circuit, *test, valuation)));
            pending.extend(
                possible.map(|(_, [cleared, set])| valuation & !cleared | set).filter(|next| seen.insert(*next)),
            );
            part.valuations.push(valuation);
        }
        Some(part)
    }

    /// An action projected onto these addresses: the conjuncts of its guard that read only them, and the bits that it
    /// clears and sets.
    fn change(&self, circuit: &Circuit, action: &Action) -> Option<(Vec<Bit>, [u32; 2])> {
        let mut written = [0; 2];
        for (address, value) in action.writes.iter().chain(action.later_writes()) {
            if let Ok(index) = self.addresses.binary_search(address) {
                let value = usize::from(value.constant()?);
                written[value] |= 1 << index;
                written[1 - value] &= !(1 << index);
            }
        }
        let is_inside = |test: &Bit| {
            support(circuit, [*test]).is_some_and(|read| read.iter().all(|address| self.addresses.contains(address)))
        };
        Some((circuit.conjuncts(action.guard).into_iter().filter(is_inside).collect(), written))
    }

    fn holds(&self, circuit: &Circuit, bit: Bit, valuation: u32) -> bool {
        circuit.evaluate(bit, &|address| valuation >> self.addresses.partition_point(|own| *own < address) & 1 == 1)
    }

    /// A conjunction of tests of single cells that equals the action's guard in every valuation. Cells near the one
    /// that the action writes are preferred, so that neighbouring actions get translations of one guard.
    fn shorten(&self, circuit: &mut Circuit, regions: &Regions, action: &Action) -> Option<Bit> {
        let lane = |address: usize| address - regions.plane(address).map_or(0, |plane| plane.start);
        let (legal, illegal): (Vec<u32>, Vec<u32>) =
            self.valuations.iter().partition(|valuation| self.holds(circuit, action.guard, **valuation));
        let is_on_board = |address: &usize| self.addresses.contains(address) && regions.plane(*address).is_some();
        let cell = action.writes.iter().map(|write| write.0).find(is_on_board)?;
        let is_cell = |gate: &Bit| {
            circuit.conjuncts(*gate).iter().all(|part| circuit.address(*part).is_some())
                && circuit.conjuncts(*gate).len() <= 3
        };
        let atoms: FxHashSet<Bit> = gates(circuit, action.guard)?.into_iter().filter(is_cell).collect();
        let tests = atoms.into_iter().flat_map(|atom| [atom, !atom]);
        let mut tests: Vec<Bit> =
            tests.filter(|test| legal.iter().all(|valuation| self.holds(circuit, *test, *valuation))).collect();
        let distance = |test: &Bit| {
            circuit
                .conjuncts(test.positive())
                .iter()
                .filter_map(|part| circuit.address(*part))
                .map(|at| lane(at).abs_diff(lane(cell)))
                .min()
        };
        tests.sort_by_cached_key(|test| (Reverse(distance(test)), *test));
        let mut failed: Vec<usize> = illegal
            .iter()
            .map(|valuation| tests.iter().filter(|test| !self.holds(circuit, **test, *valuation)).count())
            .collect();
        (!failed.contains(&0)).then_some(())?;
        tests.retain(|test| {
            let fails: Vec<bool> = illegal.iter().map(|valuation| !self.holds(circuit, *test, *valuation)).collect();
            let is_needed = fails.iter().zip(&failed).any(|(fails, count)| *fails && *count == 1);
            failed.iter_mut().zip(fails).for_each(|(count, fails)| *count -= usize::from(fails && !is_needed));
            is_needed
        });
        Some(circuit.and(tests))
    }
}
