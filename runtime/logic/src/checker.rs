//! The model checker's front door, and what it remembers of a game.

use std::any::Any;
use std::borrow::Cow;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use fixedbitset::FixedBitSet;
use ludex_game::formula::{Destination, Formula, Oracle, Program, Quantity, Strategy, Variable, Vocabulary};
use ludex_game::graph::{Graph, Position};
use ludex_game::{Game, Limits, Move, Player, Rational, Result};
use parking_lot::Mutex;

use crate::dynamics::{Dynamics, Made, Setting};
use crate::global::{Bounds, Links, StepTable, select};
use crate::query::Queries;

/// Backward induction, which the program `best` follows in a game with payoffs.
pub trait Solver: Send + Sync {
    /// The optimal moves at a position where one player is on turn.
    fn best_moves(&self, game: &dyn Game, position: &[u64], limits: &Limits) -> Result<Vec<Move>>;

    /// Whether each edge of [`Graph::successors`], in order, is optimal for the player on turn, if one is.
    fn best_edges(&self, game: &dyn Game, graph: &Graph, limits: &Limits) -> Result<Vec<bool>>;
}

/// Answers questions about one game. It explores no more than they need and keeps what it learns, which its clones
/// share. [`Oracle`] has the methods that ask whether a formula holds, and where.
#[derive(Clone)]
pub struct ModelChecker {
    pub(crate) model: Arc<Model>,
    /// Present while a fixed point is being iterated.
    scope: Option<Arc<Scope>>,
}

pub(crate) struct Model {
    pub game: Arc<dyn Game>,
    pub vocabulary: Vocabulary,
    pub limits: Limits,
    pub solver: Arc<dyn Solver>,
    pub steps: OnceLock<StepTable>,
    pub best: OnceLock<Vec<bool>>,
    /// The time that the solver has spent on single positions.
    pub solving: Mutex<Duration>,
    pub dynamics: Dynamics,
    graph: OnceLock<Arc<Graph>>,
    /// The game is known to have more positions than this.
    larger_than: Mutex<usize>,
    memory: Memory,
}

/// The values of some fixed-point variables, and the answers that depend on them.
struct Scope {
    values: Vec<(Variable, Bounds<FixedBitSet>)>,
    memory: Memory,
}

#[derive(Default)]
pub(crate) struct Memory {
    pub queries: Queries,
    pub links: Links,
    pub updates: Made,
}

impl ModelChecker {
    pub fn new(game: Arc<dyn Game>, vocabulary: Vocabulary, limits: Limits, solver: Arc<dyn Solver>) -> ModelChecker {
        ModelChecker::assemble(game, None, vocabulary, Setting::default(), limits, solver)
    }

    /// A checker for what an update or a construction has made of this one's game.
    pub(crate) fn remade(
        &self,
        game: Arc<dyn Game>,
        graph: Option<Arc<Graph>>,
        vocabulary: Vocabulary,
        setting: Setting,
    ) -> ModelChecker {
        ModelChecker::assemble(game, graph, vocabulary, setting, self.limits().clone(), self.model.solver.clone())
    }

    fn assemble(
        game: Arc<dyn Game>,
        graph: Option<Arc<Graph>>,
        vocabulary: Vocabulary,
        setting: Setting,
        limits: Limits,
        solver: Arc<dyn Solver>,
    ) -> ModelChecker {
        let model = Model {
            game,
            vocabulary,
            limits,
            solver,
            steps: OnceLock::new(),
            best: OnceLock::new(),
            solving: Mutex::default(),
            dynamics: setting.into(),
            graph: graph.map_or_else(OnceLock::new, OnceLock::from),
            larger_than: Mutex::new(0),
            memory: Memory::default(),
        };
        ModelChecker { model: Arc::new(model), scope: None }
    }

    /// The checker that a leaf of a formula was given.
    pub fn behind(oracle: &dyn Oracle) -> &ModelChecker {
        oracle.as_any().downcast_ref().expect("the checker is the only oracle")
    }

    pub fn vocabulary(&self) -> &Vocabulary {
        &self.model.vocabulary
    }

    /// All the positions of the game, which are enumerated on the first call.
    pub fn graph(&self) -> Result<&Arc<Graph>> {
        let game = self.rules();
        remember(&self.model.graph, || Graph::explore(game, game.start(), self.limits()).map(Arc::new))
    }

    pub(crate) fn rules(&self) -> &dyn Game {
        &*self.model.game
    }

    pub(crate) fn limits(&self) -> &Limits {
        &self.model.limits
    }

    /// All the positions of the game, if there are not many more than `most` and no rule fails among them.
    pub(crate) fn graph_within(&self, most: usize) -> Result<Option<&Arc<Graph>>> {
        let mut larger_than = self.model.larger_than.lock();
        if self.model.graph.get().is_none() && most / 2 > *larger_than {
            let game = self.rules();
            match Graph::explore_within(game, game.start(), most, self.limits()) {
                Ok(Some(graph)) => return Ok(Some(self.model.graph.get_or_init(|| Arc::new(graph)))),
                Ok(None) => *larger_than = most,
                // The search that goes on instead reports the trouble if it meets it.
                Err(_) => *larger_than = self.limits().check().map(|()| usize::MAX)?,
            }
        }
        Ok(self.known_graph())
    }

    pub(crate) fn known_graph(&self) -> Option<&Arc<Graph>> {
        self.model.graph.get()
    }

    /// Where answers are kept: those about open terms last only as long as the values of their variables.
    pub(crate) fn memory(&self, open: bool) -> &Memory {
        self.scope.as_ref().filter(|_| open).map_or(&self.model.memory, |scope| &scope.memory)
    }

    pub(crate) fn assign(&self, variable: &Variable, value: Bounds<FixedBitSet>) -> ModelChecker {
        let mut values = self.scope.as_ref().map_or_else(Vec::new, |scope| scope.values.clone());
        values.push((variable.clone(), value));
        ModelChecker { model: self.model.clone(), scope: Some(Arc::new(Scope { values, memory: Memory::default() })) }
    }

    /// An updated model in which each fixed-point variable holds where it did at the position's origin.
    pub(crate) fn handing_on(
        &self,
        new: ModelChecker,
        origin: impl Fn(Position) -> Result<Position>,
    ) -> Result<ModelChecker> {
        let Some(scope) = &self.scope else { return Ok(new) };
        let origins = new.graph()?.positions().map(origin).collect::<Result<Vec<_>>>()?;
        let carry = |set: &FixedBitSet| select(origins.len(), |position| set[origins[position] as usize]);
        let carried = |(variable, value): &(Variable, Bounds<_>)| {
            (variable.clone(), Bounds::of(carry(&value.sure), carry(&value.possible)))
        };
        let scope = Scope { values: scope.values.iter().map(carried).collect(), memory: Memory::default() };
        Ok(ModelChecker { model: new.model, scope: Some(Arc::new(scope)) })
    }

    pub(crate) fn value_of(&self, variable: &Variable) -> Option<&Bounds<FixedBitSet>> {
        let values = &self.scope.as_ref()?.values;
        values.iter().rfind(|(assigned, _)| assigned == variable).map(|(_, value)| value)
    }

    /// Whether the formula is a closed part of one that is being iterated, and so the same in every round.
    pub(crate) fn is_settled_outside(&self, formula: &Formula) -> bool {
        self.scope.is_some() && formula.free_variables().is_empty()
    }

    /// This checker, without the values of variables unless the formula needs them.
    pub(crate) fn for_formula(&self, formula: &Formula) -> Cow<'_, ModelChecker> {
        if self.is_settled_outside(formula) {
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

    fn count(&self, formula: &Formula) -> Result<u64> {
        Ok(self.satisfying(formula)?.count_ones(..) as u64)
    }

    fn offers(&self, strategy: &Strategy, position: &[u64], offers: &mut Vec<(Move, Rational)>) -> Result<()> {
        self.list_offers(strategy, position, offers)
    }

    fn for_each_destination(&self, program: &Program, from: &[u64], visit: &mut Destination) -> Result<()> {
        self.destinations(program, from)?.iter().try_for_each(|(checker, position)| visit(position, checker))
    }

    fn mean(&self, player: Player, quantity: &Arc<dyn Quantity>, position: &[u64]) -> Result<Option<Rational>> {
        self.expectation(player, quantity, position)
    }

    fn as_any(&self) -> &dyn Any {
        self
    }
}

/// Fills the cell on the first call that succeeds.
pub(crate) fn remember<T>(cell: &OnceLock<T>, compute: impl FnOnce() -> Result<T>) -> Result<&T> {
    if let Some(known) = cell.get() {
        return Ok(known);
    }
    let value = compute()?;
    Ok(cell.get_or_init(|| value))
}
