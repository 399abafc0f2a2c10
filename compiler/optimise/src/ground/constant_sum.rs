//! Proves that the payoffs at every end add up to the same number, which alpha-beta search relies on.

use std::sync::Arc;

use ludex_game::{Game, Limits, Rational, Turn};
use ludex_ir::{Interpreter, Rules, read_bit};

use super::{Ending, Ground, PAYOFF_SCALE, circuit_for, ending, turns};
use crate::circuit::{Bit, Circuit, Facts, Gate, Number, Rewriter};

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
        let game = Interpreter::new(self.rules.clone(), Limits::default());
        game.turn(game.start()).is_ok_and(|turn| turn != Turn::End).then_some(sum)
    }
}

/// The sum that the start would have as an end, and for each mover the condition under which an end has another.
fn violations(circuit: &mut Circuit, rules: &Rules, endings: &[Ending]) -> Option<(Rational, Vec<Bit>)> {
    if rules.payoffs.is_none() {
        let both_win = endings.iter().map(|ending| circuit.and(ending.winners.iter().copied())).collect();
        return (rules.wins.is_none() || endings.len() == 2).then_some((Rational::ZERO, both_win));
    }
    let total = |ending: &Ending| Some(circuit.combine(ending.payoffs.as_ref()?.iter().map(|payoff| (*payoff, 1))));
    let totals: Vec<Number> = endings.iter().map(total).collect::<Option<_>>()?;
    let at_start = at_start(rules).number(circuit, *totals.first()?);
    let sum = circuit.value(at_start).unwrap_or(0);
    let violations = totals.into_iter().map(|total| !circuit.within(total, sum, sum)).collect();
    (!circuit.overflowed).then(|| (Rational::from(sum) / Rational::from(PAYOFF_SCALE), violations))
}

fn at_start(rules: &Rules) -> Rewriter<impl FnMut(&mut Circuit, Bit) -> Option<Bit>> {
    Rewriter::new(move |circuit: &mut Circuit, gate| match *circuit.gate(gate) {
        Gate::Input(address) => Some(Bit::from(read_bit(&rules.start, address))),
        Gate::Stuck => Some(Bit::TRUE),
        _ => None,
    })
}
