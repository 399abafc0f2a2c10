//! Models, and the updates that change a model or a game.
//!
//! An update never alters a [`ModelChecker`]: it makes another, over a graph that is already listed. What players know,
//! believe and expect lies beside that graph, in one array for each player.

mod branching;
mod changed;
mod deliberation;
mod doubts;
mod generation;
mod minds;
mod playing;
mod probability;
mod product;
mod profiles;
mod rationalisation;
mod recollection;
mod updates;
mod worlds;

use std::sync::{Arc, OnceLock};

use fixedbitset::FixedBitSet;
use ludex_diagnostic::Diagnostic;
use ludex_game::formula::{Events, Strategy};
use ludex_game::graph::{Components, Position};
use ludex_game::{Error, Game, Result, Steps, Turn};
use parking_lot::Mutex;

pub use minds::{Minds, Standing, ranks_of};
pub(crate) use playing::without_sequences;
pub(crate) use updates::Made;
pub use worlds::{Naming, Scene, Worlds};

use crate::ModelChecker;
use crate::checker::remember;
use crate::hops::write_legs;

/// What a checker has besides a game. An update hands on all that it does not change.
#[derive(Clone, Default)]
pub(crate) struct Setting {
    minds: Minds,
    /// Present in a model, whose worlds no play names.
    naming: Option<Naming>,
    events: Option<Arc<dyn Events>>,
    /// Present once product update has made the worlds.
    lineage: Option<Arc<product::Lineage>>,
    profiles: Option<Arc<profiles::Profiles>>,
    /// The game before any position was removed or any payoff changed.
    whole: Option<Arc<dyn Game>>,
    payoffs: Option<Arc<changed::Payoffs>>,
    /// In a game that has lost positions, a checker that still has them all, and so the plays to those that are left.
    past: Option<ModelChecker>,
    assumed: Vec<Strategy>,
}

/// A setting, and what has been worked out from it.
#[derive(Default)]
pub(crate) struct Dynamics {
    setting: Setting,
    doubts: OnceLock<doubts::Doubts>,
    product: OnceLock<Arc<product::Product>>,
    chances: probability::Chances,
    recollections: recollection::Recollections,
    /// By all outcomes, and by believed ones.
    dominated: [OnceLock<FixedBitSet>; 2],
    defensible: Mutex<profiles::Verdicts>,
    bottom_up: OnceLock<Vec<Position>>,
    /// Whether announcements have left some position without its moves.
    has_gaps: OnceLock<bool>,
}

impl From<Setting> for Dynamics {
    fn from(setting: Setting) -> Dynamics {
        Dynamics { setting, ..Dynamics::default() }
    }
}

impl ModelChecker {
    fn setting(&self) -> &Setting {
        &self.model.dynamics.setting
    }

    /// The same positions in another setting.
    fn with_setting(&self, setting: Setting) -> ModelChecker {
        self.remade(self.model.game.clone(), self.known_graph().cloned(), self.vocabulary().clone(), setting)
    }

    /// Whether the positions are worlds, which have no start.
    pub fn is_model(&self) -> bool {
        self.setting().naming.is_some()
    }

    /// Whether updates have removed positions or changed payoffs.
    pub fn has_new_rules(&self) -> bool {
        self.setting().whole.is_some()
    }

    /// Words the worlds of a model, and of all that updates make of it.
    pub fn naming(&self) -> Option<Naming> {
        self.setting().naming.clone()
    }

    /// Such as ``the world where x == 1``, or in a game ``the position after `up; up` ``.
    pub fn name_position(&self, position: &[u64]) -> Result<String> {
        if let Some(naming) = &self.setting().naming {
            return Ok(naming(position) + &self.write_lineage(position));
        }
        Ok(match &self.original().legs_from_start(position)?[..] {
            [] => "the start".to_string(),
            legs => format!("the position after `{}`", write_legs(legs, self.rules())),
        })
    }

    /// The checker in which plays lead to all these positions.
    pub(crate) fn original(&self) -> &ModelChecker {
        self.setting().past.as_ref().unwrap_or(self)
    }

    /// Fails unless there is a game from this position on, with a move wherever one is due.
    pub fn require_playable(&self, position: &[u64]) -> Result<()> {
        if self.is_model() {
            return Err(Diagnostic::error("this analyses a game, but a model is in use").into());
        }
        if self.setting().past.is_none() {
            return Ok(());
        }
        let graph = self.graph()?;
        let any_gap = || graph.positions().try_fold(false, |found, at| Ok(found || self.gap_at(at)?.is_some()));
        if !*remember(&self.model.dynamics.has_gaps, any_gap)? {
            return Ok(());
        }
        let (mut pending, mut seen) = (vec![self.number(position)?], FixedBitSet::with_capacity(graph.len()));
        while let Some(at) = pending.pop() {
            if !seen.put(at as usize) {
                self.gap_at(at)?.map_or(Ok(()), |gap| Err(self.gap_error(at, gap)))?;
                pending.extend(graph.successors().of(at));
            }
        }
        Ok(())
    }

    /// Like [`ModelChecker::require_playable`], for work on all positions at once.
    pub(crate) fn require_no_gaps(&self) -> Result<()> {
        let positions = if self.setting().past.is_some() { self.graph()?.positions() } else { 0..0 };
        positions.into_iter().try_for_each(|at| self.gap_at(at)?.map_or(Ok(()), |gap| Err(self.gap_error(at, gap))))
    }

    fn gap_at(&self, position: Position) -> Result<Option<&'static str>> {
        self.limits().check()?;
        let graph = self.graph()?;
        let (turn, steps) = (graph.turn(position), graph.successors().of(position).len());
        if turn != Turn::End && steps == 0 {
            return Ok(Some("no move"));
        }
        let Turn::Players(_) = turn else { return Ok(None) };
        let combinations = turn.actors().try_fold(1, |count, actor| {
            let mut moves = Vec::new();
            self.rules().moves(graph.state(position), actor, &mut moves).map(|()| count * moves.len())
        })?;
        Ok((combinations != steps).then_some("only some combinations of the players' moves"))
    }

    fn gap_error(&self, position: Position, gap: &str) -> Error {
        self.trouble_at(position, |place| format!("announcements have left {gap} at {place}, which is not an end"))
    }

    fn name_of(&self, position: Position) -> Result<String> {
        self.name_position(self.graph()?.state(position))
    }

    /// The error whose message names a position.
    fn trouble_at(&self, position: Position, message: impl FnOnce(String) -> String) -> Error {
        self.name_of(position).map_or_else(|error| error, |place| Diagnostic::error(message(place)).into())
    }

    /// The steps from a position, and the number of each one's successor.
    fn branches(&self, position: Position) -> Result<(Steps, Vec<Position>)> {
        self.limits().check()?;
        let mut steps = Steps::default();
        self.rules().steps(self.graph()?.state(position), &mut steps)?;
        let targets = steps.iter().map(|(_, successor)| self.number(successor)).collect::<Result<_>>()?;
        Ok((steps, targets))
    }

    /// All positions, each after its successors. `work` says what needs that, in case there is a cycle.
    fn bottom_up(&self, work: &str) -> Result<&Vec<Position>> {
        remember(&self.model.dynamics.bottom_up, || {
            let successors = self.graph()?.successors();
            let only = |component: &[Position]| match successors.is_cycle(component) {
                true => Err(self.trouble_at(component[0], |place| {
                    format!("{work} needs a game without cycles, but {place} can come round again")
                })),
                false => Ok(component[0]),
            };
            Components::of(successors, self.limits())?.iter().map(only).collect()
        })
    }

    /// Fails if two steps lead to one position.
    fn require_tree(&self, work: &str) -> Result<()> {
        let graph = self.graph()?;
        let predecessors = graph.predecessors(self.limits())?;
        let Some(merged) = graph.positions().find(|at| predecessors.of(*at).len() > 1) else { return Ok(()) };
        let error = Diagnostic::error(format!("{work} needs a tree, but plays merge at {}", self.name_of(merged)?));
        Err(error.note("in `unfold(G)` each play has its own position").into())
    }
}
