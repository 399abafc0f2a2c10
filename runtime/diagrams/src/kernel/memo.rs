//! OxiDD's table of results, wrapped so that an operation can be stopped halfway and the table can grow.
//!
//! OxiDD has no way to stop an operation, but every step of one looks here first. So once the operation is *void*, each
//! look-up is answered with a constant and nothing is recorded. The recursion then unwinds at once, and its result is
//! thrown away.

#![expect(unsafe_code, reason = "OxiDD's table holds edges without counting them, and so must hear of each collection")]

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use oxidd_cache::direct::DMApplyCache;
use oxidd_core::util::{DropWith, Own, Ref};
use oxidd_core::{ApplyCache, HasApplyCache, Manager, ManagerEventSubscriber};
use oxidd_manager_index::manager::{self, DiagramRulesCons, InnerNodeCons, ManagerDataCons, TerminalManagerCons};
use oxidd_manager_index::node::fixed_arity::NodeWithLevelCons;
use oxidd_manager_index::terminal_manager::StaticTerminalManagerCons;
use oxidd_rules_bdd::complement_edge::{BCDDFunction, BCDDOp, BCDDRules, BCDDTerminal, EdgeTag};
use parking_lot::Mutex;
use rustc_hash::FxHasher;

use crate::Meter;

/// The limits are polled once in so many steps.
const POLL: u64 = 1 << 10;

type Nodes = NodeWithLevelCons<2>;
type Terminals = StaticTerminalManagerCons<BCDDTerminal>;
type InnerNode<'id> = <Nodes as InnerNodeCons<EdgeTag>>::T<'id>;
type TerminalStore<'id> = <Terminals as TerminalManagerCons<Nodes, EdgeTag, 1>>::T<'id>;
pub type Edge<'id> = manager::Edge<'id, InnerNode<'id>, EdgeTag>;
pub type Store<'id> = manager::Manager<'id, InnerNode<'id>, EdgeTag, TerminalStore<'id>, BCDDRules, Memo<'id>, 1>;
pub type StoreRef = manager::ManagerRef<Nodes, EdgeTag, Terminals, Family, Family, 1>;
pub type Function = BCDDFunction<manager::Function<Nodes, EdgeTag, Terminals, Family, Family, 1>>;

/// Names the types of a store to OxiDD.
pub struct Family;

impl DiagramRulesCons<Nodes, EdgeTag, Terminals, Family, 1> for Family {
    type T<'id> = BCDDRules;
}

impl ManagerDataCons<Nodes, EdgeTag, Terminals, Family, 1> for Family {
    type T<'id> = Memo<'id>;
}

/// What the operations on one store share.
pub struct Watch {
    pub meter: Arc<Meter>,
    pub is_void: AtomicBool,
    /// The count of steps at which the present operation has outgrown the table.
    pub outgrown_at: AtomicU64,
    /// It is held during each operation, so that there is one at a time.
    pub sizes: Mutex<Sizes>,
}

pub struct Sizes {
    pub entries: usize,
    pub most_entries: usize,
    /// The least value of `crowded`.
    pub spared: usize,
    /// With more nodes than this, garbage is collected.
    pub crowded: usize,
}

pub struct Memo<'id> {
    results: DMApplyCache<Store<'id>, BCDDOp, FxHasher, 4>,
    pub watch: Arc<Watch>,
}

pub fn new_store(nodes: u32, entries: usize, watch: Arc<Watch>) -> StoreRef {
    manager::new_manager(nodes, 1, 1, Memo::new(entries, watch))
}

impl<'id> Memo<'id> {
    pub fn new(entries: usize, watch: Arc<Watch>) -> Memo<'id> {
        // SAFETY: a memo is used only inside a store, whose calls of `pre_gc` and `post_gc` it hands on.
        Memo { results: unsafe { DMApplyCache::with_capacity(entries) }, watch }
    }

    #[cold]
    fn poll(&self, steps: u64) {
        if steps > self.watch.outgrown_at.load(Relaxed) || self.watch.meter.spend(0).is_err() {
            self.watch.is_void.store(true, Relaxed);
        }
    }
}

impl<'id> ApplyCache<Store<'id>, BCDDOp> for Memo<'id> {
    #[inline(always)]
    fn get_extended<const E: usize, const N: usize>(
        &self,
        store: &Store<'id>,
        operator: BCDDOp,
        operands: (&[Ref<'_, Edge<'id>>], &[u32]),
    ) -> Option<([Own<Edge<'id>>; E], [u32; N])> {
        if self.watch.is_void.load(Relaxed) {
            let constant = |_| store.get_terminal(BCDDTerminal).expect("the one terminal is always there");
            return Some((std::array::from_fn(constant), [0; N]));
        }
        let known = self.results.get_extended(store, operator, operands);
        if known.is_none() {
            let steps = self.watch.meter.count(1);
            if steps.is_multiple_of(POLL) {
                self.poll(steps);
            }
        }
        known
    }

    #[inline(always)]
    fn add_extended(
        &self,
        store: &Store<'id>,
        operator: BCDDOp,
        operands: (&[Ref<'_, Edge<'id>>], &[u32]),
        values: (&[Ref<'_, Edge<'id>>], &[u32]),
    ) {
        if !self.watch.is_void.load(Relaxed) {
            self.results.add_extended(store, operator, operands, values);
        }
    }

    fn clear(&self, store: &Store<'id>) {
        self.results.clear(store);
    }
}

impl<'id> HasApplyCache<Store<'id>, BCDDOp> for Memo<'id> {
    type ApplyCache = Memo<'id>;

    fn apply_cache(&self) -> &Memo<'id> {
        self
    }

    fn apply_cache_mut(&mut self) -> &mut Memo<'id> {
        self
    }
}

impl<'id> ManagerEventSubscriber<Store<'id>> for Memo<'id> {
    fn pre_gc(&self, store: &Store<'id>) {
        self.results.pre_gc(store);
    }

    unsafe fn post_gc(&self, store: &Store<'id>) {
        // SAFETY: the caller keeps the same contract.
        unsafe { self.results.post_gc(store) }
    }
}

impl<'id> DropWith<Edge<'id>> for Memo<'id> {
    fn drop_with(self, drop_edge: impl Fn(Own<Edge<'id>>)) {
        self.results.drop_with(drop_edge);
    }
}
