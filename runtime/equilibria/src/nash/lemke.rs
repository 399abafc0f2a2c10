//! One equilibrium of two players with perfect recall, by Lemke's complementary pivoting on the sequence form.
//!
//! As in the method of von Stengel, van den Elzen and Talman, each player replies to a mixture of a fixed prior and the
//! other's actual strategy, and the path ends when the prior's weight has fallen from 1 to 0.
//!
//! If the players tremble, the right-hand sides are polynomials in an infinitesimal ε. Values are then compared power
//! by power, as Miltersen and Sørensen do, and the last basis is an equilibrium for every small ε.

use dashu_int::UBig;
use ludex_game::{Limits, Random, Rational, Result};

use super::extreme::RealisationPair;
use super::spaces::{Series, StrategySpace};
use crate::linear::{Basis, Equations, PIVOT_MARGIN, Sparse, subtract_multiple};
use crate::scalar::Scalar;
use crate::sequence_form::SequenceForm;

/// How many priors are tried in floats before fractions take over.
const QUICK_ATTEMPTS: u64 = 12;

/// In floats, coefficients of a power of ε that differ by less than this are equal.
const TIE_MARGIN: f64 = 1e-9;

/// A player, whose opponent is the other side, or this same one in a symmetric game.
pub struct Side<'a> {
    pub space: &'a dyn StrategySpace,
    /// For each of its own sequences, what each of the opponent's gains against it.
    pub payoffs: Vec<Sparse<Rational>>,
}

/// The linear complementarity problem.
///
/// Variables come in this order: those of each side's space, the shortfall of each from a best reply, the weight of the
/// actual strategies, that of the prior, and the free values of the spaces' equations.
struct Complementarity {
    equations: Equations<Rational>,
    /// How many variables the spaces have.
    count: usize,
    start: Vec<usize>,
    /// The columns that hold the right-hand side's coefficients of ε, ε² and so on, and last some noise to end all ties.
    /// They never enter the basis, and there are none if nobody trembles.
    powers: Vec<usize>,
}

pub fn one_pair(form: &SequenceForm, limits: &Limits) -> Result<RealisationPair> {
    let sides = [0, 1].map(|player| Side { space: &form.players[player], payoffs: form.payoff_columns(1 - player) });
    let found = equilibrium(&sides, limits)?;
    Ok([0, 1].map(|player| found[player].iter().map(Series::limit).collect()))
}

/// For each side, the probability of each of its sequences.
pub fn equilibrium(sides: &[Side], limits: &Limits) -> Result<Vec<Vec<Series>>> {
    for attempt in 0.. {
        let random = &mut Random::stream(attempt, 0);
        let problem = Complementarity::new(sides, random);
        // Shortfalls are perturbed more than probabilities, so that the reply to the prior alone is unique.
        let mut noise = || Rational::from(1000 + random.below(1_000_000));
        let end = if attempt < QUICK_ATTEMPTS {
            let size = |is_shortfall| f64::of(&noise()) * if is_shortfall { 1e-12 } else { 1e-14 };
            let most_pivots = problem.count.saturating_mul(20 << (attempt / 2));
            problem.follow(&problem.equations.scaled().0, size, most_pivots, limits)?
        } else {
            let bits = 64 << (attempt - QUICK_ATTEMPTS).min(16);
            let size = |is_shortfall| noise() / (UBig::ONE << if is_shortfall { bits } else { 2 * bits });
            problem.follow(&problem.equations, size, usize::MAX, limits)?
        };
        if let Some(variables) = end
            && let Some(basis) = Basis::new(&problem.equations, variables, limits)?
        {
            let mut levels = problem.levels(&basis);
            levels.pop();
            if problem.is_feasible(&basis, &levels) {
                return Ok(probabilities(sides, &basis, &levels));
            }
        }
    }
    unreachable!("attempts go on until one succeeds")
}

fn probabilities(sides: &[Side], basis: &Basis<Rational>, levels: &[Vec<Rational>]) -> Vec<Vec<Series>> {
    let mut places = vec![None; basis.variables.iter().max().map_or(0, |last| last + 1)];
    basis.variables.iter().enumerate().for_each(|(place, &variable)| places[variable] = Some(place));
    let mut first = 0;
    let of_side = |side: &Side| {
        let floors = side.space.floors();
        let probability = |sequence: usize| {
            let place = places.get(first + sequence).copied().flatten();
            let term = |level: &Vec<Rational>| place.map(|place| level[place].clone()).unwrap_or_default();
            let mut terms: Vec<_> = std::iter::once(&basis.values).chain(levels).map(term).collect();
            floors.get(sequence).into_iter().for_each(|&order| terms[order] += Rational::ONE);
            Series(terms)
        };
        let own = (0..side.payoffs.len()).map(probability).collect();
        first += side.space.columns().len();
        own
    };
    sides.iter().map(of_side).collect()
}

impl Complementarity {
    /// The rows are one for each variable of the spaces, then each space's equations, and last the sum of the weights.
    fn new(sides: &[Side], random: &mut Random) -> Complementarity {
        let spaces: Vec<_> = sides.iter().map(|side| side.space.columns()).collect();
        let firsts = [0, spaces[0].len()];
        let count: usize = spaces.iter().map(Vec::len).sum();
        let own_rows = [count, count + sides[0].space.rows()];
        let last_row = count + sides.iter().map(|side| side.space.rows()).sum::<usize>();
        let mut equations = Equations { targets: vec![Rational::ZERO; last_row], ..Equations::default() };
        equations.targets.push(Rational::ONE);
        let mut gains = vec![Rational::ZERO; count];
        let mut values = vec![Sparse::new(); last_row - count];
        for (player, side) in sides.iter().enumerate() {
            let opponent = firsts[sides.len() - 1 - player];
            for (payoffs, probability) in side.payoffs.iter().zip(side.space.random_prior(random)) {
                payoffs.iter().for_each(|(sequence, payoff)| gains[opponent + sequence] += payoff * &probability);
            }
            for (variable, column) in spaces[player].iter().enumerate() {
                let own = column.iter().map(|(row, entry)| (own_rows[player] + row, entry.clone()));
                own.clone().for_each(|(row, entry)| values[row - count].push((firsts[player] + variable, entry)));
                let paid = side.payoffs.get(variable).into_iter().flatten();
                equations
                    .add(own.chain(paid.map(|(sequence, payoff)| (opponent + sequence, -payoff))).collect(), false);
            }
        }
        (0..count).for_each(|row| _ = equations.add(vec![(row, Rational::NEG_ONE)], false));
        let actual = own_rows[..sides.len()].iter().map(|&row| (row, Rational::NEG_ONE));
        equations.add(actual.chain([(last_row, Rational::ONE)]).collect(), false);
        let prior = gains.iter().map(|gain| -gain).enumerate().filter(|(_, entry)| !entry.is_zero());
        let mut start = vec![equations.add(prior.chain([(last_row, Rational::ONE)]).collect(), false)];
        start.extend(values.into_iter().map(|column| equations.add(column, true)));
        let replies = sides
            .iter()
            .zip(firsts)
            .flat_map(|(side, first)| side.space.best_reply(&gains[first..][..side.payoffs.len()]));
        start.extend(replies.enumerate().map(|(variable, reply)| if reply { variable } else { count + variable }));
        let mut problem = Complementarity { equations, count, start, powers: Vec::new() };
        problem.add_trembles(sides, firsts, own_rows, random);
        problem
    }

    /// A variable with a floor stands for what the probability has above it, so the floor moves to the right-hand side.
    fn add_trembles(&mut self, sides: &[Side], firsts: [usize; 2], own_rows: [usize; 2], random: &mut Random) {
        let rows = self.equations.targets.len();
        let mut targets = Vec::<Vec<Rational>>::new();
        let mut add = |order: usize, column: &[(usize, Rational)], factor: Rational| {
            targets.resize(targets.len().max(order), vec![Rational::ZERO; rows]);
            subtract_multiple(&mut targets[order - 1], column, &-factor);
        };
        for (player, side) in sides.iter().enumerate() {
            for (row, tremble) in side.space.trembles() {
                add(tremble.order, &[(own_rows[player] + row, Rational::ONE)], tremble.size);
            }
            for (sequence, order) in side.space.floors().into_iter().enumerate() {
                add(order, &self.equations.columns[firsts[player] + sequence], Rational::NEG_ONE);
            }
        }
        if !targets.is_empty() {
            let mut noise = vec![Rational::ZERO; rows];
            for &variable in self.start.iter().filter(|&&variable| variable < 2 * self.count) {
                let size = Rational::from(1000 + random.below(100_000));
                subtract_multiple(&mut noise, &self.equations.columns[variable], &-size);
            }
            let sparse =
                |dense: Vec<Rational>| dense.into_iter().enumerate().filter(|(_, own)| !own.is_zero()).collect();
            self.powers =
                targets.into_iter().chain([noise]).map(|own| self.equations.add(sparse(own), false)).collect();
        }
    }

    /// The basic variables' coefficients for each of `powers`.
    fn levels<T: Scalar>(&self, basis: &Basis<T>) -> Vec<Vec<T>> {
        let level = |&column: &usize| {
            let mut values = vec![T::default(); basis.values.len()];
            basis.direction(column).into_iter().for_each(|(place, value)| values[place] = value);
            values
        };
        self.powers.iter().map(level).collect()
    }

    /// Whether no variable that must not be is negative, for small ε.
    fn is_feasible<T: Scalar>(&self, basis: &Basis<T>, levels: &[Vec<T>]) -> bool {
        let bounded = (0..basis.values.len()).filter(|&place| !self.equations.free[basis.variables[place]]);
        bounded.into_iter().all(|place| {
            let mut terms = std::iter::once(&basis.values).chain(levels).map(|level| &level[place]);
            terms
                .find(|term| term.exceeds(TIE_MARGIN) || term.falls_short(TIE_MARGIN))
                .is_none_or(|term| term.exceeds(0.0))
        })
    }

    /// The place of the variable that reaches zero first, for small ε.
    fn blocking<T: Scalar>(&self, basis: &Basis<T>, levels: &[Vec<T>], direction: &Sparse<T>) -> Option<usize> {
        if levels.is_empty() {
            return basis.blocking(direction);
        }
        let is_bounded = |place: usize| !self.equations.free[basis.variables[place]];
        let mut tied: Vec<_> =
            direction.iter().filter(|(place, rate)| rate.exceeds(PIVOT_MARGIN) && is_bounded(*place)).collect();
        for level in std::iter::once(&basis.values).chain(levels) {
            let ratios = tied.iter().map(|(place, rate)| level[*place].over(rate));
            let least = ratios.reduce(|least, other| if other < least { other } else { least })?;
            tied.retain(|(place, rate)| {
                let mut left = level[*place].clone();
                left -= &rate.times(&least);
                !left.exceeds(TIE_MARGIN)
            });
        }
        tied.first().map(|(place, _)| *place)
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
        let mut levels = self.levels(&basis);
        if levels.is_empty() {
            basis.perturb(|variable| perturbation(variable >= self.count));
        } else if !self.is_feasible(&basis, &levels) {
            // Two replies to the prior are tied, and the trembles favour the one that was not taken.
            return Ok(None);
        }
        let (actual, prior) = (2 * self.count, 2 * self.count + 1);
        let mut entering = actual;
        for _ in 0..most_pivots {
            let direction = basis.direction(entering);
            let Some(place) = self.blocking(&basis, &levels, &direction) else { break };
            let leaving = basis.variables[place];
            for (level, (_, pivot)) in
                levels.iter_mut().zip(direction.iter().find(|own| own.0 == place).into_iter().cycle())
            {
                let value = level[place].over(pivot);
                subtract_multiple(level, &direction, &value);
                level[place] = value;
            }
            if leaving == actual || !basis.exchange(place, entering, direction)? {
                break;
            }
            if leaving == prior {
                return Ok(Some(basis.variables));
            }
            if basis.is_fresh() {
                levels = self.levels(&basis);
            }
            entering = (leaving + self.count) % actual;
            task.advance(1);
        }
        Ok(None)
    }
}
