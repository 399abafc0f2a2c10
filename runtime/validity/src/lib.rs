//! Internal to Ludex: decides whether a formula has a model, and finds a small one.
//!
//! The logic is PDL with converse, equivalence relations and their intersections, the universal relation, and public
//! announcements. `translation` rewrites a formula as a `closure`, in which every modality takes one step. The `tableau`
//! decides that, with a SAT solver for what holds at a single world. `models` makes the model small and writes it down.
//! docs/internals/validity.md has the reasoning.

#![forbid(unsafe_code)]

mod closure;
mod letters;
mod models;
mod sat;
mod tableau;
mod translation;

use closure::{Closure, Literal};
pub use letters::{Alphabet, Letter};
use ludex_game::formula::Formula;
use ludex_game::{Limits, Result};
pub use models::KripkeModel;
pub use translation::{Obstacle, Refusal};

/// The question whether a formula holds at some world of some model.
pub struct Satisfiability {
    closure: Closure,
    root: Literal,
    limits: Limits,
}

impl Satisfiability {
    /// The formula's leaves must be [`Letter`]s, and its players are the alphabet's agents.
    pub fn of(formula: &Formula, alphabet: Alphabet, limits: &Limits) -> Result<Satisfiability, Obstacle> {
        let (closure, root) = translation::translate(formula, alphabet, limits)?;
        Ok(Satisfiability { closure, root, limits: limits.clone() })
    }

    /// The alphabet that was given, and then any other atoms and actions of the formula.
    pub fn alphabet(&self) -> &Alphabet {
        &self.closure.alphabet
    }

    pub fn decide(&self) -> Result<bool> {
        Ok(tableau::search(&self.closure, self.root, &self.limits)?.is_some())
    }

    /// A small model whose world 0 satisfies the formula, if there is any.
    pub fn model(&self) -> Result<Option<KripkeModel>> {
        let sketch = tableau::search(&self.closure, self.root, &self.limits)?;
        sketch.map(|sketch| models::small_model(&self.closure, self.root, &sketch, &self.limits)).transpose()
    }
}
