//! The exact conditions for an equilibrium with one support.
//!
//! Each played move but an agent's first has a variable `t` from -1 to 1, and the probability `(1 + t) / 2`. The first
//! gets what is left. Centring the variables keeps the coefficients of high powers small.

use std::collections::BTreeMap;

use dashu_int::IBig;
use ludex_game::{Limits, Rational, Result};

use super::Candidate;
use super::game::{Monomial, PolynomialGame, times};
use super::subdivision::Root;
use super::taylor::FloatSystem;
use crate::linear::{LuFactors, Sparse};
use crate::rounding::{decimal_distribution, exactly, power_of_ten, rounded_to, simplest_distribution};
use crate::scalar::{Scalar, ratio, sum};

/// What one term of the conditions costs to work out, in multiplications of floats.
const WORK_PER_TERM: u64 = 100;

/// A root is refined to `ROOT_DECIMALS`, and taken for a fraction if one lies within a unit of `FRACTION_DECIMALS`.
const ROOT_DECIMALS: isize = 100;
const FRACTION_DECIMALS: isize = 80;
const MAX_REFINEMENTS: usize = 4;

/// The decimals of an irrational probability. A smaller one than `LEAST_PROBABILITY` belongs to a smaller support.
const DECIMALS: isize = 15;
const LEAST_PROBABILITY: f64 = 1e-11;

pub type IntegerPolynomial = BTreeMap<Monomial, IBig>;

/// How much more one move pays than another, in terms of probabilities.
pub struct Advantage<'a> {
    pub terms: Vec<(&'a Monomial, IBig)>,
    /// Whether it must be 0, and not only at least 0.
    pub is_equation: bool,
}

pub struct SupportConditions<'a> {
    pub game: &'a PolynomialGame,
    pub support: &'a [Vec<usize>],
    pub advantages: Vec<Advantage<'a>>,
    /// Twice the probability of each action, in terms of the variables.
    probabilities: Vec<IntegerPolynomial>,
    equations: Vec<IntegerPolynomial>,
    inequalities: Vec<IntegerPolynomial>,
    work: u64,
}

impl<'a> SupportConditions<'a> {
    /// `possible` has each agent's situations within the support. An agent that is not `reached` has no condition.
    pub fn new(game: &'a PolynomialGame, support: &'a [Vec<usize>], possible: &[Vec<usize>], reached: &[bool]) -> Self {
        let mut conditions = SupportConditions {
            game,
            support,
            advantages: Vec::new(),
            probabilities: doubled_probabilities(game, support),
            equations: Vec::new(),
            inequalities: Vec::new(),
            work: 0,
        };
        for (number, agent) in game.agents.iter().enumerate().filter(|(number, _)| reached[*number]) {
            let situations = || possible[number].iter().map(|&situation| (situation, &agent.situations[situation]));
            let expansions: Vec<_> = situations().map(|(_, monomial)| conditions.expanded(monomial)).collect();
            let first = &agent.values[support[number][0] - agent.actions.start];
            for (action, own) in agent.actions.clone().zip(&agent.values) {
                let terms = situations().map(|(situation, monomial)| (monomial, &first[situation] - &own[situation]));
                let advantage = Advantage { terms: terms.collect(), is_equation: support[number].contains(&action) };
                // Dominance has been ruled out, so a condition without a negative term always holds.
                if advantage.terms.iter().any(|(_, term)| *term < IBig::ZERO) {
                    conditions.add(advantage, &expansions);
                }
            }
        }
        conditions
    }

    fn expanded(&self, monomial: &Monomial) -> IntegerPolynomial {
        let one = IntegerPolynomial::from([(Monomial::new(), IBig::ONE)]);
        monomial.iter().fold(one, |product, &action| {
            let mut longer = IntegerPolynomial::new();
            for (own, factor) in &self.probabilities[action] {
                product.iter().for_each(|(term, size)| *longer.entry(times(term, own)).or_default() += size * factor);
            }
            longer
        })
    }

    fn add(&mut self, advantage: Advantage<'a>, expansions: &[IntegerPolynomial]) {
        let mut polynomial = IntegerPolynomial::new();
        for ((_, factor), expansion) in advantage.terms.iter().zip(expansions).filter(|(term, _)| !term.1.is_zero()) {
            self.work += WORK_PER_TERM * expansion.len() as u64;
            for (monomial, size) in expansion {
                match polynomial.get_mut(monomial) {
                    Some(total) => *total += size * factor,
                    None => drop(polynomial.insert(monomial.clone(), size * factor)),
                }
            }
        }
        polynomial.retain(|_, size| !size.is_zero());
        if advantage.is_equation { &mut self.equations } else { &mut self.inequalities }.push(polynomial);
        self.advantages.push(advantage);
    }

    pub fn variables(&self) -> usize {
        self.support.iter().map(|own| own.len() - 1).sum()
    }

    /// The work that it took to write the conditions down.
    pub fn work(&self) -> u64 {
        self.work
    }

    /// The probabilities of the moves of the agents that mix.
    fn mixed(&self) -> impl Iterator<Item = &IntegerPolynomial> {
        self.support.iter().filter(|own| own.len() > 1).flatten().map(|&action| &self.probabilities[action])
    }

    pub fn in_floats(&self) -> FloatSystem {
        let rows: Vec<_> = self.equations.iter().chain(&self.inequalities).chain(self.mixed()).collect();
        FloatSystem::new(self.variables(), &rows, [self.equations.len(), self.inequalities.len()])
    }

    pub fn profile(&self, point: &[Rational]) -> Vec<Rational> {
        self.probabilities.iter().map(|doubled| value_at(doubled, point) * ratio(1, 2)).collect()
    }

    fn is_root(&self, point: &[Rational]) -> bool {
        self.equations.iter().all(|equation| value_at(equation, point).is_zero())
    }

    /// Whether the root is an equilibrium with just this support.
    fn admits(&self, root: &[Rational]) -> bool {
        self.mixed().all(|probability| value_at(probability, root).exceeds(0.0))
            && !self.inequalities.iter().any(|advantage| value_at(advantage, root).falls_short(0.0))
    }

    /// The equilibrium at a regular root, if it is one, and whether that verdict is proved.
    pub fn judge(&self, root: &Root, limits: &Limits) -> Result<(Option<Candidate>, bool)> {
        let refined = self.refined(root.centre().into_iter().map(exactly).collect(), limits)?;
        let unit = power_of_ten(-FRACTION_DECIMALS);
        let simplest = |near: &Rational| Rational::simplest_in(near - &unit, near + &unit);
        for point in [refined.clone(), refined.iter().map(simplest).collect()] {
            if root.contains(&point) && self.is_root(&point) {
                let candidate =
                    self.admits(&point).then(|| Candidate { profile: self.profile(&point), is_exact: true });
                return Ok((candidate, true));
            }
        }
        let is_mixed = self.mixed().all(|probability| f64::of(&value_at(probability, &refined)) > LEAST_PROBABILITY);
        Ok(((root.is_inside || is_mixed).then(|| self.in_decimals(&refined)), root.is_inside))
    }

    /// Newton's method in fractions. It lands on the root of linear equations, and otherwise doubles the right digits.
    fn refined(&self, mut point: Vec<Rational>, limits: &Limits) -> Result<Vec<Rational>> {
        let unit = power_of_ten(-ROOT_DECIMALS);
        for _ in 0..MAX_REFINEMENTS {
            let slopes = |variable| self.equations.iter().map(move |equation| derivative(equation, variable));
            let column = |variable| -> Sparse<Rational> {
                let entries = slopes(variable).map(|slope| value_at(&slope, &point));
                entries.enumerate().filter(|(_, entry)| !entry.is_zero()).collect()
            };
            let columns: Vec<_> = (0..point.len()).map(column).collect();
            let Some(jacobian) = LuFactors::of(&Vec::from_iter(&columns), limits)? else { break };
            let step = jacobian.solve(self.equations.iter().map(|equation| value_at(equation, &point)).collect());
            point.iter_mut().zip(step).for_each(|(own, change)| *own -= change);
            if self.is_root(&point) {
                break;
            }
            point.iter_mut().for_each(|own| *own = rounded_to(own, &unit));
        }
        Ok(point)
    }

    fn in_decimals(&self, point: &[Rational]) -> Candidate {
        let profile = self.profile(point);
        let rounded =
            self.game.agents.iter().map(|agent| decimal_distribution(&profile[agent.actions.clone()], DECIMALS));
        Candidate { profile: rounded.flatten().collect(), is_exact: false }
    }

    /// An equilibrium in simple fractions near a singular root, or failing that the root in decimals.
    pub fn simplified(&self, near: &[f64]) -> Candidate {
        let near: Vec<_> = near.iter().copied().map(exactly).collect();
        let profile: Vec<_> = self.profile(&near).iter().map(f64::of).collect();
        for tolerance in [1e-1, 1e-2, 1e-3, 1e-4, 1e-6, 1e-9, 1e-12] {
            let point = self.support.iter().flat_map(|own| {
                let simple = simplest_distribution(&Vec::from_iter(own.iter().map(|&own| profile[own])), tolerance);
                simple.into_iter().skip(1).map(|probability| &probability + &probability - Rational::ONE)
            });
            let point: Vec<_> = point.collect();
            if self.is_root(&point) && self.admits(&point) {
                return Candidate { profile: self.profile(&point), is_exact: true };
            }
        }
        self.in_decimals(&near)
    }
}

fn doubled_probabilities(game: &PolynomialGame, support: &[Vec<usize>]) -> Vec<IntegerPolynomial> {
    let mut doubled = vec![IntegerPolynomial::new(); game.owners.len()];
    let mut variables = 0..;
    for own in support {
        doubled[own[0]].insert(Monomial::new(), IBig::from(3) - IBig::from(own.len()));
        for (&action, variable) in own[1..].iter().zip(&mut variables) {
            doubled[action].extend([(Monomial::new(), IBig::ONE), (vec![variable], IBig::ONE)]);
            doubled[own[0]].insert(vec![variable], IBig::NEG_ONE);
        }
    }
    doubled
}

fn value_at(polynomial: &IntegerPolynomial, point: &[Rational]) -> Rational {
    let term = |(monomial, size): (&Monomial, &IBig)| {
        monomial.iter().fold(Rational::from(size.clone()), |product, &variable| product.times(&point[variable]))
    };
    sum(&Vec::from_iter(polynomial.iter().map(term)))
}

fn derivative(polynomial: &IntegerPolynomial, variable: usize) -> IntegerPolynomial {
    let terms = polynomial.iter().filter_map(|(monomial, size)| {
        let mut lower = monomial.clone();
        lower.remove(monomial.iter().position(|&own| own == variable)?);
        Some((lower, size * monomial.iter().filter(|&&own| own == variable).count()))
    });
    terms.collect()
}
