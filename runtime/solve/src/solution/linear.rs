//! The exact payoffs of a component once every player's moves are fixed.

use std::collections::BTreeMap;

use ludex_game::{Limits, Rational, Result};

use super::component::{Component, Node};
use super::values::add_scaled;

/// A member's value as a weighted sum of later nodes' values.
type Row = BTreeMap<Node, Rational>;

/// Overwrites the members' `values`, given the exits'. `policy` has the successor that the mover takes at each member.
///
/// This is Gaussian elimination in the members' order, which is a postorder, so a row soon mentions only the few nodes
/// that cycles return to.
pub(super) fn evaluate(
    component: &Component,
    policy: &[Node],
    values: &mut [Vec<Rational>],
    limits: &Limits,
) -> Result<()> {
    let mut rows: Vec<(Row, Vec<Rational>)> = Vec::with_capacity(policy.len());
    for member in component.members() {
        let (mut row, mut constant) = (Row::new(), vec![Rational::ZERO; values[0].len()]);
        let mut add = |node: Node, weight: &Rational| match component.members().contains(&node) {
            true => *row.entry(node).or_default() += weight,
            false => add_scaled(&mut constant, weight, &values[node as usize]),
        };
        match component.mover(member) {
            Some(_) => add(policy[member as usize], &Rational::ONE),
            None => component.lottery(member).for_each(|(node, probability)| add(node, probability)),
        }
        while let Some(entry) = row.first_entry().filter(|entry| *entry.key() < member) {
            limits.check()?;
            let (earlier, factor) = entry.remove_entry();
            let (terms, payoffs) = &rows[earlier as usize];
            terms.iter().for_each(|(node, weight)| *row.entry(*node).or_default() += &factor * weight);
            add_scaled(&mut constant, &factor, payoffs);
        }
        // If play is sure to return, nothing else is left in the row, and that is the 0 of an endless play.
        if let Some(leaving) =
            row.remove(&member).map(|staying| Rational::ONE - staying).filter(|leaving| !leaving.is_zero())
        {
            row.values_mut().chain(&mut constant).for_each(|term| *term /= &leaving);
        }
        rows.push((row, constant));
    }
    while let Some((row, mut sum)) = rows.pop() {
        limits.check()?;
        row.iter().for_each(|(node, weight)| add_scaled(&mut sum, weight, &values[*node as usize]));
        values[rows.len()] = sum;
    }
    Ok(())
}
