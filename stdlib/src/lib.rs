//! Internal to Ludex: the library, written in Ludex and embedded.

#![forbid(unsafe_code)]

/// Each module's name and source, sorted by name.
const MODULES: &[(&str, &str)] = &include!(concat!(env!("OUT_DIR"), "/modules.rs"));
/// Other spellings of the library's games. Released programs import them, and use their variables and moves, so they
/// stay as they are. They are not listed, since the library's own form of each game is as quick.
const VARIANTS: &[(&str, &str)] = &include!(concat!(env!("OUT_DIR"), "/variants.rs"));

/// The source of a library module.
pub fn source(name: &str) -> Option<&'static str> {
    MODULES.iter().chain(VARIANTS).find(|(module, _)| *module == name).map(|(_, source)| *source)
}

/// The names of all library modules, sorted.
pub fn names() -> impl Iterator<Item = &'static str> {
    MODULES.iter().map(|(name, _)| *name)
}
