//! What a player knows and expects in a game with memory, found without listing the game.
//!
//! Only the plays that fit what the player remembers are followed from the start, and those are few even where the
//! game is vast.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use ludex_diagnostic::Diagnostic;
use ludex_game::graph::Explorer;
use ludex_game::{Error, Player, PlayerSet, Rational, Result, Steps, Turn};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::probability::step_probabilities;
use crate::ModelChecker;
use crate::checker::get_or_try_init;
use crate::programs::route::TransitionLabel;

/// The longest play that is followed. Only a cycle of steps that the player does not perceive comes near it.
const MAX_STEPS: usize = 1 << 12;

/// A game with no more positions than this is listed, which serves all later questions.
const MOST_LISTED: usize = 1 << 13;

/// The states that a player confuses, laid end to end.
type Class = Arc<[u64]>;

#[derive(Default)]
pub struct RecallCache {
    is_used: OnceLock<bool>,
    classes: Mutex<FxHashMap<(Player, Vec<u64>), Class>>,
}

/// Whether information classes are found by following a player's memory, and not by listing the game. It is decided
/// once, because the two methods order a class differently.
pub(crate) fn uses_recall(checker: &ModelChecker) -> Result<bool> {
    let game = checker.rules();
    let start = checker.rules().start();
    let decide = || Ok(game.remembers(0, start, start).is_some() && checker.graph_within(MOST_LISTED)?.is_none());
    get_or_try_init(&checker.model.recall.is_used, decide).copied()
}

/// The positions that the player confuses with this one, if [`uses_recall`].
pub(crate) fn recalled_class(checker: &ModelChecker, player: Player, position: &[u64]) -> Result<Option<Class>> {
    let memory = if uses_recall(checker)? { memory_of(checker, player, position)? } else { None };
    let (Some(key), classes) = (memory.map(|it| (player, it)), &checker.model.recall.classes) else {
        return Ok(None);
    };
    if let Some(known) = classes.lock().get(&key) {
        return Ok(Some(known.clone()));
    }
    let mut class = Vec::new();
    for state in
        compatible_positions(checker, PlayerSet::only(player), position)?.states().states().chunks_exact(position.len())
    {
        if memory_of(checker, player, state)?.as_ref() == Some(&key.1) {
            class.extend_from_slice(state);
        }
    }
    Ok(Some(classes.lock().entry(key).or_insert(class.into()).clone()))
}

/// A shortest play to the position, in a game with memory.
pub(crate) fn recalled_labels(checker: &ModelChecker, position: &[u64]) -> Result<Vec<TransitionLabel>> {
    let explorer = compatible_positions(checker, checker.players().collect(), position)?;
    let Some(target) = explorer.states().find(position) else { return Ok(Vec::new()) };
    let play = explorer.play_to(checker.rules(), target)?;
    let label = |(source, step)| Ok(TransitionLabel::Step(checker.rules().turn(explorer.state(source))?, step));
    explorer.path_to(target).into_iter().zip(play.0).map(label).collect()
}

/// Follows the plays from the start that agree with what each of the players remembers at `position`.
fn compatible_positions(checker: &ModelChecker, players: PlayerSet, position: &[u64]) -> Result<Explorer> {
    let game = checker.rules();
    let fits = |earlier: &[u64]| players.iter().all(|p| game.remembers(p, position, earlier) == Some(true));
    let mut explorer = Explorer::new(position.len(), game.start())?;
    let mut steps = Steps::default();
    while let Some(source) = explorer.visit_next(checker.limits())? {
        game.steps(explorer.state(source), &mut steps)?;
        for (_, successor) in steps.iter().filter(|(_, successor)| fits(successor)) {
            explorer.reach(successor)?;
        }
    }
    Ok(explorer)
}

/// A key for the player's information class at a position. It is `None` if the game has no memories, or if an
/// observation has weighted its positions.
pub(crate) fn memory_of(checker: &ModelChecker, player: Player, position: &[u64]) -> Result<Option<Vec<u64>>> {
    let game = checker.rules();
    let extras = checker.extras();
    if game.remembers(player, position, position).is_none() || extras.attitudes.weights(player).is_some() {
        return Ok(None);
    }
    let turn = game.turn(position)?;
    let mut memory = vec![turn.players().contains(player).into(), (turn == Turn::End).into()];
    game.view(position, player, &mut memory).map(|()| Some(memory))
}

/// The positions that the player confuses with this one, each with the chance of reaching it if that is not 0.
pub(crate) fn weighted_recalled_class(
    checker: &ModelChecker,
    player: Player,
    position: &[u64],
    memory: &[u64],
) -> Result<Vec<(Vec<u64>, Rational)>> {
    let underway = &checker.model.probabilities.underway;
    let key = (player, memory.to_vec());
    if !underway.lock().insert(key.clone()) {
        let circle = Diagnostic::error("the assumed odds here depend on an expectation that depends on them");
        return Err(Error::from(circle).in_state(position, None));
    }
    let found = follow_memory(checker, player, position, memory);
    underway.lock().remove(&key);
    found
}

fn follow_memory(
    checker: &ModelChecker,
    player: Player,
    position: &[u64],
    memory: &[u64],
) -> Result<Vec<(Vec<u64>, Rational)>> {
    let game = checker.rules();
    let mut steps = Steps::default();
    let mut found = Vec::new();
    let fits = |earlier: &[u64]| game.remembers(player, position, earlier) == Some(true);
    let mut layer = BTreeMap::from([(game.start().to_vec(), Rational::ONE)]);
    for _ in 0..MAX_STEPS {
        for (state, reach) in std::mem::take(&mut layer) {
            checker.limits().check()?;
            game.steps(&state, &mut steps)?;
            // Odds are asked for only where a step fits the memory, since later odds may depend on this very
            // expectation.
            if steps.iter().any(|(_, successor)| fits(successor)) {
                for (chance, (_, successor)) in
                    step_probabilities(checker, &state, &steps, &checker.extras().assumed)?.iter().zip(steps.iter())
                {
                    if !chance.is_zero() && fits(successor) {
                        *layer.entry(successor.to_vec()).or_default() += chance * &reach;
                    }
                }
            }
            if memory_of(checker, player, &state)?.as_deref() == Some(memory) {
                found.push((state, reach));
            }
        }
        if layer.is_empty() {
            return Ok(found);
        }
    }
    Err(Diagnostic::limit(format!("plays of more than the limit of {MAX_STEPS} steps fit what the player remembers"))
        .into())
}
