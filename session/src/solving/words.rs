//! Puts a finding into words.

use ludex_game::{Game, Rational, Result, Scoring, Turn};

use super::{Finding, Problem, SolveOptions};
use crate::{Outcome, Session, logic};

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

impl Session {
    /// [`Session::solve`], with each player's strategy as source.
    pub fn solve_with_strategies(&self, options: SolveOptions) -> Outcome<(Solved, Vec<String>)> {
        let stage = self.stage()?;
        self.at_position(|game, position, limits| {
            let problem = Problem::new(game, position, limits).with_options(options);
            let problem = problem.with_preferences(&stage.checker).with_store(stage.store());
            let finding = problem.solve()?;
            let strategies = problem.strategies(&finding, &stage.game());
            let written = strategies.iter().map(|strategy| logic::write_strategy(strategy, stage));
            Ok((finding.in_words(game, position)?, written.collect::<Result<_>>()?))
        })
    }
}

impl Finding {
    pub fn in_words(self, game: &dyn Game, position: &[u64]) -> Result<Solved> {
        Ok(Solved {
            verdict: self.verdict(game, game.turn(position)?),
            value: self.value,
            is_exact: self.is_exact,
            best: self.best.iter().map(|best| game.write_move(*best)).collect(),
            method: self.method.to_string(),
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
