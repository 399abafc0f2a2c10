//! The current positions of a script, where they are a diagram.

use std::sync::Arc;

use dashu_int::UBig;
use ludex_diagrams::{Diagram, Leaf, SymbolicEngine};
use ludex_game::Result;
use ludex_game::formula::{Events, Formula, Observable, Oracle, Program, ProgramKind};

use super::Effort;
use super::frame::Frame;
use super::modalities::same_value;
use super::sets::SymbolicSets;
use crate::checker::ModelExtras;
use crate::updates::running::several_models;
use crate::{ModelChecker, Naming, Route};

/// Some positions of one game or model. A method that gives `None` leaves the work to a list of them.
#[derive(Clone)]
pub struct PositionSet {
    checker: ModelChecker,
    frame: Arc<Frame>,
    set: Diagram,
    count: UBig,
}

/// All the worlds of a declared model, from the checker of its rules. There must be one, and no rule may fail at any.
pub fn symbolic_model(
    rules: &ModelChecker,
    engine: &Arc<SymbolicEngine>,
    naming: Naming,
    events: Option<Arc<dyn Events>>,
) -> Result<PositionSet> {
    let frame = Frame::whole(engine)?;
    let checker = rules.with_extras(ModelExtras { naming: Some(naming), events, ..ModelExtras::default() });
    let (checker, count) = (checker.in_frame(&frame)?, frame.size()?.clone());
    Ok(PositionSet { checker, set: frame.domain.clone(), frame, count })
}

/// Whether running a program from single positions might have to list a whole game or a whole class.
fn ranges_widely(program: &Program) -> bool {
    match program.kind() {
        ProgramKind::Sequence(parts) | ProgramKind::Choice(parts) => parts.iter().any(ranges_widely),
        _ => !program.is_single_step() && !program.is_test(),
    }
}

impl PositionSet {
    fn new(checker: &ModelChecker, frame: &Arc<Frame>, set: &Diagram) -> Result<PositionSet> {
        let (checker, set) = (checker.in_frame(frame)?, set.and(&frame.domain)?);
        Ok(PositionSet { checker, frame: frame.clone(), count: frame.count(&set)?, set })
    }

    /// Where a program leads from these positions, if diagrams are the better way to play it.
    pub fn reached(checker: &ModelChecker, program: &Program, from: &[Vec<u64>]) -> Result<Option<PositionSet>> {
        if !ranges_widely(program) || program.has_memory() || checker.origin().is_none() && !checker.requires_diagrams()
        {
            return Ok(None);
        }
        let play = |sets: &SymbolicSets| play(sets, program, &sets.frame.set_of(from.iter().map(Vec::as_slice))?);
        Ok(checker.by_diagrams(Effort::WholeGame, play)?.flatten())
    }

    /// Where a program leads from here. It is `None` too if that is an error.
    pub fn after(&self, program: &Program) -> Result<Option<PositionSet>> {
        Ok(self.checker.by_frame(|sets| play(sets, program, &self.set))?.flatten())
    }

    /// Whether a program has no run from any member. It is an error if its runs end in several models.
    pub fn leads_nowhere(&self, program: &Program) -> Result<bool> {
        match self.checker.by_frame(|sets| sets.play(program, &self.set))?.flatten().map(|groups| groups.len()) {
            Some(models @ 2..) => Err(several_models(models)),
            models => Ok(models == Some(0)),
        }
    }

    /// A shortest way by which a program without updates leads from a position to a member.
    pub fn route(&self, program: &Program, from: &[u64], member: &[u64]) -> Result<Option<Route>> {
        Ok(self.checker.by_frame(|sets| sets.route(program, from, member))?.flatten().map(|run| run.route))
    }

    /// The same positions, for a checker that differs only in what players expect.
    pub fn with_checker(&self, checker: &ModelChecker) -> PositionSet {
        PositionSet { checker: checker.clone(), ..self.clone() }
    }

    pub fn checker(&self) -> &ModelChecker {
        &self.checker
    }

    pub fn count(&self) -> &UBig {
        &self.count
    }

    pub fn first_few(&self, most: usize) -> Result<Vec<Vec<u64>>> {
        self.frame.first_few(&self.set, most)
    }

    pub fn list(&self) -> Result<Vec<Vec<u64>>> {
        self.frame.list(&self.set)
    }

    /// The members that satisfy a formula. It must not fail at any.
    pub fn satisfying(&self, formula: &Formula) -> Result<Option<PositionSet>> {
        let Some(judged) = self.checker.by_frame(|sets| sets.judge(formula))? else { return Ok(None) };
        if let Some(culprit) = self.frame.first_position(&judged.fails.and(&self.set)?)? {
            self.checker.holds(formula, &culprit)?;
        }
        PositionSet::new(&self.checker, &self.frame, &judged.holds.and(&self.set)?).map(Some)
    }

    /// The first member where a formula is false or fails, in a list that is empty if there is none.
    pub fn doubters(&self, formula: &Formula) -> Result<Option<Vec<Vec<u64>>>> {
        self.checker.by_frame(|sets| {
            let judged = sets.judge_within(formula, &|| Ok(self.set.clone()))?;
            self.frame.first_few(&self.set.without(&judged.holds)?, 1)
        })
    }

    /// The first member with each value of an expression, up to so many. The list ends early at one where it fails.
    pub fn representatives(&self, value: &dyn Observable, most: usize) -> Result<Option<Vec<Vec<u64>>>> {
        self.checker.by_frame(|sets| {
            let observed = self.frame.translation().observe(Leaf::Observable(value), sets)?;
            let (mut rest, mut found) = (self.set.clone(), Vec::new());
            while found.len() < most
                && let Some(first) = self.frame.first(&rest)?
            {
                found.push(self.frame.position(&first)?);
                rest = if observed.fails.contains(&first) {
                    Diagram::EMPTY
                } else {
                    rest.without(&same_value(&observed, &first)?)?
                };
            }
            Ok(found)
        })
    }
}

fn play(sets: &SymbolicSets, program: &Program, from: &Diagram) -> Result<Option<PositionSet>> {
    match sets.play(program, from)?.as_deref() {
        Some([(frame, reached)]) => PositionSet::new(sets.checker, frame, reached).map(Some),
        _ => Ok(None),
    }
}
