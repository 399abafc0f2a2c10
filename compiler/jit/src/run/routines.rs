//! The routines of one game, each kind compiled when it is first wanted.

use std::sync::{Arc, OnceLock};

use ludex_game::{Limits, Result};
use ludex_ir::{Expr, ExprKind, Fragment, MAX_CALL_DEPTH, Rules, Turns};
use ludex_optimise::sweep::Support;
use parking_lot::{Mutex, MutexGuard};

use super::workspace::{MoveList, Register, Registers, Workspace};
use super::{Native, Runner};
use crate::analysis::{INLINE_LIMIT, RuleIndex, RuleTemplate, RuleTemplates};
use crate::lower::{CompilationUnit, ConstantPool, Routine, SweepNote};
use crate::module::{Capture, Entry};
use crate::stack;

/// Routines that are not compiled until they are wanted. They must not outlive their [`Routines`].
#[derive(Default)]
pub struct LazyCode(OnceLock<Option<Vec<Entry<Native>>>>);

pub struct Routines {
    pub rules: Arc<Rules>,
    pub limits: Limits,
    pool: OnceLock<Mutex<ConstantPool>>,
    dispatch: OnceLock<Dispatch>,
    pub(super) over: LazyCode,
    pub(super) on_turn: LazyCode,
    pub(super) winners: LazyCode,
    pub(super) payoffs: LazyCode,
    pub(super) resolve: LazyCode,
    pub(super) list: LazyCode,
    pub(super) count: LazyCode,
    pub(super) support: LazyCode,
    /// The first rule whose listing uses the support.
    supported: OnceLock<Option<usize>>,
    pub(super) weight: LazyCode,
    pub(super) play: LazyCode,
    pub(super) body: LazyCode,
    pub(super) draw: LazyCode,
    /// For each player, if there are views.
    pub(super) views: Vec<LazyCode>,
    /// For each term of `repetitions`.
    pub(super) keys: Vec<LazyCode>,
}

/// Finds the rules, and their code, for a state or a move.
pub(super) struct Dispatch {
    pub templates: RuleTemplates,
    pub chance: RuleIndex,
    pub players: RuleIndex,
    /// The number of each rule's first move.
    pub firsts: Vec<u64>,
    pub has_weights: bool,
    pub end_reads_stuck: bool,
    /// Whether a step is one move's body and nothing else, so that [`Routine::Count`] finds all its faults.
    pub counts_steps: bool,
}

impl Routines {
    pub fn new(rules: Arc<Rules>, limits: Limits) -> Routines {
        let [over, on_turn, winners, payoffs, resolve, list, count, support, weight, play, body, draw] =
            Default::default();
        let (pool, dispatch, supported) = Default::default();
        let views = rules.views.iter().flatten().map(|_| LazyCode::default()).collect();
        let keys = rules.repetitions.iter().flat_map(|kept| &kept.terms).map(|_| LazyCode::default()).collect();
        Routines {
            rules,
            limits,
            pool,
            dispatch,
            over,
            on_turn,
            winners,
            payoffs,
            resolve,
            list,
            count,
            support,
            supported,
            weight,
            play,
            body,
            draw,
            views,
            keys,
        }
    }

    #[inline]
    pub fn words(&self) -> usize {
        self.rules.layout.words()
    }

    fn pool(&self) -> MutexGuard<'_, ConstantPool> {
        self.pool.get_or_init(|| ConstantPool::new(&self.rules).into()).lock()
    }

    #[inline]
    pub(super) fn dispatch(&self) -> &Dispatch {
        self.dispatch.get_or_init(|| {
            stack::with_room_to_compile(|| Dispatch {
                templates: RuleTemplates::new(&self.rules, &mut self.pool()),
                chance: RuleIndex::new(&self.rules, true),
                players: RuleIndex::new(&self.rules, false),
                firsts: self.rules.moves.iter().map(|rule| rule.first).collect(),
                has_weights: self.rules.moves.iter().any(|rule| rule.weight.is_some()),
                counts_steps: self.rules.resolve.is_none() && !self.rules.info().simultaneous,
                end_reads_stuck: Fragment::reachable([Fragment::Expr(&self.rules.over.body)])
                    .any(|node| matches!(node, Fragment::Expr(Expr { kind: ExprKind::Stuck, .. }))),
            })
        })
    }

    pub fn templates(&self) -> &[RuleTemplate] {
        &self.dispatch().templates.templates
    }

    /// Whether [`Runner::draw`] can be used, and gains anything over listing the moves.
    pub fn can_draw(&self) -> bool {
        let (rules, templates) = (&*self.rules, self.templates());
        let gains = |template: &RuleTemplate| {
            let rule = template.rule(rules);
            (rule.requires && !rule.chance) || template.rows(rules).is_some() || template.tail(rules).is_some()
        };
        !rules.info().simultaneous
            && self.rules.discount.is_none()
            && !templates.iter().any(RuleTemplate::is_shared)
            && stack::with_room_to_compile(|| templates.iter().any(gains))
    }

    /// The game's support, if the moves of some rule are judged by it.
    #[inline]
    pub(super) fn used_support(&self) -> Option<&Support> {
        let (rules, templates) = (&*self.rules, self.templates());
        let uses = |it: &RuleTemplate| it.rule(rules).requires && it.with_doubts(rules).is_some_and(Result::is_ok);
        let user = self.supported.get_or_init(|| stack::with_room_to_compile(|| templates.iter().position(uses)));
        templates[(*user)?].support(rules)
    }

    #[inline]
    pub(super) fn single<'l>(&self, lazy: &'l LazyCode, routine: Routine) -> Option<&'l Entry<Native>> {
        let entries = lazy.0.get().or_else(|| self.compile(lazy, &[routine]))?;
        Some(&entries.as_ref()?[0])
    }

    /// The code of one kind of routine for each template.
    #[inline]
    pub(super) fn for_templates<'p>(
        &'p self,
        lazy: &'p LazyCode,
        kind: fn(&'p RuleTemplate) -> Routine<'p>,
    ) -> Option<&'p [Entry<Native>]> {
        let routines = || self.dispatch().templates.templates.iter().map(kind).collect::<Vec<_>>();
        lazy.0.get().or_else(|| self.compile(lazy, &routines()))?.as_deref()
    }

    /// Gives nothing if the work must stop, so that a later call tries again.
    #[cold]
    fn compile<'l>(&self, lazy: &'l LazyCode, routines: &[Routine]) -> Option<&'l Option<Vec<Entry<Native>>>> {
        let mut pool = self.pool();
        if lazy.0.get().is_none() {
            let entries = stack::with_room_to_compile(|| self.compile_together(routines, &mut pool));
            self.limits.check().ok()?;
            debug_assert!(entries.is_ok(), "{:?}", entries.as_ref().err());
            lazy.0.get_or_init(|| entries.ok());
        }
        lazy.0.get()
    }

    fn compile_together(&self, routines: &[Routine], pool: &mut ConstantPool) -> Result<Vec<Entry<Native>>> {
        let mut unit = CompilationUnit::new(&self.rules, pool, Capture::default())?;
        let functions = routines.iter().map(|routine| self.limits.check().and_then(|()| unit.add(*routine)));
        let functions = functions.collect::<Result<Vec<_>>>()?;
        let code = unit.finish()?;
        // SAFETY: `CompilationUnit::add` declares each routine with the words of a `Native`.
        Ok(functions.into_iter().map(|function| unsafe { code.entry(function) }).collect())
    }

    /// The texts that `capture` asks for, of the routines that a position is expanded or played with, and what became
    /// of their loops over boards.
    pub fn listing(&self, capture: Capture) -> Result<(String, Vec<SweepNote>)> {
        let rules = &self.rules;
        let templates = &self.dispatch().templates.templates;
        let mut routines = vec![Routine::Truth(&rules.over)];
        routines.extend(matches!(rules.turns, Turns::Rule(_)).then_some(Routine::OnTurn));
        routines.extend(templates.iter().flat_map(|template| [Routine::List(template), Routine::Play(template)]));
        routines.extend(self.used_support().map(Routine::Support));
        routines.extend(rules.wins.as_deref().map(Routine::Winners));
        routines.extend(rules.payoffs.as_deref().map(Routine::Payoffs));
        routines.extend(self.can_draw().then_some(Routine::Draw(templates)));
        let mut pool = self.pool();
        let mut unit = CompilationUnit::new(rules, &mut pool, capture)?;
        routines.into_iter().try_for_each(|routine| unit.add(routine).map(drop))?;
        let notes = unit.sweep_notes().to_vec();
        Ok((unit.finish()?.listing().to_string(), notes))
    }

    /// Runs compiled code, again from the start whenever the arena has had to grow. `None` means that it bailed out.
    #[inline]
    pub fn attempt<T>(&self, mut work: impl FnMut(&mut Runner, &mut MoveList) -> Option<T>) -> Option<T> {
        Workspace::with(|workspace| {
            loop {
                let mut registers = self.registers(workspace);
                let result = work(&mut Runner::new(self, &mut registers), &mut workspace.moves);
                if result.is_some() || registers[Register::Full] == 0 {
                    return result;
                }
                workspace.grow_arena(&self.limits)?;
            }
        })
    }

    #[inline]
    fn registers(&self, workspace: &mut Workspace) -> Registers {
        let mut registers = Registers::default();
        workspace.spelled.words.clear();
        workspace.spelled.reveals.clear();
        registers[Register::Spelled] = std::ptr::from_mut(&mut workspace.spelled) as i64;
        let arena = workspace.arena.as_mut_ptr_range();
        registers[Register::Top] = arena.start as i64;
        registers[Register::End] = arena.end as i64;
        registers[Register::Stop] = self.limits.stop_flag().as_ptr() as i64;
        // The calls that are inlined into the innermost function are not counted, but there are fewer of them than
        // this.
        registers[Register::Depth] = (MAX_CALL_DEPTH - INLINE_LIMIT) as i64;
        registers[Register::StackFloor] = stack::floor(0).map_or(i64::MAX, |floor| floor as i64);
        registers[Register::Routines] = std::ptr::from_ref(self) as i64;
        registers
    }
}
