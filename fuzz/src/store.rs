//! The reader of stores. An input is a list of changes to an intact store, since random bytes pass no checksum.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use ludex_session::{Engine, Outcome, Placement, Session, SolveOptions, Ties, with_large_stack};
use pretty_assertions::assert_eq;
use serde_json::Value;

use crate::harness::{Harness, origin};

/// Each with a position besides the start to look up. Their values are stored in different ways.
const GAMES: [(&str, &str); 2] = [
    (
        "game Heaps { players a, b
           var heap: array[3] of 0..=3 = [1, 2, 3]
           move take(i in 0..3, n in 1..=heap[i]) { heap[i] -= n }
           win(p) when stuck and mover != p }",
        "take(2, 2)",
    ),
    (
        "game Dice { players a, b
           var die: (1..=3)? = none
           var kept: list[2] of 1..=3 = []
           chance move roll(n in 1..=3) when die == none weight n { die = n }
           move keep(n in 1..=die) { kept += [n]; die = none }
           end when len(kept) == 2
           payoff(p) = kept[index(p)] / 3 }",
        "roll(2); keep(1)",
    ),
];

const MANIFEST: &str = "0-of-1.manifest";
const NUMBERS: [u64; 8] = [0, 1, 2, 63, 64, 1 << 32, 1 << 63, u64::MAX];

type Files = BTreeMap<String, Vec<u8>>;

/// For each game, the files of its store and the answers that they give.
static INTACT: LazyLock<[(Files, Vec<String>); 2]> = LazyLock::new(|| {
    GAMES.map(|(source, later)| {
        let folder = tempfile::tempdir().unwrap();
        let mut session = Harness::without_limits().session;
        start(&mut session, source).unwrap();
        session.solve_all_at(&Placement { store: Some(folder.path().into()), cluster: None }, Ties::default()).unwrap();
        let entries = folder.path().read_dir().unwrap().map(Result::unwrap);
        let files = entries.map(|it| (it.file_name().into_string().unwrap(), fs::read(it.path()).unwrap()));
        let files = files.filter(|(_, bytes)| !bytes.is_empty()).collect();
        (files, answers(&mut session, folder.path(), later).unwrap())
    })
});

/// Damage must be detected or harmless. With the checksums made to fit, any answer will do, but no panic.
pub fn store(bytes: &[u8]) {
    let Some((choices, changes)) = bytes.split_first() else { return };
    let game = usize::from(choices & 1);
    let reseals = choices & 2 != 0;
    let (mut files, expected) = with_large_stack(|| INTACT[game].clone());
    for [file, high, low, byte] in changes.as_chunks().0 {
        let count = files.len();
        let offset = usize::from(u16::from_be_bytes([*high, *low]));
        let bytes = files.values_mut().nth(usize::from(file / 4) % count).unwrap();
        change(bytes, file % 4, offset, *byte);
    }
    if reseals {
        reseal(&mut files);
    }
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    let (source, later) = GAMES[game];
    let mut harness = Harness::new(Engine::Interpreter);
    let session = &mut harness.session;
    let found = with_large_stack(|| start(session, source).and_then(|()| answers(session, folder.path(), later)));
    match harness.checked(found) {
        Some(Ok(found)) if !reseals || changes.is_empty() => assert_eq!(found, expected),
        Some(Err(error)) => assert!(!changes.is_empty(), "{error}"),
        _ => {}
    }
}

fn start(session: &mut Session, source: &str) -> Outcome<()> {
    session.declare(&origin(source))?;
    session.use_game(None)
}

fn answers(session: &mut Session, folder: &Path, later: &str) -> Outcome<Vec<String>> {
    session.use_store(folder)?;
    let first = session.in_use()?.solve(SolveOptions::default())?;
    session.play(later)?;
    let second = session.in_use()?.solve(SolveOptions::default())?;
    Ok([first, second].map(|solved| format!("{:?} {:?}", solved.value, solved.best)).to_vec())
}

fn change(bytes: &mut Vec<u8>, how: u8, offset: usize, byte: u8) {
    let Some(offset) = offset.checked_rem(bytes.len()) else { return };
    match how {
        0 | 1 => bytes[offset] ^= byte,
        2 if byte < 128 => bytes.insert(offset, byte),
        2 => bytes.truncate(offset),
        _ => {
            let start = offset + bytes[offset..].iter().take_while(|it| !it.is_ascii_digit()).count();
            let end = start + bytes[start..].iter().take_while(|it| it.is_ascii_digit()).count();
            let number = NUMBERS.get(usize::from(byte % 16)).copied().unwrap_or((byte / 4).into());
            bytes.splice(start..end, number.to_string().into_bytes());
        }
    }
}

/// Makes the checksums fit again, as far as the store still has its shape. Its tables are of one block each.
fn reseal(files: &mut Files) -> Option<()> {
    let text = String::from_utf8(files[MANIFEST].clone()).ok()?;
    let (format, mut manifest) = (text.lines().next()?, text.lines().nth(1)?.parse::<Value>().ok()?);
    for label in manifest.pointer_mut("/tables/solved")?.as_array_mut()? {
        let table = files.get_mut(&format!("0-of-1.{}.table", label.get("number")?))?;
        let (block, index) = table.split_at_mut_checked(label.get("bytes")?.as_u64()? as usize)?;
        index.get_mut(12..16)?.copy_from_slice(&crc32fast::hash(block).to_le_bytes());
        *label.get_mut("checksum")? = crc32fast::hash(index).into();
    }
    let contents = format!("{format}\n{manifest}\n");
    let sealed = format!("{contents}crc32 {:08x}\n", crc32fast::hash(contents.as_bytes()));
    files.insert(MANIFEST.to_owned(), sealed.into_bytes()).map(drop)
}
