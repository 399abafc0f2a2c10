//! A candidate for a world: what is true there, and how much of that it must make good.

use fixedbitset::FixedBitSet;

use crate::closure::{Claim, Closure, Literal, Step, node_of};

#[derive(Clone)]
pub struct World {
    /// A solution of the SAT solver, by node. It never changes.
    pub truths: FixedBitSet,
    /// The nodes whose truth values are *needed*. The others are accidents of the solution, and bind no other world.
    needed: FixedBitSet,
    /// The needed literals, and those of them that are boxes and diamonds. They only grow.
    pub needs: Vec<Literal>,
    pub boxes: Vec<Literal>,
    pub diamonds: Vec<Literal>,
}

impl World {
    pub fn new(truths: FixedBitSet) -> World {
        let needed = FixedBitSet::with_capacity(truths.len());
        World { truths, needed, needs: Vec::new(), boxes: Vec::new(), diamonds: Vec::new() }
    }

    pub fn is_true(&self, literal: Literal) -> bool {
        self.truths[node_of(literal)] == literal.sign()
    }

    pub fn is_needed(&self, literal: Literal) -> bool {
        self.needed[node_of(literal)] && self.is_true(literal)
    }

    /// Needs some true literals, and enough of their parts to make them so.
    pub fn need(&mut self, closure: &Closure, literals: impl IntoIterator<Item = Literal>) {
        let mut pending = Vec::from_iter(literals);
        // Disjunctions wait, since what is needed anyway may settle them.
        let mut disjunctions = Vec::new();
        loop {
            while let Some(literal) = pending.pop() {
                debug_assert!(self.is_true(literal));
                if self.needed.put(node_of(literal)) {
                    continue;
                }
                self.needs.push(literal);
                match closure.claim(literal) {
                    Claim::Atom(_) => {}
                    Claim::All => pending.extend(closure.parts(literal)),
                    Claim::Any => disjunctions.push(literal),
                    Claim::Diamond(..) => self.diamonds.push(literal),
                    Claim::Box(step, body) => {
                        self.boxes.push(literal);
                        pending.extend(matches!(step, Step::Alike(_)).then_some(body));
                    }
                }
            }
            let Some(disjunction) = disjunctions.pop() else { return };
            let true_parts = closure.parts(disjunction).filter(|part| self.is_true(*part));
            pending.extend(true_parts.min_by_key(|part| (!self.is_needed(*part), closure.cost(*part))));
        }
    }

    /// What its boxes ask of a world that the step leads to.
    pub fn demands(&self, closure: &Closure, step: Step) -> impl Iterator<Item = Literal> {
        self.boxes.iter().filter_map(move |boxed| closure.demand(*boxed, step))
    }

    /// Whether the other world needs all that this one asks of it across the step.
    pub fn is_obeyed_by(&self, closure: &Closure, step: Step, other: &World) -> bool {
        self.demands(closure, step).all(|demand| other.is_needed(demand))
    }
}
