//! Tables: sorted entries in checksummed blocks, which never change once they are written.

use std::sync::Arc;

use crate::width::{by_width, width};
use ludex_diagnostic::Diagnostic;
use ludex_game::graph::same_state;
use ludex_game::{Error, Limits, Result};
use serde::{Deserialize, Serialize};

use super::block::{self, Entries, PADDING};
use super::pool::{PagePool, StoredPage};
use super::{File, TableFolder};

use crate::layers::keys::less;

/// What a manifest says of a table. The checksum covers the index, which holds the checksums of the blocks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TableSummary {
    pub number: u64,
    pub entries: u64,
    pub blocks: usize,
    /// Of the blocks, without the index.
    pub bytes: u64,
    pub checksum: u32,
    /// The first and the last layer that it holds.
    pub layers: (u64, u64),
}

/// Where a table's blocks are.
pub(super) enum Body {
    /// Less than a page.
    Memory(Vec<u8>),
    Pages(Arc<PagePool>, Vec<StoredPage>),
    /// Opened by each reader, since there may be more tables than a process can have files open.
    File(Arc<dyn TableFolder>),
}

impl Drop for Body {
    fn drop(&mut self) {
        if let Body::Pages(pool, pages) = self {
            pages.drain(..).for_each(|page| pool.discard(page));
        }
    }
}

/// How many words of the index come before a block's first key. One is where the block ends, and the other has its
/// checksum in the top half and its number of entries in the bottom half.
pub(super) const HEADING: usize = 2;

pub struct SortedTable {
    pub summary: TableSummary,
    pub(super) words: usize,
    /// For each block its heading and first key, and then the table's last key.
    pub(super) index: Vec<u64>,
    pub(super) body: Body,
}

impl SortedTable {
    /// Reads and checks the index of a table whose file has `length` bytes, and whose keys have `words` words.
    pub fn open(
        folder: Arc<dyn TableFolder>,
        summary: &TableSummary,
        length: u64,
        words: usize,
    ) -> Result<SortedTable> {
        let index_bytes = 8 * (summary.blocks as u128 * (HEADING + words) as u128 + words as u128);
        let expected = u128::from(summary.bytes) + index_bytes;
        let Some(index_bytes) = usize::try_from(index_bytes).ok().filter(|_| u128::from(length) == expected) else {
            return Err(folder.damaged(summary.number, &format!("has {length} bytes instead of {expected}")));
        };
        let mut bytes = vec![0; index_bytes];
        folder.open(summary.number)?.read_at(&mut bytes, summary.bytes)?;
        let index = bytes.as_chunks().0.iter().map(|word| u64::from_le_bytes(*word)).collect();
        let table = SortedTable { summary: summary.clone(), words, index, body: Body::File(folder) };
        let ends = (0..=summary.blocks).map(|block| table.start(block)).chain([summary.bytes]);
        if crc32fast::hash(&bytes) != summary.checksum || summary.blocks == 0 || !ends.is_sorted() {
            return Err(table.damaged("does not match its checksum"));
        }
        Ok(table)
    }

    /// Checks every block against its checksum, and reports how many entries each has.
    pub fn verify(&self, advance: impl Fn(u64), limits: &Limits) -> Result<()> {
        let mut reader = self.reader();
        for block in 0..self.blocks() {
            limits.check()?;
            advance(reader.check(block)? as u64);
        }
        Ok(())
    }

    /// What the table's file must hold, if the table is so small that it has not been written yet.
    pub fn unwritten_bytes(&self) -> Option<Vec<u8>> {
        let Body::Memory(blocks) = &self.body else { return None };
        Some([&blocks[..], &self.index_bytes()].concat())
    }

    pub(super) fn index_bytes(&self) -> Vec<u8> {
        self.index.iter().flat_map(|word| word.to_le_bytes()).collect()
    }

    fn damaged(&self, how: &str) -> Error {
        match &self.body {
            Body::File(folder) => folder.damaged(self.summary.number, how),
            Body::Memory(_) | Body::Pages(..) => Diagnostic::error(format!("a temporary file {how}")).into(),
        }
    }

    pub fn blocks(&self) -> usize {
        self.summary.blocks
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
        blocks * self.summary.entries.div_ceil(self.blocks() as u64) as usize
    }

    pub(crate) fn reader(&self) -> TableReader<'_> {
        TableReader { table: self, file: None, bytes: Vec::new(), block: None, at: 0, entries: Entries::default() }
    }
}

pub(crate) struct TableReader<'a> {
    pub table: &'a SortedTable,
    file: Option<Box<dyn File>>,
    bytes: Vec<u8>,
    block: Option<usize>,
    /// How far a search has come in `entries`.
    at: usize,
    /// Those of the block that was read last.
    pub entries: Entries,
}

impl TableReader<'_> {
    /// Reads a block and checks it, and gives its number of entries.
    pub fn check(&mut self, block: usize) -> Result<usize> {
        let table = self.table;
        let start = table.start(block);
        let length =
            usize::try_from(table.start(block + 1) - start).map_err(|_| table.damaged("has too long a block"))?;
        self.bytes.resize(length + PADDING, 0);
        let mut bytes = &mut self.bytes[..length];
        match &table.body {
            Body::Memory(all) => bytes.copy_from_slice(&all[start as usize..][..length]),
            Body::Pages(pool, pages) => {
                let page_bytes = pool.page_bytes();
                let mut pages = pages[(start / page_bytes as u64) as usize..].iter();
                let mut within = (start % page_bytes as u64) as usize;
                while let Some(page) = pages.next().filter(|_| !bytes.is_empty()) {
                    let (part, rest) = bytes.split_at_mut(bytes.len().min(page_bytes - within));
                    pool.read(page, std::mem::take(&mut within), part)?;
                    bytes = rest;
                }
            }
            Body::File(folder) => {
                let file = self.file.take().map_or_else(|| folder.open(table.summary.number), Ok)?;
                self.file.insert(file).read_at(bytes, start)?;
            }
        }
        let heading = table.index[block * (HEADING + table.words) + 1];
        if u64::from(crc32fast::hash(&self.bytes[..length])) != heading >> 32 {
            return Err(table.damaged(&format!("does not match its checksum near byte {start}")));
        }
        Ok(heading as u32 as usize)
    }

    pub fn load(&mut self, block: usize) -> Result<&Entries> {
        self.block = None;
        let count = self.check(block)?;
        block::decode(&self.bytes, count, self.table.words, &mut self.entries)
            .ok_or_else(|| self.table.damaged("holds a block that cannot be decoded"))?;
        (self.block, self.at) = (Some(block), 0);
        Ok(&self.entries)
    }

    /// The value of a key, which is not below any that was sought before.
    pub fn seek(&mut self, key: &[u64]) -> Result<Option<u64>> {
        by_width!(key.len(), TableReader::seek_in_width(self, key))
    }

    fn seek_in_width<const WORDS: usize>(&mut self, key: &[u64]) -> Result<Option<u64>> {
        let table = self.table;
        let words = width::<WORDS>(key.len());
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
}

/// Finds keys, in rising order, in several tables. If several have a key, the last table gives its value.
pub(crate) struct TableCursor<'a>(Vec<TableReader<'a>>);

impl<'a> TableCursor<'a> {
    pub(crate) fn new(tables: &'a [SortedTable]) -> TableCursor<'a> {
        TableCursor(tables.iter().rev().map(SortedTable::reader).collect())
    }

    pub(crate) fn seek(&mut self, key: &[u64]) -> Result<Option<(&Entries, u64)>> {
        for reader in &mut self.0 {
            if let Some(value) = reader.seek(key)? {
                return Ok(Some((&reader.entries, value)));
            }
        }
        Ok(None)
    }
}
