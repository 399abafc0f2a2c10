//! Checks a game's players and variables, and gathers its rules.

use std::sync::Arc;

use ludex_diagnostic::Span;
use ludex_game::{PlayerSet, write_name};
use ludex_grammar::ast::{self, RuleKind};
use ludex_ir::{Enumeration, Expr, ExprKind, Layout, MoveRule, Rules, Slot, Turns, Type, Value, Variable, VariableId};

use super::members::Members;
use super::{Model, misuse};
use crate::code;
use crate::elaborate::{Checked, Elaborator, Role, Stop};
use crate::names::{Binding, Declaration, Entry, Namespace, Scope};
use crate::quote::quotes_the_mover;

impl Elaborator<'_> {
    fn group_size(&mut self, group: &ast::Players, scope: &Scope) -> Checked<i64> {
        let Some(count) = &group.count else { return Ok(1) };
        match self.constant(count, &Type::INT, scope, "the number of players")?.int() {
            size @ 0.. => Ok(size),
            size => self.error(count.span, format!("the number of players cannot be {size}")),
        }
    }

    pub fn declare_players(&mut self, groups: &[ast::Players], scope: &Scope) -> Checked<Type> {
        let mut members = Vec::new();
        for group in groups {
            let (size, name) = (self.group_size(group, scope)?, write_name(&group.name.text));
            if size > (PlayerSet::CAPACITY - members.len()) as i64 {
                return self.too_large(
                    group.name.span,
                    format!("there are more than the limit of {} players", PlayerSet::CAPACITY),
                );
            }
            members.extend(
                (0..size)
                    .map(|place| if group.count.is_some() { format!("{name}[{place}]") } else { name.to_string() }),
            );
        }
        match groups.first() {
            Some(group) if members.is_empty() => self.error(group.name.span, "there must be at least one player"),
            _ => Ok(Type::Enum(Arc::new(Enumeration { name: "player".into(), members }))),
        }
    }

    /// The player, or the list of players, at this place in the `players` line.
    pub fn player_group(&mut self, game: &Arc<Namespace>, place: usize, span: Span) -> Checked<Expr> {
        let ty = Type::Enum(self.players(span)?);
        let Some(Declaration::Players(groups)) = game.stage.as_ref().map(|stage| &stage.players.declaration) else {
            return Err(Stop::Reported);
        };
        let sizes = self.each(&groups[..=place], |this, group| this.group_size(group, &Scope::of(game)))?;
        let first: i64 = sizes[..place].iter().sum();
        Ok(match groups[place].count {
            Some(_) => {
                code::constant((first..first + sizes[place]).map(Value::Int).collect(), &Type::list(ty, None), span)
            }
            None => code::constant(Value::Int(first), &ty, span),
        })
    }

    pub fn state_type(&mut self, syntax: &ast::Expr, entry: &Entry, scope: &Scope) -> Checked<Type> {
        match self.ty(syntax, scope)? {
            ty if !ty.is_finite() => {
                let message =
                    format!("`{}` is part of the state, so its type must be finite, but `{ty}` is not", entry.name);
                self.advise(
                    syntax.span,
                    message,
                    "give integers a range, as in `0..=100`, and lists a length, as in `list[5] of bool`",
                )
            }
            ty if ty.count() == Some(0) => {
                self.error(syntax.span, format!("the type of `{}` has no values", entry.name))
            }
            ty => Ok(ty),
        }
    }

    fn variables(&mut self, members: &Members, players: &Arc<Enumeration>, scope: &Scope) -> Checked<Vec<Variable>> {
        let declared = self.each(&members.variables, |this, ast::Variable { name, .. }| {
            let entry = scope.namespace.entries.get(&name.text).filter(|entry| entry.span == name.span);
            match this.meaning(&scope.namespace, entry.ok_or(Stop::Reported)?)? {
                Binding::Value(variable) => Ok(Variable { name: name.text.clone(), ty: variable.ty, span: name.span }),
                _ => Err(Stop::Reported),
            }
        })?;
        let turn = Variable { name: "mover".into(), ty: Type::Enum(players.clone()), span: Span::NOWHERE };
        Ok(members.turns.is_none().then_some(turn).into_iter().chain(declared).collect())
    }

    /// The layout, and the start in it.
    fn start(
        &mut self,
        game: &ast::Game,
        members: &Members,
        variables: &[Variable],
        scope: &Scope,
    ) -> Checked<(Layout, Vec<u64>)> {
        let layout = Layout::new(variables).or_else(|error| self.fail(error))?;
        let mut start = vec![0; layout.words()];
        self.each(members.variables.iter().zip(usize::from(members.turns.is_none())..), |this, (variable, place)| {
            let (ty, name) = (&variables[place].ty, &variable.name);
            match (&variable.initial, game.is_model) {
                (None, true) => Ok(()),
                (None, false) => this.advise(
                    name.span,
                    format!("`{}` has no initial value", name.text),
                    "write it as in `var n: 0..9 = 0`",
                ),
                (Some(initial), true) => this.advise(
                    initial.span,
                    "a model's variables take every value",
                    "`actual` says which worlds are current",
                ),
                (Some(initial), false) => {
                    let initial = this.expr_of(initial, ty, scope)?;
                    this.initialise(layout.slot(VariableId(place)), ty, &initial, &mut start, 0)
                }
            }
        })?;
        Ok((layout, start))
    }

    /// A filled array is written element by element, since as a value it would take 200 times the room.
    fn initialise(&mut self, slot: &Slot, ty: &Type, initial: &Expr, start: &mut [u64], lane: usize) -> Checked<()> {
        if let (Slot::Array(grid, inner), ExprKind::Fill(element), Some(ty)) = (slot, &initial.kind, ty.element()) {
            let element = match element.kind {
                ExprKind::Fill(_) => Expr::clone(element),
                _ => code::constant(self.known(element, "an initial value")?, ty, element.span),
            };
            let mut lanes = (0..grid.size()).map(|at| grid.lane(lane, at));
            return lanes.try_for_each(|lane| self.initialise(inner, ty, &element, start, lane));
        }
        self.poll()?;
        slot.write(ty, start, lane, &self.known(initial, "an initial value")?);
        Ok(())
    }

    fn turns(&mut self, members: &Members, scope: &Scope) -> Checked<Turns> {
        let Some(turns) = members.turns else { return Ok(Turns::Rotating(VariableId(0))) };
        self.function("turns", turns.span, &[], |this| this.expr(turns, scope).and_then(|who| this.group(who)))
            .map(Turns::Rule)
    }

    pub fn rules(&mut self, game: &ast::Game, members: &Members, scope: &Scope) -> Checked<Rules> {
        let players = self.players(game.name.span)?;
        let variables = self.variables(members, &players, scope);
        let start = variables.as_deref().map_err(|stop| *stop).and_then(|all| self.start(game, members, all, scope));
        let moves = self.each(&members.moves, |this, rule| this.move_rule(rule, scope));
        let turns = self.turns(members, scope);
        let resolve =
            self.each(members.resolve, |this, it| this.function("resolve", it.span, &[], |this| this.block(it, scope)));
        let stuck = code::expr(ExprKind::Stuck, Type::Bool, Span::NOWHERE);
        let (ending, views) = (self.ending(members, &stuck, scope), self.per_player(members, RuleKind::View, scope));
        let (mut moves, (layout, start), ending) = (moves?, start?, ending?);
        MoveRule::number(&mut moves).or_else(|error| self.fail(error))?;
        let rules = Rules {
            name: game.name.text.to_string(),
            players,
            variables: variables?,
            layout,
            start,
            moves,
            turns: turns?,
            resolve: resolve?.pop(),
            over: ending.over,
            wins: ending.wins,
            payoffs: ending.payoffs,
            views: Some(views?).filter(|_| members.clause(RuleKind::View).is_some()),
        };
        misuse::warnings(&rules).into_iter().for_each(|warning| self.warn(warning));
        self.report_all(misuse::errors(&rules, game.is_model)).map(|()| rules)
    }

    pub fn model(&mut self, rules: Arc<Rules>, members: &Members, scope: &Scope) -> Checked<Model> {
        let worlds = self.all_of("worlds when", &members.worlds, false, scope);
        let plausibility = self.per_player(members, RuleKind::Plausibility, scope);
        let prior = self.per_player(members, RuleKind::Prior, scope);
        let headers = self.each(&members.events, |this, event| this.move_parameters(event, scope).map(|it| it.0))?;
        scope.namespace.stage.as_ref().ok_or(Stop::Reported)?.events.get_or_init(|| headers);
        let events = self.in_role(Role::Query, |this| this.each(&members.events, |this, it| this.move_rule(it, scope)));
        let actual = self.in_role(Role::Query, |this| this.all_of("actual", &members.actual, false, scope));
        let mut events = events?;
        MoveRule::number(&mut events).or_else(|error| self.fail(error))?;
        let queries = events.iter().flat_map(|event| event.guard.iter().chain(&event.weight));
        if let Some(query) = queries.into_iter().find(|query| quotes_the_mover(&query.body)) {
            let advice = "name the actor, as in `event say(p in player) by p when knows(p, ...)`";
            return self.advise(query.span, "`mover` cannot stand inside a formula of an event", advice);
        }
        let events = Arc::new(Rules { moves: events, ..Rules::clone(&rules) });
        let (worlds, actual) = (
            Some(worlds?).filter(|_| !members.worlds.is_empty()),
            Some(actual?).filter(|_| !members.actual.is_empty()),
        );
        Ok(Model { rules, worlds, actual, plausibility: plausibility?, prior: prior?, events })
    }
}
