//! Collects errors and warnings, so that none is given twice.

use ludex_diagnostic::{Diagnostic, Span};
use rustc_hash::FxHashSet;

/// More errors than this in one run help nobody.
pub(crate) const MAX_ERRORS: usize = 50;

/// The errors of one run.
#[derive(Default)]
pub(crate) struct Errors {
    all: Vec<Diagnostic>,
    indices: FxHashSet<Span>,
}

impl Errors {
    /// Adds an error, unless its place already has one.
    pub fn add(&mut self, error: Diagnostic) {
        if error.span().is_none_or(|span| self.indices.insert(span)) {
            self.all.push(error);
        }
    }

    /// Adds an error that the checker did not find itself: one of syntax in an import, or a limit that was reached.
    pub fn pass_on(&mut self, error: Diagnostic) {
        if !self.all.contains(&error) {
            self.all.push(error);
        }
    }

    /// Removes the errors at these places, of those that were added after there were `count`.
    pub fn take_back(&mut self, count: usize, places: &[Span]) -> Vec<Diagnostic> {
        let is_meant = |error: &mut Diagnostic| error.span().is_some_and(|span| places.contains(&span));
        let taken: Vec<_> = self.all.extract_if(count.., is_meant).collect();
        taken.iter().filter_map(Diagnostic::span).for_each(|span| _ = self.indices.remove(&span));
        taken
    }

    pub fn has_one_at(&self, span: Span) -> bool {
        self.indices.contains(&span)
    }

    /// Whether further errors will not be shown.
    pub fn is_full(&self) -> bool {
        self.all.len() >= MAX_ERRORS
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    /// Those that were added after there were `count`.
    pub fn since(&mut self, count: usize) -> &mut [Diagnostic] {
        &mut self.all[count..]
    }

    /// Those that are shown, in the order of their places.
    pub fn into_sorted(mut self) -> Vec<Diagnostic> {
        self.all.sort_by_key(Diagnostic::span);
        self.all.truncate(MAX_ERRORS);
        self.all
    }
}

/// The warnings of all runs.
#[derive(Default)]
pub(crate) struct Warnings {
    untaken: Vec<Diagnostic>,
    given: FxHashSet<Diagnostic>,
}

impl Warnings {
    pub fn add(&mut self, warning: Diagnostic) {
        if self.given.insert(warning.clone()) {
            self.untaken.push(warning);
        }
    }

    pub fn take(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.untaken)
    }
}
