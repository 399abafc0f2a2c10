//! Runs statements.

use ludex_diagnostic::Diagnostic;
use ludex_game::{Error, PlayerSet, Result};

use super::{Context, Evaluation, MAX_WHILE_ROUNDS};
use crate::{Block, Expr, ExprKind, Procedure, Statement, StatementKind, Value, with_stack};

/// Marks a revealed value in a percept, where the other entries start with the number of a player or of chance.
pub const REVEALED: u64 = u64::MAX;

impl Context<'_> {
    /// Runs statements that assign only to locals, and gives the new values of the first of them, which held these.
    pub fn run_in(self, block: &Block, locals: Vec<Value>) -> Result<Vec<Value>> {
        let count = locals.len();
        let mut evaluation = Evaluation { locals, ..Evaluation::new(self) };
        evaluation.block(block)?;
        evaluation.locals.truncate(count);
        Ok(evaluation.locals)
    }
}

impl Evaluation<'_> {
    /// Says whether the procedure ran to its end, rather than meeting a false `require`.
    pub(super) fn run(&mut self, procedure: &Procedure, arguments: &[Value]) -> Result<bool> {
        let outer = std::mem::replace(&mut self.is_in_step, true);
        let outcome = self.enter(procedure, arguments, Evaluation::block);
        self.is_in_step = outer;
        outcome
    }

    fn block(&mut self, block: &Block) -> Result<bool> {
        for statement in block {
            if !with_stack(|| self.statement(statement)).or_else(|error| self.skip_failed_write(statement, error))? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Goes on past a failed write to the state, if failed writes are being skipped.
    fn skip_failed_write(&mut self, statement: &Statement, error: Error) -> Result<bool> {
        use StatementKind as S;
        if let Some(unknown) = self.unknown.as_mut().filter(|_| error.is_fault())
            && let S::Assign(place, _) | S::Insert(place, _) | S::Remove(place, _) = &statement.kind
            && let ExprKind::Variable(variable) = place.root().kind
        {
            unknown.push(variable);
            return Ok(true);
        }
        Err(error)
    }

    fn statement(&mut self, statement: &Statement) -> Result<bool> {
        match &statement.kind {
            StatementKind::Assign(place, value) => {
                let value = self.value(value)?;
                self.assign(place, value)?;
            }
            StatementKind::Insert(place, element) | StatementKind::Remove(place, element) => {
                let element = self.value(element)?;
                self.set_membership(place, element, matches!(statement.kind, StatementKind::Insert(..)))?;
            }
            StatementKind::If(condition, then, otherwise) => {
                let branch = if self.truth(condition)? { then } else { otherwise };
                return self.block(branch);
            }
            StatementKind::For(local, domain, body) => {
                for element in self.elements(domain)? {
                    *self.local(*local) = element;
                    if !self.block(body)? {
                        return Ok(false);
                    }
                }
            }
            StatementKind::While(condition, body) => return self.repeat(statement, condition, body),
            StatementKind::Reveal(value, to) => self.reveal(value, to.as_ref())?,
            StatementKind::Earn(player, amount) => {
                let (player, amount) = (self.value(player)?, self.value(amount)?);
                if let Some(earned) = &mut self.earned {
                    earned[player.int() as usize] += amount.rational();
                }
            }
            StatementKind::Require(condition) => return self.truth(condition),
            StatementKind::Again => self.again = true,
            StatementKind::Run(callee, arguments) => {
                let arguments = self.values(arguments)?;
                return self.run(callee.function(), &arguments);
            }
        }
        Ok(true)
    }

    fn repeat(&mut self, statement: &Statement, condition: &Expr, body: &Block) -> Result<bool> {
        while self.truth(condition)? {
            self.context.limits.check()?;
            self.while_rounds += 1;
            if self.while_rounds > MAX_WHILE_ROUNDS {
                let message = format!("this loop did not stop within the limit of {MAX_WHILE_ROUNDS} rounds");
                return Err(Diagnostic::limit(message).at(statement.span).into());
            }
            if !self.block(body)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn reveal(&mut self, revealed: &Expr, to: Option<&Expr>) -> Result<()> {
        let value = self.value(revealed)?;
        let audience = match to {
            Some(to) => self.value(to)?.players(),
            None => PlayerSet::EVERYONE,
        };
        for (player, percept) in self.percepts.as_deref_mut().unwrap_or_default().iter_mut().enumerate() {
            if audience.contains(player) {
                percept.push(REVEALED);
                value.spell(&revealed.ty, percept);
            }
        }
        Ok(())
    }
}
