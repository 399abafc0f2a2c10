//! Plays that lead to given states, to explain faults and answers.

use ludex_diagnostic::{Diagnostic, Kind};

use super::Explorer;
use crate::{Game, Limits, Move, Play, Result, Steps};

/// A shortest play from `from` to `target`, if there is one. Steps whose rules fail are passed over.
pub fn shortest_play(game: &dyn Game, from: &[u64], target: &[u64], limits: &Limits) -> Result<Option<Play>> {
    let mut explorer = Explorer::new(from.len(), from)?;
    let mut steps = Steps::default();
    while let Some(source) = explorer.visit_next(limits)? {
        if let Some(found) = explorer.states().find(target) {
            return explorer.play_to(game, found).map(Some);
        }
        working_steps(game, explorer.state(source), &mut steps, Some(limits))?;
        for (_, successor) in steps.iter() {
            explorer.reach(successor)?;
        }
    }
    Ok(None)
}

/// The play that visits these states, each a successor of the one before.
pub fn play_through<'a>(game: &dyn Game, states: impl IntoIterator<Item = &'a [u64]>) -> Result<Play> {
    let states: Vec<_> = states.into_iter().collect();
    let mut play = Play::default();
    let mut steps = Steps::default();
    for pair in states.windows(2) {
        working_steps(game, pair[0], &mut steps, None)?;
        let found = steps.iter().find(|(_, successor)| *successor == pair[1]);
        let (step, _) = found.ok_or_else(|| Diagnostic::error("no step joins two positions of a play"))?;
        play.0.push(step.to_vec());
    }
    Ok(play)
}

/// [`Game::steps`], less those that fail. A step that passes one of the rules' own caps is left out too.
fn working_steps(game: &dyn Game, state: &[u64], steps: &mut Steps, limits: Option<&Limits>) -> Result<()> {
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
        limits.map_or(Ok(()), Limits::check)?;
        let pick = |moves: &Vec<Move>| {
            let made = moves[rest % moves.len()];
            rest /= moves.len();
            made
        };
        let step: Vec<_> = choices.iter().map(pick).collect();
        match game.apply(state, &step, &mut next) {
            Ok(()) => {
                steps.moves.extend(step);
                steps.successors.extend_from_slice(&next);
            }
            Err(error) if error.diagnostic().kind == Kind::Interrupted => return Err(error),
            Err(_) => {}
        }
    }
    limits.map_or(Ok(()), Limits::check)
}
