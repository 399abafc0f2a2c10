//! Formulas.

use std::sync::Arc;

use ludex_diagnostic::{Diagnostic, Span};

use super::{FreeVariables, Observable, Program, Proposition, Question, Strategy, Variable};
use crate::{Player, PlayerSet};

/// Where a term was written, so that an explanation can quote it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WrittenAt {
    pub span: Span,
    /// The values that expansion gave to the names bound just outside it, such as `q = nought`. Usually empty.
    pub bindings: String,
}

impl From<Span> for WrittenAt {
    fn from(span: Span) -> WrittenAt {
        WrittenAt { span, bindings: String::new() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FixedPoint {
    Least,
    Greatest,
    Inflationary,
}

/// An operator that speaks of a whole play. `always` and `eventually` are made from these.
#[derive(Clone)]
pub enum Temporal {
    Afterwards(Formula),
    Until(Formula, Formula),
}

#[derive(Clone)]
pub enum FormulaKind {
    Constant(bool),
    Proposition(Arc<dyn Proposition>),
    Question(Arc<dyn Question>),
    End,
    Turn(Player),
    Win(Player),
    Not(Formula),
    And(Vec<Formula>),
    Or(Vec<Formula>),
    Diamond(Program, Formula),
    Box(Program, Formula),
    CanStep(PlayerSet, Formula),
    Variable(Variable),
    /// Made by [`Formula::fixed_point`], which checks the variable.
    FixedPoint(FixedPoint, Variable, Formula),
    Ensures(Strategy, Formula),
    Keeps(Strategy, Formula),
    Uniform(Strategy),
    KnowsValue(Player, Arc<dyn Observable>),
    KnowsHow(PlayerSet, Formula),
    /// A path formula, with its place for the error if it is asked of a position.
    Temporal(Temporal, Span),
    /// The coalition can make the play from here satisfy a path formula.
    CanForce(PlayerSet, Formula),
    /// Means what the formula inside does.
    Written(WrittenAt, Formula),
}

/// A shared formula.
#[derive(Clone)]
pub struct Formula(Arc<FormulaTerm>);

struct FormulaTerm {
    kind: FormulaKind,
    free: FreeVariables,
    is_path: bool,
    has_memory: bool,
}

impl From<FormulaKind> for Formula {
    fn from(kind: FormulaKind) -> Formula {
        let (free, is_path, has_memory) = (free_variables(&kind), is_path(&kind), has_memory(&kind));
        Formula(Arc::new(FormulaTerm { kind, free, is_path, has_memory }))
    }
}

impl std::ops::Not for Formula {
    type Output = Formula;

    fn not(self) -> Formula {
        FormulaKind::Not(self).into()
    }
}

impl Formula {
    pub fn kind(&self) -> &FormulaKind {
        &self.0.kind
    }

    pub fn free_variables(&self) -> &FreeVariables {
        &self.0.free
    }

    /// Whether it speaks of a whole play: it is a [`Temporal`] operator, or joins one to others by connectives.
    pub fn is_path(&self) -> bool {
        self.0.is_path
    }

    /// Whether an automaton is followed anywhere in it, other than in its leaves.
    pub fn has_memory(&self) -> bool {
        self.0.has_memory
    }

    /// The same for clones of one formula, and different for any other that is alive.
    pub fn address(&self) -> usize {
        Arc::as_ptr(&self.0) as usize
    }

    pub fn constant(truth: bool) -> Formula {
        FormulaKind::Constant(truth).into()
    }

    pub fn and(parts: impl IntoIterator<Item = Formula>) -> Formula {
        FormulaKind::And(parts.into_iter().collect()).into()
    }

    pub fn or(parts: impl IntoIterator<Item = Formula>) -> Formula {
        FormulaKind::Or(parts.into_iter().collect()).into()
    }

    pub fn implies(self, conclusion: Formula) -> Formula {
        Formula::or([!self, conclusion])
    }

    pub fn iff(self, other: Formula) -> Formula {
        Formula::if_then_else(self, other.clone(), !other)
    }

    pub fn if_then_else(condition: Formula, then: Formula, otherwise: Formula) -> Formula {
        Formula::or([Formula::and([condition.clone(), then]), Formula::and([!condition, otherwise])])
    }

    /// `<program> after`
    pub fn diamond(program: Program, after: Formula) -> Formula {
        FormulaKind::Diamond(program, after).into()
    }

    /// `[program] after`
    pub fn boxed(program: Program, after: Formula) -> Formula {
        FormulaKind::Box(program, after).into()
    }

    pub fn can_step(coalition: PlayerSet, after: Formula) -> Formula {
        FormulaKind::CanStep(coalition, after).into()
    }

    /// The path formula that the goal holds now or later.
    pub fn eventually(goal: Formula, span: Span) -> Formula {
        FormulaKind::Temporal(Temporal::Until(Formula::constant(true), goal), span).into()
    }

    /// The path formula that the invariant holds now and for ever.
    pub fn always(invariant: Formula, span: Span) -> Formula {
        !Formula::eventually(!invariant, span)
    }

    /// Binds `variable` in `body`. The error, which has no place yet, says why that has no meaning.
    pub fn fixed_point(kind: FixedPoint, variable: Variable, body: Formula) -> Result<Formula, Diagnostic> {
        let occurrence = body.free_variables().occurrence(&variable);
        let name = variable.name();
        let kind = match kind {
            FixedPoint::Least | FixedPoint::Greatest if occurrence.updated => {
                let message = format!("the fixed-point variable `{name}` stands under an update");
                return Err(Diagnostic::error(message).note("`ifp` allows that"));
            }
            FixedPoint::Inflationary if !occurrence.negative => FixedPoint::Least,
            FixedPoint::Least | FixedPoint::Greatest if occurrence.negative => {
                let message = format!("`{name}` is not positive in its fixed point, so there may be none");
                return Err(Diagnostic::error(message).note("`ifp` allows a variable under negation"));
            }
            kind => kind,
        };
        Ok(FormulaKind::FixedPoint(kind, variable, body).into())
    }

    /// The library's `can_end(player, goal)`, which is `mu X: (end and goal) or can_step(player, X)`.
    pub fn can_end(player: Player, goal: &Formula) -> Formula {
        Formula::can_end_together(PlayerSet::only(player), goal)
    }

    /// [`Formula::can_end`] for a coalition.
    pub fn can_end_together(coalition: PlayerSet, goal: &Formula) -> Formula {
        let variable = Variable::new("X");
        let onward = Formula::can_step(coalition, FormulaKind::Variable(variable.clone()).into());
        let body = Formula::or([Formula::and([FormulaKind::End.into(), goal.clone()]), onward]);
        FormulaKind::FixedPoint(FixedPoint::Least, variable, body).into()
    }

    pub fn written(self, source: impl Into<WrittenAt>) -> Formula {
        FormulaKind::Written(source.into(), self).into()
    }
}

fn is_path(kind: &FormulaKind) -> bool {
    match kind {
        FormulaKind::Not(inner) | FormulaKind::Written(_, inner) => inner.is_path(),
        FormulaKind::And(parts) | FormulaKind::Or(parts) => parts.iter().any(Formula::is_path),
        _ => matches!(kind, FormulaKind::Temporal(..)),
    }
}

fn has_memory(kind: &FormulaKind) -> bool {
    use FormulaKind as Kind;
    match kind {
        Kind::Not(inner) | Kind::Written(_, inner) | Kind::FixedPoint(_, _, inner) => inner.has_memory(),
        Kind::CanStep(_, inner) | Kind::CanForce(_, inner) => inner.has_memory(),
        Kind::And(parts) | Kind::Or(parts) => parts.iter().any(Formula::has_memory),
        Kind::Diamond(program, after) | Kind::Box(program, after) => program.has_memory() || after.has_memory(),
        Kind::Ensures(strategy, goal) | Kind::Keeps(strategy, goal) => strategy.has_memory() || goal.has_memory(),
        Kind::Uniform(strategy) => strategy.has_memory(),
        Kind::Temporal(Temporal::Afterwards(then), _) => then.has_memory(),
        Kind::Temporal(Temporal::Until(meanwhile, goal), _) => meanwhile.has_memory() || goal.has_memory(),
        _ => false,
    }
}

fn free_variables(kind: &FormulaKind) -> FreeVariables {
    use FormulaKind as Kind;
    let modal = |tests: &FreeVariables, program: &Program, after: &Formula| {
        let free = FreeVariables::union([tests, after.free_variables()]);
        if program.updates() { free.updated() } else { free }
    };
    match kind {
        Kind::Constant(_) | Kind::Proposition(_) | Kind::Question(_) | Kind::KnowsValue(..) => FreeVariables::default(),
        Kind::End | Kind::Turn(_) | Kind::Win(_) => FreeVariables::default(),
        Kind::Not(inner) => inner.free_variables().negated(),
        Kind::And(parts) | Kind::Or(parts) => FreeVariables::union(parts.iter().map(Formula::free_variables)),
        Kind::Diamond(program, after) => modal(program.free_variables(), program, after),
        Kind::Box(program, after) => modal(&program.free_variables().negated(), program, after),
        Kind::CanStep(_, inner) | Kind::Written(_, inner) => inner.free_variables().clone(),
        Kind::Variable(variable) => FreeVariables::only(variable),
        Kind::FixedPoint(FixedPoint::Inflationary, bound, body) => body.free_variables().without(bound).non_monotone(),
        Kind::FixedPoint(_, bound, body) => {
            let free = body.free_variables();
            let rest = body.free_variables().without(bound);
            if free.occurrence(bound).opaque { rest.opaque() } else { rest }
        }
        Kind::Ensures(strategy, goal) | Kind::Keeps(strategy, goal) => {
            FreeVariables::union([&strategy.free_variables(), goal.free_variables()])
        }
        Kind::Uniform(strategy) => strategy.free_variables(),
        Kind::KnowsHow(_, goal) | Kind::CanForce(_, goal) => goal.free_variables().opaque(),
        Kind::Temporal(Temporal::Afterwards(then), _) => then.free_variables().opaque(),
        Kind::Temporal(Temporal::Until(meanwhile, goal), _) => {
            FreeVariables::union([meanwhile.free_variables(), goal.free_variables()]).opaque()
        }
    }
}
