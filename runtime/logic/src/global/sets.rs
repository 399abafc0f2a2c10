//! Solves a system of equations with operations on sets of positions, however those are stored.

use std::sync::Arc;

use ludex_game::formula::Formula;
use ludex_game::graph::{Adjacency, Components};
use ludex_game::{Limits, Result};
use rustc_hash::FxHashMap;

use super::FaultBounds;
use crate::system::{Accessibility, EquationSystem, Modal, SystemEquation, Unknown};

/// A representation of sets of positions, with the operations that solving a system needs.
pub trait Sets {
    type Set: PartialEq;
    /// An [`Accessibility`] relation between these positions.
    type Arrows;

    /// The rounds that alternating fixed points may take before [`Sets::alternating`] solves them in one piece.
    const MOST_ROUNDS: usize;

    fn atom(&self, formula: &Formula) -> Result<FaultBounds<Self::Set>>;

    fn arrows(&self, access: &Accessibility) -> Result<FaultBounds<Self::Arrows>>;

    fn complement(&self, set: &Self::Set) -> Self::Set;

    /// The union if `existential`, and otherwise the intersection.
    fn junction(&self, existential: bool, parts: &[&Self::Set]) -> Result<Self::Set>;

    /// The positions where the modality holds, if its operand holds just in `after`.
    fn preimage(&self, modal: &Modal, arrows: &Self::Arrows, after: &Self::Set) -> Result<Self::Set>;

    /// The least or the greatest solution of rules that refer to each other by their places.
    fn fixed_point(&self, least: bool, rules: &[Rule<'_, Self>]) -> Result<Vec<Self::Set>>;

    /// The solution in which a cycle of rules is true if its highest priority is even.
    fn alternating(&self, rules: &[Rule<'_, Self>], priorities: &[u64]) -> Result<Vec<Self::Set>>;
}

/// An equation inside a fixed point.
pub enum Rule<'a, S: Sets + ?Sized> {
    /// `given` stands for the parts whose values are known already.
    Junction {
        existential: bool,
        given: Option<S::Set>,
        parts: Vec<usize>,
    },
    Modal {
        modal: &'a Modal,
        arrows: Arc<S::Arrows>,
        after: usize,
    },
}

/// The value of every equation.
pub fn solve<S: Sets>(sets: &S, system: &EquationSystem, limits: &Limits) -> Result<Vec<FaultBounds<S::Set>>> {
    let everything: Vec<_> = (0..system.len() as Unknown).collect();
    let nothing = Arc::new(sets.junction(true, &[])?);
    let mut solver = SystemSolver {
        sets,
        system,
        limits,
        optimistic: false,
        has_faults: false,
        rounds: 0,
        values: vec![nothing; system.len()],
        atoms: FxHashMap::default(),
        arrows: FxHashMap::default(),
    };
    solver.solve(&everything, false)?;
    let sure = solver.values.clone();
    if solver.has_faults {
        solver.optimistic = true;
        solver.solve(&everything, false)?;
    }
    Ok(sure.into_iter().zip(solver.values).map(|(sure, possible)| FaultBounds { sure, possible }).collect())
}

struct SystemSolver<'a, S: Sets> {
    sets: &'a S,
    system: &'a EquationSystem,
    limits: &'a Limits,
    /// Whether faults count for the formula or against it.
    optimistic: bool,
    /// Whether any failure has been met.
    has_faults: bool,
    /// The rounds spent on the present group of alternating fixed points.
    rounds: usize,
    values: Vec<Arc<S::Set>>,
    atoms: FxHashMap<usize, FaultBounds<S::Set>>,
    /// Cached while an outer fixed point is iterated.
    arrows: FxHashMap<Unknown, FaultBounds<S::Arrows>>,
}

impl<'a, S: Sets> SystemSolver<'a, S> {
    /// Solves these equations, which are in order, taking the values of all others as they stand.
    fn solve(&mut self, unknowns: &[Unknown], repeating: bool) -> Result<()> {
        let mut uses = Adjacency::default();
        for &unknown in unknowns {
            let parts = self.system.equation(unknown).parts();
            uses.push(parts.iter().filter_map(|part| Some(unknowns.binary_search(part).ok()? as u32)))?;
        }
        for component in Components::of(&uses, self.limits)?.iter() {
            self.limits.check()?;
            let mut members: Vec<_> = component.iter().map(|place| unknowns[*place as usize]).collect();
            members.sort_unstable();
            if uses.is_cycle(component) {
                self.solve_cycle(&members)?;
            } else {
                self.values[members[0] as usize] = self.evaluate(members[0])?;
            }
            if !repeating {
                self.arrows.clear();
                self.rounds = 0;
            }
        }
        Ok(())
    }

    fn solve_cycle(&mut self, members: &[Unknown]) -> Result<()> {
        let mut binders = members.iter().filter_map(|member| match self.system.equation(*member) {
            SystemEquation::Binder { least, body } => Some((*member, *least, *body)),
            _ => None,
        });
        let (outermost, least, body) = binders.next().expect("every cycle passes a binder");
        let uniform = binders.all(|inner| inner.1 == least);
        if !uniform && self.iterate(members, outermost, least, body)? {
            return Ok(());
        }
        let rules: Vec<_> = members.iter().map(|member| self.rule(*member, members)).collect::<Result<_>>()?;
        let priorities: Vec<_> = members.iter().map(|member| self.system.priority(*member)).collect();
        let values =
            if uniform { self.sets.fixed_point(least, &rules) } else { self.sets.alternating(&rules, &priorities) };
        members.iter().zip(values?).for_each(|(member, value)| self.values[*member as usize] = Arc::new(value));
        Ok(())
    }

    /// Iterates the outermost fixed point, and says whether it became stable within [`Sets::MOST_ROUNDS`].
    fn iterate(&mut self, members: &[Unknown], outermost: Unknown, least: bool, body: Unknown) -> Result<bool> {
        let inner: Vec<_> = members.iter().copied().filter(|member| *member != outermost).collect();
        self.values[outermost as usize] = Arc::new(self.sets.junction(least, &[])?);
        while self.rounds < S::MOST_ROUNDS {
            self.rounds += 1;
            self.solve(&inner, true)?;
            if self.values[body as usize] == self.values[outermost as usize] {
                return Ok(true);
            }
            self.values[outermost as usize] = self.values[body as usize].clone();
        }
        Ok(false)
    }

    fn evaluate(&mut self, unknown: Unknown) -> Result<Arc<S::Set>> {
        Ok(match self.system.equation(unknown) {
            SystemEquation::Atom { formula, negated: false } => self.atom(formula)?.pick(self.optimistic).clone(),
            SystemEquation::Atom { formula, .. } => {
                Arc::new(self.sets.complement(self.atom(formula)?.pick(!self.optimistic)))
            }
            SystemEquation::Junction { existential, parts } => Arc::new(self.junction(*existential, parts)?),
            SystemEquation::Modal(modal) => {
                let arrows = self.arrows(unknown, modal)?;
                Arc::new(self.sets.preimage(modal, &arrows, &self.values[modal.after as usize])?)
            }
            SystemEquation::Binder { body, .. } => self.values[*body as usize].clone(),
        })
    }

    fn rule(&mut self, unknown: Unknown, members: &[Unknown]) -> Result<Rule<'a, S>> {
        let equation = self.system.equation(unknown);
        let parts: Vec<_> = equation.parts().iter().filter_map(|part| members.binary_search(part).ok()).collect();
        if let SystemEquation::Modal(modal) = equation {
            return Ok(Rule::Modal { modal, arrows: self.arrows(unknown, modal)?, after: parts[0] });
        }
        let existential = !matches!(equation, SystemEquation::Junction { existential: false, .. });
        let outside = equation.parts().iter().copied().filter(|part| members.binary_search(part).is_err());
        let outside: Vec<_> = outside.collect();
        Ok(Rule::Junction {
            existential,
            given: (!outside.is_empty()).then(|| self.junction(existential, &outside)).transpose()?,
            parts,
        })
    }

    fn junction(&self, existential: bool, parts: &[Unknown]) -> Result<S::Set> {
        let parts: Vec<_> = parts.iter().map(|part| &*self.values[*part as usize]).collect();
        self.sets.junction(existential, &parts)
    }

    fn atom(&mut self, formula: &Formula) -> Result<FaultBounds<S::Set>> {
        let bounds = self.atoms.get(&formula.address()).cloned().map_or_else(|| self.sets.atom(formula), Ok)?;
        self.has_faults |= !bounds.is_exact();
        self.atoms.insert(formula.address(), bounds.clone());
        Ok(bounds)
    }

    /// A diamond is most likely true with all possible arrows, and a box with only the sure ones.
    fn arrows(&mut self, unknown: Unknown, modal: &Modal) -> Result<Arc<S::Arrows>> {
        let bounds = self.arrows.remove(&unknown).map_or_else(|| self.sets.arrows(&modal.access), Ok)?;
        self.has_faults |= !bounds.is_exact();
        let arrows = bounds.pick(self.optimistic == modal.existential).clone();
        self.arrows.insert(unknown, bounds);
        Ok(arrows)
    }
}
