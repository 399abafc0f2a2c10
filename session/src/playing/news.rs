//! Puts into words what a player perceives of a step. With secret moves, the words come from the percept alone.

use ludex_game::{Actor, Information, Ledger, Move, Player, Result};
use ludex_ir::Secrecy;
use ludex_learning::Sighting;

use super::seated::SeatedGame;
use crate::percepts::{PerceptReader, value_of};

impl SeatedGame<'_> {
    /// Nothing, if the step leaves no trace for the player.
    pub(super) fn news(&self, player: Player, state: &[u64], step: &[Move]) -> Result<Option<String>> {
        let game = &*self.rules;
        let players = &game.info().players;
        let name = |actor| if let Actor::Player(mover) = actor { &players[mover][..] } else { "chance" };
        let plays = |actor, made| format!("{} plays {}", name(actor), game.write_move(made));
        let information = game.info().information;
        let mut parts = Vec::new();
        if let (Information::Perceived, Some((rules, is_swapped))) = (information, &self.written) {
            let mut percepts = vec![Vec::new(); players.len()];
            game.percepts(state, step, &mut percepts)?;
            let reader = PerceptReader::new(rules, *is_swapped);
            parts.extend(reader.sightings(&percepts[player]).into_iter().map(|sighting| match sighting {
                Sighting::Move(actor, Some(made)) => plays(actor, made),
                Sighting::Move(actor, None) => format!("{} moves in secret", name(actor)),
                Sighting::Value(kind, spelled) => {
                    let ty = &reader.types[kind];
                    format!("{} sees {}", players[player], value_of(ty, spelled).write(ty))
                }
            }));
        } else {
            let is_public =
                |made| self.event_rules().is_some_and(|rules| rules.rule_of(made).secrecy == Secrecy::Public);
            let is_seen = |(actor, made): &(Actor, &Move)| {
                information == Information::Perfect || *actor == Actor::Player(player) || is_public(**made)
            };
            parts.extend(game.turn(state)?.actors().zip(step).filter(is_seen).map(|(actor, made)| plays(actor, *made)));
        }
        // Nobody perceives earnings, but where nothing is hidden they follow from the steps.
        if information == Information::Perfect {
            let earned = Ledger::of(game)?.earned(state, step)?;
            let earners = players.iter().zip(earned).filter(|(_, amount)| !amount.is_zero());
            parts.extend(earners.map(|(player, amount)| format!("{player} earns {amount}")));
        }
        Ok((!parts.is_empty()).then(|| parts.join("; ")))
    }
}
