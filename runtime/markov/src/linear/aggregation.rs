//! Makes a smaller chain by merging neighbours, for multigrid.

use super::System;
use crate::skeleton::NONE;

/// Merges each row with the one that it most likely steps to. Gives the merged row of each, and their system, which has
/// at most half as many rows.
pub fn paired(system: &System<f64>) -> (Vec<u32>, System<f64>) {
    let (mut groups, mut count) = (vec![NONE; system.len()], 0);
    for row in 0..system.len() {
        let terms = system.row(row);
        if groups[row] != NONE || system.stops[row] >= 4.0 * terms.iter().map(|(_, weight)| weight).sum::<f64>() {
            continue;
        }
        let by_weight = |a: &&(u32, f64), b: &&(u32, f64)| a.1.total_cmp(&b.1);
        let Some(heaviest) = terms.iter().rev().max_by(by_weight) else { continue };
        let free = terms.iter().rev().filter(|(to, weight)| groups[*to as usize] == NONE && 4.0 * weight >= heaviest.1);
        match free.max_by(by_weight) {
            Some((partner, _)) => (groups[row], groups[*partner as usize], count) = (count, count, count + 1),
            None => groups[row] = groups[heaviest.0 as usize],
        }
    }
    // Each group's rows are linked, from its last.
    let (mut lasts, mut before) = (vec![NONE; count as usize], vec![NONE; system.len()]);
    for (row, group) in (0..).zip(&groups).filter(|(_, group)| **group != NONE) {
        before[row as usize] = std::mem::replace(&mut lasts[*group as usize], row);
    }
    let (mut merged, mut places, mut terms) = (System::new(), vec![NONE; count as usize], Vec::<(u32, f64)>::new());
    for last in lasts {
        let mut stop = 0.0;
        for row in std::iter::successors(Some(last), |row| Some(before[*row as usize]).filter(|it| *it != NONE)) {
            stop += system.stops[row as usize];
            for &(target, weight) in system.row(row as usize) {
                match places.get_mut(groups[target as usize] as usize) {
                    None => stop += weight,
                    Some(place) if *place == NONE => {
                        *place = terms.len() as u32;
                        terms.push((groups[target as usize], weight));
                    }
                    Some(place) => terms[*place as usize].1 += weight,
                }
            }
        }
        terms.iter().for_each(|(group, _)| places[*group as usize] = NONE);
        merged.add_row(stop, terms.drain(..));
    }
    (groups, merged)
}
