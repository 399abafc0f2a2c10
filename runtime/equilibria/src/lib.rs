//! Internal to Ludex: equilibria and games of hidden information.
