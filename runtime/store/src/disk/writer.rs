//! Writes tables: to memory while they are small, and then to the store's folder or the scratch file.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ludex_game::Result;

use super::block::{Block, Entries};
use super::folder::Names;
use super::spool::Spool;
use super::table::{Body, Label, Table};
use crate::errors::unwritable;

/// Where new tables go, and how they are numbered.
pub(crate) struct Shelf {
    pub spool: Arc<Spool>,
    /// Present if there is a store.
    pub names: Option<Names>,
    pub words: usize,
    pub block_entries: usize,
    pub next_number: u64,
}

impl Shelf {
    pub fn writer(&mut self, layers: (u64, u64)) -> Writer {
        self.next_number += 1;
        let label = Label { number: self.next_number, layers, ..Label::default() };
        Writer {
            path: self.names.as_ref().map(|names| names.table(label.number)),
            table: Table { label, words: self.words, index: Vec::new(), body: Body::Memory(Vec::new()) },
            spool: self.spool.clone(),
            block_entries: self.block_entries,
            waiting: Entries::default(),
            unwritten: Vec::new(),
            last_key: Vec::new(),
            file: None,
        }
    }

    /// A table that holds these sorted keys, all with the number of their layer.
    pub fn layer(&mut self, keys: &[u64], layer: u64) -> Result<Option<Table>> {
        let mut writer = self.writer((layer, layer));
        writer.extend(keys, layer)?;
        writer.finish()
    }

    /// Tables with up to this many entries are merged, so that a long, thin game does not make a file of each layer.
    pub fn small_table(&self) -> u64 {
        32 * self.block_entries as u64
    }
}

pub(crate) struct Writer {
    table: Table,
    spool: Arc<Spool>,
    path: Option<PathBuf>,
    block_entries: usize,
    /// Less than a block.
    waiting: Entries,
    unwritten: Vec<u8>,
    last_key: Vec<u64>,
    file: Option<File>,
}

impl Writer {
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

    /// No single entry may be waiting.
    pub fn append(&mut self, mut block: Block) -> Result<()> {
        let Table { label, index, words, .. } = &mut self.table;
        label.blocks += 1;
        label.entries += block.entries as u64;
        label.bytes += block.bytes.len() as u64;
        self.last_key = block.bounds.split_off(*words);
        index.extend([label.bytes, u64::from(block.checksum) << 32 | block.entries as u64]);
        index.append(&mut block.bounds);
        self.unwritten.append(&mut block.bytes);
        if self.unwritten.len() >= self.spool.page_bytes() { self.write(false) } else { Ok(()) }
    }

    fn write(&mut self, is_last: bool) -> Result<()> {
        let mut count = self.unwritten.len();
        if let Some(path) = &self.path {
            let file = self.file.take().map_or_else(|| File::create(path), Ok);
            let written = file.and_then(|file| self.file.insert(file).write_all(&self.unwritten));
            written.map_err(|error| unwritable(path, error))?;
            self.table.body = Body::File(path.clone());
        } else {
            if let Body::Memory(_) = self.table.body {
                self.table.body = Body::Scratch(self.spool.clone(), Vec::new());
            }
            let Body::Scratch(spool, slots) = &mut self.table.body else { unreachable!("only a store has files") };
            count -= if is_last { 0 } else { count % spool.page_bytes() };
            for page in self.unwritten[..count].chunks(spool.page_bytes()) {
                slots.push(spool.write(page)?);
            }
        }
        self.unwritten.drain(..count);
        Ok(())
    }

    /// There is no empty table.
    pub fn finish(mut self) -> Result<Option<Table>> {
        if self.waiting.len() > 0 {
            self.end_block()?;
        }
        if self.table.label.entries == 0 {
            return Ok(None);
        }
        self.table.index.append(&mut self.last_key);
        let index = self.table.index_bytes();
        self.table.label.checksum = crc32fast::hash(&index);
        match &mut self.table.body {
            Body::Memory(bytes) => *bytes = self.unwritten,
            Body::Scratch(..) => self.write(true)?,
            Body::File(_) => {
                self.unwritten.extend(index);
                self.write(true)?;
            }
        }
        Ok(Some(self.table))
    }
}

impl Table {
    fn index_bytes(&self) -> Vec<u8> {
        self.index.iter().flat_map(|word| word.to_le_bytes()).collect()
    }

    /// Makes sure that a table of a store is on its disk, where it outlasts a loss of power.
    pub fn save(&self, path: &Path) -> Result<()> {
        let save = || {
            let Body::Memory(bytes) = &self.body else { return File::options().write(true).open(path)?.sync_all() };
            let mut file = File::create(path)?;
            file.write_all(&[&bytes[..], &self.index_bytes()].concat())?;
            file.sync_all()
        };
        save().map_err(|error| unwritable(path, error))
    }
}
