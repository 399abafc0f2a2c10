//! Internal to Ludex: names, types and specialisation.
