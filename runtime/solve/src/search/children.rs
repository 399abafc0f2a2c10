//! Lists the moves of a position that are worth searching, and learns which to try first.

use ludex_game::{Game, Player, Rational, Result, Steps, Survey, Tactics, Turn};
use rustc_hash::FxHashSet;

use super::goal::Goal;

/// Without [`Tactics`], moves are hashed to this many bits of action.
const ACTION_BITS: u32 = 12;

/// A position that a search may visit. Its state and its key are places in the search's arena.
#[derive(Clone, Copy, Default)]
pub(super) struct Child {
    pub state: usize,
    pub key: usize,
    pub hash: u64,
    /// The greatest is tried first.
    pub priority: i64,
    /// The place in the history of the move that leads here.
    pub action: u32,
    pub mover: u32,
}

#[derive(Clone)]
pub(super) struct Generator<'a> {
    game: &'a dyn Game,
    tactics: Option<&'a dyn Tactics>,
    steps: Steps,
    /// Records as [`Tactics::survey`] writes them.
    records: Vec<u64>,
    /// How well each action of each player has done.
    history: Vec<i64>,
    /// The payoffs at the ends that were met.
    pub payoffs: FxHashSet<Rational>,
}

impl<'a> Generator<'a> {
    pub fn new(game: &'a dyn Game) -> Generator<'a> {
        let tactics = game.tactics();
        let records = vec![0; tactics.map_or(0, Tactics::most_children) * (1 + game.info().words())];
        let history = vec![0; 2 * tactics.map_or(0, Tactics::actions).max(1 << ACTION_BITS)];
        Generator { game, tactics, steps: Steps::default(), records, history, payoffs: FxHashSet::default() }
    }

    /// How many children a position has that are not plainly lost, or `None` if a move meets the mover's goal at once.
    #[inline(always)]
    pub fn generate(&mut self, state: &[u64], mover: Player, goal: &Goal) -> Result<Option<usize>> {
        match self.tactics.and_then(|tactics| tactics.survey(state, &mut self.records)) {
            Some(Survey { settled, children }) => {
                let wins = settled > 0 || settled == 0 && goal.victor_of_draw() == mover;
                Ok((!wins).then_some(children))
            }
            None => self.generate_by_steps(state, mover, goal),
        }
    }

    fn generate_by_steps(&mut self, state: &[u64], mover: Player, goal: &Goal) -> Result<Option<usize>> {
        self.game.steps(state, &mut self.steps)?;
        let stride = 1 + state.len();
        self.records.resize(self.records.len().max(self.steps.len() * stride), 0);
        let mut children = 0;
        for (step, successor) in self.steps.iter() {
            if let Turn::Player(next) = self.game.turn(successor)? {
                let action = step[0].0.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - ACTION_BITS);
                let record = &mut self.records[children * stride..][..stride];
                record[0] = action << 1 | next as u64;
                record[1..].copy_from_slice(successor);
                children += 1;
            } else if goal.victor(self.game, successor, &mut self.payoffs)? == mover {
                return Ok(None);
            }
        }
        Ok(Some(children))
    }

    /// One of the children last generated, with its state. Its places and its hash are left to the caller.
    #[inline(always)]
    pub fn child(&self, index: usize, mover: Player, words: usize) -> (Child, &[u64]) {
        let record = &self.records[index * (1 + words)..][..1 + words];
        let (next, action, promise) = Survey::header(record[0]);
        let action = 2 * action + mover;
        let priority = (i64::from(promise) << 40) + self.history[action];
        (Child { priority, action: action as u32, mover: next as u32, ..Child::default() }, &record[1..])
    }

    /// Learns that the last of these moves met the mover's goal, after the others had failed to.
    #[inline(always)]
    pub fn reward(&mut self, tried: &[Child]) {
        if let [failed @ .., best] = tried {
            self.history[best.action as usize] += failed.len() as i64;
            failed.iter().for_each(|child| self.history[child.action as usize] -= 1);
        }
    }
}
