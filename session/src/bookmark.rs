//! Notes how a session stands, so that it can go back there.

use std::sync::Arc;

use crate::journal::Journal;
use crate::session::State;
use crate::{ParityFile, Session};

/// What a session was.
pub struct Bookmark {
    state: State,
    parity_table: Option<Arc<ParityFile>>,
    journal: Journal,
}

impl Session {
    /// Sets the journal aside, until [`Session::return_to`].
    pub fn bookmark(&mut self) -> Bookmark {
        let journal = std::mem::take(&mut self.journal);
        Bookmark { state: self.state.clone(), parity_table: self.parity.table.clone(), journal }
    }

    /// Goes back with an empty journal, so that any number of visits leave no trace.
    pub fn revisit(&mut self, bookmark: &Bookmark) {
        (self.state, self.journal) = (bookmark.state.clone(), Journal::default());
        self.parity.table.clone_from(&bookmark.parity_table);
    }

    /// Goes back for good.
    pub fn return_to(&mut self, bookmark: Bookmark) {
        self.revisit(&bookmark);
        self.journal = bookmark.journal;
    }
}
