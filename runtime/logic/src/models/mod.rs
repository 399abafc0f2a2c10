//! What a model holds besides its steps: what each player knows, believes, expects and prefers.

pub(crate) mod attitudes;
pub(crate) mod builder;
pub(crate) mod knowledge;
pub(crate) mod preferences;
pub(crate) mod probability;
pub(crate) mod recall;
pub(crate) mod structure;
