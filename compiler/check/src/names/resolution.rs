//! Tracks the declarations whose meanings are being worked out, to find those that need themselves.

use std::sync::Arc;

use ludex_diagnostic::{Diagnostic, Span};
use rustc_hash::FxHashMap;

use super::Entry;

#[derive(Default)]
pub(crate) struct Resolution {
    /// Outermost first.
    stack: Vec<Arc<Entry>>,
    /// The index in the stack of each, by its address.
    indices: FxHashMap<usize, usize>,
    /// Those that had errors, by address.
    failed: FxHashMap<usize, Arc<Entry>>,
}

fn address(entry: &Arc<Entry>) -> usize {
    Arc::as_ptr(entry) as usize
}

impl Resolution {
    pub fn has_failed(&self, entry: &Arc<Entry>) -> bool {
        self.failed.contains_key(&address(entry))
    }

    /// Fails if the entry is being worked out already.
    pub fn begin(&mut self, entry: &Arc<Entry>) -> Result<(), Diagnostic> {
        if let Some(&start) = self.indices.get(&address(entry)) {
            return Err(circular(self.stack[start..].iter().map(|entry| (&*entry.name, entry.span)).collect()));
        }
        self.indices.insert(address(entry), self.stack.len());
        self.stack.push(entry.clone());
        Ok(())
    }

    /// Ends the work on the innermost entry.
    pub fn end(&mut self, has_failed: bool) {
        let Some(entry) = self.stack.pop() else { return };
        self.indices.remove(&address(&entry));
        if has_failed {
            self.failed.insert(address(&entry), entry);
        }
    }
}

/// The error for declarations of which each needs the next, and the last the first.
pub(crate) fn circular(steps: Vec<(&str, Span)>) -> Diagnostic {
    /// A longer cycle is cut short.
    const MAX_SHOWN: usize = 8;
    let error = Diagnostic::error(format!("`{}` is defined in terms of itself", steps[0].0));
    let needs = steps.iter().zip(steps.iter().cycle().skip(1)).take(MAX_SHOWN);
    needs.fold(error, |error, ((_, span), (next, _))| error.label(*span, format!("this needs `{next}`")))
}
