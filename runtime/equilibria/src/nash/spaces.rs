//! The sets of strategies that Lemke's method chooses from: all of them, or those of a player who trembles.

use std::cmp::{Ordering, Reverse};

use ludex_game::{Random, Rational};

use crate::linear::Sparse;
use crate::scalar::ratio;
use crate::sequence_form::PlayerSequences;

/// A polynomial in an infinitesimal ε, as its coefficients from the constant up.
#[derive(Clone, Debug)]
pub struct Series(pub Vec<Rational>);

/// The leading term of a series that is not negative: `size * ε^order`.
#[derive(Clone, Debug)]
pub struct Infinitesimal {
    pub size: Rational,
    pub order: usize,
}

/// A polytope: equations over variables that are not negative. The first variables are the player's sequences. The
/// right-hand side is 1 in row 0, and elsewhere 0, apart from the trembles.
pub trait StrategySpace {
    fn columns(&self) -> Vec<Sparse<Rational>>;

    fn rows(&self) -> usize;

    /// A probability for each sequence, none of them 0.
    fn random_prior(&self, random: &mut Random) -> Vec<Rational>;

    /// The basic variables of a best vertex, given what each sequence gains.
    fn best_reply(&self, gains: &[Rational]) -> Vec<bool>;

    /// What is added to the right-hand sides of some rows.
    fn trembles(&self) -> Vec<(usize, Infinitesimal)> {
        Vec::new()
    }

    /// For each sequence, the power of ε that its probability must reach, if they have such floors.
    fn floors(&self) -> Vec<usize> {
        Vec::new()
    }
}

impl Series {
    /// Its value as ε vanishes.
    pub fn limit(&self) -> Rational {
        self.0[0].clone()
    }

    pub fn leading_term(&self) -> Infinitesimal {
        self.0.iter().zip(0..).map(|(size, order)| Infinitesimal::new(size.clone(), order)).sum()
    }
}

impl Infinitesimal {
    pub const ZERO: Infinitesimal = Infinitesimal { size: Rational::ZERO, order: usize::MAX };

    pub fn new(size: Rational, order: usize) -> Infinitesimal {
        if size.is_zero() { Infinitesimal::ZERO } else { Infinitesimal { size, order } }
    }

    pub fn times(&self, other: &Infinitesimal) -> Infinitesimal {
        Infinitesimal::new(&self.size * &other.size, self.order.saturating_add(other.order))
    }

    /// The limits of the terms' shares of their sum, which is not 0.
    pub fn shares(terms: &[Infinitesimal]) -> Vec<Rational> {
        let total: Infinitesimal = terms.iter().cloned().sum();
        terms
            .iter()
            .map(|term| if term.order == total.order { &term.size / &total.size } else { Rational::ZERO })
            .collect()
    }
}

impl std::iter::Sum for Infinitesimal {
    fn sum<I: Iterator<Item = Infinitesimal>>(terms: I) -> Infinitesimal {
        terms.fold(Infinitesimal::ZERO, |total, term| match total.order.cmp(&term.order) {
            Ordering::Less => total,
            Ordering::Equal => Infinitesimal { size: total.size + term.size, ..total },
            Ordering::Greater => term,
        })
    }
}

impl StrategySpace for PlayerSequences {
    fn columns(&self) -> Vec<Sparse<Rational>> {
        self.flow_columns(0)
    }

    fn rows(&self) -> usize {
        1 + self.decisions.len()
    }

    fn random_prior(&self, random: &mut Random) -> Vec<Rational> {
        let weights: Vec<_> = (0..self.count).map(|_| 8 + random.below(24)).collect();
        self.realise(|decision, sequence| ratio(weights[sequence], weights[decision.sequences.clone()].iter().sum()))
    }

    fn best_reply(&self, gains: &[Rational]) -> Vec<bool> {
        let mut values = gains.to_vec();
        self.add_best_continuations(&mut values);
        self.best_sequences(&values)
    }
}

/// The realisations in which a sequence of `k` moves has at least the probability `ε^(k + 1)`, out of `1 + ε` in all.
/// Equilibria among them tend to one that is quasi-perfect, and so both sequential and perfect in the normal form.
pub struct TremblingSequences<'a>(pub &'a PlayerSequences);

impl StrategySpace for TremblingSequences<'_> {
    fn columns(&self) -> Vec<Sparse<Rational>> {
        self.0.columns()
    }

    fn rows(&self) -> usize {
        self.0.rows()
    }

    fn random_prior(&self, random: &mut Random) -> Vec<Rational> {
        let weights: Vec<_> = (0..self.0.count).map(|_| fine_weight(random)).collect();
        self.0.realise(|decision, own| ratio(weights[own], weights[decision.sequences.clone()].iter().sum()))
    }

    fn best_reply(&self, gains: &[Rational]) -> Vec<bool> {
        self.0.best_reply(gains)
    }

    fn trembles(&self) -> Vec<(usize, Infinitesimal)> {
        vec![(0, Infinitesimal::new(Rational::ONE, 1))]
    }

    fn floors(&self) -> Vec<usize> {
        let mut orders = vec![1; self.0.count];
        for decision in &self.0.decisions {
            let order = orders[decision.parent] + 1;
            orders[decision.sequences.clone()].fill(order);
        }
        orders
    }
}

/// The mixtures of so many pure strategies that give each *tier* `k`, from 1 up, the weight `ε^(k - 1)` on `k`
/// strategies. A best reply picks the `k` best, so a worse strategy is infinitely less likely than a better one, and
/// equilibria among these mixtures tend to a proper one.
///
/// The variables are the probabilities, the first tier's weights, and for each later tier its weights and what they
/// lack of being full. The last tier is always full, and needs none. The rows are the first tier's sum, the sum that
/// makes each probability, and for each later tier a bound on each weight and their sum.
pub struct RankedMixtures(pub usize);

impl RankedMixtures {
    /// Each tier between the first and the last, with its first row.
    fn middle_tiers(&self) -> impl Iterator<Item = (usize, usize)> {
        (2..self.0).map(|tier| (tier, (tier - 1) * (self.0 + 1)))
    }
}

impl StrategySpace for RankedMixtures {
    fn columns(&self) -> Vec<Sparse<Rational>> {
        let strategies = 0..self.0;
        let (plus, minus) = (|row| (row, Rational::ONE), |row| (row, Rational::NEG_ONE));
        let mut columns: Vec<_> = strategies.clone().map(|own| vec![plus(1 + own)]).collect();
        columns.extend(strategies.clone().map(|own| vec![plus(0), minus(1 + own)]));
        for (_, first) in self.middle_tiers() {
            columns.extend(strategies.clone().map(|own| vec![minus(1 + own), plus(first + own), plus(first + self.0)]));
            columns.extend(strategies.clone().map(|own| vec![plus(first + own)]));
        }
        columns
    }

    fn rows(&self) -> usize {
        (1 + self.middle_tiers().count()) * (self.0 + 1)
    }

    fn random_prior(&self, random: &mut Random) -> Vec<Rational> {
        let weights: Vec<_> = (0..self.0).map(|_| fine_weight(random)).collect();
        weights.iter().map(|&weight| ratio(weight, weights.iter().sum())).collect()
    }

    fn best_reply(&self, gains: &[Rational]) -> Vec<bool> {
        let mut order = Vec::from_iter(0..self.0);
        order.sort_by_key(|&own| Reverse(&gains[own]));
        let mut ranks = vec![0; self.0];
        order.into_iter().zip(1..).for_each(|(own, rank)| ranks[own] = rank);
        let mut basic = vec![true; self.0];
        basic.extend(ranks.iter().map(|&rank| rank == 1));
        for (tier, _) in self.middle_tiers() {
            basic.extend(ranks.iter().map(|&rank| rank <= tier).chain(ranks.iter().map(|&rank| rank >= tier)));
        }
        basic
    }

    fn trembles(&self) -> Vec<(usize, Infinitesimal)> {
        let weight = |size: usize, tier: usize| Infinitesimal::new(size.into(), tier - 1);
        let mut trembles: Vec<_> = (0..self.0).map(|own| (1 + own, weight(1, self.0.max(2)))).collect();
        for (tier, first) in self.middle_tiers() {
            trembles.extend((0..self.0).map(|own| (first + own, weight(1, tier))));
            trembles.push((first + self.0, weight(tier, tier)));
        }
        trembles
    }
}

/// A weight from so wide a range that two replies to a prior are seldom tied by accident.
fn fine_weight(random: &mut Random) -> usize {
    (1 << 14) + random.below(1 << 16)
}
