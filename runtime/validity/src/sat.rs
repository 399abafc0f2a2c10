//! A SAT solver that stops at the limits, and at a budget of its own.

use batsat::{Callbacks, ClauseKind, Lit, Solver, SolverInterface, SolverOpts, lbool};
use ludex_game::{Limits, Result};

pub struct Sat(Solver<Budget>);

struct Budget {
    limits: Limits,
    conflicts: u64,
}

impl Callbacks for Budget {
    fn on_new_clause(&mut self, _clause: &[Lit], _kind: ClauseKind) {
        self.conflicts = self.conflicts.saturating_sub(1);
    }

    fn stop(&self) -> bool {
        self.conflicts == 0 || self.limits.check().is_err()
    }
}

impl Sat {
    pub fn new(limits: &Limits) -> Sat {
        let options = SolverOpts { min_learnts_lim: 2000, ..SolverOpts::default() };
        Sat(Solver::new(options, Budget { limits: limits.clone(), conflicts: u64::MAX }))
    }

    /// Variables are numbered from 0. The solver first tries the value that one had last.
    pub fn variable(&mut self) -> Lit {
        Lit::new(self.0.new_var_default(), true)
    }

    /// A variable that the solver always tries to make false.
    pub fn reluctant_variable(&mut self) -> Lit {
        Lit::new(self.0.new_var(lbool::FALSE, true), true)
    }

    pub fn add(&mut self, clause: impl IntoIterator<Item = Lit>) {
        self.0.add_clause_reuse(&mut clause.into_iter().collect());
    }

    pub fn solve(&mut self, assumptions: &[Lit]) -> Result<bool> {
        loop {
            if let Some(answer) = self.solve_within(assumptions, u64::MAX)? {
                return Ok(answer);
            }
        }
    }

    /// Gives no answer if that would take more conflicts.
    pub fn solve_within(&mut self, assumptions: &[Lit], conflicts: u64) -> Result<Option<bool>> {
        self.0.cb_mut().conflicts = conflicts;
        let answer = self.0.solve_limited(assumptions);
        self.0.cb().limits.check()?;
        Ok((answer != lbool::UNDEF).then_some(answer == lbool::TRUE))
    }

    /// In the solution that was found last.
    pub fn is_true(&self, literal: Lit) -> bool {
        self.0.value_lit(literal) == lbool::TRUE
    }

    /// Whether the last call needed this assumption to show that there is no solution.
    pub fn is_to_blame(&self, assumption: Lit) -> bool {
        self.0.unsat_core_contains_lit(!assumption)
    }
}
