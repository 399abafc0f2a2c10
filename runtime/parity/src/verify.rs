//! Checks a solution of a parity game, with nothing but a search for cycles.

use ludex_diagnostic::Diagnostic;
use ludex_game::formula::{Parity, ParityGame, Vertex};
use ludex_game::{Limits, Result};

use crate::{ParitySolution, Subgraphs, cycles};

/// Each winner's strategy must keep the play in their region, and leave no cycle there that the other player wins.
pub fn verify(game: &ParityGame, solution: &ParitySolution, limits: &Limits) -> Result<()> {
    let onward = |vertex: Vertex| match game.owner(vertex) == solution.winner(vertex) {
        true => std::slice::from_ref(&solution.moves[vertex as usize]),
        false => game.successors(vertex),
    };
    for vertex in game.vertices() {
        let legal =
            game.owner(vertex) != solution.winner(vertex) || game.successors(vertex).contains(&onward(vertex)[0]);
        if !legal || onward(vertex).iter().any(|target| solution.winner(*target) != solution.winner(vertex)) {
            return Err(refusal(vertex, "the play can leave the winner's region"));
        }
    }
    let mut subgraphs = Subgraphs::new(game.len());
    let mut parts = vec![game.vertices().collect::<Vec<_>>()];
    while let Some(part) = parts.pop() {
        for mut cycle in cycles(&part, &subgraphs.induced(&part, onward)?, limits)? {
            let loser = solution.winner(cycle[0]).opponent();
            let priorities = cycle.iter().map(|vertex| game.priority(*vertex));
            let Some(worst) = priorities.filter(|priority| Parity::of(*priority) == loser).max() else { continue };
            let first = cycle[0];
            let before = cycle.len();
            cycle.retain(|vertex| game.priority(*vertex) <= worst);
            if cycle.len() == before {
                return Err(refusal(first, "the loser can win a cycle"));
            }
            parts.push(cycle);
        }
    }
    Ok(())
}

fn refusal(vertex: Vertex, flaw: &str) -> ludex_game::Error {
    let message = format!("the solution of the parity game failed its check: at vertex {vertex}, {flaw}");
    Diagnostic::error(message).note("this is a bug in Ludex; please report it with the game").into()
}

#[cfg(test)]
mod tests {
    use super::super::NONE;
    use super::*;
    use Parity::{Even, Odd};

    #[test]
    fn wrong_solutions_are_refused() {
        let mut game = ParityGame::default();
        game.push(1, Even, [0, 1]);
        game.push(2, Odd, [0, 2]);
        game.push(4, Odd, [2]);
        let accepts = |winners: [Parity; 3], moves: [Vertex; 3]| {
            let solution = ParitySolution { winners: winners.to_vec(), moves: moves.to_vec() };
            verify(&game, &solution, &Limits::default()).is_ok()
        };
        assert!(accepts([Even; 3], [1, NONE, NONE]));
        assert!(!accepts([Even; 3], [0, NONE, NONE]), "an odd cycle");
        assert!(!accepts([Even; 3], [2, NONE, NONE]), "no such edge");
        assert!(!accepts([Even; 3], [NONE; 3]), "no move");
        assert!(!accepts([Even, Even, Odd], [1, NONE, 2]), "Odd escapes");
        assert!(!accepts([Odd, Odd, Even], [NONE, 0, NONE]), "an even cycle");
    }
}
