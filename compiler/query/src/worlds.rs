//! Lists a model's worlds.
//!
//! The variables are filled in cell by cell. `worlds when` is cut into conditions, and each is compiled and judged, on
//! batches of half-filled states, as soon as the last cell that it reads has a value.

use std::sync::Arc;

use ludex_check::code::{self, Lets};
use ludex_check::{Model, Query};
use ludex_diagnostic::{Diagnostic, Span};
use ludex_game::formula::{Formula, Proposition, Verdict};
use ludex_game::{Limits, Player, Result, Task};
use ludex_ir::{
    Callee, Comparison, Expr, ExprKind, Fold, Function, Local, Rules, SetOperation, Type, Value, with_stack,
};

use crate::Evaluator;
use crate::footprint::{Footprints, KnownLocals, StateCell, VariablePart};

/// How many states are judged at once.
const BATCH: usize = 1 << 12;
/// The longest array whose `distinct` is judged pair by pair.
const MAX_PAIRED: usize = 64;

impl Evaluator {
    /// Visits each world in the order of the variables' values.
    pub fn for_each_world(
        &self,
        model: &Model,
        limits: &Limits,
        visit: &mut dyn FnMut(&[u64]) -> Result<()>,
    ) -> Result<()> {
        let shared = self.shared();
        let rules = &model.rules;
        // The first variable holds a game's mover, and means nothing in a world.
        let cells: Vec<_> =
            (1..rules.variables.len()).flat_map(|index| VariablePart::variable(rules, index).cells()).collect();
        let mut sorter = ConditionSorter {
            footprints: Footprints::new(rules, &shared.limits),
            cells: &cells,
            tests: vec![Vec::new(); cells.len()],
        };
        if let Some(condition) = &model.worlds {
            sorter.split(&condition.body, &condition.locals, &vec![None; condition.locals.len()]);
        }
        let compile = |function: Function| Some(shared.analyst.as_ref()?.proposition(rules, function));
        let conjoin = |tests: Vec<Expr>| code::lift_function("worlds when", truth(ExprKind::And(tests)), &[]).0;
        let mut tests: Vec<_> =
            sorter.tests.into_iter().map(|all| (!all.is_empty()).then(|| conjoin(all)).and_then(compile)).collect();
        // The last test is the whole condition, since only it can tell whether a part that fails to evaluate matters.
        tests.pop();
        tests.push(model.worlds.clone().and_then(compile));
        let task = limits.begin("listing worlds", "combinations", None);
        let mut lister = WorldLister { rules, cells: &cells, tests: &tests, limits, task: &*task, visit };
        let mut blank = vec![0; rules.layout.words()];
        if cells.is_empty() { lister.sift(0, &mut blank) } else { lister.fill(0, &blank) }
    }

    pub fn actual(&self, model: &Model) -> Result<Option<Formula>> {
        model.actual.as_ref().map(|actual| self.formula(&Query::at_positions(actual.clone()))).transpose()
    }
}

/// The bits of the state that a player sees, if their view only lists parts of variables.
pub fn view_mask(model: &Model, player: Player, limits: &Limits) -> Option<Vec<u64>> {
    let Some(view) = model.rules.views.as_ref().and_then(|views| views[player].as_ref()) else {
        return Some(model.rules.layout.used_bits().to_vec());
    };
    let mut mask = vec![0; model.rules.layout.words()];
    Footprints::new(&model.rules, limits).shows(&view.body, &vec![None; view.locals.len()], &mut mask).then_some(mask)
}

fn truth(kind: ExprKind) -> Expr {
    code::expr(kind, Type::Bool, Span::NOWHERE)
}

/// Splits `worlds when` into tests, and files each under the cell after which it can be judged.
struct ConditionSorter<'a> {
    footprints: Footprints<'a>,
    cells: &'a [StateCell<'a>],
    tests: Vec<Vec<Expr>>,
}

impl ConditionSorter<'_> {
    fn split(&mut self, condition: &Expr, types: &[Type], known: &KnownLocals) {
        match &condition.kind {
            ExprKind::And(parts) => return parts.iter().for_each(|part| with_stack(|| self.split(part, types, known))),
            // In an instance of `p != q -> ...`, the premise is the same in every world.
            ExprKind::Or(parts) => {
                let is_open = |part: &&Expr| self.footprints.constant(part, known).is_none_or(|it| it.is_true());
                if let [only] = parts.iter().filter(is_open).collect::<Vec<_>>()[..] {
                    return with_stack(|| self.split(only, types, known));
                }
            }
            ExprKind::If(test, then, otherwise) if let Some(truth) = self.footprints.constant(test, known) => {
                return with_stack(|| self.split(if truth.is_true() { then } else { otherwise }, types, known));
            }
            ExprKind::Fold(Fold::All, list) => {
                if let ExprKind::Comprehension(clauses, body) = &list.kind
                    && let Some(ways) = self.footprints.instances(clauses, known)
                {
                    return ways.iter().for_each(|way| with_stack(|| self.split(body, types, way)));
                }
            }
            ExprKind::Fold(Fold::Distinct, array) if self.footprints.part(array, known).is_some() => {
                pairs(array).iter().for_each(|pair| self.schedule(pair, types, known, false));
            }
            ExprKind::Compare(comparison, growing, bound) if self.footprints.constant(bound, known).is_some() => {
                self.cap(*comparison, growing, bound, types, known);
            }
            _ => {
                if let Some((function, inner)) = self.footprints.enter(condition, known)
                    && inner[..function.parameters].iter().all(Option::is_some)
                {
                    return with_stack(|| self.split(&function.body, &function.locals, &inner));
                }
            }
        }
        self.schedule(condition, types, known, false);
    }

    /// Tests an upper bound on a set after each of its cells. The set only grows as they are filled, so a state in
    /// which it is already too large can be dropped.
    fn cap(&mut self, comparison: Comparison, growing: &Expr, bound: &Expr, types: &[Type], known: &KnownLocals) {
        let is_empty = self.footprints.constant(bound, known).is_some_and(|bound| bound == Value::set(Vec::new()));
        let (set, comparison) = match (&growing.kind, comparison) {
            (ExprKind::Fold(Fold::Length, set), Comparison::Equal | Comparison::AtMost | Comparison::Less) => {
                (&**set, Comparison::AtMost)
            }
            (_, Comparison::Equal) if is_empty => (growing, Comparison::Equal),
            _ => return,
        };
        if self.only_grows(set, known) {
            self.schedule(
                &truth(ExprKind::Compare(comparison, growing.clone().into(), bound.clone().into())),
                types,
                known,
                true,
            );
        }
    }

    fn only_grows(&self, set: &Expr, known: &KnownLocals) -> bool {
        match &set.kind {
            ExprKind::Sets(SetOperation::Union | SetOperation::Intersection, left, right) => {
                with_stack(|| self.only_grows(left, known) && self.only_grows(right, known))
            }
            _ => matches!(set.ty, Type::Set(_)) && self.footprints.part(set, known).is_some(),
        }
    }

    /// Judges the test after the last cell that it reads, or after `each` of them.
    fn schedule(&mut self, test: &Expr, types: &[Type], known: &KnownLocals, each: bool) {
        let mut reads = vec![0; self.footprints.rules.layout.words()];
        self.footprints.reads(test, known, &mut reads);
        let is_read = |level: &usize| {
            let mut own = vec![0; reads.len()];
            self.cells[*level].mark(&mut own);
            own.iter().zip(&reads).any(|(own, read)| own & read != 0)
        };
        let levels: Vec<_> =
            (0..self.cells.len()).rev().filter(is_read).take(if each { usize::MAX } else { 1 }).collect();
        let value =
            |Local(local)| Some((Local(local), code::constant(known[local].clone()?, &types[local], test.span)));
        let lets = Lets(code::free_locals(std::slice::from_ref(test)).into_iter().filter_map(value).collect());
        let callee = Callee::new(code::lift_function("worlds when", lets.around(test.clone()), types).0);
        levels.into_iter().for_each(|level| self.tests[level].push(code::invoke(&callee, test.span)));
    }
}

/// For each two elements of an array, the test that they differ.
fn pairs(array: &Expr) -> Vec<Expr> {
    let Type::Array(indices, element) = &array.ty else { return Vec::new() };
    let at = |ordinal: usize| {
        let index = code::constant(indices.value_at(ordinal as u64), indices, array.span);
        Box::new(code::expr(ExprKind::Index(array.clone().into(), index.into()), Type::clone(element), array.span))
    };
    let earlier = |later: usize| {
        (0..later).map(move |first| truth(ExprKind::Compare(Comparison::NotEqual, at(first), at(later))))
    };
    (0..indices.size().min(MAX_PAIRED)).flat_map(earlier).collect()
}

struct WorldLister<'a> {
    rules: &'a Rules,
    cells: &'a [StateCell<'a>],
    /// What is judged after each cell.
    tests: &'a [Option<Arc<dyn Proposition>>],
    limits: &'a Limits,
    task: &'a dyn Task,
    visit: &'a mut dyn FnMut(&[u64]) -> Result<()>,
}

impl WorldLister<'_> {
    /// Gives a cell each of its values in each of the states, which lie end to end.
    fn fill(&mut self, level: usize, states: &[u64]) -> Result<()> {
        let words = self.rules.layout.words();
        let cell = self.cells[level];
        let mut batch = Vec::new();
        let vast = |ty| Diagnostic::limit(format!("a model cannot list the more than 2^64 values of `{ty}`"));
        let count = if let StateCell::Whole(part) = cell { part.ty.count().ok_or_else(|| vast(part.ty))? } else { 2 };
        for state in states.chunks_exact(words) {
            for ordinal in 0..count {
                let start = batch.len();
                batch.extend_from_slice(state);
                match cell {
                    StateCell::Whole(VariablePart { slot, ty, lane }) => {
                        slot.write(ty, &mut batch[start..], lane, &ty.value_at(ordinal))
                    }
                    StateCell::Member(bits, lane) => bits.write(&mut batch[start..], lane, ordinal),
                }
                if batch.len() == BATCH * words {
                    self.sift(level, &mut batch)?;
                }
            }
        }
        self.sift(level, &mut batch)
    }

    /// Passes on the states that may still become worlds, and empties the batch.
    fn sift(&mut self, level: usize, batch: &mut Vec<u64>) -> Result<()> {
        self.limits.check()?;
        let words = self.rules.layout.words();
        let test = &self.tests[level];
        let is_last = level + 1 == self.tests.len();
        let mut verdicts = vec![Verdict::True; batch.len() / words];
        let mut kept = Vec::new();
        test.iter().try_for_each(|test| test.judge(batch, &mut verdicts))?;
        self.task.advance(verdicts.len() as u64);
        for (state, verdict) in batch.chunks_exact(words).zip(verdicts) {
            match (verdict, test) {
                (Verdict::False, _) => {}
                (Verdict::Fault, Some(test)) if is_last => return Err(test.fault(state).in_state(state, None)),
                _ if is_last => (self.visit)(state)?,
                _ => kept.extend_from_slice(state),
            }
        }
        batch.clear();
        if kept.is_empty() { Ok(()) } else { with_stack(|| self.fill(level + 1, &kept)) }
    }
}
