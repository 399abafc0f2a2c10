//! Owns machine code, from its definition until the last handle on it is dropped.

use std::any::Any;
use std::fmt::{Display, Write};
use std::mem::ManuallyDrop;
use std::sync::{Arc, OnceLock};

use cranelift_codegen::Context;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{AbiParam, FuncRef, InstBuilder, Signature, Value};
use cranelift_codegen::isa::{CallConv, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId, Module as _, default_libcall_names};
use ludex_diagnostic::Diagnostic;
use ludex_game::{Error, Result};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::stack;

/// Which texts to keep of the functions that are defined.
#[derive(Clone, Copy, Debug, Default)]
pub struct Capture {
    pub ir: bool,
    pub assembly: bool,
}

/// Functions that are being defined. All their parameters and results are 64-bit words, passed as C passes them.
pub struct Module {
    memory: CodeMemory,
    context: Context,
    builder_context: FunctionBuilderContext,
    capture: Capture,
    listing: String,
    defined: Vec<FuncId>,
    largest_frame: usize,
}

/// The code, and the tables whose addresses it holds.
struct CodeMemory {
    jit: ManuallyDrop<JITModule>,
    kept: Vec<Box<dyn Any + Send>>,
}

impl Drop for CodeMemory {
    fn drop(&mut self) {
        // SAFETY: the field is not used again, and whoever may still call the code holds a `Code`, which owns this.
        unsafe { ManuallyDrop::take(&mut self.jit).free_memory() }
    }
}

/// Fails if cranelift cannot make code for this machine.
pub fn check_host() -> Result<()> {
    host().map(drop)
}

fn host() -> Result<OwnedTargetIsa> {
    static HOST: OnceLock<Result<OwnedTargetIsa, String>> = OnceLock::new();
    HOST.get_or_init(describe_host).clone().map_err(|cause| {
        Diagnostic::error(format!("rules cannot be compiled for this machine: {cause}"))
            .note("the interpreter runs on any machine")
            .into()
    })
}

fn describe_host() -> Result<OwnedTargetIsa, String> {
    if usize::BITS != 64 || cfg!(target_endian = "big") {
        return Err("it is not a 64-bit little-endian one".to_string());
    }
    let mut flags = settings::builder();
    for (name, value) in [
        ("opt_level", "speed"),
        ("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }),
        ("enable_llvm_abi_extensions", "true"),
        // Only inline probes need no support from a runtime library.
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
        ("unwind_info", "false"),
        ("use_colocated_libcalls", "false"),
        ("is_pic", "false"),
    ] {
        flags.set(name, value).map_err(|error| error.to_string())?;
    }
    cranelift_native::builder()?.finish(settings::Flags::new(flags)).map_err(|error| error.to_string())
}

fn failure(cause: impl Display) -> Error {
    Diagnostic::error(format!("the rules could not be compiled: {cause}")).into()
}

fn signature(convention: CallConv, parameters: usize, results: usize) -> Signature {
    let words = |count| vec![AbiParam::new(I64); count];
    Signature { params: words(parameters), returns: words(results), call_conv: convention }
}

impl Module {
    pub fn new(capture: Capture) -> Result<Module> {
        let jit = JITModule::new(JITBuilder::with_isa(host()?, default_libcall_names()));
        Ok(Module {
            context: jit.make_context(),
            memory: CodeMemory { jit: ManuallyDrop::new(jit), kept: Vec::new() },
            builder_context: FunctionBuilderContext::new(),
            capture,
            listing: String::new(),
            defined: Vec::new(),
            largest_frame: 0,
        })
    }

    pub fn declare(&mut self, parameters: usize, results: usize) -> FuncId {
        self.memory.declare(parameters, results)
    }

    /// Compiles a declared function. `build` starts in the entry block, gets the parameters, and need seal no block.
    pub fn define(
        &mut self,
        function: FuncId,
        name: &str,
        build: impl for<'f> FnOnce(&mut FunctionBuilder<'f>, &mut Linker<'f>, &[Value]),
    ) -> Result<()> {
        self.context.clear();
        self.context.func.signature = self.memory.jit.declarations().get_function_decl(function).signature.clone();
        self.context.set_disasm(self.capture.assembly);
        let configuration = self.memory.jit.target_config();
        let mut builder = FunctionBuilder::new(&mut self.context.func, &mut self.builder_context);
        let entry = builder.create_block();
        builder.append_block_params_for_function_params(entry);
        builder.switch_to_block(entry);
        builder.seal_block(entry);
        let parameters = builder.block_params(entry).to_vec();
        build(&mut builder, &mut Linker { memory: &mut self.memory, imported: FxHashMap::default() }, &parameters);
        builder.seal_all_blocks();
        builder.finalize(configuration);
        self.compile(function, name)
    }

    fn compile(&mut self, function: FuncId, name: &str) -> Result<()> {
        let compiled = self.memory.jit.define_function(function, &mut self.context);
        compiled.map_err(|error| failure(format_args!("in `{name}`: {error:?}")))?;
        self.defined.push(function);
        let layout = self.context.compiled_code().and_then(|code| code.buffer.frame_layout());
        let layout = layout.ok_or_else(|| failure(format_args!("the frame of `{name}` has no known size")))?;
        // The return address and the caller's frame pointer lie above the frame.
        self.largest_frame = self.largest_frame.max(layout.frame_to_fp_offset as usize + 16);
        // Writing to a string cannot fail.
        if self.capture.ir {
            let _ = writeln!(self.listing, "; {name}\n{}", self.context.func.display());
        }
        if let Some(assembly) = self.context.compiled_code().and_then(|code| code.vcode.as_ref()) {
            let _ = writeln!(self.listing, "; {name}\n{assembly}");
        }
        Ok(())
    }

    /// Makes the code executable. Every function that is called must have been defined.
    pub fn finish(mut self) -> Result<Code> {
        self.memory.jit.finalize_definitions().map_err(failure)?;
        let address = |function: &FuncId| (*function, self.memory.jit.get_finalized_function(*function) as usize);
        let addresses = self.defined.iter().map(address).collect();
        Ok(Code(Arc::new(Finished {
            addresses,
            largest_frame: self.largest_frame,
            listing: self.listing,
            _memory: Mutex::new(self.memory),
        })))
    }
}

impl CodeMemory {
    fn declare(&mut self, parameters: usize, results: usize) -> FuncId {
        let signature = signature(self.jit.isa().default_call_conv(), parameters, results);
        self.jit.declare_anonymous_function(&signature).expect("a function without a name clashes with no other")
    }
}

/// Lets the function that is being defined refer to what lies outside it.
pub struct Linker<'m> {
    memory: &'m mut CodeMemory,
    imported: FxHashMap<FuncId, FuncRef>,
}

impl Linker<'_> {
    /// Declares a function that the module must define later.
    pub fn declare(&mut self, parameters: usize, results: usize) -> FuncId {
        self.memory.declare(parameters, results)
    }

    /// Calls a function of this module, and gives its results.
    pub fn call(&mut self, builder: &mut FunctionBuilder, function: FuncId, arguments: &[Value]) -> Vec<Value> {
        let callee = *self.imported.entry(function).or_insert_with(|| {
            let callee = self.memory.jit.declare_func_in_func(function, builder.func);
            // The system may place two functions further apart than a near call reaches.
            builder.func.dfg.ext_funcs[callee].colocated = false;
            callee
        });
        let call = builder.ins().call(callee, arguments);
        builder.inst_results(call).to_vec()
    }

    /// Calls an `extern "C"` function that takes words or pointers and returns one word.
    pub fn call_host(&mut self, builder: &mut FunctionBuilder, helper: *const (), arguments: &[Value]) -> Value {
        let address = builder.ins().iconst(I64, helper as i64);
        let signature = signature(self.memory.jit.isa().default_call_conv(), arguments.len(), 1);
        let signature = builder.import_signature(signature);
        let call = builder.ins().call_indirect(signature, address, arguments);
        builder.inst_results(call)[0]
    }

    /// Keeps a table for as long as the code lives, and gives its address.
    pub fn table<T: Send + 'static>(&mut self, table: Vec<T>) -> i64 {
        let address = table.as_ptr() as i64;
        self.memory.kept.push(Box::new(table));
        address
    }
}

/// A shared handle on executable code, which is freed when the last handle is dropped.
#[derive(Clone)]
pub struct Code(Arc<Finished>);

struct Finished {
    addresses: FxHashMap<FuncId, usize>,
    largest_frame: usize,
    listing: String,
    /// Never locked: the lock only lets threads share the owner.
    _memory: Mutex<CodeMemory>,
}

impl Code {
    /// A handle on a defined function.
    ///
    /// # Safety
    ///
    /// `F` must be an `extern "C"` function pointer with the words that the function was declared with.
    pub unsafe fn entry<F: Copy>(&self, function: FuncId) -> Entry<F> {
        const { assert!(size_of::<F>() == size_of::<usize>()) };
        // SAFETY: the caller promises that `F` is a pointer to such a function as lies at this address.
        let pointer = unsafe { std::mem::transmute_copy(&self.0.addresses[&function]) };
        Entry { pointer, largest_frame: self.0.largest_frame, code: self.clone() }
    }

    /// The texts that [`Capture`] asked for.
    pub fn listing(&self) -> &str {
        &self.0.listing
    }
}

/// A compiled function, which keeps its code alive.
#[derive(Clone)]
pub struct Entry<F> {
    pointer: F,
    largest_frame: usize,
    code: Code,
}

impl<F: Copy> Entry<F> {
    /// Lends the function to `call`, with room on the stack for its frame. It must call no other compiled function.
    #[inline]
    pub fn call<T>(&self, call: impl FnOnce(F) -> T) -> T {
        stack::with_room_for(self.largest_frame, || call(self.pointer))
    }

    /// The bytes in the largest frame of all the code that was compiled with this function.
    #[inline]
    pub fn largest_frame(&self) -> usize {
        self.largest_frame
    }

    /// The function, which must not be called once this handle is dropped, nor without room for its frames.
    #[inline]
    pub fn pointer(&self) -> F {
        self.pointer
    }

    /// The texts that [`Capture`] asked for, of all the code that was compiled with this function.
    pub fn listing(&self) -> &str {
        self.code.listing()
    }
}

#[cfg(test)]
mod tests {
    use cranelift_codegen::ir::MemFlagsData;
    use pretty_assertions::assert_eq;

    use super::*;

    extern "C" fn triple(word: u64) -> u64 {
        3 * word
    }

    #[test]
    fn a_handle_keeps_its_functions_and_tables_alive() {
        let mut module = Module::new(Capture { ir: true, assembly: true }).unwrap();
        let (outer, inner) = (module.declare(1, 1), module.declare(0, 1));
        let defined = module.define(outer, "outer", |builder, linker, parameters| {
            let constant = linker.call(builder, inner, &[])[0];
            let tripled = linker.call_host(builder, triple as *const (), parameters);
            let sum = builder.ins().iadd(constant, tripled);
            builder.ins().return_(&[sum]);
        });
        defined.unwrap();
        let defined = module.define(inner, "inner", |builder, linker, _| {
            let table = builder.ins().iconst(I64, linker.table(vec![5u64, 100]));
            let second = builder.ins().load(I64, MemFlagsData::trusted(), table, 8);
            builder.ins().return_(&[second]);
        });
        defined.unwrap();
        let code = module.finish().unwrap();
        assert_eq!(code.listing().matches("; outer").count(), 2);
        // SAFETY: `outer` takes one word and returns one.
        let entry = unsafe { code.entry::<extern "C" fn(u64) -> u64>(outer) };
        drop(code);
        assert_eq!(entry.pointer()(7), 121);
    }
}
