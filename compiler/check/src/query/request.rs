//! What a query leaves to the session: compiling its propositions, and analysing the game.

use std::sync::Arc;

use ludex_diagnostic::{Diagnostic, Span};
use ludex_game::Result;
use ludex_game::formula::{Formula, Proposition, Strategy};
use ludex_ir::{Function, Rules, Type, Value};

use super::{Deferred, Place};
use crate::{Instance, signatures};

pub trait Analyst: Send + Sync {
    /// The function has no parameters and asks nothing.
    fn proposition(&self, rules: &Arc<Rules>, function: Function) -> Arc<dyn Proposition>;

    /// There is a place unless the analysis only compares games.
    fn analyse(&self, request: &Request, place: Option<Place>) -> Result<Value>;

    /// The same warning may come from many positions.
    fn warn(&self, _warning: Diagnostic) {}
}

pub struct Request {
    pub analysis: Analysis,
    /// In the order of the parameters, with defaults filled in. A field takes the result that it belongs to.
    pub arguments: Vec<Argument>,
    pub result: Type,
    pub span: Span,
}

pub enum Argument {
    Value(Value),
    Formula(Formula),
    Strategies(Vec<Strategy>),
    Deferred(Deferred),
    Game(Arc<Instance>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Analysis {
    Values,
    /// The rule for ties is 0 for `pessimistic`, 1 for `optimistic` and 2 for `first`.
    Solve,
    SolutionValue,
    SolutionExact,
    SolutionStrategy,
    SolutionBest,
    SolutionWitness,
    Nash,
    EquilibriumPayoff,
    EquilibriumStrategy,
    Undominated,
    BestResponse,
    Exploitability,
    Expected,
    IsNash,
    IsSubgamePerfect,
    IsPerfectBayesian,
    Synthesise,
    Powers,
    InformationSets,
    PerfectRecall,
    NoMiracles,
    /// `wins` in a logic game.
    Wins,
    /// A proposition of a combined game, with its name.
    Holds,
    Previous,
    RoundsPlayed,
    Bisimilar,
    TraceEquivalent,
    PowerEquivalent,
    Dominated,
    MostPlausible,
    Defensible,
    Plays,
    RationalisingBelief,
    FromUpdates,
    /// This and the three that follow are answered by the evaluator.
    Prob,
    Expectation,
    Expect,
    /// A `random` variable, with its bias.
    Toss,
    /// A letter of `atoms`, with its name.
    Atom,
}

impl Analysis {
    /// The name that it has in source.
    pub fn name(self) -> &'static str {
        match self {
            Analysis::SolutionValue => "value",
            Analysis::SolutionExact => "exact",
            Analysis::SolutionStrategy | Analysis::EquilibriumStrategy => "strategy",
            Analysis::SolutionBest => "best",
            Analysis::SolutionWitness => "witness",
            Analysis::Wins => "wins",
            Analysis::EquilibriumPayoff => "payoff",
            Analysis::Toss => "random",
            Analysis::Atom => "atoms",
            _ => signatures::of_analysis(self).map_or("analysis", |signature| signature.name),
        }
    }

    pub(crate) fn compares_games(self) -> bool {
        matches!(self, Analysis::Bisimilar | Analysis::TraceEquivalent | Analysis::PowerEquivalent)
    }
}
