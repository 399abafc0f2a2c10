//! The stated limits, and `--memory` and `--timeout` on work that would never end.

use pretty_assertions::assert_eq;

use crate::support::{ENGINES, command, ludex, piped, root};

fn game(body: &str) -> String {
    format!("game G {{\n players alice, bob\n{body}\n}}\n")
}

/// A first line, and then a line for each step, in which `@` is its number and `$` that of the one before.
fn chain(first: &str, step: &str, steps: usize) -> String {
    let lines = (1..=steps).map(|to| step.replace('@', &to.to_string()).replace('$', &(to - 1).to_string()) + "\n");
    format!("{first}\n{}", lines.collect::<String>())
}

#[test]
fn each_stated_size_is_refused_by_name() {
    let manual = std::fs::read_to_string(root().join("docs/limits.md")).unwrap();
    let long_list = "let a = [i for i in 0..10000]\nlet b = [a for _ in a]";
    let squares = chain("let a0 = 3/2", "let a@ = a$ * a$", 30);
    let nested_games = "game G(n) {\n players a\n def inner = dual(G(n + 1))\n move m\n}\nuse G(0)";
    for (source, limit, stated) in [
        (format!("print 0.{}", "3".repeat(400_000)), "400000 digits", "400,000"),
        ("NFG 1 R \"\" { \"a\" } { 1 } 1e1001".to_owned(), "limit of 1000", "1,000"),
        (format!("print {}1{}", "[".repeat(1001), "]".repeat(1001)), "more than 1000 deep", "1,000"),
        (chain("type T0 = bool", "type T@ = array[1] of T$", 1001), "deeper than the limit of 1000", "1,000"),
        (nested_games.to_owned(), "limit of 100", "| 100 |"),
        ("def f(n) = f(n + 1)\nprint f(0)".to_owned(), "limit of 10000", "10,000"),
        ("game G(inner = G) { players a }".to_owned(), "limit of 10000", "10,000"),
        ("def f(n = f() + f()) = n\nprint f()".to_owned(), "limit of 10000", "10,000"),
        ("def f(n: 0..f(1)) = n\nprint f(0)".to_owned(), "limit of 10000", "10,000"),
        ("def own(g) = g(g)\nprint own(g => g(g) + g(g))".to_owned(), "limit of 10000", "10,000"),
        (squares, "1048576 bits", "2^20"),
        (long_list.to_owned(), "33554432 elements", "2^25"),
        ("let a = 0..1000000000000\nprint a".to_owned(), "33554432 elements", "2^25"),
        (chain("let a0 = 1", "let a@ = (a$, a$)", 40), "10000 parts", "10,000"),
        (chain("record R0(x: bool)", "record R@(x: R$, y: R$)", 40), "10000 parts", "10,000"),
        ("print len(set of 0..65)".to_owned(), "2^64 values", "2^64"),
        ("game G { players seat[4097] }\nuse G".to_owned(), "4096 players", "| 4,096 |"),
        (game("var a: array[60000000] of 0..9 = 0") + "use G", "67108864 bits", "2^26"),
        (game("move m(a in 0..5000000000, b in 0..5000000000)") + "use G", "2^64 values", "2^64"),
        (game("turns [alice, bob]\n move m(a in 0..9000)") + "use G\nplay any", "67108864 simultaneous", "2^26"),
    ] {
        piped("run - --timeout 100", &source).fails(3, &[limit]);
        assert!(manual.contains(stated), "{stated}");
    }
}

#[test]
fn a_huge_file_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(3 << 30).unwrap();
    ludex(&format!("check '{}'", file.path().display())).fails(3, &["2 GiB"]);
}

#[test]
fn a_list_without_a_bound_is_alike_on_both_engines() {
    let rules = "var n: 0..=9 = 0\n end when n > 0
        move grow { var all: list of int = [1]; while len(all) < 1000 { all += all }; n = len(all) % 10 }";
    for engine in ENGINES {
        assert_eq!(piped(&format!("eval - n --after grow --engine {engine}"), game(rules)).succeeds(), "4\n");
        let endless = game(&rules.replace("1000", "1000000000000"));
        piped(&format!("solve - --memory 80M --engine {engine}"), endless).fails(3, &["memory limit"]);
    }
}

#[test]
fn a_large_filled_state_takes_only_its_own_room() {
    let source = game("var board: array[1000] of array[1000, 2] of bool = true\n move m");
    assert_eq!(piped("eval - 'board[999][999, 1]' --memory 60M", source).succeeds(), "true\n");
}

/// Statements that would take hours, one for each part of the system, on top of [`PRELUDE`].
const ENDLESS: &[&str] = &[
    "let total = sum(a * b for a in 0..30000 for b in 0..30000)",
    "print sum(1/n for n in 1..1000000)",
    "use ConnectFour\nprint solve().value",
    "use ConnectFour\nprint positions(end)",
    "use unfold(ConnectFour)\nprint positions(end)",
    "print trace_equivalent(ConnectFour, ConnectFour)",
    "print bisimilar(Wide, Wide)",
    "use Products",
    "use Narrow\nplay whisper(1); whisper(2); whisper(3)",
    "use Narrow\nprint prob(len(n for n in 0..100 if coin) > 3)",
    "use comparison(Narrow, Narrow, 1000)\nprint wins(spoiler)",
    "use repeated(HawkDove, 1000000000)\nprint nash()",
];

const PRELUDE: &str = "import connect_four\nimport matrices
model Wide {\n var bits: array[60] of bool\n}
model Products {\n var x: 0..1000000000\n var y: 0..1000000000\n worlds when x * y % 1000003 == 1\n}
model Narrow {
  players a, b
  var bits: array[10] of bool
  view(p) = bits[index(p)]
  random coin = 1/3
  move set(n in 0..10) { bits[n] = true }
  secret event whisper(n in 0..100000) by a
}\n";

/// The REPL is never ended by force, so this also shows that each part stops by itself.
#[test]
fn every_part_stops_on_time_and_the_repl_goes_on() {
    let input = format!("{PRELUDE}let kept = 6\n{}\nkept * 7", ENDLESS.join("\n"));
    let run = piped("--timeout 0.5 --threads 1", input).fails(3, &[]);
    assert_eq!(run.out, "42\n", "{}", run.errors);
    assert!(run.errors.matches("time limit of 0.5 s").count() >= ENDLESS.len(), "{}", run.errors);
}

#[test]
fn the_repl_gets_its_memory_back() {
    let hungry = [
        "print len([[n, n] for n in 0..9000000][1..3])",
        "def corner(a: array[30000000] of bool) = a[0]\nprint corner(true)",
        "use ConnectFour\nplay drop(3)\nprint positions(end)",
    ];
    let input = format!("import connect_four\n{}\ndisc[3, 0]\nlen([[n] for n in 0..50000][1..3])", hungry.join("\n"));
    let run = piped("--memory 70M --threads 1", input).fails(3, &[]);
    assert_eq!((run.out.as_str(), run.errors.matches("memory limit of 70 MiB").count()), ("red\n2\n", hungry.len()));
}

#[test]
fn every_command_stops_on_time() {
    let out = tempfile::tempdir().unwrap();
    let convert = format!("convert -o '{}'", out.path().join("game.efg").display());
    let commands = ["solve", "solve --all", "count", "count --tree", "count --depth 40", "nash", "matrix", &convert];
    for words in commands.into_iter().chain(["undominated", "playout -n 1000000000000", "solve --engine interp"]) {
        let run = ludex(&format!("{words} std:connect_four --timeout 0.1 --threads 1 --json")).fails(3, &[]);
        assert_eq!(run.json()["error"]["message"], "the time limit of 0.1 s was reached", "{words}");
    }
    assert_eq!(out.path().read_dir().unwrap().count(), 0);
}

#[test]
fn input_that_never_ends_or_never_comes_is_given_up() {
    use std::io::Write;
    use std::process::Stdio;

    let spawn = |arguments| command(arguments).stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    for (arguments, line) in [
        ("run - --memory 50M", "print 1\n"),
        ("repl --timeout 0.2", "x"),
        ("repl --timeout 0.2", "(\n"),
        ("repl --timeout 0.2", "1 +\n"),
    ] {
        let mut child = spawn(arguments);
        let (mut input, block) = (child.stdin.take().unwrap(), line.repeat(1 << 14));
        while input.write_all(block.as_bytes()).is_ok() {}
        assert_eq!(child.wait().unwrap().code(), Some(3), "{arguments} on {line:?}");
    }
    let mut child = spawn("run - --timeout 0.1");
    let _silent = child.stdin.take();
    assert_eq!(child.wait().unwrap().code(), Some(3));
}

#[cfg(target_os = "linux")]
#[test]
fn memory_that_the_system_refuses_is_a_limit_too() {
    let mut shell = std::process::Command::new("sh");
    let script = "ulimit -v 1000000; exec \"$0\" run - --memory 100G --json";
    shell.args(["-c", script, env!("CARGO_BIN_EXE_ludex")]);
    let source = b"def corner(a: array[33000000] of bool) = a[0]\nprint corner(true)";
    let run = crate::support::feed(shell, source).fails(3, &["the system has no memory"]);
    assert!(run.json()["error"].is_object());
}

#[cfg(target_os = "linux")]
#[test]
fn output_that_cannot_be_written_is_no_panic() {
    use std::process::Stdio;

    let full = || std::fs::OpenOptions::new().write(true).open("/dev/full").unwrap();
    for arguments in ["solve std:nim", "solve std:nim --json", "run examples/nim.game", "explain std:nim", "--help"] {
        let output = command(arguments).stdout(full()).stderr(Stdio::piped()).output().unwrap();
        let errors = String::from_utf8(output.stderr).unwrap();
        assert!(errors.contains("cannot write to standard output"), "{arguments}: {errors}");
        assert_eq!(output.status.code(), Some(2), "{arguments}");

        let closed = std::io::pipe().unwrap().1;
        assert_eq!(command(arguments).stdout(closed).status().unwrap().code(), Some(0), "{arguments}");
    }
    assert_eq!(command("solve std:nym").stdout(full()).stderr(full()).status().unwrap().code(), Some(2));
}

#[test]
fn loading_a_game_does_not_list_its_joint_steps() {
    let source = "game Crowd {\n players seat[9]\n var done: bool = false\n turns seat\n move pick(n in 0..7)
        resolve { done = true }\n end when done\n}";
    assert_eq!(piped("eval - done --memory 60M", source).fails(0, &[]).out, "false\n");
}
