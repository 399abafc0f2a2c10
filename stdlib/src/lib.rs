//! Internal to Ludex: the library, written in Ludex.
