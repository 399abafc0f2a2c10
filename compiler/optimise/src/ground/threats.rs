//! Finds the condition under which each action wins at once.

use ludex_game::Player;

use super::GroundGame;
use super::change::{FlipIndex, enabling_flips};
use crate::circuit::{Bit, Gate, Rewriter};

/// A winning condition that reads more bits than this is found only by making the move.
const MAX_BITS: usize = 24;

pub struct Threats {
    /// For each action of the player, a condition under which it wins if it is legal.
    pub wins: Vec<Bit>,
    /// For each action, that it would win and that the cells it fills are empty, whether or not it is legal yet.
    pub latent: Vec<Bit>,
    /// Whether `wins` covers every way in which a rule can end the game after an action.
    pub complete: bool,
}

impl GroundGame {
    /// For a game in which no end has two winners. `over_after` is what may end the game after the player's move.
    pub(crate) fn threats(&mut self, player: Player, next: Player, over_after: Bit) -> Threats {
        let circuit = &mut self.circuit;
        let variant = &self.variants[player];
        let actions = &variant.moves.actions;
        let stuck = circuit.stuck();
        let mut unstuck = Rewriter::new(|_: &mut _, gate| (gate == stuck).then_some(Bit::FALSE));
        // Keep only the ways to win that do not depend on `stuck`.
        let wins = circuit.disjuncts(self.variants[next].ending.winners[player]);
        let wins: Vec<Bit> = wins.into_iter().filter(|win| unstuck.bit(circuit, *win) == *win).collect();
        let false_before = circuit.disjuncts(variant.over);
        let flip_index = FlipIndex::new(circuit, actions);
        let mut ways = vec![Vec::new(); actions.len()];
        let mut complete = true;
        for reason in circuit.disjuncts(over_after) {
            let flips = enabling_flips(circuit, [reason]).filter(|flips| flips.len() <= MAX_BITS);
            let is_flood = matches!(circuit.gate(reason), Gate::Reached(..));
            let Some(flips) = flips.filter(|_| !is_flood && wins.contains(&reason)) else {
                complete = false;
                continue;
            };
            complete &= false_before.contains(&reason);
            for action in flip_index.of(&flips) {
                ways[action].push(actions[action].preimage().bit(circuit, reason));
            }
        }
        let mut threats = Threats { wins: Vec::new(), latent: Vec::new(), complete };
        for (action, ways) in actions.iter().zip(ways) {
            let win = [circuit.or(ways), !action.fault];
            let win = circuit.and(win);
            let mut latent = vec![if win == Bit::TRUE { Bit::FALSE } else { win }];
            for (address, _) in action.writes.iter().filter(|(_, value)| *value == Bit::TRUE) {
                let cell = circuit.input(*address);
                let is_cell = self.regions.plane(*address).is_some();
                latent.extend(
                    [cell].into_iter().chain(circuit.excluded_by(cell)).filter(|_| is_cell).map(|filled| !filled),
                );
            }
            threats.wins.push(win);
            threats.latent.push(circuit.and(latent));
        }
        threats
    }
}
