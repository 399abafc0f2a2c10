//! The moves and the features of a game that operations have made of others, in which nothing is hidden.

use std::sync::Arc;

use ludex_check::{Construction, GameSource, Instance};
use ludex_diagnostic::Diagnostic;
use ludex_game::constructed::{ANOTHER_ROUND, BOARDS, NO_MORE_ROUNDS};
use ludex_game::{Game, Move};
use ludex_learning::{Feature, Moves, list_moves};
use ludex_operations::SIDES;

use super::features::of_variables;
use super::written::declared_moves;
use crate::context::Context;
use crate::{GameInUse, Outcome};

pub(super) fn is_composite(instance: &Instance) -> bool {
    use Construction::{Choice, Discounted, Dual, Par, Parallel, Repeated, Sequence, Unfold};
    match &instance.source {
        GameSource::Derived(Dual | Unfold, parts) => is_composite(&parts[0]),
        GameSource::Derived(Choice(_) | Sequence | Parallel | Par(_) | Repeated { .. } | Discounted { .. }, _) => true,
        _ => false,
    }
}

/// `game` is the instance's, or one around it with the same moves and operands. Its state begins at `word` in that of
/// the whole, and the names of its features begin with `prefix`.
pub(super) fn outline(
    instance: &Arc<Instance>,
    game: &dyn Game,
    (word, prefix): (usize, &str),
    context: &Context,
) -> Outcome<(Moves, Vec<Feature>)> {
    use Construction::{Choice, Discounted, Dual, Par, Parallel, Repeated, Sequence, Unfold};
    match &instance.source {
        GameSource::Rules(rules) => Ok((declared_moves(rules)?, of_variables(rules, |_| true, (word, prefix))?)),
        GameSource::Derived(construction @ (Dual | Unfold | Repeated { .. } | Discounted { .. }), parts) => {
            let (mut moves, features) = outline(&parts[0], game, (word, prefix), context)?;
            if let Discounted { .. } = construction {
                moves.of_chance.extend([ANOTHER_ROUND.0, NO_MORE_ROUNDS.0]);
            }
            Ok((moves, features))
        }
        GameSource::Derived(construction @ (Choice(_) | Sequence | Parallel | Par(_)), parts) => {
            let (spellings, mut moves, mut features) = (instance.spellings(), Moves::default(), Vec::new());
            if let Choice(_) = construction {
                moves.of_players.extend(SIDES.map(|side| spellings.number(side)));
            }
            for (side, part) in parts.iter().enumerate() {
                let operand = game.annotations().map(|whole| whole.operand(Some(side), game.start())).transpose()?;
                let operand = operand.flatten().expect("a game that is made of two lends both");
                let place = (word + operand.offset, &format!("{prefix}{}.", SIDES[side])[..]);
                let (inner, own_features) = outline(part, operand.game, place, context)?;
                // The whole knows a move by how it is written.
                let outer = |made: Move| match operand.game.write_move(made) {
                    text if construction.has_boards() => spellings.number(&format!("{}({text})", BOARDS[side])),
                    text => spellings.number(&text),
                };
                moves.of_players.extend(inner.of_players.into_iter().map(outer));
                moves.of_chance.extend(inner.of_chance.into_iter().map(outer));
                features.extend(own_features);
            }
            Ok((moves, features))
        }
        source => {
            let moves = list_moves(&*GameInUse::new(instance.clone(), context)?.bare, &context.limits)?;
            let refusal =
                || Diagnostic::limit(format!("`{}` has too many positions to number its moves", instance.name));
            let nodes = if let GameSource::Table(table) = source { Some(table.nodes() as u64) } else { None };
            let node = nodes.map(|nodes| Feature::of_word(format!("{prefix}node"), word, nodes));
            Ok((moves.ok_or_else(refusal)?, Vec::from_iter(node)))
        }
    }
}
