//! A game as a value that never changes: a bookmark in a session, which the games that were made from it share.

use std::path::PathBuf;
use std::sync::Arc;

use ludex::repl::Repl;
use ludex::{Bookmark, Engine, Session, Sets, Source};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::call::Runner;
use crate::convert::result;
use crate::position::Position;
use crate::questions::{Flags, question};

#[pyclass(frozen, module = "ludex._ludex")]
#[derive(Clone)]
pub struct Game {
    pub runner: Arc<Runner>,
    bookmark: Arc<Bookmark>,
    /// These two are missing if no game is in use.
    #[pyo3(get)]
    name: Option<String>,
    #[pyo3(get)]
    players: Option<Vec<String>>,
}

impl Game {
    fn at(runner: Arc<Runner>, repl: &mut Repl) -> Game {
        let players = repl.session().players().ok();
        let name = players.as_ref().and(repl.prompt().strip_suffix("> ").map(str::to_owned));
        Game { runner, bookmark: Arc::new(repl.session().bookmark()), name, players }
    }

    /// Runs work on the session, as it stood for this game. Whatever the work changes there is not kept.
    pub fn run<T: Send + 'static>(
        &self,
        call: &Bound<'_, PyAny>,
        work: impl FnOnce(&mut Session) -> ludex::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        self.run_repl(call, |repl| work(repl.session()))
    }

    fn run_repl<T: Send + 'static>(
        &self,
        call: &Bound<'_, PyAny>,
        work: impl FnOnce(&mut Repl) -> ludex::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let bookmark = self.bookmark.clone();
        self.runner.run(call, move |repl| {
            repl.session().return_to(&bookmark)?;
            work(repl)
        })
    }

    /// The game that is in use after a change.
    pub fn changed(
        &self,
        call: &Bound<'_, PyAny>,
        change: impl FnOnce(&mut Repl) -> ludex::Result<()> + Send + 'static,
    ) -> PyResult<Game> {
        let runner = self.runner.clone();
        self.run_repl(call, |repl| change(repl).map(|()| Game::at(runner, repl)))
    }
}

#[pymethods]
impl Game {
    /// A session with nothing loaded.
    #[new]
    fn new(flags: Bound<'_, PyDict>) -> PyResult<Game> {
        let flags = Flags(flags);
        let engine = flags.choice("engine", &[("jit", Engine::Jit), ("interp", Engine::Interpreter)])?;
        let sets = flags.choice("sets", &[("explicit", Sets::Explicit), ("symbolic", Sets::Symbolic)])?;
        let runner = Arc::new(Runner::new(engine.unwrap_or_default(), sets.unwrap_or_default()));
        Ok(Game::at(runner.clone(), &mut runner.repl.lock()))
    }

    fn declare_file(&self, call: &Bound<'_, PyAny>, path: PathBuf) -> PyResult<Game> {
        self.changed(call, move |repl| repl.session().declare(&Source::named(path)))
    }

    fn declare_text(&self, call: &Bound<'_, PyAny>, text: &str) -> PyResult<Game> {
        let source = Source::text("<text>", text);
        self.changed(call, move |repl| repl.session().declare(&source))
    }

    fn use_game(&self, call: &Bound<'_, PyAny>, game: String) -> PyResult<Game> {
        self.changed(call, move |repl| repl.session().use_game(&game))
    }

    fn use_default_game(&self, call: &Bound<'_, PyAny>) -> PyResult<Game> {
        self.changed(call, |repl| repl.session().use_default_game())
    }

    fn play(&self, call: &Bound<'_, PyAny>, program: String) -> PyResult<Game> {
        self.changed(call, move |repl| repl.session().play(&program))
    }

    /// Takes one input of the REPL.
    fn submit(&self, call: &Bound<'_, PyAny>, input: String) -> PyResult<Game> {
        self.changed(call, move |repl| repl.submit(&input))
    }

    fn holds(&self, call: &Bound<'_, PyAny>, formula: String) -> PyResult<bool> {
        self.run(call, move |session| session.holds(&formula))
    }

    /// Does what a command does.
    fn ask<'py>(
        &self,
        call: &Bound<'py, PyAny>,
        command: &str,
        flags: Bound<'py, PyDict>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let answer = question(command, &Flags(flags), &self.runner.relay)?;
        result(call.py(), &self.run(call, answer)?)
    }

    fn position(&self, call: &Bound<'_, PyAny>) -> PyResult<Position> {
        let runner = self.runner.clone();
        self.run_repl(call, |repl| {
            Ok(Position { inner: repl.session().position()?, game: Arc::new(Game::at(runner, repl)) })
        })
    }
}
