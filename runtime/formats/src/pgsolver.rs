//! PGSolver files: parity games.
