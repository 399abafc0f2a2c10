//! Explains the operators that the library defines in their own terms.
//!
//! `knows`, `believes` and the like reach the checker as formulas over `alike`, `likelier` and fixed points. The reader
//! has not written those, so these functions speak of what players cannot rule out or find most plausible instead.

use ludex_game::formula::{Formula, FormulaKind, Program, ProgramKind, Relation, WrittenAt};
use ludex_game::{Player, Result};

use super::cursor::{Cursor, locate};
use super::{Explainer, MOST_CASES, plural};
use crate::checker::unless_faulty;
use crate::models::knowledge::indistinguishable_from;
use crate::programs::route::TransitionLabel;
use crate::programs::runs::ProgramRun;
use crate::symbolic::Sample;

/// What a program that is made of `alike` and `anywhere` ranges over.
#[derive(Default)]
pub(super) struct Uncertainty {
    /// Nobody, if the program is `anywhere`.
    players: Vec<Player>,
    /// Whether the players pool what they know, as in `distributed`.
    is_pooled: bool,
    /// Whether it is repeated, as in `common`.
    is_repeated: bool,
}

impl Uncertainty {
    pub fn of(program: &Program) -> Option<Uncertainty> {
        let mut found = Uncertainty::default();
        let mut pending = vec![program];
        while let Some(part) = pending.pop() {
            match part.kind() {
                ProgramKind::Relation(Relation::Alike(player)) => found.players.push(*player),
                ProgramKind::Relation(Relation::Anywhere) => {}
                ProgramKind::Choice(parts) | ProgramKind::Intersection(parts) => pending.extend(parts.iter().rev()),
                ProgramKind::Sequence(parts) if parts.len() == 1 => pending.extend(parts),
                ProgramKind::Star(body) => pending.push(body),
                _ => return None,
            }
            found.is_pooled |= matches!(part.kind(), ProgramKind::Intersection(_));
            found.is_repeated |= matches!(part.kind(), ProgramKind::Star(_));
        }
        Some(found)
    }
}

/// The parts of `believes(player, f, given)`.
struct BeliefFormula<'a> {
    player: Player,
    /// The conjuncts of `given`, without any that is a constant.
    given: Vec<&'a Formula>,
    believed: &'a Formula,
}

impl Explainer<'_> {
    /// "World" or "position".
    fn noun(&self) -> &'static str {
        if self.checker.is_model() { "world" } else { "position" }
    }

    fn is_users(&self, source: &WrittenAt) -> bool {
        (self.quote)(source.span).is_some_and(|quotation| !quotation.is_library)
    }

    /// The formula without the library's spans around it.
    fn unwrapped<'f>(&self, formula: &'f Formula) -> &'f FormulaKind {
        match formula.kind() {
            FormulaKind::Written(source, inner) if !self.is_users(source) => self.unwrapped(inner),
            kind => kind,
        }
    }

    /// Says that an argument of a library operator, perhaps negated there, has a truth value.
    fn claim(&self, formula: &Formula, truth: bool) -> String {
        match self.unwrapped(formula) {
            FormulaKind::Written(source, _) => format!("{} is {truth}", self.quoted(source).unwrap_or_default()),
            FormulaKind::Not(inner) => self.claim(inner, !truth),
            _ => format!("the condition is {truth}"),
        }
    }

    /// Says that the formula has this truth value wherever the uncertainty leads, and that is to `count` positions.
    pub(super) fn claim_of_all(
        &self,
        uncertainty: &Uncertainty,
        formula: &Formula,
        truth: bool,
        count: &str,
    ) -> String {
        let whose = match (&uncertainty.players[..], uncertainty.is_repeated) {
            ([], _) => String::new(),
            (players, true) => {
                format!(" that are linked to this one by what {} cannot rule out", self.list(players, " or "))
            }
            _ => format!(" that {}", self.cannot_rule_out(uncertainty)),
        };
        format!("{} at all {count} {}s{whose}", self.claim(formula, truth), self.noun())
    }

    fn cannot_rule_out(&self, uncertainty: &Uncertainty) -> String {
        match &uncertainty.players[..] {
            players @ [_, _, ..] if uncertainty.is_pooled => {
                format!("{} together cannot rule out", self.list(players, " and "))
            }
            players => format!("{} cannot rule out", self.list(players, " or ")),
        }
    }

    fn list(&self, players: &[Player], separator: &str) -> String {
        let names = players.iter().take(2 * MOST_CASES).map(|player| self.player(*player));
        names.chain((players.len() > 2 * MOST_CASES).then(|| "...".to_string())).collect::<Vec<_>>().join(separator)
    }

    /// The cursor at the end of a run, which is to be introduced by who cannot rule it out.
    pub(super) fn after_uncertainty(&self, uncertainty: &Uncertainty, cursor: &Cursor, run: ProgramRun) -> Cursor {
        let doubter =
            |label| if let TransitionLabel::Relation(Relation::Alike(player)) = label { Some(player) } else { None };
        let chain: Vec<_> = run.route.labels().into_iter().filter_map(doubter).collect();
        let clause = match chain[..] {
            _ if uncertainty.players.is_empty() => None,
            _ if !uncertainty.is_repeated => Some(format!("which {}", self.cannot_rule_out(uncertainty))),
            [] => return cursor.clone(),
            [only] => Some(format!("which {} cannot rule out", self.player(only))),
            _ => Some(format!("which is linked to this one by what {} cannot rule out", self.list(&chain, ", then "))),
        };
        cursor.jump(run.target, clause)
    }

    /// Recognises `[alike(p)] (given -> <likelier(p)> (given and [likelier(p)] (given -> f)))`.
    fn belief<'f>(&self, formula: &'f Formula) -> Option<BeliefFormula<'f>> {
        let conclusion = |formula: &'f Formula| match self.unwrapped(formula) {
            FormulaKind::Or(parts) => parts.last().unwrap_or(formula),
            _ => formula,
        };
        let FormulaKind::Box(alike, body) = formula.kind() else { return None };
        let &ProgramKind::Relation(Relation::Alike(player)) = alike.kind() else { return None };
        let is_likelier = |program: &Program| matches!(program.kind(), ProgramKind::Relation(Relation::Likelier(_)));
        let FormulaKind::Diamond(upward, best) = self.unwrapped(conclusion(body)) else { return None };
        let (last, given) = match self.unwrapped(best) {
            FormulaKind::And(parts) => parts.split_last()?,
            _ => (best, &[][..]),
        };
        let FormulaKind::Box(above, implication) = self.unwrapped(last) else { return None };
        let given = given.iter().filter(|part| !super::is_constant(part)).collect();
        (is_likelier(upward) && is_likelier(above)).then(|| BeliefFormula {
            player,
            given,
            believed: conclusion(implication),
        })
    }

    /// Those of the positions that the player cannot rule out, and where `given` holds, that they find most plausible.
    /// With a belief to `refute`, just one where that is false.
    fn most_plausible(
        &self,
        player: Player,
        position: &[u64],
        given: &Formula,
        refute: Option<&Formula>,
    ) -> Result<Sample<Vec<u64>>> {
        let checker = self.checker;
        let most = if refute.is_some() { 1 } else { MOST_CASES };
        if let Some(best) = checker.by_frame(|sets| sets.most_plausible(player, position, (given, refute), most))? {
            return Ok(best);
        }
        let mut ranked = Vec::new();
        for position in indistinguishable_from(checker, player, position)? {
            checker.limits().check()?;
            if unless_faulty(checker.truth_at(given, &position))? == Some(true) {
                // Without ranks the game need not be listed, and may be too large for that.
                let ranks = checker.attitudes().ranks(player);
                let rank = ranks.map(|ranks| checker.number(&position).map(|at| ranks[at as usize])).transpose()?;
                ranked.push((rank, position.into_owned()));
            }
        }
        let top = ranked.iter().map(|(rank, _)| *rank).max();
        let mut best: Vec<_> = ranked.into_iter().filter(|(rank, _)| Some(*rank) == top).map(|(_, at)| at).collect();
        if let Some(believed) = refute {
            let refutes = |at: &[u64]| Ok(unless_faulty(checker.truth_at(believed, at))? == Some(false));
            let verdicts = best.iter().map(|at| refutes(at)).collect::<Result<Vec<_>>>()?;
            best = best.into_iter().zip(verdicts).filter(|(_, refutes)| *refutes).map(|(at, _)| at).take(1).collect();
        }

        Ok(Sample { count: best.len().into(), first: best })
    }

    /// Explains a belief by the most plausible positions. Returns whether the formula is a belief.
    pub(super) fn explain_belief(&mut self, formula: &Formula, truth: bool, cursor: &Cursor) -> Result<bool> {
        let Some(BeliefFormula { player, given, believed }) = self.belief(formula) else { return Ok(false) };
        let mut cursor = cursor.clone();
        let condition = Formula::and(given.iter().copied().cloned());
        let refute = (!truth).then_some(believed);
        let Sample { first: mut best, count } = self.most_plausible(player, &cursor.position, &condition, refute)?;
        let name = self.player(player);
        let noun = self.noun();
        let supposing = given.iter().map(|part| self.claim(part, true)).collect::<Vec<_>>().join(" and ");
        let mut opinion = format!("{name} finds most plausible");
        if !supposing.is_empty() {
            opinion += &format!(" if {supposing}");
        }
        if best.is_empty() {
            let line = format!("{name} rules out every {noun} where {supposing}, so the belief holds trivially");
            return if truth { self.say(&mut cursor, line).map(|()| true) } else { Ok(false) };
        }
        if truth && count > MOST_CASES.into() {
            let claim = self.claim(believed, true);
            self.say(&mut cursor, format!("{claim} at all {count} {noun}s that {opinion}, such as:"))?;
            cursor.indent += 1;
            best.truncate(MOST_CASES / 2);
        }
        for position in best {
            self.explain(believed, truth, cursor.jump(position, Some(format!("which {opinion}"))))?;
        }
        Ok(true)
    }

    fn is_built_in_call(&self, formula: &Formula) -> bool {
        match self.unwrapped(formula) {
            FormulaKind::Not(inner) => self.is_built_in_call(inner),
            kind => matches!(kind, FormulaKind::Question(_)),
        }
    }

    /// The calls of built-ins, such as `not dominated`, that a library formula makes outside any modality.
    fn built_in_calls<'f>(&self, formula: &'f Formula, calls: &mut Vec<(String, &'f Formula)>) {
        match formula.kind() {
            FormulaKind::Written(source, _) if self.is_users(source) => {}
            FormulaKind::Written(source, inner) if self.is_built_in_call(inner) => {
                calls.extend(self.quoted(source).map(|text| (text, formula)));
            }
            FormulaKind::Written(_, inner) | FormulaKind::FixedPoint(_, _, inner) => self.built_in_calls(inner, calls),
            FormulaKind::And(parts) | FormulaKind::Or(parts) => {
                parts.iter().for_each(|part| self.built_in_calls(part, calls));
            }
            _ => {}
        }
    }

    /// Explains a fixed point such as `rational_play`, whose proof walks through `positions`, by the built-in that it
    /// calls at each. Returns whether that was possible.
    pub(super) fn explain_by_built_in(
        &mut self,
        formula: &Formula,
        truth: bool,
        positions: &[&[u64]],
        cursor: &mut Cursor,
    ) -> Result<bool> {
        let mut calls = Vec::new();
        self.built_in_calls(formula, &mut calls);
        let ([(text, call)], [passed @ .., last]) = (&calls[..], positions) else { return Ok(false) };
        for position in if truth { positions } else { std::slice::from_ref(last) } {
            if unless_faulty(self.checker.truth_at(call, position))? != Some(truth) {
                return Ok(false);
            }
        }
        let line = match passed.len() {
            0 => format!("{text} is {truth}"),
            others if truth => {
                let last = locate(self.checker, last)?;
                format!("{text} is true here and at {others} more {}, as far as {last}", plural(others, self.noun()))
            }
            _ => format!("{text} is false at {}", locate(self.checker, last)?),
        };
        self.say(cursor, line).map(|()| true)
    }
}
