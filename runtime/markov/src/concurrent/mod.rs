//! Bounds the value of a game in which opponents move at once on a cycle. It may be irrational.
//!
//! Once one side's probabilities are fixed, the other faces a decision process, whose bounds say what that side is sure
//! of. Those guarantees are the bounds on the value. They are raised by trying the strategies that would be optimal in
//! each node's matrix if play were worth some guess from there on.

mod matrix_game;

use dashu_int::{IBig, UBig};
use ludex_diagnostic::Diagnostic;
use ludex_game::{Limits, PlayerSet, Rational, Result};
use rustc_hash::FxHashMap;

use crate::floats::FloatGame;
use crate::objective::{Objective, Side, sum_per_stop};
use crate::process::{Matrix, Process};
use crate::skeleton::Node;
use crate::solution::{DEFAULT_GAP, Request, Solution, Values};

const MOST_ROUNDS: usize = 400;
/// The search stops when the gap has not narrowed by a hundredth for so many rounds.
const PATIENCE: usize = 8;
/// About how many matrices value iteration solves in a round, and in how many sweeps at least and at most.
const MATRICES_PER_ROUND: usize = 1 << 20;
const SWEEPS: [usize; 2] = [10, 400];
/// In a game with no more nodes than this, the gap is narrowed far enough to see whether the probabilities are simple
/// fractions, which may prove the value exactly.
const SMALL_GAME: usize = 2000;
const NARROW_GAP: f64 = 1e-11;
/// How far a probability is moved to make it simple.
const ROUNDINGS: [f64; 3] = [1e-9, 1e-6, 1e-3];
/// The binary places of other probabilities.
const PLACES: usize = 50;

/// For each node, one side's probabilities for the rows or the columns.
type Strategy = Vec<Vec<Rational>>;

/// Side 0 picks the rows and side 1 the columns. What they get adds up to `sum`, or less if play is endless.
struct Duel<'a> {
    process: &'a Process,
    matrices: Vec<Matrix>,
    /// The column of rewards that each side cares for, and whether it minimises that.
    goals: [(usize, bool); 2],
    sum: Rational,
    /// The first side's part of each of the process's rewards.
    rewards: Vec<f64>,
    limits: &'a Limits,
}

/// A strategy, and what it makes sure of from each node.
#[derive(Clone)]
struct Guarantee {
    strategy: Strategy,
    values: Vec<f64>,
}

/// There is no solution unless there are two opposed sides.
pub(crate) fn solve(process: &Process, request: Request, limits: &Limits) -> Result<Option<Solution>> {
    let Some((duel, objective)) = Duel::new(process, request.objective, limits) else { return Ok(None) };
    let width = |best: &[Guarantee; 2]| {
        request.most(process, |node| duel.upper(&best[1], node) - best[0].values[node as usize])
    };
    let (gap, is_small) = (request.gap.unwrap_or(DEFAULT_GAP), process.skeleton.len() <= SMALL_GAME);
    let mut best = duel.search(if is_small { gap.min(NARROW_GAP) } else { gap }, &width)?;
    let mut exact = FxHashMap::default();
    for rounding in ROUNDINGS.into_iter().filter(|_| is_small) {
        let [first, second] = [0, 1].map(|side| duel.guarantee(side, simplified(&best[side].strategy, rounding)));
        let simple = [first?, second?];
        if width(&simple) <= width(&best).max(NARROW_GAP) * 100.0 {
            let agreed = duel.agreed_values(&simple)?;
            if request.most(process, |node| f64::from(!agreed.contains_key(&node))) == 0.0 {
                (best, exact) = (simple, agreed);
                break;
            }
        }
    }
    let (reached, is_exact) = (width(&best), !exact.is_empty());
    let upper = process.nodes().map(|node| duel.upper(&best[1], node)).collect();
    let [first, second] = best;
    let mixtures =
        process.nodes().zip(first.strategy.into_iter().zip(second.strategy).map(|(rows, columns)| [rows, columns]));
    let values = Values::Bounded { lower: first.values, upper, exact, candidates: Vec::new() };
    let solution =
        Solution::new(process, &objective, values, vec![0; process.skeleton.len()], mixtures.collect(), limits)?;
    if is_exact || reached <= gap || !request.roots.iter().all(|root| solution.settles(*root)) {
        return Ok(Some(solution));
    }
    let error = Diagnostic::limit(format!("no strategies were found that bound the value to within {gap}"));
    Err(match reached.is_finite() {
        true => error.note(format!("the best bounds are {reached:.1e} apart, which `--gap` can accept")),
        false => error.note("against each that was tried for one side, the other can earn without bound"),
    }
    .note("without a `discount`, playing well may take memory, or probabilities too small for floating point")
    .into())
}

impl<'a> Duel<'a> {
    /// Also gives the objective with one column that the solution has.
    fn new(process: &'a Process, objective: &Objective, limits: &'a Limits) -> Option<(Duel<'a>, Objective)> {
        let first = Side::MAXIMISER;
        let (mut opposed, mut sum) = (objective.clone(), Rational::ZERO);
        let goals = match objective.columns[..] {
            [column] => [(column, false), (column, true)],
            // With a negative sum, both sides would rather play for ever.
            [own, other] if objective.sides.iter().all(|side| !side.minimises) => {
                sum = sum_per_stop(process, [own, other]).filter(|sum| *sum > Rational::ZERO)?;
                opposed.columns.pop();
                opposed.sides.iter_mut().filter(|side| **side != first).for_each(|side| *side = first.opponent());
                opposed
                    .values
                    .iter_mut()
                    .filter(|it| it.0 != first)
                    .for_each(|it| *it = (first.opponent(), sum.clone()));
                [(own, false), (other, false)]
            }
            _ => return None,
        };
        let matrices = process.nodes().map(|node| process.matrix(node, objective.players_of(first))).collect();
        let rewards = process.rewards.iter().map(|reward| reward.expected[goals[0].0].to_f64().value()).collect();
        Some((Duel { process, matrices, goals, sum, rewards, limits }, opposed))
    }

    /// The most that the first side can get against the second's guarantee.
    fn upper(&self, second: &Guarantee, node: Node) -> f64 {
        let conceded = -second.values[node as usize];
        if self.sum.is_zero() { conceded } else { (self.sum.to_f64().value().next_up() + conceded).next_up() }
    }

    /// The best guarantees that can be found, until their `width` is within the gap.
    fn search(&self, gap: f64, width: &dyn Fn(&[Guarantee; 2]) -> f64) -> Result<[Guarantee; 2]> {
        let uniform = |side: usize| {
            let evenly = |count: usize| vec![Rational::ONE / Rational::from(count); count];
            self.guarantee(side, self.matrices.iter().map(|it| evenly([it.height(), it.width][side])).collect())
        };
        let mut best = [uniform(0)?, uniform(1)?];
        let mut iterate = vec![0.0; self.matrices.len()];
        let task = self.limits.begin("narrowing the bounds", "rounds", None);
        let (mut least, mut least_at) = (f64::INFINITY, 0);
        for round in 0..MOST_ROUNDS {
            if round == 0 || round > least_at + 1 || least.is_infinite() {
                self.iterate_values(&mut iterate, gap)?;
            }
            // How far from the lower bound to the upper each side's guess lies. Between them is Newton's method, which is
            // quick. A side's own bound cannot make it worse off, and the other's lets it leap where progress is slow.
            let leaps = [Some([0.5, 0.5]), Some([0.0, 1.0]), Some([1.0, 0.0])];
            for shares in (round == 0 || round > least_at + 1).then_some(None).into_iter().chain(leaps) {
                let between = |share: f64| {
                    let own = |(node, iterate): (Node, &f64)| {
                        let low = best[0].values[node as usize];
                        Some(low + share * (self.upper(&best[1], node) - low))
                            .filter(|it| it.is_finite())
                            .unwrap_or(*iterate)
                    };
                    Vec::from_iter((0..).zip(&iterate).map(own))
                };
                let guesses = [0, 1].map(|side| shares.map_or_else(|| iterate.clone(), |shares| between(shares[side])));
                for (side, guess) in guesses.iter().enumerate() {
                    let strategy = self.respond(side, &best[side].strategy, guess)?;
                    self.try_strategy(side, strategy, &mut best[side])?;
                }
                if width(&best) <= gap {
                    return Ok(best);
                }
            }
            // A probability that should be 0 can cost everything, however small it is.
            for side in (0..2).filter(|_| round > least_at + 1) {
                self.try_strategy(
                    side,
                    simplified(&best[side].strategy, ROUNDINGS[round % ROUNDINGS.len()]),
                    &mut best[side],
                )?;
            }
            if width(&best) < 0.99 * least {
                (least, least_at) = (width(&best), round);
            } else if round - least_at >= PATIENCE {
                break;
            }
            task.advance(1);
        }
        Ok(best)
    }

    /// A node's matrix, if play is worth so much from each node on.
    fn cells(&self, node: usize, values: &[f64]) -> Vec<f64> {
        let process = self.process;
        let cell = |action: &usize| {
            let edges = process.skeleton.edges(*action).iter();
            let onward: f64 = edges.map(|it| process.floats[it.weight as usize] * values[it.target as usize]).sum();
            self.rewards[process.paid[*action] as usize] + onward
        };
        self.matrices[node].actions.iter().map(cell).collect()
    }

    /// Shapley's value iteration.
    fn iterate_values(&self, values: &mut [f64], gap: f64) -> Result<()> {
        for _ in 0..(MATRICES_PER_ROUND / values.len()).clamp(SWEEPS[0], SWEEPS[1]) {
            let mut change = 0.0_f64;
            for node in (0..values.len()).rev() {
                self.limits.check()?;
                let value = matrix_game::solve(&self.cells(node, values), self.matrices[node].width).0;
                change = change.max((std::mem::replace(&mut values[node], value) - value).abs());
            }
            if change <= gap / 100.0 {
                break;
            }
        }
        Ok(())
    }

    /// A strategy that differs from the `old` wherever that is not optimal by the guess. Where they are level, the old
    /// may be making progress that the matrix does not show.
    fn respond(&self, side: usize, old: &Strategy, guess: &[f64]) -> Result<Strategy> {
        let mut strategy = old.clone();
        for (node, mixture) in strategy.iter_mut().enumerate().filter(|(_, mixture)| mixture.len() > 1) {
            self.limits.check()?;
            let (cells, width) = (self.cells(node, guess), self.matrices[node].width);
            let secured = |mixture: &[f64]| {
                let cell = |own: usize, reply: usize| {
                    if side == 0 { cells[own * width + reply] } else { -cells[reply * width + own] }
                };
                let against =
                    |reply| mixture.iter().enumerate().map(|(own, odds)| odds * cell(own, reply)).sum::<f64>();
                (0..cells.len() / mixture.len()).map(against).fold(f64::INFINITY, f64::min)
            };
            let new = std::mem::take(&mut matrix_game::solve(&cells, width).1[side]);
            let noise = 4.0 * f64::EPSILON * cells.iter().fold(0.0, |most: f64, cell| most.max(cell.abs()));
            if secured(&new) > secured(&Vec::from_iter(mixture.iter().map(|odds| odds.to_f64().value()))) + noise {
                let unit = (1_u64 << PLACES) as f64;
                let rounded = |odds: &f64| {
                    Rational::from_parts(IBig::from((odds * unit / 8.0).round() as i64 * 8), UBig::ONE << PLACES)
                };
                *mixture = summing_to_one(new.iter().map(rounded).collect());
            }
        }
        Ok(strategy)
    }

    /// Takes a strategy's mixtures wherever it makes sure of more than the best so far.
    fn try_strategy(&self, side: usize, strategy: Strategy, best: &mut Guarantee) -> Result<()> {
        if strategy == best.strategy {
            return Ok(());
        }
        let tried = self.guarantee(side, strategy)?;
        let pairs = || tried.values.iter().zip(&best.values);
        if pairs().all(|(new, old)| new >= old) {
            *best = tried;
        } else if pairs().any(|(new, old)| new > old) {
            let mixtures = pairs().zip(tried.strategy.iter().zip(&best.strategy));
            let blend = mixtures.map(|((new, old), mixtures)| if new > old { mixtures.0 } else { mixtures.1 }.clone());
            *best = self.guarantee(side, blend.collect())?;
        }
        Ok(())
    }

    /// The decision process that a strategy leaves to the other side, and that side's aim in it.
    fn against(&self, side: usize, strategy: &Strategy) -> Result<(Process, Objective)> {
        let mut left = Process::new(self.process.columns());
        for (matrix, mixture) in self.matrices.iter().zip(strategy) {
            self.limits.check()?;
            for reply in 0..matrix.actions.len() / mixture.len() {
                left.add_mixture(self.process, matrix.line(1 - side, reply).zip(mixture));
            }
            left.end_node(PlayerSet::only(0))?;
        }
        let (column, minimises) = self.goals[side];
        Ok((left, Objective::of_column(column, 1, minimises.then_some(0).into_iter().collect())))
    }

    fn guarantee(&self, side: usize, strategy: Strategy) -> Result<Guarantee> {
        let (left, objective) = self.against(side, &strategy)?;
        let values =
            match FloatGame::new(&left, &objective, self.limits)?.map(|it| it.estimate(0.0, None)).transpose()? {
                Some(estimate) if self.goals[side].1 => estimate.upper.into_iter().map(|upper| -upper).collect(),
                Some(estimate) => estimate.lower,
                None => vec![f64::NEG_INFINITY; strategy.len()],
            };
        Ok(Guarantee { strategy, values })
    }

    /// The first side's value at each node where the two guarantees meet exactly.
    fn agreed_values(&self, guarantees: &[Guarantee; 2]) -> Result<FxHashMap<Node, Rational>> {
        let exactly = |side: usize| {
            let (left, objective) = self.against(side, &guarantees[side].strategy)?;
            let request = Request { everywhere: true, ..Request::new(&objective, &[]) };
            let solution = crate::solve(&left, request, self.limits)?.expect("one side alone chooses");
            let sign = if self.goals[side].1 { Rational::NEG_ONE } else { Rational::ONE };
            let value =
                |node| solution.exact_value(node).filter(|_| solution.settles(node)).map(|value| &sign * &value[0]);
            Ok::<_, ludex_game::Error>(Vec::from_iter(left.nodes().map(value)))
        };
        let pairs = (0..).zip(exactly(0)?.into_iter().zip(exactly(1)?));
        Ok(pairs
            .filter_map(|(node, (first, second))| (first.as_ref()? + second? == self.sum).then_some((node, first?)))
            .collect())
    }
}

/// The strategy with the simplest fractions that lie within `rounding` of its probabilities.
fn simplified(strategy: &Strategy, rounding: f64) -> Strategy {
    let rounding = Rational::try_from(rounding).expect("it is finite");
    let simplest = |odds: &Rational| Rational::simplest_in(odds - &rounding, odds + &rounding);
    strategy.iter().map(|mixture| summing_to_one(mixture.iter().map(simplest).collect())).collect()
}

fn summing_to_one(mut mixture: Vec<Rational>) -> Vec<Rational> {
    let total = mixture.iter().fold(Rational::ZERO, |total, odds| total + odds);
    let largest = mixture.iter_mut().max().expect("every side has a move");
    *largest += Rational::ONE - &total;
    // Very many small probabilities may all have been rounded up.
    if *largest < Rational::ZERO {
        *largest += &total - Rational::ONE;
        mixture.iter_mut().for_each(|odds| *odds /= &total);
    }
    mixture
}
