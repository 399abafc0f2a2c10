//! The old way to the solver for `prefers`, until its callers have moved.
#![allow(dead_code, unused_imports)]

pub(crate) use crate::solving::has_preferences;
