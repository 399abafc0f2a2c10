//! Lists the moves of a position that are worth searching.

use ludex_game::{Actor, Game, Move, Player, Rational, Result, Steps, Survey, Tactics, Turn};
use rustc_hash::FxHashSet;

use super::goal::Goal;

/// Without [`Tactics`], the history heuristic's number for a move, its action, is its remainder by this prime.
const PLAIN_ACTIONS: usize = 1021;

/// A position that a search may visit. Its state and its key are places in the search's arena.
#[derive(Clone, Copy, Default)]
pub(super) struct Child {
    pub state: usize,
    pub key: usize,
    pub hash: u64,
    /// The greatest is tried first.
    pub priority: i64,
    /// The action that leads here, numbered apart for the two players.
    pub action: u32,
    /// The work that a search from here had taken when it was last reviewed.
    pub spent: f32,
    /// See [`Survey::header`].
    pub promise: u16,
    pub mover: u8,
    /// Whether it is so quick to solve that it goes in the thread's own table, and not in the shared one.
    pub is_minor: bool,
}

impl Child {
    #[inline(always)]
    pub fn state<'a>(&self, arena: &'a [u64], words: usize) -> &'a [u64] {
        &arena[self.state..][..words]
    }

    #[inline(always)]
    pub fn mover(&self) -> Player {
        self.mover.into()
    }
}

pub(super) struct ChildGenerator<'a> {
    game: &'a dyn Game,
    tactics: Option<&'a dyn Tactics>,
    steps: Steps,
    replies: Vec<Move>,
    /// Records as [`Tactics::survey`] writes them.
    records: Vec<u64>,

    /// The payoffs at the ends that were met.
    pub payoffs: FxHashSet<Rational>,
}

impl<'a> ChildGenerator<'a> {
    pub fn new(game: &'a dyn Game) -> ChildGenerator<'a> {
        let tactics = game.tactics();
        let records = vec![0; tactics.map_or(0, Tactics::most_children) * (1 + game.info().words())];

        ChildGenerator {
            game,
            tactics,
            steps: Steps::default(),
            replies: Vec::new(),
            records,
            payoffs: FxHashSet::default(),
        }
    }

    /// A bound on [`Child::action`].
    pub fn actions(&self) -> usize {
        2 * self.tactics.map_or(PLAIN_ACTIONS, |tactics| tactics.actions().max(1))
    }

    /// How many children a position has that are not plainly lost, or `None` if a move meets the mover's goal at once.
    #[inline(always)]
    pub fn generate(&mut self, state: &[u64], mover: Player, goal: &Goal) -> Result<Option<usize>> {
        let Some(tactics) = self.tactics else { return self.generate_by_steps(state, mover, goal) };
        match tactics.survey(state, &mut self.records) {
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
        let actions = self.actions() as u64 / 2;
        self.records.resize(self.records.len().max(self.steps.len() * stride), 0);
        let mut children = 0;
        for (step, successor) in self.steps.iter() {
            if let Turn::Player(next) = self.game.turn(successor)? {
                // With nothing known of threats, the promise of a move is that it leaves the opponent few replies.
                self.replies.clear();
                if next != mover {
                    self.game.moves(successor, Actor::Player(next), &mut self.replies)?;
                }
                let promise = u64::from(u16::MAX).saturating_sub(self.replies.len() as u64);
                let action = step[0].0 % actions;
                let record = &mut self.records[children * stride..][..stride];
                record[0] = promise << 32 | action << 1 | next as u64;
                record[1..].copy_from_slice(successor);
                children += 1;
            } else if goal.victor(self.game, successor, &mut self.payoffs)? == mover {
                return Ok(None);
            }
        }
        Ok(Some(children))
    }

    /// One of the children last generated, with its state. Its places, hash and priority are left to the caller.
    #[inline(always)]
    pub fn child(&self, index: usize, mover: Player, words: usize) -> (Child, &[u64]) {
        let record = &self.records[index * (1 + words)..][..1 + words];
        let (next, action, promise) = Survey::header(record[0]);
        let (action, promise) = ((2 * action + mover) as u32, promise.min(u16::MAX.into()) as u16);
        (Child { action, promise, mover: next as u8, ..Child::default() }, &record[1..])
    }
}

/// Puts the greatest priority first, and keeps ties in order.
#[inline(always)]
pub(super) fn sort(children: &mut [Child]) {
    if children.len() > 16 {
        return children.sort_by_key(|child| std::cmp::Reverse(child.priority));
    }
    for mut place in 1..children.len() {
        let child = children[place];
        while place > 0 && children[place - 1].priority < child.priority {
            children[place] = children[place - 1];
            place -= 1;
        }
        children[place] = child;
    }
}
