//! Rules as a [`Game`], by compilation. Wherever compiled code bails out, the interpreter does that one operation.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use ludex_game::{
    Actor, Game, Info, Limits, Move, Outline, Player, PlayerSet, Random, Rational, Result, Steps, Tally, Turn,
    expand_by_steps, list_steps, play_out_by_steps,
};
use ludex_ir::{Interpreter, Rules};

use crate::module::check_host;
use crate::run::{PlayoutBuffers, Routines, rational};

/// A game on the general tier, which takes any rules.
pub struct CompiledGame {
    routines: Routines,
    interpreter: Interpreter,
    bails: AtomicU64,
}

impl CompiledGame {
    /// Compiles nothing yet. Fails if there is no code generator for this machine.
    pub fn new(rules: Arc<Rules>, limits: Limits) -> Result<CompiledGame> {
        check_host()?;
        let routines = Routines::new(Arc::clone(&rules), limits.clone());
        Ok(CompiledGame { routines, interpreter: Interpreter::new(rules, limits), bails: AtomicU64::new(0) })
    }

    pub fn rules(&self) -> &Arc<Rules> {
        &self.routines.rules
    }

    /// How often compiled code has bailed out of an operation.
    pub fn bails(&self) -> u64 {
        self.bails.load(Ordering::Relaxed)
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
        let compiled = self.routines.attempt(|runner, _| runner.begin().apply(state, step, next));
        self.unless_bailed(compiled, || self.interpreter.apply(state, step, next))
    }

    fn winners(&self, end: &[u64]) -> Result<PlayerSet> {
        if self.rules().wins.is_none() && self.rules().payoffs.is_some() {
            let mut payoffs = vec![Rational::ZERO; self.info().players.len()];
            return self.payoffs(end, &mut payoffs).map(|()| PlayerSet::sole_best(&payoffs));
        }
        let compiled = self.routines.attempt(|runner, _| runner.begin().winners(end));
        self.unless_bailed(compiled, || self.interpreter.winners(end))
    }

    fn payoffs(&self, end: &[u64], payoffs: &mut [Rational]) -> Result<()> {
        if self.rules().payoffs.is_none() {
            return self.winners(end).map(|winners| winners.write_payoffs(payoffs));
        }
        let compiled = self.routines.attempt(|runner, _| {
            let mut fractions = [[0, 1]; _];
            runner.begin().payoffs(end, &mut fractions)?;
            payoffs.iter_mut().zip(&fractions).for_each(|(payoff, fraction)| *payoff = rational(*fraction));
            Some(())
        });
        self.unless_bailed(compiled, || self.interpreter.payoffs(end, payoffs))
    }

    fn write_move(&self, written: Move) -> String {
        self.interpreter.write_move(written)
    }

    fn percepts(&self, state: &[u64], step: &[Move], percepts: &mut [Vec<u64>]) -> Result<()> {
        self.interpreter.percepts(state, step, percepts)
    }

    fn view(&self, state: &[u64], player: Player, view: &mut Vec<u64>) -> Result<()> {
        self.interpreter.view(state, player, view)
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

    fn expand(&self, mut states: &[u64], outlines: &mut Vec<Outline>, successors: &mut Vec<u64>) -> Result<()> {
        let words = self.routines.words();
        while states.len() >= words {
            let mut written = successors.len();
            let compiled = self.routines.attempt(|runner, list| {
                successors.truncate(written);
                while let Some((state, rest)) = states.split_at_checked(words) {
                    outlines.push(runner.begin().outline(state, list, successors)?);
                    (states, written) = (rest, successors.len());
                }
                Some(())
            });
            self.unless_bailed(compiled, || {
                let state;
                (state, states) = states.split_at(words);
                successors.truncate(written);
                expand_by_steps(self, state, outlines, successors)
            })?;
        }
        Ok(())
    }

    fn play_out(
        &self,
        from: &[u64],
        mut count: u64,
        random: &mut Random,
        tally: &mut Tally,
        limits: &Limits,
    ) -> Result<()> {
        let mut playout = PlayoutBuffers::new(self.routines.words());
        while count > 0 {
            let compiled = self.routines.attempt(|runner, list| {
                while count > 0 {
                    // A play that bails out is made again with the same choices.
                    let mut ahead = random.clone();
                    runner.play_out(from, (list, &mut playout), &mut ahead, tally, limits)?;
                    (*random, count) = (ahead, count - 1);
                }
                Some(())
            });
            self.unless_bailed(compiled, || {
                count -= 1;
                play_out_by_steps(self, from, 1, random, tally, limits)
            })?;
        }
        Ok(())
    }
}
