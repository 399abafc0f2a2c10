//! Many plays between computer players, on all threads.

use std::collections::BTreeMap;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use ludex_diagnostic::Diagnostic;
use ludex_game::graph::Workers;
use ludex_game::{Ledger, Play, PlayerSet, Random, Rational, Result, Scoring, Takings, Task, Turn};

use super::intervals::{Estimate, Moments, proportion};
use super::seated::SeatedGame;
use super::seats::Controller;
use crate::{Outcome, Session, with_large_stack};

/// The plays whose records are held at once.
const ROUND: u64 = 1 << 14;

#[derive(Clone, Copy, Debug)]
pub struct MatchOptions {
    pub plays: u64,
    pub seed: u64,
    /// A play is cut off after so many steps, and pays only what it has earned.
    pub longest: u64,
}

pub struct MatchResult {
    /// Who played each player.
    pub seats: Vec<String>,
    pub payoffs: Vec<Estimate>,
    /// For each player, the plays that they won, and their chance of winning.
    pub wins: Vec<(u64, Estimate)>,
    /// The plays that ended with no winner.
    pub draws: u64,
    pub unfinished: u64,
    pub mean_length: f64,
    /// In a game with `prefers`, how often each outcome came about.
    pub outcomes: BTreeMap<String, u64>,
}

struct PlayRecord {
    payoffs: Vec<f64>,
    /// There are none if the play was cut off.
    winners: Option<PlayerSet>,
    outcome: Option<String>,
    length: u64,
    missing_moves: Vec<u64>,
}

impl Session {
    /// Each play has its own random numbers, and records are added up in order, so threads change nothing.
    pub fn run_match(&mut self, entrants: &[String], options: MatchOptions) -> Outcome<MatchResult> {
        let seats = self.seats_of_match(entrants)?;
        let seated = SeatedGame::new(self.in_use()?, seats)?;
        for warning in seated.suspected_of_peeking().into_iter().filter_map(|(_, warning)| warning) {
            self.context.listener.warn(&warning.note("it sees the true position, as it does in `expected`"));
        }
        let players = seated.seats.len();
        let mut moments = vec![Moments::default(); players];
        let mut wins = vec![0; players];
        let mut missing_moves = vec![0; players];
        let (mut draws, mut unfinished, mut steps) = (0, 0, 0);
        let mut outcomes = BTreeMap::new();
        let workers = Workers::new(&self.context.limits);
        let task = self.context.limits.begin("playing", "plays", Some(options.plays));
        for first in (0..options.plays).step_by(ROUND as usize) {
            for record in seated.play_round(first, options, &workers, &*task) {
                let record = record.map_err(|error| seated.explain(error))?;
                moments.iter_mut().zip(record.payoffs).for_each(|(moments, payoff)| moments.add(payoff));
                missing_moves.iter_mut().zip(record.missing_moves).for_each(|(sum, own)| *sum += own);
                record.outcome.into_iter().for_each(|outcome| *outcomes.entry(outcome).or_default() += 1);
                steps += record.length;
                match record.winners {
                    None => unfinished += 1,
                    Some(winners) if winners.is_empty() => draws += 1,
                    Some(winners) => winners.iter().for_each(|winner| wins[winner] += 1),
                }
            }
        }
        drop(task);
        if seated.has_path_wins() && unfinished > 0 {
            let warning =
                Diagnostic::warning("a play that is cut off has no winner here, whatever the `win` rules say");
            self.context.listener.warn(&warning.note("`ensures(s, win(p))` judges a strategy on endless plays"));
        }
        let info = seated.rules.info();
        for ((seat, player), missing_moves) in
            seated.seats.iter().zip(&info.players).zip(missing_moves).filter(|(_, n)| *n > 0)
        {
            let message = format!("`{}` had no move to offer at {missing_moves} of {player}'s turns", seat.name);
            self.context.listener.warn(&Diagnostic::warning(message).note("those moves were made at random"));
        }
        let estimate = if info.scoring == Scoring::Winners { Moments::estimate_of_wins } else { Moments::estimate };
        Ok(MatchResult {
            seats: seated.seats.iter().map(|seat| seat.name.clone()).collect(),
            payoffs: moments.into_iter().map(estimate).collect(),
            wins: wins.into_iter().map(|wins| (wins, proportion(wins, options.plays))).collect(),
            draws,
            unfinished,
            mean_length: steps as f64 / options.plays as f64,
            outcomes,
        })
    }
}

impl SeatedGame<'_> {
    fn play_round(
        &self,
        first: u64,
        options: MatchOptions,
        workers: &Workers,
        task: &dyn Task,
    ) -> impl Iterator<Item = Result<PlayRecord>> {
        let records: Vec<_> = (first..options.plays).take(ROUND as usize).map(|_| OnceLock::new()).collect();
        let next = AtomicUsize::new(0);
        let has_failed = AtomicBool::new(false);
        let work = || {
            while !has_failed.load(Ordering::Relaxed) {
                let place = next.fetch_add(1, Ordering::Relaxed);
                let Some(slot) = records.get(place) else { break };
                let seed = Random::stream(options.seed, first + place as u64).word();
                if slot.get_or_init(|| self.play_once(seed, options.longest)).is_err() {
                    has_failed.store(true, Ordering::Relaxed);
                }
                task.advance(1);
            }
        };
        // A play may hold a lock on a strategy while it waits for the threads of a solver.
        workers.on_every_thread(|| with_large_stack(work));
        records.into_iter().filter_map(OnceLock::into_inner)
    }

    fn play_once(&self, seed: u64, longest: u64) -> Result<PlayRecord> {
        // Keeping the players' memories in the position is slow, and only strategies read them there.
        let needs_memories =
            self.seats.iter().any(|seat| matches!(seat.controller, Controller::Solver | Controller::Follows(_)));
        let game = if needs_memories { &*self.game } else { &*self.rules };
        let mut position = self.start()[..game.info().words()].to_vec();
        let mut next = position.clone();
        let mut play = self.opening.clone();
        let mut player_states = self.player_states(seed);
        let mut chance = Random::stream(seed, u64::MAX);
        let mut payoffs = vec![Rational::ZERO; player_states.len()];
        let ledger = Ledger::of(&*self.rules)?;
        let mut takings = Takings::new(payoffs.len(), &ledger.discount());
        let mut run = || loop {
            self.in_use.context.limits.check()?;
            let step = match game.turn(&position)? {
                Turn::End if self.has_path_wins() => {
                    return self
                        .winners_of_play(&play)
                        .inspect(|winners| winners.write_payoffs(&mut payoffs))
                        .map(Some);
                }
                Turn::End => {
                    payoffs = ledger.final_payoffs(self.state(&position))?;
                    return self.rules.winners(self.state(&position)).map(Some);
                }
                _ if (play.len() - self.opening.len()) as u64 == longest => return Ok(None),
                turn if !takings.reach(turn) => return Ok(None),
                Turn::Chance => self.chance_step(&position, &mut chance)?,
                turn => {
                    let moves = turn
                        .players()
                        .iter()
                        .map(|mover| self.choose(mover, &position, &play, &mut player_states[mover]));
                    moves.collect::<Result<_>>()?
                }
            };
            game.apply(&position, &step, &mut next)?;
            if ledger.earns() {
                takings.add_each(&ledger.earned(self.state(&position), &step)?);
            }
            std::mem::swap(&mut position, &mut next);
            play.push(step);
        };
        let mut winners = run().map_err(|error| error.after(Play(play.clone())))?;
        takings.add_each(&payoffs);
        if ledger.earns() && !self.in_use.instance.has_win_rules() {
            let totals = takings.total.iter().map(|total| Rational::try_from(*total).unwrap_or_default());
            winners = winners.map(|_| PlayerSet::sole_best(&Vec::from_iter(totals)));
        }
        let outcome = (self.has_preferences() && winners.is_some())
            .then(|| ludex_equivalence::outcome_name(&self.in_use.checker, &position));
        Ok(PlayRecord {
            payoffs: takings.total,
            winners,
            outcome: outcome.transpose()?,
            length: (play.len() - self.opening.len()) as u64,
            missing_moves: player_states.iter().map(|player_state| player_state.missing_moves).collect(),
        })
    }
}
