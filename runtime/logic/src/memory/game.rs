//! The game whose positions also hold the memories of some automata.

use std::cell::RefCell;
use std::sync::Arc;

use ludex_game::constructed::Annotations;
use ludex_game::formula::{Automaton, Program, Transition};
use ludex_game::{Actor, Earnings, Game, Info, Move, Player, PlayerSet, Rational, Result, Steps, Turn};

use crate::ModelChecker;
use crate::programs::steps::{AllowedSteps, OutgoingSteps, StepWeight, allowed_steps};

pub struct RememberingGame {
    base: ModelChecker,
    automata: Vec<Arc<dyn Automaton>>,
    info: Info,
    start: Vec<u64>,
}

/// The steps of the other game from one position, and which of them each program that has been asked about allows.
struct Crossroads<'a> {
    position: &'a [u64],
    steps: Steps,
    allowed: RefCell<Vec<(Program, AllowedSteps)>>,
}

impl RememberingGame {
    pub fn new(base: ModelChecker, automata: Vec<Arc<dyn Automaton>>) -> RememberingGame {
        let (mut info, mut start) = (base.rules().info().clone(), base.rules().start().to_vec());
        info.used_bits.extend(automata.iter().map(|_| u64::from(u32::MAX)));
        start.resize(info.words(), 0);
        RememberingGame { base, automata, info, start }
    }

    fn own<'s>(&self, state: &'s [u64]) -> &'s [u64] {
        &state[..self.base.rules().info().words()]
    }

    fn base_earnings(&self) -> &dyn Earnings {
        self.base.rules().earnings().expect("only then does this game have earnings")
    }

    fn crossroads<'s>(&self, state: &'s [u64]) -> Result<Crossroads<'s>> {
        let mut steps = Steps::default();
        self.base.rules().steps(self.own(state), &mut steps)?;
        Ok(Crossroads { position: self.own(state), steps, allowed: RefCell::default() })
    }

    /// Writes the state after the step with this index.
    fn take(&self, state: &[u64], crossroads: &Crossroads, step: usize, next: &mut [u64]) -> Result<()> {
        let (from, to) = (crossroads.position, crossroads.steps.successor(step));
        let transition = Transition {
            to,
            matches: &|program| crossroads.allows(&self.base, program, step),
            // A player's history grows with each step that they perceive.
            is_perceived_by: &|player| self.base.rules().remembers(player, from, to) != Some(true),
        };
        next[..to.len()].copy_from_slice(to);
        for (place, automaton) in (to.len()..).zip(&self.automata) {
            let memory = automaton.remember(state[place] as u32, &transition, &self.base);
            next[place] = memory.map_err(|error| error.in_state(from, Some(crossroads.steps.step(step))))?.into();
        }
        Ok(())
    }
}

impl Crossroads<'_> {
    fn allows(&self, checker: &ModelChecker, program: &Program, step: usize) -> Result<bool> {
        let mut known = self.allowed.borrow_mut();
        let place = known.iter().position(|(asked, _)| asked.address() == program.address()).unwrap_or(known.len());
        if place == known.len() {
            let Steps { turn, moves, .. } = &self.steps;
            let successor = &|step| self.steps.successor(step);
            let outgoing = OutgoingSteps { position: self.position, turn: *turn, moves, successor };
            known.push((program.clone(), allowed_steps(checker, program, outgoing)?));
        }
        let allowed = &known[place].1;
        match allowed.binary_search_by_key(&step, |(step, _)| *step).map(|found| &allowed[found].1) {
            Ok(StepWeight::Faulty(error)) => Err(error.clone()),
            found => Ok(found.is_ok()),
        }
    }
}

impl Game for RememberingGame {
    fn info(&self) -> &Info {
        &self.info
    }

    fn start(&self) -> &[u64] {
        &self.start
    }

    fn turn(&self, state: &[u64]) -> Result<Turn> {
        self.base.rules().turn(self.own(state))
    }

    fn moves(&self, state: &[u64], actor: Actor, moves: &mut Vec<Move>) -> Result<()> {
        self.base.rules().moves(self.own(state), actor, moves)
    }

    fn weight(&self, state: &[u64], chance_move: Move) -> Result<Rational> {
        self.base.rules().weight(self.own(state), chance_move)
    }

    fn apply(&self, state: &[u64], step: &[Move], next: &mut [u64]) -> Result<()> {
        let crossroads = self.crossroads(state)?;
        let index = crossroads.steps.iter().position(|(legal, _)| legal == step).expect("the step is legal");
        self.take(state, &crossroads, index, next)
    }

    fn steps(&self, state: &[u64], steps: &mut Steps) -> Result<()> {
        let crossroads = self.crossroads(state)?;
        steps.successors.resize(crossroads.steps.len() * state.len(), 0);
        for (step, next) in steps.successors.chunks_exact_mut(state.len()).enumerate() {
            self.take(state, &crossroads, step, next)?;
        }
        (steps.turn, steps.moves) = (crossroads.steps.turn, crossroads.steps.moves);
        Ok(())
    }

    fn winners(&self, end: &[u64]) -> Result<PlayerSet> {
        self.base.rules().winners(self.own(end))
    }

    fn payoffs(&self, end: &[u64], payoffs: &mut [Rational]) -> Result<()> {
        self.base.rules().payoffs(self.own(end), payoffs)
    }

    fn write_move(&self, written: Move) -> String {
        self.base.rules().write_move(written)
    }

    fn view(&self, state: &[u64], player: Player, view: &mut Vec<u64>) -> Result<()> {
        self.base.rules().view(self.own(state), player, view)
    }

    fn remembers(&self, player: Player, state: &[u64], earlier: &[u64]) -> Option<bool> {
        self.base.rules().remembers(player, self.own(state), self.own(earlier))
    }

    fn annotations(&self) -> Option<&dyn Annotations> {
        self.base.rules().annotations()
    }

    fn earnings(&self) -> Option<&dyn Earnings> {
        self.base.rules().earnings().map(|_| self as &dyn Earnings)
    }
}

impl Earnings for RememberingGame {
    fn discount(&self) -> &Rational {
        self.base_earnings().discount()
    }

    fn earned(&self, state: &[u64], step: &[Move], earned: &mut [Rational]) -> Result<()> {
        self.base_earnings().earned(self.own(state), step, earned)
    }

    fn final_payoffs(&self, end: &[u64], payoffs: &mut [Rational]) -> Result<()> {
        self.base_earnings().final_payoffs(self.own(end), payoffs)
    }
}
