//! Checks the `win` rules that are path formulas. They are queries, and the game's rules know nothing of them.

use std::sync::Arc;

use ludex_diagnostic::{Diagnostic, Span};
use ludex_grammar::ast::RuleKind;
use ludex_grammar::visit::Visitor;
use ludex_ir::{Callee, Expr, Type};
use rustc_hash::FxHashSet;

use super::DeclaredGame;
use super::members::PlayerClause;
use crate::Query;
use crate::code::Lets;
use crate::elaborate::{Checked, Elaborator};
use crate::names::{Declaration, Found, Mentions, Routine, Scope};
use crate::quote::{Operator, asks_who_wins};

impl DeclaredGame<'_> {
    /// Whether a `win` clause has an operator such as `always` in it, or in a definition that it uses. That must be
    /// known before it is checked, since a rule and a query give `end` different meanings.
    pub fn judges_plays(&self, clause: &PlayerClause) -> bool {
        let mut pending = vec![(Mentions::of(clause.body, Mentions::expr), self.scope.clone())];
        let mut seen = FxHashSet::default();
        while let Some((mentions, scope)) = pending.pop() {
            let is_temporal = |name: &str| scope.built_in(name).is_some_and(|built_in| built_in.is_temporal());
            if mentions.standard.iter().any(|name| is_temporal(&name.text)) {
                return true;
            }
            for name in &mentions.free {
                match scope.find(&name.text) {
                    Some(Found::BuiltIn(_)) if is_temporal(&name.text) => return true,
                    Some(Found::Declared(home, _)) if home.is_library && is_temporal(&name.text) => return true,
                    Some(Found::Declared(home, entry)) if seen.insert(Arc::as_ptr(entry)) => {
                        if let Declaration::Definition(definition) = &entry.declaration {
                            pending.push((Mentions::of(&**definition, Mentions::definition), Scope::of(home)));
                        }
                    }
                    _ => {}
                }
            }
        }
        false
    }

    pub fn first_path_win(&self) -> Option<&PlayerClause<'_>> {
        self.members.clauses.iter().find(|clause| clause.kind == RuleKind::Win && self.judges_plays(clause))
    }

    /// Each player's rule, if it is a path formula. The list is empty if none is.
    pub fn path_wins(&self, cx: &mut Elaborator) -> Checked<Vec<Option<Query>>> {
        let Some(first) = self.first_path_win() else { return Ok(Vec::new()) };
        let rival = self.members.clause(RuleKind::Payoff).map(|clause| (clause.span, "payoff"));
        if let Some((span, word)) =
            rival.or(self.members.preferences.first().map(|(player, _)| (player.span, "prefers")))
        {
            let message = format!("`{word}` is about ends, so it cannot stand beside a `win` that judges whole plays");
            return cx.fail(Diagnostic::error(message).at(span).label(first.span, "this one"));
        }
        let clauses = self.assign_clauses(cx, RuleKind::Win)?;
        cx.each(clauses.into_iter().enumerate(), |cx, (player, clause)| {
            let Some(clause) = clause.filter(|clause| self.judges_plays(clause)) else { return Ok(None) };
            let rule = self.clause(cx, clause, player)?;
            if asks_who_wins(&rule.body) {
                let advice = "name the condition with a `def`, and use that in both places";
                return cx.advise(clause.body.span, "a `win` rule cannot ask who wins", advice);
            }
            Ok(Some(Query { needs_position: true, callee: Callee::new(rule) }))
        })
    }
}

impl Elaborator<'_> {
    /// Whether this is the library's `wins` in a game where a `win` rule judges whole plays.
    pub fn asks_who_wins_plays(&self, routine: &Routine) -> bool {
        let is_wins = routine.home.namespace.is_library && *routine.definition.name.text == *"wins";
        is_wins && self.game_is(|game| game.judges_plays.get() == Some(&true))
    }

    pub fn forced_win(&mut self, player: Expr, span: Span) -> Checked<Expr> {
        let players = Type::Enum(self.players(span)?);
        let (player, mut lets) = (self.coerce(player, &players)?, Lets::default());
        let player = self.ir.hold(&mut lets, player);
        Ok(lets.around(self.quote(Operator::ForcedWin, vec![player], Type::Bool, span)?))
    }
}
