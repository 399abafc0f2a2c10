//! Remembers each game that has been made from a declaration and its arguments, so that it is checked once.

use std::sync::Arc;

use ludex_grammar::ast;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Instance;
use crate::elaborate::ArgumentKey;

/// How deep games may be made from games.
pub(super) const MAX_NESTING: usize = 100;

/// The address of a game's declaration, and its arguments.
pub(super) type GameKey = (usize, Vec<ArgumentKey>);

#[derive(Default)]
pub(crate) struct GameCache {
    /// Each with its declaration, which keeps the address in the key from being reused.
    finished: FxHashMap<GameKey, (Arc<Instance>, Arc<ast::Game>)>,
    being_checked: FxHashSet<GameKey>,
    failed: FxHashSet<GameKey>,
}

pub(super) enum Cached {
    Finished(Arc<Instance>),
    BeingChecked,
    Failed,
    TooDeep,
    /// The caller must check it, and then call [`GameCache::finish`].
    New,
}

impl GameCache {
    pub(super) fn begin(&mut self, key: &GameKey) -> Cached {
        match self.finished.get(key) {
            Some((instance, _)) => Cached::Finished(instance.clone()),
            None if self.being_checked.contains(key) => Cached::BeingChecked,
            None if self.failed.contains(key) => Cached::Failed,
            None if self.being_checked.len() == MAX_NESTING => Cached::TooDeep,
            None => {
                self.being_checked.insert(key.clone());
                Cached::New
            }
        }
    }

    pub(super) fn finish(&mut self, key: GameKey, declaration: &Arc<ast::Game>, instance: Option<&Arc<Instance>>) {
        self.being_checked.remove(&key);
        match instance {
            Some(instance) => drop(self.finished.insert(key, (instance.clone(), declaration.clone()))),
            None => drop(self.failed.insert(key)),
        }
    }

    /// After a run with errors every game is forgotten, so that the next run reports those errors again.
    pub fn end_run(&mut self, had_errors: bool) {
        self.failed.clear();
        if had_errors {
            self.finished.clear();
        }
    }
}
