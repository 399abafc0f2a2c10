//! The variables that the diagrams of one game range over.

use std::sync::Arc;

use ludex_game::Result;
use rustc_hash::FxHashMap;

use crate::{Diagram, Meter, Substitution, Variable, declined, kernel};

/// Operations recurse once for each level, so this bounds the stack that they need.
const MOST_VARIABLES: usize = 1 << 15;

/// A value for each variable.
pub type Assignment = Vec<bool>;

pub struct Space {
    meter: Arc<Meter>,
    levels: Vec<Diagram>,
    variables: FxHashMap<Diagram, Variable>,
}

impl Space {
    pub fn new(variables: usize, meter: &Arc<Meter>) -> Result<Space> {
        Space::require_room(variables)?;
        let levels = kernel::levels(2 * variables as u32, meter)?;
        let variables = levels.iter().step_by(2).cloned().zip(0..).collect();
        Ok(Space { meter: meter.clone(), levels, variables })
    }

    /// Fails if no space can have so many variables.
    pub fn require_room(variables: usize) -> Result<()> {
        if variables > MOST_VARIABLES {
            return Err(declined(format!("a state of more than {MOST_VARIABLES} bits")));
        }
        Ok(())
    }

    pub fn meter(&self) -> &Meter {
        &self.meter
    }

    pub fn variables(&self) -> usize {
        self.levels.len() / 2
    }

    /// Where the variable is set.
    pub fn now(&self, variable: Variable) -> &Diagram {
        &self.levels[2 * variable as usize]
    }

    /// The pairs of assignments in whose second the variable is set.
    pub fn next(&self, variable: Variable) -> &Diagram {
        &self.levels[2 * variable as usize + 1]
    }

    /// The variable that a condition tests, if it does nothing else.
    pub fn variable_of(&self, condition: &Diagram) -> Option<Variable> {
        self.variables.get(condition).copied()
    }

    /// The conjunction of some variables, which are in order, or of their next values.
    pub fn cube(&self, variables: &[Variable], next: bool) -> Result<Diagram> {
        let level = |variable: Variable| if next { self.next(variable) } else { self.now(variable) };
        variables.iter().try_rfold(Diagram::FULL, |cube, variable| level(*variable).and(&cube))
    }

    /// The set of one assignment.
    pub fn only(&self, assignment: &Assignment) -> Result<Diagram> {
        let mut values = self.levels.iter().step_by(2).zip(assignment);
        values.try_rfold(Diagram::FULL, |set, (variable, value)| variable.negated_if(!value).and(&set))
    }

    /// Puts conditions in the place of variables.
    pub fn substitution(&self, values: &[(Variable, Diagram)]) -> Substitution {
        Substitution::of_levels(values.iter().map(|(variable, value)| (2 * variable, value.clone())))
    }

    /// Makes a condition speak of the next values of these variables.
    pub fn to_next(&self, variables: &[Variable]) -> Substitution {
        Substitution::of_levels(variables.iter().map(|variable| (2 * variable, self.next(*variable).clone())))
    }
}
