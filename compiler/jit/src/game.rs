//! Rules as a [`Game`], by compilation.

use std::sync::Arc;

use ludex_game::{Actor, Game, Info, Limits, Move, Player, PlayerSet, Rational, Result, Turn};
use ludex_ir::{Interpreter, Rules};

use crate::module::check_host;

/// A game on the general tier.
pub struct CompiledGame {
    interpreter: Interpreter,
}

impl CompiledGame {
    pub fn new(rules: Arc<Rules>, limits: Limits) -> Result<CompiledGame> {
        check_host()?;
        Ok(CompiledGame { interpreter: Interpreter::new(rules, limits) })
    }

    pub fn rules(&self) -> &Arc<Rules> {
        self.interpreter.rules()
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
        self.interpreter.turn(state)
    }

    fn moves(&self, state: &[u64], actor: Actor, moves: &mut Vec<Move>) -> Result<()> {
        self.interpreter.moves(state, actor, moves)
    }

    fn weight(&self, state: &[u64], chance_move: Move) -> Result<Rational> {
        self.interpreter.weight(state, chance_move)
    }

    fn apply(&self, state: &[u64], step: &[Move], next: &mut [u64]) -> Result<()> {
        self.interpreter.apply(state, step, next)
    }

    fn winners(&self, end: &[u64]) -> Result<PlayerSet> {
        self.interpreter.winners(end)
    }

    fn payoffs(&self, end: &[u64], payoffs: &mut [Rational]) -> Result<()> {
        self.interpreter.payoffs(end, payoffs)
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
}
