//! Programs.

use std::sync::Arc;

use super::{Formula, FreeVariables, Observable, Pattern, Quantity, Strategy};
use crate::{Player, PlayerSet};

/// A relation between positions that is not made of steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    Anywhere,
    Alike(Player),
    Likelier(Player),
    Better(Player),
    StrictlyBetter(Player),
}

/// A program that changes the model.
#[derive(Clone)]
pub enum Update {
    Announce(Formula),
    Tell(Arc<dyn Observable>),
    /// Only these players change their minds, here and in a suggestion.
    Upgrade(Formula, PlayerSet),
    Suggest(Formula, PlayerSet),
    /// Conditions on a sample that is true with this chance.
    Observe(Arc<dyn Quantity>),
    /// Product update, in which an event that fits the pattern happened.
    Event(Arc<dyn Pattern>),
    /// The player is paid this at each end.
    Reward(Player, Arc<dyn Quantity>),
    /// The player is paid so that the profile is subgame perfect.
    Rationalise(Player, Vec<Strategy>),
    /// Removes any one of the steps, anywhere, that this program of one step allows.
    Cut(Program),
    Limit(Program),
}

#[derive(Clone)]
pub enum ProgramKind {
    /// A step with a move that fits the pattern, or with any move, made by this player or by anyone.
    Move {
        actor: Option<Player>,
        pattern: Option<Arc<dyn Pattern>>,
    },
    Best,
    /// A step at the turn of the strategy's player, who makes a move that it offers.
    Follow(Strategy),
    Relation(Relation),
    Test(Formula),
    Sequence(Vec<Program>),
    Choice(Vec<Program>),
    /// At least one program, none of which has an update or a dual.
    Intersection(Vec<Program>),
    Star(Program),
    /// Of a program with no update or dual.
    Converse(Program),
    Dual(Program),
    /// The odds matter only to a strategy, and odds of 0 leave the choice out.
    Weighted(Program, Arc<dyn Quantity>),
    Update(Update),
}

/// A shared program.
#[derive(Clone)]
pub struct Program(Arc<ProgramTerm>);

struct ProgramTerm {
    kind: ProgramKind,
    free: FreeVariables,
    steps: RunLength,
    updates: bool,
    duals: bool,
    has_memory: bool,
}

/// How many steps forward each run of a program takes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum RunLength {
    /// The program has no runs, so any length describes them.
    Never,
    Zero,
    One,
    Other,
}

impl From<ProgramKind> for Program {
    fn from(kind: ProgramKind) -> Program {
        let parts = parts(&kind);
        let updates = matches!(kind, ProgramKind::Update(_)) || parts.iter().any(Program::updates);
        let duals = matches!(kind, ProgramKind::Dual(_)) || parts.iter().any(Program::has_dual);
        let has_memory = match &kind {
            ProgramKind::Follow(strategy) => strategy.has_memory(),
            ProgramKind::Test(test) => test.has_memory(),
            _ => parts.iter().any(Program::has_memory),
        };
        let (free, steps) = (free_variables(&kind), length(&kind));
        Program(Arc::new(ProgramTerm { free, steps, updates, duals, has_memory, kind }))
    }
}

impl Program {
    pub fn kind(&self) -> &ProgramKind {
        &self.0.kind
    }

    /// The variables in its tests, as they occur when it stands in a diamond.
    pub fn free_variables(&self) -> &FreeVariables {
        &self.0.free
    }

    /// The same for clones of one program, and different for any other that is alive.
    pub fn address(&self) -> usize {
        Arc::as_ptr(&self.0) as usize
    }

    /// Whether every run makes exactly one step, perhaps with tests before and after, as a strategy must.
    pub fn is_single_step(&self) -> bool {
        matches!(self.0.steps, RunLength::One | RunLength::Never)
    }

    /// Whether it has only tests, so that every run stays where it is.
    pub fn is_test(&self) -> bool {
        matches!(self.0.steps, RunLength::Zero | RunLength::Never)
    }

    pub fn updates(&self) -> bool {
        self.0.updates
    }

    pub fn has_dual(&self) -> bool {
        self.0.duals
    }

    /// Whether it follows an automaton, or has a test that does.
    pub fn has_memory(&self) -> bool {
        self.0.has_memory
    }

    pub fn any() -> Program {
        ProgramKind::Move { actor: None, pattern: None }.into()
    }

    pub fn skip() -> Program {
        Program::sequence([])
    }

    pub fn fail() -> Program {
        Program::choice([])
    }

    pub fn test(formula: Formula) -> Program {
        ProgramKind::Test(formula).into()
    }

    pub fn sequence(parts: impl IntoIterator<Item = Program>) -> Program {
        ProgramKind::Sequence(parts.into_iter().collect()).into()
    }

    pub fn choice(parts: impl IntoIterator<Item = Program>) -> Program {
        ProgramKind::Choice(parts.into_iter().collect()).into()
    }

    pub fn star(self) -> Program {
        ProgramKind::Star(self).into()
    }

    /// `?condition; self`
    pub fn when(self, condition: Formula) -> Program {
        Program::sequence([Program::test(condition), self])
    }

    pub fn if_then_else(condition: Formula, then: Program, otherwise: Program) -> Program {
        Program::choice([then.when(condition.clone()), otherwise.when(!condition)])
    }

    pub fn while_do(condition: Formula, body: Program) -> Program {
        Program::sequence([body.when(condition.clone()).star(), Program::test(!condition)])
    }
}

fn parts(kind: &ProgramKind) -> &[Program] {
    use ProgramKind as Kind;
    match kind {
        Kind::Sequence(parts) | Kind::Choice(parts) | Kind::Intersection(parts) => parts,
        Kind::Star(inner) | Kind::Converse(inner) | Kind::Dual(inner) | Kind::Weighted(inner, _) => {
            std::slice::from_ref(inner)
        }
        Kind::Update(Update::Limit(inner)) => std::slice::from_ref(inner),
        Kind::Move { .. } | Kind::Best | Kind::Follow(_) | Kind::Relation(_) | Kind::Test(_) | Kind::Update(_) => &[],
    }
}

fn free_variables(kind: &ProgramKind) -> FreeVariables {
    let inside = FreeVariables::union(parts(kind).iter().map(Program::free_variables));
    match kind {
        ProgramKind::Test(formula) => formula.free_variables().clone(),
        ProgramKind::Update(Update::Announce(formula) | Update::Upgrade(formula, _) | Update::Suggest(formula, _)) => {
            formula.free_variables().updated()
        }
        ProgramKind::Update(Update::Cut(links)) => links.free_variables().updated(),
        ProgramKind::Follow(strategy) => strategy.free_variables(),
        ProgramKind::Intersection(_) | ProgramKind::Weighted(..) => inside.opaque(),
        ProgramKind::Dual(_) => inside.negated(),
        _ => inside,
    }
}

fn length(kind: &ProgramKind) -> RunLength {
    let lengths = parts(kind).iter().map(|part| part.0.steps);
    match kind {
        ProgramKind::Move { .. } | ProgramKind::Best | ProgramKind::Follow(_) => RunLength::One,
        ProgramKind::Test(_) => RunLength::Zero,
        ProgramKind::Sequence(_) => lengths.fold(RunLength::Zero, |so_far, next| match (so_far, next) {
            (RunLength::Never, _) | (_, RunLength::Never) => RunLength::Never,
            (RunLength::Zero, only) | (only, RunLength::Zero) => only,
            _ => RunLength::Other,
        }),
        ProgramKind::Choice(_) | ProgramKind::Intersection(_) | ProgramKind::Weighted(..) => {
            let mut possible = lengths.filter(|length| *length != RunLength::Never);
            let first = possible.next().unwrap_or(RunLength::Never);
            if possible.all(|length| length == first) { first } else { RunLength::Other }
        }
        _ => RunLength::Other,
    }
}
