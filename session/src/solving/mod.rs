//! Chooses the method that suits a game, and solves it.

use std::sync::Arc;

use ludex_game::formula::Oracle;
use ludex_game::formula::Strategy;
use ludex_game::information::require_subgame;
use ludex_game::{Game, Limits, Move, Rational, Result, Scoring, Turn};
use ludex_logic::ModelChecker;
use ludex_solve::{Answer, Extent, Options, Ties, Unsolved};
use ludex_store::Database;

use crate::constructions::refereed;
use crate::logic;

#[derive(Clone, Copy, Debug, Default)]
pub struct SolveOptions {
    pub ties: Ties,
    pub extent: Extent,
    /// The exploitability at which an approximate method may stop.
    pub gap: Option<f64>,
}

/// What a solver found, by whichever method.
pub(crate) struct Finding {
    pub value: Vec<Rational>,
    pub is_exact: bool,
    pub best: Vec<Move>,
    pub method: String,
    pub positions: Option<u64>,
    pub distance: Option<u64>,
    pub exploitability: Option<f64>,
    /// A strategy for each player, if the method finds them on its way.
    pub strategies: Option<Vec<Strategy>>,
}

/// A finding in words.
#[derive(Clone, Debug)]
pub struct Solved {
    /// Who wins, if the game is one that is won or drawn for certain.
    pub verdict: Option<String>,
    pub value: Vec<Rational>,
    pub is_exact: bool,
    pub best: Vec<String>,
    pub method: String,
    pub positions: Option<u64>,
    pub distance: Option<u64>,
    pub exploitability: Option<f64>,
    /// What the win of a logic game amounts to, such as a model or a proof.
    pub witness: Option<String>,
}

/// [`solve`], unless the players go by `prefers`.
pub(crate) fn solve_in(
    checker: &ModelChecker,
    position: &[u64],
    options: SolveOptions,
    store: Option<&Arc<Database>>,
    limits: &Limits,
) -> Result<Finding> {
    match logic::preferred::has_preferences(checker) {
        true => logic::preferred::solve(checker, position, options.extent, limits),
        false => solve(&*checker.game(), position, options, store, limits),
    }
}

/// Every kind of game with payoffs meets its solver here, unless a store has the answer.
pub(crate) fn solve(
    game: &dyn Game,
    position: &[u64],
    options: SolveOptions,
    store: Option<&Arc<Database>>,
    limits: &Limits,
) -> Result<Finding> {
    require_subgame(game, position, limits)?;
    if let Some(referee) = game.referee() {
        return refereed::solve(game, referee, position, options.extent, limits);
    }
    let SolveOptions { ties, extent, gap } = options;
    let exact = |answer| Finding { exploitability: gap.map(|_| 0.0), ..Finding::from(answer) };
    let store = store.filter(|store| store.serves(game, ties) && extent != Extent::AllPositions);
    if let Some(mut answer) = store.map(|store| store.answer(position)).transpose()?.flatten() {
        answer.best.retain(|_| extent != Extent::Value);
        return Ok(Finding { method: "look-up in the store".to_owned(), ..exact(answer) });
    }
    let answer = match extent {
        Extent::AllPositions => ludex_store::solve_all(game, position, ties, limits),
        _ => ludex_solve::solve(game, position, Options { ties, extent }, limits),
    };
    match answer {
        Ok(answer) => Ok(exact(answer)),
        Err(Unsolved::HiddenInformation) => {
            let finding = crate::equilibria::solving::solve(game, position, options.gap, limits)?;
            let count = || ludex_solve::count_positions(game, position, limits);
            Ok(Finding { positions: (options.extent == Extent::AllPositions).then(count).transpose()?, ..finding })
        }
        Err(Unsolved::Failed(error)) => Err(error),
    }
}

impl From<Answer> for Finding {
    fn from(Answer { value, best, method, positions, distance }: Answer) -> Finding {
        let method = method.to_string();
        Finding { value, is_exact: true, best, method, positions, distance, exploitability: None, strategies: None }
    }
}

impl Finding {
    pub fn in_words(self, game: &dyn Game, position: &[u64]) -> Result<Solved> {
        Ok(Solved {
            verdict: self.verdict(game, game.turn(position)?),
            value: self.value,
            is_exact: self.is_exact,
            best: self.best.iter().map(|best| game.write_move(*best)).collect(),
            method: self.method,
            positions: self.positions,
            distance: self.distance,
            exploitability: self.exploitability,
            witness: None,
        })
    }

    fn verdict(&self, game: &dyn Game, turn: Turn) -> Option<String> {
        let info = game.info();
        let is_certain = !info.chance && !info.simultaneous && info.information == ludex_game::Information::Perfect;
        if info.scoring != Scoring::Winners || !is_certain && turn != Turn::End {
            return None;
        }
        let winners = info.players.iter().zip(&self.value).filter(|(_, value)| **value == Rational::ONE);
        let winners: Vec<_> = winners.map(|(player, _)| player.as_str()).collect();
        let result = match winners[..] {
            [] => "nobody wins".to_owned(),
            [winner] => format!("{winner} wins"),
            _ => format!("{} win", winners.join(" and ")),
        };
        Some(if turn == Turn::End {
            format!("The game has ended: {result}.")
        } else {
            format!("With best play, {result}.")
        })
    }
}
