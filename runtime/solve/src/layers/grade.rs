//! A number, read off a state, that in many games rises with every step.

use ludex_game::{Game, Random, Result, Turn, choose_step};

use crate::width::width;

const SAMPLE_PLAYS: usize = 8;
const SAMPLE_LENGTH: usize = 256;

/// Counts the bits that differ from the root's, among those that play seems never to change back. The choice of bits is
/// only a guess. What proves two layers disjoint is that their ranges of grades are.
pub struct Grade {
    pub root: Vec<u64>,
    pub lasting: Vec<u64>,
}

impl Grade {
    pub fn guess(game: &dyn Game, root: &[u64]) -> Grade {
        let mut grade = Grade { root: root.to_vec(), lasting: vec![u64::MAX; root.len()] };
        let mut random = Random(0);
        // A fault ends the sampling, and enumeration will meet it again.
        let _ = (0..SAMPLE_PLAYS).try_for_each(|_| grade.sample(game, &mut random));
        grade
    }

    fn sample(&mut self, game: &dyn Game, random: &mut Random) -> Result<()> {
        let (mut state, mut next, mut step) = (self.root.clone(), self.root.clone(), Vec::new());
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

    /// Widens a range of grades, the least and the greatest, to hold those of some states.
    pub fn widen<const WORDS: usize>(&self, (mut least, mut most): (u32, u32), states: &[u64]) -> (u32, u32) {
        let words = width::<WORDS>(self.root.len());
        let (root, lasting) = (&self.root[..words], &self.lasting[..words]);
        for state in states.chunks_exact(words) {
            let mut grade = 0;
            for word in 0..words {
                grade += ((state[word] ^ root[word]) & lasting[word]).count_ones();
            }
            (least, most) = (least.min(grade), most.max(grade));
        }
        (least, most)
    }
}
