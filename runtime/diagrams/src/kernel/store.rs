//! Runs OxiDD's operations within the limits, and looks after its memory between them.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use ludex_diagnostic::Diagnostic;
use ludex_game::Result;
use oxidd_core::function::{BooleanFunction, BooleanFunctionQuant, BooleanOperator, Function as _, FunctionSubst};
use oxidd_core::util::{AllocResult, Ref, Subst};
use oxidd_core::{HasApplyCache, HasLevel, Manager, ManagerRef};
use oxidd_rules_bdd::complement_edge::EdgeTag;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::image;
use super::memo::{Edge, Function, Memo, Sizes, Store, Watch, new_store};
use crate::table::Row;
use crate::{Diagram, Meter, Table};

/// Room for nodes is reserved at the start, but takes no memory until it is used.
const MOST_NODES: usize = 1 << 30;
/// With its share of the tables that find it and count it, so that the nodes run out before the memory does.
const BYTES_PER_NODE: usize = 36;
const BYTES_PER_ENTRY: usize = 20;
/// The memory to plan for where there is no limit.
const USUAL_MEMORY: usize = 8 << 30;
const FIRST_ENTRIES: usize = 1 << 12;
/// The table of results grows to this size with the total work, and beyond it only for large single operations.
const USUAL_ENTRIES: usize = 1 << 21;
const MOST_ENTRIES: usize = 1 << 26;
/// An operation that takes so many steps for each entry of the table starts again with a larger one.
const OUTGROWN: usize = 8;
const FEWEST_NODES: usize = 1 << 20;
/// Garbage is left alone up to so many nodes, if memory allows. A collection empties the table of results, on which a
/// series of like operations, such as the rounds of an announcement, may depend for nearly all of its speed.
const SPARED_NODES: usize = 1 << 23;
/// The nodes are counted once in so many steps.
const CENSUS: u64 = 1 << 15;

/// A diagram that is not a constant.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Node(Function);

/// A diagram for each of some levels. It is handed to OxiDD when it is first used, since a constant has no store.
pub struct Replacements {
    pairs: Vec<(u32, Diagram)>,
    prepared: OnceLock<Subst<Function>>,
}

impl Replacements {
    pub fn new(pairs: Vec<(u32, Diagram)>) -> Replacements {
        Replacements { pairs, prepared: OnceLock::new() }
    }
}

/// A new store, and for each of its levels the diagram that tests just that.
pub fn levels(count: u32, meter: &Arc<Meter>) -> Result<Vec<Diagram>> {
    let memory = meter.limits().memory_left().unwrap_or(USUAL_MEMORY);
    let most_entries = (memory / BYTES_PER_ENTRY / 8).next_power_of_two().clamp(FIRST_ENTRIES, MOST_ENTRIES);
    let nodes = (memory / BYTES_PER_NODE).clamp(FEWEST_NODES, MOST_NODES);
    let spared = (nodes / 4).clamp(FEWEST_NODES, SPARED_NODES);
    let sizes = Mutex::new(Sizes { entries: FIRST_ENTRIES, most_entries, spared, crowded: spared });
    let watch = Watch { meter: meter.clone(), is_void: false.into(), outgrown_at: u64::MAX.into(), sizes };
    new_store(nodes as u32, FIRST_ENTRIES, Arc::new(watch)).with_manager_exclusive(|store| {
        let levels = store.add_vars(count);
        let test = |level| Ok(Diagram::Inner(Node(Function::var(store, level).map_err(|_| out_of_nodes())?)));
        levels.map(test).collect()
    })
}

fn out_of_nodes() -> Diagnostic {
    Diagnostic::limit("the decision diagrams have more nodes than the memory limit has room for")
}

fn lift(store: &Store<'_>, diagram: &Diagram) -> Function {
    match diagram {
        Diagram::Constant(true) => Function::t(store),
        Diagram::Constant(false) => Function::f(store),
        Diagram::Inner(node) => node.0.clone(),
    }
}

/// The level of an edge's node and its two branches, low first, or else the edge's truth value.
#[inline(always)]
pub(super) fn branches<'a, 'id>(
    store: &'a Store<'id>,
    edge: Ref<'a, Edge<'id>>,
) -> Result<(u32, [Ref<'a, Edge<'id>>; 2]), bool> {
    let oxidd_core::Node::Inner(node) = store.get_node(edge) else { return Err(edge.tag() == EdgeTag::None) };
    let (high, low) = Function::cofactors_node(edge.tag(), node);
    Ok((node.level(), [low, high]))
}

impl Node {
    pub fn not(&self) -> Diagram {
        Diagram::Inner(Node(self.0.not().expect("negation only marks an edge")))
    }

    pub fn and(&self, other: &Node) -> Result<Diagram> {
        self.run(&|_| self.0.and(&other.0))
    }

    pub fn choose(&self, then: &Diagram, otherwise: &Diagram) -> Result<Diagram> {
        self.run(&|store| self.0.ite(&lift(store, then), &lift(store, otherwise)))
    }

    pub fn and_exists(&self, other: &Diagram, variables: &Node) -> Result<Diagram> {
        self.run(&|store| self.0.apply_exists(BooleanOperator::And, &lift(store, other), &variables.0))
    }

    pub fn follow(&self, set: &Diagram, pairs: &Diagram, backward: bool) -> Result<Diagram> {
        self.run(&|store| image::follow(store, [&lift(store, set), &lift(store, pairs), &self.0], backward))
    }

    pub fn substitute(&self, replacements: &Replacements) -> Result<Diagram> {
        self.run(&|store| {
            self.0.substitute(replacements.prepared.get_or_init(|| {
                let (levels, values) = replacements.pairs.iter().map(|(at, value)| (*at, lift(store, value))).unzip();
                Subst::new(levels, values)
            }))
        })
    }

    pub fn level(&self) -> u32 {
        self.0.with_manager_shared(|store, edge| branches(store, edge).map_or(u32::MAX, |(level, _)| level))
    }

    pub fn evaluate(&self, value: &dyn Fn(u32) -> bool) -> bool {
        self.0.with_manager_shared(|store, root| {
            let mut edge = root;
            loop {
                match branches(store, edge) {
                    Ok((level, ways)) => edge = ways[usize::from(value(level))],
                    Err(truth) => return truth,
                }
            }
        })
    }

    pub fn table(&self) -> Result<Table> {
        self.0.with_manager_shared(|store, root| {
            let meter = &store.apply_cache().watch.meter;
            let mut table = Table::constant(false);
            let mut places = FxHashMap::default();
            let mut pending = vec![root];
            while let Some(&edge) = pending.last() {
                let Ok((level, ways)) = branches(store, edge) else { break };
                let place =
                    |way| branches(store, way).map_or_else(|truth| Some(truth.into()), |_| places.get(&way).copied());
                match ways.map(place) {
                    [None, _] => pending.push(ways[0]),
                    [_, None] => pending.push(ways[1]),
                    [Some(low), Some(high)] => {
                        meter.spend(1)?;
                        places.insert(edge, table.push(Row { level, low, high }));
                        pending.pop();
                    }
                }
            }
            Ok(table)
        })
    }

    fn run(&self, operation: &dyn Fn(&Store<'_>) -> AllocResult<Function>) -> Result<Diagram> {
        let watch = self.0.with_manager_shared(|store, _| store.apply_cache().watch.clone());
        let (meter, mut sizes) = (&watch.meter, watch.sizes.lock());
        let mut has_collected = false;
        loop {
            let began = meter.steps();
            meter.spend(1)?;
            let patience =
                if sizes.entries < sizes.most_entries { (OUTGROWN * sizes.entries) as u64 } else { u64::MAX };
            watch.outgrown_at.store(began.saturating_add(patience), Relaxed);
            let result = self.0.with_manager_shared(|store, _| {
                let function = operation(store)?;
                let truth = branches(store, function.as_edge(store)).err();
                Ok(truth.map_or(Diagram::Inner(Node(function)), Diagram::Constant))
            });
            let is_void = watch.is_void.swap(false, Relaxed);
            let result: Option<Diagram> = AllocResult::ok(result);
            if result.is_none() && std::mem::replace(&mut has_collected, true) {
                return Err(out_of_nodes().into());
            }
            if result.is_none() || began / CENSUS != meter.steps() / CENSUS {
                self.collect_garbage(&mut sizes, result.is_none());
            }
            self.grow_table(&watch, &mut sizes, began)?;
            if let Some(result) = result.filter(|_| !is_void) {
                return Ok(result);
            }
        }
    }

    fn collect_garbage(&self, sizes: &mut Sizes, is_full: bool) {
        self.0.with_manager_shared(|store, _| {
            if is_full || store.approx_num_inner_nodes() > sizes.crowded {
                store.gc();
                sizes.crowded = sizes.spared.max(2 * store.num_inner_nodes());
            }
        });
    }

    fn grow_table(&self, watch: &Arc<Watch>, sizes: &mut Sizes, began: u64) -> Result<()> {
        let steps = watch.meter.steps();
        let wanted = (steps.saturating_sub(began) / 2).max((steps / 2).min(USUAL_ENTRIES as u64));
        let wanted = wanted.min(sizes.most_entries as u64).next_power_of_two() as usize;
        if wanted > sizes.entries {
            watch.meter.limits().allow(wanted * BYTES_PER_ENTRY)?;
            self.0.with_manager_exclusive(|store, _| *store.apply_cache_mut() = Memo::new(wanted, watch.clone()));
            sizes.entries = wanted;
        }
        Ok(())
    }
}
