//! Lowers formulas over letters, which are about all models and so are lowered without a game.

use ludex_check::quote::Quote;
use ludex_game::formula::{Formula, FormulaKind, Program, ProgramKind};
use ludex_game::{Error, Result};
use ludex_ir::{Expr, ExprKind, Value};

use crate::leaves::FailedLeaf;
use crate::lowering::{Locals, Lowered, Lowering, Obstacle};
use crate::{Analyst, Evaluator};

/// The error of a part of a formula that could not be evaluated, if this is one.
pub fn failure_of(formula: &Formula) -> Option<&Error> {
    let FormulaKind::Question(leaf) = formula.kind() else { return None };
    (&**leaf as &dyn std::any::Any).downcast_ref::<FailedLeaf>().map(|failed| &failed.0)
}

impl Lowering<'_> {
    /// The formula of `valid` or the like. `arguments` are those of its question.
    pub fn inquired(&self, quote: &Quote, arguments: &[Value]) -> Result<Formula> {
        let evaluator = Evaluator::with(None, self.shared.analyst.clone(), self.shared.limits.clone());
        let frame = &mut Locals::new(&quote.locals, &arguments[1..]);
        Ok(Lowering::new(evaluator.shared(), None).formula(&quote.operands[0], frame)?)
    }

    /// Whoever makes the leaves for letters, unless a game is in use.
    pub fn of_all_models(&self) -> Option<&dyn Analyst> {
        self.shared.analyst.as_deref().filter(|_| self.shared.instance.is_none())
    }

    pub fn action_letter(&self, name: &str) -> Program {
        match &self.shared.analyst {
            Some(analyst) => ProgramKind::Move { actor: None, pattern: Some(analyst.action(name)) }.into(),
            None => Program::any(),
        }
    }

    /// `[p, q, r][i]`, by which a formula numbers its letters. The list may also be named by a definition.
    pub fn listed_formula(&mut self, list: &Expr, index: &Expr, frame: &mut Locals) -> Lowered<Formula> {
        let place = self.known(index, frame)?.int();
        let (mut list, mut types) = (list, None);
        while let ExprKind::Call(callee, arguments) = &list.kind
            && let Some(function) = callee.defined().filter(|_| arguments.is_empty())
        {
            (list, types) = (&function.body, Some(&function.locals));
        }
        let ExprKind::Build(formulas) = &list.kind else { return Err(Obstacle::Position(list.span)) };
        match (usize::try_from(place).ok().and_then(|place| formulas.get(place)), types) {
            (Some(formula), None) => self.formula(formula, frame),
            (Some(formula), Some(types)) => self.formula(formula, &mut Locals::new(types, &[])),
            (None, _) => {
                let message = format!("the index {place} is outside 0..{}", formulas.len());
                Err(crate::evaluator::fault(index.span, message).into())
            }
        }
    }
}
