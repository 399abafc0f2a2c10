//! Internal to Ludex: operations on games, which work on any [`Game`] whatever it was made from.

#![forbid(unsafe_code)]

mod accounts;
mod combined;
mod dual;
mod repeated;
mod translation;
mod unfolded;

use ludex_game::{Error, Game, Information, Player, Result};

pub use combined::{Combination, CombinedGame, GameOperand, SIDES};
pub use dual::Dual;
pub use repeated::{Horizon, Repeated};
pub use unfolded::Unfolded;

/// Makes a fault inside an operand name the state of the whole game. Its step is in the operand's own moves, so it is
/// dropped.
pub(crate) fn within<T>(state: &[u64], outcome: Result<T>) -> Result<T> {
    outcome.map_err(|error| match error.state() {
        Some(_) => Error::from(error.into_diagnostic()).in_state(state, None),
        None => error,
    })
}

/// Appends what a player sees of an operand, after its length, so that two views laid end to end stay distinct.
pub(crate) fn append_view(part: &dyn Game, state: &[u64], player: Player, view: &mut Vec<u64>) -> Result<()> {
    let start = view.len();
    view.push(0);
    match part.info().information {
        Information::Perfect => view.extend_from_slice(state),
        _ => part.view(state, player, view)?,
    }
    view[start] = (view.len() - start) as u64;
    Ok(())
}
