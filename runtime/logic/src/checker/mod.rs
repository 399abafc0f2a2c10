//! The model checker, and the answers that it keeps.
//!
//! Its methods are in this folder, and those that use decision diagrams in `symbolic`: `model` describes what is being checked, `engines` evaluates formulas, and
//! `atoms` evaluates their leaves. The rest of the crate, and other crates, are functions that take a checker.

mod atoms;
mod engines;
mod model;

use std::any::Any;
use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use dashu_int::UBig;
use fixedbitset::FixedBitSet;
use ludex_game::formula::{Destination, Formula, Oracle, Program, Quantity, Strategy, Variable, Vocabulary};
use ludex_game::graph::{Graph, Position};
use ludex_game::{Game, Limits, Move, Player, Rational, Result};

use crate::global::{CachedArrows, FaultBounds, select};
use crate::models::probability::expectation;
use crate::programs::steps::strategy_offers;
use crate::symbolic::Effort;
use crate::updates::public::UpdatedModels;
use crate::updates::running::destinations;
use engines::CompiledFormulas;
use model::CheckedModel;

pub(crate) use atoms::at_position;
pub use engines::unless_faulty;
pub(crate) use model::ModelExtras;

/// Backward induction, which the program `best` follows in a game with payoffs.
pub trait BestMoveSolver: Send + Sync {
    /// The optimal moves at a position where one player is on turn.
    fn best_moves(&self, game: &dyn Game, position: &[u64], limits: &Limits) -> Result<Vec<Move>>;

    /// Whether each edge of [`Graph::successors`], in order, is optimal for the player on turn, if one is.
    fn best_edges(&self, game: &dyn Game, graph: &Graph, limits: &Limits) -> Result<Vec<bool>>;
}

/// Says where formulas hold in one game or model. It explores no more than a question needs and keeps what it learns,
/// which its clones share. [`Oracle`] has the methods that the leaves of a formula may call as well.
#[derive(Clone)]
pub struct ModelChecker {
    pub(crate) model: Arc<CheckedModel>,
    /// Present while a fixed point is being iterated.
    scope: Option<Arc<VariableScope>>,
}

/// The values of some fixed-point variables, and the answers that depend on them.
struct VariableScope {
    values: Vec<(Variable, FaultBounds<FixedBitSet>)>,
    answers: Answers,
}

/// What has been worked out about formulas and programs.
#[derive(Default)]
pub(crate) struct Answers {
    pub formulas: CompiledFormulas,
    pub arrows: CachedArrows,
    pub updates: UpdatedModels,
}

impl From<CheckedModel> for ModelChecker {
    fn from(model: CheckedModel) -> ModelChecker {
        ModelChecker { model: Arc::new(model), scope: None }
    }
}

impl ModelChecker {
    pub fn new(
        game: Arc<dyn Game>,
        vocabulary: Vocabulary,
        limits: Limits,
        solver: Arc<dyn BestMoveSolver>,
    ) -> ModelChecker {
        CheckedModel::new(game, None, vocabulary, ModelExtras::default(), limits, solver).into()
    }

    /// The checker that stands behind the oracle which a leaf of a formula was given.
    pub fn behind(oracle: &dyn Oracle) -> &ModelChecker {
        oracle.as_any().downcast_ref().expect("the checker is the only oracle")
    }

    /// Where answers are kept. Those about an `open` term, one with free variables, last as long as the variables'
    /// values.
    pub(crate) fn answers(&self, open: bool) -> &Answers {
        self.scope.as_ref().filter(|_| open).map_or(&self.model.answers, |scope| &scope.answers)
    }

    /// This checker, with a value for one more fixed-point variable.
    pub(crate) fn assign(&self, variable: &Variable, value: FaultBounds<FixedBitSet>) -> ModelChecker {
        let mut values = self.scope.as_ref().map_or_else(Vec::new, |scope| scope.values.clone());
        values.push((variable.clone(), value));
        ModelChecker {
            model: self.model.clone(),
            scope: Some(Arc::new(VariableScope { values, answers: Answers::default() })),
        }
    }

    /// The checker of an updated model, in which each fixed-point variable holds at a position if it held at its
    /// `origin`.
    pub(crate) fn carry_variables(
        &self,
        new: ModelChecker,
        origin: impl Fn(Position) -> Result<Position>,
    ) -> Result<ModelChecker> {
        let Some(scope) = &self.scope else { return Ok(new) };
        let origins = new.graph()?.positions().map(origin).collect::<Result<Vec<_>>>()?;
        let carry = |set: &FixedBitSet| select(origins.len(), |position| set[origins[position] as usize]);
        let carried = |(variable, value): &(Variable, FaultBounds<_>)| {
            (variable.clone(), FaultBounds::of(carry(&value.sure), carry(&value.possible)))
        };
        let scope = VariableScope { values: scope.values.iter().map(carried).collect(), answers: Answers::default() };
        Ok(ModelChecker { model: new.model, scope: Some(Arc::new(scope)) })
    }

    pub(crate) fn value_of(&self, variable: &Variable) -> Option<&FaultBounds<FixedBitSet>> {
        let values = &self.scope.as_ref()?.values;
        values.iter().rfind(|(assigned, _)| assigned == variable).map(|(_, value)| value)
    }

    /// Whether a fixed point is being iterated over the listed positions.
    pub(crate) fn is_iterating(&self) -> bool {
        self.scope.is_some()
    }

    /// Whether a fixed point is being iterated and the formula has no free variable, so that no round changes it.
    pub(crate) fn is_closed_subformula(&self, formula: &Formula) -> bool {
        self.scope.is_some() && formula.free_variables().is_empty()
    }

    /// This checker, without the values of variables unless the formula needs them.
    pub(crate) fn for_formula(&self, formula: &Formula) -> Cow<'_, ModelChecker> {
        if self.is_closed_subformula(formula) {
            Cow::Owned(ModelChecker { model: self.model.clone(), scope: None })
        } else {
            Cow::Borrowed(self)
        }
    }
}

impl Oracle for ModelChecker {
    fn game(&self) -> Arc<dyn Game> {
        self.model.game.clone()
    }

    fn holds(&self, formula: &Formula, position: &[u64]) -> Result<bool> {
        self.truth_at(formula, position)
    }

    fn count(&self, formula: &Formula) -> Result<UBig> {
        match self.by_diagrams(Effort::WholeGame, |sets| sets.count_or_culprit(formula))? {
            Some(Ok(count)) => return Ok(count),
            Some(Err(culprit)) => drop(self.truth_at(formula, &culprit)?),
            None => {}
        }
        Ok(self.satisfying(formula)?.count_ones(..).into())
    }

    fn offers(&self, strategy: &Strategy, position: &[u64], offers: &mut Vec<(Move, Rational)>) -> Result<()> {
        strategy_offers(self, strategy, position, offers)
    }

    fn for_each_destination(&self, program: &Program, from: &[u64], visit: &mut Destination) -> Result<()> {
        destinations(self, program, from)?.iter().try_for_each(|(checker, position)| visit(position, checker))
    }

    fn mean(&self, player: Player, quantity: &Arc<dyn Quantity>, position: &[u64]) -> Result<Option<Rational>> {
        self.refuse("expectations")?;
        expectation(self, player, quantity, position)
    }

    fn as_any(&self) -> &dyn Any {
        self
    }
}

/// Fills the cell on the first call that succeeds. Unlike the methods of [`OnceLock`], it may be re-entered.
pub fn get_or_try_init<T>(cell: &OnceLock<T>, compute: impl FnOnce() -> Result<T>) -> Result<&T> {
    if let Some(known) = cell.get() {
        return Ok(known);
    }
    let value = compute()?;
    Ok(cell.get_or_init(|| value))
}
