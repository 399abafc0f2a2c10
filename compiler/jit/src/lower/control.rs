//! Jumps, joins and loops.

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, BlockArg, InstBuilder, MemFlagsData};
use cranelift_frontend::{FunctionBuilder, Variable};
use ludex_ir::{Comparison, Interval};

use super::{Diverged, Emitter, Lowered, Word};
use crate::run::Register;

/// A nest of loops that makes no more rounds than this need not poll.
const MAX_UNPOLLED_ROUNDS: u64 = 1024;
/// How many nodes of rule code a nest of loops may be unrolled to.
const UNROLL_BUDGET: usize = 160;

/// The target of forward jumps.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Label(Block);

impl Label {
    pub fn cold(builder: &mut FunctionBuilder) -> Label {
        let block = builder.create_block();
        builder.set_cold_block(block);
        Label(block)
    }
}

/// The target of forward jumps that each pass some words: a block with parameters.
pub(super) struct JoinPoint {
    label: Label,
    ranges: Vec<Interval>,
}

/// A mutable word, which cranelift turns into SSA values.
#[derive(Clone, Copy)]
pub(super) struct MutableWord(Variable);

impl MutableWord {
    pub fn new(variable: Variable) -> MutableWord {
        MutableWord(variable)
    }
}

impl Emitter<'_, '_> {
    pub(super) fn mutable_word(&mut self, initial: Word) -> MutableWord {
        let cell = MutableWord(self.builder.declare_var(I64));
        self.set(cell, initial);
        cell
    }

    pub(super) fn get(&mut self, cell: MutableWord) -> Word {
        Word::any(self.builder.use_var(cell.0))
    }

    pub(super) fn set(&mut self, cell: MutableWord, word: Word) {
        let value = self.ssa(word);
        self.builder.def_var(cell.0, value);
    }

    /// Sets a cell from its own value, and gives the new one.
    pub(super) fn update(&mut self, cell: MutableWord, change: impl FnOnce(&mut Self, Word) -> Word) -> Word {
        let old = self.get(cell);
        let new = change(self, old);
        self.set(cell, new);
        new
    }

    pub(super) fn label(&mut self) -> Label {
        Label(self.builder.create_block())
    }

    pub(super) fn jump(&mut self, label: Label) -> Diverged {
        self.reached.insert(label);
        self.builder.ins().jump(label.0, &[]);
        Diverged
    }

    /// Falls through if `word != 0` equals `wanted`, and otherwise jumps.
    pub(super) fn proceed_if(&mut self, word: Word, wanted: bool, otherwise: Label) -> Lowered {
        if word.known() == Some(0) || !word.range.contains(0) {
            return if word.range.contains(0) != wanted { Ok(()) } else { Err(self.jump(otherwise)) };
        }
        let condition = self.ssa(word);
        let next = self.label();
        let (nonzero, zero) = if wanted { (next, otherwise) } else { (otherwise, next) };
        self.builder.ins().brif(condition, nonzero.0, &[], zero.0, &[]);
        self.reached.extend([next, otherwise]);
        self.bind_label(next)
    }

    /// Bails out unless the condition holds.
    pub(super) fn ensure(&mut self, condition: Word) -> Lowered {
        self.proceed_if(condition, true, self.bail)
    }

    pub(super) fn ensure_that(&mut self, a: Word, comparison: Comparison, b: impl Into<Word>) -> Lowered {
        let holds = self.compare(comparison, a, b);
        self.ensure(holds)
    }

    pub(super) fn bail_out(&mut self) -> Diverged {
        self.jump(self.bail)
    }

    /// Returns from the function.
    pub(super) fn return_word(&mut self, result: Word) -> Diverged {
        let result = self.ssa(result);
        self.builder.ins().return_(&[result]);
        Diverged
    }

    /// Continues at a label, after the last jump to it has been emitted. The current block must be closed.
    pub(super) fn bind_label(&mut self, label: Label) -> Lowered {
        if !self.reached.remove(&label) {
            return Err(Diverged);
        }
        self.builder.switch_to_block(label.0);
        self.builder.seal_block(label.0);
        Ok(())
    }

    /// Emits code that may jump to its own end.
    pub(super) fn skippable(&mut self, body: impl FnOnce(&mut Self, Label) -> Lowered) -> Lowered {
        let end = self.label();
        let flow = body(self, end);
        if !self.reached.contains(&end) {
            return flow;
        }
        if flow.is_ok() {
            self.jump(end);
        }
        self.bind_label(end)
    }

    pub(super) fn when(&mut self, condition: Word, body: impl FnOnce(&mut Self) -> Lowered) -> Lowered {
        self.skippable(|emitter, end| {
            emitter.proceed_if(condition, true, end)?;
            body(emitter)
        })
    }

    pub(super) fn join_point(&mut self) -> JoinPoint {
        JoinPoint { label: self.label(), ranges: Vec::new() }
    }

    pub(super) fn jump_with(&mut self, join_point: &mut JoinPoint, words: &[Word]) -> Diverged {
        if self.reached.insert(join_point.label) {
            for word in words {
                self.builder.append_block_param(join_point.label.0, I64);
                join_point.ranges.push(word.range);
            }
        }
        join_point.ranges.iter_mut().zip(words).for_each(|(range, word)| *range = range.hull(word.range));
        let arguments: Vec<BlockArg> = words.iter().map(|word| self.ssa(*word).into()).collect();
        self.builder.ins().jump(join_point.label.0, &arguments);
        Diverged
    }

    /// Continues at a join point, and gives the words that were passed to it.
    pub(super) fn bind_join_point(&mut self, join_point: JoinPoint) -> Lowered<Vec<Word>> {
        self.bind_label(join_point.label)?;
        let parameters = self.builder.block_params(join_point.label.0);
        Ok(parameters.iter().zip(join_point.ranges).map(|(value, range)| Word::any(*value).within(range)).collect())
    }

    /// The words from `first`, or if that jumps to its label, those from `second`.
    pub(super) fn either(
        &mut self,
        first: impl FnOnce(&mut Self, Label) -> Lowered<Vec<Word>>,
        second: impl FnOnce(&mut Self) -> Lowered<Vec<Word>>,
    ) -> Lowered<Vec<Word>> {
        let otherwise = self.label();
        let words = first(self, otherwise);
        if !self.reached.contains(&otherwise) {
            return words;
        }
        let mut join_point = self.join_point();
        if let Ok(words) = words {
            self.jump_with(&mut join_point, &words);
        }
        self.bind_label(otherwise)?;
        if let Ok(words) = second(self) {
            self.jump_with(&mut join_point, &words);
        }
        self.bind_join_point(join_point)
    }

    /// The word from `body`, or `otherwise` if that jumps to its label.
    pub(super) fn word_or(
        &mut self,
        otherwise: Word,
        body: impl FnOnce(&mut Self, Label) -> Lowered<Word>,
    ) -> Lowered<Word> {
        Ok(self.either(|emitter, label| Ok(vec![body(emitter, label)?]), |_| Ok(vec![otherwise]))?[0])
    }

    /// A truth value: whether `test` falls through, rather than jumping to its label.
    pub(super) fn decide(&mut self, test: impl FnOnce(&mut Self, Label) -> Lowered) -> Lowered<Word> {
        self.word_or(Word::FALSE, |emitter, otherwise| test(emitter, otherwise).map(|()| Word::TRUE))
    }

    /// Negates a test: falls through where `test` would jump to its label, and jumps where it would fall through.
    pub(super) fn unless(&mut self, otherwise: Label, test: impl FnOnce(&mut Self, Label) -> Lowered) -> Lowered {
        self.skippable(|emitter, end| {
            test(emitter, end)?;
            Err(emitter.jump(otherwise))
        })
    }

    /// Emits a loop that runs `round` until it gives 0 or jumps away. That must happen within `most` rounds, which
    /// decides whether the loop polls.
    pub(super) fn emit_loop(&mut self, most: u64, round: impl FnOnce(&mut Self) -> Lowered<Word>) -> Lowered {
        let head = self.label();
        let top = self.get(self.top);
        let (escaped, unpolled) = (std::mem::take(&mut self.escapes), std::mem::take(&mut self.unpolled));
        self.jump(head);
        self.builder.switch_to_block(head.0);
        let again = round(self);
        let rounds = most.saturating_mul(self.unpolled + 1);
        let polls = rounds > MAX_UNPOLLED_ROUNDS;
        let flow = again.and_then(|again| {
            if !self.escapes {
                self.set(self.top, top);
            }
            if polls {
                self.poll()?;
            }
            self.proceed_if(again, false, head)
        });
        self.builder.seal_block(head.0);
        self.escapes |= escaped;
        self.unpolled = unpolled + if polls { 0 } else { rounds };
        flow
    }

    /// Runs `body` for each of `0..count`.
    pub(super) fn repeat(&mut self, count: Word, body: impl FnOnce(&mut Self, Word) -> Lowered) -> Lowered {
        let some = self.compare(Comparison::Greater, count, Word::ZERO);
        self.when(some, |emitter| {
            let most = count.range.high as u64;
            let counter = emitter.mutable_word(Word::ZERO);
            emitter.emit_loop(most, |emitter| {
                let index = emitter.get(counter).below(most);
                body(emitter, index)?;
                let next = emitter.add(index, Word::ONE);
                emitter.set(counter, next);
                Ok(emitter.compare(Comparison::Less, next, count))
            })
        })
    }

    /// Whether a loop with a body of this size is worth unrolling.
    pub(super) fn unrolls(&self, count: usize, size: usize) -> bool {
        count <= 1 || count.saturating_mul(size * self.copies) <= UNROLL_BUDGET
    }

    /// Like [`Emitter::repeat`], with a copy of the body for each round if they are few.
    pub(super) fn repeat_or_unroll(
        &mut self,
        count: Word,
        size: usize,
        body: &mut dyn FnMut(&mut Self, Word) -> Lowered,
    ) -> Lowered {
        let Some(count) = count.known().map(|count| count.max(0) as usize).filter(|count| self.unrolls(*count, size))
        else {
            return self.repeat(count, body);
        };
        let copies = self.copies;
        self.copies *= count;
        let flow = (0..count).try_for_each(|index| body(self, index.into()));
        self.copies = copies;
        flow
    }

    /// Bails out when the fuel is spent or the work must stop.
    pub(super) fn poll(&mut self) -> Lowered {
        self.spend(Register::Fuel)?;
        let flag = self.register(Register::Stop);
        let flag = self.ssa(flag);
        let stop = self.builder.ins().uload8(I64, MemFlagsData::trusted(), flag, 0);
        self.proceed_if(Word::any(stop), false, self.bail)
    }

    /// Counts a register down, and bails out when it falls below 0.
    pub(super) fn spend(&mut self, register: Register) -> Lowered {
        let left = self.register(register);
        let left = self.subtract(left, Word::ONE);
        self.set_register(register, left);
        self.ensure_that(left, Comparison::AtLeast, Word::ZERO)
    }
}
