//! Chooses between the local and the global engine, and keeps each formula's answers.
//!
//! The local engine may settle a question after a handful of steps, in a game too large to list. The global engine
//! costs far less for each position, but must list them all. So they race: each time that the local engine has done
//! four times as much work, listing is tried with a similar budget. The winner is then never much slower than the
//! better of the two. Decision diagrams join the race in the same way: see `symbolic::choice`.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use ludex_diagrams::unless_declined;
use ludex_game::formula::{Formula, FormulaKind, Verdict};
use ludex_game::{Error, Result};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::ModelChecker;
use crate::global::{FaultBounds, GlobalSolution, Guide};
use crate::local::{LocalSolver, SearchOrder};
use crate::models::recall::uses_recall;
use crate::programs::steps::decide_junction;
use crate::symbolic::Effort;
use crate::system::EquationSystem;

/// How many claims the local engine expands before listing the game is first considered.
const FIRST_ALLOWANCE: u64 = 1 << 10;
/// The work below which enumerating is not worth trying.
const LEAST_WORTH_ENUMERATING: usize = 1 << 12;
/// In the time that the local engine expands one claim, the global engine solves this many equations at one position.
const SOLVED_PER_VISIT: usize = 32;
const MOST_FORMULAS: usize = 1 << 12;

/// What is known of one formula.
struct CompiledFormula {
    /// The table is keyed by the formula's address, which no other formula can get while this one is alive.
    formula: Formula,
    system: Arc<EquationSystem>,
    needs_whole_game: bool,
    local: LocalSolver,
    solution: Option<Arc<GlobalSolution>>,
}

#[derive(Default)]
pub struct CompiledFormulas(Mutex<FxHashMap<usize, Box<CompiledFormula>>>);

impl CompiledFormulas {
    fn keep(&self, compiled: Box<CompiledFormula>) {
        let mut formulas = self.0.lock();
        if formulas.len() >= MOST_FORMULAS {
            let solved = formulas.drain().filter(|(_, old)| old.solution.is_some());
            *formulas = solved.take(MOST_FORMULAS / 16).collect();
        }
        formulas.insert(compiled.formula.address(), compiled);
    }
}

impl ModelChecker {
    pub(crate) fn truth_at(&self, formula: &Formula, position: &[u64]) -> Result<bool> {
        use FormulaKind as Kind;
        match formula.kind() {
            Kind::Constant(truth) => Ok(*truth),
            Kind::Written(_, inner) => self.truth_at(inner, position),
            Kind::Not(inner) => Ok(!self.truth_at(inner, position)?),
            Kind::Proposition(_) | Kind::Question(_) | Kind::End | Kind::Turn(_) | Kind::Win(_) => {
                self.atom_at(formula, position)
            }
            // If diagrams decline one operand, they can still answer for the others.
            Kind::And(parts) | Kind::Or(parts) if self.uses_diagrams() && !formula.has_memory() => {
                match unless_declined(self.by_frame(|sets| sets.verdict(formula, position)))?.flatten() {
                    Some(verdict @ (Verdict::True | Verdict::False)) => Ok(verdict == Verdict::True),
                    _ => decide_junction(
                        matches!(formula.kind(), Kind::Or(_)),
                        parts.iter().map(|part| self.truth_at(part, position)),
                    ),
                }
            }
            _ => {
                let checker = self.for_formula(formula);
                checker.with_compiled(formula, |compiled| checker.decide(compiled, position))
            }
        }
    }

    /// The positions of [`ModelChecker::graph`] that satisfy the formula. It must not fail at any.
    pub fn satisfying(&self, formula: &Formula) -> Result<Arc<FixedBitSet>> {
        let extension = self.extension(formula)?;
        if let Some(doubtful) = extension.possible.difference(&extension.sure).next() {
            self.truth_at(formula, self.graph()?.state(doubtful as u32))?;
        }
        Ok(extension.sure)
    }

    /// Where the formula is true, and where it is true or fails.
    pub(crate) fn extension(&self, formula: &Formula) -> Result<FaultBounds<FixedBitSet>> {
        let checker = self.for_formula(formula);
        checker.with_compiled(formula, |compiled| Ok(checker.solve_everywhere(compiled)?.value(compiled.system.root)))
    }

    /// A new local solver, which is guided by the formula's global solution if there is one.
    pub(crate) fn local_solver(&self, formula: &Formula) -> Result<LocalSolver> {
        self.with_compiled(formula, |compiled| {
            Ok(LocalSolver::new(self, compiled.system.clone(), self.guide(compiled)?))
        })
    }

    fn guide(&self, compiled: &CompiledFormula) -> Result<Option<Arc<dyn Guide>>> {
        match &compiled.solution {
            Some(solution) => Ok(Some(solution.clone())),
            None => self.by_frame(|sets| sets.guide(&compiled.system)),
        }
    }

    /// The entry is taken out of the table during the work, which may ask about other formulas and so need the lock.
    fn with_compiled<T>(&self, formula: &Formula, work: impl FnOnce(&mut CompiledFormula) -> Result<T>) -> Result<T> {
        let formulas = &self.answers(!formula.free_variables().is_empty()).formulas;
        let known = formulas.0.lock().remove(&formula.address());
        let mut compiled = known.map_or_else(|| self.compile(formula), Ok)?;
        let answer = work(&mut compiled);
        // If a limit stopped the work, the entry is dropped to free its memory.
        if answer.as_ref().err().is_none_or(|error| error.is_fault()) {
            formulas.keep(compiled);
        }
        answer
    }

    fn compile(&self, formula: &Formula) -> Result<Box<CompiledFormula>> {
        let system = Arc::new(EquationSystem::compile(formula, self.limits())?);
        let local = LocalSolver::new(self, system.clone(), None);
        let needs_whole_game = system.needs_whole_game(|| uses_recall(self))?;
        Ok(Box::new(CompiledFormula { formula: formula.clone(), system, needs_whole_game, local, solution: None }))
    }

    fn decide(&self, compiled: &mut CompiledFormula, position: &[u64]) -> Result<bool> {
        let mut allowance = FIRST_ALLOWANCE;
        let verdict = loop {
            let effort =
                if compiled.needs_whole_game { Effort::WholeGame } else { Effort::Beside(compiled.local.work()) };
            match self.by_diagrams(effort, |sets| sets.verdict(&compiled.formula, position))? {
                Some(Verdict::Fault) => self.trace_fault(compiled, position)?.map_or(Ok(()), Err)?,
                Some(verdict) => break verdict,
                None => {}
            }
            if compiled.solution.is_none() && (compiled.needs_whole_game || self.enumeration_wins(compiled)?) {
                self.solve_everywhere(compiled)?;
            }
            let solved =
                compiled.solution.as_ref().and_then(|solution| solution.verdict(compiled.system.root, position));
            if let Some(verdict) = solved {
                break verdict;
            }
            if let Some(verdict) = compiled.local.advance(self, position, allowance, SearchOrder::DeepFirst)? {
                break verdict;
            }
            allowance = allowance.saturating_mul(4);
        };
        match verdict {
            Verdict::Fault => Err(compiled.local.cause_of_fault(self, position)),
            _ => Ok(verdict == Verdict::True),
        }
    }

    /// The failure on which diagrams have found a formula to depend. If the way to it leads through too many
    /// positions, it is the formula's first failure anywhere.
    fn trace_fault(&self, compiled: &CompiledFormula, position: &[u64]) -> Result<Option<Error>> {
        let Some(guide) = self.guide(compiled)? else { return Ok(None) };
        let cause = LocalSolver::new(self, compiled.system.clone(), Some(guide)).cause_of_fault(self, position);
        if cause.is_fault() {
            return Ok(Some(cause));
        }
        let failure = self.by_frame(|sets| sets.some_failure(&compiled.system))?.flatten();
        Ok(failure.and_then(|(atom, position)| self.atom_at(&atom, &position).err()).or(Some(cause)))
    }

    fn enumeration_wins(&self, compiled: &CompiledFormula) -> Result<bool> {
        let work = usize::try_from(compiled.local.work()).unwrap_or(usize::MAX);
        let affordable = work.saturating_mul(SOLVED_PER_VISIT) / compiled.system.len();
        let most = affordable.min(work.saturating_mul(4));
        let graph = if most < LEAST_WORTH_ENUMERATING { self.known_graph() } else { self.graph_within(most)? };
        Ok(graph.is_some_and(|graph| graph.len() <= affordable))
    }

    fn solve_everywhere(&self, compiled: &mut CompiledFormula) -> Result<Arc<GlobalSolution>> {
        if let Some(known) = &compiled.solution {
            return Ok(known.clone());
        }
        compiled.local = LocalSolver::new(self, compiled.system.clone(), None);
        let solution = Arc::new(GlobalSolution::of(self, &compiled.system)?);
        compiled.local = LocalSolver::new(self, compiled.system.clone(), Some(solution.clone()));
        Ok(compiled.solution.insert(solution).clone())
    }
}

/// Turns a fault in the user's formula into `None`. Other errors, such as a limit, stay errors.
pub fn unless_faulty<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.is_fault() => Ok(None),
        other => other.map(Some),
    }
}
