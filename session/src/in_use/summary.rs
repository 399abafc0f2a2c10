//! Describes the current positions: their variables, whose turn it is, and the legal moves.

use std::collections::{BTreeMap, BTreeSet};

use ludex_game::{Actor, Game, Ledger, Rational, Result, Scoring, Turn};
use ludex_ir::{Rules, Turns, Type, Value, VariableId};

use crate::Outcome;
use crate::in_use::{CurrentPosition, GameInUse};

/// An array with a longer side than this is no board.
const MAX_SIDE: u64 = 100;

/// The moves of one player, or of chance.
pub struct LegalMoves {
    pub actor: String,
    pub moves: Vec<String>,
}

pub struct PositionSummary {
    /// The steps from the start.
    pub play: Vec<String>,
    /// Whose turn it is, or how the game ended.
    pub status: String,
    pub variables: Vec<ShownVariable>,
}

pub struct ShownVariable {
    pub name: String,
    pub value: String,
    pub grid: Option<Grid>,
}

/// An array indexed by pairs, or a set of pairs, with everything written as in source.
pub struct Grid {
    pub columns: Vec<String>,
    pub rows: Vec<String>,
    /// The names that a cell can hold, if it holds players or members of an enumeration.
    pub names: Vec<String>,
    pub(crate) cells: Vec<String>,
}

impl Grid {
    pub fn cell(&self, column: usize, row: usize) -> &str {
        &self.cells[column * self.rows.len() + row]
    }

    pub(crate) fn of(value: &Value, ty: &Type) -> Option<Grid> {
        let (Type::Array(index, _) | Type::Set(index)) = ty else { return None };
        let Type::Tuple(axes) = &**index else { return None };
        let [columns, rows] = &axes[..] else { return None };
        let labels = |axis: &Type| {
            let length = axis.count().filter(|length| *length <= MAX_SIDE)?;
            Some((0..length).map(|ordinal| axis.value_at(ordinal).write(axis)).collect::<Vec<_>>())
        };
        let (columns, rows) = (labels(columns)?, labels(rows)?);
        let Type::Array(_, element) = ty else {
            let is_member = |ordinal| value.parts().binary_search(&index.value_at(ordinal)).is_ok().to_string();
            return Some(Grid {
                columns,
                rows,
                names: Vec::new(),
                cells: (0..index.count()?).map(is_member).collect(),
            });
        };
        let names =
            if let Type::Enum(enumeration) = element.required() { enumeration.members.clone() } else { Vec::new() };
        Some(Grid { columns, rows, names, cells: value.parts().iter().map(|cell| cell.write(element)).collect() })
    }
}

impl GameInUse {
    /// The first few current positions.
    pub fn summaries(&self, most: usize) -> Outcome<Vec<PositionSummary>> {
        let summary = |current: &CurrentPosition| {
            let status = status(&self.checker, &current.position).map_err(|error| self.explain(error, current))?;
            let variables = self.instance.rules().map(|rules| variables(rules, &current.position));
            let caption = self.caption(&current.position).map_err(|error| self.explain(error, current))?;
            let variables = variables.into_iter().flatten().chain(caption).collect();
            Ok(PositionSummary { play: current.history.steps(), status, variables })
        };
        self.current.iter().take(most).map(summary).collect()
    }

    /// What a constructed game shows in place of variables.
    pub(crate) fn caption(&self, position: &[u64]) -> Result<Vec<ShownVariable>> {
        let Some(annotations) = self.bare.annotations() else { return Ok(Vec::new()) };
        let caption = annotations.caption(position)?;
        let formula =
            caption.focus.and_then(|span| self.context.sources.quote(span)).map(|text| ("formula".to_owned(), text));
        Ok(formula
            .into_iter()
            .chain(caption.lines)
            .map(|(name, value)| ShownVariable { name, value, grid: None })
            .collect())
    }

    /// The moves that are legal at any current position.
    pub fn moves(&self) -> Outcome<Vec<LegalMoves>> {
        let game = self.game();
        let mut offered: BTreeMap<Actor, BTreeSet<_>> = BTreeMap::new();
        for current in self.all_current()?.iter() {
            let mut gather = || {
                self.context.limits.check()?;
                game.turn(&current.position)?.actors().try_for_each(|actor| {
                    let mut moves = Vec::new();
                    game.moves(&current.position, actor, &mut moves)?;
                    offered.entry(actor).or_default().extend(moves);
                    Ok(())
                })
            };
            gather().map_err(|error| self.explain(error, current))?;
        }
        let offer = |(actor, moves): (Actor, BTreeSet<_>)| LegalMoves {
            actor: actor_name(&*game, actor),
            moves: moves.into_iter().map(|legal| game.write_move(legal)).collect(),
        };
        Ok(offered.into_iter().map(offer).collect())
    }
}

fn actor_name(game: &dyn Game, actor: Actor) -> String {
    match actor {
        Actor::Chance => "chance".to_owned(),
        Actor::Player(player) => game.info().players[player].clone(),
    }
}

pub(crate) fn status(checker: &ludex_logic::ModelChecker, position: &[u64]) -> Result<String> {
    let game = checker.rules();
    let names = |turn: Turn| turn.actors().map(|actor| actor_name(game, actor)).collect::<Vec<_>>().join(" and ");
    let players = &game.info().players;
    Ok(match game.turn(position)? {
        Turn::End if crate::solving::has_path_wins(checker) => "the game has ended".to_owned(),
        Turn::End if game.info().scoring == Scoring::Winners => match game.winners(position)? {
            winners if winners.is_empty() => "the game has ended with no winner".to_owned(),
            winners => format!("{} won", names(Turn::of(winners))),
        },
        Turn::End => {
            let ledger = Ledger::of(game)?;
            let beside = if ledger.earns() { ", on top of what was earned" } else { "" };
            format!("the game has ended, and pays {}{beside}", amounts(players, &ledger.final_payoffs(position)?))
        }
        turn => format!("{} to move", names(turn)),
    })
}

/// Each player with a number, as in `ann 3, bob -1/2`.
pub(crate) fn amounts(players: &[String], amounts: &[Rational]) -> String {
    Vec::from_iter(players.iter().zip(amounts).map(|(player, amount)| format!("{player} {amount}"))).join(", ")
}

pub(crate) fn variables(rules: &Rules, position: &[u64]) -> Vec<ShownVariable> {
    let is_declared = |index: &usize| !matches!(rules.turns, Turns::Rotating(mover) if mover.0 == *index);
    let show = |index| {
        let (variable, value) = (&rules.variables[index], rules.read(VariableId(index), position));
        let name = ludex_game::write_name(&variable.name).into_owned();
        ShownVariable { name, value: value.write(&variable.ty), grid: Grid::of(&value, &variable.ty) }
    };
    (0..rules.variables.len()).filter(is_declared).map(show).collect()
}
