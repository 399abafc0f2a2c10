//! The built-in calls that analyse a game. Each family has a file, and a line in [`Analyses::analyse`].

mod information;
pub(crate) mod solving;

use std::sync::{Arc, Mutex, PoisonError};

use ludex_check::{Analysis, Analyst, Argument, Instance, Place, Request};
use ludex_diagnostic::Diagnostic;
use ludex_game::formula::{Proposition, Strategy};
use ludex_game::{Limits, Result};
use ludex_ir::{Function, Opaque, Rules, Type, Value};

use self::solving::{Solution, Solutions};
use crate::logic::{self, Reasons, comparisons, profiles};
use crate::stage::{Current, Stage};
use crate::{Engine, Feature};

/// What the evaluator of one `use` calls back.
pub(crate) struct Analyses {
    engine: Engine,
    limits: Limits,
    current: Mutex<Arc<[Current]>>,
    solutions: Solutions,
    pub reasons: Reasons,
}

impl Analyses {
    pub fn new(engine: Engine, limits: Limits) -> Analyses {
        Analyses {
            engine,
            limits,
            current: Mutex::default(),
            solutions: Solutions::default(),
            reasons: Reasons::default(),
        }
    }

    pub fn set_current(&self, current: Arc<[Current]>) {
        *self.current.lock().unwrap_or_else(PoisonError::into_inner) = current;
    }

    /// `values(e)`
    fn values(&self, request: &Request, (_, oracle): Place) -> Result<Value> {
        let [Argument::Deferred(expression)] = &request.arguments[..] else { unreachable!("its signature says so") };
        let current = self.current.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let values = current.iter().map(|current| expression.at((&current.position, oracle)));
        Ok(Value::set(values.collect::<Result<_>>()?))
    }
}

impl Analyst for Analyses {
    fn proposition(&self, rules: &Arc<Rules>, function: Function) -> Arc<dyn Proposition> {
        self.engine.proposition(rules, function, &self.limits)
    }

    fn analyse(&self, request: &Request, place: Option<Place>) -> Result<Value> {
        let limits = &self.limits;
        let here = || place.ok_or_else(|| Diagnostic::error("there is no game in use").at(request.span));
        match request.analysis {
            Analysis::Values => self.values(request, here()?),
            Analysis::Solve => self.solutions.begin(request, here()?, limits),
            Analysis::SolutionValue | Analysis::SolutionExact | Analysis::SolutionBest => solving::field(request),
            Analysis::SolutionStrategy => solving::field(request),
            Analysis::Synthesise => logic::synthesise(request, here()?),
            Analysis::Expected | Analysis::IsNash | Analysis::IsSubgamePerfect => {
                profiles::judge(request, here()?, &self.reasons, limits)
            }
            Analysis::Powers => comparisons::list_powers(first_value(request).int() as usize, here()?),
            Analysis::Bisimilar | Analysis::TraceEquivalent | Analysis::PowerEquivalent => {
                comparisons::compare(request, self.engine, &self.reasons, limits)
            }
            Analysis::InformationSets => information::count_sets(request, here()?, limits),
            Analysis::PerfectRecall | Analysis::NoMiracles => information::has_property(request, here()?, limits),
            _ => Err(Feature::Word(request.analysis.name()).not_supported().at(request.span).into()),
        }
    }
}

/// The first argument of a call whose signature makes it a plain value.
fn first_value(request: &Request) -> &Value {
    let Some(Argument::Value(value)) = request.arguments.first() else { unreachable!("its signature says so") };
    value
}

/// How the result of an analysis is printed.
pub(crate) fn write(opaque: &Opaque, ty: &Type, stage: Option<&Stage>) -> Result<String> {
    if let Some(solution) = opaque.0.downcast_ref::<Solution>() {
        solution.write()
    } else if let Some(instance) = opaque.0.downcast_ref::<Instance>() {
        Ok(instance.name.clone())
    } else if let Some((strategy, stage)) = opaque.0.downcast_ref::<Strategy>().zip(stage) {
        logic::write_strategy(strategy, stage)
    } else {
        Ok(format!("<{ty}>"))
    }
}
