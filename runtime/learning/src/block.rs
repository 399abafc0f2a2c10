//! Steps some neighbouring plays of a batch, on one thread.

use ludex_game::{Actor, BulkSteps, Error, Move, Random, Result, Scoring, StepSummary, Turn, choose_step};

use crate::Environment;
use crate::course::{Course, Scratch, pay_winners};

/// Stands for the row of a step that the compiled loops must leave alone.
const NO_ROW: u64 = u64::MAX;

/// The lengths of one play's rows.
#[derive(Clone, Copy)]
pub(crate) struct Sizes {
    pub words: usize,
    pub players: usize,
    pub seats: usize,
    pub observation: usize,
    pub actions: usize,
}

impl Sizes {
    pub fn of(environment: &Environment) -> Sizes {
        let info = environment.game().info();
        Sizes {
            words: info.words(),
            players: info.players.len(),
            seats: if info.simultaneous { info.players.len() } else { 1 },
            observation: environment.observer.parts.size,
            actions: environment.actions().moves.len(),
        }
    }
}

/// The engine's compiled loops, with the action of each of their rows.
pub(crate) struct Bulk {
    steps: Box<dyn BulkSteps>,
    actions: Vec<u32>,
}

impl Bulk {
    /// The loops make the steps and no more, so they do not serve plays that keep anything beside their states.
    pub fn compile(environment: &Environment) -> Option<Bulk> {
        let (description, info) = (&environment.description, environment.game().info());
        let keeps_more = environment.observer.history.is_some() || description.record.is_some();
        if keeps_more || info.simultaneous || info.scoring == Scoring::Earnings {
            return None;
        }
        let steps = description.compile.as_ref()?()?;
        let action = |made: &Option<Move>| made.and_then(|made| environment.actions().find(made)).unwrap_or(u32::MAX);
        Some(Bulk { actions: steps.rows().iter().map(action).collect(), steps })
    }
}

#[derive(Clone)]
pub(crate) struct Play {
    course: Course,
    pub random: Random,
    /// Whether the compiled loops found its legal actions, so that their rows are known.
    has_rows: bool,
    /// Whether it is over, and has been shown so.
    is_shown: bool,
}

impl Play {
    pub fn new(course: Course) -> Play {
        Play { course, random: Random(0), has_rows: false, is_shown: false }
    }
}

#[derive(Default)]
pub(crate) struct Buffers {
    scratch: Scratch,
    moves: Vec<Move>,
    summaries: Vec<StepSummary>,
    rows: Vec<u64>,
}

/// The share of some plays in all that a [`crate::Batch`] holds.
pub(crate) struct Block<'a> {
    pub environment: &'a Environment,
    pub sizes: Sizes,
    pub shows_ends: bool,
    /// The place of its first play in the batch.
    pub first: usize,
    pub plays: &'a mut [Play],
    pub states: &'a mut [u64],
    pub owed: &'a mut [f64],
    pub rows: &'a mut [u32],
    pub players: &'a mut [u32],
    pub observations: &'a mut [bool],
    pub legal: &'a mut [bool],
    pub rewards: &'a mut [f32],
    pub terminated: &'a mut [bool],
    pub truncated: &'a mut [bool],
    pub buffers: Buffers,
}

#[inline]
fn row<T>(rows: &mut [T], index: usize, length: usize) -> &mut [T] {
    &mut rows[index * length..][..length]
}

impl<'a> Block<'a> {
    pub fn reset(&mut self) -> Result<()> {
        self.clear();
        self.owed.fill(0.0);
        (0..self.plays.len()).try_for_each(|index| self.restart(index).map_err(|error| self.blame(error, index)))?;
        self.observe()
    }

    /// The actions are legal.
    pub fn step(&mut self, actions: &[i64]) -> Result<()> {
        self.clear();
        match self.bulk() {
            Some(bulk) => self.step_in_bulk(bulk, actions)?,
            None => (actions.chunks_exact(self.sizes.seats).enumerate()).try_for_each(|(index, actions)| {
                self.step_one(index, actions).map_err(|error| self.blame(error, index))
            })?,
        }
        self.observe()
    }

    fn bulk(&self) -> Option<&'a Bulk> {
        self.environment.bulk.get()?.as_ref()
    }

    fn clear(&mut self) {
        self.legal.fill(false);
        self.rewards.fill(0.0);
        self.terminated.fill(false);
        self.truncated.fill(false);
    }

    #[cold]
    fn blame(&self, error: Error, index: usize) -> Error {
        let variables = error.state().map(&self.environment.description.write_state).filter(|text| !text.is_empty());
        let place = variables.map_or_else(String::new, |variables| format!(", where {variables}"));
        error.into_diagnostic().note(format!("this is in play {} of the batch{place}", self.first + index)).into()
    }

    /// Makes the steps in one compiled loop, and finds the next legal actions in another. A play that comes to an end,
    /// to chance or to a rule that the loops leave out then goes on by itself.
    fn step_in_bulk(&mut self, bulk: &Bulk, actions: &[i64]) -> Result<()> {
        let (words, count) = (self.sizes.words, self.plays.len());
        let offers = self.plays.iter().zip(self.rows.chunks_exact(self.sizes.actions)).zip(actions);
        let chosen =
            offers.map(|((play, rows), action)| if play.has_rows { rows[*action as usize].into() } else { NO_ROW });
        let mut chosen: Vec<u64> = chosen.collect();
        let mut index = 0;
        while index < count {
            index += bulk.steps.apply(&mut self.states[index * words..], &chosen[index..]);
            chosen.get_mut(index).into_iter().for_each(|left| *left = NO_ROW);
            index += 1;
        }

        let (mut summaries, mut rows) = (Vec::new(), Vec::new());
        index = 0;
        while index < count {
            summaries.clear();
            rows.clear();
            let surveyed = bulk.steps.survey(&self.states[index * words..], &mut summaries, &mut rows);
            let mut rest = &rows[..];
            for place in 0..surveyed.max(1) {
                let summary = summaries.get(place);
                let own = rest.split_off(..summary.map_or(0, |summary| summary.steps as usize)).unwrap_or_default();
                match chosen[index] {
                    NO_ROW => self.step_one(index, &actions[index..=index]),
                    _ => self.after_bulk_step(index, bulk, summary, own),
                }
                .map_err(|error| self.blame(error, index))?;
                index += 1;
            }
        }
        Ok(())
    }

    #[inline]
    fn after_bulk_step(
        &mut self,
        index: usize,
        bulk: &Bulk,
        summary: Option<&StepSummary>,
        rows: &[u64],
    ) -> Result<()> {
        let (environment, course) = (self.environment, &mut self.plays[index].course);
        course.count_step();
        match summary.map(|summary| (summary.turn(), summary)) {
            Some((Turn::Player(player), _)) if course.steps < environment.horizon => {
                course.turn = Turn::Player(player);
                self.players[index] = player as u32;
                self.offer_rows(index, bulk, rows);
                // Chance has no earnings here, so nothing is owed before the end.
                return Ok(());
            }
            Some((Turn::End, summary)) if environment.game().info().scoring == Scoring::Winners => {
                course.turn = Turn::End;
                pay_winners(summary.winners(), row(self.owed, index, self.sizes.players));
            }
            _ => {
                let (state, owed) =
                    (row(self.states, index, self.sizes.words), row(self.owed, index, self.sizes.players));
                course.arrive(environment, state, owed, &mut self.buffers.scratch)?;
            }
        }
        self.conclude(index)
    }

    #[inline]
    fn offer_rows(&mut self, index: usize, bulk: &Bulk, rows: &[u64]) {
        let (legal, known) = (row(self.legal, index, self.sizes.actions), row(self.rows, index, self.sizes.actions));
        for row in rows {
            let action = bulk.actions[*row as usize] as usize;
            (legal[action], known[action]) = (true, *row as u32);
        }
    }

    fn step_one(&mut self, index: usize, actions: &[i64]) -> Result<()> {
        let Play { course, is_shown, .. } = &mut self.plays[index];
        if *is_shown {
            return self.restart(index);
        }
        // A play can be over before anyone has acted, and is then reported by a step that makes no move.
        if !course.is_over() {
            let Buffers { scratch, moves, .. } = &mut self.buffers;
            let made = |player: usize| self.environment.actions().moves[actions[player % actions.len()] as usize];
            moves.clear();
            moves.extend(course.movers().iter().map(made));
            let (state, owed) = (row(self.states, index, self.sizes.words), row(self.owed, index, self.sizes.players));
            course.advance(self.environment, (state, moves), owed, scratch)?;
        }
        self.conclude(index)
    }

    /// Lets chance move after a step, reports what came of both, and goes on.
    fn conclude(&mut self, index: usize) -> Result<()> {
        self.draw(index)?;
        let (rewards, owed) = (row(self.rewards, index, self.sizes.players), row(self.owed, index, self.sizes.players));
        rewards.iter_mut().zip(owed).for_each(|(reward, owed)| *reward = std::mem::take(owed) as f32);
        let Play { course, is_shown, .. } = &mut self.plays[index];
        (self.terminated[index], self.truncated[index]) = (course.turn == Turn::End, course.is_truncated);
        *is_shown = course.is_over();
        if *is_shown && !self.shows_ends { self.restart(index) } else { self.offer(index) }
    }

    fn restart(&mut self, index: usize) -> Result<()> {
        let (state, owed) = (row(self.states, index, self.sizes.words), row(self.owed, index, self.sizes.players));
        self.plays[index].is_shown = false;
        self.plays[index].course.start(self.environment, state, owed, &mut self.buffers.scratch)?;
        if self.sizes.seats == 1 {
            self.players[index] = 0;
        }
        self.draw(index)?;
        self.offer(index)
    }

    /// Makes the moves of chance until it is no longer on turn.
    fn draw(&mut self, index: usize) -> Result<()> {
        let (Play { course, random, .. }, Buffers { scratch, moves, .. }) = (&mut self.plays[index], &mut self.buffers);
        while course.turn == Turn::Chance && !course.is_truncated {
            let (state, owed) = (row(self.states, index, self.sizes.words), row(self.owed, index, self.sizes.players));
            course.ask(|| choose_step(self.environment.game(), state, Turn::Chance, random, moves))?;
            course.advance(self.environment, (state, moves), owed, scratch)?;
        }
        Ok(())
    }

    /// Marks the legal actions, and gives a lone seat to the player on turn.
    fn offer(&mut self, index: usize) -> Result<()> {
        let Sizes { words, seats, actions, .. } = self.sizes;
        self.plays[index].has_rows = false;
        for player in self.plays[index].course.movers().iter() {
            let (seat, state) = (index * seats + player % seats, &self.states[index * words..][..words]);
            self.players[seat] = player as u32;
            let bulk = self.bulk();
            let Buffers { summaries, rows, moves, .. } = &mut self.buffers;
            summaries.clear();
            rows.clear();
            if let Some(bulk) = bulk.filter(|bulk| bulk.steps.survey(state, summaries, rows) == 1) {
                let rows = std::mem::take(rows);
                self.offer_rows(index, bulk, &rows);
                (self.buffers.rows, self.plays[index].has_rows) = (rows, true);
            } else {
                self.plays[index].course.moves(self.environment, state, Actor::Player(player), moves)?;
                let legal = row(self.legal, seat, actions);
                moves.iter().for_each(|made| legal[self.environment.actions().number(*made)] = true);
            }
        }
        Ok(())
    }

    fn observe(&mut self) -> Result<()> {
        let Sizes { words, seats, observation, .. } = self.sizes;
        let public = &self.environment.observer.public;
        self.observations.fill(false);
        public.write(self.states, words, self.observations, seats * observation);
        let plays = self.plays.iter().zip(self.states.chunks_exact(words)).zip(self.players.chunks_exact(seats));
        for (((play, state), players), rows) in plays.zip(self.observations.chunks_exact_mut(seats * observation)) {
            for (seat, player) in players.iter().enumerate() {
                if seat > 0 {
                    rows.copy_within(..public.parts.size, seat * observation);
                }
                self.environment.observe(state, &play.course, *player as usize, row(rows, seat, observation))?;
            }
        }
        Ok(())
    }
}
