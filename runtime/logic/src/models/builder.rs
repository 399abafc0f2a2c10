//! A model as a game whose positions and steps are all listed.

use std::any::Any;
use std::sync::Arc;

use ludex_diagnostic::Diagnostic;
use ludex_game::constructed::Annotations;
use ludex_game::formula::{Events, Oracle};
use ludex_game::graph::{Adjacency, Graph, Position, StateSet};
use ludex_game::{
    Actor, Game, Info, Information, Limits, Move, Player, PlayerSet, Rational, Result, Scoring, Steps, Turn,
};

use super::attitudes::Attitudes;
use crate::ModelChecker;
use crate::checker::ModelExtras;

/// Names a world, as in ``the world where x == 1``.
pub type Naming = Arc<dyn Fn(&[u64]) -> String + Send + Sync>;

/// Writes a move as source.
pub type MoveWriter = Arc<dyn Fn(Move) -> String + Send + Sync>;

pub(crate) const MAX_WORLDS: usize = 1 << 27;
/// How many worlds are added between two requests for memory.
const BATCH: usize = 1 << 16;

/// A model with its actual worlds, or a game with its start.
#[derive(Clone)]
pub struct PointedModel {
    pub checker: ModelChecker,
    pub current: Vec<Vec<u64>>,
}

/// A model in the making. Worlds are numbered as they are added, and their steps are given in the same order.
pub struct ModelBuilder {
    limits: Limits,
    /// The length of a world, whose last word is its number if `numbered`.
    words: usize,
    numbered: bool,
    states: StateSet,
    situations: Vec<(Turn, PlayerSet)>,
    successors: Adjacency,
    moves: Vec<Move>,
    starts: Vec<usize>,
    /// For each world and then each player, unless nobody is paid.
    payoffs: Vec<Rational>,
    buffer: Vec<u64>,
}

impl ModelBuilder {
    /// States have `words` words. If two worlds may have the same state, they must be `numbered` to tell them apart.
    pub fn new(words: usize, numbered: bool, limits: &Limits) -> ModelBuilder {
        let words = words + usize::from(numbered);
        let limits = limits.clone();

        let states = StateSet::new(words);
        let starts = vec![0];
        ModelBuilder {
            limits,
            words,
            numbered,
            states,
            starts,
            situations: Vec::new(),
            successors: Adjacency::default(),
            moves: Vec::new(),
            payoffs: Vec::new(),
            buffer: Vec::new(),
        }
    }

    pub fn add(&mut self, state: &[u64]) -> Result<Position> {
        self.limits.check()?;
        let count = self.states.len();
        if count == MAX_WORLDS {
            return Err(Diagnostic::limit(format!("the model has more than the limit of {MAX_WORLDS} worlds")).into());
        }
        if count % BATCH == BATCH - 1 {
            self.limits.allow(BATCH * (8 * self.words + 64))?;
        }
        self.buffer.clear();
        self.buffer.extend(state.iter().copied().chain(self.numbered.then_some(count as u64)));
        Ok(self.states.insert(&self.buffer)?.0)
    }

    /// Gives the next world its steps, which no player owns.
    pub fn relate(&mut self, steps: &[(Move, Position)]) -> Result<()> {
        let turn = if steps.is_empty() { Turn::End } else { Turn::Chance };
        let moves = steps.iter().map(|step| step.0);
        let targets = steps.iter().map(|step| step.1);
        self.connect((turn, PlayerSet::default()), moves, targets)
    }

    /// Gives the next world its turn, its winners, and its steps end to end with their targets.
    pub fn connect(
        &mut self,
        situation: (Turn, PlayerSet),
        moves: impl IntoIterator<Item = Move>,
        targets: impl IntoIterator<Item = Position>,
    ) -> Result<()> {
        self.situations.push(situation);
        self.moves.extend(moves);
        self.starts.push(self.moves.len());
        self.successors.push(targets)
    }

    /// A checker for a declared model, from the checker of its rules.
    pub fn declared(
        self,
        rules: &ModelChecker,
        attitudes: Attitudes,
        naming: Naming,
        events: Option<Arc<dyn Events>>,
    ) -> ModelChecker {
        let extras = ModelExtras { attitudes, naming: Some(naming), events, ..ModelExtras::default() };
        self.finish(rules, move_writer(rules), extras)
    }

    /// Gives the next world each player's payoff. Either all worlds have payoffs or none has.
    pub fn pay(&mut self, payoffs: &[Rational]) {
        self.payoffs.extend_from_slice(payoffs);
    }

    /// A checker for a model that is derived from a game. Updates hand on its [`ModelChecker::attachment`].
    pub fn derived(
        self,
        game: &ModelChecker,
        attitudes: Attitudes,
        naming: Naming,
        attachment: Option<Arc<dyn Any + Send + Sync>>,
    ) -> ModelChecker {
        let extras = ModelExtras { attitudes, naming: Some(naming), attachment, ..ModelExtras::default() };
        self.finish(game, move_writer(game), extras)
    }

    /// There must be a world. The players and the vocabulary are those of `source`.
    pub(crate) fn finish(self, source: &ModelChecker, write_move: MoveWriter, extras: ModelExtras) -> ModelChecker {
        let info = Info {
            players: source.rules().info().players.clone(),
            used_bits: vec![u64::MAX; self.words],
            scoring: Scoring::Payoffs,
            information: Information::Viewed,
            chance: self.situations.iter().any(|(turn, _)| *turn == Turn::Chance),
            simultaneous: self.situations.iter().any(|(turn, _)| matches!(turn, Turn::Players(_))),
        };
        let graph = Arc::new(Graph::listed(self.states, self.situations.into_iter(), self.successors));
        let moves = self.moves;
        let starts = self.starts;
        let payoffs = self.payoffs;
        let attitudes = extras.attitudes.clone();
        let game = Arc::new(WorldGame {
            info,
            graph: graph.clone(),
            moves,
            starts,
            payoffs,
            attitudes,
            write_move,
            source: source.game(),
        });
        source.for_updated_model(game, Some(graph), source.vocabulary().clone(), extras)
    }
}

pub(crate) fn move_writer(checker: &ModelChecker) -> MoveWriter {
    let game = checker.game();
    Arc::new(move |made| game.write_move(made))
}

struct WorldGame {
    info: Info,
    graph: Arc<Graph>,
    moves: Vec<Move>,
    starts: Vec<usize>,
    payoffs: Vec<Rational>,
    attitudes: Attitudes,
    write_move: MoveWriter,
    /// What the model was made from. Each world begins with one of its states.
    source: Arc<dyn Game>,
}

impl WorldGame {
    fn number(&self, world: &[u64]) -> Result<Position> {
        Ok(self.graph.find(world).ok_or_else(|| Diagnostic::error("the model has no such world"))?)
    }
}

/// [`Game::moves`] by way of [`Game::steps`].
pub(crate) fn moves_in_steps(game: &dyn Game, state: &[u64], actor: Actor, moves: &mut Vec<Move>) -> Result<()> {
    let mut steps = Steps::default();
    let mut seen = rustc_hash::FxHashSet::default();
    game.steps(state, &mut steps)?;
    let place = steps.turn.actors().position(|on_turn| on_turn == actor);
    moves.extend(steps.iter().filter_map(|(step, _)| Some(step[place?])).filter(|made| seen.insert(*made)));
    Ok(())
}

/// [`Game::apply`] by way of [`Game::steps`].
pub(crate) fn apply_by_steps(game: &dyn Game, world: &[u64], step: &[Move], next: &mut [u64]) -> Result<()> {
    let mut steps = Steps::default();
    game.steps(world, &mut steps)?;
    let found = steps.iter().find(|(listed, _)| *listed == step);
    next.copy_from_slice(found.ok_or_else(|| Diagnostic::error("this world has no such move"))?.1);
    Ok(())
}

impl Game for WorldGame {
    fn info(&self) -> &Info {
        &self.info
    }

    fn start(&self) -> &[u64] {
        self.graph.state(0)
    }

    fn turn(&self, world: &[u64]) -> Result<Turn> {
        Ok(self.graph.turn(self.number(world)?))
    }

    fn moves(&self, world: &[u64], actor: Actor, moves: &mut Vec<Move>) -> Result<()> {
        moves_in_steps(self, world, actor, moves)
    }

    fn weight(&self, _world: &[u64], _chance_move: Move) -> Result<Rational> {
        Ok(Rational::ONE)
    }

    fn apply(&self, world: &[u64], step: &[Move], next: &mut [u64]) -> Result<()> {
        apply_by_steps(self, world, step, next)
    }

    fn winners(&self, end: &[u64]) -> Result<PlayerSet> {
        Ok(self.graph.winners(self.number(end)?))
    }

    fn payoffs(&self, end: &[u64], payoffs: &mut [Rational]) -> Result<()> {
        let first = self.number(end)? as usize * payoffs.len();
        match self.payoffs.get(first..first + payoffs.len()) {
            Some(listed) => payoffs.clone_from_slice(listed),
            None => payoffs.fill(Rational::ZERO),
        }
        Ok(())
    }

    fn write_move(&self, written: Move) -> String {
        (self.write_move)(written)
    }

    fn annotations(&self) -> Option<&dyn Annotations> {
        self.source.annotations()
    }

    fn view(&self, world: &[u64], player: Player, view: &mut Vec<u64>) -> Result<()> {
        view.push(self.attitudes.classes[player][self.number(world)? as usize].into());
        Ok(())
    }

    fn steps(&self, world: &[u64], steps: &mut Steps) -> Result<()> {
        let number = self.number(world)?;
        steps.turn = self.graph.turn(number);
        self.moves[self.starts[number as usize]..self.starts[number as usize + 1]].clone_into(&mut steps.moves);
        steps.successors.clear();
        steps.successors.extend(self.graph.successors().of(number).iter().flat_map(|to| self.graph.state(*to)));
        Ok(())
    }
}
