//! Checks the moves of games that know them by their spelling.

use std::sync::Arc;

use ludex_diagnostic::Span;
use ludex_game::constructed::BOARDS;
use ludex_game::write_name;
use ludex_grammar::ast::{self, ExprKind as K};
use ludex_ir::{Expr, ExprKind, Type, Value};

use super::{Actual, Checked, Elaborator, Formal};
use crate::MovePattern;
use crate::code::{self, value_of};
use crate::names::{MoveParameters, Scope, SpelledMoves};
use crate::quote::Operator;
use crate::types::{PROGRAM, loosened};

impl Elaborator<'_> {
    /// Checks a use of a move's name. It is a move if the syntax fits just one, and otherwise the program that allows
    /// all that fit.
    pub fn spelled_step<'s>(
        &mut self,
        spelling: &SpelledMoves,
        mut name: &'s str,
        mut arguments: &'s [ast::Argument],
        span: Span,
        scope: &Scope,
    ) -> Checked<Expr> {
        let mut pattern =
            MovePattern { spellings: spelling.spellings.clone(), boards: Vec::new(), name: None, indices: Vec::new() };
        while let Some(board) = BOARDS.into_iter().find(|board| spelling.has_boards && *board == name) {
            pattern.boards.push(board);
            let formal = [Formal { name: "move", has_default: true }];
            let inner = self.arrange(board, &formal, Actual::written(arguments), span)?.remove(0);
            let Some(inner) = inner.map(|it| it.value).filter(|it| it.kind != K::Wildcard) else {
                return self.quote(Operator::Spelled(Arc::new(pattern)), Vec::new(), PROGRAM, span);
            };
            let (callee, rest) =
                if let K::Call(callee, rest) = &inner.kind { (&**callee, &rest[..]) } else { (inner, &[][..]) };
            (name, arguments) = match &callee.kind {
                K::Name(inner) if scope.move_named(inner).is_some() => (inner, rest),
                _ => return self.error(inner.span, format!("`{board}` takes a move of that side's game")),
            };
        }
        let forms = spelling.forms.get(name).map_or(&[][..], Vec::as_slice);
        let none = MoveParameters::new();
        let parameters = forms.iter().find(|form| form.len() == arguments.len() && !form.is_empty());
        let parameters = parameters.or(forms.iter().max_by_key(|form| form.len())).unwrap_or(&none);
        let is_typed = forms.iter().all(|form| form.len() != parameters.len() || same_shapes(form, parameters));
        let formals: Vec<_> = parameters.iter().map(|(name, _)| Formal { name, has_default: true }).collect();
        let placed = self.arrange(name, &formals, Actual::written(arguments), span)?.into_iter().enumerate();
        let given = placed.filter_map(|(index, it)| Some((index, it.filter(|it| it.value.kind != K::Wildcard)?.value)));
        let given = self.each(given, |this, (index, syntax)| match &parameters[index].1 {
            ty if is_typed && *ty != Type::Never => Ok((index, this.expr_of(syntax, &loosened(ty), scope)?)),
            _ => Ok((index, this.expr(syntax, scope)?)),
        })?;
        let operands: Vec<Expr>;
        (pattern.name, (pattern.indices, operands)) = (Some(write_name(name).into_owned()), given.into_iter().unzip());
        let written: Option<Vec<String>> = operands.iter().map(|it| Some(value_of(it)?.write(&it.ty))).collect();
        match written.filter(|all| all.len() == parameters.len() && spelling.has_boards != pattern.boards.is_empty()) {
            Some(written) => {
                Ok(code::expr(ExprKind::Constant(Value::Move(pattern.only_move(&written))), Type::Move, span))
            }
            None => self.quote(Operator::Spelled(Arc::new(pattern)), operands, PROGRAM, span),
        }
    }
}

fn same_shapes(one: &MoveParameters, other: &MoveParameters) -> bool {
    one.iter().zip(other).all(|((_, one), (_, other))| loosened(one) == loosened(other))
}
