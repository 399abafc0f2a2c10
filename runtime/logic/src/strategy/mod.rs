//! Finds strategies, writes them as source, and judges profiles of them.

mod synthesis;

pub use synthesis::can_end;
