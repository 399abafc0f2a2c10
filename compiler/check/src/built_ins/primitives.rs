//! The built-ins that speak of a game, and that mean something in its rules or to the checker itself.

use ludex_diagnostic::{Diagnostic, Span};
use ludex_grammar::ast;
use ludex_ir::{Callee, Comparison, Expr, ExprKind, StatementKind, Type, Value};

use super::parameters::{ACTION, F, P, Takes, takes};
use super::{BuiltIn, Call, Kind, entry, makers};
use crate::code;
use crate::elaborate::{Actual, Checked, Elaborator, Formal, Role, Unchecked, junction};
use crate::names::{Binding, Scope};
use crate::quote::Operator;
use crate::types::{GAME, PROGRAM, is_number, shown};

#[rustfmt::skip]
pub(super) static OF_RULES: &[BuiltIn] = &[
    entry("again", &[], Kind::Statement(again), "The statement that keeps the turn with the mover.").written("again()"),
    entry("earn", &[P, takes("e", Takes::Value)], Kind::Statement(earn),
        "The statement that adds `e` to what the play is worth to `p`."),
    entry("mover", &[], Kind::Primitive(mover), "The player whose turn it is."),
    entry("repetitions", &[takes("e", Takes::Value)], Kind::Function(repetitions),
        "At how many earlier positions of this play `e` had the value that it has now."),
    entry("stuck", &[], Kind::Primitive(stuck), "Whether chance has no move and some player on turn has none."),
];

#[rustfmt::skip]
pub(super) static FORMULAS: &[BuiltIn] = &[
    entry("end", &[], Kind::Primitive(end), "Whether the game has ended."),
    entry("win", &[P], Kind::Primitive(win), "Whether the game has ended and `p` has won."),
    entry("turn", &[P], Kind::Primitive(turn), "Whether `p` is on turn."),
    entry("can_step", &[takes("who", Takes::Group), F],
        Kind::Primitive(|cx, call| cx.term(Operator::CanStep, Type::Bool, call)),
        "Whether `who` can make the next position satisfy `f`."),
];

#[rustfmt::skip]
pub(super) static PROGRAMS: &[BuiltIn] = &[
    entry("any", &[], Kind::Primitive(any), "Any one step."),
    entry("skip", &[], Kind::Primitive(|cx, call| cx.term(Operator::Sequence, PROGRAM, call)),
        "The program that stays where it is."),
    entry("fail", &[], Kind::Primitive(|cx, call| cx.term(Operator::Choice, PROGRAM, call)),
        "The program that leads nowhere."),
    entry("dual", &[ACTION], Kind::Primitive(dual), "The program, or game, with the players' roles swapped."),
];

fn again(cx: &mut Elaborator, arguments: &[ast::Argument], span: Span, _: &Scope) -> Checked<StatementKind> {
    cx.arrange("again", &[], Actual::written(arguments), span).map(|_| StatementKind::Again)
}

fn earn(cx: &mut Elaborator, arguments: &[ast::Argument], span: Span, scope: &Scope) -> Checked<StatementKind> {
    let formals = ["p", "e"].map(|name| Formal { name, has_default: false });
    let actuals: Vec<_> =
        cx.arrange("earn", &formals, Actual::written(arguments), span)?.into_iter().flatten().collect();
    if cx.game_is(|game| game.is_model) {
        return cx.advise(span, "`earn` belongs in a `game`", "a model has no plays that could be worth anything");
    }
    let players = Type::Enum(cx.players(span)?);
    let (player, amount) = (cx.expr_of(actuals[0].value, &players, scope), cx.value(actuals[1].value, scope)?);
    if !is_number(&amount.ty) {
        return cx.error(amount.span, format!("expected a number, found {}", shown(&amount.ty)));
    }
    Ok(StatementKind::Earn(player?, amount))
}

fn mover(cx: &mut Elaborator, call: Call) -> Checked<Expr> {
    let span = call.span;
    cx.query_operands(call)?;
    let players = cx.players(span)?;
    if players.members.is_empty() {
        return cx.error(span, "`mover` has no value in a model without players");
    }
    of_position(cx, ExprKind::Mover, Operator::Mover, Type::Enum(players), span)
}

fn stuck(cx: &mut Elaborator, call: Call) -> Checked<Expr> {
    let span = call.span;
    cx.query_operands(call)?;
    of_position(cx, ExprKind::Stuck, Operator::End, Type::Bool, span)
}

fn repetitions(cx: &mut Elaborator, call: Call) -> Checked<Expr> {
    let span = call.span;
    let argument = cx.query_operands(call)?.1.remove(0);
    cx.game("`repetitions`", span)?;
    if !cx.game_is(|game| game.has_state && !game.is_model) {
        let note = "it is not for a tree, a matrix, a model or a game that is made from others";
        return cx.advise(span, "`repetitions` needs a game with `var` and `move`", note);
    }
    let roots = std::slice::from_ref(&argument);
    let free = code::free_locals(roots);
    let is_free = |part: &&Expr| matches!(part.kind, ExprKind::Local(local) if free.contains(&local));
    match code::descendants(roots).find(is_free) {
        // A call may yet give the local a constant value.
        Some(_) if cx.ir.unreached => return Err(Unchecked::Pending),
        Some(local) => {
            let error =
                Diagnostic::error("the argument of `repetitions` may use only the state, `mover` and constants");
            return cx.fail(error.label(local.span, "this has no value at earlier positions"));
        }
        None => {}
    }
    let argument = Callee::new(cx.ir.lifted("repetitions", argument));
    Ok(code::expr(ExprKind::Repetitions(argument), Type::int(0, u32::MAX.into()), span))
}

/// Reads the state if the game has variables. In a tree or a matrix, it asks the game.
fn of_position(cx: &mut Elaborator, read: ExprKind, ask: Operator, ty: Type, span: Span) -> Checked<Expr> {
    if cx.game_is(|game| game.has_state) { Ok(code::expr(read, ty, span)) } else { cx.quote(ask, Vec::new(), ty, span) }
}

fn end(cx: &mut Elaborator, call: Call) -> Checked<Expr> {
    let span = call.span;
    cx.query_operands(call)?;
    match cx.role() {
        Role::Query | Role::Standalone => cx.quote(Operator::End, Vec::new(), Type::Bool, span),
        Role::Win(ended) => Ok(ended.map_or(code::truth(false, span), |it| code::invoke(&it, span))),
        Role::Payoff(_) => Ok(code::truth(true, span)),
        Role::Rule => cx.error(span, "`end` cannot stand in a rule other than `win` and `payoff`"),
    }
}

fn win(cx: &mut Elaborator, call: Call) -> Checked<Expr> {
    let span = call.span;
    let (lets, operands) = cx.query_operands(call)?;
    let has_won = match cx.role() {
        Role::Query | Role::Standalone => cx.quote(Operator::Win, operands, Type::Bool, span),
        Role::Payoff(Some(wins)) => {
            let cases = wins.iter().zip(0..).map(|(wins, player)| {
                let player = code::constant(Value::Int(player), &operands[0].ty, span);
                let is_meant = cx.ir.compare(Comparison::Equal, operands[0].clone(), player, span);
                junction(false, [is_meant, code::invoke(wins, span)], span)
            });
            Ok(junction(true, cases, span))
        }
        Role::Payoff(None) => cx.error(span, "`payoff` uses `win`, but the game has no `win` rule"),
        Role::Rule | Role::Win(_) => {
            let advice = "name the condition with a `def`, and use that in both places";
            cx.advise(span, "`win` cannot stand in a rule other than `payoff`", advice)
        }
    };
    Ok(lets.around(has_won?))
}

fn turn(cx: &mut Elaborator, call: Call) -> Checked<Expr> {
    match cx.role() {
        Role::Query | Role::Standalone => cx.term(Operator::Turn, Type::Bool, call),
        _ => cx.advise(call.span, "`turn` cannot stand in a rule", "write `mover == p`"),
    }
}

fn any(cx: &mut Elaborator, call: Call) -> Checked<Expr> {
    if !call.actuals.is_empty() {
        let advice = "to ask whether some element passes a test, write `exists x in D: c`";
        return cx.advise(call.span, "`any` stands for any move, and takes no arguments", advice);
    }
    cx.term(Operator::Any, PROGRAM, call)
}

fn dual(cx: &mut Elaborator, call: Call) -> Checked<Expr> {
    match &call.actuals[..] {
        [Actual { value: Binding::Value(game), .. }] if game.ty == GAME => makers::dual(cx, game, call.span),
        _ => cx.term(Operator::Dual, PROGRAM, call),
    }
}
