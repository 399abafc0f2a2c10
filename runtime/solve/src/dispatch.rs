//! Chooses the method that suits a game.

use ludex_game::graph::Graph;
use ludex_game::{Game, Information, Limits, Turn};

use crate::solution::race;
use crate::{Answer, Extent, Method, Options, Solution, Unsolved, layers, search};

/// The exact value of a position in a game of perfect information.
pub fn solve(game: &dyn Game, from: &[u64], options: Options, limits: &Limits) -> Result<Answer, Unsolved> {
    let info = game.info();
    if info.information != Information::Perfect || matches!(game.turn(from)?, Turn::Players(_)) {
        return Err(Unsolved::HiddenInformation);
    }
    if !info.chance && !info.simultaneous {
        if options.extent != Extent::AllPositions
            && let Some(answer) = search::solve(game, from, options, limits)?
        {
            return Ok(answer);
        }
        if let Some(answer) = layers::solve(game, from, options.ties, limits)? {
            return Ok(trim(answer, options.extent));
        }
    }
    let graph = Graph::explore(game, from, limits)?;
    if options.extent != Extent::AllPositions
        && let Some(answer) = race::solve(game, &graph, limits)?
    {
        return Ok(trim(answer, options.extent));
    }
    let solution = Solution::of(game, &graph, options.ties, limits)?;
    let root = graph.roots()[0];
    let answer = Answer {
        value: solution.value(root).to_vec(),
        best: solution.best_moves(game, &graph, root)?,
        method: solution.method(),
        positions: Some(graph.len() as u64),
        distance: solution.distance(root).filter(|_| !info.chance).map(u64::from),
    };
    Ok(trim(answer, options.extent))
}

/// Keeps what was asked for, so that an answer's form does not depend on its method.
fn trim(answer: Answer, extent: Extent) -> Answer {
    match extent {
        Extent::Value => Answer { best: Vec::new(), positions: None, distance: None, ..answer },
        Extent::BestMoves => Answer { positions: None, distance: None, ..answer },
        Extent::AllPositions if answer.method == Method::BackwardInduction => {
            Answer { method: Method::Retrograde, ..answer }
        }
        Extent::AllPositions => answer,
    }
}
