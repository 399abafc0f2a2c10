//! The parity solver against brute force, and on games that are large or deep.

use ludex_game::formula::{Parity, ParityGame, Vertex};
use ludex_game::{Limits, Random};
use ludex_parity::ParitySolution;
use pretty_assertions::assert_eq;

fn random_game(random: &mut Random, size: usize, priorities: usize, degrees: std::ops::Range<usize>) -> ParityGame {
    let mut game = ParityGame::default();
    for _ in 0..size {
        let priority = random.below(priorities) as u64;
        let owner = Parity::of(random.word());
        let degree = degrees.start + random.below(degrees.len());
        game.push(priority, owner, (0..degree).map(|_| random.below(size) as Vertex));
    }
    game
}

/// Tries every pair of positional strategies, fixing the choice at each vertex in turn, Even's first.
fn brute_force(game: &ParityGame, from: Vertex, choices: &mut Vec<Option<Vertex>>) -> Parity {
    let open = |owner| {
        let is_open = |vertex: &Vertex| choices[*vertex as usize].is_none() && !game.successors(*vertex).is_empty();
        game.vertices().filter(is_open).find(|vertex| game.owner(*vertex) == owner)
    };
    let Some(vertex) = open(Parity::Even).or_else(|| open(Parity::Odd)) else {
        let play: Vec<_> =
            std::iter::successors(Some(from), |at| choices[*at as usize]).take(2 * game.len() + 1).collect();
        return match play.get(game.len()..).filter(|cycle| cycle.len() > game.len()) {
            Some(cycle) => Parity::of(cycle.iter().map(|vertex| game.priority(*vertex)).max().unwrap()),
            None => game.owner(play[play.len() - 1]).opponent(),
        };
    };
    let wins = game.successors(vertex).iter().any(|target| {
        choices[vertex as usize] = Some(*target);
        brute_force(game, from, choices) == game.owner(vertex)
    });
    choices[vertex as usize] = None;
    if wins { game.owner(vertex) } else { game.owner(vertex).opponent() }
}

#[test]
fn small_games_have_the_winners_that_brute_force_finds() {
    for seed in 0..500 {
        let mut random = Random(seed);
        let game = random_game(&mut random, 1 + seed as usize % 7, 6, usize::from(seed % 4 > 0)..4);
        let solution = ParitySolution::of(&game, &Limits::default()).unwrap();
        for vertex in game.vertices() {
            assert_eq!(solution.winner(vertex), brute_force(&game, vertex, &mut vec![None; game.len()]), "seed {seed}");
        }
    }
}

#[test]
fn larger_games_have_solutions_that_pass_the_check() {
    for seed in 0..300 {
        let mut random = Random(seed);
        let size = 10 + random.below(600);
        let priorities = *random.pick(&[2, 5, size]);
        let degrees = random.pick(&[1..3, 2..3, 1..5, 2..6]).clone();
        let solution = ParitySolution::of(&random_game(&mut random, size, priorities, degrees), &Limits::default());
        assert!(solution.is_ok(), "seed {seed}: {solution:?}");
    }
}

#[test]
fn a_long_chain_of_priorities_needs_no_stack() {
    let size = 100_000;
    let mut game = ParityGame::default();
    for vertex in 0..size {
        // Staying loses, so each owner moves on, and the last, who cannot, decides.
        game.push(vertex.into(), Parity::of(vertex.into()).opponent(), [vertex, (vertex + 1).min(size - 1)]);
    }
    let solution = ParitySolution::of(&game, &Limits::default()).unwrap();
    assert!(game.vertices().all(|vertex| solution.winner(vertex) == Parity::Odd));
}

#[test]
fn a_buchi_game_that_gives_up_one_level_at_a_time_is_solved() {
    let levels = 20_000;
    let mut game = ParityGame::default();
    for first in (0..levels).map(|level| 3 * level) {
        // Even may idle, or pass a good vertex from which Odd goes down a level or back to the top.
        game.push(1, Parity::Even, [first + 1].into_iter().chain((first > 0).then_some(first + 2)));
        game.push(1, Parity::Even, [first]);
        game.push(2, Parity::Odd, [first.saturating_sub(3), 3 * (levels - 1)]);
    }
    let solution = ParitySolution::of(&game, &Limits::default()).unwrap();
    assert!(game.vertices().all(|vertex| solution.winner(vertex) == Parity::Odd));
}
