//! Replicator dynamics: each pure strategy's share grows at the rate by which it beats its population's mean.

use ludex_diagnostic::Diagnostic;
use ludex_game::information::Tree;
use ludex_game::{Limits, Player, Result};

use crate::normal_form::NormalForm;
use crate::pure_strategies::next_combination;
use crate::scalar::Scalar;
use crate::sequence_form::SequenceForm;
use crate::symmetry::PlayerSymmetry;

/// The error allowed in one step, in the logarithm of a share.
const TOLERANCE: f64 = 1e-12;

/// The most payoffs that one run may read.
const MAX_WORK: u64 = 1 << 31;

/// Near a rest point that attracts, steps stay short. So after this many, a run that has settled ends early.
const MANY_STEPS: u64 = 10_000;

/// A share for each strategy of each population.
pub type Shares = Vec<Vec<f64>>;

pub struct Replicator {
    /// For each player, their population, and the place in it of each of their strategies.
    roles: Vec<(usize, Vec<usize>)>,
    /// How many strategies each population has. Population `p` earns what player `p` does.
    sizes: Vec<usize>,
    /// Cell by cell, the payoff of each population.
    payoffs: Vec<f64>,
}

impl Replicator {
    /// A population for each player.
    pub fn of_each_player(form: &NormalForm) -> Result<Replicator> {
        let roles = (0..form.players()).map(|player| (player, Vec::from_iter(0..form.strategies(player).len())));
        Replicator::new(form, roles.collect(), form.players())
    }

    /// One population that plays against itself. There is none unless the game is symmetric.
    pub fn of_one_population(tree: &Tree, form: &NormalForm) -> Result<Option<Replicator>> {
        let Some(symmetry) = SequenceForm::new(tree).ok().and_then(|own| PlayerSymmetry::of(&own).ok()) else {
            return Ok(None);
        };
        let roles = (0..form.players()).map(|player| (0, symmetry.original_strategies(tree, form, player)));
        Replicator::new(form, roles.collect(), 1).map(Some)
    }

    fn new(form: &NormalForm, roles: Vec<(usize, Vec<usize>)>, populations: usize) -> Result<Replicator> {
        let payoffs: Vec<_> = form.cells().flat_map(|cell| &form.payoffs(cell)[..populations]).map(f64::of).collect();
        if payoffs.iter().any(|payoff| payoff.abs() > 1e100) {
            return Err(Diagnostic::limit("replicator dynamics cannot follow payoffs beyond the limit of 1e100").into());
        }
        Ok(Replicator { sizes: roles[..populations].iter().map(|(_, own)| own.len()).collect(), roles, payoffs })
    }

    /// How many strategies each population has.
    pub fn sizes(&self) -> &[usize] {
        &self.sizes
    }

    /// The share of each of the player's own strategies.
    pub fn shares_of(&self, player: Player, shares: &Shares) -> Vec<f64> {
        let (population, places) = &self.roles[player];
        places.iter().map(|&place| shares[*population][place]).collect()
    }

    /// What each strategy earns against the populations.
    fn fitness(&self, shares: &Shares) -> Shares {
        let mixtures: Vec<_> = (0..self.roles.len()).map(|player| self.shares_of(player, shares)).collect();
        let mut fitness: Shares = self.sizes.iter().map(|&size| vec![0.0; size]).collect();
        let mut chosen = vec![0; mixtures.len()];
        for paid in self.payoffs.chunks_exact(self.sizes.len()) {
            for (player, payoff) in paid.iter().enumerate() {
                let others = (0..mixtures.len()).filter(|&other| other != player);
                fitness[player][chosen[player]] +=
                    others.fold(*payoff, |term, other| term * mixtures[other][chosen[other]]);
            }
            next_combination(&mut chosen, |player| mixtures[player].len());
        }
        fitness
    }

    /// What each player earns on average.
    pub fn mean_payoffs(&self, shares: &Shares) -> Vec<f64> {
        let fitness = self.fitness(shares);
        self.roles.iter().map(|&(population, _)| mean(&fitness[population], &shares[population])).collect()
    }

    /// How much more than its population's mean each strategy earns.
    pub fn growth_rates(&self, shares: &Shares) -> Shares {
        let relative = |(fitness, shares): (Vec<f64>, &Vec<f64>)| {
            let mean = mean(&fitness, shares);
            fitness.iter().map(|own| own - mean).collect()
        };
        self.fitness(shares).into_iter().zip(shares).map(relative).collect()
    }

    /// The greatest payoff less the least.
    pub fn payoff_range(&self) -> f64 {
        let [least, most] = [f64::min, f64::max].map(|pick| self.payoffs.iter().copied().reduce(pick).unwrap_or(0.0));
        most - least
    }

    /// The shares after so much time, which may run backwards. `visit` is told the time and the shares after each step,
    /// which is no longer than `longest_step`, and may end the run by returning false.
    ///
    /// It integrates the logarithms of the shares, so that a strategy that has nearly died out can come back on time.
    /// Each step of Runge and Kutta's method is compared with two of half its length.
    pub fn follow(
        &self,
        from: &Shares,
        [time, longest_step]: [f64; 2],
        limits: &Limits,
        mut visit: impl FnMut(f64, &Shares) -> bool,
    ) -> Result<Shares> {
        let mut logarithms: Vec<_> = from.iter().flatten().map(|share| share.ln()).collect();
        let (mut now, mut length) = (0.0, 0.01 / self.payoff_range().max(f64::MIN_POSITIVE));
        let work_per_step = 12 * (self.payoffs.len() * self.roles.len() + 100) as u64;
        for steps in 0..MAX_WORK / work_per_step {
            limits.check()?;
            if now >= time.abs() {
                return Ok(self.shares_at(&logarithms));
            }
            length = length.min(longest_step).min(time.abs() - now);
            let signed = length.copysign(time);
            let rough = self.step(&logarithms, signed);
            let fine = self.step(&self.step(&logarithms, signed / 2.0), signed / 2.0);
            let errors = fine.iter().zip(&rough).map(|(fine, rough)| (fine - rough).abs() / (15.0 + fine.abs()));
            let error = errors.fold(f64::MIN_POSITIVE, f64::max);
            if error <= TOLERANCE {
                now = if length >= time.abs() - now { time.abs() } else { now + length };
                let shares = self.shares_at(&fine);
                logarithms = fine;
                if !visit(now, &shares) || (steps > MANY_STEPS && self.has_settled(&shares, time)) {
                    return Ok(shares);
                }
            }
            length *= (0.9 * (TOLERANCE / error).powf(0.2)).clamp(0.2, 4.0);
        }
        let message =
            format!("the shares could be followed only to time {now:.0} within the limit of {MAX_WORK} steps");
        Err(Diagnostic::limit(message).into())
    }

    /// Whether the shares have stopped, and no strategy that has died out is on its way back.
    fn has_settled(&self, shares: &Shares, time: f64) -> bool {
        let still = 100.0 * TOLERANCE * self.payoff_range();
        let rates = self.growth_rates(shares).concat();
        rates
            .iter()
            .zip(shares.iter().flatten())
            .all(|(rate, share)| rate * time.signum() <= still && rate.abs() * share <= still)
    }

    fn step(&self, from: &[f64], length: f64) -> Vec<f64> {
        let moved = |rates: &[f64], by: f64| Vec::from_iter(from.iter().zip(rates).map(|(own, rate)| own + by * rate));
        let rates_at = |logarithms: &[f64]| self.growth_rates(&self.shares_at(logarithms)).concat();
        let first = rates_at(from);
        let second = rates_at(&moved(&first, length / 2.0));
        let third = rates_at(&moved(&second, length / 2.0));
        let fourth = rates_at(&moved(&third, length));
        let blend = (0..from.len()).map(|own| first[own] + 2.0 * (second[own] + third[own]) + fourth[own]);
        moved(&Vec::from_iter(blend), length / 6.0)
    }

    fn shares_at(&self, mut logarithms: &[f64]) -> Shares {
        let population = |&size: &usize| {
            let own = logarithms.split_off(..size).unwrap_or_default();
            let greatest = own.iter().copied().fold(f64::MIN, f64::max);
            let weights: Vec<_> = own.iter().map(|logarithm| (logarithm - greatest).exp()).collect();
            let total: f64 = weights.iter().sum();
            weights.iter().map(|weight| weight / total).collect()
        };
        self.sizes.iter().map(population).collect()
    }
}

fn mean(values: &[f64], weights: &[f64]) -> f64 {
    values.iter().zip(weights).map(|(value, weight)| value * weight).sum()
}
