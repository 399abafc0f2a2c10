//! Compiles a formula to a system of equations.

use std::hash::Hash;

use ludex_diagnostic::Diagnostic;
use ludex_game::formula::{FixedPoint, Formula, FormulaKind, Program, ProgramKind, Strategy, Variable};
use ludex_game::{Limits, Result};
use rustc_hash::FxHashMap;

use super::{Accessibility, EquationSystem, Modal, SystemEquation, Unknown};
use crate::endless::{as_fixed_point, misplaced_path};
use crate::memory::starts_memories;
use crate::updates::running::decompose_modality;

const MAX_EQUATIONS: usize = 1 << 23;

impl EquationSystem {
    /// In a formula with free variables, closed subformulas become atoms, so their values are kept from round to round.
    pub fn compile(formula: &Formula, limits: &Limits) -> Result<EquationSystem> {
        let mut builder = EquationBuilder {
            limits,
            open: !formula.free_variables().is_empty(),
            equations: Vec::new(),
            bound: Vec::new(),
            formulas: FxHashMap::default(),
            programs: FxHashMap::default(),
        };
        let root = builder.formula(formula, false)?;
        Ok(EquationSystem { equations: builder.equations, root })
    }
}

/// How a program is read: in a diamond if `existential`, and from its end if `backward`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Reading {
    existential: bool,
    backward: bool,
}

struct EquationBuilder<'a> {
    limits: &'a Limits,
    open: bool,
    equations: Vec<SystemEquation>,
    bound: Vec<(Variable, Unknown)>,
    /// Each term is held, so that the address in its key is not reused.
    formulas: FxHashMap<(usize, bool), (Formula, Unknown)>,
    programs: FxHashMap<(usize, Reading, Unknown), (Program, Unknown)>,
}

impl EquationBuilder<'_> {
    fn formula(&mut self, formula: &Formula, negated: bool) -> Result<Unknown> {
        let key = (formula.address(), negated);
        if let Some((_, known)) = self.formulas.get(&key) {
            return Ok(*known);
        }
        let unknown = self.new_formula(formula, negated)?;
        self.formulas.insert(key, (formula.clone(), unknown));
        Ok(unknown)
    }

    fn new_formula(&mut self, formula: &Formula, negated: bool) -> Result<Unknown> {
        use FormulaKind as Kind;
        let atom = || SystemEquation::Atom { formula: formula.clone(), negated };
        if self.open && formula.free_variables().is_empty() || starts_memories(formula) {
            return self.push(atom());
        }
        match formula.kind() {
            Kind::Constant(truth) => self.junction(*truth == negated, Vec::new()),
            Kind::Written(_, inner) => self.formula(inner, negated),
            Kind::Not(inner) => self.formula(inner, !negated),
            Kind::And(parts) | Kind::Or(parts) => {
                let parts = parts.iter().map(|part| self.formula(part, negated)).collect::<Result<_>>()?;
                self.junction(matches!(formula.kind(), Kind::Or(_)) != negated, parts)
            }
            Kind::Diamond(program, after) | Kind::Box(program, after) if !program.updates() => {
                let existential = matches!(formula.kind(), Kind::Diamond(..)) != negated;
                let after = self.formula(after, negated)?;
                self.program(program, Reading { existential, backward: false }, after)
            }
            Kind::Diamond(program, after) | Kind::Box(program, after) => {
                match decompose_modality(program, after, matches!(formula.kind(), Kind::Diamond(..))) {
                    Some(nested) => self.formula(&nested, negated),
                    None => self.push(atom()),
                }
            }
            Kind::CanStep(coalition, after) => {
                let after = self.formula(after, negated)?;
                self.modal(Accessibility::Force(*coalition), Reading { existential: !negated, backward: false }, after)
            }
            Kind::Variable(variable) => match self.bound.iter().rfind(|(bound, _)| bound == variable) {
                Some((_, binder)) => Ok(*binder),
                None => self.push(atom()),
            },
            Kind::FixedPoint(kind @ (FixedPoint::Least | FixedPoint::Greatest), variable, body)
                if !body.free_variables().occurrence(variable).opaque =>
            {
                self.binder((*kind == FixedPoint::Least) != negated, |builder, binder| {
                    builder.bound.push((variable.clone(), binder));
                    let body = builder.formula(body, negated);
                    builder.bound.pop();
                    body
                })
            }
            Kind::CanForce(coalition, path) if let Some(simple) = as_fixed_point(*coalition, path) => {
                self.formula(&simple, negated)
            }
            Kind::Temporal(_, span) => Err(misplaced_path(*span)),
            Kind::Ensures(strategy, goal) if !goal.is_path() => self.formula(&ensures(strategy, goal)?, negated),
            Kind::Keeps(strategy, goal) => self.formula(&keeps(strategy, goal)?, negated),
            _ => self.push(atom()),
        }
    }

    fn program(&mut self, program: &Program, reading: Reading, after: Unknown) -> Result<Unknown> {
        let key = (program.address(), reading, after);
        if let Some((_, known)) = self.programs.get(&key) {
            return Ok(*known);
        }
        let unknown = self.new_program(program, reading, after)?;
        self.programs.insert(key, (program.clone(), unknown));
        Ok(unknown)
    }

    fn new_program(&mut self, program: &Program, reading: Reading, after: Unknown) -> Result<Unknown> {
        use ProgramKind as Kind;
        match program.kind() {
            Kind::Test(test) => {
                let test = self.formula(test, !reading.existential)?;
                self.junction(!reading.existential, vec![test, after])
            }
            Kind::Sequence(parts) => {
                let then = |after, part| self.program(part, reading, after);
                if reading.backward { parts.iter().try_fold(after, then) } else { parts.iter().try_rfold(after, then) }
            }
            Kind::Choice(parts) if parts.is_empty() || !parts.iter().all(is_plain_move) => {
                let parts = parts.iter().map(|part| self.program(part, reading, after)).collect::<Result<_>>()?;
                self.junction(reading.existential, parts)
            }
            Kind::Star(body) => self.binder(reading.existential, |builder, binder| {
                let again = builder.program(body, reading, binder)?;
                builder.junction(reading.existential, vec![after, again])
            }),
            Kind::Converse(inner) => self.program(inner, Reading { backward: !reading.backward, ..reading }, after),
            Kind::Dual(inner) => self.program(inner, Reading { existential: !reading.existential, ..reading }, after),
            Kind::Weighted(inner, _) if !inner.is_single_step() => self.program(inner, reading, after),
            _ => self.modal(Accessibility::of(program), reading, after),
        }
    }

    fn binder(&mut self, least: bool, body: impl FnOnce(&mut Self, Unknown) -> Result<Unknown>) -> Result<Unknown> {
        let binder = self.push(SystemEquation::Binder { least, body: 0 })?;
        let body = body(self, binder)?;
        self.equations[binder as usize] = SystemEquation::Binder { least, body };
        Ok(binder)
    }

    fn junction(&mut self, existential: bool, parts: Vec<Unknown>) -> Result<Unknown> {
        match parts[..] {
            [only] => Ok(only),
            _ => self.push(SystemEquation::Junction { existential, parts }),
        }
    }

    fn modal(&mut self, access: Accessibility, reading: Reading, after: Unknown) -> Result<Unknown> {
        self.push(SystemEquation::Modal(Modal {
            access,
            backward: reading.backward,
            existential: reading.existential,
            after,
        }))
    }

    fn push(&mut self, equation: SystemEquation) -> Result<Unknown> {
        self.limits.check()?;
        if self.equations.len() == MAX_EQUATIONS {
            let message = format!("the formula expands to more than the limit of {MAX_EQUATIONS} parts");
            return Err(Diagnostic::limit(message).into());
        }
        self.equations.push(equation);
        Ok(self.equations.len() as Unknown - 1)
    }
}

impl Accessibility {
    /// The accessibility relation of a program, which has no update or dual.
    pub fn of(program: &Program) -> Accessibility {
        match program.kind() {
            ProgramKind::Move { actor: None, pattern: None } => Accessibility::Any,
            ProgramKind::Relation(relation) => Accessibility::Relation(*relation),
            _ if program.is_single_step() => Accessibility::Steps(program.clone()),
            _ => Accessibility::Runs(program.clone()),
        }
    }
}

/// A choice among such programs is compiled to one modality. A modality for each would list a position's steps many
/// times.
fn is_plain_move(program: &Program) -> bool {
    match program.kind() {
        ProgramKind::Move { .. } => true,
        ProgramKind::Choice(parts) => parts.iter().all(is_plain_move),
        _ => false,
    }
}

/// The strategy offers a move if one is due, and every step that keeps to it leads to `then`.
fn follows_into(strategy: &Strategy, then: Formula) -> Formula {
    let due = FormulaKind::Turn(strategy.player);
    let follow = Program::from(ProgramKind::Follow(strategy.clone()));
    let offers = Formula::diamond(follow.clone(), Formula::constant(true));
    let own_turn = Formula::and([offers, Formula::boxed(follow, then.clone())]);
    Formula::if_then_else(due.into(), own_turn, Formula::boxed(Program::any(), then))
}

fn ensures(strategy: &Strategy, goal: &Formula) -> Result<Formula> {
    let variable = Variable::new("X");
    let onward = follows_into(strategy, FormulaKind::Variable(variable.clone()).into());
    let body = Formula::if_then_else(FormulaKind::End.into(), goal.clone(), onward);
    Ok(Formula::fixed_point(FixedPoint::Least, variable, body)?)
}

fn keeps(strategy: &Strategy, goal: &Formula) -> Result<Formula> {
    let variable = Variable::new("X");
    let body = Formula::and([goal.clone(), follows_into(strategy, FormulaKind::Variable(variable.clone()).into())]);
    Ok(Formula::fixed_point(FixedPoint::Greatest, variable, body)?)
}
