//! Finds where the bodies of a rule's moves may fail, so that elsewhere a body need not run until its move is drawn.

use ludex_ir::{Block, Expr, ExprKind, MoveRule, Procedure, StatementKind, Type, enumerated_type, fits, with_stack};

use super::graph::{Literal, PlaneOperation, Scalar};
use super::moves::Row;
use super::planes::Plane;
use super::terms::Term;
use super::{Sweeper, Swept};

impl<'a> Sweeper<'a> {
    /// Runs the body for each row to collect its faults. A variable is unknown once it is written, and a fault is
    /// recorded without the conditions that depend on unknowns, so the result may hold too often but never too seldom.
    pub(super) fn hazard(&mut self, rule: &MoveRule, rows: &[Row<'a>]) -> Swept<Option<Literal>> {
        self.allow_work(8);
        self.is_proving = true;
        let mut any_move = Plane::FALSE;
        for row in rows {
            self.writes.clear();
            any_move = self.graph.or(any_move, row.guard);
            self.assuming(row.guard, |sweeper| sweeper.run(&rule.body, row.arguments.clone()))?;
        }
        let hazard = self.graph.and(self.fault, any_move);
        Ok((!hazard.is_false()).then(|| self.graph.exact(hazard)))
    }

    fn run(&mut self, procedure: &Procedure, arguments: Vec<Term<'a>>) -> Swept<()> {
        if !procedure.mutable_locals().is_empty() {
            self.span = procedure.span;
            return self.refuse("it changes a local variable");
        }
        self.enter(procedure, arguments, Sweeper::block)
    }

    fn block(&mut self, block: &Block) -> Swept<()> {
        for statement in block {
            self.span = statement.span;
            self.charge(1)?;
            with_stack(|| self.statement(&statement.kind))?;
        }
        Ok(())
    }

    fn statement(&mut self, statement: &StatementKind) -> Swept<()> {
        match statement {
            StatementKind::Assign(Expr { kind: ExprKind::Local(local), .. }, value) => {
                self.locals[local.0] = self.term(value)?
            }
            StatementKind::Assign(place, value)
            | StatementKind::Insert(place, value)
            | StatementKind::Remove(place, value) => {
                let ExprKind::Variable(variable) = place.root().kind else { return self.unsupported() };
                self.find_faults(value)?;
                self.find_faults(place)?;
                self.writes.push(variable);
            }
            StatementKind::If(condition, then, otherwise) => {
                let condition = self.truth(condition)?;
                for (when, branch) in [(condition, then), (self.graph.not(condition), otherwise)] {
                    // The second branch sees the first one's writes as unknowns, which covers their absence.
                    self.assuming(when, |sweeper| sweeper.block(branch))?;
                }
            }
            StatementKind::For(local, domain, body) => {
                let whole = if enumerated_type(domain).as_ref() == Some(&self.board.cell) {
                    Term::Cells(self.graph.truth(true).into())
                } else {
                    self.term(domain)?
                };
                if let Term::Cells(_) = whole {
                    // The second round stands for all later ones, since it knows nothing of what the first wrote.
                    for _ in 0..2 {
                        let lane = self.unknown();
                        self.locals[local.0] = self.cell_at(&lane);
                        self.block(body)?;
                    }
                    return Ok(());
                }
                for (when, item) in self.items(&whole, &domain.ty)? {
                    self.locals[local.0] = item;
                    self.assuming(when, |sweeper| sweeper.block(body))?;
                }
            }
            StatementKind::While(..) => return self.refuse("it has a `while` loop"),
            StatementKind::Reveal(value, to) => {
                [value].into_iter().chain(to).try_for_each(|expr| self.find_faults(expr))?
            }
            StatementKind::Earn(player, amount) => {
                [player, amount].into_iter().try_for_each(|it| self.find_faults(it))?
            }
            StatementKind::Require(condition) => self.find_faults(condition)?,
            StatementKind::Again => {}
            StatementKind::Run(callee, arguments) => {
                let arguments = self.terms(arguments)?;
                self.run(callee.function(), arguments)?;
            }
        }
        Ok(())
    }

    fn unknown(&mut self) -> Scalar {
        self.unknowns += 1;
        Scalar::Unknown { address: self.unknowns, width: 0, writes: 0 }
    }

    /// A truth value about which nothing is known.
    pub(super) fn unknown_truth(&mut self) -> Plane {
        let scalar = self.unknown();
        self.graph.plane(PlaneOperation::Within(scalar, 1, 1))
    }

    /// Records the faults of an expression whose value is not wanted.
    pub(super) fn find_faults(&mut self, expr: &Expr) -> Swept<()> {
        match &expr.kind {
            ExprKind::Variable(_) => Ok(()),
            ExprKind::Build(parts) => parts.iter().try_for_each(|part| with_stack(|| self.find_faults(part))),
            ExprKind::Sets(_, a, b) => self.find_faults(a).and_then(|()| self.find_faults(b)),
            ExprKind::Convert(operand) => match (&operand.ty, &expr.ty) {
                (from, to) if fits(from, to) => self.find_faults(operand),
                (Type::List(from, _), Type::Set(to)) => {
                    for (when, item) in self.elements(operand)? {
                        self.assuming(when, |sweeper| sweeper.convert(&item, from, to))?;
                    }
                    Ok(())
                }
                _ => self.term(expr).map(drop),
            },
            _ => self.term(expr).map(drop),
        }
    }
}
