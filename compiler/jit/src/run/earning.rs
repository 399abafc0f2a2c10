//! The operations that collect what `earn` statements pay.

use ludex_game::{Move, Player, Turn};

use super::workspace::MoveList;
use super::{Register, Runner};

/// What one `earn` statement has paid: a player, and a numerator and a denominator.
pub type Earned = (Player, [i64; 2]);

impl Runner<'_> {
    /// Makes a step with `make`, and gives what it earns. Bodies also run to test `require`, and then earn nothing.
    #[inline]
    pub(super) fn earning(&mut self, make: impl FnOnce(&mut Self) -> Option<()>) -> Option<&[Earned]> {
        self.registers.spelled().earned.clear();
        self.registers[Register::Earns] = 1;
        let made = make(self);
        self.registers[Register::Earns] = 0;
        made.map(|()| &self.registers.spelled().earned[..])
    }

    pub fn earned(&mut self, state: &[u64], step: &[Move]) -> Option<&[Earned]> {
        self.earning(|runner| runner.apply(state, step, &mut state.to_vec()).map(drop))
    }

    /// Does what [`ludex_game::Game::spell_stakes`] does, unless several players are on turn.
    pub fn spell_stakes(&mut self, state: &[u64], moves: &mut MoveList, words: &mut Vec<u64>) -> Option<()> {
        let turn = Some(self.turn_and_moves(state, moves)?).filter(|turn| turn.players().len() < 2)?;
        // The successors are not wanted, so each is written over the one before, in words that are then dropped.
        let scratch = words.len()..words.len() + state.len();
        words.resize(scratch.end, 0);
        for &made in moves.as_slice().iter().filter(|_| turn != Turn::End) {
            if turn == Turn::Chance {
                words.extend(self.weight(state, made)?.map(|part| part as u64));
            }
            if self.routines.rules.discount.is_some() {
                let earned = self.earning(|runner| runner.make(state, turn, &[made], &mut words[scratch.clone()]))?;
                words.push(earned.len() as u64);
                words.extend(earned.iter().flat_map(|(player, [a, b])| [*player as u64, *a as u64, *b as u64]));
            }
        }
        words.drain(scratch);
        Some(())
    }
}
