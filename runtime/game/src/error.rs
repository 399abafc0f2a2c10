//! Why work on a game stopped, and where in the game that was.

use ludex_diagnostic::{Diagnostic, Kind};

use crate::{Move, Play, Step};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A diagnostic with what is known of the way to it. Boxed, so that results stay small on hot paths.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    diagnostic: Diagnostic,
    state: Option<Vec<u64>>,
    step: Option<Step>,
    play: Option<Play>,
}

impl Error {
    /// Records the state whose rules failed, and the step that was being made there, if any.
    pub fn in_state(mut self, state: &[u64], step: Option<&[Move]>) -> Error {
        self.0.state = Some(state.to_vec());
        self.0.step = step.map(<[Move]>::to_vec);
        self
    }

    /// Records the play from where the analysis began to the failing state, for callers that have it at hand.
    pub fn after(mut self, play: Play) -> Error {
        self.0.play = Some(play);
        self
    }

    pub fn diagnostic(&self) -> &Diagnostic {
        &self.0.diagnostic
    }

    pub fn into_diagnostic(self) -> Diagnostic {
        self.0.diagnostic
    }

    /// Whether a rule failed, as opposed to the work being cut short.
    pub fn is_fault(&self) -> bool {
        self.0.diagnostic.kind == Kind::Error
    }

    pub fn state(&self) -> Option<&[u64]> {
        self.0.state.as_deref()
    }

    pub fn step(&self) -> Option<&[Move]> {
        self.0.step.as_deref()
    }

    pub fn play(&self) -> Option<&Play> {
        self.0.play.as_ref()
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Error {
        Error(Box::new(Details { diagnostic, state: None, step: None, play: None }))
    }
}
