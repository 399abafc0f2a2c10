//! Says why a formula is true or false, by walking down it to the parts and the plays that decide.

mod cursor;
mod lassos;
mod library;
mod plays;

use ludex_diagnostic::Span;
use ludex_game::formula::{Formula, FormulaKind, Program, ProgramKind, Strategy, WrittenAt};
use ludex_game::{Player, Result};

use crate::ModelChecker;
use crate::checker::unless_faulty;
use crate::endless::forcing_parts;
use crate::memory::{lifted_formula, starts_memories};
use crate::models::knowledge::{position_with_other_value, uniformity_violation};
use crate::programs::runs::{ProgramRun, RunSearch};
use crate::symbolic::Sample;
use crate::updates::running::destinations;
use cursor::{Cursor, describe_turn, locate, shorten};
use library::Uncertainty;

/// How many of the operands or positions that all matter are gone into.
const MOST_CASES: usize = 6;
const MOST_LINES: usize = 40;
/// How many positions are explored for a shortest play, and for a count.
const MOST_FOR_PLAY: usize = 1 << 23;
const MOST_FOR_COUNT: usize = 1 << 16;

/// The source text of a part of a formula.
pub struct Quotation {
    pub text: String,
    /// Whether it comes from the library, whose definitions the reader has not written and may not know.
    pub is_library: bool,
}

/// Lines that say why the formula is true or false at the position, indented as they depend on each other. Plays
/// in them start from that position. `quote` gives the text of a span.
pub fn explain(
    checker: &ModelChecker,
    formula: &Formula,
    position: &[u64],
    quote: &dyn Fn(Span) -> Option<Quotation>,
) -> Result<Vec<String>> {
    let mut explainer = Explainer { checker, quote, lines: Vec::new(), last_quoted: None };
    if let FormulaKind::Written(source, _) = formula.kind() {
        explainer.last_quoted = Some(source.span);
    }
    explainer.explain(formula, checker.truth_at(formula, position)?, Cursor::at(position))?;
    if explainer.lines.len() > MOST_LINES {
        explainer.lines.truncate(MOST_LINES);
        explainer.lines.push("...".to_string());
    }
    Ok(explainer.lines)
}

pub(super) struct Explainer<'a> {
    checker: &'a ModelChecker,
    quote: &'a dyn Fn(Span) -> Option<Quotation>,
    lines: Vec<String>,
    /// The text that was quoted last.
    last_quoted: Option<Span>,
}

impl Explainer<'_> {
    fn explain(&mut self, formula: &Formula, truth: bool, mut cursor: Cursor) -> Result<()> {
        use FormulaKind as Kind;
        if self.lines.len() > MOST_LINES {
            return Ok(());
        }
        if cursor.in_library && self.explain_belief(formula, truth, &cursor)? {
            return Ok(());
        }
        match formula.kind() {
            _ if starts_memories(formula) => self.with_memories(formula, truth, cursor),
            _ if forcing_parts(formula).is_some() => self.forcing(formula, truth, cursor),
            Kind::Written(source, inner) => {
                cursor.in_library = (self.quote)(source.span).is_some_and(|quotation| quotation.is_library);
                // Of the library's text, only a call of a built-in such as `dominated` means anything to the reader.
                let is_shown = !cursor.in_library || matches!(inner.kind(), Kind::Question(_));
                if is_shown && let Some(text) = self.name(source, &cursor) {
                    self.say(&mut cursor, format!("{text} is {truth}"))?;
                    cursor.indent += 1;
                }
                self.explain(inner, truth, cursor)
            }
            Kind::Not(inner) => self.explain(inner, !truth, cursor),
            Kind::And(parts) => self.junction(parts, !truth, truth, cursor),
            Kind::Or(parts) => self.junction(parts, truth, truth, cursor),
            Kind::Diamond(program, after) | Kind::Box(program, after)
                if cursor.in_library && Uncertainty::of(program).is_some() && is_constant(after) =>
            {
                self.say(&mut cursor, "this does not depend on the state".to_string())
            }
            Kind::Diamond(program, after) | Kind::Box(program, after) if !program.has_dual() && !program.updates() => {
                match matches!(formula.kind(), Kind::Diamond(..)) == truth {
                    true => self.one_run(formula, program, after, truth, cursor),
                    false => self.all_runs(program, after, truth, cursor),
                }
            }
            Kind::Diamond(program, after) | Kind::Box(program, after) if !program.has_dual() => {
                self.updated(program, after, truth, cursor)
            }
            Kind::Ensures(strategy, goal) if !truth => self.strategy_failure(formula, strategy, goal, true, cursor),
            Kind::Keeps(strategy, goal) if !truth => self.strategy_failure(formula, strategy, goal, false, cursor),
            Kind::Diamond(..) | Kind::Box(..) | Kind::CanStep(..) | Kind::FixedPoint(..) => {
                self.plays(formula, truth, cursor)
            }
            Kind::Ensures(..) | Kind::Keeps(..) => self.plays(formula, truth, cursor),
            _ => self.atom(formula, truth, cursor),
        }
    }

    /// Goes on in a model that the program's updates lead to, and where the formula has this truth value.
    fn updated(&mut self, program: &Program, after: &Formula, truth: bool, mut cursor: Cursor) -> Result<()> {
        for (checker, position) in destinations(self.checker, program, &cursor.position)? {
            if unless_faulty(checker.truth_at(after, &position))? == Some(truth) {
                self.say(&mut cursor, "after the update:".to_string())?;
                let mut inner =
                    Explainer { checker: &checker, quote: self.quote, lines: Vec::new(), last_quoted: None };
                inner.explain(after, truth, Cursor::at(&position))?;
                self.lines.extend(inner.lines.iter().map(|line| "  ".repeat(cursor.indent + 1) + line));
                return Ok(());
            }
        }
        self.say(&mut cursor, "the update cannot be made here".to_string())
    }

    /// Goes on in the game whose positions also hold the memories of the formula's automata.
    fn with_memories(&mut self, formula: &Formula, truth: bool, mut cursor: Cursor) -> Result<()> {
        let (memories, lifted) = &*lifted_formula(self.checker, formula);
        let mut inner = Explainer { checker: &memories.checker, lines: std::mem::take(&mut self.lines), ..*self };
        cursor.position = memories.fresh(&cursor.position);
        inner.explain(lifted, truth, cursor).map_err(|error| memories.forget(error))?;
        self.lines = inner.lines;
        Ok(())
    }

    /// What to call a formula, unless the line before has just named it.
    fn name(&mut self, source: &WrittenAt, cursor: &Cursor) -> Option<String> {
        let name = self.quoted(source)?;
        let is_repeated = self.last_quoted.replace(source.span) == Some(source.span);
        (!is_repeated || !source.bindings.is_empty() || !cursor.is_introduced()).then_some(name)
    }

    /// The text of a formula, after the values of the names that are bound just outside it.
    fn quoted(&self, source: &WrittenAt) -> Option<String> {
        let text = shorten(&(self.quote)(source.span)?.text, 100);
        Some(if source.bindings.is_empty() {
            format!("`{text}`")
        } else {
            format!("for {}, `{text}`", source.bindings)
        })
    }

    fn say(&mut self, cursor: &mut Cursor, line: String) -> Result<()> {
        let whence = cursor.introduction(self.checker)?.map_or_else(String::new, |whence| whence + ", ");
        self.lines.push(format!("{}{whence}{line}", "  ".repeat(cursor.indent)));
        Ok(())
    }

    /// One operand is enough if it is `decisive`, and otherwise they all matter.
    fn junction(&mut self, parts: &[Formula], decisive: bool, truth: bool, mut cursor: Cursor) -> Result<()> {
        if decisive {
            for part in parts {
                if unless_faulty(self.checker.truth_at(part, &cursor.position))? == Some(truth) {
                    return self.explain(part, truth, cursor);
                }
            }
            return Ok(());
        }
        let parts: Vec<_> = parts.iter().filter(|part| !is_constant(part)).collect();
        for part in parts.iter().take(MOST_CASES) {
            self.explain(part, truth, cursor.clone())?;
        }
        match parts.len().saturating_sub(MOST_CASES) {
            0 => Ok(()),
            more => self.say(&mut cursor, format!("and likewise in {more} more {}", plural(more, "case"))),
        }
    }

    fn one_run(
        &mut self,
        whole: &Formula,
        program: &Program,
        after: &Formula,
        truth: bool,
        cursor: Cursor,
    ) -> Result<()> {
        match self.nearest(program, after, truth, &cursor)? {
            Some(run) => self.explain(after, truth, self.after(program, &cursor, run)),
            None => self.plays(whole, truth, cursor),
        }
    }

    /// The cursor at the end of one of the program's runs.
    fn after(&self, program: &Program, cursor: &Cursor, run: ProgramRun) -> Cursor {
        match Uncertainty::of(program).filter(|_| cursor.in_library) {
            Some(uncertainty) => self.after_uncertainty(&uncertainty, cursor, run),
            None => cursor.after(run),
        }
    }

    /// A shortest run to where the formula has this truth value, if there is one within reach.
    fn nearest(
        &self,
        program: &Program,
        formula: &Formula,
        truth: bool,
        cursor: &Cursor,
    ) -> Result<Option<ProgramRun>> {
        if let Some(run) = self.checker.by_frame(|sets| sets.nearest(program, &cursor.position, formula, truth))? {
            return Ok(run);
        }
        let mut runner = RunSearch::new(self.checker, program, [&cursor.position[..]], MOST_FOR_PLAY)?;
        while let Some(run) = runner.next_run()?.filter(|run| run.fault.is_none()) {
            if unless_faulty(self.checker.truth_at(formula, &run.target))? == Some(truth) {
                return Ok(Some(run));
            }
        }
        Ok(None)
    }

    /// The first few runs of a program with their number, and whether there may be more.
    fn runs(&self, program: &Program, from: &[u64]) -> Result<(Sample<ProgramRun>, bool)> {
        if let Some(runs) = self.checker.by_frame(|sets| sets.runs(program, from, MOST_CASES))? {
            return Ok((runs, false));
        }
        let mut runner = RunSearch::new(self.checker, program, [from], MOST_FOR_COUNT)?;
        let (mut first, mut count) = (Vec::new(), 0);
        while let Some(run) = runner.next_run()? {
            count += 1;
            first.extend((count <= MOST_CASES && run.fault.is_none()).then_some(run));
        }
        Ok((Sample { first, count: count.into() }, runner.gave_up()))
    }

    fn all_runs(&mut self, program: &Program, after: &Formula, truth: bool, mut cursor: Cursor) -> Result<()> {
        let (Sample { first: mut shown, count }, gave_up) = self.runs(program, &cursor.position)?;
        if count.is_zero() && !gave_up {
            return self.say(&mut cursor, "the program leads nowhere".to_string());
        }
        if count > MOST_CASES.into() || gave_up {
            let count = if gave_up { format!("{count} or more") } else { count.to_string() };
            let line = match Uncertainty::of(program).filter(|_| cursor.in_library) {
                Some(uncertainty) => self.claim_of_all(&uncertainty, after, truth, &count),
                None => format!("what follows the program is {truth} at all {count} positions that it leads to"),
            };
            self.say(&mut cursor, line + if shown.is_empty() { "" } else { ", such as:" })?;
            cursor.indent += 1;
            shown.truncate(MOST_CASES / 2);
        }
        for run in shown {
            // Several runs may come to one reason, which is then given once.
            let said = self.lines.len();
            self.explain(after, truth, self.after(program, &cursor, run))?;
            let (old, new) = self.lines.split_at(said);
            if !new.is_empty() && old.windows(new.len()).any(|earlier| earlier == new) {
                self.lines.truncate(said);
            }
        }
        Ok(())
    }

    /// Why a strategy does not ensure a goal at the end, or keep it all the way.
    fn strategy_failure(
        &mut self,
        whole: &Formula,
        strategy: &Strategy,
        goal: &Formula,
        at_end: bool,
        cursor: Cursor,
    ) -> Result<()> {
        let due = Formula::from(FormulaKind::Turn(strategy.player));
        let follow = ProgramKind::Follow(strategy.clone());
        let idle = Formula::and([due.clone(), Formula::boxed(follow.clone().into(), Formula::constant(false))]);
        let missed = Formula::and(at_end.then(|| FormulaKind::End.into()).into_iter().chain([!goal.clone()]));
        let plays = Program::if_then_else(due, follow.into(), Program::any()).star();
        let Some(run) = self.nearest(&plays, &Formula::or([missed.clone(), idle]), true, &cursor)? else {
            return self.plays(whole, false, cursor);
        };
        let mut cursor = cursor.after(run);
        if unless_faulty(self.checker.truth_at(&missed, &cursor.position))? != Some(true) {
            let line = format!("`{}` offers {} no move", strategy.name, self.player(strategy.player));
            return self.say(&mut cursor, line).and_then(|()| self.state(cursor));
        }
        if at_end {
            self.say(&mut cursor, format!("which follows `{}`, the game has ended", strategy.name))?;
        }
        self.explain(goal, false, cursor)
    }

    fn atom(&mut self, atom: &Formula, truth: bool, mut cursor: Cursor) -> Result<()> {
        let checker = self.checker;
        let game = self.checker.rules();
        let line = match atom.kind() {
            // A world's name has its variables.
            FormulaKind::Proposition(_) if checker.is_model() => {
                (!cursor.is_introduced()).then(|| format!("the condition is {truth}"))
            }
            FormulaKind::Proposition(_) => return self.state(cursor),
            FormulaKind::End | FormulaKind::Turn(_) | FormulaKind::Win(_) if !cursor.is_introduced() => {
                Some(describe_turn(game, &cursor.position)?)
            }
            FormulaKind::Uniform(strategy) => uniformity_violation(checker, strategy)?.map(|confusion| {
                let (first, second) = confusion.write(game, game.start());
                let player = self.player(strategy.player);
                format!("{player} confuses `{first}` with `{second}`, but `{}` treats them differently", strategy.name)
            }),
            FormulaKind::KnowsValue(player, value) => {
                match position_with_other_value(checker, *player, &**value, &cursor.position)? {
                    Some(other) => {
                        let player = self.player(*player);
                        let other = locate(checker, &other)?;
                        Some(format!("{player} cannot rule out {other}, where the value differs"))
                    }
                    None => None,
                }
            }
            _ => None,
        };
        match line {
            Some(line) => self.say(&mut cursor, line),
            None if cursor.is_introduced() => Ok(()),
            None => self.say(&mut cursor, "the matter is settled".to_string()),
        }
    }

    /// Shows the variables at a position, unless they have been shown just now.
    fn state(&mut self, mut cursor: Cursor) -> Result<()> {
        let describe = self.checker.vocabulary().describe.as_ref();
        let variables = describe.map_or_else(Vec::new, |describe| describe.variables(&cursor.position));
        let variables: Vec<_> = variables.iter().map(|(name, value)| format!("{name} = {value}")).collect();
        let line = format!("the state is {}", shorten(&variables.join(", "), 200));
        match variables.is_empty() || self.lines.iter().rev().take(3).any(|said| said.ends_with(&line)) {
            true if cursor.is_introduced() => Ok(()),
            true => self.say(&mut cursor, "the matter is settled".to_string()),
            false => self.say(&mut cursor, line),
        }
    }

    fn player(&self, player: Player) -> String {
        self.checker.rules().info().players[player].clone()
    }
}

fn is_constant(formula: &Formula) -> bool {
    match formula.kind() {
        FormulaKind::Written(_, inner) | FormulaKind::Not(inner) => is_constant(inner),
        FormulaKind::And(parts) | FormulaKind::Or(parts) if !parts.is_empty() => parts.iter().all(is_constant),
        kind => matches!(kind, FormulaKind::Constant(_)),
    }
}

pub(super) fn plural(count: usize, noun: &str) -> String {
    if count == 1 { noun.to_string() } else { format!("{noun}s") }
}
