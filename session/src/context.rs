//! What every part of a session shares.

use std::sync::Arc;

use ludex_diagnostic::Diagnostic;
use ludex_game::Limits;

use crate::{Engine, Listener, Sources};

/// Its clones share the texts and the limits.
#[derive(Clone)]
pub(crate) struct Context {
    pub sources: Sources,
    pub limits: Limits,
    pub engine: Engine,
    pub listener: Arc<dyn Listener>,
}

impl Context {
    pub fn warn_all(&self, warnings: impl IntoIterator<Item = Diagnostic>) {
        warnings.into_iter().for_each(|warning| self.listener.warn(&warning));
    }
}
