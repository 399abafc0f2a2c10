//! How path formulas and parity games scale.

use std::fmt::Write;

use ludex_game::Random;

use crate::bench::Bench;

const PURSUIT: &str = "examples/endless/pursuit.game";

/// On sparse games the time differs greatly from seed to seed.
const SPARSE_SEEDS: u64 = 5;

pub fn run(bench: &Bench) {
    for (name, question) in [
        ("safety", "can_force(mouse, always(not caught))"),
        ("reachability", "can_force(cat, eventually(caught))"),
        ("recurrence", "can_force(cat, always(eventually(distance <= 1)))"),
        ("synthesis", "let s = synthesise(mouse, always(not caught)): ensures(s, always(not caught))"),
    ] {
        bench.case(&format!("endless {name}"), || {
            // These yards have 101,250 and 1,062,882 positions.
            growth(
                [15, 27].map(|size| {
                    bench.ludex(&["eval", PURSUIT, "--game", &format!("Pursuit({size})"), question]).seconds
                }),
            )
        });
    }
    for (name, priorities, degrees, seeds) in [
        ("8 priorities", Some(8), 2..6, 1),
        ("a priority for each vertex", None, 2..6, 1),
        ("sparse", None, 1..3, SPARSE_SEEDS),
    ] {
        let solve = |vertices: usize, seed| {
            let text = random_parity_game(Random(seed), vertices, priorities.unwrap_or(vertices), &degrees);
            bench.ludex(&["solve", &bench.file("random.pg", &text), "--json"]).seconds
        };
        let mean = |vertices| (1..=seeds).map(|seed| solve(vertices, seed)).sum::<f64>() / seeds as f64;
        bench.case(&format!("endless parity game, {name}"), || growth([100_000, 1_000_000].map(mean)));
    }
}

pub fn growth([small, large]: [f64; 2]) -> String {
    format!("{large:.2} s for a million, {:.1}x as long as for 100,000", large / small)
}

fn random_parity_game(
    mut random: Random,
    vertices: usize,
    priorities: usize,
    degrees: &std::ops::Range<usize>,
) -> String {
    let mut text = format!("parity {vertices};\n");
    for vertex in 0..vertices {
        let degree = degrees.start + random.below(degrees.len());
        let successors: Vec<_> = (0..degree).map(|_| random.below(vertices).to_string()).collect();
        _ = writeln!(text, "{vertex} {} {} {};", random.below(priorities), random.below(2), successors.join(","));
    }
    text
}
