//! The loops that step many plays side by side: one marks the legal actions of each state, and one makes a given step
//! in each.

use std::sync::Arc;

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Value};
use ludex_game::{BulkSteps, Limits, Move, Offer, Scoring, StepSummary};
use ludex_ir::Rules;
use ludex_optimise::{Operator, Plan};
use rustc_hash::FxHashMap;

use super::MaskedGame;
use super::emitter::MaskEmitter;
use super::expand::{StateLoop, Visit, emit_survey};
use crate::module::{Capture, Entry};

/// An action's offer is its place in [`Plan::rows`] plus this.
const FIRST_ROW: u64 = 2;

/// Takes the states, their number, and where to write summaries and offers. Gives how many states it did.
type Survey = unsafe extern "C" fn(*const u64, u64, *mut StepSummary, *mut Offer) -> u64;
/// Takes the states, their number, and the offer of each one's step. Gives how many states it did.
type Apply = unsafe extern "C" fn(*mut u64, u64, *const Offer) -> u64;

struct Stepper {
    survey: Entry<Survey>,
    apply: Entry<Apply>,
    words: usize,
    actions: usize,
}

/// Loops over many plays, if the rules compile to masks. `actions` has every move that a player may come to make.
pub fn bulk_steps(rules: Arc<Rules>, actions: &[Move], limits: Limits) -> Option<Box<dyn BulkSteps>> {
    let scoring = rules.scoring();
    let game = MaskedGame::new(rules, limits).ok()?;
    let plan = game.plan().filter(|plan| Offer::try_from(plan.rows.len() as u64 + FIRST_ROW).is_ok())?;
    let marks = |emitter: &mut MaskEmitter, parameters: &[Value]| emit_offers(emitter, parameters, actions, scoring);
    // SAFETY: a `Survey` takes four words and returns one.
    let survey = unsafe { super::compile(plan, "offers", 4, Capture::default(), marks) }.ok()?;
    // SAFETY: an `Apply` takes three words and returns one.
    let apply = unsafe { super::compile(plan, "steps", 3, Capture::default(), emit_steps) }.ok()?;
    Some(Box::new(Stepper { survey, apply, words: plan.state_words, actions: actions.len() }))
}

impl BulkSteps for Stepper {
    fn survey(&self, states: &[u64], summaries: &mut [StepSummary], offers: &mut [Offer]) -> usize {
        let count = summaries.len().min(states.len() / self.words).min(offers.len() / self.actions) as u64;
        let (summaries, offers) = (summaries.as_mut_ptr(), offers.as_mut_ptr());
        // SAFETY: the code reads so many states, and for each it writes one summary, and offers within one row.
        unsafe { self.survey.call(|function| function(states.as_ptr(), count, summaries, offers)) as usize }
    }

    fn apply(&self, states: &mut [u64], offers: &[Offer]) -> usize {
        let count = offers.len().min(states.len() / self.words) as u64;
        // SAFETY: the code reads so many offers, and reads and writes so many states. It indexes a group's tables only
        // with a row that lies in the group.
        unsafe { self.apply.call(|function| function(states.as_mut_ptr(), count, offers.as_ptr())) as usize }
    }
}

fn emit_offers(emitter: &mut MaskEmitter, parameters: &[Value], actions: &[Move], scoring: Scoring) {
    let offsets: FxHashMap<Move, u64> = actions.iter().copied().zip((0..).step_by(size_of::<Offer>())).collect();
    // A row without an action is never legal for a player.
    let offset = |row: &Option<(usize, Move)>| row.and_then(|(_, made)| offsets.get(&made).copied()).unwrap_or(0);
    let table = emitter.linker.table(emitter.plan.rows.iter().map(offset).collect()) as u64;
    emit_survey(emitter, parameters, scoring, |emitter, Visit { index, legal, chosen, .. }| {
        if legal.group.is_chance {
            return;
        }
        let first_row = legal.group.first_row as u64;
        let place = emitter.shift(chosen.row, -3);
        let place = emitter.with_constant(Operator::Add, place, table + 8 * first_row);
        let offset = emitter.load(place, 1)[0];
        let own = emitter.with_constant(Operator::Multiply, index, (actions.len() * size_of::<Offer>()) as u64);
        let address = emitter.join(Operator::Add, [parameters[3], own, offset]);
        let offer = emitter.with_constant(Operator::Add, chosen.row, first_row + FIRST_ROW);
        emitter.builder.ins().istore16(MemFlagsData::trusted(), offer, address, 0);
    });
}

fn emit_steps(emitter: &mut MaskEmitter, parameters: &[Value]) {
    let plan: &Plan = emitter.plan;
    let offers = emitter.variable(parameters[2]);
    let states = StateLoop::open(emitter, parameters);
    let offer = emitter.advance(offers, size_of::<Offer>() as i64);
    let offer = emitter.builder.ins().uload16(I64, MemFlagsData::trusted(), offer, 0);
    let groups = plan.variants.iter().flat_map(|variant| &variant.groups);
    for group in groups.filter(|group| !group.masks.is_empty()) {
        let own_row = emitter.with_constant(Operator::Subtract, offer, group.first_row as u64 + FIRST_ROW);
        let mask = emitter.shift(own_row, 6);
        let is_in_group = emitter.with_constant(Operator::Less, mask, group.masks.len() as u64);
        let otherwise = emitter.block();
        emitter.branch(is_in_group, true, otherwise);
        let one = emitter.constant(1);
        let bit = emitter.builder.ins().ishl(one, own_row);
        let first_row = emitter.shift(mask, -6);
        let chosen = emitter.chosen(bit, bit, first_row);
        let after = emitter.apply(&states.start, group, chosen, states.leave);
        emitter.store(states.address, &after.state);
        emitter.jump(states.finish_state);
        emitter.builder.switch_to_block(otherwise);
    }
    emitter.jump(states.leave);
    states.close(emitter);
}
