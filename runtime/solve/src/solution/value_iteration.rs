//! Finds best play in floating point, and proves it best by bounding the error.

use ludex_game::graph::{Adjacency, Components, Graph, Position};
use ludex_game::{Game, Limits, Result, Turn};

const MOST_SWEEPS: usize = 2000;
/// The change in a sweep, as a share of the largest payoff, at which estimates count as settled.
const TOLERANCE: f64 = 1e-15;

/// What is estimated of a position under the present choices.
#[derive(Clone, Copy, Default)]
struct Approximation {
    /// The first player's payoff, which a second player minimises.
    payoff: f64,
    /// The expected number of steps to the end.
    steps: f64,
}

pub(super) struct ValueIteration<'a> {
    graph: &'a Graph,
    limits: &'a Limits,
    /// Chance's outcomes, and the players' moves.
    options: Adjacency,
    /// The probability of each edge of `options`, where a chosen move has 1.
    odds: Vec<f64>,
    estimates: Vec<Approximation>,
    largest_payoff: f64,
}

impl<'a> ValueIteration<'a> {
    /// `payoff` gives the first player's at an end.
    pub fn new(
        game: &dyn Game,
        graph: &'a Graph,
        payoff: impl Fn(Position) -> f64,
        limits: &'a Limits,
    ) -> Result<ValueIteration<'a>> {
        limits.allow(graph.successors().edges().saturating_mul(12).saturating_add(graph.len().saturating_mul(20)))?;
        let mut options = Adjacency::default();
        let mut odds = Vec::new();
        let mut estimates = vec![Approximation::default(); graph.len()];
        for position in graph.positions() {
            limits.check()?;
            if graph.turn(position) == Turn::Chance {
                let outcomes = graph.lottery(game, position)?;
                odds.extend(outcomes.iter().map(|(_, probability)| probability.to_f64().value()));
                options.push(outcomes.iter().map(|(successor, _)| *successor))?;
            } else {
                options.push(graph.successors().of(position).iter().copied())?;
                odds.extend((0..options.of(position).len()).map(|option| f64::from(option == 0)));
            }
            if graph.turn(position) == Turn::End {
                estimates[position as usize].payoff = payoff(position);
            }
        }
        let largest_payoff = estimates.iter().map(|estimate| estimate.payoff.abs()).fold(0.0, f64::max);
        Ok(ValueIteration { graph, limits, options, odds, estimates, largest_payoff })
    }

    /// Runs value iteration on each component, and returns whether all settled.
    pub fn settle(&mut self, components: &Components) -> Result<bool> {
        'components: for component in components.iter() {
            for _ in 0..MOST_SWEEPS {
                self.limits.check()?;
                let changed = component.iter().fold(false, |changed, position| self.update(*position) | changed);
                if !changed {
                    continue 'components;
                }
            }
            return Ok(false);
        }
        Ok(true)
    }

    /// Makes the best choice at a position and estimates again. Returns whether the estimate changed much.
    fn update(&mut self, position: Position) -> bool {
        if let Turn::Player(mover) = self.graph.turn(position) {
            let merit = |option: usize| self.merit(mover, self.options.of(position)[option]);
            let best = (0..self.options.of(position).len())
                .fold(0, |best, option| if merit(option) > merit(best) { option } else { best });
            let odds = &mut self.odds[self.options.range(position)];
            odds.fill(0.0);
            odds[best] = 1.0;
        }
        let new = self.look_ahead(position);
        let old = std::mem::replace(&mut self.estimates[position as usize], new);
        (new.payoff - old.payoff).abs() > TOLERANCE * self.largest_payoff || (new.steps - old.steps).abs() > 0.01
    }

    fn merit(&self, mover: usize, position: Position) -> f64 {
        let payoff = self.estimates[position as usize].payoff;
        if mover == 0 { payoff } else { -payoff }
    }

    /// The estimate at a position that follows from those at its successors.
    fn look_ahead(&self, position: Position) -> Approximation {
        if self.options.of(position).is_empty() {
            return self.estimates[position as usize];
        }
        let mut sum = Approximation { payoff: 0.0, steps: 1.0 };
        for (successor, odds) in self.options.of(position).iter().zip(&self.odds[self.options.range(position)]) {
            sum.payoff += odds * self.estimates[*successor as usize].payoff;
            sum.steps += odds * self.estimates[*successor as usize].steps;
        }
        sum
    }

    /// The successors that play may reach: all of chance's, or the one that the mover has chosen.
    pub fn played(&self, position: Position) -> impl Iterator<Item = Position> {
        let is_chance = self.graph.turn(position) == Turn::Chance;
        let options = self.options.of(position).iter().zip(&self.odds[self.options.range(position)]);
        options.filter(move |(_, odds)| is_chance || **odds > 0.0).map(|(successor, _)| *successor)
    }

    /// A bound on the distance from each estimated payoff to the true one under the present choices, if there is one.
    ///
    /// Each step adds at most the largest residual to the error. Where estimated steps fall by at least a half with every
    /// step, play ends, and takes at most twice the estimate on average.
    fn error(&self) -> Option<f64> {
        let mut residual = 0.0_f64;
        let mut steps = 0.0_f64;
        let mut width = 0;
        for position in self.graph.positions() {
            let (estimate, ahead) = (self.estimates[position as usize], self.look_ahead(position));
            if ahead.steps - estimate.steps > 0.25 {
                return None;
            }
            residual = residual.max((ahead.payoff - estimate.payoff).abs());
            (steps, width) = (steps.max(estimate.steps), width.max(self.options.of(position).len()));
        }
        let rounding = (width + 4) as f64 * f64::EPSILON;
        let error = (residual + rounding * self.largest_payoff) * (2.0 * steps + 1.0);
        (self.largest_payoff.is_normal() && error.is_normal() && rounding * steps < 0.1).then_some(error)
    }

    /// Whether every move that is not chosen is certainly worse, or leads to a position that is `alike` the chosen one.
    pub fn is_proved(&self, alike: impl Fn(Position, Position) -> bool) -> bool {
        let Some(error) = self.error() else { return false };
        self.graph.positions().all(|position| {
            let (Turn::Player(mover), Some(chosen)) = (self.graph.turn(position), self.played(position).next()) else {
                return true;
            };
            let is_worse = |option| self.merit(mover, option) + 2.0 * error < self.merit(mover, chosen);
            self.options.of(position).iter().all(|option| is_worse(*option) || alike(*option, chosen))
        })
    }
}
