//! Games written by hand, which need no compiler.

mod connect_four;
mod pig;

pub use connect_four::ConnectFour;
pub use pig::pig;
