//! What `repetitions(e)` needs to know of the earlier positions of a play.
//!
//! Each distinct `e` is a *term*, and each value of a term has a *key*, a list of words that no other value has. The
//! *record* of a play says how often each key has occurred. A state names its record in an extra last word: by its
//! number in a [`RecordTable`], so that equal records are equal words, or during a random play by a mark, which stands
//! for a record that only this thread sees and that the next play uses again. Plays that are made side by side each
//! lend the thread such a record of their own.

mod multisets;
mod records;
mod terms;

use std::cell::RefCell;
use std::fmt;
use std::sync::Arc;

use ludex_game::{Move, Record, Result};
use parking_lot::RwLock;

use self::records::{PlayRecord, RecordTable};
pub use self::terms::RecordedTerm;
use crate::{Callee, Rules};

/// The marks of the first position of a random play, and of the position that it has come to since.
const PLAY_START: u64 = u64::MAX - 1;
const PLAY_LATEST: u64 = u64::MAX;

thread_local! {
    static PLAY: RefCell<PlayRecord> = RefCell::default();
}

/// The terms of one game, and the records of its positions.
pub struct Repetitions {
    pub terms: Vec<RecordedTerm>,
    /// The index of the word that names a state's record.
    word: usize,
    table: RwLock<RecordTable>,
}

impl Record for PlayRecord {
    fn lend(&mut self, work: &mut dyn FnMut()) {
        PLAY.with_borrow_mut(|play| std::mem::swap(play, self));
        work();
        PLAY.with_borrow_mut(|play| std::mem::swap(play, self));
    }

    fn restart(&mut self) {
        PlayRecord::restart(self);
    }

    fn copy(&self) -> Box<dyn Record> {
        Box::new(self.clone())
    }
}

impl Rules {
    /// Gives the state its word for a record, if some rule uses `repetitions`.
    pub fn keep_repetitions(&mut self) {
        let terms = RecordedTerm::all(self);
        if !terms.is_empty() {
            let word = self.start.len();
            self.repetitions = Some(Arc::new(Repetitions { terms, word, table: RwLock::default() }));
            self.layout.add_word(u32::MAX.into());
            self.start.push(0);
        }
    }

    /// Runs `plays`, which makes plays from the state that it is given, one after another and each step once. Their
    /// records are not kept.
    pub fn with_passing_records(&self, from: &[u64], plays: impl FnOnce(&[u64]) -> Result<()>) -> Result<()> {
        let Some(Repetitions { word, table, .. }) = self.repetitions.as_deref() else { return plays(from) };
        PLAY.set(table.read().open(from[*word]));
        let mut start = from.to_vec();
        start[*word] = PLAY_START;
        let outcome = plays(&start);
        let mut play = PLAY.take();
        // The state of a fault outlives the play, so it needs a record that does too.
        let Some((error, state)) = outcome.as_ref().err().and_then(|error| Some((error, error.state()?))) else {
            return outcome;
        };
        let mut state = state.to_vec();
        state[*word] = table.write().keep(at_mark(&mut play, state[*word]))?;
        let step = error.step().map(<[Move]>::to_vec);
        outcome.map_err(|error| error.in_state(&state, step.as_deref()))
    }
}

fn at_mark(play: &mut PlayRecord, mark: u64) -> &mut PlayRecord {
    if mark == PLAY_START {
        play.restart();
    }
    play
}

impl Repetitions {
    /// The index of the term that is written as this argument of `repetitions` is, if the rules have one.
    pub fn find(&self, argument: &Callee) -> Option<usize> {
        self.terms.iter().position(|term| term.is_written_as(argument))
    }

    /// Copies the record of a state for one play, whose steps then take no room in the table, and marks the state.
    pub fn detach(&self, state: &mut [u64]) -> Box<dyn Record> {
        Box::new(self.table.read().open(std::mem::replace(&mut state[self.word], PLAY_LATEST)))
    }

    /// How often a key occurred before a position.
    #[inline]
    pub fn count(&self, state: &[u64], key: &[u64]) -> u32 {
        match state[self.word] {
            mark @ PLAY_START.. => PLAY.with_borrow_mut(|play| at_mark(play, mark).count(key)),
            record => self.table.read().count(record, key),
        }
    }

    /// Gives the successors of a position, which lie end to end, its record with one more of each of its keys.
    #[inline]
    pub fn pass_on<'k>(
        &self,
        state: &[u64],
        mut keys: impl Iterator<Item = &'k [u64]>,
        successors: &mut [u64],
    ) -> Result<()> {
        let longer = match state[self.word] {
            mark @ PLAY_START.. => PLAY.with_borrow_mut(|play| {
                let play = at_mark(play, mark);
                keys.for_each(|key| play.add(key));
                PLAY_LATEST
            }),
            record => {
                let mut table = self.table.write();
                keys.try_fold(record, |record, key| table.add(record, key, 1))?
            }
        };
        successors.chunks_exact_mut(self.word + 1).for_each(|successor| successor[self.word] = longer);
        Ok(())
    }
}

impl fmt::Debug for Repetitions {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.terms.fmt(out)
    }
}
