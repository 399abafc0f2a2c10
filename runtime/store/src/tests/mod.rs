//! Jobs on seeded random games, against backward induction on a graph. Their memory is so small that a few hundred
//! positions need every means that large games do.

#[cfg(feature = "cluster")]
mod clusters;
mod maze;
mod solving;
mod stores;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ludex_game::graph::Graph;
use ludex_game::{Game, Limits, Result};
use ludex_solve::layers::MemoryPlan;
use ludex_solve::{Answer, Method, SolvedGraph, Ties};
use maze::Maze;
use pretty_assertions::assert_eq;

use crate::{Cluster, Database, Job};

#[derive(Default)]
struct Placement {
    store: Option<PathBuf>,
    cluster: Option<Cluster>,
}

fn tiny(lanes: usize) -> MemoryPlan {
    MemoryPlan {
        lanes,
        page_words: 16,
        pages: 8,
        parts: 4,
        part_words: 16,
        lane_bytes: 2500,
        wave_words: 24,
        block_words: 6,
    }
}

/// Counts if there is no rule for ties.
fn run(maze: &Maze, placement: &Placement, lanes: usize, ties: Option<Ties>) -> Result<(u64, Option<Answer>)> {
    let description = maze.description();
    maze.limits.set_threads(lanes);
    let mut job = Job::new(&maze.game, maze.game.start(), &description, &maze.limits)
        .at(placement.store.as_deref(), placement.cluster.as_ref());
    job.plan = Some(tiny(lanes));
    match ties {
        Some(ties) => job.solve(ties).map(|answer| (answer.positions.unwrap(), Some(answer))),
        None => job.count().map(|positions| (positions, None)),
    }
}

fn stored_in(folder: &Path) -> Placement {
    Placement { store: Some(folder.to_owned()), cluster: None }
}

fn on_graph(game: &dyn Game, ties: Ties) -> SolvedGraph {
    let limits = Limits::default();
    SolvedGraph::new(game, Graph::explore(game, game.start(), &limits).unwrap(), ties, &limits).unwrap()
}

/// What [`run`] should give.
fn in_memory(maze: &Maze, ties: Ties) -> (u64, Option<Answer>) {
    let answer = on_graph(&maze.game, ties).answer(&maze.game).unwrap();
    let method = if maze.game.info().chance { Method::Expectation } else { Method::Retrograde };
    (answer.positions.unwrap(), Some(Answer { method, ..answer }))
}

/// Compares every position of a store with backward induction on the graph.
fn check_store(maze: Maze, folder: &Path, ties: Ties) -> Result<()> {
    let description = maze.description();
    let game = Arc::new(maze.game);
    let database = Database::open(folder, game.clone(), &description)?;
    let solved = on_graph(&*game, ties);
    for state in solved.graph().states().chunks_exact(game.info().words()) {
        let expected = (solved.value(state).unwrap().to_vec(), solved.progress(&*game, state)?);
        assert_eq!(database.progress(state)?, Some(expected));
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
