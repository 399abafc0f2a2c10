//! Finds the moves that must be run to be judged. Any other move whose guard holds is legal, and cannot fail.

use ludex_ir::{Block, Expr, ExprKind, MoveRule, Procedure, StatementKind, Type, enumerated_type, fits, with_stack};
use rustc_hash::FxHashMap;

use super::graph::{Literal, PlaneGraph, PlaneOperation, Scalar};
use super::moves::Row;
use super::planes::Plane;
use super::support::{Support, requirements};
use super::terms::Term;
use super::{MAX_COST, Sweeper, Swept};
use crate::FxIndexMap;

/// The moves that may undo the support of a `require`.
#[derive(Default)]
pub(super) struct Harms<'a> {
    pub support: Option<&'a Support>,
    /// Planes by their literals and shifts, so that what many rows have in common is computed once.
    planes: FxIndexMap<(Literal, isize), Plane>,
}

impl Harms<'_> {
    fn add(&mut self, harm: Plane) {
        let all = self.planes.entry((harm.literal, harm.shift)).or_insert(harm);
        all.ones = all.ones | harm.ones;
        all.varying = (all.varying | harm.varying) - all.ones;
    }
}

impl<'a> Sweeper<'a> {
    /// The lanes with a move that may fail or meet a false `require`. They may be too many, but never too few.
    ///
    /// The body is run for each row. What cannot be followed becomes unknown, and a fault is recorded without the
    /// conditions that depend on unknowns.
    pub(super) fn doubts(&mut self, rule: &MoveRule, rows: &[Row<'a>]) -> Swept<Literal> {
        let support = self.harms.support.filter(|support| support.sweep.board == self.board);
        for (_, condition) in requirements(&rule.body) {
            if !support.is_some_and(|support| support.covers(condition)) {
                self.span = condition.span;
                return self.refuse("the condition reads a local, or is no sweep of this board");
            }
        }
        self.allow_work(8);
        self.is_proving = true;
        for row in rows {
            self.writes.clear();
            self.assuming(row.guard, |sweeper| {
                sweeper.guard_depth = sweeper.path.len();
                sweeper.run(&rule.body, row.arguments.clone())
            })?;
        }
        if rule.requires {
            let holds = self.graph.plane(PlaneOperation::Input(0));
            self.harms.add(self.graph.not(holds));
        }
        let fault = std::mem::replace(&mut self.fault, Plane::FALSE);
        let doubts = self.harms.planes.values().fold(fault, |doubts, harm| self.graph.or(doubts, *harm));
        let doubts = self.graph.exact(doubts);
        self.span = rule.span;
        self.check_cost(&[doubts], 3 * MAX_COST).map(|()| doubts)
    }

    /// Records where the writes so far may have undone the support.
    fn find_harms(&mut self, support: &Support) {
        let guard = self.path[..self.guard_depth].first().copied().unwrap_or(self.graph.truth(true));
        let mut touched = FxIndexMap::<isize, Vec<Plane>>::default();
        for write in self.writes.clone() {
            let is_board = support.boards.contains(&write.variable);
            if support.fields.contains(&write.variable) || (is_board && write.changes.is_none()) {
                self.harms.add(self.graph.and(guard, write.when));
                continue;
            }
            for change in write.changes.iter().flatten().filter(|_| is_board) {
                let conditions = touched.entry(change.distance).or_default();
                conditions.extend((!conditions.contains(&change.when)).then_some(change.when));
            }
        }
        for (distance, conditions) in touched {
            let touched = conditions.into_iter().fold(Plane::FALSE, |any, when| self.graph.or(any, when));
            let mut known = FxHashMap::default();
            for test in &support.tests {
                let after = self.test_after(&support.sweep.graph, test.literal, distance, &mut known);
                if self.graph.is_unknown(&after) {
                    self.harms.add(self.graph.and(guard, touched));
                } else if !self.graph.excludes(guard, after, self.live) {
                    let mut harm = self.graph.and(touched, after);
                    if let Some(plane) = test.plane {
                        let matters = self.graph.window(PlaneOperation::Input(plane), distance, self.graph.all);
                        harm = self.graph.and(harm, matters);
                        // All the rows from a cell vacate it alike, but few of them reach any one other cell.
                        harm = if distance == 0 { harm } else { self.graph.and(harm, guard) };
                    }
                    self.harms.add(harm.within(self.live));
                }
            }
        }
    }

    /// A test of one cell in another graph, after the writes so far and a distance on from each lane.
    fn test_after(
        &mut self,
        graph: &PlaneGraph,
        test: Literal,
        distance: isize,
        known: &mut FxHashMap<usize, Plane>,
    ) -> Plane {
        use PlaneOperation as P;
        if !known.contains_key(&test.node) {
            let mut operand = |literal| with_stack(|| self.test_after(graph, literal, distance, known));
            let plane = match graph.operation(test.node) {
                P::And(a, b) => {
                    let [a, b] = [*a, *b].map(operand);
                    self.graph.and(a, b)
                }
                P::Xor(a, b) => {
                    let [a, b] = [*a, *b].map(|node| operand(Literal { node, is_negated: false }));
                    self.graph.xor(a, b)
                }
                P::State(address) => self.bit_after(self.writes.len(), *address, distance),
                P::Constant(lanes) => {
                    Plane::constant(self.graph.all.filter(|lane| lanes.contains(lane.wrapping_add_signed(distance))))
                }
                of_scalar => {
                    let plane = self.graph.plane(of_scalar.clone());
                    self.graph.shifted(plane, distance, self.graph.all)
                }
            };
            known.insert(test.node, plane);
        }
        if test.is_negated { self.graph.not(known[&test.node]) } else { known[&test.node] }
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
                self.write(variable, statement);
            }
            StatementKind::If(condition, then, otherwise) => {
                let condition = self.truth(condition)?;
                for (when, branch) in [(condition, then), (self.graph.not(condition), otherwise)] {
                    // The second branch sees the first one's writes under their conditions, or else as unknowns.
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
                        let (lane, is_run) = (self.unknown(), self.unknown_truth());
                        self.locals[local.0] = self.cell_at(&lane);
                        self.assuming(is_run, |sweeper| sweeper.block(body))?;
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
            // Where the support stands, it also shows that the condition does not fail.
            StatementKind::Require(_) => self.harms.support.into_iter().for_each(|support| self.find_harms(support)),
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
