//! Finds the condition under which each action wins at once.

use ludex_game::Player;

use super::Ground;
use super::change::{Flippers, helpful_flips};
use crate::circuit::{Bit, Gate, Rewriter};

/// A way to win that reads more bits than this is left to be found by making the move.
const MAX_BITS: usize = 24;

pub struct Threats {
    /// For each action of the player, a condition under which it wins if it is legal.
    pub wins: Vec<Bit>,
    /// For each action, that it would win and that the cells it fills are empty, whether or not it is legal yet.
    pub waiting: Vec<Bit>,
    /// Whether an action that does not win by `wins` never meets a rule that ends the game.
    pub complete: bool,
}

impl Ground {
    /// For a game in which no end has two winners. `over_after` is what may end the game after the player's move.
    pub(crate) fn threats(&mut self, player: Player, next: Player, over_after: Bit) -> Threats {
        let (circuit, phase) = (&mut self.circuit, &self.phases[player]);
        let actions = &phase.moves.actions;
        let stuck = circuit.stuck();
        let mut unstuck = Rewriter::new(|_: &mut _, gate| (gate == stuck).then_some(Bit::FALSE));
        // A win that turns on `stuck` counts only through its reasons that hold either way.
        let wins = circuit.disjuncts(self.phases[next].ending.winners[player]);
        let wins: Vec<Bit> = wins.into_iter().filter(|win| unstuck.bit(circuit, *win) == *win).collect();
        let (false_before, flippers) = (circuit.disjuncts(phase.over), Flippers::new(circuit, actions));
        let (mut ways, mut complete) = (vec![Vec::new(); actions.len()], true);
        for reason in circuit.disjuncts(over_after) {
            let flips = helpful_flips(circuit, [reason]).filter(|flips| flips.len() <= MAX_BITS);
            let is_flood = matches!(circuit.gate(reason), Gate::Reached(..));
            let Some(flips) = flips.filter(|_| !is_flood && wins.contains(&reason)) else {
                complete = false;
                continue;
            };
            complete &= false_before.contains(&reason);
            for action in flippers.of(&flips) {
                ways[action].push(actions[action].rewinder().bit(circuit, reason));
            }
        }
        let mut threats = Threats { wins: Vec::new(), waiting: Vec::new(), complete };
        for (action, ways) in actions.iter().zip(ways) {
            let win = [circuit.or(ways), !action.fault];
            let win = circuit.and(win);
            let mut waiting = vec![if win == Bit::TRUE { Bit::FALSE } else { win }];
            for (address, _) in action.writes.iter().filter(|(_, value)| *value == Bit::TRUE) {
                let cell = circuit.input(*address);
                let is_cell = self.regions.plane(*address).is_some();
                waiting.extend([cell].into_iter().chain(circuit.rival(cell)).filter(|_| is_cell).map(|filled| !filled));
            }
            threats.wins.push(win);
            threats.waiting.push(circuit.and(waiting));
        }
        threats
    }
}
