//! Small games for the tests: random matrices, and a few games from the literature.

use std::collections::HashMap;

use ludex_diagnostic::FileId;
use ludex_equilibria::{BranchProbabilities, Equilibria, NashOptions};
use ludex_game::information::Tree;
use ludex_game::{Game, Limits, Random, Rational, Table, TableBuilder};
use ludex_test_games::{GameSpec, Hiding, Topology};

pub fn limits() -> Limits {
    Limits::default()
}

pub fn tree(game: &dyn Game) -> Tree {
    Tree::new(game, game.start(), &limits()).unwrap()
}

pub fn fractions(text: &str) -> Vec<Rational> {
    text.split_whitespace().map(|word| word.parse().unwrap()).collect()
}

pub fn all_equilibria(tree: &Tree) -> Equilibria {
    ludex_equilibria::nash(tree, NashOptions::default(), &limits()).unwrap()
}

fn names(players: usize) -> Vec<String> {
    ('a'..).take(players).map(String::from).collect()
}

/// The payoffs run through the players, and then through the cells with the last player's move fastest.
pub fn matrix(sizes: &[usize], payoffs: &[Rational]) -> Table {
    let mut builder = TableBuilder::new(names(sizes.len()));
    let root = builder.node();
    let moves = sizes.iter().map(|&size| (0..size).map(|own| builder.label(&format!("m{own}"))).collect()).collect();
    let cells = payoffs.chunks(sizes.len()).map(|payoffs| {
        let cell = builder.node();
        builder.end(cell, payoffs.to_vec());
        cell
    });
    let cells: Vec<_> = cells.collect();
    builder.matrix(root, moves, cells);
    builder.finish()
}

/// Few different payoffs make a degenerate game.
pub fn random_matrix(random: &mut Random, sizes: &[usize], different: usize) -> Table {
    let count = sizes.len() * sizes.iter().product::<usize>();
    matrix(sizes, &(0..count).map(|_| random.below(different).into()).collect::<Vec<_>>())
}

/// The nodes of an `.efg` file for two players, without the empty names.
pub fn efg(nodes: &str) -> Table {
    efg_of(2, nodes)
}

pub fn efg_of(players: usize, nodes: &str) -> Table {
    let lines = nodes.split(';').map(str::trim).enumerate().map(|(number, line)| match line.split_at(1) {
        ("t", payoffs) => format!("t \"\" {} {{ {payoffs} }}\n", number + 1),
        (kind, rest) => format!("{kind} \"\" {} 0\n", rest.replace('\'', "\"")),
    });
    let text = format!("EFG 2 R \"\" {{ \"{}\" }} {}", names(players).join("\" \""), lines.collect::<String>());
    ludex_formats::gambit::read(&text, FileId(0), &Limits::default()).unwrap().table
}

/// Kuhn poker with a deck of any size.
pub fn kuhn(cards: usize) -> Table {
    let deals: Vec<_> = (0..cards * cards).map(|deal| (deal / cards, deal % cards)).filter(|(a, b)| a != b).collect();
    let odds: String = deals.iter().map(|(a, b)| format!("'{a} {b}' 1/{} ", deals.len())).collect();
    let hands = deals.iter().map(|(a, b)| {
        let (moves, won) = ("{ 'pass' 'bet' }", if a > b { 1 } else { -1 });
        let (small, large) = (format!("t {won} {}", -won), format!("t {} {}", 2 * won, -2 * won));
        let checked = format!("p 2 {b} {moves}; {small}; p 1 {} {moves}; t -1 1; {large}", cards + a);
        format!("; p 1 {a} {moves}; {checked}; p 2 {} {moves}; t 1 -1; {large}", cards + b)
    });
    efg(&format!("c 1 {{ {odds} }}{}", hands.collect::<String>()))
}

/// Trees with two moves at each node and many ties, in which nodes share information sets at random.
pub const fn small_trees(depth: usize) -> GameSpec {
    GameSpec {
        moves: (2, 2),
        payoffs: 4,
        chance: true,
        hiding: Hiding::PerfectRecall,
        ..GameSpec::of(Topology::Tree { depth })
    }
}

pub fn recall(is_perfect: bool) -> Hiding {
    if is_perfect { Hiding::PerfectRecall } else { Hiding::ImperfectRecall }
}

/// Every way to give each of the player's sets one move, with the others playing as in `profile`.
pub fn pure_deviations(tree: &Tree, player: usize, profile: &[Rational]) -> Vec<Vec<Rational>> {
    tree.sets_of(player).fold(vec![profile.to_vec()], |profiles, set| {
        let actions = &tree.sets()[set].actions;
        let choose = |profile: &Vec<Rational>, chosen: usize| {
            let mut profile = profile.clone();
            actions.clone().for_each(|action| profile[action] = u8::from(action == chosen).into());
            profile
        };
        profiles.iter().flat_map(|profile| actions.clone().map(|chosen| choose(profile, chosen))).collect()
    })
}

pub fn pure_profiles(tree: &Tree) -> Vec<Vec<Rational>> {
    let start = vec![vec![Rational::ZERO; tree.actions().len()]];
    (0..tree.players().len()).fold(start, |profiles, player| {
        profiles.iter().flat_map(|profile| pure_deviations(tree, player, profile)).collect()
    })
}

/// A player's payoff depends on their own move and on which moves the others make, but not on who makes them.
pub fn symmetric_matrix(random: &mut Random, players: usize, moves: usize, different: usize) -> Table {
    let mut drawn = HashMap::new();
    let mut payoffs = Vec::new();
    for cell in 0..moves.pow(players as u32) {
        let chosen = Vec::from_iter((0..players as u32).rev().map(|place| cell / moves.pow(place) % moves));
        let mut sorted = chosen.clone();
        sorted.sort_unstable();
        for own in chosen {
            payoffs.push((*drawn.entry((own, sorted.clone())).or_insert_with(|| random.below(different))).into());
        }
    }
    matrix(&vec![moves; players], &payoffs)
}

pub fn expected(tree: &Tree, profile: &[Rational]) -> Vec<Rational> {
    BranchProbabilities::of(tree, profile).expected(tree)
}

/// Whether no player gains by any pure strategy.
pub fn is_equilibrium(tree: &Tree, profile: &[Rational]) -> bool {
    let gains =
        |player| pure_deviations(tree, player, profile).iter().map(|own| expected(tree, own)[player].clone()).max();
    expected(tree, profile).into_iter().enumerate().all(|(player, payoff)| gains(player) == Some(payoff))
}

/// Every mixture of so many moves whose probabilities are multiples of `1 / parts`.
pub fn grid(moves: usize, parts: usize) -> Vec<Vec<Rational>> {
    let counts = (1..moves).fold(vec![vec![parts]], |all, _| {
        let split =
            |own: &Vec<usize>| Vec::from_iter((0..=own[0]).map(|part| [&[own[0] - part, part], &own[1..]].concat()));
        all.iter().flat_map(split).collect()
    });
    counts
        .iter()
        .map(|own| own.iter().map(|&count| Rational::from_parts(count.into(), parts.into())).collect())
        .collect()
}
