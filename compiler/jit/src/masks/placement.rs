//! Playouts of placement games, such as Hex: each move removes only itself from the legal moves, and a game that has
//! ended would stay ended if play went on.
//!
//! Such a play is a shuffle of the legal moves, cut where the game first ends. That point is found by bisection, with a
//! handful of tests for the end rather than one after each move.

use cranelift_codegen::ir::{InstBuilder, Value};
use ludex_game::{Move, Random, Result};
use ludex_optimise::{Operator, Plan};
use rustc_hash::FxHashMap;

use super::actions::ChosenAction;
use super::emitter::{MaskEmitter, StateValues};
use crate::module::{Capture, Entry};

/// Takes a snapshot, some actions by their ranks in the language's order, their number, and where to write the snapshot
/// after them. Gives 0 if play goes on there, and otherwise `2 * winners + 1`.
type Signature = unsafe extern "C" fn(*const u64, *const u64, u64, *mut u64) -> u64;

pub struct ShuffledPlayouts {
    pub entry: Entry<Signature>,
    /// A *snapshot* is a state, followed by what each growing flood has reached.
    snapshot_words: usize,
    actions: usize,
    /// The action of each move, or `None` if it has several.
    ranks: FxHashMap<Move, Option<u64>>,
}

fn growing_floods(plan: &Plan) -> impl Iterator<Item = (usize, usize)> {
    plan.words
        .floods
        .iter()
        .enumerate()
        .filter(|(_, flood)| flood.grows)
        .map(|(index, flood)| (index, flood.seeds.len()))
}

fn snapshot_words(plan: &Plan) -> usize {
    plan.state_words + growing_floods(plan).map(|(_, words)| words).sum::<usize>()
}

impl ShuffledPlayouts {
    /// The plan must be one with [`Plan::is_placement`].
    pub fn new(plan: &Plan, capture: Capture) -> Result<ShuffledPlayouts> {
        // SAFETY: a `Signature` takes four words and returns one.
        let entry = unsafe { super::compile(plan, "shuffled playouts", 4, capture, emit) }?;
        let mut ranks = FxHashMap::default();
        for (rank, made) in plan.rows.iter().flatten() {
            let own = ranks.entry(*made).or_insert(Some(*rank as u64));
            *own = own.filter(|own| *own == *rank as u64);
        }
        Ok(ShuffledPlayouts { entry, snapshot_words: snapshot_words(plan), actions: plan.most_steps(), ranks })
    }

    pub fn action(&self, made: Move) -> Option<u64> {
        *self.ranks.get(&made)?
    }

    /// The winners at a state, if the game has ended there.
    pub fn winners_at(&self, state: &[u64]) -> Option<u64> {
        let mut snapshot = state.to_vec();
        snapshot.resize(self.snapshot_words, 0);
        let verdict = self.probe(&snapshot, &[], &mut snapshot.clone());
        (verdict != 0).then_some(verdict >> 1)
    }

    /// Calls the code. The caller must have checked the actions.
    fn probe(&self, snapshot: &[u64], actions: &[u64], after: &mut [u64]) -> u64 {
        assert_eq!([snapshot.len(), after.len()], [self.snapshot_words; 2]);
        // SAFETY: both snapshots are as long as the code expects, and its tables have an entry for each action.
        unsafe {
            self.entry.call(|function| {
                function(snapshot.as_ptr(), actions.as_ptr(), actions.len() as u64, after.as_mut_ptr())
            })
        }
    }

    /// Makes `count` plays from a position that is no end, given its legal actions. Replaces `results` with the
    /// winners of each, and gives their steps.
    pub fn run(&self, from: &[u64], legal: &[u64], count: usize, random: &mut Random, results: &mut Vec<u64>) -> u64 {
        assert!(legal.iter().all(|action| *action < self.actions as u64));
        let mut start = from.to_vec();
        start.resize(self.snapshot_words, 0);
        let mut order = legal.to_vec();
        let mut snapshot = start.clone();
        let mut probed = start.clone();
        let mut steps = 0;
        results.clear();
        for _ in 0..count {
            // A stream of its own keeps later plays independent of how far this one was shuffled.
            let mut random = Random(random.word());
            order.copy_from_slice(legal);
            snapshot.copy_from_slice(&start);
            // The game goes on after `open` moves, and has ended after `ended`.
            let mut open = 0;
            let mut ended = legal.len();
            let mut shuffled = 0;
            let mut verdict = 0;
            while verdict == 0 || open + 1 < ended {
                let middle = (open + ended).div_ceil(2);
                for rank in shuffled..middle {
                    order.swap(rank, rank + random.below(legal.len() - rank));
                }
                shuffled = shuffled.max(middle);
                match self.probe(&snapshot, &order[open..middle], &mut probed) {
                    0 => {
                        std::mem::swap(&mut snapshot, &mut probed);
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

fn emit(emitter: &mut MaskEmitter, parameters: &[Value]) {
    let plan = emitter.plan;
    let snapshot = emitter.load(parameters[0], snapshot_words(plan));
    let snapshot = emitter.variables(&snapshot);
    let (state, mut rest) = snapshot.split_at(plan.state_words);
    for (index, words) in growing_floods(plan) {
        emitter.carried.insert(index, rest.split_off(..words).unwrap_or_default().to_vec());
    }
    let (cursor, left) = (emitter.variable(parameters[1]), emitter.variable(parameters[2]));
    // No rule of such a game fails.
    let variants = emitter.blocks_by_variant();
    let never = emitter.block();
    let frame = |emitter: &mut MaskEmitter| StateValues::new(emitter.get(state));
    let mut current = frame(emitter);
    emitter.dispatch(&mut current, &variants, never);

    for (variant, block) in plan.variants.iter().zip(&variants) {
        let judge = emitter.block();
        let ends = emitter.ends();
        emitter.builder.switch_to_block(*block);
        let moves_left = emitter.advance(left, -1);
        emitter.branch(moves_left, true, judge);
        let address = emitter.advance(cursor, 8);
        let action = emitter.load(address, 1)[0];
        let group = &variant.groups[0];
        let row = emitter.look_up(&group.row_of, action);
        let one = emitter.constant(1);
        let first_row = emitter.with_constant(Operator::And, row, !63);
        let chosen = ChosenAction { bit: emitter.builder.ins().ishl(one, row), row, first_row };
        let before = frame(emitter);
        let after = emitter.apply(&before, group, chosen, never);
        emitter.set(state, &after.state);
        emitter.jump(variant.next.map_or(never, |(next, _)| variants[next]));

        emitter.builder.switch_to_block(judge);
        let mut current = frame(emitter);
        emitter.jump_if(&mut current, variant.over, ends.by_rule);
        emitter.with_legal_actions(current, variant, ends.stuck, never, |emitter, _| {
            let reached = emitter.get(&snapshot);
            let goes_on = emitter.constant(0);
            emitter.store(parameters[3], &reached);
            emitter.builder.ins().return_(&[goes_on]);
        });
        let winners = emitter.winners(variant, ends, never, |emitter| frame(emitter));
        let doubled = emitter.shift(winners, -1);
        let verdict = emitter.with_constant(Operator::Or, doubled, 1);
        emitter.builder.ins().return_(&[verdict]);
    }

    emitter.builder.switch_to_block(never);
    let drawn = emitter.constant(1);
    emitter.builder.ins().return_(&[drawn]);
}
