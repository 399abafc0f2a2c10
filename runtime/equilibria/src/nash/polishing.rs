//! Newton's method on the conditions for an equilibrium, which takes a nearby profile to the precision of floats.
//!
//! In the sequence form, each decision has a value, and each sequence a *shortfall* from the value of its decision. In
//! equilibrium no probability or shortfall is negative, and no sequence has both. Fischer and Burmeister's function
//! makes that one equation for each sequence, so the support need not be guessed. Steps are damped after Levenberg and
//! Marquardt, since equilibria are often not isolated and the equations are then singular.

use ludex_game::{Limits, Rational, Result};

use crate::linear::{LuFactors, Sparse};
use crate::scalar::Scalar;
use crate::sequence_form::{DecisionPoint, SequenceForm};

const MAX_STEPS: usize = 100;

/// Residuals of this size are rounding errors.
const SOLVED: f64 = 1e-15;

/// The damping is the size of the residuals times a factor, which grows when a step fails and shrinks when one helps.
const MAX_DAMPING_FACTOR: f64 = 1e3;
const LEAST_DAMPING: f64 = 1e-11;

/// A sequence with a smaller probability is not played.
const UNPLAYED: f64 = 1e-13;

/// The *unknowns* are the probabilities of all players' sequences, end to end, and then the values of the decisions.
/// There is an equation for each unknown.
pub struct EquilibriumConditions<'a> {
    form: &'a SequenceForm<'a>,
    /// Each player's empty sequence, and last the number of sequences.
    starts: Vec<usize>,
    /// All players' decisions, in those numbers.
    decisions: Vec<DecisionPoint>,
    /// End by end, each player's sequence there, and their payoff on a scale of 0 to 1, weighted by chance.
    sequences: Vec<u32>,
    weights: Vec<f64>,
    limits: &'a Limits,
}

/// The map that takes the least of some payoffs to 0 and the greatest to 1.
pub fn unit_scale<'a>(payoffs: impl Iterator<Item = &'a Rational> + Clone) -> impl Fn(&Rational) -> Rational {
    let least = payoffs.clone().min().cloned().unwrap_or_default();
    let range = payoffs.max().map(|most| most - &least).filter(|range| !range.is_zero()).unwrap_or(Rational::ONE);
    move |payoff| (payoff - &least) / &range
}

impl<'a> EquilibriumConditions<'a> {
    pub fn new(form: &'a SequenceForm<'a>, limits: &'a Limits) -> Result<EquilibriumConditions<'a>> {
        let players = form.players.len();
        let mut starts = vec![0];
        let mut decisions = Vec::new();
        let mut sequences = vec![0; form.end_count() * players];
        let mut weights = vec![0.0; sequences.len()];
        for (player, own) in form.players.iter().enumerate() {
            limits.check()?;
            let start = starts[player];
            starts.push(start + own.count);
            decisions.extend(own.decisions.iter().map(|decision| DecisionPoint {
                actions: decision.actions.clone(),
                parent: start + decision.parent,
                sequences: start + decision.sequences.start..start + decision.sequences.end,
            }));
            let scale = unit_scale(form.tree.outcomes().iter().map(|paid| &paid[player]));
            for (end, (node, weight)) in form.terms(|paid| scale(&paid[player])).enumerate() {
                sequences[end * players + player] = start as u32 + own.at[node];
                weights[end * players + player] = weight;
            }
        }
        Ok(EquilibriumConditions { form, starts, decisions, sequences, weights, limits })
    }

    /// The most that a player gains by deviating, as a share of their range of payoffs.
    pub fn regret(&self, profile: &[f64]) -> f64 {
        let realisation = self.realisation(profile);
        let mut gains = self.gains(&realisation);
        let regrets = self.form.players.iter().zip(self.starts.windows(2)).map(|(own, bounds)| {
            let gains = &mut gains[bounds[0]..bounds[1]];
            let payoff: f64 = gains.iter().zip(&realisation[bounds[0]..]).map(|(gain, share)| gain * share).sum();
            own.add_best_continuations(gains);
            (gains[0] - payoff).abs()
        });
        regrets.max_by(f64::total_cmp).unwrap_or(0.0)
    }

    /// A profile that meets the conditions at least as well. It is an equilibrium if the given one was near enough.
    pub fn polish(&self, profile: &[f64]) -> Result<Vec<f64>> {
        let mut unknowns = self.realisation(profile);
        let mut values = self.gains(&unknowns);
        for (own, bounds) in self.form.players.iter().zip(self.starts.windows(2)) {
            own.add_best_continuations(&mut values[bounds[0]..bounds[1]]);
        }
        let best = |decision: &DecisionPoint| values[decision.sequences.clone()].iter().copied().fold(0.0, f64::max);
        unknowns.extend(self.decisions.iter().map(best));

        let mut residuals = self.residuals(&unknowns);
        let mut factor = 1.0;
        for _ in 0..MAX_STEPS {
            let size = norm(&residuals);
            if size < SOLVED || factor > MAX_DAMPING_FACTOR {
                break;
            }
            let step =
                damped_step(&self.jacobian(&unknowns), &residuals, (factor * size).max(LEAST_DAMPING), self.limits)?;
            let next: Vec<_> = unknowns.iter().zip(step).map(|(unknown, change)| unknown - change).collect();
            let next_residuals = self.residuals(&next);
            if norm(&next_residuals) < size {
                (unknowns, residuals) = (next, next_residuals);
                factor /= 4.0;
            } else {
                factor = 8.0 * factor.max(0.01);
            }
        }
        Ok(self.behaviour(&unknowns, profile))
    }

    fn sequence_count(&self) -> usize {
        self.starts[self.form.players.len()]
    }

    /// Each decision, with the number of the unknown that is its value.
    fn numbered_decisions(&self) -> impl Iterator<Item = (&DecisionPoint, usize)> {
        self.decisions.iter().zip(self.sequence_count()..)
    }

    fn ends(&self) -> impl Iterator<Item = (&[u32], &[f64])> {
        let players = self.form.players.len();
        self.sequences.chunks_exact(players).zip(self.weights.chunks_exact(players))
    }

    fn realisation(&self, profile: &[f64]) -> Vec<f64> {
        self.form.players.iter().flat_map(|own| own.realisation_in(profile)).collect()
    }

    /// The profile with this realisation. At the sets that a player avoids, it is the same as `elsewhere`.
    fn behaviour(&self, realisation: &[f64], elsewhere: &[f64]) -> Vec<f64> {
        let mut profile = elsewhere.to_vec();
        for decision in &self.decisions {
            let shares =
                realisation[decision.sequences.clone()].iter().map(|&share| if share > UNPLAYED { share } else { 0.0 });
            let total: f64 = shares.clone().sum();
            if total > 0.0 {
                profile[decision.actions.clone()].iter_mut().zip(shares).for_each(|(own, share)| *own = share / total);
            }
        }
        profile
    }

    /// What each sequence gains against the other players, at the ends that need no further move of its own.
    fn gains(&self, realisation: &[f64]) -> Vec<f64> {
        let mut gains = vec![0.0; self.sequence_count()];
        let mut later = Vec::new();
        for (sequences, weights) in self.ends() {
            products_of_later(sequences, realisation, &mut later);
            let mut earlier = 1.0;
            for ((&sequence, weight), later) in sequences.iter().zip(weights).zip(&later) {
                gains[sequence as usize] += weight * earlier * later;
                earlier *= realisation[sequence as usize];
            }
        }
        gains
    }

    fn shortfalls(&self, unknowns: &[f64]) -> Vec<f64> {
        let mut shortfalls: Vec<_> = self.gains(unknowns).into_iter().map(|gain| -gain).collect();
        for (decision, value) in self.numbered_decisions() {
            shortfalls[decision.sequences.clone()].iter_mut().for_each(|shortfall| *shortfall += unknowns[value]);
            shortfalls[decision.parent] -= unknowns[value];
        }
        shortfalls
    }

    fn residuals(&self, unknowns: &[f64]) -> Vec<f64> {
        let pairs = unknowns.iter().zip(self.shortfalls(unknowns));
        let mut residuals: Vec<_> =
            pairs.map(|(share, shortfall)| share + shortfall - share.hypot(shortfall)).collect();
        self.starts[..self.form.players.len()].iter().for_each(|&empty| residuals[empty] = unknowns[empty] - 1.0);
        let flow = |decision: &DecisionPoint| {
            unknowns[decision.sequences.clone()].iter().sum::<f64>() - unknowns[decision.parent]
        };
        residuals.extend(self.decisions.iter().map(flow));
        residuals
    }

    /// The derivatives of the residuals, row by row.
    fn jacobian(&self, unknowns: &[f64]) -> Vec<Vec<f64>> {
        // The rows of the sequences start as the derivatives of their shortfalls.
        let mut rows = vec![vec![0.0; unknowns.len()]; unknowns.len()];
        let mut later = Vec::new();
        for (sequences, weights) in self.ends() {
            products_of_later(sequences, unknowns, &mut later);
            let mut before_first = 1.0;
            for (first, one) in sequences.iter().map(|&sequence| sequence as usize).enumerate() {
                let mut before_second = before_first;
                for (second, other) in sequences.iter().map(|&sequence| sequence as usize).enumerate().skip(first + 1) {
                    rows[one][other] -= weights[first] * before_second * later[second];
                    rows[other][one] -= weights[second] * before_second * later[second];
                    before_second *= unknowns[other];
                }
                before_first *= unknowns[one];
            }
        }
        for (decision, value) in self.numbered_decisions() {
            for (sequence, sign) in decision.sequences.clone().map(|own| (own, 1.0)).chain([(decision.parent, -1.0)]) {
                rows[sequence][value] = sign;
                rows[value][sequence] = sign;
            }
        }
        for (sequence, shortfall) in self.shortfalls(unknowns).into_iter().enumerate() {
            let radius = unknowns[sequence].hypot(shortfall).max(f64::MIN_POSITIVE);
            let [by_share, by_shortfall] = match self.starts.contains(&sequence) {
                true => [1.0, 0.0],
                false => [unknowns[sequence], shortfall].map(|own| 1.0 - own / radius),
            };
            rows[sequence].iter_mut().for_each(|entry| *entry *= by_shortfall);
            rows[sequence][sequence] += by_share;
        }
        rows
    }
}

/// For each player, the probability that all later players make their sequences.
fn products_of_later(sequences: &[u32], realisation: &[f64], products: &mut Vec<f64>) {
    products.resize(sequences.len(), 1.0);
    for player in (1..sequences.len()).rev() {
        products[player - 1] = products[player] * realisation[sequences[player] as usize];
    }
}

/// The `step` that minimises `|jacobian * step - residuals|² + damping² * |step|²`, or 0 if rounding hides it. It comes
/// from a system of twice the size, which is better conditioned than the normal equations and stays sparse.
fn damped_step(jacobian: &[Vec<f64>], residuals: &[f64], damping: f64, limits: &Limits) -> Result<Vec<f64>> {
    let size = residuals.len();
    let diagonal = (0..2 * size).map(|place| vec![(place, if place < size { damping } else { -damping })]);
    let mut columns: Vec<Sparse<f64>> = diagonal.collect();
    for (row, entries) in jacobian.iter().enumerate() {
        for (column, &entry) in entries.iter().enumerate().filter(|(_, entry)| !entry.vanishes()) {
            columns[size + column].push((row, entry));
            columns[row].push((size + column, entry));
        }
    }
    let Some(factors) = LuFactors::of(&Vec::from_iter(&columns), limits)? else { return Ok(vec![0.0; size]) };
    // The factors take tiny numbers for 0, so the residuals are scaled up.
    let scale = norm(residuals);
    let target = residuals.iter().map(|residual| residual / scale).chain(vec![0.0; size]).collect();
    Ok(factors.solve(target)[size..].iter().map(|change| change * scale).collect())
}

fn norm(vector: &[f64]) -> f64 {
    vector.iter().map(|entry| entry * entry).sum::<f64>().sqrt()
}
