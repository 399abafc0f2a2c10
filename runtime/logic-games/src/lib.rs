//! Internal to Ludex: logic as games. Each is a [`LogicGame`], of which an [`LogicArena`] makes a game that can be
//! played.

#![forbid(unsafe_code)]

mod arena;
mod bisimulation;
mod comparison;
mod dialogue;
mod extension;
mod first_order;
mod obligatio;
mod reachability;
mod separation;
mod structure;
mod tableau;
mod transcript;

pub use arena::{LogicArena, LogicGame, Objective, Situation};
pub use bisimulation::BisimulationGame;
pub use comparison::ComparisonGame;
pub use dialogue::Dialogue;
pub use obligatio::Obligatio;
pub use structure::name_world;
pub use tableau::Tableau;

/// One of several parts in words, such as "the left conjunct" or "the third disjunct".
pub fn name_part(noun: &str, place: usize, count: usize) -> String {
    const ORDINALS: [&str; 9] = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth"];
    match if count == 2 { ["left", "right"].get(place) } else { ORDINALS.get(place) } {
        Some(which) => format!("the {which} {noun}"),
        None => format!("{noun} {}", place + 1),
    }
}
