//! Checks the `for` statements of a script, whose bodies are checked afresh for each value.
//!
//! So the variable is a constant, and a game's arguments may use it. If the domain is a constant too, all rounds are
//! checked with the script. Otherwise the session asks for each round once it knows the values.

use std::sync::Arc;

use ludex_grammar::ast::{self, ItemKind};
use ludex_ir::{Callee, Expr, Type, Value};

use super::{LetValue, Query, Statement, StatementChecker, StatementKind};
use crate::built_ins::belongs_to_a_game;
use crate::elaborate::{Checked, Elaborator, Unchecked, element_type, round_note};
use crate::file::{ItemClass, may_be_statement};
use crate::names::Binding;
use crate::quote::Operator;
use crate::types::mentions;
use crate::{Environment, code};

/// The statements of a loop, for one value.
pub struct Round {
    pub statements: Vec<Statement>,
    /// Says which round this is, for an error in it.
    pub note: String,
}

/// A loop whose domain is known only when the script runs.
pub struct OpenLoop {
    pub domain: Query,
    syntax: Arc<ast::Loop>,
    pub(crate) environment: Environment,
}

impl OpenLoop {
    /// The round with this number, from 0.
    pub(crate) fn round(&self, cx: &mut Elaborator, number: usize, value: Value) -> Checked<Round> {
        let (ty, span) = (self.domain.ty().element().unwrap_or(&Type::Never), self.domain.span());
        let member = if mentions(ty, |part| matches!(part, Type::Opaque(_))) {
            let slot = LetValue::default();
            slot.fill(value);
            cx.quote(Operator::Result(slot), Vec::new(), ty.clone(), span)?
        } else {
            code::constant(value, ty, span)
        };
        StatementChecker::new(self.environment.clone()).round(cx, &self.syntax, number, member)
    }
}

impl StatementChecker {
    pub(super) fn for_statement(&mut self, cx: &mut Elaborator, syntax: &Arc<ast::Loop>) -> Checked<StatementKind> {
        let is_declaration = |item: &&ast::Item| {
            use ItemKind as I;
            !may_be_statement(item)
                && !matches!(item.kind, I::Use(_) | I::Play(_) | I::Assert(_) | I::Print(_) | I::Assume(_) | I::For(_))
        };
        if let Some(item) = syntax.body.iter().find(is_declaration) {
            let advice = "declare it outside the loop; a game can take the loop's variable as an argument";
            return cx.advise(item.span, "this cannot stand inside `for`", advice);
        }
        let scope = &self.environment.scope.clone();
        let domain = cx.query_of(&syntax.domain, |cx| cx.domain(&syntax.domain, scope))?;
        let members = &domain.callee.function().body;
        if cx.ir.is_closed(members) {
            let members = cx.members(members, "this domain", &mut self.rounds)?;
            let rounds = members.into_iter().enumerate().map(|(number, member)| self.round(cx, syntax, number, member));
            return rounds.collect::<Checked<_>>().map(StatementKind::Rounds);
        }
        if let Some(used) = syntax.body.iter().find(|item| item.contains(&|kind| matches!(kind, ItemKind::Use(_)))) {
            let error = ludex_diagnostic::Diagnostic::error("a loop with `use` in it needs a constant domain");
            let error = error.at(syntax.domain.span).label(used.span, "the names that are known depend on this");
            return cx.fail(error.note("`solve(G)` and `nash(G)` analyse a game without `use`"));
        }
        // The body is tried with a value that is yet unknown, so that its errors are found before anything runs.
        let unknown = Operator::Result(LetValue::default());
        let unknown = cx.quote(unknown, Vec::new(), element_type(members).clone(), syntax.pattern.span())?;
        let mut trial = StatementChecker::new(self.environment.clone());
        match cx.tentatively(|cx| trial.round(cx, syntax, 0, unknown)) {
            (Err(stop), excused) if excused.is_empty() => Err(stop),
            _ => {
                let environment = self.environment.clone();
                Ok(StatementKind::For(Box::new(OpenLoop { domain, syntax: syntax.clone(), environment })))
            }
        }
    }

    /// A game that comes into use stays so, but the names that a round defines end with it.
    fn round(&mut self, cx: &mut Elaborator, syntax: &ast::Loop, number: usize, member: Expr) -> Checked<Round> {
        let (before, outer, errors) = (self.environment.clone(), self.variables.len(), cx.errors.count());
        let span = member.span;
        let member = code::invoke(&Callee::new(cx.ir.lifted("a round", member)), span);
        cx.in_setting(before.setting(), |cx| {
            cx.bind(&syntax.pattern, Binding::Value(member), &mut self.environment.scope)
        })?;
        let bound = self.environment.scope.clone();
        for name in syntax.pattern.names() {
            let binding = bound.local(&name.text).map(|(_, binding)| binding.clone());
            let lasting = binding.filter(|it| matches!(it, Binding::Value(value) if !belongs_to_a_game(&value.ty)));
            self.environment.lasting.bind(name, lasting.clone().unwrap_or(Binding::Broken));
            self.variables.extend(lasting.map(|binding| (name.clone(), binding)));
        }
        let body: Vec<_> = syntax.body.iter().map(afresh).collect();
        let class = |item| if may_be_statement(item) { ItemClass::Statement } else { ItemClass::Declaration };
        let statements = self.statements(cx, body.iter().map(|item| (item, class(item))));
        self.variables.truncate(outer);
        let has_used = syntax.body.iter().any(|item| item.contains(&|kind| matches!(kind, ItemKind::Use(_))));
        self.environment = match self.environment.game.clone().filter(|_| has_used) {
            Some(game) => self.using(&before, game),
            None => before,
        };
        if matches!(statements, Err(Unchecked::Reported)) {
            cx.blame_round(errors, &syntax.pattern, &bound);
        }
        let note =
            round_note(&syntax.pattern, &bound).unwrap_or_else(|| format!("in round {} of the loop", number + 1));
        Ok(Round { statements: statements?, note })
    }
}

/// The code of a definition is remembered by its address, and in each round it has other constants around it.
fn afresh(item: &ast::Item) -> ast::Item {
    let ItemKind::Definition(definition) = &item.kind else { return item.clone() };
    ast::Item { kind: ItemKind::Definition(Arc::new(ast::Definition::clone(definition))), ..item.clone() }
}
