//! Holds each layer to what docs/architecture.md says it may know.

use std::fs;

use crate::support::{files, root};

/// The crates of Ludex that a folder's crates depend on, tests aside.
fn dependencies(folder: &str) -> Vec<String> {
    let named = |manifest: String| -> Vec<String> {
        let lines = manifest.lines().take_while(|line| *line != "[dev-dependencies]");
        lines.filter_map(|line| Some(line.strip_prefix("ludex-")?.split(['.', ' ']).next()?.to_owned())).collect()
    };
    let manifests = files(folder, "toml").into_iter().filter(|path| path.ends_with("Cargo.toml"));
    manifests.flat_map(|path| named(fs::read_to_string(path).unwrap())).collect()
}

fn folders_in(folder: &str) -> Vec<String> {
    root().join(folder).read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

#[test]
fn no_crate_depends_on_one_that_it_must_not_know() {
    let with = |mut names: Vec<String>, more: &[&str]| {
        names.extend(more.iter().map(|name| (*name).to_owned()));
        names
    };
    for (folder, allowed) in [
        ("runtime", with(folders_in("runtime"), &["diagnostic"])),
        ("compiler", with(folders_in("compiler"), &["diagnostic", "diagrams", "game", "grammar"])),
        ("compiler/check", with(Vec::new(), &["diagnostic", "game", "grammar", "ir"])),
        ("grammar", with(Vec::new(), &["diagnostic"])),
    ] {
        let found = dependencies(folder);
        assert!(!found.is_empty() && found.iter().all(|name| allowed.contains(name)), "{folder} depends on {found:?}");
    }
}

#[test]
fn the_command_and_python_use_only_the_public_library() {
    let sources = [files("src/bin", "rs"), files("python/src", "rs")].concat();
    assert!(sources.len() > 20);
    for path in sources {
        let text = fs::read_to_string(&path).unwrap();
        let mut words = text.split(|letter: char| !letter.is_alphanumeric() && !"_:.".contains(letter));
        assert_eq!(words.find(|word| word.starts_with("ludex_")), None, "in {}", path.display());
    }
}
