//! Locals and calls. Small functions are inlined, and others are compiled once for each [`CallContext`].

use std::any::Any;

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::types::I64;
use cranelift_module::FuncId;
use ludex_ir::{Block, Callee, Comparison, Expr, Function, Local, Procedure, Rules, Type};
use rustc_hash::FxHashMap;

use super::control::MutableWord;
use super::sweeps::Sweeps;
use super::{Emitter, Lowered, Operand, Requirement, StatePointer, Word};
use crate::analysis::{SizeEstimator, irrelevant_to_legality, is_pointer_free};
use crate::run::{BAILED, Register};

/// What a procedure returns when it meets a false `require`.
const REFUSED: i64 = 1;

#[derive(Clone, Default)]
pub(super) enum Binding<'a> {
    #[default]
    Unbound,
    Fixed(Operand<'a>),
    Mutable(Mutable),
}

/// A mutable value, in its flat form.
#[derive(Clone)]
pub(super) struct Mutable {
    cells: Vec<MutableWord>,
    ty: Type,
}

/// The functions that are called rather than inlined.
pub(super) struct Callees {
    pub sizes: SizeEstimator,
    pub sweeps: Sweeps,
    /// See [`irrelevant_to_legality`].
    pub is_irrelevant: Vec<bool>,
    /// As a callee, a large `resolve` is compiled once rather than with every rule.
    pub resolve: Option<Callee<Block>>,
    /// Keeps outlined chunks alive, so that a later one cannot get the identity of an earlier one.
    pub chunks: Vec<Box<dyn Any>>,
    declared: FxHashMap<(usize, CallContext), FuncId>,
    pending: Vec<(FuncId, PendingCallee)>,
}

/// What a function's code is specialised to: whether a player is acting, and whether `require` is tested.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct CallContext {
    acting: bool,
    tests_requirements: bool,
}

/// A function that has been called, and is yet to be compiled.
pub(super) struct PendingCallee {
    code: CalleeKind,
    context: CallContext,
}

enum CalleeKind {
    Function(Callee),
    Procedure(Callee<Block>),
}

impl Callees {
    pub fn new(rules: &Rules) -> Callees {
        let resolve = rules.resolve.clone().map(Callee::new);
        Callees {
            sizes: SizeEstimator::default(),
            sweeps: Sweeps::new(rules),
            is_irrelevant: irrelevant_to_legality(rules),
            resolve,
            chunks: Vec::new(),
            declared: FxHashMap::default(),
            pending: Vec::new(),
        }
    }

    pub fn take_pending(&mut self) -> Option<(FuncId, PendingCallee)> {
        self.pending.pop()
    }
}

impl PendingCallee {
    pub fn name(&self) -> &str {
        match &self.code {
            CalleeKind::Function(callee) => &callee.function().name,
            CalleeKind::Procedure(callee) => &callee.function().name,
        }
    }
}

impl<'a> Emitter<'a, '_> {
    pub(super) fn mutable(&mut self, ty: &Type) -> Mutable {
        Mutable { cells: (0..self.pool.width(ty)).map(|_| self.mutable_word(Word::ZERO)).collect(), ty: ty.clone() }
    }

    pub(super) fn current(&mut self, mutable: &Mutable) -> Lowered<Operand<'a>> {
        let words: Vec<Word> = mutable.cells.iter().map(|cell| self.get(*cell)).collect();
        self.unflatten(&words, &mutable.ty)
    }

    pub(super) fn assign_to(&mut self, mutable: &Mutable, operand: Operand<'a>) -> Lowered {
        self.escapes |= !is_pointer_free(&mutable.ty);
        let words = self.flatten(operand, &mutable.ty)?;
        mutable.cells.iter().zip(words).for_each(|(cell, word)| self.set(*cell, word));
        Ok(())
    }

    pub(super) fn local(&mut self, local: Local) -> Lowered<Operand<'a>> {
        match self.locals[local.0].clone() {
            Binding::Fixed(operand) => Ok(operand),
            Binding::Mutable(mutable) => self.current(&mutable),
            Binding::Unbound => unreachable!("a local is bound before it is read"),
        }
    }

    pub(super) fn bind(&mut self, local: Local, operand: Operand<'a>) -> Lowered {
        if let Binding::Mutable(mutable) = &self.locals[local.0] {
            return self.assign_to(&mutable.clone(), operand);
        }
        self.locals[local.0] = Binding::Fixed(operand);
        Ok(())
    }

    pub(super) fn bind_value(&mut self, local: Local, value: &Expr) -> Lowered {
        self.value(value).and_then(|operand| self.bind(local, operand))
    }

    /// Emits code in a new frame of a function, whose first parameters get these arguments.
    pub(super) fn enter<Body, T>(
        &mut self,
        function: &Function<Body>,
        arguments: Vec<Operand<'a>>,
        body: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let mut frame: Vec<Binding> = arguments.into_iter().map(Binding::Fixed).collect();
        frame.resize(function.locals.len().max(frame.len()), Binding::Unbound);
        let outer = std::mem::replace(&mut self.locals, frame);
        self.inlined += 1;
        let result = body(self);
        self.inlined -= 1;
        self.locals = outer;
        result
    }

    pub(super) fn inline(&mut self, function: &Function, arguments: Vec<Operand<'a>>) -> Lowered<Operand<'a>> {
        self.enter(function, arguments, |emitter| emitter.value(&function.body))
    }

    pub(super) fn inline_procedure(&mut self, procedure: &Procedure, arguments: Vec<Operand<'a>>) -> Lowered {
        self.enter(procedure, arguments, |emitter| {
            for local in procedure.mutable_locals() {
                let mutable = Binding::Mutable(emitter.mutable(&procedure.locals[local.0]));
                if let Binding::Fixed(argument) = std::mem::replace(&mut emitter.locals[local.0], mutable) {
                    emitter.bind(local, argument)?;
                }
            }
            emitter.block(&procedure.body)
        })
    }

    pub(super) fn call(&mut self, callee: &Callee, arguments: Vec<Operand<'a>>) -> Lowered<Operand<'a>> {
        let function = callee.function();
        if self.callees.sizes.is_inlined(callee) {
            return self.inline(function, arguments);
        }
        let result = self.stack_space(self.pool.width(&function.body.ty));
        self.call_outlined(
            callee.identity(),
            CalleeKind::Function(callee.clone()),
            &function.locals,
            arguments,
            result,
        )?;
        if !is_pointer_free(&function.body.ty) {
            let top = self.register(Register::Top);
            self.set(self.top, top);
        }
        self.load_flat(result, &function.body.ty)
    }

    pub(super) fn run(&mut self, callee: &Callee<Block>, arguments: Vec<Operand<'a>>) -> Lowered {
        let procedure = callee.function();
        if self.callees.sizes.is_inlined(callee) {
            return self.inline_procedure(procedure, arguments);
        }
        let code = CalleeKind::Procedure(callee.clone());
        let status = self.call_outlined(callee.identity(), code, &procedure.locals, arguments, Word::ZERO)?;
        match self.requirement {
            Requirement::Met => Ok(()),
            Requirement::Otherwise(illegal) => self.proceed_if(status, false, illegal),
        }
    }

    fn call_outlined(
        &mut self,
        identity: usize,
        code: CalleeKind,
        types: &[Type],
        arguments: Vec<Operand<'a>>,
        result: Word,
    ) -> Lowered<Word> {
        let acting = self.acting.unwrap_or(Word::ZERO);
        let mut words = vec![self.registers, self.state.address, self.before.address, acting, result];
        for (argument, ty) in arguments.into_iter().zip(types) {
            words.extend(self.flatten(argument, ty)?);
        }
        let tests_requirements =
            matches!((&code, self.requirement), (CalleeKind::Procedure(_), Requirement::Otherwise(_)));
        let context = CallContext { acting: self.acting.is_some(), tests_requirements };
        let function = *self.callees.declared.entry((identity, context)).or_insert_with(|| {
            let function = self.linker.declare(words.len(), 1);
            self.callees.pending.push((function, PendingCallee { code, context }));
            function
        });
        let top = self.get(self.top);
        let depth = self.register(Register::Depth);
        let deeper = self.subtract(depth, self.inlined);
        self.set_register(Register::Top, top);
        self.set_register(Register::Depth, deeper);
        let words: Vec<_> = words.into_iter().map(|word| self.ssa(word)).collect();
        let status = Word::any(self.linker.call(self.builder, function, &words)[0]);
        self.set_register(Register::Depth, depth);
        self.ensure_that(status, Comparison::NotEqual, BAILED).map(|()| status)
    }

    /// The body of a function that [`Emitter::call_outlined`] calls.
    pub(super) fn callee(&mut self, pending_callee: &PendingCallee, parameters: &[Word]) -> Lowered<Word> {
        let [before, acting, result, arguments @ ..] = parameters else { unreachable!("every call passes these") };
        self.before = StatePointer { address: *before, frozen: true };
        self.acting = pending_callee.context.acting.then(|| acting.below(self.rules.players.members.len() as u64));
        self.check_depth()?;
        match &pending_callee.code {
            CalleeKind::Function(callee) => {
                let function = callee.function();
                let value = self
                    .unflatten_arguments(function, arguments)
                    .and_then(|arguments| self.inline(function, arguments))?;
                let words = self.flatten(value, &function.body.ty)?;
                self.store_all(*result, &words);
                let top = self.get(self.top);
                self.set_register(Register::Top, top);
                Ok(Word::ZERO)
            }
            CalleeKind::Procedure(callee) => self.word_or(REFUSED.into(), |emitter, illegal| {
                emitter.state.frozen = false;
                if pending_callee.context.tests_requirements {
                    emitter.requirement = Requirement::Otherwise(illegal);
                }
                let arguments = emitter.unflatten_arguments(callee.function(), arguments)?;
                emitter.inline_procedure(callee.function(), arguments).map(|()| Word::ZERO)
            }),
        }
    }

    fn check_depth(&mut self) -> Lowered {
        let (depth, floor) = (self.register(Register::Depth), self.register(Register::StackFloor));
        self.ensure_that(depth, Comparison::Greater, Word::ZERO)?;
        let stack = Word::any(self.builder.ins().get_stack_pointer(I64));
        let has_room = self.is_below(floor, stack);
        self.ensure(has_room)?;
        self.poll()
    }

    fn unflatten_arguments<Body>(
        &mut self,
        function: &Function<Body>,
        mut words: &[Word],
    ) -> Lowered<Vec<Operand<'a>>> {
        let unflatten = |ty| {
            let (own, rest) = words.split_at(self.pool.width(ty));
            words = rest;
            self.unflatten(own, ty)
        };
        function.locals[..function.parameters].iter().map(unflatten).collect()
    }
}
