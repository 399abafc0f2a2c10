//! The questions that commands ask of a session.

use dashu_int::UBig;
use ludex_check::Query;
use ludex_game::formula::Oracle;
use ludex_game::information::{self, TreeSize};
use ludex_game::{Game, Information, Limits, Result, Tally};
use ludex_ir::{Interval, Type};

use crate::solving;
use crate::{Datum, Outcome, Session};

impl Session {
    /// Runs work that starts from the one current position.
    pub(crate) fn at_position<T>(&self, work: impl FnOnce(&dyn Game, &[u64], &Limits) -> Result<T>) -> Outcome<T> {
        let stage = self.stage()?;
        stage.checker.require_playable(&stage.current[0].position)?;
        let current = stage.only_position()?;
        work(&*stage.game(), &current.position, &self.limits).map_err(|error| stage.explain(error, current))
    }

    pub fn game_name(&self) -> Option<&str> {
        Some(&self.state.stage.as_ref()?.instance.name)
    }

    pub fn players(&self) -> Outcome<Vec<String>> {
        Ok(self.stage()?.bare.info().players.clone())
    }

    pub fn current_positions(&self) -> usize {
        self.state.stage.as_ref().map_or(0, |stage| stage.current.len())
    }

    /// The names that an expression could use now.
    pub fn names(&self) -> Vec<String> {
        self.compiler.names(&self.state.environment)
    }

    pub(crate) fn query(&mut self, expression: &str) -> Outcome<Query> {
        let expr = self.loader.snippet("<expression>", expression, ludex_grammar::parse_expression)?;
        self.ask_compiler(|compiler, environment| compiler.query(environment, &expr))
    }

    pub fn evaluate(&mut self, expression: &str) -> Outcome<Datum> {
        let query = self.query(expression)?;
        let datum = self.value(&query).and_then(|value| self.datum(&value, &query));
        self.pass_on_warnings();
        datum.map_err(|failure| failure.or_at(query.span()))
    }

    pub fn type_of(&mut self, expression: &str) -> Outcome<String> {
        Ok(match self.query(expression)?.ty() {
            Type::Int(Interval { low, high }) if low == high => Type::INT.to_string(),
            ty => ty.to_string(),
        })
    }

    pub fn is_move(&mut self, expression: &str) -> bool {
        self.query(expression).is_ok_and(|query| *query.ty() == Type::Move)
    }

    /// Why a formula is true, or else why it is false at the first current position where it is.
    pub fn why(&mut self, formula: &str) -> Outcome<Vec<String>> {
        let expr = self.loader.snippet("<formula>", formula, ludex_grammar::parse_expression)?;
        let query = self.ask_compiler(|compiler, environment| compiler.formula(environment, &expr))?;
        let stage = self.stage()?;
        let formula = stage.evaluator().formula(&query)?;
        let mut shown = (&stage.current[0], true);
        for current in stage.current.iter() {
            if !stage.checker.holds(&formula, &current.position).map_err(|error| stage.explain(error, current))? {
                shown = (current, false);
                break;
            }
        }
        let (current, truth) = shown;
        let lines = [format!("{truth} {}", current.whereabouts())].into_iter().chain(self.reasons(&formula, current)?);
        Ok(lines.chain(self.last_objection(&query, Some(current))).collect())
    }

    pub fn count_positions(&self) -> Outcome<u64> {
        match &self.stage()?.checker {
            model if model.is_model() => Ok(model.graph()?.len() as u64),
            _ => self.check_moves().and_then(|()| self.at_position(solving::count_positions)),
        }
    }

    /// What players perceive does not change which plays there are, so this uses the rules alone, which is quicker.
    pub fn count_plays(&self, steps: u64) -> Outcome<UBig> {
        let rules = &*self.stage()?.plain_rules();
        self.at_position(|_, position, limits| {
            ludex_solve::count_plays(rules, &position[..rules.info().words()], steps, limits)
        })
    }

    /// The size of the tree of plays, and whether every player has perfect recall.
    pub fn count_tree(&self) -> Outcome<(TreeSize, bool)> {
        self.at_position(|game, position, limits| {
            if game.info().information == Information::Perfect {
                return Ok((ludex_solve::count_tree(game, position, limits)?, true));
            }
            let size = information::tree_size(game, position, limits)?;
            let mut lapses = (0..game.info().players.len())
                .map(|player| information::perfect_recall(game, position, player, limits));
            Ok((size, lapses.find_map(Result::transpose).transpose()?.is_none()))
        })
    }

    /// Random players ignore what they perceive, so this too uses the rules alone.
    pub fn play_out(&self, count: u64, seed: u64) -> Outcome<Tally> {
        let rules = &*self.stage()?.plain_rules();
        self.at_position(|_, position, limits| {
            ludex_solve::play_out(rules, &position[..rules.info().words()], count, seed, limits)
        })
    }

    /// How the game is compiled, with the intermediate and the machine code if they are wanted.
    #[cfg(feature = "jit")]
    pub fn explain(&mut self, ir: bool, assembly: bool) -> Outcome<String> {
        use ludex_diagnostic::Diagnostic;
        use ludex_jit::module::Capture;

        self.give_parity_game_its_names()?;
        let instance = &self.stage()?.instance;
        let not_compiled = || Diagnostic::error(format!("`{}` is a table, with no rules to compile", instance.name));
        let place = |span| self.sources.locate(span).map(|location| location.to_string());
        Ok(ludex_jit::masks::explain(instance.rules().ok_or_else(not_compiled)?, Capture { ir, assembly }, &place)?)
    }

    #[cfg(not(feature = "jit"))]
    pub fn explain(&mut self, _ir: bool, _assembly: bool) -> Outcome<String> {
        Err(crate::failure::missing_feature("compiling to machine code", "jit").into())
    }
}
