//! Playouts of a positional game, on the planes that the optimiser has laid out for it.

use ludex_game::{Limits, Random, Result, Scoring, Tally};
use ludex_optimise::PositionalGame;

use super::placement::ShuffledPlayouts;
use super::playout::Playouts;
use super::plays::batches;
use crate::module::Capture;

pub struct PositionalPlayouts {
    pub game: PositionalGame,
    code: Code,
}

enum Code {
    Shuffles(ShuffledPlayouts),
    Steps(Playouts),
}

impl PositionalPlayouts {
    pub fn new(game: PositionalGame) -> Result<PositionalPlayouts> {
        let code = match game.plan.is_placement {
            true => Code::Shuffles(ShuffledPlayouts::new(&game.plan, Capture::default())?),
            false => Code::Steps(Playouts::new(&game.plan, Scoring::Winners, Capture::default())?),
        };
        Ok(PositionalPlayouts { game, code })
    }

    /// [`ludex_game::Game::play_out`]. `None` if play cannot reach this position.
    pub fn run(
        &self,
        from: &[u64],
        count: u64,
        random: &mut Random,
        tally: &mut Tally,
        limits: &Limits,
    ) -> Option<Result<()>> {
        let (from, open) = self.game.planes.encode(from)?;
        let mut results = Vec::new();
        Some(batches(count).try_for_each(|plays| {
            tally.steps += match &self.code {
                Code::Shuffles(shuffles) if let Some(winners) = shuffles.winners_at(&from) => {
                    results = vec![winners; plays];
                    0
                }
                Code::Shuffles(shuffles) => shuffles.run(&from, &open, plays, random, &mut results),
                // No rule of such a game fails, and a batch of its plays is within the budget of steps.
                Code::Steps(playouts) => playouts.run(&from, plays, random, &mut results).steps,
            };
            debug_assert_eq!(results.len(), plays);
            let players = tally.payoffs.len();
            for (outcome, payoffs) in self.game.payoffs.iter().enumerate() {
                let winners = if outcome < players { 1 << outcome } else { 0 };
                let times = results.iter().filter(|result| **result == winners).count() as f64;
                tally.payoffs.iter_mut().zip(payoffs).for_each(|(sum, payoff)| *sum += times * payoff);
            }
            limits.check()
        }))
    }
}
