//! Runs a program, breadth first, so that each position it leads to comes with a shortest way there.

use std::collections::VecDeque;
use std::sync::Arc;

use ludex_diagnostic::Diagnostic;
use ludex_game::formula::{Formula, FormulaKind, Program, ProgramKind};
use ludex_game::graph::{Position, StateSet};
use ludex_game::{Error, Game, Play, Result, Steps};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ModelChecker;
use crate::hops::Leg;
use crate::system::Link;

/// The result of [`ModelChecker::play`].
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

/// A way from one position to another. Routes share their beginnings.
#[derive(Clone, Default)]
pub struct Route(Option<Arc<(Route, Leg)>>);

impl Route {
    /// Each part of the way as a program, such as `take(1, 2)`, `~up` or `alike(bob)`.
    pub fn steps(&self, game: &dyn Game) -> Vec<String> {
        self.legs().iter().map(|leg| leg.write(game)).collect()
    }

    /// The way as a play, if it only ever steps forward.
    pub fn play(&self) -> Option<Play> {
        let steps = self.legs().into_iter().map(|leg| if let Leg::Step(_, step) = leg { Some(step) } else { None });
        steps.collect::<Option<_>>().map(Play)
    }

    pub(crate) fn legs(&self) -> Vec<Leg> {
        let links = std::iter::successors(self.0.as_deref(), |(before, _)| before.0.as_deref());
        let mut legs: Vec<_> = links.map(|(_, leg)| leg.clone()).collect();
        legs.reverse();
        legs
    }

    pub(crate) fn then(&self, legs: Vec<Leg>) -> Route {
        legs.into_iter().fold(self.clone(), |before, leg| Route(Some(Arc::new((before, leg)))))
    }
}

impl Drop for Route {
    /// A route may be a million legs long, which is too deep for the usual recursion.
    fn drop(&mut self) {
        let mut last = self.0.take();
        while let Some((mut before, _)) = last.and_then(Arc::into_inner) {
            last = before.0.take();
        }
    }
}

/// A run that has come to the end of its program.
pub(crate) struct Run {
    pub target: Vec<u64>,
    pub from: usize,
    pub route: Route,
    /// The failure that leaves it open whether there is any such run.
    pub doubt: Option<Error>,
}

/// A point in a program, and what may come next.
enum Point {
    Stop,
    Fork(Vec<usize>),
    Test(Formula, usize),
    Hop { link: Link, backward: bool, next: usize },
}

#[derive(Clone)]
struct Thread {
    point: usize,
    position: Position,
    from: usize,
    route: Route,
    doubt: Option<Error>,
}

/// Yields the positions that a program leads to, each once: the sure ones by distance, and then the doubtful.
pub(crate) struct Runner<'a> {
    checker: &'a ModelChecker,
    most: usize,
    points: Vec<Point>,
    positions: StateSet,
    seen: FxHashSet<(u32, Position)>,
    threads: VecDeque<Thread>,
    doubtful: VecDeque<Thread>,
    steps: Steps,
}

impl ModelChecker {
    /// The positions that a program leads to from any of these.
    pub fn play(&self, program: &Program, from: &[Vec<u64>]) -> Result<Played> {
        if program.updates() {
            return self.play_updates(program, from)?.map_err(Error::from);
        }
        let (mut runner, mut arrivals) =
            (Runner::new(self, program, from.iter().map(Vec::as_slice), usize::MAX)?, Vec::new());
        while let Some(Run { target, from, route, doubt }) = runner.next_run()? {
            doubt.map_or(Ok(()), Err)?;
            arrivals.push(Arrival { position: target, from, route });
        }
        Ok(Played { checker: self.clone(), arrivals })
    }

    /// A shortest play to an end, if one is found among so many positions.
    pub(crate) fn way_to_an_end(&self, position: &[u64], most: usize) -> Result<Option<Route>> {
        let program = Program::sequence([Program::any().star(), Program::test(FormulaKind::End.into())]);
        Ok(Runner::new(self, &program, [position], most)?.next_run()?.map(|run| run.route))
    }

    /// All the runs from one position.
    pub(crate) fn run_whole(&self, program: &Program, position: &[u64]) -> Result<Vec<Run>> {
        let ProgramKind::Intersection(parts) = program.kind() else {
            let mut runner = Runner::new(self, program, [position], usize::MAX)?;
            return std::iter::from_fn(|| runner.next_run().transpose()).collect();
        };
        let mut common = self.run_whole(&parts[0], position)?;
        for part in &parts[1..] {
            let runs = if common.is_empty() { Vec::new() } else { self.run_whole(part, position)? };
            let mut doubts: FxHashMap<_, _> = runs.into_iter().map(|run| (run.target, run.doubt)).collect();
            common.retain_mut(|run| {
                doubts.remove(&run.target).map(|doubt| run.doubt = run.doubt.take().or(doubt)).is_some()
            });
        }
        Ok(common)
    }
}

impl<'a> Runner<'a> {
    /// It gives up once it has met more positions than `most`.
    pub fn new<'b>(
        checker: &'a ModelChecker,
        program: &Program,
        from: impl IntoIterator<Item = &'b [u64]>,
        most: usize,
    ) -> Result<Runner<'a>> {
        let mut runner = Runner {
            checker,
            most,
            points: vec![Point::Stop],
            positions: StateSet::new(checker.rules().info().words()),
            seen: FxHashSet::default(),
            threads: VecDeque::new(),
            doubtful: VecDeque::new(),
            steps: Steps::default(),
        };
        let point = runner.lay_out(program, false, 0)?;
        for (from, position) in from.into_iter().enumerate() {
            let position = runner.positions.insert(position)?.0;
            runner.threads.push_back(Thread { point, position, from, route: Route::default(), doubt: None });
        }
        Ok(runner)
    }

    pub fn gave_up(&self) -> bool {
        self.positions.len() > self.most
    }

    /// Adds the program's points, to be followed by `next`, and gives the first.
    fn lay_out(&mut self, program: &Program, backward: bool, next: usize) -> Result<usize> {
        use ProgramKind as Kind;
        self.checker.limits().check()?;
        let point = match program.kind() {
            Kind::Test(test) => Point::Test(test.clone(), next),
            Kind::Sequence(parts) => {
                let then = |next, part| self.lay_out(part, backward, next);
                return if backward { parts.iter().try_fold(next, then) } else { parts.iter().try_rfold(next, then) };
            }
            Kind::Choice(parts) if !program.is_single_step() => {
                Point::Fork(parts.iter().map(|part| self.lay_out(part, backward, next)).collect::<Result<_>>()?)
            }
            Kind::Star(body) => {
                let fork = self.points.len();
                self.points.push(Point::Stop);
                self.points[fork] = Point::Fork(vec![next, self.lay_out(body, backward, fork)?]);
                return Ok(fork);
            }
            Kind::Converse(inner) => return self.lay_out(inner, !backward, next),
            Kind::Weighted(inner, _) if !inner.is_single_step() => return self.lay_out(inner, backward, next),
            Kind::Dual(_) => return Err(Diagnostic::error("`dual` cannot be played").into()),
            Kind::Update(_) => return Err(Diagnostic::error("an update cannot stand here").into()),
            _ => Point::Hop { link: Link::of(program), backward, next },
        };
        self.points.push(point);
        Ok(self.points.len() - 1)
    }

    pub fn next_run(&mut self) -> Result<Option<Run>> {
        while let Some(thread) = self.threads.pop_front().or_else(|| self.doubtful.pop_front()) {
            self.checker.limits().check()?;
            if !self.seen.insert((thread.point as u32, thread.position)) {
                continue;
            }
            if let Point::Stop = self.points[thread.point] {
                let (target, Thread { from, route, doubt, .. }) =
                    (self.positions.state(thread.position).to_vec(), thread);
                return Ok(Some(Run { target, from, route, doubt }));
            }
            if self.gave_up() {
                break;
            }
            self.advance(thread)?;
        }
        Ok(None)
    }

    /// What stays at the position goes to the front of the queue, and what hops goes to the back.
    fn advance(&mut self, thread: Thread) -> Result<()> {
        let position = self.positions.state(thread.position).to_vec();
        match &self.points[thread.point] {
            Point::Stop => {}
            Point::Fork(ways) => {
                ways.iter().rev().for_each(|&point| self.threads.push_front(Thread { point, ..thread.clone() }));
            }
            Point::Test(test, next) => match self.checker.truth_at(test, &position) {
                Ok(true) => self.threads.push_front(Thread { point: *next, ..thread }),
                Ok(false) => {}
                Err(error) if !error.is_fault() => return Err(error),
                Err(error) => {
                    self.doubtful.push_back(Thread { point: *next, doubt: thread.doubt.or(Some(error)), ..thread })
                }
            },
            Point::Hop { link, backward, next } => {
                self.checker.for_each_hop(link, *backward, &position, &mut self.steps, &mut |hop| {
                    let position = self.positions.insert(hop.target)?.0;
                    if !self.seen.contains(&(*next as u32, position)) {
                        let (route, doubt) = (thread.route.then((hop.legs)()?), thread.doubt.as_ref().or(hop.doubt));
                        let queue = if hop.doubt.is_some() { &mut self.doubtful } else { &mut self.threads };
                        queue.push_back(Thread {
                            point: *next,
                            position,
                            from: thread.from,
                            route,
                            doubt: doubt.cloned(),
                        });
                    }
                    Ok(())
                })?;
            }
        }
        Ok(())
    }
}
