//! The loop that plays whole games at random.

use cranelift_codegen::ir::types::I128;
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use cranelift_frontend::Variable;
use ludex_game::{Player, PlayerSet, Random, Result, Scoring};
use ludex_optimise::{Operator, Plan};

use super::actions::ChosenAction;
use super::emitter::{MaskEmitter, StateValues};
use super::positions::{EndBlocks, LegalActions};
use crate::module::{Capture, Entry};

/// The steps of one call, after which it gives up the current play so that limits can be polled.
pub const STEP_BUDGET: u64 = 1 << 22;

/// The progress up to the start of the current play. The code reads and writes this by the word.
#[repr(C)]
pub struct Checkpoint {
    random: u64,
    steps_left: u64,
    results: *mut u64,
    plays_left: u64,
    /// Where to write a [`Stop`]: the random stream, the steps left, and the state. The code only reads this word.
    stop: *mut u64,
}

/// What one call of the code has done.
pub struct Progress {
    pub plays: usize,
    /// The steps of those plays.
    pub steps: u64,
    pub stop: Option<Stop>,
}

/// A position of an unfinished play, where a rule may fail or is left to general code.
pub struct Stop {
    pub state: Vec<u64>,
    pub random: Random,
    /// The steps of this play so far.
    pub steps: u64,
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

    /// Replaces `results` with those of up to `count` plays. If it stops short, at a [`Stop`] or in a very long play,
    /// `random` is as it was when that play began.
    pub fn run(&self, from: &[u64], count: usize, random: &mut Random, results: &mut Vec<u64>) -> Progress {
        assert_eq!(from.len(), self.words);
        let room = count * self.result_words;
        results.resize(room + 2 + self.words, 0);
        let (start, stop) = results.split_at_mut(room);
        let mut checkpoint = Checkpoint {
            random: random.0,
            steps_left: STEP_BUDGET,
            results: start.as_mut_ptr(),
            plays_left: count as u64,
            stop: stop.as_mut_ptr(),
        };
        // SAFETY: the code reads one state, and writes at most `count` results and one stop.
        let has_stopped = unsafe { self.entry.call(|function| function(from.as_ptr(), &raw mut checkpoint)) } == 1;
        let stop = has_stopped.then(|| Stop {
            random: Random(stop[0]),
            steps: checkpoint.steps_left - stop[1],
            state: stop[2..].to_vec(),
        });
        let plays = count - checkpoint.plays_left as usize;
        results.truncate(plays * self.result_words);
        random.0 = checkpoint.random;
        Progress { plays, steps: STEP_BUDGET - checkpoint.steps_left, stop }
    }
}

/// The variables and blocks that all variants share.
struct PlayoutLoop {
    scoring: Scoring,
    checkpoint: Value,
    state: Vec<Variable>,
    /// The words of the state that the steps keep up to date.
    live_words: Vec<usize>,
    random: Variable,
    steps_left: Variable,
    next_play: Block,
    /// Finds the variant of a state and tests it for the end.
    judge: Block,
    /// For each variant, where a state goes that no rule has ended.
    play: Vec<Block>,
    ends: Vec<EndBlocks>,
    leave: Block,
    /// Writes a [`Stop`] from the variables, so they change only once a step can no longer fail.
    stop: Block,
}

fn emit(emitter: &mut MaskEmitter, parameters: &[Value], scoring: Scoring) {
    let plan = emitter.plan;
    let from = parameters[0];
    let checkpoint = parameters[1];
    let [next_play, judge, leave, stop] = [(); 4].map(|()| emitter.block());
    let saved = emitter.load(checkpoint, 2);
    let (random, steps_left) = (emitter.variable(saved[0]), emitter.variable(saved[1]));
    emitter.enter(next_play);
    let (saved, start) = (emitter.load(checkpoint, 4), emitter.load(from, plan.state_words));
    emitter.branch(saved[3], true, leave);
    for (index, flood) in plan.words.floods.iter().enumerate().filter(|(_, flood)| flood.grows) {
        let nothing = emitter.zeros(flood.seeds.len());
        emitter.carried.insert(index, nothing);
    }
    let shared = PlayoutLoop {
        scoring,
        checkpoint,
        state: emitter.variables(&start),
        live_words: if scoring == Scoring::Winners { plan.live_words() } else { (0..plan.state_words).collect() },
        random,
        steps_left,
        next_play,
        judge,
        play: emitter.blocks_by_variant(),
        ends: plan.variants.iter().map(|_| emitter.ends()).collect(),
        leave,
        stop,
    };
    let frame = |emitter: &mut MaskEmitter| StateValues::new(emitter.get(&shared.state));

    // Once a step has been made, the start is known to be no end.
    let steps = emitter.with_constant(Operator::Xor, saved[1], STEP_BUDGET);
    emitter.branch(steps, true, judge);
    emitter.dispatch(&mut StateValues::new(start), &shared.play, stop);

    emitter.builder.switch_to_block(judge);
    let current = frame(emitter);
    emitter.in_each_variant(current, stop, |emitter, player, frame| {
        shared.go_on(emitter, frame, (player, None), |emitter, frame, over| {
            emitter.jump_if(frame, plan.variants[player].over, over)
        })
    });

    for (player, variant) in plan.variants.iter().enumerate() {
        emitter.builder.switch_to_block(shared.play[player]);
        let current = frame(emitter);
        emitter.with_legal_actions(current, variant, shared.ends[player].stuck, stop, |emitter, legal| {
            shared.step(emitter, &legal, player)
        });

        let mut end = emitter.ending(variant, shared.ends[player], stop, |emitter| frame(emitter));
        let result = match scoring {
            Scoring::Winners => emitter.words(&mut end, &[variant.ending.winners]),
            Scoring::Payoffs if plan.has_payoffs => emitter.words(&mut end, &variant.ending.payoffs),
            Scoring::Payoffs | Scoring::Earnings => end.state,
        };
        shared.finish_play(emitter, &result);
    }

    emitter.builder.switch_to_block(stop);
    let address = emitter.load(checkpoint, 5)[4];
    let words = emitter.get(&[&[shared.random, shared.steps_left], &shared.state[..]].concat());
    emitter.store(address, &words);
    let has_stopped = emitter.constant(1);
    emitter.builder.ins().return_(&[has_stopped]);

    emitter.builder.switch_to_block(leave);
    let nothing = emitter.constant(0);
    emitter.builder.ins().return_(&[nothing]);
}

impl PlayoutLoop {
    fn finish_play(&self, emitter: &mut MaskEmitter, result: &[Value]) {
        let saved = emitter.load(self.checkpoint, 4);
        let cursor = emitter.variable(saved[2]);
        emitter.append(cursor, result);
        let mut now = emitter.get(&[self.random, self.steps_left, cursor]);
        now.push(emitter.with_constant(Operator::Subtract, saved[3], 1));
        emitter.store(self.checkpoint, &now);
        emitter.jump(self.next_play);
    }

    /// Goes on at a position, given its mover, and the winners if a rule ends the game and they are known. `test` must
    /// jump to the block that it is given if a rule does.
    fn go_on(
        &self,
        emitter: &mut MaskEmitter,
        mut frame: StateValues,
        (player, winners): (Player, Option<PlayerSet>),
        test: impl FnOnce(&mut MaskEmitter, &mut StateValues, Block),
    ) {
        emitter.jump_if(&mut frame, emitter.plan.variants[player].over_fault, self.stop);
        let over = emitter.block();
        test(emitter, &mut frame, over);
        emitter.jump(self.play[player]);
        emitter.builder.switch_to_block(over);
        emitter.builder.set_cold_block(over);
        match winners.filter(|_| self.scoring == Scoring::Winners) {
            Some(winners) => {
                let winners = emitter.constant(winners.0);
                self.finish_play(emitter, &[winners]);
            }
            None => emitter.jump(self.ends[player].by_rule),
        }
    }

    fn step<'a>(&self, emitter: &mut MaskEmitter<'a, '_>, legal: &LegalActions<'a>, player: Player) {
        let seed = emitter.builder.use_var(self.random);
        let (seed, chosen) = draw(emitter, legal, seed);
        let after = emitter.apply(&legal.frame, legal.group, chosen, self.stop);
        for word in &self.live_words {
            emitter.builder.def_var(self.state[*word], after.state[*word]);
        }
        emitter.set(&[self.random], &[seed]);
        emitter.advance(self.steps_left, -1);
        let left = emitter.builder.use_var(self.steps_left);
        emitter.branch(left, true, self.leave);
        let variant = &emitter.plan.variants[player];
        let Some((next, over)) = variant.next.filter(|_| !legal.group.is_chance) else {
            return emitter.jump(self.judge);
        };
        self.go_on(emitter, after, (next, variant.next_winners), |emitter, after, to| match &legal.group.ends {
            Some(ends) => {
                let is_over = emitter.is_among(&mut legal.frame.clone(), ends, chosen);
                emitter.branch(is_over, false, to)
            }
            None => emitter.jump_if(after, over, to),
        });
    }
}

/// A legal action drawn from a random stream, after the stream's next state.
fn draw<'a>(emitter: &mut MaskEmitter<'a, '_>, legal: &LegalActions<'a>, seed: Value) -> (Value, ChosenAction) {
    let (seed, random) = random_word(emitter, seed);
    let choices = &legal.group.choices;
    if choices.is_empty() {
        return (seed, emitter.choose(&legal.masks, random));
    }
    // Each legal action is as likely in the blind draw, and in the one that follows if that misses.
    let count = emitter.constant(choices.len() as u64);
    let choice = emitter.builder.ins().umulhi(random, count);
    let part = emitter.look_up(choices, choice);
    let bit = emitter.binary(Operator::And, part, legal.masks[0]);
    let drawn = emitter.variables(&[seed, bit]);
    let (missed, done) = (emitter.block(), emitter.block());
    emitter.builder.ins().brif(bit, done, &[], missed, &[]);
    emitter.builder.set_cold_block(missed);
    emitter.builder.switch_to_block(missed);
    let (seed, random) = random_word(emitter, seed);
    let bit = emitter.choose(&legal.masks, random).bit;
    emitter.set(&drawn, &[seed, bit]);
    emitter.enter(done);
    let (drawn, first_row) = (emitter.get(&drawn), emitter.constant(0));
    (drawn[0], emitter.chosen(drawn[1], drawn[1], first_row))
}

/// [`Random::word`], after the stream's next state.
fn random_word(emitter: &mut MaskEmitter, seed: Value) -> (Value, Value) {
    let seed = emitter.with_constant(Operator::Add, seed, Random::INCREMENT);
    let scrambled = emitter.with_constant(Operator::Xor, seed, Random::SCRAMBLE);
    let [a, b] = [seed, scrambled].map(|factor| emitter.builder.ins().uextend(I128, factor));
    let product = emitter.binary(Operator::Multiply, a, b);
    let (low, high) = emitter.builder.ins().isplit(product);
    (seed, emitter.binary(Operator::Xor, high, low))
}
