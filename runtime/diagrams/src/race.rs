//! Races diagrams against a method that lists positions.
//!
//! Listing goes first, and never starts again. Each time that it reports twice as many positions, it is held up while
//! the diagrams get a share of the work that those stand for. So a small game never meets a diagram, and a game that
//! diagrams do not suit loses only that share.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use ludex_game::{Limits, Progress, Result, Task};
use parking_lot::Mutex;

use crate::{Budget, Meter};

/// How much work diagrams may do beside a method that lists positions.
#[derive(Clone, Copy)]
pub struct Pace {
    /// How many positions are listed before diagrams are first tried.
    pub head_start: u64,
    /// The steps that diagrams may take for each position that has been listed.
    pub share: f64,
    /// As in a [`Budget`].
    pub earned: fn(f64) -> f64,
}

impl Pace {
    /// Beside a count, which is cheap for each position until they outgrow the memory.
    pub const COUNTING: Pace =
        Pace { head_start: 1 << 18, share: 1.0 / 16.0, earned: |found| found / 16.0 + found * found / 2e9 };
    /// Beside a method that keeps every position with its steps.
    pub const GRAPH: Pace =
        Pace { head_start: 1 << 16, share: 1.0 / 8.0, earned: |found| found / 8.0 + found * found / 1e8 };
    /// Beside a search, which may need only about the square root of the positions.
    pub const SEARCH: Pace = Pace { head_start: 1 << 20, share: 1.0 / 32.0, earned: |found| 64.0 * found.sqrt() };
    /// Beside trying combinations of a model's variables.
    pub const WORLDS: Pace = Pace { head_start: 1 << 15, share: 1.0 / 8.0, earned: |_| 0.0 };

    /// The budget of diagrams once so many positions have been listed.
    pub fn budget(self, listed: u64) -> Budget {
        Budget { steps: (listed as f64 * self.share) as u64, earned: self.earned }
    }
}

pub enum Winner<Explicit, Symbolic> {
    Explicit(Explicit),
    Symbolic(Symbolic),
}

/// Runs `explicit`, unless `symbolic` finishes first. That is called again and again, so it should keep what it has
/// done. If it fails, it leaves the race.
pub fn race<Explicit, Symbolic: Send + 'static>(
    meter: &Arc<Meter>,
    pace: Pace,
    explicit: impl FnOnce(&Limits) -> Result<Explicit>,
    symbolic: impl Fn() -> Result<Symbolic> + Send + Sync + 'static,
) -> Result<Winner<Explicit, Symbolic>> {
    let part = meter.limits().for_part();
    let rival = Arc::new(Rival {
        meter: meter.clone(),
        began: meter.steps(),
        pace,
        listed: AtomicU64::new(0),
        due: AtomicU64::new(pace.head_start),
        attempt: Box::new(symbolic),
        listing: Mutex::new(Some(part.clone())),
        result: Mutex::new(None),
    });
    part.set_progress(Arc::new(Reports(rival.clone())));
    let listed = explicit(&part);
    // The limits and the rival hold each other.
    rival.listing.lock().take();
    let result = rival.result.lock().take();
    result.map_or_else(|| listed.map(Winner::Explicit), |result| Ok(Winner::Symbolic(result)))
}

struct Rival<T> {
    meter: Arc<Meter>,
    began: u64,
    pace: Pace,
    listed: AtomicU64,
    /// The count of positions at which the next attempt is made. It is out of reach during an attempt.
    due: AtomicU64,
    attempt: Box<dyn Fn() -> Result<T> + Send + Sync>,
    /// The limits by which listing is stopped.
    listing: Mutex<Option<Limits>>,
    result: Mutex<Option<T>>,
}

impl<T> Rival<T> {
    fn hear_of(&self, positions: u64) {
        let listed = self.listed.fetch_add(positions, Relaxed) + positions;
        if self.due.fetch_update(Relaxed, Relaxed, |due| (listed >= due).then_some(u64::MAX)).is_err() {
            return;
        }
        match self.meter.job_since(self.began, self.pace.budget(listed), &self.attempt) {
            Ok(Some(result)) => {
                *self.result.lock() = Some(result);
                self.listing.lock().iter().for_each(Limits::interrupt);
            }
            Ok(None) => self.due.store(2 * listed, Relaxed),
            // If a limit was reached or a rule failed, listing will find that too.
            Err(_) => {}
        }
    }
}

/// Hands the progress of listing on, and tells the rival of it.
struct Reports<T>(Arc<Rival<T>>);

struct Reported<T>(Box<dyn Task>, Arc<Rival<T>>);

impl<T: Send + 'static> Progress for Reports<T> {
    fn begin(&self, activity: &str, unit: &str, total: Option<u64>) -> Box<dyn Task> {
        Box::new(Reported(self.0.meter.limits().begin(activity, unit, total), self.0.clone()))
    }
}

impl<T: Send> Task for Reported<T> {
    fn advance(&self, amount: u64) {
        self.0.advance(amount);
        self.1.hear_of(amount);
    }
}
