//! Formulas and programs, as the model checker takes them.
