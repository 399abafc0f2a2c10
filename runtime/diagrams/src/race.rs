//! Races diagrams against a method that lists positions.
//!
//! Listing goes first. Each time that it reports twice as many positions, it is held up while the diagrams get a share
//! of the work that those stand for. So a small game never meets a diagram, and a game that diagrams do not suit loses
//! only that share.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use ludex_game::{Limits, Progress, Result, Task};
use parking_lot::Mutex;

use crate::{Budget, Meter};

/// With more positions than this, listing holds much memory, so it is given up as soon as diagrams have overtaken it.
const BULKY: u64 = 1 << 24;

/// Enough to translate simple rules, and to find that they have very many positions.
const FIRST_STEPS: f64 = 6e4;

/// How much work diagrams may do beside a method that lists positions.
#[derive(Clone, Copy)]
pub struct Pace {
    /// How many positions are listed before diagrams are first tried.
    pub head_start: u64,
    /// Whether the method keeps all that it lists. One that does not is never given up for the sake of its memory.
    pub keeps_positions: bool,
    /// The steps that diagrams may take, from how many positions have been listed and how many diagrams have found.
    pub steps: fn(f64, f64) -> f64,
    /// The steps for each listed position, if that is more, once diagrams have explored the game and so seem to suit
    /// it.
    pub once_explored: f64,
}

/// A small share of each listed position, and a larger one of each that diagrams find, since they are then the quicker.
/// Both grow steeply as the positions near the `room` for which listing has the memory.
fn shares(listed: f64, found: f64, share: f64, room: f64) -> f64 {
    let nearness = (listed.max(found) / room).powi(6).min(1.0);
    FIRST_STEPS + share * (listed * (1.0 + 15.0 * nearness) + found * (4.0 + 60.0 * nearness + found / room))
}

impl Pace {
    /// Beside a count, which is cheap for each position.
    pub const COUNTING: Pace = Pace {
        head_start: 1 << 19,
        keeps_positions: true,
        steps: |listed, found| shares(listed, found, 1.0 / 128.0, 1.3e8),
        once_explored: 0.0,
    };
    /// Beside a method that keeps every position with its steps.
    pub const GRAPH: Pace = Pace {
        head_start: 1 << 17,
        keeps_positions: true,
        steps: |listed, found| shares(listed, found, 1.0 / 16.0, 3e7),
        once_explored: 0.0,
    };
    /// Beside a search, which may need far fewer than the square root of the positions, so finding many earns little.
    /// The share shrinks once diagrams have had about a second.
    pub const SEARCH: Pace = Pace {
        head_start: 1 << 20,
        keeps_positions: false,
        steps: |listed, found| (listed / 32.0).min(2e6 + listed / 256.0) + (64.0 * found.sqrt()).min(3e5),
        once_explored: 0.5,
    };
    /// Beside trying combinations of a model's variables.
    pub const WORLDS: Pace =
        Pace { head_start: 1 << 15, keeps_positions: true, steps: |listed, _| listed / 8.0, once_explored: 0.0 };

    /// The budget of diagrams once so many positions have been listed.
    pub fn budget(self, listed: u64) -> Budget {
        Budget { effort: listed as f64, steps: self.steps, once_explored: self.once_explored, ..Budget::UNBOUNDED }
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
    explicit: impl Fn(&Limits) -> Result<Explicit>,
    symbolic: impl Fn() -> Result<Symbolic> + Send + Sync + 'static,
) -> Result<Winner<Explicit, Symbolic>> {
    let part = meter.limits().for_part();
    let rival = Arc::new(Rival {
        meter: meter.clone(),
        began: meter.steps(),
        pace,
        listed: AtomicU64::new(0),
        attempt: Box::new(symbolic),
        standing: Mutex::new(Standing::Due(pace.head_start, part.clone())),
    });
    part.set_progress(Arc::new(Reports(rival.clone())));
    let listed = explicit(&part);
    // This also stops the limits and the rival from holding each other.
    let standing = std::mem::replace(&mut *rival.standing.lock(), Standing::Out);
    match standing {
        Standing::Won(result) => Ok(Winner::Symbolic(result)),
        Standing::Ahead if listed.is_err() => match rival.attempt(f64::INFINITY) {
            Ok(Some(result)) => Ok(Winner::Symbolic(result)),
            _ => meter.limits().check().and_then(|()| explicit(meter.limits())).map(Winner::Explicit),
        },
        _ => listed.map(Winner::Explicit),
    }
}

/// How the diagrams are doing.
enum Standing<T> {
    /// They go on at this count of positions, and can stop listing by these limits.
    Due(u64, Limits),
    /// They have stopped listing, and go on once it has freed its memory.
    Ahead,
    Won(T),
    Out,
}

struct Rival<T> {
    meter: Arc<Meter>,
    began: u64,
    pace: Pace,
    listed: AtomicU64,
    attempt: Box<dyn Fn() -> Result<T> + Send + Sync>,
    /// It is locked during an attempt, which holds up all the threads that list.
    standing: Mutex<Standing<T>>,
}

impl<T> Rival<T> {
    fn attempt(&self, most_positions: f64) -> Result<Option<T>> {
        let budget = Budget { most_positions, ..self.pace.budget(self.listed.load(Relaxed)) };
        self.meter.job_since(self.began, budget, &self.attempt)
    }

    fn hear_of(&self, positions: u64) {
        let mut standing = self.standing.lock();
        let listed = self.listed.fetch_add(positions, Relaxed) + positions;
        let Standing::Due(due, listing) = &*standing else { return };
        if listed < *due {
            return;
        }
        let is_bulky = self.pace.keeps_positions && listed >= BULKY;
        let (listing, lead) = (listing.clone(), if is_bulky { listed as f64 } else { f64::INFINITY });
        *standing = match self.attempt(lead) {
            Ok(Some(result)) => Standing::Won(result),
            Ok(None) if self.meter.positions() as f64 > lead => Standing::Ahead,
            Ok(None) => Standing::Due(2 * listed, listing.clone()),
            // If a limit was reached or a rule failed, listing will find that too.
            Err(_) => Standing::Out,
        };
        if matches!(*standing, Standing::Won(_) | Standing::Ahead) {
            listing.interrupt();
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
