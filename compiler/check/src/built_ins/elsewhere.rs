//! Checks an analysis that is given its game, as in `solve(G)`.
//!
//! Its moves and strategies mean nothing in the game in use, so they get types of their own, which only print.

use std::sync::Arc;

use ludex_diagnostic::Span;
use ludex_grammar::ast;
use ludex_grammar::visit::Visitor;
use ludex_ir::{Expr, Type};

use super::BuiltIn;
use crate::elaborate::{Checked, Elaborator};
use crate::names::{Binding, Mentions, Scope};
use crate::quote::Operator;
use crate::types::{GAME, STRATEGY, mentions};

const FOREIGN_MOVE: Type = Type::Opaque("move of another game");

/// The types of results: at home, in another game, and in another game that is a matrix.
const FOREIGN_RESULTS: [[Type; 3]; 2] = [
    [Type::Opaque("solution"), Type::Opaque("solution of another game"), Type::Opaque("solution of another game")],
    [
        Type::Opaque("equilibrium"),
        Type::Opaque("equilibrium of another game"),
        Type::Opaque("equilibrium of another matrix"),
    ],
];

/// The type that a value has once it has left its game.
pub(super) fn exported(ty: &Type, from_matrix: bool) -> Type {
    match ty {
        Type::Move => FOREIGN_MOVE,
        Type::List(element, most) => Type::list(exported(element, from_matrix), *most),
        Type::Optional(inner) => exported(inner, from_matrix).optional(),
        _ if *ty == STRATEGY => Type::Opaque("strategy of another game"),
        _ => {
            let forms = FOREIGN_RESULTS.iter().find(|[home, ..]| home == ty);
            forms.map_or(ty, |forms| &forms[1 + usize::from(from_matrix)]).clone()
        }
    }
}

/// If this is the type of another game's result: the type that it has there, and whether that game is a matrix.
pub(super) fn at_home(ty: &Type) -> Option<(Type, bool)> {
    let found = FOREIGN_RESULTS.iter().find(|[_, foreign @ ..]| foreign.contains(ty));
    found.map(|[home, tree, _]| (home.clone(), ty != tree))
}

/// Whether a value of this type may mean something only in the game that it came from.
pub(crate) fn belongs_to_a_game(ty: &Type) -> bool {
    let is_foreign = |part: &Type| *part == FOREIGN_MOVE || at_home(part).is_some();
    mentions(ty, |part| matches!(part, Type::Move | Type::Opaque(_)) && *part != GAME) && !is_foreign(innermost(ty))
}

fn innermost(ty: &Type) -> &Type {
    ty.element().map_or(ty.required(), innermost)
}

impl Elaborator<'_> {
    /// A call whose first argument was a game. The `others` are read among that game's names.
    pub(super) fn query_elsewhere(
        &mut self,
        built_in: &'static BuiltIn,
        game: &Expr,
        others: &[ast::Argument],
        span: Span,
        scope: &Scope,
    ) -> Checked<Expr> {
        self.require_query(&format!("`{}`", built_in.name), span)?;
        let instance = self.instance(game)?;
        for name in others.iter().flat_map(|other| Mentions::of(&other.value, Mentions::expr).free) {
            let is_bound_here = match scope.local(&name.text) {
                Some((_, Binding::Value(value))) => belongs_to_a_game(&value.ty),
                Some((_, Binding::Routine(routine))) => routine.home.used.is_some(),
                Some((_, Binding::Lambda(_) | Binding::Delayed(_))) => scope.used.is_some(),
                _ => false,
            };
            if is_bound_here {
                let message = format!("`{}` belongs to the game in use, but this call is about another", name.text);
                return self.advise(name.span, message, "declare it inside the game, or before the first `use`");
            }
        }
        let inner = self.within(Some(&instance), scope, |cx, scope| {
            let inner = cx.call_built_in(built_in, others, span, scope).map(|inner| cx.ir.unbounded(inner))?;
            cx.refuse_mover_in_model(&inner).map(|()| inner)
        })?;
        let ty = exported(&inner.ty, instance.is_matrix());
        self.quote(Operator::AtStart(Arc::clone(&instance)), vec![inner], ty, span)
    }

    /// Lets moves of the game in use be compared with another game's, by how they are written.
    pub fn as_written(&mut self, moves: Expr, other: &Expr) -> Checked<Expr> {
        if *innermost(&moves.ty) != Type::Move || *innermost(&other.ty) != FOREIGN_MOVE {
            return Ok(moves);
        }
        let (ty, span) = (exported(&moves.ty, false), moves.span);
        self.quote(Operator::Written, vec![moves], ty, span)
    }
}
