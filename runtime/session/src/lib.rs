//! Internal to Ludex: runs statements and commands.
