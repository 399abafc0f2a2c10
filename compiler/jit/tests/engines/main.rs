//! Compares compiled games with the interpreter, which defines what rules mean.

mod cases;
mod compare;
mod generate;
mod generated;
mod masks;
mod perft;
mod source;
mod spelling;
mod support;
mod sweeps;
