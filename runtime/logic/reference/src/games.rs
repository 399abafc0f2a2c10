//! Random games that are small enough for brute force.

use std::sync::Arc;

use ludex_diagnostic::Diagnostic;
use ludex_game::formula::{Formula, FormulaKind, Proposition, Verdict, Vocabulary};
use ludex_game::graph::Graph;
use ludex_game::{Error, Game, Limits, Move, Random, Rational, Result, Steps, payoffs_at};
use ludex_logic::{BestMoveSolver, ModelChecker};
use ludex_test_games::{GameSpec, TestGame, Topology};

/// What a random game may have.
#[derive(Clone, Copy, Default)]
pub struct Features {
    pub cycles: bool,
    pub chance: bool,
    pub simultaneous: bool,
}

impl Features {
    pub fn any(random: &mut Random) -> Features {
        Features { cycles: random.below(2) == 0, chance: random.below(2) == 0, simultaneous: random.below(3) == 0 }
    }
}

/// A game of two players whose states are `[0]` to `[size - 1]`, all of which play can reach.
#[derive(Clone)]
pub struct SmallGame {
    pub game: Arc<dyn Game>,
    pub steps: Vec<Steps>,
    pub vocabulary: Vocabulary,
}

impl SmallGame {
    pub fn random(random: &mut Random, most: usize, features: Features) -> SmallGame {
        let nodes = 1 + random.below(most);
        let topology = if features.cycles { Topology::Cyclic { nodes } } else { Topology::Acyclic { nodes } };
        let spec = GameSpec {
            payoffs: 4,
            chance: features.chance,
            simultaneous: features.simultaneous,
            ..GameSpec::of(topology)
        };
        let game = Arc::new(TestGame::random(random, spec).with_names(&["A", "E"], &["a", "b", "c"]));
        let mut steps = vec![Steps::default(); nodes];
        (0..).zip(&mut steps).for_each(|(node, steps)| game.steps(&[node], steps).unwrap());
        SmallGame { game, steps, vocabulary: Vocabulary::default() }
    }

    pub fn size(&self) -> usize {
        self.steps.len()
    }

    pub fn successors(&self, node: usize) -> impl Iterator<Item = usize> {
        self.steps[node].successors.iter().map(|successor| *successor as usize)
    }

    pub fn payoff(&self, end: usize, player: usize) -> Rational {
        payoffs_at(&*self.game, &[end as u64]).unwrap().swap_remove(player)
    }

    pub fn checker(&self) -> ModelChecker {
        checker(self.game.clone(), self.vocabulary.clone())
    }

    /// A proposition that fails at about one node in six if it is `faulty`.
    pub fn proposition(&self, random: &mut Random, faulty: bool) -> Formula {
        let verdict = |_| if faulty && random.below(6) == 0 { Verdict::Fault } else { (random.below(2) == 0).into() };
        let verdicts: Vec<_> = (0..self.size()).map(verdict).collect();
        proposition(move |node| verdicts[node as usize])
    }
}

pub fn checker(game: Arc<dyn Game>, vocabulary: Vocabulary) -> ModelChecker {
    ModelChecker::new(game, vocabulary, Limits::default(), Arc::new(NoSolver))
}

pub fn proposition(judge: impl Fn(u64) -> Verdict + Send + Sync + 'static) -> Formula {
    FormulaKind::Proposition(Arc::new(OfState(judge))).into()
}

struct OfState<F>(F);

impl<F: Fn(u64) -> Verdict + Send + Sync + 'static> Proposition for OfState<F> {
    fn words(&self) -> usize {
        1
    }

    fn judge(&self, states: &[u64], verdicts: &mut [Verdict]) -> Result<()> {
        states.iter().zip(verdicts).for_each(|(state, verdict)| *verdict = self.0(*state));
        Ok(())
    }

    fn fault(&self, _state: &[u64]) -> Error {
        Diagnostic::error("planted").into()
    }
}

/// `best` by payoffs is tested in the session, where the solver is at hand.
struct NoSolver;

impl BestMoveSolver for NoSolver {
    fn best_moves(&self, _game: &dyn Game, _position: &[u64], _limits: &Limits) -> Result<Vec<Move>> {
        unreachable!("these tests use `best` only with `prefers`")
    }

    fn best_edges(&self, _game: &dyn Game, _graph: &Graph, _limits: &Limits) -> Result<Vec<bool>> {
        unreachable!("these tests use `best` only with `prefers`")
    }
}
