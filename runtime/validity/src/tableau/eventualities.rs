//! Finds a path of worlds along which an eventuality is met, or proves that there is none.
//!
//! This is property-directed reachability. The search deepens step by step, and each dead end teaches it that some
//! request takes more than so many steps. Once the requests that take more than `k` steps are all known to take more
//! than `k + 1`, they only ever lead to each other, and so are never met.

use ludex_game::Result;
use rustc_hash::FxHashSet;

use super::prover::Request;
use super::world::World;
use super::{Tableau, Witness};
use crate::closure::{Claim, Literal};

/// The first depth at which a plain walk is tried as well.
const FIRST_WALK: usize = 8;

/// At place `k`, the requests of one cycle that are known to take more than `k` steps, and not known to take more still.
#[derive(Default)]
pub struct Distances(Vec<Vec<Request>>);

/// Worlds that need not be in the graph yet, each with the diamond that leads to the next.
type Path = Vec<(World, Literal)>;

impl Tableau<'_> {
    /// The candidate as a witness of a diamond whose body it needs. If that is an eventuality, it must be met there or
    /// further on.
    pub(super) fn as_witness(&self, candidate: usize, diamond: Literal) -> Option<Witness> {
        let world = &self.vertices[candidate].world;
        let mut pending = vec![self.closure.modality(diamond).1];
        let mut seen = FxHashSet::default();
        while let Some(claim) = pending.pop() {
            let parts = self.closure.parts(claim).filter(|part| world.is_needed(*part));
            match self.closure.claim(claim) {
                _ if !self.closure.puts_off(diamond, claim) => return Some(Witness::new(candidate, None)),
                Claim::Diamond(..) if self.is_met(candidate, claim) => {
                    return Some(Witness::new(candidate, Some(claim)));
                }
                Claim::All => pending.extend(parts.max_by_key(|part| self.closure.puts_off(diamond, *part))),
                _ => pending.extend(parts.filter(|part| seen.insert(*part))),
            }
        }
        None
    }

    /// Whether witnesses lead from this diamond to a world where it is put off no longer.
    fn is_met(&self, mut world: usize, mut diamond: Literal) -> bool {
        loop {
            match self.vertices[world].witnesses.get(&diamond).filter(|it| !self.vertices[it.world].is_refuted) {
                Some(&Witness { world: next, onward: Some(onward), .. }) => (world, diamond) = (next, onward),
                last => return last.is_some(),
            }
        }
    }

    /// Gives witnesses to an eventuality and to all that it is put off to, or else learns why there are none.
    pub(super) fn pursue(&mut self, source: usize, diamond: Literal, cycle: usize) -> Result<bool> {
        let start = vec![(self.vertices[source].world.clone(), diamond)];
        let mut depth = 0;
        loop {
            depth += 1;
            if self.search_within(start.clone(), depth, cycle)? {
                return Ok(true);
            } else if self.rule_out_endless(cycle, depth)? {
                return Ok(false);
            } else if depth >= FIRST_WALK && depth.is_power_of_two() && self.walk(start.clone(), 4 * depth * depth)? {
                return Ok(true);
            }
        }
    }

    fn search_within(&mut self, mut path: Path, depth: usize, cycle: usize) -> Result<bool> {
        while let Some((world, diamond)) = path.last() {
            let further = depth - path.len();
            match self.prover.objection(&self.request(world, *diamond), Some(further))? {
                Some(objection) => {
                    self.record(cycle, objection, further + 1);
                    path.pop();
                }
                None if self.advance(&mut path) => return Ok(true),
                None => {}
            }
        }
        Ok(false)
    }

    /// Goes on without turning back. Deepening takes time quadratic in the length of a path, and this does not.
    fn walk(&mut self, mut path: Path, most_steps: usize) -> Result<bool> {
        let mut seen = FxHashSet::default();
        while let Some((world, diamond)) = path.last().filter(|_| path.len() <= most_steps) {
            let request = self.request(world, *diamond);
            let is_stuck = !seen.insert((request.diamond, request.conditions.clone()))
                || self.prover.objection(&request, Some(0))?.is_some()
                    && self.prover.objection(&request, None)?.is_some();
            if is_stuck {
                break;
            } else if self.advance(&mut path) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Adds the world that the prover has just found. If that finishes the path, it becomes part of the graph.
    fn advance(&mut self, path: &mut Path) -> bool {
        let (last, diamond) = &path[path.len() - 1];
        let mut witness = match self.successor(last, *diamond) {
            (next, None) => Witness::new(self.add(next), None),
            (next, Some(onward)) => {
                let known = self.known_witness(&next, onward);
                path.push((next, onward));
                let Some(known) = known else { return false };
                known
            }
        };
        for (world, diamond) in path.drain(..).rev() {
            let world = self.add(world);
            // Replacing a witness that leads to the goal could close a circle.
            if !self.is_met(world, diamond) {
                self.vertices[world].witnesses.insert(diamond, witness);
            }
            witness = Witness::new(world, Some(diamond));
        }
        true
    }

    /// Records that a request takes more than so many steps.
    fn record(&mut self, cycle: usize, request: Request, steps: usize) {
        let Distances(levels) = &mut self.distances[cycle];
        levels.resize_with(levels.len().max(steps + 1), Vec::new);
        if !levels[steps].iter().any(|known| known.is_part_of(&request)) {
            levels[steps - 1..=steps].iter_mut().for_each(|level| level.retain(|known| !request.is_part_of(known)));
            self.prover.rule_out_within(&request, steps);
            levels[steps].push(request);
        }
    }

    /// Tries to raise each distance up to `depth` by one. If that empties a level, all beyond it are ruled out.
    fn rule_out_endless(&mut self, cycle: usize, depth: usize) -> Result<bool> {
        for steps in 1..=depth {
            for request in std::mem::take(&mut self.distances[cycle].0[steps]) {
                match self.prover.objection(&request, Some(steps))? {
                    Some(objection) => self.record(cycle, objection, steps + 1),
                    None => self.distances[cycle].0[steps].push(request),
                }
            }
            if self.distances[cycle].0[steps].is_empty() {
                self.distances[cycle].0.drain(steps..).flatten().for_each(|request| self.prover.rule_out(&request));
                return Ok(true);
            }
        }
        Ok(false)
    }
}
