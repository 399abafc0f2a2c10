//! Lists the `.game` files beside it, so that adding a file adds a library module.

#![allow(clippy::disallowed_methods, reason = "a build script runs on the machine that builds")]

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=.");
    let folder = |variable: &str| PathBuf::from(env::var_os(variable).expect("cargo sets this for build scripts"));
    let mut entries = Vec::new();
    for file in fs::read_dir(folder("CARGO_MANIFEST_DIR"))? {
        let path = file?.path();
        if let Some(name) = path.file_stem().filter(|_| path.extension().is_some_and(|ending| ending == "game")) {
            entries.push(format!("({name:?}, include_str!({path:?}))"));
        }
    }
    entries.sort();
    fs::write(folder("OUT_DIR").join("modules.rs"), format!("[{}]", entries.join(",\n")))
}
