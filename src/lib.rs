//! Ludex, a game-description language.
