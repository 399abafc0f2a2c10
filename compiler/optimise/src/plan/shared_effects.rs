//! Finds one effect for many actions that differ only in which cells they look at.
//!
//! "If this disc completes a line, note the winner" is the same for every cell, except for its test. That test is taken
//! out as a *predicate*. It is computed for all actions at once, as a mask, and the chosen action's bit of the mask is
//! a parameter of the shared effect.

use rustc_hash::FxHashMap;

use crate::circuit::{Bit, Circuit, Gate, Rewriter};
use crate::ground::{Action, Regions};

pub(super) const MAX_PREDICATES: usize = 2;
/// The most forms that the effects may have once their predicates are taken out.
const MAX_FORMS: usize = 8;

/// When an action fails, and what it writes that depends on the state.
pub(super) type Change = (Bit, Vec<(usize, Bit)>);

pub(super) fn change_of(action: &Action) -> Change {
    (action.fault, action.writes.iter().copied().filter(|(_, value)| value.constant().is_none()).collect())
}

pub(super) struct SharedEffect {
    /// It reads each predicate at a [`Regions::spare`] address.
    pub change: Change,
    /// For each action, the value of each predicate.
    pub predicates: Vec<Vec<Bit>>,
}

pub(super) fn share(circuit: &mut Circuit, regions: &Regions, actions: &[&Action]) -> Option<SharedEffect> {
    let spares: Vec<Bit> = (0..MAX_PREDICATES).map(|index| circuit.input(regions.spare(index))).collect();
    let forms = actions
        .iter()
        .map(|action| extract_predicates(circuit, regions, action, &spares))
        .collect::<Option<Vec<_>>>()?;
    let (change, count) = forms.iter().map(|(form, tests)| (form, tests.len())).max_by_key(|(_, count)| *count)?;
    let mut settings = FxHashMap::<_, Vec<Bit>>::default();
    let mut predicates = Vec::new();
    for (action, (form, tests)) in actions.iter().zip(&forms).filter(|_| count > 0) {
        let fixed: Vec<usize> = change.1.iter().map(|write| write.0).filter(|at| is_fixed(action, *at)).collect();
        let key = (form, fixed);
        if !settings.contains_key(&key) {
            let setting =
                (settings.len() < MAX_FORMS).then(|| instantiate(circuit, change, &key, &spares[..count]))??;
            settings.insert(key.clone(), setting);
        }
        let test = |value: &Bit| match spares.iter().position(|spare| *spare == value.positive()) {
            Some(index) => tests.get(index).unwrap_or(&Bit::FALSE).negated_if(value.is_negated()),
            None => *value,
        };
        predicates.push(settings[&key].iter().map(test).collect());
    }
    (count > 0).then(|| SharedEffect { change: change.clone(), predicates })
}

/// Whether the action writes a constant there, which a patch does after the effect.
fn is_fixed(action: &Action, address: usize) -> bool {
    action.writes.iter().any(|(at, value)| *at == address && value.constant().is_some())
}

/// An action's change with spare inputs in place of its tests of the board, and those tests.
fn extract_predicates(
    circuit: &mut Circuit,
    regions: &Regions,
    action: &Action,
    spares: &[Bit],
) -> Option<(Change, Vec<Bit>)> {
    let is_cell = &|address| regions.plane(address).is_some();
    let (fault, writes) = change_of(action);
    if writes.iter().any(|(address, _)| is_cell(*address)) {
        return None;
    }
    let mut extractor = PredicateExtractor { is_cell, spares, tests: Vec::new(), done: FxHashMap::default() };
    let writes = writes.into_iter().map(|(address, value)| (address, extractor.bit(circuit, value))).collect();
    let change = (extractor.bit(circuit, fault), writes);
    (extractor.tests.len() <= spares.len()).then_some((change, extractor.tests))
}

struct PredicateExtractor<'a, F> {
    is_cell: &'a F,
    spares: &'a [Bit],
    tests: Vec<Bit>,
    done: FxHashMap<Bit, Bit>,
}

impl<F: Fn(usize) -> bool> PredicateExtractor<'_, F> {
    fn bit(&mut self, circuit: &mut Circuit, bit: Bit) -> Bit {
        Rewriter::new(|circuit: &mut Circuit, gate| self.gate(circuit, gate)).bit(circuit, bit)
    }

    /// Replaces the conjuncts that read only cells with one spare input.
    fn gate(&mut self, circuit: &mut Circuit, gate: Bit) -> Option<Bit> {
        if gate == Bit::TRUE || self.tests.len() > self.spares.len() {
            return Some(gate);
        }
        if let Some(known) = self.done.get(&gate) {
            return Some(*known);
        }
        let (tests, rest): (Vec<Bit>, Vec<Bit>) =
            circuit.conjuncts(gate).into_iter().partition(|part| circuit.reads_only(*part, self.is_cell));
        if tests.is_empty() {
            return matches!(circuit.gate(gate), Gate::Reached(..)).then_some(gate);
        }
        let test = circuit.and(tests);
        let index = self.tests.iter().position(|known| *known == test.positive()).unwrap_or(self.tests.len());
        self.tests.extend((index == self.tests.len()).then_some(test.positive()));
        let mut parts = vec![self.spares.get(index).map_or(test, |spare| spare.negated_if(test.is_negated()))];
        parts.extend(rest.into_iter().map(|part| self.bit(circuit, part)));
        Some(*self.done.entry(gate).or_insert(circuit.and(parts)))
    }
}

/// A constant, a spare input or its negation for each spare input, such that the shared change becomes this action's.
/// The addresses in `fixed` need not agree, since a patch overwrites them.
fn instantiate(
    circuit: &mut Circuit,
    shared: &Change,
    ((fault, writes), fixed): &(&Change, Vec<usize>),
    spares: &[Bit],
) -> Option<Vec<Bit>> {
    if !writes.iter().all(|(address, _)| shared.1.iter().any(|write| write.0 == *address)) {
        return None;
    }
    let values: Vec<Bit> = [Bit::TRUE].iter().chain(spares).flat_map(|value| [*value, !*value]).collect();
    let setting = |number: usize| {
        (0..spares.len() as u32).map(|index| values[number / values.len().pow(index) % values.len()]).collect()
    };
    (0..values.len().pow(spares.len() as u32)).map(setting).find(|setting: &Vec<Bit>| {
        let mut set =
            Rewriter::new(|_: &mut Circuit, gate| Some(setting[spares.iter().position(|spare| *spare == gate)?]));
        // An action that always fails may write anything.
        set.bit(circuit, shared.0) == *fault
            && shared.1.iter().filter(|write| *fault != Bit::TRUE && !fixed.contains(&write.0)).all(
                |(address, value)| {
                    let own = writes.iter().find(|write| write.0 == *address);
                    set.bit(circuit, *value) == own.map_or_else(|| circuit.input(*address), |write| write.1)
                },
            )
    })
}
