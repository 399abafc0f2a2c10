//! Counterfactual regret minimisation over the sequence form's flat arrays.
//!
//! This is Brown and Sandholm's discounted variant: players update in turn, old regrets fade, and late strategies weigh
//! most in the average. It is also mildly optimistic: the latest regrets count extra, as a forecast of the next. That
//! slows the first iterations and speeds the last, so it is phased in. Exploitability is measured by best responses.

use ludex_game::information::Tree;
use ludex_game::{Limits, Player, Rational, Result};

use crate::rounding::{decimal_distribution, exactly, shortest_decimal};
use crate::sequence_form::{PlayerSequences, SequenceForm};

/// After `t` iterations, positive regrets keep the share `t^a / (t^a + 1)`, and a strategy weighs `t^g` in the average.
const REGRET_EXPONENT: f64 = 1.5;
const AVERAGE_EXPONENT: i32 = 3;

/// The final weight of that forecast, and the iterations over which it grows from 0.
const OPTIMISM: f64 = 0.25;
const PHASE_IN: f64 = 1000.0;

const NEGLIGIBLE: f64 = 1e-200;

/// Near-optimal play in floats.
#[derive(Clone, Debug)]
pub struct ApproximateSolution {
    /// The probability of each of the tree's actions.
    pub profile: Vec<f64>,
    /// If the sum is constant, the game's value to each player, within twice the exploitability and with no digit to
    /// spare.
    pub payoffs: Vec<f64>,
    /// What best responses to this profile gain, on average over the players.
    pub exploitability: f64,
    pub iterations: u64,
}

impl ApproximateSolution {
    /// The profile in decimals that add up to exactly 1 at each information set.
    pub fn rounded_profile(&self, tree: &Tree) -> Vec<Rational> {
        let profile: Vec<_> = self.profile.iter().copied().map(exactly).collect();
        tree.sets().iter().flat_map(|set| decimal_distribution(&profile[set.actions.clone()], 9)).collect()
    }
}

/// One player's payoffs: for each end, a weight, and the places of their own sequence and then of each other's.
struct PayoffTerms {
    weights: Vec<f64>,
    places: Vec<u32>,
}

/// All arrays hold the players' sequences end to end.
pub struct RegretMinimiser<'a> {
    form: &'a SequenceForm<'a>,
    starts: Vec<usize>,
    terms: Vec<PayoffTerms>,
    regrets: Vec<f64>,
    behaviour: Vec<f64>,
    realisation: Vec<f64>,
    average: Vec<f64>,
    gains: Vec<f64>,
    total_weight: f64,
    iterations: u64,
}

impl<'a> RegretMinimiser<'a> {
    pub fn new(form: &'a SequenceForm<'a>) -> RegretMinimiser<'a> {
        let mut starts = vec![0];
        form.players.iter().for_each(|own| starts.push(starts[starts.len() - 1] + own.count));
        let players = form.players.len();
        let terms = (0..players).map(|player| {
            let mut terms = PayoffTerms { weights: Vec::new(), places: Vec::new() };
            for (node, weight) in form.terms(|payoffs| payoffs[player].clone()).filter(|(_, weight)| *weight != 0.0) {
                terms.weights.push(weight);
                let order = (player..players).chain(0..player);
                terms.places.extend(order.map(|other| starts[other] as u32 + form.players[other].at[node]));
            }
            terms
        });
        let terms = terms.collect();
        let zeros = vec![0.0; starts[players]];
        let mut behaviour = zeros.clone();
        let mut realisation = Vec::new();
        for (own, start) in form.players.iter().zip(&starts) {
            realisation.extend(own.realise(|decision, sequence| {
                behaviour[start + sequence] = 1.0 / decision.sequences.len() as f64;
                behaviour[start + sequence]
            }));
        }
        RegretMinimiser {
            form,
            starts,
            terms,
            regrets: zeros.clone(),
            behaviour,
            realisation,
            average: zeros.clone(),
            gains: zeros,
            total_weight: 0.0,
            iterations: 0,
        }
    }

    /// Learns until exploitability is at most `gap`, or for the most iterations given.
    pub fn learn(&mut self, gap: f64, most_iterations: u64, limits: &Limits) -> Result<ApproximateSolution> {
        let players = self.form.players.len() as f64;
        let mean = |measured: &[(f64, f64)]| measured.iter().map(|(_, regret)| regret).sum::<f64>() / players;
        let measured = self.iterate_until(|measured| mean(measured) <= gap, most_iterations, limits)?;
        let exploitability = mean(&measured);
        // A player can secure their payoff less the other's regret, and can be held to it plus their own.
        let value = |(payoff, regret): (f64, f64)| {
            shortest_decimal(payoff, payoff + regret - players * exploitability, payoff + regret)
        };
        let payoffs = measured.into_iter().map(value).collect();
        Ok(ApproximateSolution {
            profile: self.average_profile(),
            payoffs,
            exploitability,
            iterations: self.iterations,
        })
    }

    /// Learns until each player's regret is small enough, or for the most iterations given.
    pub fn learn_until(
        &mut self,
        is_enough: impl Fn(f64) -> bool,
        most_iterations: u64,
        limits: &Limits,
    ) -> Result<()> {
        let is_done = |measured: &[(f64, f64)]| measured.iter().all(|(_, regret)| is_enough(*regret));
        self.iterate_until(is_done, most_iterations, limits).map(drop)
    }

    /// What has been learnt so far.
    pub fn average_profile(&self) -> Vec<f64> {
        let parts: Vec<_> = self.starts.windows(2).map(|bounds| &self.average[bounds[0]..bounds[1]]).collect();
        self.form.profile(&parts)
    }

    /// Returns each player's payoff and regret at the end.
    fn iterate_until(
        &mut self,
        is_done: impl Fn(&[(f64, f64)]) -> bool,
        most_iterations: u64,
        limits: &Limits,
    ) -> Result<Vec<(f64, f64)>> {
        let task = limits.begin("minimising regret", "iterations", None);
        loop {
            // Measuring costs about as much as an iteration, so it is done ever more rarely.
            for _ in 0..5 + self.iterations / 25 {
                limits.check()?;
                self.iterate();
                task.advance(1);
            }
            let measured = self.measure(&Vec::from_iter(self.average.iter().map(|sum| sum / self.total_weight)));
            let is_lost = measured.iter().any(|(_, regret)| !regret.is_finite());
            if is_done(&measured) || self.iterations >= most_iterations || is_lost {
                return Ok(measured);
            }
        }
    }

    fn iterate(&mut self) {
        let power = (self.iterations as f64).powf(REGRET_EXPONENT);
        let optimism = OPTIMISM * (self.iterations as f64 / PHASE_IN).min(1.0);
        self.iterations += 1;
        let weight = (self.iterations as f64).powi(AVERAGE_EXPONENT);
        self.total_weight += weight;
        for (player, own) in self.form.players.iter().enumerate() {
            let range = self.starts[player]..self.starts[player + 1];
            self.gains[range.clone()].fill(0.0);
            self.terms[player].add_gains(self.form.players.len(), &self.realisation, &mut self.gains);
            let gains = &mut self.gains[range.clone()];
            let regrets = &mut self.regrets[range.clone()];
            let behaviour = &mut self.behaviour[range.clone()];
            RegretMatching { kept: power / (power + 1.0), optimism }.update(own, gains, regrets, behaviour);
            let realisation = &mut self.realisation[range.clone()];
            let average = &mut self.average[range];
            for decision in &own.decisions {
                let reach = realisation[decision.parent];
                decision.sequences.clone().for_each(|sequence| realisation[sequence] = reach * behaviour[sequence]);
            }
            average.iter_mut().zip(realisation).for_each(|(sum, share)| *sum += weight * *share);
        }
    }

    /// Each player's payoff under the realisations, and what a best response would add to it.
    fn measure(&mut self, realisation: &[f64]) -> Vec<(f64, f64)> {
        let players = self.form.players.len();
        self.gains.fill(0.0);
        let measured = (0..players).map(|player: Player| {
            let range = self.starts[player]..self.starts[player + 1];
            self.terms[player].add_gains(players, realisation, &mut self.gains);
            let gains = &mut self.gains[range.clone()];
            let payoff: f64 = gains.iter().zip(&realisation[range]).map(|(gain, share)| gain * share).sum();
            self.form.players[player].add_best_continuations(gains);
            (payoff, (gains[0] - payoff).abs())
        });
        measured.collect()
    }
}

impl PayoffTerms {
    fn add_gains(&self, players: usize, realisation: &[f64], gains: &mut [f64]) {
        if players == 2 {
            for (&[own, other], weight) in self.places.as_chunks().0.iter().zip(&self.weights) {
                gains[own as usize] += weight * realisation[other as usize];
            }
            return;
        }
        for (places, weight) in self.places.chunks_exact(players).zip(&self.weights) {
            let reach: f64 = places[1..].iter().map(|&other| realisation[other as usize]).product();
            gains[places[0] as usize] += weight * reach;
        }
    }
}

/// The update of one iteration: the share of positive regrets that is kept, and the weight of the forecast.
struct RegretMatching {
    kept: f64,
    optimism: f64,
}

impl RegretMatching {
    /// Works up through a player's decisions, adding the new regrets and choosing the next behaviour.
    fn update(&self, own: &PlayerSequences, gains: &mut [f64], regrets: &mut [f64], behaviour: &mut [f64]) {
        for decision in own.decisions.iter().rev() {
            let moves = decision.sequences.clone();
            let values = &gains[moves.clone()];
            let regrets = &mut regrets[moves.clone()];
            let behaviour = &mut behaviour[moves];
            let value: f64 = values.iter().zip(&*behaviour).map(|(value, share)| value * share).sum();
            let mut total = 0.0;
            for ((regret, share), own) in regrets.iter_mut().zip(&mut *behaviour).zip(values) {
                // Negative regrets are halved. Letting them shrink into subnormal numbers would be very slow.
                let rate = if *regret > 0.0 { self.kept } else { 0.5 };
                *regret = *regret * rate + (own - value) - NEGLIGIBLE;
                *share = (regret.max(0.0) + self.optimism * (own - value)).max(0.0);
                total += *share;
            }
            if total > 0.0 {
                behaviour.iter_mut().for_each(|share| *share /= total);
            } else {
                behaviour.fill(1.0 / values.len() as f64);
            }
            gains[decision.parent] += value;
        }
    }
}
