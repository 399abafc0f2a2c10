//! A store's folder: the names of its files, its lock, and the steps that make a checkpoint safe.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ludex_diagnostic::Diagnostic;
use ludex_game::{Error, Result};
use ludex_solve::layers::{self, SortedTable, TableFolder, TableSummary};
use rustc_hash::FxHashSet;

use crate::errors::{damaged, unreadable, unwritable};
use crate::files::OpenFile;
use crate::manifest::Manifest;

/// The files of one shard. Shards may share a folder, since each name starts as in `0-of-2.`.
#[derive(Clone)]
pub(crate) struct ShardFiles {
    pub folder: PathBuf,
    pub shard: usize,
    pub shards: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum FileKind {
    Manifest,
    /// A manifest that some other shard may not have written yet.
    Next,
    Lock,
    Table(u64),
}

impl ShardFiles {
    fn file(&self, ending: &str) -> PathBuf {
        self.folder.join(format!("{}-of-{}.{ending}", self.shard, self.shards))
    }

    pub fn table(&self, number: u64) -> PathBuf {
        self.file(&format!("{number}.table"))
    }

    pub fn open_table(&self, summary: &TableSummary, words: usize) -> Result<SortedTable> {
        let path = self.table(summary.number);
        let length = fs::metadata(&path).map_err(|error| unreadable(&path, error))?.len();
        SortedTable::open(Arc::new(self.clone()), summary, length, words)
    }

    /// Makes sure that a table is on the disk, where it outlasts a loss of power.
    fn sync_table(&self, table: &SortedTable) -> Result<()> {
        let path = self.table(table.summary.number);
        let written = table.unwritten_bytes().map_or(Ok(()), |bytes| fs::write(&path, bytes));
        let synced = written.and_then(|()| File::options().write(true).open(&path)?.sync_all());
        synced.map_err(|error| unwritable(&path, error))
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

impl TableFolder for ShardFiles {
    fn create(&self, table: u64) -> Result<Box<dyn layers::File>> {
        let path = self.table(table);
        Ok(Box::new(OpenFile { file: File::create(&path).map_err(|error| unwritable(&path, error))?, path }))
    }

    fn open(&self, table: u64) -> Result<Box<dyn layers::File>> {
        let path = self.table(table);
        Ok(Box::new(OpenFile { file: File::open(&path).map_err(|error| unreadable(&path, error))?, path }))
    }

    fn damaged(&self, table: u64, how: &str) -> Error {
        damaged(&self.table(table), how)
    }
}

/// What a folder holds.
#[derive(Default)]
pub(crate) struct FolderListing {
    /// Each file of a store, with its shard and the number of shards.
    parts: Vec<(usize, usize, FileKind)>,
    others: Vec<String>,
}

impl FolderListing {
    /// A folder that does not exist holds nothing.
    pub fn of(folder: &Path) -> Result<FolderListing> {
        let names = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect());
        let names: Vec<_> = match names {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            names => names.map_err(|error| {
                Diagnostic::error(format!("cannot open `{}` as the folder of a store: {error}", folder.display()))
            })?,
        };
        let mut listing = FolderListing::default();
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
        self.parts.iter().filter(|(.., part)| *part != FileKind::Lock).map(|(_, shards, _)| *shards).max()
    }

    pub fn has_shard(&self, shard: usize) -> bool {
        self.parts_of(shard).any(|part| matches!(part, FileKind::Manifest | FileKind::Table(_)))
    }

    fn parts_of(&self, wanted: usize) -> impl Iterator<Item = FileKind> {
        self.parts.iter().filter(move |(shard, ..)| *shard == wanted).map(|(.., part)| *part)
    }
}

fn parse(name: &str) -> Option<(usize, usize, FileKind)> {
    let (prefix, ending) = name.split_once('.')?;
    let (shard, shards) = prefix.split_once("-of-")?;
    let part = match ending {
        "manifest" => FileKind::Manifest,
        "next" => FileKind::Next,
        "lock" => FileKind::Lock,
        _ => FileKind::Table(ending.strip_suffix(".table")?.parse().ok()?),
    };
    Some((shard.parse().ok()?, shards.parse().ok()?, part)).filter(|(shard, shards, _)| shard < shards)
}

/// The right to write a shard.
pub(crate) struct LockedFolder {
    pub names: ShardFiles,
    /// The tables of the manifest.
    saved: FxHashSet<u64>,
    /// The system releases it when the process ends, however that happens.
    _lock: File,
}

impl LockedFolder {
    pub fn lock(names: ShardFiles) -> Result<LockedFolder> {
        let listing = FolderListing::of(&names.folder)?;
        let shown = names.folder.display();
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
        // Windows cannot lock a file that is open only for appending.
        let lock = File::options().create(true).write(true).truncate(false).open(&path);
        let lock = lock.map_err(|error| unwritable(&path, error))?;
        match lock.try_lock() {
            Ok(()) => Ok(LockedFolder { names, saved: FxHashSet::default(), _lock: lock }),
            Err(TryLockError::WouldBlock) => {
                let error = Diagnostic::error(format!("the store `{shown}` is in use by another run"));
                Err(error.note("wait for that run to end, or name another folder").into())
            }
            Err(TryLockError::Error(error)) => Err(unwritable(&path, error)),
        }
    }

    /// The manifest, unless the shard is new.
    pub fn manifest(&self) -> Result<Option<Manifest>> {
        FolderListing::of(&self.names.folder)?.has_shard(self.names.shard).then(|| self.names.manifest()).transpose()
    }

    /// A manifest that was proposed whole and never committed.
    pub fn proposal(&self) -> Option<Manifest> {
        self.names.read(&self.names.file("next")).ok()
    }

    /// Puts a checkpoint on the disk, beside the last one.
    pub fn propose<'t>(&self, manifest: &Manifest, tables: impl Iterator<Item = &'t SortedTable>) -> Result<()> {
        let path = self.names.file("next");
        let save = || {
            for table in tables.filter(|table| !self.saved.contains(&table.summary.number)) {
                self.names.sync_table(table)?;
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
        self.saved = manifest.tables.iter().map(|summary| summary.number).collect();
        let _ = fs::remove_file(self.names.file("next"));
        for part in FolderListing::of(&self.names.folder)?.parts_of(self.names.shard) {
            if let FileKind::Table(number) = part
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
