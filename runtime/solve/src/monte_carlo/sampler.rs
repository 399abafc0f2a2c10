//! Finds some of the plays that fit what a player has perceived, where there are too many to list.
//!
//! Plays drawn at random hardly ever fit: the cards that an opponent has played must all have been dealt to them. So a
//! few plays are kept, and mended as news comes in. One hidden move is drawn again, the rest are replayed, and the change
//! stands by Metropolis's rule on the number of sightings that do not fit.

use ludex_game::{Limits, Move, Random, Result, Step, Turn};

use super::belief::Guess;
use super::observer::{Observer, Sighting};

/// How many changes may be tried on a play before it gives way to one that fits, and how many while none does.
const PATIENCE: usize = 300;
const UTMOST_PATIENCE: usize = 20_000;
/// How many changes are tried on a play that fits, to find others.
const STIRS: usize = 32;
/// A change that spoils one more sighting stands with a chance of `e` to the minus this.
const STRICTNESS: f64 = 3.0;
/// How many steps are tried for one that is perceived as it should be.
const MOST_TRIES: usize = 256;
const MOST_UNSEEN_STEPS: usize = 1000;

/// A state on a play, with how the play has fitted so far.
#[derive(Clone)]
struct Stop {
    /// The step that led here.
    step: Step,
    /// Whether that step had a part that the observer could not see.
    was_hidden: bool,
    state: Vec<u64>,
    sightings: usize,
    misfits: usize,
}

/// A play from the start, which is its first stop.
#[derive(Clone)]
pub(super) struct Story {
    stops: Vec<Stop>,
    /// Also counts the sightings that it does not get to.
    misfits: usize,
}

impl Story {
    pub fn new(start: &[u64]) -> Story {
        let first = Stop { step: Vec::new(), was_hidden: false, state: start.to_vec(), sightings: 0, misfits: 0 };
        Story { stops: vec![first], misfits: usize::MAX }
    }
}

pub(super) struct Sampler<'a> {
    pub observer: Observer<'a>,
    pub sightings: &'a [Sighting],
    pub outlook: &'a [u64],
    pub random: &'a mut Random,
    pub limits: &'a Limits,
}

impl Sampler<'_> {
    /// Brings the stories up to date, and gives the ends of all the plays that fitted on the way.
    pub fn run(&mut self, stories: &mut [Story]) -> Result<Vec<Guess>> {
        let (mut guesses, mut spare) = (Vec::new(), UTMOST_PATIENCE);
        let mut fitting: Vec<Story> = Vec::new();
        for story in stories {
            self.retell(story, 0, false, usize::MAX)?;
            let mut tried = 0;
            while story.misfits > 0 && (tried < PATIENCE || fitting.is_empty() && tried < spare / 2) {
                let slack = (-(1.0 - self.random.fraction()).ln() / STRICTNESS) as usize;
                self.change(story, slack)?;
                tried += 1;
            }
            spare = spare.saturating_sub(tried);
            if story.misfits > 0 && fitting.is_empty() {
                continue;
            } else if story.misfits > 0 {
                story.clone_from(self.random.pick(&fitting));
            }
            for stir in 1..=STIRS {
                self.change(story, 0)?;
                if stir % 4 == 0 {
                    let play: Vec<_> = story.stops[1..].iter().map(|stop| stop.step.clone()).collect();
                    guesses.push(Guess::after(self.observer, &story.stops[0].state, play)?);
                }
            }
            fitting.push(story.clone());
        }
        Ok(guesses)
    }

    fn change(&mut self, story: &mut Story, slack: usize) -> Result<()> {
        let hidden: Vec<_> = (1..story.stops.len()).filter(|place| story.stops[*place].was_hidden).collect();
        let from = if hidden.is_empty() { 0 } else { self.random.pick(&hidden) - 1 };
        self.retell(story, from, true, story.misfits + slack)
    }

    /// Plays on from a stop with the story's own steps where they serve, unless more than `most` sightings then misfit.
    fn retell(&mut self, story: &mut Story, from: usize, redraws: bool, most: usize) -> Result<()> {
        let (mut stops, mut unseen) = (Vec::new(), 0);
        let misfits = loop {
            self.limits.check()?;
            let here: &Stop = stops.last().unwrap_or(&story.stops[from]);
            let left = self.sightings.len() - here.sightings;
            if here.misfits > most || left == 0 && self.observer.outlook(&here.state)? == self.outlook {
                break here.misfits;
            }
            let old = story.stops.get(from + stops.len() + 1).filter(|_| !redraws || !stops.is_empty());
            match self.go_on(here, old.map(|old| &old.step))?.filter(|_| unseen < MOST_UNSEEN_STEPS) {
                Some(next) if next.sightings <= self.sightings.len() => {
                    unseen = if next.sightings == here.sightings { unseen + 1 } else { 0 };
                    stops.push(next);
                }
                _ => break here.misfits + left + 1,
            }
        };
        if misfits <= most {
            story.stops.truncate(from + 1);
            story.stops.append(&mut stops);
            story.misfits = misfits;
        }
        Ok(())
    }

    /// The next stop: by the old step if that is perceived as it should be, or else by another that is, or else by any.
    fn go_on(&mut self, here: &Stop, old: Option<&Step>) -> Result<Option<Stop>> {
        let Observer { game, player, .. } = self.observer;
        let (turn, wanted) = (game.turn(&here.state)?, self.sightings.get(here.sightings));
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
        let (sightings, misfits) = (here.sightings + usize::from(is_seen), here.misfits + usize::from(!fits));
        Ok(Some(Stop { step, was_hidden: ways > 1, state, sightings, misfits }))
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
