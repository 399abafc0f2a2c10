//! Grades, which can prove that each position of a game lies at one depth only.
//!
//! A state's grade is how many of some chosen bits differ from the root's. In a game where pieces are placed and never
//! moved, it rises with every step. If the ranges of grades of two layers do not overlap, the layers share no position.

use ludex_game::{Game, Random, Result, Turn, choose_step};

use crate::width::width;

const SAMPLE_PLAYS: usize = 8;
const SAMPLE_LENGTH: usize = 256;

/// Gives states their grades.
pub(crate) struct Grader {
    pub root: Vec<u64>,
    /// The bits that count: those that play seems never to change back. A wrong guess only makes the proof fail.
    pub lasting: Vec<u64>,
}

/// The least and the greatest of some grades. The default is the range of none, and a sum is a union.
#[derive(Clone, Copy)]
pub(crate) struct GradeRange {
    pub least: u32,
    pub most: u32,
}

impl Default for GradeRange {
    fn default() -> GradeRange {
        GradeRange { least: u32::MAX, most: 0 }
    }
}

impl std::iter::Sum for GradeRange {
    fn sum<I: Iterator<Item = GradeRange>>(ranges: I) -> GradeRange {
        ranges.fold(GradeRange::default(), |all, range| GradeRange {
            least: all.least.min(range.least),
            most: all.most.max(range.most),
        })
    }
}

impl Grader {
    pub fn guess(game: &dyn Game, root: &[u64]) -> Grader {
        let mut grader = Grader { root: root.to_vec(), lasting: vec![u64::MAX; root.len()] };
        let mut random = Random(0);
        // A fault ends the sampling, and enumeration will meet it again.
        let _ = (0..SAMPLE_PLAYS).try_for_each(|_| grader.sample(game, &mut random));
        grader
    }

    fn sample(&mut self, game: &dyn Game, random: &mut Random) -> Result<()> {
        let (mut state, mut next) = (self.root.clone(), self.root.clone());
        let mut step = Vec::new();
        for _ in 0..SAMPLE_LENGTH {
            let turn = game.turn(&state)?;
            if turn == Turn::End {
                break;
            }
            choose_step(game, &state, turn, random, &mut step)?;
            game.apply(&state, &step, &mut next)?;
            for (word, lasting) in self.lasting.iter_mut().enumerate() {
                *lasting &= !((state[word] ^ self.root[word]) & (state[word] ^ next[word]));
            }
            std::mem::swap(&mut state, &mut next);
        }
        Ok(())
    }

    /// Widens a range to hold the grades of some states.
    pub fn widen<const WORDS: usize>(&self, range: GradeRange, states: &[u64]) -> GradeRange {
        let GradeRange { mut least, mut most } = range;
        let words = width::<WORDS>(self.root.len());
        let root = &self.root[..words];
        let lasting = &self.lasting[..words];
        for state in states.chunks_exact(words) {
            let mut grade = 0;
            for word in 0..words {
                grade += ((state[word] ^ root[word]) & lasting[word]).count_ones();
            }
            (least, most) = (least.min(grade), most.max(grade));
        }
        GradeRange { least, most }
    }
}
