//! Internal to Ludex: other tools' files.
