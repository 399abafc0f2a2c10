//! The solver against a trial of every positional strategy, its own equations, and known values.

mod brute_force;
mod large;
mod visits;

use ludex_game::{PlayerSet, Rational};
use ludex_markov::{Node, Process};

/// A node with its mover, if it has one, and its actions. An end has one action, which leads nowhere.
#[derive(Clone, Debug)]
struct Spec {
    mover: Option<usize>,
    actions: Vec<Action>,
}

/// What the first player earns from the second, and each target with its odds.
#[derive(Clone, Debug)]
struct Action {
    reward: i64,
    outcomes: Vec<(usize, u64)>,
}

impl Action {
    fn probabilities(&self) -> impl Iterator<Item = (usize, Rational)> {
        let total: u64 = self.outcomes.iter().map(|(_, odds)| odds).sum();
        self.outcomes.iter().map(move |(target, odds)| (*target, Rational::from(*odds) / Rational::from(total)))
    }
}

fn end(reward: i64) -> Spec {
    Spec { mover: None, actions: vec![Action { reward, outcomes: Vec::new() }] }
}

/// The zero-sum process of two players, and its node for each of the specified ones as a root.
fn process(nodes: &[Spec], discount: &Rational) -> (Process, Vec<Node>) {
    let mut process = Process::new(2);
    for node in nodes {
        let paid = |action: &Action| vec![Rational::from(action.reward), Rational::from(-action.reward)];
        if node.actions[0].outcomes.is_empty() {
            process.add_end(paid(&node.actions[0])).unwrap();
            continue;
        }
        for action in &node.actions {
            let (outcomes, paid) = (Vec::from_iter(action.probabilities()), paid(action));
            process.add_action(outcomes.iter().map(|(target, probability)| (*target as Node, probability, &paid[..])));
        }
        process.end_node(node.mover.map_or(PlayerSet::default(), PlayerSet::only)).unwrap();
    }
    let mut roots: Vec<_> = process.nodes().collect();
    process.discount(discount, &mut roots).unwrap();
    (process, roots)
}

fn fraction(numerator: u64, denominator: u64) -> Rational {
    Rational::from(numerator) / Rational::from(denominator)
}

fn float(number: &Rational) -> f64 {
    number.to_f64().value()
}

/// Solves `x = rewards + steps x` by dense elimination. Each row holds its steps and then its reward.
fn fixed_point(mut rows: Vec<Vec<f64>>) -> Vec<f64> {
    for pivot in 0..rows.len() {
        let leaving = 1.0 - std::mem::take(&mut rows[pivot][pivot]);
        let row: Vec<_> = rows[pivot].iter().map(|own| own / leaving).collect();
        for other in &mut rows {
            let factor = std::mem::take(&mut other[pivot]);
            other.iter_mut().zip(&row).for_each(|(own, term)| *own += factor * term);
        }
        rows[pivot] = row;
    }
    rows.iter().map(|row| row[row.len() - 1]).collect()
}

/// Every way of changing a profile at the nodes that are free, each of which has so many choices.
fn variations(profile: &[usize], free: impl Fn(usize) -> Option<usize>) -> Vec<Vec<usize>> {
    let mut profiles = vec![profile.to_vec()];
    for (node, choices) in (0..profile.len()).filter_map(|node| Some((node, free(node)?))) {
        let with = |profile: &Vec<usize>, made| [&profile[..node], &[made], &profile[node + 1..]].concat();
        profiles = (0..choices).flat_map(|made| profiles.iter().map(move |profile| with(profile, made))).collect();
    }
    profiles
}
