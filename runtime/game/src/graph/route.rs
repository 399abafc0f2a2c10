//! Plays that lead to given states, to explain faults and answers.

use ludex_diagnostic::Diagnostic;

use super::{Position, StateSet};
use crate::{Game, Limits, Move, Play, Result, Steps};

/// A shortest play from `from` to `target`, if there is one. Steps whose rules fail are passed over.
pub fn shortest_play(game: &dyn Game, from: &[u64], target: &[u64], limits: &Limits) -> Result<Option<Play>> {
    let mut seen = StateSet::new(from.len());
    seen.insert(from)?;
    let mut parents: Vec<Option<Position>> = vec![None];
    let mut steps = Steps::default();
    for source in 0.. {
        if let Some(found) = seen.find(target) {
            let path: Vec<_> = std::iter::successors(Some(found), |position| parents[*position as usize]).collect();
            return play_through(game, path.iter().rev().map(|position| seen.state(*position))).map(Some);
        }
        if source as usize == seen.len() {
            break;
        }
        limits.check()?;
        working_steps(game, seen.state(source), &mut steps, limits)?;
        for (_, successor) in steps.iter() {
            if seen.insert(successor)?.1 {
                parents.push(Some(source));
            }
        }
    }
    Ok(None)
}

/// The play that visits these states, each a successor of the one before.
pub fn play_through<'a>(game: &dyn Game, states: impl IntoIterator<Item = &'a [u64]>) -> Result<Play> {
    let states: Vec<_> = states.into_iter().collect();
    let (mut play, mut steps, unlimited) = (Play::default(), Steps::default(), Limits::default());
    for pair in states.windows(2) {
        working_steps(game, pair[0], &mut steps, &unlimited)?;
        let found = steps.iter().find(|(_, successor)| *successor == pair[1]);
        let (step, _) = found.ok_or_else(|| Diagnostic::error("no step joins two positions of a play"))?;
        play.0.push(step.to_vec());
    }
    Ok(play)
}

/// [`Game::steps`], less those that fail. A failure may be a built-in cap, so only the limits can end the work.
fn working_steps(game: &dyn Game, state: &[u64], steps: &mut Steps, limits: &Limits) -> Result<()> {
    if game.steps(state, steps).is_ok() {
        return Ok(());
    }
    *steps = Steps { turn: game.turn(state).unwrap_or_default(), ..Steps::default() };
    let choices = steps.turn.actors().map(|actor| {
        let mut moves = Vec::new();
        game.moves(state, actor, &mut moves).map(|()| moves)
    });
    let choices: Vec<Vec<Move>> = choices.collect::<Result<_>>().unwrap_or_default();
    let count = choices.iter().map(Vec::len).reduce(usize::saturating_mul).unwrap_or(0);
    let mut next = state.to_vec();
    for mut rest in 0..count {
        limits.check()?;
        let pick = |moves: &Vec<Move>| {
            let made = moves[rest % moves.len()];
            rest /= moves.len();
            made
        };
        let step: Vec<_> = choices.iter().map(pick).collect();
        if game.apply(state, &step, &mut next).is_ok() {
            steps.moves.extend(step);
            steps.successors.extend_from_slice(&next);
        }
    }
    limits.check()
}
