//! Writes a parity game as Ludex source.

use ludex_formats::pgsolver::ParityFile;
use ludex_game::formula::{Parity, Vertex};

/// The most alternations for which a game's source spells out the formula of its winning region.
const MOST_BINDERS: usize = 64;
const NUMBERS_PER_LINE: usize = 16;

/// The game in Ludex. There an endless play pays 0, so who wins is stated as a formula, `even_wins`.
pub fn to_source(file: &ParityFile) -> String {
    let (game, last) = (&file.game, file.game.len() - 1);
    let list = |item: &dyn Fn(Vertex) -> String| {
        let items: Vec<_> = game.vertices().map(item).collect();
        let lines: Vec<_> = items.chunks(NUMBERS_PER_LINE).map(|line| line.join(", ")).collect();
        format!("[{}]", lines.join(",\n    "))
    };
    let owners = list(&|vertex| ["even", "odd"][game.owner(vertex) as usize].to_owned());
    let priorities = list(&|vertex| game.priority(vertex).to_string());
    let successors = list(&|vertex| format!("{:?}", game.successors(vertex)));
    let gaps = if file.numbers[last] == last as u64 { "" } else { " Vertices are renumbered in order, without gaps." };
    let (start, winning) = (file.start.unwrap_or(0), winning_formula(file));
    format!(
        "/// A parity game: `even` wins a play if the largest priority that recurs is even.{gaps}
game Parity(start = {start}) {{
  players even, odd
  def owners = {owners}
  def priorities = {priorities}
  def successors = {successors}

  var vertex: 0..={last} = start
  turns owners[vertex]
  move go(to in successors[vertex]) {{ vertex = to }}

  def priority = priorities[vertex]
{winning}}}
"
    )
}

/// One fixed point for each run of priorities of one parity, with the highest outermost.
fn winning_formula(file: &ParityFile) -> String {
    let mut priorities: Vec<_> = file.game.vertices().map(|vertex| file.game.priority(vertex)).collect();
    priorities.sort_unstable();
    let runs: Vec<_> =
        priorities.chunk_by(|low, high| Parity::of(*low) == Parity::of(*high)).map(|run| run[0]).collect();
    if runs.len() > MOST_BINDERS {
        return String::new();
    }
    let binder = |lowest: &u64| format!("{} X{lowest}: ", ["nu", "mu"][Parity::of(*lowest) as usize]);
    let case = |lowest: &u64| format!("if priority >= {lowest} then can_step(even, X{lowest})\n    else ");
    let (binders, cases): (String, String) =
        (runs.iter().rev().map(binder).collect(), runs[1..].iter().rev().map(case).collect());
    format!("  def even_wins = {}\n    {cases}can_step(even, X{})\n", binders.trim_end(), runs[0])
}
