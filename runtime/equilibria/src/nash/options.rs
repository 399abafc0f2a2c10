//! Which equilibria can be asked for, and which wishes go together.

use ludex_diagnostic::Diagnostic;
use ludex_game::{Player, Result};

/// Which equilibria are wanted.
#[derive(Clone, Copy, Debug)]
pub struct NashOptions {
    pub pure: bool,
    pub one: bool,
    pub subgame_perfect: bool,
    /// Only those in which all players of a symmetric game play alike.
    pub symmetric: bool,
    pub concept: Concept,
    /// The most that a player may gain by deviating from a listed profile. The default is 1e-9 times the range of the
    /// payoffs.
    pub gap: Option<f64>,
    /// Under a time limit, stop a little early and return what has been found.
    pub keeps_partial: bool,
}

/// A kind of equilibrium.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Concept {
    #[default]
    Nash,
    /// Trembling-hand perfect in the normal form.
    Perfect,
    Proper,
    Sequential,
    /// Evolutionarily stable.
    Stable,
    /// The quantal response at this precision.
    Logit(f64),
    /// This player commits to a mixed strategy, and the other replies.
    Leader(Player),
}

impl Concept {
    /// The one concept among those that were asked for.
    pub fn only(asked: impl IntoIterator<Item = Concept>) -> Result<Concept, Diagnostic> {
        let mut asked = asked.into_iter();
        match (asked.next(), asked.next()) {
            (Some(first), Some(second)) => Err(conflict(first.option(), second.option())),
            (only, _) => Ok(only.unwrap_or_default()),
        }
    }

    /// The option that asks for it.
    fn option(self) -> &'static str {
        match self {
            Concept::Nash => "nash",
            Concept::Perfect => "perfect",
            Concept::Proper => "proper",
            Concept::Sequential => "sequential",
            Concept::Stable => "stable",
            Concept::Logit(_) => "logit",
            Concept::Leader(_) => "leader",
        }
    }
}

impl Default for NashOptions {
    fn default() -> NashOptions {
        NashOptions::ALL
    }
}

impl NashOptions {
    /// Every Nash equilibrium.
    pub const ALL: NashOptions = NashOptions {
        pure: false,
        one: false,
        subgame_perfect: false,
        symmetric: false,
        concept: Concept::Nash,
        gap: None,
        keeps_partial: false,
    };

    /// Fails if the options do not go together, or do not suit so many players.
    pub(crate) fn check(self, players: usize) -> Result<()> {
        use Concept::*;
        let is_filter = matches!(self.concept, Nash | Perfect | Stable);
        let own = self.concept.option();
        let conflicts = [
            (self.pure && !is_filter, "pure", own),
            (self.symmetric && !is_filter, "symmetric", own),
            (self.subgame_perfect && self.concept != Nash, "subgame_perfect", own),
            (self.subgame_perfect && self.symmetric, "subgame_perfect", "symmetric"),
        ];
        if let Some((_, first, second)) = conflicts.into_iter().find(|(applies, ..)| *applies) {
            return Err(conflict(first, second).into());
        }
        match self.concept {
            Logit(precision) if !precision.is_finite() || precision < 0.0 => {
                Err(Diagnostic::error("the precision of a logit response is a number from 0 up, such as 2.5").into())
            }
            Nash | Logit(_) => Ok(()),
            _ if players == 2 => Ok(()),
            _ => {
                let error = Diagnostic::error(format!("`{own}` needs a game of two players, and this has {players}"));
                Err(error.note("`subgame_perfect`, `symmetric` and `logit` take any number of players").into())
            }
        }
    }
}

fn conflict(first: &str, second: &str) -> Diagnostic {
    Diagnostic::error(format!("`{first}` and `{second}` cannot be asked for together"))
}
