//! Checks expressions that must be players.

use std::sync::Arc;

use ludex_grammar::ast;
use ludex_ir::{Expr, Type};

use super::{Checked, Elaborator};
use crate::names::Scope;
use crate::types::{self, fits, shown};

impl Elaborator<'_> {
    pub(crate) fn player(&mut self, syntax: &ast::Expr, scope: &Scope) -> Checked<Expr> {
        let ty = Type::Enum(self.players(syntax.span)?);
        self.expr_of(syntax, &ty, scope)
    }

    /// A player, or a list or set of players.
    pub(crate) fn group(&mut self, value: Expr) -> Checked<Expr> {
        let player = Type::Enum(self.players(value.span)?);
        let value = self.ir.required(value);
        match value.ty.element().unwrap_or(&value.ty).required() {
            found if !fits(found, &player) => {
                let message = format!("expected a player, or a list or set of players, found {}", shown(&value.ty));
                self.error(value.span, message)
            }
            _ => Ok(match &value.ty {
                Type::Set(_) => self.ir.convert(value, &Type::Set(Arc::new(player))),
                Type::List(..) | Type::Array(..) => {
                    let list = Type::list(player, types::capacity(&value.ty));
                    self.ir.convert(value, &list)
                }
                _ => value,
            }),
        }
    }
}
