//! An n-tuple network, which learns during a search how good a position is for the player who chose it.
//!
//! A *window* is a few cells of the board, and a *pattern* is what they hold. The network's estimate is the sum of a
//! weight for each window's pattern, read as the log-odds that the position is quickly proved good. It is trained by
//! logistic regression on the positions that the search has solved, and only ever decides the order of moves.

use std::sync::Arc;

use ludex_game::{Board, Player};
use parking_lot::Mutex;

use super::windows::Windows;

/// Patterns are hashed to so many bits, so that the weights fit a processor's cache.
const INDEX_BITS: u32 = 18;
const WEIGHTS: usize = 1 << INDEX_BITS;
/// The weight that stands for log-odds of 1.
pub(super) const UNIT: i32 = 1 << 12;
/// The part of its error by which an ordinary position moves each of its weights.
const LEARNING_RATE: f32 = 0.005;
/// A search visits about one position in the time that the network spends on so many words of windows.
const WORDS_PER_POSITION: f32 = 4.0;
/// How many positions a thread learns from between exchanges with the others.
const LESSONS_APART: u32 = 4096;
/// The pool moves by this many times the threads' mean change. Their sum would overshoot, as they correct like errors.
const POOLED_CHANGE: f32 = 1.5;

type Weights = Box<[i16; WEIGHTS]>;

/// A clone is for another thread. Each keeps its own weights in its own cache, and now and then they pool them.
#[derive(Clone)]
pub(super) struct Network {
    windows: Windows,
    cost: f32,
    weights: Weights,
    pool: Arc<Mutex<Weights>>,
    /// The weights as they were last taken from the pool.
    taken: Weights,
    lessons: u32,
    /// Scratch space for the index of each window's weight.
    indices: Vec<u32>,
}

impl Network {
    /// A network that knows nothing yet, unless the board is too large for one.
    pub fn new(board: &Board, words: usize) -> Option<Network> {
        let windows = Windows::new(board, words)?;
        let zeros = || vec![0; WEIGHTS].try_into().ok();
        Some(Network {
            cost: (windows.count() * words) as f32 / WORDS_PER_POSITION,
            weights: zeros()?,
            pool: Arc::new(Mutex::new(zeros()?)),
            taken: zeros()?,
            lessons: 0,
            indices: vec![0; windows.count()],
            windows,
        })
    }

    /// About how many positions a search could visit in the time that the network spends on one.
    pub fn cost(&self) -> f32 {
        self.cost
    }

    /// How much better `child` looks to `chooser` than `parent` would, in [`UNIT`]s.
    #[inline(always)]
    pub fn gain(&self, parent: &[u64], child: &[u64], chooser: Player) -> i32 {
        let weight = |state, outside| i32::from(self.weights[index(state, outside, chooser)]);
        let mut gain = 0;
        self.windows
            .each_that_differs(parent, child, |outside| gain += weight(child, outside) - weight(parent, outside));
        gain
    }

    /// Moves the estimate for a position that `chooser` chose towards `worth`, which is between 0 and 1.
    #[inline(always)]
    pub fn learn(&mut self, state: &[u64], chooser: Player, worth: f32, importance: f32) {
        let mut sum = 0;
        for (outside, place) in self.windows.outsides(state.len()).zip(&mut self.indices) {
            let index = index(state, outside, chooser);
            sum += i32::from(self.weights[index]);
            *place = index as u32;
        }
        let estimate = 1.0 / (1.0 + (-sum as f32 / UNIT as f32).exp());
        let step = (LEARNING_RATE * UNIT as f32 * importance * (worth - estimate)) as i16;
        if step != 0 {
            for index in &self.indices {
                let weight = &mut self.weights[*index as usize % WEIGHTS];
                *weight = weight.saturating_add(step);
            }
        }
        self.lessons = (self.lessons + 1) % LESSONS_APART;
        if self.lessons == 0 {
            self.exchange();
        }
    }

    /// Adds what this thread has learned to the pool, and takes what the others have.
    #[cold]
    fn exchange(&mut self) {
        let threads = Arc::strong_count(&self.pool);
        let Some(mut pool) = self.pool.try_lock().filter(|_| threads > 1) else { return };
        let share_of_256 = (256.0 * POOLED_CHANGE / threads as f32) as i32;
        for ((pooled, own), taken) in pool.iter_mut().zip(self.weights.iter_mut()).zip(self.taken.iter_mut()) {
            let change = (i32::from(own.saturating_sub(*taken)) * share_of_256 + 128) >> 8;
            *pooled = pooled.saturating_add(change as i16);
            (*own, *taken) = (*pooled, *pooled);
        }
    }
}

/// Where the weight of a window's pattern lies. The bits outside, which are all set, tell the windows apart.
#[inline(always)]
fn index(state: &[u64], outside: &[u64], chooser: Player) -> usize {
    let mut hash = (chooser as u64) << 63;
    let mut factor = 0x9e37_79b9_7f4a_7c15_u64;
    for (word, outside) in state.iter().zip(outside) {
        hash = hash.wrapping_add((word | outside).wrapping_mul(factor));
        factor = factor.wrapping_mul(0xd6e8_feb8_6659_fd93);
    }
    (hash >> (64 - INDEX_BITS)) as usize
}

#[cfg(test)]
mod tests {
    use ludex_game::Random;

    use super::*;

    #[test]
    fn what_one_thread_learns_of_a_pattern_reaches_the_others() {
        let board = Board { width: 4, height: 4, cells: (0..16).map(|cell| vec![cell]).collect() };
        let mut teacher = Network::new(&board, 1).unwrap();
        let mut pupil = teacher.clone();
        let mut random = Random(1);
        // A position is good for player 0 just if it has exactly one of two neighbouring cells.
        for _ in 0..2 * LESSONS_APART {
            let state = random.word() & 0xffff;
            teacher.learn(&[state], 0, f32::from((state & 3).count_ones() == 1), 4.0);
        }
        assert_eq!(pupil.gain(&[0], &[1], 0), 0);
        pupil.exchange();
        for network in [teacher, pupil] {
            let rest = random.word() & 0xfffc;
            assert!(network.gain(&[rest], &[rest | 1], 0) > UNIT);
            assert!(network.gain(&[rest | 2], &[rest | 3], 0) < -UNIT);
        }
    }
}
