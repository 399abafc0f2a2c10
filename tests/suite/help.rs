//! `--help` and its examples, shell completions, and `:help`.

use std::fs;
use std::process::Command;

use crate::support::{command, feed, ludex, piped, root};

fn commands() -> Vec<String> {
    let help = ludex("--help").succeeds();
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let names = listed.filter(|line| !line.starts_with("   ")).filter_map(|line| line.split_whitespace().next());
    names.filter(|name| *name != "help").map(str::to_owned).collect()
}

/// The examples of one page run in order, in a folder that holds `lesson.game`.
fn run_examples(name: &str) {
    let help = ludex(&format!("{name} --help")).succeeds();
    let examples = help.lines().skip_while(|line| *line != "Examples:").skip(1).take_while(|line| !line.is_empty());
    let examples: Vec<_> = examples.filter_map(|line| line.trim().split("  ").next()).collect();
    assert!(examples.iter().any(|example| example.contains(&format!("ludex {name}"))), "`{name}` has no example");
    let folder = tempfile::tempdir().unwrap();
    fs::copy(root().join("examples/nim.game"), folder.path().join("lesson.game")).unwrap();
    for example in examples {
        let (piped, arguments) = example.split_once("ludex ").expect(example);
        let input = match name {
            "lsp" => [r#"{"id":1,"method":"initialize"}"#, r#"{"id":2,"method":"shutdown"}"#]
                .map(|body| format!("Content-Length: {}\r\n\r\n{body}", body.len()))
                .concat(),
            _ => shlex::split(piped).unwrap().get(1).cloned().unwrap_or_default(),
        };
        let mut run = command(&arguments.split(" > ").next().unwrap().replace("*.game", "lesson.game"));
        run.current_dir(folder.path());
        let run = feed(run, input.as_bytes());
        assert_eq!(run.code, 0, "{example}\n{}", run.errors);
    }
}

#[test]
fn every_command_has_examples_that_run() {
    let commands = commands();
    assert!(commands.iter().any(|name| name == "solve"));
    commands.iter().map(String::as_str).chain([""]).for_each(run_examples);
}

#[test]
fn every_command_is_in_the_manual() {
    let page = fs::read_to_string(root().join("docs/cli.md")).unwrap().replace("[repl]", "repl");
    commands().iter().for_each(|name| assert!(page.contains(&format!("`ludex {name}")), "{name}"));
}

#[test]
fn shells_complete_commands_and_flags() {
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        let script = ludex(&format!("completions {shell}")).succeeds();
        assert!(commands().iter().all(|name| script.contains(name)) && script.contains("value-only"), "{shell}");
    }
    ludex("completions dos").fails(2, &["bash"]);
    if Command::new("bash").arg("--version").output().is_ok() {
        let ask = "COMP_WORDS=(ludex solve --val); COMP_CWORD=2; _ludex ludex --val solve; echo ${COMPREPLY[@]}";
        let script = ludex("completions bash").succeeds() + ask;
        assert_eq!(feed(Command::new("bash"), script.as_bytes()).succeeds(), "--value-only\n");
    }
}

#[test]
fn the_repl_explains_names() {
    let declared = "/// Doubles.\ndef len(x) = 2 * x\n";
    for (input, expected) in [
        (":help believes", "def believes(p, f, given = true)  (definition, in the module `knowledge`)\n  `f` holds"),
        (":help nash()", "nash(pure = false, one = false"),
        (":help forall", "forall x in D: f  (keyword)"),
        (":help board", "def lines(w, h, k)\n    Every run"),
        (":help Kuhn", "  move bet\n    Bets"),
        (":help :undo", "take back"),
        ("import kuhn\nuse Kuhn\n:help deal", "secret chance move deal(c: Card)  (move of `Kuhn`"),
        (&format!("{declared}:help len"), "def len(x)  (definition)\n  Doubles.\n"),
        (&format!("{declared}:help std.len"), "len(domain)  (built in)"),
    ] {
        let shown = piped("repl", input).succeeds();
        assert!(shown.contains(expected), "{input}\n{shown}");
    }
    piped("repl", ":help beleives").fails(2, &["no help on `beleives`", "did you mean `believes`?"]);
}
