//! The states that fit what a player has perceived: all of them if they are few, and otherwise a sample.
//!
//! Weights follow the odds of chance, and take every choice by a player to be uniform.

use std::sync::Arc;

use ludex_game::{Game, Limits, Random, Result, Step, Steps, Turn};
use rustc_hash::{FxHashMap, FxHashSet};

use super::chain;
use super::observer::{Observation, Observer};
use super::sampler::{Particle, Sampler};

const LISTING_EFFORT: usize = 1 << 19;
/// A sample has one particle for this much of the effort that listing every state may take.
const EFFORT_PER_PARTICLE: usize = 1 << 9;

/// A state that the game may be in.
#[derive(Clone)]
pub struct Guess {
    pub state: Vec<u64>,
    pub weight: f64,
    /// A hash of what each player has perceived on the way.
    pub(super) memories: Vec<u64>,
    link: PlayLink,
}

/// A play as its last step and the play before that, so that guesses share their beginnings.
#[derive(Clone, Default)]
struct PlayLink(Option<Arc<(PlayLink, Step)>>);

/// A long play would overflow the stack if each link dropped the one before.
impl Drop for PlayLink {
    fn drop(&mut self) {
        while let Some((mut before, _)) = self.0.take().and_then(Arc::into_inner) {
            self.0 = before.0.take();
        }
    }
}

impl Guess {
    pub fn certain(game: &dyn Game, state: &[u64]) -> Guess {
        Guess {
            state: state.to_vec(),
            weight: 1.0,
            memories: vec![0; game.info().players.len()],
            link: PlayLink::default(),
        }
    }

    /// The end of a play.
    pub(super) fn after(observer: Observer, start: &[u64], play: Vec<Step>) -> Result<Guess> {
        let mut guess = Guess::certain(observer.game, start);
        let mut next = start.to_vec();
        let mut percepts = vec![Vec::new(); guess.memories.len()];
        for step in play {
            observer.perceive(&guess.state, observer.game.turn(&guess.state)?, &step, &mut percepts)?;
            observer.game.apply(&guess.state, &step, &mut next)?;
            guess = guess.then(step, &next, 1.0, &percepts);
        }
        Ok(guess)
    }

    fn then(&self, step: Step, state: &[u64], chance: f64, percepts: &[Vec<u64>]) -> Guess {
        let memories = self.memories.iter().zip(percepts).map(|(past, words)| chain(*past, words.iter().copied()));
        let link = PlayLink(Some(Arc::new((self.link.clone(), step))));
        Guess { state: state.to_vec(), weight: self.weight * chance, memories: memories.collect(), link }
    }

    /// One of the plays that lead to the state and fit what was perceived.
    pub fn play(&self) -> Vec<Step> {
        let links = std::iter::successors(self.link.0.as_deref(), |(before, _)| before.0.as_deref());
        let mut steps: Vec<_> = links.map(|(_, step)| step.clone()).collect();
        steps.reverse();
        steps
    }
}

#[derive(Clone)]
pub struct Guesses {
    /// Empty if no state was found that fits.
    pub list: Vec<Guess>,
    /// Whether every state that fits is listed.
    pub is_complete: bool,
}

/// Guesses in the order in which they came, with one for each state.
#[derive(Default)]
struct GuessSet {
    list: Vec<Guess>,
    places: FxHashMap<Vec<u64>, usize>,
}

impl GuessSet {
    fn add(&mut self, guess: Guess) {
        let place = *self.places.entry(guess.state.clone()).or_insert(self.list.len());
        match self.list.get_mut(place) {
            Some(known) => known.weight += guess.weight,
            None => self.list.push(guess),
        }
    }
}

#[derive(Clone, Copy)]
enum Target<'a> {
    /// The states just after the next step that is perceived, which must look like this.
    After(&'a Observation),
    /// The states that are reached before anything more is perceived.
    Unseen,
    Everywhere,
}

struct Filter<'a> {
    observer: Observer<'a>,
    /// How many steps may be tried.
    effort: usize,
    limits: &'a Limits,
}

impl Filter<'_> {
    /// Follows the guesses to the states of the target. Returns `None` if that would take too much effort.
    fn run(&self, mut wave: Vec<Guess>, target: Target) -> Result<Option<Vec<Guess>>> {
        let Observer { game, player, .. } = self.observer;
        let mut found = GuessSet::default();
        let mut seen = FxHashSet::default();
        let mut spent = 0;
        let mut steps = Steps::default();
        let mut percepts = vec![Vec::new(); game.info().players.len()];
        while !wave.is_empty() {
            seen.extend(wave.iter().map(|guess| guess.state.clone()));
            let mut unseen = GuessSet::default();
            for guess in wave {
                self.limits.check()?;
                game.steps(&guess.state, &mut steps)?;
                let tried = self.candidates(&guess.state, &steps, target)?;
                spent += tried.len();
                if spent > self.effort {
                    return Ok(None);
                }
                for (index, chance) in tried {
                    let (step, state) = (steps.step(index), steps.successor(index));
                    if !matches!(target, Target::Everywhere) {
                        self.observer.perceive(&guess.state, steps.turn, step, &mut percepts)?;
                    }
                    let pool = match (&percepts[player][..], target) {
                        ([], _) if !seen.contains(state) => &mut unseen,
                        (words, Target::After(observation)) if words == observation.words => &mut found,
                        _ => continue,
                    };
                    pool.add(guess.then(step.to_vec(), state, chance, &percepts));
                }
                if !matches!(target, Target::After(_)) {
                    found.add(guess);
                }
            }
            wave = unseen.list;
        }
        // Weights would otherwise dwindle to nothing over a long play.
        let total: f64 = found.list.iter().map(|guess| guess.weight).sum();
        found.list.iter_mut().for_each(|guess| guess.weight = (guess.weight / total).max(f64::MIN_POSITIVE));
        Ok(Some(found.list))
    }

    /// The steps that are not ruled out at a glance, each with its chance.
    fn candidates(&self, state: &[u64], steps: &Steps, target: Target) -> Result<Vec<(usize, f64)>> {
        let mut candidates = Vec::new();
        let mut total = 0.0;
        for (index, (step, _)) in steps.iter().enumerate() {
            let weight = match steps.turn {
                Turn::Chance => self.observer.game.weight(state, step[0])?.to_f64().value(),
                _ => 1.0,
            };
            total += weight;
            let mut plain = self.observer.plain(steps.turn, step).peekable();
            let may_fit = plain.peek().is_none()
                || match target {
                    Target::After(observation) => plain.eq(observation.plain.iter().copied()),
                    Target::Unseen => false,
                    Target::Everywhere => true,
                };
            candidates.extend((may_fit && weight > 0.0).then_some((index, weight)));
        }
        candidates.iter_mut().for_each(|(_, weight)| *weight /= total);
        Ok(candidates)
    }
}

/// The guesses of a player who remembers what they have perceived. It keeps its work for as long as play goes forward.
pub struct Belief {
    start: Vec<u64>,
    effort: usize,
    random: Random,
    observations: Vec<Observation>,
    /// All the states just after the last observation, unless they became too many.
    listed: Option<Vec<Guess>>,
    /// The sample that replaces the list then.
    particles: Vec<Particle>,
}

impl Belief {
    /// Everyone knows that play began at `start`. Up to `effort` steps are tried for each that is perceived.
    pub fn new(game: &dyn Game, start: &[u64], effort: usize, random: Random) -> Belief {
        let listed = Some(vec![Guess::certain(game, start)]);
        Belief { start: start.to_vec(), effort, random, observations: Vec::new(), listed, particles: Vec::new() }
    }

    /// The states that fit a play, after which the observer is on turn. Two plays that they confuse give one answer.
    pub fn guess(&mut self, observer: Observer, play: &[Step], limits: &Limits) -> Result<Guesses> {
        let (observations, present_view) = observer.watch(&self.start, play)?;
        if !observations.starts_with(&self.observations) {
            *self = Belief::new(observer.game, &self.start, self.effort, self.random.clone());
        }
        let filter = Filter { observer, effort: self.effort, limits };
        for observation in &observations[self.observations.len()..] {
            self.observations.push(observation.clone());
            self.listed =
                self.listed.take().map_or(Ok(None), |listed| filter.run(listed, Target::After(observation)))?;
        }
        let mut found = GuessSet::default();
        let reached = self.listed.clone().map_or(Ok(None), |listed| filter.run(listed, Target::Unseen))?;
        let is_complete = reached.is_some();
        for guess in reached.into_iter().flatten() {
            if observer.present_view(&guess.state)? == present_view {
                found.add(guess);
            }
        }
        if !is_complete {
            self.particles.resize(self.effort.div_ceil(EFFORT_PER_PARTICLE), Particle::new(&self.start));
            let mut sampler = Sampler {
                observer,
                observations: &observations,
                present_view: &present_view,
                random: &mut self.random,
                limits,
            };
            sampler.run(&mut self.particles)?.into_iter().for_each(|guess| found.add(guess));
        }
        Ok(Guesses { list: found.list, is_complete })
    }
}

/// The information sets of a player who has a view and no memory.
pub struct InformationSets(FxHashMap<Vec<u64>, Vec<Guess>>);

impl InformationSets {
    /// Returns `None` for a large game.
    pub fn list(observer: Observer, start: &[u64], limits: &Limits) -> Result<Option<InformationSets>> {
        let filter = Filter { observer, effort: LISTING_EFFORT, limits };
        let Some(all) = filter.run(vec![Guess::certain(observer.game, start)], Target::Everywhere)? else {
            return Ok(None);
        };
        let mut sets: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for guess in all {
            limits.check()?;
            if observer.game.turn(&guess.state)?.players().contains(observer.player) {
                sets.entry(observer.present_view(&guess.state)?).or_default().push(guess);
            }
        }
        Ok(Some(InformationSets(sets)))
    }

    /// The states that the observer, who is on turn, confuses with this one.
    pub fn guess(&self, observer: Observer, state: &[u64]) -> Result<Option<Guesses>> {
        Ok(self.0.get(&observer.present_view(state)?).map(|list| Guesses { list: list.clone(), is_complete: true }))
    }
}
