//! What a player cannot tell apart, as an equivalence between assignments.

use ludex_game::Result;

use crate::{Diagram, Space, Substitution, Variable};

/// Relates the assignments that agree on some conditions.
///
/// Most views only show some variables and hide the rest. A step along the relation then just forgets the hidden ones.
pub struct Partition {
    /// The variables that the relation keeps as they are.
    pub seen: Vec<Variable>,
    /// The other conditions that it keeps, each of which reads a hidden variable.
    pub derived: Vec<Diagram>,
    /// The conjunction of the hidden variables, or if there are derived conditions, of their next values.
    hidden: Diagram,
    /// Where the derived conditions agree between the present and the next values of the hidden variables.
    pairs: Diagram,
    to_next: Substitution,
}

impl Partition {
    pub fn new<'a>(space: &Space, features: impl IntoIterator<Item = &'a Diagram>) -> Result<Partition> {
        let mut is_seen = vec![false; space.variables()];
        let mut conditions = Vec::new();
        for feature in features.into_iter().filter(|feature| matches!(feature, Diagram::Inner(_))) {
            match space.variable_of(feature).or_else(|| space.variable_of(&!feature)) {
                Some(variable) => is_seen[variable as usize] = true,
                None => conditions.push(feature),
            }
        }
        let (seen, hidden): (Vec<_>, Vec<_>) = (0..is_seen.len() as Variable).partition(|it| is_seen[*it as usize]);
        let to_next = space.to_next(if conditions.is_empty() { &[] } else { &hidden });
        let (mut derived, mut agreements) = (Vec::new(), Vec::new());
        for condition in conditions {
            let agrees = condition.iff(&condition.substitute(&to_next)?)?;
            if !agrees.is_full() {
                derived.push(condition.clone());
                agreements.push(agrees);
            }
        }
        let hidden = space.cube(&hidden, !derived.is_empty())?;
        Ok(Partition { seen, derived, hidden, pairs: Diagram::all(agreements)?, to_next })
    }

    /// The conditions that it keeps.
    pub fn features<'a>(&'a self, space: &'a Space) -> impl Iterator<Item = &'a Diagram> {
        self.seen.iter().map(|variable| space.now(*variable)).chain(&self.derived)
    }

    /// The assignments that are related to one that lies in both sets.
    pub fn closure(&self, domain: &Diagram, set: &Diagram) -> Result<Diagram> {
        if self.derived.is_empty() {
            return domain.and_exists(set, &self.hidden);
        }
        domain.and(set)?.substitute(&self.to_next)?.and_exists(&self.pairs, &self.hidden)
    }
}
