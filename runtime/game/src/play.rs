//! Plays, and how they are written as programs.

use std::borrow::Cow;

use crate::{Game, Move, Turn};

/// One move for each actor on turn, in player order.
pub type Step = Vec<Move>;

/// A sequence of steps.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Play(pub Vec<Step>);

impl Play {
    /// The play from `from` as a program, such as `up; up`. Its last step may be one that fails.
    pub fn write(&self, game: &dyn Game, from: &[u64]) -> String {
        if self.0.is_empty() {
            return "skip".to_string();
        }
        self.write_steps(game, from).join("; ")
    }

    /// Each step of the play from `from` as a program.
    pub fn write_steps(&self, game: &dyn Game, from: &[u64]) -> Vec<String> {
        if !game.info().simultaneous {
            return self.0.iter().map(|step| game.write_move(step[0])).collect();
        }
        let (mut state, mut next) = (from.to_vec(), from.to_vec());
        let written = self.0.iter().map(|step| {
            let written = write_step(game, game.turn(&state).unwrap_or_default(), step);
            if game.apply(&state, step, &mut next).is_ok() {
                std::mem::swap(&mut state, &mut next);
            }
            written
        });
        written.collect()
    }
}

fn write_step(game: &dyn Game, turn: Turn, step: &[Move]) -> String {
    let Turn::Players(players) = turn else { return game.write_move(step[0]) };
    let names = &game.info().players;
    let moves = players.iter().zip(step).map(|(player, made)| format!("{}.{}", names[player], game.write_move(*made)));
    moves.collect::<Vec<_>>().join(" & ")
}

const RESERVED: &str = "and or not if then else let def for in forall exists without mu nu ifp choose while do when by \
                        div of true false none var move reveal require";

/// A name as it must be written in source: unless it is an identifier, in backquotes, with its own doubled.
pub fn write_name(name: &str) -> Cow<'_, str> {
    let mut letters = name.chars();
    let plain = letters.next().is_some_and(|first| first == '_' || unicode_ident::is_xid_start(first))
        && letters.all(unicode_ident::is_xid_continue)
        && name != "_"
        && !RESERVED.split(' ').any(|word| word == name);
    if plain { Cow::Borrowed(name) } else { Cow::Owned(format!("`{}`", name.replace('`', "``"))) }
}
