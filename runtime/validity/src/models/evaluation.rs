//! Evaluates a closure in a model, quickly enough to try thousands of small changes to that.

use fixedbitset::FixedBitSet;
use ludex_game::{Limits, Result};

use super::KripkeModel;
use crate::closure::{Claim, Closure, Literal, Step, literal, node_of};

pub fn select(worlds: usize, test: impl Fn(usize) -> bool) -> FixedBitSet {
    let mut selected = FixedBitSet::with_capacity(worlds);
    selected.extend((0..worlds).filter(|world| test(*world)));
    selected
}

struct Evaluation<'a> {
    closure: &'a Closure,
    model: &'a KripkeModel,
    /// For each group.
    classes: Vec<Vec<u32>>,
    /// Where each node is true.
    extensions: Vec<FixedBitSet>,
}

/// Whether the root holds at world 0. It adds to `work` in proportion to the time that it takes.
pub fn satisfies(
    closure: &Closure,
    root: Literal,
    model: &KripkeModel,
    limits: &Limits,
    work: &mut usize,
) -> Result<bool> {
    limits.allow(closure.len() * (model.worlds / 8 + 64))?;
    let classes = closure.groups.iter().map(|group| model.pooled_classes(group)).collect();
    let extensions = vec![FixedBitSet::with_capacity(model.worlds); closure.len()];
    let mut evaluation = Evaluation { closure, model, classes, extensions };
    for node in (0..closure.len()).map(literal) {
        // A cycle waits for its last node, since only then are its tests known.
        let members = match closure.cycle_of(node).or(closure.cycle_of(!node)).map(|cycle| &closure.cycles[cycle]) {
            Some(members) if members[members.len() - 1].var() == node.var() => members,
            Some(_) => continue,
            None => {
                *work += model.worlds + 16;
                evaluation.update(node);
                continue;
            }
        };
        members.iter().for_each(|it| evaluation.extensions[node_of(*it)].set_range(.., !it.sign()));
        loop {
            limits.check()?;
            *work += members.len() * (model.worlds + 16);
            if members.iter().filter(|member| evaluation.update(literal(node_of(**member)))).count() == 0 {
                break;
            }
        }
    }
    Ok(evaluation.holds(root, 0))
}

impl Evaluation<'_> {
    fn holds(&self, literal: Literal, world: usize) -> bool {
        self.extensions[node_of(literal)][world] == literal.sign()
    }

    /// Works out a node from its parts, and says whether that changed it.
    fn update(&mut self, node: Literal) -> bool {
        let worlds = self.model.worlds;
        let mut found = FixedBitSet::with_capacity(worlds);
        match self.closure.claim(node) {
            Claim::Atom(atom) => found.clone_from(&self.model.atoms[atom]),
            Claim::Diamond(Step::Alike(group), body) => {
                let class = |world: usize| self.classes[group][world] as usize;
                found.extend((0..worlds).filter(|world| self.holds(body, *world)).map(class));
                found = select(worlds, |world| found[class(world)]);
            }
            Claim::Diamond(Step::Forward(action), body) => {
                found.extend(self.model.actions[action].iter().filter(|it| self.holds(body, it.1)).map(|it| it.0));
            }
            Claim::Diamond(Step::Backward(action), body) => {
                found.extend(self.model.actions[action].iter().filter(|it| self.holds(body, it.0)).map(|it| it.1));
            }
            _ => {
                found.insert_range(..);
                for part in self.closure.parts(node) {
                    let extension = &self.extensions[node_of(part)];
                    if part.sign() { found.intersect_with(extension) } else { found.difference_with(extension) }
                }
            }
        }
        std::mem::replace(&mut self.extensions[node_of(node)], found) != self.extensions[node_of(node)]
    }
}
