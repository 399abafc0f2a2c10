//! Proves that the tests for the end cannot fail where they look around a *cursor*: a cell that a variable holds, such
//! as the one last played. With the cursor unknown the proof is too hard, but for each of its values it is trivial.

use ludex_diagnostic::Span;
use ludex_game::Player;
use ludex_ir::{Expr, ExprKind, Fragment, Rules, Type};

use crate::circuit::{Circuit, Facts};
use crate::symbolic::Evaluator;

/// How much work the proof may take.
const WORK: usize = 1_000_000;

/// Whether `end when` and `win` are proved never to fail, by trying each value of the first cursor that they read.
pub fn never_fails(circuit: &mut Circuit, rules: &Rules, player: Player, facts: &Facts) -> bool {
    let tests = || [&rules.over].into_iter().chain(rules.wins.iter().flatten());
    let cursor = Fragment::reachable(tests().map(|test| Fragment::Expr(&test.body))).find_map(|node| match node {
        Fragment::Expr(Expr { kind: ExprKind::Variable(id), .. }) => {
            let ty = &rules.variables[id.0].ty;
            matches!(ty.required(), Type::Tuple(_)).then_some((*id, ty))
        }
        _ => None,
    });
    let mut evaluator = Evaluator::new(circuit, rules, Some(player), facts.clone());
    let cases = cursor.and_then(|(id, ty)| {
        evaluator.variable(id).and_then(|symbol| evaluator.cases(&symbol, ty, Span::NOWHERE)).ok()
    });
    let deadline = circuit.work + WORK;
    cases.is_some_and(|cases| {
        cases.into_iter().all(|(condition, _)| {
            let facts = facts.with(circuit, condition);
            let mut evaluator = Evaluator::new(circuit, rules, Some(player), facts);
            let fault = tests().all(|test| evaluator.call_condition(test, &[]).is_ok()).then(|| evaluator.take_fault());
            fault.is_some_and(|fault| circuit.work < deadline && circuit.is_impossible(fault))
        })
    })
}
