//! Checks the rules that judge a position, specialising `win`, `payoff` and `view` to each player.

use std::sync::Arc;

use ludex_diagnostic::{Diagnostic, Span, near_miss};
use ludex_grammar::ast::{self, ExprKind as K, RuleKind};
use ludex_grammar::visit::Visitor;
use ludex_ir::{Callee, Expr, ExprKind, Function, Type, Value};

use super::DeclaredGame;
use super::members::{PlayerClause, rule_word};
use super::moves::number;
use crate::code;
use crate::elaborate::{Checked, Elaborator, Role, junction};
use crate::names::{Binding, Found, Mentions};

pub(crate) struct EndRules {
    pub over: Function,
    pub wins: Option<Vec<Function>>,
    pub payoffs: Option<Vec<Function>>,
}

impl EndRules {
    /// Those of a model, which ends only when it is played as a game.
    pub fn none() -> EndRules {
        EndRules { over: plain("end", code::truth(false, Span::NOWHERE)), wins: None, payoffs: None }
    }
}

fn plain(name: &str, body: Expr) -> Function {
    code::lift_function(name, body, &[]).0
}

/// Whether the condition starts with `stuck`. A game that is stuck ends anyway, so such a condition adds no ends.
fn needs_stuck(condition: &Expr) -> bool {
    match &condition.kind {
        ExprKind::And(operands) => operands.first().is_some_and(needs_stuck),
        kind => matches!(kind, ExprKind::Stuck),
    }
}

impl DeclaredGame<'_> {
    /// The function that joins conditions by `or`, if `any`, and otherwise by `and`.
    pub fn all_of(&self, cx: &mut Elaborator, name: &str, conditions: &[&ast::Expr], any: bool) -> Checked<Function> {
        let span = conditions.first().map_or(Span::NOWHERE, |first| first.span);
        cx.function(name, span, &[], |cx| {
            Ok(junction(any, cx.each(conditions, |cx, it| cx.condition(it, self.scope))?, span))
        })
    }

    /// Checks `end when`, `win` and `payoff`. `stuck` is the condition under which the game ends for want of moves.
    pub fn ending(&self, cx: &mut Elaborator, stuck: &Expr) -> Checked<EndRules> {
        let span = Span::NOWHERE;
        let declared = self.all_of(cx, "end when", &self.members.ends, true).map(Callee::new);
        let early = self.wins(cx, |_| None);
        let declared = declared?;
        let early = early?.into_iter().map(Callee::new).collect::<Vec<_>>();
        let ends_unless = |player: Option<usize>| {
            let wins = early.iter().enumerate().filter(move |(index, _)| Some(*index) != player).map(|(_, wins)| wins);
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
        let wins = self.members.clause(RuleKind::Win).map(|_| self.wins(cx, ended)).transpose()?;
        let payoffs = self.members.clause(RuleKind::Payoff).map(|first| self.payoffs(cx, first, wins.as_deref()));
        Ok(EndRules { over, wins, payoffs: payoffs.transpose()? })
    }

    /// Each player's `win` rule, with `end` meaning the given function or else `false`.
    fn wins(&self, cx: &mut Elaborator, ended: impl Fn(usize) -> Option<Callee>) -> Checked<Vec<Function>> {
        let clauses = self.assign_clauses(cx, RuleKind::Win)?;
        cx.each(clauses.into_iter().enumerate(), |cx, (player, clause)| match clause {
            Some(clause) if !self.judges_plays(clause) => {
                cx.in_role(Role::Win(ended(player)), |cx| self.clause(cx, clause, player))
            }
            _ => Ok(plain("win", code::truth(false, Span::NOWHERE))),
        })
    }

    fn payoffs(&self, cx: &mut Elaborator, first: &PlayerClause, wins: Option<&[Function]>) -> Checked<Vec<Function>> {
        let wins: Option<Arc<[Callee]>> = wins.map(|wins| wins.iter().cloned().map(Callee::new).collect());
        let payoffs = cx.in_role(Role::Payoff(wins), |cx| self.per_player(cx, RuleKind::Payoff))?;
        let Some(unpaid) = payoffs.iter().position(Option::is_none) else {
            return Ok(payoffs.into_iter().flatten().collect());
        };
        let name = &cx.players(first.span)?.members[unpaid];
        cx.advise(
            first.span,
            format!("`payoff` has no clause for {name}"),
            format!("add one, as in `payoff({name}) = 0`"),
        )
    }

    pub fn per_player(&self, cx: &mut Elaborator, kind: RuleKind) -> Checked<Vec<Option<Function>>> {
        let clauses = self.assign_clauses(cx, kind)?;
        cx.each(clauses.into_iter().enumerate(), |cx, (player, it)| {
            it.map(|it| self.clause(cx, it, player)).transpose()
        })
    }

    pub fn clause(&self, cx: &mut Elaborator, clause: &PlayerClause, player: usize) -> Checked<Function> {
        let span = clause.player.span;
        let mut inner = self.scope.clone();
        if let K::Name(name) = &clause.player.kind {
            let player = code::constant(Value::Int(player as i64), &Type::Enum(cx.players(span)?), span);
            inner.bind(&ast::Name { text: name.clone(), span }, Binding::Value(player));
        }
        cx.function(rule_word(clause.kind), clause.span, &[], |cx| match clause.kind {
            RuleKind::Win => cx.condition(clause.body, &inner),
            RuleKind::View => cx.expr(clause.body, &inner),
            _ => number(cx, clause.body, &inner),
        })
    }

    /// Each player's own clause, or else the general one.
    pub fn assign_clauses(&self, cx: &mut Elaborator, kind: RuleKind) -> Checked<Vec<Option<&PlayerClause<'_>>>> {
        let mut own: Vec<Option<&PlayerClause>> = vec![None; cx.players(Span::NOWHERE)?.members.len()];
        let mut general: Option<&PlayerClause> = None;
        cx.each(self.members.clauses.iter().filter(|clause| clause.kind == kind), |cx, clause| {
            let slot = self.player_of(cx, clause)?.map_or(&mut general, |player| &mut own[player]);
            let Some(earlier) = slot.replace(clause) else { return Ok(()) };
            let error = Diagnostic::error(format!("`{}` is declared twice for the same players", rule_word(kind)));
            let error = error.label(clause.player.span, "again here").label(earlier.player.span, "first here");
            cx.fail(if kind == RuleKind::Win { error.note("join the conditions with `or`") } else { error })
        })?;
        Ok(own.into_iter().map(|own| own.or(general)).collect())
    }

    /// The one player that a clause is for, unless it is general.
    fn player_of(&self, cx: &mut Elaborator, clause: &PlayerClause) -> Checked<Option<usize>> {
        let ty = Type::Enum(cx.players(clause.player.span)?);
        match &clause.player.kind {
            K::Wildcard => Ok(None),
            K::Name(name) if !matches!(self.scope.find(name), Some(Found::Declared(_, entry)) if entry.kind == "player") =>
            {
                let players = self.scope.namespace.entries.values().filter(|entry| entry.kind == "player");
                if let Some(meant) = near_miss(name, players.map(|entry| &*entry.name))
                    && Mentions::of(clause.body, Mentions::expr).free.iter().all(|free| free.text != *name)
                {
                    let warning =
                        Diagnostic::warning(format!("`{name}` is no player, so this clause is for all players"));
                    cx.warn(warning.at(clause.player.span).note(format!("did you mean `{meant}`?")));
                }
                Ok(None)
            }
            _ => Ok(Some(cx.constant(clause.player, &ty, self.scope, "the player of a clause")?.int() as usize)),
        }
    }
}
