//! Stores are resumed, outlast a change of layout, and are never misread.

use std::fs;
use std::sync::atomic::Ordering;

use ludex_game::Random;
use ludex_solve::Ties;
use pretty_assertions::assert_eq;
use tempfile::{TempDir, tempdir};

use super::maze::{ACYCLIC, Maze, Shape};
use super::{assert_fails, check_store, contents, in_memory, run, stored_in};
use crate::folder::{LockedFolder, ShardFiles};

const TIES: Ties = Ties::Pessimistic;

fn store_of(maze: &Maze) -> TempDir {
    let folder = tempdir().unwrap();
    run(maze, &stored_in(folder.path()), 1, Some(TIES)).unwrap();
    folder
}

#[test]
fn interrupted_runs_end_in_the_same_files_on_any_threads() {
    for (seed, shape) in (0..).zip(ACYCLIC) {
        let (whole, folder, mut random) = (Maze::new(seed, shape, 1), tempdir().unwrap(), Random(seed));
        let expected = contents(store_of(&whole).path());
        let (steps, mut interruptions) = (i64::MAX - whole.fuel.load(Ordering::Relaxed), 0);
        loop {
            let maze = Maze::new(seed, shape, 1);
            maze.fuel.store(steps * (interruptions + 3) / 12 + random.below(50) as i64, Ordering::Relaxed);
            match run(&maze, &stored_in(folder.path()), 1 + random.below(3), Some(TIES)) {
                Ok(_) => break,
                failed => assert_fails(failed, "interrupted"),
            }
            interruptions += 1;
        }
        assert!(interruptions > 0 && contents(folder.path()) == expected, "{shape:?}");
    }
}

#[test]
fn a_store_in_another_layout_is_resumed_and_read() {
    for (seed, shape) in (0..).zip(ACYCLIC) {
        let (before, folder) = (1 + seed as usize % 3, tempdir().unwrap());
        run(&Maze::new(seed, shape, before), &stored_in(folder.path()), 1, None).unwrap();
        let maze = Maze::new(seed, shape, 1 + before % 3);
        assert_eq!(run(&maze, &stored_in(folder.path()), 1, Some(TIES)).unwrap(), in_memory(&maze, TIES));
        check_store(Maze::new(seed, shape, 4), folder.path(), TIES).unwrap();
    }
}

#[test]
fn other_rules_are_refused_even_if_they_are_written_the_same() {
    let folder = store_of(&Maze::new(0, Shape::Hopping, 1));
    let before = contents(folder.path());
    for other in [Maze::new(0, Shape::Placing, 1), Maze::new(7, Shape::Hopping, 1)] {
        assert_fails(run(&other, &stored_in(folder.path()), 1, Some(TIES)), "other rules");
        assert_fails(check_store(other, folder.path(), TIES), "other rules");
    }
    let same = Maze::new(0, Shape::Hopping, 1);
    assert_fails(run(&same, &stored_in(folder.path()), 1, Some(Ties::First)), "`--ties pessimistic`");
    assert!(contents(folder.path()) == before);
}

#[test]
fn damage_to_any_file_is_detected() {
    let maze = || Maze::new(1, Shape::Placing, 1);
    let (folder, mut random) = (store_of(&maze()), Random(0));
    let mut files = contents(folder.path());
    files.retain(|name, _| !name.ends_with("lock"));
    assert!(files.len() > 2);
    for (name, bytes) in &files {
        let mut damages = vec![None, Some(Vec::new()), Some([&bytes[..], &[0]].concat())];
        damages.extend(files.values().filter(|other| *other != bytes).cloned().map(Some));
        for _ in 0..6 {
            let mut flipped = bytes.clone();
            flipped[random.below(bytes.len())] ^= 1 << random.below(8);
            damages.extend([Some(flipped), Some(bytes[..random.below(bytes.len())].to_vec())]);
        }
        let path = folder.path().join(name);
        for damage in damages {
            damage.map_or_else(|| fs::remove_file(&path), |bytes| fs::write(&path, bytes)).unwrap();
            let before = contents(folder.path());
            assert_fails(check_store(maze(), folder.path(), TIES), "is damaged");
            assert_fails(run(&maze(), &stored_in(folder.path()), 1, None), name);
            assert!(contents(folder.path()) == before);
        }
        fs::write(&path, bytes).unwrap();
    }
    check_store(maze(), folder.path(), TIES).unwrap();
}

#[test]
fn a_later_format_is_not_taken_for_damage() {
    let folder = tempdir().unwrap();
    let text = "ludex store 2\nanything\n";
    let sealed = format!("{text}crc32 {:08x}\n", crc32fast::hash(text.as_bytes()));
    fs::write(folder.path().join("0-of-1.manifest"), sealed).unwrap();
    assert_fails(check_store(Maze::new(0, Shape::Thin, 1), folder.path(), TIES), "a later release");
}

#[test]
fn a_folder_that_is_not_free_is_left_alone() {
    let (maze, folder) = (Maze::new(0, Shape::Placing, 1), tempdir().unwrap());
    let count = || run(&maze, &stored_in(folder.path()), 1, None);
    fs::write(folder.path().join("thesis.tex"), "").unwrap();
    assert_fails(count(), "`thesis.tex`");
    assert_eq!(contents(folder.path()).len(), 1);
    fs::remove_file(folder.path().join("thesis.tex")).unwrap();
    let lock = LockedFolder::lock(ShardFiles { folder: folder.path().to_owned(), shard: 0, shards: 1 }).unwrap();
    assert_fails(count(), "in use by another run");
    drop(lock);
    count().unwrap();
    assert_fails(check_store(maze, folder.path(), TIES), "is not finished");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_loses_nothing() {
    let maze = Maze::new(0, Shape::Placing, 1);
    let (expected, folder) = (contents(store_of(&maze).path()), tempdir().unwrap());
    let placement = stored_in(folder.path());
    run(&maze, &placement, 1, None).unwrap();
    // The disk fills up during the run, at the first table that the finished store needs.
    let table = folder.path().join(expected.keys().find(|name| name.ends_with("table")).unwrap());
    *maze.on_step.lock() = Some(Box::new(move || drop(std::os::unix::fs::symlink("/dev/full", &table))));
    assert_fails(run(&maze, &placement, 1, Some(TIES)), "the disk is full");
    *maze.on_step.lock() = None;
    run(&maze, &placement, 1, Some(TIES)).unwrap();
    assert!(contents(folder.path()) == expected);
}
