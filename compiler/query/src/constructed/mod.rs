//! Evaluates what only constructed games have: moves that are known by their spelling, and the leaves of a claim.

mod event_rules;
mod operands;

use std::sync::Arc;

use ludex_check::{ClaimLeaf, MovePattern};
use ludex_game::formula::{Oracle, Pattern, Program};
use ludex_game::{Move, Result};
use ludex_ir::{Local, Value};

use crate::lowering::Lowering;
use crate::{Deferred, EvaluationPoint, Evaluator};

pub(crate) struct SpelledStep {
    pub pattern: Arc<MovePattern>,
    /// One for each argument that the pattern gives.
    pub arguments: Vec<Deferred>,
}

impl Pattern for SpelledStep {
    fn select(&self, position: &[u64], moves: &[Move], oracle: &dyn Oracle, fits: &mut [bool]) -> Result<()> {
        // The arguments are evaluated only once a move of this name is legal, since elsewhere they may fail.
        let mut wanted: Option<Vec<String>> = None;
        for (legal, fits) in moves.iter().zip(fits) {
            let text = self.pattern.spellings.text(*legal);
            let arguments = self.pattern.arguments(&text);
            if arguments.is_some() && wanted.is_none() {
                let write = |argument: &Deferred| Ok(argument.at((position, oracle))?.write(&argument.expr.ty));
                wanted = Some(self.arguments.iter().map(write).collect::<Result<_>>()?);
            }
            let mut given = self.pattern.indices.iter().zip(wanted.iter().flatten());
            *fits = arguments.is_some_and(|all| given.all(|(index, wanted)| all.get(*index) == Some(&wanted.as_str())));
        }
        Ok(())
    }
}

/// The values of the variables that play has bound, innermost last.
pub type Assignment = [(Local, Value)];

fn arguments(leaf: &ClaimLeaf, assignment: &Assignment) -> Vec<Value> {
    let value = |variable: &Local| assignment.iter().rfind(|(bound, _)| bound == variable).map(|(_, it)| it.clone());
    leaf.variables.iter().map(|variable| value(variable).unwrap_or(Value::None)).collect()
}

impl Evaluator {
    pub fn leaf_value(
        &self,
        leaf: &ClaimLeaf,
        assignment: &Assignment,
        point: Option<EvaluationPoint>,
    ) -> Result<Value> {
        self.shared().evaluate(&leaf.callee.function().body, &arguments(leaf, assignment), point)
    }

    pub fn leaf_program(&self, leaf: &ClaimLeaf, assignment: &Assignment, point: EvaluationPoint) -> Result<Program> {
        let span = leaf.callee.function().span;
        Ok(Lowering::new(self.shared(), Some(point)).enter(&leaf.callee, arguments(leaf, assignment), span)?)
    }
}
