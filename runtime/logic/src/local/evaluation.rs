//! The evaluation game of a system: one side would show a claim true and the other false, a choice at a time.

use std::sync::Arc;

use ludex_game::graph::{Position, StateSet};
use ludex_game::{Error, Result, Steps, Turn};

use crate::ModelChecker;
use crate::global::coalition_choices;
use crate::hops::Leg;
use crate::system::{Equation, Link, Modal, System, Unknown};

/// That an equation holds at a position.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Claim {
    unknown: Unknown,
    position: Position,
    stage: Stage,
}

/// How far the choices inside a modality have gone.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Stage {
    Whole,
    /// The coalition has made this choice, and the others have still to make theirs.
    Committed(u32),
    /// This hop was chosen, but a failure leaves it open whether there is one.
    Doubtful(u32),
    /// That failure was chosen.
    Failed(u32),
}

impl Claim {
    /// The equation that it claims, unless it lies inside a modality.
    pub fn whole(self) -> Option<Unknown> {
        (self.stage == Stage::Whole).then_some(self.unknown)
    }
}

/// What a claim comes to.
pub enum Opening {
    Truth(bool),
    Failure(Error),
    /// It holds if some of its children do, or else if all do.
    Choice {
        some: bool,
    },
}

pub struct Evaluation {
    system: Arc<System>,
    positions: StateSet,
    state: Vec<u64>,
    steps: Steps,
}

impl Evaluation {
    pub fn new(system: Arc<System>, words: usize) -> Evaluation {
        Evaluation { system, positions: StateSet::new(words), state: Vec::new(), steps: Steps::default() }
    }

    /// The claim that the whole formula holds at a position.
    pub fn root(&mut self, position: &[u64]) -> Result<Claim> {
        Ok(Claim { unknown: self.system.root, position: self.positions.insert(position)?.0, stage: Stage::Whole })
    }

    pub fn position(&self, claim: Claim) -> &[u64] {
        self.positions.state(claim.position)
    }

    /// Whether the claim is judged whole, with no choices left to make.
    pub fn is_atomic(&self, claim: Claim) -> bool {
        self.system.equation(claim.unknown).parts().is_empty()
    }

    pub fn priority(&self, claim: Claim) -> u64 {
        self.system.priority(claim.unknown)
    }

    /// Whether opening the claim looks at other positions.
    pub fn is_modal(&self, claim: Claim) -> bool {
        claim.stage == Stage::Whole && matches!(self.system.equation(claim.unknown), Equation::Modal(_))
    }

    /// Appends the claim's children, always in the same order. It fails if a rule of the game does.
    pub fn open(&mut self, checker: &ModelChecker, claim: Claim, children: &mut Vec<Claim>) -> Result<Opening> {
        let system = self.system.clone();
        let equation = system.equation(claim.unknown);
        match equation {
            Equation::Atom { formula, negated } => match checker.atom_at(formula, self.position(claim)) {
                Ok(truth) => Ok(Opening::Truth(truth != *negated)),
                Err(error) if error.is_fault() => Ok(Opening::Failure(error)),
                Err(error) => Err(error),
            },
            Equation::Modal(modal) => self.open_modal(checker, claim, modal, children),
            Equation::Junction { .. } | Equation::Binder { .. } => {
                children.extend(equation.parts().iter().map(|&unknown| Claim { unknown, ..claim }));
                Ok(Opening::Choice { some: !matches!(equation, Equation::Junction { some: false, .. }) })
            }
        }
    }

    fn open_modal(
        &mut self,
        checker: &ModelChecker,
        claim: Claim,
        modal: &Modal,
        children: &mut Vec<Claim>,
    ) -> Result<Opening> {
        let (first, mut doubts) = (children.len(), Vec::new());
        self.state.clear();
        self.state.extend_from_slice(self.positions.state(claim.position));
        checker.for_each_hop(&modal.link, modal.backward, &self.state, &mut self.steps, &mut |hop| {
            doubts.extend(hop.doubt.map(|error| (children.len() - first, error.clone())));
            let position = self.positions.insert(hop.target)?.0;
            children.push(Claim { unknown: modal.after, position, stage: Stage::Whole });
            Ok(())
        })?;
        let at = |stage| Claim { stage, ..claim };
        let some = match (claim.stage, &modal.link) {
            (Stage::Failed(doubt), _) => {
                children.truncate(first);
                return Ok(Opening::Failure(doubts.swap_remove(doubt as usize).1));
            }
            (Stage::Doubtful(doubt), _) => {
                let after = children.split_off(first)[doubts[doubt as usize].0];
                children.extend([after, at(Stage::Failed(doubt))]);
                !modal.some
            }
            (stage, Link::Force(coalition)) => {
                match (coalition_choices(*coalition, self.steps.turn, &self.steps.moves), stage) {
                    (Some(choices), Stage::Committed(choice)) => {
                        let all = children.split_off(first);
                        children.extend(choices[choice as usize].iter().map(|step| all[*step]));
                        !modal.some
                    }
                    (Some(choices), _) => {
                        children.truncate(first);
                        children.extend((0..choices.len() as u32).map(|choice| at(Stage::Committed(choice))));
                        modal.some
                    }
                    (None, _) => {
                        modal.some == (self.steps.turn == Turn::End || self.steps.turn.players().0 & coalition.0 != 0)
                    }
                }
            }
            _ => {
                (0..).zip(&doubts).for_each(|(doubt, (hop, _))| children[first + hop] = at(Stage::Doubtful(doubt)));
                modal.some
            }
        };
        Ok(Opening::Choice { some })
    }

    /// The way from the claim's position to each child's. It is empty for a child that stays.
    pub fn ways(&mut self, checker: &ModelChecker, claim: Claim, children: &[Claim]) -> Result<Vec<Vec<Leg>>> {
        let mut ways = Vec::new();
        if let Equation::Modal(modal) = self.system.equation(claim.unknown) {
            let position = self.positions.state(claim.position);
            checker.for_each_hop(&modal.link, modal.backward, position, &mut self.steps, &mut |hop| {
                (hop.legs)().map(|legs| ways.push(legs))
            })?;
            if let Link::Force(coalition) = modal.link
                && let Some(choices) = coalition_choices(coalition, self.steps.turn, &self.steps.moves)
            {
                let steps =
                    if let Stage::Committed(choice) = claim.stage { &choices[choice as usize][..] } else { &[] };
                ways = steps.iter().map(|step| ways[*step].clone()).collect();
            }
        }
        ways.resize(children.len(), Vec::new());
        Ok(ways)
    }
}
