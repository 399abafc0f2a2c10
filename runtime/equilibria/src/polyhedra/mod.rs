//! Exact faces and vertices of polyhedra.

mod dictionary;
mod integer;
mod vertices;

pub use dictionary::{Dictionary, Stop};
pub use integer::{Integer, Words};
pub use vertices::{Vertex, for_each_vertex};
