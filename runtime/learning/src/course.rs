//! One play as it goes on: all that it keeps beside its state, and how a step changes that.

use ludex_game::{Actor, Move, Player, PlayerSet, Rational, Record, Result, Scoring, Turn};

use crate::history::Memory;
use crate::{Environment, Sight};

/// About what a memory takes for a percept, and a record for a step apart from its key.
const ENTRY_BYTES: usize = 32;

#[derive(Clone)]
pub(crate) struct Course {
    pub turn: Turn,
    /// How many steps the players have made.
    pub steps: usize,
    /// How many moves chance has made since.
    pub draws: usize,
    /// Whether the play has been cut off before its end.
    pub is_truncated: bool,
    /// One for each player, or one for all if nothing is hidden, or none if no history is shown.
    memories: Vec<Memory>,
    record: Option<Box<dyn Record>>,
}

/// Buffers that any play may use.
#[derive(Default)]
pub(crate) struct Scratch {
    next: Vec<u64>,
    amounts: Vec<Rational>,
    pub percepts: Vec<Vec<u64>>,
}

fn count_memories(environment: &Environment) -> usize {
    match environment.description.sight {
        Sight::Percepts(_) => environment.players(),
        Sight::Steps => 1,
        _ => 0,
    }
}

/// Runs rules that may count repetitions.
#[inline]
fn with_record<T>(record: &mut Option<Box<dyn Record>>, mut work: impl FnMut() -> T) -> T {
    let Some(record) = record else { return work() };
    let mut result = None;
    record.lend(&mut || result = Some(work()));
    result.expect("lending a record runs the work")
}

impl Course {
    /// It must be started before it is used.
    pub fn new(environment: &Environment) -> Course {
        let record = environment.description.record.as_ref().map(|(_, record)| record.clone());
        let memories = vec![Memory::default(); count_memories(environment)];
        Course { turn: Turn::End, steps: 0, draws: 0, is_truncated: false, memories, record }
    }

    /// About how many bytes the memories and the record of a play grow to, if it lasts until the horizon.
    pub fn growth(environment: &Environment) -> usize {
        let remembered = count_memories(environment).saturating_mul(environment.recall().unwrap_or(0));
        let step = environment.description.record.as_ref().map_or(0, |(state, _)| 8 * state.len() + ENTRY_BYTES);
        remembered.saturating_mul(ENTRY_BYTES).saturating_add(step.saturating_mul(environment.horizon))
    }

    #[inline]
    pub fn is_over(&self) -> bool {
        self.turn == Turn::End || self.is_truncated
    }

    /// The players who must act.
    #[inline]
    pub fn movers(&self) -> PlayerSet {
        if self.is_truncated { PlayerSet::default() } else { self.turn.players() }
    }

    pub fn memory_of(&self, player: Player) -> &Memory {
        self.memories.get(player).unwrap_or(&self.memories[0])
    }

    pub fn ask<T>(&mut self, rules: impl FnMut() -> T) -> T {
        with_record(&mut self.record, rules)
    }

    /// Goes to the start. Here and below, `rewards` gains what each player is paid.
    pub fn start(
        &mut self,
        environment: &Environment,
        state: &mut [u64],
        rewards: &mut [f64],
        scratch: &mut Scratch,
    ) -> Result<()> {
        self.rewind(environment, state);
        self.arrive(environment, state, rewards, scratch)
    }

    /// Goes to the start, but leaves it to the caller to find the turn.
    pub fn rewind(&mut self, environment: &Environment, state: &mut [u64]) {
        let description = &environment.description;
        state.copy_from_slice(description.record.as_ref().map_or(&description.start, |(start, _)| start));
        (self.steps, self.draws, self.is_truncated) = (0, 0, false);
        self.memories.iter_mut().for_each(Memory::clear);
        self.record.iter_mut().for_each(|record| record.restart());
    }

    /// Makes a legal step.
    pub fn advance(
        &mut self,
        environment: &Environment,
        (state, step): (&mut [u64], &[Move]),
        rewards: &mut [f64],
        scratch: &mut Scratch,
    ) -> Result<()> {
        let game = environment.game();
        with_record(&mut self.record, || {
            if let Some(history) = &environment.observer.history {
                let perception = environment.description.sight.perception();
                environment.perceive((state, self.turn, step), &mut scratch.percepts, |player, sightings| {
                    history.remember(&mut self.memories[player], sightings, &environment.numberings, perception)
                })?;
            }
            if let Some(earnings) = game.earnings() {
                scratch.pay(rewards, |earned| earnings.earned(state, step, earned))?;
            }
            scratch.next.resize(state.len(), 0);
            game.apply(state, step, &mut scratch.next)
        })?;
        state.copy_from_slice(&scratch.next);
        self.count_step();
        self.arrive(environment, state, rewards, scratch)
    }

    #[inline]
    pub fn count_step(&mut self) {
        (self.steps, self.draws) =
            if self.turn == Turn::Chance { (self.steps, self.draws + 1) } else { (self.steps + 1, 0) };
    }

    /// Finds the turn at a new state, and pays if the play is over.
    pub fn arrive(
        &mut self,
        environment: &Environment,
        state: &[u64],
        rewards: &mut [f64],
        scratch: &mut Scratch,
    ) -> Result<()> {
        let game = environment.game();
        self.turn = self.ask(|| game.turn(state))?;
        self.is_truncated = match self.turn {
            Turn::End => false,
            Turn::Chance => self.draws >= environment.max_draws,
            _ => self.steps >= environment.horizon,
        };
        if self.turn == Turn::End {
            self.ask(|| match (game.info().scoring, game.earnings()) {
                (Scoring::Winners, _) => game.winners(state).map(|winners| pay_winners(winners, rewards)),
                (_, Some(earnings)) => scratch.pay(rewards, |payoffs| earnings.final_payoffs(state, payoffs)),
                (_, None) => scratch.pay(rewards, |payoffs| game.payoffs(state, payoffs)),
            })?;
        } else if let (true, Some(referee)) = (self.is_truncated, game.referee()) {
            // An endless play of a logic game has a winner, so one that is cut off must not pass for a draw.
            pay_winners(PlayerSet::only(referee.winner(state)?), rewards);
        }
        Ok(())
    }

    /// Replaces `moves` with the legal ones of an actor who is on turn.
    pub fn moves(
        &mut self,
        environment: &Environment,
        state: &[u64],
        actor: Actor,
        moves: &mut Vec<Move>,
    ) -> Result<()> {
        moves.clear();
        self.ask(|| environment.game().moves(state, actor, moves))
    }
}

#[inline]
pub(crate) fn pay_winners(winners: PlayerSet, rewards: &mut [f64]) {
    rewards.iter_mut().enumerate().for_each(|(player, reward)| *reward += f64::from(winners.payoff(player)));
}

impl Scratch {
    fn pay(&mut self, rewards: &mut [f64], write: impl FnOnce(&mut [Rational]) -> Result<()>) -> Result<()> {
        self.amounts.resize(rewards.len(), Rational::ZERO);
        write(&mut self.amounts)?;
        rewards.iter_mut().zip(&self.amounts).for_each(|(reward, amount)| *reward += amount.to_f64().value());
        Ok(())
    }
}
