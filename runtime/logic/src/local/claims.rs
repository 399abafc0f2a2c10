//! The evaluation game of a system of equations. Its positions are *claims*, which a verifier would show true and a
//! falsifier false.

use std::hash::Hash;
use std::sync::Arc;

use ludex_game::graph::{Position, StateSet};
use ludex_game::{Error, Result, Steps, Turn};

use crate::ModelChecker;
use crate::global::coalition_choices;
use crate::programs::route::TransitionLabel;
use crate::programs::transitions::for_each_transition;
use crate::system::{Accessibility, EquationSystem, Modal, SystemEquation, Unknown};

/// That an equation holds at a position.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct EquationClaim {
    unknown: Unknown,
    position: Position,
    phase: ModalPhase,
}

/// How far the choices inside a modality have gone.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum ModalPhase {
    Whole,
    /// The coalition has made this choice, and the others have still to make theirs.
    Committed(u32),
    /// The transition with this fault was chosen. The claim now depends on its target, and on the fault.
    FaultyTransition(u32),
    /// The fault itself, which has no truth value.
    Fault(u32),
}

impl EquationClaim {
    /// The equation that it claims, unless it lies inside a modality.
    pub fn whole(self) -> Option<Unknown> {
        (self.phase == ModalPhase::Whole).then_some(self.unknown)
    }
}

/// The result of expanding a claim.
pub enum ClaimExpansion {
    Truth(bool),
    Failure(Error),
    /// The claim holds if one of its children does (if `existential`), or else if all do.
    Choice {
        existential: bool,
    },
}

pub struct ClaimGame {
    system: Arc<EquationSystem>,
    positions: StateSet,
    state: Vec<u64>,
    steps: Steps,
}

impl ClaimGame {
    pub fn new(system: Arc<EquationSystem>, words: usize) -> ClaimGame {
        ClaimGame { system, positions: StateSet::new(words), state: Vec::new(), steps: Steps::default() }
    }

    /// The claim that the whole formula holds at a position.
    pub fn root(&mut self, position: &[u64]) -> Result<EquationClaim> {
        Ok(EquationClaim {
            unknown: self.system.root,
            position: self.positions.insert(position)?.0,
            phase: ModalPhase::Whole,
        })
    }

    pub fn position(&self, claim: EquationClaim) -> &[u64] {
        self.positions.state(claim.position)
    }

    /// Whether the claim is judged whole, with no choices left to make.
    pub fn is_atomic(&self, claim: EquationClaim) -> bool {
        self.system.equation(claim.unknown).parts().is_empty()
    }

    pub fn priority(&self, claim: EquationClaim) -> u64 {
        self.system.priority(claim.unknown)
    }

    /// Whether expanding the claim looks at other positions.
    pub fn is_modal(&self, claim: EquationClaim) -> bool {
        claim.phase == ModalPhase::Whole && matches!(self.system.equation(claim.unknown), SystemEquation::Modal(_))
    }

    /// Appends the claim's children, always in the same order. It fails if a rule of the game does.
    pub fn expand(
        &mut self,
        checker: &ModelChecker,
        claim: EquationClaim,
        children: &mut Vec<EquationClaim>,
    ) -> Result<ClaimExpansion> {
        let system = self.system.clone();
        let equation = system.equation(claim.unknown);
        match equation {
            SystemEquation::Atom { formula, negated } => match checker.atom_at(formula, self.position(claim)) {
                Ok(truth) => Ok(ClaimExpansion::Truth(truth != *negated)),
                Err(error) if error.is_fault() => Ok(ClaimExpansion::Failure(error)),
                Err(error) => Err(error),
            },
            SystemEquation::Modal(modal) => self.expand_modal(checker, claim, modal, children),
            SystemEquation::Junction { .. } | SystemEquation::Binder { .. } => {
                children.extend(equation.parts().iter().map(|&unknown| EquationClaim { unknown, ..claim }));
                Ok(ClaimExpansion::Choice {
                    existential: !matches!(equation, SystemEquation::Junction { existential: false, .. }),
                })
            }
        }
    }

    fn expand_modal(
        &mut self,
        checker: &ModelChecker,
        claim: EquationClaim,
        modal: &Modal,
        children: &mut Vec<EquationClaim>,
    ) -> Result<ClaimExpansion> {
        let first = children.len();
        let mut faults = Vec::new();
        self.state.clear();
        self.state.extend_from_slice(self.positions.state(claim.position));
        for_each_transition(checker, &modal.access, modal.backward, &self.state, &mut self.steps, &mut |transition| {
            faults.extend(transition.fault.map(|error| (children.len() - first, error.clone())));
            let position = self.positions.insert(transition.target)?.0;
            children.push(EquationClaim { unknown: modal.after, position, phase: ModalPhase::Whole });
            Ok(())
        })?;
        let at = |phase| EquationClaim { phase, ..claim };
        let existential = match (claim.phase, &modal.access) {
            (ModalPhase::Fault(fault), _) => {
                children.truncate(first);
                return Ok(ClaimExpansion::Failure(faults.swap_remove(fault as usize).1));
            }
            (ModalPhase::FaultyTransition(fault), _) => {
                let after = children.split_off(first)[faults[fault as usize].0];
                children.extend([after, at(ModalPhase::Fault(fault))]);
                !modal.existential
            }
            (phase, Accessibility::Force(coalition)) => {
                match (coalition_choices(*coalition, self.steps.turn, &self.steps.moves), phase) {
                    (Some(choices), ModalPhase::Committed(choice)) => {
                        let all = children.split_off(first);
                        children.extend(choices[choice as usize].iter().map(|step| all[*step]));
                        !modal.existential
                    }
                    (Some(choices), _) => {
                        children.truncate(first);
                        children.extend((0..choices.len() as u32).map(|choice| at(ModalPhase::Committed(choice))));
                        modal.existential
                    }
                    (None, _) => {
                        modal.existential
                            == (self.steps.turn == Turn::End || self.steps.turn.players().meets(*coalition))
                    }
                }
            }
            _ => {
                (0..).zip(&faults).for_each(|(fault, (transition, _))| {
                    children[first + transition] = at(ModalPhase::FaultyTransition(fault))
                });
                modal.existential
            }
        };
        Ok(ClaimExpansion::Choice { existential })
    }

    /// The way from the claim's position to each child's. It is empty for a child that stays.
    pub fn labels_to_children(
        &mut self,
        checker: &ModelChecker,
        claim: EquationClaim,
        children: &[EquationClaim],
    ) -> Result<Vec<Vec<TransitionLabel>>> {
        let mut labels_to_children = Vec::new();
        if let SystemEquation::Modal(modal) = self.system.equation(claim.unknown) {
            let position = self.positions.state(claim.position);
            for_each_transition(
                checker,
                &modal.access,
                modal.backward,
                position,
                &mut self.steps,
                &mut |transition| (transition.labels)().map(|labels| labels_to_children.push(labels)),
            )?;
            if let Accessibility::Force(coalition) = modal.access
                && let Some(choices) = coalition_choices(coalition, self.steps.turn, &self.steps.moves)
            {
                let steps =
                    if let ModalPhase::Committed(choice) = claim.phase { &choices[choice as usize][..] } else { &[] };
                labels_to_children = steps.iter().map(|step| labels_to_children[*step].clone()).collect();
            }
        }
        labels_to_children.resize(children.len(), Vec::new());
        Ok(labels_to_children)
    }
}
