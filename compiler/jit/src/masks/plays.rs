//! Makes a masked game's random plays, with the quickest code that suits it.

use std::sync::OnceLock;

use ludex_game::{
    Game, Limits, Move, PlayerSet, Random, Rational, Result, Scoring, Tally, Turn, choose_step, play_out_choosing,
};
use ludex_optimise::{PAYOFF_SCALE, Plan, PositionalGame};

use super::MaskedGame;
use super::placement::ShuffledPlayouts;
use super::playout::{Playouts, STEP_BUDGET, Stop};
use super::positional::PositionalPlayouts;
use crate::module::Capture;
use crate::stack::with_room_to_compile;

/// How many plays one call of compiled code makes.
const PLAYS_AT_ONCE: u64 = 512;

/// Each is made when it is first needed, and is `None` if it does not suit the game.
#[derive(Default)]
pub(super) struct PlayCode {
    positional: OnceLock<Option<PositionalPlayouts>>,
    plan_by_lines: OnceLock<Option<Plan>>,
    shuffles: OnceLock<Option<ShuffledPlayouts>>,
    playouts: OnceLock<Option<Playouts>>,
}

/// The plays of each call of compiled code, for so many in all.
pub(super) fn batches(count: u64) -> impl Iterator<Item = usize> {
    (0..count).step_by(PLAYS_AT_ONCE as usize).map(move |done| PLAYS_AT_ONCE.min(count - done) as usize)
}

/// Whether a plan other than the game's own may be used for playouts. Unless they are shuffles, [`MaskedGame::replay`]
/// must be able to repeat its choices with the game's own plan, so the two must have the same rows.
pub(super) fn can_stand_in<'a>(plan: &Plan, own: impl FnOnce() -> Option<&'a Plan>) -> bool {
    plan.is_placement || own().is_some_and(|own| own.rows == plan.rows)
}

impl MaskedGame {
    fn positional_playouts(&self) -> Option<&PositionalPlayouts> {
        let prove = || PositionalGame::new(self.general.rules(), &self.limits);
        self.plays.positional.get_or_init(|| PositionalPlayouts::new(with_room_to_compile(prove)?).ok()).as_ref()
    }

    /// The form in which the game's random plays are made, if it is positional.
    pub fn positional(&self) -> Option<&PositionalGame> {
        Some(&self.positional_playouts()?.game)
    }

    fn plan_by_lines(&self) -> Option<&Plan> {
        let by_lines = self.plays.plan_by_lines.get_or_init(|| self.with_ground(Plan::by_lines)?).as_ref();
        by_lines.filter(|plan| can_stand_in(plan, || self.plan()))
    }

    /// The plan for the random plays of a game that is not positional.
    pub fn playout_plan(&self) -> Option<&Plan> {
        self.plan_by_lines().or_else(|| self.plan())
    }

    /// [`Game::play_out`].
    pub(super) fn play_quickly(
        &self,
        from: &[u64],
        count: u64,
        random: &mut Random,
        tally: &mut Tally,
        limits: &Limits,
    ) -> Result<()> {
        if let Some(done) = self.positional_playouts().and_then(|code| code.run(from, count, random, tally, limits)) {
            return done;
        }
        let mut results = Vec::new();
        if let Some(shuffles) = self.shuffles()
            && let Some(legal) = self.shuffled_actions(shuffles, from)
        {
            return batches(count).try_for_each(|plays| {
                tally.steps += shuffles.run(from, &legal, plays, random, &mut results);
                limits.check().and(self.tally_results(&results, tally))
            });
        }
        let plan = || self.playout_plan().filter(|plan| plan.groups().all(|group| group.has_equal_weights));
        let compile = || Playouts::new(plan()?, self.info().scoring, Capture::default()).ok();
        let Some(playouts) = self.plays.playouts.get_or_init(compile) else {
            return self.general.play_out_drawing(from, count, random, tally, limits);
        };
        let mut left = count;
        while left > 0 {
            limits.check()?;
            let wanted = left.min(PLAYS_AT_ONCE) as usize;
            let mut before = random.clone();
            let progress = playouts.run(from, wanted, random, &mut results);
            if let Err(error) = self.tally_results(&results, tally) {
                // Only by playing again can the error be given its play.
                return self.replay(from, progress.plays as u64, &mut before, tally, limits).and(Err(error));
            }
            tally.steps += progress.steps;
            let is_cut_short = progress.plays < wanted;
            // The states of a plan by lines are not the game's, so no play can go on from one.
            let stop = progress.stop.filter(|_| self.plan_by_lines().is_none());
            match stop.and_then(|stop| self.finish(playouts, stop, &mut results, tally, limits)) {
                Some(after) => *random = after,
                None => self.replay(from, is_cut_short.into(), random, tally, limits)?,
            }
            left -= progress.plays as u64 + u64::from(is_cut_short);
        }
        Ok(())
    }

    /// Finishes a play, with general code for each step at which compiled code stops, and gives the random stream after
    /// it. `None`, with nothing tallied, if the play fails or is very long.
    fn finish(
        &self,
        playouts: &Playouts,
        mut stop: Stop,
        results: &mut Vec<u64>,
        tally: &mut Tally,
        limits: &Limits,
    ) -> Option<Random> {
        let mut step = Vec::new();
        let mut next = stop.state.clone();
        while stop.steps < STEP_BUDGET {
            limits.check().ok()?;
            let turn = self.turn(&stop.state).ok()?;
            if turn == Turn::End {
                self.tally_end(&stop.state, tally).ok()?;
                tally.steps += stop.steps;
                return Some(stop.random);
            }
            self.choose(&stop.state, turn, &mut stop.random, &mut step).ok()?;
            self.apply(&stop.state, &step, &mut next).ok()?;
            let progress = playouts.run(&next, 1, &mut stop.random, results);
            if progress.plays == 1 {
                self.tally_results(results, tally).ok()?;
                tally.steps += stop.steps + 1 + progress.steps;
                return Some(stop.random);
            }
            stop = progress.stop.map(|later| Stop { steps: stop.steps + 1 + later.steps, ..later })?;
        }
        None
    }

    /// Makes plays one step at a time, with the choices that the code of the game's own plan would make.
    pub fn replay(
        &self,
        from: &[u64],
        count: u64,
        random: &mut Random,
        tally: &mut Tally,
        limits: &Limits,
    ) -> Result<()> {
        let choose =
            |state: &[u64], turn, random: &mut Random, step: &mut Vec<Move>| self.choose(state, turn, random, step);
        play_out_choosing(self, from, count, random, tally, limits, &choose)
    }

    fn choose(&self, state: &[u64], turn: Turn, random: &mut Random, step: &mut Vec<Move>) -> Result<()> {
        let Some(made) = self.draw(state, random) else { return choose_step(&self.general, state, turn, random, step) };
        step.splice(.., [made]);
        Ok(())
    }

    /// The code for shuffled plays, if the game is of that kind.
    fn shuffles(&self) -> Option<&ShuffledPlayouts> {
        let compile =
            || ShuffledPlayouts::new(self.playout_plan().filter(|plan| plan.is_placement)?, Capture::default()).ok();
        self.plays.shuffles.get_or_init(compile).as_ref()
    }

    /// The legal actions to shuffle, unless the game has ended.
    fn shuffled_actions(&self, shuffles: &ShuffledPlayouts, from: &[u64]) -> Option<Vec<u64>> {
        let mut moves = Vec::new();
        self.moves(from, self.turn(from).ok()?.actors().next()?, &mut moves).ok()?;
        moves.into_iter().map(|made| shuffles.action(made)).collect()
    }

    fn tally_results(&self, results: &[u64], tally: &mut Tally) -> Result<()> {
        if self.info().scoring == Scoring::Winners {
            for (player, sum) in tally.payoffs.iter_mut().enumerate() {
                *sum +=
                    f64::from(results.iter().map(|winners| i32::from(PlayerSet(*winners).payoff(player))).sum::<i32>());
            }
            return Ok(());
        }
        if self.plan().is_some_and(|plan| plan.has_payoffs) {
            for payoffs in results.chunks_exact(tally.payoffs.len()) {
                let sums = tally.payoffs.iter_mut().zip(payoffs);
                sums.for_each(|(sum, payoff)| *sum += *payoff as i64 as f64 / PAYOFF_SCALE as f64);
            }
            return Ok(());
        }
        results.chunks_exact(self.info().words()).try_for_each(|end| self.tally_end(end, tally))
    }

    fn tally_end(&self, end: &[u64], tally: &mut Tally) -> Result<()> {
        let mut payoffs = vec![Rational::ZERO; tally.payoffs.len()];
        self.general.payoffs(end, &mut payoffs).map(|()| tally.add(&payoffs))
    }
}
