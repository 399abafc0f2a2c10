//! Strategies against brute force on small games, and on games too long or large for it.

mod brute_force;
mod endless;
mod scale;
