//! Describes a game that is written as rules: its moves, what its players see, and what its engine can lend.

use std::sync::Arc;

use ludex_check::GameSource;
use ludex_diagnostic::Diagnostic;
use ludex_game::{Information, Move};
use ludex_ir::{Arithmetic, Expr, ExprKind, Rules, Turns, Type, Value, with_stack};
use ludex_learning::{Description, MAX_ACTIONS, Moves, Sight};

use super::features::of_variables;
use super::public::public_variables;
use super::sight::{Percepts, views};
use crate::GameInUse;
use crate::in_use::summary::variables;

/// Completes a description that has the game of the rules alone.
pub(super) fn describe(
    in_use: &GameInUse,
    (rules, is_swapped): (Arc<Rules>, bool),
    bare: Description,
) -> Result<Description, Diagnostic> {
    let information = bare.game.info().information;
    let (is_public, sight) = match information {
        Information::Perfect => (vec![true; rules.variables.len()], Sight::State),
        Information::Perceived => {
            (public_variables(&rules), Sight::Percepts(Box::new(Percepts::new(&rules, is_swapped))))
        }
        Information::Viewed => (vec![false; rules.variables.len()], Sight::Views(views(&rules, is_swapped)?)),
    };
    // Views are read when no step is being made, so they need records that any thread can find.
    let record = rules.repetitions.as_ref().filter(|_| information != Information::Viewed).map(|repetitions| {
        let mut start = bare.start.clone();
        let record = repetitions.detach(&mut start);
        (start, record)
    });
    let hull = |[a, b]: [f64; 2], [c, d]: [f64; 2]| [a.min(c), b.max(d)];
    let payoffs = rules.payoffs.iter().flatten().map(|rule| range(&rule.body)).reduce(hull);
    let is_plain = matches!(in_use.instance.source, GameSource::Rules(_));
    Ok(Description {
        moves: declared_moves(&rules),
        public: of_variables(&rules, |variable| is_public[variable.0], (0, ""))?,
        sight,
        payoffs: payoffs.unwrap_or([-1.0, 1.0]),
        record,
        compile: in_use.context.engine.bulk_steps(&rules, &in_use.context.limits).filter(|_| is_plain),
        write_state: Box::new(move |state| write_state(&rules, state)),
        ..bare
    })
}

/// Every move that the types of the arguments allow, whether or not it is ever legal.
pub(super) fn declared_moves(rules: &Rules) -> Result<Moves, Diagnostic> {
    let mut moves = Moves::default();
    for rule in &rules.moves {
        let list = if rule.chance { &mut moves.of_chance } else { &mut moves.of_players };
        let count: u64 = rule.parameters.iter().filter_map(|parameter| parameter.codes()).product();
        if count > (MAX_ACTIONS - list.len()) as u64 {
            let message = format!("`{}` takes the game past the limit of {MAX_ACTIONS} actions", rule.name);
            let advice =
                "each choice of arguments that their types allow is an action: split the move into several steps";
            return Err(Diagnostic::limit(message).at(rule.span).note(advice));
        }
        list.extend((rule.first..rule.first + count).map(Move));
    }
    Ok(moves)
}

pub(super) fn write_state(rules: &Rules, state: &[u64]) -> String {
    let mut equations: Vec<_> =
        variables(rules, state).iter().map(|it| format!("{} == {}", it.name, it.value)).collect();
    if let Turns::Rotating(mover) = rules.turns {
        equations.push(format!("mover == {}", rules.read(mover, state).write(&rules.variables[mover.0].ty)));
    }
    equations.join(" and ")
}

/// Bounds on a number, which are infinite where it is not plain what they are.
fn range(expr: &Expr) -> [f64; 2] {
    const ANY: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];
    let around = |ends: &[f64]| match ends.iter().all(|end| end.is_finite()) {
        // The margin covers the rounding of floats.
        true => {
            ends.iter().fold([ANY[1], ANY[0]], |[low, high], end| [low.min(end.next_down()), high.max(end.next_up())])
        }
        false => ANY,
    };
    with_stack(|| match (&expr.ty, &expr.kind) {
        (Type::Int(interval), _) if expr.ty.is_finite() => [interval.low as f64, interval.high as f64],
        (_, ExprKind::Constant(value @ Value::Rational(_))) => around(&[value.rational().to_f64().value()]),
        (_, ExprKind::Convert(inner) | ExprKind::Let(_, _, inner)) => range(inner),
        (_, ExprKind::If(_, then, otherwise)) => around(&[range(then), range(otherwise)].concat()),
        (_, ExprKind::Arithmetic(operation, left, right)) => match (operation, range(left), range(right)) {
            (Arithmetic::Add, [a, b], [c, d]) => around(&[a + c, b + d]),
            (Arithmetic::Subtract, [a, b], [c, d]) => around(&[a - d, b - c]),
            (Arithmetic::Multiply, [a, b], [c, d]) => around(&[a * c, a * d, b * c, b * d]),
            (Arithmetic::Divide, [a, b], [c, d]) if c > 0.0 || d < 0.0 => around(&[a / c, a / d, b / c, b / d]),
            _ => ANY,
        },
        _ => ANY,
    })
}
