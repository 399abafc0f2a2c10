//! Winning strategies for a game that was read from a parity game's file, where the solver would see only endless play.

use std::sync::Arc;

use ludex_game::formula::{Behaviour, Conduct, Strategy, Vertex};
use ludex_game::{Game, Move, Rational, Result, Steps};
use ludex_parity::ParitySolution;

use crate::stage::Stage;

struct Winning {
    game: Arc<dyn Game>,
    solution: ParitySolution,
}

impl Behaviour for Winning {
    /// Where the mover cannot win, all moves are offered.
    fn offers(&self, position: &[u64], offers: &mut Vec<(Move, Rational)>) -> Result<()> {
        let vertex = |state: &[u64]| state[0] as Vertex;
        let (target, mut steps) = (self.solution.winning_move(vertex(position)), Steps::default());
        self.game.steps(position, &mut steps)?;
        let wins = steps.iter().filter(|(_, next)| target.is_none_or(|target| vertex(next) == target));
        let moves: Vec<_> = wins.map(|(step, _)| step[0]).collect();
        offers.extend(moves.iter().map(|made| (*made, Rational::ONE / Rational::from(moves.len()))));
        Ok(())
    }
}

/// One for each player, if the game in use is such a game.
pub(super) fn strategies(stage: &Stage) -> Result<Option<Vec<Strategy>>> {
    let Some(file) = &stage.parity else { return Ok(None) };
    let solution = ParitySolution::of(&file.game, &stage.limits)?;
    let conduct = Conduct::Found(Arc::new(Winning { game: stage.game(), solution }));
    Ok(Some((0..2).map(|player| Strategy { name: "winning".to_owned(), player, conduct: conduct.clone() }).collect()))
}
