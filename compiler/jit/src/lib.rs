//! Internal to Ludex: the cranelift back end.
