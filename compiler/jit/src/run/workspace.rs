//! The memory that compiled code works in. Each thread keeps one workspace.

use std::cell::Cell;
use std::ops::{Index, IndexMut};

use ludex_game::{Limits, PlayerSet};

use super::spelling::Spelled;

/// The arena grows up to this size, which is also the longest that a list may be.
pub const MAX_ARENA_WORDS: usize = ludex_ir::MAX_LIST_LENGTH;
const FIRST_ARENA_WORDS: usize = 1 << 13;
const FIRST_MOVES: usize = 256;

/// A word that the host and compiled code share.
#[derive(Clone, Copy)]
pub enum Register {
    /// Where the free part of the arena starts, as of the last call.
    Top,
    /// Where the arena ends.
    End,
    /// Not 0 if the code bailed out for want of room in the arena.
    Full,
    /// The address of [`Limits::stop_flag`].
    Stop,
    /// How many more times the code may poll.
    Fuel,
    /// How many more rounds `while` loops may make.
    Rounds,
    /// How much deeper calls may nest.
    Depth,
    /// A function whose frame reaches below this address bails out, since a further call might not fit.
    StackFloor,
    /// Whether the step has reached `again()`.
    Again,
    /// The address of the current rule's constants, if its code is a shared template.
    Constants,
    /// Whether the current position is stuck, or -1 if that is not known yet.
    Stuck,
    /// Not 0 while moves are judged for `stuck` after a rule has ended the game. An assignment on which legality does not
    /// depend is then skipped, since it is no error if it fails.
    Ended,
    /// Not 0 if what `reveal` says is wanted.
    Perceives,
    /// Not 0 if what `earn` pays is wanted.
    Earns,
    /// The address of the workspace's [`Spelled`].
    Spelled,
    /// The address of the [`super::Routines`].
    Routines,
}

#[derive(Default)]
#[repr(transparent)]
pub struct Registers([i64; Register::Routines as usize + 1]);

impl Registers {
    /// The registers must be those of [`super::Routines::attempt`], as all but the default ones are.
    #[inline]
    pub fn spelled(&mut self) -> &mut Spelled {
        // SAFETY: `attempt` points this register at a part of the workspace that nothing else uses until it returns.
        unsafe { &mut *(self[Register::Spelled] as *mut Spelled) }
    }
}

impl Index<Register> for Registers {
    type Output = i64;

    #[inline]
    fn index(&self, register: Register) -> &i64 {
        &self.0[register as usize]
    }
}

impl IndexMut<Register> for Registers {
    #[inline]
    fn index_mut(&mut self, register: Register) -> &mut i64 {
        &mut self.0[register as usize]
    }
}

pub struct Workspace {
    /// Holds the lists and sets that rules compute, allocated by bumping [`Register::Top`].
    pub arena: Vec<u64>,
    pub moves: MoveList,
    pub spelled: Spelled,
}

/// The numbers of some moves, and room for more.
pub struct MoveList {
    pub room: Vec<u64>,
    pub length: usize,
    /// Where the moves of each player on turn end.
    pub ends: [usize; PlayerSet::CAPACITY],
}

impl MoveList {
    #[inline]
    pub fn as_slice(&self) -> &[u64] {
        &self.room[..self.length]
    }

    /// The moves of each player on turn.
    pub fn of_each(&self, players: PlayerSet) -> impl Iterator<Item = &[u64]> {
        players
            .iter()
            .scan(0, |start, player| Some(&self.room[std::mem::replace(start, self.ends[player])..self.ends[player]]))
    }

    #[cold]
    pub fn grow(&mut self, limits: &Limits) -> Option<()> {
        let room = 2 * self.room.len();
        limits.allow(8 * room).ok()?;
        self.room.resize(room, 0);
        Some(())
    }
}

thread_local! {
    static SPARE: Cell<Option<Box<Workspace>>> = const { Cell::new(None) };
}

impl Workspace {
    /// Lends this thread's workspace, or a new one if that is in use.
    #[inline]
    pub fn with<T>(work: impl FnOnce(&mut Workspace) -> T) -> T {
        let mut workspace = SPARE.take().unwrap_or_else(|| {
            let moves = MoveList { room: vec![0; FIRST_MOVES], length: 0, ends: [0; _] };
            Box::new(Workspace { arena: vec![0; FIRST_ARENA_WORDS], moves, spelled: Spelled::default() })
        });
        let result = work(&mut workspace);
        SPARE.set(Some(workspace));
        result
    }

    /// Replaces the arena with a larger one, unless it may not grow.
    #[cold]
    pub fn grow_arena(&mut self, limits: &Limits) -> Option<()> {
        let words = Some(4 * self.arena.len()).filter(|words| *words <= MAX_ARENA_WORDS)?;
        limits.allow(8 * words).ok()?;
        self.arena = vec![0; words];
        Some(())
    }
}
