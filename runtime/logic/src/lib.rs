//! Internal to Ludex: the model checker.
