//! The question that one search answers.

use ludex_game::{Game, Player, PlayerSet, Rational, Result, Scoring};
use rustc_hash::FxHashSet;

/// A set of ends that a player tries to force. The *victor* at a position is that player if she can, and otherwise her
/// opponent, so there are no draws.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Goal {
    pub player: Player,
    bound: Rational,
    strict: bool,
    /// Under [`Scoring::Winners`], the victor for each set of winners.
    victors: [Player; 4],
}

impl Goal {
    pub fn at_least(player: Player, payoff: Rational) -> Goal {
        Goal::new(player, payoff, false)
    }

    pub fn above(player: Player, payoff: Rational) -> Goal {
        Goal::new(player, payoff, true)
    }

    pub fn sole_win(player: Player) -> Goal {
        let mut goal = Goal::at_least(player, Rational::ONE);
        goal.victors[0b11] = 1 - player;
        goal
    }

    fn new(player: Player, bound: Rational, strict: bool) -> Goal {
        let mut goal = Goal { player, bound, strict, victors: [0; 4] };
        goal.victors = [0, 1, 2, 3].map(|winners| goal.victor_given(&PlayerSet(winners).payoff(player).into()));
        goal
    }

    fn victor_given(&self, payoff: &Rational) -> Player {
        let met = if self.strict { *payoff > self.bound } else { *payoff >= self.bound };
        if met { self.player } else { 1 - self.player }
    }

    /// The victor of a drawn game.
    #[inline]
    pub fn victor_of_draw(&self) -> Player {
        self.victors[0]
    }

    /// The victor at an end. Under [`Scoring::Payoffs`], the payoff of the goal's player joins `met`.
    pub fn victor(&self, game: &dyn Game, end: &[u64], met: &mut FxHashSet<Rational>) -> Result<Player> {
        if game.info().scoring == Scoring::Winners {
            return Ok(self.victors[game.winners(end)?.0 as usize]);
        }
        let mut payoffs = [Rational::ZERO; 2];
        game.payoffs(end, &mut payoffs)?;
        let victor = self.victor_given(&payoffs[self.player]);
        met.insert(std::mem::take(&mut payoffs[self.player]));
        Ok(victor)
    }
}
