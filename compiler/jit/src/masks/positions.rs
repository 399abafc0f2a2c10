//! Emits the control flow at a position: whose turn it is, whether the game has ended, and which actions are legal.

use cranelift_codegen::ir::{Block, Value};
use ludex_game::Player;
use ludex_optimise::{ActionGroup, Operator, Variant};

use super::emitter::{MaskEmitter, StateValues};

/// The blocks that one variant jumps to when the game has ended.
#[derive(Clone, Copy)]
pub struct EndBlocks {
    pub by_rule: Block,
    pub stuck: Block,
}

/// A group that has a legal action, with its masks.
pub struct LegalActions<'a> {
    pub group: &'a ActionGroup,
    pub masks: Vec<Value>,
    pub frame: StateValues,
}

impl<'a> MaskEmitter<'a, '_> {
    pub fn blocks_by_variant(&mut self) -> Vec<Block> {
        self.plan.variants.iter().map(|_| self.block()).collect()
    }

    pub fn ends(&mut self) -> EndBlocks {
        EndBlocks { by_rule: self.block(), stuck: self.block() }
    }

    /// Jumps to the block of the mover's variant.
    pub fn dispatch(&mut self, frame: &mut StateValues, variants: &[Block], bail: Block) {
        self.jump_if(frame, self.plan.turn_fault, bail);
        let mover = self.word(frame, self.plan.mover);
        self.switch(mover, variants);
    }

    /// Emits code for each variant at a state, and runs the mover's.
    pub fn in_each_variant(
        &mut self,
        mut frame: StateValues,
        bail: Block,
        mut emit: impl FnMut(&mut Self, Player, StateValues),
    ) {
        let blocks = self.blocks_by_variant();
        self.dispatch(&mut frame, &blocks, bail);
        for (player, block) in blocks.into_iter().enumerate() {
            self.builder.switch_to_block(block);
            emit(self, player, frame.clone());
        }
    }

    pub fn masks(&mut self, frame: &mut StateValues, group: &ActionGroup, bail: Block) -> Vec<Value> {
        self.jump_if(frame, group.fault, bail);
        self.words(frame, &group.masks)
    }

    /// Emits `take` for each group, to run if it is the first with a legal action. `take` must close its last block.
    pub fn with_legal_actions(
        &mut self,
        mut frame: StateValues,
        variant: &'a Variant,
        stuck: Block,
        bail: Block,
        mut take: impl FnMut(&mut Self, LegalActions<'a>),
    ) {
        for group in &variant.groups {
            let masks = self.masks(&mut frame, group, bail);
            if !masks.is_empty() {
                // Whoever takes the actions counts them anyway.
                let any = if let [only] = masks[..] { only } else { self.count_ones(&masks) };
                let otherwise = self.block();
                self.branch(any, true, otherwise);
                take(self, LegalActions { group, masks, frame: frame.clone() });
                self.builder.switch_to_block(otherwise);
            }
        }
        self.jump(stuck);
    }

    /// Fills the blocks of a variant's ends, joins them, and gives the frame in which to read the ending.
    /// `state` reads the state in a block.
    pub fn ending(
        &mut self,
        variant: &Variant,
        ends: EndBlocks,
        bail: Block,
        state: impl Fn(&mut Self) -> StateValues,
    ) -> StateValues {
        let judge = self.block();
        self.builder.switch_to_block(ends.stuck);
        let one = self.constant(1);
        let stuck = self.variable(one);
        self.jump(judge);
        self.builder.switch_to_block(ends.by_rule);
        let mut frame = state(self);
        let groups = variant.groups.iter().filter(|_| variant.ending.needs_moves);
        let masks: Vec<Value> = groups.flat_map(|group| self.masks(&mut frame, group, bail)).collect();
        let any = self.join(Operator::Or, masks);
        let none = self.is_zero(any);
        self.builder.def_var(stuck, none);
        self.enter(judge);
        let mut frame = state(self);
        frame.stuck = Some(self.builder.use_var(stuck));
        self.jump_if(&mut frame, variant.ending.fault, bail);
        frame
    }

    pub fn winners(
        &mut self,
        variant: &Variant,
        ends: EndBlocks,
        bail: Block,
        state: impl Fn(&mut Self) -> StateValues,
    ) -> Value {
        let mut frame = self.ending(variant, ends, bail, state);
        self.word(&mut frame, variant.ending.winners)
    }
}
