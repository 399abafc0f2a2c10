//! Internal to Ludex: tokens, parser and syntax tree.
