//! The default engine, which interprets a game until the work on it proves large.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use ludex_game::constructed::{Annotations, Referee, RoundsLeft};
use ludex_game::{
    Actor, Board, Earnings, Game, Info, Limits, Move, Player, PlayerSet, Random, Rational, Result, StepSummary,
};
use ludex_game::{Steps, Symmetry, Tactics, Tally, Turn};
use ludex_ir::{Interpreter, Rules};

/// How many states are interpreted before compiling is likely to pay.
const PATIENCE: usize = 200;
/// A state counts once more for each such time that it takes, so that a few dear ones also lead to compiling.
const STATE_TIME: Duration = Duration::from_micros(250);

pub struct Tiered {
    interpreter: Arc<Interpreter>,
    limits: Limits,
    interpreted: AtomicUsize,
    compiled: OnceLock<Arc<dyn Game>>,
}

impl Tiered {
    pub fn new(rules: &Arc<Rules>, limits: &Limits) -> Tiered {
        let interpreter = Arc::new(Interpreter::new(rules.clone(), limits.clone()));
        Tiered { interpreter, limits: limits.clone(), interpreted: AtomicUsize::new(0), compiled: OnceLock::new() }
    }

    /// On a machine that cranelift does not know, this is the interpreter still.
    fn compiled(&self) -> &dyn Game {
        let compile = || ludex_jit::compile(self.interpreter.rules().clone(), self.limits.clone());
        &**self.compiled.get_or_init(|| compile().unwrap_or_else(|_| self.interpreter.clone()))
    }

    /// Does work on so many states with whichever engine is due.
    #[inline]
    fn run<T>(&self, states: usize, work: impl FnOnce(&dyn Game) -> T) -> T {
        if self.compiled.get().is_some() || self.spend(states) > PATIENCE {
            return work(self.compiled());
        }
        let start = self.limits.now();
        let result = work(&*self.interpreter);
        self.spend((self.limits.now() - start).div_duration_f64(STATE_TIME) as usize);
        result
    }

    /// Gives the total spent.
    fn spend(&self, states: usize) -> usize {
        self.interpreted.fetch_add(states, Ordering::Relaxed) + states
    }
}

// A provided method left out here would quietly lose the engine's quicker version of it.
#[deny(clippy::missing_trait_methods)]
impl Game for Tiered {
    fn info(&self) -> &Info {
        self.interpreter.info()
    }

    fn start(&self) -> &[u64] {
        self.interpreter.start()
    }

    fn turn(&self, state: &[u64]) -> Result<Turn> {
        self.run(1, |game| game.turn(state))
    }

    fn moves(&self, state: &[u64], actor: Actor, moves: &mut Vec<Move>) -> Result<()> {
        self.run(1, |game| game.moves(state, actor, moves))
    }

    fn weight(&self, state: &[u64], chance_move: Move) -> Result<Rational> {
        self.run(1, |game| game.weight(state, chance_move))
    }

    fn apply(&self, state: &[u64], step: &[Move], next: &mut [u64]) -> Result<()> {
        self.run(1, |game| game.apply(state, step, next))
    }

    fn winners(&self, end: &[u64]) -> Result<PlayerSet> {
        self.run(1, |game| game.winners(end))
    }

    fn payoffs(&self, end: &[u64], payoffs: &mut [Rational]) -> Result<()> {
        self.run(1, |game| game.payoffs(end, payoffs))
    }

    fn write_move(&self, written: Move) -> String {
        self.interpreter.write_move(written)
    }

    fn percepts(&self, state: &[u64], step: &[Move], percepts: &mut [Vec<u64>]) -> Result<()> {
        self.run(1, |game| game.percepts(state, step, percepts))
    }

    fn view(&self, state: &[u64], player: Player, view: &mut Vec<u64>) -> Result<()> {
        self.run(1, |game| game.view(state, player, view))
    }

    fn remembers(&self, player: Player, state: &[u64], earlier: &[u64]) -> Option<bool> {
        self.interpreter.remembers(player, state, earlier)
    }

    fn steps(&self, state: &[u64], steps: &mut Steps) -> Result<()> {
        self.run(1, |game| game.steps(state, steps))
    }

    fn expand(&self, states: &[u64], summaries: &mut Vec<StepSummary>, successors: &mut Vec<u64>) -> Result<()> {
        self.run(states.len(), |game| game.expand(states, summaries, successors))
    }

    fn summaries(&self, states: &[u64], summaries: &mut Vec<StepSummary>) -> Result<()> {
        self.run(states.len(), |game| game.summaries(states, summaries))
    }

    /// Always compiled, so that what a seed gives does not depend on earlier work.
    fn play_out(
        &self,
        from: &[u64],
        count: u64,
        random: &mut Random,
        tally: &mut Tally,
        limits: &Limits,
    ) -> Result<()> {
        self.compiled().play_out(from, count, random, tally, limits)
    }

    fn spell_stakes(&self, state: &[u64], words: &mut Vec<u64>) -> bool {
        self.run(0, |game| game.spell_stakes(state, words))
    }

    fn earnings(&self) -> Option<&dyn Earnings> {
        self.interpreter.earnings().and(Some(self))
    }

    fn constant_sum(&self) -> Option<Rational> {
        self.compiled().constant_sum()
    }

    fn symmetries(&self) -> &[Symmetry] {
        self.compiled().symmetries()
    }

    fn board(&self) -> Option<Board> {
        self.interpreter.board()
    }

    fn tactics(&self) -> Option<&dyn Tactics> {
        self.compiled().tactics()
    }

    fn annotations(&self) -> Option<&dyn Annotations> {
        None
    }

    fn rounds_left(&self, _state: &[u64]) -> Result<Option<RoundsLeft>> {
        Ok(None)
    }

    fn referee(&self) -> Option<&dyn Referee> {
        None
    }
}

impl Earnings for Tiered {
    fn discount(&self) -> &Rational {
        self.interpreter.discount()
    }

    fn earned(&self, state: &[u64], step: &[Move], earned: &mut [Rational]) -> Result<()> {
        self.run(1, |game| game.earnings().unwrap_or(&*self.interpreter).earned(state, step, earned))
    }

    fn final_payoffs(&self, end: &[u64], payoffs: &mut [Rational]) -> Result<()> {
        self.run(1, |game| game.earnings().unwrap_or(&*self.interpreter).final_payoffs(end, payoffs))
    }
}
