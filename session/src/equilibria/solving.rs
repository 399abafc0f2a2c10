//! Empty, until `mod solving` is removed.
