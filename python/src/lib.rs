//! The native part of the Python package: a thin layer on the `ludex` crate, under the classes in `python/ludex`.

// The command is compiled in whole, so that the wheel has the very same one. It names its modules from the crate's
// root.
#[path = "../../src/bin/ludex/main.rs"]
#[expect(dead_code, reason = "Python has its own `main`")]
mod command;
use command::*;

mod call;
mod convert;
mod game;
mod host;
mod learning;
mod position;
mod questions;

#[pyo3::pymodule]
mod _ludex {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::game::Game;
    #[pymodule_export]
    use crate::learning::{Batch, Environment, Episode};
    #[pymodule_export]
    use crate::position::{InformationSet, Position};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the command, and ends the process. `invocation` would start it again.
    #[pyfunction]
    fn run_command(py: Python<'_>, words: Vec<OsString>, invocation: Vec<OsString>) {
        crate::lsp::worker::INVOCATION.get_or_init(|| invocation);
        py.detach(|| crate::command::run(words));
    }

    /// The bytes that a size such as `4G` stands for.
    #[pyfunction]
    fn parse_size(text: &str) -> Option<usize> {
        crate::options::parse_size(text).ok()
    }

    /// How much more memory the process may take, if the user has set no limit.
    #[pyfunction]
    fn default_memory() -> Option<usize> {
        // In a container the command's limit is a share of all that the process may hold, and Python holds some.
        let held = ludex::Host::memory_in_use(&ludex::System);
        crate::options::default_memory_limit().map(|limit| limit.saturating_sub(held).max(limit / 4))
    }
}
