//! Proves that the payoffs at every end add up to the same number, which alpha-beta search relies on.

use std::sync::Arc;

use ludex_game::{Game, Limits, Rational, Turn};
use ludex_ir::{Interpreter, Rules};

use super::{GroundEnding, GroundGame, PAYOFF_SCALE, circuit_for, ending, turns};
use crate::circuit::{Bit, Circuit, Facts, Number, in_state};

/// [`GroundGame::constant_sum`] from the rules of the end alone, for a game whose moves cannot be unrolled.
pub fn constant_sum_of_payoffs(rules: &Arc<Rules>) -> Option<Rational> {
    (!rules.info().simultaneous && rules.layout.words() < 1 << 12).then_some(())?;
    let mut circuit = circuit_for(rules);
    let (whens, _) = turns(&mut circuit, rules).ok()?;
    let ending = |(player, when)| {
        let facts = Facts::default().with(&circuit, when);
        ending(&mut circuit, rules, player, &facts).ok()
    };
    let endings: Vec<GroundEnding> = whens.into_iter().enumerate().map(ending).collect::<Option<_>>()?;
    let (sum, violations) = violations(&mut circuit, rules, &endings)?;
    violations.into_iter().all(|violation| circuit.is_impossible(violation)).then_some(sum)
}

impl GroundGame {
    /// The sum of the payoffs, if it is proved to be the same at every end that play can reach.
    pub fn constant_sum(&mut self) -> Option<Rational> {
        if self.is_partial() {
            return constant_sum_of_payoffs(&self.rules);
        }
        let endings: Vec<GroundEnding> = self.variants.iter().map(|variant| variant.ending.clone()).collect();
        let (sum, mut violations) = violations(&mut self.circuit, &self.rules, &endings)?;
        violations.iter_mut().for_each(|violation| *violation = self.circuit.unless_impossible(*violation));
        if violations.iter().all(|violation| *violation == Bit::FALSE) {
            return Some(sum);
        }
        // Otherwise use that every end but the start is one move after a position where play went on. That rules out
        // such cases as both players having a line.
        for (player, chance) in (0..self.variants.len()).flat_map(|player| [(player, false), (player, true)]) {
            let variant = &self.variants[player];
            if if chance { &variant.chance } else { &variant.moves }.actions.is_empty() {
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
        let game = Interpreter::new(self.rules.clone(), Limits::default());
        game.turn(game.start()).is_ok_and(|turn| turn != Turn::End).then_some(sum)
    }
}

/// Guesses the sum from the payoff rules at the start. Gives it, and for each mover the condition under which an end
/// has another sum.
fn violations(circuit: &mut Circuit, rules: &Rules, endings: &[GroundEnding]) -> Option<(Rational, Vec<Bit>)> {
    if rules.payoffs.is_none() {
        let both_win = endings.iter().map(|ending| circuit.and(ending.winners.iter().copied())).collect();
        return (rules.wins.is_none() || endings.len() == 2).then_some((Rational::ZERO, both_win));
    }
    let total = |ending: &GroundEnding| {
        Some(circuit.linear_combination(ending.payoffs.as_ref()?.iter().map(|payoff| (*payoff, 1))))
    };
    let totals: Vec<Number> = endings.iter().map(total).collect::<Option<_>>()?;
    let at_start = in_state(&rules.start, true).number(circuit, *totals.first()?);
    let sum = circuit.value(at_start).unwrap_or(0);
    let violations = totals.into_iter().map(|total| !circuit.within(total, sum, sum)).collect();
    (!circuit.overflowed).then(|| (Rational::from(sum) / Rational::from(PAYOFF_SCALE), violations))
}
