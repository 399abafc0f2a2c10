//! Describes positions and steps in text, in full for the page and in short for a node.

use ludex_check::Source;
use ludex_game::formula::Oracle;
use ludex_game::{Game, Information, Rational, Result, Turn};
use ludex_ir::Rules;
use ludex_pictures::{self as pictures, Board, BoardCell, Drawing, Panel, ShownMove, ShownPosition, ShownStep};
use rustc_hash::{FxHashMap, FxHashSet};

use super::excerpt::ExcerptPosition;
use super::{DrawingBuilder, UpdateStage, View};
use crate::picture::{self, Grid};

/// The most variables that a node lists.
const MOST_LINES: usize = 8;

/// A name without the backquotes that source would need around it.
pub fn plain(name: &str) -> String {
    let inner = name.strip_prefix('`').and_then(|rest| rest.strip_suffix('`'));
    inner
        .filter(|inner| !inner.replace("``", "").contains('`'))
        .map_or_else(|| name.to_owned(), |inner| inner.replace("``", "`"))
}

pub fn turn(turn: Turn) -> pictures::ToMove {
    match turn {
        Turn::End => pictures::ToMove::End,
        Turn::Chance => pictures::ToMove::Chance,
        turn => pictures::ToMove::Players(turn.players().iter().collect()),
    }
}

impl DrawingBuilder<'_> {
    /// The rules whose variables tell one position from another. The worlds of a constructed model have names instead.
    pub(super) fn rules(&self) -> Option<&Rules> {
        let is_constructed = self.stage.checker.is_model() && !matches!(self.stage.instance.source, Source::Model(_));
        self.stage.instance.rules().filter(|_| !is_constructed).map(|rules| &**rules)
    }

    pub(super) fn position(&self, at: &UpdateStage, explored: &ExcerptPosition) -> Result<ShownPosition> {
        self.session.limits.check()?;
        let checker = &at.checker;
        let game = &*at.checker.game();
        let state = &explored.state[..];
        let turn = if checker.is_model() { pictures::ToMove::World } else { turn(explored.turn) };
        let depth = explored.depth;
        let cut = explored.is_cut;
        let steps = steps(game, explored, turn == pictures::ToMove::Chance)?;
        let mut position = ShownPosition { turn, depth, current: depth == 0, cut, steps, ..ShownPosition::default() };
        for variable in self.rules().iter().flat_map(|rules| picture::variables(rules, state)) {
            match &variable.grid {
                Some(grid) => position.boards.push(board(plain(&variable.name), grid, &game.info().players)),
                None => position.facts.push((plain(&variable.name), plain(&variable.value))),
            }
        }
        if self.rules().is_none() {
            position.facts = self.facts_without_rules(at, state)?;
        }
        let is_paid = position.turn == pictures::ToMove::End && checker.vocabulary().preferences.is_empty();
        if is_paid {
            let mut payoffs = vec![Rational::ZERO; game.info().players.len()];
            game.payoffs(state, &mut payoffs)?;
            position.payoffs = payoffs.iter().map(Rational::to_string).collect();
        }
        for (mark, formula) in self.marks.iter().enumerate() {
            position.marks.extend(checker.holds(formula, state)?.then_some(mark));
        }
        Ok(position)
    }

    /// Says how play came to the current positions: in the key if there is one, and otherwise in each node.
    pub(super) fn name_roots(&self, panel: &mut Panel, drawing: &mut Drawing) {
        for (current, position) in self.stage.current.iter().zip(&mut panel.positions) {
            position.after = Some(crate::abbreviate(&current.trail.steps(), "; ")).filter(|play| !play.is_empty());
            let lines = if self.stage.current.len() == 1 { &mut drawing.notes } else { &mut position.summary };
            lines.extend(position.after.iter().map(|play| format!("after {play}")));
        }
    }

    /// A constructed world's name, a constructed game's caption, or the propositions of a `tree`.
    pub(super) fn facts_without_rules(&self, at: &UpdateStage, state: &[u64]) -> Result<Vec<(String, String)>> {
        if let Some(naming) = at.checker.naming() {
            let name = naming(state).replace("the world where ", "").replace('`', "");
            let profile = name.strip_prefix("the profile (").and_then(|rest| rest.strip_suffix(')'));
            return Ok(vec![("world".to_owned(), profile.unwrap_or(name.trim_start_matches("the ")).to_owned())]);
        }
        if self.stage.bare.annotations().is_some() {
            return Ok(self
                .session
                .caption(self.stage, state)?
                .into_iter()
                .map(|line| (line.name, line.value))
                .collect());
        }
        let truth = |(name, formula): &(String, _)| Ok((plain(name), at.checker.holds(formula, state)?.to_string()));
        at.checker.vocabulary().propositions.iter().map(truth).collect()
    }

    /// Gives each node the facts that differ between nodes. A tree's branches already say where a node is, so there
    /// only a lone variable is worth the room.
    pub(super) fn summarise(&self, drawing: &mut Drawing, view: View) {
        let positions = || drawing.panels.iter().flat_map(|panel| &panel.positions);
        let mut seen = FxHashMap::<&str, (FxHashSet<&str>, usize)>::default();
        for (name, value) in positions().flat_map(|position| &position.facts) {
            let (values, count) = seen.entry(name).or_default();
            values.insert(value);
            *count += 1;
        }
        let count = positions().count();
        let is_model = self.stage.checker.is_model();
        let differs =
            |(_, (values, times)): &(&str, (FxHashSet<_>, usize))| values.len() > 1 || *times < count || count == 1;
        let shown: Vec<_> = seen.into_iter().filter(differs).map(|(name, _)| name.to_owned()).collect();
        let has_caption = self.stage.bare.annotations().is_some();
        let are_propositions = self.rules().is_none() && !is_model && !has_caption;
        let is_lone = shown.len() == 1 && !are_propositions;
        let is_perfect = self.stage.bare.info().information == Information::Perfect;
        let lacks_payoffs = !self.stage.checker.vocabulary().preferences.is_empty();
        let is_wanted = view != View::Tree || are_propositions || has_caption || is_lone && is_perfect;
        let mut is_nameless = false;
        for position in drawing.panels.iter_mut().flat_map(|panel| &mut panel.positions) {
            if position.title.is_some() || !(is_wanted || lacks_payoffs && position.turn == pictures::ToMove::End) {
                continue;
            }
            let mut lines = Vec::new();
            let mut truths = Vec::new();
            for (name, value) in position.facts.iter().filter(|(name, _)| shown.contains(name)) {
                match value.as_str() {
                    "true" if !has_caption => truths.push(name.clone()),
                    "false" if are_propositions => {}
                    "false" if !has_caption => truths.push(format!("¬{name}")),
                    _ if has_caption && name == "formula" => lines.push(value.clone()),
                    _ if has_caption => lines.push(format!("{name}: {}", value.replace("the world where ", ""))),
                    _ if is_lone => {
                        is_nameless = self.rules().is_some();
                        lines.push(with_bits(value));
                    }
                    _ => lines.push(format!("{name} = {}", with_bits(value))),
                }
            }
            lines.extend((!truths.is_empty()).then(|| truths.join(", ")));
            if lines.len() > MOST_LINES {
                lines.splice(MOST_LINES - 1.., ["…".to_owned()]);
            }
            position.summary.splice(..0, lines);
        }
        let noun = if is_model { "world" } else { "node" };
        drawing.notes.extend((is_nameless && view != View::Matrix).then(|| format!("each {noun} shows {}", shown[0])));
    }
}

/// A list of truth values as ones and noughts.
fn with_bits(value: &str) -> String {
    let items = value.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or_default().split(", ");
    let bits: Option<Vec<_>> = items.map(|item| item.parse().ok().map(|truth| if truth { "1" } else { "0" })).collect();
    bits.map_or_else(|| value.to_owned(), |bits| bits.join(" "))
}

fn steps(game: &dyn Game, explored: &ExcerptPosition, is_chance: bool) -> Result<Vec<ShownStep>> {
    let weights = explored.steps.iter().filter(|_| is_chance).map(|(step, _)| game.weight(&explored.state, step[0]));
    let weights = weights.collect::<Result<Vec<_>>>()?;
    let total = weights.iter().fold(Rational::ZERO, |total, weight| total + weight);
    let step = |(number, (step, to)): (usize, &(Vec<_>, usize))| {
        let odds = weights.get(number).filter(|_| !total.is_zero()).map(|weight| (weight / &total).to_string());
        let choice = |made: &_| ShownMove { name: plain(&game.write_move(*made)), odds: odds.clone(), bold: false };
        ShownStep { to: *to, moves: step.iter().map(choice).collect() }
    };
    Ok(explored.steps.iter().enumerate().map(step).collect())
}

/// The second index runs upwards, as in the REPL.
fn board(name: String, grid: &Grid, players: &[String]) -> Board {
    let cell = |column, row| match grid.cell(column, row) {
        "none" | "false" => BoardCell::Filled(false),
        "true" => BoardCell::Filled(true),
        value => match players.iter().position(|player| plain(player) == plain(value)) {
            Some(player) => BoardCell::Piece(player),
            None => BoardCell::Text(plain(value)),
        },
    };
    let cells = (0..grid.rows.len()).rev().flat_map(|row| (0..grid.columns.len()).map(move |column| cell(column, row)));
    Board {
        name,
        columns: grid.columns.clone(),
        rows: grid.rows.iter().rev().cloned().collect(),
        cells: cells.collect(),
    }
}
