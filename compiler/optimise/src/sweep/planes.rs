//! The algebra of planes, which builds the graph of operations.
//!
//! A [`Plane`] keeps its shift and its constant lanes beside its node, and they become operations only when they must.
//! So `at[c + d] == Piece(p, rook)` is computed once for all `d`, and the edges of the board cost one mask at the end.

use super::board::Lanes;
use super::graph::{Literal, PlaneGraph, PlaneOperation, Scalar};
use super::rays::Factors;

/// A truth value for each cell: in the `varying` lanes that of the shifted literal, in `ones` true, and otherwise false.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Plane {
    pub literal: Literal,
    pub shift: isize,
    pub varying: Lanes,
    pub ones: Lanes,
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

impl PlaneGraph {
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
                self.operation(plane.literal.node),
                PlaneOperation::Within(Scalar::Field { width: 4.., .. }, ..)
            )
    }

    pub(super) fn is_unknown(&self, plane: &Plane) -> bool {
        self.kind(plane.literal.node).is_unknown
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
    pub(super) fn literal_on(&mut self, plane: Plane, lanes: Lanes) -> Literal {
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

    pub(super) fn both(&mut self, a: Literal, b: Literal) -> Literal {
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
}
