//! The letters of `atoms`, `agents` and `actions`.

use std::sync::Arc;

use ludex_diagnostic::Diagnostic;
use ludex_game::formula::{Oracle, Pattern, Question};
use ludex_game::{Move, Result, write_name};
use ludex_logic::ModelChecker;

/// The names that a model must give meanings to. A letter is known by its place in its list.
#[derive(Clone, Default)]
pub struct Alphabet {
    pub atoms: Vec<Arc<str>>,
    pub agents: Vec<Arc<str>>,
    pub actions: Vec<Arc<str>>,
}

/// An atom or an action, as a leaf of a formula. To the model checker it is the proposition or the move of that name.
pub struct Letter(pub Arc<str>);

impl Question for Letter {
    fn answer(&self, position: &[u64], oracle: &dyn Oracle) -> Result<bool> {
        let written = write_name(&self.0);
        match ModelChecker::behind(oracle).vocabulary().propositions.iter().find(|(name, _)| *name == written) {
            Some((_, proposition)) => oracle.holds(proposition, position),
            None => Err(Diagnostic::error(format!("the model has no proposition `{written}`")).into()),
        }
    }
}

impl Pattern for Letter {
    fn select(&self, _position: &[u64], moves: &[Move], oracle: &dyn Oracle, fits: &mut [bool]) -> Result<()> {
        let (game, start) = (oracle.game(), format!("{}(", write_name(&self.0)));
        moves.iter().zip(fits).for_each(|(legal, fits)| *fits = game.write_move(*legal).starts_with(&start));
        Ok(())
    }
}
