//! Strategies with a memory of their own.
//!
//! Whatever judges strategies takes them to depend on the position alone. So automata are judged in a `game` whose
//! positions also hold their memories, to which formulas and strategies are carried by `lifting`. Every memory is fresh
//! at the position where the question is asked. `lowering` brings strategies back, and `positional` serves whatever
//! keeps no memories.

mod game;
mod lifting;
mod lowering;
mod positional;

use std::sync::Arc;

use game::RememberingGame;
use lifting::Lifter;
pub(crate) use lifting::starts_memories;
use ludex_game::formula::{Automaton, Formula, Program, Strategy};
use ludex_game::{Error, Result};
use parking_lot::Mutex;
pub(crate) use positional::offers_by_position;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::checker::ModelExtras;
use crate::{Arrival, ModelChecker};

const MOST_FORMULAS: usize = 1 << 8;

/// By the address of each formula, which is held so that its address is not used again.
#[derive(Default)]
struct LiftedFormulas(Mutex<FxHashMap<usize, (Formula, LiftedFormula)>>);

type LiftedFormula = Arc<(Memories, Formula)>;

/// A game whose positions are those of another, followed by one word for the memory of each of some automata.
pub struct Memories {
    pub checker: ModelChecker,
    automata: Vec<Arc<dyn Automaton>>,
    /// The length of the other game's positions.
    words: usize,
}

impl Memories {
    /// The game for these strategies, and the strategies as they are in it.
    pub fn of_strategies(checker: &ModelChecker, strategies: &[Strategy]) -> (Memories, Vec<Strategy>) {
        Memories::after(checker, |lifter| strategies.iter().map(|strategy| lifter.strategy(strategy)).collect())
    }

    /// The game for the automata that some lifting meets.
    fn after<T>(checker: &ModelChecker, lift: impl FnOnce(&mut Lifter) -> T) -> (Memories, T) {
        // The checker may keep the result, which must therefore not keep the checker.
        let checker = &checker.with_extras(checker.extras().clone());
        let mut lifter = Lifter::new(checker);
        let lifted = lift(&mut lifter);
        let automata = lifter.into_automata();
        let game = Arc::new(RememberingGame::new(checker.clone(), automata.clone()));
        let vocabulary = checker.vocabulary().clone();
        let words = checker.rules().info().words();
        let checker = checker.for_updated_model(game, None, vocabulary, ModelExtras::default());
        (Memories { checker, automata, words }, lifted)
    }

    /// A position of the other game, with every memory fresh.
    pub fn fresh(&self, position: &[u64]) -> Vec<u64> {
        [position, &vec![0; self.automata.len()]].concat()
    }

    /// The position of the other game, and the memories.
    pub fn split<'p>(&self, position: &'p [u64]) -> (&'p [u64], &'p [u64]) {
        position.split_at(self.words)
    }

    /// Makes a fault name a position of the other game.
    pub fn forget(&self, error: Error) -> Error {
        let Some(state) = error.state().and_then(|state| state.get(..self.words)) else { return error };
        let (state, step) = (state.to_vec(), error.step().map(<[_]>::to_vec));
        error.in_state(&state, step.as_deref())
    }
}

/// A formula that [`starts_memories`], as it is in the game that holds them.
pub(crate) fn lifted_formula(checker: &ModelChecker, formula: &Formula) -> LiftedFormula {
    let cache = checker.cache::<LiftedFormulas>();
    let mut known = cache.0.lock();
    if known.len() > MOST_FORMULAS {
        known.clear();
    }
    let lift = || (formula.clone(), Arc::new(Memories::after(checker, |lifter| lifter.formula(formula))));
    known.entry(formula.address()).or_insert_with(lift).1.clone()
}

pub(crate) fn truth_with_memories(checker: &ModelChecker, formula: &Formula, position: &[u64]) -> Result<bool> {
    let (memories, lifted) = &*lifted_formula(checker, formula);
    memories.checker.truth_at(lifted, &memories.fresh(position)).map_err(|error| memories.forget(error))
}

/// Where a program that follows automata leads.
pub(crate) fn arrivals(checker: &ModelChecker, program: &Program, from: &[Vec<u64>]) -> Result<Vec<Arrival>> {
    let (memories, lifted) = Memories::after(checker, |lifter| lifter.program(program));
    let from: Vec<_> = from.iter().map(|position| memories.fresh(position)).collect();
    let mut arrivals = crate::play(&memories.checker, &lifted, &from).map_err(|error| memories.forget(error))?.arrivals;
    let mut seen = FxHashSet::default();
    arrivals.retain_mut(|arrival| {
        arrival.position.truncate(memories.words);
        seen.insert(arrival.position.clone())
    });
    Ok(arrivals)
}
