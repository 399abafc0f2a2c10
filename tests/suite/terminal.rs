//! The REPL through a real pseudo-terminal.

use std::fs;
use std::path::Path;

use rexpect::session::{PtySession, spawn_command};

use crate::support::command;

struct Terminal(PtySession);

impl Terminal {
    fn start(arguments: &str, history: &Path) -> Terminal {
        let mut command = command(arguments);
        command.env("TERM", "xterm").env_remove("NO_COLOR").env("LUDEX_HISTORY", history);
        let mut terminal = Terminal(spawn_command(command, Some(120_000)).unwrap());
        terminal.prompt();
        terminal
    }

    /// The editor turns on bracketed paste when it is ready for keys; any sent earlier might be echoed or lost.
    fn prompt(&mut self) -> &mut Terminal {
        self.sees("\x1b[?2004h").sees("> ")
    }

    fn types(&mut self, keys: &str) -> &mut Terminal {
        self.0.send(keys).unwrap();
        self.0.flush().unwrap();
        self
    }

    #[track_caller]
    fn sees(&mut self, text: &str) -> &mut Terminal {
        self.0.exp_string(text).unwrap();
        self
    }

    /// Types a line, waits for the editor to let go of it, and expects an answer before the next prompt.
    #[track_caller]
    fn asks(&mut self, keys: &str, answer: &str) -> &mut Terminal {
        self.types(keys).types("\r").sees("\x1b[?2004l").sees(answer).prompt()
    }

    fn leaves(&mut self) {
        self.types("\x04").0.exp_eof().unwrap();
    }
}

#[test]
fn two_people_at_one_terminal_never_see_each_others_cards() {
    let arguments = "play std:leduc --against person --after 'deal(5); deal(0)' --seed 1";
    let mut command = command(arguments);
    command.env("TERM", "xterm");
    let mut terminal = Terminal(spawn_command(command, Some(120_000)).unwrap());
    terminal.sees("Only alice should look").sees("Press Enter").types("\r").sees("card = [5, ?]").prompt();
    terminal.asks("undo", "cannot be taken back").types("rai\t\r").sees("\x1b[2J\x1b[3J");
    let before_bob = terminal.0.exp_string("Press Enter").unwrap();
    assert!(before_bob.contains("Only bob should look") && !before_bob.contains("card"), "{before_bob}");
    let for_bob = terminal.types("\r").0.exp_string("card = [?, 0]").unwrap();
    assert!(for_bob.contains("alice plays raise") && !for_bob.contains("sees 5"), "{for_bob}");
    // The key for history must not bring back what alice typed.
    terminal.prompt().types("\x1b[Afold\r").sees("\x1b[2J").sees("pays alice 1, bob -1").0.exp_eof().unwrap();
}

#[test]
fn completes_highlights_and_waits_for_unfinished_input() {
    let mut terminal = Terminal::start("tests/games/nim.game", Path::new(""));
    terminal.asks("balan\td", "true").asks("play take(0\t", "").asks(":sh\t", "pile = [0, 3, 5, 7]");
    terminal.types("not").sees("\x1b[1;35mnot\x1b[0m").asks(" end", "true");
    terminal.asks("sum([100,\r20]) +\r3", "123").asks(":help", ":reload").leaves();
}

#[test]
fn ctrl_c_stops_a_query_and_keeps_the_session() {
    let mut terminal = Terminal::start("tests/games/breakthrough.game", Path::new(""));
    terminal.asks("let kept = 6 * 7", "");
    // A progress bar shows that the work has begun.
    terminal.types("positions(true)\r").sees(" positions, ").types("\x03").sees("interrupted").prompt();
    terminal.types("half a line\x03").prompt().asks("nonsense", "error").asks("kept", "42").leaves();
}

#[test]
fn a_newcomers_slips_get_advice() {
    let mut terminal = Terminal::start("tests/games/nim.game", Path::new(""));
    terminal.asks("take(3,7)", "`play take(3,7)` makes it").asks("Nim> pile", "is the prompt").asks("undo", ":undo");
    terminal.asks("ludex solve nim.game", "for the shell").leaves();
    crate::support::ludex("tests/games/nim.game solve").fails(2, &["`ludex solve tests/games/nim.game`"]);
}

#[test]
fn lines_typed_ahead_are_all_run() {
    Terminal::start("", Path::new("")).types("11 * 11\r12 * 12\r").sees("121").sees("144").prompt().leaves();
}

#[test]
fn history_outlives_the_process() {
    let folder = tempfile::tempdir().unwrap();
    let history = folder.path().join("history");
    Terminal::start("", &history).asks("11 * 11", "121").leaves();
    Terminal::start("", &history).asks("\x1b[A", "121").leaves();
}

#[test]
fn reload_returns_to_the_same_play_under_the_new_rules() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("count.game");
    let write = |step: &str| {
        fs::write(&path, format!("game G {{\n players a\n var n: 0..99 = 0\n move up {{ n += {step} }}\n}}")).unwrap()
    };
    write("+");
    let mut terminal = Terminal::start("", Path::new(""));
    terminal.asks(&format!(":load {}", path.display()), "expected a value");
    write("1");
    terminal.asks(":reload", "").asks("def big = 1000 + n", "").asks("play up; up", "").asks("big", "1002");
    write("nonsense");
    terminal.asks(":reload", "nonsense").asks("big", "1002");
    write("7");
    terminal.asks(":reload", "").asks("big", "1014").asks(":undo", "").asks("big", "1000").leaves();
}
