//! The programs that change a model or a game.
//!
//! An update never alters a checker: it makes another, over a graph that is already listed.

pub(crate) mod cutting;
pub(crate) mod faults;
pub(crate) mod game_logic;
pub(crate) mod histories;
pub(crate) mod product;
pub(crate) mod public;
pub(crate) mod rationalisation;
pub(crate) mod restriction;
pub(crate) mod running;
pub(crate) mod submodels;
