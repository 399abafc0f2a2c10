//! Finite models: how one is made from a tableau, made small, and written as source.

mod bounded;
mod evaluation;
mod pruning;
mod sketches;
mod source;

use fixedbitset::FixedBitSet;
use ludex_game::{Limits, Player, Result};
use ludex_logic::classes_of;

use crate::closure::{Closure, Literal};
use crate::tableau::Sketch;

/// Its worlds are numbered, and world 0 is the actual one. Each list follows the alphabet.
#[derive(Clone, Debug)]
pub struct KripkeModel {
    pub worlds: usize,
    /// Where each atom is true.
    pub atoms: Vec<FixedBitSet>,
    /// For each agent, the class of each world.
    pub classes: Vec<Vec<u32>>,
    /// For each action, the pairs that it relates.
    pub actions: Vec<Vec<(usize, usize)>>,
}

impl KripkeModel {
    /// No atom is true, every agent tells all worlds apart, and no action leads anywhere.
    fn blank(closure: &Closure, worlds: usize) -> KripkeModel {
        KripkeModel {
            worlds,
            atoms: vec![FixedBitSet::with_capacity(worlds); closure.alphabet.atoms.len()],
            classes: vec![(0..worlds as u32).collect(); closure.alphabet.agents.len()],
            actions: vec![Vec::new(); closure.alphabet.actions.len()],
        }
    }

    /// The class of each world, for what some agents know together.
    fn pooled_classes(&self, group: &[Player]) -> Vec<u32> {
        let refine = |so_far: Vec<u32>, agent: &Player| classes_of(so_far.iter().zip(&self.classes[*agent])).to_vec();
        group.iter().fold(vec![0; self.worlds], refine)
    }

    /// The model of just these worlds, numbered in this order.
    fn restricted(&self, kept: &[usize]) -> KripkeModel {
        let mut places = vec![None; self.worlds];
        kept.iter().enumerate().for_each(|(place, world)| places[*world] = Some(place));
        let holds = |atom: &FixedBitSet| evaluation::select(kept.len(), |place| atom[kept[place]]);
        let pairs = |action: &Vec<(usize, usize)>| {
            let mut pairs: Vec<_> = action.iter().filter_map(|(from, to)| places[*from].zip(places[*to])).collect();
            pairs.sort_unstable();
            pairs.dedup();
            pairs
        };
        KripkeModel {
            worlds: kept.len(),
            atoms: self.atoms.iter().map(holds).collect(),
            classes: self.classes.iter().map(|it| classes_of(kept.iter().map(|world| it[*world])).to_vec()).collect(),
            actions: self.actions.iter().map(pairs).collect(),
        }
    }
}

/// A model of the root, which the sketch shows to exist. The work of making it small is bounded, and not by the clock,
/// so the result is always the same.
pub fn small_model(closure: &Closure, root: Literal, sketch: &Sketch, limits: &Limits) -> Result<KripkeModel> {
    let plain = sketches::plain_model(closure, sketch);
    let is_model = evaluation::satisfies(closure, root, &plain, limits, &mut 0)?;
    let pruned = is_model.then(|| pruning::pruned(closure, root, plain.clone(), limits)).transpose()?;
    let fewer_than = pruned.as_ref().map_or(usize::MAX, |model| model.worlds);
    match (bounded::smallest_model(closure, root, fewer_than, limits)?, pruned) {
        (Some(smaller), _) => pruning::pruned(closure, root, smaller, limits),
        (None, Some(pruned)) => Ok(pruned),
        (None, None) => pruning::pruned(closure, root, sketches::with_shares(closure, sketch, &plain)?, limits),
    }
}
