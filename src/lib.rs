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
//! Players are numbered from 0, in the order of [`Session::players`]. Nothing here prints, and bad input gives an
//! [`Error`], never a panic. The folder `examples` has whole programs.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod api {
    pub mod error;
    pub mod position;
    pub mod session;
    pub mod values;
}

pub use api::error::Error;
pub use api::position::Position;
pub use api::session::Session;
pub use api::values::{InformationSet, Move, Number, Solution, Turn};
