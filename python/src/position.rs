//! Positions that never change. A move is its place in the list of legal moves.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use ludex::{Kind, Number, Turn};
use pyo3::prelude::*;

use crate::convert::{number, raise};
use crate::game::Game;

#[pyclass(frozen, eq, hash, module = "ludex._ludex")]
pub struct Position {
    pub inner: ludex::Position,
    /// The game from whose start the position was reached.
    pub game: Arc<Game>,
}

/// A key for what a player knows. Two are equal just if they are one player's, at positions that the player confuses.
#[pyclass(frozen, eq, hash, module = "ludex._ludex")]
#[derive(PartialEq, Hash)]
pub struct InformationSet(ludex::InformationSet);

impl Position {
    /// Steps do not wait for the session's calls. One that is stopped along with another thread's call is made again.
    fn attempt<T: Send>(&self, py: Python<'_>, work: impl Fn() -> ludex::Result<T> + Sync) -> PyResult<T> {
        let outcome = work().or_else(|error| match error.first().kind() {
            Kind::Limit | Kind::Interrupted => py.detach(|| {
                let _between_calls = self.game.runner.repl.lock();
                work()
            }),
            _ => Err(error),
        });
        outcome.map_err(|error| raise(py, &error))
    }

    fn numbers<'py>(
        &self,
        py: Python<'py>,
        count: usize,
        nth: impl Fn(usize) -> ludex::Result<Number> + Sync,
    ) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let found: Vec<_> = self.attempt(py, || (0..count).map(&nth).collect())?;
        found.iter().map(|exact| number(py, exact)).collect()
    }
}

#[pymethods]
impl Position {
    fn is_end(&self) -> bool {
        self.inner.turn() == Turn::End
    }

    fn is_chance(&self) -> bool {
        self.inner.turn() == Turn::Chance
    }

    fn is_simultaneous(&self) -> bool {
        self.inner.turn() == Turn::Simultaneous
    }

    fn moves(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        self.attempt(py, || self.inner.moves().iter().map(|legal| self.inner.write_move(*legal)).collect())
    }

    /// Who makes each move, unless chance does.
    fn makers(&self) -> Vec<Option<usize>> {
        self.inner.moves().iter().map(|legal| legal.player()).collect()
    }

    /// The place of the move that is written so, give or take spaces.
    fn find(&self, py: Python<'_>, text: &str) -> PyResult<usize> {
        let found = self.attempt(py, || self.inner.find_move(text))?;
        Ok(self.inner.moves().iter().take_while(|legal| **legal != found).count())
    }

    fn play(&self, py: Python<'_>, places: Vec<usize>) -> PyResult<Position> {
        let step: Vec<_> = places.iter().map(|place| self.inner.moves()[*place]).collect();
        let next = || {
            let mut next = self.inner.clone();
            next.play_together(&step).map(|()| next)
        };
        Ok(Position { inner: self.attempt(py, next)?, game: self.game.clone() })
    }

    fn probabilities<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        self.numbers(py, self.inner.moves().len(), |place| self.inner.probability(self.inner.moves()[place]))
    }

    fn payoff<'py>(&self, py: Python<'py>, players: usize) -> PyResult<Vec<Bound<'py, PyAny>>> {
        self.numbers(py, players, |player| self.inner.payoff(player))
    }

    fn earned<'py>(&self, py: Python<'py>, players: usize) -> PyResult<Vec<Bound<'py, PyAny>>> {
        self.numbers(py, players, |player| self.inner.earned(player))
    }

    fn information_set(&self, py: Python<'_>, player: usize) -> PyResult<InformationSet> {
        self.attempt(py, || self.inner.information_set(player)).map(InformationSet)
    }

    /// The game in which this position is current.
    fn game(&self, call: &Bound<'_, PyAny>) -> PyResult<Game> {
        let position = self.inner.clone();
        self.game.changed(call, move |repl| repl.session().go_to(&position))
    }
}

impl PartialEq for Position {
    fn eq(&self, other: &Position) -> bool {
        self.inner == other.inner
    }
}

impl Hash for Position {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.inner.hash(hasher);
    }
}
