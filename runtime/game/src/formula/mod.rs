//! Formulas, programs and strategies as the model checker takes them.
//!
//! Terms have no names, quantifiers or functions: the compiler expands those. What is left is a graph of shared nodes,
//! whose leaves look at one position through the traits here. Cloning a term is cheap, and the checker knows a term
//! again by its address, so whoever asks about one formula many times should keep it and not build it afresh.

mod events;
mod leaves;
mod parity;
mod program;
mod sentences;
mod strategy;
mod term;
mod variables;
mod vocabulary;

pub use events::{EventRules, Events, Happening};
pub use leaves::{Destination, Observable, Oracle, Pattern, Proposition, Quantity, Question, Verdict};
pub use parity::{Parity, ParityGame, Vertex};
pub use program::{Program, ProgramKind, Relation, Update};
pub use sentences::{Sentence, SentenceId, Sentences};
pub use strategy::{Automaton, Behaviour, Conduct, Strategy, Transition};
pub use term::{FixedPoint, Formula, FormulaKind, Temporal, WrittenAt};
pub use variables::{FreeVariables, Occurrence, Variable};
pub use vocabulary::{Describe, Preference, Vocabulary};
