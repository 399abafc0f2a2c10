//! Finds which leaves each bit of a circuit reads, so that translations of a bit can be recognised.

use std::rc::Rc;

use ludex_ir::with_stack;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::FxIndexSet;
use crate::circuit::{Bit, Circuit, Gate, Number};
use crate::ground::Regions;

/// A row of bits from which a shift can fetch many at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    State,
    Number(Number),
    /// What one of the circuit's floods reaches.
    FloodLoop(usize),
    /// What it has reached so far.
    Frontier(usize),
}

/// A bit of a source, as `SOURCE_SIZE` times the source's index plus the bit's offset. The state is source 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Address(pub i64);

const SOURCE_SIZE: i64 = 1 << 32;

impl Address {
    pub fn in_state(self) -> Option<usize> {
        (self.0 < SOURCE_SIZE).then_some(self.0 as usize)
    }
}

#[derive(Clone)]
pub struct ReadSet {
    /// The leaves that the bit reads, sorted.
    pub support: Rc<[Address]>,
    anchor: Option<Address>,
    /// The number of gates, with a shared one counted at each use.
    pub size: usize,
    /// Whether it is a function of the state that [`Circuit::evaluate`] can compute.
    pub can_evaluate: bool,
}

pub struct ReadSets<'a> {
    circuit: &'a Circuit,
    regions: &'a Regions,
    sources: FxIndexSet<Source>,
    read_sets: FxHashMap<Bit, ReadSet>,
    flood_lanes: FxHashMap<usize, Rc<[usize]>>,
    pub work: usize,
}

impl<'a> ReadSets<'a> {
    pub fn new(circuit: &'a Circuit, regions: &'a Regions) -> ReadSets<'a> {
        let sources = FxIndexSet::from_iter([Source::State]);
        ReadSets {
            circuit,
            regions,
            sources,
            read_sets: FxHashMap::default(),
            flood_lanes: FxHashMap::default(),
            work: 0,
        }
    }

    /// The address of a bit that is a leaf, and so can be fetched from a source as it is.
    pub fn leaf(&mut self, bit: Bit) -> Option<Address> {
        let (source, position) = match *self.circuit.gate(bit) {
            Gate::Input(address) => return Some(Address(self.regions.aligned(address) as i64)),
            Gate::Digit(number, place) => (Source::Number(number), place),
            Gate::Reached(flood, member) => (Source::FloodLoop(flood), self.flood_lanes(flood)[member]),
            _ => return None,
        };
        Some(Address(self.sources.insert_full(source).0 as i64 * SOURCE_SIZE + position as i64))
    }

    pub fn locate(&self, address: Address) -> (Source, i64) {
        (self.sources[(address.0 / SOURCE_SIZE) as usize], address.0 % SOURCE_SIZE)
    }

    /// The leaf that stands for a bit's location on the board, and so chooses its lane. Leaves in planes are preferred,
    /// then the bit's direct operands, and then the lowest. So the anchor moves with the bit even where an edge of the
    /// board cuts off the bit's deeper parts.
    pub fn anchor(&mut self, bit: Bit) -> Option<Address> {
        self.leaf(bit).or_else(|| self.read_set(bit).anchor)
    }

    pub fn read_set(&mut self, bit: Bit) -> ReadSet {
        let gate = bit.positive();
        if let Some(known) = self.read_sets.get(&gate) {
            return known.clone();
        }
        let read_set = match self.leaf(gate) {
            Some(leaf) => {
                ReadSet { support: [leaf].into(), anchor: Some(leaf), size: 1, can_evaluate: leaf.in_state().is_some() }
            }
            None => with_stack(|| self.join(gate)),
        };
        self.read_sets.insert(gate, read_set.clone());
        read_set
    }

    fn join(&mut self, gate: Bit) -> ReadSet {
        let operands: Vec<ReadSet> =
            self.circuit.operands(gate).into_iter().map(|operand| self.read_set(operand)).collect();
        let mut support: Vec<Address> = operands.iter().flat_map(|operand| operand.support.iter().copied()).collect();
        self.work += support.len() / 8;
        support.sort_unstable();
        support.dedup();
        let rank = |operand: &ReadSet| {
            operand.anchor.map(|at| ((self.regions.window(at.0 as usize).is_some(), operand.size > 1), at))
        };
        let anchor = operands.iter().filter_map(rank).min();
        ReadSet {
            support: support.into(),
            anchor: anchor.map(|(_, anchor)| anchor),
            size: operands.iter().fold(1, |size, operand| operand.size.saturating_add(size)),
            can_evaluate: *self.circuit.gate(gate) != Gate::Stuck
                && operands.iter().all(|operand| operand.can_evaluate),
        }
    }

    /// A lane for each member of a flood. If the edges into each member, or out of it, depend on a cell of its own, it
    /// gets that cell's lane. Otherwise members are numbered in order.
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
        let edges = flood.edges.iter().map(|(from, to, open)| (if entering { *to } else { *from }, *open));
        for (member, open) in edges.chain(flood.seeds.iter().copied().enumerate()) {
            anchors[member] = anchors[member].or_else(|| self.anchor(open));
        }
        let anchors: Vec<i64> = anchors.into_iter().map(|anchor| Some(anchor?.0)).collect::<Option<_>>()?;
        let (low, high) = (anchors.iter().min()? / 64 * 64, *anchors.iter().max()?);
        let distinct = anchors.iter().collect::<FxHashSet<_>>().len() == anchors.len();
        (distinct && high - low < 2 * anchors.len() as i64 + 128)
            .then(|| anchors.iter().map(|anchor| (anchor - low) as usize).collect())
    }
}
