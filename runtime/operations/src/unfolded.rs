//! The tree of a game's plays, as a game.

use std::sync::Arc;

use ludex_diagnostic::Diagnostic;
use ludex_game::constructed::{Annotations, Referee};
use ludex_game::graph::StateSet;
use ludex_game::{
    Actor, Earnings, Error, Game, Info, Limits, Move, Player, PlayerSet, Random, Rational, Result, Steps, Tally, Turn,
};
use parking_lot::Mutex;

/// The most plays that are numbered. A game with a cycle has no end of them.
const MOST_PLAYS: usize = 1 << 25;

/// A game in which no two plays reach the same position. A state is the original one and then the number of its play.
pub struct Unfolded {
    game: Arc<dyn Game>,
    info: Info,
    start: Vec<u64>,
    /// Each play but the empty one, as the number of a shorter play and one more move.
    plays: Mutex<StateSet>,
}

impl Unfolded {
    pub fn new(game: Arc<dyn Game>) -> Unfolded {
        let mut info = game.info().clone();
        info.used_bits.push(2 * MOST_PLAYS as u64 - 1);
        Unfolded { info, start: [game.start(), &[0]].concat(), plays: Mutex::new(StateSet::new(2)), game }
    }

    fn original_earnings(&self) -> &dyn Earnings {
        self.game.earnings().expect("the tree has earnings only if the original has")
    }

    fn extend(&self, state: &[u64], step: &[Move]) -> Result<u64> {
        let mut plays = self.plays.lock();
        if plays.len() >= MOST_PLAYS {
            let message = format!("the unfolded game has more than the limit of {MOST_PLAYS} positions");
            return Err(Diagnostic::limit(message).note("a game with a cycle unfolds to an endless tree").into());
        }
        step.iter().try_fold(state[state.len() - 1], |play, made| Ok(u64::from(plays.insert(&[play, made.0])?.0) + 1))
    }
}

/// Runs a rule of the original game. A fault is made to name the unfolded state.
fn inside<T>(state: &[u64], rule: impl FnOnce(&[u64]) -> Result<T>) -> Result<T> {
    rule(&state[..state.len() - 1]).map_err(|error: Error| {
        let step = error.step().map(<[Move]>::to_vec);
        error.in_state(state, step.as_deref())
    })
}

// The original's `expand`, `tactics` and `symmetries` do not apply, since they know nothing of the numbers of plays.
impl Game for Unfolded {
    fn info(&self) -> &Info {
        &self.info
    }

    fn start(&self) -> &[u64] {
        &self.start
    }

    fn turn(&self, state: &[u64]) -> Result<Turn> {
        inside(state, |state| self.game.turn(state))
    }

    fn moves(&self, state: &[u64], actor: Actor, moves: &mut Vec<Move>) -> Result<()> {
        inside(state, |state| self.game.moves(state, actor, moves))
    }

    fn weight(&self, state: &[u64], chance_move: Move) -> Result<Rational> {
        inside(state, |state| self.game.weight(state, chance_move))
    }

    fn apply(&self, state: &[u64], step: &[Move], next: &mut [u64]) -> Result<()> {
        let (original, play) = next.split_at_mut(state.len() - 1);
        inside(state, |state| self.game.apply(state, step, original))?;
        play[0] = self.extend(state, step)?;
        Ok(())
    }

    fn winners(&self, end: &[u64]) -> Result<PlayerSet> {
        inside(end, |end| self.game.winners(end))
    }

    fn payoffs(&self, end: &[u64], payoffs: &mut [Rational]) -> Result<()> {
        inside(end, |end| self.game.payoffs(end, payoffs))
    }

    fn write_move(&self, written: Move) -> String {
        self.game.write_move(written)
    }

    fn percepts(&self, state: &[u64], step: &[Move], percepts: &mut [Vec<u64>]) -> Result<()> {
        inside(state, |state| self.game.percepts(state, step, percepts))
    }

    fn view(&self, state: &[u64], player: Player, view: &mut Vec<u64>) -> Result<()> {
        inside(state, |state| self.game.view(state, player, view))
    }

    fn steps(&self, state: &[u64], steps: &mut Steps) -> Result<()> {
        inside(state, |state| self.game.steps(state, steps))?;
        let mut successors = Vec::with_capacity(steps.len() * state.len());
        for (step, original) in steps.iter() {
            successors.extend_from_slice(original);
            successors.push(self.extend(state, step)?);
        }
        steps.successors = successors;
        Ok(())
    }

    /// What a play pays does not depend on its number, so the original plays it.
    fn play_out(
        &self,
        from: &[u64],
        count: u64,
        random: &mut Random,
        tally: &mut Tally,
        limits: &Limits,
    ) -> Result<()> {
        self.game.play_out(&from[..from.len() - 1], count, random, tally, limits)
    }

    fn earnings(&self) -> Option<&dyn Earnings> {
        self.game.earnings().and(Some(self))
    }

    fn constant_sum(&self) -> Option<Rational> {
        self.game.constant_sum()
    }

    fn annotations(&self) -> Option<&dyn Annotations> {
        self.game.annotations()
    }

    fn referee(&self) -> Option<&dyn Referee> {
        self.game.referee()
    }
}

impl Earnings for Unfolded {
    fn discount(&self) -> &Rational {
        self.original_earnings().discount()
    }

    fn earned(&self, state: &[u64], step: &[Move], earned: &mut [Rational]) -> Result<()> {
        inside(state, |state| self.original_earnings().earned(state, step, earned))
    }

    fn final_payoffs(&self, end: &[u64], payoffs: &mut [Rational]) -> Result<()> {
        inside(end, |end| self.original_earnings().final_payoffs(end, payoffs))
    }
}
