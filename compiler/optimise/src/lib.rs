//! Internal to Ludex: the bit-parallel optimiser.
