//! Puts into words what a player perceives of a step. With secret moves, the words come from the percept alone.

use ludex_game::{Actor, Information, Ledger, Move, Player, Result};
use ludex_ir::{Fragment, Rules, Secrecy, StatementKind, Type, Value};

use super::seated::SeatedGame;

/// How the interpreter marks a revealed value. Other entries start with twice the number of an actor, counting chance
/// as 0, plus 1 if the move follows.
const REVEALED: u64 = u64::MAX;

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
            let actor = |code: u64| match (code / 2).checked_sub(1) {
                Some(mover) => Actor::Player((mover ^ u64::from(*is_swapped)) as Player),
                None => Actor::Chance,
            };
            let mut words = &percepts[player][..];
            while let Some(code) = words.split_off_first() {
                parts.push(match *code {
                    REVEALED => format!("{} sees {}", players[player], revealed(rules, &mut words)),
                    code if code % 2 == 0 => format!("{} moves in secret", name(actor(code))),
                    code => words.split_off_first().map_or_else(String::new, |made| plays(actor(code), Move(*made))),
                });
            }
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

/// Takes a value off the front of the words. It is written in the first revealed type that fits, which may not be that
/// of the statement that revealed it: which statement that was is no part of the percept.
fn revealed(rules: &Rules, words: &mut &[u64]) -> String {
    let bodies = rules.moves.iter().map(|rule| &rule.body).chain(&rules.resolve);
    for node in Fragment::reachable(bodies.flat_map(|procedure| Fragment::block(&procedure.body))) {
        let mut rest = *words;
        if let Fragment::Statement(statement) = node
            && let StatementKind::Reveal(shown, _) = &statement.kind
            && let Some(text) = read(&shown.ty, &mut rest)
        {
            *words = rest;
            return text;
        }
    }
    unreachable!("some statement has revealed the value")
}

/// Undoes [`Value::spell`], if the words begin with a value of this type.
fn read(ty: &Type, words: &mut &[u64]) -> Option<String> {
    let ty = ty.required();
    let mut take = |count: u64| words.split_off(..usize::try_from(count).ok()?);
    let tag = take(1)?[0];
    if let Some(length) = tag.checked_sub(6) {
        let chunks = take(length.div_ceil(8))?.iter().zip((0..length).step_by(8));
        let bytes =
            chunks.flat_map(|(word, at)| word.to_be_bytes().into_iter().skip(8 - (length - at).min(8) as usize));
        let text = String::from_utf8(bytes.collect()).ok()?;
        return match ty {
            Type::Enum(enumeration) if *enumeration.name == text => {
                enumeration.members.get(usize::try_from(take(1)?[0]).ok()?).cloned()
            }
            Type::Rational => text.parse::<ludex_game::Rational>().is_ok().then_some(text),
            _ => (*ty == Type::Text).then_some(text),
        };
    }
    match (tag, ty) {
        (0, _) => Some(Value::None.write(ty)),
        (1, Type::Bool) => Some((take(1)?[0] == 1).to_string()),
        (2, Type::Int(_) | Type::Rational) => Some((take(1)?[0] as i64).to_string()),
        (3, _) => {
            let count = usize::try_from(take(1)?[0]).ok()?;
            let types: Vec<_> = ty.types_of_parts().take(count).collect();
            let fits = types.len() == count && ty.parts().map_or(ty.element().is_some(), |parts| parts.len() == count);
            let parts = types.into_iter().map(|part| read(part, words)).collect::<Option<Vec<_>>>().filter(|_| fits)?;
            Some(super::view::bracket(ty, &parts))
        }
        _ => None,
    }
}
