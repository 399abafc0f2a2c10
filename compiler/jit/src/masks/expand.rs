//! The loop that summarises a batch of states, and lists their legal actions or successors.

use cranelift_codegen::ir::{Block, InstBuilder, Value};
use cranelift_frontend::Variable;
use ludex_game::{Result, Scoring, StepSummary};
use ludex_optimise::{Operator, Plan};

use super::actions::ChosenAction;
use super::emitter::{MaskEmitter, StateValues};
use super::positions::LegalActions;
use crate::module::{Capture, Entry};

/// What is written for each step.
#[derive(Clone, Copy)]
pub struct Outputs {
    pub rows: bool,
    pub successors: bool,
}

/// Takes the states, their number, and where to write summaries, successors and rows. Gives how many states it did.
type Signature = unsafe extern "C" fn(*const u64, u64, *mut StepSummary, *mut u64, *mut u64) -> u64;

pub struct Expander {
    pub entry: Entry<Signature>,
    outputs: Outputs,
    words: usize,
    most_steps: usize,
}

/// Room is made for the most steps that there could be, so a batch is cut to need no more than this many words.
const ROOM: usize = 1 << 14;

impl Expander {
    pub fn new(plan: &Plan, outputs: Outputs, scoring: Scoring, capture: Capture) -> Result<Expander> {
        let emit = |emitter: &mut MaskEmitter, parameters: &[Value]| emit(emitter, parameters, outputs, scoring);
        // SAFETY: a `Signature` takes five words and returns one.
        let entry = unsafe { super::compile(plan, "expand", 5, capture, emit) }?;
        Ok(Expander { entry, outputs, words: plan.state_words, most_steps: plan.most_steps() })
    }

    /// Expands some of the first states, and says how many. That is 0 if a rule may fail at the very first.
    pub fn run(
        &self,
        states: &[u64],
        summaries: &mut Vec<StepSummary>,
        successors: &mut Vec<u64>,
        rows: &mut Vec<u64>,
    ) -> usize {
        let count = (states.len() / self.words).min(1 + ROOM / (1 + self.most_steps * self.words));
        let (row_words, successor_words) =
            (usize::from(self.outputs.rows), usize::from(self.outputs.successors) * self.words);
        summaries.reserve(count);
        successors.reserve(count * self.most_steps * successor_words);
        rows.reserve(count * self.most_steps * row_words);
        let first = summaries.len();
        // SAFETY: the code reads `count` states, and writes a summary for each that it does, with that summary's
        // number of the wanted items. No position has more than `most_steps`, for which there is room.
        unsafe {
            let spare_successors = successors.as_mut_ptr().add(successors.len());
            let spare_rows = rows.as_mut_ptr().add(rows.len());
            let done = self.entry.call(|function| {
                function(states.as_ptr(), count as u64, summaries.as_mut_ptr().add(first), spare_successors, spare_rows)
            });
            summaries.set_len(first + done as usize);
            let steps: usize = summaries[first..].iter().map(|summary| summary.steps as usize).sum();
            successors.set_len(successors.len() + steps * successor_words);
            rows.set_len(rows.len() + steps * row_words);
            done as usize
        }
    }
}

fn emit(emitter: &mut MaskEmitter, parameters: &[Value], outputs: Outputs, scoring: Scoring) {
    let [successors, rows] = [3, 4].map(|index| emitter.variable(parameters[index]));
    emit_survey(emitter, parameters, scoring, |emitter, Visit { legal, chosen, leave, .. }| {
        if outputs.rows {
            let row = emitter.with_constant(Operator::Add, chosen.row, legal.group.first_row as u64);
            emitter.append(rows, &[row]);
        }
        if outputs.successors {
            let successor = emitter.apply(&legal.frame, legal.group, chosen, leave);
            emitter.append(successors, &successor.state);
        }
    });
}

/// One legal action of one state.
pub struct Visit<'v, 'a> {
    /// How many states come before this one.
    pub index: Value,
    pub legal: &'v LegalActions<'a>,
    pub chosen: ChosenAction,
    /// Ends the loop, with this state not done.
    pub leave: Block,
}

/// Emits a function whose first parameters are the states, their number, and where to write their summaries. It runs
/// the code of `visit` for each legal action, and gives how many states it did.
pub fn emit_survey<'a>(
    emitter: &mut MaskEmitter<'a, '_>,
    parameters: &[Value],
    scoring: Scoring,
    mut visit: impl FnMut(&mut MaskEmitter<'a, '_>, Visit<'_, 'a>),
) {
    let plan = emitter.plan;
    let summaries = emitter.variable(parameters[2]);
    let states = StateLoop::open(emitter, parameters);
    let StateLoop { index, ref start, finish_state, leave, .. } = states;
    emitter.in_each_variant(start.clone(), leave, |emitter, player, mut frame| {
        let variant = &plan.variants[player];
        let ends = emitter.ends();
        emitter.jump_if(&mut frame, variant.over_fault, leave);
        emitter.jump_if(&mut frame, variant.over, ends.by_rule);
        emitter.with_legal_actions(frame, variant, ends.stuck, leave, |emitter, legal| {
            let steps = emitter.count_ones(&legal.masks);
            let steps = emitter.with_constant(Operator::Or, steps, u64::from(legal.group.is_chance) << 32);
            let players = emitter.constant(u64::from(!legal.group.is_chance) << player);
            emitter.append(summaries, &[steps, players]);
            emitter.for_each_action(&legal.masks, |emitter, chosen, next| {
                visit(emitter, Visit { index, legal: &legal, chosen, leave });
                emitter.jump(next);
            });
            emitter.jump(finish_state);
        });
        let winners = emitter.winners(variant, ends, leave, |_| start.clone());
        let zero = emitter.constant(0);
        emitter.append(summaries, &[zero, if scoring == Scoring::Winners { winners } else { zero }]);
        emitter.jump(finish_state);
    });
    states.close(emitter);
}

/// A function whose first parameters are some states and their number, and which gives how many of them it did.
pub struct StateLoop {
    /// How many states come before the present one, where that lies, and its words.
    pub index: Value,
    pub address: Value,
    pub start: StateValues,
    /// Goes on to the next state.
    pub finish_state: Block,
    /// Returns, with the present state not done.
    pub leave: Block,
    next_state: Block,
    done: Variable,
}

impl StateLoop {
    /// What is emitted next runs for each state, and must jump to `finish_state` or `leave`.
    pub fn open(emitter: &mut MaskEmitter, parameters: &[Value]) -> StateLoop {
        let (states, done) = (emitter.variable(parameters[0]), emitter.zeros(1)[0]);
        let (next_state, finish_state, leave) = (emitter.block(), emitter.block(), emitter.block());
        emitter.enter(next_state);
        let index = emitter.builder.use_var(done);
        let left = emitter.binary(Operator::Xor, index, parameters[1]);
        emitter.branch(left, true, leave);
        let address = emitter.advance(states, 8 * emitter.plan.state_words as i64);
        let start = StateValues::new(emitter.load(address, emitter.plan.state_words));
        StateLoop { index, address, start, finish_state, leave, next_state, done }
    }

    pub fn close(self, emitter: &mut MaskEmitter) {
        emitter.builder.switch_to_block(self.finish_state);
        emitter.advance(self.done, 1);
        emitter.jump(self.next_state);

        emitter.builder.switch_to_block(self.leave);
        let done = emitter.builder.use_var(self.done);
        emitter.builder.ins().return_(&[done]);
    }
}
