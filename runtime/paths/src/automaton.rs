//! The deterministic parity automaton of a path formula, whose states are made as they are reached.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use ludex_game::{Limits, Result};
use rustc_hash::FxHashMap;

use crate::monitor::{Monitor, Progression};
use crate::monotone::{self, Combination, Combinations};
use crate::normal_form::normal_form;
use crate::zielonka::{Supposition, ZielonkaTrees};
use crate::{Path, Paths};

/// The number of a set of propositions, which are those that hold at some position.
pub type Letter = u32;

pub type AutomatonState = u32;

#[derive(PartialEq, Eq, Hash)]
struct State {
    /// What is left of the normal form, now that the play has settled some of its simple formulas.
    goal: Combination,
    /// One for each formula in the goal, in order.
    monitors: Vec<Monitor>,
    leaf: Supposition,
    priority: u32,
}

/// A play satisfies the formula if the highest priority that recurs among the states is even.
pub struct ParityAutomaton {
    paths: Paths,
    combinations: Combinations,
    trees: ZielonkaTrees,
    start: AutomatonState,
    states: Vec<Arc<State>>,
    state_numbers: FxHashMap<Arc<State>, AutomatonState>,
    letters: Vec<FixedBitSet>,
    letter_numbers: FxHashMap<FixedBitSet, Letter>,
    transitions: FxHashMap<(AutomatonState, Letter), AutomatonState>,
}

impl ParityAutomaton {
    /// The states in which the play so far has settled the formula.
    pub const REJECTED: AutomatonState = 0;
    pub const ACCEPTED: AutomatonState = 1;

    pub fn new(mut paths: Paths, path: Path, limits: &Limits) -> Result<ParityAutomaton> {
        let mut combinations = Combinations::new(limits);
        let goal = normal_form(&mut paths, &mut combinations, path, limits)?;
        let monitors = combinations.paths(goal).into_iter().map(|it| Monitor::new(&mut paths, &mut combinations, it));
        let monitors = monitors.collect::<Result<_>>()?;
        let mut automaton = ParityAutomaton {
            paths,
            combinations,
            trees: ZielonkaTrees::default(),
            start: 0,
            states: Vec::new(),
            state_numbers: FxHashMap::default(),
            letters: Vec::new(),
            letter_numbers: FxHashMap::default(),
            transitions: FxHashMap::default(),
        };
        automaton.begin(monotone::FALSE, Vec::new())?;
        automaton.begin(monotone::TRUE, Vec::new())?;
        automaton.start = automaton.begin(goal, monitors)?;
        Ok(automaton)
    }

    /// The state before the first position of a play.
    pub fn start(&self) -> AutomatonState {
        self.start
    }

    pub fn priority(&self, state: AutomatonState) -> u32 {
        self.states[state as usize].priority
    }

    pub fn letter(&mut self, propositions: &FixedBitSet) -> Letter {
        self.letter_numbers.get(propositions).copied().unwrap_or_else(|| {
            self.letter_numbers.insert(propositions.clone(), self.letters.len() as Letter);
            self.letters.push(propositions.clone());
            self.letters.len() as Letter - 1
        })
    }

    /// The state after one more position.
    #[inline]
    pub fn read(&mut self, state: AutomatonState, letter: Letter) -> Result<AutomatonState> {
        if let Some(known) = self.transitions.get(&(state, letter)) {
            return Ok(*known);
        }
        let next = self.successor(&self.states[state as usize].clone(), letter)?;
        self.transitions.insert((state, letter), next);
        Ok(next)
    }

    /// Whether it accepts the word in which the letters from the one at `again` on repeat for ever.
    pub fn accepts(&mut self, letters: &[Letter], again: usize) -> Result<bool> {
        let (lead, cycle) = letters.split_at(again);
        let mut state = lead.iter().try_fold(self.start, |state, letter| self.read(state, *letter))?;
        // The state before each round of the cycle, and the highest priority in that round.
        let mut rounds: Vec<(AutomatonState, u32)> = Vec::new();
        while rounds.iter().all(|(before, _)| *before != state) {
            let (before, mut highest) = (state, 0);
            for &letter in cycle {
                state = self.read(state, letter)?;
                highest = highest.max(self.priority(state));
            }
            rounds.push((before, highest));
        }
        let recurring = rounds.into_iter().skip_while(|(before, _)| *before != state);
        Ok(recurring.map(|(_, highest)| highest).max().is_some_and(|highest| highest.is_multiple_of(2)))
    }

    fn successor(&mut self, state: &State, letter: Letter) -> Result<AutomatonState> {
        let ParityAutomaton { paths, combinations, trees, letters, .. } = self;
        let mut progression = Progression::new(paths, &letters[letter as usize]);
        let monitors = state.monitors.iter().map(|monitor| progression.advance(combinations, *monitor));
        let mut monitors = monitors.collect::<Result<Vec<_>>>()?;
        let monitor_of = |path| monitors[monitors.partition_point(|monitor| monitor.path < path)];
        if monitors.iter().all(|monitor| monitor.verdict(paths).is_none()) {
            let (leaf, priority) = trees.advance(paths, combinations, state.leaf, |path| monitor_of(path).signals())?;
            return Ok(self.number(State { goal: state.goal, monitors, leaf, priority }));
        }
        let goal = combinations.assuming(state.goal, |path| monitor_of(path).verdict(paths))?;
        let open = combinations.paths(goal);
        monitors.retain(|monitor| open.binary_search(&monitor.path).is_ok());
        self.begin(goal, monitors)
    }

    /// The state in which a new goal is taken up. That happens finitely often, so the priority matters only if the goal
    /// is a constant. It is the one that the state would have if nothing signalled.
    fn begin(&mut self, goal: Combination, monitors: Vec<Monitor>) -> Result<AutomatonState> {
        let leaf = self.trees.start(&self.paths, &mut self.combinations, goal)?;
        let (leaf, priority) = self.trees.advance(&self.paths, &mut self.combinations, leaf, |_| false)?;
        Ok(self.number(State { goal, monitors, leaf, priority }))
    }

    fn number(&mut self, state: State) -> AutomatonState {
        *self.state_numbers.entry(Arc::new(state)).or_insert_with_key(|state| {
            self.states.push(state.clone());
            self.states.len() as AutomatonState - 1
        })
    }
}
