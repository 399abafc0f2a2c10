//! The built-in calls that analyse a game. Each family has a file, and a line in [`Analyses::analyse`].

mod information;
mod solving;

use std::sync::{Arc, OnceLock};

use ludex_check::{Analysis, Analyst, Argument, Instance, Place, Request};
use ludex_diagnostic::Diagnostic;
use ludex_game::formula::{Proposition, Strategy};
use ludex_game::{Information, Limits, Result};
use ludex_ir::{Function, Opaque, Rules, Type, Value};
use ludex_logic::ModelChecker;
use ludex_store::Database;
use parking_lot::Mutex;

use self::solving::{Solution, Solutions};
use crate::constructions::{self, refereed};
use crate::equilibria::{self, calls};
use crate::logic::{self, Reasons, comparisons, profiles};
use crate::stage::{Current, Stage};
use crate::{Engine, dynamics};

/// What the evaluator of one `use` calls back.
pub(crate) struct Analyses {
    engine: Engine,
    limits: Limits,
    current: Mutex<Arc<[Current]>>,
    solutions: Solutions,
    pub store: OnceLock<Arc<Database>>,
    pub reasons: Reasons,
    warnings: Mutex<Vec<Diagnostic>>,
}

impl Analyses {
    pub fn new(engine: Engine, limits: Limits) -> Analyses {
        let (current, solutions, store, reasons, warnings) = Default::default();
        Analyses { engine, limits, current, solutions, store, reasons, warnings }
    }

    pub fn set_current(&self, current: Arc<[Current]>) {
        *self.current.lock() = current;
    }

    pub fn take_warnings(&self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.warnings.lock())
    }

    /// `values(e)`
    fn values(&self, request: &Request, (_, oracle): Place) -> Result<Value> {
        let [Argument::Deferred(expression)] = &request.arguments[..] else { unreachable!("its signature says so") };
        let current = self.current.lock().clone();
        let values = current.iter().map(|current| expression.at((&current.position, oracle)));
        Ok(Value::set(values.collect::<Result<_>>()?))
    }
}

impl Analyst for Analyses {
    fn proposition(&self, rules: &Arc<Rules>, function: Function) -> Arc<dyn Proposition> {
        self.engine.proposition(rules, function, &self.limits)
    }

    /// A call inside a formula may be made at many positions, so each warning is kept once.
    fn warn(&self, warning: Diagnostic) {
        let mut warnings = self.warnings.lock();
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }

    fn analyse(&self, request: &Request, place: Option<Place>) -> Result<Value> {
        let (limits, warn) = (&self.limits, &|warning| self.warn(warning));
        let here = || place.ok_or_else(|| Diagnostic::error("there is no game in use").at(request.span));
        if let Some((position, oracle)) = place.filter(|_| dynamics::plays_on(request.analysis)) {
            ModelChecker::behind(oracle).require_playable(position)?;
        }
        let is_open = place.is_some_and(|(_, oracle)| oracle.game().info().information == Information::Perfect);
        match request.analysis {
            Analysis::Values => self.values(request, here()?),
            Analysis::Solve => self.solutions.begin(request, here()?, self.store.get(), limits),
            Analysis::SolutionValue | Analysis::SolutionExact | Analysis::SolutionBest => solving::field(request),
            Analysis::SolutionStrategy | Analysis::SolutionWitness => solving::field(request),
            Analysis::Wins => refereed::wins(first_value(request).int() as usize, here()?, &self.reasons),
            Analysis::Holds | Analysis::Previous | Analysis::RoundsPlayed => constructions::read(request, here()?),
            Analysis::Atom => unreachable!("the evaluator refuses a letter"),
            Analysis::Synthesise => logic::synthesise(request, here()?),
            Analysis::Expected | Analysis::IsNash | Analysis::IsSubgamePerfect | Analysis::Exploitability
                if is_open =>
            {
                profiles::judge(request, here()?, &self.reasons, limits)
            }
            Analysis::BestResponse if is_open => profiles::best_response(request, here()?),
            Analysis::Expected => equilibria::profiles::expected(request, here()?, limits),
            Analysis::IsNash | Analysis::IsSubgamePerfect | Analysis::IsPerfectBayesian => {
                self.reasons.verdict(equilibria::profiles::flaw(request, here()?, limits)?.map(|flaw| || Ok(flaw)))
            }
            Analysis::Powers => comparisons::list_powers(first_value(request).int() as usize, here()?, limits),
            Analysis::Bisimilar | Analysis::TraceEquivalent | Analysis::PowerEquivalent => {
                comparisons::compare(request, self.engine, &self.reasons, limits)
            }
            Analysis::Nash => calls::nash(request, here()?, warn, limits),
            Analysis::EquilibriumPayoff | Analysis::EquilibriumStrategy => calls::field(request),
            Analysis::Undominated => calls::undominated(request, here()?, limits),
            Analysis::BestResponse => equilibria::profiles::best_response(request, here()?, warn, limits),
            Analysis::Exploitability => equilibria::profiles::exploitability(request, here()?, warn, limits),
            Analysis::InformationSets => information::count_sets(request, here()?, limits),
            Analysis::PerfectRecall | Analysis::NoMiracles => {
                information::has_property(request, here()?, &self.reasons, limits)
            }
            Analysis::Dominated
            | Analysis::MostPlausible
            | Analysis::Defensible
            | Analysis::Plays
            | Analysis::RationalisingBelief
            | Analysis::FromUpdates => dynamics::analyse(request, here()?, &self.reasons),
            Analysis::Prob | Analysis::Expectation | Analysis::Expect | Analysis::Toss => {
                unreachable!("the evaluator answers these")
            }
        }
    }
}

/// The first argument of a call whose signature makes it a plain value.
pub(crate) fn first_value(request: &Request) -> &Value {
    let Some(Argument::Value(value)) = request.arguments.first() else { unreachable!("its signature says so") };
    value
}

/// How the result of an analysis is printed.
pub(crate) fn write(opaque: &Opaque, ty: &Type, stage: Option<&Stage>) -> Result<String> {
    if let Some(solution) = opaque.0.downcast_ref::<Solution>() {
        solution.write()
    } else if let Some(equilibrium) = opaque.0.downcast_ref::<calls::Equilibrium>() {
        Ok(equilibrium.write())
    } else if let Some(instance) = opaque.0.downcast_ref::<Instance>() {
        Ok(instance.name.clone())
    } else if let Some((strategy, stage)) = opaque.0.downcast_ref::<Strategy>().zip(stage) {
        logic::write_strategy(strategy, stage)
    } else {
        Ok(format!("<{ty}>"))
    }
}
