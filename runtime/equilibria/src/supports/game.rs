//! A game as polynomials: what each move pays, in terms of the probabilities of all other moves.
//!
//! Each information set is an *agent* that chooses by itself. In a symmetric game, the agents that must play alike are
//! one, and a probability may then be raised to a power.

use std::collections::BTreeMap;
use std::ops::Range;

use dashu_int::IBig;
use ludex_game::information::Tree;
use ludex_game::{Limits, Rational, Result};

use crate::scalar::as_integers;
use crate::sequence_form::SequenceForm;
use crate::symmetry::PlayerSymmetry;

/// The most terms in an agent's polynomials, the most supports, and the most ends of a tree.
const MAX_SITUATIONS: usize = 1 << 10;
const MAX_SUPPORTS: f64 = 1e5;
const MAX_ENDS: usize = 1 << 16;

/// A product of variables, as their numbers in order.
pub type Monomial = Vec<usize>;

pub type Polynomial = BTreeMap<Monomial, Rational>;

pub struct PolynomialGame {
    pub agents: Vec<Agent>,
    /// The agent of each action. Actions are numbered agent by agent.
    pub owners: Vec<usize>,
}

pub struct Agent {
    pub actions: Range<usize>,
    /// Its player's own move that leads to it, which belongs to an earlier agent.
    pub parent: Option<usize>,
    /// The monomials of its payoffs: every way to pick the same number of moves from each agent that matters to it.
    pub situations: Vec<Monomial>,
    /// Move by move, the coefficient of each situation, on a scale that makes them all whole.
    pub values: Vec<Vec<IBig>>,
}

impl PolynomialGame {
    /// Takes, for each agent, its parent and a polynomial for each move. There is no game if it would be too large.
    pub fn new(agents: Vec<(Option<usize>, Vec<Polynomial>)>) -> Option<PolynomialGame> {
        let sizes: Vec<_> = agents.iter().map(|(_, moves)| moves.len()).collect();
        if !has_few_supports(sizes.iter().copied()) {
            return None;
        }
        let owners: Vec<_> = sizes.iter().enumerate().flat_map(|(agent, &size)| vec![agent; size]).collect();
        let choices: Vec<Vec<_>> =
            (0..sizes.len()).map(|agent| (0..owners.len()).filter(|&own| owners[own] == agent).collect()).collect();
        let agents = agents.into_iter().zip(&choices).map(|((parent, payoffs), own)| {
            let degrees = degrees(payoffs.iter().flat_map(Polynomial::keys), &owners);
            let situations = monomials(&choices, &degrees, MAX_SITUATIONS)?;
            let even: Vec<_> = payoffs.iter().map(|payoff| homogeneous(payoff, &choices, &degrees, &owners)).collect();
            let terms = even.iter().flat_map(|payoff| situations.iter().map(|situation| payoff.get(situation)));
            let whole = as_integers(&Vec::from_iter(terms.map(|term| term.cloned().unwrap_or_default())));
            let values = whole.chunks(situations.len()).map(<[_]>::to_vec).collect();
            Some(Agent { actions: own[0]..own[0] + own.len(), parent, situations, values })
        });
        Some(PolynomialGame { agents: agents.collect::<Option<_>>()?, owners })
    }

    /// The game of a tree's information sets, and the number in it of each of the tree's actions.
    pub fn of_tree(
        form: &SequenceForm,
        symmetry: Option<&PlayerSymmetry>,
        limits: &Limits,
    ) -> Result<Option<(PolynomialGame, Vec<usize>)>> {
        let tree = form.tree;
        let sets = || tree.sets().iter().filter(|set| symmetry.is_none() || set.player == 0);
        if form.end_count() > MAX_ENDS || !has_few_supports(sets().map(|set| set.actions.len())) {
            return Ok(None);
        }
        let mut numbers = vec![0; tree.actions().len()];
        sets().flat_map(|set| set.actions.clone()).enumerate().for_each(|(number, action)| numbers[action] = number);
        let numbers = symmetry.map_or(numbers.clone(), |symmetry| symmetry.copied(&numbers));
        let mut payoffs = vec![Polynomial::new(); tree.actions().len()];
        for player in 0..if symmetry.is_some() { 1 } else { tree.players().len() } {
            for (end, payoff) in form.terms::<Rational>(|payoffs| payoffs[player].clone()) {
                limits.check()?;
                let path = actions_before(tree, end);
                for (place, &(_, action)) in path.iter().enumerate().filter(|(_, (mover, _))| *mover == player) {
                    // The player's own earlier moves scale all payoffs at the set alike.
                    let others = path.iter().enumerate().filter(|&(at, (mover, _))| *mover != player || at < place);
                    let mut monomial: Vec<_> = others.map(|(_, &(_, other))| numbers[other]).collect();
                    monomial.sort_unstable();
                    *payoffs[action].entry(monomial).or_default() += &payoff;
                }
            }
        }
        let agents = sets().map(|set| {
            let parent = actions_before(tree, set.first_node).into_iter().find(|(mover, _)| *mover == set.player);
            (parent.map(|(_, action)| numbers[action]), payoffs[set.actions.clone()].to_vec())
        });
        Ok(PolynomialGame::new(agents.collect()).map(|game| (game, numbers)))
    }
}

fn has_few_supports(sizes: impl Iterator<Item = usize>) -> bool {
    sizes.map(|size| (size as f64).exp2() - 1.0).product::<f64>() <= MAX_SUPPORTS
}

/// The players' moves on the way to a node, the last first.
fn actions_before(tree: &Tree, node: usize) -> Vec<(usize, usize)> {
    let origins = std::iter::successors(tree.origin(node), |&(parent, _)| tree.origin(parent));
    let choices = origins.filter_map(|(parent, branch)| Some((&tree.sets()[tree.set_at(parent)?], branch)));
    choices.map(|(set, branch)| (set.player, set.actions.start + branch)).collect()
}

/// For each agent, the most of its moves that one of the monomials has.
pub fn degrees<'a>(monomials: impl Iterator<Item = &'a Monomial>, owners: &[usize]) -> Vec<usize> {
    let mut degrees = vec![0; owners.last().map_or(0, |last| last + 1)];
    for run in monomials.flat_map(|monomial| monomial.chunk_by(|one, next| owners[*one] == owners[*next])) {
        degrees[owners[run[0]]] = degrees[owners[run[0]]].max(run.len());
    }
    degrees
}

/// Every monomial with so many of each agent's choices, unless there are more than `most`.
pub fn monomials(choices: &[Vec<usize>], degrees: &[usize], most: usize) -> Option<Vec<Monomial>> {
    let mut monomials = vec![Monomial::new()];
    for own in choices.iter().zip(degrees).flat_map(|(own, &degree)| std::iter::repeat_n(own, degree)) {
        let extend = |monomial: &Monomial| {
            let later = own.iter().filter(|&action| monomial.last().is_none_or(|last| last <= action));
            Vec::from_iter(later.map(|&action| times(monomial, &[action])))
        };
        monomials = Some(Vec::from_iter(monomials.iter().flat_map(extend))).filter(|longer| longer.len() <= most)?;
    }
    Some(monomials)
}

pub fn times(first: &[usize], second: &[usize]) -> Monomial {
    let mut product = [first, second].concat();
    product.sort_unstable();
    product
}

/// The same function with every term of the given degrees. An agent's probabilities add up to 1, so a term can be
/// multiplied by their sum.
fn homogeneous(polynomial: &Polynomial, choices: &[Vec<usize>], degrees: &[usize], owners: &[usize]) -> Polynomial {
    let mut raised = polynomial.clone();
    for (agent, own) in choices.iter().enumerate() {
        for degree in 0..degrees[agent] {
            for (monomial, coefficient) in std::mem::take(&mut raised) {
                if monomial.iter().filter(|&&action| owners[action] == agent).count() > degree {
                    *raised.entry(monomial).or_default() += coefficient;
                } else {
                    own.iter()
                        .for_each(|&action| *raised.entry(times(&monomial, &[action])).or_default() += &coefficient);
                }
            }
        }
    }
    raised
}
