//! Solves the linear equations of a Markov chain exactly, by eliminating one unknown at a time.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use ludex_game::{Limits, Rational, Result};
use rustc_hash::{FxHashMap, FxHashSet};

/// An unknown's value: a constant, and the chance of going on to each unknown.
#[derive(Default)]
pub struct Row {
    pub constant: Rational,
    pub chances: FxHashMap<u32, Rational>,
}

/// The value of each row. A play that never leaves the unknowns is worth 0.
pub fn solve_chain(mut rows: Vec<Row>, limits: &Limits) -> Result<Vec<Rational>> {
    let mut users = vec![FxHashSet::default(); rows.len()];
    for (user, row) in (0..).zip(&rows) {
        row.chances.keys().for_each(|used| _ = users[*used as usize].insert(user));
    }
    // The unknown that adds the fewest terms goes first, which keeps sparse rows sparse.
    let cost = |rows: &[Row], users: &[FxHashSet<u32>], at: usize| rows[at].chances.len() * users[at].len();
    let mut queue: BinaryHeap<_> = (0..rows.len()).map(|at| Reverse((cost(&rows, &users, at), at))).collect();
    let mut order = Vec::with_capacity(rows.len());
    while let Some(Reverse((queued, at))) = queue.pop() {
        if cost(&rows, &users, at) > queued {
            queue.push(Reverse((cost(&rows, &users, at), at)));
        } else {
            eliminate(&mut rows, &mut users, at as u32, limits)?;
            order.push(at);
        }
    }
    let mut values = vec![Rational::ZERO; rows.len()];
    for at in order.into_iter().rev() {
        limits.check()?;
        let Row { constant, chances } = std::mem::take(&mut rows[at]);
        values[at] = chances.into_iter().fold(constant, |sum, (used, chance)| sum + chance * &values[used as usize]);
    }
    Ok(values)
}

/// Writes the unknown in terms of those that are left, and puts that wherever they use it.
fn eliminate(rows: &mut [Row], users: &mut [FxHashSet<u32>], unknown: u32, limits: &Limits) -> Result<()> {
    let mut row = std::mem::take(&mut rows[unknown as usize]);
    users[unknown as usize].remove(&unknown);
    let leaving = row.chances.remove(&unknown).map(|staying| Rational::ONE - staying);
    if let Some(leaving) = leaving.filter(|leaving| !leaving.is_zero()) {
        row.chances.values_mut().chain([&mut row.constant]).for_each(|term| *term /= &leaving);
    }
    row.chances.keys().for_each(|used| _ = users[*used as usize].remove(&unknown));
    for user in std::mem::take(&mut users[unknown as usize]) {
        limits.check()?;
        let target = &mut rows[user as usize];
        let factor = target.chances.remove(&unknown).unwrap_or_default();
        target.constant += &factor * &row.constant;
        for (&used, chance) in &row.chances {
            *target.chances.entry(used).or_default() += &factor * chance;
            users[used as usize].insert(user);
        }
    }
    rows[unknown as usize] = row;
    Ok(())
}
