//! Runs the fuzz targets on their seeds, on what they once found, and on a few mutations.

use std::fs;
use std::path::{Path, PathBuf};

/// The files in these folders of the project.
fn files(folders: &[&str]) -> Vec<(PathBuf, Vec<u8>)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let entries = folders.iter().flat_map(|folder| root.join(folder).read_dir().unwrap());
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_file()).collect();
    paths.sort();
    assert!(!paths.is_empty());
    paths.into_iter().map(|path| (path.clone(), fs::read(path).unwrap())).collect()
}

fn replay(target: fn(&[u8]), folders: &[&str]) {
    for (path, bytes) in files(folders) {
        println!("{}", path.display());
        target(&bytes);
    }
}

#[test]
fn the_readers_keep_their_laws() {
    replay(ludex_fuzz::parser, &["fuzz/seeds/game", "fuzz/seeds/gambit", "tests/diagnostics", "tests/games"]);
    replay(ludex_fuzz::formatter, &["fuzz/seeds/game", "tests/diagnostics"]);
    replay(ludex_fuzz::outline, &["fuzz/seeds/game"]);
    replay(ludex_fuzz::store, &["fuzz/seeds/store"]);
    replay(ludex_fuzz::gambit, &["fuzz/seeds/gambit"]);
    replay(ludex_fuzz::spreadsheet, &["fuzz/seeds/spreadsheet"]);
    replay(ludex_fuzz::pgsolver, &["fuzz/seeds/pgsolver"]);
}

#[test]
fn the_compiler_keeps_its_laws() {
    replay(ludex_fuzz::script, &["fuzz/seeds/game"]);
    replay(ludex_fuzz::engines, &["fuzz/seeds/game"]);
}

#[test]
fn mutation_gives_other_source_that_parses() {
    let text = ludex_stdlib::source("nim").unwrap();
    let mut changed = 0;
    for seed in 0..30 {
        let mut bytes = [text.as_bytes(), &[0; 200]].concat();
        let Some(length) = ludex_fuzz::mutate(&mut bytes, text.len(), text.len() + 200, seed) else { continue };
        let mutated = str::from_utf8(&bytes[..length]).unwrap();
        assert!(mutated != text && ludex_grammar::parse_file(ludex_diagnostic::FileId(0), mutated).is_ok());
        changed += 1;
    }
    assert!(changed > 20);
}

#[test]
fn tables_with_random_edits_keep_their_laws() {
    const PIECES: [&str; 20] =
        [",", ";", "\"", "\n", "\r", " ", "\\", "'", "=", "-", "1", "0", ".", "/", "e", "é", "`", "(", "\t", ""];
    for (_, seed) in files(&["fuzz/seeds/spreadsheet"]) {
        for number in 0..600 {
            let (mut bytes, mut random) = (seed.clone(), ludex_game::Random::stream(number, 0));
            for _ in 0..=random.below(4) {
                let start = random.below(bytes.len());
                bytes.splice(start..start + random.below(2), random.pick(&PIECES).bytes());
            }
            println!("{:?}", String::from_utf8_lossy(&bytes));
            ludex_fuzz::spreadsheet(&bytes);
        }
    }
}
