//! Checks a game's players and variables, and gathers its rules.

use std::sync::Arc;

use ludex_diagnostic::Span;
use ludex_game::{MAX_PLAYERS, Rational, write_name};
use ludex_grammar::ast::{self, RuleKind};
use ludex_ir::{Enumeration, Expr, ExprKind, Layout, MoveRule, Rules, Slot, Turns, Type, Value, Variable, VariableId};

use super::DeclaredGame;
use super::clauses::EndRules;
use super::{Model, misuse};
use crate::code;
use crate::elaborate::{Checked, Elaborator, Role, Unchecked};
use crate::names::{Binding, Declaration, Entry, Namespace, Scope};
use crate::quote::quotes_the_mover;

impl DeclaredGame<'_> {
    fn variables(&self, cx: &mut Elaborator, players: &Arc<Enumeration>) -> Checked<Vec<Variable>> {
        let declared = cx.each(&self.members.variables, |cx, ast::Variable { name, .. }| {
            let entry = self.scope.namespace.entries.get(&name.text).filter(|entry| entry.span == name.span);
            match cx.meaning(&self.scope.namespace, entry.ok_or(Unchecked::Reported)?)? {
                Binding::Value(variable) => Ok(Variable { name: name.text.clone(), ty: variable.ty, span: name.span }),
                _ => Err(Unchecked::Reported),
            }
        })?;
        let turn = Variable { name: "mover".into(), ty: Type::Enum(players.clone()), span: Span::NOWHERE };
        Ok(self.members.turns.is_none().then_some(turn).into_iter().chain(declared).collect())
    }

    /// The layout, and the start in it.
    fn start(&self, cx: &mut Elaborator, variables: &[Variable]) -> Checked<(Layout, Vec<u64>)> {
        let layout = Layout::new(variables).or_else(|error| cx.fail(error))?;
        let mut start = vec![0; layout.words()];
        cx.each(
            self.members.variables.iter().zip(usize::from(self.members.turns.is_none())..),
            |cx, (variable, index)| {
                let ty = &variables[index].ty;
                let name = &variable.name;
                match (&variable.initial, self.game.is_model) {
                    (None, true) => Ok(()),
                    (None, false) => cx.advise(
                        name.span,
                        format!("`{}` has no initial value", name.text),
                        "write it as in `var n: 0..9 = 0`",
                    ),
                    (Some(initial), true) => cx.advise(
                        initial.span,
                        "a model's variables take every value",
                        "`actual` says which worlds are current",
                    ),
                    (Some(initial), false) => {
                        let initial = cx.expr_of(initial, ty, self.scope)?;
                        initialise(cx, layout.slot(VariableId(index)), ty, &initial, &mut start, 0)
                    }
                }
            },
        )?;
        Ok((layout, start))
    }

    pub fn turns(&self, cx: &mut Elaborator, written: Option<&ast::Expr>) -> Checked<Turns> {
        let Some(turns) = written else { return Ok(Turns::Rotating(VariableId(0))) };
        cx.function("turns", turns.span, &[], |cx| cx.expr(turns, self.scope).and_then(|who| cx.group(who)))
            .map(Turns::Rule)
    }

    fn discount(&self, cx: &mut Elaborator) -> Checked<Rational> {
        let Some(written) = self.members.discount else { return Ok(Rational::ONE) };
        let discount = cx.constant(written, &Type::Rational, self.scope, "a discount")?.rational();
        if discount <= Rational::ZERO || discount > Rational::ONE {
            let message = format!("a discount must be above 0 and at most 1, and this is {discount}");
            return cx.advise(
                written.span,
                message,
                "it is what a step counts beside the one before, as in `discount 9/10`",
            );
        }
        Ok(discount)
    }

    pub fn rules(&self, cx: &mut Elaborator) -> Checked<Rules> {
        let players = cx.players(self.game.name.span)?;
        let variables = self.variables(cx, &players);
        let start = variables.as_deref().map_err(|stop| *stop).and_then(|all| self.start(cx, all));
        let moves = cx.each(&self.members.moves, |cx, rule| self.move_rule(cx, rule));
        let turns = self.turns(cx, self.members.turns);
        let resolve =
            cx.each(self.members.resolve, |cx, it| cx.function("resolve", it.span, &[], |cx| cx.block(it, self.scope)));
        let stuck = code::expr(ExprKind::Stuck, Type::Bool, Span::NOWHERE);
        let ending = if self.game.is_model { Ok(EndRules::none()) } else { self.ending(cx, &stuck) };
        let views = self.per_player(cx, RuleKind::View);
        let discount = self.discount(cx);
        let mut moves = moves?;
        let (layout, start) = start?;
        let ending = ending?;
        MoveRule::number(&mut moves).or_else(|error| cx.fail(error))?;
        let mut rules = Rules {
            name: self.game.name.text.to_string(),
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
            views: Some(views?).filter(|_| self.members.clause(RuleKind::View).is_some()),
            repetitions: None,
            discount: None,
        };
        let first_earning = misuse::first_earning(&rules);
        rules.discount = Some(discount?).filter(|discount| first_earning.is_some() || !discount.is_one());
        if let Some(span) = first_earning.filter(|_| !self.members.preferences.is_empty()) {
            return cx.advise(span, "a game with `prefers` cannot use `earn`", "`prefers` takes the place of numbers");
        }
        misuse::warnings(&rules).into_iter().for_each(|warning| cx.warn(warning));
        cx.report_all(misuse::errors(&rules, self.game.is_model))?;
        rules.keep_repetitions();
        Ok(rules)
    }

    pub fn model(&self, cx: &mut Elaborator, rules: Arc<Rules>) -> Checked<Model> {
        let worlds = self.all_of(cx, "worlds when", &self.members.worlds, false);
        let plausibility = self.per_player(cx, RuleKind::Plausibility);
        let prior = self.per_player(cx, RuleKind::Prior);
        let headers = cx.each(&self.members.events, |cx, event| self.move_parameters(cx, event).map(|it| it.0))?;
        self.scope.namespace.summary.as_ref().ok_or(Unchecked::Reported)?.events.get_or_init(|| headers);
        let events = cx.in_role(Role::Query, |cx| cx.each(&self.members.events, |cx, it| self.move_rule(cx, it)));
        let actual = cx.in_role(Role::Query, |cx| self.all_of(cx, "actual", &self.members.actual, false));
        let mut events = events?;
        MoveRule::number(&mut events).or_else(|error| cx.fail(error))?;
        misuse::lone_silent_event(&events).into_iter().for_each(|warning| cx.warn(warning));
        let queries = events.iter().flat_map(|event| event.guard.iter().chain(&event.weight));
        if let Some(query) = queries.into_iter().find(|query| quotes_the_mover(&query.body)) {
            let advice = "name the actor, as in `event say(p in player) by p when knows(p, ...)`";
            return cx.advise(query.span, "`mover` cannot stand inside a formula of an event", advice);
        }
        let events = Arc::new(Rules { moves: events, ..Rules::clone(&rules) });
        let game = self.knowledge_rules(cx, &events)?;
        let (worlds, actual) = (
            Some(worlds?).filter(|_| !self.members.worlds.is_empty()),
            Some(actual?).filter(|_| !self.members.actual.is_empty()),
        );
        let model = Model { rules, worlds, actual, plausibility: plausibility?, prior: prior?, events, game };
        let per_player = model.rules.views.iter().flatten().chain(&model.plausibility).chain(&model.prior);
        cx.each(per_player.chain([&model.worlds, &model.actual]).flatten(), |cx, rule| {
            cx.refuse_mover_in_model(&rule.body)
        })?;
        Ok(model)
    }
}

fn group_size(cx: &mut Elaborator, group: &ast::Players, scope: &Scope) -> Checked<i64> {
    let Some(count) = &group.count else { return Ok(1) };
    match cx.constant(count, &Type::INT, scope, "the number of players")?.int() {
        size @ 0.. => Ok(size),
        size => cx.error(count.span, format!("the number of players cannot be {size}")),
    }
}

pub(crate) fn declare_players(cx: &mut Elaborator, groups: &[ast::Players], scope: &Scope) -> Checked<Type> {
    let mut members = Vec::new();
    for group in groups {
        let size = group_size(cx, group, scope)?;
        let name = write_name(&group.name.text);
        if size > (MAX_PLAYERS - members.len()) as i64 {
            return cx.too_large(group.name.span, format!("there are more than the limit of {MAX_PLAYERS} players"));
        }
        members.extend(
            (0..size).map(|index| if group.count.is_some() { format!("{name}[{index}]") } else { name.to_string() }),
        );
    }
    match groups.first() {
        Some(group) if members.is_empty() => cx.error(group.name.span, "there must be at least one player"),
        _ => Ok(Type::Enum(Arc::new(Enumeration { name: "player".into(), members }))),
    }
}

/// The player, or the list of players, at this index in the `players` line.
pub(crate) fn player_group(cx: &mut Elaborator, game: &Arc<Namespace>, index: usize, span: Span) -> Checked<Expr> {
    let ty = Type::Enum(cx.players(span)?);
    let Some(Declaration::Players(groups)) = game.summary.as_ref().map(|summary| &summary.players.declaration) else {
        return Err(Unchecked::Reported);
    };
    let sizes = cx.each(&groups[..=index], |cx, group| group_size(cx, group, &Scope::of(game)))?;
    let first: i64 = sizes[..index].iter().sum();
    Ok(match groups[index].count {
        Some(_) => code::constant((first..first + sizes[index]).map(Value::Int).collect(), &Type::list(ty, None), span),
        None => code::constant(Value::Int(first), &ty, span),
    })
}

pub(crate) fn state_type(cx: &mut Elaborator, syntax: &ast::Expr, entry: &Entry, scope: &Scope) -> Checked<Type> {
    match cx.ty(syntax, scope)? {
        ty if !ty.is_finite() => {
            let message =
                format!("`{}` is part of the state, so its type must be finite, but `{ty}` is not", entry.name);
            cx.advise(
                syntax.span,
                message,
                "give integers a range, as in `0..=100`, and lists a length, as in `list[5] of bool`",
            )
        }
        ty if ty.count() == Some(0) => cx.error(syntax.span, format!("the type of `{}` has no values", entry.name)),
        ty => Ok(ty),
    }
}

/// Writes an initial value. A filled array is written element by element, since as one value it would take 200 times
/// the room.
fn initialise(
    cx: &mut Elaborator,
    slot: &Slot,
    ty: &Type,
    initial: &Expr,
    start: &mut [u64],
    lane: usize,
) -> Checked<()> {
    if let (Slot::Array(grid, inner), ExprKind::Fill(element), Some(ty)) = (slot, &initial.kind, ty.element()) {
        let element = match element.kind {
            ExprKind::Fill(_) => Expr::clone(element),
            _ => code::constant(cx.known(element, "an initial value")?, ty, element.span),
        };
        let mut lanes = (0..grid.size()).map(|at| grid.lane(lane, at));
        return lanes.try_for_each(|lane| initialise(cx, inner, ty, &element, start, lane));
    }
    cx.poll()?;
    slot.write(ty, start, lane, &cx.known(initial, "an initial value")?);
    Ok(())
}
