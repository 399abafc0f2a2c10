//! No label overlaps another, on seeded games of every kind. `LUDEX_SEEDS=0..500` runs more.

use std::ops::Range;

use ludex_game::Random;
use ludex_test_games::{GameSpec, Hiding, TestGame, TestNode, Topology};

use super::picture;
use crate::support::piped;

fn seeds() -> Range<u64> {
    let given = std::env::var("LUDEX_SEEDS").unwrap_or_else(|_| "0..8".to_owned());
    let (first, last) = given.split_once("..").expect("a range");
    first.parse().unwrap()..last.parse().unwrap()
}

/// Short and long, narrow and wide, and different for each number.
fn name(random: &mut Random, number: usize) -> String {
    let words = ["a", "WWW", "ill", "raise 20", "日本", "ß→", "a rather long name that goes on", "x_1"];
    format!("`{}{number}`", (0..=random.below(2)).map(|_| *random.pick(&words)).collect::<String>())
}

#[test]
fn trees_are_readable_and_complete() {
    for seed in seeds() {
        let random = &mut Random::stream(seed, 0);
        let moves: Vec<_> = (0..3).map(|number| name(random, number).replace('`', "")).collect();
        let spec = GameSpec {
            players: 3,
            payoffs: 2000,
            denominator: *random.pick(&[1, 100, 977]),
            chance: true,
            hiding: Hiding::ImperfectRecall,
            ..GameSpec::of(Topology::Tree { depth: 4 })
        };
        let source = TestGame::random(random, spec)
            .with_names(&["p0", "p1", "p2"], &moves)
            .to_source("G", |node| (matches!(node, TestNode::Choice(..)) && random.below(5) == 0).then_some("lit"));
        let svg = picture("- --as tree", &source);
        let size = piped("count - --tree --json", &source).json();
        let sets: u64 = size["information_sets"].as_array().unwrap().iter().map(|count| count.as_u64().unwrap()).sum();
        // The key names each player once, and has a dotted line if the picture does.
        let choices = (0..3).map(|player| svg.count(&format!("p{player}")) - 1).sum::<usize>() as u64;
        let inner = size["histories"].as_u64().unwrap() - size["terminals"].as_u64().unwrap();
        assert_eq!(choices + svg.count("chance") as u64, inner, "{source}");
        assert_eq!(svg.elements("stroke-dasharray").saturating_sub(1) as u64, choices - sets, "{source}");
    }
}

#[test]
fn graphs_with_cycles_are_readable() {
    for seed in seeds() {
        let random = &mut Random::stream(seed, 1);
        let size = 2 + random.below(14);
        let rule = |number| {
            let name = name(random, number);
            let targets: Vec<_> = (0..size).map(|_| random.below(size + 1)).collect();
            format!("move {name} {{ at = {targets:?}[at] }}\n")
        };
        let rules: String = (0..3).map(rule).collect();
        let source = format!(
            "game G {{\nplayers a, b\nvar at: 0..={size} = 0\n{rules}win(p) when at == {size} and p != mover\n}}"
        );
        let svg = picture("- --as graph --depth 99 --solve --mark 'at % 2 == 0' --mark 'at < 5'", &source);
        let positions = piped("count - --json", &source).json()["positions"].as_u64().unwrap() as usize;
        let numbers = svg.labels.iter().filter(|label| label.text.parse::<usize>().is_ok_and(|at| at > 1));
        assert!(numbers.count() <= positions && svg.elements("<polygon") + 1 >= positions, "{source}");
    }
}

#[test]
fn parity_games_are_readable_and_complete() {
    for seed in seeds() {
        let random = &mut Random::stream(seed, 2);
        let size = 1 + random.below(24);
        let mut edges = 0;
        let vertex = |number| {
            let mut targets: Vec<_> = (0..=random.below(3)).map(|_| random.below(size).to_string()).collect();
            targets.sort();
            targets.dedup();
            edges += targets.len();
            format!("{number} {} {} {};\n", random.below(12), random.below(2), targets.join(","))
        };
        let source = format!("parity {};\n{}", size - 1, (0..size).map(vertex).collect::<String>());
        let svg = picture("- --solve", &source);
        assert!((0..size).all(|vertex| svg.count(&format!("v{vertex}")) == 1), "{source}");
        assert_eq!(svg.elements("<polygon"), edges, "{source}");
    }
}

#[test]
fn models_are_readable() {
    for seed in seeds() {
        let random = &mut Random::stream(seed, 3);
        let size = 2 + random.below(18);
        let players: Vec<_> = (0..3).map(|number| name(random, number)).collect();
        let mut table = |most: usize| format!("{:?}[w]", (0..size).map(|_| random.below(most)).collect::<Vec<_>>());
        let views: String = players.iter().map(|player| format!("view({player}) = {}\n", table(size))).collect();
        let rest =
            format!("plausibility({}) = {}\nmove go when w % 3 == 0 {{ w = {} }}", players[0], table(2), table(size));
        let source =
            format!("model M {{\nplayers {}\nvar w: 0..{size}\n{views}{rest}\nactual w == 0\n}}", players.join(", "));
        let svg = picture("- --stages '!(w % 4 != 1)'", &source);
        assert!((2..size).all(|world| svg.count(&world.to_string()) == if world % 4 == 1 { 1 } else { 2 }), "{source}");
    }
}

#[test]
fn matrices_are_readable_and_frame_the_pure_equilibria() {
    for seed in seeds() {
        let random = &mut Random::stream(seed, 4);
        let columns: Vec<_> = (0..=random.below(5)).map(|number| name(random, number)).collect();
        let rows = 0..=random.below(5);
        let row = |number| {
            let cells: Vec<_> =
                columns.iter().map(|_| format!("({}, {})", random.below(4), random.below(4) * 999)).collect();
            format!("{}: {}\n", name(random, number), cells.join(", "))
        };
        let source = format!(
            "game G {{\nplayers a, b\nmatrix {} {{\n{}}}\n}}",
            columns.join(", "),
            rows.map(row).collect::<String>()
        );
        let equilibria = piped("nash - --pure --json", &source).json()["equilibria"].as_array().unwrap().len();
        assert_eq!(picture("-", &source).elements("fill=\"#e9ecf1\"") - 1, equilibria, "{source}");
    }
}
