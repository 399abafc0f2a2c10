//! Exact faces and vertices of polyhedra.

mod dictionary;
mod integer;
mod vertices;

pub use dictionary::{Dictionary, PivotError};
pub use integer::{Integer, WideInteger};
pub use vertices::{BasicSolution, for_each_vertex};
