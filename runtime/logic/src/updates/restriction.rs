//! A game that has lost some positions or links, or that pays otherwise than it did.

use std::sync::Arc;

use ludex_diagnostic::Diagnostic;
use ludex_game::constructed::Annotations;
use ludex_game::formula::{Oracle, Preference, Vocabulary};
use ludex_game::graph::{Adjacency, Graph, Position, StateSet};
use ludex_game::{
    Actor, Earnings, Game, Info, Move, Player, PlayerSet, Rational, Result, Scoring, Steps, Turn, payoffs_at,
    require_no_earnings,
};
use rustc_hash::FxHashMap;

use super::cutting::Cuts;
use crate::ModelChecker;
use crate::checker::ModelExtras;
use crate::models::builder::moves_in_steps;

/// Every player's payoff at each end.
pub type PayoffsByEnd = FxHashMap<Vec<u64>, Vec<Rational>>;

/// The model of just these positions, which are in order. There must be one.
pub(crate) fn restricted(checker: &ModelChecker, kept: &[Position]) -> Result<ModelChecker> {
    let graph = checker.graph()?;
    let words = checker.rules().info().words();
    if kept.len() == graph.len() {
        return Ok(checker.with_extras(checker.extras().clone()));
    }
    checker.limits().allow(kept.len().saturating_mul(8 * words + 32 + 4 * checker.players().len()))?;
    let mut numbers = vec![None; graph.len()];
    let mut states = StateSet::new(words);
    for &old in kept {
        checker.limits().check()?;
        numbers[old as usize] = Some(states.insert(graph.state(old))?.0);
    }
    let mut successors = Adjacency::default();
    for &old in kept {
        successors.push(graph.successors().of(old).iter().filter_map(|target| numbers[*target as usize]))?;
    }
    let left = Graph::listed(states, kept.iter().map(|old| (graph.turn(*old), graph.winners(*old))), successors);
    let extras = ModelExtras { attitudes: checker.attitudes().inherited(kept), ..checker.extras().clone() };
    Ok(diminished(checker, left, extras))
}

/// The model of which only this graph is left.
pub(super) fn diminished(checker: &ModelChecker, left: Graph, mut extras: ModelExtras) -> ModelChecker {
    if !checker.is_model() {
        // A copy is stored, since this checker may cache the new one, and a cycle of references would never be freed.
        extras.unrestricted.get_or_insert_with(|| checker.with_extras(checker.extras().clone()));
    }
    updated_game(checker, Arc::new(left), checker.vocabulary().clone(), extras)
}

/// The model in which the player is paid this at each end, whatever they preferred before.
pub(crate) fn with_payoffs(
    checker: &ModelChecker,
    player: Player,
    payoff: impl Fn(Position) -> Result<Rational>,
) -> Result<ModelChecker> {
    require_no_earnings(checker.rules(), "an update of payoffs")?;
    let graph = checker.graph()?;
    let mut payoffs = PayoffsByEnd::default();
    for end in graph.positions().filter(|position| graph.turn(*position) == Turn::End) {
        checker.limits().check()?;
        let mut paid = payoffs_at(checker.rules(), graph.state(end))?;
        paid[player] = payoff(end)?;
        payoffs.insert(graph.state(end).to_vec(), paid);
    }
    let mut vocabulary = checker.vocabulary().clone();
    vocabulary.preferences.get_mut(player).into_iter().for_each(|order| *order = Preference::default());
    Ok(updated_game(
        checker,
        graph.clone(),
        vocabulary,
        ModelExtras { payoffs: Some(payoffs.into()), ..checker.extras().clone() },
    ))
}

fn updated_game(
    checker: &ModelChecker,
    graph: Arc<Graph>,
    vocabulary: Vocabulary,
    mut extras: ModelExtras,
) -> ModelChecker {
    let whole = extras.original_rules.get_or_insert_with(|| checker.game()).clone();
    let scoring = if extras.payoffs.is_some() { Scoring::Payoffs } else { whole.info().scoring };
    let info = Info { scoring, ..whole.info().clone() };
    let (start, left) = (graph.state(0).to_vec(), graph.clone());
    let is_left = Box::new(move |state: &[u64]| left.find(state).is_some());
    let game = UpdatedGame { info, whole, start, is_left, payoffs: extras.payoffs.clone(), cuts: extras.cuts.clone() };
    checker.for_updated_model(Arc::new(game), Some(graph), vocabulary, extras)
}

/// The game of just the positions that pass a test, of which `start` is one.
pub(crate) fn game_within(
    whole: Arc<dyn Game>,
    start: Vec<u64>,
    is_left: impl Fn(&[u64]) -> bool + Send + Sync + 'static,
) -> Arc<dyn Game> {
    let (info, is_left) = (whole.info().clone(), Box::new(is_left));
    Arc::new(UpdatedGame { whole, info, start, is_left, payoffs: None, cuts: Arc::default() })
}

type Test = dyn Fn(&[u64]) -> bool + Send + Sync;

/// A game after updates. A position keeps its turn even if it has lost all its steps: see
/// [`ModelChecker::require_playable`].
struct UpdatedGame {
    whole: Arc<dyn Game>,
    info: Info,
    start: Vec<u64>,
    is_left: Box<Test>,
    payoffs: Option<Arc<PayoffsByEnd>>,
    cuts: Arc<Cuts>,
}

impl UpdatedGame {
    fn new_payoffs(&self, end: &[u64]) -> Option<&Vec<Rational>> {
        self.payoffs.as_ref()?.get(end)
    }

    fn keeps(&self, state: &[u64], step: &[Move], successor: &[u64]) -> bool {
        (self.is_left)(successor) && !self.cuts.has(state, step)
    }
}

// The original's bulk methods, symmetries and referee do not apply, since they go by the old steps and payoffs.
impl Game for UpdatedGame {
    fn info(&self) -> &Info {
        &self.info
    }

    fn start(&self) -> &[u64] {
        &self.start
    }

    fn turn(&self, state: &[u64]) -> Result<Turn> {
        self.whole.turn(state)
    }

    fn moves(&self, state: &[u64], actor: Actor, moves: &mut Vec<Move>) -> Result<()> {
        moves_in_steps(self, state, actor, moves)
    }

    fn weight(&self, state: &[u64], chance_move: Move) -> Result<Rational> {
        self.whole.weight(state, chance_move)
    }

    fn apply(&self, state: &[u64], step: &[Move], next: &mut [u64]) -> Result<()> {
        self.whole.apply(state, step, next)?;
        let removed = || Diagnostic::error("an update has ruled out this step").into();
        self.keeps(state, step, next).then_some(()).ok_or_else(removed)
    }

    fn winners(&self, end: &[u64]) -> Result<PlayerSet> {
        match self.new_payoffs(end).filter(|_| self.whole.info().scoring == Scoring::Payoffs) {
            Some(payoffs) => Ok(PlayerSet::sole_best(payoffs)),
            None => self.whole.winners(end),
        }
    }

    fn payoffs(&self, end: &[u64], payoffs: &mut [Rational]) -> Result<()> {
        let Some(new) = self.new_payoffs(end) else { return self.whole.payoffs(end, payoffs) };
        payoffs.clone_from_slice(new);
        Ok(())
    }

    fn write_move(&self, written: Move) -> String {
        self.whole.write_move(written)
    }

    fn view(&self, state: &[u64], player: Player, view: &mut Vec<u64>) -> Result<()> {
        self.whole.view(state, player, view)
    }

    fn steps(&self, state: &[u64], steps: &mut Steps) -> Result<()> {
        let mut all = Steps::default();
        self.whole.steps(state, &mut all)?;
        *steps = Steps { turn: all.turn, ..Steps::default() };
        for (step, successor) in all.iter().filter(|(step, successor)| self.keeps(state, step, successor)) {
            steps.moves.extend_from_slice(step);
            steps.successors.extend_from_slice(successor);
        }
        Ok(())
    }

    fn earnings(&self) -> Option<&dyn Earnings> {
        self.whole.earnings()
    }

    fn constant_sum(&self) -> Option<Rational> {
        self.whole.constant_sum().filter(|_| self.payoffs.is_none())
    }

    fn annotations(&self) -> Option<&dyn Annotations> {
        self.whole.annotations()
    }
}
