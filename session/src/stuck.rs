//! Warns of a game with `end when` that gets stuck and never mentions `stuck`, which is usually a forgotten case.
//!
//! Solvers skip most positions and compiled loops do not say why a play ended, so this makes a brief search of its own.

use ludex_diagnostic::Diagnostic;
use ludex_game::graph::{StateSet, shortest_play};
use ludex_game::{Game, Limits, Play, Random, Result, Steps, Turn, choose_step};
use ludex_ir::{Context, Rules};

use crate::stage::Stage;
use crate::trail::abbreviate;

/// How many steps are tried near the start, and how many along random plays.
const NEARBY_STEPS: usize = 10_000;
const RANDOM_STEPS: usize = 2_000;
/// A step counts once for each so many words of a state.
const USUAL_WORDS: usize = 64;

impl Stage {
    pub fn stuck_warning(&self) -> Option<Diagnostic> {
        let rules = self.instance.rules()?;
        let end_rule = self.instance.unexpected_stuck().filter(|_| !self.instance.is_model())?;
        let search = Search { game: &*self.bare, rules, limits: &self.limits };
        // A rule that fails is reported by the work that needs it.
        let steps = search.run().ok()??.write_steps(search.game, search.game.start());
        let place =
            if steps.is_empty() { "at the start".to_owned() } else { format!("after `{}`", abbreviate(&steps, "; ")) };
        let warning = Diagnostic::warning(format!("`{}` also ends when a player has no legal move", rules.name));
        let warning = warning.label(end_rule, "this does not hold there").note(format!("that happens {place}"));
        Some(warning.note("if it is meant, say so: add `or stuck`"))
    }
}

struct Search<'a> {
    game: &'a dyn Game,
    rules: &'a Rules,
    limits: &'a Limits,
}

impl Search<'_> {
    fn run(&self) -> Result<Option<Play>> {
        let mut seen = StateSet::new(self.game.info().words());
        seen.insert(self.game.start())?;
        let (mut steps, mut tried, mut next) = (Steps::default(), 0, 0);
        while (next as usize) < seen.len() {
            let state = seen.state(next);
            tried = self.count_steps(state)?.saturating_mul(state.len().div_ceil(USUAL_WORDS)).saturating_add(tried);
            if tried > NEARBY_STEPS {
                return self.wander();
            }
            self.game.steps(state, &mut steps)?;
            if self.is_stuck(state, steps.turn)? {
                return shortest_play(self.game, self.game.start(), state, self.limits);
            }
            steps.iter().try_for_each(|(_, successor)| seen.insert(successor).map(drop))?;
            next += 1;
        }
        Ok(None)
    }

    /// Simultaneous moves multiply, so they are counted before they are listed.
    fn count_steps(&self, state: &[u64]) -> Result<usize> {
        self.game.turn(state)?.actors().try_fold(1usize, |count, actor| {
            let mut moves = Vec::new();
            self.game.moves(state, actor, &mut moves).map(|()| count.saturating_mul(moves.len()))
        })
    }

    fn wander(&self) -> Result<Option<Play>> {
        let (mut state, mut play, mut random) = (self.game.start().to_vec(), Play::default(), Random::stream(0, 0));
        for _ in 0..RANDOM_STEPS {
            match self.game.turn(&state)? {
                turn if self.is_stuck(&state, turn)? => return Ok(Some(play)),
                Turn::End => (state, play) = (self.game.start().to_vec(), Play::default()),
                turn => {
                    let mut step = Vec::new();
                    choose_step(self.game, &state, turn, &mut random, &mut step)?;
                    self.game.apply(&state.clone(), &step, &mut state)?;
                    play.0.push(step);
                }
            }
        }
        Ok(None)
    }

    fn is_stuck(&self, state: &[u64], turn: Turn) -> Result<bool> {
        Ok(turn == Turn::End && !Context::at(self.rules, state, self.limits).call(&self.rules.over, &[])?.is_true())
    }
}
