//! Runs a program, breadth first, so that each position it leads to comes with a shortest way there.

use std::collections::VecDeque;

use ludex_diagnostic::Diagnostic;
use ludex_game::formula::{Formula, FormulaKind, Program, ProgramKind};
use ludex_game::graph::{Position, StateSet};
use ludex_game::{Error, Result, Steps};
use rustc_hash::{FxHashMap, FxHashSet};

use super::route::Route;
use super::transitions::for_each_transition;
use crate::ModelChecker;
use crate::system::Accessibility;
use crate::updates::running::play_updates;

/// The result of [`play`].
pub struct Played {
    /// The checker for the model that the positions lie in.
    pub checker: ModelChecker,
    /// Nearest first.
    pub arrivals: Vec<Arrival>,
}

pub struct Arrival {
    pub position: Vec<u64>,
    /// Which of the positions that the program was played from leads here.
    pub from: usize,
    pub route: Route,
}

/// A run that has come to the end of its program.
pub(crate) struct ProgramRun {
    pub target: Vec<u64>,
    pub from: usize,
    pub route: Route,
    /// Set if a test on the way failed to evaluate, so that it is unknown whether this run exists.
    pub fault: Option<Error>,
}

/// A state of the automaton that a program is compiled to. Its numbers are those of the states that may come next.
pub(crate) enum ControlState {
    Stop,
    Fork(Vec<usize>),
    Test(Formula, usize),
    Follow { access: Accessibility, backward: bool, next: usize },
}

#[derive(Clone)]
struct PartialRun {
    control: usize,
    position: Position,
    from: usize,
    route: Route,
    fault: Option<Error>,
}

/// Yields each position that a program leads to once, nearest first. Those that depend on a fault come last.
pub(crate) struct RunSearch<'a> {
    checker: &'a ModelChecker,
    most: usize,
    controls: Vec<ControlState>,
    positions: StateSet,
    seen: FxHashSet<(u32, Position)>,
    queue: VecDeque<PartialRun>,
    queue_after_faults: VecDeque<PartialRun>,
    steps: Steps,
}

/// The positions that a program leads to from any of these.
pub fn play(checker: &ModelChecker, program: &Program, from: &[Vec<u64>]) -> Result<Played> {
    if program.updates() {
        return play_updates(checker, program, from)?.map_err(Error::from);
    }
    if program.has_memory() {
        return Ok(Played { checker: checker.clone(), arrivals: crate::memory::arrivals(checker, program, from)? });
    }
    Ok(Played { checker: checker.clone(), arrivals: nearest_arrivals(checker, program, from, usize::MAX)? })
}

/// The first few positions that a program without updates leads to from any of these.
pub fn nearest_arrivals(
    checker: &ModelChecker,
    program: &Program,
    from: &[Vec<u64>],
    most: usize,
) -> Result<Vec<Arrival>> {
    let mut runner = RunSearch::new(checker, program, from.iter().map(Vec::as_slice), usize::MAX)?;
    let mut arrivals = Vec::new();
    while arrivals.len() < most
        && let Some(ProgramRun { target, from, route, fault }) = runner.next_run()?
    {
        fault.map_or(Ok(()), Err)?;
        arrivals.push(Arrival { position: target, from, route });
    }
    Ok(arrivals)
}

/// A shortest play to an end, if one is found among so many positions.
pub fn shortest_route_to_end(checker: &ModelChecker, position: &[u64], most: usize) -> Result<Option<Route>> {
    let program = Program::sequence([Program::any().star(), Program::test(FormulaKind::End.into())]);
    Ok(RunSearch::new(checker, &program, [position], most)?.next_run()?.map(|run| run.route))
}

/// The automaton that a program is compiled to, and its first state.
pub(crate) fn controls_of(checker: &ModelChecker, program: &Program) -> Result<(Vec<ControlState>, usize)> {
    let search = RunSearch::new(checker, program, [checker.rules().start()], 0)?;
    Ok((search.controls, search.queue[0].control))
}

/// All the runs from one position.
pub(crate) fn runs_from(checker: &ModelChecker, program: &Program, position: &[u64]) -> Result<Vec<ProgramRun>> {
    let ProgramKind::Intersection(parts) = program.kind() else {
        let mut runner = RunSearch::new(checker, program, [position], usize::MAX)?;
        return std::iter::from_fn(|| runner.next_run().transpose()).collect();
    };
    let mut common = runs_from(checker, &parts[0], position)?;
    for part in &parts[1..] {
        let runs = if common.is_empty() { Vec::new() } else { runs_from(checker, part, position)? };
        let mut faults: FxHashMap<_, _> = runs.into_iter().map(|run| (run.target, run.fault)).collect();
        common
            .retain_mut(|run| faults.remove(&run.target).map(|fault| run.fault = run.fault.take().or(fault)).is_some());
    }
    Ok(common)
}

impl<'a> RunSearch<'a> {
    /// It gives up once it has met more positions than `most`.
    pub fn new<'b>(
        checker: &'a ModelChecker,
        program: &Program,
        from: impl IntoIterator<Item = &'b [u64]>,
        most: usize,
    ) -> Result<RunSearch<'a>> {
        let mut runner = RunSearch {
            checker,
            most,
            controls: vec![ControlState::Stop],
            positions: StateSet::new(checker.rules().info().words()),
            seen: FxHashSet::default(),
            queue: VecDeque::new(),
            queue_after_faults: VecDeque::new(),
            steps: Steps::default(),
        };
        let control = runner.compile(program, false, 0)?;
        for (from, position) in from.into_iter().enumerate() {
            let position = runner.positions.insert(position)?.0;
            runner.queue.push_back(PartialRun { control, position, from, route: Route::default(), fault: None });
        }
        Ok(runner)
    }

    pub fn gave_up(&self) -> bool {
        self.positions.len() > self.most
    }

    /// Adds control states for the program, which go on to the state `next`. Returns the number of the first.
    fn compile(&mut self, program: &Program, backward: bool, next: usize) -> Result<usize> {
        use ProgramKind as Kind;
        self.checker.limits().check()?;
        let control = match program.kind() {
            Kind::Test(test) => ControlState::Test(test.clone(), next),
            Kind::Sequence(parts) => {
                let then = |next, part| self.compile(part, backward, next);
                return if backward { parts.iter().try_fold(next, then) } else { parts.iter().try_rfold(next, then) };
            }
            Kind::Choice(parts) if !program.is_single_step() => {
                ControlState::Fork(parts.iter().map(|part| self.compile(part, backward, next)).collect::<Result<_>>()?)
            }
            Kind::Star(body) => {
                let fork = self.controls.len();
                self.controls.push(ControlState::Stop);
                self.controls[fork] = ControlState::Fork(vec![next, self.compile(body, backward, fork)?]);
                return Ok(fork);
            }
            Kind::Converse(inner) => return self.compile(inner, !backward, next),
            Kind::Weighted(inner, _) if !inner.is_single_step() => return self.compile(inner, backward, next),
            Kind::Dual(_) => return Err(Diagnostic::error("`dual` cannot be played").into()),
            Kind::Update(_) => return Err(Diagnostic::error("an update cannot stand here").into()),
            _ => ControlState::Follow { access: Accessibility::of(program), backward, next },
        };
        self.controls.push(control);
        Ok(self.controls.len() - 1)
    }

    pub fn next_run(&mut self) -> Result<Option<ProgramRun>> {
        while let Some(run) = self.queue.pop_front().or_else(|| self.queue_after_faults.pop_front()) {
            self.checker.limits().check()?;
            if !self.seen.insert((run.control as u32, run.position)) {
                continue;
            }
            if let ControlState::Stop = self.controls[run.control] {
                let target = self.positions.state(run.position).to_vec();
                let PartialRun { from, route, fault, .. } = run;
                return Ok(Some(ProgramRun { target, from, route, fault }));
            }
            if self.gave_up() {
                break;
            }
            self.advance(run)?;
        }
        Ok(None)
    }

    /// Takes one transition of the automaton. A run that stays at its position goes to the front of the queue and one
    /// that moves goes to the back, which keeps the queue in order of distance.
    fn advance(&mut self, run: PartialRun) -> Result<()> {
        let position = self.positions.state(run.position).to_vec();
        match &self.controls[run.control] {
            ControlState::Stop => {}
            ControlState::Fork(ways) => {
                ways.iter().rev().for_each(|&control| self.queue.push_front(PartialRun { control, ..run.clone() }));
            }
            ControlState::Test(test, next) => match self.checker.truth_at(test, &position) {
                Ok(true) => self.queue.push_front(PartialRun { control: *next, ..run }),
                Ok(false) => {}
                Err(error) if !error.is_fault() => return Err(error),
                Err(error) => self.queue_after_faults.push_back(PartialRun {
                    control: *next,
                    fault: run.fault.or(Some(error)),
                    ..run
                }),
            },
            ControlState::Follow { access, backward, next } => {
                for_each_transition(self.checker, access, *backward, &position, &mut self.steps, &mut |transition| {
                    let position = self.positions.insert(transition.target)?.0;
                    if !self.seen.contains(&(*next as u32, position)) {
                        let route = run.route.then((transition.labels)()?);
                        let fault = run.fault.as_ref().or(transition.fault);
                        let queue =
                            if transition.fault.is_some() { &mut self.queue_after_faults } else { &mut self.queue };
                        queue.push_back(PartialRun {
                            control: *next,
                            position,
                            from: run.from,
                            route,
                            fault: fault.cloned(),
                        });
                    }
                    Ok(())
                })?;
            }
        }
        Ok(())
    }
}
