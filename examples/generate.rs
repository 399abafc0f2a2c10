//! Writes a large game as Ludex source: `cargo run --release --example generate -- tree 1000000 > tree.game`.
//!
//! The same arguments always give the same game.

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

const USAGE: &str = "usage: generate tree NODES | geography ARROWS | moves DECLARATIONS";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let size = arguments.get(1).and_then(|size| size.parse().ok()).filter(|size| *size >= 2 && arguments.len() == 2);
    let out = &mut BufWriter::new(io::stdout().lock());
    let written = match (arguments.first().map(String::as_str), size) {
        (Some("tree"), Some(nodes)) => tree(out, nodes),
        (Some("geography"), Some(arrows)) => geography(out, arrows),
        (Some("moves"), Some(declarations)) => moves(out, declarations),
        _ => Err(io::Error::other(format!("{USAGE}, where the number is at least 2"))),
    };
    match written.and_then(|()| out.flush()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

/// A number below the bound that looks random, and depends only on the seed.
fn scatter(seed: u64, bound: u64) -> u64 {
    let mixed = (seed + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 24) % bound
}

/// A zero-sum tree with three branches at each node.
fn tree(out: &mut impl Write, nodes: u64) -> io::Result<()> {
    writeln!(out, "game Tree {{\n  players ann, bob")?;
    write!(out, "  tree ")?;
    subtree(out, 0, 0, nodes)?;
    writeln!(out, "}}")
}

/// Nodes are numbered level by level.
fn subtree(out: &mut impl Write, node: u64, level: usize, nodes: u64) -> io::Result<()> {
    let first_child = 3 * node + 1;
    if first_child >= nodes {
        let payoff = scatter(node, 199) as i64 - 99;
        return writeln!(out, "({payoff}, {})", -payoff);
    }
    writeln!(out, "{} {{", ["ann", "bob"][level % 2])?;
    for (child, label) in (first_child..nodes).zip(["left", "middle", "right"]) {
        write!(out, "{label} -> ")?;
        subtree(out, child, level + 1, nodes)?;
    }
    writeln!(out, "}}")
}

/// Geography on a map in layers. A position holds the places visited, so only short plays keep positions few.
fn geography(out: &mut impl Write, arrows: u64) -> io::Result<()> {
    const LAYERS: u64 = 7;
    const ARROWS_PER_PLACE: u64 = 4;
    let width = arrows.div_ceil(ARROWS_PER_PLACE * (LAYERS - 1));
    writeln!(out, "let arrows = [")?;
    for arrow in 0..arrows {
        let from = arrow / ARROWS_PER_PLACE;
        // Some arrows skip a layer, so that either player may be the one to get stuck.
        let layer = (from / width + 1 + u64::from(scatter(2 * arrow, 8) == 0)).min(LAYERS - 1);
        writeln!(out, "  ({from}, {}),", layer * width + scatter(2 * arrow + 1, width))?;
    }
    writeln!(
        out,
        "]

game Geography {{
  players ann, bob
  type Place = 0..{places}
  var at: Place = 0
  var visited: set of Place = [0]

  move go(to in [b for (a, b) in arrows if a == at]) when to not in visited {{
    at = to
    visited += to
  }}
  win(p) when stuck and mover != p
}}",
        places = LAYERS * width
    )
}

/// A race along a track, where every step is a move of its own. Some cost a token, and some give one.
fn moves(out: &mut impl Write, declarations: u64) -> io::Result<()> {
    const MOVES_PER_SQUARE: u64 = 4;
    let last = declarations.div_ceil(MOVES_PER_SQUARE);
    writeln!(out, "game Track {{\n  players ann, bob\n  var at: 0..={last} = 0\n  var tokens: 0..=3 = 1")?;
    for number in 0..declarations {
        let from = number / MOVES_PER_SQUARE;
        let to = (from + 1 + scatter(2 * number, 6)).min(last);
        write!(out, "  move step{number} when at == {from} ")?;
        match scatter(2 * number + 1, 4) {
            0 => writeln!(out, "and tokens > 0 {{ at = {to}; tokens -= 1 }}")?,
            1 => writeln!(out, "{{ at = {to}; tokens = min(3, tokens + 1) }}")?,
            _ => writeln!(out, "{{ at = {to} }}")?,
        }
    }
    writeln!(out, "  win(p) when stuck and mover != p\n}}")
}
