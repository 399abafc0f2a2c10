//! Random games that are small enough for brute force.

use std::sync::Arc;

use ludex_diagnostic::Diagnostic;
use ludex_game::formula::{Formula, FormulaKind, Proposition, Verdict, Vocabulary};
use ludex_game::graph::Graph;
use ludex_game::{Branch, Error, Game, Limits, Move, Random, Rational, Result, Steps, TableBuilder};
use ludex_logic::{BestMoveSolver, ModelChecker};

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
pub struct Arena {
    pub game: Arc<dyn Game>,
    pub steps: Vec<Steps>,
    pub vocabulary: Vocabulary,
}

impl Arena {
    pub fn random(random: &mut Random, most: usize, features: Features) -> Arena {
        let mut builder = TableBuilder::new(vec!["A".to_string(), "E".to_string()]);
        let labels = ["a", "b", "c"].map(|name| builder.label(name));
        let wanted = 1 + random.below(most) as u32;
        let mut size = 1;
        builder.node();
        let mut node = 0;
        while node < size {
            let is_last = node + 1 == size;
            let kind = random.below(8);
            if !features.cycles && is_last && size >= wanted || kind < 2 && (!is_last || size >= wanted) {
                builder.end(node, [0, 1].map(|_| Rational::from(random.below(4) as i32 - 1)));
                node += 1;
                continue;
            }
            let matrix = kind == 2 && features.simultaneous;
            let mut children = Vec::new();
            for _ in 0..if matrix { 4 } else { 1 + random.below(3) } {
                let first = if features.cycles { 0 } else { node + 1 };
                if size < wanted && (first == size || random.below(3) > 0) {
                    size = builder.node() + 1;
                    children.push(size - 1);
                } else {
                    children.push(first + random.below((size - first) as usize) as u32);
                }
            }
            let branches: Vec<_> =
                labels.iter().zip(&children).map(|(&label, &child)| Branch { label, child }).collect();
            match kind {
                _ if matrix => builder.matrix(node, vec![labels[..2].to_vec(), labels[1..].to_vec()], children),
                3 if features.chance => {
                    builder.chance(node, &branches, branches.iter().map(|_| (1 + random.below(3)).into()))
                }
                _ => builder.choice(node, random.below(2), None, &branches),
            }
            node += 1;
        }
        Arena::of(Arc::new(builder.finish()), size as usize)
    }

    pub fn of(game: Arc<dyn Game>, size: usize) -> Arena {
        let mut steps = vec![Steps::default(); size];
        (0..).zip(&mut steps).for_each(|(node, steps)| game.steps(&[node], steps).unwrap());
        Arena { game, steps, vocabulary: Vocabulary::default() }
    }

    pub fn size(&self) -> usize {
        self.steps.len()
    }

    pub fn successors(&self, node: usize) -> impl Iterator<Item = usize> {
        self.steps[node].successors.iter().map(|successor| *successor as usize)
    }

    pub fn payoff(&self, end: usize, player: usize) -> Rational {
        let mut payoffs = vec![Rational::ZERO; 2];
        self.game.payoffs(&[end as u64], &mut payoffs).unwrap();
        payoffs.swap_remove(player)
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

impl<F: Fn(u64) -> Verdict + Send + Sync> Proposition for OfState<F> {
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
