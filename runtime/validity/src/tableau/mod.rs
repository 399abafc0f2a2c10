//! The decision procedure: it builds a graph of worlds on demand, and learns from each world that proves impossible.
//!
//! Every needed diamond gets a *witness*, a world that needs its body and agrees with the boxes on both sides. Where
//! there is none, the prover learns a valid clause that the diamond's world violates, so that world is never proposed
//! again. There are finitely many worlds, so in the end either all diamonds have witnesses, or the clauses refute the
//! formula. `eventualities` sees to it that no star is put off for ever.

mod eventualities;
mod prover;
mod world;

use eventualities::Distances;
use fixedbitset::FixedBitSet;
use ludex_game::{Limits, Result};
use prover::{Prover, Request};
use rustc_hash::{FxHashMap, FxHashSet};
use world::World;

use crate::closure::{Claim, Closure, Literal, Step, node_of};

/// The worlds that a finished tableau reaches from its first, which is world 0.
pub struct Sketch {
    /// For each world, the atoms that it needs to be true.
    pub atoms: Vec<Vec<usize>>,
    pub links: Vec<(usize, Step, usize)>,
}

#[derive(Clone, Copy)]
struct Witness {
    world: usize,
    /// The diamond there to which an eventuality is put off. Following these never leads round in a circle.
    onward: Option<Literal>,
    /// How many needs the two worlds had when they were last found to agree.
    agreed_at: Option<(usize, usize)>,
}

impl Witness {
    fn new(world: usize, onward: Option<Literal>) -> Witness {
        Witness { world, onward, agreed_at: None }
    }
}

struct Vertex {
    world: World,
    witnesses: FxHashMap<Literal, Witness>,
    is_refuted: bool,
}

struct Tableau<'a> {
    closure: &'a Closure,
    limits: &'a Limits,
    prover: Prover<'a>,
    vertices: Vec<Vertex>,
    by_truths: FxHashMap<FixedBitSet, usize>,
    /// For each node, the worlds that need it or its negation.
    needed_by: Vec<Vec<u32>>,
    /// The boxes that have asked an earlier world for something that is false there. Only these are guarded against.
    looking_back: Vec<Literal>,
    /// For each cycle of the closure.
    distances: Vec<Distances>,
    has_changed: bool,
}

/// The sketch of a model of the root, if it has one.
pub fn search(closure: &Closure, root: Literal, limits: &Limits) -> Result<Option<Sketch>> {
    let mut tableau = Tableau {
        closure,
        limits,
        prover: Prover::new(closure, limits)?,
        vertices: Vec::new(),
        by_truths: FxHashMap::default(),
        needed_by: vec![Vec::new(); closure.len()],
        looking_back: Vec::new(),
        distances: closure.cycles.iter().map(|_| Distances::default()).collect(),
        has_changed: false,
    };
    while tableau.prover.allows(root)? {
        let mut world = tableau.proposed_world();
        world.need(closure, [root]);
        let first = tableau.add(world);
        while !tableau.vertices[first].is_refuted {
            tableau.has_changed = false;
            let reached = tableau.settle_all_from(first)?;
            if !tableau.has_changed {
                return Ok(Some(tableau.sketch(&reached)));
            }
        }
    }
    Ok(None)
}

impl Tableau<'_> {
    /// Settles the worlds that the first leads to, depth first, and lists them.
    fn settle_all_from(&mut self, first: usize) -> Result<Vec<usize>> {
        let (mut reached, mut path) = (vec![first], vec![first]);
        let mut seen = FxHashSet::from_iter([first]);
        while let Some(&last) = path.last() {
            self.settle(last)?;
            let Vertex { world, witnesses, is_refuted } = &self.vertices[last];
            let diamonds = if *is_refuted { &[] } else { &world.diamonds[..] };
            match diamonds.iter().filter_map(|it| Some(witnesses.get(it)?.world)).find(|next| seen.insert(*next)) {
                Some(next) => {
                    path.push(next);
                    reached.push(next);
                }
                None => _ = path.pop(),
            }
        }
        Ok(reached)
    }

    /// Gives each diamond of a world a witness, or refutes the world.
    fn settle(&mut self, source: usize) -> Result<()> {
        let mut settled = 0;
        while let Some(&diamond) = self.vertices[source].world.diamonds.get(settled) {
            self.limits.check()?;
            let boxes = self.vertices[source].world.boxes.len();
            if self.confirm_witness(source, diamond) {
                settled = if self.vertices[source].world.boxes.len() == boxes { settled + 1 } else { 0 };
                continue;
            }
            self.has_changed = true;
            self.vertices[source].witnesses.remove(&diamond);
            if !self.find_witness(source, diamond)? {
                self.vertices[source].is_refuted = true;
                break;
            }
        }
        Ok(())
    }

    /// Whether the diamond's witness will still do. Its world comes to need whatever the witness asks of it.
    fn confirm_witness(&mut self, source: usize, diamond: Literal) -> bool {
        let Some(&witness) = self.vertices[source].witnesses.get(&diamond) else { return false };
        let (here, there) = (&self.vertices[source].world, &self.vertices[witness.world].world);
        let agreed_at = Some((here.needs.len(), there.needs.len()));
        let (step, _) = self.closure.modality(diamond);
        if self.vertices[witness.world].is_refuted {
            return false;
        } else if witness.agreed_at == agreed_at {
            return true;
        }
        let is_denied =
            |boxed: &&Literal| self.closure.demand(**boxed, step.converse()).is_some_and(|it| !here.is_true(it));
        let denied: Vec<_> = there.boxes.iter().filter(is_denied).copied().collect();
        if !denied.is_empty() || !here.is_obeyed_by(self.closure, step, there) {
            self.looking_back.extend(denied);
            self.looking_back.sort_unstable();
            self.looking_back.dedup();
            return false;
        }
        let demands = there.demands(self.closure, step.converse()).collect();
        self.extend_needs(source, demands);
        self.vertices[source].witnesses.insert(diamond, Witness { agreed_at, ..witness });
        true
    }

    /// If there is none, the prover has learnt why.
    fn find_witness(&mut self, source: usize, diamond: Literal) -> Result<bool> {
        let world = &self.vertices[source].world;
        let witness = match (self.known_witness(world, diamond), self.closure.cycle_of(diamond)) {
            (Some(known), _) => known,
            (None, Some(cycle)) => return self.pursue(source, diamond, cycle),
            (None, None) => {
                let request = self.request(world, diamond);
                if let Some(objection) = self.prover.objection(&request, None)? {
                    self.prover.rule_out(&objection);
                    return Ok(false);
                }
                let (next, _) = self.successor(&self.vertices[source].world, diamond);
                Witness::new(self.add(next), None)
            }
        };
        self.vertices[source].witnesses.insert(diamond, witness);
        Ok(true)
    }

    /// A world of the graph that will do just as it is.
    fn known_witness(&self, here: &World, diamond: Literal) -> Option<Witness> {
        let (step, body) = self.closure.modality(diamond);
        let wanted: Vec<_> = here.demands(self.closure, step).chain([body]).collect();
        let candidates = wanted.iter().map(|it| &self.needed_by[node_of(*it)]).min_by_key(|all| all.len())?;
        candidates.iter().find_map(|candidate| {
            let (candidate, Vertex { world, is_refuted, .. }) =
                (*candidate as usize, &self.vertices[*candidate as usize]);
            let agrees = !is_refuted
                && wanted.iter().all(|it| world.is_needed(*it))
                && world.is_obeyed_by(self.closure, step.converse(), here);
            if agrees { self.as_witness(candidate, diamond) } else { None }
        })
    }

    fn request(&self, world: &World, diamond: Literal) -> Request {
        let (step, _) = self.closure.modality(diamond);
        let demanded = world.boxes.iter().filter_map(|boxed| Some((*boxed, self.closure.demand(*boxed, step)?)));
        let denied = self.looking_back.iter().filter_map(|boxed| {
            let demand = self.closure.demand(*boxed, step.converse())?;
            world.is_true(!demand).then_some((!demand, !*boxed))
        });
        let mut conditions: Vec<_> = demanded.chain(denied).collect();
        conditions.sort_unstable();
        Request { diamond, conditions }
    }

    /// The prover's last solution as a world, which needs all that it does in the graph, if it is there already.
    fn proposed_world(&self) -> World {
        let truths = self.prover.truths();
        self.by_truths.get(&truths).map_or_else(|| World::new(truths), |known| self.vertices[*known].world.clone())
    }

    /// The world that the prover has just found for a diamond, and the diamond there to which it is put off.
    fn successor(&self, here: &World, diamond: Literal) -> (World, Option<Literal>) {
        let mut world = self.proposed_world();
        let onward = self.prover.meet(diamond, &mut world);
        world.need(self.closure, here.demands(self.closure, self.closure.modality(diamond).0));
        (world, onward)
    }

    fn add(&mut self, World { truths, needs, .. }: World) -> usize {
        let number = *self.by_truths.entry(truths).or_insert_with_key(|truths| {
            let world = World::new(truths.clone());
            self.vertices.push(Vertex { world, witnesses: FxHashMap::default(), is_refuted: false });
            self.vertices.len() - 1
        });
        self.extend_needs(number, needs);
        number
    }

    fn extend_needs(&mut self, number: usize, literals: Vec<Literal>) {
        let world = &mut self.vertices[number].world;
        let before = world.needs.len();
        world.need(self.closure, literals);
        world.needs[before..].iter().for_each(|need| self.needed_by[node_of(*need)].push(number as u32));
        self.has_changed |= world.needs.len() > before;
    }

    fn sketch(&self, reached: &[usize]) -> Sketch {
        let places: FxHashMap<_, _> = reached.iter().copied().zip(0..).collect();
        let mut sketch = Sketch { atoms: Vec::new(), links: Vec::new() };
        for (place, Vertex { world, witnesses, .. }) in reached.iter().map(|it| &self.vertices[*it]).enumerate() {
            let atom =
                |need: &Literal| if let Claim::Atom(atom) = self.closure.claim(*need) { Some(atom) } else { None };
            sketch.atoms.push(world.needs.iter().filter(|need| need.sign()).filter_map(atom).collect());
            let link = |it: &Literal| (place, self.closure.modality(*it).0, places[&witnesses[it].world]);
            sketch.links.extend(world.diamonds.iter().map(link));
        }
        sketch
    }
}
