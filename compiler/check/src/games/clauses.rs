//! Checks the rules that judge a position, specialising `win`, `payoff` and `view` to each player.

use std::sync::Arc;

use ludex_diagnostic::{Diagnostic, Span, near_miss};
use ludex_grammar::ast::{self, ExprKind as K, RuleKind};
use ludex_grammar::visit::Visitor;
use ludex_ir::{Callee, Expr, ExprKind, Function, Type, Value};

use super::members::{Clause, Members, rule_word};
use crate::code;
use crate::elaborate::{Checked, Elaborator, Role, junction};
use crate::names::{Binding, Found, Mentions, Scope};

pub(crate) struct Ending {
    pub over: Function,
    pub wins: Option<Vec<Function>>,
    pub payoffs: Option<Vec<Function>>,
}

fn plain(name: &str, body: Expr) -> Function {
    code::lift_function(name, body, &[]).0
}

/// Whether the condition can only hold where the game is stuck, and so ends anyway.
fn needs_stuck(condition: &Expr) -> bool {
    match &condition.kind {
        ExprKind::And(operands) => operands.first().is_some_and(needs_stuck),
        kind => matches!(kind, ExprKind::Stuck),
    }
}

impl Elaborator<'_> {
    /// The function that joins conditions by `or`, if `any`, and otherwise by `and`.
    pub fn all_of(&mut self, name: &str, conditions: &[&ast::Expr], any: bool, scope: &Scope) -> Checked<Function> {
        let span = conditions.first().map_or(Span::NOWHERE, |first| first.span);
        self.function(name, span, &[], |this| {
            Ok(junction(any, this.each(conditions, |this, it| this.condition(it, scope))?, span))
        })
    }

    /// `stuck` is the condition under which the game ends for want of moves.
    pub fn ending(&mut self, members: &Members, stuck: &Expr, scope: &Scope) -> Checked<Ending> {
        let span = Span::NOWHERE;
        let declared = self.all_of("end when", &members.ends, true, scope).map(Callee::new);
        let early = self.wins(members, |_| None, scope);
        let (declared, early) = (declared?, early?.into_iter().map(Callee::new).collect::<Vec<_>>());
        let ends_unless = |player: Option<usize>| {
            let wins = early.iter().enumerate().filter(move |(place, _)| Some(*place) != player).map(|(_, wins)| wins);
            [&declared]
                .into_iter()
                .chain(wins)
                .filter(|it| !needs_stuck(&it.function().body))
                .map(move |it| code::invoke(it, span))
        };
        let over = plain("end", junction(true, ends_unless(None), span));
        let ended = |player| {
            let reasons = ends_unless(Some(player)).chain([stuck.clone()]);
            Some(Callee::new(plain("end", junction(true, reasons, span))))
        };
        let wins = members.clause(RuleKind::Win).map(|_| self.wins(members, ended, scope)).transpose()?;
        let payoffs =
            members.clause(RuleKind::Payoff).map(|first| self.payoffs(members, first, wins.as_deref(), scope));
        Ok(Ending { over, wins, payoffs: payoffs.transpose()? })
    }

    /// Each player's `win` rule, with `end` meaning the given function or else `false`.
    fn wins(
        &mut self,
        members: &Members,
        ended: impl Fn(usize) -> Option<Callee>,
        scope: &Scope,
    ) -> Checked<Vec<Function>> {
        let clauses = self.assign_clauses(members, RuleKind::Win, scope)?;
        self.each(clauses.into_iter().enumerate(), |this, (player, clause)| match clause {
            Some(clause) => this.in_role(Role::Win(ended(player)), |this| this.clause(clause, player, scope)),
            None => Ok(plain("win", code::truth(false, Span::NOWHERE))),
        })
    }

    fn payoffs(
        &mut self,
        members: &Members,
        first: &Clause,
        wins: Option<&[Function]>,
        scope: &Scope,
    ) -> Checked<Vec<Function>> {
        let wins: Option<Arc<[Callee]>> = wins.map(|wins| wins.iter().cloned().map(Callee::new).collect());
        let payoffs = self.in_role(Role::Payoff(wins), |this| this.per_player(members, RuleKind::Payoff, scope))?;
        let Some(unpaid) = payoffs.iter().position(Option::is_none) else {
            return Ok(payoffs.into_iter().flatten().collect());
        };
        let name = &self.players(first.span)?.members[unpaid];
        self.advise(
            first.span,
            format!("`payoff` has no clause for {name}"),
            format!("add one, as in `payoff({name}) = 0`"),
        )
    }

    pub fn per_player(&mut self, members: &Members, kind: RuleKind, scope: &Scope) -> Checked<Vec<Option<Function>>> {
        let clauses = self.assign_clauses(members, kind, scope)?;
        self.each(clauses.into_iter().enumerate(), |this, (player, it)| {
            it.map(|it| this.clause(it, player, scope)).transpose()
        })
    }

    fn clause(&mut self, clause: &Clause, player: usize, scope: &Scope) -> Checked<Function> {
        let (mut scope, span) = (scope.clone(), clause.player.span);
        if let K::Name(name) = &clause.player.kind {
            let player = code::constant(Value::Int(player as i64), &Type::Enum(self.players(span)?), span);
            scope.bind(&ast::Name { text: name.clone(), span }, Binding::Value(player));
        }
        self.function(rule_word(clause.kind), clause.span, &[], |this| match clause.kind {
            RuleKind::Win => this.condition(clause.body, &scope),
            RuleKind::View => this.expr(clause.body, &scope),
            _ => this.number(clause.body, &scope),
        })
    }

    /// Each player's own clause, or else the general one.
    fn assign_clauses<'m>(
        &mut self,
        members: &'m Members,
        kind: RuleKind,
        scope: &Scope,
    ) -> Checked<Vec<Option<&'m Clause<'m>>>> {
        let mut own: Vec<Option<&Clause>> = vec![None; self.players(Span::NOWHERE)?.members.len()];
        let mut general: Option<&Clause> = None;
        self.each(members.clauses.iter().filter(|clause| clause.kind == kind), |this, clause| {
            let place = this.player_of(clause, scope)?.map_or(&mut general, |player| &mut own[player]);
            let Some(earlier) = place.replace(clause) else { return Ok(()) };
            let error = Diagnostic::error(format!("`{}` is declared twice for the same players", rule_word(kind)));
            let error = error.label(clause.player.span, "again here").label(earlier.player.span, "first here");
            this.fail(if kind == RuleKind::Win { error.note("join the conditions with `or`") } else { error })
        })?;
        Ok(own.into_iter().map(|own| own.or(general)).collect())
    }

    /// The one player that a clause is for, unless it is general.
    fn player_of(&mut self, clause: &Clause, scope: &Scope) -> Checked<Option<usize>> {
        let ty = Type::Enum(self.players(clause.player.span)?);
        match &clause.player.kind {
            K::Wildcard => Ok(None),
            K::Name(name) if !matches!(scope.find(name), Some(Found::Declared(_, entry)) if entry.kind == "player") => {
                let players = scope.namespace.entries.values().filter(|entry| entry.kind == "player");
                if let Some(meant) = near_miss(name, players.map(|entry| &*entry.name))
                    && Mentions::of(clause.body, Mentions::expr).free.iter().all(|free| free.text != *name)
                {
                    let warning =
                        Diagnostic::warning(format!("`{name}` is no player, so this clause is for all players"));
                    self.warn(warning.at(clause.player.span).note(format!("did you mean `{meant}`?")));
                }
                Ok(None)
            }
            _ => Ok(Some(self.constant(clause.player, &ty, scope, "the player of a clause")?.int() as usize)),
        }
    }
}
