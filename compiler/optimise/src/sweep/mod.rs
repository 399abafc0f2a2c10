//! Sweeps: single terms of the rules, computed for all the cells of a board at once.
//!
//! Masks need a whole game unrolled. A sweep needs one quantifier, filter, `reach` or guard, and the code around it
//! stays a loop. The term is evaluated once, on values that have a *lane* for each cell. Arithmetic on coordinates is
//! done here, lane by lane, and only what depends on the state is left: shifts and logic on *planes* of up to six words.
//!
//! A sweep has a *fault*, a plane that is empty only if the term cannot fail. Where it is not, the loops run instead.

mod board;
mod cells;
mod domains;
mod doubts;
mod expressions;
mod figures;
mod folds;
mod graph;
mod moves;
mod numbers;
mod planes;
mod proofs;
mod rays;
mod state;
mod support;
mod tails;
mod terms;
mod values;
mod writes;

use ludex_diagnostic::Span;
use ludex_ir::{Expr, ExprKind, Fragment, Interval, Local, Rules, Type, Value, VariableId, free_locals};

pub use self::board::{Board, Lanes};
use self::domains::{Remembered, Spread};
use self::doubts::Harms;
pub use self::graph::{Literal, PlaneGraph, PlaneOperation, Scalar};
pub use self::moves::MoveSweep;
use self::planes::Plane;
pub use self::support::{MAX_SUPPORT_WORDS, Support};
pub use self::tails::Tail;
use self::terms::Term;
use self::writes::Write;
use crate::Refusal;

/// The work that one term may take, which is about a fiftieth of a second.
const WORK_BUDGET: usize = 250_000;
/// The most instructions for one term.
const MAX_COST: usize = 4000;
/// The most values of a number that is read from the state or supplied, since tables are made over them.
pub const MAX_SCALAR_VALUES: u64 = 4096;

const TOO_COSTLY: &str = "it would take too many operations on planes";
pub(crate) const NO_BOARD: &str = "it has no loop over the cells of a board";

type Swept<T> = Result<T, Refusal>;

/// A value that the code around a sweep supplies.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Supplied {
    Constant(Value, Type),
    /// The [`Scalar::Input`] with this number, plus the least value of the interval.
    Number(usize, Interval),
    Truth(usize),
    /// `none` unless the input with this number is 1.
    Maybe(usize, Box<Supplied>),
    Parts(Vec<Supplied>),
    /// The [`PlaneOperation::Input`] with this number.
    Cells(usize),
    Opaque,
}

/// Planes, and how to compute them. They are false in the lanes without a cell.
pub struct Sweep {
    pub board: Board,
    pub graph: PlaneGraph,
    pub planes: Vec<Literal>,
    /// `None` if the term never fails.
    pub fault: Option<Literal>,
}

impl Sweep {
    /// About how many instructions it takes.
    pub fn cost(&self) -> usize {
        self.graph.cost(self.planes.iter().copied().chain(self.fault), self.board.words())
    }
}

/// Evaluates one term.
pub struct Sweeper<'a> {
    rules: &'a Rules,
    board: Board,
    graph: PlaneGraph,
    /// Each lane's own cell.
    cell: Term<'a>,
    mover: Term<'a>,
    locals: Vec<Term<'a>>,
    /// The conditions under which the present code is reached.
    path: Vec<Plane>,
    /// The lanes in which they may all hold.
    live: Lanes,
    /// For each surrounding quantifier, that no earlier element has decided it. Only faults depend on these.
    undecided: Vec<Plane>,
    fault: Plane,
    remembered: Vec<Remembered<'a>>,
    /// A variable that holds a cell, and the value that it is taken to have.
    pinned: Option<(VariableId, Term<'a>)>,
    /// Whether some loop over the board has been spread, without which a sweep gains nothing.
    has_spread: bool,
    /// Whether a body is being run for its faults, so that values may be unknown.
    is_proving: bool,
    /// Whether the lanes are those of an inner loop, whose fault is recorded when it ends.
    is_isolated: bool,
    /// What the body has written, in order.
    writes: Vec<Write>,
    /// How many conditions of the path are those of the guard, and not of the body.
    guard_depth: usize,
    harms: Harms<'a>,
    unknowns: usize,
    depth: usize,
    span: Span,
    /// The work of doing something once for each lane.
    lane_cost: usize,
    work_limit: usize,
}

impl<'a> Sweeper<'a> {
    pub fn new(rules: &'a Rules, board: &Board, mover: &Supplied, locals: &[Supplied]) -> Sweeper<'a> {
        let all = board.lanes();
        let mut sweeper = Sweeper {
            rules,
            board: board.clone(),
            graph: PlaneGraph::new(all),
            cell: Term::Opaque,
            mover: Term::Opaque,
            locals: Vec::new(),
            path: Vec::new(),
            live: all,
            undecided: Vec::new(),
            fault: Plane::FALSE,
            remembered: Vec::new(),
            pinned: None,
            has_spread: false,
            is_proving: false,
            is_isolated: false,
            writes: Vec::new(),
            guard_depth: 0,
            harms: Harms::default(),
            unknowns: 0,
            depth: 0,
            span: Span::NOWHERE,
            lane_cost: board.grid.extent.div_ceil(32),
            work_limit: WORK_BUDGET,
        };
        let mut cells = vec![Value::None; board.grid.extent];
        for ordinal in 0..board.grid.size() {
            cells[board.grid.offset(ordinal)] = board.cell.value_at(ordinal as u64);
        }
        sweeper.cell = sweeper.tabulate(all, &board.cell, &|lane| &cells[lane]);
        sweeper.mover = sweeper.supplied(mover);
        sweeper.locals = locals.iter().map(|local| sweeper.supplied(local)).collect();
        sweeper
    }

    /// One plane, which is empty just if every element of a domain of truth values is `usual`.
    pub fn quantifier(mut self, domain: &Expr, usual: bool) -> Swept<Sweep> {
        let exceptions = self.exceptions(domain, usual, Spread::Allowed)?;
        let plane = self.graph.exact(exceptions);
        self.finish_term(domain, vec![plane])
    }

    /// Planes that have as many true lanes as the domain has elements.
    pub fn length(mut self, domain: &Expr) -> Swept<Sweep> {
        let planes = self.spread_elements(domain)?;
        self.has_spread &= planes.is_some();
        self.finish_term(domain, planes.unwrap_or_default())
    }

    /// Planes, each with a number, such that a domain's sum is that of the numbers of all true lanes.
    pub fn sum(mut self, domain: &Expr) -> Swept<(Sweep, Vec<i64>)> {
        let (planes, numbers) = self.summands(domain)?.into_iter().unzip();
        Ok((self.finish_term(domain, planes)?, numbers))
    }

    /// One plane, with the elements of a domain of cells.
    pub fn members(mut self, domain: &Expr) -> Swept<Sweep> {
        let cells = self.cells(domain)?;
        let plane = self.graph.exact(cells);
        self.finish_term(domain, vec![plane])
    }

    /// One plane, with the cells that give each of some first conditions its truth value when the local is bound to
    /// them and then each `let` is, and how many conditions that covers. None of these can fail.
    pub fn filter(
        mut self,
        local: Local,
        lets: &[(Local, &Expr)],
        conditions: &[(&Expr, bool)],
    ) -> Swept<(Sweep, usize)> {
        self.locals[local.0] = self.cell.clone();
        for (local, value) in lets {
            self.locals[local.0] = self.term(value)?;
        }
        self.allow_work(4);
        let mut passed = self.graph.truth(true);
        let mut covered = 0;
        for (condition, wanted) in conditions {
            let narrowed = self.condition(condition).and_then(|truth| {
                let truth = if *wanted { truth } else { self.graph.not(truth) };
                let narrowed = self.graph.and(passed, truth);
                let plane = self.graph.exact(narrowed);
                self.span = condition.span;
                self.check_cost(&[plane], MAX_COST)?;
                if self.fault.is_false() { Ok((truth, narrowed)) } else { self.refuse("it may fail") }
            });
            match narrowed {
                Err(refusal) if covered == 0 => return Err(refusal),
                Err(_) => break,
                Ok((truth, narrowed)) => {
                    passed = narrowed;
                    covered += 1;
                    if !self.assume(truth) {
                        break;
                    }
                }
            }
        }
        self.fault = Plane::FALSE;
        let plane = self.graph.exact(passed);
        Ok((self.finish(vec![plane]), covered))
    }

    /// The truth of a guard or filter. One that relates each lane's cell to a cell that is known only at run time, as
    /// `sees(last, c)` does, is tried for each offset between the two.
    fn condition(&mut self, condition: &Expr) -> Swept<Plane> {
        let (fault, limit) = (self.fault, self.work_limit);
        self.work_limit = limit.min(self.graph.work + WORK_BUDGET);
        let direct = self.truth(condition);
        self.work_limit = limit;
        let (Err(refusal), None) = (direct.clone(), &self.pinned) else { return direct };
        self.fault = fault;
        let is_cell = |ty: &Type| *ty.required() == self.board.cell && self.board.has_geometry();
        let mut variables = Fragment::reachable([Fragment::Expr(condition)]).filter_map(|node| match node {
            Fragment::Expr(Expr { kind: ExprKind::Variable(variable), ty, .. }) if is_cell(ty) => Some(*variable),
            _ => None,
        });
        let is_computed = |local: &Local| {
            let is_typed = |node| matches!(node, Fragment::Expr(Expr { kind: ExprKind::Local(it), ty, .. }) if it == local && is_cell(ty));
            self.is_computed_cell(&self.locals[local.0])
                && Fragment::descendants([Fragment::Expr(condition)]).any(is_typed)
        };
        if let Some(local) = free_locals([condition]).into_iter().rfind(is_computed) {
            let cell = self.locals[local.0].clone();
            let truth = self.pinning(&cell, condition, |sweeper, value| sweeper.locals[local.0] = value);
            self.locals[local.0] = cell;
            return truth;
        }
        let Some(variable) = variables.next() else { return Err(refusal) };
        let cell = self.variable(variable)?;
        let truth = self.pinning(&cell, condition, |sweeper, value| sweeper.pinned = Some((variable, value)));
        self.pinned = None;
        truth
    }

    /// The truth of a condition, with `pin` giving an optional cell each offset from the lane's cell in turn.
    fn pinning(&mut self, cell: &Term<'a>, condition: &Expr, pin: impl Fn(&mut Self, Term<'a>)) -> Swept<Plane> {
        let there = self.over_all_cells(|sweeper| sweeper.equal(&sweeper.cell.clone(), cell))?;
        let mut cases = self.by_offsets(there)?;
        cases.push((self.graph.not(self.unwrap(cell).0), Term::None));
        let mut ways = Vec::new();
        for (when, value) in cases {
            pin(self, value);
            let truth = self.assuming(when, |sweeper| sweeper.truth(condition))?;
            ways.push(self.graph.and(when, truth.unwrap_or(Plane::FALSE)));
        }
        ways.retain(|way| !way.is_false());
        Ok(self.graph.union(&ways))
    }

    fn read_variable(&mut self, variable: VariableId) -> Swept<Term<'a>> {
        match &self.pinned {
            Some((pinned, value)) if *pinned == variable => Ok(value.clone()),
            _ => self.variable(variable),
        }
    }

    fn supplied(&mut self, supplied: &Supplied) -> Term<'a> {
        let mut is_set = |input: usize| self.graph.plane(PlaneOperation::Within(Scalar::Input(input), 1, 1));
        match supplied {
            Supplied::Truth(input) => is_set(*input).into(),
            Supplied::Maybe(input, value) => Term::maybe(is_set(*input), self.supplied(value)),
            Supplied::Constant(value, ty) => self.constant(value, ty),
            Supplied::Number(input, range) => match range.count() {
                Some(count @ 1..=MAX_SCALAR_VALUES) => self.of_scalar(Scalar::Input(*input), range.low, count as usize),
                _ => Term::Opaque,
            },
            Supplied::Parts(parts) => Term::Parts(parts.iter().map(|part| self.supplied(part)).collect()),
            Supplied::Cells(input) => Term::Cells(self.graph.plane(PlaneOperation::Input(*input)).into()),
            Supplied::Opaque => Term::Opaque,
        }
    }

    fn finish_term(mut self, term: &Expr, planes: Vec<Literal>) -> Swept<Sweep> {
        self.span = term.span;
        if !self.has_spread {
            return self.refuse(NO_BOARD);
        }
        self.check_cost(&planes, MAX_COST)?;
        Ok(self.finish(planes))
    }

    fn finish(mut self, planes: Vec<Literal>) -> Sweep {
        let fault = (!self.fault.is_false()).then(|| self.graph.exact(self.fault));
        Sweep { board: self.board, graph: self.graph, planes, fault }
    }

    fn check_cost(&mut self, planes: &[Literal], most: usize) -> Swept<()> {
        let fault = self.graph.exact(self.fault);
        let cost = self.graph.cost(planes.iter().copied().chain([fault]), self.board.words());
        if cost > most { self.refuse(TOO_COSTLY) } else { Ok(()) }
    }

    fn is_live(&self, condition: &Plane) -> bool {
        !(self.live & condition.possible()).is_empty()
    }

    /// Adds a condition to the path until the surrounding [`Sweeper::assuming`] ends, and says whether a lane is left.
    fn assume(&mut self, condition: Plane) -> bool {
        self.live = self.live & condition.possible();
        self.path.extend((!condition.is_constant()).then_some(condition));
        !self.live.is_empty()
    }

    /// Runs `work` with a condition added to the path, unless it holds in no live lane.
    fn assuming<T>(&mut self, condition: Plane, work: impl FnOnce(&mut Self) -> Swept<T>) -> Swept<Option<T>> {
        let (live, depth) = (self.live, self.path.len());
        let outcome = self.assume(condition).then(|| work(self));
        self.live = live;
        self.path.truncate(depth);
        outcome.transpose()
    }

    /// Runs `work` in all lanes and under no condition, and gives its fault without recording it.
    fn isolated<T>(&mut self, work: impl FnOnce(&mut Self) -> Swept<T>) -> Swept<(T, Plane)> {
        use std::mem::{replace, take};
        let conditions = (take(&mut self.path), take(&mut self.undecided));
        let live = replace(&mut self.live, self.graph.all);
        let fault = replace(&mut self.fault, Plane::FALSE);
        // A pinned value is an offset from the outer lanes, which mean nothing here.
        let pinned = self.pinned.take();
        let is_nested = replace(&mut self.is_isolated, true);
        let outcome = work(self);
        (self.path, self.undecided) = conditions;
        self.live = live;
        self.pinned = pinned;
        self.is_isolated = is_nested;
        let fault = replace(&mut self.fault, fault);
        Ok((outcome?, fault))
    }

    /// Runs `work` with lanes of its own. It fails for all the present lanes if it does for one of those.
    fn over_all_cells<T>(&mut self, work: impl FnOnce(&mut Self) -> Swept<T>) -> Swept<T> {
        let (result, fault) = self.isolated(work)?;
        let fault = self.graph.any(fault);
        self.fail_if(fault);
        Ok(result)
    }

    /// Records that the rules fail here if the condition holds.
    fn fail_if(&mut self, condition: Plane) {
        self.fail_where(self.graph.truth(true), condition);
    }

    /// Records that the rules fail here if a case and a condition hold.
    fn fail_where(&mut self, case: Plane, condition: Plane) {
        let lanes = self.live & case.possible() & condition.possible();
        let mut conditions: Vec<Plane> = match lanes {
            Lanes::NONE => return,
            _ => self.path.iter().chain(&self.undecided).copied().chain([case]).collect(),
        };
        self.graph.work += conditions.len();
        if conditions.iter().any(|reached| self.graph.excludes(*reached, condition, lanes)) {
            return;
        }
        conditions.push(condition);
        if self.graph.exclude_by_cases(&conditions, lanes) {
            return;
        }
        let mut reached = Plane::constant(lanes);
        if self.is_proving && !self.is_isolated {
            conditions.retain(|condition| !self.graph.is_unknown(condition));
            // A counter that may overflow is then tested once, and not for each move.
            if self.graph.is_test_of_counter(&condition) {
                conditions.retain(|condition| self.graph.is_uniform(condition));
                reached = self.graph.truth(true);
            }
        }
        let fails = conditions.into_iter().fold(reached, |all, condition| self.graph.and(all, condition));
        self.fault = self.graph.or(self.fault, fails);
    }

    /// Allows so many times the work of one term from now on.
    fn allow_work(&mut self, terms: usize) {
        self.work_limit = self.graph.work + terms * WORK_BUDGET;
    }

    fn charge(&mut self, work: usize) -> Swept<()> {
        self.graph.work += work;
        if self.graph.work > self.work_limit { self.refuse(crate::symbolic::OVER_BUDGET) } else { Ok(()) }
    }

    fn refuse<T>(&self, reason: &'static str) -> Swept<T> {
        Err(Refusal { span: self.span, rule: None, reason })
    }

    fn unsupported<T>(&self) -> Swept<T> {
        self.refuse("this operation has no form on planes")
    }
}
