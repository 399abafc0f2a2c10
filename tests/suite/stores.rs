//! `--store`, `--hosts`, and work that outgrows `--memory`.

use std::collections::BTreeMap;
use std::fs;
use std::net::TcpListener;
use std::path::Path;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use ludex_game::Random;
use pretty_assertions::assert_eq;
use serde_json::Value;
use tempfile::{TempDir, tempdir};

use crate::support::{Run, command, ludex, piped, root};

const GAMES: &str = "tests/stores/games.game";

fn quoted(path: impl AsRef<Path>) -> String {
    shlex::try_quote(path.as_ref().to_str().unwrap()).unwrap().into_owned()
}

fn contents(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let files = folder.read_dir().unwrap().map(|entry| entry.unwrap());
    files.map(|file| (file.file_name().into_string().unwrap(), fs::read(file.path()).unwrap())).collect()
}

fn answer(arguments: &str) -> Value {
    let run = ludex(&format!("{arguments} --engine interp --json"));
    let answer = run.json();
    run.succeeds();
    answer
}

fn start(arguments: &str) -> Child {
    command(arguments).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn finish(child: Child) -> Run {
    let (output, text) = (child.wait_with_output().unwrap(), |bytes| String::from_utf8(bytes).unwrap());
    Run { code: output.status.code().expect("no signal"), out: text(output.stdout), errors: text(output.stderr) }
}

/// A folder with a file of hosts, and the flags of each process.
fn cluster(count: usize) -> (TempDir, Vec<String>) {
    let listeners: Vec<_> = (0..count).map(|_| TcpListener::bind("127.0.0.1:0").unwrap()).collect();
    let (folder, lines) = (tempdir().unwrap(), listeners.iter().map(|it| format!("{}\n", it.local_addr().unwrap())));
    let hosts = folder.path().join("hosts");
    fs::write(&hosts, lines.collect::<String>()).unwrap();
    (folder, (0..count).map(|process| format!("--hosts {} --process {process}", quoted(&hosts))).collect())
}

fn together(arguments: &str, flags: &[String]) -> Vec<Run> {
    let children: Vec<_> = flags.iter().map(|flags| start(&format!("{arguments} {flags}"))).collect();
    children.into_iter().map(finish).collect()
}

/// Compares look-ups with the solver in memory.
fn check_fixtures(source: &str) {
    let cases = [
        ("Heaps", "heaps", ["", "take(2, 4)", "take(0, 1); take(1, 3)"]),
        ("Chips", "chips", ["", "draw(red, 2)", "draw(blue, 1); keep(1); draw(red, 1)"]),
    ];
    for (game, folder, plays) in cases {
        for play in plays {
            let solve = format!("solve {source} --game {game} --after '{play}'");
            let stored = answer(&format!("{solve} --store tests/stores/{folder}"));
            let solved = answer(&format!("{solve} --all"));
            assert_eq!(stored["method"], "look-up in the store");
            ["value", "best", "distance"].iter().for_each(|it| assert_eq!(stored[it], solved[it], "{solve}"));
        }
    }
}

#[test]
fn stores_of_format_1_open() {
    check_fixtures(GAMES);
}

#[test]
fn a_store_knows_its_rules_through_any_layout_of_source_or_state() {
    let (folder, text) = (tempdir().unwrap(), fs::read_to_string(root().join(GAMES)).unwrap());
    let edited = |edits: &[(&str, &str)]| {
        let text = edits.iter().fold(text.clone(), |text, (old, new)| {
            assert!(text.contains(old), "{old}");
            text.replace(old, new)
        });
        fs::write(folder.path().join("edited.game"), text).unwrap();
        quoted(folder.path().join("edited.game"))
    };
    // Variables that are declared in another order lie in other bits.
    let hand = "  var hand: list[most] of Chip = []\n";
    check_fixtures(&edited(&[
        (hand, ""),
        ("  chance move", &format!("{hand}  def unused = 1\n  /// A draw.\n  chance move")),
        ("{ heap[i] -= n }", "{\n heap[ i ]-=n // fewer\n\n}"),
        ("(1, y)\n    mark", "(1, y); mark"),
        ("\n", "\r\n"),
    ]));
    let refuse = |source: &str, game: &str, store: &str| {
        ludex(&format!("solve {source} --game '{game}' --store tests/stores/{store}")).fails(2, &["other rules"])
    };
    refuse(&edited(&[("chip.size / 3", "chip.size / 4")]), "Chips", "chips");
    refuse(&edited(&[("{ red, blue }", "{ blue, red }")]), "Chips", "chips");
    refuse(&edited(&[("mover != p", "mover == p")]), "Heaps", "heaps");
    refuse(GAMES, "Heaps([2, 4, 3])", "heaps").fails(2, &["`Heaps(start = [2, 3, 4])`"]);
}

#[test]
fn the_repl_and_the_players_read_the_store() {
    let folder = tempdir().unwrap();
    for (name, bytes) in contents(&root().join("tests/stores/heaps")) {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    let store = format!("{GAMES} --store {}", quoted(folder.path()));
    let ask = |input: &str| piped(&format!("repl {store}"), input);
    assert_eq!(ask("play take(0, 1)\nsolve().best").succeeds(), "[take(2, 2)]\n");
    assert_eq!(ask("ensures(solve().strategy[0], win(ann))").succeeds(), "true\n");
    assert!(ask("use Heaps([1])\nsolve().value").errors.contains("solved without the store"));
    assert_eq!(answer(&format!("match {store} solver random -n 5"))["wins"][0], 5);

    // Only one who reads the blocks can notice this.
    for (name, mut bytes) in contents(folder.path()).into_iter().filter(|(name, _)| name.ends_with("table")) {
        bytes[0] ^= 1;
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    assert_eq!(ask("heap").succeeds(), "[2, 3, 4]\n");
    ask("solve().value").fails(2, &["damaged"]);
    ask("use Heaps\nsolve().value").fails(2, &["damaged"]);
    piped(&format!("play {store} --as bob"), "").fails(2, &["damaged"]);
}

#[test]
fn twenty_kills_each_resume_to_the_same_database() {
    let solve = |folder: &TempDir| format!("solve std:nim --all --engine interp --store {}", quoted(folder.path()));
    let (whole, began) = (tempdir().unwrap(), Instant::now());
    let (expected, mut duration) = (ludex(&solve(&whole)).succeeds(), began.elapsed());
    let (mut random, mut kills) = (Random(9), 0);
    while kills < 20 {
        let folder = tempdir().unwrap();
        let mut child = start(&solve(&folder));
        while !folder.path().join("0-of-1.lock").exists() && child.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_millis(1));
        }
        std::thread::sleep(duration.mul_f64(random.fraction()));
        child.kill().unwrap();
        if child.wait().unwrap().success() {
            // It came too late, so it does not count.
            duration = duration.mul_f64(0.8);
            continue;
        }
        kills += 1;
        assert_eq!(ludex(&solve(&folder)).succeeds(), expected);
        assert!(contents(folder.path()) == contents(whole.path()), "kill {kills}");
    }
}

#[test]
fn two_and_three_processes_give_the_answers_of_one() {
    for (count, game) in [(2, "Chips"), (3, "Heaps")] {
        let (folder, flags) = cluster(count);
        let store = format!("--store {}", quoted(folder.path().join("store")));
        for (command, store) in [("count", ""), ("solve --all", &*store)] {
            let arguments = format!("{command} {GAMES} --game {game} --engine interp");
            let alone = ludex(&arguments).succeeds();
            together(&format!("{arguments} {store}"), &flags)
                .into_iter()
                .for_each(|it| assert_eq!(it.succeeds(), alone));
        }
        let solve = format!("solve {GAMES} --game {game}");
        assert_eq!(answer(&format!("{solve} {store}"))["value"], answer(&solve)["value"]);
    }
}

#[test]
fn a_lost_process_stops_the_others_and_the_run_resumes() {
    let (folder, flags) = cluster(3);
    let (store, game) = (folder.path().join("store"), "std:nim --game 'Nim([3, 5, 6, 7])' --engine interp");
    let solve = format!("solve {game} --all --store {}", quoted(&store));
    let mut children: Vec<_> = flags.iter().map(|flags| start(&format!("{solve} {flags}"))).collect();
    let mut victim = children.remove(1);
    while !store.join("1-of-3.manifest").exists() && victim.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(1));
    }
    victim.kill().and_then(|()| victim.wait()).unwrap();
    for survivor in children {
        let run = finish(survivor).fails(2, &["process 1 (127.0.0.1:", "was lost"]);
        assert!(!run.errors.contains("panic") && run.out.is_empty(), "{}", run.errors);
    }
    let alone = ludex(&format!("solve {game} --all")).succeeds();
    together(&solve, &flags).into_iter().for_each(|run| assert_eq!(run.succeeds(), alone));
}

#[test]
fn processes_that_differ_say_so() {
    let (_folder, flags) = cluster(2);
    let differing = [format!("{} --game 'Nim([1])'", flags[0]), format!("{} --game 'Nim([2])'", flags[1])];
    for run in together("count std:nim", &differing) {
        run.fails(2, &["another game", "Nim(start = [1])", "Nim(start = [2])"]);
    }
}

#[test]
fn work_goes_on_without_the_memory_and_leaves_nothing_behind() {
    let folder = tempdir().unwrap();
    for arguments in ["count std:tic_tac_toe", "solve std:tic_tac_toe --all"] {
        let mut cramped = command(&format!("{arguments} --memory 52M"));
        cramped.env("TMPDIR", folder.path());
        assert_eq!(crate::support::feed(cramped, b"").succeeds(), ludex(arguments).succeeds());
    }
    assert!(contents(folder.path()).is_empty());
}

#[test]
fn what_cannot_be_stored_is_named_and_makes_no_folder() {
    let folder = tempdir().unwrap();
    let store = format!("--store {}", quoted(folder.path().join("store")));
    let ring = "game Ring {\n players a\n var n: 0..3 = 0\n move go { n = (n + 1) % 3 }\n}";
    piped(&format!("solve - --all {store}"), ring).fails(2, &["has a cycle", "(go; go; go)*"]);
    ludex(&format!("count std:kuhn {store}")).fails(2, &["hidden information"]);
    ludex(&format!("solve std:nim --game 'dual(Nim)' --all {store}")).fails(2, &["`var` and `move`"]);
    ludex(&format!("solve std:nim {store}")).fails(2, &["there is no store"]);
    ludex("solve std:nim --hosts Cargo.toml --process 0").fails(2, &["--all"]);
    ludex("count std:nim --hosts Cargo.toml --process 0").fails(2, &["Cargo.toml:1:1", "host:port"]);
    assert!(contents(folder.path()).is_empty());
}
