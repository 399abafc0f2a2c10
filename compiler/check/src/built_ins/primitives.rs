//! The built-ins that speak of a game, and that mean something in its rules or to the checker itself.

use ludex_diagnostic::Span;
use ludex_grammar::ast;
use ludex_ir::{Comparison, Expr, ExprKind, StatementKind, Type, Value};

use super::parameters::{ACTION, F, P, Takes, takes};
use super::{BuiltIn, Call, Kind, entry, makers};
use crate::code;
use crate::elaborate::{Actual, Checked, Elaborator, Role, junction};
use crate::names::Binding;
use crate::quote::Operator;
use crate::types::{GAME, PROGRAM};

#[rustfmt::skip]
pub(super) static OF_RULES: &[BuiltIn] = &[
    entry("again", &[], Kind::Statement(again), "The statement that keeps the turn with the mover.").written("again()"),
    entry("mover", &[], Kind::Primitive(mover), "The player whose turn it is."),
    entry("stuck", &[], Kind::Primitive(stuck), "Whether chance has no move and some player on turn has none."),
];

#[rustfmt::skip]
pub(super) static FORMULAS: &[BuiltIn] = &[
    entry("end", &[], Kind::Primitive(end), "Whether the game has ended."),
    entry("win", &[P], Kind::Primitive(win), "Whether the game has ended and `p` has won."),
    entry("turn", &[P], Kind::Primitive(turn), "Whether `p` is on turn."),
    entry("can_step", &[takes("who", Takes::Group), F],
        Kind::Primitive(|this, call| this.term(Operator::CanStep, Type::Bool, call)),
        "Whether `who` can make the next position satisfy `f`."),
];

#[rustfmt::skip]
pub(super) static PROGRAMS: &[BuiltIn] = &[
    entry("any", &[], Kind::Primitive(any), "Any one step."),
    entry("skip", &[], Kind::Primitive(|this, call| this.term(Operator::Sequence, PROGRAM, call)),
        "The program that stays where it is."),
    entry("fail", &[], Kind::Primitive(|this, call| this.term(Operator::Choice, PROGRAM, call)),
        "The program that leads nowhere."),
    entry("dual", &[ACTION], Kind::Primitive(dual), "The program, or game, with the players' roles swapped."),
];

fn again(this: &mut Elaborator, arguments: &[ast::Argument], span: Span) -> Checked<StatementKind> {
    this.arrange("again", &[], Actual::written(arguments), span).map(|_| StatementKind::Again)
}

fn mover(this: &mut Elaborator, call: Call) -> Checked<Expr> {
    let span = call.span;
    this.query_operands(call)?;
    let players = this.players(span)?;
    if players.members.is_empty() {
        return this.error(span, "`mover` has no value in a model without players");
    }
    of_position(this, ExprKind::Mover, Operator::Mover, Type::Enum(players), span)
}

fn stuck(this: &mut Elaborator, call: Call) -> Checked<Expr> {
    let span = call.span;
    this.query_operands(call)?;
    of_position(this, ExprKind::Stuck, Operator::End, Type::Bool, span)
}

/// Reads the state if the game has variables. In a tree or a matrix, it asks the game.
fn of_position(this: &mut Elaborator, read: ExprKind, ask: Operator, ty: Type, span: Span) -> Checked<Expr> {
    if this.game_is(|game| game.has_state) {
        Ok(code::expr(read, ty, span))
    } else {
        this.quote(ask, Vec::new(), ty, span)
    }
}

fn end(this: &mut Elaborator, call: Call) -> Checked<Expr> {
    let span = call.span;
    this.query_operands(call)?;
    match this.role() {
        Role::Query | Role::Standalone => this.quote(Operator::End, Vec::new(), Type::Bool, span),
        Role::Win(ended) => Ok(ended.map_or(code::truth(false, span), |it| code::invoke(&it, span))),
        Role::Payoff(_) => Ok(code::truth(true, span)),
        Role::Rule => this.error(span, "`end` cannot stand in a rule other than `win` and `payoff`"),
    }
}

fn win(this: &mut Elaborator, call: Call) -> Checked<Expr> {
    let span = call.span;
    let (lets, operands) = this.query_operands(call)?;
    let has_won = match this.role() {
        Role::Query | Role::Standalone => this.quote(Operator::Win, operands, Type::Bool, span),
        Role::Payoff(Some(wins)) => {
            let cases = wins.iter().zip(0..).map(|(wins, player)| {
                let player = code::constant(Value::Int(player), &operands[0].ty, span);
                let is_meant = this.compare(Comparison::Equal, operands[0].clone(), player, span);
                junction(false, [is_meant, code::invoke(wins, span)], span)
            });
            Ok(junction(true, cases, span))
        }
        Role::Payoff(None) => this.error(span, "`payoff` uses `win`, but the game has no `win` rule"),
        Role::Rule | Role::Win(_) => {
            let advice = "name the condition with a `def`, and use that in both places";
            this.advise(span, "`win` cannot stand in a rule other than `payoff`", advice)
        }
    };
    Ok(lets.around(has_won?))
}

fn turn(this: &mut Elaborator, call: Call) -> Checked<Expr> {
    match this.role() {
        Role::Query | Role::Standalone => this.term(Operator::Turn, Type::Bool, call),
        _ => this.advise(call.span, "`turn` cannot stand in a rule", "write `mover == p`"),
    }
}

fn any(this: &mut Elaborator, call: Call) -> Checked<Expr> {
    if !call.actuals.is_empty() {
        let advice = "to ask whether some element passes a test, write `exists x in D: c`";
        return this.advise(call.span, "`any` stands for any move, and takes no arguments", advice);
    }
    this.term(Operator::Any, PROGRAM, call)
}

fn dual(this: &mut Elaborator, call: Call) -> Checked<Expr> {
    match &call.actuals[..] {
        [Actual { value: Binding::Value(game), .. }] if game.ty == GAME => makers::dual(this, game, call.span),
        _ => this.term(Operator::Dual, PROGRAM, call),
    }
}
