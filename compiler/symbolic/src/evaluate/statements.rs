//! Runs statements.

use ludex_diagrams::{Diagram, declined};
use ludex_game::Result;
use ludex_ir::{Block, Expr, ExprKind, Local, Procedure, REVEALED, Statement, StatementKind, with_stack};

use super::Evaluator;
use crate::symbol::Symbol;

/// A `while` loop is unrolled until it has stopped in every state, even those that play cannot reach.
const MOST_ROUNDS: usize = 1 << 12;

impl Evaluator<'_> {
    /// Runs a move's body or `resolve`, and returns where it meets a false `require`.
    pub(crate) fn run_body(&mut self, procedure: &Procedure, arguments: Vec<Symbol>) -> Result<Diagram> {
        let outer = self.undecided.len();
        self.run(procedure, arguments)?;
        self.undecided.truncate(outer);
        Ok(std::mem::replace(&mut self.refused, Diagram::EMPTY))
    }

    fn run(&mut self, procedure: &Procedure, arguments: Vec<Symbol>) -> Result<()> {
        self.enter(arguments, |this| this.block(&procedure.body, &procedure.mutable_locals()))
    }

    fn block(&mut self, block: &Block, mutable: &[Local]) -> Result<()> {
        block.iter().try_for_each(|statement| with_stack(|| self.statement(statement, mutable)))
    }

    /// Runs statements that are reached only under a condition.
    fn branch(&mut self, condition: &Diagram, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let inner = self.active.and(condition)?;
        if inner.is_empty() {
            return Ok(());
        }
        let outer = std::mem::replace(&mut self.active, inner);
        self.assuming(condition, work)?;
        self.active = outer;
        Ok(())
    }

    fn statement(&mut self, statement: &Statement, mutable: &[Local]) -> Result<()> {
        self.tick()?;
        match &statement.kind {
            StatementKind::Assign(place, value) => {
                let value = self.value(value)?;
                match place.kind {
                    // A `let` is read only where it was bound, so its earlier value need not be kept elsewhere.
                    ExprKind::Local(local) if !mutable.contains(&local) => *self.local(local) = value,
                    _ => self.assign(place, value)?,
                }
            }
            StatementKind::Insert(place, element) | StatementKind::Remove(place, element) => {
                let element = self.value(element)?;
                self.set_membership(place, &element, matches!(statement.kind, StatementKind::Insert(..)))?;
            }
            StatementKind::If(condition, then, otherwise) => {
                let condition = self.truth(condition)?;
                self.branch(&condition, |this| this.block(then, mutable))?;
                self.branch(&!condition, |this| this.block(otherwise, mutable))?;
            }
            StatementKind::For(local, domain, body) => {
                for (guard, element) in self.elements(domain)? {
                    *self.local(*local) = element;
                    self.branch(&guard, |this| this.block(body, mutable))?;
                }
            }
            StatementKind::While(condition, body) => self.repeat(condition, body, mutable)?,
            StatementKind::Reveal(value, to) => self.reveal(value, to.as_ref())?,
            StatementKind::Require(condition) => {
                let unmet = (!self.truth(condition)?).and(&self.active)?;
                self.refused.add(&unmet)?;
                self.undecided.push(!unmet);
            }
            // What is earned is no part of the state, but working it out may fail.
            StatementKind::Earn(player, amount) => drop((self.value(player)?, self.value(amount)?)),
            StatementKind::Again => self.again.add(&self.active)?,
            StatementKind::Run(callee, arguments) => {
                let arguments = self.values(arguments)?;
                self.run(callee.function(), arguments)?;
            }
        }
        Ok(())
    }

    fn repeat(&mut self, condition: &Expr, body: &Block, mutable: &[Local]) -> Result<()> {
        let mut looping = Diagram::all(self.path.iter().cloned())?;
        for _ in 0..MOST_ROUNDS {
            let holds = self.assuming(&looping, |this| this.truth(condition))?;
            looping = looping.and(&holds)?.without(&self.refused)?.without(&self.faults)?;
            if looping.is_empty() {
                return Ok(());
            }
            self.branch(&looping, |this| this.block(body, mutable))?;
        }
        Err(declined(format!("a `while` loop that may run for more than {MOST_ROUNDS} rounds")))
    }

    fn reveal(&mut self, revealed: &Expr, to: Option<&Expr>) -> Result<()> {
        let value = self.value(revealed)?;
        let audience =
            to.map(|to| Ok::<_, ludex_game::Error>((self.value(to)?, to.ty.element().is_some()))).transpose()?;
        let Some(all) = &mut self.revealed else { return Ok(()) };
        let mut perceives = vec![Diagram::from(audience.is_none()); self.rules.players.members.len()];
        if let Some((audience, is_group)) = audience {
            for (player, place) in if is_group { audience.members() } else { audience.cases() }? {
                perceives[player.int() as usize] = place;
            }
        }
        let shown = value.cases_in(&self.active)?.into_iter().map(|(value, place)| {
            let mut words = vec![REVEALED];
            value.spell(&revealed.ty, &mut words);
            Ok((words, perceives.iter().map(|own| own.and(&place)).collect::<Result<_>>()?))
        });
        all.push(shown.collect::<Result<_>>()?);
        Ok(())
    }
}
