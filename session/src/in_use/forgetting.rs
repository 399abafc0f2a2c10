//! Answers a query about a repeated game on positions that hold no more of the past than the query reads.
//!
//! With the whole past in view, positions multiply with each round. A query that only looks forward, and back by
//! `previous`, cannot tell a position from one that has forgotten the rest, and those are few.

use std::cell::Cell;
use std::sync::Arc;

use ludex_check::Query;
use ludex_check::code::value_of;
use ludex_check::quote::{Operator, Quote, contains};
use ludex_check::types::mentions;
use ludex_ir::{Expr, Fragment, Type};

use super::{CurrentPosition, GameInUse};
use crate::{Outcome, Session};

/// The built-ins and fields whose results depend only on what can happen from a position on.
#[rustfmt::skip]
const FORWARD: &[&str] = &[
    "afterwards", "alike", "always", "best", "best_response", "can_force", "ensures", "eventually", "exact", "expected",
    "exploitability", "is_nash", "is_subgame_perfect", "keeps", "knows_how", "mean", "payoff", "powers",
    "rounds_played", "solve", "strategy", "synthesise", "until", "value", "values", "weighted",
];

/// A strategy that was found on one set of positions means nothing on another.
fn holds_positions(ty: &Type) -> bool {
    mentions(ty, |part| matches!(part, Type::Opaque(name) if *name != "outcome"))
}

/// How many rounds a query looks back, unless it may depend on more than that.
fn look_back(query: &Query) -> Option<u64> {
    let furthest = Cell::new(0);
    (!holds_positions(query.ty()) && !needs_whole_past(&query.callee.function().body, &furthest))
        .then(|| furthest.get())
}

/// Raises `furthest` to each constant number of rounds that `previous` looks back.
fn needs_whole_past(root: &Expr, furthest: &Cell<u64>) -> bool {
    let needs_it = |quote: &Quote| match &quote.operator {
        Operator::BuiltIn(built_in) if built_in.name == "previous" => {
            let back = value_of(&quote.operands[1]).and_then(|back| u64::try_from(back.int()).ok());
            back.map(|back| furthest.set(furthest.get().max(back))).is_none()
        }
        Operator::BuiltIn(built_in) => !FORWARD.contains(&built_in.name),
        Operator::Result(_) => holds_positions(&quote.ty),
        Operator::Automaton(code) => {
            let programs = code.reactions.iter().map(|(trigger, _)| trigger).chain([&code.choice]);
            let blocks = code.reactions.iter().flat_map(|(_, effect)| Fragment::block(&effect.body));
            Fragment::reachable(programs.map(|function| Fragment::Expr(&function.body)).chain(blocks))
                .any(|part| matches!(part, Fragment::Expr(expr) if Quote::of(expr).is_some() && needs_whole_past(expr, furthest)))
        }
        operator => matches!(operator, Operator::Converse | Operator::Announce),
    };
    contains(root, |expr| Quote::of(expr).is_some_and(needs_it))
}

impl GameInUse {
    /// The same game after the same plays, with less of the past in its positions, if that will do for the query.
    fn forgetful(&self, query: &Query) -> Outcome<Option<GameInUse>> {
        let has_rounds = query.needs_position() && self.instance.remembering(0).is_some();
        let instance = has_rounds.then(|| self.instance.remembering(look_back(query)?)).flatten();
        let plays = || self.current.iter().map(|current| current.history.play()).collect::<Option<Vec<_>>>();
        let Some((instance, plays)) = instance.and_then(|instance| Some((instance, plays()?))) else { return Ok(None) };
        let forgetful = GameInUse::new(instance, &self.context)?;
        let game = forgetful.game();
        let mut current = Vec::new();
        for (old, play) in self.current.iter().zip(plays) {
            let mut position = game.start().to_vec();
            play.iter().try_for_each(|step| game.apply(&position.clone(), step, &mut position))?;
            current.push(CurrentPosition { position, history: old.history.clone(), naming: None });
        }
        Ok(Some(GameInUse { current: Arc::from(current), ..forgetful }))
    }
}

impl Session {
    /// Does the work of one query, on fewer positions if the game is repeated and the query allows it.
    pub(crate) fn forgetting<T>(&mut self, query: &Query, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        let forgetful = self.state.in_use.as_ref().map_or(Ok(None), |in_use| in_use.forgetful(query))?;
        let Some(forgetful) = forgetful else { return work(self) };
        let whole = self.state.in_use.replace(forgetful);
        let outcome = work(self);
        self.pass_on_warnings();
        self.state.in_use = whole;
        outcome
    }
}
