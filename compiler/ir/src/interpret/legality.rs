//! Works out whose turn it is and which moves are legal.

use std::borrow::Cow;

use ludex_diagnostic::Span;
use ludex_game::{Actor, Move, Player, PlayerSet, Rational, Result, Turn};
use rustc_hash::FxHashSet;

use super::{Evaluation, fault};
use crate::{ExprKind, Function, MoveRule, Turns, Type, Value};

/// Takes a legal move, and says whether to stop.
type VisitMove<'o> = &'o mut dyn FnMut(Move) -> bool;

/// `None` if a rule failed. Any other error, such as a limit, stays an error.
pub(super) fn unless_fault<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.is_fault() => Ok(None),
        result => result.map(Some),
    }
}

impl Evaluation<'_> {
    /// The players whose turn it is before the step, chance and the end aside.
    pub(super) fn on_turn(&self) -> Result<PlayerSet> {
        let (rules, before) = self.context.position.expect("turns are judged at a position");
        Ok(match &rules.turns {
            Turns::Rotating(variable) => rules.read(*variable, before).players(),
            Turns::Rule(rule) => self.context.call(rule, &[])?.players(),
        })
    }

    pub(super) fn mover(&self, span: Span) -> Result<Player> {
        if let Some(player) = self.acting {
            return Ok(player);
        }
        match Turn::of(self.on_turn()?) {
            Turn::Player(player) => Ok(player),
            Turn::Players(_) => Err(fault(span, "`mover` has no value while several players are on turn")),
            _ => Err(fault(span, "`mover` has no value while nobody is on turn")),
        }
    }

    /// Where a rule has ended the game no move is ever made, so a move that would fail there is no error. Its `require`
    /// still counts, as when checkmate falls on the last move that a counter allows. A move that cannot be judged
    /// without failing is taken to be legal.
    pub(super) fn is_stuck(&mut self) -> Result<bool> {
        if self.assumes_not_stuck {
            return Ok(false);
        }
        let failure = match self.turn_unless_over() {
            Err(error) if error.is_fault() => error,
            turn => return Ok(turn? == Turn::End),
        };
        let over =
            Evaluation { assumes_not_stuck: true, ..Evaluation::new(self.context) }.call(&self.rules().over, &[]);
        if !unless_fault(over)?.is_some_and(|over| over.is_true()) {
            return Err(failure);
        }
        let turn = Evaluation { unknown: Some(Vec::new()), ..Evaluation::new(self.context) }.turn_unless_over();
        Ok(unless_fault(turn)? == Some(Turn::End))
    }

    /// The turn, if no rule has ended the game.
    pub(super) fn turn_unless_over(&mut self) -> Result<Turn> {
        if self.legal_moves(Actor::Chance, &mut |_| true)? {
            return Ok(Turn::Chance);
        }
        let players = self.on_turn()?;
        for player in players.iter() {
            if !self.legal_moves(Actor::Player(player), &mut |_| true)? {
                return Ok(Turn::End);
            }
        }
        Ok(Turn::of(players))
    }

    /// Visits each legal move in order, and says whether the visitor stopped.
    pub(super) fn legal_moves(&mut self, actor: Actor, visit: VisitMove) -> Result<bool> {
        self.acting_as(actor, |evaluation| {
            for rule in evaluation.rules().moves.iter().filter(|rule| rule.chance == (actor == Actor::Chance)) {
                if evaluation.allows(rule.by.as_ref(), &[])?
                    && evaluation.choose_arguments(rule, &mut Vec::new(), visit)?
                {
                    return Ok(true);
                }
            }
            Ok(false)
        })
    }

    pub(super) fn acting_as<T>(&mut self, actor: Actor, work: impl FnOnce(&mut Self) -> T) -> T {
        let player = if let Actor::Player(player) = actor { Some(player) } else { None };
        let outer = std::mem::replace(&mut self.acting, player);
        let result = work(self);
        self.acting = outer;
        result
    }

    fn allows(&mut self, condition: Option<&Function>, arguments: &[Value]) -> Result<bool> {
        condition.map_or(Ok(true), |condition| Ok(self.call(condition, arguments)?.is_true()))
    }

    fn choose_arguments(&mut self, rule: &MoveRule, arguments: &mut Vec<Value>, visit: VisitMove) -> Result<bool> {
        let Some(parameter) = rule.parameters.get(arguments.len()) else {
            let made = || rule.encode(arguments).expect("a parameter's coding covers its domain");
            return Ok(self.is_legal(rule, arguments, made)? && visit(made()));
        };
        let domain = &parameter.domain;
        let distinct =
            matches!(domain.body.kind, ExprKind::Range(..) | ExprKind::Every) || matches!(domain.body.ty, Type::Set(_));
        let mut seen = FxHashSet::default();
        for argument in self.enter(domain, arguments, Evaluation::elements)? {
            if distinct || seen.insert(argument.clone()) {
                arguments.push(argument);
                let stopped = self.choose_arguments(rule, arguments, visit)?;
                arguments.pop();
                if stopped {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    fn is_legal(&mut self, rule: &MoveRule, arguments: &[Value], made: impl Fn() -> Move) -> Result<bool> {
        if !self.allows(rule.guard.as_ref(), arguments)? || self.weight(rule, arguments)?.is_zero() {
            return Ok(false);
        }
        if !rule.requires {
            return Ok(true);
        }
        if rule.chance || self.on_turn()?.len() == 1 {
            let before = Cow::clone(&self.state);
            let outcome = self.run(&rule.body, arguments);
            self.state = before;
            self.unknown.iter_mut().for_each(Vec::clear);
            return outcome.map_err(|error| error.in_state(&self.state, Some(&[made()])));
        }
        Err(fault(rule.span, format!("`{}` uses `require`, so it cannot be made in a simultaneous step", rule.name)))
    }

    pub(super) fn weight(&mut self, rule: &MoveRule, arguments: &[Value]) -> Result<Rational> {
        let Some(function) = &rule.weight else { return Ok(Rational::ONE) };
        let weight = self.call(function, arguments)?.rational();
        if weight < Rational::ZERO {
            return Err(fault(function.body.span, format!("a weight cannot be negative, but this is {weight}")));
        }
        Ok(weight)
    }
}
