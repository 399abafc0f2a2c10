//! Lists the `.game` files beside it and in `variants`, so that adding a file adds a module.

#![allow(clippy::disallowed_methods, reason = "a build script runs on the machine that builds")]

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=.");
    let folder = |variable: &str| PathBuf::from(env::var_os(variable).expect("cargo sets this for build scripts"));
    let library = folder("CARGO_MANIFEST_DIR");
    for (sources, list) in [(library.join("variants"), "variants.rs"), (library, "modules.rs")] {
        let mut entries = Vec::new();
        for file in fs::read_dir(sources)? {
            let path = file?.path();
            if let Some(name) = path.file_stem().filter(|_| path.extension().is_some_and(|ending| ending == "game")) {
                entries.push(format!("({name:?}, include_str!({path:?}))"));
            }
        }
        entries.sort();
        fs::write(folder("OUT_DIR").join(list), format!("[{}]", entries.join(",\n")))?;
    }
    Ok(())
}
