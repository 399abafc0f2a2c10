//! The graph of operations on whole planes, and the algebra that builds it.
//!
//! A [`Plane`] keeps its shift and its constant lanes beside its node, and they become operations only when they must.
//! So `at[c + d] == Piece(p, rook)` is computed once for all `d`, and the edges of the board cost one mask at the end.

use std::ops::Not;
use std::sync::Arc;

use super::board::Lanes;
use super::rays::Factors;
use crate::FxIndexSet;

/// How many nodes the proof of one implication may visit.
const PROOF_STEPS: usize = 200;
/// How deep a proof by cases looks into a plane.
const CASE_DEPTH: usize = 6;
/// About how many rounds a flood takes, for the estimate of its cost.
const FLOOD_ROUNDS: usize = 3;

/// A node of a [`PlaneGraph`], or its complement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Literal {
    pub node: usize,
    pub is_negated: bool,
}

impl Not for Literal {
    type Output = Literal;

    fn not(self) -> Literal {
        Literal { is_negated: !self.is_negated, ..self }
    }
}

/// A number that is the same in every lane, and is counted from 0.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    /// One that the code around the sweep supplies.
    Input(usize),
    /// So many bits of the state, from this address on.
    Field { address: usize, width: usize },
    /// The number of true lanes in all these planes.
    Count(Arc<[Literal]>),
    /// The first true lane of a plane, if it has one.
    Lowest(Literal),
    /// A field after so many writes, or with no writes a numbered value, which a proof knows nothing about. It is never
    /// computed.
    Unknown { address: usize, width: usize, writes: usize },
}

/// How a node is computed. Lanes that hold no cell, or are shifted in from outside, may hold anything.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum PlaneOperation {
    Constant(Lanes),
    /// Lane `l` is the bit of the state at this address plus `l`.
    State(usize),
    /// A set of cells that the code around the sweep supplies.
    Input(usize),
    /// Lane `l` is lane `l + distance` of the node.
    Shift(usize, isize),
    And(Literal, Literal),
    Xor(usize, usize),
    /// In every lane, whether some lane of the plane is true.
    Any(Literal),
    /// In every lane, whether the scalar lies from the first number to the second.
    Within(Scalar, usize, usize),
    /// The entry of a table at a scalar.
    Lookup(Scalar, Arc<[Lanes]>),
    /// The closure of some seeds under steps, each of which leads from the lanes of a plane to those a distance on.
    Flood(Literal, Arc<[(Literal, isize)]>),
    /// The plane at an address after so many writes, which a proof knows nothing about. It is never computed.
    Unknown(usize, usize),
}

impl PlaneOperation {
    pub fn operands(&self) -> Vec<usize> {
        use PlaneOperation as P;
        match self {
            P::Shift(a, _) => vec![*a],
            P::And(a, b) => vec![a.node, b.node],
            P::Xor(a, b) => vec![*a, *b],
            P::Any(a) | P::Within(Scalar::Lowest(a), ..) | P::Lookup(Scalar::Lowest(a), _) => vec![a.node],
            P::Within(Scalar::Count(all), ..) | P::Lookup(Scalar::Count(all), _) => {
                all.iter().map(|plane| plane.node).collect()
            }
            P::Flood(seeds, steps) => steps.iter().map(|(open, _)| open.node).chain([seeds.node]).collect(),
            _ => Vec::new(),
        }
    }
}

/// A truth value for each cell: in the `varying` lanes that of the shifted literal, in `ones` true, and otherwise false.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Plane {
    literal: Literal,
    shift: isize,
    varying: Lanes,
    ones: Lanes,
}

impl Plane {
    pub const FALSE: Plane = Plane::constant(Lanes::NONE);

    pub const fn constant(ones: Lanes) -> Plane {
        Plane { literal: Literal { node: 0, is_negated: false }, shift: 0, varying: Lanes::NONE, ones }
    }

    /// The lanes that may be true.
    pub fn possible(&self) -> Lanes {
        self.varying | self.ones
    }

    pub fn is_constant(&self) -> bool {
        self.varying.is_empty()
    }

    pub fn is_false(&self) -> bool {
        self.possible().is_empty()
    }

    /// The plane that is false outside these lanes.
    pub fn within(self, lanes: Lanes) -> Plane {
        Plane { varying: self.varying & lanes, ones: self.ones & lanes, ..self }.normalised()
    }

    fn normalised(self) -> Plane {
        if self.is_constant() { Plane::constant(self.ones) } else { self }
    }
}

#[derive(Clone, Copy)]
struct NodeKind {
    /// It is the same in every lane.
    is_uniform: bool,
    is_unknown: bool,
    /// It is a shift, or a conjunction that has one.
    has_shift: bool,
    /// The lanes in which its masks make it false, and those in which they make it true.
    fixed: [Lanes; 2],
}

/// Operations, each after its operands and none twice.
pub struct PlaneGraph {
    operations: FxIndexSet<PlaneOperation>,
    kinds: Vec<NodeKind>,
    /// The lanes that hold cells.
    pub(super) all: Lanes,
    pub(super) work: usize,
}

impl PlaneGraph {
    pub(super) fn new(all: Lanes) -> PlaneGraph {
        let mut graph = PlaneGraph { operations: FxIndexSet::default(), kinds: Vec::new(), all, work: 0 };
        graph.literal(PlaneOperation::Constant(Lanes::NONE));
        graph
    }

    pub fn operation(&self, node: usize) -> &PlaneOperation {
        &self.operations[node]
    }

    /// Whether all the words of a node are equal.
    pub fn is_uniform_node(&self, node: usize) -> bool {
        self.kinds[node].is_uniform
    }

    /// The nodes that these depend on, themselves included, in order.
    pub fn needed(&self, roots: impl IntoIterator<Item = Literal>) -> Vec<usize> {
        let mut is_needed = vec![false; self.kinds.len()];
        let mut pending: Vec<usize> = roots.into_iter().map(|root| root.node).collect();
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut is_needed[node], true) {
                pending.extend(self.operations[node].operands());
            }
        }
        (0..is_needed.len()).filter(|node| is_needed[*node]).collect()
    }

    /// About how many instructions compute these planes of so many words.
    pub(super) fn cost(&self, roots: impl IntoIterator<Item = Literal>, words: usize) -> usize {
        let shift = 3 * words - 2;
        let cost = |node: usize| match &self.operations[node] {
            PlaneOperation::Constant(_) => 0,
            PlaneOperation::Shift(..) => shift,
            PlaneOperation::Flood(_, steps) => FLOOD_ROUNDS * steps.len() * (shift + 2 * words),
            PlaneOperation::Within(..) | PlaneOperation::Any(_) | PlaneOperation::Lookup(..) => 2 + words,
            _ if self.is_uniform_node(node) => 1,
            _ => words,
        };
        self.needed(roots).into_iter().map(cost).sum()
    }

    fn literal(&mut self, operation: PlaneOperation) -> Literal {
        use PlaneOperation as P;
        self.work += 1;
        let (node, is_new) = self.operations.insert_full(operation);
        if is_new {
            let operation = &self.operations[node];
            let operands = operation.operands();
            let is_uniform = match operation {
                P::Any(_) | P::Within(..) => true,
                P::And(..) | P::Xor(..) => operands.iter().all(|operand| self.kinds[*operand].is_uniform),
                _ => false,
            };
            let is_unknown = operands.iter().any(|operand| self.kinds[*operand].is_unknown)
                || matches!(
                    operation,
                    P::Unknown(..) | P::Within(Scalar::Unknown { .. }, ..) | P::Lookup(Scalar::Unknown { .. }, _)
                );
            let has_shift = match operation {
                P::And(..) => operands.iter().any(|operand| self.kinds[*operand].has_shift),
                _ => matches!(operation, P::Shift(..)),
            };
            let fixed = match operation {
                P::Constant(lanes) => [Lanes::EVERY - *lanes, *lanes],
                P::And(a, b) => {
                    [self.false_lanes(*a) | self.false_lanes(*b), self.false_lanes(!*a) & self.false_lanes(!*b)]
                }
                _ => [Lanes::NONE; 2],
            };
            self.kinds.push(NodeKind { is_uniform, is_unknown, has_shift, fixed });
        }
        Literal { node, is_negated: false }
    }

    /// The lanes in which its masks make a literal false.
    fn false_lanes(&self, literal: Literal) -> Lanes {
        self.kinds[literal.node].fixed[usize::from(literal.is_negated)]
    }

    pub(super) fn plane(&mut self, operation: PlaneOperation) -> Plane {
        Plane { literal: self.literal(operation), shift: 0, varying: self.all, ones: Lanes::NONE }
    }

    pub(super) fn truth(&self, truth: bool) -> Plane {
        Plane::constant(if truth { self.all } else { Lanes::NONE })
    }

    pub(super) fn is_uniform(&self, plane: &Plane) -> bool {
        plane.is_false()
            || plane.ones == self.all
            || (plane.varying == self.all && self.is_uniform_node(plane.literal.node))
    }

    /// Whether a plane only tests a number of several bits in the state.
    pub(super) fn is_test_of_counter(&self, plane: &Plane) -> bool {
        self.is_uniform(plane)
            && matches!(
                self.operations[plane.literal.node],
                PlaneOperation::Within(Scalar::Field { width: 4.., .. }, ..)
            )
    }

    pub(super) fn is_unknown(&self, plane: &Plane) -> bool {
        self.kinds[plane.literal.node].is_unknown
    }

    pub(super) fn not(&self, plane: Plane) -> Plane {
        Plane { literal: !plane.literal, ones: self.all - plane.possible(), ..plane }.normalised()
    }

    /// In each of these lanes, the plane's value a distance further on, or anything where there is no cell.
    pub(super) fn shifted(&self, plane: Plane, distance: isize, lanes: Lanes) -> Plane {
        let moved = |from: Lanes| match from {
            Lanes::NONE => Lanes::NONE,
            _ if from == self.all => lanes,
            _ => lanes.filter(|lane| from.contains(lane.wrapping_add_signed(distance))),
        };
        let shift = if self.is_uniform_node(plane.literal.node) { 0 } else { plane.shift + distance };
        Plane { literal: plane.literal, shift, varying: moved(plane.varying), ones: moved(plane.ones) }.normalised()
    }

    /// In these lanes, a node's lanes a distance further on, which need not be those of cells.
    pub(super) fn window(&mut self, operation: PlaneOperation, distance: isize, lanes: Lanes) -> Plane {
        Plane { literal: self.literal(operation), shift: distance, varying: lanes, ones: Lanes::NONE }.normalised()
    }

    /// A literal that equals the plane in these lanes, without a further shift.
    fn literal_on(&mut self, plane: Plane, lanes: Lanes) -> Literal {
        if plane.is_constant() {
            return self.literal(PlaneOperation::Constant(plane.ones));
        }
        let mut literal = plane.literal;
        if plane.shift != 0 {
            literal.node = self.literal(PlaneOperation::Shift(literal.node, plane.shift)).node;
        }
        if !(lanes - plane.possible() - self.false_lanes(literal)).is_empty() {
            let mask = self.literal(PlaneOperation::Constant(plane.possible()));
            literal = self.both(literal, mask);
        }
        if !((lanes & plane.ones) - self.false_lanes(!literal)).is_empty() {
            let mask = self.literal(PlaneOperation::Constant(plane.ones));
            literal = !self.both(!literal, !mask);
        }
        literal
    }

    /// A literal that equals the plane, and is false in the lanes without a cell.
    pub(super) fn exact(&mut self, plane: Plane) -> Literal {
        self.literal_on(plane, Lanes::EVERY)
    }

    fn both(&mut self, a: Literal, b: Literal) -> Literal {
        self.literal(PlaneOperation::And(a.min(b), a.max(b)))
    }

    /// Literals for two planes that are right in these lanes after one shift, and that shift.
    fn aligned(&mut self, a: Plane, b: Plane, lanes: Lanes) -> (Literal, Literal, isize) {
        if (lanes - (a.varying & b.varying)).is_empty() {
            if a.shift == b.shift || self.is_uniform_node(b.literal.node) {
                return (a.literal, b.literal, a.shift);
            }
            if self.is_uniform_node(a.literal.node) {
                return (a.literal, b.literal, b.shift);
            }
        }
        (self.literal_on(a, lanes), self.literal_on(b, lanes), 0)
    }

    pub(super) fn and(&mut self, a: Plane, b: Plane) -> Plane {
        let ones = a.ones & b.ones;
        let varying = (a.possible() & b.possible()) - ones;
        for (deciding, other) in [(a, b), (b, a)] {
            if (varying & other.varying).is_empty() {
                return Plane { varying, ones, ..deciding }.normalised();
            }
        }
        let (x, y, shift) = self.aligned(a, b, varying);
        if x == !y {
            return Plane::constant(ones);
        }
        Plane { literal: if x == y { x } else { self.both(x, y) }, shift, varying, ones }
    }

    pub(super) fn or(&mut self, a: Plane, b: Plane) -> Plane {
        let neither = self.and(self.not(a), self.not(b));
        self.not(neither)
    }

    pub(super) fn xor(&mut self, a: Plane, b: Plane) -> Plane {
        if a.is_constant() || b.is_constant() || (a.possible() & b.possible()).is_empty() {
            let (either, both) = (self.or(a, b), self.and(a, b));
            return self.and(either, self.not(both));
        }
        let varying = a.varying | b.varying;
        let (x, y, shift) = self.aligned(a, b, varying);
        let node = self.literal(PlaneOperation::Xor(x.node.min(y.node), x.node.max(y.node))).node;
        let ones = (a.ones | b.ones) - (a.ones & b.ones) - varying;
        Plane { literal: Literal { node, is_negated: x.is_negated != y.is_negated }, shift, varying, ones }
    }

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
            match &self.operations[literal.node] {
                PlaneOperation::Shift(node, distance) => {
                    pending.push((Literal { node: *node, ..literal }, shift + distance))
                }
                PlaneOperation::Constant(lanes) if always(lanes) => {}
                // A test of one cell stays whole, as it is computed once for all its shifts.
                PlaneOperation::And(a, b) if !literal.is_negated && self.kinds[literal.node].has_shift => {
                    pending.extend([(*a, shift), (*b, shift)]);
                }
                _ => factors.push((literal, shift)),
            }
        }
        None
    }

    /// The conjunction of shifted literals, within some lanes.
    pub(super) fn product(&mut self, factors: &Factors, lanes: Lanes) -> Plane {
        factors.iter().fold(Plane::constant(lanes), |product, (literal, shift)| {
            let shift = if self.is_uniform_node(literal.node) { 0 } else { *shift };
            self.and(product, Plane { literal: *literal, shift, varying: self.all, ones: Lanes::NONE })
        })
    }

    /// In each lane the plane's value a distance further on, or false if that is no lane.
    pub(super) fn pulled(&mut self, plane: Plane, distance: isize) -> Plane {
        let possible = plane.possible();
        let varying = self.all.filter(|lane| possible.contains(lane.wrapping_add_signed(distance)));
        let literal = self.literal_on(plane, possible);
        let shift = if self.is_uniform_node(literal.node) { 0 } else { distance };
        Plane { literal, shift, varying, ones: Lanes::NONE }.normalised()
    }

    /// In every lane, whether the plane is true in some.
    pub(super) fn any(&mut self, plane: Plane) -> Plane {
        if plane.is_constant() || !plane.ones.is_empty() {
            return self.truth(!plane.ones.is_empty());
        }
        if self.is_uniform_node(plane.literal.node) {
            return Plane { varying: self.all, ..plane };
        }
        let exact = self.exact(plane);
        self.plane(PlaneOperation::Any(exact))
    }

    /// The plane that has the lanes of a table's entry at a scalar.
    pub(super) fn look_up(&mut self, scalar: &Scalar, table: Vec<Lanes>) -> Plane {
        self.work += table.len() / 8;
        let ones = table.iter().fold(self.all, |ones, entry| ones & *entry);
        let varying = table.iter().fold(Lanes::NONE, |possible, entry| possible | *entry) - ones;
        if varying.is_empty() {
            return Plane::constant(ones);
        }
        let changes: Vec<usize> = (1..table.len()).filter(|code| table[*code] != table[code - 1]).collect();
        let is_all_or_none = table.iter().all(|entry| *entry == ones || *entry == ones | varying);
        let literal = if is_all_or_none && changes.len() <= 2 {
            let last = changes.get(1).unwrap_or(&table.len()) - 1;
            let within = self.literal(PlaneOperation::Within(scalar.clone(), changes[0], last));
            if table[0] == ones { within } else { !within }
        } else {
            self.literal(PlaneOperation::Lookup(scalar.clone(), table.into()))
        };
        Plane { literal, shift: 0, varying, ones }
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
            std::iter::from_fn(|| pending.pop().inspect(|node| pending.extend(self.operations[*node].operands())));
        let Some(node) =
            tests.take(PROOF_STEPS).find(|node| matches!(self.operations[*node], PlaneOperation::Within(..)))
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
        let [must, may] = match &self.operations[literal.node] {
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
        match (&self.operations[premise.node], &self.operations[conclusion.node]) {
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
