//! The loop that makes one given step in each of many states.

use std::sync::Arc;

use cranelift_codegen::ir::{InstBuilder, Value};
use ludex_game::{BulkSteps, Limits, Move, StepSummary};
use ludex_ir::Rules;
use ludex_optimise::{Operator, Plan};

use super::MaskedGame;
use super::emitter::{MaskEmitter, StateValues};
use super::expand::{Expander, Outputs};
use crate::module::{Capture, Entry};

/// Takes the states, the row of each one's step, and their number. Gives how many states it did.
type Signature = unsafe extern "C" fn(*mut u64, *const u64, u64) -> u64;

/// It knows a step by its place in [`Plan::rows`].
struct Stepper {
    surveyor: Expander,
    entry: Entry<Signature>,
    words: usize,
    rows: Vec<Option<Move>>,
}

/// Loops over many plays, if the rules compile to masks.
pub fn bulk_steps(rules: Arc<Rules>, limits: Limits) -> Option<Box<dyn BulkSteps>> {
    let scoring = rules.scoring();
    let game = MaskedGame::new(rules, limits).ok()?;
    let plan = game.plan()?;
    let surveyor = Expander::new(plan, Outputs { rows: true, successors: false }, scoring, Capture::default()).ok()?;
    // SAFETY: a `Signature` takes three words and returns one.
    let entry = unsafe { super::compile(plan, "steps", 3, Capture::default(), emit) }.ok()?;
    let rows = plan.rows.iter().map(|row| row.map(|(_, made)| made)).collect();
    Some(Box::new(Stepper { surveyor, entry, words: plan.state_words, rows }))
}

impl BulkSteps for Stepper {
    fn rows(&self) -> &[Option<Move>] {
        &self.rows
    }

    fn survey(&self, states: &[u64], summaries: &mut Vec<StepSummary>, rows: &mut Vec<u64>) -> usize {
        self.surveyor.run(states, summaries, &mut Vec::new(), rows)
    }

    fn apply(&self, states: &mut [u64], rows: &[u64]) -> usize {
        let count = rows.len().min(states.len() / self.words) as u64;
        // SAFETY: the code reads so many rows, and reads and writes so many states. It indexes a group's tables only
        // with a row that lies in the group.
        unsafe { self.entry.call(|function| function(states.as_mut_ptr(), rows.as_ptr(), count)) as usize }
    }
}

fn emit(emitter: &mut MaskEmitter, parameters: &[Value]) {
    let plan: &Plan = emitter.plan;
    let [states, rows] = [0, 1].map(|index| emitter.variable(parameters[index]));
    let done = emitter.zeros(1)[0];
    let (next_state, leave) = (emitter.block(), emitter.block());

    emitter.enter(next_state);
    let so_far = emitter.builder.use_var(done);
    let left = emitter.binary(Operator::Xor, so_far, parameters[2]);
    emitter.branch(left, true, leave);
    let (address, row) = (emitter.advance(states, 8 * plan.state_words as i64), emitter.advance(rows, 8));
    let (frame, row) = (StateValues::new(emitter.load(address, plan.state_words)), emitter.load(row, 1)[0]);
    let groups = plan.variants.iter().flat_map(|variant| &variant.groups);
    for group in groups.filter(|group| !group.masks.is_empty()) {
        let own_row = emitter.with_constant(Operator::Subtract, row, group.first_row as u64);
        let mask = emitter.shift(own_row, 6);
        let is_in_group = emitter.with_constant(Operator::Less, mask, group.masks.len() as u64);
        let otherwise = emitter.block();
        emitter.branch(is_in_group, true, otherwise);
        let one = emitter.constant(1);
        let bit = emitter.builder.ins().ishl(one, own_row);
        let first_row = emitter.shift(mask, -6);
        let chosen = emitter.chosen(bit, bit, first_row);
        let after = emitter.apply(&frame, group, chosen, leave);
        emitter.store(address, &after.state);
        emitter.advance(done, 1);
        emitter.jump(next_state);
        emitter.builder.switch_to_block(otherwise);
    }
    emitter.enter(leave);
    let done = emitter.builder.use_var(done);
    emitter.builder.ins().return_(&[done]);
}
