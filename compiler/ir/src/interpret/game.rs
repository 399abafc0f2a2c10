//! Rules as a [`Game`], by interpretation.

use std::sync::Arc;

use ludex_game::{
    Actor, Board, Earnings, Error, Game, Info, Limits, Move, Player, PlayerSet, Random, Rational, Result, Tally, Turn,
    play_out_by_steps, uncounted_earnings,
};

use super::{Context, Evaluation};
use crate::{Rules, Turns, Value};

pub struct Interpreter {
    rules: Arc<Rules>,
    info: Info,
    limits: Limits,
}

impl Interpreter {
    pub fn new(rules: Arc<Rules>, limits: Limits) -> Interpreter {
        Interpreter { info: rules.info(), rules, limits }
    }

    pub fn rules(&self) -> &Arc<Rules> {
        &self.rules
    }

    /// Runs `work` at a state, and attaches that state to any error.
    fn at<'a, T>(
        &'a self,
        state: &'a [u64],
        step: Option<&[Move]>,
        work: impl FnOnce(&mut Evaluation<'a>) -> Result<T>,
    ) -> Result<T> {
        let mark = |error: Error| if error.state().is_some() { error } else { error.in_state(state, step) };
        work(&mut Evaluation::new(Context::at(&self.rules, state, &self.limits))).map_err(mark)
    }
}

impl Evaluation<'_> {
    /// Runs the bodies of a step's moves, and after players' moves `resolve` and the change of turn.
    fn make_step(&mut self, step: &[Move]) -> Result<()> {
        let rules = self.rules();
        let turn = if rules.rule_of(step[0]).chance { Turn::Chance } else { Turn::of(self.on_turn()?) };
        for (actor, made) in turn.actors().zip(step) {
            let rule = rules.rule_of(*made);
            rule.record_percepts(actor, *made, self.percepts.as_deref_mut().unwrap_or_default());
            self.acting_as(actor, |evaluation| evaluation.run(&rule.body, &rule.arguments(*made)))?;
        }
        if turn == Turn::Chance {
            return Ok(());
        }
        if let Some(resolve) = &rules.resolve {
            self.run(resolve, &[])?;
        }
        if let (Turns::Rotating(variable), Turn::Player(mover), false) = (&rules.turns, turn, self.again) {
            let next = Value::Int(((mover + 1) % rules.players.members.len()) as i64);
            rules.layout.slot(*variable).write(&rules.variables[variable.0].ty, self.state.to_mut(), 0, &next);
        }
        Ok(())
    }
}

impl Game for Interpreter {
    fn info(&self) -> &Info {
        &self.info
    }

    fn start(&self) -> &[u64] {
        &self.rules.start
    }

    fn turn(&self, state: &[u64]) -> Result<Turn> {
        self.at(state, None, |evaluation| {
            if evaluation.call(&self.rules.over, &[])?.is_true() {
                Ok(Turn::End)
            } else {
                evaluation.turn_unless_over()
            }
        })
    }

    fn moves(&self, state: &[u64], actor: Actor, moves: &mut Vec<Move>) -> Result<()> {
        let visit = &mut |legal| {
            moves.push(legal);
            false
        };
        self.at(state, None, |evaluation| evaluation.legal_moves(actor, visit).map(drop))
    }

    fn weight(&self, state: &[u64], chance_move: Move) -> Result<Rational> {
        let rule = self.rules.rule_of(chance_move);
        self.at(state, None, |evaluation| evaluation.weight(rule, &rule.arguments(chance_move)))
    }

    fn apply(&self, state: &[u64], step: &[Move], next: &mut [u64]) -> Result<()> {
        self.at(state, Some(step), |evaluation| {
            evaluation.make_step(step)?;
            next.copy_from_slice(&evaluation.state);
            evaluation.record_position(next)
        })
    }

    fn winners(&self, end: &[u64]) -> Result<PlayerSet> {
        let Some(wins) = &self.rules.wins else {
            let mut payoffs = vec![Rational::ZERO; self.info.players.len()];
            return match self.rules.payoffs {
                Some(_) => self.final_payoffs(end, &mut payoffs).map(|()| PlayerSet::sole_best(&payoffs)),
                None => Ok(PlayerSet::default()),
            };
        };
        self.at(end, None, |evaluation| {
            let won =
                |(player, rule)| evaluation.call(rule, &[]).map(|won| won.is_true().then_some(player)).transpose();
            wins.iter().enumerate().filter_map(won).collect()
        })
    }

    fn payoffs(&self, end: &[u64], payoffs: &mut [Rational]) -> Result<()> {
        if self.rules.discount.is_some() { Err(uncounted_earnings()) } else { self.final_payoffs(end, payoffs) }
    }

    fn earnings(&self) -> Option<&dyn Earnings> {
        self.rules.discount.as_ref().and(Some(self))
    }

    fn write_move(&self, written: Move) -> String {
        self.rules.write_move(written)
    }

    fn percepts(&self, state: &[u64], step: &[Move], percepts: &mut [Vec<u64>]) -> Result<()> {
        self.at(state, Some(step), |evaluation| {
            evaluation.percepts = Some(percepts);
            evaluation.make_step(step)
        })
    }

    fn view(&self, state: &[u64], player: Player, view: &mut Vec<u64>) -> Result<()> {
        match self.rules.views.as_ref().and_then(|views| views[player].as_ref()) {
            Some(rule) => self.at(state, None, |evaluation| evaluation.call(rule, &[]))?.spell(&rule.body.ty, view),
            None => view.extend_from_slice(state),
        }
        Ok(())
    }

    fn board(&self) -> Option<Board> {
        self.rules.board()
    }

    fn play_out(
        &self,
        from: &[u64],
        count: u64,
        random: &mut Random,
        tally: &mut Tally,
        limits: &Limits,
    ) -> Result<()> {
        self.rules.with_passing_records(from, |from| play_out_by_steps(self, from, count, random, tally, limits))
    }
}

impl Earnings for Interpreter {
    fn discount(&self) -> &Rational {
        self.rules.discount.as_ref().expect("only a game with a discount lends its earnings")
    }

    fn earned(&self, state: &[u64], step: &[Move], earned: &mut [Rational]) -> Result<()> {
        earned.fill(Rational::ZERO);
        self.at(state, Some(step), |evaluation| {
            evaluation.earned = Some(earned);
            evaluation.make_step(step)
        })
    }

    fn final_payoffs(&self, end: &[u64], payoffs: &mut [Rational]) -> Result<()> {
        let Some(rules) = &self.rules.payoffs else {
            self.winners(end)?.write_payoffs(payoffs);
            return Ok(());
        };
        self.at(end, None, |evaluation| {
            for (payoff, rule) in payoffs.iter_mut().zip(rules) {
                *payoff = evaluation.call(rule, &[])?.rational();
            }
            Ok(())
        })
    }
}
