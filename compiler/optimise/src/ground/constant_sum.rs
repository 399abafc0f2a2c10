//! Proves that the payoffs at every end add up to the same number, which alpha-beta search relies on.

use std::sync::Arc;

use ludex_game::{Game, Limits, Random, Rational, Turn, choose_step};
use ludex_ir::{Interpreter, Rules};

use super::{Ending, Ground, PAYOFF_SCALE, circuit_for, ending, turns};
use crate::circuit::{Bit, Circuit, Facts};

/// How long a play is followed in search of an end, whose payoffs show which sum to prove.
const SAMPLE_LENGTH: usize = 2000;

/// The sum of the payoffs, if it is proved constant. Use [`Ground::constant_sum`] where the game is already unrolled.
pub fn constant_sum(rules: &Arc<Rules>) -> Option<Rational> {
    Ground::new(rules.clone()).map_or_else(|_| constant_sum_of_payoffs(rules), |mut ground| ground.constant_sum())
}

/// The same from the rules of the end alone, for a game whose moves cannot be unrolled.
pub fn constant_sum_of_payoffs(rules: &Arc<Rules>) -> Option<Rational> {
    (!rules.info().simultaneous && rules.layout.words() < 1 << 12).then_some(())?;
    let mut circuit = circuit_for(rules);
    let (whens, _) = turns(&mut circuit, rules).ok()?;
    let ending = |(player, when)| {
        let facts = Facts::default().with(&circuit, when);
        ending(&mut circuit, rules, player, &facts).ok()
    };
    let endings: Vec<Ending> = whens.into_iter().enumerate().map(ending).collect::<Option<_>>()?;
    let (sum, violations) = violations(&mut circuit, rules, &endings)?;
    violations.into_iter().all(|violation| circuit.is_impossible(violation)).then_some(sum)
}

impl Ground {
    pub fn constant_sum(&mut self) -> Option<Rational> {
        let endings: Vec<Ending> = self.phases.iter().map(|phase| phase.ending.clone()).collect();
        let (sum, mut violations) = violations(&mut self.circuit, &self.rules, &endings)?;
        violations.iter_mut().for_each(|violation| *violation = self.circuit.unless_impossible(*violation));
        if violations.iter().all(|violation| *violation == Bit::FALSE) {
            return Some(sum);
        }
        // Any end but the start follows a position that was none, and most reasons to end cannot arise in one move.
        for (player, chance) in (0..self.phases.len()).flat_map(|player| [(player, false), (player, true)]) {
            let phase = &self.phases[player];
            if if chance { &phase.chance } else { &phase.moves }.actions.is_empty() {
                continue;
            }
            let next = if chance { None } else { self.next_mover(player) };
            let facts = self.still_false(player, chance);
            let mut simplifier = facts.simplifier();
            for (_, violation) in
                violations.iter().enumerate().filter(|(mover, _)| next.is_none_or(|next| next == *mover))
            {
                let violation = simplifier.bit(&mut self.circuit, *violation);
                self.circuit.is_impossible(violation).then_some(())?;
            }
        }
        sum_at_an_end(&self.rules, 0).is_none_or(|at_start| at_start == sum).then_some(sum)
    }
}

/// A likely sum, and for each mover the condition under which an end has another.
fn violations(circuit: &mut Circuit, rules: &Arc<Rules>, endings: &[Ending]) -> Option<(Rational, Vec<Bit>)> {
    let sum = match (&rules.payoffs, &rules.wins) {
        (None, Some(_)) if endings.len() != 2 => return None,
        (None, _) => Rational::ZERO,
        (Some(_), _) => sum_at_an_end(rules, SAMPLE_LENGTH).unwrap_or_default(),
    };
    let scaled = &sum * Rational::from(PAYOFF_SCALE);
    let scaled = i64::try_from(scaled.numerator()).ok().filter(|_| scaled.denominator().is_one())?;
    let violation = |ending: &Ending| {
        if rules.payoffs.is_none() {
            return Some(circuit.and(ending.winners.iter().copied()));
        }
        let total = circuit.combine(ending.payoffs.as_ref()?.iter().map(|payoff| (*payoff, 1)));
        Some(!circuit.within(total, scaled, scaled))
    };
    let violations = endings.iter().map(violation).collect::<Option<_>>()?;
    (!circuit.overflowed).then_some((sum, violations))
}

/// The sum of the payoffs where one play ends, if it does within this many steps.
fn sum_at_an_end(rules: &Arc<Rules>, steps: usize) -> Option<Rational> {
    let game = Interpreter::new(rules.clone(), Limits::default());
    let (mut state, mut random, mut step) = (rules.start.clone(), Random(0), Vec::new());
    for _ in 0..=steps {
        let turn = game.turn(&state).ok()?;
        if turn == Turn::End {
            let mut payoffs = vec![Rational::ZERO; rules.players.members.len()];
            game.payoffs(&state, &mut payoffs).ok()?;
            return Some(payoffs.into_iter().fold(Rational::ZERO, |sum, payoff| sum + payoff));
        }
        choose_step(&game, &state, turn, &mut random, &mut step).ok()?;
        game.apply(&state.clone(), &step, &mut state).ok()?;
    }
    None
}
