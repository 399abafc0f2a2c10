//! Rules as a [`Game`], by compilation. Wherever compiled code bails out, the interpreter does that one operation.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use ludex_game::{
    Actor, Board, Earnings, Game, Info, Limits, Move, Player, PlayerSet, Random, Rational, Result, StepSummary, Steps,
    Tally, Turn, choose_step, expand_by_steps, list_steps, play_out_choosing, uncounted_earnings,
};
use ludex_ir::{Interpreter, Rules};

use crate::module::check_host;
use crate::run::{Drawing, PlayoutBuffers, Routines, rational};

/// A game on the general tier, which takes any rules.
pub struct CompiledGame {
    routines: Routines,
    interpreter: Interpreter,
    bails: AtomicU64,
    can_draw: OnceLock<bool>,
}

impl CompiledGame {
    /// Compiles nothing yet. Fails if there is no code generator for this machine.
    pub fn new(rules: Arc<Rules>, limits: Limits) -> Result<CompiledGame> {
        check_host()?;
        let routines = Routines::new(Arc::clone(&rules), limits.clone());
        Ok(CompiledGame {
            routines,
            interpreter: Interpreter::new(rules, limits),
            bails: AtomicU64::new(0),
            can_draw: OnceLock::new(),
        })
    }

    pub fn rules(&self) -> &Arc<Rules> {
        &self.routines.rules
    }

    /// How often compiled code has bailed out of an operation.
    pub fn bails(&self) -> u64 {
        self.bails.load(Ordering::Relaxed)
    }

    /// Does what [`Game::play_out`] does, but by trying candidates rather than listing the legal moves. The plays have
    /// the same distribution, but a seed gives other plays than on the interpreter, and a move that is not tried may
    /// hide a fault.
    pub fn play_out_drawing(
        &self,
        from: &[u64],
        count: u64,
        random: &mut Random,
        tally: &mut Tally,
        limits: &Limits,
    ) -> Result<()> {
        self.rules()
            .with_passing_records(from, |from| self.play_out_with(self.can_draw(), from, count, random, tally, limits))
    }

    /// Whether [`CompiledGame::play_out_drawing`] spares some rule the listing of its moves.
    pub fn can_draw(&self) -> bool {
        *self.can_draw.get_or_init(|| self.routines.can_draw())
    }

    /// Replaces `step` with the one that [`CompiledGame::play_out_drawing`] would make with these random numbers.
    pub fn draw_step(&self, state: &[u64], turn: Turn, random: &mut Random, step: &mut Vec<Move>) -> Result<()> {
        let (Turn::Player(player), true) = (turn, self.can_draw()) else {
            return choose_step(self, state, turn, random, step);
        };
        let seed = random.word();
        let mut drawing = Drawing::new(seed);
        let drawn = self.routines.attempt(|runner, list| {
            drawing = Drawing::new(seed);
            runner.begin().draw(state, &mut state.to_vec(), list, &mut drawing)
        });
        step.clear();
        match (drawn, drawing.tried()) {
            (Some(true), Some(made)) => step.push(made),
            // The move at which the code bailed out must stand if it is legal, or a fault in it would never be met.
            (None, Some(tried)) => {
                self.moves(state, Actor::Player(player), step)?;
                step.retain(|legal| *legal == tried);
            }
            _ => {}
        }
        if step.is_empty() { choose_step(self, state, turn, random, step) } else { Ok(()) }
    }

    fn play_out_with(
        &self,
        draws: bool,
        from: &[u64],
        mut count: u64,
        random: &mut Random,
        tally: &mut Tally,
        limits: &Limits,
    ) -> Result<()> {
        let mut playout = PlayoutBuffers::new(self.rules(), draws);
        let choose = |state: &[u64], turn, random: &mut Random, step: &mut Vec<Move>| match draws {
            true => self.draw_step(state, turn, random, step),
            false => choose_step(self, state, turn, random, step),
        };
        while count > 0 {
            let compiled = self.routines.attempt(|runner, list| {
                while count > 0 {
                    // A play that bails out is made again with the same choices.
                    let mut ahead = random.clone();
                    match self.rules().discount {
                        Some(_) => runner.play_out::<true>(from, (list, &mut playout), &mut ahead, tally, limits),
                        None => runner.play_out::<false>(from, (list, &mut playout), &mut ahead, tally, limits),
                    }?;
                    (*random, count) = (ahead, count - 1);
                }
                Some(())
            });
            self.unless_bailed(compiled, || {
                count -= 1;
                play_out_choosing(self, from, 1, random, tally, limits, &choose)
            })?;
        }
        Ok(())
    }

    fn unless_bailed<T>(&self, compiled: Option<T>, redo: impl FnOnce() -> Result<T>) -> Result<T> {
        compiled.map(Ok).unwrap_or_else(|| {
            self.bails.fetch_add(1, Ordering::Relaxed);
            redo()
        })
    }
}

impl Game for CompiledGame {
    fn info(&self) -> &Info {
        self.interpreter.info()
    }

    fn start(&self) -> &[u64] {
        self.interpreter.start()
    }

    fn turn(&self, state: &[u64]) -> Result<Turn> {
        let compiled = self.routines.attempt(|runner, _| runner.begin().turn(state));
        self.unless_bailed(compiled, || self.interpreter.turn(state))
    }

    fn moves(&self, state: &[u64], actor: Actor, moves: &mut Vec<Move>) -> Result<()> {
        let compiled = self.routines.attempt(|runner, list| {
            list.length = 0;
            runner.begin().list(state, actor, list)?;
            moves.extend(list.as_slice().iter().copied().map(Move));
            Some(())
        });
        self.unless_bailed(compiled, || self.interpreter.moves(state, actor, moves))
    }

    fn weight(&self, state: &[u64], chance_move: Move) -> Result<Rational> {
        let compiled = self.routines.attempt(|runner, _| runner.begin().weight(state, chance_move.0));
        self.unless_bailed(compiled.map(rational), || self.interpreter.weight(state, chance_move))
    }

    fn apply(&self, state: &[u64], step: &[Move], next: &mut [u64]) -> Result<()> {
        self.routines.limits.check()?;
        let compiled = self.routines.attempt(|runner, _| {
            runner.begin().apply(state, step, next)?;
            runner.record_position(state, next)
        });
        self.unless_bailed(compiled, || self.interpreter.apply(state, step, next))
    }

    fn winners(&self, end: &[u64]) -> Result<PlayerSet> {
        if self.rules().wins.is_none() && self.rules().payoffs.is_some() {
            let mut payoffs = vec![Rational::ZERO; self.info().players.len()];
            return self.final_payoffs(end, &mut payoffs).map(|()| PlayerSet::sole_best(&payoffs));
        }
        let compiled = self.routines.attempt(|runner, _| runner.begin().winners(end));
        self.unless_bailed(compiled, || self.interpreter.winners(end))
    }

    fn payoffs(&self, end: &[u64], payoffs: &mut [Rational]) -> Result<()> {
        if self.rules().discount.is_some() { Err(uncounted_earnings()) } else { self.final_payoffs(end, payoffs) }
    }

    fn earnings(&self) -> Option<&dyn Earnings> {
        self.interpreter.earnings().and(Some(self))
    }

    fn spell_stakes(&self, state: &[u64], words: &mut Vec<u64>) -> bool {
        let start = words.len();
        let compiled = self.routines.attempt(|runner, list| {
            words.truncate(start);
            runner.begin().spell_stakes(state, list, words)
        });
        compiled.is_some()
    }

    fn write_move(&self, written: Move) -> String {
        self.interpreter.write_move(written)
    }

    fn percepts(&self, state: &[u64], step: &[Move], percepts: &mut [Vec<u64>]) -> Result<()> {
        let compiled = self.routines.attempt(|runner, _| runner.begin().percepts(state, step, percepts));
        self.unless_bailed(compiled, || self.interpreter.percepts(state, step, percepts))
    }

    fn view(&self, state: &[u64], player: Player, view: &mut Vec<u64>) -> Result<()> {
        let compiled = self.routines.attempt(|runner, _| runner.begin().view(state, player, view));
        self.unless_bailed(compiled, || self.interpreter.view(state, player, view))
    }

    fn board(&self) -> Option<Board> {
        self.interpreter.board()
    }

    fn steps(&self, state: &[u64], steps: &mut Steps) -> Result<()> {
        let compiled = self.routines.attempt(|runner, list| {
            steps.moves.clear();
            steps.successors.clear();
            let made = |numbers: &[u64]| steps.moves.extend(numbers.iter().copied().map(Move));
            steps.turn = runner.begin().expand(state, list, &mut steps.successors, made)?.0;
            Some(())
        });
        self.unless_bailed(compiled, || list_steps(self, state, steps))
    }

    fn expand(&self, mut states: &[u64], summaries: &mut Vec<StepSummary>, successors: &mut Vec<u64>) -> Result<()> {
        let words = self.routines.words();
        while states.len() >= words {
            let mut written = successors.len();
            let compiled = self.routines.attempt(|runner, list| {
                successors.truncate(written);
                while let Some((state, rest)) = states.split_at_checked(words) {
                    summaries.push(runner.begin().summary(state, list, successors)?);
                    (states, written) = (rest, successors.len());
                }
                Some(())
            });
            self.unless_bailed(compiled, || {
                let state;
                (state, states) = states.split_at(words);
                successors.truncate(written);
                expand_by_steps(self, state, summaries, successors)
            })?;
        }
        Ok(())
    }

    fn summaries(&self, states: &[u64], summaries: &mut Vec<StepSummary>) -> Result<()> {
        let mut successors = Vec::new();
        states.chunks_exact(self.routines.words()).try_for_each(|state| {
            let compiled =
                self.routines.attempt(|runner, list| runner.begin().summary_alone(state, list, &mut successors));
            self.unless_bailed(compiled.map(|summary| summaries.push(summary)), || {
                self.expand(state, summaries, &mut successors)
            })
        })
    }

    fn play_out(
        &self,
        from: &[u64],
        count: u64,
        random: &mut Random,
        tally: &mut Tally,
        limits: &Limits,
    ) -> Result<()> {
        self.rules().with_passing_records(from, |from| self.play_out_with(false, from, count, random, tally, limits))
    }
}

impl Earnings for CompiledGame {
    fn discount(&self) -> &Rational {
        self.interpreter.discount()
    }

    fn earned(&self, state: &[u64], step: &[Move], earned: &mut [Rational]) -> Result<()> {
        earned.fill(Rational::ZERO);
        let compiled = self.routines.attempt(|runner, _| {
            let paid = runner.begin().earned(state, step)?;
            paid.iter().for_each(|(player, amount)| earned[*player] += rational(*amount));
            Some(())
        });
        self.unless_bailed(compiled, || self.interpreter.earned(state, step, earned))
    }

    fn final_payoffs(&self, end: &[u64], payoffs: &mut [Rational]) -> Result<()> {
        if self.rules().payoffs.is_none() {
            return self.winners(end).map(|winners| winners.write_payoffs(payoffs));
        }
        let compiled = self.routines.attempt(|runner, _| {
            let mut fractions = [[0, 1]; _];
            runner.begin().payoffs(end, &mut fractions)?;
            payoffs.iter_mut().zip(&fractions).for_each(|(payoff, fraction)| *payoff = rational(*fraction));
            Some(())
        });
        self.unless_bailed(compiled, || self.interpreter.final_payoffs(end, payoffs))
    }
}
