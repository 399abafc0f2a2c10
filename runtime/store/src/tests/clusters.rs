//! Several processes, each played by a thread, on ports of this machine.

use std::fs;
use std::net::TcpListener;
use std::sync::atomic::Ordering;
use std::time::Duration;

use ludex_game::{Limits, Result};
use ludex_solve::Ties;
use pretty_assertions::assert_eq;
use tempfile::tempdir;

use super::maze::{ACYCLIC, Maze, Shape};
use super::{Placement, assert_fails, check_store, contents, in_memory, run};
use crate::Cluster;
use crate::cluster::meeting::meet;
use crate::cluster::{JobTerms, join};

const TIES: Ties = Ties::Pessimistic;

fn clusters(count: usize) -> Vec<Cluster> {
    let listeners: Vec<_> = (0..count).map(|_| TcpListener::bind("127.0.0.1:0").unwrap()).collect();
    let hosts: String = listeners.iter().map(|listener| format!("{}\n", listener.local_addr().unwrap())).collect();
    (0..count).map(|process| Cluster::parse(&hosts, process, |error, _| error).unwrap()).collect()
}

fn together<T: Send>(count: usize, work: impl Fn(Cluster) -> T + Sync) -> Vec<T> {
    std::thread::scope(|scope| {
        let threads: Vec<_> = clusters(count).into_iter().map(|cluster| scope.spawn(|| work(cluster))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

#[test]
fn two_and_three_processes_give_the_answers_of_one() {
    for seed in 0..8 {
        let maze = || Maze::new(seed, ACYCLIC[seed as usize % 4], 1 + seed as usize % 3);
        let (expected, folder) = (in_memory(&maze(), TIES), tempdir().unwrap());
        let store = (seed % 3 > 0).then(|| folder.path().to_owned());
        let answers = together(2 + seed as usize / 4, |cluster| {
            let lanes = 1 + cluster.process % 2;
            run(&maze(), &Placement { store: store.clone(), cluster: Some(cluster) }, lanes, Some(TIES)).unwrap()
        });
        answers.iter().for_each(|answer| assert_eq!(*answer, expected, "seed {seed}"));
        store.inspect(|folder| check_store(maze(), folder, TIES).unwrap());
    }
}

#[test]
fn one_that_stops_stops_the_others_and_all_resume() {
    let (whole, folder) = (tempdir().unwrap(), tempdir().unwrap());
    let attempt = |folder: &std::path::Path, fuel: i64, ties| {
        together(3, |cluster| {
            let maze = Maze::new(0, Shape::Placing, 1);
            maze.fuel.store(if cluster.process == 1 { fuel } else { i64::MAX }, Ordering::Relaxed);
            run(&maze, &Placement { store: Some(folder.to_owned()), cluster: Some(cluster) }, 1, ties)
        })
    };
    assert!(attempt(whole.path(), i64::MAX, Some(TIES)).iter().all(Result::is_ok));
    let mut outcomes = attempt(folder.path(), 250, None);
    assert_fails(outcomes.remove(1), "interrupted");
    outcomes.into_iter().for_each(|outcome| assert_fails(outcome, ") stopped: interrupted"));

    // A crash comes after all have proposed a checkpoint, and before the last has committed it.
    let file = |name: &str| folder.path().join(name);
    let earlier = fs::read(file("2-of-3.manifest")).unwrap();
    assert!(attempt(folder.path(), i64::MAX, None).iter().all(Result::is_ok));
    let later = fs::read(file("2-of-3.manifest")).unwrap();
    fs::write(file("2-of-3.manifest"), earlier).unwrap();
    attempt(folder.path(), i64::MAX, None).into_iter().for_each(|it| assert_fails(it, "the shard of process 2"));
    fs::write(file("2-of-3.next"), later).unwrap();
    assert!(attempt(folder.path(), i64::MAX, Some(TIES)).iter().all(Result::is_ok));
    assert!(contents(folder.path()) == contents(whole.path()));
}

#[test]
fn processes_must_agree() {
    let disagreements = [
        (JobTerms { version: "9.0.0".to_owned(), ..JobTerms::default() }, "another version"),
        (JobTerms { rules: "other".to_owned(), ..JobTerms::default() }, "another game"),
        (JobTerms { root: "other".to_owned(), ..JobTerms::default() }, "another position"),
        (JobTerms { command: "count".to_owned(), ..JobTerms::default() }, "`count`"),
    ];
    for (odd, words) in disagreements {
        together(3, |cluster| {
            let terms = if cluster.process == 1 { odd.clone() } else { JobTerms::default() };
            assert_fails(join(&cluster, terms, &Limits::default()), words);
        });
    }
}

#[test]
fn one_that_never_arrives_or_goes_silent_is_named() {
    let alone = Cluster { patience: Duration::from_millis(50), ..clusters(2).remove(0) };
    assert_fails(join(&alone, JobTerms::default(), &Limits::default()), "process 1 (127.0.0.1:");
    let sockets = together(2, |cluster| {
        if cluster.process == 1 {
            return meet(&cluster, JobTerms::default(), &Limits::default()).ok();
        }
        let cluster = Cluster { silence: Duration::from_millis(100), ..cluster };
        let mut peers = join(&cluster, JobTerms::default(), &Limits::default()).unwrap();
        let outcome = peers.gather(&[]);
        assert_fails(peers.leave(outcome), "was lost: it has gone silent");
        None
    });
    assert!(sockets[1].is_some());
}

#[test]
fn files_of_hosts_are_checked() {
    let parse = |text, process| Cluster::parse(text, process, |error, bytes| error.note(format!("{bytes:?}")));
    let listed = parse("\u{feff}# two\r\n a:1 # first\r\n\r\n[::1]:2", 1).unwrap();
    assert_eq!(listed.addresses, ["a:1", "[::1]:2"]);
    let mistakes = [("a:1\nb", 0, "4..5"), ("a:0", 0, "host:port"), ("a:1 b:2", 0, "a line"), ("a:1\na:1", 0, "twice")];
    for (text, process, words) in mistakes.into_iter().chain([("", 0, "no address"), ("a:1", 1, "no process 1")]) {
        assert_fails(parse(text, process).map_err(Into::into), words);
    }
}
