//! Ludex is a language for describing games. This crate loads a game, steps through it and answers questions about it.
//!
//! A [`Session`] holds a game and answers questions, which are written in Ludex:
//!
//! ```
//! let mut session = ludex::Session::open("std:nim")?;
//! session.use_game("Nim(start = [1, 2])")?;
//! assert!(session.holds("wins(alice)")?);
//! assert_eq!(session.solve()?.value()[0].to_f64(), 1.0);
//!
//! session.play("take(1, 1)")?;
//! assert_eq!(session.evaluate("pile")?, "[1, 1]");
//! # Ok::<(), ludex::Error>(())
//! ```
//!
//! A [`Position`] steps through the game on compiled code, without strings or allocation. [`Session::go_to`] brings it
//! back, to be asked about:
//!
//! ```
//! let mut session = ludex::Session::open("std:connect_four")?;
//! let mut position = session.position()?;
//! while let Some(&leftmost) = position.moves().first() {
//!     position.play(leftmost)?;
//! }
//! assert_eq!(position.payoff(0)?.to_string(), "1");
//!
//! session.go_to(&position)?;
//! assert!(session.holds("win(red) and disc[3, 0] == red")?);
//! # Ok::<(), ludex::Error>(())
//! ```
//!
//! A front end of its own needs a little more, and the `ludex` command is built from nothing else:
//!
//! | To | Use |
//! |---|---|
//! | print, serve files, or lend a clock and threads | a [`Host`], in [`Resources`], for [`Session::new`] |
//! | do what a command does | [`Session::ask`] with a [`question`], which gives a [`Report`] |
//! | offer the REPL, or a play against the computer | [`repl`], [`play`] |
//! | help someone who is writing a game | [`editor`] |
//! | train a learner, on arrays and batches of plays | [`learning`] |
//!
//! The features `jit`, `symbolic`, `store`, `cluster` and `terminal` are on by default. Without them the crate builds for
//! WebAssembly, and runs every game on the interpreter and in memory.
//!
//! Players are numbered from 0, in the order of [`Session::players`]. Only a host prints, and bad input gives an
//! [`Error`], never a panic. The folder `examples` has whole programs.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod diagnostic;
pub mod editor;
mod host;
pub mod learning;
pub mod play;
mod position;
pub mod question;
pub mod repl;
mod report;
mod session;
mod values;

pub use diagnostic::{Diagnostic, Error, Kind, Location, Result};
pub use host::{Host, Progress, Resources, System};
pub use position::Position;
pub use report::{Report, Value};
pub use session::{Bookmark, Engine, Session, Sets, Source};
pub use values::{InformationSet, Move, Number, Solution, Turn};
