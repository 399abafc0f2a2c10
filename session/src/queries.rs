//! Answers what is typed about the current positions: expressions, formulas and their types.

use ludex_check::Query;
use ludex_diagnostic::Span;
use ludex_game::formula::Formula;
use ludex_ir::{Interval, Type};

use crate::{Datum, Outcome, Session};

impl Session {
    /// The names that an expression could use now.
    pub fn names(&self) -> Vec<String> {
        self.workspace.compiler.names(&self.state.environment)
    }

    /// Where the name that an expression could use now is declared, if it is.
    pub fn declaration(&self, name: &str) -> Option<Span> {
        Some(self.state.environment.describe(name)?.span).filter(|span| *span != Span::NOWHERE)
    }

    pub(crate) fn query(&mut self, expression: &str) -> Outcome<Query> {
        let expr = self.workspace.loader.snippet("<expression>", expression, ludex_grammar::parse_expression)?;
        self.ask_compiler(|compiler, environment| compiler.query(environment, &expr))
    }

    pub fn evaluate(&mut self, expression: &str) -> Outcome<Datum> {
        let query = self.query(expression)?;
        let value = self.forgetting(&query, |this| this.value(&query));
        let value = value.inspect(|value| self.explain_missing_strategy(value, &query));
        let datum = value.and_then(|value| self.datum(&value, &query));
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

    /// `name` is what messages call the text.
    fn condition(&mut self, name: &str, text: &str) -> Outcome<Query> {
        let syntax = self.workspace.loader.snippet(name, text, ludex_grammar::parse_expression)?;
        self.ask_compiler(|compiler, environment| compiler.formula(environment, &syntax))
    }

    pub(crate) fn formula(&mut self, name: &str, text: &str) -> Outcome<(Query, Formula)> {
        let query = self.condition(name, text)?;
        let formula = self.in_use()?.evaluator().formula(&query)?;
        Ok((query, formula))
    }

    /// It has a meaning for as long as the same game is in use.
    pub fn prepare_formula(&mut self, text: &str) -> Outcome<Formula> {
        Ok(self.formula("<formula>", text)?.1)
    }

    /// Whether the formula holds at every current position.
    pub fn satisfies(&self, formula: &Formula) -> Outcome<bool> {
        let counterexample = self.in_use()?.first_counterexample(formula);
        self.pass_on_warnings();
        Ok(counterexample?.is_none())
    }

    /// Why a formula is true, or else why it is false at the first current position where it is.
    pub fn why(&mut self, text: &str) -> Outcome<Vec<String>> {
        if self.state.in_use.is_none() {
            let query = self.condition("<formula>", text)?;
            let truth = self.value(&query)?.is_true();
            return Ok([truth.to_string()].into_iter().chain(self.last_objection(&query, None)).collect());
        }
        let (query, _) = self.formula("<formula>", text)?;
        self.forgetting(&query, |this| this.explain_truth(&query))
    }

    fn explain_truth(&self, query: &Query) -> Outcome<Vec<String>> {
        let in_use = self.in_use()?;
        let formula = in_use.evaluator().formula(query)?;
        let counterexample = in_use.first_counterexample(&formula)?;
        self.pass_on_warnings();
        let truth = counterexample.is_none();
        let current = counterexample.as_ref().unwrap_or(&in_use.current[0]);
        let lines = [format!("{truth} {}", current.whereabouts())].into_iter().chain(self.reasons(&formula, current)?);
        Ok(lines.chain(self.last_objection(query, Some(current))).collect())
    }

    /// How the game is compiled, with the intermediate and the machine code if they are wanted.
    #[cfg(feature = "jit")]
    pub fn explain(&mut self, ir: bool, assembly: bool) -> Outcome<String> {
        use ludex_diagnostic::Diagnostic;
        use ludex_jit::module::Capture;

        self.give_parity_game_its_names()?;
        let instance = &self.in_use()?.instance;
        if instance.is_knowledge_game() {
            return Err(Diagnostic::error("a knowledge game is played by product update, and is not compiled").into());
        }
        let not_compiled = || Diagnostic::error(format!("`{}` is a table, with no rules to compile", instance.name));
        let place = |span| self.context.sources.locate(span).map(|location| location.to_string());
        Ok(ludex_jit::masks::explain(instance.rules().ok_or_else(not_compiled)?, Capture { ir, assembly }, &place)?)
    }

    #[cfg(not(feature = "jit"))]
    pub fn explain(&mut self, _ir: bool, _assembly: bool) -> Outcome<String> {
        Err(crate::failure::missing_feature("compiling to machine code", "jit").into())
    }
}
