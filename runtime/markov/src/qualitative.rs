//! Finds by graph search where a visit has probability 0 or 1, after de Alfaro, Henzinger and Kupferman.

use std::collections::VecDeque;

use ludex_game::{Limits, PlayerSet, Rational, Result};
use rustc_hash::FxHashMap;

use crate::objective::{Objective, Side};
use crate::process::{Matrix, Mixtures, NOTHING, Process};
use crate::skeleton::{Node, Sources};

/// Where the side that maximises is sure of an end that pays, or cannot get to one.
pub(crate) struct Certainties {
    /// For each node, whether the probability is 1, if it is 0 or 1.
    pub known: Vec<Option<bool>>,
    /// At such a node, an action that keeps it so and makes progress,
    pub policy: Vec<u32>,
    /// or mixtures that do.
    pub mixtures: FxHashMap<Node, Mixtures>,
}

struct Search<'a> {
    process: &'a Process,
    visitors: PlayerSet,
    sources: Sources,
    /// Whether the opponents alone choose at each node.
    is_hostile: Vec<bool>,
    contested: FxHashMap<Node, Matrix>,
    /// Whether probabilities as near to 1 as one likes count as 1.
    counts_limits: bool,
    policy: Vec<u32>,
    /// For each contested node that has been drawn in, the rows that do it.
    rows: FxHashMap<Node, Vec<bool>>,
}

impl Certainties {
    /// Where opponents move at once, the probability can be 1 though no strategy attains it. That is found only if
    /// `counts_limits`, and the mixtures are then no strategy.
    pub fn of(process: &Process, objective: &Objective, counts_limits: bool, limits: &Limits) -> Result<Certainties> {
        let (skeleton, visitors) = (&process.skeleton, objective.players_of(Side::MAXIMISER));
        let contested = process.shapes.keys().filter(|node| objective.is_contested(process, **node));
        let contested: FxHashMap<_, _> = contested.map(|node| (*node, process.matrix(*node, visitors))).collect();
        let is_hostile =
            |node| objective.side_at(process, node).is_some_and(|it| it.minimises) && !contested.contains_key(&node);
        let mut search = Search {
            process,
            visitors,
            sources: skeleton.sources(|_| true),
            is_hostile: skeleton.nodes().map(is_hostile).collect(),
            contested,
            counts_limits,
            policy: skeleton.nodes().map(|node| skeleton.actions(node).start as u32).collect(),
            rows: FxHashMap::default(),
        };
        let possible = search.attract(&vec![true; skeleton.stops.len()]);
        let mut sure = possible.clone();
        loop {
            limits.check()?;
            let mut safe: Vec<_> = skeleton
                .nodes()
                .flat_map(|node| skeleton.actions(node).map(move |_| node))
                .map(|node| sure[node as usize])
                .collect();
            skeleton.keep_trap(&mut safe, |node| search.is_hostile[node as usize]);
            let narrower = search.attract(&safe);
            if std::mem::replace(&mut sure, narrower) == sure {
                break;
            }
        }
        let known = possible.iter().zip(&sure).map(|(possible, sure)| (*sure || !possible).then_some(*sure)).collect();
        Ok(search.with_strategies(known))
    }
}

impl Search<'_> {
    /// The nodes from which the visitors can get a chance of an end that pays, by actions that are `safe`.
    fn attract(&mut self, safe: &[bool]) -> Vec<bool> {
        let (process, skeleton) = (self.process, &self.process.skeleton);
        let is_target = |node: Node| process.paid[skeleton.actions(node).start] != NOTHING;
        let mut is_inside: Vec<_> = skeleton.nodes().map(is_target).collect();
        let mut queue: VecDeque<_> = skeleton.nodes().filter(|node| is_target(*node)).collect();
        let wanted = |node| if self.is_hostile[node as usize] { skeleton.actions(node).len() as u32 } else { 1 };
        let mut missing: Vec<_> = skeleton.nodes().map(wanted).collect();
        let mut hits = vec![false; safe.len()];
        while let Some(target) = queue.pop_front() {
            for (node, action) in self.sources.of(target) {
                if is_inside[node as usize] || std::mem::replace(&mut hits[action], true) {
                    continue;
                }
                if let Some(matrix) = self.contested.get(&node) {
                    let Some(rows) = winning_rows(matrix, safe, &hits, self.counts_limits) else { continue };
                    self.rows.insert(node, rows);
                } else {
                    missing[node as usize] -= u32::from(safe[action]);
                    if missing[node as usize] > 0 {
                        continue;
                    }
                    self.policy[node as usize] = action as u32;
                }
                is_inside[node as usize] = true;
                queue.push_back(node);
            }
        }
        is_inside
    }

    fn with_strategies(mut self, known: Vec<Option<bool>>) -> Certainties {
        let skeleton = &self.process.skeleton;
        let avoids = |action: usize| skeleton.targets(action).all(|target| known[target as usize] == Some(false));
        let mut mixtures = FxHashMap::default();
        for node in skeleton.nodes() {
            let Some(is_sure) = known[node as usize] else { continue };
            if self.contested.contains_key(&node) {
                let matrix = self.process.matrix(node, self.visitors);
                let only = |chosen: usize, count: usize| Vec::from_iter((0..count).map(|own| own == chosen));
                let (rows, column) = match is_sure {
                    true => (self.rows[&node].clone(), 0),
                    false => (
                        only(0, matrix.height()),
                        (0..matrix.width).find(|it| matrix.line(1, *it).all(avoids)).unwrap_or(0),
                    ),
                };
                mixtures.insert(node, [evenly(&rows), evenly(&only(column, matrix.width))]);
            } else if let Some(action) = skeleton.actions(node).find(|action| !is_sure && avoids(*action)) {
                self.policy[node as usize] = action as u32;
            }
        }
        Certainties { known, policy: self.policy, mixtures }
    }
}

/// Rows that are safe against every column, and among which some row hits against each, if there are such.
///
/// In the limit, a row may also be unsafe against a column that an earlier row hits, if it is played far more rarely.
fn winning_rows(matrix: &Matrix, safe: &[bool], hits: &[bool], counts_limits: bool) -> Option<Vec<bool>> {
    let mut is_met = vec![false; matrix.width];
    loop {
        let is_safe = |row| matrix.line(0, row).zip(&is_met).all(|(action, is_met)| safe[action] || *is_met);
        let rows: Vec<_> = (0..matrix.height()).map(is_safe).collect();
        let is_hit = |column| matrix.line(1, column).zip(&rows).any(|(action, is_played)| *is_played && hits[action]);
        let met: Vec<_> = (0..matrix.width).map(is_hit).collect();
        if !met.contains(&false) {
            return Some(rows);
        }
        if !counts_limits || std::mem::replace(&mut is_met, met) == is_met {
            return None;
        }
    }
}

fn evenly(played: &[bool]) -> Vec<Rational> {
    let count = Rational::from(played.iter().filter(|is_played| **is_played).count());
    played.iter().map(|is_played| Rational::from(u8::from(*is_played)) / &count).collect()
}
