//! Says who wins a logic game and why, by asking its referee.

use ludex_game::constructed::Referee;
use ludex_game::formula::{FixedPoint, Formula, FormulaKind, Variable};
use ludex_query::EvaluationPoint;

use ludex_game::{Game, Player, PlayerSet, Result, Steps, Turn};
use ludex_ir::Value;

use crate::logic::Reasons;

const MOST_REPLIES: usize = 6;

/// `wins(p)`. The reason is what the winner's strategy shows, or else how it begins.
pub fn wins(player: Player, (position, oracle): EvaluationPoint, reasons: &Reasons) -> Result<Value> {
    let game = oracle.game();
    let Some(referee) = game.referee() else { return oracle.holds(&can_win(player)?, position).map(Value::Bool) };
    let winner = referee.winner(position)?;
    let reason = || {
        let more = match referee.witness(position)? {
            Some(witness) => format!("; {witness}"),
            None => opening(&*game, referee, winner, position)?,
        };
        Ok(format!("{} has a winning strategy{more}", game.info().players[winner]))
    };
    reasons.because(winner == player, Some(reason))
}

/// The winner's first move, or the replies to the loser's first few.
fn opening(game: &dyn Game, referee: &dyn Referee, winner: Player, position: &[u64]) -> Result<String> {
    let own_move = |position: &[u64]| match game.turn(position)? {
        Turn::Player(mover) if mover == winner => referee.winning_move(position),
        _ => Ok(None),
    };
    if let Some(made) = own_move(position)? {
        return Ok(format!(", which begins with {}", game.write_move(made)));
    }
    let mut steps = Steps::default();
    let mut lines = String::new();
    game.steps(position, &mut steps)?;
    for (step, next) in steps.iter().take(MOST_REPLIES) {
        if let Some(reply) = own_move(next)? {
            lines += &format!("\nanswer {} by {}", game.write_move(step[0]), game.write_move(reply));
        }
    }
    Ok(if lines.is_empty() || steps.moves.len() <= MOST_REPLIES { lines } else { lines + "\nand so on" })
}

/// The library's `wins`, for what an update has left of a logic game.
fn can_win(player: Player) -> Result<Formula> {
    let variable = Variable::new("X");
    let onward = Formula::can_step(PlayerSet::only(player), FormulaKind::Variable(variable.clone()).into());
    Ok(Formula::fixed_point(FixedPoint::Least, variable, Formula::or([FormulaKind::Win(player).into(), onward]))?)
}

/// What the winner's strategy amounts to, in a logic game that has such a thing.
pub fn witness(game: &dyn Game, position: &[u64]) -> Result<Option<String>> {
    game.referee().map_or(Ok(None), |referee| referee.witness(position))
}
