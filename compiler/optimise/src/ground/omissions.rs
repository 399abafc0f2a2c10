//! Leaves a term that cannot be unrolled to general code, as long as plays seldom reach it.

use ludex_diagnostic::Span;
use ludex_game::{Game, Move, Random, Turn, choose_step};

use super::{ActionList, named};
use crate::Refusal;
use crate::circuit::{Bit, Circuit, in_state};
use crate::symbolic::Evaluated;

const MAX_OMISSIONS: usize = 8;
/// The most work on attempts that failed which does not count against the budget.
const MAX_REFUND: usize = 2_000_000;
/// How many steps of random plays are tried, and at how many of those general code may be needed.
const SAMPLE: usize = 96;
const MAX_HANDED_OVER: usize = SAMPLE / 8;

/// A term that is left to general code.
#[derive(Clone, Debug)]
pub struct Omission {
    pub term: Span,
    pub cause: Refusal,
}

pub struct Omitter<'a> {
    game: &'a dyn Game,
    pub omissions: Vec<Omission>,
    refund_left: usize,
    random: Random,
    /// The positions that were tried, each with the move made there, and whether it needs general code.
    sample: Vec<(Vec<u64>, Move, bool)>,
}

impl<'a> Omitter<'a> {
    pub fn new(game: &'a dyn Game) -> Omitter<'a> {
        Omitter { game, omissions: Vec::new(), refund_left: MAX_REFUND, random: Random(0), sample: Vec::new() }
    }

    /// The work on failed attempts that has been forgiven.
    pub fn refunded(&self) -> usize {
        MAX_REFUND - self.refund_left
    }

    /// Unrolls a rule, and tries again without the term at fault while it is refused. If no term is to blame, that is
    /// `last_resort`.
    pub fn unroll<T>(
        &mut self,
        circuit: &mut Circuit,
        (rule, last_resort): (&str, Option<Span>),
        mut attempt: impl FnMut(&mut Circuit) -> Evaluated<T>,
    ) -> Result<T, Refusal> {
        loop {
            let before = circuit.work;
            circuit.unrolling.begin_rule();
            let cause = match named(rule, attempt(circuit)) {
                Ok(unrolled) => return Ok(unrolled),
                Err(cause) => cause,
            };
            let spent = circuit.work - before;
            let culprit = circuit.unrolling.culprit(cause.is_over_budget().then_some(spent)).or(last_resort);
            let may_go_on = !circuit.overflowed && self.omissions.len() < MAX_OMISSIONS && spent <= self.refund_left;
            let Some(term) = culprit.filter(|term| may_go_on && !circuit.unrolling.left_out.contains(term)) else {
                return Err(cause);
            };
            self.refund_left -= spent;
            circuit.unrolling.deadline += spent;
            circuit.unrolling.left_out.push(term);
            self.omissions.push(Omission { term, cause });
        }
    }

    /// Refuses the game if these faults, with those before, hand so many steps to general code that loops would be
    /// quicker. `when` says whose turn they belong to.
    pub fn check(&mut self, circuit: &mut Circuit, when: Bit, list: &ActionList) -> Result<(), Refusal> {
        let Some(cause) = self.omissions.last().map(|omission| omission.cause.clone()) else { return Ok(()) };
        let mut handed_over = 0;
        for index in 0..SAMPLE {
            if index == self.sample.len() {
                self.extend_sample().ok_or_else(|| cause.clone())?;
            }
            let (state, made, is_handed_over) = &mut self.sample[index];
            let mut here = in_state(state, false);
            let mut holds = |bit: Bit| here.bit(circuit, bit) == Bit::TRUE;
            if holds(when) {
                *is_handed_over |= list.faults.iter().any(|fault| holds(*fault));
                *is_handed_over |= list.actions.iter().filter(|action| action.made == *made).any(|action| {
                    let later = action.epilogue.as_ref().map_or(Bit::FALSE, |epilogue| epilogue.fault);
                    // An epilogue reads the state a little later, but this is only an estimate.
                    holds(action.guard) && (holds(action.fault) || holds(later))
                });
            }
            handed_over += usize::from(*is_handed_over);
            // A bad start is enough, so that most games are refused after a few steps.
            if handed_over > MAX_HANDED_OVER.min(2 + index / 6) {
                return Err(cause);
            }
        }
        Ok(())
    }

    /// Makes one more step of a random play. `None` if a rule fails, or the game has no step.
    fn extend_sample(&mut self) -> Option<()> {
        let mut state = self.game.start().to_vec();
        if let Some((before, made, _)) = self.sample.last() {
            self.game.apply(before, &[*made], &mut state).ok()?;
        }
        let mut turn = self.game.turn(&state).ok()?;
        if turn == Turn::End {
            state = self.game.start().to_vec();
            turn = self.game.turn(&state).ok()?;
        }
        let mut step = Vec::new();
        choose_step(self.game, &state, turn, &mut self.random, &mut step).ok()?;
        self.sample.push((state, *step.first()?, false));
        Some(())
    }
}
