//! Solves logic games by asking their referee, since the other solvers take an endless play for a draw.

use std::sync::Arc;

use ludex_check::Place;
use ludex_game::constructed::Referee;
use ludex_game::formula::{Behaviour, Conduct, FixedPoint, Formula, FormulaKind, Strategy, Variable};
use ludex_game::graph::Graph;
use ludex_game::{Game, Limits, Move, Player, PlayerSet, Rational, Result, Steps, Turn};
use ludex_ir::Value;
use ludex_solve::Extent;

use crate::logic::Reasons;
use crate::solving::Finding;

const MOST_REPLIES: usize = 6;

/// `wins(p)`. The reason is what the winner's strategy shows, or else how it begins.
pub fn wins(player: Player, (position, oracle): Place, reasons: &Reasons) -> Result<Value> {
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
    let (mut steps, mut lines) = (Steps::default(), String::new());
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

pub fn solve(
    game: &dyn Game,
    referee: &dyn Referee,
    position: &[u64],
    extent: Extent,
    limits: &Limits,
) -> Result<Finding> {
    let mut value = vec![Rational::ZERO; 2];
    PlayerSet::only(referee.winner(position)?).write_payoffs(&mut value);
    let all = (extent == Extent::AllPositions).then(|| Graph::explore(game, position, limits)).transpose()?;
    Ok(Finding {
        value,
        is_exact: true,
        best: if extent == Extent::Value { Vec::new() } else { best_moves(game, referee, position)? },
        method: "logic game".to_string(),
        positions: all.map(|graph| graph.len() as u64),
        distance: None,
        exploitability: None,
        strategies: None,
    })
}

/// The moves that keep the winner.
pub fn best_moves(game: &dyn Game, referee: &dyn Referee, position: &[u64]) -> Result<Vec<Move>> {
    let (winner, mut steps, mut best) = (referee.winner(position)?, Steps::default(), Vec::new());
    game.steps(position, &mut steps)?;
    for (step, next) in steps.iter() {
        best.extend((referee.winner(next)? == winner).then_some(step[0]));
    }
    Ok(best)
}

pub fn best_edges(referee: &dyn Referee, graph: &Graph) -> Result<Vec<bool>> {
    let winners =
        graph.positions().map(|position| referee.winner(graph.state(position))).collect::<Result<Vec<_>>>()?;
    let edges = graph.positions().flat_map(|from| graph.successors().of(from).iter().map(move |to| (from, *to)));
    Ok(edges.map(|(from, to)| winners[from as usize] == winners[to as usize]).collect())
}

/// For each player, a strategy that wins wherever one does.
pub fn strategies(game: &Arc<dyn Game>) -> Vec<Strategy> {
    let conduct = Conduct::Found(Arc::new(Winning(game.clone())));
    let strategy = |(player, name)| Strategy { name: format!("best_{name}"), player, conduct: conduct.clone() };
    game.info().players.iter().enumerate().map(strategy).collect()
}

struct Winning(Arc<dyn Game>);

impl Behaviour for Winning {
    fn offers(&self, position: &[u64], offers: &mut Vec<(Move, Rational)>) -> Result<()> {
        let mut steps = Steps::default();
        self.0.steps(position, &mut steps)?;
        let winning = self.0.referee().map_or(Ok(None), |referee| referee.winning_move(position))?;
        offers.extend(winning.or(steps.moves.first().copied()).map(|made| (made, Rational::ONE)));
        Ok(())
    }
}

/// What the winner's strategy amounts to, in a logic game that has such a thing.
pub fn witness(game: &dyn Game, position: &[u64]) -> Result<Option<String>> {
    game.referee().map_or(Ok(None), |referee| referee.witness(position))
}
