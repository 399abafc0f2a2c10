//! Random plays of games in which each move takes one choice off the list, and the end, once reached, would last.
//!
//! Such a play is a shuffle of the legal moves, cut where the game first ends. That point is found by halving, with a
//! handful of tests for the end rather than one after each move.

use cranelift_codegen::ir::{InstBuilder, Value};
use ludex_game::{Move, Random, Result};
use ludex_optimise::{Operator, Plan};
use rustc_hash::FxHashMap;

use super::actions::Chosen;
use super::emitter::{Emitter, Frame};
use crate::module::{Capture, Entry};

/// Takes a stage, some actions by their places in the language's order, their number, and where to write the stage
/// after them. Gives 0 if that is no end, and otherwise twice the winners, plus 1.
type Signature = unsafe extern "C" fn(*const u64, *const u64, u64, *mut u64) -> u64;

pub struct Shuffles {
    pub entry: Entry<Signature>,
    /// A *stage* is a state, and then what each growing flood has reached.
    stage_words: usize,
    actions: usize,
    /// The action of each move, or `None` if it has several.
    places: FxHashMap<Move, Option<u64>>,
}

fn growing_floods(plan: &Plan) -> impl Iterator<Item = (usize, usize)> {
    plan.words
        .floods
        .iter()
        .enumerate()
        .filter(|(_, flood)| flood.grows)
        .map(|(index, flood)| (index, flood.seeds.len()))
}

fn stage_words(plan: &Plan) -> usize {
    plan.state_words + growing_floods(plan).map(|(_, words)| words).sum::<usize>()
}

impl Shuffles {
    /// The plan must be one with [`Plan::is_placing`].
    pub fn new(plan: &Plan, capture: Capture) -> Result<Shuffles> {
        // SAFETY: a `Signature` takes four words and returns one.
        let entry = unsafe { super::compile(plan, "shuffled playouts", 4, capture, emit) }?;
        let mut places = FxHashMap::default();
        for (place, made) in plan.rows.iter().flatten() {
            let own = places.entry(*made).or_insert(Some(*place as u64));
            *own = own.filter(|own| *own == *place as u64);
        }
        Ok(Shuffles { entry, stage_words: stage_words(plan), actions: plan.most_steps(), places })
    }

    pub fn action(&self, made: Move) -> Option<u64> {
        *self.places.get(&made)?
    }

    /// Makes `count` plays from a position that is no end, given its legal actions. Replaces `results` with the
    /// winners of each, and gives their steps.
    pub fn run(&self, from: &[u64], legal: &[u64], count: usize, random: &mut Random, results: &mut Vec<u64>) -> u64 {
        assert!(legal.iter().all(|action| *action < self.actions as u64));
        let mut start = from.to_vec();
        start.resize(self.stage_words, 0);
        let (mut order, mut stage, mut probed, mut steps) = (legal.to_vec(), start.clone(), start.clone(), 0);
        results.clear();
        for _ in 0..count {
            // A stream of its own keeps later plays independent of how far this one was shuffled.
            let mut random = Random(random.word());
            order.copy_from_slice(legal);
            stage.copy_from_slice(&start);
            // The game goes on after `open` moves, and has ended after `ended`.
            let (mut open, mut ended, mut shuffled, mut verdict) = (0, legal.len(), 0, 0);
            while verdict == 0 || open + 1 < ended {
                let middle = (open + ended).div_ceil(2);
                for place in shuffled..middle {
                    order.swap(place, place + random.below(legal.len() - place));
                }
                shuffled = shuffled.max(middle);
                let moves = &order[open..middle];
                // SAFETY: both stages are as long as the code expects, and its tables have an entry for each action.
                match unsafe {
                    self.entry.pointer()(stage.as_ptr(), moves.as_ptr(), moves.len() as u64, probed.as_mut_ptr())
                } {
                    0 => {
                        std::mem::swap(&mut stage, &mut probed);
                        open = middle;
                    }
                    found => (ended, verdict) = (middle, found),
                }
            }
            steps += ended as u64;
            results.push(verdict >> 1);
        }
        steps
    }
}

fn emit(emitter: &mut Emitter, parameters: &[Value]) {
    let plan = emitter.plan;
    let stage = emitter.load(parameters[0], stage_words(plan));
    let stage = emitter.variables(&stage);
    let (state, mut rest) = stage.split_at(plan.state_words);
    for (index, words) in growing_floods(plan) {
        emitter.carried.insert(index, rest.split_off(..words).unwrap_or_default().to_vec());
    }
    let (cursor, left) = (emitter.variable(parameters[1]), emitter.variable(parameters[2]));
    // No rule of such a game fails.
    let (phases, never) = (emitter.blocks_by_phase(), emitter.block());
    let frame = |emitter: &mut Emitter| Frame::new(emitter.get(state));
    let mut at_hand = frame(emitter);
    emitter.dispatch(&mut at_hand, &phases, never);

    for (phase, block) in plan.phases.iter().zip(&phases) {
        let (judge, ends) = (emitter.block(), emitter.ends());
        emitter.builder.switch_to_block(*block);
        let moves_left = emitter.advance(left, -1);
        emitter.leave(moves_left, true, judge);
        let address = emitter.advance(cursor, 8);
        let (action, menu) = (emitter.load(address, 1)[0], &phase.menus[0]);
        let (row, one) = (emitter.look_up(&menu.row_of, action), emitter.constant(1));
        let (chosen, before) = (Chosen { bit: emitter.builder.ins().ishl(one, row), row }, frame(emitter));
        let after = emitter.apply(&before, menu, chosen, never);
        emitter.set(state, &after.state);
        emitter.jump(phase.next.map_or(never, |(next, _)| phases[next]));

        emitter.builder.switch_to_block(judge);
        let mut at_hand = frame(emitter);
        emitter.leave_if(&mut at_hand, phase.over, ends.by_rule);
        emitter.offers(at_hand, phase, ends.stuck, never, |emitter, _| {
            let (reached, goes_on) = (emitter.get(&stage), emitter.constant(0));
            emitter.store(parameters[3], &reached);
            emitter.builder.ins().return_(&[goes_on]);
        });
        let winners = emitter.winners(phase, ends, never, |emitter| frame(emitter));
        let doubled = emitter.shift(winners, -1);
        let verdict = emitter.with_constant(Operator::Or, doubled, 1);
        emitter.builder.ins().return_(&[verdict]);
    }

    emitter.builder.switch_to_block(never);
    let drawn = emitter.constant(1);
    emitter.builder.ins().return_(&[drawn]);
}
