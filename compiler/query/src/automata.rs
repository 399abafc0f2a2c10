//! Runs an `automaton`. Each combination of values of its variables is one memory.

use std::sync::Arc;

use ludex_check::quote::AutomatonCode;
use ludex_diagnostic::Diagnostic;
use ludex_game::formula::{Automaton, Conduct, Oracle, Program, Strategy, Transition};
use ludex_game::{Player, Result};
use ludex_ir::{Function, Value};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::evaluator::{EvaluatorState, opened};

struct WrittenAutomaton {
    shared: Arc<EvaluatorState>,
    code: Arc<AutomatonCode>,
    player: Player,
    memories: Mutex<Memories>,
}

#[derive(Default)]
struct Memories {
    list: Vec<Arc<Memory>>,
    numbers: FxHashMap<Vec<Value>, u32>,
}

struct Memory {
    /// The arguments of the automaton's functions, which end with its variables.
    frame: Vec<Value>,
    /// The program of each `after`.
    triggers: Vec<Program>,
    choice: Arc<Strategy>,
}

/// `frame` has the values of the quote's operands.
pub(crate) fn automaton(
    shared: &Arc<EvaluatorState>,
    code: &Arc<AutomatonCode>,
    frame: Vec<Value>,
) -> Result<Strategy> {
    let first = Memory::new(shared, code, frame)?;
    let (name, player) = (first.choice.name.clone(), first.choice.player);
    let mut memories = Memories::default();
    memories.add(first);
    let automaton = WrittenAutomaton { shared: shared.clone(), code: code.clone(), player, memories: memories.into() };
    Ok(Strategy { name, player, conduct: Conduct::Automaton(Arc::new(automaton)) })
}

impl Memory {
    fn new(shared: &Arc<EvaluatorState>, code: &AutomatonCode, frame: Vec<Value>) -> Result<Memory> {
        let evaluate = |function: &Function| shared.evaluate(&function.body, &frame, None);
        let trigger = |function: &Function| match opened::<Program>(&evaluate(function)?) {
            Some(program) if program.is_single_step() => Ok(Program::clone(&program)),
            _ => {
                let error = Diagnostic::error("the program of `after` must make exactly one step").at(function.span);
                Err(error.note("tests may come before and after it, as in `any; ?(n == 0)`").into())
            }
        };
        let triggers = code.reactions.iter().map(|(function, _)| trigger(function)).collect::<Result<_>>()?;
        let choice = opened(&evaluate(&code.choice)?).expect("`do` is checked as a strategy");
        Ok(Memory { frame, triggers, choice })
    }
}

impl Memories {
    fn add(&mut self, memory: Memory) -> u32 {
        *self.numbers.entry(memory.frame.clone()).or_insert_with(|| {
            self.list.push(Arc::new(memory));
            self.list.len() as u32 - 1
        })
    }
}

impl Automaton for WrittenAutomaton {
    fn remember(&self, memory: u32, step: &Transition, oracle: &dyn Oracle) -> Result<u32> {
        if !(step.is_perceived_by)(self.player) {
            return Ok(memory);
        }
        let before = self.memories.lock().list[memory as usize].clone();
        let mut frame = before.frame.clone();
        for (trigger, (_, effect)) in before.triggers.iter().zip(&self.code.reactions) {
            if (step.matches)(trigger)? {
                frame =
                    self.shared.in_context(Some((step.to, oracle)), |context| context.run_in(&effect.body, frame))?;
            }
        }
        if let Some(known) = self.memories.lock().numbers.get(&frame) {
            return Ok(*known);
        }
        let after = Memory::new(&self.shared, &self.code, frame)?;
        Ok(self.memories.lock().add(after))
    }

    fn conduct(&self, memory: u32) -> Conduct {
        self.memories.lock().list[memory as usize].choice.conduct.clone()
    }
}
