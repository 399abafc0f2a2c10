//! Internal to Ludex: the typed IR, state layout and interpreter.
