//! Finds strategies, writes them as source, and judges profiles of them.

mod equations;
mod perfect;
mod process;
mod profile;
mod source;
mod synthesis;

pub use perfect::PerfectEquilibrium;
pub use profile::{Deviation, Follower};
pub use synthesis::can_end;
