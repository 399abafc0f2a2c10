//! One equilibrium of two players with perfect recall, by Lemke's complementary pivoting on the sequence form.
//!
//! As in the method of von Stengel, van den Elzen and Talman, each player replies to a mixture of a fixed prior and the
//! other's actual strategy, and the path ends when the prior's weight has fallen from 1 to 0.

use dashu_int::UBig;
use ludex_game::{Limits, Random, Rational, Result};

use super::extreme::RealisationPair;
use crate::linear::{Basis, Equations};
use crate::scalar::{Scalar, ratio};
use crate::sequence_form::{PlayerSequences, SequenceForm};

/// How many priors are tried in floats before fractions take over.
const QUICK_ATTEMPTS: u64 = 12;

/// The linear complementarity problem.
///
/// Variables come in this order: each sequence's probability, each sequence's shortfall from a best reply, the weight
/// of the actual strategies, that of the prior, and the free values of the decisions.
struct Complementarity {
    equations: Equations<Rational>,
    sequences: usize,
    start: Vec<usize>,
}

pub fn one_pair(form: &SequenceForm, limits: &Limits) -> Result<RealisationPair> {
    let mut attempt = 0;
    loop {
        let random = &mut Random::stream(attempt, 0);
        let problem = Complementarity::new(form, random);
        // Shortfalls are perturbed more than probabilities, so that the reply to the prior alone is unique.
        let mut noise = || Rational::from(1000 + random.below(1_000_000));
        let end = if attempt < QUICK_ATTEMPTS {
            let size = |is_shortfall| f64::of(&noise()) * if is_shortfall { 1e-12 } else { 1e-14 };
            problem.follow(
                &problem.equations.scaled().0,
                size,
                problem.sequences.saturating_mul(20 << (attempt / 2)),
                limits,
            )?
        } else {
            let bits = 64 << (attempt - QUICK_ATTEMPTS).min(16);
            let size = |is_shortfall| noise() / (UBig::ONE << if is_shortfall { bits } else { 2 * bits });
            problem.follow(&problem.equations, size, usize::MAX, limits)?
        };
        if let Some(variables) = end
            && let Some(basis) = Basis::new(&problem.equations, variables, limits)?
            && basis.violations().next().is_none()
        {
            let solution = basis.solution();
            let first = form.players[0].count;
            return Ok([solution[..first].to_vec(), solution[first..problem.sequences].to_vec()]);
        }
        attempt += 1;
    }
}

impl Complementarity {
    /// The rows are one for each sequence, then each player's flow equations, and last the sum of the two weights.
    fn new(form: &SequenceForm, random: &mut Random) -> Complementarity {
        let players = &form.players;
        let sequences = players[0].count + players[1].count;
        let sequence_rows = [0, players[0].count];
        let flow_rows = [sequences, sequences + 1 + players[0].decisions.len()];
        let last_row = flow_rows[1] + 1 + players[1].decisions.len();
        let mut equations = Equations { targets: vec![Rational::ZERO; last_row], ..Equations::default() };
        equations.targets.push(Rational::ONE);
        let mut against_prior = vec![Rational::ZERO; sequences];
        let mut replies = [Vec::new(), Vec::new()];
        for (player, own) in players.iter().enumerate() {
            let prior = random_prior(own, random);
            let rows = sequence_rows[1 - player];
            let columns = own.flow_columns(flow_rows[player]).into_iter().zip(form.payoff_columns(1 - player));
            for ((mut column, payoffs), probability) in columns.zip(&prior) {
                payoffs.iter().for_each(|(sequence, payoff)| against_prior[rows + sequence] -= payoff * probability);
                column.extend(payoffs.into_iter().map(|(sequence, payoff)| (rows + sequence, -payoff)));
                equations.add(column, false);
            }
            replies[1 - player] = players[1 - player].best_sequences(&form.sequence_values(1 - player, &prior));
        }
        for row in 0..sequences {
            equations.add(vec![(row, Rational::NEG_ONE)], false);
        }
        let actual = flow_rows.map(|row| (row, Rational::NEG_ONE)).into_iter().chain([(last_row, Rational::ONE)]);
        equations.add(actual.collect(), false);
        let prior = against_prior.into_iter().enumerate().filter(|(_, entry)| !entry.is_zero());
        let mut start = vec![equations.add(prior.chain([(last_row, Rational::ONE)]).collect(), false)];
        let values = players.iter().zip(sequence_rows).flat_map(|(own, rows)| own.value_columns(rows));
        start.extend(values.map(|column| equations.add(column, true)));
        let replies = replies.concat().into_iter().enumerate();
        start.extend(replies.map(|(sequence, reply)| if reply { sequence } else { sequences + sequence }));
        Complementarity { equations, sequences, start }
    }

    /// The basis at the end of the path, unless the perturbation or rounding leads it astray.
    fn follow<T: Scalar>(
        &self,
        equations: &Equations<T>,
        mut perturbation: impl FnMut(bool) -> T,
        most_pivots: usize,
        limits: &Limits,
    ) -> Result<Option<Vec<usize>>> {
        let task = limits.begin("following a path to an equilibrium", "pivots", None);
        let Some(mut basis) = Basis::new(equations, self.start.clone(), limits)? else { return Ok(None) };
        basis.perturb(|variable| perturbation(variable >= self.sequences));
        let (actual, prior) = (2 * self.sequences, 2 * self.sequences + 1);
        let mut entering = actual;
        for _ in 0..most_pivots {
            let direction = basis.direction(entering);
            let Some(place) = basis.blocking(&direction) else { break };
            let leaving = basis.variables[place];
            if leaving == actual || !basis.exchange(place, entering, direction)? {
                break;
            }
            if leaving == prior {
                return Ok(Some(basis.variables));
            }
            entering = (leaving + self.sequences) % actual;
            task.advance(1);
        }
        Ok(None)
    }
}

/// A realisation in which every move is possible.
fn random_prior(own: &PlayerSequences, random: &mut Random) -> Vec<Rational> {
    let weights: Vec<_> = (0..own.count).map(|_| 8 + random.below(24)).collect();
    own.realise(|decision, sequence| ratio(weights[sequence], weights[decision.sequences.clone()].iter().sum()))
}
