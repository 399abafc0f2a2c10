//! Emits the choice of actions from masks, and their effects.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, StackSlotData, StackSlotKind, Value};
use ludex_optimise::{ActionGroup, Effect, Effects, Operator, PatchBits, WordId};

use super::emitter::{MaskEmitter, StateValues};
use super::select::selector;

/// A group has fewer actions than 2 to this power.
const COUNT_BITS: i32 = 13;

/// A legal action: its bit alone, its row in the group, and the first row of its mask.
#[derive(Clone, Copy)]
pub struct ChosenAction {
    pub bit: Value,
    pub row: Value,
    pub first_row: Value,
}

impl<'a> MaskEmitter<'a, '_> {
    /// The first action among `bits`, which is `bit`.
    pub fn chosen(&mut self, bits: Value, bit: Value, first_row: Value) -> ChosenAction {
        let lane = self.builder.ins().ctz(bits);
        ChosenAction { bit, row: self.binary(Operator::Add, lane, first_row), first_row }
    }

    /// The legal action that a random word picks, as [`ludex_game::Random::below`] would pick among the legal rows in
    /// order.
    pub fn choose(&mut self, masks: &[Value], random: Value) -> ChosenAction {
        let mut totals = vec![self.builder.ins().popcnt(masks[0])];
        for (before, mask) in masks[1..].iter().enumerate() {
            let count = self.builder.ins().popcnt(*mask);
            totals.push(self.binary(Operator::Add, totals[before], count));
        }
        let rank = self.builder.ins().umulhi(random, totals[masks.len() - 1]);
        // One word holds the first row of the mask, above the number of legal actions before it. The selector reads only
        // the low bits of a rank.
        let mut found = [masks[0], self.constant(0)];
        for (index, (mask, before)) in (1..).zip(masks[1..].iter().zip(totals)) {
            let is_past = self.builder.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, rank, before);
            let later = [*mask, self.with_constant(Operator::Add, before, (64 * index) << COUNT_BITS)];
            found = [0, 1].map(|part| self.builder.ins().select(is_past, later[part], found[part]));
        }
        let [mask, place] = found;
        let rank = self.binary(Operator::Subtract, rank, place);
        let bit = self.linker.call_host(self.builder, selector() as *const (), &[mask, rank]);
        let first_row = self.shift(place, COUNT_BITS);
        self.chosen(bit, bit, first_row)
    }

    /// Runs `body` for each action in masks that are not all empty, in the order of their rows. The body must end by
    /// jumping to the block that it is given.
    pub fn for_each_action(&mut self, masks: &[Value], body: impl FnOnce(&mut Self, ChosenAction, Block)) {
        let (round, next, exhausted, done) = (self.block(), self.block(), self.block(), self.block());
        let rest = self.variable(masks[0]);
        let first_row = self.zeros(1)[0];
        let slot = self.builder.create_sized_stack_slot(StackSlotData::new(
            StackSlotKind::ExplicitSlot,
            8 * masks.len() as u32,
            3,
        ));
        if masks.len() > 1 {
            let spilled = self.builder.ins().stack_addr(I64, slot, 0);
            self.store(spilled, masks);
        }
        self.jump(if masks.len() > 1 { next } else { round });

        self.builder.switch_to_block(round);
        let (bits, row) = (self.builder.use_var(rest), self.builder.use_var(first_row));
        let negated = self.builder.ins().ineg(bits);
        let lower = self.with_constant(Operator::Subtract, bits, 1);
        let (bit, others) = (self.binary(Operator::And, bits, negated), self.binary(Operator::And, bits, lower));
        self.builder.def_var(rest, others);
        let chosen = self.chosen(bits, bit, row);
        body(self, chosen, next);

        self.builder.switch_to_block(next);
        let bits = self.builder.use_var(rest);
        self.builder.ins().brif(bits, round, &[], exhausted, &[]);
        self.builder.switch_to_block(exhausted);
        if masks.len() == 1 {
            return;
        }
        let row = self.advance(first_row, 64);
        let is_last = self.with_constant(Operator::Xor, row, 64 * (masks.len() as u64 - 1));
        self.branch(is_last, true, done);
        let spilled = self.builder.ins().stack_addr(I64, slot, 8);
        let offset = self.shift(row, 3);
        let address = self.binary(Operator::Add, spilled, offset);
        let mask = self.load(address, 1);
        self.set(&[rest], &mask);
        self.jump(next);
        self.builder.switch_to_block(done);
    }

    /// A witness that the action is in the masks.
    pub fn is_among(&mut self, frame: &mut StateValues, masks: &[WordId], chosen: ChosenAction) -> Value {
        let mut own = self.word(frame, masks[0]);
        for (index, mask) in (0..).zip(masks).skip(1) {
            let first_row = self.constant(64 * index);
            let mask = self.word(frame, *mask);
            let is_past = self.builder.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, chosen.row, first_row);
            own = self.builder.ins().select(is_past, mask, own);
        }
        self.binary(Operator::And, own, chosen.bit)
    }

    /// The state after an action.
    pub fn apply(
        &mut self,
        frame: &StateValues,
        group: &'a ActionGroup,
        chosen: ChosenAction,
        bail: Block,
    ) -> StateValues {
        let mut extended = frame.clone();
        for (rank, masks) in group.predicates.iter().enumerate() {
            let witness = self.is_among(&mut extended, masks, chosen);
            let is_false = self.is_zero(witness);
            extended.state.resize(self.plan.first_predicate + rank + 1, self.is_zero(is_false));
        }
        let mut state = self.effects(&extended, &group.effects, chosen.row, bail);
        state.truncate(frame.state.len());
        for patch in &group.patches {
            let bits = match &patch.bits {
                PatchBits::Constant(bits) => self.constant(*bits),
                PatchBits::Rotated { distances, kept } => self.rotate(chosen, distances, *kept),
                PatchBits::ByRow(table) => self.look_up(table, chosen.row),
            };
            let (operator, bits) =
                if patch.sets { (Operator::Or, bits) } else { (Operator::And, self.builder.ins().bnot(bits)) };
            state[patch.word] = self.binary(operator, state[patch.word], bits);
        }
        StateValues::new(self.effects(&StateValues::new(state), &group.epilogues, chosen.row, bail))
    }

    /// The bits of a [`PatchBits::Rotated`]. The distance depends only on the mask, so it is ready before the bit is.
    fn rotate(&mut self, chosen: ChosenAction, distances: &[u8], kept: u64) -> Value {
        let mut distance =
            self.constant(distances.iter().rev().fold(0, |all, distance| all << 8 | u64::from(*distance)));
        if distances.len() > 1 {
            let place = self.shift(chosen.first_row, 3);
            distance = self.builder.ins().ushr(distance, place);
        }
        let rotated = self.builder.ins().rotr(chosen.bit, distance);
        self.with_constant(Operator::And, rotated, kept)
    }

    fn effects(&mut self, frame: &StateValues, effects: &Effects, row: Value, bail: Block) -> Vec<Value> {
        if let [only] = &effects.distinct[..] {
            return self.effect(frame.clone(), only, bail);
        }
        let state = self.variables(&frame.state);
        let done = self.block();
        let blocks: Vec<Block> = effects.distinct.iter().map(|_| self.block()).collect();
        self.switch(row, &effects.of_row.iter().map(|effect| blocks[*effect as usize]).collect::<Vec<_>>());
        for (effect, block) in effects.distinct.iter().zip(blocks) {
            self.builder.switch_to_block(block);
            let after = self.effect(StateValues::new(frame.state.clone()), effect, bail);
            self.set(&state, &after);
            self.jump(done);
        }
        self.builder.switch_to_block(done);
        self.get(&state)
    }

    fn effect(&mut self, mut frame: StateValues, effect: &Effect, bail: Block) -> Vec<Value> {
        self.jump_if(&mut frame, effect.fault, bail);
        let mut state = frame.state.clone();
        for (word, changed, value) in &effect.writes {
            let kept = self.with_constant(Operator::And, state[*word], !changed);
            let value = self.word(&mut frame, *value);
            state[*word] = self.binary(Operator::Or, kept, value);
        }
        state
    }
}
