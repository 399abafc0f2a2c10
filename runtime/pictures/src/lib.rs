//! Internal to Ludex: lays out games and models, and writes the pictures. It knows no rules and no solver.
//!
//! A [`Drawing`] holds positions that are already described in text. `diagram` turns them into nodes and arrows,
//! `layout` arranges those as plain shapes on a `canvas`, and `formats` writes the canvas (or for DOT the diagram).

#![forbid(unsafe_code)]

mod canvas;
mod diagram;
mod drawing;
mod formats;
mod geometry;
mod layout;
mod palette;
mod plot;
mod portrait;
mod text;

pub use drawing::{
    BoardCell, DocComment, Drawing, Emphasis, Figure, KnownFacts, Panel, PayoffCell, PayoffTable, ShownBoard,
    ShownMove, ShownPosition, ShownStep, ToMove,
};
pub use formats::PictureFormat;
pub use layout::TooTangled;
pub use palette::MOST_MARKS;
pub use plot::{Curve, Plot, PlotPanel};
pub use portrait::{Place, Portrait, PortraitFrame};
pub use text::width as text_width;
