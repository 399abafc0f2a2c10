//! Sets of positions as diagrams, for the solver of equations and for the leaves of formulas.

use std::sync::Arc;

use dashu_int::UBig;
use ludex_diagrams::{Diagram, Effect, Judged, Levels, SetOracle, declined};
use ludex_game::formula::{Formula, FormulaKind, Oracle, Program, ProgramKind, Variable, Verdict};
use ludex_game::{Player, Result};

use super::arrows::SetArrows;
use super::frame::Frame;
use crate::ModelChecker;
use crate::global::{FaultBounds, Guide, Rule, Sets, solve};
use crate::system::{Accessibility, EquationSystem, Modal, Unknown};

#[derive(Clone)]
pub(crate) struct SymbolicSets<'a> {
    /// The checker that was asked. Updates may since have led from its frame to another.
    pub(super) checker: &'a ModelChecker,
    pub(super) frame: Arc<Frame>,
    /// The values of the fixed-point variables that are being iterated.
    pub(super) variables: Vec<(Variable, Judged)>,
}

/// The formula without the record of where it was written, which is what several uses of it share.
pub(super) fn unwritten(mut formula: &Formula) -> &Formula {
    while let FormulaKind::Written(_, inner) = formula.kind() {
        formula = inner;
    }
    formula
}

impl<'a> SymbolicSets<'a> {
    pub(super) fn new(checker: &'a ModelChecker, frame: Arc<Frame>) -> SymbolicSets<'a> {
        SymbolicSets { checker, frame, variables: Vec::new() }
    }

    /// The same variables in an updated frame. They keep their diagrams, since no update changes what those mean.
    pub(super) fn in_frame(&self, frame: &Arc<Frame>) -> SymbolicSets<'a> {
        SymbolicSets { frame: frame.clone(), ..self.clone() }
    }

    pub(super) fn assign(&self, variable: &Variable, value: Judged) -> SymbolicSets<'a> {
        let mut sets = self.clone();
        sets.variables.push((variable.clone(), value));
        sets
    }

    /// Where a formula holds, and where it fails.
    pub(super) fn judge(&self, formula: &Formula) -> Result<Judged> {
        let formula = unwritten(formula);
        self.remembered(formula, |sets| {
            let system = EquationSystem::compile(formula, sets.checker.limits())?;
            let FaultBounds { sure, possible } = &solve(sets, &system, sets.checker.limits())?[system.root as usize];
            Judged::between(Diagram::clone(sure), possible)
        })
    }

    /// Keeps the value of a formula without free variables, or the reason why it has none.
    fn remembered(&self, formula: &Formula, work: impl FnOnce(&SymbolicSets) -> Result<Judged>) -> Result<Judged> {
        let tidy = |sets: &SymbolicSets| {
            work(sets).and_then(|Judged { holds, fails }| Ok(Judged { holds, fails: fails.and(&self.frame.domain)? }))
        };
        if !formula.free_variables().is_empty() {
            return tidy(self);
        }
        let closed = || match tidy(&SymbolicSets::new(self.checker, self.frame.clone())) {
            Err(error) if !self.frame.space().meter().is_refusal(&error) => Err(error),
            lasting => Ok((formula.clone(), lasting)),
        };
        self.frame.extensions.get(formula.address(), closed)?.1
    }

    /// `<program> f`, where `f` has this value.
    pub(super) fn before(&self, program: &Program, after: Judged) -> Result<Judged> {
        let variable = Variable::new("after");
        let diamond = Formula::diamond(program.clone(), FormulaKind::Variable(variable.clone()).into());
        self.assign(&variable, after).judge(&diamond)
    }

    /// Where a program without updates or duals leads from a set.
    pub(super) fn image(&self, program: &Program, from: &Diagram) -> Result<Judged> {
        let reached = self.before(&ProgramKind::Converse(program.clone()).into(), from.clone().into())?;
        Ok(Judged { holds: reached.holds.and(&self.frame.domain)?, ..reached })
    }

    pub(crate) fn verdict(&self, formula: &Formula, position: &[u64]) -> Result<Verdict> {
        let assignment = self.frame.require(position)?;
        let judged = self.judge_within(formula, &|| self.frame.only(&assignment))?;
        Ok(if judged.fails.contains(&assignment) { Verdict::Fault } else { judged.holds.contains(&assignment).into() })
    }

    /// The value of every equation of a system.
    pub(crate) fn guide(&self, system: &EquationSystem) -> Result<Arc<dyn Guide>> {
        Ok(Arc::new(SymbolicSolution {
            frame: self.frame.clone(),
            values: solve(self, system, self.checker.limits())?,
        }))
    }

    /// How many positions satisfy a formula, or else the first at which it fails.
    pub(crate) fn count_or_culprit(&self, formula: &Formula) -> Result<Result<UBig, Vec<u64>>> {
        let Judged { holds, fails } = self.judge(formula)?;
        self.frame.first_position(&fails)?.map_or_else(|| self.frame.count(&holds).map(Ok), |culprit| Ok(Err(culprit)))
    }
}

impl Sets for SymbolicSets<'_> {
    type Set = Diagram;
    type Arrows = SetArrows;

    const MOST_ROUNDS: usize = usize::MAX;

    fn atom(&self, formula: &Formula) -> Result<FaultBounds<Diagram>> {
        let judged = if !self.variables.is_empty() && formula.free_variables().is_empty() {
            self.judge(formula)?
        } else {
            self.remembered(formula, |sets| sets.judge_atom(formula))?
        };
        Ok(match judged.fails.is_empty() {
            true => FaultBounds::exact(judged.holds),
            false => FaultBounds { possible: judged.possible()?.into(), sure: judged.holds.into() },
        })
    }

    fn arrows(&self, access: &Accessibility) -> Result<FaultBounds<SetArrows>> {
        self.arrows_of(access)
    }

    fn complement(&self, set: &Diagram) -> Diagram {
        !set
    }

    fn junction(&self, existential: bool, parts: &[&Diagram]) -> Result<Diagram> {
        let parts = parts.iter().copied().cloned();
        if existential { Diagram::any(parts) } else { Diagram::all(parts) }
    }

    fn preimage(&self, modal: &Modal, arrows: &SetArrows, after: &Diagram) -> Result<Diagram> {
        let diamond = arrows.sources(&self.frame, modal.backward, &after.negated_if(!modal.existential))?;
        Ok(diamond.negated_if(!modal.existential))
    }

    fn fixed_point(&self, least: bool, rules: &[Rule<'_, Self>]) -> Result<Vec<Diagram>> {
        self.by_layers(least, rules)?.map_or_else(|| self.by_rounds(least, rules), Ok)
    }

    fn alternating(&self, _rules: &[Rule<'_, Self>], _priorities: &[u64]) -> Result<Vec<Diagram>> {
        unreachable!("alternating fixed points are iterated for as many rounds as they take")
    }
}

impl SetOracle for SymbolicSets<'_> {
    fn changes(&self) -> &Effect {
        &self.frame.history.changes
    }

    fn extension(&self, formula: &Formula) -> Result<Judged> {
        self.judge(formula)
    }

    fn payoffs(&self, player: Player) -> Result<Levels> {
        self.frame.translation().payoffs(player, &self.frame.ends()?)
    }

    fn count(&self, formula: &Formula) -> Result<Option<UBig>> {
        Ok(self.count_or_culprit(formula)?.ok())
    }

    fn sample(&self) -> Result<(Vec<u64>, Box<dyn Oracle>)> {
        let position = self.frame.first_position(&Diagram::FULL)?.ok_or_else(|| declined("a model with no worlds"))?;
        Ok((position, Box::new(self.checker.in_frame(&self.frame)?)))
    }
}

struct SymbolicSolution {
    frame: Arc<Frame>,
    values: Vec<FaultBounds<Diagram>>,
}

impl Guide for SymbolicSolution {
    fn verdict(&self, unknown: Unknown, position: &[u64]) -> Option<Verdict> {
        let (FaultBounds { sure, possible }, at) = (&self.values[unknown as usize], self.frame.assignment(position)?);
        Some(if sure.contains(&at) == possible.contains(&at) { sure.contains(&at).into() } else { Verdict::Fault })
    }
}
