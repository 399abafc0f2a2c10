//! The states that fit what a player has perceived: all of them if they are few, and otherwise a sample.
//!
//! Weights follow the odds of chance, and take every choice by a player to be uniform.

use std::sync::Arc;

use ludex_game::{Game, Limits, Random, Result, Step, Steps, Turn};
use rustc_hash::{FxHashMap, FxHashSet};

use super::observer::{Observer, Sighting};
use super::{chain, keep_some};

/// A sample in which nothing fits is taken again, this many times larger, until it has passed `MOST_EFFORT`.
const WIDENING: usize = 8;
const MOST_EFFORT: usize = 1 << 16;
/// Unperceived steps in a row may together cost this many times the effort of one.
const UNSEEN_STEPS: usize = 16;
const CENSUS_EFFORT: usize = 1 << 16;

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
    /// Empty if no sample was large enough to hold a state that fits.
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
    /// How many steps are tried at one depth.
    effort: usize,
    random: &'a mut Random,
    limits: &'a Limits,
}

impl Sweep<'_> {
    fn run(&mut self, from: Guesses, goal: Goal) -> Result<Guesses> {
        let Observer { game, player, .. } = self.observer;
        let Guesses { list: mut wave, mut is_complete } = from;
        let (mut found, mut seen, mut spent) = (Pool::default(), FxHashSet::default(), 0);
        let (mut steps, mut percepts) = (Steps::default(), vec![Vec::new(); game.info().players.len()]);
        while !wave.is_empty() {
            if spent > UNSEEN_STEPS * self.effort || matches!(goal, Goal::Everywhere) && !is_complete {
                is_complete = false;
                break;
            }
            seen.extend(wave.iter().map(|guess| guess.state.clone()));
            let (mut unseen, quota) = (Pool::default(), self.effort.div_ceil(wave.len()));
            for guess in wave {
                self.limits.check()?;
                game.steps(&guess.state, &mut steps)?;
                let mut tried = self.candidates(&guess.state, &steps, goal)?;
                let scale = (tried.len() as f64 / quota as f64).max(1.0);
                if tried.len() > quota {
                    is_complete = false;
                    keep_some(&mut tried, quota, self.random);
                }
                spent += tried.len();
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
                    let memories = guess.memories.iter().zip(&percepts);
                    pool.add(Guess {
                        state: state.to_vec(),
                        weight: guess.weight * chance * scale,
                        memories: memories.map(|(past, words)| chain(*past, words.iter().copied())).collect(),
                        way: Way(Some(Arc::new((guess.way.clone(), step.to_vec())))),
                    });
                }
                if !matches!(goal, Goal::After(_)) {
                    found.add(guess);
                }
            }
            wave = unseen.list;
            is_complete &= self.thin(&mut wave);
        }
        let mut list = found.list;
        if let Goal::After(_) = goal {
            is_complete &= self.thin(&mut list);
        }
        // Weights would otherwise dwindle to nothing over a long play.
        let total: f64 = list.iter().map(|guess| guess.weight).sum();
        list.iter_mut().for_each(|guess| guess.weight = (guess.weight / total).max(f64::MIN_POSITIVE));
        Ok(Guesses { list, is_complete })
    }

    /// Says whether all were kept.
    fn thin(&mut self, guesses: &mut Vec<Guess>) -> bool {
        let fits = guesses.len() <= self.effort;
        if !fits {
            keep_some(guesses, self.effort, self.random);
        }
        fits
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
    /// The sightings so far, and the states just after the last of them.
    known: Option<(Vec<Sighting>, Guesses)>,
}

impl Belief {
    /// Everyone knows that play began at `start`. About `effort` steps are tried for each that is made.
    pub fn new(start: &[u64], effort: usize, random: Random) -> Belief {
        Belief { start: start.to_vec(), effort, random, known: None }
    }

    /// The states that fit a play. Two plays that the observer confuses give the same answer.
    pub fn guess(&mut self, observer: Observer, play: &[Step], limits: &Limits) -> Result<Guesses> {
        let (sightings, outlook) = observer.watch(&self.start, play)?;
        self.known.take_if(|(earlier, _)| !sightings.starts_with(earlier));
        loop {
            let start = || Guesses { list: vec![Guess::certain(observer.game, &self.start)], is_complete: true };
            let (earlier, mut guesses) = self.known.take().unwrap_or_else(|| (Vec::new(), start()));
            let mut sweep = Sweep { observer, effort: self.effort, random: &mut self.random, limits };
            for sighting in &sightings[earlier.len()..] {
                guesses = sweep.run(guesses, Goal::After(sighting))?;
            }
            let Guesses { list: reached, is_complete } = sweep.run(guesses.clone(), Goal::Unseen)?;
            let mut list = Vec::new();
            for guess in reached {
                list.extend((observer.outlook(&guess.state)? == outlook).then_some(guess));
            }
            if !list.is_empty() || is_complete || self.effort >= MOST_EFFORT {
                self.known = Some((sightings, guesses));
                return Ok(Guesses { list, is_complete });
            }
            self.effort *= WIDENING;
        }
    }
}

/// The information sets of a player who has a view and no memory.
pub struct Census(FxHashMap<Vec<u64>, Vec<Guess>>);

impl Census {
    /// There is none of a large game.
    pub fn take(observer: Observer, start: &[u64], limits: &Limits) -> Result<Option<Census>> {
        let start = Guesses { list: vec![Guess::certain(observer.game, start)], is_complete: true };
        let mut sweep = Sweep { observer, effort: CENSUS_EFFORT, random: &mut Random(0), limits };
        let all = sweep.run(start, Goal::Everywhere)?;
        if !all.is_complete {
            return Ok(None);
        }
        let mut sets: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for guess in all.list {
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
