//! Systems of fixed-point equations: formulas with their programs and negations compiled away.
//!
//! Both engines solve these. Negation stands only on atoms, so a system is monotone, and a formula that fails at some
//! positions is bracketed by two solutions: one where every failure counts against it, and one where each counts for
//! it.

mod compile;

use ludex_game::formula::{Formula, Program, Relation};
use ludex_game::{PlayerSet, Result};

/// An equation's place in its [`EquationSystem`].
pub type Unknown = u32;

pub struct EquationSystem {
    equations: Vec<SystemEquation>,
    pub root: Unknown,
}

pub enum SystemEquation {
    /// A formula that the engines do not take apart.
    Atom {
        formula: Formula,
        negated: bool,
    },
    /// A disjunction if `existential`, and otherwise a conjunction.
    Junction {
        existential: bool,
        parts: Vec<Unknown>,
    },
    Modal(Modal),
    /// A least or greatest fixed point. Every cycle of equations passes through one. The outermost on a cycle, which
    /// has the lowest number, says whether going round it for ever is false or true.
    Binder {
        least: bool,
        body: Unknown,
    },
}

/// A diamond if `existential`, and otherwise a box.
pub struct Modal {
    pub access: Accessibility,
    pub backward: bool,
    pub existential: bool,
    pub after: Unknown,
}

/// The accessibility relation of a modality.
#[derive(Clone)]
pub enum Accessibility {
    Any,
    /// The steps that a single-step program allows.
    Steps(Program),
    /// The steps of `can_step`: the coalition chooses existentially, and other players and chance universally.
    Force(PlayerSet),
    Relation(Relation),
    /// From where each run of the program starts to where it stops.
    Runs(Program),
}

impl SystemEquation {
    pub fn parts(&self) -> &[Unknown] {
        match self {
            SystemEquation::Atom { .. } => &[],
            SystemEquation::Junction { parts, .. } => parts,
            SystemEquation::Modal(Modal { after: only, .. }) | SystemEquation::Binder { body: only, .. } => {
                std::slice::from_ref(only)
            }
        }
    }
}

impl EquationSystem {
    pub fn len(&self) -> usize {
        self.equations.len()
    }

    pub fn equation(&self, unknown: Unknown) -> &SystemEquation {
        &self.equations[unknown as usize]
    }

    /// Whether some modality cannot be followed from a position without knowing the whole game.
    pub fn needs_whole_game(&self, uses_recall: impl FnOnce() -> Result<bool>) -> Result<bool> {
        let mut is_epistemic = false;
        for equation in &self.equations {
            match equation {
                SystemEquation::Modal(Modal { backward: true, .. }) => return Ok(true),
                SystemEquation::Modal(Modal { access: Accessibility::Relation(relation), .. }) => match relation {
                    Relation::Alike(_) | Relation::Likelier(_) => is_epistemic = true,
                    _ => return Ok(true),
                },
                _ => {}
            }
        }
        Ok(is_epistemic && !uses_recall()?)
    }

    /// The equation's priority in the parity game where Even wants the formula to be true.
    pub fn priority(&self, unknown: Unknown) -> u64 {
        match self.equation(unknown) {
            SystemEquation::Binder { least, .. } => 2 * (self.len() as u64 - u64::from(unknown)) + u64::from(*least),
            _ => 0,
        }
    }
}
