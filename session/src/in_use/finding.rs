//! Lists the positions where a formula holds, and goes to one of them.

use std::sync::Arc;

use ludex_diagnostic::Diagnostic;
use ludex_game::Game;
use ludex_game::formula::{Formula, Program, ProgramKind, Relation};
use ludex_logic::PositionSet;

use super::history::{History, abbreviate};
use super::{CurrentPosition, GameInUse};
use crate::datum::clip;
use crate::{Outcome, Session};

const MOST_LISTED: usize = 20;

/// What `:find` last showed.
pub(crate) struct Listing {
    formula: String,
    game: Arc<dyn Game>,
    found: Vec<CurrentPosition>,
}

impl GameInUse {
    pub(crate) fn at(&self, position: CurrentPosition) -> GameInUse {
        GameInUse { current: Arc::new([position]), set: None, ..self.clone() }
    }

    /// Whether each position has a play from the start, so that a search can stop without listing them all.
    fn is_found_by_play(&self) -> bool {
        !self.checker.is_model() && !self.checker.has_new_rules()
    }

    fn noun(&self) -> &'static str {
        if self.checker.is_model() { "world" } else { "position" }
    }

    /// The first few positions of the whole game that satisfy a formula. The nearest to the start come first.
    fn satisfying(&self, formula: &Formula, most: usize) -> Outcome<Vec<CurrentPosition>> {
        let start =
            CurrentPosition { position: self.game().start().to_vec(), history: History::default(), naming: None };
        let (from, way) = match self.is_found_by_play() {
            true => (&start, Program::any().star()),
            false => (&self.current[0], ProgramKind::Relation(Relation::Anywhere).into()),
        };
        let program = Program::sequence([way, Program::test(formula.clone())]);
        let starts = std::slice::from_ref(&from.position);
        let reached = |position, history| CurrentPosition { position, history, naming: from.naming.clone() };
        let search = || {
            if !self.is_found_by_play()
                && let Some(set) = PositionSet::reached(&self.checker, &program, starts)?
            {
                let history = from.history.then_written("anywhere".into());
                return Ok(set
                    .first_few(most)?
                    .into_iter()
                    .map(|position| reached(position, history.clone()))
                    .collect());
            }
            let arrivals = ludex_logic::nearest_arrivals(&self.checker, &program, starts, most)?.into_iter();
            Ok(arrivals.map(|it| reached(it.position, from.history.then(it.route, self.game()))).collect())
        };
        search().map_err(|error| self.explain(error, from))
    }

    /// A world by its name, or a position by a play to it and its state.
    fn describe_found(&self, found: &CurrentPosition) -> Outcome<String> {
        let name = match &found.history.steps()[..] {
            _ if !self.is_found_by_play() => self.checker.name_position(&found.position)?,
            [] => "the start".to_owned(),
            steps => abbreviate(steps, "; "),
        };
        let describe = self.checker.vocabulary().describe.as_ref().filter(|_| !self.checker.is_model());
        let variables = describe.iter().flat_map(|describe| describe.variables(&found.position));
        let state: Vec<_> = variables.map(|(name, value)| format!("{name} = {value}")).collect();
        let state = Some(state.join(", ")).filter(|state| !state.is_empty() && state.len() <= 60);
        let name = name.trim_start_matches("the world where ").trim_start_matches("the position ");
        Ok(state.map_or(name.to_owned(), |state| format!("{name}   ({state})")))
    }
}

impl Session {
    /// A numbered list of the first few positions where a formula holds.
    pub fn find(&mut self, text: &str) -> Outcome<Vec<String>> {
        let (_, formula) = self.formula("<formula>", text)?;
        let in_use = self.in_use()?;
        let found = in_use.satisfying(&formula, MOST_LISTED + 1)?;
        self.pass_on_warnings();
        let noun = in_use.noun();
        let mut lines = vec![match found.len() {
            0 => format!("It holds at no {noun}."),
            1 => format!("It holds at 1 {noun}:"),
            count if count <= MOST_LISTED => format!("It holds at {count} {noun}s:"),
            _ => format!("It holds at more than {MOST_LISTED} {noun}s, which `positions(...)` counts. The first are:"),
        }];
        for (number, position) in (1..=MOST_LISTED).zip(&found) {
            lines.push(format!("{number:3}  {}", in_use.describe_found(position)?));
        }
        self.journal.listed = Some(Listing { formula: text.to_owned(), game: in_use.game(), found });
        Ok(lines)
    }

    /// Goes to the position with this number in the last list, or to the first where this formula holds.
    pub fn go_to_found(&mut self, target: &str) -> Outcome<()> {
        if !target.bytes().all(|byte| byte.is_ascii_digit()) {
            return self.visit(target, 1, None);
        }
        let (game, number) = (self.in_use()?.game(), target.parse().unwrap_or(usize::MAX));
        let Some(listing) = self.journal.listed.as_ref().filter(|listing| Arc::ptr_eq(&listing.game, &game)) else {
            let error = Diagnostic::error("no positions of this game have been listed");
            return Err(error.note("`:find FORMULA` lists and numbers them").into());
        };
        let shown = number.checked_sub(1).and_then(|index| listing.found.get(index)).cloned();
        self.visit(&listing.formula.clone(), number, shown)
    }

    /// The position with this number, from 1, among those where a formula holds.
    pub(crate) fn nth_found(&mut self, text: &str, number: usize) -> Outcome<CurrentPosition> {
        let (_, formula) = self.formula("<formula>", text)?;
        let in_use = self.in_use()?;
        let mut found = in_use.satisfying(&formula, number)?;
        let (count, noun, text) = (found.len(), in_use.noun(), clip(text.to_owned()));
        let message = match found.pop() {
            Some(last) if count == number => return Ok(last),
            _ if number == 0 => format!("the {noun}s are numbered from 1"),
            None => format!("`{text}` holds at no {noun}"),
            Some(_) => format!("the last {noun} where `{text}` holds is number {count}"),
        };
        Err(Diagnostic::error(message).into())
    }
}
