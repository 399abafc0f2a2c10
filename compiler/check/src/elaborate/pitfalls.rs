//! Catches what is well typed in a query, but would give an answer that misleads.

use ludex_diagnostic::{Diagnostic, Span};
use ludex_grammar::ast;
use ludex_ir::Expr;

use super::{Checked, Elaborator};
use crate::names::{Found, Scope};
use crate::quote::find_mover;

impl Elaborator<'_> {
    /// `wins` and the queries whose names start with `can_` let a player choose as if they saw the whole position.
    pub fn warn_if_knowledge_is_ignored(&mut self, query: &str, span: Span, scope: &Scope) {
        let ignores_knowledge = query == "wins" || query.starts_with("can_");
        if ignores_knowledge && self.game_is(|game| game.hides_information) && !scope.namespace.is_library {
            let warning = Diagnostic::warning(format!("`{query}` ignores that this game has hidden information"));
            self.warn(warning.at(span).note("`knows_how(p, f)` asks for a strategy that uses only what `p` knows"));
        }
    }

    /// In `forall p in player: knows(p, p)`, the second `p` was probably meant to be the game's.
    pub(super) fn warn_if_state_is_hidden(&mut self, bound: &[&ast::Name], scope: &Scope) {
        for name in bound.iter().filter(|_| scope.used.is_some()) {
            if let Some(Found::Declared(_, hidden)) = scope.find(&name.text)
                && matches!(hidden.kind, "variable" | "proposition")
            {
                let message = format!("this `{}` hides the {} of the same name", name.text, hidden.kind);
                let warning = Diagnostic::warning(message).at(name.span).label(hidden.span, "declared here");
                self.warn(warning.note("give the bound variable another name"));
            }
        }
    }

    /// Fails if code that is evaluated at the worlds of a model reads `mover`, however indirectly.
    pub fn refuse_mover_in_model(&mut self, code: &Expr) -> Checked<()> {
        let Some(mover) = self.game_is(|game| game.is_model).then(|| find_mover(code)).flatten() else { return Ok(()) };
        let error = Diagnostic::error("`mover` has no value here, since nobody is on turn in a model");
        let is_written_here = mover.file == code.span.file && code.span.bytes().contains(&mover.bytes().start);
        let error = if is_written_here { error.at(mover) } else { error.at(code.span).label(mover, "it is read here") };
        self.fail(error.note("only inside a move or an event is there a `mover`: the player who makes it"))
    }
}
