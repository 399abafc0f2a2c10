//! Describes a bit by where the things that it reads lie, so that translations of it can be recognised.

use std::rc::Rc;

use ludex_ir::with_stack;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Shared;
use crate::circuit::{Bit, Circuit, Gate, Number};
use crate::ground::Regions;

/// A row of bits from which a shift can fetch many at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    State,
    Number(Number),
    /// What one of the circuit's floods reaches.
    Flood(usize),
    /// What it has reached so far.
    Frontier(usize),
}

/// A bit of a source. Sources lie far apart, and the state comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Address(pub i64);

const SOURCE_SIZE: i64 = 1 << 32;

impl Address {
    pub fn in_state(self) -> Option<usize> {
        (self.0 < SOURCE_SIZE).then_some(self.0 as usize)
    }
}

#[derive(Clone)]
pub struct Shape {
    /// The leaves that the bit reads, sorted.
    pub support: Rc<[Address]>,
    anchor: Option<Address>,
    /// The number of gates, were none shared.
    pub size: usize,
    /// Whether it is a function of the state that [`Circuit::evaluate`] can compute.
    pub is_plain: bool,
}

pub struct Shapes<'a> {
    circuit: &'a Circuit,
    regions: &'a Regions,
    sources: Shared<Source>,
    shapes: FxHashMap<Bit, Shape>,
    flood_lanes: FxHashMap<usize, Rc<[usize]>>,
    pub work: usize,
}

impl<'a> Shapes<'a> {
    pub fn new(circuit: &'a Circuit, regions: &'a Regions) -> Shapes<'a> {
        let sources = Shared::from_iter([Source::State]);
        Shapes { circuit, regions, sources, shapes: FxHashMap::default(), flood_lanes: FxHashMap::default(), work: 0 }
    }

    /// Where the bit lies, if it can be fetched as it is.
    pub fn leaf(&mut self, bit: Bit) -> Option<Address> {
        let (source, position) = match *self.circuit.gate(bit) {
            Gate::Input(address) => return Some(Address(self.regions.aligned(address) as i64)),
            Gate::Digit(number, place) => (Source::Number(number), place),
            Gate::Reached(flood, member) => (Source::Flood(flood), self.flood_lanes(flood)[member]),
            _ => return None,
        };
        Some(Address(self.sources.insert_full(source).0 as i64 * SOURCE_SIZE + position as i64))
    }

    pub fn locate(&self, address: Address) -> (Source, i64) {
        (self.sources[(address.0 / SOURCE_SIZE) as usize], address.0 % SOURCE_SIZE)
    }

    /// The lowest of the leaves that a bit reads most directly, and in a plane if any is. It moves with the bit even where an edge of the board
    /// cuts the bit's deeper parts short.
    pub fn anchor(&mut self, bit: Bit) -> Option<Address> {
        self.leaf(bit).or_else(|| self.shape(bit).anchor)
    }

    pub fn shape(&mut self, bit: Bit) -> Shape {
        let gate = bit.positive();
        if let Some(known) = self.shapes.get(&gate) {
            return known.clone();
        }
        let shape = match self.leaf(gate) {
            Some(leaf) => {
                Shape { support: [leaf].into(), anchor: Some(leaf), size: 1, is_plain: leaf.in_state().is_some() }
            }
            None => with_stack(|| self.join(gate)),
        };
        self.shapes.insert(gate, shape.clone());
        shape
    }

    fn join(&mut self, gate: Bit) -> Shape {
        let operands: Vec<Shape> = self.circuit.operands(gate).into_iter().map(|operand| self.shape(operand)).collect();
        let mut support: Vec<Address> = operands.iter().flat_map(|operand| operand.support.iter().copied()).collect();
        self.work += support.len() / 8;
        support.sort_unstable();
        support.dedup();
        let rank = |operand: &Shape| {
            operand.anchor.map(|at| ((self.regions.window(at.0 as usize).is_some(), operand.size > 1), at))
        };
        let anchor = operands.iter().filter_map(rank).min();
        Shape {
            support: support.into(),
            anchor: anchor.map(|(_, anchor)| anchor),
            size: operands.iter().fold(1, |size, operand| operand.size.saturating_add(size)),
            is_plain: *self.circuit.gate(gate) != Gate::Stuck && operands.iter().all(|operand| operand.is_plain),
        }
    }

    /// A lane for each member of a flood: that of the cell which opens the way into it or out of it, if each member
    /// has its own, and otherwise its place in order.
    pub fn flood_lanes(&mut self, flood: usize) -> Rc<[usize]> {
        if let Some(known) = self.flood_lanes.get(&flood) {
            return known.clone();
        }
        let members = self.circuit.flood(flood).seeds.len();
        let by_cells = [true, false].into_iter().find_map(|entering| self.lanes_by_cells(flood, entering));
        let lanes: Rc<[usize]> = by_cells.unwrap_or_else(|| (0..members).collect()).into();
        self.flood_lanes.insert(flood, lanes.clone());
        lanes
    }

    fn lanes_by_cells(&mut self, flood: usize, entering: bool) -> Option<Vec<usize>> {
        let flood = self.circuit.flood(flood);
        let mut anchors: Vec<Option<Address>> = vec![None; flood.seeds.len()];
        let ways = flood.edges.iter().map(|(from, to, open)| (if entering { *to } else { *from }, *open));
        for (member, open) in ways.chain(flood.seeds.iter().copied().enumerate()) {
            anchors[member] = anchors[member].or_else(|| self.anchor(open));
        }
        let anchors: Vec<i64> = anchors.into_iter().map(|anchor| Some(anchor?.0)).collect::<Option<_>>()?;
        let (low, high) = (anchors.iter().min()? / 64 * 64, *anchors.iter().max()?);
        let distinct = anchors.iter().collect::<FxHashSet<_>>().len() == anchors.len();
        (distinct && high - low < 2 * anchors.len() as i64 + 128)
            .then(|| anchors.iter().map(|anchor| (anchor - low) as usize).collect())
    }
}
