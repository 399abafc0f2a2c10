//! Alpha-beta search for two players with opposed interests, as a series of questions with a yes or no answer.

mod children;
mod context;
mod goal;
mod history;
mod network;
mod ordering;
mod path;
mod prover;
mod rater;
mod symmetry;
mod table;
mod thread;
mod windows;

use ludex_game::{Error, Game, Limits, Move, Player, Rational, Result, Scoring, Steps, Turn};

use crate::{Answer, Extent, Method, Options, Ties};
use goal::Goal;
use prover::Prover;

/// Why a search ended without an answer.
enum Undecided {
    /// The search cannot decide this game, as when it has met a cycle.
    Unsuited,
    Failed(Error),
}

impl From<Error> for Undecided {
    fn from(error: Error) -> Undecided {
        Undecided::Failed(error)
    }
}

/// Solves a game without chance or simultaneous steps, or returns `None` if a search cannot.
pub fn alpha_beta(game: &dyn Game, root: &[u64], options: Options, limits: &Limits) -> Result<Option<Answer>> {
    let (2, Turn::Player(mover)) = (game.info().players.len(), game.turn(root)?) else { return Ok(None) };
    let mut search = RootSearch { game, root, mover, extent: options.extent, prover: Prover::new(game, root, limits) };
    let sum = game.constant_sum().or_else(|| game.tactics().map(|_| Rational::ZERO));
    let outcome = match (game.info().scoring, sum) {
        (Scoring::Winners, Some(sum)) if sum.is_zero() => search.win_draw_or_loss(),
        (Scoring::Winners, _) if options.ties == Ties::Pessimistic => search.sole_win(),
        // With a negative sum, both players might prefer an endless play that the search never meets.
        (Scoring::Payoffs, Some(sum)) if sum >= Rational::ZERO => search.payoff(&sum),
        _ => Err(Undecided::Unsuited),
    };
    match outcome {
        Ok(answer) => Ok(Some(answer)),
        Err(Undecided::Unsuited) => Ok(None),
        Err(Undecided::Failed(error)) => Err(error),
    }
}

struct RootSearch<'a> {
    game: &'a dyn Game,
    root: &'a [u64],
    mover: Player,
    extent: Extent,
    prover: Prover<'a>,
}

impl RootSearch<'_> {
    fn win_draw_or_loss(&mut self) -> Result<Answer, Undecided> {
        for payoff in [Rational::ONE, Rational::ZERO] {
            let goal = Goal::at_least(self.mover, payoff.clone());
            if self.prover.forces(&goal, None)? {
                let best = self.moves_where(|prover, successor| prover.forces(&goal, Some(successor)))?;
                return Ok(self.answer(payoff, &Rational::ZERO, best));
            }
        }
        self.loss()
    }

    /// Where both players might win at once, a search proves only that one of them can win alone. A player who is
    /// pessimistic likes nothing better, so backward induction would agree.
    fn sole_win(&mut self) -> Result<Answer, Undecided> {
        let (win, loss) = (Goal::sole_win(self.mover), Goal::sole_win(1 - self.mover));
        if !self.prover.forces(&win, None)? {
            return if self.prover.forces(&loss, None)? { self.loss() } else { Err(Undecided::Unsuited) };
        }
        let mut others = Vec::new();
        let best = self.moves_where(|prover, successor| {
            let wins = prover.forces(&win, Some(successor))?;
            others.extend((!wins).then(|| successor.to_vec()));
            Ok(wins)
        })?;
        // A move to a shared win would be best too, so every other move must be shown to lose.
        for successor in others {
            if !self.prover.forces(&loss, Some(&successor))? {
                return Err(Undecided::Unsuited);
            }
        }
        Ok(self.answer(Rational::ONE, &Rational::ZERO, best))
    }

    fn loss(&mut self) -> Result<Answer, Undecided> {
        let best = self.moves_where(|_, _| Ok(true))?;
        Ok(self.answer(Rational::NEG_ONE, &Rational::ZERO, best))
    }

    /// Bisects the payoffs that the search has met, until the mover can force one of them and no more.
    fn payoff(&mut self, sum: &Rational) -> Result<Answer, Undecided> {
        let mut forced = None;
        let mut denied = None;
        let mut candidates = vec![sum / Rational::from(2)];
        let value = loop {
            if candidates.is_empty() {
                let value: Rational = forced.clone().ok_or(Undecided::Unsuited)?;
                if !self.prover.forces(&Goal::above(self.mover, value.clone()), None)? {
                    break value;
                }
            } else {
                let middle = candidates.swap_remove(candidates.len() / 2);
                let is_forced = self.prover.forces(&Goal::at_least(self.mover, middle.clone()), None)?;
                *(if is_forced { &mut forced } else { &mut denied }) = Some(middle);
            }
            candidates.extend(self.prover.take_payoffs());
            candidates.retain(|payoff| {
                forced.as_ref().is_none_or(|low| payoff > low) && denied.as_ref().is_none_or(|high| payoff < high)
            });
            candidates.sort_unstable();
            candidates.dedup();
        };
        let goal = Goal::at_least(self.mover, value.clone());
        let best = self.moves_where(|prover, successor| prover.forces(&goal, Some(successor)))?;
        Ok(self.answer(value, sum, best))
    }

    /// The moves to the successors that pass a test, if moves were asked for.
    fn moves_where(
        &mut self,
        mut test: impl FnMut(&mut Prover, &[u64]) -> Result<bool, Undecided>,
    ) -> Result<Vec<Move>, Undecided> {
        let mut steps = Steps::default();
        let mut moves = Vec::new();
        if self.extent != Extent::Value {
            self.game.steps(self.root, &mut steps)?;
        }
        for (step, successor) in steps.iter() {
            if test(&mut self.prover, successor)? {
                moves.push(step[0]);
            }
        }
        Ok(moves)
    }

    fn answer(&self, payoff: Rational, sum: &Rational, best: Vec<Move>) -> Answer {
        let mut value = vec![sum - &payoff; 2];
        value[self.mover] = payoff;
        Answer { value, best, method: Method::AlphaBeta, positions: None, distance: None }
    }
}
