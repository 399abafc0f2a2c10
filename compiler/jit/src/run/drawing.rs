//! Makes a random move without listing the legal ones.

use ludex_game::{Actor, Move, Turn};

use super::Runner;
use super::workspace::MoveList;
use crate::lower::Routine;

/// A word of a [`Drawing`].
pub enum DrawField {
    /// The state of the random numbers.
    Random,
    /// The move that was tried last, or all ones.
    Made,
    /// Where the room for the moves of rules that must be listed starts, and where it ends.
    Room,
    End,
}

/// What the host and [`Routine::Draw`] share.
#[repr(transparent)]
pub struct Drawing([u64; DrawField::End as usize + 1]);

impl Drawing {
    /// A drawing with a stream of its own, so that it takes one random number however many candidates it tries.
    pub fn new(seed: u64) -> Drawing {
        Drawing([seed, u64::MAX, 0, 0])
    }

    /// The move that was made, or that was being tried when the code bailed out.
    pub fn tried(&self) -> Option<Move> {
        Some(Move(self.0[DrawField::Made as usize])).filter(|made| made.0 != u64::MAX)
    }
}

/// The result of [`Routine::Draw`].
pub enum Drawn {
    Made,
    /// No legal move was found, or a rule may fail here. Only listing the moves can tell.
    Nothing,
    /// The room for listed moves is full. No random number has been used.
    NoRoom,
}

impl Runner<'_> {
    /// Writes the state after a uniformly random move, and says whether it did. It does not at an end, when chance
    /// moves, or where a rule may fail. The game must be one that [`super::Routines::can_draw`] accepts.
    #[inline]
    pub fn draw(
        &mut self,
        state: &[u64],
        next: &mut [u64],
        moves: &mut MoveList,
        drawing: &mut Drawing,
    ) -> Option<bool> {
        let routines = self.routines;
        let dispatch = routines.dispatch();
        if self.is_over_unless_stuck(state)? || (!dispatch.chance.is_empty() && self.can_move(state, Actor::Chance)?) {
            return Some(false);
        }
        let Turn::Player(player) = Turn::of(self.on_turn(state)?) else { return Some(false) };
        let native = routines.single(&routines.draw, Routine::Draw(&dispatch.templates.templates))?;
        let next = next[..routines.words()].as_mut_ptr() as usize;
        loop {
            let room = moves.room.as_mut_ptr_range();
            drawing.0[DrawField::Room as usize] = room.start as u64;
            drawing.0[DrawField::End as usize] = room.end as u64;
            // SAFETY: the drawing's room is valid and not empty, and `next` is a state apart from this one.
            let drawn = unsafe { self.call(native, state, player, [std::ptr::from_mut(drawing) as usize, next, 0]) }?;
            if drawn != Drawn::NoRoom as i64 {
                return Some(drawn == Drawn::Made as i64);
            }
            moves.grow(&routines.limits)?;
        }
    }
}
