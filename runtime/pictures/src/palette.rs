//! The colours of players and of marks.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Colour(pub u32);

pub const INK: Colour = Colour(0x1f2430);
pub const GREY: Colour = Colour(0x5f6672);
pub const FAINT: Colour = Colour(0xb4bac4);
pub const SHADE: Colour = Colour(0xe9ecf1);
pub const WHITE: Colour = Colour(0xffffff);

/// Dark enough to be read as text. The first two stay apart under the usual kinds of colour blindness.
const PLAYERS: [u32; 8] = [0x0b5fa5, 0xc2410c, 0x0f7551, 0x8338a8, 0x8a6100, 0xb3175c, 0x0e7490, 0x55661a];
const MARKS: [u32; 6] = [0xffe58a, 0xb9e6c3, 0xf9c6dc, 0xbfdffb, 0xdccbf7, 0xffcfa3];
const MARK_NAMES: [&str; MOST_MARKS] = ["yellow", "green", "pink", "blue", "violet", "orange"];

/// How many formulas have a colour of their own.
pub const MOST_MARKS: usize = MARKS.len();

pub fn player(player: usize) -> Colour {
    Colour(PLAYERS[player % PLAYERS.len()])
}

pub fn mark(mark: usize) -> Colour {
    Colour(MARKS[mark % MARKS.len()])
}

pub fn mark_name(mark: usize) -> &'static str {
    MARK_NAMES[mark % MARKS.len()]
}

/// Six hexadecimal digits.
impl fmt::Display for Colour {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:06x}", self.0)
    }
}
