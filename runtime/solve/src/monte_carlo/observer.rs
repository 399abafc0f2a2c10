//! What one player learns from a play.

use ludex_game::{Actor, Game, Information, Move, Player, Result, Step, Turn};

/// One player's perception of a game whose states hold no memories.
#[derive(Clone, Copy)]
pub struct Observer<'a> {
    pub game: &'a dyn Game,
    pub player: Player,
    /// Whether everyone perceives a move. It only saves work, so it may always say no.
    pub is_public: &'a (dyn Fn(Move) -> bool + Sync),
}

/// What is perceived of one step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Observation {
    pub words: Vec<u64>,
    /// The moves that are seen for what they are.
    pub plain: Vec<(Actor, Move)>,
}

impl Observer<'_> {
    /// Whether the player sees the move for what it is.
    pub(super) fn is_plain(&self, actor: Actor, made: Move) -> bool {
        actor == Actor::Player(self.player) || (self.is_public)(made)
    }

    pub(super) fn plain<'s>(&'s self, turn: Turn, step: &'s [Move]) -> impl Iterator<Item = (Actor, Move)> + 's {
        turn.actors().zip(step.iter().copied()).filter(|(actor, made)| self.is_plain(*actor, *made))
    }

    /// Replaces each player's percept of a step. With views, only this player has one: of their own turn and move.
    pub(super) fn perceive(&self, state: &[u64], turn: Turn, step: &[Move], percepts: &mut [Vec<u64>]) -> Result<()> {
        percepts.iter_mut().for_each(Vec::clear);
        if self.game.info().information != Information::Viewed {
            return self.game.percepts(state, step, percepts);
        }
        // A `tree` shows a player who is not on turn the very node, so such views would give its information sets away.
        if let Some(place) = turn.players().iter().position(|mover| mover == self.player) {
            percepts[self.player].push(step[place].0);
            self.game.view(state, self.player, &mut percepts[self.player])?;
        }
        Ok(())
    }

    /// What the player knows at a state without any memory.
    pub(super) fn present_view(&self, state: &[u64]) -> Result<Vec<u64>> {
        let turn = self.game.turn(state)?;
        if !turn.players().contains(self.player) {
            return Ok(vec![u64::from(turn == Turn::End)]);
        }
        let mut moves = Vec::new();
        self.game.moves(state, Actor::Player(self.player), &mut moves)?;
        moves.sort_unstable();
        let mut words: Vec<_> = [moves.len() as u64].into_iter().chain(moves.iter().map(|legal| legal.0)).collect();
        if self.game.info().information == Information::Viewed {
            self.game.view(state, self.player, &mut words)?;
        }
        Ok(words)
    }

    /// All that the player has perceived of a play, and their present view after it.
    pub(super) fn watch(&self, start: &[u64], play: &[Step]) -> Result<(Vec<Observation>, Vec<u64>)> {
        let (mut state, mut next) = (start.to_vec(), start.to_vec());
        let mut percepts = vec![Vec::new(); self.game.info().players.len()];
        let mut observations = Vec::new();
        for step in play {
            let turn = self.game.turn(&state)?;
            self.perceive(&state, turn, step, &mut percepts)?;
            let words = std::mem::take(&mut percepts[self.player]);
            if !words.is_empty() {
                observations.push(Observation { words, plain: self.plain(turn, step).collect() });
            }
            self.game.apply(&state, step, &mut next)?;
            std::mem::swap(&mut state, &mut next);
        }
        Ok((observations, self.present_view(&state)?))
    }
}
