//! Internal to Ludex: declarations and their documentation, for editors and help.
//!
//! The checker sees only code that is used, and only in files without syntax errors. An editor needs answers
//! everywhere, so this crate works from the syntax alone. An [`Outline`] lists what one text declares, a [`Project`]
//! joins it to its imports and finds what a name means, and [`reference`] describes the library. It does no I/O.

#![forbid(unsafe_code)]

mod complete;
mod gather;
mod meaning;
mod outline;
mod project;
pub mod reference;
mod repair;
mod words;

pub use complete::Suggestions;
pub use meaning::Meaning;
pub use outline::{Home, Outline, Sort, Symbol};
pub use project::Project;
