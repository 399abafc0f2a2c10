//! The loop that plays whole games at random.

use cranelift_codegen::ir::{Block, InstBuilder, Value};
use cranelift_frontend::Variable;
use ludex_game::{Player, Random, Result, Scoring};
use ludex_optimise::{Operator, Plan, WordId};

use super::emitter::{MaskEmitter, StateValues};
use super::positions::{EndBlocks, LegalActions};
use crate::module::{Capture, Entry};

/// The steps of one call, after which it gives up the current play so that limits can be polled.
const STEP_BUDGET: u64 = 1 << 22;

/// The progress up to the start of the current play. The code reads and writes this as four words.
#[repr(C)]
pub struct Checkpoint {
    random: u64,
    steps_left: u64,
    results: *mut u64,
    plays_left: u64,
}

type Signature = unsafe extern "C" fn(*const u64, *mut Checkpoint) -> u64;

pub struct Playouts {
    pub entry: Entry<Signature>,
    words: usize,
    /// The words of one result: the winners, the scaled payoffs if the plan has them, or else the last state.
    result_words: usize,
}

impl Playouts {
    pub fn new(plan: &Plan, scoring: Scoring, capture: Capture) -> Result<Playouts> {
        // SAFETY: a `Signature` takes two words and returns one.
        let entry = unsafe {
            super::compile(plan, "playouts", 2, capture, |emitter, parameters| emit(emitter, parameters, scoring))
        }?;
        let result_words = match scoring {
            Scoring::Winners => 1,
            Scoring::Payoffs if plan.has_payoffs => plan.variants.len(),
            Scoring::Payoffs | Scoring::Earnings => plan.state_words,
        };
        Ok(Playouts { entry, words: plan.state_words, result_words })
    }

    /// Replaces `results` with those of up to `count` plays, and gives their number and their steps. If it stops
    /// short, at a rule that may fail or a very long play, `random` is as it was when that play began.
    pub fn run(&self, from: &[u64], count: usize, random: &mut Random, results: &mut Vec<u64>) -> (usize, u64) {
        assert_eq!(from.len(), self.words);
        results.resize(count * self.result_words, 0);
        let mut checkpoint = Checkpoint {
            random: random.0,
            steps_left: STEP_BUDGET,
            results: results.as_mut_ptr(),
            plays_left: count as u64,
        };
        // SAFETY: the code reads one state, and writes at most `count` results.
        unsafe { self.entry.call(|function| function(from.as_ptr(), &raw mut checkpoint)) };
        let done = count - checkpoint.plays_left as usize;
        results.truncate(done * self.result_words);
        random.0 = checkpoint.random;
        (done, STEP_BUDGET - checkpoint.steps_left)
    }
}

/// The variables and blocks that all variants share.
struct PlayoutLoop {
    state: Vec<Variable>,
    random: Variable,
    steps_left: Variable,
    /// Finds the variant of a state and tests it for the end.
    judge: Block,
    /// For each variant, where a state goes that no rule has ended.
    play: Vec<Block>,
    ends: Vec<EndBlocks>,
    leave: Block,
}

fn emit(emitter: &mut MaskEmitter, parameters: &[Value], scoring: Scoring) {
    let plan = emitter.plan;
    let from = parameters[0];
    let checkpoint = parameters[1];
    let (next_play, judge, leave) = (emitter.block(), emitter.block(), emitter.block());
    emitter.enter(next_play);
    let (saved, start) = (emitter.load(checkpoint, 4), emitter.load(from, plan.state_words));
    emitter.branch(saved[3], true, leave);
    for (index, flood) in plan.words.floods.iter().enumerate().filter(|(_, flood)| flood.grows) {
        let nothing = emitter.zeros(flood.seeds.len());
        emitter.carried.insert(index, nothing);
    }
    let shared = PlayoutLoop {
        state: emitter.variables(&start),
        random: emitter.variable(saved[0]),
        steps_left: emitter.variable(saved[1]),
        judge,
        play: emitter.blocks_by_variant(),
        ends: plan.variants.iter().map(|_| emitter.ends()).collect(),
        leave,
    };
    let frame = |emitter: &mut MaskEmitter| StateValues::new(emitter.get(&shared.state));

    emitter.enter(judge);
    let current = frame(emitter);
    emitter.in_each_variant(current, leave, |emitter, player, frame| {
        shared.go_on(emitter, frame, player, plan.variants[player].over)
    });

    for (player, variant) in plan.variants.iter().enumerate() {
        emitter.builder.switch_to_block(shared.play[player]);
        let current = frame(emitter);
        emitter.with_legal_actions(current, variant, shared.ends[player].stuck, leave, |emitter, legal| {
            shared.step(emitter, &legal, player)
        });

        let mut end = emitter.ending(variant, shared.ends[player], leave, |emitter| frame(emitter));
        let result = match scoring {
            Scoring::Winners => emitter.words(&mut end, &[variant.ending.winners]),
            Scoring::Payoffs if plan.has_payoffs => emitter.words(&mut end, &variant.ending.payoffs),
            Scoring::Payoffs | Scoring::Earnings => end.state,
        };
        let saved = emitter.load(checkpoint, 4);
        let cursor = emitter.variable(saved[2]);
        emitter.append(cursor, &result);
        let mut now = emitter.get(&[shared.random, shared.steps_left, cursor]);
        now.push(emitter.with_constant(Operator::Subtract, saved[3], 1));
        emitter.store(checkpoint, &now);
        emitter.jump(next_play);
    }

    emitter.builder.switch_to_block(leave);
    let nothing = emitter.constant(0);
    emitter.builder.ins().return_(&[nothing]);
}

impl PlayoutLoop {
    fn go_on(&self, emitter: &mut MaskEmitter, mut frame: StateValues, player: Player, over: WordId) {
        emitter.jump_if(&mut frame, emitter.plan.variants[player].over_fault, self.leave);
        emitter.jump_if(&mut frame, over, self.ends[player].by_rule);
        emitter.jump(self.play[player]);
    }

    fn step<'a>(&self, emitter: &mut MaskEmitter<'a, '_>, legal: &LegalActions<'a>, player: Player) {
        emitter.advance(self.steps_left, -1);
        let left = emitter.builder.use_var(self.steps_left);
        emitter.branch(left, true, self.leave);
        let random = self.random_word(emitter);
        let chosen = emitter.choose(&legal.masks, random);
        let mut after = emitter.apply(&legal.frame, legal.group, chosen, self.leave);
        emitter.set(&self.state, &after.state);
        match emitter.plan.variants[player].next.filter(|_| !legal.group.is_chance) {
            Some((next, _)) if let Some(ends) = &legal.group.ends => {
                let is_over = emitter.is_among(&mut legal.frame.clone(), ends, chosen);
                emitter.jump_if(&mut after, emitter.plan.variants[next].over_fault, self.leave);
                emitter.branch(is_over, false, self.ends[next].by_rule);
                emitter.jump(self.play[next]);
            }
            Some((next, over)) => self.go_on(emitter, after, next, over),
            None => emitter.jump(self.judge),
        }
    }

    /// [`Random::word`].
    fn random_word(&self, emitter: &mut MaskEmitter) -> Value {
        emitter.advance(self.random, Random::INCREMENT as i64);
        let seed = emitter.builder.use_var(self.random);
        let scrambled = emitter.with_constant(Operator::Xor, seed, Random::SCRAMBLE);
        let (high, low) =
            (emitter.builder.ins().umulhi(seed, scrambled), emitter.binary(Operator::Multiply, seed, scrambled));
        emitter.binary(Operator::Xor, high, low)
    }
}
