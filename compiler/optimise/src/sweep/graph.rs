//! The graph of operations on whole planes.

use std::ops::Not;
use std::sync::Arc;

use super::board::Lanes;
use crate::FxIndexSet;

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

#[derive(Clone, Copy)]
pub(super) struct NodeKind {
    /// It is the same in every lane.
    is_uniform: bool,
    pub is_unknown: bool,
    /// It is a shift, or a conjunction that has one.
    pub has_shift: bool,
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

    pub(super) fn kind(&self, node: usize) -> &NodeKind {
        &self.kinds[node]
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

    pub(super) fn literal(&mut self, operation: PlaneOperation) -> Literal {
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
    pub(super) fn false_lanes(&self, literal: Literal) -> Lanes {
        self.kinds[literal.node].fixed[usize::from(literal.is_negated)]
    }
}
