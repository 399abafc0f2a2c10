//! Finds some of the plays that fit what a player has perceived, where there are too many to list.
//!
//! Plays drawn at random hardly ever fit: the cards that an opponent has played must all have been dealt to them. So a
//! few plays are kept, and mended as news comes in. One hidden move is drawn again, the rest are replayed, and the change
//! stands by Metropolis's rule on the number of observations that do not fit.

use ludex_game::{Limits, Move, Random, Result, Step, Turn};

use super::belief::Guess;
use super::observer::{Observation, Observer};

/// How many changes may be tried on a play before it gives way to one that fits, and how many while none does.
const PATIENCE: usize = 300;
const UTMOST_PATIENCE: usize = 20_000;
/// How many changes are tried on a play that fits, to find others.
const MIXING_STEPS: usize = 32;
/// A change that spoils one more observation stands with a chance of `e` to the minus this.
const STRICTNESS: f64 = 3.0;
/// How many steps are tried for one that is perceived as it should be.
const MOST_TRIES: usize = 256;
const MOST_UNSEEN_STEPS: usize = 1000;

/// A state on a play, with how the play has fitted so far.
#[derive(Clone)]
struct Waypoint {
    /// The step that led here.
    step: Step,
    /// Whether that step had a part that the observer could not see.
    was_hidden: bool,
    state: Vec<u64>,
    observations: usize,
    misfits: usize,
}

/// A play from the start, which is its first waypoint.
#[derive(Clone)]
pub(super) struct Particle {
    waypoints: Vec<Waypoint>,
    /// Also counts the observations that it does not get to.
    misfits: usize,
}

impl Particle {
    pub fn new(start: &[u64]) -> Particle {
        let first =
            Waypoint { step: Vec::new(), was_hidden: false, state: start.to_vec(), observations: 0, misfits: 0 };
        Particle { waypoints: vec![first], misfits: usize::MAX }
    }
}

pub(super) struct Sampler<'a> {
    pub observer: Observer<'a>,
    pub observations: &'a [Observation],
    pub present_view: &'a [u64],
    pub random: &'a mut Random,
    pub limits: &'a Limits,
}

impl Sampler<'_> {
    /// Brings the particles up to date, and gives the ends of all the plays that fitted on the way.
    pub fn run(&mut self, particles: &mut [Particle]) -> Result<Vec<Guess>> {
        let mut guesses = Vec::new();
        let mut spare = UTMOST_PATIENCE;
        let mut fitting: Vec<Particle> = Vec::new();
        for particle in particles {
            self.replay(particle, 0, false, usize::MAX)?;
            let mut tried = 0;
            while particle.misfits > 0 && (tried < PATIENCE || fitting.is_empty() && tried < spare / 2) {
                let slack = (-(1.0 - self.random.fraction()).ln() / STRICTNESS) as usize;
                self.change(particle, slack)?;
                tried += 1;
            }
            spare = spare.saturating_sub(tried);
            if particle.misfits > 0 && fitting.is_empty() {
                continue;
            } else if particle.misfits > 0 {
                particle.clone_from(self.random.pick(&fitting));
            }
            for stir in 1..=MIXING_STEPS {
                self.change(particle, 0)?;
                if stir % 4 == 0 {
                    let play: Vec<_> = particle.waypoints[1..].iter().map(|waypoint| waypoint.step.clone()).collect();
                    guesses.push(Guess::after(self.observer, &particle.waypoints[0].state, play)?);
                }
            }
            fitting.push(particle.clone());
        }
        Ok(guesses)
    }

    fn change(&mut self, particle: &mut Particle, slack: usize) -> Result<()> {
        let hidden: Vec<_> =
            (1..particle.waypoints.len()).filter(|place| particle.waypoints[*place].was_hidden).collect();
        let from = if hidden.is_empty() { 0 } else { self.random.pick(&hidden) - 1 };
        self.replay(particle, from, true, particle.misfits + slack)
    }

    /// Plays on from a waypoint with the particle's own steps where they serve, unless more than `most` observations then misfit.
    fn replay(&mut self, particle: &mut Particle, from: usize, redraws: bool, most: usize) -> Result<()> {
        let mut waypoints = Vec::new();
        let mut unseen = 0;
        let misfits = loop {
            self.limits.check()?;
            let here: &Waypoint = waypoints.last().unwrap_or(&particle.waypoints[from]);
            let left = self.observations.len() - here.observations;
            if here.misfits > most || left == 0 && self.observer.present_view(&here.state)? == self.present_view {
                break here.misfits;
            }
            let old = particle.waypoints.get(from + waypoints.len() + 1).filter(|_| !redraws || !waypoints.is_empty());
            match self.go_on(here, old.map(|old| &old.step))?.filter(|_| unseen < MOST_UNSEEN_STEPS) {
                Some(next) if next.observations <= self.observations.len() => {
                    unseen = if next.observations == here.observations { unseen + 1 } else { 0 };
                    waypoints.push(next);
                }
                _ => break here.misfits + left + 1,
            }
        };
        if misfits <= most {
            particle.waypoints.truncate(from + 1);
            particle.waypoints.append(&mut waypoints);
            particle.misfits = misfits;
        }
        Ok(())
    }

    /// The next waypoint: by the old step if that is perceived as it should be, or else by another that is, or else by any.
    fn go_on(&mut self, here: &Waypoint, old: Option<&Step>) -> Result<Option<Waypoint>> {
        let Observer { game, player, .. } = self.observer;
        let turn = game.turn(&here.state)?;
        let wanted = self.observations.get(here.observations);
        let mut choices = Vec::new();
        for actor in turn.actors() {
            let mut moves = Vec::new();
            game.moves(&here.state, actor, &mut moves)?;
            let is_wanted = |made| wanted.is_some_and(|wanted| wanted.plain.contains(&(actor, made)));
            moves.retain(|made| !self.observer.is_plain(actor, *made) || is_wanted(*made));
            choices.push(moves);
        }
        if choices.is_empty() || choices.iter().any(Vec::is_empty) {
            return Ok(None);
        }
        let mut percepts = vec![Vec::new(); game.info().players.len()];
        let observer = self.observer;
        let mut judge = |step: &[Move]| -> Result<(bool, bool)> {
            observer.perceive(&here.state, turn, step, &mut percepts)?;
            let is_seen = !percepts[player].is_empty();
            Ok((is_seen, !is_seen || wanted.is_some_and(|wanted| wanted.words == percepts[player])))
        };
        let is_possible = |step: &&Step| {
            step.len() == choices.len() && step.iter().zip(&choices).all(|(made, moves)| moves.contains(made))
        };
        let mut chosen =
            old.filter(is_possible).map(|step| judge(step).map(|verdict| (step.clone(), verdict))).transpose()?;
        let ways = choices.iter().map(Vec::len).max().unwrap_or(0);
        if chosen.as_ref().is_none_or(|(_, (_, fits))| !fits && ways > 1) {
            choices.iter_mut().try_for_each(|moves| self.shuffle(&here.state, turn, moves))?;
            for attempt in 0..choices.iter().map(Vec::len).max().unwrap_or(0).min(MOST_TRIES) {
                let step: Step = choices.iter().map(|moves| moves[attempt % moves.len()]).collect();
                let (is_seen, fits) = judge(&step)?;
                if fits || chosen.is_none() {
                    chosen = Some((step, (is_seen, fits)));
                }
                if fits {
                    break;
                }
            }
        }
        let Some((step, (is_seen, fits))) = chosen else { return Ok(None) };
        let mut state = here.state.clone();
        game.apply(&here.state, &step, &mut state)?;
        let observations = here.observations + usize::from(is_seen);
        let misfits = here.misfits + usize::from(!fits);
        Ok(Some(Waypoint { step, was_hidden: ways > 1, state, observations, misfits }))
    }

    /// Orders moves as if they were drawn one by one, those of chance by their weights.
    fn shuffle(&mut self, state: &[u64], turn: Turn, moves: &mut Vec<Move>) -> Result<()> {
        let mut timed = Vec::new();
        for made in moves.drain(..) {
            let weight =
                if turn == Turn::Chance { self.observer.game.weight(state, made)?.to_f64().value() } else { 1.0 };
            timed.extend((weight > 0.0).then(|| (-(1.0 - self.random.fraction()).ln() / weight, made)));
        }
        timed.sort_unstable_by(|left, right| left.0.total_cmp(&right.0));
        moves.extend(timed.into_iter().map(|(_, made)| made));
        Ok(())
    }
}
