//! Builds a declared model as decision diagrams, if they are required or its worlds prove to be many.

use std::sync::Arc;

use ludex_diagrams::{Budget, Pace, SymbolicEngine, Winner, declined};
use ludex_game::{Limits, Result};
use ludex_ir::Context;
use ludex_logic::{PointedModel, PositionSet, symbolic_model};

use super::model::{DeclaredModel, Worlds};
use crate::in_use::current::MOST_LISTED;

/// With more bits of state than this, even beginning to list the worlds is dear, so diagrams go first, with so many
/// steps for each bit.
const MANY_BITS: u64 = 200;
const STEPS_PER_BIT: u64 = 1 << 9;
/// The steps that diagrams get for each world, once the worlds have been listed but nothing else has been worked out.
const STEPS_PER_WORLD: u64 = 8;

/// A model with its actual worlds.
pub enum Realised {
    Listed(PointedModel),
    Symbolic(PositionSet),
}

impl DeclaredModel<'_> {
    pub fn realise_with(&self, diagrams: &Arc<SymbolicEngine>) -> Result<Realised> {
        let translate = |diagrams: &SymbolicEngine| diagrams.translation().map(drop);
        let translates_within =
            |steps| diagrams.attempt(Budget::fixed(steps), || translate(diagrams)).map(|it| it.is_some());
        let bits: u64 = self.model.rules.layout.used_bits().iter().map(|word| u64::from(word.count_ones())).sum();
        if bits <= MANY_BITS || !translates_within(STEPS_PER_BIT * bits)? {
            let list = |limits: &Limits| self.list_worlds(limits);
            if let Winner::Explicit(worlds) = diagrams.race(Pace::WORLDS, list, translate)?
                && (worlds.len() <= MOST_LISTED || !translates_within(STEPS_PER_WORLD * worlds.len() as u64)?)
            {
                return self.build(worlds).map(Realised::Listed);
            }
        }
        let realised = diagrams.meter().job(Budget::UNBOUNDED, || self.all_worlds(diagrams))?;
        match realised.expect("an unbounded budget is never overrun") {
            None => self.realise().map(Realised::Listed),
            Some(all) if !diagrams.is_required() && *all.count() <= MOST_LISTED.into() => {
                self.build(self.of_states(&all.list()?)?).map(Realised::Listed)
            }
            Some(all) => self.actual_among(all),
        }
    }

    fn of_states(&self, states: &[Vec<u64>]) -> Result<Worlds> {
        let mut worlds = self.no_worlds();
        states.iter().try_for_each(|state| worlds.add(&state[..self.words()])).map(|()| worlds)
    }

    /// Where diagrams find no world, or one at which a rule fails, a model of just those words the error.
    fn all_worlds(&self, diagrams: &Arc<SymbolicEngine>) -> Result<Option<PositionSet>> {
        let translation = diagrams.translation()?;
        let rules = translation.worlds().expect("this is the translation of a model");
        let culprit = translation.first(&rules.faults)?.map(|culprit| translation.encoding().state(&culprit));
        if culprit.is_none() && !rules.worlds.is_empty() {
            let events = self.evaluator.events(self.model);
            return symbolic_model(&self.checker_of_rules()?, diagrams, self.naming.clone(), events).map(Some);
        }
        if let Some((condition, state)) = self.model.worlds.as_ref().zip(culprit.as_ref()) {
            let context = Context::at(&self.model.rules, state, self.limits);
            context.call(condition, &[]).map_err(|error| error.in_state(state, None))?;
        }
        self.of_states(culprit.as_slice()).and_then(|worlds| self.checker(worlds))?;
        if diagrams.is_required() {
            Err(declined("a rule that fails where its result is not needed"))
        } else {
            Ok(None)
        }
    }

    fn actual_among(&self, all: PositionSet) -> Result<Realised> {
        let Some(actual) = self.evaluator.actual(self.model)? else { return Ok(Realised::Symbolic(all)) };
        match all.satisfying(&actual)? {
            Some(actual) if actual.count().is_zero() => Err(self.none_is_actual()),
            Some(actual) => Ok(Realised::Symbolic(actual)),
            None => self.pointed(all.checker().clone()).map(Realised::Listed),
        }
    }
}
