//! Holds each release to its promises: its Rust API, commands, `.game` programs and stores keep working.
//!
//! A folder named after a release holds what that release did, and never changes afterwards:
//!
//! | In the folder | Holds |
//! |---|---|
//! | `*.txt` | Commands with their results, as [`transcripts`] describes |
//! | `inputs/` | The files that those commands read. The stores that they open are in `tests/stores` |
//! | `programs/` | Scripts that use all the syntax and every name of the library, as [`programs`] describes |
//! | `api.rs` | The Rust API, used as a program outside this project would use it |
//!
//! To add a release, add such a folder for what is new in it, and list its `api.rs` below. The variable `LUDEX_BINARY`
//! names another binary to test, so that the folder can be checked against the release itself.

#[path = "0.1.0/api.rs"]
mod api_0_1_0;
mod programs;
#[allow(dead_code, reason = "the suite uses the rest")]
#[path = "../suite/support.rs"]
mod support;
mod transcripts;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};

/// The binary under test with arguments that are quoted as in a shell, to run in a folder.
fn command(arguments: &str, folder: &Path) -> Command {
    let binary = std::env::var_os("LUDEX_BINARY").map_or(PathBuf::from(env!("CARGO_BIN_EXE_ludex")), PathBuf::from);
    let mut command = Command::new(std::path::absolute(binary).unwrap());
    command.args(shlex::split(arguments).expect("the quotes match")).current_dir(folder).env("LUDEX_HISTORY", "");
    command
}

/// Checks the cases on all cores, and reports every one that fails.
#[track_caller]
fn check_all<Case: Sync>(cases: &[Case], check: impl Fn(&Case) -> Result<(), String> + Sync) {
    assert!(!cases.is_empty());
    let next = AtomicUsize::new(0);
    let work = || {
        let taken = std::iter::from_fn(|| cases.get(next.fetch_add(1, Ordering::Relaxed)));
        taken.filter_map(|case| check(case).err()).collect::<Vec<_>>()
    };
    let failures: Vec<_> = std::thread::scope(|scope| {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let threads: Vec<_> = (0..cores).map(|_| scope.spawn(work)).collect();
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });
    assert!(failures.is_empty(), "{} failed:\n\n{}", failures.len(), failures.join("\n\n"));
}
