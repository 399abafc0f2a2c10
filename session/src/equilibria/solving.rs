//! `solve`, where information is hidden or players move at once.

use std::sync::Arc;

use ludex_equilibria::{IndexedTree, Stages, approximate};
use ludex_game::formula::{Conduct, Strategy};
use ludex_game::information::Tree;
use ludex_game::{Game, Information, Limits, Player, Rational, Result, Steps, Turn};

use crate::solving::{self, Finding};
use crate::{Outcome, Session, SolveOptions, Solved, logic};

impl Session {
    /// [`Session::solve`], with each player's strategy as source.
    pub fn solve_with_strategies(&self, options: SolveOptions) -> Outcome<(Solved, Vec<String>)> {
        let stage = self.stage()?;
        self.at_position(|game, position, limits| {
            let mut finding = solving::solve_in(&stage.checker, position, options, stage.store(), limits)?;
            let induced = || logic::optimal::strategies(stage.game(), position, options.ties, stage.store(), limits);
            let strategies = finding.strategies.take().unwrap_or_else(induced);
            let written = strategies.iter().map(|strategy| logic::write_strategy(strategy, stage));
            Ok((finding.in_words(game, position)?, written.collect::<Result<_>>()?))
        })
    }
}

pub fn solve(game: &dyn Game, position: &[u64], gap: Option<f64>, limits: &Limits) -> Result<Finding> {
    // One large matrix is the only game of this kind that is quicker to approximate than to solve by positions.
    if game.info().information == Information::Perfect && !(gap.is_some() && is_one_step(game, position)?) {
        return by_positions(game, position, gap, limits);
    }
    let tree = Tree::new(game, position, limits)?;
    let near = gap.map(|gap| approximate(game, &tree, gap, limits)).transpose()?.flatten();
    let (profile, finding) = match near {
        Some(near) => {
            let value = near.payoffs.iter().map(|&payoff| Rational::try_from(payoff).unwrap_or_default()).collect();
            let method = format!("counterfactual regret minimisation, {} iterations", near.iterations);
            let finding =
                Finding { is_exact: false, exploitability: Some(near.exploitability), ..exact(value, &method, gap) };
            (near.rounded_profile(&tree), finding)
        }
        None => {
            let solution = ludex_equilibria::solve(game, &tree, limits)?;
            let method = if tree.players().len() == 1 { "best response" } else { "sequence-form linear program" };
            (solution.profile, exact(solution.payoffs, method, gap))
        }
    };
    let (indexed, profile) = (IndexedTree::new(tree), profile.into());
    let strategies =
        (0..finding.value.len()).map(|player| super::strategy(&indexed, &profile, player, &name(game, player)));
    Ok(Finding { strategies: Some(strategies.collect()), ..finding })
}

fn by_positions(game: &dyn Game, position: &[u64], gap: Option<f64>, limits: &Limits) -> Result<Finding> {
    let stages = Arc::new(Stages::solve(game, position, limits)?);
    let strategy =
        |player| Strategy { name: name(game, player), player, conduct: Conduct::Found(stages.behaviour(player)) };
    Ok(Finding {
        best: stages.best_moves(game)?,
        strategies: Some(vec![strategy(0), strategy(1)]),
        ..exact(stages.value(), "a linear program at each position", gap)
    })
}

fn name(game: &dyn Game, player: Player) -> String {
    format!("best_{}", game.info().players[player].replace(|letter: char| !letter.is_alphanumeric(), ""))
}

fn is_one_step(game: &dyn Game, position: &[u64]) -> Result<bool> {
    let mut steps = Steps::default();
    game.steps(position, &mut steps)?;
    steps.iter().try_fold(true, |all, (_, next)| Ok(all && game.turn(next)? == Turn::End))
}

fn exact(value: Vec<Rational>, method: &str, gap: Option<f64>) -> Finding {
    Finding {
        value,
        is_exact: true,
        best: Vec::new(),
        method: method.to_owned(),
        positions: None,
        distance: None,
        exploitability: gap.map(|_| 0.0),
        strategies: None,
    }
}
