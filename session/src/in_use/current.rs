//! The current positions, which are a list or, if they are too many, a decision diagram.

use std::sync::Arc;

use dashu_int::UBig;
use ludex_check::Query;
use ludex_diagrams::unless_declined;
use ludex_game::Result;
use ludex_game::formula::{Formula, Oracle, Program};
use ludex_logic::{Naming, PositionSet};

use super::history::History;
use super::{CurrentPosition, GameInUse};
use crate::{Outcome, Session};

/// No more current positions than this are listed unless something needs the list.
pub(crate) const MOST_LISTED: usize = 1 << 12;
/// No more than this are each given the way by which a program led to them.
const MOST_TRACED: usize = 64;

impl GameInUse {
    /// How things stand if the members of a set are current, all with one history.
    pub(super) fn at_set(&self, set: PositionSet, history: History, naming: Option<Naming>) -> Result<GameInUse> {
        let positions = if *set.count() <= MOST_LISTED.into() { set.list()? } else { set.first_few(2)? };
        let current = positions.into_iter().map(|position| CurrentPosition {
            position,
            history: history.clone(),
            naming: naming.clone(),
        });
        Ok(GameInUse { checker: set.checker().clone(), current: current.collect(), set: Some(set), ..self.clone() })
    }

    /// The current positions, if `current` has only the first two.
    pub(crate) fn unlisted(&self) -> Option<&PositionSet> {
        self.set.as_ref().filter(|set| *set.count() != self.current.len().into())
    }

    pub fn current_positions(&self) -> UBig {
        self.set.as_ref().map_or_else(|| self.current.len().into(), |set| set.count().clone())
    }

    /// Members of the set of current positions, with their history.
    fn members(&self, positions: Vec<Vec<u64>>) -> Arc<[CurrentPosition]> {
        positions.into_iter().map(|position| CurrentPosition { position, ..self.current[0].clone() }).collect()
    }

    /// Every current position, however many there are.
    pub(crate) fn all_current(&self) -> Result<Arc<[CurrentPosition]>> {
        self.unlisted().map_or_else(|| Ok(self.current.clone()), |set| Ok(self.members(set.list()?)))
    }

    /// The first current position at which a formula is false.
    pub(crate) fn first_counterexample(&self, formula: &Formula) -> Outcome<Option<CurrentPosition>> {
        self.analyses.0.set_current(self);
        let doubters = match (&self.set, self.unlisted()) {
            (_, Some(set)) => set.doubters(formula),
            (Some(set), None) if self.current.len() > 1 => unless_declined(set.doubters(formula)).map(Option::flatten),
            _ => Ok(None),
        };
        let doubters = doubters.and_then(|found| found.map_or_else(|| self.all_current(), |it| Ok(self.members(it))));
        for current in doubters.map_err(|error| self.explain(error, &self.current[0]))?.iter() {
            if !self.checker.holds(formula, &current.position).map_err(|error| self.explain(error, current))? {
                return Ok(Some(current.clone()));
            }
        }
        Ok(None)
    }

    /// Current positions, the first among them, at which a query has two values unless it has one at all.
    pub(crate) fn samples(&self, query: &Query) -> Outcome<Arc<[CurrentPosition]>> {
        let found = self.unlisted().map_or(Ok(None), |set| set.representatives(&self.evaluator().observable(query), 2));
        let samples = found.and_then(|found| found.map_or_else(|| self.all_current(), |it| Ok(self.members(it))));
        samples.map_err(|error| self.explain(error, &self.current[0]))
    }

    /// How things stand after a program with this source, if diagrams play it.
    pub(super) fn after_by_diagrams(&self, program: &Program, written: Arc<str>) -> Result<Option<GameInUse>> {
        let from: Vec<_> = self.current.iter().map(|current| current.position.clone()).collect();
        let reached = match self.unlisted() {
            Some(set) => set.after(program)?,
            None => PositionSet::reached(&self.checker, program, &from)?,
        };
        let Some(reached) = reached else { return Ok(None) };
        let CurrentPosition { history, naming, .. } = &self.current[0];
        if let ([from], false, true) = (&from[..], program.updates(), *reached.count() <= MOST_TRACED.into()) {
            let traced = |position: Vec<u64>| {
                let route = reached.route(program, from, &position)?;
                let history =
                    route.map_or_else(|| history.then_written(written.clone()), |it| history.then(it, self.game()));
                Ok(CurrentPosition { position, history, naming: naming.clone() })
            };
            let current = reached.list()?.into_iter().map(traced).collect::<Result<_>>()?;
            return Ok(Some(GameInUse { current, set: None, ..self.clone() }));
        }
        // The history is the same for all, so in a game too each position needs a name.
        let checker = reached.checker().clone();
        let by_play: Naming = Arc::new(move |at| checker.name_position(at).unwrap_or_else(|_| "some position".into()));
        let naming = naming.clone().or((!reached.count().is_one()).then_some(by_play));
        self.at_set(reached, history.then_written(written), naming).map(Some)
    }

    /// The positions from which listing should play a program that diagrams have not. If it leads nowhere, the first
    /// few are enough to show why.
    pub(super) fn starting_points(&self, program: &Program) -> Result<Arc<[CurrentPosition]>> {
        match self.unlisted() {
            Some(set) if set.leads_nowhere(program)? => Ok(self.current.clone()),
            _ => self.all_current(),
        }
    }
}

impl Session {
    /// Lists all the current positions, for work that goes through them one by one.
    pub(crate) fn list_current(&mut self) -> Outcome<()> {
        if let Some(in_use) = &mut self.state.in_use {
            in_use.current = in_use.all_current()?;
        }
        Ok(())
    }
}
