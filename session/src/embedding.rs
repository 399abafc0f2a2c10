//! What the `ludex` crate needs in order to hand positions to a program, and to take them back.

use std::sync::Arc;

use ludex_game::Game;
use ludex_game::formula::{Formula, Oracle};

use crate::{Outcome, Session};

/// The one current position, with its game.
pub struct Place {
    /// The game whose positions hold what the players remember.
    pub game: Arc<dyn Game>,
    /// The quickest game with the same plays. Its states are the first words of positions.
    pub rules: Arc<dyn Game>,
    pub position: Vec<u64>,
}

impl Session {
    pub fn place(&self) -> Outcome<Place> {
        let (stage, position) = (self.stage()?, self.at_position(|_, position, _| Ok(position.to_vec()))?);
        Ok(Place { game: stage.game(), rules: stage.plain_rules(), position })
    }

    /// Makes a position current, provided that `game` is the one in use, and says whether it is.
    pub fn go_to(&mut self, game: &Arc<dyn Game>, position: Vec<u64>) -> bool {
        let stage = self.state.stage.as_mut().filter(|stage| Arc::ptr_eq(&stage.game(), game));
        stage.map(|stage| stage.jump(position)).is_some()
    }

    /// It has a meaning for as long as the same game is in use.
    pub fn prepare_formula(&mut self, text: &str) -> Outcome<Formula> {
        let expr = self.loader.snippet("<formula>", text, ludex_grammar::parse_expression)?;
        let query = self.ask_compiler(|compiler, environment| compiler.formula(environment, &expr))?;
        Ok(self.stage()?.evaluator().formula(&query)?)
    }

    /// Whether the formula holds at every current position.
    pub fn satisfies(&mut self, formula: &Formula) -> Outcome<bool> {
        let stage = self.stage()?;
        // `values` asks the evaluator which positions are current.
        stage.evaluator();
        let truth = stage.current.iter().try_fold(true, |all, current| -> Outcome<bool> {
            Ok(all && stage.checker.holds(formula, &current.position).map_err(|error| stage.explain(error, current))?)
        });
        self.pass_on_warnings();
        truth
    }
}
