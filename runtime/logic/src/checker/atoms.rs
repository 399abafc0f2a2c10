//! Evaluates atoms, at one position or at all. An *atom* is a formula that the engines do not take apart: a
//! proposition, or an operator with an algorithm of its own, such as `knows_how` or a modality with an update.

use fixedbitset::FixedBitSet;
use ludex_diagnostic::Diagnostic;
use ludex_game::formula::{FixedPoint, Formula, FormulaKind, Proposition, Variable, Verdict};
use ludex_game::graph::{Graph, Position};
use ludex_game::{Error, Information, Result, Scoring, Turn};
use rustc_hash::FxHashMap;

use super::unless_faulty;
use crate::ModelChecker;
use crate::endless::{forced_at, forced_everywhere, forcing_parts, misplaced_path};
use crate::global::{FaultBounds, select};
use crate::memory::{starts_memories, truth_with_memories};
use crate::models::knowledge::{
    information_classes, joint_classes, knows_how_at, position_with_other_value, uniformity_violation,
};
use crate::updates::running::modality_after_updates;

/// How many states a proposition evaluates in one call.
const BATCH: usize = 1 << 12;

impl ModelChecker {
    pub(crate) fn atom_at(&self, atom: &Formula, position: &[u64]) -> Result<bool> {
        use FormulaKind as Kind;
        let game = self.rules();
        match atom.kind() {
            Kind::Proposition(proposition) => judge_one(&**proposition, position),
            Kind::Question(question) => question.answer(position, self).map_err(|error| at_position(error, position)),
            Kind::End => Ok(game.turn(position)? == Turn::End),
            Kind::Turn(player) => Ok(game.turn(position)?.players().contains(*player)),
            Kind::Win(player) => Ok(game.turn(position)? == Turn::End && game.winners(position)?.contains(*player)),
            _ if self.is_closed_subformula(atom) => self.truth_at(atom, position),
            _ if starts_memories(atom) => truth_with_memories(self, atom, position),
            Kind::Temporal(_, span) => Err(misplaced_path(*span)),
            _ if forcing_parts(atom).is_some() => forced_at(self, atom, position),
            Kind::Diamond(program, after) => modality_after_updates(self, program, after, true, position),
            Kind::Box(program, after) => modality_after_updates(self, program, after, false, position),
            Kind::Uniform(strategy) => Ok(uniformity_violation(self, strategy)?.is_none()),
            Kind::KnowsValue(player, value) => {
                Ok(position_with_other_value(self, *player, &**value, position)?.is_none())
            }
            Kind::KnowsHow(coalition, goal) => knows_how_at(self, *coalition, goal, position),
            Kind::Variable(variable) => self.look_up(self.variable(variable)?, position, variable),
            Kind::FixedPoint(_, variable, body) => self.iterated_at(atom, variable, body, position),
            _ => self.truth_at(atom, position),
        }
    }

    pub(crate) fn atom_everywhere(&self, atom: &Formula) -> Result<FaultBounds<FixedBitSet>> {
        use FormulaKind as Kind;
        let graph = self.graph()?;
        match atom.kind() {
            _ if self.is_closed_subformula(atom) => self.extension(atom),
            _ if starts_memories(atom) => self.judge_each(graph, |position| self.atom_at(atom, graph.state(position))),
            _ if forcing_parts(atom).is_some() => forced_everywhere(self, atom),
            Kind::Proposition(proposition) => self.judge_all(&**proposition, graph),
            Kind::End => exactly(graph, |position| graph.turn(position) == Turn::End),
            Kind::Turn(player) => exactly(graph, |position| graph.turn(position).players().contains(*player)),
            Kind::Win(player) if self.rules().info().scoring == Scoring::Winners => {
                exactly(graph, |position| graph.winners(position).contains(*player))
            }
            Kind::Variable(variable) => self.variable(variable).cloned(),
            Kind::FixedPoint(kind, variable, body) => self.iterate(*kind, variable, body),
            Kind::Uniform(_) => self.judge_classes(atom, &vec![0; graph.len()]),
            Kind::KnowsHow(coalition, goal) if self.rules().info().information == Information::Perfect => {
                self.extension(&Formula::can_end_together(*coalition, goal))
            }
            Kind::KnowsHow(coalition, _) => self.judge_classes(atom, &joint_classes(self, *coalition)?),
            Kind::KnowsValue(player, _) => self.judge_classes(atom, &information_classes(self, *player)?),
            _ => self.judge_each(graph, |position| self.atom_at(atom, graph.state(position))),
        }
    }

    /// Judges an atom that has one value in each class of positions.
    fn judge_classes(&self, atom: &Formula, classes: &[u32]) -> Result<FaultBounds<FixedBitSet>> {
        let graph = self.graph()?;
        let mut answers = FxHashMap::default();
        self.judge_each(graph, |position| {
            let judge = || self.atom_at(atom, graph.state(position));
            answers.entry(classes[position as usize]).or_insert_with(judge).clone()
        })
    }

    fn judge_each(
        &self,
        graph: &Graph,
        mut judge: impl FnMut(Position) -> Result<bool>,
    ) -> Result<FaultBounds<FixedBitSet>> {
        let task = self.limits().begin("checking", "positions", Some(graph.len() as u64));
        let mut tally = Verdicts::new(graph.len());
        for position in graph.positions() {
            self.limits().check()?;
            tally.record(position as usize, unless_faulty(judge(position))?.map_or(Verdict::Fault, Verdict::from));
            if position as usize % BATCH == BATCH - 1 {
                task.advance(BATCH as u64);
            }
        }
        Ok(tally.finish())
    }

    fn judge_all(&self, proposition: &dyn Proposition, graph: &Graph) -> Result<FaultBounds<FixedBitSet>> {
        let words = self.rules().info().words();
        let needed = proposition.words();
        let mut tally = Verdicts::new(graph.len());
        let mut verdicts = Vec::new();
        let mut trimmed = Vec::new();
        for (batch, mut states) in graph.states().chunks(BATCH * words).enumerate() {
            self.limits().check()?;
            verdicts.resize(states.len() / words, Verdict::False);
            if needed < words {
                trimmed.clear();
                trimmed.extend(states.chunks_exact(words).flat_map(|state| &state[..needed]));
                states = &trimmed;
            }
            proposition.judge(states, &mut verdicts)?;
            verdicts.iter().enumerate().for_each(|(offset, verdict)| tally.record(batch * BATCH + offset, *verdict));
        }
        Ok(tally.finish())
    }

    /// Finds a fixed point by plain iteration. That is needed when its variable occurs negatively or inside an atom.
    fn iterate(&self, kind: FixedPoint, variable: &Variable, body: &Formula) -> Result<FaultBounds<FixedBitSet>> {
        let mut first = FixedBitSet::with_capacity(self.graph()?.len());
        first.set_range(.., kind == FixedPoint::Greatest);
        let mut value = FaultBounds::exact(first);
        loop {
            let found = self.assign(variable, value.clone()).extension(body)?;
            let merge = |old: &FixedBitSet, new| if kind == FixedPoint::Greatest { old & new } else { old | new };
            let next = FaultBounds::of(merge(&value.sure, &found.sure), merge(&value.possible, &found.possible));
            if next == value {
                return Ok(value);
            }
            value = next;
        }
    }

    /// The value of an iterated fixed point at a position. If it fails there, the body is evaluated once more with the
    /// variable's final value, to get the error that says why.
    fn iterated_at(&self, whole: &Formula, variable: &Variable, body: &Formula, position: &[u64]) -> Result<bool> {
        let value = self.extension(whole)?;
        self.look_up(&value, position, variable).map_err(|vague| {
            let settled = self.assign(variable, FaultBounds::exact(value.sure.as_ref().clone()));
            settled.satisfying(body).err().unwrap_or(vague)
        })
    }

    fn variable(&self, variable: &Variable) -> Result<&FaultBounds<FixedBitSet>> {
        let unbound = || Diagnostic::error(format!("`{}` has no value outside its fixed point", variable.name()));
        Ok(self.value_of(variable).ok_or_else(unbound)?)
    }

    fn look_up(&self, value: &FaultBounds<FixedBitSet>, position: &[u64], variable: &Variable) -> Result<bool> {
        match value.verdict(self.number(position)?) {
            Verdict::Fault => {
                let message = format!("the fixed point of `{}` depends on an expression that fails", variable.name());
                Err(at_position(Diagnostic::error(message).into(), position))
            }
            verdict => Ok(verdict == Verdict::True),
        }
    }
}

fn exactly(graph: &Graph, test: impl Fn(Position) -> bool) -> Result<FaultBounds<FixedBitSet>> {
    Ok(FaultBounds::exact(select(graph.len(), |position| test(position as Position))))
}

fn judge_one(proposition: &dyn Proposition, position: &[u64]) -> Result<bool> {
    let state = &position[..proposition.words()];
    let mut verdict = [Verdict::False];
    proposition.judge(state, &mut verdict)?;
    match verdict {
        [Verdict::Fault] => Err(proposition.fault(state).in_state(position, None)),
        [verdict] => Ok(verdict == Verdict::True),
    }
}

/// Records where a leaf failed, unless a formula inside it has named another position.
pub fn at_position(error: Error, position: &[u64]) -> Error {
    if error.state().is_some_and(|state| state.len() == position.len()) {
        error
    } else {
        error.in_state(position, None)
    }
}

struct Verdicts {
    sure: FixedBitSet,
    faults: FixedBitSet,
}

impl Verdicts {
    fn new(positions: usize) -> Verdicts {
        Verdicts { sure: FixedBitSet::with_capacity(positions), faults: FixedBitSet::with_capacity(positions) }
    }

    #[inline]
    fn record(&mut self, position: usize, verdict: Verdict) {
        match verdict {
            Verdict::Fault => self.faults.insert(position),
            _ => self.sure.set(position, verdict == Verdict::True),
        }
    }

    fn finish(mut self) -> FaultBounds<FixedBitSet> {
        self.faults.union_with(&self.sure);
        FaultBounds::of(self.sure, self.faults)
    }
}
