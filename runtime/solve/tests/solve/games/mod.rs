//! Games written by hand, which need no compiler.

mod connect_four;
mod pig;
mod sketch;

pub use connect_four::ConnectFour;
pub use pig::pig;
pub use sketch::{Node, Shape, Sketch};
