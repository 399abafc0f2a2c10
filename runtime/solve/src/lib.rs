//! Internal to Ludex: counting, search and retrograde analysis.
