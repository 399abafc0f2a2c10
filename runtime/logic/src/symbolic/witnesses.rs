//! Picks single positions and runs out of diagrams, for explanations.

use std::collections::BTreeMap;

use dashu_int::UBig;
use ludex_diagnostic::Diagnostic;
use ludex_diagrams::{Diagram, Leaf};
use ludex_game::formula::{Formula, Observable, Program, ProgramKind, Relation};
use ludex_game::{Player, Result};

use super::modalities::same_value;
use super::sets::SymbolicSets;
use crate::ModelChecker;
use crate::programs::route::{Route, TransitionLabel};
use crate::programs::runs::{ControlState, ProgramRun, controls_of};
use crate::programs::transitions::retrace;
use crate::system::{Accessibility, EquationSystem, SystemEquation, Unknown};

/// The most positions that one transition is followed to, one by one.
const MOST_TARGETS: usize = 1 << 16;

/// The first few of some things, and how many there are.
pub(crate) struct Sample<T> {
    pub first: Vec<T>,
    pub count: UBig,
}

/// The positions at which runs of one length have newly come to a state of a program's automaton.
struct Wave {
    control: usize,
    positions: Diagram,
    /// The waves that it came from.
    sources: Vec<usize>,
}

/// Waves that are being gathered, by their states.
type Gathering = BTreeMap<usize, (Diagram, Vec<usize>)>;

fn gather(waves: &mut Gathering, control: usize, positions: &Diagram, source: usize) -> Result<()> {
    let (all, sources) = waves.entry(control).or_insert((Diagram::EMPTY, Vec::new()));
    sources.push(source);
    all.add(positions)
}

/// The labels of a transition that is known to exist.
pub(crate) fn labels_between(
    checker: &ModelChecker,
    access: &Accessibility,
    backward: bool,
    from: &[u64],
    to: &[u64],
) -> Result<Vec<TransitionLabel>> {
    match access {
        _ if backward => Ok(vec![TransitionLabel::Converse(labels_between(checker, access, false, to, from)?)]),
        Accessibility::Relation(relation) => Ok(vec![TransitionLabel::Relation(*relation)]),
        Accessibility::Runs(program) if let ProgramKind::Intersection(parts) = program.kind() => {
            labels_between(checker, &Accessibility::of(&parts[0]), false, from, to)
        }
        _ => Ok(retrace(checker, access, from, to)?.0),
    }
}

impl SymbolicSets<'_> {
    fn set_of_one(&self, position: &[u64]) -> Result<Diagram> {
        self.frame.set_of([position])
    }

    /// Where a formula surely has this truth value.
    fn surely(&self, formula: &Formula, truth: bool) -> Result<Diagram> {
        Ok(self.judge(formula)?.negated_if(!truth)?.holds)
    }

    /// Where a relation, or its converse, leads from a set.
    fn follow(&self, access: &Accessibility, backward: bool, from: &Diagram) -> Result<Diagram> {
        self.arrows_of(access)?.sure.sources(&self.frame, !backward, from)?.and(&self.frame.domain)
    }

    /// The positions that a relation leads to from one, unless something that it depends on fails there.
    pub(crate) fn targets(
        &self,
        access: &Accessibility,
        backward: bool,
        from: &[u64],
    ) -> Result<Option<Vec<Vec<u64>>>> {
        let from = self.set_of_one(from)?;
        let targets = self.follow(access, backward, &from)?;
        if self.arrows_of(access)?.possible.sources(&self.frame, !backward, &from)?.and(&self.frame.domain)? != targets
        {
            return Ok(None);
        }
        match self.frame.count(&targets)? {
            few if few <= MOST_TARGETS.into() => self.frame.list(&targets).map(Some),
            _ if !self.checker.requires_diagrams() && *self.frame.size()? <= (MOST_TARGETS << 6).into() => Ok(None),
            many => Err(Diagnostic::limit(format!("this would have to follow a relation to {many} positions")).into()),
        }
    }

    /// A shortest run of a program to where a formula has this truth value.
    pub(crate) fn nearest(
        &self,
        program: &Program,
        from: &[u64],
        formula: &Formula,
        truth: bool,
    ) -> Result<Option<ProgramRun>> {
        self.shortest_run(program, from, &self.surely(formula, truth)?)
    }

    pub(crate) fn route(&self, program: &Program, from: &[u64], to: &[u64]) -> Result<Option<ProgramRun>> {
        self.shortest_run(program, from, &self.set_of_one(to)?)
    }

    /// Runs to the first few positions that a program leads to.
    pub(crate) fn runs(&self, program: &Program, from: &[u64], most: usize) -> Result<Sample<ProgramRun>> {
        let reached = self.image(program, &self.set_of_one(from)?)?.holds;
        let (mut rest, mut first) = (reached.clone(), Vec::new());
        while first.len() < most
            && !rest.is_empty()
            && let Some(run) = self.shortest_run(program, from, &rest)?
        {
            rest = rest.without(&self.set_of_one(&run.target)?)?;
            first.push(run);
        }
        Ok(Sample { first, count: self.frame.count(&reached)? })
    }

    fn shortest_run(&self, program: &Program, from: &[u64], goal: &Diagram) -> Result<Option<ProgramRun>> {
        let (controls, first) = controls_of(self.checker, program)?;
        let (mut waves, mut seen) = (Vec::new(), vec![Diagram::EMPTY; controls.len()]);
        let mut now = Gathering::from([(first, (self.set_of_one(from)?, Vec::new()))]);
        while !now.is_empty() {
            let mut later = Gathering::new();
            while let Some((control, (positions, sources))) = now.pop_first() {
                let (positions, number) = (positions.without(&seen[control])?, waves.len());
                if positions.is_empty() {
                    continue;
                }
                seen[control].add(&positions)?;
                waves.push(Wave { control, positions: positions.clone(), sources });
                match &controls[control] {
                    ControlState::Stop => {
                        if let Some(target) = self.frame.first_position(&positions.and(goal)?)? {
                            return self.trace_back(&controls, &waves, target).map(Some);
                        }
                    }
                    ControlState::Fork(ways) => {
                        ways.iter().try_for_each(|way| gather(&mut now, *way, &positions, number))?
                    }
                    ControlState::Test(test, next) => {
                        gather(&mut now, *next, &positions.and(&self.surely(test, true)?)?, number)?
                    }
                    ControlState::Follow { access, backward, next } => {
                        gather(&mut later, *next, &self.follow(access, *backward, &positions)?, number)?;
                    }
                }
            }
            now = later;
        }
        Ok(None)
    }

    /// The run that brought a position into the last wave.
    fn trace_back(&self, controls: &[ControlState], waves: &[Wave], target: Vec<u64>) -> Result<ProgramRun> {
        let (mut wave, mut here, mut labels) = (&waves[waves.len() - 1], target.clone(), Vec::new());
        'run: loop {
            let only = self.set_of_one(&here)?;
            for source in wave.sources.iter().map(|source| &waves[*source]) {
                let before = match &controls[source.control] {
                    ControlState::Follow { access, backward, .. } => self.follow(access, !backward, &only)?,
                    ControlState::Test(test, _) => only.and(&self.surely(test, true)?)?,
                    _ => only.clone(),
                };
                let Some(earlier) = self.frame.first_position(&before.and(&source.positions)?)? else { continue };
                if let ControlState::Follow { access, backward, .. } = &controls[source.control] {
                    labels.push(labels_between(self.checker, access, *backward, &earlier, &here)?);
                }
                (wave, here) = (source, earlier);
                continue 'run;
            }
            let route = labels.into_iter().rfold(Route::default(), |route, labels| route.then(labels));
            return Ok(ProgramRun { target, from: 0, route, fault: None });
        }
    }

    /// The first atom of a system that fails somewhere, with a position where it does.
    pub(crate) fn some_failure(&self, system: &EquationSystem) -> Result<Option<(Formula, Vec<u64>)>> {
        for unknown in 0..system.len() as Unknown {
            if let SystemEquation::Atom { formula, .. } = system.equation(unknown)
                && let Some(position) = self.frame.first_position(&self.judge(formula)?.fails)?
            {
                return Ok(Some((formula.clone(), position)));
            }
        }
        Ok(None)
    }

    /// The positions that a player finds most plausible, of those that they cannot rule out and where `given` holds.
    /// With a belief to `refute`, only those where it is false.
    pub(crate) fn most_plausible(
        &self,
        player: Player,
        position: &[u64],
        (given, refute): (&Formula, Option<&Formula>),
        most: usize,
    ) -> Result<Sample<Vec<u64>>> {
        let class =
            self.follow(&Accessibility::Relation(Relation::Alike(player)), false, &self.set_of_one(position)?)?;
        let mut best = class.and(&self.surely(given, true)?)?;
        for level in self.frame.ranks[player].iter().rev() {
            if best.meets(level)? {
                best = best.and(level)?;
                break;
            }
        }
        let best = refute.map_or(Ok(Diagram::FULL), |belief| self.surely(belief, false))?.and(&best)?;
        Ok(Sample { first: self.frame.first_few(&best, most)?, count: self.frame.count(&best)? })
    }

    /// A position that the player confuses with this one and where the expression has another value, or else one
    /// where it fails.
    pub(crate) fn other_value(
        &self,
        player: Player,
        value: &dyn Observable,
        position: &[u64],
    ) -> Result<Option<Vec<u64>>> {
        let observed = self.frame.translation().observe(Leaf::Observable(value), self)?;
        let class =
            self.follow(&Accessibility::Relation(Relation::Alike(player)), false, &self.set_of_one(position)?)?;
        let unlike = class.without(&same_value(&observed, &self.frame.require(position)?)?)?;
        let differing = self.frame.first_position(&unlike.without(&observed.fails)?)?;
        differing.map_or_else(|| self.frame.first_position(&unlike), |other| Ok(Some(other)))
    }
}
