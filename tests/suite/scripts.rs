//! Every script in the project runs on both engines, with the same output and no warning. Adding a file adds a test.

use pretty_assertions::assert_eq;

use crate::support::{ENGINES, command, feed, files};

fn run_all(folder: &str) {
    let scripts = files(folder, "game");
    assert!(!scripts.is_empty(), "{folder} has no scripts");
    for script in scripts {
        let [interpreted, compiled] = ENGINES.map(|engine| {
            let mut run = command(&format!("run --timeout 300 --engine {engine}"));
            run.arg(&script);
            let run = feed(run, b"");
            assert!(run.code == 0 && run.errors.is_empty(), "{} on {engine}:\n{}", script.display(), run.errors);
            run.out
        });
        assert_eq!(interpreted, compiled, "{}", script.display());
    }
}

#[test]
fn checks_hold() {
    run_all("tests/scripts");
}

#[test]
fn examples_run() {
    run_all("examples");
}

#[test]
fn library_modules_run() {
    run_all("stdlib");
}
