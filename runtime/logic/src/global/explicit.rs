//! Sets of positions as bits, over the graph of the whole game.

use fixedbitset::FixedBitSet;
use ludex_game::Result;
use ludex_game::formula::Formula;

use super::sets::{Rule, Sets};
use super::{Arrows, FaultBounds, alternation, arrows_of, select, sweep, worklist};
use crate::ModelChecker;
use crate::system::{Accessibility, Modal};

pub struct ExplicitSets<'a> {
    pub checker: &'a ModelChecker,
    pub positions: usize,
}

impl Sets for ExplicitSets<'_> {
    type Set = FixedBitSet;
    type Arrows = Arrows;

    /// Most settle in a few rounds, which are cheap, but some need exponentially many.
    const MOST_ROUNDS: usize = 16;

    fn atom(&self, formula: &Formula) -> Result<FaultBounds<FixedBitSet>> {
        self.checker.atom_everywhere(formula)
    }

    fn arrows(&self, access: &Accessibility) -> Result<FaultBounds<Arrows>> {
        arrows_of(self.checker, access)
    }

    fn complement(&self, set: &FixedBitSet) -> FixedBitSet {
        let mut complement = set.clone();
        complement.toggle_range(..);
        complement
    }

    fn junction(&self, existential: bool, parts: &[&FixedBitSet]) -> Result<FixedBitSet> {
        let mut whole = FixedBitSet::with_capacity(self.positions);
        whole.set_range(.., !existential);
        for part in parts {
            if existential { whole.union_with(part) } else { whole.intersect_with(part) }
        }
        Ok(whole)
    }

    fn preimage(&self, modal: &Modal, arrows: &Arrows, after: &FixedBitSet) -> Result<FixedBitSet> {
        if let Some((classes, count)) = arrows.classes() {
            let mut decided = vec![false; count];
            let deciding =
                classes.iter().enumerate().map(|(position, class)| (*class, after[position] == modal.existential));
            deciding.for_each(|(class, decides)| decided[class as usize] |= decides);
            return Ok(select(self.positions, |position| decided[classes[position] as usize] == modal.existential));
        }
        let edges = arrows.edges(modal.backward, self.checker.limits())?;
        let mut hubs = FixedBitSet::with_capacity(edges.len() - self.positions);
        let judge = |node: usize, hubs: &FixedBitSet| {
            let existential = modal.existential != arrows.has_reversed_roles(node);
            let holds =
                |target: usize| target.checked_sub(self.positions).map_or_else(|| after[target], |hub| hubs[hub]);
            edges.of(node as u32).iter().any(|target| holds(*target as usize) == existential) == existential
        };
        for place in 0..hubs.len() {
            let hub = if modal.backward { place } else { hubs.len() - 1 - place };
            hubs.set(hub, judge(self.positions + hub, &hubs));
        }
        Ok(select(self.positions, |position| judge(position, &hubs)))
    }

    fn fixed_point(&self, least: bool, rules: &[Rule<'_, Self>]) -> Result<Vec<FixedBitSet>> {
        sweep::fixed_point(self, least, rules)?.map_or_else(|| worklist::fixed_point(self, least, rules), Ok)
    }

    fn alternating(&self, rules: &[Rule<'_, Self>], priorities: &[u64]) -> Result<Vec<FixedBitSet>> {
        alternation::solve(self, rules, priorities)
    }
}
