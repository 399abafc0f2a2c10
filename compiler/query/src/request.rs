//! What a query leaves to the session: compiling its propositions, and analysing the game.

use std::sync::Arc;

use ludex_check::Instance;
use ludex_check::built_ins::BuiltIn;
use ludex_check::quote::{Inquiry, LetterKind};
use ludex_diagnostic::{Diagnostic, Span};
use ludex_game::formula::{Formula, Pattern, Proposition, Question, Strategy};
use ludex_game::{Player, Result};
use ludex_ir::{Function, Rules, Type, Value};

use crate::{Deferred, EvaluationPoint, Evaluator};

/// Works out a value, given the evaluator of some game and the start of that game.
pub type EvaluateAtStart<'a> = &'a dyn Fn(&Evaluator, EvaluationPoint) -> Result<Value>;

pub trait Analyst: Send + Sync {
    /// The function has no parameters and asks nothing.
    fn proposition(&self, rules: &Arc<Rules>, function: Function) -> Arc<dyn Proposition>;

    /// A call of a built-in that the analyst has added to the table. It has a position unless it is given its games.
    fn analyse(&self, request: &Request, point: Option<EvaluationPoint>) -> Result<Value>;

    /// A value at the start of another game, in a form that can leave that game.
    fn at_start(&self, game: &Arc<Instance>, evaluate: EvaluateAtStart) -> Result<Value>;

    /// A move or a list of moves of this game, in that form.
    fn written(&self, moves: &Value, point: EvaluationPoint) -> Value;

    /// Whether a player has a winning strategy in a logic game.
    fn wins(&self, player: Player, point: EvaluationPoint) -> Result<Value>;

    fn decide(&self, question: &LetterQuestion) -> Result<Value>;

    /// The leaves that stand for letters in the formula of such a question.
    fn atom(&self, name: &str) -> Arc<dyn Question>;
    fn action(&self, name: &str) -> Arc<dyn Pattern>;

    /// The same warning may come from many positions.
    fn warn(&self, warning: Diagnostic);
}

/// A call of `valid`, `satisfiable` or `countermodel`.
pub struct LetterQuestion<'a> {
    pub inquiry: Inquiry,
    /// All that are declared where it is asked.
    pub letters: &'a [(LetterKind, Arc<str>)],
    pub formula: Formula,
    pub span: Span,
}

#[derive(Clone)]
pub struct Request {
    pub built_in: &'static BuiltIn,
    /// In the order of the parameters, with defaults filled in. A field takes the result that it belongs to.
    pub arguments: Vec<Argument>,
    pub result: Type,
    pub span: Span,
}

#[derive(Clone)]
pub enum Argument {
    Value(Value),
    Formula(Formula),
    Strategies(Vec<Strategy>),
    Deferred(Deferred),
    Game(Arc<Instance>),
}
