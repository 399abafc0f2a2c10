//! What a formatter or an editor needs of a session: the text of a source, and all that checking finds in it.

use std::sync::Arc;

use ludex_diagnostic::{FileId, Span};

use crate::{Origin, Outcome, Session, Source};

impl Session {
    /// Reads and decodes a source, and no more.
    pub fn read(&mut self, origin: &Origin) -> Outcome<(FileId, Arc<Source>)> {
        let read = self.loader.read(origin);
        self.pass_on_warnings();
        Ok(read?)
    }

    /// Where the name that an expression could use now is declared, if it is.
    pub fn declaration(&self, name: &str) -> Option<Span> {
        Some(self.state.environment.describe(name)?.span).filter(|span| *span != Span::NOWHERE)
    }

    /// Like [`Session::check`], but also gives the types of names in every source, as far as they were worked out.
    pub fn check_with_types(&mut self, origin: &Origin) -> (Outcome<()>, Vec<(Span, Vec<String>)>) {
        self.compiler.observe_types();
        (self.check(origin), self.compiler.take_observed_types())
    }
}
