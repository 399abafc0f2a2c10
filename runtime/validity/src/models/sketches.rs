//! Makes a model from the sketch that a tableau leaves.

use disjoint::DisjointSet;
use ludex_diagnostic::Diagnostic;
use ludex_game::Result;
use ludex_logic::classes_of;
use rustc_hash::FxHashMap;

use super::KripkeModel;
use super::evaluation::select;
use crate::closure::{Closure, Step};
use crate::tableau::Sketch;

const MAX_WORLDS: usize = 1 << 20;

/// The classes of the least equivalence relation that holds some of the links.
fn linked(sketch: &Sketch, counts: impl Fn(Step) -> bool) -> Vec<u32> {
    let mut classes = DisjointSet::with_len(sketch.atoms.len());
    sketch.links.iter().filter(|link| counts(link.1)).for_each(|(from, _, to)| _ = classes.join(*from, *to));
    classes_of((0..sketch.atoms.len()).map(|world| classes.root_of(world))).to_vec()
}

/// The sketch's own worlds. They are a model of its formula unless that has distributed knowledge: each agent of a
/// group may then confuse two worlds that the group is meant to tell apart.
pub fn plain_model(closure: &Closure, sketch: &Sketch) -> KripkeModel {
    let mut model = KripkeModel::blank(closure, sketch.atoms.len());
    for (world, atoms) in sketch.atoms.iter().enumerate() {
        atoms.iter().for_each(|atom| model.atoms[*atom].insert(world));
    }
    for (agent, classes) in model.classes.iter_mut().enumerate() {
        *classes = linked(sketch, |step| matches!(step, Step::Alike(group) if closure.groups[group].contains(&agent)));
    }
    for &(from, step, to) in &sketch.links {
        match step {
            Step::Forward(action) => model.actions[action].push((from, to)),
            Step::Backward(action) => model.actions[action].push((to, from)),
            Step::Alike(_) => {}
        }
    }
    model
}

/// Mends the plain model by sharing secrets. What a group is meant to know besides what its agents do is a number. Each
/// world is copied once for each way to write that number as a sum of shares, and each agent sees one share. The whole
/// group can then add them up, and nobody else learns anything.
pub fn with_shares(closure: &Closure, sketch: &Sketch, plain: &KripkeModel) -> Result<KripkeModel> {
    let worlds = plain.worlds;
    let secrets: Vec<_> = (0..closure.groups.len()).map(|group| secret(closure, sketch, plain, group)).collect();
    let moduli: Vec<_> = secrets.iter().map(|secret| secret.iter().max().map_or(1, |most| most + 1)).collect();
    let free_shares =
        closure.groups.iter().zip(&moduli).flat_map(|(group, modulus)| group.iter().skip(1).map(move |_| *modulus));
    let size = free_shares.fold(worlds, usize::saturating_mul);
    if size > MAX_WORLDS {
        let message =
            format!("there is a model, but the one that was found has more than the limit of {MAX_WORLDS} worlds");
        return Err(Diagnostic::limit(message).into());
    }
    // World `w` of the new model is copy number `w / worlds` of the old world `w % worlds`. The digits of that number are
    // the shares of all but the first agent of each group.
    let mut views: Vec<Vec<_>> =
        plain.classes.iter().map(|it| (0..size).map(|w| (it[w % worlds], 0)).collect()).collect();
    for world in 0..size {
        let mut digits = world / worlds;
        for ((group, secret), &modulus) in closure.groups.iter().zip(&secrets).zip(&moduli) {
            let mut rest = secret[world % worlds];
            for (place, agent) in group.iter().enumerate().rev() {
                let share = if place == 0 { rest } else { digits % modulus };
                if place > 0 {
                    (digits, rest) = (digits / modulus, (rest + modulus - share) % modulus);
                }
                views[*agent][world].1 = views[*agent][world].1 * modulus + share;
            }
        }
    }
    let copied = |pairs: &Vec<(usize, usize)>| {
        (0..size).step_by(worlds).flat_map(|first| pairs.iter().map(move |it| (first + it.0, first + it.1))).collect()
    };
    Ok(KripkeModel {
        worlds: size,
        atoms: plain.atoms.iter().map(|atom| select(size, |world| atom[world % worlds])).collect(),
        classes: views.iter().map(|views| classes_of(views).to_vec()).collect(),
        actions: plain.actions.iter().map(copied).collect(),
    })
}

/// For each world, the number of its class for the group, among those that all of the group's agents confuse with it.
fn secret(closure: &Closure, sketch: &Sketch, plain: &KripkeModel, group: usize) -> Vec<usize> {
    let meant = linked(sketch, |step| closure.stays_in_class(group, step));
    let mut counts = vec![0; plain.worlds];
    let mut numbers = FxHashMap::default();
    let number = |(meant, pooled): (&u32, u32)| {
        *numbers.entry(*meant).or_insert_with(|| {
            counts[pooled as usize] += 1;
            counts[pooled as usize] - 1
        })
    };
    meant.iter().zip(plain.pooled_classes(&closure.groups[group])).map(number).collect()
}
