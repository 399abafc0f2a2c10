//! The store of nodes, which is OxiDD's if this build has it. Only this folder knows which.

#[cfg(not(feature = "oxidd"))]
mod absent;
#[cfg(feature = "oxidd")]
mod image;
#[cfg(feature = "oxidd")]
mod memo;
#[cfg(feature = "oxidd")]
mod store;

#[cfg(not(feature = "oxidd"))]
pub use absent::{Node, Replacements, levels};
#[cfg(feature = "oxidd")]
pub use store::{Node, Replacements, levels};
