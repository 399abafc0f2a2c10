//! Short proofs about planes, from the operations that compute them.

use super::board::Lanes;
use super::graph::{Literal, PlaneGraph, PlaneOperation, Scalar};
use super::planes::Plane;
use super::rays::Factors;

/// How many nodes the proof of one implication may visit.
const PROOF_STEPS: usize = 200;
/// How deep a proof by cases looks into a plane.
const CASE_DEPTH: usize = 6;
impl PlaneGraph {
    /// The plane as a conjunction of shifted literals, if it is one in all the lanes that may be true.
    pub(super) fn factors(&self, plane: &Plane) -> Option<Factors> {
        let mut factors = Factors::new();
        let mut pending = vec![(plane.literal, plane.shift)];
        for _ in 0..PROOF_STEPS {
            let Some((literal, shift)) = pending.pop() else {
                factors.sort_unstable();
                factors.dedup();
                return (plane.ones.is_empty() && !plane.is_constant() && !factors.is_empty()).then_some(factors);
            };
            let always = |lanes: &Lanes| {
                plane.varying.iter().all(|lane| lanes.contains(lane.wrapping_add_signed(shift)) != literal.is_negated)
            };
            match self.operation(literal.node) {
                PlaneOperation::Shift(node, distance) => {
                    pending.push((Literal { node: *node, ..literal }, shift + distance))
                }
                PlaneOperation::Constant(lanes) if always(lanes) => {}
                // A test of one cell stays whole, as it is computed once for all its shifts.
                PlaneOperation::And(a, b) if !literal.is_negated && self.kind(literal.node).has_shift => {
                    pending.extend([(*a, shift), (*b, shift)]);
                }
                _ => factors.push((literal, shift)),
            }
        }
        None
    }

    /// Whether a short search proves that `a` and `b` are never both true in one of these lanes.
    pub(super) fn excludes(&self, a: Plane, b: Plane, lanes: Lanes) -> bool {
        let shared = a.possible() & b.possible() & lanes;
        let mut steps = PROOF_STEPS;
        (shared - (a.varying & b.varying)).is_empty()
            && (shared.is_empty() || self.implies((a.literal, a.shift), (!b.literal, b.shift), &mut steps))
    }

    /// Whether the constant lanes of some planes show that they are never all true in one of these lanes, once the last
    /// plane's first test of a scalar is taken each way. That test is typically of who the mover is.
    pub(super) fn exclude_by_cases(&self, planes: &[Plane], lanes: Lanes) -> bool {
        let mut pending = Vec::from_iter(planes.last().map(|plane| plane.literal.node));
        let tests =
            std::iter::from_fn(|| pending.pop().inspect(|node| pending.extend(self.operation(*node).operands())));
        let Some(node) =
            tests.take(PROOF_STEPS).find(|node| matches!(self.operation(*node), PlaneOperation::Within(..)))
        else {
            return false;
        };
        [false, true].into_iter().all(|is_negated| {
            let possible = |plane: &Plane| match plane.shift {
                0 => {
                    plane.ones
                        | (plane.varying & self.bounds(plane.literal, Literal { node, is_negated }, CASE_DEPTH)[1])
                }
                _ => plane.possible(),
            };
            planes.iter().fold(lanes, |lanes, plane| lanes & possible(plane)).is_empty()
        })
    }

    /// The lanes in which a literal must be true, and those in which it may be, if a uniform literal is true.
    fn bounds(&self, literal: Literal, given: Literal, depth: usize) -> [Lanes; 2] {
        let [must, may] = match self.operation(literal.node) {
            _ if literal.node == given.node => [self.truth(!given.is_negated).ones; 2],
            PlaneOperation::Constant(lanes) => [*lanes; 2],
            PlaneOperation::And(a, b) if depth > 0 => {
                let [a, b] = [a, b].map(|operand| self.bounds(*operand, given, depth - 1));
                [a[0] & b[0], a[1] & b[1]]
            }
            _ => [Lanes::NONE, self.all],
        };
        if literal.is_negated { [self.all - may, self.all - must] } else { [must, may] }
    }

    fn implies(&self, a: (Literal, isize), b: (Literal, isize), steps: &mut usize) -> bool {
        use PlaneOperation as P;
        let ((premise, here), (conclusion, there)) = (a, b);
        if premise == conclusion && (here == there || self.is_uniform_node(premise.node)) {
            return true;
        }
        let Some(left) = steps.checked_sub(1) else { return false };
        *steps = left;
        match (self.operation(premise.node), self.operation(conclusion.node)) {
            (P::Shift(node, distance), _) => {
                self.implies((Literal { node: *node, ..premise }, here + distance), b, steps)
            }
            (P::And(x, y), _) if premise.is_negated => {
                [x, y].iter().all(|part| self.implies((!**part, here), b, steps))
            }
            (P::And(x, y), _) => [x, y].iter().any(|part| self.implies((**part, here), b, steps)),
            (P::Within(Scalar::Count(counted), 1.., _), P::Any(plane)) => {
                !premise.is_negated && !conclusion.is_negated && counted[..] == [*plane]
            }
            _ => false,
        }
    }
}
