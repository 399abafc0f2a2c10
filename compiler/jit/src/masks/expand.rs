//! The loop that outlines a batch of states, and lists their legal actions or successors.

use cranelift_codegen::ir::{InstBuilder, Value};
use ludex_game::{Outline, Result, Scoring};
use ludex_optimise::{Operator, Plan};

use super::emitter::{Emitter, Frame};
use crate::module::{Capture, Entry};

/// What is written for each step.
#[derive(Clone, Copy)]
pub struct Wanted {
    pub rows: bool,
    pub successors: bool,
}

/// Takes the states, their number, and where to write outlines, successors and rows. Gives how many states it did.
type Signature = unsafe extern "C" fn(*const u64, u64, *mut Outline, *mut u64, *mut u64) -> u64;

pub struct Expander {
    pub entry: Entry<Signature>,
    wanted: Wanted,
    words: usize,
    most_steps: usize,
}

/// Room is made for the most steps that there could be, so a batch is cut to need no more than this many words.
const ROOM: usize = 1 << 14;

impl Expander {
    pub fn new(plan: &Plan, wanted: Wanted, scoring: Scoring, capture: Capture) -> Result<Expander> {
        let emit = |emitter: &mut Emitter, parameters: &[Value]| emit(emitter, parameters, wanted, scoring);
        // SAFETY: a `Signature` takes five words and returns one.
        let entry = unsafe { super::compile(plan, "expand", 5, capture, emit) }?;
        Ok(Expander { entry, wanted, words: plan.state_words, most_steps: plan.most_steps() })
    }

    /// Does some of the states from the front, and says how many. None are done if a rule may fail at the first.
    pub fn run(
        &self,
        states: &[u64],
        outlines: &mut Vec<Outline>,
        successors: &mut Vec<u64>,
        rows: &mut Vec<u64>,
    ) -> usize {
        let count = (states.len() / self.words).min(1 + ROOM / (1 + self.most_steps * self.words));
        let (row_words, successor_words) =
            (usize::from(self.wanted.rows), usize::from(self.wanted.successors) * self.words);
        outlines.reserve(count);
        successors.reserve(count * self.most_steps * successor_words);
        rows.reserve(count * self.most_steps * row_words);
        let first = outlines.len();
        // SAFETY: the code reads `count` states, and writes an outline for each that it does, with that outline's
        // number of the wanted items. No position has more than `most_steps`, for which there is room.
        unsafe {
            let (spare_successors, spare_rows) =
                (successors.as_mut_ptr().add(successors.len()), rows.as_mut_ptr().add(rows.len()));
            let done = self.entry.pointer()(
                states.as_ptr(),
                count as u64,
                outlines.as_mut_ptr().add(first),
                spare_successors,
                spare_rows,
            );
            outlines.set_len(first + done as usize);
            let steps: usize = outlines[first..].iter().map(|outline| outline.steps as usize).sum();
            successors.set_len(successors.len() + steps * successor_words);
            rows.set_len(rows.len() + steps * row_words);
            done as usize
        }
    }
}

fn emit(emitter: &mut Emitter, parameters: &[Value], wanted: Wanted, scoring: Scoring) {
    let plan = emitter.plan;
    let [states, outlines, successors, rows] = [0, 2, 3, 4].map(|place| emitter.variable(parameters[place]));
    let done = emitter.zeros(1)[0];
    let (next_state, finish_state, leave) = (emitter.block(), emitter.block(), emitter.block());

    emitter.enter(next_state);
    let so_far = emitter.builder.use_var(done);
    let left = emitter.binary(Operator::Xor, so_far, parameters[1]);
    emitter.leave(left, true, leave);
    let address = emitter.advance(states, 8 * plan.state_words as i64);
    let start = Frame::new(emitter.load(address, plan.state_words));
    emitter.in_each_phase(start.clone(), leave, |emitter, player, mut frame| {
        let (phase, ends) = (&plan.phases[player], emitter.ends());
        emitter.leave_if(&mut frame, phase.over_fault, leave);
        emitter.leave_if(&mut frame, phase.over, ends.by_rule);
        emitter.offers(frame, phase, ends.stuck, leave, |emitter, offer| {
            let steps = emitter.count_ones(&offer.masks);
            let steps = emitter.with_constant(Operator::Or, steps, u64::from(offer.menu.is_chance) << 32);
            let players = emitter.constant(u64::from(!offer.menu.is_chance) << player);
            emitter.append(outlines, &[steps, players]);
            emitter.for_each_action(&offer.masks, |emitter, chosen, next| {
                if wanted.rows {
                    let row = emitter.with_constant(Operator::Add, chosen.row, offer.menu.first_row as u64);
                    emitter.append(rows, &[row]);
                }
                if wanted.successors {
                    let successor = emitter.apply(&offer.frame, offer.menu, chosen, leave);
                    emitter.append(successors, &successor.state);
                }
                emitter.jump(next);
            });
            emitter.jump(finish_state);
        });
        let winners = emitter.winners(phase, ends, leave, |_| start.clone());
        let zero = emitter.constant(0);
        emitter.append(outlines, &[zero, if scoring == Scoring::Winners { winners } else { zero }]);
        emitter.jump(finish_state);
    });

    emitter.builder.switch_to_block(finish_state);
    emitter.advance(done, 1);
    emitter.jump(next_state);

    emitter.builder.switch_to_block(leave);
    let done = emitter.builder.use_var(done);
    emitter.builder.ins().return_(&[done]);
}
