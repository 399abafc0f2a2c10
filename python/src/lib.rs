//! The native part of the Python package: a thin layer on the `ludex` crate.

#[pyo3::pymodule]
mod _ludex {}
