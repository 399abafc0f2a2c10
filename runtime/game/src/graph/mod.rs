//! The positions that play can reach, numbered.
