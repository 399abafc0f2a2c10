//! Adds to a rule's failure the play that reaches it.

use std::time::Duration;

use ludex_game::graph::shortest_play;
use ludex_game::{Error, Game, Play};

use crate::Failure;
use crate::in_use::history::{History, abbreviate};
use crate::in_use::{CurrentPosition, GameInUse};

/// How long to look for a play before showing the state instead.
const SEARCH_TIME: Duration = Duration::from_secs(5);

impl GameInUse {
    /// Words an error from work that began at `origin`.
    pub(crate) fn explain(&self, error: Error, origin: &CurrentPosition) -> Failure {
        if self.context.limits.check().is_err() {
            return error.into();
        }
        if self.checker.is_model() {
            let world = error.state().filter(|state| state.len() == origin.position.len());
            let named = world.and_then(|world| self.checker.name_position(world).ok());
            let note = named
                .map(|world| format!("at {world}"))
                .or_else(|| (self.current.len() == 1).then(|| origin.whereabouts()));
            return note.into_iter().fold(error.into(), Failure::note);
        }
        let note = match error.state().and_then(|state| state.get(..self.bare.info().words())) {
            Some(state) => self.way_to(state, &error, origin),
            None if error.is_fault() && !origin.history.steps().is_empty() => Some(origin.whereabouts()),
            None => None,
        };
        note.into_iter().fold(error.into(), Failure::note)
    }

    fn way_to(&self, state: &[u64], error: &Error, origin: &CurrentPosition) -> Option<String> {
        let Some(mut steps) = self.steps_to(state, error, origin) else {
            let variables = self.checker.vocabulary().describe.as_ref()?.variables(state);
            let equations: Vec<_> = variables.iter().map(|(name, value)| format!("{name} == {value}")).collect();
            return Some(format!("at a position where {}", equations.join(" and ")));
        };
        let failing = error.step().map(|step| Play(vec![step.to_vec()]).write_steps(&*self.bare, state));
        let place = if failing.is_some() { "in the last move of" } else { "after" };
        steps.extend(failing.into_iter().flatten());
        Some(match &steps[..] {
            [] => "at the start of the game".to_owned(),
            steps => format!("{place} the play `{}`", abbreviate(steps, "; ")),
        })
    }

    /// The steps that lead to `state`. The work may have started at `origin` or at the start of the game, so the error's
    /// own play is tried from both, and failing that a shortest play is sought from both.
    fn steps_to(&self, state: &[u64], error: &Error, origin: &CurrentPosition) -> Option<Vec<String>> {
        let game = &*self.bare;
        let origins = [(&origin.position[..state.len()], &origin.history), (game.start(), &History::default())];
        let written =
            |(from, history): (&[u64], &History), play: &Play| [history.steps(), play.write_steps(game, from)].concat();
        if let Some(play) = error.play()
            && let Some(origin) = origins.into_iter().find(|(from, _)| leads_to(game, from, play, state))
        {
            return Some(written(origin, play));
        }
        let brief = self.context.limits.for_part();
        brief.set_timeout(SEARCH_TIME);
        origins.into_iter().find_map(|origin| {
            let play = shortest_play(game, origin.0, state, &brief).ok()??;
            Some(written(origin, &play))
        })
    }
}

fn leads_to(game: &dyn Game, from: &[u64], play: &Play, target: &[u64]) -> bool {
    let mut moves = Vec::new();
    let reached = play.0.iter().try_fold(from.to_vec(), |state, step| {
        let turn = game.turn(&state).ok().filter(|turn| turn.actors().count() == step.len())?;
        for (actor, made) in turn.actors().zip(step) {
            moves.clear();
            game.moves(&state, actor, &mut moves).ok().filter(|()| moves.contains(made))?;
        }
        let mut next = state.clone();
        game.apply(&state, step, &mut next).ok().map(|()| next)
    });
    reached.is_some_and(|reached| reached == target)
}
