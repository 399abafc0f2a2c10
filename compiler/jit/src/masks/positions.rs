//! Emits the way through a position: whose turn it is, whether the game has ended, and which menu is on offer.

use cranelift_codegen::ir::{Block, Value};
use ludex_game::Player;
use ludex_optimise::{Menu, Operator, Phase};

use super::emitter::{Emitter, Frame};

/// Where one phase leaves for when the game has ended.
#[derive(Clone, Copy)]
pub struct Ends {
    pub by_rule: Block,
    pub stuck: Block,
}

/// A menu that offers something, with its masks.
pub struct Offer<'a> {
    pub menu: &'a Menu,
    pub masks: Vec<Value>,
    pub frame: Frame,
}

impl<'a> Emitter<'a, '_> {
    pub fn blocks_by_phase(&mut self) -> Vec<Block> {
        self.plan.phases.iter().map(|_| self.block()).collect()
    }

    pub fn ends(&mut self) -> Ends {
        Ends { by_rule: self.block(), stuck: self.block() }
    }

    /// Jumps to the block of the mover's phase.
    pub fn dispatch(&mut self, frame: &mut Frame, phases: &[Block], bail: Block) {
        self.leave_if(frame, self.plan.turn_fault, bail);
        let mover = self.word(frame, self.plan.mover);
        self.switch(mover, phases);
    }

    /// Emits code for each phase at a state, and runs the mover's.
    pub fn in_each_phase(&mut self, mut frame: Frame, bail: Block, mut emit: impl FnMut(&mut Self, Player, Frame)) {
        let blocks = self.blocks_by_phase();
        self.dispatch(&mut frame, &blocks, bail);
        for (player, block) in blocks.into_iter().enumerate() {
            self.builder.switch_to_block(block);
            emit(self, player, frame.clone());
        }
    }

    pub fn masks(&mut self, frame: &mut Frame, menu: &Menu, bail: Block) -> Vec<Value> {
        self.leave_if(frame, menu.fault, bail);
        self.words(frame, &menu.masks)
    }

    /// Emits `take` for each menu, where it is the one on offer. That must leave its last block.
    pub fn offers(
        &mut self,
        mut frame: Frame,
        phase: &'a Phase,
        stuck: Block,
        bail: Block,
        mut take: impl FnMut(&mut Self, Offer<'a>),
    ) {
        for menu in &phase.menus {
            let masks = self.masks(&mut frame, menu, bail);
            if !masks.is_empty() {
                let (any, otherwise) = (self.join(Operator::Or, masks.clone()), self.block());
                self.leave(any, true, otherwise);
                take(self, Offer { menu, masks, frame: frame.clone() });
                self.builder.switch_to_block(otherwise);
            }
        }
        self.jump(stuck);
    }

    /// Fills the blocks of a phase's ends, joins them, and gives the frame in which to read the ending.
    /// `state` reads the state in a block.
    pub fn ending(&mut self, phase: &Phase, ends: Ends, bail: Block, state: impl Fn(&mut Self) -> Frame) -> Frame {
        let judge = self.block();
        self.builder.switch_to_block(ends.stuck);
        let one = self.constant(1);
        let stuck = self.variable(one);
        self.jump(judge);
        self.builder.switch_to_block(ends.by_rule);
        let mut frame = state(self);
        let menus = phase.menus.iter().filter(|_| phase.ending.needs_moves);
        let masks: Vec<Value> = menus.flat_map(|menu| self.masks(&mut frame, menu, bail)).collect();
        let any = self.join(Operator::Or, masks);
        let none = self.is_zero(any);
        self.builder.def_var(stuck, none);
        self.enter(judge);
        let mut frame = state(self);
        frame.stuck = Some(self.builder.use_var(stuck));
        self.leave_if(&mut frame, phase.ending.fault, bail);
        frame
    }

    pub fn winners(&mut self, phase: &Phase, ends: Ends, bail: Block, state: impl Fn(&mut Self) -> Frame) -> Value {
        let mut frame = self.ending(phase, ends, bail, state);
        self.word(&mut frame, phase.ending.winners)
    }
}
