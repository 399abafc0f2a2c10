//! Finds what can be true together at one world, and learns what cannot. Whatever it learns is valid.

use fixedbitset::FixedBitSet;
use ludex_game::{Limits, Result};
use rustc_hash::{FxHashMap, FxHashSet};

use super::world::World;
use crate::closure::{Claim, Closure, Literal, Step, literal};
use crate::sat::Sat;

/// A diamond, and what else its world says of the world that it leads to.
#[derive(Clone)]
pub struct Request {
    pub diamond: Literal,
    /// Sorted pairs of a literal that is true at the diamond's world, and one that must therefore be true at the other.
    pub conditions: Vec<(Literal, Literal)>,
}

impl Request {
    /// Whether whatever meets the other request meets this one.
    pub fn is_part_of(&self, other: &Request) -> bool {
        self.diamond == other.diamond && self.conditions.iter().all(|it| other.conditions.binary_search(it).is_ok())
    }
}

pub struct Prover<'a> {
    closure: &'a Closure,
    sat: Sat,
    /// For each eventuality, a variable that says that the one being pursued is met by way of it.
    pursued: FxHashMap<Literal, Literal>,
    /// Assuming the variable at place `k` forbids putting an eventuality off to a diamond that is known to need more
    /// than `k` further steps.
    horizons: Vec<Literal>,
}

impl<'a> Prover<'a> {
    pub fn new(closure: &'a Closure, limits: &Limits) -> Result<Prover<'a>> {
        limits.allow(closure.len() * 256)?;
        let mut sat = Sat::new(limits);
        let nodes: Vec<_> = (0..closure.len()).map(|_| sat.variable()).collect();
        for node in nodes {
            limits.check()?;
            match closure.claim(node) {
                Claim::All => {
                    closure.parts(node).for_each(|part| sat.add([!node, part]));
                    sat.add(closure.parts(!node).chain([node]));
                }
                Claim::Diamond(Step::Alike(_), body) => sat.add([!body, node]),
                _ => {}
            }
        }
        let eventualities = || closure.cycles.iter().flatten().copied();
        let pursued: FxHashMap<_, _> = eventualities().map(|it| (it, sat.reluctant_variable())).collect();
        let at_once = sat.reluctant_variable();
        for eventuality in eventualities() {
            let own = pursued[&eventuality];
            let way = |part| if closure.puts_off(eventuality, part) { pursued[&part] } else { part };
            sat.add([!own, eventuality]);
            match closure.claim(eventuality) {
                Claim::Any => sat.add(closure.parts(eventuality).map(way).chain([!own])),
                Claim::All => closure.parts(eventuality).for_each(|part| sat.add([!own, way(part)])),
                _ => sat.add([!at_once, !own]),
            }
        }
        Ok(Prover { closure, sat, pursued, horizons: vec![at_once] })
    }

    /// Looks for a solution in which the literal is true.
    pub fn allows(&mut self, literal: Literal) -> Result<bool> {
        self.sat.solve(&[literal])
    }

    /// Looks for a solution that meets the request, or else gives a part of it that none meets. An eventuality is
    /// pursued, and with a horizon it may be put off by at most that many further steps, as far as is known.
    pub fn objection(&mut self, request: &Request, horizon: Option<usize>) -> Result<Option<Request>> {
        let (_, body) = self.closure.modality(request.diamond);
        let goal = if self.closure.puts_off(request.diamond, body) { self.pursued[&body] } else { body };
        let mut assumptions = Vec::from_iter(horizon.map(|steps| self.horizon(steps)));
        assumptions.push(goal);
        assumptions.extend(request.conditions.iter().map(|(_, there)| *there));
        if self.sat.solve(&assumptions)? {
            return Ok(None);
        }
        let mut blamed = FxHashSet::from_iter([goal]);
        let conditions = request.conditions.iter().filter(|it| self.sat.is_to_blame(it.1) && blamed.insert(it.1));
        Ok(Some(Request { diamond: request.diamond, conditions: conditions.copied().collect() }))
    }

    /// The last solution.
    pub fn truths(&self) -> FixedBitSet {
        let mut truths = FixedBitSet::with_capacity(self.closure.len());
        truths.extend((0..self.closure.len()).filter(|node| self.sat.is_true(literal(*node))));
        truths
    }

    /// Makes a world of the last solution need the body of the diamond that was requested. It gives the diamond there
    /// to which that is put off, if it is.
    pub fn meet(&self, diamond: Literal, world: &mut World) -> Option<Literal> {
        let closure = self.closure;
        let is_on_the_way = |part: &Literal| closure.puts_off(diamond, *part) && self.sat.is_true(self.pursued[part]);
        let onward = |claim: &Literal| {
            let parts = closure.parts(*claim);
            let exits = parts.clone().filter(|part| !closure.puts_off(diamond, *part) && world.is_true(*part));
            match closure.claim(*claim) {
                _ if !closure.puts_off(diamond, *claim) => None,
                Claim::Any => exits.min_by_key(|it| closure.cost(*it)).or_else(|| parts.clone().find(is_on_the_way)),
                _ => parts.clone().find(is_on_the_way),
            }
        };
        let way: Vec<_> = std::iter::successors(Some(closure.modality(diamond).1), onward).collect();
        // The end comes first, so that each disjunction finds its part needed already.
        way.iter().rev().for_each(|claim| world.need(closure, [*claim]));
        let end = way[way.len() - 1];
        (closure.puts_off(diamond, end) && matches!(closure.claim(end), Claim::Diamond(..))).then_some(end)
    }

    /// Learns that no world makes this request.
    pub fn rule_out(&mut self, request: &Request) {
        self.sat.add(request.conditions.iter().map(|(here, _)| !*here).chain([!request.diamond]));
    }

    /// Learns that the eventuality of this request takes more than so many steps.
    pub fn rule_out_within(&mut self, request: &Request, steps: usize) {
        let unless = [!self.horizon(steps), !self.pursued[&request.diamond]];
        self.sat.add(request.conditions.iter().map(|(here, _)| !*here).chain(unless));
    }

    fn horizon(&mut self, steps: usize) -> Literal {
        while self.horizons.len() <= steps {
            let further = self.sat.reluctant_variable();
            self.sat.add([!self.horizons[self.horizons.len() - 1], further]);
            self.horizons.push(further);
        }
        self.horizons[steps]
    }
}
