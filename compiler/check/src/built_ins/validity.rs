//! The built-ins that ask about all models.

use std::sync::Arc;

use ludex_diagnostic::Diagnostic;
use ludex_grammar::visit::Visitor;
use ludex_ir::{Callee, Expr, ExprKind, Type};

use super::makers::MakerCall;
use super::parameters::F;
use super::{BuiltIn, Kind, entry};
use crate::elaborate::{Checked, Elaborator, Role, Setting, Unchecked};
use crate::games::all_models;
use crate::names::{Binding, Mentions, Scope};
use crate::quote::{Inquiry, Operator, uses_knowledge};
use crate::types::GAME;
use crate::{Query, code};

#[rustfmt::skip]
pub(super) static VALIDITY: &[BuiltIn] = &[
    entry("valid", &[F], Kind::Maker(|cx, call| inquiry(cx, call, Inquiry::Valid, Type::Bool)),
        "Whether `f` holds at every world of every model of its letters."),
    entry("satisfiable", &[F], Kind::Maker(|cx, call| inquiry(cx, call, Inquiry::Satisfiable, Type::Bool)),
        "Whether `f` holds at some world of some model of its letters."),
    entry("countermodel", &[F], Kind::Maker(countermodel),
        "A small model whose actual world refutes `f`, or `none` if `f` is valid."),
];

/// The formula is read without the names of the game in use, which would hide its letters.
fn inquiry(cx: &mut Elaborator, call: &MakerCall, inquiry: Inquiry, ty: Type) -> Checked<Expr> {
    let (syntax, word) = (call.argument(0)?, inquiry.word());
    cx.require_query(&format!("`{word}`"), call.span)?;
    let mut scope = call.scope.clone();
    scope.used = None;
    let is_in_a_game = cx.interpreter_of_letters().is_some();
    let belongs_to_the_game = |name: &str, scope: &Scope| match scope.local(name) {
        Some((_, Binding::Delayed(formula))) => is_in_a_game && uses_knowledge(formula),
        _ => scope.find(name).is_none() && call.scope.find(name).is_some(),
    };
    if let Some(name) =
        Mentions::of(syntax, Mentions::expr).free.iter().find(|it| belongs_to_the_game(&it.text, &scope))
    {
        let message = format!("`{}` speaks of the game in use, but `{word}` of all models", name.text);
        let note = "it takes the letters of `atoms`, `agents` and `actions`; for this game, write `everywhere(f)`";
        return cx.fail(Diagnostic::error(message).at(name.span).note(note));
    }
    let models = cx.all_models().unwrap_or_else(|| all_models(&scope));
    let unreached = cx.ir.unreached;
    let formula = cx.in_setting(Setting::new(Some(&models), Role::Query), |cx| {
        cx.ir.unreached = unreached;
        cx.condition(syntax, &scope)
    })?;
    cx.quote(Operator::Inquiry(inquiry, Arc::from(&models.letters[..])), vec![formula], ty, call.span)
}

/// A model is a constant, whose names the statements after `use` are checked with, so it is found at once.
fn countermodel(cx: &mut Elaborator, call: &MakerCall) -> Checked<Expr> {
    let search = inquiry(cx, call, Inquiry::Countermodel, GAME.optional())?;
    if cx.ir.unreached || matches!(cx.role(), Role::Standalone) {
        return Err(Unchecked::Pending);
    } else if !code::free_locals(std::slice::from_ref(&search)).is_empty() {
        let note = "`valid` and `satisfiable` may use values that are only known when the code runs";
        return cx.advise(call.span, "the formula of a countermodel can use only constants from outside it", note);
    }
    let query = Query { callee: Callee::new(cx.ir.lifted("a countermodel", search)), needs_position: false };
    let found = cx.evaluate_now(&query)?;
    Ok(code::expr(ExprKind::Constant(found), GAME.optional(), call.span))
}
