//! A PGSolver file as a [`Game`].

use std::sync::Arc;

use ludex_game::constructed::{Annotations, Caption};
use ludex_game::formula::Vertex;
use ludex_game::{Actor, Game, Info, Information, Move, PlayerSet, Rational, Result, Scoring, Turn};

use super::ParityFile;

/// The players are `even` and `odd`, a state is a vertex, and the move `go(v)` leads to vertex `v`. No play ends.
pub struct Arena {
    file: Arc<ParityFile>,
    info: Info,
    start: [u64; 1],
}

impl Arena {
    pub fn new(file: Arc<ParityFile>) -> Arena {
        let info = Info {
            players: vec!["even".to_owned(), "odd".to_owned()],
            used_bits: vec![(file.game.len() as u64).next_power_of_two() - 1],
            scoring: Scoring::Winners,
            information: Information::Perfect,
            chance: false,
            simultaneous: false,
        };
        Arena { start: [file.start.unwrap_or(0).into()], file, info }
    }
}

impl Game for Arena {
    fn info(&self) -> &Info {
        &self.info
    }

    fn start(&self) -> &[u64] {
        &self.start
    }

    fn turn(&self, state: &[u64]) -> Result<Turn> {
        Ok(Turn::Player(self.file.game.owner(state[0] as Vertex) as usize))
    }

    fn moves(&self, state: &[u64], _actor: Actor, moves: &mut Vec<Move>) -> Result<()> {
        let mut targets = self.file.game.successors(state[0] as Vertex).to_vec();
        targets.sort_unstable();
        targets.dedup();
        moves.extend(targets.into_iter().map(|target| Move(target.into())));
        Ok(())
    }

    fn weight(&self, _state: &[u64], _chance_move: Move) -> Result<Rational> {
        Ok(Rational::ONE)
    }

    fn apply(&self, _state: &[u64], step: &[Move], next: &mut [u64]) -> Result<()> {
        next[0] = step[0].0;
        Ok(())
    }

    fn winners(&self, _end: &[u64]) -> Result<PlayerSet> {
        Ok(PlayerSet::default())
    }

    fn payoffs(&self, _end: &[u64], payoffs: &mut [Rational]) -> Result<()> {
        payoffs.fill(Rational::ZERO);
        Ok(())
    }

    fn write_move(&self, written: Move) -> String {
        format!("go({})", written.0)
    }

    fn annotations(&self) -> Option<&dyn Annotations> {
        Some(self)
    }
}

impl Annotations for Arena {
    fn caption(&self, state: &[u64]) -> Result<Caption> {
        Ok(Caption { focus: None, lines: vec![("vertex".to_owned(), state[0].to_string())] })
    }
}
