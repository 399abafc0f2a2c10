//! Steps some neighbouring plays of a batch, on one thread.

use ludex_game::{Actor, Error, Move, Offer, Random, Result, Turn, choose_step};

use crate::bulk::Bulk;
use crate::course::{Course, Scratch};
use crate::{Environment, Sight};

/// The lengths of one play's rows.
#[derive(Clone, Copy)]
pub(crate) struct Sizes {
    pub words: usize,
    pub players: usize,
    pub seats: usize,
    /// In words.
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
            observation: environment.observer.parts.size.div_ceil(64),
            actions: environment.actions().moves.len(),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Play {
    pub course: Course,
    pub random: Random,
    /// Whether it is over, and has been shown so.
    is_shown: bool,
}

impl Play {
    pub fn new(course: Course) -> Play {
        Play { course, random: Random(0), is_shown: false }
    }
}

#[derive(Default)]
pub(crate) struct Buffers {
    pub scratch: Scratch,
    moves: Vec<Move>,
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
    pub players: &'a mut [u32],
    pub observations: &'a mut [u64],
    pub offers: &'a mut [Offer],
    pub rewards: &'a mut [f32],
    pub terminated: &'a mut [bool],
    pub truncated: &'a mut [bool],
    pub buffers: Buffers,
}

#[inline]
pub(crate) fn row<T>(rows: &mut [T], index: usize, length: usize) -> &mut [T] {
    &mut rows[index * length..][..length]
}

impl<'a> Block<'a> {
    pub fn reset(&mut self) -> Result<()> {
        self.clear();
        self.offers.fill(0);
        self.owed.fill(0.0);
        (0..self.plays.len()).try_for_each(|index| self.restart(index).map_err(|error| self.blame(error, index)))?;
        self.observe()
    }

    /// The actions are legal.
    pub fn step(&mut self, actions: &[i64]) -> Result<()> {
        self.clear();
        if let Some(bulk) = self.bulk() {
            self.step_in_bulk(bulk, actions)?;
        } else {
            self.offers.fill(0);
            for (index, actions) in actions.chunks_exact(self.sizes.seats).enumerate() {
                self.step_one(index, actions).map_err(|error| self.blame(error, index))?;
            }
        }
        self.observe()
    }

    pub fn bulk(&self) -> Option<&'a Bulk> {
        self.environment.bulk.get()?.as_ref()
    }

    fn clear(&mut self) {
        self.rewards.fill(0.0);
        self.terminated.fill(false);
        self.truncated.fill(false);
    }

    #[cold]
    pub fn blame(&self, error: Error, index: usize) -> Error {
        let variables = error.state().map(&self.environment.description.write_state).filter(|text| !text.is_empty());
        let place = variables.map_or_else(String::new, |variables| format!(", where {variables}"));
        error.into_diagnostic().note(format!("this is in play {} of the batch{place}", self.first + index)).into()
    }

    pub fn step_one(&mut self, index: usize, actions: &[i64]) -> Result<()> {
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
    pub fn conclude(&mut self, index: usize) -> Result<()> {
        self.draw(index)?;
        let (rewards, owed) = (row(self.rewards, index, self.sizes.players), row(self.owed, index, self.sizes.players));
        rewards.iter_mut().zip(owed).for_each(|(reward, owed)| *reward = std::mem::take(owed) as f32);
        let Play { course, is_shown, .. } = &mut self.plays[index];
        (self.terminated[index], self.truncated[index]) = (course.turn == Turn::End, course.is_truncated);
        *is_shown = course.is_over();
        if *is_shown && !self.shows_ends { self.restart(index) } else { self.offer(index) }
    }

    fn restart(&mut self, index: usize) -> Result<()> {
        self.plays[index].is_shown = false;
        if self.open_in_bulk(index) {
            return Ok(());
        }
        let (state, owed) = (row(self.states, index, self.sizes.words), row(self.owed, index, self.sizes.players));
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
        for player in self.plays[index].course.movers().iter() {
            let seat = index * seats + player % seats;
            self.players[seat] = player as u32;
            if !self.offer_in_bulk(index) {
                let (state, moves) = (row(self.states, index, words), &mut self.buffers.moves);
                self.plays[index].course.moves(self.environment, state, Actor::Player(player), moves)?;
                let offers = row(self.offers, seat, actions);
                moves.iter().for_each(|made| offers[self.environment.actions().number(*made)] = 1);
            }
        }
        Ok(())
    }

    fn observe(&mut self) -> Result<()> {
        let (Sizes { words, seats, observation, .. }, observer) = (self.sizes, &self.environment.observer);
        self.observations.fill(0);
        observer.public.write(self.states, words, self.observations, seats * observation);
        // The first seat goes last, since the others copy its public parts.
        for seat in (0..seats).rev() {
            let plays = self.plays.iter().zip(self.players.chunks_exact(seats));
            for (rows, (play, players)) in self.observations.chunks_exact_mut(seats * observation).zip(plays) {
                if seat > 0 {
                    rows.copy_within(..observation, seat * observation);
                }
                observer.write_status(play.course.turn, players[seat] as usize, &mut rows[seat * observation..]);
            }
        }
        if !matches!(self.environment.description.sight, Sight::State) {
            for (seat, (own, player)) in self.observations.chunks_exact_mut(observation).zip(&*self.players).enumerate()
            {
                let (state, course) = (row(self.states, seat / seats, words), &self.plays[seat / seats].course);
                self.environment.observe_privately(state, course, *player as usize, own)?;
            }
        }
        Ok(())
    }
}
