//! Describes positions and steps in text, in full for the page and in short for a node.

use ludex_check::GameSource;
use ludex_game::formula::Oracle;
use ludex_game::{Game, Information, Ledger, Rational, Result, Scoring, Turn, probabilities};
use ludex_ir::{Rules, Turns, Type, Value, VariableId};
use ludex_pictures::{self as pictures, BoardCell, Drawing, Panel, ShownBoard, ShownPosition, ShownStep};
use rustc_hash::{FxHashMap, FxHashSet};

use super::excerpt::ExcerptPosition;
use super::{DrawingBuilder, UpdateStage, View};
use crate::in_use::summary::Grid;

/// The most variables that a node lists.
const MOST_LINES: usize = 8;

/// A name without the backquotes that source would need around it.
pub fn plain(name: &str) -> String {
    let inner = name.strip_prefix('`').and_then(|rest| rest.strip_suffix('`'));
    inner
        .filter(|inner| !inner.replace("``", "").contains('`'))
        .map_or_else(|| name.to_owned(), |inner| inner.replace("``", "`"))
}

fn turn(turn: Turn) -> pictures::ToMove {
    match turn {
        Turn::End => pictures::ToMove::End,
        Turn::Chance => pictures::ToMove::Chance,
        turn => pictures::ToMove::Players(turn.players().iter().collect()),
    }
}

/// Who wins, in a game whose winners are paid 1.
pub fn verdict(game: &dyn Game, payoffs: &[Rational]) -> String {
    let winners = game.info().players.iter().zip(payoffs).filter(|(_, payoff)| **payoff == Rational::ONE);
    match &winners.map(|(name, _)| plain(name)).collect::<Vec<_>>()[..] {
        [] => "nobody wins".to_owned(),
        [winner] => format!("{winner} wins"),
        winners => format!("{} win", winners.join(" and ")),
    }
}

impl DrawingBuilder<'_> {
    /// The rules whose variables tell one position from another. The worlds of a constructed model have names instead.
    pub(super) fn rules(&self) -> Option<&Rules> {
        let is_constructed =
            self.in_use.checker.is_model() && !matches!(self.in_use.instance.source, GameSource::Model(_));
        self.in_use.instance.rules().filter(|_| !is_constructed).map(|rules| &**rules)
    }

    pub(super) fn position(&self, at: &UpdateStage, explored: &ExcerptPosition) -> Result<ShownPosition> {
        self.in_use.context.limits.check()?;
        let checker = &at.checker;
        let game = &*at.checker.game();
        let state = &explored.state[..];
        let turn = if checker.is_model() { pictures::ToMove::World } else { turn(explored.turn) };
        let mut position = ShownPosition {
            turn,
            depth: explored.depth,
            current: explored.depth == 0,
            cut: explored.is_cut,
            steps: self.steps(at, explored)?,
            ..ShownPosition::default()
        };
        for (name, value, ty) in self.variables(state) {
            match Grid::of(&value, ty) {
                Some(grid) => position.boards.push(self.board(name, &grid, at, state)?),
                None => position.facts.push((name.to_owned(), self.show_value(name, &value, ty, at, state)?)),
            }
        }
        if self.rules().is_none() {
            position.facts = self.facts_without_rules(at, state)?;
        }
        let is_paid = position.turn == pictures::ToMove::End && checker.vocabulary().preferences.is_empty();
        if is_paid {
            let payoffs = Ledger::of(game)?.final_payoffs(state)?;
            position.payoffs = payoffs.iter().map(Rational::to_string).collect();
            if game.info().scoring == Scoring::Winners {
                position.verdict = Some(verdict(game, &payoffs));
                position.summary.extend(position.verdict.clone().filter(|_| payoffs.contains(&Rational::ONE)));
            }
        }
        for (mark, formula) in self.marks.iter().enumerate() {
            position.marks.extend(checker.holds(formula, state)?.then_some(mark));
        }
        Ok(position)
    }

    /// The name, value and type of each variable that the game declares.
    pub(super) fn variables(&self, state: &[u64]) -> Vec<(&str, Value, &Type)> {
        let Some(rules) = self.rules() else { return Vec::new() };
        let is_declared = |number: &usize| !matches!(rules.turns, Turns::Rotating(mover) if mover.0 == *number);
        let read = |number: usize| {
            (&*rules.variables[number].name, rules.read(VariableId(number), state), &rules.variables[number].ty)
        };
        (0..rules.variables.len()).filter(is_declared).map(read).collect()
    }

    fn steps(&self, at: &UpdateStage, explored: &ExcerptPosition) -> Result<Vec<ShownStep>> {
        let (mut steps, ledger) = (Vec::new(), Ledger::of(at.checker.rules())?);
        for (moves, to) in &explored.steps {
            let earned = ledger.earned(&explored.state, moves)?;
            let mut moves =
                moves.iter().map(|made| self.show_move(at, &explored.state, *made)).collect::<Result<Vec<_>>>()?;
            if let Some(last) = moves.last_mut().filter(|_| earned.iter().any(|amount| !amount.is_zero())) {
                let signed = |amount: &Rational| {
                    if *amount > Rational::ZERO { format!("+{amount}") } else { amount.to_string() }
                };
                last.source.get_or_insert_with(|| last.name.clone());
                last.name += &format!(" [{}]", Vec::from_iter(earned.iter().map(signed)).join(", "));
            }
            steps.push(ShownStep { to: *to, moves });
        }
        if explored.turn == Turn::Chance {
            let moves: Vec<_> = explored.steps.iter().map(|(moves, _)| moves[0]).collect();
            for (step, odds) in steps.iter_mut().zip(probabilities(&*at.checker.game(), &explored.state, &moves)?) {
                step.moves[0].odds = Some(odds.to_string());
            }
        }
        Ok(steps)
    }

    /// The second index runs upwards, as in the REPL.
    fn board(&self, name: &str, grid: &Grid, at: &UpdateStage, state: &[u64]) -> Result<ShownBoard> {
        let players = &self.in_use.bare.info().players;
        let cell = |written: &str| {
            if let "none" | "false" | "true" = written {
                return Ok(BoardCell::Filled(written == "true"));
            }
            let symbol = self.symbol(name, written, at, state)?;
            let text = plain(written);
            Ok(match players.iter().position(|player| plain(player) == text) {
                // A name of one letter, such as X, is its own symbol.
                Some(player) => {
                    BoardCell::Piece { player, symbol: symbol.or((text.chars().count() == 1).then_some(text)) }
                }
                None => BoardCell::Text(symbol.unwrap_or(text)),
            })
        };
        let cells = (0..grid.rows.len())
            .rev()
            .flat_map(|row| (0..grid.columns.len()).map(move |column| grid.cell(column, row)));
        Ok(ShownBoard {
            name: name.to_owned(),
            columns: grid.columns.clone(),
            rows: grid.rows.iter().rev().cloned().collect(),
            cells: cells.map(cell).collect::<Result<_>>()?,
        })
    }

    /// Says how play came to the current positions: in the key if there is one, and otherwise in each node.
    pub(super) fn name_roots(&self, panel: &mut Panel, drawing: &mut Drawing) {
        for (current, position) in self.in_use.current.iter().zip(&mut panel.positions) {
            position.after = Some(crate::abbreviate(&current.history.steps(), "; ")).filter(|play| !play.is_empty());
            let lines = if self.in_use.current.len() == 1 { &mut drawing.notes } else { &mut position.summary };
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
        if self.in_use.bare.annotations().is_some() {
            return Ok(self.in_use.caption(state)?.into_iter().map(|line| (line.name, line.value)).collect());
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
        let is_model = self.in_use.checker.is_model();
        let differs =
            |(_, (values, times)): &(&str, (FxHashSet<_>, usize))| values.len() > 1 || *times < count || count == 1;
        let shown: Vec<_> = seen.into_iter().filter(differs).map(|(name, _)| name.to_owned()).collect();
        let has_caption = self.in_use.bare.annotations().is_some();
        let are_propositions = self.rules().is_none() && !is_model && !has_caption;
        let is_lone = shown.len() == 1 && !are_propositions;
        let is_perfect = self.in_use.bare.info().information == Information::Perfect;
        let lacks_payoffs = !self.in_use.checker.vocabulary().preferences.is_empty();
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

/// How to read the picture of a game with earnings.
pub fn key_to_earnings(game: &dyn Game, view: super::View) -> Result<Vec<String>> {
    let ledger = Ledger::of(game)?;
    let key = match view {
        super::View::Matrix => "payoffs include what is earned on the way",
        _ => "a step earns what is in brackets, and an end pays on top of that",
    };
    let discount = (!ledger.discount().is_one()).then(|| format!("discount {}", ledger.discount()));
    Ok(ledger.earns().then(|| key.to_owned()).into_iter().chain(discount).collect())
}
