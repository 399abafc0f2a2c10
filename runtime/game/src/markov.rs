//! The expected payoffs in a Markov chain, found exactly by sparse Gaussian elimination.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Limits, Rational, Result};

/// Says what one unknown is worth: a constant, plus each unknown times the probability of stepping to it. A value is
/// a list of numbers, such as one payoff for each player.
#[derive(Clone, Debug, Default)]
pub struct Equation {
    constant: Vec<Rational>,
    probabilities: FxHashMap<u32, Rational>,
}

impl Equation {
    /// An equation with no steps yet, for values of `width` numbers.
    pub fn new(width: usize) -> Equation {
        Equation { constant: vec![Rational::ZERO; width], probabilities: FxHashMap::default() }
    }

    /// Adds a step to the unknown whose equation has this index.
    pub fn step_to_unknown(&mut self, probability: &Rational, unknown: u32) {
        *self.probabilities.entry(unknown).or_default() += probability;
    }

    /// Adds a step to a position whose value is known.
    pub fn step_to_value(&mut self, probability: &Rational, value: &[Rational]) {
        add_scaled(&mut self.constant, probability, value);
    }
}

/// Adds `factor` times `terms` to `sum`, place by place.
pub fn add_scaled(sum: &mut [Rational], factor: &Rational, terms: &[Rational]) {
    for (sum, term) in sum.iter_mut().zip(terms).filter(|(_, term)| !term.is_zero()) {
        if factor.is_one() { *sum += term } else { *sum += factor * term }
    }
}

/// The value of each unknown. A play that stays among the unknowns for ever is worth 0.
pub fn solve(equations: Vec<Equation>, limits: &Limits) -> Result<Vec<Vec<Rational>>> {
    let mut system = System::new(equations);
    let unknowns = 0..system.equations.len() as u32;
    // The unknown that adds the fewest terms goes first (Markowitz's rule), which keeps the equations sparse.
    let mut queue: BinaryHeap<_> = unknowns.map(|unknown| Reverse((system.fill(unknown), unknown))).collect();
    let mut order = Vec::with_capacity(queue.len());
    while let Some(Reverse((queued_fill, unknown))) = queue.pop() {
        if system.fill(unknown) > queued_fill {
            queue.push(Reverse((system.fill(unknown), unknown)));
        } else {
            system.eliminate(unknown, limits)?;
            order.push(unknown as usize);
        }
    }
    let mut values = vec![Vec::new(); order.len()];
    for unknown in order.into_iter().rev() {
        limits.check()?;
        let Equation { mut constant, probabilities } = std::mem::take(&mut system.equations[unknown]);
        for (later, probability) in probabilities {
            add_scaled(&mut constant, &probability, &values[later as usize]);
        }
        values[unknown] = constant;
    }
    Ok(values)
}

struct System {
    equations: Vec<Equation>,
    /// For each unknown, the equations that mention it and have not been eliminated.
    mentions: Vec<FxHashSet<u32>>,
}

impl System {
    fn new(equations: Vec<Equation>) -> System {
        let mut mentions = vec![FxHashSet::default(); equations.len()];
        for (index, equation) in (0..).zip(&equations) {
            for unknown in equation.probabilities.keys() {
                mentions[*unknown as usize].insert(index);
            }
        }
        System { equations, mentions }
    }

    /// The most terms that eliminating an unknown can add.
    fn fill(&self, unknown: u32) -> u64 {
        self.equations[unknown as usize].probabilities.len() as u64 * self.mentions[unknown as usize].len() as u64
    }

    /// Writes an unknown in terms of those that are left, and substitutes that wherever they mention it.
    fn eliminate(&mut self, unknown: u32, limits: &Limits) -> Result<()> {
        let mut pivot = std::mem::take(&mut self.equations[unknown as usize]);
        for mentioned in pivot.probabilities.keys() {
            self.mentions[*mentioned as usize].remove(&unknown);
        }
        // If play is sure to return, the equation has no other term, which leaves the 0 of an endless play.
        let leaving = pivot.probabilities.remove(&unknown).map(|staying| Rational::ONE - staying);
        if let Some(leaving) = leaving.filter(|leaving| !leaving.is_zero()) {
            pivot.probabilities.values_mut().chain(&mut pivot.constant).for_each(|term| *term /= &leaving);
        }
        for index in std::mem::take(&mut self.mentions[unknown as usize]) {
            limits.check()?;
            let equation = &mut self.equations[index as usize];
            let factor = equation.probabilities.remove(&unknown).unwrap_or_default();
            equation.step_to_value(&factor, &pivot.constant);
            for (&later, probability) in &pivot.probabilities {
                equation.step_to_unknown(&(&factor * probability), later);
                self.mentions[later as usize].insert(index);
            }
        }
        self.equations[unknown as usize] = pivot;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;
    use crate::Random;

    #[test]
    fn a_fair_gambler_reaches_the_goal_in_proportion_to_the_stake() {
        let goal = 200;
        let half = Rational::ONE / Rational::from(2);
        let mut equations = vec![Equation::new(1); goal as usize + 1];
        for stake in 1..goal {
            equations[stake as usize].step_to_unknown(&half, stake - 1);
            equations[stake as usize].step_to_unknown(&half, stake + 1);
        }
        // Ruin is an endless play.
        equations[0].step_to_unknown(&Rational::ONE, 0);
        equations[goal as usize].step_to_value(&Rational::ONE, &[Rational::ONE]);
        let expected: Vec<_> = (0..=goal).map(|stake| vec![Rational::from(stake) / Rational::from(goal)]).collect();
        assert_eq!(solve(equations, &Limits::default()).unwrap(), expected);
    }

    #[test]
    fn values_satisfy_their_equations() {
        let third = Rational::ONE / Rational::from(3);
        for seed in 0..200 {
            let mut random = Random(seed);
            let mut equations = vec![Equation::new(2); 1 + random.below(12)];
            let unknowns = equations.len();
            for equation in &mut equations {
                for _ in 0..3 {
                    match random.below(5) {
                        0 => equation.step_to_value(&third, &[random.below(9).into(), Rational::NEG_ONE]),
                        _ => equation.step_to_unknown(&third, random.below(unknowns) as u32),
                    }
                }
            }
            let values = solve(equations.clone(), &Limits::default()).unwrap();
            for (Equation { mut constant, probabilities }, value) in equations.into_iter().zip(&values) {
                probabilities.iter().for_each(|(to, odds)| add_scaled(&mut constant, odds, &values[*to as usize]));
                assert_eq!(&constant, value, "seed {seed}");
            }
        }
    }
}
