//! Tables: sorted entries in checksummed blocks, which never change once they are written.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ludex_game::Result;
use ludex_game::graph::same_state;
use ludex_solve::{by_width, width};
use serde::{Deserialize, Serialize};

use super::block::{self, Entries, PADDING};
use super::spool::{Kept, Slot, Spool, read_at};
use crate::errors::{damaged, unreadable};
use crate::keys::less;

/// What a manifest says of a table. The checksum covers the index, which holds the checksums of the blocks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Label {
    pub number: u64,
    pub entries: u64,
    pub blocks: usize,
    /// Of the blocks, without the index.
    pub bytes: u64,
    pub checksum: u32,
    /// The first and the last layer that it holds.
    pub layers: (u64, u64),
}

pub(super) enum Body {
    Memory(Vec<u8>),
    Scratch(Arc<Spool>, Vec<Slot>),
    /// Opened by each reader, since there may be more tables than a process can have files open.
    File(PathBuf),
}

impl Drop for Body {
    fn drop(&mut self) {
        if let Body::Scratch(spool, slots) = self {
            slots.iter().for_each(|slot| spool.discard(Kept::Disk(*slot)));
        }
    }
}

/// The words that describe a block before its first key: where it ends, and its checksum above its number of entries.
pub(super) const HEADING: usize = 2;

pub(crate) struct Table {
    pub label: Label,
    pub(super) words: usize,
    /// For each block its heading and first key, and then the table's last key.
    pub(super) index: Vec<u64>,
    pub(super) body: Body,
}

impl Table {
    pub fn open(path: PathBuf, label: &Label, words: usize) -> Result<Table> {
        let file = File::open(&path).map_err(|error| unreadable(&path, error))?;
        let length = file.metadata().map_err(|error| unreadable(&path, error))?.len();
        let index_bytes = 8 * (label.blocks as u128 * (HEADING + words) as u128 + words as u128);
        let expected = u128::from(label.bytes) + index_bytes;
        if u128::from(length) != expected {
            return Err(damaged(&path, &format!("has {length} bytes instead of {expected}")));
        }
        let mut bytes = vec![0; index_bytes as usize];
        read_at(&file, &mut bytes, label.bytes).map_err(|error| unreadable(&path, error))?;
        let index = bytes.as_chunks().0.iter().map(|word| u64::from_le_bytes(*word)).collect();
        let table = Table { label: label.clone(), words, index, body: Body::File(path.clone()) };
        let ends = (0..=label.blocks).map(|block| table.start(block)).chain([label.bytes]);
        if crc32fast::hash(&bytes) != label.checksum || label.blocks == 0 || !ends.is_sorted() {
            return Err(damaged(&path, "does not match its checksum"));
        }
        Ok(table)
    }

    pub fn blocks(&self) -> usize {
        self.label.blocks
    }

    pub fn first_key(&self, block: usize) -> &[u64] {
        &self.index[block * (HEADING + self.words) + HEADING..][..self.words]
    }

    fn last_key(&self) -> &[u64] {
        &self.index[self.index.len() - self.words..]
    }

    /// Where a block starts in the file.
    fn start(&self, block: usize) -> u64 {
        block.checked_sub(1).map_or(0, |before| self.index[before * (HEADING + self.words)])
    }

    /// The last block that starts no later than a key, or else the first.
    fn block_of(&self, key: &[u64]) -> usize {
        let (mut low, mut high) = (0, self.blocks());
        while high - low > 1 {
            let middle = (low + high) / 2;
            *(if key < self.first_key(middle) { &mut high } else { &mut low }) = middle;
        }
        low
    }

    /// The blocks that may hold keys from `low` up to `high`.
    pub fn blocks_between(&self, low: Option<&[u64]>, high: Option<&[u64]>) -> std::ops::Range<usize> {
        if low.is_some_and(|low| self.last_key() < low) || high.is_some_and(|high| high < self.first_key(0)) {
            return 0..0;
        }
        low.map_or(0, |low| self.block_of(low))..high.map_or(self.blocks(), |high| self.block_of(high) + 1)
    }

    /// An estimate of the entries in so many blocks.
    pub fn entries_in(&self, blocks: usize) -> usize {
        blocks * self.label.entries.div_ceil(self.blocks() as u64) as usize
    }

    pub fn reader(&self) -> Reader<'_> {
        Reader { table: self, file: None, bytes: Vec::new(), block: None, at: 0, entries: Entries::default() }
    }
}

pub(crate) struct Reader<'a> {
    pub table: &'a Table,
    file: Option<File>,
    bytes: Vec<u8>,
    block: Option<usize>,
    /// How far a search has come in `entries`.
    at: usize,
    /// Those of the block that was read last.
    pub entries: Entries,
}

impl Reader<'_> {
    /// Reads a block and checks it, and gives its number of entries.
    pub fn check(&mut self, block: usize) -> Result<usize> {
        let table = self.table;
        let (start, length) = (table.start(block), (table.start(block + 1) - table.start(block)) as usize);
        self.bytes.resize(length + PADDING, 0);
        let mut bytes = &mut self.bytes[..length];
        match &table.body {
            Body::Memory(all) => bytes.copy_from_slice(&all[start as usize..][..length]),
            Body::Scratch(spool, slots) => {
                let page = spool.page_bytes() as u64;
                let (mut slots, mut within) = (slots[(start / page) as usize..].iter(), (start % page) as usize);
                while let Some(slot) = slots.next().filter(|_| !bytes.is_empty()) {
                    let (part, rest) = bytes.split_at_mut(bytes.len().min(page as usize - within));
                    spool.read(*slot, std::mem::take(&mut within), part)?;
                    bytes = rest;
                }
            }
            Body::File(path) => {
                let file = self.file.take().map_or_else(|| File::open(path), Ok);
                let read = file.and_then(|file| read_at(self.file.insert(file), bytes, start));
                read.map_err(|error| unreadable(path, error))?;
            }
        }
        let heading = table.index[block * (HEADING + table.words) + 1];
        if u64::from(crc32fast::hash(&self.bytes[..length])) != heading >> 32 {
            return Err(damaged(self.path(), &format!("does not match its checksum near byte {start}")));
        }
        Ok(heading as u32 as usize)
    }

    pub fn load(&mut self, block: usize) -> Result<&Entries> {
        self.block = None;
        let count = self.check(block)?;
        block::decode(&self.bytes, count, self.table.words, &mut self.entries)
            .ok_or_else(|| damaged(self.path(), "holds a block that cannot be decoded"))?;
        (self.block, self.at) = (Some(block), 0);
        Ok(&self.entries)
    }

    /// The value of a key, which is not below any that was sought before.
    pub fn seek(&mut self, key: &[u64]) -> Result<Option<u64>> {
        by_width!(key.len(), Reader::seek_in_width(self, key))
    }

    fn seek_in_width<const WORDS: usize>(&mut self, key: &[u64]) -> Result<Option<u64>> {
        let (table, words) = (self.table, width::<WORDS>(key.len()));
        if less::<WORDS>(key, table.first_key(0)) || less::<WORDS>(table.last_key(), key) {
            return Ok(None);
        }
        let is_passed = |block: usize| block + 1 < table.blocks() && !less::<WORDS>(key, table.first_key(block + 1));
        if self.block.is_none_or(is_passed) {
            self.load(table.block_of(key))?;
        }
        for stored in self.entries.keys[self.at * words..].chunks_exact(words) {
            if !less::<WORDS>(stored, key) {
                return Ok(same_state(stored, key).then(|| self.entries.values[self.at]));
            }
            self.at += 1;
        }
        Ok(None)
    }

    /// The least entry that has not been passed.
    pub fn peek(&mut self) -> Result<Option<(&[u64], &Entries, u64)>> {
        while self.at == self.entries.len() {
            match self.block.map_or(0, |block| block + 1) {
                next if next == self.table.blocks() => return Ok(None),
                next => self.load(next)?,
            };
        }
        let words = self.table.words;
        Ok(Some((&self.entries.keys[self.at * words..][..words], &self.entries, self.entries.values[self.at])))
    }

    pub fn pass(&mut self) {
        self.at += 1;
    }

    fn path(&self) -> &Path {
        if let Body::File(path) = &self.table.body { path } else { Path::new("a temporary file") }
    }
}

/// Seeks keys in rising order among several tables, of which the latest to hold a key has its value.
pub(crate) struct Seeker<'a>(Vec<Reader<'a>>);

impl<'a> Seeker<'a> {
    pub fn new(tables: &'a [Table]) -> Seeker<'a> {
        Seeker(tables.iter().rev().map(Table::reader).collect())
    }

    pub fn seek(&mut self, key: &[u64]) -> Result<Option<(&Entries, u64)>> {
        for reader in &mut self.0 {
            if let Some(value) = reader.seek(key)? {
                return Ok(Some((&reader.entries, value)));
            }
        }
        Ok(None)
    }
}
