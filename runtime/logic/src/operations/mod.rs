//! Operations on games, which work on any [`Game`] whatever it was made from.

mod dual;
mod pair;
mod repeated;
mod translation;

use ludex_game::{Error, Game, Information, Player, Result};

pub use dual::Dual;
pub use pair::{Operation, Pair, Part};
pub use repeated::{Horizon, Repeated};

/// Has a fault of a part name the state of the whole. Its step is in the part's own moves, so that is dropped.
fn within<T>(state: &[u64], outcome: Result<T>) -> Result<T> {
    outcome.map_err(|error| match error.state() {
        Some(_) => Error::from(error.into_diagnostic()).in_state(state, None),
        None => error,
    })
}

/// Appends what a player sees of a part, in a form that cannot run into what follows it.
fn append_view(part: &dyn Game, state: &[u64], player: Player, view: &mut Vec<u64>) -> Result<()> {
    let start = view.len();
    view.push(0);
    match part.info().information {
        Information::Perfect => view.extend_from_slice(state),
        _ => part.view(state, player, view)?,
    }
    view[start] = (view.len() - start) as u64;
    Ok(())
}
