//! Writes tables: to a buffer while they are small, and then to a store's folder or to the pool of pages.

use std::sync::Arc;

use ludex_game::Result;

use super::block::{Block, Entries};

use super::pool::PagePool;
use super::table::{Body, SortedTable, TableSummary};
use super::{File, TableFolder};

/// Where new tables go, and how they are numbered.
pub(crate) struct TableMaker {
    pub pool: Arc<PagePool>,
    /// Present if there is a store.
    pub folder: Option<Arc<dyn TableFolder>>,
    pub words: usize,
    pub block_entries: usize,
    pub next_number: u64,
}

impl TableMaker {
    pub fn writer(&mut self, layers: (u64, u64)) -> TableWriter {
        self.next_number += 1;
        let summary = TableSummary { number: self.next_number, layers, ..TableSummary::default() };
        TableWriter {
            folder: self.folder.clone(),
            table: SortedTable { summary, words: self.words, index: Vec::new(), body: Body::Memory(Vec::new()) },
            pool: self.pool.clone(),
            block_entries: self.block_entries,
            waiting: Entries::default(),
            unwritten: Vec::new(),
            last_key: Vec::new(),
            file: None,
            written_bytes: 0,
        }
    }

    /// A table that holds these sorted keys, all with the number of their layer.
    pub fn layer(&mut self, keys: &[u64], layer: u64) -> Result<Option<SortedTable>> {
        let mut writer = self.writer((layer, layer));
        writer.extend(keys, layer)?;
        writer.finish()
    }

    /// Tables with up to this many entries are merged, so that a long, thin game does not make a file of each layer.
    pub fn small_table(&self) -> u64 {
        32 * self.block_entries as u64
    }
}

pub(crate) struct TableWriter {
    table: SortedTable,
    pool: Arc<PagePool>,
    folder: Option<Arc<dyn TableFolder>>,
    block_entries: usize,
    /// The entries that have yet to fill a block.
    waiting: Entries,
    unwritten: Vec<u8>,
    last_key: Vec<u64>,
    file: Option<Box<dyn File>>,
    written_bytes: u64,
}

impl TableWriter {
    pub fn push(&mut self, key: &[u64], from: &Entries, value: u64) -> Result<()> {
        self.waiting.push(key, from, value);
        if self.waiting.len() == self.block_entries { self.end_block() } else { Ok(()) }
    }

    /// Adds keys that all have one value.
    pub fn extend(&mut self, mut keys: &[u64], value: u64) -> Result<()> {
        let words = self.table.words;
        while !keys.is_empty() {
            let count = (self.block_entries - self.waiting.len()).min(keys.len() / words);
            self.waiting.keys.extend_from_slice(&keys[..count * words]);
            self.waiting.values.resize(self.waiting.len() + count, value);
            keys = &keys[count * words..];
            if self.waiting.len() == self.block_entries {
                self.end_block()?;
            }
        }
        Ok(())
    }

    fn end_block(&mut self) -> Result<()> {
        let block = Block::encode(&self.waiting.keys, &self.waiting.values, &self.waiting.records);
        self.waiting.clear();
        self.append(block)
    }

    /// Adds a whole block. It must not follow single entries that have yet to fill one.
    pub fn append(&mut self, mut block: Block) -> Result<()> {
        let SortedTable { summary, index, words, .. } = &mut self.table;
        summary.blocks += 1;
        summary.entries += block.entries as u64;
        summary.bytes += block.bytes.len() as u64;
        self.last_key = block.bounds.split_off(*words);
        index.extend([summary.bytes, u64::from(block.checksum) << 32 | block.entries as u64]);
        index.append(&mut block.bounds);
        self.unwritten.append(&mut block.bytes);
        if self.unwritten.len() >= self.pool.page_bytes() { self.write(false) } else { Ok(()) }
    }

    fn write(&mut self, is_last: bool) -> Result<()> {
        let mut count = self.unwritten.len();
        if let Some(folder) = &self.folder {
            let file = self.file.take().map_or_else(|| folder.create(self.table.summary.number), Ok)?;
            self.file.insert(file).write_at(&self.unwritten, self.written_bytes)?;
            self.table.body = Body::File(folder.clone());
        } else {
            if let Body::Memory(_) = self.table.body {
                self.table.body = Body::Pages(self.pool.clone(), Vec::new());
            }
            let Body::Pages(pool, pages) = &mut self.table.body else { unreachable!("only a store has files") };
            count -= if is_last { 0 } else { count % pool.page_bytes() };
            for bytes in self.unwritten[..count].chunks(pool.page_bytes()) {
                pages.push(pool.keep_bytes(bytes)?);
            }
        }
        self.written_bytes += count as u64;
        self.unwritten.drain(..count);
        Ok(())
    }

    /// Returns `None` if there were no entries.
    pub fn finish(mut self) -> Result<Option<SortedTable>> {
        if self.waiting.len() > 0 {
            self.end_block()?;
        }
        if self.table.summary.entries == 0 {
            return Ok(None);
        }
        self.table.index.append(&mut self.last_key);
        let index = self.table.index_bytes();
        self.table.summary.checksum = crc32fast::hash(&index);
        match &mut self.table.body {
            Body::Memory(bytes) => *bytes = self.unwritten,
            Body::Pages(..) => self.write(true)?,
            Body::File(_) => {
                self.unwritten.extend(index);
                self.write(true)?;
            }
        }
        Ok(Some(self.table))
    }
}
