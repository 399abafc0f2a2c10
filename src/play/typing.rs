//! Makes sense of a typed line, knowing only the moves on offer.

use ludex_diagnostic::Diagnostic;
use ludex_session::abbreviate;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    Hint,
    Undo,
    Show,
    Moves,
    Help,
    Quit,
}

pub const COMMANDS: [(&str, Command, &str); 6] = [
    ("hint", Command::Hint, "ask what the computer would do, knowing what you know"),
    ("undo", Command::Undo, "take back the last move that a person made"),
    ("show", Command::Show, "show all that you have seen so far"),
    ("moves", Command::Moves, "list all your moves"),
    ("help", Command::Help, "show this"),
    ("quit", Command::Quit, "leave; so does Ctrl-D"),
];

#[derive(Debug, PartialEq, Eq)]
pub enum Typed {
    Nothing,
    /// By its place among the moves.
    Move(usize),
    Command(Command),
}

/// Long moves are numbered, provided that no number could be taken for a move's argument or name.
fn are_numbered(moves: &[String]) -> bool {
    let is_numeric = |legal: &String| words(legal).iter().take(2).any(|word| word.parse::<i64>().is_ok());
    moves.iter().any(|legal| legal.len() > 12) && !moves.iter().any(is_numeric)
}

pub fn menu(moves: &[String]) -> Vec<String> {
    let numbered = are_numbered(moves);
    moves.iter().zip(1..).map(|(legal, n)| if numbered { format!("[{n}] {legal}") } else { legal.clone() }).collect()
}

/// Enough of the moves to show how they are written.
pub fn short_menu(moves: &[String]) -> String {
    match menu(moves) {
        all if all.len() <= 24 => all.join(", "),
        all => format!("{} and {} more, which `:moves` lists", all[..6].join(", "), all.len() - 6),
    }
}

fn words(text: &str) -> Vec<&str> {
    text.split(|letter: char| letter.is_whitespace() || "()[],`".contains(letter)).filter(|it| !it.is_empty()).collect()
}

pub fn understand(line: &str, moves: &[String]) -> Result<Typed, Diagnostic> {
    let line = line.trim();
    if line.is_empty() || line.starts_with("//") {
        return Ok(Typed::Nothing);
    }
    if let Some(start) = line.strip_prefix(':') {
        return match COMMANDS.iter().filter(|(name, ..)| name.starts_with(start)).collect::<Vec<_>>()[..] {
            [(_, command, _)] => Ok(Typed::Command(*command)),
            _ => Err(Diagnostic::error(format!("there is no command `{line}`")).note("`:help` lists the commands")),
        };
    }
    let typed = words(line);
    let fitting = |fits: &dyn Fn(&str) -> bool| (0..moves.len()).filter(|at| fits(&moves[*at])).collect::<Vec<_>>();
    let (same, alike) = (fitting(&|legal| legal == line), fitting(&|legal| words(legal) == typed));
    let name = match line {
        "?" => "help",
        "exit" => "quit",
        name => name,
    };
    if let Some((_, command, _)) = COMMANDS.iter().find(|(known, ..)| *known == name && alike.is_empty()) {
        return Ok(Typed::Command(*command));
    }
    let number = line.parse::<usize>().ok().filter(|number| are_numbered(moves) && (1..=moves.len()).contains(number));
    // Only names may be cut short: `drop(1` must not stand for `drop(10)` once the first column is full.
    let is_start = |legal: &str| {
        typed.len() == 1 && line.parse::<i64>().is_err() && {
            words(legal).first().is_some_and(|name| name.to_lowercase().starts_with(&line.to_lowercase()))
        }
    };
    let readings = [
        same,
        alike,
        Vec::from_iter(number.map(|number| number - 1)),
        fitting(&|legal| !typed.is_empty() && words(legal).get(1..) == Some(&typed[..])),
        // The REPL's way of making a move.
        fitting(&|legal| typed.first() == Some(&"play") && words(legal) == typed[1..]),
        fitting(&is_start),
    ];
    let list = |places: &[usize]| abbreviate(&places.iter().map(|at| moves[*at].clone()).collect::<Vec<_>>(), ", ");
    let shown = line.escape_debug();
    match readings.iter().find(|places| !places.is_empty()).map(Vec::as_slice) {
        Some([only]) => Ok(Typed::Move(*only)),
        Some(several) => Err(Diagnostic::error(format!("`{shown}` could be any of {}", list(several)))),
        None => {
            let error = Diagnostic::error(format!("`{shown}` is not one of your moves"));
            let names = moves.iter().map(String::as_str).filter(|legal| !legal.contains('('));
            let error = error.suggest(line, names.chain(COMMANDS.iter().map(|(name, ..)| *name)));
            Err(error.note(format!("you can play {}", short_menu(moves))))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Command, Typed, understand};
    use pretty_assertions::assert_eq;

    #[test]
    fn a_line_means_one_move_or_is_refused() {
        let moves = ["mark((1, 2))", "mark((1, 10))", "show", "`Raise 2`", "resign"].map(String::from);
        let read = |line| understand(line, &moves).ok();
        for (line, place) in
            [("mark((1,2))", 0), ("mark(1, 2)", 0), ("1 10", 1), ("show", 2), ("Raise 2", 3), ("res", 4)]
        {
            assert_eq!(read(line), Some(Typed::Move(place)), "{line}");
        }
        assert_eq!(read(":show"), Some(Typed::Command(Command::Show)));
        assert!(["mark", "mark((1, 1", "1", "r", "()", ":h", "9"].into_iter().all(|line| read(line).is_none()));
    }
}
