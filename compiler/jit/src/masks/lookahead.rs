//! The function that looks two plies ahead for a search. It finds immediate wins, and leaves out the children in which
//! the opponent has one.

use cranelift_codegen::ir::{Block, InstBuilder, Value};
use cranelift_frontend::Variable;
use ludex_game::{Player, Result, Survey, Tactics};
use ludex_optimise::{Operator, Plan, WordId};

use super::emitter::{MaskEmitter, StateValues};
use super::positions::LegalActions;
use crate::module::{Capture, Entry};

/// Takes a state and where to write its children. Gives a verdict, or `ParentContext::result`.
type Signature = unsafe extern "C" fn(*const u64, *mut u64) -> u64;

const WON: u64 = u64::MAX;
const BAILED: u64 = u64::MAX - 1;

pub struct Lookahead {
    pub entry: Entry<Signature>,
    words: usize,
    most_children: usize,
    actions: usize,
}

impl Lookahead {
    /// The game must be of the kind that [`Tactics`] is for.
    pub fn new(plan: &Plan, capture: Capture) -> Result<Lookahead> {
        // SAFETY: a `Signature` takes two words and returns one.
        let entry = unsafe { super::compile(plan, "survey", 2, capture, emit) }?;
        Ok(Lookahead { entry, words: plan.state_words, most_children: plan.most_steps(), actions: plan.rows.len() })
    }
}

impl Tactics for Lookahead {
    fn most_children(&self) -> usize {
        self.most_children
    }

    fn actions(&self) -> usize {
        self.actions
    }

    fn survey(&self, state: &[u64], children: &mut [u64]) -> Option<Survey> {
        assert!(state.len() == self.words && children.len() >= self.most_children * (1 + self.words));
        // SAFETY: the code reads one state, and writes at most one record for each action, for which there is room.
        match unsafe { self.entry.call(|function| function(state.as_ptr(), children.as_mut_ptr())) } {
            BAILED => None,
            WON => Some(Survey { settled: 1, children: 0 }),
            result => Some(Survey { settled: (result & 1) as i8 - 1, children: (result >> 1) as usize }),
        }
    }
}

/// What the code for one child needs of the code around it.
struct ParentContext {
    player: Player,
    cursor: Variable,
    /// Twice the number of children written, with bit 0 set once a move has drawn.
    result: Variable,
    won: Block,
    bail: Block,
}

fn emit(emitter: &mut MaskEmitter, parameters: &[Value]) {
    let plan = emitter.plan;
    let (won, bail) = (emitter.block(), emitter.block());
    let cursor = emitter.variable(parameters[1]);
    let result = emitter.zeros(1)[0];
    let start = StateValues::new(emitter.load(parameters[0], plan.state_words));
    emitter.in_each_variant(start, bail, |emitter, player, frame| {
        let variant = &plan.variants[player];
        let parent = ParentContext { player, cursor, result, won, bail };
        emitter.with_legal_actions(frame, variant, bail, bail, |emitter, mut legal| {
            jump_if_winning(emitter, &mut legal, won);
            emitter.for_each_action(&legal.masks, |emitter, chosen, next_action| {
                let child = emitter.apply(&legal.frame, legal.group, chosen, bail);
                let action = emitter.with_constant(Operator::Add, chosen.row, legal.group.first_row as u64);

                match variant.next {
                    Some((next, over)) => parent.child(
                        emitter,
                        child,
                        action,
                        (next, (!variant.wins_are_complete).then_some(over)),
                        next_action,
                    ),
                    None => emitter.in_each_variant(child, bail, |emitter, next, child| {
                        parent.child(emitter, child, action, (next, Some(plan.variants[next].over)), next_action);
                    }),
                }
            });
            let result = emitter.builder.use_var(result);
            emitter.builder.ins().return_(&[result]);
        });
    });
    for (block, verdict) in [(won, WON), (bail, BAILED)] {
        emitter.builder.switch_to_block(block);
        let verdict = emitter.constant(verdict);
        emitter.builder.ins().return_(&[verdict]);
    }
}

fn jump_if_winning(emitter: &mut MaskEmitter, legal: &mut LegalActions, to: Block) {
    let wins = emitter.words(&mut legal.frame, &legal.group.wins);
    let legal_wins: Vec<Value> =
        legal.masks.iter().zip(wins).map(|(mask, wins)| emitter.binary(Operator::And, *mask, wins)).collect();
    let any = emitter.join(Operator::Or, legal_wins);
    emitter.branch(any, false, to);
}

impl ParentContext {
    /// Emits the handling of one child, given its mover and the test for the end that it needs. The child is written
    /// out unless its result is already clear. The code then jumps to `done`.
    fn child(
        &self,
        emitter: &mut MaskEmitter,
        child: StateValues,
        action: Value,
        (mover, over): (Player, Option<WordId>),
        done: Block,
    ) {
        let variant = &emitter.plan.variants[mover];
        let ends = emitter.ends();
        let mut frame = child.clone();
        emitter.jump_if(&mut frame, variant.over_fault, self.bail);
        if let Some(over) = over {
            emitter.jump_if(&mut frame, over, ends.by_rule);
        }
        emitter.with_legal_actions(frame, variant, ends.stuck, self.bail, |emitter, mut legal| {
            let decided = if mover == self.player { self.won } else { done };
            jump_if_winning(emitter, &mut legal, decided);
            let ordering_score = self.ordering_score(emitter, &mut legal.frame, &legal.masks, mover);
            let parts = [emitter.shift(ordering_score, -32), emitter.shift(action, -1), emitter.constant(mover as u64)];
            let header = emitter.join(Operator::Or, parts);
            emitter.append(self.cursor, &[&[header], &child.state[..]].concat());
            emitter.advance(self.result, 2);
            emitter.jump(done);
        });
        let winners = emitter.winners(variant, ends, self.bail, |_| child.clone());
        let has_won = emitter.with_constant(Operator::And, winners, 1 << self.player);
        emitter.branch(has_won, false, self.won);
        let is_drawn = emitter.is_zero(winners);
        let result = emitter.builder.use_var(self.result);
        let result = emitter.binary(Operator::Or, result, is_drawn);
        emitter.builder.def_var(self.result, result);
        emitter.jump(done);
    }

    /// A score for move ordering: the player's threats in a child. In a game without threats that is decided by
    /// `stuck`, it is their lead in legal moves.
    fn ordering_score(
        &self,
        emitter: &mut MaskEmitter,
        child: &mut StateValues,
        replies: &[Value],
        mover: Player,
    ) -> Value {
        let own = &emitter.plan.variants[self.player];
        if !own.threats.is_empty() || !own.ending.needs_moves || mover == self.player {
            let threats = emitter.words(child, &own.threats);
            return emitter.count_ones(&threats);
        }
        let moves = emitter.words(child, &own.groups[0].masks);
        let (moves, replies) = (emitter.count_ones(&moves), emitter.count_ones(replies));
        let lead = emitter.binary(Operator::Subtract, moves, replies);
        emitter.with_constant(Operator::Add, lead, emitter.plan.most_steps() as u64)
    }
}
