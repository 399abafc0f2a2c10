//! A store's folder: the names of its files, its lock, and the steps that make a checkpoint safe.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use ludex_diagnostic::Diagnostic;
use ludex_game::Result;
use rustc_hash::FxHashSet;

use super::manifest::Manifest;
use super::table::Table;
use crate::errors::{damaged, unwritable};

/// The files of one shard. Shards may share a folder, since each name starts as in `0-of-2.`.
#[derive(Clone)]
pub(crate) struct Names {
    pub folder: PathBuf,
    pub shard: usize,
    pub shards: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Manifest,
    /// A manifest that some other shard may not have written yet.
    Next,
    Lock,
    Table(u64),
}

impl Names {
    fn file(&self, ending: &str) -> PathBuf {
        self.folder.join(format!("{}-of-{}.{ending}", self.shard, self.shards))
    }

    pub fn table(&self, number: u64) -> PathBuf {
        self.file(&format!("{number}.table"))
    }

    pub fn manifest_path(&self) -> PathBuf {
        self.file("manifest")
    }

    pub fn manifest(&self) -> Result<Manifest> {
        self.read(&self.manifest_path())
    }

    fn read(&self, path: &Path) -> Result<Manifest> {
        let manifest = Manifest::read(path)?;
        let is_own = (manifest.shard, manifest.shards) == (self.shard, self.shards);
        if is_own { Ok(manifest) } else { Err(damaged(path, "belongs to another shard")) }
    }
}

/// What a folder holds.
#[derive(Default)]
pub(crate) struct Listing {
    /// Each file of a store, with its shard and the number of shards.
    parts: Vec<(usize, usize, Part)>,
    others: Vec<String>,
}

impl Listing {
    /// A folder that does not exist holds nothing.
    pub fn of(folder: &Path) -> Result<Listing> {
        let names = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect());
        let names: Vec<_> = match names {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            names => names.map_err(|error| {
                Diagnostic::error(format!("cannot open `{}` as the folder of a store: {error}", folder.display()))
            })?,
        };
        let mut listing = Listing::default();
        for name in names.iter().map(|name| name.to_string_lossy()) {
            match parse(&name) {
                Some(part) => listing.parts.push(part),
                None if name.starts_with('.') || name == "lost+found" => {}
                None => listing.others.push(name.into_owned()),
            }
        }
        listing.others.sort();
        Ok(listing)
    }

    /// How many shards the store has, if there is one.
    pub fn shards(&self) -> Option<usize> {
        self.parts.iter().filter(|(.., part)| *part != Part::Lock).map(|(_, shards, _)| *shards).max()
    }

    pub fn has_shard(&self, shard: usize) -> bool {
        self.parts_of(shard).any(|part| matches!(part, Part::Manifest | Part::Table(_)))
    }

    fn parts_of(&self, wanted: usize) -> impl Iterator<Item = Part> {
        self.parts.iter().filter(move |(shard, ..)| *shard == wanted).map(|(.., part)| *part)
    }
}

fn parse(name: &str) -> Option<(usize, usize, Part)> {
    let (prefix, ending) = name.split_once('.')?;
    let (shard, shards) = prefix.split_once("-of-")?;
    let part = match ending {
        "manifest" => Part::Manifest,
        "next" => Part::Next,
        "lock" => Part::Lock,
        _ => Part::Table(ending.strip_suffix(".table")?.parse().ok()?),
    };
    Some((shard.parse().ok()?, shards.parse().ok()?, part)).filter(|(shard, shards, _)| shard < shards)
}

/// The right to write a shard.
pub(crate) struct Folder {
    pub names: Names,
    /// The tables of the manifest.
    saved: FxHashSet<u64>,
    /// The system releases it when the process ends, however that happens.
    _lock: File,
}

impl Folder {
    pub fn lock(names: Names) -> Result<Folder> {
        let (listing, shown) = (Listing::of(&names.folder)?, names.folder.display());
        match (listing.shards(), listing.others.first()) {
            (None, Some(other)) => {
                let message = format!("`{shown}` is not a store, and holds other files, such as `{other}`");
                return Err(Diagnostic::error(message).note("name a new or an empty folder").into());
            }
            (Some(shards), _) if shards != names.shards => {
                let made_by = if shards == 1 { "1 process".to_owned() } else { format!("{shards} processes") };
                let message = format!("the store `{shown}` was made by {made_by}, but this run has {}", names.shards);
                return Err(Diagnostic::error(message)
                    .note("run as many again, or look positions up with `solve` without `--all`")
                    .into());
            }
            _ => {}
        }
        fs::create_dir_all(&names.folder).map_err(|error| unwritable(&names.folder, error))?;
        let path = names.file("lock");
        let lock = File::options().create(true).append(true).open(&path).map_err(|error| unwritable(&path, error))?;
        match lock.try_lock() {
            Ok(()) => Ok(Folder { names, saved: FxHashSet::default(), _lock: lock }),
            Err(TryLockError::WouldBlock) => {
                let error = Diagnostic::error(format!("the store `{shown}` is in use by another run"));
                Err(error.note("wait for that run to end, or name another folder").into())
            }
            Err(TryLockError::Error(error)) => Err(unwritable(&path, error)),
        }
    }

    /// The manifest, unless the shard is new.
    pub fn manifest(&self) -> Result<Option<Manifest>> {
        Listing::of(&self.names.folder)?.has_shard(self.names.shard).then(|| self.names.manifest()).transpose()
    }

    /// A manifest that was proposed whole and never committed.
    pub fn proposal(&self) -> Option<Manifest> {
        self.names.read(&self.names.file("next")).ok()
    }

    /// Puts a checkpoint on the disk, beside the last one.
    pub fn propose<'t>(&self, manifest: &Manifest, tables: impl Iterator<Item = &'t Table>) -> Result<()> {
        let path = self.names.file("next");
        let save = || {
            for table in tables.filter(|table| !self.saved.contains(&table.label.number)) {
                table.save(&self.names.table(table.label.number))?;
            }
            let write = || {
                let mut file = File::create(&path)?;
                file.write_all(manifest.to_text().as_bytes())?;
                file.sync_all()?;
                self.sync()
            };
            write().map_err(|error| unwritable(&path, error))
        };
        save().inspect_err(|_| drop(fs::remove_file(&path)))
    }

    /// Makes the proposal the manifest. Every shard must have made its own.
    pub fn commit(&self) -> Result<()> {
        let path = self.names.manifest_path();
        fs::rename(self.names.file("next"), &path).and_then(|()| self.sync()).map_err(|error| unwritable(&path, error))
    }

    /// Deletes all that the committed manifest does not name.
    pub fn tidy(&mut self, manifest: &Manifest) -> Result<()> {
        self.saved = manifest.tables.iter().map(|label| label.number).collect();
        let _ = fs::remove_file(self.names.file("next"));
        for part in Listing::of(&self.names.folder)?.parts_of(self.names.shard) {
            if let Part::Table(number) = part
                && !self.saved.contains(&number)
            {
                let path = self.names.table(number);
                fs::remove_file(&path).map_err(|error| unwritable(&path, error))?;
            }
        }
        Ok(())
    }

    /// Deletes the tables of an unfinished round, unless a proposal stands that others may have committed.
    pub fn abandon(&mut self) -> Result<()> {
        if self.names.file("next").exists() { Ok(()) } else { self.tidy(&self.names.manifest()?) }
    }

    /// Makes the folder's list of names outlast a loss of power, where the system needs to be asked.
    fn sync(&self) -> io::Result<()> {
        if cfg!(unix) { File::open(&self.names.folder)?.sync_all() } else { Ok(()) }
    }
}
