//! Tests of the parser, driven by source text.

mod errors;
mod shapes;
mod sizes;
