//! Tells whether a store was made for a game. Only the source counts, so that a later compiler can still open it.

use std::hash::Hasher;
use std::path::Path;

use ludex_diagnostic::Diagnostic;
use ludex_game::{Game, Rational, Result, Turn};
use ludex_solve::layers::{KeyMapping, Translation};
use serde::{Deserialize, Serialize};
use siphasher::sip128::{Hasher128, SipHasher24};

use crate::layout::KeyLayout;

const SAMPLE_PLAYS: usize = 8;
const SAMPLE_LENGTH: usize = 64;

/// What the source says of a game.
#[derive(Clone, Debug)]
pub struct GameDescription {
    /// For messages only, such as `Nim(start = [2, 3])`.
    pub name: String,
    /// The rules in a normal form.
    pub rules: String,
    /// The layout of the game's states.
    pub layout: KeyLayout,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct GameIdentity {
    pub name: String,
    /// A digest of [`GameDescription::rules`].
    pub rules: String,
    /// A digest of some plays, which guards against a change in what the same words mean.
    pub plays: String,
    pub layout: KeyLayout,
}

pub(crate) fn digest(text: &str) -> u128 {
    SipHasher24::new().hash(text.as_bytes()).as_u128()
}

impl GameIdentity {
    /// The identity of a new store, whose keys are the game's states.
    pub fn of(game: &dyn Game, description: &GameDescription) -> Result<GameIdentity> {
        Ok(GameIdentity {
            name: description.name.clone(),
            rules: format!("{:032x}", digest(&description.rules)),
            plays: sample_plays(game, &Translation::identity(description.layout.words))?,
            layout: description.layout.clone(),
        })
    }

    /// Fails unless this is the same game, and returns how its states map to the store's keys.
    pub fn admit(&self, game: &dyn Game, description: &GameDescription, folder: &Path) -> Result<KeyMapping> {
        let refusal = |cause: String| {
            let error = Diagnostic::error(format!("the store `{}` was made for other rules", folder.display()));
            error.note(cause).note("use the rules that made it, or name a new folder").into()
        };
        if self.rules != format!("{:032x}", digest(&description.rules)) {
            return Err(refusal(match self.name == description.name {
                true => format!("it holds `{}` as it was before an edit, or as another file has it", self.name),
                false => format!("it holds `{}`, and this is `{}`", self.name, description.name),
            }));
        }
        let to_key = description.layout.translation_to(&self.layout);
        let Some((to_key, to_state)) = to_key.zip(self.layout.translation_to(&description.layout)) else {
            return Err(refusal(format!("the variables of `{}` have other types in it", self.name)));
        };
        if self.plays != sample_plays(game, &to_key)? {
            return Err(refusal(format!("`{}` is written the same, but played otherwise in it", self.name)));
        }
        Ok(KeyMapping { to_key, to_state })
    }
}

/// Each move is chosen by the digest so far. All of this is part of the format.
fn sample_plays(game: &dyn Game, to_key: &Translation) -> Result<String> {
    let mut hasher = SipHasher24::new();
    for _ in 0..SAMPLE_PLAYS {
        match sample_play(game, to_key, &mut hasher) {
            // Solving will meet the fault again, unless it starts from a position beyond it.
            Err(error) if error.is_fault() => hasher.write(b"fault;"),
            played => played?,
        }
    }
    Ok(format!("{:032x}", hasher.finish128().as_u128()))
}

fn sample_play(game: &dyn Game, to_key: &Translation, hasher: &mut SipHasher24) -> Result<()> {
    let mut state = game.start().to_vec();
    let mut next = game.start().to_vec();
    let mut moves = Vec::new();
    for _ in 0..SAMPLE_LENGTH {
        to_key.of(&state).iter().for_each(|word| hasher.write(&word.to_le_bytes()));
        let turn = game.turn(&state)?;
        let mut step = Vec::new();
        if turn == Turn::End {
            let mut payoffs = vec![Rational::ZERO; game.info().players.len()];
            game.payoffs(&state, &mut payoffs)?;
            payoffs.iter().for_each(|payoff| hasher.write(format!("{payoff};").as_bytes()));
            break;
        }
        hasher.write(&turn.players().0.to_le_bytes());
        for actor in turn.actors() {
            moves.clear();
            game.moves(&state, actor, &mut moves)?;
            hasher.write(&(moves.len() as u64).to_le_bytes());
            step.push(moves[(hasher.finish128().as_u128() % moves.len() as u128) as usize]);
        }
        if turn == Turn::Chance {
            hasher.write(format!("{};", game.weight(&state, step[0])?).as_bytes());
        }
        game.apply(&state, &step, &mut next)?;
        std::mem::swap(&mut state, &mut next);
    }
    Ok(())
}
