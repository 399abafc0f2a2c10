//! The colours of players and of marks.

use std::fmt;

use crate::Drawing;
use crate::canvas::Pen;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Colour(pub u32);

pub const INK: Colour = Colour(0x1f2430);
pub const GREY: Colour = Colour(0x5f6672);
pub const FAINT: Colour = Colour(0xb4bac4);
pub const SHADE: Colour = Colour(0xe9ecf1);
pub const WHITE: Colour = Colour(0xffffff);

/// Dark enough to be read as text. The first two stay apart under the usual kinds of colour blindness.
const PLAYERS: [u32; 8] = [0x0b5fa5, 0xc2410c, 0x0f7551, 0x8338a8, 0x8a6100, 0xb3175c, 0x0e7490, 0x55661a];
/// For players who are named after colours: the name, a shade that can be read as text, and the fill of a piece.
const NAMED: [(&str, u32, u32); 6] = [
    ("black", 0x111111, 0x111111),
    ("white", 0x6b7280, 0xffffff),
    ("red", 0xc01c28, 0xc01c28),
    ("yellow", 0x8a6100, 0xffd21f),
    ("green", 0x0f7551, 0x3fbf7f),
    ("blue", 0x0b5fa5, 0x0b5fa5),
];
const MARKS: [u32; 6] = [0xffe58a, 0xb9e6c3, 0xf9c6dc, 0xbfdffb, 0xdccbf7, 0xffcfa3];
const MARK_NAMES: [&str; MOST_MARKS] = ["yellow", "green", "pink", "blue", "violet", "orange"];

/// How many formulas have a colour of their own.
pub const MOST_MARKS: usize = MARKS.len();

impl Drawing {
    /// The colour of a player's name, payoffs and moves.
    pub(crate) fn colour(&self, player: usize) -> Colour {
        self.named_colours(player).map_or(Colour(PLAYERS[player % PLAYERS.len()]), |[text, _]| text)
    }

    /// The colour of one player, or a neutral one for several.
    pub(crate) fn joint_colour(&self, players: &[usize]) -> Colour {
        if let [only] = players { self.colour(*only) } else { INK }
    }

    /// The inside of a player's discs. Every second player has rings, so that two can be told apart without colour.
    pub(crate) fn disc_fill(&self, player: usize) -> Colour {
        match self.named_colours(player) {
            Some([_, fill]) => fill,
            None if player.is_multiple_of(2) => self.colour(player),
            None => WHITE,
        }
    }

    /// If all the players are named after colours, each is drawn in their own.
    fn named_colours(&self, player: usize) -> Option<[Colour; 2]> {
        let find = |name: &String| NAMED.iter().find(|(colour, ..)| name.eq_ignore_ascii_case(colour));
        let (_, text, fill) = find(&self.players[player])?;
        self.players.iter().all(|name| find(name).is_some()).then_some([Colour(*text), Colour(*fill)])
    }
}

/// The pen for one of several curves. When the colours run out, they come again with dashes.
pub fn series_pen(number: usize) -> Pen {
    let pen = if number < PLAYERS.len() { Pen::solid } else { Pen::dashed };
    pen(Colour(PLAYERS[number % PLAYERS.len()]), 2.2)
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
