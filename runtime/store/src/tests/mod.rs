//! Jobs on seeded random games, against the solver that works in memory. Their budget is so small that a few hundred
//! positions need every means that large games do.

mod clusters;
mod maze;
mod solving;
mod stores;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use ludex_game::graph::Graph;
use ludex_game::{Game, Limits, Result};
use ludex_solve::{Answer, Extent, Options, Solution, Ties};
use maze::Maze;
use pretty_assertions::assert_eq;

use crate::budget::Budget;
use crate::{Database, Job, Placement};

fn tiny(lanes: usize) -> Budget {
    Budget {
        lanes,
        page_words: 16,
        pages: 8,
        parts: 4,
        part_words: 16,
        lane_bytes: 2500,
        wave_words: 24,
        block_words: 6,
        temporary_bytes: 1 << 30,
    }
}

/// Counts if there is no rule for ties.
fn run(maze: &Maze, placement: &Placement, lanes: usize, ties: Option<Ties>) -> Result<(u64, Option<Answer>)> {
    let (limits, description) = (&maze.limits, maze.description());
    limits.set_threads(lanes);
    let mut job = Job::new(maze, maze.start(), limits).at(placement, &description);
    job.budget = Some(tiny(lanes));
    match ties {
        Some(ties) => job.solve(ties).map(|answer| (answer.positions.unwrap(), Some(answer))),
        None => job.count().map(|positions| (positions, None)),
    }
}

fn stored_in(folder: &Path) -> Placement {
    Placement { store: Some(folder.to_owned()), cluster: None }
}

fn in_memory(maze: &Maze, ties: Ties) -> (u64, Option<Answer>) {
    let options = Options { ties, extent: Extent::AllPositions };
    let answer = ludex_solve::solve(maze, maze.start(), options, &Limits::default()).unwrap();
    (answer.positions.unwrap(), Some(answer))
}

/// Compares every position of a store with backward induction on the graph.
fn check_store(maze: Maze, folder: &Path, ties: Ties) -> Result<()> {
    let (maze, limits) = (Arc::new(maze), Limits::default());
    let database = Database::open(folder, maze.clone(), &maze.description())?;
    let graph = Graph::explore(&*maze, maze.start(), &limits)?;
    let solution = Solution::of(&*maze, &graph, ties, &limits).unwrap();
    for position in graph.positions() {
        let (value, moves) = database.progress(graph.state(position))?.unwrap();
        assert_eq!(value, solution.value(position));
        assert_eq!(moves.first().copied(), solution.progress(&*maze, &graph, position)?);
    }
    Ok(())
}

fn contents(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let files = folder.read_dir().unwrap().map(|entry| entry.unwrap());
    files.map(|file| (file.file_name().into_string().unwrap(), std::fs::read(file.path()).unwrap())).collect()
}

#[track_caller]
fn assert_fails<T>(outcome: Result<T>, words: &str) {
    let error = outcome.err().expect("it fails").into_diagnostic();
    let text = format!("{} {}", error.message, error.notes.join(" "));
    assert!(text.contains(words), "`{words}` in `{text}`");
}
