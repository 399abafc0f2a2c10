//! The routines of one game, each kind compiled when it is first wanted.

use std::sync::{Arc, OnceLock};

use ludex_game::{Limits, Result};
use ludex_ir::{MAX_CALL_DEPTH, Rules, Turns};
use parking_lot::{Mutex, MutexGuard};

use super::workspace::{MoveList, Register, Registers, Workspace};
use super::{Machine, Native};
use crate::lower::{Routine, Tables, Unit};
use crate::module::{Capture, Entry};
use crate::plan::{Families, Family, LARGE, Roster};

/// The stack that is left to the host's helpers, which may have to compile, and to one more compiled frame.
const STACK_RESERVE: usize = 128 << 10;

/// Routines that are not compiled until they are wanted. They must not outlive their [`Program`].
#[derive(Default)]
pub struct Lazy(OnceLock<Option<Vec<Entry<Native>>>>);

pub struct Program {
    pub rules: Arc<Rules>,
    pub limits: Limits,
    tables: OnceLock<Mutex<Tables>>,
    plan: OnceLock<Plan>,
    pub(super) over: Lazy,
    pub(super) on_turn: Lazy,
    pub(super) winners: Lazy,
    pub(super) payoffs: Lazy,
    pub(super) resolve: Lazy,
    pub(super) list: Lazy,
    pub(super) weight: Lazy,
    pub(super) play: Lazy,
    pub(super) body: Lazy,
}

pub(super) struct Plan {
    pub families: Families,
    pub chance: Roster,
    pub players: Roster,
    /// The number of each rule's first move.
    pub firsts: Vec<u64>,
    pub has_weights: bool,
}

impl Program {
    pub fn new(rules: Arc<Rules>, limits: Limits) -> Program {
        let [over, on_turn, winners, payoffs, resolve, list, weight, play, body] = Default::default();
        let (tables, plan) = Default::default();
        Program { rules, limits, tables, plan, over, on_turn, winners, payoffs, resolve, list, weight, play, body }
    }

    #[inline]
    pub fn words(&self) -> usize {
        self.rules.layout.words()
    }

    fn tables(&self) -> MutexGuard<'_, Tables> {
        self.tables.get_or_init(|| Tables::new(&self.rules).into()).lock()
    }

    #[inline]
    pub(super) fn plan(&self) -> &Plan {
        self.plan.get_or_init(|| Plan {
            families: Families::new(&self.rules, &mut self.tables()),
            chance: Roster::new(&self.rules, true),
            players: Roster::new(&self.rules, false),
            firsts: self.rules.moves.iter().map(|rule| rule.first).collect(),
            has_weights: self.rules.moves.iter().any(|rule| rule.weight.is_some()),
        })
    }

    /// The routine's code, which lives as long as `lazy`.
    #[inline]
    pub(super) fn single(&self, lazy: &Lazy, routine: Routine) -> Option<Native> {
        let entries = lazy.0.get().or_else(|| self.compile(lazy, &[routine]))?;
        Some(entries.as_ref()?[0].pointer())
    }

    /// The code of one kind of routine for each family.
    #[inline]
    pub(super) fn for_families<'p>(
        &'p self,
        lazy: &'p Lazy,
        kind: fn(&'p Family) -> Routine<'p>,
    ) -> Option<&'p [Entry<Native>]> {
        let routines = || self.plan().families.families.iter().map(kind).collect::<Vec<_>>();
        lazy.0.get().or_else(|| self.compile(lazy, &routines()))?.as_deref()
    }

    /// Gives nothing if the work must stop, so that a later call tries again.
    #[cold]
    fn compile<'l>(&self, lazy: &'l Lazy, routines: &[Routine]) -> Option<&'l Option<Vec<Entry<Native>>>> {
        let mut tables = self.tables();
        if lazy.0.get().is_none() {
            let entries = stacker::maybe_grow(1 << 20, 8 << 20, || self.compile_together(routines, &mut tables));
            self.limits.check().ok()?;
            debug_assert!(entries.is_ok(), "{:?}", entries.as_ref().err());
            lazy.0.get_or_init(|| entries.ok());
        }
        lazy.0.get()
    }

    fn compile_together(&self, routines: &[Routine], tables: &mut Tables) -> Result<Vec<Entry<Native>>> {
        let mut unit = Unit::new(&self.rules, tables, Capture::default())?;
        let functions = routines.iter().map(|routine| self.limits.check().and_then(|()| unit.add(*routine)));
        let functions = functions.collect::<Result<Vec<_>>>()?;
        let code = unit.finish()?;
        // SAFETY: `Unit::add` declares each routine with the words of a `Native`.
        Ok(functions.into_iter().map(|function| unsafe { code.entry(function) }).collect())
    }

    /// The texts that `capture` asks for, of the routines that a position is expanded with.
    pub fn listing(&self, capture: Capture) -> Result<String> {
        let (rules, families) = (&self.rules, &self.plan().families.families);
        let mut routines = vec![Routine::Truth(&rules.over)];
        routines.extend(matches!(rules.turns, Turns::Rule(_)).then_some(Routine::OnTurn));
        routines.extend(families.iter().flat_map(|family| [Routine::List(family), Routine::Play(family)]));
        routines.extend(rules.wins.as_deref().map(Routine::Winners));
        routines.extend(rules.payoffs.as_deref().map(Routine::Payoffs));
        let mut tables = self.tables();
        let mut unit = Unit::new(rules, &mut tables, capture)?;
        routines.into_iter().try_for_each(|routine| unit.add(routine).map(drop))?;
        Ok(unit.finish()?.listing().to_string())
    }

    /// Runs compiled code, again from the start whenever the arena has had to grow. `None` means that it bailed out.
    #[inline]
    pub fn attempt<T>(&self, mut work: impl FnMut(&mut Machine, &mut MoveList) -> Option<T>) -> Option<T> {
        Workspace::with(|workspace| {
            loop {
                let mut registers = self.registers(&mut workspace.arena);
                let result = work(&mut Machine::new(self, &mut registers), &mut workspace.moves);
                if result.is_some() || registers[Register::Full] == 0 {
                    return result;
                }
                workspace.grow_arena(&self.limits)?;
            }
        })
    }

    #[inline]
    fn registers(&self, arena: &mut [u64]) -> Registers {
        let mut registers = Registers::default();
        let (arena, here) = (arena.as_mut_ptr_range(), &raw const registers as usize);
        let stack = stacker::remaining_stack().unwrap_or(0).saturating_sub(STACK_RESERVE);
        registers[Register::Top] = arena.start as i64;
        registers[Register::End] = arena.end as i64;
        registers[Register::Stop] = self.limits.stop_flag().as_ptr() as i64;
        // Calls that are inlined below the last one that is made go uncounted, but they are fewer than this.
        registers[Register::Depth] = (MAX_CALL_DEPTH - LARGE) as i64;
        registers[Register::StackFloor] = here.saturating_sub(stack) as i64;
        registers[Register::Program] = std::ptr::from_ref(self) as i64;
        registers
    }
}
