//! Loads, stores, the registers and the arena.

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, StackSlot, StackSlotData, StackSlotKind, Value};
use ludex_ir::{Comparison, Interval};

use super::{Emitter, Lowered, Word};
use crate::run::{MAX_ARENA_WORDS, Register, helpers};

/// Longer runs of words are copied and cleared by the host.
const MAX_INLINE_WORDS: i64 = 12;

impl Emitter<'_, '_> {
    /// The address so many words further on.
    pub(super) fn advance(&mut self, address: Word, words: impl Into<Word>) -> Word {
        self.multiply_add(words.into(), 8i64, address)
    }

    fn locate_word(&mut self, address: Word, index: Word) -> (Value, i32) {
        match index.known().and_then(|index| i32::try_from(index.checked_mul(8)?).ok()) {
            Some(offset) => (self.ssa(address), offset),
            None => {
                let address = self.advance(address, index);
                (self.ssa(address), 0)
            }
        }
    }

    fn load_with(&mut self, flags: MemFlagsData, address: Word, index: Word) -> Word {
        let (base, offset) = self.locate_word(address, index);
        Word::any(self.builder.ins().load(I64, flags, base, offset))
    }

    pub(super) fn load(&mut self, address: Word, index: impl Into<Word>) -> Word {
        self.load_with(MemFlagsData::trusted(), address, index.into())
    }

    pub(super) fn store(&mut self, address: Word, index: impl Into<Word>, word: Word) {
        let (base, offset) = self.locate_word(address, index.into());
        let value = self.ssa(word);
        self.builder.ins().store(MemFlagsData::trusted(), value, base, offset);
    }

    pub(super) fn load_all(&mut self, address: Word, count: usize) -> Vec<Word> {
        (0..count).map(|index| self.load(address, index)).collect()
    }

    pub(super) fn store_all(&mut self, address: Word, words: &[Word]) {
        words.iter().enumerate().for_each(|(index, word)| self.store(address, index, *word));
    }

    pub(super) fn state_word(&mut self, index: Word) -> Word {
        // A load at a computed index must stay behind the check of that index.
        let movable = self.state.frozen && index.known().is_some_and(|index| (index as usize) < self.words());
        let flags = MemFlagsData::trusted();
        self.load_with(if movable { flags.with_readonly().with_can_move() } else { flags }, self.state.address, index)
    }

    /// The length of a state.
    pub(super) fn words(&self) -> usize {
        self.rules.layout.words()
    }

    pub(super) fn register(&mut self, register: Register) -> Word {
        self.load(self.registers, register as usize)
    }

    pub(super) fn set_register(&mut self, register: Register, word: Word) {
        self.store(self.registers, register as usize, word);
    }

    pub(super) fn call_host(&mut self, helper: *const (), arguments: &[Word]) -> Word {
        let arguments: Vec<Value> = arguments.iter().map(|word| self.ssa(*word)).collect();
        Word::any(self.linker.call_host(self.builder, helper, &arguments))
    }

    /// The address of some words in this function's frame.
    pub(super) fn stack_space(&mut self, words: usize) -> Word {
        let slot = self.stack_slot(words);
        self.slot_address(slot)
    }

    pub(super) fn stack_slot(&mut self, words: usize) -> StackSlot {
        self.builder.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, 8 * words as u32, 3))
    }

    pub(super) fn slot_address(&mut self, slot: StackSlot) -> Word {
        Word::any(self.builder.ins().stack_addr(I64, slot, 0))
    }

    /// Takes room for `count` elements of `width` words from the arena.
    pub(super) fn allocate(&mut self, count: Word, width: usize) -> Lowered<Word> {
        let modest = self.is_within(count, Interval::new(0, MAX_ARENA_WORDS as i64));
        self.ensure(modest)?;
        let start = self.get(self.top);
        let words = self.multiply(count, width);
        let top = self.advance(start, words);
        let end = self.register(Register::End);
        let fits = self.compare(Comparison::AtMost, top, end);
        self.proceed_if(fits, true, self.full)?;
        self.set(self.top, top);
        Ok(start)
    }

    /// Emits code whose result holds no address, and then frees what it took from the arena.
    pub(super) fn with_arena_scope<T>(&mut self, body: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<T> {
        let top = self.get(self.top);
        let escaped = self.escapes;
        let result = body(self);
        self.escapes = escaped;
        result.inspect(|_| self.set(self.top, top))
    }

    /// The two runs of words may overlap.
    pub(super) fn copy(&mut self, to: Word, from: Word, words: Word) {
        match words.known() {
            Some(count @ 0..=MAX_INLINE_WORDS) => {
                let words = self.load_all(from, count as usize);
                self.store_all(to, &words);
            }
            _ => drop(self.call_host(helpers::copy as *const (), &[to, from, words])),
        }
    }

    pub(super) fn zero(&mut self, address: Word, words: usize) {
        if words as i64 <= MAX_INLINE_WORDS {
            self.store_all(address, &vec![Word::ZERO; words]);
        } else {
            self.call_host(helpers::zero as *const (), &[address, words.into()]);
        }
    }
}
