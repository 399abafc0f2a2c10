//! Evaluates `repetitions`, and records a position for it.

use ludex_diagnostic::{Diagnostic, Span};
use ludex_game::{Actor, Result};

use super::Evaluation;
use super::legality::unless_fault;
use crate::{Callee, RecordedTerm};

impl Evaluation<'_> {
    pub(super) fn repetitions(&mut self, argument: &Callee, span: Span) -> Result<u32> {
        let kept = self.rules().repetitions.as_deref();
        let Some((repetitions, term)) = kept.and_then(|kept| Some((kept, &kept.terms[kept.find(argument)?]))) else {
            let error = Diagnostic::error(format!("`{}` keeps no count of these values", self.rules().name)).at(span);
            return Err(error.note("a query can use `repetitions(e)` only if a rule does, with the same `e`").into());
        };
        if self.unknown.is_some() {
            // A key takes variables straight from the state, and would not notice that one is unknown.
            self.call(argument.function(), &[])?;
        }
        let key = self.key(term)?;
        let is_as_before = self.is_in_step && self.key_before_step(term)?.is_some_and(|before| before == key);
        Ok(repetitions.count(&self.state, &key).saturating_add(is_as_before.into()))
    }

    /// Adds the position before the step to the record of its successor.
    pub(super) fn record_position(&self, next: &mut [u64]) -> Result<()> {
        let Some(repetitions) = &self.rules().repetitions else { return Ok(()) };
        let keys = repetitions.terms.iter().map(|term| self.key_before_step(term)).collect::<Result<Vec<_>>>()?;
        repetitions.pass_on(&self.state, keys.iter().flatten().map(Vec::as_slice), next)
    }

    fn key(&mut self, term: &RecordedTerm) -> Result<Vec<u64>> {
        let mut key = Vec::new();
        term.start_key(&self.state, &mut key);
        for part in &term.computed {
            // A position has one `mover` or none, whoever of several players is acting.
            self.acting_as(Actor::Chance, |evaluation| evaluation.call(part, &[]))?.spell(&part.body.ty, &mut key);
        }
        Ok(key)
    }

    /// `None` if the term has no value there, so that the position repeats nothing.
    fn key_before_step(&self, term: &RecordedTerm) -> Result<Option<Vec<u64>>> {
        unless_fault(Evaluation::new(self.context).key(term))
    }
}
