//! Internal to Ludex: lays out games and models, and writes the pictures. It knows no rules and no solver.
//!
//! A [`Drawing`] holds positions in words. `network` turns them into the nodes and lines of a figure, `layout` places
//! those in a `scene` of plain shapes, and `formats` writes one or the other.

#![forbid(unsafe_code)]

mod drawing;
mod formats;
mod geometry;
mod layout;
mod network;
mod palette;
mod scene;
mod text;

pub use drawing::{Board, Cell, Chart, Choice, Drawing, Entry, Figure, Knowledge, Link, Panel, Place, Table, Turn};
pub use formats::Format;
pub use layout::TooTangled;
pub use palette::MOST_MARKS;
pub use text::width as text_width;
