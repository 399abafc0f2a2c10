//! Offers each loop over a board to the optimiser, and emits its sweep in place of the loop if there is one.

use std::rc::Rc;

use ludex_diagnostic::Span;
use ludex_ir::{
    Block, Clause, Expr, ExprKind, Fold, Fragment, Local, Rules, Statement, StatementKind, Turns, Type, Value,
    free_locals,
};
use ludex_optimise::Refusal;
use ludex_optimise::sweep::{Board, Supplied, Sweep, Sweeper};
use rustc_hash::FxHashMap;

use super::calls::Binding;
use super::operand::Bitset;
use super::planes::SweepInputs;
use super::pushdown::FilteredDomain;
use super::{Emitter, Label, Lowered, Operand, Word};
use crate::analysis::{conjuncts, enumerated_type, fits, without_widening};

/// No more terms than this are offered from one unit, and none after so many have used up their budgets.
const MAX_ATTEMPTS: usize = 1000;
const MAX_EXHAUSTED: usize = 6;

/// What a sweep is to find.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Goal {
    Exceptions { usual: bool },
    Length,
    Sum,
    Members,
    Filter,
}

/// A sweep, with what a lane of each plane adds to a sum, or for a filter the number of conditions that it covers.
type Attempt = Result<(Sweep, Vec<i64>), Refusal>;

/// What became of a loop over a board: about how many instructions its sweep takes, or why it has none.
pub type SweepNote = (Span, Result<usize, Refusal>);

/// The sweeps of one unit, so that a term that is inlined in many places is evaluated once.
pub(super) struct Sweeps {
    boards: Vec<Board>,
    attempts: FxHashMap<(*const Expr, Goal, Vec<Supplied>), Rc<Attempt>>,
    exhausted: usize,
    pub notes: Vec<SweepNote>,
}

impl Sweeps {
    pub fn new(rules: &Rules) -> Sweeps {
        Sweeps { boards: Board::all(rules), attempts: FxHashMap::default(), exhausted: 0, notes: Vec::new() }
    }

    fn board_of(&self, cell: &Type) -> Option<Board> {
        self.boards.iter().find(|board| board.cell == *cell).cloned()
    }

    /// The board over which a comprehension has a loop. It may be the body of a call.
    fn board_under(&self, domain: &Expr) -> Option<Board> {
        let domain = if let ExprKind::Call(callee, _) = &domain.kind { &callee.function().body } else { domain };
        let ExprKind::Comprehension(clauses, _) = &domain.kind else { return None };
        let domains =
            clauses.iter().filter_map(|clause| if let Clause::For(_, domain) = clause { Some(domain) } else { None });
        Board::under(&self.boards, &domains.collect::<Vec<_>>()).cloned()
    }
}

/// The conditions that must have these truth values for this one to have that.
fn necessary(condition: &Expr, wanted: bool) -> Vec<(&Expr, bool)> {
    match &condition.kind {
        ExprKind::Or(operands) if !wanted => operands.iter().flat_map(|operand| necessary(operand, false)).collect(),
        _ if wanted => conjuncts(condition).into_iter().map(|conjunct| (conjunct, true)).collect(),
        _ => vec![(condition, false)],
    }
}

/// Whether a loop's body leaves a condition as it is at every other cell: it calls no procedure, and each variable that
/// both touch is indexed by the loop's own cell wherever they do.
fn is_unaffected(condition: &Expr, cell: Local, body: &Block) -> bool {
    let is_at_cell = |expr: &Expr| {
        matches!(&expr.kind, ExprKind::Index(whole, index) if matches!(whole.kind, ExprKind::Variable(_))
            && matches!(without_widening(index).kind, ExprKind::Local(local) if local == cell))
    };
    let count = |nodes: &mut dyn Iterator<Item = Fragment>, test: &dyn Fn(&Expr) -> bool| {
        nodes.filter(|node| matches!(node, Fragment::Expr(expr) if test(expr))).count()
    };
    let own = || Fragment::descendants([Fragment::Expr(condition)]);
    Fragment::descendants(Fragment::block(body)).all(|node| {
        use StatementKind as S;
        let Fragment::Statement(Statement { kind, .. }) = node else { return true };
        let (S::Assign(place, _) | S::Insert(place, _) | S::Remove(place, _)) = kind else {
            return !matches!(kind, S::Run(..));
        };
        let written = match place.root().kind {
            ExprKind::Local(local) => return local != cell && !free_locals([condition]).contains(&local),
            ExprKind::Variable(variable) => variable,
            _ => return false,
        };
        let is_written = |expr: &Expr| matches!(expr.kind, ExprKind::Variable(variable) if variable == written);
        let reads = count(&mut Fragment::reachable([Fragment::Expr(condition)]), &is_written);
        reads == 0
            || (is_at_cell(place) && reads == count(&mut own(), &|expr| is_at_cell(expr) && is_written(expr.root())))
    })
}

impl<'a> Emitter<'a, '_> {
    /// Jumps if some element of a domain of truth values is not `usual`. `by_loops` emits the same test without a sweep.
    pub(super) fn sweep_quantifier(
        &mut self,
        domain: &Expr,
        usual: bool,
        decided: Label,
        by_loops: impl FnOnce(&mut Self) -> Lowered,
    ) -> Lowered {
        let board = self.callees.sweeps.board_under(domain);
        let attempt = self.attempt(board, Goal::Exceptions { usual }, &[domain], &[], |sweeper| {
            Ok((sweeper.quantifier(domain, usual)?, Vec::new()))
        })?;
        let Some((Ok((sweep, _)), inputs)) = attempt.as_ref().map(|(attempt, inputs)| (&**attempt, inputs)) else {
            return by_loops(self);
        };
        let swept = |emitter: &mut Self, may_fail| {
            let words = emitter.sweep(sweep, inputs, may_fail)?.concat();
            let exceptions = emitter.union(&words);
            emitter.proceed_if(exceptions, false, decided).map(|()| Vec::new())
        };
        self.either(swept, |emitter| by_loops(emitter).map(|()| Vec::new())).map(drop)
    }

    /// The length or the sum of a comprehension.
    pub(super) fn sweep_total(
        &mut self,
        fold: Fold,
        domain: &Expr,
        by_loops: impl FnOnce(&mut Self) -> Lowered<Word>,
    ) -> Lowered<Word> {
        let board = self.callees.sweeps.board_under(domain);
        let goal = if fold == Fold::Sum { Goal::Sum } else { Goal::Length };
        let attempt = self.attempt(board, goal, &[domain], &[], |sweeper| match goal {
            Goal::Sum => sweeper.sum(domain),
            _ => Ok((sweeper.length(domain)?, Vec::new())),
        })?;
        let Some((Ok((sweep, worths)), inputs)) = attempt.as_ref().map(|(attempt, inputs)| (&**attempt, inputs)) else {
            return by_loops(self);
        };
        let swept = |emitter: &mut Self, may_fail| {
            let planes = emitter.sweep(sweep, inputs, may_fail)?;
            Ok(vec![planes.iter().enumerate().fold(Word::ZERO, |total, (index, words)| {
                let count = emitter.count_lanes(words);
                emitter.multiply_add(count, worths.get(index).copied().unwrap_or(1), total)
            })])
        };
        Ok(self.either(swept, |emitter| Ok(vec![by_loops(emitter)?]))?[0])
    }

    /// The value of a `reach`, or of a comprehension that becomes a set.
    pub(super) fn sweep_set(
        &mut self,
        set: &Expr,
        by_loops: impl FnOnce(&mut Self) -> Lowered<Operand<'a>>,
    ) -> Lowered<Operand<'a>> {
        let sweeps = &self.callees.sweeps;
        let element = set.ty.element().unwrap_or(&Type::Never);
        let board = match &set.kind {
            ExprKind::Convert(list) => sweeps.board_under(list).filter(|board| board.cell == *element),
            _ => sweeps.board_of(element).or_else(|| {
                let fitting =
                    sweeps.boards.iter().filter(|board| board.has_shape_of(element) && fits(&board.cell, element));
                fitting.rev().max_by_key(|board| board.grid.size()).cloned()
            }),
        };
        let attempt =
            self.attempt(board, Goal::Members, &[set], &[], |sweeper| Ok((sweeper.members(set)?, Vec::new())))?;
        let Some((Ok((sweep, _)), inputs)) = attempt.as_ref().map(|(attempt, inputs)| (&**attempt, inputs)) else {
            return by_loops(self);
        };
        let swept = |emitter: &mut Self, may_fail| {
            let words = emitter.sweep(sweep, inputs, may_fail)?.concat();
            emitter.set_of_words(&sweep.board, &words).map(Operand::Bitset)
        };
        if sweep.fault.is_some() { self.choose(&set.ty, swept, by_loops) } else { swept(self, self.bail) }
    }

    /// The cells that pass the tests that these clauses begin with, and after all of them perhaps a last one.
    pub(super) fn sweep_clauses(
        &mut self,
        (local, domain): (Local, &Expr),
        clauses: &[Clause],
        last: Option<(&Expr, bool)>,
    ) -> Lowered<Option<FilteredDomain<'a>>> {
        let mut lets = Vec::new();
        let mut conditions = Vec::new();
        let mut last = last;
        for clause in clauses {
            match clause {
                Clause::Let(local, value) if conditions.is_empty() => lets.push((*local, value)),
                Clause::If(condition) => conditions.extend(necessary(condition, true)),
                _ => {
                    last = None;
                    break;
                }
            }
        }
        conditions.extend(last.into_iter().flat_map(|(condition, wanted)| necessary(condition, wanted)));
        self.sweep_filter((local, domain), &lets, &conditions)
    }

    /// The cells for which a `for` statement does anything, if its body is one `if` that earlier rounds cannot affect.
    pub(super) fn sweep_rounds(
        &mut self,
        (local, domain): (Local, &Expr),
        body: &Block,
    ) -> Lowered<Option<FilteredDomain<'a>>> {
        let [Statement { kind: StatementKind::If(condition, _, otherwise), .. }] = &body[..] else { return Ok(None) };
        let conditions = necessary(condition, true).into_iter();
        let conditions =
            conditions.take_while(|(condition, _)| otherwise.is_empty() && is_unaffected(condition, local, body));
        self.sweep_filter((local, domain), &[], &conditions.collect::<Vec<_>>())
    }

    /// The cells that pass as many of the first conditions as can be swept, if the domain is a whole board.
    pub(super) fn sweep_filter(
        &mut self,
        (local, domain): (Local, &Expr),
        lets: &[(Local, &Expr)],
        conditions: &[(&Expr, bool)],
    ) -> Lowered<Option<FilteredDomain<'a>>> {
        let board = enumerated_type(domain)
            .and_then(|cell| self.callees.sweeps.board_of(&cell))
            .filter(|_| !conditions.is_empty());
        let terms: Vec<&Expr> = conditions.iter().map(|test| test.0).chain(lets.iter().map(|bound| bound.1)).collect();
        let bound: Vec<Local> = lets.iter().map(|bound| bound.0).chain([local]).collect();
        let attempt = self.attempt(board, Goal::Filter, &terms, &bound, |sweeper| {
            sweeper.filter(local, lets, conditions).map(|(sweep, covered)| (sweep, vec![covered as i64]))
        })?;
        let Some((Ok((sweep, covered)), inputs)) = attempt.as_ref().map(|(attempt, inputs)| (&**attempt, inputs))
        else {
            return Ok(None);
        };
        let words = self.sweep(sweep, inputs, self.bail)?.concat();
        Ok(Some(FilteredDomain::of_members(
            self.set_of_words(&sweep.board, &words)?,
            &conditions[..covered[0] as usize],
        )))
    }

    /// The words of each plane of a sweep, after a jump if its term may fail.
    pub(super) fn sweep(&mut self, sweep: &Sweep, inputs: &SweepInputs, may_fail: Label) -> Lowered<Vec<Vec<Word>>> {
        let roots: Vec<_> = sweep.planes.iter().copied().chain(sweep.fault).collect();
        let mut planes = self.planes_of(sweep, &roots, inputs)?;
        let fault = self.union(&planes.split_off(sweep.planes.len()).concat());
        self.proceed_if(fault, false, may_fail).map(|()| planes)
    }

    fn set_of_words(&mut self, board: &Board, words: &[Word]) -> Lowered<Bitset> {
        let flat = match words {
            [only] => *only,
            _ => self.allocate(words.len().into(), 1).inspect(|address| self.store_all(*address, words))?,
        };
        Ok(self.flat_set(flat, &board.cell, &board.grid))
    }

    /// Offers some terms to the optimiser, with the locals that they read but for those that the sweep binds.
    fn attempt(
        &mut self,
        board: Option<Board>,
        goal: Goal,
        terms: &[&Expr],
        bound: &[Local],
        sweep: impl FnOnce(Sweeper) -> Attempt,
    ) -> Lowered<Option<(Rc<Attempt>, SweepInputs)>> {
        let Some(board) = board else { return Ok(None) };
        let mut inputs = SweepInputs::default();
        let mut supplied = vec![Supplied::Opaque; self.locals.len()];
        let mut free = free_locals(terms.iter().copied());
        free.retain(|local| !bound.contains(local) && !matches!(self.locals[local.0], Binding::Unbound));
        for node in Fragment::descendants(terms.iter().map(|term| Fragment::Expr(term))) {
            if let Fragment::Expr(Expr { kind: ExprKind::Local(local), ty, .. }) = node
                && let Some(index) = free.iter().position(|other| other == local)
            {
                let operand = self.local(free.swap_remove(index))?;
                supplied[local.0] = self.supply(operand, ty, &board, &mut inputs);
            }
        }
        // Where a rule says whose turn it is, finding the mover may fail, and must wait until a term asks.
        let mover = match self.acting.is_some() || matches!(self.rules.turns, Turns::Rotating(_)) {
            true => self.mover().map(|mover| self.supply(Operand::Scalar(mover), &Type::INT, &board, &mut inputs))?,
            false => Supplied::Opaque,
        };
        let sweeps = &mut self.callees.sweeps;
        let key = (std::ptr::from_ref(terms[0]), goal, supplied.iter().chain([&mover]).cloned().collect());
        if let Some(known) = sweeps.attempts.get(&key) {
            return Ok(Some((Rc::clone(known), inputs)));
        }
        if sweeps.attempts.len() >= MAX_ATTEMPTS || sweeps.exhausted >= MAX_EXHAUSTED {
            return Ok(None);
        }
        let attempt = Rc::new(sweep(Sweeper::new(self.rules, &board, &mover, &supplied)));
        sweeps.exhausted += usize::from(attempt.as_ref().as_ref().is_err_and(Refusal::is_over_budget));
        sweeps
            .notes
            .push((terms[0].span, attempt.as_ref().as_ref().map(|(sweep, _)| sweep.cost()).map_err(Refusal::clone)));
        sweeps.attempts.insert(key, Rc::clone(&attempt));
        Ok(Some((attempt, inputs)))
    }

    fn supply(&mut self, operand: Operand<'a>, ty: &Type, board: &Board, inputs: &mut SweepInputs) -> Supplied {
        let ty = ty.required();
        let mut input = |word| {
            inputs.scalars.push(word);
            inputs.scalars.len() - 1
        };
        match operand {
            Operand::None => Supplied::Constant(Value::None, ty.clone()),
            Operand::Constant(value, ty) => Supplied::Constant(value, ty),
            Operand::Scalar(word) => match (word.known(), ty) {
                (Some(truth), Type::Bool) => Supplied::Constant(Value::Bool(truth == 1), Type::Bool),
                (Some(number), _) => Supplied::Constant(Value::Int(number), Type::INT),
                (None, Type::Bool) => Supplied::Truth(input(word)),
                (None, _) => Supplied::Number(input(self.subtract(word, word.range.low)), word.range),
            },
            Operand::Coded(..) | Operand::Maybe(..) => {
                let (present, Some(value)) = self.split(operand) else { return Supplied::Opaque };
                Supplied::Maybe(input(present), self.supply(value, ty, board, inputs).into())
            }
            Operand::Parts(parts) if ty.parts().is_some_and(|types| types.len() == parts.len()) => {
                let parts = parts.into_iter().zip(ty.types_of_parts());
                Supplied::Parts(parts.map(|(part, ty)| self.supply(part, ty, board, inputs)).collect())
            }
            Operand::Bitset(set) if set.element == board.cell && set.grid == board.grid => {
                inputs.sets.push(set);
                Supplied::Cells(inputs.sets.len() - 1)
            }
            _ => Supplied::Opaque,
        }
    }
}
