//! Tests of the readers and writers.

mod gambit;
