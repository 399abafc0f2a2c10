//! Why a session could not do what it was asked.

use ludex_diagnostic::{Diagnostic, Span};

pub type Outcome<T> = Result<T, Failure>;

/// The error for work that this build of Ludex has left out.
#[cfg(not(all(feature = "jit", feature = "store")))]
pub(crate) fn missing_feature(work: &str, feature: &str) -> Diagnostic {
    Diagnostic::error(format!("{work} is not in this build of Ludex")).note(format!("it needs the feature `{feature}`"))
}

/// One diagnostic or more.
#[derive(Clone, Debug)]
pub struct Failure(Vec<Diagnostic>);

impl Failure {
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0
    }

    /// The first diagnostic, which stands for them all.
    pub fn cause(&self) -> &Diagnostic {
        &self.0[0]
    }

    /// Gives the cause a place, if it has none.
    pub(crate) fn or_at(mut self, span: Span) -> Failure {
        if self.0[0].labels.is_empty() {
            self.0[0] = self.0[0].clone().at(span);
        }
        self
    }

    pub(crate) fn note(mut self, text: impl Into<String>) -> Failure {
        self.0[0].notes.push(text.into());
        self
    }
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Failure {
        Failure(vec![diagnostic])
    }
}

impl From<Vec<Diagnostic>> for Failure {
    fn from(diagnostics: Vec<Diagnostic>) -> Failure {
        assert!(!diagnostics.is_empty(), "a failure has a cause");
        Failure(diagnostics)
    }
}

impl From<ludex_game::Error> for Failure {
    fn from(error: ludex_game::Error) -> Failure {
        error.into_diagnostic().into()
    }
}
