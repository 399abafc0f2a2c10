//! Checks the library's chess, draughts and Go against the numbers that programmers of those games test with.

use ludex_game::{Game, Limits, Steps, Turn};
use ludex_jit::CompiledGame;
use pretty_assertions::assert_eq;

use crate::source::rules;

/// A module's game, with other defaults for its parameters.
fn library_game(module: &str, defaults: &str, others: &str) -> CompiledGame {
    let source = ludex_stdlib::source(module).unwrap();
    assert!(source.contains(defaults));
    CompiledGame::new(rules(&source.replace(defaults, others)), Limits::default()).unwrap()
}

/// The number of plays of so many turns, or without a depth that of all whole plays. A turn may have several steps.
fn perft(game: &dyn Game, state: &[u64], depth: Option<u32>) -> u64 {
    let mut steps = Steps::default();
    if depth != Some(0) {
        game.steps(state, &mut steps).unwrap();
    }
    if depth == Some(0) || steps.turn == Turn::End {
        return u64::from(depth.is_none_or(|depth| depth == 0));
    }
    let mover = |state: &[u64]| game.turn(state).unwrap();
    let below = |next: &[u64]| perft(game, next, depth.map(|depth| depth - u32::from(mover(next) != steps.turn)));
    steps.successors.chunks(state.len()).map(below).sum()
}

/// The arguments of `Chess` for a board in Forsyth's notation.
fn armies(board: &str) -> String {
    let mut armies = [Vec::new(), Vec::new()];
    for (y, rank) in board.rsplit('/').enumerate() {
        let mut x = 0;
        for letter in rank.chars() {
            if let Some(kind) = "pnbrqk".find(letter.to_ascii_lowercase()) {
                let kind = ["pawn", "knight", "bishop", "rook", "queen", "king"][kind];
                armies[usize::from(letter.is_lowercase())].push(format!("({kind}, ({x}, {y}))"));
            }
            x += letter.to_digit(10).unwrap_or(1);
        }
    }
    format!("white_men = [{}], black_men = [{}]", armies[0].join(", "), armies[1].join(", "))
}

#[test]
fn chess_has_the_known_numbers_of_plays() {
    for (board, depth, plays) in [
        ("r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R", 3, 97_862),
        ("8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8", 4, 43_238),
        ("r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1", 3, 9_467),
    ] {
        let game = library_game("chess", "white_men = army(0, 1), black_men = army(7, 6)", &armies(board));
        let mut states = game.start().to_vec();
        let mut summaries = Vec::new();
        for _ in 1..depth {
            game.expand(&std::mem::take(&mut states), &mut Vec::new(), &mut states).unwrap();
        }
        game.summaries(&states, &mut summaries).unwrap();
        assert_eq!((summaries.iter().map(|summary| summary.steps).sum::<u32>(), game.bails()), (plays, 0), "{board}");
    }
}

#[test]
fn draughts_has_the_known_number_of_plays() {
    let game = library_game("draughts", "", "");
    assert_eq!(perft(&game, game.start(), Some(6)), 36_768);
}

#[test]
fn go_has_the_known_numbers_of_games() {
    for (size, games) in [("width = 1, height = 2", 9), ("width = 1, height = 3", 907)] {
        let game = library_game("go", "width = 19, height = 19", size);
        assert_eq!(perft(&game, game.start(), None), games);
    }
}
