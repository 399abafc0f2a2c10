//! Frames and their locals, and calls: small functions are inlined, and others compiled once for each way of use.

use std::any::Any;

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::types::I64;
use cranelift_module::FuncId;
use ludex_ir::{Block, Callee, Comparison, Expr, Function, Local, Procedure, Rules, Type};
use rustc_hash::FxHashMap;

use super::control::Cell;
use super::{Emitter, Lowered, Operand, Requirement, State, Word};
use crate::plan::{Sizes, is_plain};
use crate::run::{BAILED, Register};

/// What a procedure returns when it meets a false `require`.
const REFUSED: i64 = 1;

#[derive(Clone, Default)]
pub(super) enum Binding<'a> {
    #[default]
    Unbound,
    Fixed(Operand<'a>),
    Changing(Changing),
}

/// A value that changes, in its flat form.
#[derive(Clone)]
pub(super) struct Changing {
    cells: Vec<Cell>,
    ty: Type,
}

/// The functions that are called rather than inlined.
pub(super) struct Callees {
    pub sizes: Sizes,
    /// As a callee, a large `resolve` is compiled once rather than with every rule.
    pub resolve: Option<Callee<Block>>,
    /// Keeps the functions that were cut out of others alive, so that none gets the identity of an earlier one.
    pub pieces: Vec<Box<dyn Any>>,
    declared: FxHashMap<(usize, Circumstances), FuncId>,
    pending: Vec<(FuncId, Outlined)>,
}

/// What a function may take for granted about its callers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Circumstances {
    acting: bool,
    tests_requirements: bool,
}

pub(super) struct Outlined {
    code: Code,
    circumstances: Circumstances,
}

enum Code {
    Function(Callee),
    Procedure(Callee<Block>),
}

impl Callees {
    pub fn new(rules: &Rules) -> Callees {
        let resolve = rules.resolve.clone().map(Callee::new);
        Callees {
            sizes: Sizes::default(),
            resolve,
            pieces: Vec::new(),
            declared: FxHashMap::default(),
            pending: Vec::new(),
        }
    }

    pub fn take_pending(&mut self) -> Option<(FuncId, Outlined)> {
        self.pending.pop()
    }
}

impl Outlined {
    pub fn name(&self) -> &str {
        match &self.code {
            Code::Function(callee) => &callee.function().name,
            Code::Procedure(callee) => &callee.function().name,
        }
    }
}

impl<'a> Emitter<'a, '_> {
    pub(super) fn changing(&mut self, ty: &Type) -> Changing {
        Changing { cells: (0..self.tables.width(ty)).map(|_| self.cell(Word::ZERO)).collect(), ty: ty.clone() }
    }

    pub(super) fn current(&mut self, changing: &Changing) -> Lowered<Operand<'a>> {
        let words: Vec<Word> = changing.cells.iter().map(|cell| self.get(*cell)).collect();
        self.restore(&words, &changing.ty)
    }

    pub(super) fn assign_to(&mut self, changing: &Changing, operand: Operand<'a>) -> Lowered {
        self.escapes |= !is_plain(&changing.ty);
        let words = self.flatten(operand, &changing.ty)?;
        changing.cells.iter().zip(words).for_each(|(cell, word)| self.set(*cell, word));
        Ok(())
    }

    pub(super) fn local(&mut self, local: Local) -> Lowered<Operand<'a>> {
        match self.locals[local.0].clone() {
            Binding::Fixed(operand) => Ok(operand),
            Binding::Changing(changing) => self.current(&changing),
            Binding::Unbound => unreachable!("a local is bound before it is read"),
        }
    }

    pub(super) fn bind(&mut self, local: Local, operand: Operand<'a>) -> Lowered {
        if let Binding::Changing(changing) = &self.locals[local.0] {
            return self.assign_to(&changing.clone(), operand);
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
                let changing = Binding::Changing(emitter.changing(&procedure.locals[local.0]));
                if let Binding::Fixed(argument) = std::mem::replace(&mut emitter.locals[local.0], changing) {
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
        let result = self.stack_space(self.tables.width(&function.body.ty));
        self.call_outlined(callee.identity(), Code::Function(callee.clone()), &function.locals, arguments, result)?;
        if !is_plain(&function.body.ty) {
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
        let code = Code::Procedure(callee.clone());
        let status = self.call_outlined(callee.identity(), code, &procedure.locals, arguments, Word::ZERO)?;
        match self.requirement {
            Requirement::Met => Ok(()),
            Requirement::Otherwise(illegal) => self.proceed_if(status, false, illegal),
        }
    }

    fn call_outlined(
        &mut self,
        identity: usize,
        code: Code,
        types: &[Type],
        arguments: Vec<Operand<'a>>,
        result: Word,
    ) -> Lowered<Word> {
        let acting = self.acting.unwrap_or(Word::ZERO);
        let mut words = vec![self.registers, self.state.address, self.before.address, acting, result];
        for (argument, ty) in arguments.into_iter().zip(types) {
            words.extend(self.flatten(argument, ty)?);
        }
        let tests_requirements = matches!((&code, self.requirement), (Code::Procedure(_), Requirement::Otherwise(_)));
        let circumstances = Circumstances { acting: self.acting.is_some(), tests_requirements };
        let function = *self.callees.declared.entry((identity, circumstances)).or_insert_with(|| {
            let function = self.linker.declare(words.len(), 1);
            self.callees.pending.push((function, Outlined { code, circumstances }));
            function
        });
        let (top, depth) = (self.get(self.top), self.register(Register::Depth));
        let deeper = self.subtract(depth, self.inlined);
        self.set_register(Register::Top, top);
        self.set_register(Register::Depth, deeper);
        let words: Vec<_> = words.into_iter().map(|word| self.ssa(word)).collect();
        let status = Word::any(self.linker.call(self.builder, function, &words)[0]);
        self.set_register(Register::Depth, depth);
        self.ensure_that(status, Comparison::NotEqual, BAILED).map(|()| status)
    }

    /// The body of a function that [`Emitter::call_outlined`] calls.
    pub(super) fn callee(&mut self, outlined: &Outlined, parameters: &[Word]) -> Lowered<Word> {
        let [before, acting, result, arguments @ ..] = parameters else { unreachable!("every call passes these") };
        self.before = State { address: *before, frozen: true };
        self.acting = outlined.circumstances.acting.then(|| acting.below(self.rules.players.members.len() as u64));
        self.check_depth()?;
        match &outlined.code {
            Code::Function(callee) => {
                let function = callee.function();
                let value = self
                    .restore_arguments(function, arguments)
                    .and_then(|arguments| self.inline(function, arguments))?;
                let words = self.flatten(value, &function.body.ty)?;
                self.store_all(*result, &words);
                let top = self.get(self.top);
                self.set_register(Register::Top, top);
                Ok(Word::ZERO)
            }
            Code::Procedure(callee) => self.word_or(REFUSED.into(), |emitter, illegal| {
                emitter.state.frozen = false;
                if outlined.circumstances.tests_requirements {
                    emitter.requirement = Requirement::Otherwise(illegal);
                }
                let arguments = emitter.restore_arguments(callee.function(), arguments)?;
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

    fn restore_arguments<Body>(&mut self, function: &Function<Body>, mut words: &[Word]) -> Lowered<Vec<Operand<'a>>> {
        let restore = |ty| {
            let (own, rest) = words.split_at(self.tables.width(ty));
            words = rest;
            self.restore(own, ty)
        };
        function.locals[..function.parameters].iter().map(restore).collect()
    }
}
