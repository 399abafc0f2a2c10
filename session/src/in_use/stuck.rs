//! Warns of a game with `end when` that gets stuck and never mentions `stuck`, which is usually a forgotten case.
//!
//! Solvers skip most positions and compiled loops do not say why a play ended, so this makes a brief search of its own.

use ludex_diagnostic::Diagnostic;
use ludex_game::graph::Explorer;
use ludex_game::{Game, Limits, Play, Random, Result, Steps, Turn, choose_step, count_steps};
use ludex_ir::{Context, MoveRule, Rules, Turns};

use crate::in_use::GameInUse;
use crate::in_use::history::abbreviate;

/// How many steps are tried near the start, and how many along random plays.
const NEARBY_STEPS: usize = 10_000;
const RANDOM_STEPS: usize = 2_000;
/// A step counts as several if its state is longer than this.
const USUAL_WORDS: usize = 64;

impl GameInUse {
    pub(crate) fn stuck_warning(&self) -> Option<Diagnostic> {
        let rules = self.instance.rules()?;
        let end_rule = self.instance.unexpected_stuck().filter(|_| !self.instance.is_model())?;
        // Such a move, like a pass in Go, is always legal.
        let is_free = |rule: &MoveRule| {
            !rule.chance && !rule.requires && rule.by.is_none() && rule.guard.is_none() && rule.parameters.is_empty()
        };
        if matches!(rules.turns, Turns::Rotating(_)) && rules.moves.iter().any(is_free) {
            return None;
        }
        let search = StuckSearch { game: &*self.bare, rules, limits: &self.context.limits };
        // A rule that fails is reported by the work that needs it.
        let steps = search.run().ok()??.write_steps(search.game, search.game.start());
        let place =
            if steps.is_empty() { "at the start".to_owned() } else { format!("after `{}`", abbreviate(&steps, "; ")) };
        let warning = Diagnostic::warning(format!("`{}` also ends when a player has no legal move", rules.name));
        let warning = warning.label(end_rule, "this does not hold there").note(format!("that happens {place}"));
        Some(warning.note("if it is meant, say so: add `or stuck`"))
    }
}

struct StuckSearch<'a> {
    game: &'a dyn Game,
    rules: &'a Rules,
    limits: &'a Limits,
}

impl StuckSearch<'_> {
    fn run(&self) -> Result<Option<Play>> {
        let words = self.game.info().words();
        let mut explorer = Explorer::new(words, self.game.start())?;
        let mut steps = Steps::default();
        let mut tried = 0usize;
        while let Some(position) = explorer.visit_next(self.limits)? {
            let state = explorer.state(position);
            tried = tried.saturating_add(count_steps(self.game, state)?.saturating_mul(words.div_ceil(USUAL_WORDS)));
            if tried > NEARBY_STEPS {
                return self.wander();
            }
            self.game.steps(state, &mut steps)?;
            if self.is_stuck(state, steps.turn)? {
                return explorer.play_to(self.game, position).map(Some);
            }
            steps.iter().try_for_each(|(_, successor)| explorer.reach(successor).map(drop))?;
        }
        Ok(None)
    }

    /// Looks along random plays.
    fn wander(&self) -> Result<Option<Play>> {
        let mut state = self.game.start().to_vec();
        let mut play = Play::default();
        let mut random = Random::stream(0, 0);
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
