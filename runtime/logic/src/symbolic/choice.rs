//! Decides when a checker uses diagrams, and gives it a checker for each frame that updates lead to.

use std::sync::{Arc, OnceLock};

use dashu_int::UBig;
use ludex_diagrams::{Budget, Pace, SymbolicEngine, Winner, declined};
use ludex_game::graph::Graph;
use ludex_game::{Limits, Result};

use super::frame::Frame;
use super::sets::SymbolicSets;
use crate::ModelChecker;
use crate::checker::get_or_try_init;
use crate::models::builder::MAX_WORLDS;

/// Beside the local engine, whose work is counted in claims.
const BESIDE_CLAIMS: Pace = Pace {
    head_start: 1 << 16,
    keeps_positions: true,
    steps: |claims, found| claims / 4.0 + (64.0 * found.sqrt()).min(2e6),
    once_explored: STEPS_PER_CLAIM as f64,
};
/// Once diagrams have explored the game, they are likely to suit it, and get so many steps for each claim.
const STEPS_PER_CLAIM: u64 = 16;
/// A job on a frame gets these steps, and so many more for each position that listing would have to pay for.
const LEAST_STEPS: u64 = 1 << 18;
const STEPS_PER_POSITION: u64 = 4;

/// The symbolic side of a checker.
#[derive(Clone)]
pub(crate) struct Symbolic {
    pub engine: Arc<SymbolicEngine>,
    /// In a whole game, it is made when it is first needed.
    frame: Arc<OnceLock<Arc<Frame>>>,
    /// Whether the frame is all that there is, so that the graph must be listed from it.
    is_origin: bool,
}

/// What would be done without diagrams.
#[derive(Clone, Copy)]
pub(crate) enum Effort {
    /// All the positions would be listed.
    WholeGame,
    /// The local engine, which has expanded so many claims, would go on.
    Beside(u64),
}

impl Symbolic {
    pub(super) fn of_frame(frame: &Arc<Frame>) -> Symbolic {
        Symbolic { engine: frame.ground.engine.clone(), frame: Arc::new(frame.clone().into()), is_origin: true }
    }

    fn frame(&self) -> Result<Arc<Frame>> {
        get_or_try_init(&self.frame, || Frame::whole(&self.engine)).cloned()
    }
}

fn cost_of_listing(frame: &Frame) -> Result<u64> {
    let positions = u64::try_from(frame.size()?).ok().filter(|positions| *positions <= MAX_WORLDS as u64);
    Ok(positions.map_or(u64::MAX, |positions| LEAST_STEPS + STEPS_PER_POSITION * positions))
}

impl ModelChecker {
    /// This checker of a whole game, with an engine that can translate the game.
    pub fn with_diagrams(&self, engine: Arc<SymbolicEngine>) -> ModelChecker {
        let symbolic = Symbolic { engine, frame: Arc::default(), is_origin: false };
        self.with_symbolic(self.model.game.clone(), self.known_graph().cloned(), self.extras().clone(), Some(symbolic))
    }

    /// The engine, if this is a whole game as its rules have it. Otherwise `work` is refused where diagrams are
    /// required.
    pub fn engine_for(&self, work: &str) -> Result<Option<&Arc<SymbolicEngine>>> {
        if self.has_new_rules() {
            return self.refuse(&format!("{work} after an announcement")).map(|()| None);
        }
        Ok(self.model.symbolic.as_ref().map(|symbolic| &symbolic.engine))
    }

    /// Fails if diagrams are required. It comes before work that can only list positions.
    pub fn refuse(&self, work: &str) -> Result<()> {
        if self.requires_diagrams() { Err(declined(work)) } else { Ok(()) }
    }

    pub fn requires_diagrams(&self) -> bool {
        self.model.symbolic.as_ref().is_some_and(|symbolic| symbolic.engine.is_required())
    }

    /// The frame, if there is one already and diagrams are the way to answer.
    pub(crate) fn frame(&self) -> Option<&Arc<Frame>> {
        let symbolic = self.model.symbolic.as_ref().filter(|_| !self.is_iterating())?;
        symbolic.frame.get().filter(|_| symbolic.engine.is_required() || self.known_graph().is_none())
    }

    /// The frame, if the positions exist only as its diagrams.
    pub(crate) fn origin(&self) -> Option<&Arc<Frame>> {
        self.model.symbolic.as_ref().filter(|symbolic| symbolic.is_origin)?.frame.get()
    }

    /// Does work with diagrams, unless that is not allowed or another engine is likely to be quicker.
    pub(crate) fn by_diagrams<T>(
        &self,
        effort: Effort,
        work: impl FnOnce(&SymbolicSets) -> Result<T>,
    ) -> Result<Option<T>> {
        let Some(symbolic) = self.model.symbolic.as_ref().filter(|_| !self.is_iterating()) else { return Ok(None) };
        let budget = match (symbolic.frame.get(), effort) {
            _ if symbolic.engine.is_required() => Budget::UNBOUNDED,
            _ if self.known_graph().is_some() => return Ok(None),
            (Some(frame), Effort::Beside(claims)) if !symbolic.is_origin => {
                Budget::fixed(cost_of_listing(frame)?.min(claims.saturating_mul(STEPS_PER_CLAIM)))
            }
            (Some(frame), _) => Budget::fixed(cost_of_listing(frame)?),
            (None, Effort::Beside(claims)) if claims < BESIDE_CLAIMS.head_start => return Ok(None),
            (None, Effort::Beside(claims)) => BESIDE_CLAIMS.budget(claims),
            (None, Effort::WholeGame) => {
                return self.explore_either_way(symbolic).and_then(|()| self.by_diagrams(effort, work));
            }
        };
        let began = symbolic.engine.meter().steps();
        let result = symbolic.engine.attempt(budget, || work(&SymbolicSets::new(self, symbolic.frame()?)))?;
        if result.is_none() && symbolic.is_origin && symbolic.engine.meter().steps() - began > budget.effort as u64 {
            self.graph()?;
        }
        Ok(result)
    }

    /// Makes the graph or the frame, whichever is done first.
    fn explore_either_way(&self, symbolic: &Symbolic) -> Result<()> {
        let (game, rival) = (self.rules(), symbolic.clone());
        let explicit = |limits: &Limits| Graph::explore(game, game.start(), limits);
        if let Winner::Explicit(graph) = symbolic.engine.race(Pace::GRAPH, explicit, move |_| rival.frame())? {
            self.keep_graph(graph);
        }
        Ok(())
    }

    /// Does work with diagrams if they are what has answered so far, as an explanation of that answer should.
    pub(crate) fn by_frame<T>(&self, work: impl FnOnce(&SymbolicSets) -> Result<T>) -> Result<Option<T>> {
        if self.uses_diagrams() { self.by_diagrams(Effort::WholeGame, work) } else { Ok(None) }
    }

    pub(crate) fn uses_diagrams(&self) -> bool {
        self.requires_diagrams() || self.frame().is_some()
    }

    /// Whether each of a position's successors keeps its value, if diagrams solve the game.
    pub(crate) fn best_by_diagrams<'a>(
        &self,
        position: &[u64],
        successors: impl Iterator<Item = &'a [u64]>,
    ) -> Result<Option<Vec<bool>>> {
        self.by_frame(|sets| {
            let solution = sets.solution()?;
            let winner = |state: &[u64]| solution.winner(&solution.assignment(state));
            let here = winner(position)?;
            successors.map(|successor| Ok(winner(successor)? == here)).collect()
        })
    }

    /// The number of positions or worlds, if diagrams count them. It is `None` too if a player of a game confuses
    /// positions that offer different moves, so that listing them will find that error.
    pub fn count_by_diagrams(&self) -> Result<Option<UBig>> {
        let count = |sets: &SymbolicSets| Ok(sets.moves_are_uniform()?.then_some(sets.frame.size()?.clone()));
        Ok(self.by_diagrams(Effort::WholeGame, count)?.flatten())
    }
}
