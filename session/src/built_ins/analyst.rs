//! Answers the evaluator's requests, and keeps what the analyses of one `use` share.

use std::sync::{Arc, OnceLock};

use ludex_check::Instance;
use ludex_check::built_ins::parameters::Takes;
use ludex_diagnostic::Diagnostic;
use ludex_game::formula::{Pattern, Proposition, Question};
use ludex_game::{Player, Result};
use ludex_ir::{Function, Rules, Value};
use ludex_logic::{ModelChecker, PositionSet};
use ludex_query::{Analyst, EvaluateAtStart, EvaluationPoint, LetterQuestion, Request};
use ludex_validity::Letter;

use parking_lot::Mutex;

use super::solving::LazySolution;
use super::{Call, Evaluate, elsewhere};
use crate::Sets;
use crate::constructions::refereed;
use crate::context::Context;
use crate::in_use::{CurrentPosition, GameInUse};
use crate::logic::Reasons;
use crate::stored::SolvedPositions;

pub(crate) struct Analyses {
    pub(super) context: Context,
    pub(super) current: Mutex<Arc<[CurrentPosition]>>,
    /// Present if those are only the first few.
    pub(super) unlisted: Mutex<Option<PositionSet>>,
    /// It is kept because scripts ask for its fields one call at a time.
    pub(super) latest_solution: Mutex<Option<Arc<LazySolution>>>,
    /// The game that an analysis was last given, for the same reason.
    pub(super) latest_other: Mutex<Option<GameInUse>>,
    /// How such a game keeps its sets of positions.
    pub(super) sets: Sets,
    pub store: OnceLock<Arc<SolvedPositions>>,
    /// Present if the game in use is written as rules.
    pub rules: OnceLock<Arc<Rules>>,
    pub(super) grundy_numbers: Mutex<Option<ludex_solve::GrundyNumbers>>,
    pub reasons: Reasons,
    warnings: Mutex<Vec<Diagnostic>>,
}

/// The analyses of a game in use. What they keep points back to them through the diagrams, so this clears it at the
/// end of that use.
pub(crate) struct AnalysesInUse(pub Arc<Analyses>);

impl Drop for AnalysesInUse {
    fn drop(&mut self) {
        let Analyses { current, unlisted, latest_solution, .. } = &*self.0;
        (*current.lock(), *unlisted.lock(), *latest_solution.lock()) = Default::default();
    }
}

impl Analyses {
    pub fn new(context: &Context, sets: Sets) -> Analyses {
        Analyses {
            context: context.clone(),
            current: Mutex::default(),
            unlisted: Mutex::default(),
            latest_solution: Mutex::default(),
            latest_other: Mutex::default(),
            sets,
            store: OnceLock::new(),
            rules: OnceLock::new(),
            grundy_numbers: Mutex::default(),
            reasons: Reasons::default(),
            warnings: Mutex::default(),
        }
    }

    pub fn set_current(&self, in_use: &GameInUse) {
        *self.current.lock() = in_use.current.clone();
        *self.unlisted.lock() = in_use.unlisted().cloned();
    }

    pub fn take_warnings(&self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.warnings.lock())
    }
}

impl Analyst for Analyses {
    fn proposition(&self, rules: &Arc<Rules>, function: Function) -> Arc<dyn Proposition> {
        self.context.engine.proposition(rules, function, &self.context.limits)
    }

    fn analyse(&self, request: &Request, point: Option<EvaluationPoint>) -> Result<Value> {
        let evaluate = request.built_in.evaluation::<Evaluate>().expect("the evaluator answers all other built-ins");
        let name = request.built_in.name;
        // A field has no parameters, and takes the result that it belongs to.
        let is_about_the_game = match request.built_in.parameters.first() {
            Some(first) => first.takes != Takes::Game,
            None => request.arguments.is_empty(),
        };
        let lists = is_about_the_game && !["solve", "values"].contains(&name);
        if let Some((_, oracle)) = point.filter(|_| lists) {
            ModelChecker::behind(oracle).refuse(&format!("`{name}`"))?;
        }
        let call = &Call { request, point, analyses: self, limits: &self.context.limits };
        elsewhere::field(call, *evaluate).unwrap_or_else(|| super::automata::with_memories(call, *evaluate))
    }

    fn at_start(&self, game: &Arc<Instance>, evaluate: EvaluateAtStart) -> Result<Value> {
        self.at_start_of(game, evaluate)
    }

    fn written(&self, moves: &Value, (_, oracle): EvaluationPoint) -> Value {
        elsewhere::written(moves, &*oracle.game())
    }

    fn wins(&self, player: Player, point: EvaluationPoint) -> Result<Value> {
        refereed::wins(player, point, &self.reasons)
    }

    fn decide(&self, question: &LetterQuestion) -> Result<Value> {
        crate::validity::answer(question, &self.context, &self.reasons)
    }

    fn atom(&self, name: &str) -> Arc<dyn Question> {
        Arc::new(Letter(name.into()))
    }

    fn action(&self, name: &str) -> Arc<dyn Pattern> {
        Arc::new(Letter(name.into()))
    }

    /// A call inside a formula may be made at many positions, so each warning is kept once.
    fn warn(&self, warning: Diagnostic) {
        let mut warnings = self.warnings.lock();
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }
}
