//! Finds the positions that play can reach, a layer at a time.
//!
//! The union of all layers is often a far larger diagram than any one of them, so it is not built until a layer may
//! overlap an earlier one. None can while each layer's states have more bits set than all before, as on a board that
//! fills up, or fewer, as on one that empties.

use std::sync::Arc;

use dashu_int::UBig;
use ludex_game::Result;

use crate::{Diagram, Translation, declined};

/// The positions whose shortest play from the root has one length.
#[derive(Clone)]
pub struct Layer {
    pub all: Diagram,
    /// Those where the game has not ended.
    pub live: Diagram,
}

/// A breadth-first search, which can go on after a budget or a limit has stopped it.
pub struct Exploration {
    translation: Arc<dyn Translation>,
    root: Vec<u64>,
    /// The finished layers, unless they are only being counted.
    layers: Option<Vec<Layer>>,
    /// The next layer.
    frontier: Diagram,
    /// The least and the most bits that a state has set, in any layer so far.
    bits: (u64, u64),
    /// All layers so far, once those bits have failed to tell them apart.
    union: Option<Diagram>,
    /// The conditions for the end, which are merged as the layers grow, with the steps that a merger was last given.
    ends: (Vec<Diagram>, u64),
    positions: UBig,
    is_forward: bool,
}

impl Exploration {
    pub fn new(translation: Arc<dyn Translation>, root: &[u64], keeps_layers: bool) -> Result<Exploration> {
        let assignment = translation.encoding().assignment(root);
        let bits = weights(&*translation).iter().zip(&assignment).filter(|(_, set)| **set).map(|it| it.0).sum();
        Ok(Exploration {
            frontier: translation.space().only(&assignment)?,
            ends: (translation.dynamics().ends.clone(), 0),
            translation,
            root: root.to_vec(),
            layers: keeps_layers.then(Vec::new),
            bits: (bits, bits),
            union: None,
            positions: UBig::ONE,
            is_forward: true,
        })
    }

    pub fn root(&self) -> &[u64] {
        &self.root
    }

    pub fn positions(&self) -> &UBig {
        &self.positions
    }

    pub fn layers(&self) -> Option<&[Layer]> {
        self.layers.as_deref()
    }

    /// Whether every step leads from one layer to the next.
    pub fn is_forward(&self) -> bool {
        self.is_forward
    }

    /// All the layers as one. They must have been kept.
    pub fn whole(&self) -> Result<Layer> {
        let all = self.union.clone().map_or_else(|| self.union_of_layers(), Ok)?;
        Ok(Layer { live: self.translation.dynamics().live(&all)?, all })
    }

    fn union_of_layers(&self) -> Result<Diagram> {
        self.layers.iter().flatten().try_fold(Diagram::EMPTY, |union, layer| union.or(&layer.all))
    }

    /// Explores to the end. If a rule may fail on the way, it declines, and the error has the state.
    pub fn finish(&mut self) -> Result<()> {
        let translation = self.translation.clone();
        let meter = translation.space().meter();
        let task = meter.limits().begin("exploring with diagrams", "positions", None);
        let mut reported = 0;
        loop {
            meter.credit(self.positions.to_f64().value());
            let found = u64::try_from(&self.positions).unwrap_or(u64::MAX);
            task.advance(found.saturating_sub(std::mem::replace(&mut reported, found)));
            if self.frontier.is_empty() {
                meter.credit_exploration();
                return Ok(());
            }
            self.advance()?;
        }
    }

    /// Nothing is changed until the whole layer is done.
    fn advance(&mut self) -> Result<()> {
        let (translation, dynamics) = (&self.translation, self.translation.dynamics());
        let live = self.ends.0.iter().try_fold(self.frontier.clone(), |rest, end| rest.without(end))?;
        let faulty = self.frontier.and(&dynamics.end_faults)?.or(&live.and(&dynamics.move_faults)?)?;
        if let Some(culprit) = translation.first(&faulty)? {
            let state = translation.encoding().state(&culprit);
            return Err(declined("a rule that fails where its result is not needed").in_state(&state, None));
        }
        let image = dynamics.transitions.image(&live)?;
        let (mut bits, mut union, mut table) = (self.bits, self.union.clone(), None);
        if union.is_none() {
            match table.insert(image.table()?).weight_range(&weights(&**translation)) {
                None => {}
                Some((least, most)) if least > bits.1 || most < bits.0 => bits = (least.min(bits.0), most.max(bits.1)),
                Some(_) if self.layers.is_some() => union = Some(self.union_of_layers()?.or(&self.frontier)?),
                Some(_) => return Exploration::new(translation.clone(), &self.root, true).map(|anew| *self = anew),
            }
        }
        let fresh = image.without(union.as_ref().unwrap_or(&Diagram::EMPTY))?;
        let table = table.filter(|_| fresh == image).map_or_else(|| fresh.table(), Ok)?;
        let union = union.map(|union| union.or(&fresh)).transpose()?;
        // Each condition costs a pass over every layer.
        let steps = 2 * table.nodes() as u64;
        if steps > 4 * self.ends.1 {
            self.ends = (translation.space().meter().merged(self.ends.0.iter().cloned(), steps)?, steps);
        }

        self.positions += table.count(translation.space().variables());
        self.is_forward &= fresh == image;
        (self.bits, self.union) = (bits, union);
        let all = std::mem::replace(&mut self.frontier, fresh);
        if let Some(layers) = &mut self.layers {
            layers.push(Layer { all, live });
        }
        Ok(())
    }
}

/// Each variable counts once, except those that say whose turn it is, which go back and forth.
fn weights(translation: &dyn Translation) -> Vec<u64> {
    let mut weights = vec![1; translation.space().variables()];
    translation.encoding().turn.iter().for_each(|variable| weights[*variable as usize] = 0);
    weights
}
