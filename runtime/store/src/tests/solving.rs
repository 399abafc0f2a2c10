//! One process gives the answers of the solver in memory.

use ludex_game::Game;
use ludex_solve::Ties;
use ludex_solve::layers::File;
use pretty_assertions::assert_eq;

use super::maze::{ACYCLIC, Maze, Shape};
use super::{Placement, assert_fails, check_store, in_memory, run, stored_in, tiny};
use crate::Job;
use crate::files::ScratchFile;

#[test]
fn every_kind_of_game_has_the_values_of_backward_induction() {
    for seed in 0..36 {
        let ties = [Ties::Pessimistic, Ties::Optimistic, Ties::First][seed as usize / 4 % 3];
        let maze = Maze::new(seed, ACYCLIC[seed as usize % 4], 1 + seed as usize % 3);
        let (expected, folder) = (in_memory(&maze, ties), tempfile::tempdir().unwrap());
        let placement = if seed % 5 < 2 { Placement::default() } else { stored_in(folder.path()) };
        assert_eq!(run(&maze, &placement, 1, None).unwrap().0, expected.0, "seed {seed}");
        assert_eq!(run(&maze, &placement, 1 + seed as usize % 2, Some(ties)).unwrap(), expected, "seed {seed}");
        if placement.store.is_some() {
            check_store(maze, folder.path(), ties).unwrap();
        }
    }
}

#[test]
fn a_game_with_a_cycle_is_counted_but_not_solved() {
    for earlier in [0, 4000] {
        let maze = Maze::new(0, Shape::Returning(earlier), 1);
        let game = &maze.game;
        let positions = ludex_solve::count_positions(game, game.start(), None, &maze.limits).unwrap();
        assert_eq!(run(&maze, &Placement::default(), 1, None).unwrap().0, positions);
        assert_fails(run(&maze, &Placement::default(), 1, Some(Ties::default())), "this play never ends: ");
        // Without the first look, it is the ordering that finds the cycle.
        let description = maze.description();
        let mut job = Job::new(game, game.start(), &description, &maze.limits);
        job.plan = Some(tiny(1));
        assert_fails(job.run(Some(Ties::default()), |solver| solver.solve()), "has a cycle");
    }
}

#[test]
fn temporary_files_have_a_limit() {
    let file = ScratchFile::temporary(1000);
    file.write_at(&[1; 500], 500).unwrap();
    assert_fails(file.write_at(&[1; 500], 1000), "of temporary files");
}
