//! What players can tell apart.
