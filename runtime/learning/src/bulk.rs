//! Steps a block of plays in the engine's compiled loops.

use ludex_game::{BulkSteps, Offer, Player, Result, Scoring, StepSummary, Turn};

use crate::Environment;
use crate::block::{Block, Sizes, row};
use crate::course::pay_winners;

pub(crate) struct Bulk {
    steps: Box<dyn BulkSteps>,
    /// The player on turn at the start and their offers, unless the start is not a player's turn.
    opening: Option<(Player, Vec<Offer>)>,
}

/// The player on turn, if there is one.
#[inline]
fn mover(summary: &StepSummary) -> Option<Player> {
    (summary.steps > 0 && summary.chance == 0).then(|| summary.players.trailing_zeros() as Player)
}

impl Bulk {
    /// The loops make the steps and no more, so they do not serve plays that keep anything beside their states.
    pub fn compile(environment: &Environment) -> Option<Bulk> {
        let (description, info) = (&environment.description, environment.game().info());
        let keeps_more = environment.observer.history.is_some() || description.record.is_some();
        if keeps_more || info.simultaneous || info.scoring == Scoring::Earnings {
            return None;
        }
        let actions = &environment.actions().moves;
        let steps = description.compile.as_ref()?(actions)?;
        let (mut summary, mut offers) = ([StepSummary::default()], vec![0; actions.len()]);
        let is_known = steps.survey(&description.start, &mut summary, &mut offers) == 1;
        Some(Bulk { steps, opening: mover(&summary[0]).filter(|_| is_known).map(|player| (player, offers)) })
    }
}

/// Runs a compiled loop over so many plays, and again after each at which it stops. Gives those plays.
fn run_past_stops(count: usize, mut run_from: impl FnMut(usize) -> usize) -> Vec<usize> {
    let (mut stops, mut index) = (Vec::new(), 0);
    while index < count {
        index += run_from(index);
        stops.extend((index < count).then_some(index));
        index += 1;
    }
    stops
}

impl Block<'_> {
    /// Makes the steps in one compiled loop, and finds the next legal actions in another. A play that comes to an end,
    /// to chance or to a rule that the loops leave out then goes on by itself.
    pub fn step_in_bulk(&mut self, bulk: &Bulk, actions: &[i64]) -> Result<()> {
        let (Sizes { words, actions: width, .. }, count) = (self.sizes, self.plays.len());
        let choose = |(offers, action): (&[Offer], &i64)| offers.get(*action as usize).copied().unwrap_or(0);
        let chosen: Vec<_> = self.offers.chunks_exact(width).zip(actions).map(choose).collect();
        let unstepped = run_past_stops(count, |at| bulk.steps.apply(&mut self.states[at * words..], &chosen[at..]));
        self.offers.fill(0);
        let mut summaries = vec![StepSummary::default(); count];
        let unsurveyed = run_past_stops(count, |at| {
            bulk.steps.survey(&self.states[at * words..], &mut summaries[at..], &mut self.offers[at * width..])
        });
        // Without steps in their summaries, these plays go on by themselves.
        unstepped.iter().chain(&unsurveyed).for_each(|index| summaries[*index] = StepSummary::default());

        let (mut others, horizon) = (Vec::with_capacity(count), self.environment.horizon);
        let plays = self.plays.iter_mut().map(|play| &mut play.course).zip(&mut *self.players);
        for (index, ((course, seated), summary)) in plays.zip(&summaries).enumerate() {
            match mover(summary).filter(|_| course.steps + 1 < horizon) {
                // The game has no earnings, so nothing is owed before the end.
                Some(player) => {
                    (course.turn, course.steps, course.draws) = (Turn::Player(player), course.steps + 1, 0);
                    *seated = player as u32;
                }
                None => others.push(index),
            }
        }
        others.into_iter().try_for_each(|index| {
            row(self.offers, index, width).fill(0);
            let outcome = match unstepped.binary_search(&index) {
                Ok(_) => self.step_one(index, &actions[index..=index]),
                Err(_) => self.after_bulk_step(index, unsurveyed.binary_search(&index).err().map(|_| summaries[index])),
            };
            outcome.map_err(|error| self.blame(error, index))
        })
    }

    fn after_bulk_step(&mut self, index: usize, summary: Option<StepSummary>) -> Result<()> {
        let (environment, course) = (self.environment, &mut self.plays[index].course);
        let (state, owed) = (row(self.states, index, self.sizes.words), row(self.owed, index, self.sizes.players));
        course.count_step();
        match summary {
            Some(end @ StepSummary { steps: 0, .. }) if environment.game().info().scoring == Scoring::Winners => {
                course.turn = Turn::End;
                pay_winners(end.winners(), owed);
            }
            _ => course.arrive(environment, state, owed, &mut self.buffers.scratch)?,
        }
        self.conclude(index)
    }

    /// Starts a play without asking the rules, if their answers are known. Says whether they were.
    pub fn open_in_bulk(&mut self, index: usize) -> bool {
        let Some(Bulk { opening: Some((player, offers)), .. }) = self.bulk() else { return false };
        let course = &mut self.plays[index].course;
        course.rewind(self.environment, row(self.states, index, self.sizes.words));
        (course.turn, self.players[index]) = (Turn::Player(*player), *player as u32);
        row(self.offers, index, self.sizes.actions).copy_from_slice(offers);
        true
    }

    /// Marks the legal actions of one play, if the loops can find them. Says whether they could.
    pub fn offer_in_bulk(&mut self, index: usize) -> bool {
        let Some(bulk) = self.bulk() else { return false };
        let (state, offers) = (row(self.states, index, self.sizes.words), row(self.offers, index, self.sizes.actions));
        bulk.steps.survey(state, &mut [StepSummary::default()], offers) == 1
    }
}
