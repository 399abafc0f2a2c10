//! Runs statements, and evaluates queries over the current positions.

use std::sync::Arc;

use ludex_check::{OpenLoop, Query, Round, Script, Statement, StatementKind};
use ludex_diagnostic::{Diagnostic, Kind, Span};
use ludex_game::formula::Strategy;
use ludex_ir::Value;
use ludex_query::Evaluator;

use crate::built_ins::{Analyses, calls_an_analysis};
use crate::in_use::{CurrentPosition, GameInUse};
use crate::{Datum, Failure, Outcome, Session};

/// The statement at which a script stopped, and why.
pub(crate) struct Stop {
    pub span: Span,
    pub failure: Failure,
}

impl Session {
    /// What the statements before a failure did stays done.
    pub(crate) fn run_script(&mut self, script: Script) -> Result<(), Stop> {
        self.run_statements(&script.statements)?;
        self.state.environment = script.environment;
        Ok(())
    }

    fn run_statements(&mut self, statements: &[Statement]) -> Result<(), Stop> {
        use StatementKind::{For, Let, Rounds, Use};
        for statement in statements {
            let before = matches!(statement.kind, Rounds(_) | For(_)).then(|| self.state.clone());
            let outcome = self.execute(statement);
            self.pass_on_warnings();
            match (&outcome, before) {
                // A loop that fails is taken back whole, so that none of its names is left behind.
                (Err(_), Some(before)) => self.state = before,
                (Err(_), None) if matches!(statement.kind, Use(_) | Let(..)) => {}
                _ => self.state.environment = statement.environment.clone(),
            }
            outcome.map_err(|failure| Stop { span: statement.span, failure: failure.or_at(statement.span) })?;
        }
        Ok(())
    }

    fn run_round(&mut self, round: &Round) -> Outcome<()> {
        self.run_statements(&round.statements).map_err(|stop| stop.failure.note(&round.note))
    }

    fn run_open_loop(&mut self, repeated: &OpenLoop) -> Outcome<()> {
        let members = self.forgetting(&repeated.domain, |this| this.value(&repeated.domain))?;
        members.parts().iter().enumerate().try_for_each(|(number, member)| {
            let round = self.workspace.compiler.round(repeated, number, member.clone());
            let round = self.workspace.conclude(round)?;
            self.run_round(&round)
        })
    }

    fn execute(&mut self, statement: &Statement) -> Outcome<()> {
        self.context.limits.check()?;
        match &statement.kind {
            StatementKind::Use(instance) => self.start_game(instance.clone())?,
            StatementKind::Play(program) => self.state.in_use = Some(self.in_use()?.after(program)?),
            StatementKind::Assert(claim) => self.forgetting(claim, |this| this.assert(claim, statement))?,
            StatementKind::Print(queries) => self.print(queries)?,
            StatementKind::Let(slot, query) => slot.fill(self.forgetting(query, |this| this.value(query))?),
            StatementKind::Assume(queries) => self.state.in_use = Some(self.assuming(queries)?),
            StatementKind::Rounds(rounds) => rounds.iter().try_for_each(|round| self.run_round(round))?,
            StatementKind::For(repeated) => self.run_open_loop(repeated)?,
        }
        Ok(())
    }

    fn assuming(&self, queries: &[Query]) -> Outcome<GameInUse> {
        let mut strategies: Vec<Strategy> = Vec::new();
        for query in queries {
            let missing = || Diagnostic::error("`none` is used as a strategy").at(query.span());
            for value in self.value(query)?.parts() {
                strategies.push(ludex_query::opened::<Strategy>(value).as_deref().cloned().ok_or_else(missing)?);
            }
        }
        self.in_use()?.assuming(&strategies)
    }

    fn print(&mut self, queries: &[Query]) -> Outcome<()> {
        let written = queries.iter().map(|query| match self.forgetting(query, |this| this.value(query))? {
            Value::Text(text) => Ok(text.to_string()),
            value => {
                self.explain_missing_strategy(&value, query);
                Ok(self.datum(&value, query)?.written_in(self.notation))
            }
        });
        let line = written.collect::<Outcome<Vec<_>>>()?.join(" ");
        Ok(self.context.listener.print(&line)?)
    }

    fn assert(&mut self, claim: &Query, statement: &Statement) -> Outcome<()> {
        let Some(in_use) = self.state.in_use.clone().filter(|_| claim.needs_position()) else {
            return if self.value(claim)?.is_true() { Ok(()) } else { Err(self.refute(claim, statement, None)) };
        };
        // Beside a modality, a formula would run the analysis at every position of the game, and not just at this one.
        if in_use.current.len() == 1 && calls_an_analysis(claim) && self.holds_here(claim)? {
            return Ok(());
        }
        let formula = in_use.evaluator().formula(claim).map_err(|error| in_use.explain(error, &in_use.current[0]))?;
        match in_use.first_counterexample(&formula)? {
            Some(current) => Err(self.refute(claim, statement, Some((&formula, &current)))),
            None => Ok(()),
        }
    }

    /// A fault counts as false, since the formula may not depend on the part that fails.
    fn holds_here(&self, claim: &Query) -> Outcome<bool> {
        match self.value(claim) {
            Err(failure) if failure.cause().kind == Kind::Error => Ok(false),
            outcome => outcome.map(|truth| truth.is_true()),
        }
    }

    /// The one value that a query has over the current positions.
    pub(crate) fn value(&self, query: &Query) -> Outcome<Value> {
        let Some(in_use) = self.state.in_use.as_ref().filter(|_| query.needs_position()) else {
            return self.value_at(query, None);
        };
        let samples = in_use.samples(query)?;
        let first = &samples[0];
        let value = self.value_at(query, Some(first))?;
        for current in &samples[1..] {
            let other = self.value_at(query, Some(current))?;
            if other == value {
                continue;
            }
            // Results of analyses are equal only if they are one object, but those that read alike will do.
            let (here, there) = (self.datum(&value, query)?, self.datum(&other, query)?);
            if here != there {
                return Err(Diagnostic::error("this has more than one value over the current positions")
                    .at(query.span())
                    .note(format!("it is {} {}", here.brief(), first.whereabouts()))
                    .note(format!("it is {} {}", there.brief(), current.whereabouts()))
                    .note("`values(...)` lists them all")
                    .into());
            }
        }
        Ok(value)
    }

    pub(crate) fn value_at(&self, query: &Query, current: Option<&CurrentPosition>) -> Outcome<Value> {
        let Some(in_use) = &self.state.in_use else {
            let analyses = Arc::new(Analyses::new(&self.context, self.sets));
            let value = Evaluator::new(None, analyses.clone(), self.context.limits.clone()).value(query, None);
            self.context.warn_all(analyses.take_warnings());
            return Ok(value?);
        };
        let current = current.unwrap_or(&in_use.current[0]);
        let value = in_use.evaluator().value(query, Some((&current.position, &in_use.checker)));
        value.map_err(|error| if query.needs_position() { in_use.explain(error, current) } else { error.into() })
    }

    pub(crate) fn datum(&self, value: &Value, query: &Query) -> Outcome<Datum> {
        let in_use = self.state.in_use.as_ref();
        Datum::of(value, query.ty(), in_use, &self.context.limits).map_err(|error| match in_use {
            Some(in_use) => in_use.explain(error, &in_use.current[0]),
            None => error.into(),
        })
    }
}
