//! The questions that [`Session::ask`] answers. Each is a command of `ludex`, and each of its fields a flag.
//!
//! Later releases may add fields, so start from a question's `new` or `default`, and set those that you need:
//!
//! ```
//! use ludex::question::Count;
//!
//! let mut count = Count::default();
//! count.depth = Some(2);
//! let report = ludex::Session::open("std:tic_tac_toe")?.ask(&count)?;
//! assert_eq!(report.to_json(), r#"{"plays":72}"#);
//! # Ok::<(), ludex::Error>(())
//! ```

mod count;
mod eval;
mod evolve;
mod files;
mod format;
mod matches;
mod matrix;
mod nash;
mod playout;
mod solve;
mod sweep;
mod undominated;

use std::path::PathBuf;

pub use count::Count;
pub use eval::{Eval, Explain};
pub use evolve::Evolve;
pub use files::{Convert, Draw, View};
pub use format::Format;
use ludex_game::Rational;
use ludex_session::Placement;
pub use matches::Match;
pub use matrix::Matrix;
pub use nash::Nash;
pub use playout::Playout;
pub use solve::{Solve, Ties};
pub use sweep::{Sweep, Sweepable};
pub use undominated::Undominated;

use crate::{Number, Report, Result, Session, Value};

/// Something that [`Session::ask`] answers. Only the types of this module are questions.
pub trait Question: sealed::Answer {}

impl<T: sealed::Answer> Question for T {}

pub(crate) mod sealed {
    pub trait Answer {
        fn answer(&self, session: &mut crate::Session) -> crate::Result<crate::Report>;
    }

    pub trait Tabulate {
        /// The answer, with the lines that it adds to the table of a sweep.
        fn tabulate(&self, session: &mut crate::Session) -> crate::Result<(crate::Report, super::sweep::table::Lines)>;

        /// Any Ludex text in the question.
        fn source(&self) -> Option<&str> {
            None
        }
    }
}

impl Session {
    /// Answers a [question](crate::question) about the game in use, from the current position.
    pub fn ask(&mut self, question: &impl Question) -> Result<Report> {
        question.answer(self)
    }
}

/// Where every position of a large game is kept and worked on, beyond the memory of one process.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Scale {
    /// The folder of a store, which is made or resumed.
    pub store: Option<PathBuf>,
    /// A file that lists the processes that share the work, and which of them this is.
    pub cluster: Option<(PathBuf, usize)>,
}

impl Scale {
    fn placement(&self) -> Placement {
        Placement { store: self.store.clone(), cluster: self.cluster.clone() }
    }

    fn refuse_in_sweep(&self) -> Result<()> {
        let error = || crate::Error::misuse("a store or a cluster is for one game, so a sweep cannot use it");
        if self.placement().is_given() { Err(error()) } else { Ok(()) }
    }
}

fn fraction(number: &Rational) -> Value {
    Value::Fraction(Number(number.clone()))
}

pub(crate) fn fractions(numbers: &[Rational]) -> Vec<Value> {
    numbers.iter().map(fraction).collect()
}
