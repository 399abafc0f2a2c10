//! Environments, with their single plays and their batches. Arrays leave here flat, and as copies.

use ludex::Turn;
use ludex::learning::{self, Options, Restart};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1, ToPyArray};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::convert::raise;
use crate::game::Game;

#[pyclass(frozen, module = "ludex._ludex")]
pub struct Environment {
    inner: learning::Environment,
    game: Game,
}

#[pymethods]
impl Environment {
    /// The game should have its session to itself, since whatever stops a call there also stops the environment's
    /// steps.
    #[new]
    fn new(
        game: &Game,
        call: &Bound<'_, PyAny>,
        horizon: Option<usize>,
        recall: Option<usize>,
    ) -> PyResult<Environment> {
        let mut options = Options::default();
        (options.horizon, options.recall) = (horizon, recall);
        Ok(Environment { inner: game.run(call, move |session| session.environment(&options))?, game: game.clone() })
    }

    fn actions(&self) -> Vec<String> {
        self.inner.actions()
    }

    fn outcomes(&self) -> Vec<String> {
        self.inner.outcomes()
    }

    fn parts(&self) -> Vec<(String, Vec<usize>)> {
        self.inner.parts().into_iter().map(|part| (part.name, part.shape)).collect()
    }

    fn horizon(&self) -> usize {
        self.inner.horizon()
    }

    fn chance_horizon(&self) -> usize {
        self.inner.chance_horizon()
    }

    fn recall(&self) -> Option<usize> {
        self.inner.recall()
    }

    fn is_simultaneous(&self) -> bool {
        self.inner.is_simultaneous()
    }

    fn hides_information(&self) -> bool {
        self.inner.hides_information()
    }

    fn has_earnings(&self) -> bool {
        self.inner.has_earnings()
    }

    fn discount(&self) -> f64 {
        self.inner.discount()
    }

    fn bounds(&self) -> (f64, f64) {
        self.inner.bounds().into()
    }

    fn constant_sum(&self, py: Python<'_>) -> Option<f64> {
        py.detach(|| self.inner.constant_sum())
    }

    fn start(&self, py: Python<'_>) -> PyResult<Episode> {
        self.inner.start().map(Episode).map_err(|error| raise(py, &error))
    }

    fn batch(&self, call: &Bound<'_, PyAny>, plays: usize, seed: u64, shows_ends: bool) -> PyResult<Batch> {
        let (inner, restart) = (self.inner.clone(), if shows_ends { Restart::NextStep } else { Restart::SameStep });
        // The limits on memory and threads hold only within a call.
        self.game.run(call, move |_| inner.batch(plays, seed, restart)).map(Batch)
    }
}

#[pyclass(module = "ludex._ludex")]
pub struct Episode(learning::Episode);

#[pymethods]
impl Episode {
    fn copy(&self) -> Episode {
        Episode(self.0.clone())
    }

    fn is_over(&self) -> bool {
        self.0.turn() == Turn::End
    }

    fn is_truncated(&self) -> bool {
        self.0.is_truncated()
    }

    fn is_chance(&self) -> bool {
        self.0.turn() == Turn::Chance
    }

    fn movers(&self) -> Vec<usize> {
        self.0.movers().collect()
    }

    fn legal(&self, player: usize) -> Vec<usize> {
        self.0.legal(player).to_vec()
    }

    fn outcomes(&self) -> Vec<(usize, f64)> {
        self.0.outcomes()
    }

    fn play(&mut self, py: Python<'_>, step: Vec<usize>) -> PyResult<()> {
        self.0.play(&step).map_err(|error| raise(py, &error))
    }

    fn rewards(&self) -> Vec<f64> {
        self.0.rewards().to_vec()
    }

    fn returns(&self) -> Vec<f64> {
        self.0.returns()
    }

    fn observation<'py>(&self, py: Python<'py>, player: usize) -> PyResult<Bound<'py, PyArray1<bool>>> {
        Ok(PyArray1::from_vec(py, self.0.observation(player).map_err(|error| raise(py, &error))?))
    }

    fn information_state(&self, py: Python<'_>, player: usize) -> PyResult<String> {
        self.0.information_state(player).map_err(|error| raise(py, &error))
    }

    fn observation_text(&self, py: Python<'_>, player: usize) -> PyResult<String> {
        self.0.observation_text(player).map_err(|error| raise(py, &error))
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }
}

#[pyclass(module = "ludex._ludex")]
pub struct Batch(learning::Batch);

#[pymethods]
impl Batch {
    fn step(&mut self, py: Python<'_>, actions: PyReadonlyArray1<'_, i64>) -> PyResult<()> {
        // Without the GIL, another thread could change the array between its check and its use.
        let actions = actions.as_array().to_vec();
        py.detach(|| self.0.step(&actions)).map_err(|error| raise(py, &error))
    }

    fn reset(&mut self, py: Python<'_>, seed: Option<u64>) -> PyResult<()> {
        py.detach(|| self.0.reset(seed)).map_err(|error| raise(py, &error))
    }

    /// In the order of the fields of `ludex.Arrays`.
    fn arrays<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let batch = &self.0;
        let [observations, legal] = py.detach(|| [batch.observations(), batch.legal()]).map(|it| it.into_pyarray(py));
        let [terminated, truncated] = [batch.terminated(), batch.truncated()].map(|it| it.to_pyarray(py));
        let (players, rewards) = (batch.players().to_pyarray(py), batch.rewards().to_pyarray(py));
        (observations, legal, players, rewards, terminated, truncated).into_pyobject(py)
    }
}
