//! Describes the game in use to `ludex-learning`, which makes an environment of it.

mod composite;
mod features;
mod public;
mod sight;
mod written;

use std::sync::Arc;

use ludex_check::{Construction, GameSource, Instance};
use ludex_diagnostic::Diagnostic;
use ludex_game::graph::Graph;
use ludex_game::information::check_moves;
use ludex_game::{Information, Result, Scoring};
use ludex_learning::{Description, Environment, Sight};

use crate::playing::written_rules;
use crate::{GameInUse, GamePosition, Outcome};

/// A game with more positions than this is not searched for legal moves that give a secret away.
const CHECKED_GAME: usize = 1 << 13;

impl GameInUse {
    /// The game from the current position on, for learners.
    pub fn environment(&self, horizon: Option<usize>, recall: Option<usize>) -> Outcome<Environment> {
        let place = self.position()?;
        if crate::solving::has_preferences(&self.checker) {
            let message =
                format!("an environment needs payoffs for its rewards, but `{}` has `prefers` instead", self.name());
            return Err(Diagnostic::error(message).into());
        }
        if self.parity.is_some() {
            let message = "an environment needs payoffs at the ends, but a parity game is won by its endless plays";
            return Err(Diagnostic::error(message).into());
        }
        ludex_logic::require_judged_ends(&self.checker, "an environment")?;
        let is_untouched = place.position == place.game.start() && !self.checker.has_new_rules();
        let mut description = match is_untouched.then(|| with_fewer_positions(&self.instance)).flatten() {
            Some(simpler) => GameInUse::new(simpler, &self.context)?.describe()?,
            None => self.describe()?,
        };
        self.name().clone_into(&mut description.name);
        self.at_position(|game, position, limits| {
            let environment = Environment::new(description, horizon, recall, limits)?;
            let is_small = || matches!(Graph::explore_within(game, position, CHECKED_GAME, limits), Ok(Some(_)));
            if environment.is_listed && game.info().information != Information::Perfect && is_small() {
                check_moves(game, position, limits)?;
            }
            Result::Ok(environment)
        })
    }

    fn describe(&self) -> Outcome<Description> {
        let GamePosition { game, rules, position } = self.position()?;
        let info = rules.info();
        let unlisted = Diagnostic::limit(format!("`{}` has too many positions to become an environment", self.name()))
            .note(
                "it has no variables that show what its players know, so all its positions must be listed and numbered",
            );
        let numbered = Description {
            name: self.name().to_owned(),
            game,
            start: position.clone(),
            moves: Err(unlisted),
            public: Vec::new(),
            sight: Sight::Numbers,
            write_state: Box::new(|_| String::new()),
            payoffs: if info.scoring == Scoring::Winners { [-1.0, 1.0] } else { [f64::NEG_INFINITY, f64::INFINITY] },
            record: None,
            compile: None,
        };
        if self.checker.has_new_rules() {
            Ok(numbered)
        } else if let Some(written) = written_rules(&self.instance) {
            let bare = Description { start: position[..info.words()].to_vec(), game: rules, ..numbered };
            Ok(written::describe(self, written, bare)?)
        } else if info.information == Information::Perfect && composite::is_composite(&self.instance) {
            let (moves, public) = composite::outline(&self.instance, &*rules, (0, ""), &self.context)?;
            Ok(Description { moves: Ok(moves), public, sight: Sight::Steps, ..numbered })
        } else {
            Ok(numbered)
        }
    }
}

/// A game with the same plays, whose positions do not hold the past. They would fill a table with every play that is
/// ever made, and an environment keeps what its players remember itself.
fn with_fewer_positions(instance: &Arc<Instance>) -> Option<Arc<Instance>> {
    match &instance.source {
        GameSource::Derived(Construction::Unfold, parts) => with_fewer_positions(&parts[0]).or(Some(parts[0].clone())),
        _ => instance.remembering(0),
    }
}
