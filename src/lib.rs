//! Ludex is a language for describing games. This crate loads a game, steps through it and answers questions about it.
//!
//! Games, moves, expressions and values all cross this interface as Ludex source.
//!
//! ```
//! let mut session = ludex::Session::open("std:nim")?;
//! session.use_game("Nim(start = [1, 2])")?;
//! assert_eq!(session.moves()?, ["take(0, 1)", "take(1, 1)", "take(1, 2)"]);
//!
//! let solution = session.solve()?;
//! assert_eq!(solution.value(), ["1", "-1"]);
//! assert_eq!(solution.best(), ["take(1, 1)"]);
//!
//! session.play("take(1, 1)")?;
//! assert_eq!(session.evaluate("pile")?, "[1, 1]");
//! # Ok::<(), ludex::Error>(())
//! ```

#![forbid(unsafe_code)]
#![warn(missing_docs)]

use std::fmt;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use ludex_diagnostic::{Diagnostic, Kind};
use ludex_game::Limits;
use ludex_session::{Engine, Failure, Listener, Origin, Outcome, SolveOptions, Sources, with_large_stack};

/// The declarations of one source, with a game in use and a position in it.
///
/// A call that fails leaves the session as it was.
pub struct Session {
    inner: ludex_session::Session,
    sources: Sources,
    limits: Limits,
}

impl Session {
    /// Loads a file, or a library module such as `std:nim`, and runs none of its statements.
    ///
    /// The last game that it declares comes into use, unless that game needs arguments.
    pub fn open(source: impl AsRef<Path>) -> Result<Session, Error> {
        Session::new(&Origin::named(source.as_ref().as_os_str()))
    }

    /// Like [`Session::open`], from text. Its imports are relative to the working directory.
    pub fn from_text(text: &str) -> Result<Session, Error> {
        Session::new(&Origin::Text { name: "<text>".to_owned(), text: text.to_owned() })
    }

    fn new(origin: &Origin) -> Result<Session, Error> {
        let (sources, limits) = (Sources::default(), Limits::default());
        let inner = ludex_session::Session::new(sources.clone(), limits.clone(), Engine::Quickest, Arc::new(Silence));
        let mut session = Session { inner, sources, limits };
        session.call(|inner| inner.declare(origin).and_then(|()| inner.use_last_game_if_possible()))?;
        Ok(session)
    }

    /// Limits the time of each later call.
    pub fn set_timeout(&mut self, timeout: Duration) {
        self.limits.set_timeout(timeout);
    }

    /// Goes to the start of a game, such as `Nim(start = [2, 3])`.
    pub fn use_game(&mut self, game: &str) -> Result<(), Error> {
        self.call(|inner| inner.use_game(Some(game)))
    }

    /// The players of the game in use, in order.
    pub fn players(&mut self) -> Result<Vec<String>, Error> {
        self.call(|inner| inner.players())
    }

    /// The legal moves, of which there are none once the game has ended.
    ///
    /// Where several players move at once, each move names its player, as in `odd.show(true)`; join them with `&`.
    pub fn moves(&mut self) -> Result<Vec<String>, Error> {
        let offers = self.call(|inner| inner.moves())?;
        let written = offers.iter().flat_map(|offer| {
            let names_player = offers.len() > 1 && offer.actor != "chance";
            offer
                .moves
                .iter()
                .map(move |legal| if names_player { format!("{}.{legal}", offer.actor) } else { legal.clone() })
        });
        Ok(written.collect())
    }

    /// Makes a move, or plays any other program, such as `take(0, 1); take(1, 2)`.
    pub fn play(&mut self, program: &str) -> Result<(), Error> {
        self.call(|inner| inner.play(program))
    }

    /// Takes back the last [`Session::play`] or [`Session::use_game`].
    pub fn undo(&mut self) -> Result<(), Error> {
        self.call(ludex_session::Session::undo)
    }

    /// The value of an expression or formula at the current position.
    pub fn evaluate(&mut self, expression: &str) -> Result<String, Error> {
        self.call(|inner| Ok(inner.evaluate(expression)?.to_string()))
    }

    /// Solves the game from the current position.
    pub fn solve(&mut self) -> Result<Solution, Error> {
        let solved = self.call(|inner| inner.solve(SolveOptions::default()))?;
        Ok(Solution { value: solved.value, is_exact: solved.is_exact, best: solved.best })
    }

    fn call<T>(&mut self, work: impl FnOnce(&mut ludex_session::Session) -> Outcome<T>) -> Result<T, Error> {
        self.limits.restart();
        with_large_stack(|| work(&mut self.inner)).map_err(|failure| Error::new(&failure, &self.sources))
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Session").field("game", &self.inner.game_name()).finish_non_exhaustive()
    }
}

/// A library does not print, and no statement that would is run.
struct Silence;

impl Listener for Silence {
    fn print(&self, _line: &str) -> Result<(), Diagnostic> {
        Ok(())
    }

    fn warn(&self, _warning: &Diagnostic) {}
}

/// What best play gives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Solution {
    value: Vec<String>,
    is_exact: bool,
    best: Vec<String>,
}

impl Solution {
    /// Each player's payoff, such as `1` or `-1/18`; a decimal if it is not exact.
    pub fn value(&self) -> &[String] {
        &self.value
    }

    /// Whether the value is exact.
    pub fn is_exact(&self) -> bool {
        self.is_exact
    }

    /// All the optimal moves. There are none at the end, at chance's turn and under hidden information.
    pub fn best(&self) -> &[String] {
        &self.best
    }
}

/// Why a call failed. It displays as `file:line:column: cause`, with a line for each note and each further error.
#[derive(Clone, Debug)]
pub struct Error {
    text: String,
    is_limit: bool,
}

impl Error {
    fn new(failure: &Failure, sources: &Sources) -> Error {
        let mut lines = Vec::new();
        for diagnostic in failure.diagnostics() {
            lines.push(match diagnostic.span().and_then(|span| sources.locate(span)) {
                Some(location) => format!("{location}: {}", diagnostic.message),
                None => diagnostic.message.clone(),
            });
            lines.extend(diagnostic.notes.iter().map(|note| format!("  {note}")));
        }
        Error { text: lines.join("\n"), is_limit: failure.cause().kind == Kind::Limit }
    }

    /// Whether a limit of time, memory or size was reached, as opposed to the input being wrong.
    pub fn is_limit(&self) -> bool {
        self.is_limit
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text)
    }
}

impl std::error::Error for Error {}
