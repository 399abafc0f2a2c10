//! What a checker checks: a game, with the graph of its positions and all that updates have changed in it.

use std::any::Any;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use fixedbitset::FixedBitSet;
use ludex_diagnostic::Diagnostic;
use ludex_game::formula::{Events, Strategy, Vocabulary};
use ludex_game::graph::{Graph, Position};
use ludex_game::{Game, Limits, Player, Result};
use parking_lot::Mutex;

use super::{Answers, BestMoveSolver, get_or_try_init};
use crate::ModelChecker;
use crate::global::StepTable;
use crate::models::attitudes::Attitudes;
use crate::models::builder::Naming;
use crate::models::probability::ProbabilityCache;
use crate::models::recall::RecallCache;
use crate::models::structure::{gap_at, gap_error};
use crate::programs::best::BestMoveCache;
use crate::programs::route::write_labels;
use crate::programs::transitions::labels_from_start;
use crate::symbolic::Symbolic;
use crate::updates::cutting::Cuts;
use crate::updates::faults::ReachableFaults;
use crate::updates::product::{Lineage, Product, write_lineage};
use crate::updates::restriction::PayoffsByEnd;

/// A game or model, and what has been worked out about it.
pub(crate) struct CheckedModel {
    pub game: Arc<dyn Game>,
    vocabulary: Vocabulary,
    extras: ModelExtras,
    limits: Limits,
    pub solver: Arc<dyn BestMoveSolver>,
    graph: OnceLock<Arc<Graph>>,
    pub symbolic: Option<Symbolic>,
    /// The extras with their attitudes, once the positions have been listed from diagrams.
    listed_extras: OnceLock<ModelExtras>,
    /// The game is known to have more positions than this.
    larger_than: Mutex<usize>,
    pub answers: Answers,
    pub steps: OnceLock<StepTable>,
    pub best: BestMoveCache,
    pub probabilities: ProbabilityCache,
    pub recall: RecallCache,
    pub product: OnceLock<Arc<Product>>,
    /// Set if the update that made this model failed at some positions.
    pub reachable_faults: OnceLock<ReachableFaults>,
    pub bottom_up: OnceLock<Vec<Position>>,
    /// Whether announcements have left some position without its moves.
    has_gaps: OnceLock<bool>,
    /// See [`ModelChecker::cache`].
    caches: Mutex<Vec<Arc<dyn Any + Send + Sync>>>,
}

/// What a model has besides a game. An update hands on all that it does not change.
#[derive(Clone, Default)]
pub(crate) struct ModelExtras {
    pub attitudes: Attitudes,
    /// Present in a model, whose worlds cannot be named by plays.
    pub naming: Option<Naming>,
    pub events: Option<Arc<dyn Events>>,
    /// Present once product update has made the worlds.
    pub lineage: Option<Arc<Lineage>>,
    /// See [`ModelChecker::attachment`].
    pub attachment: Option<Arc<dyn Any + Send + Sync>>,
    /// The game before any position was removed or any payoff changed.
    pub original_rules: Option<Arc<dyn Game>>,
    pub payoffs: Option<Arc<PayoffsByEnd>>,
    pub cuts: Arc<Cuts>,
    /// In a game that has lost positions, a checker that still has them all, and so the plays to those that are left.
    pub unrestricted: Option<ModelChecker>,
    /// The strategies that players expect each other to follow.
    pub assumed: Vec<Strategy>,
}

impl CheckedModel {
    pub fn new(
        game: Arc<dyn Game>,
        graph: Option<Arc<Graph>>,
        vocabulary: Vocabulary,
        extras: ModelExtras,
        limits: Limits,
        solver: Arc<dyn BestMoveSolver>,
    ) -> CheckedModel {
        CheckedModel {
            game,
            vocabulary,
            extras,
            limits,
            solver,
            graph: graph.map_or_else(OnceLock::new, OnceLock::from),
            symbolic: None,
            listed_extras: OnceLock::new(),
            larger_than: Mutex::new(0),
            answers: Answers::default(),
            steps: OnceLock::new(),
            best: BestMoveCache::default(),
            probabilities: ProbabilityCache::default(),
            recall: RecallCache::default(),
            product: OnceLock::new(),
            reachable_faults: OnceLock::new(),
            bottom_up: OnceLock::new(),
            has_gaps: OnceLock::new(),
            caches: Mutex::default(),
        }
    }
}

impl ModelChecker {
    pub fn vocabulary(&self) -> &Vocabulary {
        &self.model.vocabulary
    }

    /// All the positions of the game, which are enumerated on the first call.
    pub fn graph(&self) -> Result<&Arc<Graph>> {
        let game = self.rules();
        get_or_try_init(&self.model.graph, || {
            let Some(frame) = self.origin() else {
                return Graph::explore(game, game.start(), self.limits()).map(Arc::new);
            };
            let (graph, attitudes) = frame.listed(self)?;
            self.model.listed_extras.get_or_init(|| ModelExtras { attitudes, ..self.model.extras.clone() });
            Ok(Arc::new(graph))
        })
    }

    /// Takes the graph that [`ModelChecker::graph`] would explore.
    pub(crate) fn keep_graph(&self, graph: Graph) {
        self.model.graph.get_or_init(|| Arc::new(graph));
    }

    /// The game, as updates have left it.
    pub fn rules(&self) -> &dyn Game {
        &*self.model.game
    }

    pub fn limits(&self) -> &Limits {
        &self.model.limits
    }

    /// All the positions of the game, if there are not many more than `most` and no rule fails among them.
    pub fn graph_within(&self, most: usize) -> Result<Option<&Arc<Graph>>> {
        if let Some(frame) = self.origin() {
            return if *frame.size()? <= most.into() { self.graph().map(Some) } else { Ok(self.known_graph()) };
        }
        let mut larger_than = self.model.larger_than.lock();
        if self.model.graph.get().is_none() && most / 2 > *larger_than {
            let game = self.rules();
            match Graph::explore_within(game, game.start(), most, self.limits()) {
                Ok(Some(graph)) => return Ok(Some(self.model.graph.get_or_init(|| Arc::new(graph)))),
                Ok(None) => *larger_than = most,
                // Listing is not tried again. If the faulty rule matters, the local engine will meet it and report it.
                Err(_) => *larger_than = self.limits().check().map(|()| usize::MAX)?,
            }
        }
        Ok(self.known_graph())
    }

    pub fn known_graph(&self) -> Option<&Arc<Graph>> {
        self.model.graph.get()
    }

    /// The position's number in [`ModelChecker::graph`].
    pub fn number(&self, position: &[u64]) -> Result<Position> {
        Ok(self
            .graph()?
            .find(position)
            .ok_or_else(|| Diagnostic::error("no play leads to the position asked about"))?)
    }

    pub fn players(&self) -> Range<Player> {
        0..self.rules().info().players.len()
    }

    /// They go by the numbers of [`ModelChecker::graph`], and mean nothing if that fails.
    pub fn attitudes(&self) -> &Attitudes {
        self.origin().inspect(|_| drop(self.graph()));
        &self.extras().attitudes
    }

    /// What the maker of a model left with it, by [`ModelBuilder::derived`], if that has this type.
    pub fn attachment<T: Any>(&self) -> Option<&T> {
        self.extras().attachment.as_ref()?.downcast_ref()
    }

    /// The one value of this type that lives as long as the model, where an analysis can keep its results.
    pub fn cache<T: Any + Default + Send + Sync>(&self) -> Arc<T> {
        let mut caches = self.model.caches.lock();
        caches.iter().find_map(|cache| cache.clone().downcast().ok()).unwrap_or_else(|| {
            let fresh = Arc::new(T::default());
            caches.push(fresh.clone());
            fresh
        })
    }

    /// A checker for what an update or a construction has made of this one's game.
    pub(crate) fn for_updated_model(
        &self,
        game: Arc<dyn Game>,
        graph: Option<Arc<Graph>>,
        vocabulary: Vocabulary,
        extras: ModelExtras,
    ) -> ModelChecker {
        CheckedModel::new(game, graph, vocabulary, extras, self.limits().clone(), self.model.solver.clone()).into()
    }

    pub(crate) fn extras(&self) -> &ModelExtras {
        self.model.listed_extras.get().unwrap_or(&self.model.extras)
    }

    /// The same positions with other extras.
    pub(crate) fn with_extras(&self, extras: ModelExtras) -> ModelChecker {
        // Diagrams know nothing of attitudes that were changed on the listed positions.
        let symbolic = self.model.symbolic.clone().filter(|_| extras.attitudes == self.extras().attitudes);
        self.with_symbolic(self.model.game.clone(), self.known_graph().cloned(), extras, symbolic)
    }

    pub(crate) fn with_symbolic(
        &self,
        game: Arc<dyn Game>,
        graph: Option<Arc<Graph>>,
        extras: ModelExtras,
        symbolic: Option<Symbolic>,
    ) -> ModelChecker {
        let (vocabulary, solver) = (self.vocabulary().clone(), self.model.solver.clone());
        CheckedModel { symbolic, ..CheckedModel::new(game, graph, vocabulary, extras, self.limits().clone(), solver) }
            .into()
    }

    /// Whether the positions are worlds, which have no start.
    pub fn is_model(&self) -> bool {
        self.extras().naming.is_some()
    }

    /// Whether updates have removed positions or changed payoffs.
    pub fn has_new_rules(&self) -> bool {
        self.extras().original_rules.is_some()
    }

    /// Names the worlds of a model, and of all that updates make of it.
    pub fn naming(&self) -> Option<Naming> {
        self.extras().naming.clone()
    }

    /// Such as ``the world where x == 1``, or in a game ``the position after `up; up` ``.
    pub fn name_position(&self, position: &[u64]) -> Result<String> {
        if let Some(naming) = &self.extras().naming {
            return Ok(naming(position) + &write_lineage(self, position));
        }
        Ok(match &labels_from_start(self.original(), position)?[..] {
            [] => "the start".to_string(),
            labels => format!("the position after `{}`", write_labels(labels, self.rules())),
        })
    }

    /// The checker of the game before announcements removed any position, in which each position has a play that leads
    /// to it.
    pub(crate) fn original(&self) -> &ModelChecker {
        self.extras().unrestricted.as_ref().unwrap_or(self)
    }

    /// Fails unless there is a game from this position on, with a move wherever one is due.
    pub fn require_playable(&self, position: &[u64]) -> Result<()> {
        if self.is_model() {
            return Err(Diagnostic::error("this analyses a game, but a model is in use").into());
        }
        if self.extras().unrestricted.is_none() {
            return Ok(());
        }
        let graph = self.graph()?;
        let any_gap = || graph.positions().try_fold(false, |found, at| Ok(found || gap_at(self, at)?.is_some()));
        if !*get_or_try_init(&self.model.has_gaps, any_gap)? {
            return Ok(());
        }
        let mut pending = vec![self.number(position)?];
        let mut seen = FixedBitSet::with_capacity(graph.len());
        while let Some(at) = pending.pop() {
            if !seen.put(at as usize) {
                gap_at(self, at)?.map_or(Ok(()), |gap| Err(gap_error(self, at, gap)))?;
                pending.extend(graph.successors().of(at));
            }
        }
        Ok(())
    }
    /// Whether two models that updates have made from one are the same in every way.
    pub fn is_same_model(&self, other: &ModelChecker) -> bool {
        let (one, another) = (self.extras(), other.extras());
        let unranked = |attitudes: &Attitudes| attitudes.ranks.iter().all(Option::is_none);
        Arc::ptr_eq(&self.model, &other.model)
            || self.frame().zip(other.frame()).is_some_and(|(own, its)| own.is_same(its))
            || one.cuts == another.cuts
                && self.known_graph().zip(other.known_graph()).is_some_and(|(own, its)| own.states() == its.states())
                && one.attitudes.classes == another.attitudes.classes
                && (one.attitudes.ranks == another.attitudes.ranks
                    || unranked(&one.attitudes) && unranked(&another.attitudes))
                && one.attitudes.weights == another.attitudes.weights
                && one.payoffs == another.payoffs
    }
}
