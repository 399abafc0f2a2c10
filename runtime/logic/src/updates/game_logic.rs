//! Judges a modality whose program repeats both an update and a `dual`, as the sabotage game does.
//!
//! Such a program is a game that goes from model to model, so it is played out. Whoever decides when a repetition stops
//! gains nothing by coming back to the same position of the same model, and loses there.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use ludex_diagnostic::Diagnostic;
use ludex_game::Result;
use ludex_game::formula::{Program, ProgramKind};
use rustc_hash::FxHashMap;

use super::cutting::Cuts;
use super::running::destinations;
use crate::ModelChecker;
use crate::programs::steps::decide_junction;

/// How many rounds of repetitions one play may have.
const MAX_ROUNDS: usize = 200;

/// Whether what comes after a program holds at a position of a model, after so many rounds.
type After<'a> = dyn Fn(&ModelChecker, &[u64], usize) -> Result<bool> + 'a;

/// `<program> after` if `existential`, and otherwise `[program] after`.
pub(crate) fn forces(
    program: &Program,
    existential: bool,
    after: &After,
    (checker, at, rounds): (&ModelChecker, &[u64], usize),
) -> Result<bool> {
    let here = (checker, at, rounds);
    match program.kind() {
        ProgramKind::Dual(inner) => forces(inner, !existential, after, here),
        ProgramKind::Weighted(inner, _) if program.has_dual() => forces(inner, existential, after, here),
        ProgramKind::Choice(parts) if program.has_dual() => {
            decide_junction(existential, parts.iter().map(|part| forces(part, existential, after, here)))
        }
        ProgramKind::Sequence(parts) if program.has_dual() => in_sequence(parts, existential, after, here),
        ProgramKind::Star(body) if program.has_dual() => {
            Repetition { body, existential, after, visits: RefCell::default(), returns: Cell::new(0) }.holds(here)
        }
        _ => {
            let reached = destinations(checker, program, at)?;
            decide_junction(existential, reached.iter().map(|(checker, at)| after(checker, at, rounds)))
        }
    }
}

fn in_sequence(
    parts: &[Program],
    existential: bool,
    after: &After,
    (checker, at, rounds): (&ModelChecker, &[u64], usize),
) -> Result<bool> {
    let Some((first, rest)) = parts.split_first() else { return after(checker, at, rounds) };
    let then =
        |checker: &ModelChecker, at: &[u64], rounds| in_sequence(rest, existential, after, (checker, at, rounds));
    forces(first, existential, &then, (checker, at, rounds))
}

/// A position, and what has been cut from its model, which tells most models apart.
type Place = (Vec<u64>, Arc<Cuts>);

/// The models in which a position has been met, each with the answer unless that is still being worked out.
type Visits = Vec<(ModelChecker, Option<bool>)>;

struct Repetition<'a> {
    body: &'a Program,
    existential: bool,
    after: &'a After<'a>,
    visits: RefCell<FxHashMap<Place, Visits>>,
    /// How often play has come back to a position that is still being worked out.
    returns: Cell<u64>,
}

impl Repetition<'_> {
    fn holds(&self, (checker, at, rounds): (&ModelChecker, &[u64], usize)) -> Result<bool> {
        checker.limits().check()?;
        let key = (at.to_vec(), checker.extras().cuts.clone());
        let is_same = |(model, _): &(ModelChecker, _)| model.is_same_model(checker);
        if let Some((_, known)) = self.visits.borrow().get(&key).and_then(|visits| visits.iter().find(|it| is_same(it)))
        {
            self.returns.set(self.returns.get() + u64::from(known.is_none()));
            return Ok(known.unwrap_or(!self.existential));
        }
        if rounds == MAX_ROUNDS {
            let message = format!("`dual` and an update are repeated for more than the limit of {MAX_ROUNDS} rounds");
            return Err(Diagnostic::limit(message).into());
        }
        self.visits.borrow_mut().entry(key.clone()).or_default().push((checker.clone(), None));
        let returns = self.returns.get();
        let again = |checker: &ModelChecker, at: &[u64], rounds| self.holds((checker, at, rounds));
        let go_on = std::iter::once_with(|| forces(self.body, self.existential, &again, (checker, at, rounds + 1)));
        let truth = decide_junction(self.existential, [(self.after)(checker, at, rounds)].into_iter().chain(go_on));
        // A loss that rests on coming back holds only for the play that led here.
        let lasting = truth.as_ref().ok().filter(|truth| **truth == self.existential || self.returns.get() == returns);
        let mut all = self.visits.borrow_mut();
        let visits = all.entry(key).or_default();
        visits.retain(|visit| !is_same(visit));
        visits.extend(lasting.map(|truth| (checker.clone(), Some(*truth))));
        truth
    }
}
