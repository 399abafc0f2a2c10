//! Lowers rules to cranelift's IR.
//!
//! Lowering folds what it can: an [`Operand`] knows its constants and the ranges of its words, and a check that these
//! decide is not emitted. Emitted code reports no fault, but returns [`BAILED`]. It must do so wherever the interpreter
//! would find a fault, and may do so anywhere else.

mod arithmetic;
mod calls;
mod comparison;
mod conditions;
mod constants;
mod control;
mod conversion;
mod domains;
mod drawing;
mod entries;
mod expressions;
mod flat;
mod folds;
mod legality;
mod lists;
mod memory;
mod operand;
mod ordinal;
mod outlining;
mod packed;
mod planes;
mod pushdown;
mod rows;
mod sets;
mod spelling;
mod statements;
mod sweeps;
mod word;

use cranelift_codegen::ir::Value;
use cranelift_codegen::ir::types::I64;
use cranelift_frontend::FunctionBuilder;
use cranelift_module::FuncId;
use ludex_game::Result;
use ludex_ir::{Expr, Rules};
use rustc_hash::FxHashSet;

use self::calls::{Binding, Callees};
pub use self::constants::ConstantPool;
use self::control::{Label, MutableWord};
pub use self::entries::Routine;
use self::operand::Operand;
pub use self::sweeps::SweepNote;
use self::word::Word;
use crate::module::{Capture, Code, Linker, Module};
use crate::run::{BAILED, Register};

/// The code that follows is unreachable, and the current block has been closed. It is passed up with `?`, so that no
/// dead code is emitted.
struct Diverged;

type Lowered<T = ()> = Result<T, Diverged>;

/// Emits what is done with each element of a domain.
type Visit<'v, 'a, 'f> = &'v mut dyn FnMut(&mut Emitter<'a, 'f>, Operand<'a>) -> Lowered;

/// Routines that are compiled together, and share the functions that they call.
pub struct CompilationUnit<'a> {
    module: Module,
    rules: &'a Rules,
    pool: &'a mut ConstantPool,
    callees: Callees,
}

impl<'a> CompilationUnit<'a> {
    /// The code must not outlive the pool.
    pub fn new(rules: &'a Rules, pool: &'a mut ConstantPool, capture: Capture) -> Result<CompilationUnit<'a>> {
        Ok(CompilationUnit { module: Module::new(capture)?, rules, pool, callees: Callees::new(rules) })
    }

    /// Compiles a routine to a [`crate::run::Native`], with all that it calls.
    pub fn add(&mut self, routine: Routine) -> Result<FuncId> {
        let function = self.module.declare(6, 1);
        self.define(function, &routine.name(self.rules), |emitter, parameters| emitter.routine(routine, parameters))?;
        while let Some((function, callee)) = self.callees.take_pending() {
            self.define(function, callee.name(), |emitter, parameters| emitter.callee(&callee, parameters))?;
        }
        Ok(function)
    }

    /// What became of each loop over a board so far.
    pub fn sweep_notes(&self) -> &[SweepNote] {
        &self.callees.sweeps.notes
    }

    pub fn finish(self) -> Result<Code> {
        self.module.finish()
    }

    /// The function's first two parameters are the registers and the state, and `body` gets the rest.
    fn define(
        &mut self,
        function: FuncId,
        name: &str,
        body: impl FnOnce(&mut Emitter, &[Word]) -> Lowered<Word>,
    ) -> Result<()> {
        self.module.define(function, name, |builder, linker, parameters| {
            let mut emitter = Emitter::new(builder, linker, self.rules, self.pool, &mut self.callees, parameters);
            let parameters: Vec<Word> = parameters[2..].iter().map(|value| Word::any(*value)).collect();
            if let Ok(result) = body(&mut emitter, &parameters) {
                emitter.return_word(result);
            }
            emitter.close();
        })
    }
}

/// The address of a state.
#[derive(Clone, Copy)]
struct StatePointer {
    address: Word,
    /// Nothing writes to it while this function runs, so its loads may leave loops.
    frozen: bool,
}

/// What a `require` does.
#[derive(Clone, Copy)]
enum Requirement {
    /// Nothing, as the move is known to be legal.
    Met,
    Otherwise(Label),
}

/// Emits one function.
struct Emitter<'a, 'f> {
    builder: &'a mut FunctionBuilder<'f>,
    linker: &'a mut Linker<'f>,
    rules: &'a Rules,
    pool: &'a mut ConstantPool,
    callees: &'a mut Callees,
    registers: Word,
    state: StatePointer,
    /// The state before the step.
    before: StatePointer,
    /// The player whose move is being judged or made.
    acting: Option<Word>,
    requirement: Requirement,
    locals: Vec<Binding<'a>>,
    /// The conditions that need no test, each with its truth, because an enclosing loop visits only the elements that
    /// give it.
    known_conditions: Vec<(*const Expr, bool)>,
    /// How many inlined calls lie around this point.
    inlined: i64,
    /// How many copies of this point the unrolled loops around it make.
    copies: usize,
    /// The most rounds that the loops so far in the current loop's body make without polling.
    unpolled: u64,
    /// Where the free part of the arena starts.
    top: MutableWord,
    /// Whether something that the current loop's body took from the arena outlives its round.
    escapes: bool,
    /// The labels that have been jumped to, and are not yet bound.
    reached: FxHashSet<Label>,
    /// Where code goes to bail out.
    bail: Label,
    /// Where code goes to bail out and ask for a larger arena.
    full: Label,
}

impl<'a, 'f> Emitter<'a, 'f> {
    fn new(
        builder: &'a mut FunctionBuilder<'f>,
        linker: &'a mut Linker<'f>,
        rules: &'a Rules,
        pool: &'a mut ConstantPool,
        callees: &'a mut Callees,
        parameters: &[Value],
    ) -> Emitter<'a, 'f> {
        let state = StatePointer { address: Word::any(parameters[1]), frozen: true };
        let mut emitter = Emitter {
            top: MutableWord::new(builder.declare_var(I64)),
            bail: Label::cold(builder),
            full: Label::cold(builder),
            builder,
            linker,
            rules,
            pool,
            callees,
            registers: Word::any(parameters[0]),
            state,
            before: state,
            acting: None,
            requirement: Requirement::Met,
            locals: Vec::new(),
            known_conditions: Vec::new(),
            inlined: 0,
            copies: 1,
            unpolled: 0,
            escapes: false,
            reached: FxHashSet::default(),
        };
        let top = emitter.register(Register::Top);
        emitter.set(emitter.top, top);
        emitter
    }

    /// Emits the exits that have been jumped to.
    fn close(&mut self) {
        if self.bind_label(self.full).is_ok() {
            self.set_register(Register::Full, Word::TRUE);
            self.bail_out();
        }
        if self.bind_label(self.bail).is_ok() {
            self.return_word(BAILED.into());
        }
    }
}
