//! The bit-parallel tier: whole games grounded into masks.
