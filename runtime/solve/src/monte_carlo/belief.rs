//! The states that fit what a player has perceived: all of them if they are few, and otherwise a sample.
//!
//! Weights follow the odds of chance, and take every choice by a player to be uniform.

use std::sync::Arc;

use ludex_game::{Game, Limits, Random, Result, Step, Steps, Turn};
use rustc_hash::{FxHashMap, FxHashSet};

use super::chain;
use super::observer::{Observer, Sighting};
use super::sampler::{Sampler, Story};

const CENSUS_EFFORT: usize = 1 << 19;
/// A sample keeps one play for this many of the steps that a list might try.
const EFFORT_PER_STORY: usize = 1 << 9;

/// A state that the game may be in.
#[derive(Clone)]
pub struct Guess {
    pub state: Vec<u64>,
    pub weight: f64,
    /// A hash of what each player has perceived on the way.
    pub(super) memories: Vec<u64>,
    way: Way,
}

#[derive(Clone, Default)]
struct Way(Option<Arc<(Way, Step)>>);

/// A long way would overflow the stack if each link dropped the one before.
impl Drop for Way {
    fn drop(&mut self) {
        while let Some((mut before, _)) = self.0.take().and_then(Arc::into_inner) {
            self.0 = before.0.take();
        }
    }
}

impl Guess {
    pub fn certain(game: &dyn Game, state: &[u64]) -> Guess {
        Guess { state: state.to_vec(), weight: 1.0, memories: vec![0; game.info().players.len()], way: Way::default() }
    }

    /// The end of a play.
    pub(super) fn after(observer: Observer, start: &[u64], play: Vec<Step>) -> Result<Guess> {
        let (mut guess, mut next) = (Guess::certain(observer.game, start), start.to_vec());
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
        let way = Way(Some(Arc::new((self.way.clone(), step))));
        Guess { state: state.to_vec(), weight: self.weight * chance, memories: memories.collect(), way }
    }

    /// One of the plays that lead to the state and fit what was perceived.
    pub fn play(&self) -> Vec<Step> {
        let links = std::iter::successors(self.way.0.as_deref(), |(before, _)| before.0.as_deref());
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
struct Pool {
    list: Vec<Guess>,
    places: FxHashMap<Vec<u64>, usize>,
}

impl Pool {
    fn add(&mut self, guess: Guess) {
        let place = *self.places.entry(guess.state.clone()).or_insert(self.list.len());
        match self.list.get_mut(place) {
            Some(known) => known.weight += guess.weight,
            None => self.list.push(guess),
        }
    }
}

#[derive(Clone, Copy)]
enum Goal<'a> {
    /// The states just after the next step that is perceived, which must look like this.
    After(&'a Sighting),
    /// The states that are reached before anything more is perceived.
    Unseen,
    Everywhere,
}

struct Sweep<'a> {
    observer: Observer<'a>,
    /// How many steps may be tried.
    effort: usize,
    limits: &'a Limits,
}

impl Sweep<'_> {
    /// There is no answer if it would take too much effort.
    fn run(&self, mut wave: Vec<Guess>, goal: Goal) -> Result<Option<Vec<Guess>>> {
        let Observer { game, player, .. } = self.observer;
        let (mut found, mut seen, mut spent) = (Pool::default(), FxHashSet::default(), 0);
        let (mut steps, mut percepts) = (Steps::default(), vec![Vec::new(); game.info().players.len()]);
        while !wave.is_empty() {
            seen.extend(wave.iter().map(|guess| guess.state.clone()));
            let mut unseen = Pool::default();
            for guess in wave {
                self.limits.check()?;
                game.steps(&guess.state, &mut steps)?;
                let tried = self.candidates(&guess.state, &steps, goal)?;
                spent += tried.len();
                if spent > self.effort {
                    return Ok(None);
                }
                for (index, chance) in tried {
                    let (step, state) = (steps.step(index), steps.successor(index));
                    if !matches!(goal, Goal::Everywhere) {
                        self.observer.perceive(&guess.state, steps.turn, step, &mut percepts)?;
                    }
                    let pool = match (&percepts[player][..], goal) {
                        ([], _) if !seen.contains(state) => &mut unseen,
                        (words, Goal::After(sighting)) if words == sighting.words => &mut found,
                        _ => continue,
                    };
                    pool.add(guess.then(step.to_vec(), state, chance, &percepts));
                }
                if !matches!(goal, Goal::After(_)) {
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
    fn candidates(&self, state: &[u64], steps: &Steps, goal: Goal) -> Result<Vec<(usize, f64)>> {
        let (mut candidates, mut total) = (Vec::new(), 0.0);
        for (index, (step, _)) in steps.iter().enumerate() {
            let weight = match steps.turn {
                Turn::Chance => self.observer.game.weight(state, step[0])?.to_f64().value(),
                _ => 1.0,
            };
            total += weight;
            let mut plain = self.observer.plain(steps.turn, step).peekable();
            let may_fit = plain.peek().is_none()
                || match goal {
                    Goal::After(sighting) => plain.eq(sighting.plain.iter().copied()),
                    Goal::Unseen => false,
                    Goal::Everywhere => true,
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
    sightings: Vec<Sighting>,
    /// All the states just after the last sighting, unless they became too many.
    listed: Option<Vec<Guess>>,
    /// What stands in for them then.
    stories: Vec<Story>,
}

impl Belief {
    /// Everyone knows that play began at `start`. Up to `effort` steps are tried for each that is perceived.
    pub fn new(game: &dyn Game, start: &[u64], effort: usize, random: Random) -> Belief {
        let (listed, stories) = (Some(vec![Guess::certain(game, start)]), Vec::new());
        Belief { start: start.to_vec(), effort, random, sightings: Vec::new(), listed, stories }
    }

    /// The states that fit a play, after which the observer is on turn. Two plays that they confuse give one answer.
    pub fn guess(&mut self, observer: Observer, play: &[Step], limits: &Limits) -> Result<Guesses> {
        let (sightings, outlook) = observer.watch(&self.start, play)?;
        if !sightings.starts_with(&self.sightings) {
            *self = Belief::new(observer.game, &self.start, self.effort, self.random.clone());
        }
        let sweep = Sweep { observer, effort: self.effort, limits };
        for sighting in &sightings[self.sightings.len()..] {
            self.sightings.push(sighting.clone());
            self.listed = self.listed.take().map_or(Ok(None), |listed| sweep.run(listed, Goal::After(sighting)))?;
        }
        let mut found = Pool::default();
        let reached = self.listed.clone().map_or(Ok(None), |listed| sweep.run(listed, Goal::Unseen))?;
        let is_complete = reached.is_some();
        for guess in reached.into_iter().flatten() {
            if observer.outlook(&guess.state)? == outlook {
                found.add(guess);
            }
        }
        if !is_complete {
            self.stories.resize(self.effort.div_ceil(EFFORT_PER_STORY), Story::new(&self.start));
            let mut sampler =
                Sampler { observer, sightings: &sightings, outlook: &outlook, random: &mut self.random, limits };
            sampler.run(&mut self.stories)?.into_iter().for_each(|guess| found.add(guess));
        }
        Ok(Guesses { list: found.list, is_complete })
    }
}

/// The information sets of a player who has a view and no memory.
pub struct Census(FxHashMap<Vec<u64>, Vec<Guess>>);

impl Census {
    /// There is none of a large game.
    pub fn take(observer: Observer, start: &[u64], limits: &Limits) -> Result<Option<Census>> {
        let sweep = Sweep { observer, effort: CENSUS_EFFORT, limits };
        let Some(all) = sweep.run(vec![Guess::certain(observer.game, start)], Goal::Everywhere)? else {
            return Ok(None);
        };
        let mut sets: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for guess in all {
            limits.check()?;
            if observer.game.turn(&guess.state)?.players().contains(observer.player) {
                sets.entry(observer.outlook(&guess.state)?).or_default().push(guess);
            }
        }
        Ok(Some(Census(sets)))
    }

    /// The states that the observer, who is on turn, confuses with this one.
    pub fn guess(&self, observer: Observer, state: &[u64]) -> Result<Option<Guesses>> {
        Ok(self.0.get(&observer.outlook(state)?).map(|list| Guesses { list: list.clone(), is_complete: true }))
    }
}
