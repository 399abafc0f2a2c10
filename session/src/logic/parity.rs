//! Parity games: solving them, and turning them into Ludex games and back.

use ludex_diagnostic::Diagnostic;
use ludex_formats::pgsolver::ParityFile;
use ludex_game::formula::{Parity, Vertex};
use ludex_game::graph::Graph;
use ludex_game::{Game, Information, Limits, Result, Turn};
use ludex_parity::ParitySolution;

use crate::{Outcome, Session};

/// The most alternations for which a game's source spells out the formula of its winning region.
const MOST_BINDERS: usize = 64;
const NUMBERS_PER_LINE: usize = 16;

/// A solved parity game, in the numbers of its file. Even's part comes before Odd's, and each list is sorted.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SolvedParity {
    pub won: [Vec<u64>; 2],
    /// Each vertex that a player owns and wins from, with the successor to go to.
    pub strategies: [Vec<(u64, u64)>; 2],
    /// The start vertex, if the file names one, and whether Even wins from it.
    pub start: Option<(u64, bool)>,
}

impl Session {
    pub fn solve_parity(&self, file: &ParityFile) -> Outcome<SolvedParity> {
        let (solution, number) =
            (ParitySolution::of(&file.game, &self.limits)?, |vertex: Vertex| file.numbers[vertex as usize]);
        let start = file.start.map(|start| (number(start), solution.winner(start) == Parity::Even));
        let mut solved = SolvedParity { start, ..SolvedParity::default() };
        for vertex in file.game.vertices() {
            let winner = solution.winner(vertex) as usize;
            solved.won[winner].push(number(vertex));
            solved.strategies[winner]
                .extend(solution.winning_move(vertex).map(|target| (number(vertex), number(target))));
        }
        Ok(solved)
    }
}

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

/// The game from a position as a parity game, which Even wins just where the first player can force a win.
pub fn from_game(game: &dyn Game, position: &[u64], limits: &Limits) -> Result<ParityFile> {
    let info = game.info();
    if info.players.len() != 2 || info.information != Information::Perfect {
        return Err(unfit("two players who see everything"));
    }
    let graph = Graph::explore_in_order(game, position, limits)?;
    let mut file = ParityFile { numbers: (0..graph.len() as u64).collect(), start: Some(0), ..ParityFile::default() };
    for vertex in graph.positions() {
        match graph.turn(vertex) {
            Turn::End if game.winners(graph.state(vertex))?.contains(0) => file.game.push(2, Parity::Even, [vertex]),
            Turn::End => file.game.push(1, Parity::Odd, [vertex]),
            Turn::Player(mover) => {
                file.game.push(1, Parity::of(mover as u64), graph.successors().of(vertex).iter().copied())
            }
            Turn::Chance | Turn::Players(_) => return Err(unfit("one mover at a time, and no chance")),
        }
    }
    Ok(file)
}

fn unfit(need: &str) -> ludex_game::Error {
    Diagnostic::error(format!("a parity game needs {need}")).into()
}
