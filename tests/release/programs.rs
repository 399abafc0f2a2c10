//! Runs the scripts of each release. Every `print` line ends in a comment with what that release printed.

use std::fs;
use std::path::Path;

use crate::support::{feed, files};
use crate::{check_all, command};

#[test]
fn released_programs_print_the_same() {
    let mut scripts = files("tests/release", "game");
    scripts.retain(|script| script.parent().is_some_and(|folder| folder.ends_with("programs")));
    check_all(&scripts, |script| check_script(script));
}

fn check_script(script: &Path) -> Result<(), String> {
    let mut run = command("run --timeout 300", script.parent().unwrap());
    run.arg(script);
    let run = feed(run, b"");
    if run.code != 0 {
        return Err(run.errors);
    }
    let mut printed = run.out.lines();
    let text = fs::read_to_string(script).unwrap();
    for (index, line) in text.lines().enumerate().filter(|(_, line)| line.starts_with("print ")) {
        let (_, expected) = line.split_once("  // ").expect("a `print` has a comment");
        let found = printed.next().unwrap_or("nothing");
        if found != expected {
            return Err(format!("{}:{}: printed {found}, and not {expected}", script.display(), index + 1));
        }
    }
    printed.next().map_or(Ok(()), |extra| Err(format!("{}: also printed {extra}", script.display())))
}
