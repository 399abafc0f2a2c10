//! Takes from a model whatever its formula can do without: worlds first, and then links and true atoms.

use std::collections::VecDeque;

use ludex_game::{Limits, Result};

use super::{KripkeModel, evaluation};
use crate::closure::{Closure, Literal};

/// How much evaluation each kind of change may use.
const BUDGET: usize = 1 << 24;

struct Pruner<'a> {
    closure: &'a Closure,
    root: Literal,
    limits: &'a Limits,
    model: KripkeModel,
    work: usize,
}

/// The worlds come in the order of their distance from the actual one.
pub fn pruned(closure: &Closure, root: Literal, model: KripkeModel, limits: &Limits) -> Result<KripkeModel> {
    let mut pruner = Pruner { closure, root, limits, model: nearest_first(&model), work: 0 };
    pruner.remove_worlds()?;
    pruner.work = 0;
    pruner.remove_details()?;
    Ok(nearest_first(&pruner.model))
}

fn without(model: &KripkeModel, world: usize) -> KripkeModel {
    model.restricted(&Vec::from_iter((0..model.worlds).filter(|kept| *kept != world)))
}

/// The model in which the heir takes over a world's links.
fn merged(model: &KripkeModel, world: usize, heir: usize) -> KripkeModel {
    let mut model = model.clone();
    let ends = model.actions.iter_mut().flatten().flat_map(|(from, to)| [from, to]);
    ends.filter(|end| **end == world).for_each(|end| *end = heir);
    for classes in &mut model.classes {
        let (old, new) = (classes[world], classes[heir]);
        classes.iter_mut().filter(|class| **class == old).for_each(|class| *class = new);
    }
    without(&model, world)
}

fn nearest_first(model: &KripkeModel) -> KripkeModel {
    // After the worlds comes a vertex for each class of each agent.
    let mut neighbours = vec![Vec::new(); model.worlds];
    let mut links: Vec<_> = model.actions.iter().flatten().copied().collect();
    for classes in &model.classes {
        links.extend(classes.iter().enumerate().map(|(world, class)| (world, neighbours.len() + *class as usize)));
        neighbours.resize(neighbours.len() + classes.iter().max().map_or(0, |most| *most as usize + 1), Vec::new());
    }
    links.iter().for_each(|(from, to)| neighbours[*from].push(*to));
    links.iter().for_each(|(from, to)| neighbours[*to].push(*from));
    let (mut order, mut is_seen) = (Vec::new(), vec![false; neighbours.len()]);
    for start in 0..model.worlds {
        let mut queue = VecDeque::from([start]);
        while let Some(vertex) = queue.pop_front() {
            if !std::mem::replace(&mut is_seen[vertex], true) {
                order.extend((vertex < model.worlds).then_some(vertex));
                queue.extend(&neighbours[vertex]);
            }
        }
    }
    model.restricted(&order)
}

impl Pruner<'_> {
    /// Keeps a change if the formula survives it. None is tried once the budget is spent.
    fn attempt(&mut self, change: impl FnOnce(&KripkeModel) -> KripkeModel) -> Result<bool> {
        if self.work > BUDGET {
            return Ok(false);
        }
        self.limits.check()?;
        let changed = change(&self.model);
        self.work += changed.worlds * (changed.atoms.len() + 8 * changed.classes.len());
        let survives = evaluation::satisfies(self.closure, self.root, &changed, self.limits, &mut self.work)?;
        if survives {
            self.model = changed;
        }
        Ok(survives)
    }

    fn edit(&mut self, edit: impl FnOnce(&mut KripkeModel)) -> Result<bool> {
        self.attempt(|model| {
            let mut edited = model.clone();
            edit(&mut edited);
            edited
        })
    }

    fn remove_worlds(&mut self) -> Result<()> {
        for world in (1..self.model.worlds).rev() {
            self.attempt(|model| without(model, world))?;
        }
        for world in (1..self.model.worlds).rev() {
            for heir in 0..world {
                if self.work > BUDGET || self.attempt(|model| merged(model, world, heir))? {
                    break;
                }
            }
        }
        Ok(())
    }

    fn remove_details(&mut self) -> Result<()> {
        for action in 0..self.model.actions.len() {
            for pair in (0..self.model.actions[action].len()).rev() {
                self.edit(|model| _ = model.actions[action].remove(pair))?;
            }
        }
        for agent in 0..self.model.classes.len() {
            let mut sizes = vec![0; self.model.worlds];
            self.model.classes[agent].iter().for_each(|class| sizes[*class as usize] += 1);
            for world in (0..self.model.worlds).rev() {
                let (class, alone) = (self.model.classes[agent][world] as usize, (self.model.worlds + world) as u32);
                if sizes[class] > 1 && self.edit(|model| model.classes[agent][world] = alone)? {
                    sizes[class] -= 1;
                }
            }
        }
        for atom in 0..self.model.atoms.len() {
            for world in self.model.atoms[atom].clone().ones() {
                self.edit(|model| model.atoms[atom].remove(world))?;
            }
        }
        Ok(())
    }
}
