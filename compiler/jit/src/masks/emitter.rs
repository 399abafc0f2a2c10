//! Emits the words of a plan as cranelift instructions.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, JumpTableData, MemFlagsData, Value};
use cranelift_frontend::{FunctionBuilder, Variable};
use ludex_ir::with_stack;
use ludex_optimise::{Operator, Plan, WordId, WordOperation};
use rustc_hash::FxHashMap;

use crate::module::Linker;

pub struct MaskEmitter<'a, 'f> {
    pub builder: &'a mut FunctionBuilder<'f>,
    pub linker: &'a mut Linker<'f>,
    pub plan: &'a Plan,
    /// Within a playout, what each growing flood reached when it was last run.
    pub carried: FxHashMap<usize, Vec<Variable>>,
    tables: FxHashMap<*const u64, i64>,
}

/// A state, and the words of the plan that are already computed for it on every path to the present block.
#[derive(Clone)]
pub struct StateValues {
    pub state: Vec<Value>,
    pub stuck: Option<Value>,
    words: FxHashMap<WordId, Value>,
    /// What each flood has reached so far, which after its loop is all that it reaches.
    floods: FxHashMap<usize, Vec<Value>>,
}

impl StateValues {
    pub fn new(state: Vec<Value>) -> StateValues {
        StateValues { state, stuck: None, words: FxHashMap::default(), floods: FxHashMap::default() }
    }
}

impl<'a, 'f> MaskEmitter<'a, 'f> {
    pub fn new(
        builder: &'a mut FunctionBuilder<'f>,
        linker: &'a mut Linker<'f>,
        plan: &'a Plan,
    ) -> MaskEmitter<'a, 'f> {
        MaskEmitter { builder, linker, plan, carried: FxHashMap::default(), tables: FxHashMap::default() }
    }

    pub fn constant(&mut self, value: u64) -> Value {
        self.builder.ins().iconst(I64, value as i64)
    }

    pub fn word(&mut self, frame: &mut StateValues, word: WordId) -> Value {
        if let Some(known) = frame.words.get(&word) {
            return *known;
        }
        let value = with_stack(|| self.node(frame, self.plan.words.node(word)));
        frame.words.insert(word, value);
        value
    }

    pub fn words(&mut self, frame: &mut StateValues, words: &[WordId]) -> Vec<Value> {
        words.iter().map(|word| self.word(frame, *word)).collect()
    }

    fn node(&mut self, frame: &mut StateValues, node: WordOperation) -> Value {
        match node {
            WordOperation::Constant(value) => self.constant(value),
            WordOperation::State(index) => frame.state[index],
            WordOperation::Stuck => frame.stuck.expect("only an ending reads `stuck`, once the menus are known"),
            WordOperation::Not(a) => {
                let a = self.word(frame, a);
                self.builder.ins().bnot(a)
            }
            WordOperation::Shift(a, distance) => {
                let a = self.word(frame, a);
                self.shift(a, distance)
            }
            WordOperation::Binary(Operator::And, a, b) => {
                let (a, b) = (self.under_mask(frame, a, b), self.under_mask(frame, b, a));
                self.binary(Operator::And, a, b)
            }
            WordOperation::Binary(operator, a, b) => {
                let (a, b) = (self.word(frame, a), self.word(frame, b));
                self.binary(operator, a, b)
            }
            WordOperation::CountOnes(a) => {
                let a = self.word(frame, a);
                self.builder.ins().popcnt(a)
            }
            WordOperation::IsZero(a) => {
                let a = self.word(frame, a);
                self.is_zero(a)
            }
            WordOperation::Select(a, b, c) => {
                let [a, b, c] = [a, b, c].map(|word| self.word(frame, word));
                self.builder.ins().select(a, b, c)
            }
            WordOperation::Lookup(table, index) => {
                let index = self.word(frame, index);
                self.look_up(&self.plan.words.tables[table], index)
            }
            WordOperation::Frontier(flood, index) | WordOperation::Flooded(flood, index) => {
                if !frame.floods.contains_key(&flood) {
                    self.flood(frame, flood);
                }
                frame.floods[&flood][index]
            }
        }
    }

    /// A word that is right wherever `mask` may have a bit. A shift is then often as good as a rotation, which on x86
    /// does not overwrite its operand.
    fn under_mask(&mut self, frame: &mut StateValues, word: WordId, mask: WordId) -> Value {
        let words = &self.plan.words;
        let WordOperation::Shift(inner, distance) = words.node(word) else { return self.word(frame, word) };
        let turn = distance.rem_euclid(64) as u32;
        let vacated = if distance > 0 { !(u64::MAX >> turn) } else { u64::MAX >> turn };
        // If the mask is a shift too, it may have been rotated itself.
        let is_exact = !matches!(words.node(mask), WordOperation::Shift(..));
        if !is_exact || words.possible(inner).rotate_right(turn) & vacated & words.possible(mask) != 0 {
            return self.word(frame, word);
        }
        let (inner, turn) = (self.word(frame, inner), self.constant(turn.into()));
        self.builder.ins().rotr(inner, turn)
    }

    pub fn shift(&mut self, value: Value, distance: i32) -> Value {
        let amount = self.constant(distance.unsigned_abs().into());
        if distance < 0 { self.builder.ins().ishl(value, amount) } else { self.builder.ins().ushr(value, amount) }
    }

    pub fn binary(&mut self, operator: Operator, a: Value, b: Value) -> Value {
        let instructions = self.builder.ins();
        match operator {
            Operator::And => instructions.band(a, b),
            Operator::Or => instructions.bor(a, b),
            Operator::Xor => instructions.bxor(a, b),
            Operator::Add => instructions.iadd(a, b),
            Operator::Subtract => instructions.isub(a, b),
            Operator::Multiply => instructions.imul(a, b),
            Operator::Divide => instructions.sdiv(a, b),
            Operator::Less => {
                let less = instructions.icmp(IntCC::SignedLessThan, a, b);
                self.builder.ins().uextend(I64, less)
            }
        }
    }

    pub fn with_constant(&mut self, operator: Operator, a: Value, b: u64) -> Value {
        let b = self.constant(b);
        self.binary(operator, a, b)
    }

    /// Joins values by an operator for which 0 changes nothing.
    pub fn join(&mut self, operator: Operator, values: impl IntoIterator<Item = Value>) -> Value {
        values.into_iter().reduce(|a, b| self.binary(operator, a, b)).unwrap_or_else(|| self.constant(0))
    }

    pub fn count_ones(&mut self, masks: &[Value]) -> Value {
        let counts: Vec<Value> = masks.iter().map(|mask| self.builder.ins().popcnt(*mask)).collect();
        self.join(Operator::Add, counts)
    }

    pub fn is_zero(&mut self, value: Value) -> Value {
        let zero = self.constant(0);
        let is_zero = self.builder.ins().icmp(IntCC::Equal, value, zero);
        self.builder.ins().uextend(I64, is_zero)
    }

    pub fn look_up(&mut self, table: &'a [u64], index: Value) -> Value {
        let base = *self.tables.entry(table.as_ptr()).or_insert_with(|| self.linker.table(table.to_vec()));
        let offset = self.shift(index, -3);
        let address = self.with_constant(Operator::Add, offset, base as u64);
        self.builder.ins().load(I64, MemFlagsData::trusted().with_readonly(), address, 0)
    }

    /// Runs a flood's loop. The first round stands before it, since going on from a carried result rarely needs more.
    fn flood(&mut self, frame: &mut StateValues, index: usize) {
        let flood = &self.plan.words.floods[index];
        self.words(frame, &flood.inputs);
        let mut start = self.words(frame, &flood.seeds);
        let carried = self.carried.get(&index).cloned().unwrap_or_default();
        for (word, before) in start.iter_mut().zip(self.get(&carried)) {
            *word = self.binary(Operator::Or, *word, before);
        }
        let reached = self.variables(&start);
        let (again, done) = (self.builder.create_block(), self.builder.create_block());
        for block in [again, done] {
            let mut round = frame.clone();
            let before = self.get(&reached);
            round.floods.insert(index, before.clone());
            let after = self.words(&mut round, &flood.step);
            self.set(&reached, &after);
            let changes: Vec<Value> =
                before.iter().zip(&after).map(|(a, b)| self.binary(Operator::Xor, *a, *b)).collect();
            let changed = self.join(Operator::Or, changes);
            self.builder.ins().brif(changed, again, &[], done, &[]);
            self.builder.switch_to_block(block);
        }
        let result = self.get(&reached);
        self.set(&carried, &result);
        frame.floods.insert(index, result);
    }

    pub fn variable(&mut self, value: Value) -> Variable {
        let variable = self.builder.declare_var(I64);
        self.builder.def_var(variable, value);
        variable
    }

    pub fn variables(&mut self, values: &[Value]) -> Vec<Variable> {
        values.iter().map(|value| self.variable(*value)).collect()
    }

    pub fn zeros(&mut self, count: usize) -> Vec<Variable> {
        let zero = self.constant(0);
        self.variables(&vec![zero; count])
    }

    pub fn get(&mut self, variables: &[Variable]) -> Vec<Value> {
        variables.iter().map(|variable| self.builder.use_var(*variable)).collect()
    }

    pub fn set(&mut self, variables: &[Variable], values: &[Value]) {
        variables.iter().zip(values).for_each(|(variable, value)| self.builder.def_var(*variable, *value));
    }

    /// Adds to a variable, and gives its value before.
    pub fn advance(&mut self, variable: Variable, by: i64) -> Value {
        let before = self.builder.use_var(variable);
        let after = self.with_constant(Operator::Add, before, by as u64);
        self.builder.def_var(variable, after);
        before
    }

    pub fn load(&mut self, address: Value, words: usize) -> Vec<Value> {
        (0..words as i32).map(|word| self.builder.ins().load(I64, MemFlagsData::trusted(), address, 8 * word)).collect()
    }

    pub fn store(&mut self, address: Value, values: &[Value]) {
        for (value, word) in values.iter().zip(0..) {
            self.builder.ins().store(MemFlagsData::trusted(), *value, address, 8 * word);
        }
    }

    /// Writes words where a variable points, and moves it past them.
    pub fn append(&mut self, cursor: Variable, values: &[Value]) {
        let address = self.advance(cursor, 8 * values.len() as i64);
        self.store(address, values);
    }

    pub fn block(&mut self) -> Block {
        self.builder.create_block()
    }

    pub fn jump(&mut self, to: Block) {
        self.builder.ins().jump(to, &[]);
    }

    /// Jumps to a block, and goes on in it.
    pub fn enter(&mut self, block: Block) {
        self.jump(block);
        self.builder.switch_to_block(block);
    }

    /// Jumps to a block if `value == 0` equals `if_zero`, and otherwise falls through.
    pub fn branch(&mut self, value: Value, if_zero: bool, to: Block) {
        let onward = self.block();
        let (nonzero, zero) = if if_zero { (onward, to) } else { (to, onward) };
        self.builder.ins().brif(value, nonzero, &[], zero, &[]);
        self.builder.switch_to_block(onward);
    }

    pub fn jump_if(&mut self, frame: &mut StateValues, witness: WordId, to: Block) {
        let words = &self.plan.words;
        let is_test = |word: WordId| matches!(words.node(word), WordOperation::IsZero(_));
        match words.node(witness) {
            WordOperation::Constant(0) => {}
            // A jump of its own is cheaper than making 1 or 0 of a test.
            WordOperation::Binary(Operator::Or, a, b) if is_test(a) || is_test(b) => {
                [a, b].into_iter().for_each(|part| self.jump_if(frame, part, to));
            }
            _ => {
                let value = self.word(frame, witness);
                self.branch(value, false, to);
            }
        }
    }

    /// Jumps to the block with this number.
    pub fn switch(&mut self, index: Value, targets: &[Block]) {
        match targets {
            [only] => self.jump(*only),
            [zero, one] => drop(self.builder.ins().brif(index, *one, &[], *zero, &[])),
            _ => {
                let calls: Vec<_> =
                    targets.iter().map(|target| self.builder.func.dfg.block_call(*target, &[])).collect();
                let default = self.builder.func.dfg.block_call(targets[0], &[]);
                let table = self.builder.create_jump_table(JumpTableData::new(default, &calls));
                let index = self.builder.ins().ireduce(I32, index);
                self.builder.ins().br_table(index, table);
            }
        }
    }
}
