//! Pages that stay in memory while there is room, and otherwise go to a scratch file.
//!
//! The file has no name, so the system takes it back however the process ends.

use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::sync::OnceLock;

use ludex_diagnostic::Diagnostic;
use ludex_game::{Error, Result};
use parking_lot::{Mutex, MutexGuard};

use crate::budget::Budget;
use crate::errors::{unreadable, unwritable};

pub(crate) type Page = Box<[u64]>;

/// A page's place in the file.
pub(crate) type Slot = u64;

pub(crate) enum Kept {
    Memory(Page),
    Disk(Slot),
}

pub(crate) struct Spool {
    folder: PathBuf,
    budget: Budget,
    /// Whether the folder is the system's, which is not ours to fill.
    is_temporary: bool,
    file: OnceLock<File>,
    stock: Mutex<Stock>,
}

#[derive(Default)]
struct Stock {
    lent_pages: usize,
    free_pages: Vec<Page>,
    slots: Slot,
    free_slots: Vec<Slot>,
}

impl Spool {
    pub fn new(store: Option<PathBuf>, budget: Budget) -> Spool {
        let (is_temporary, folder) = (store.is_none(), store.unwrap_or_else(std::env::temp_dir));
        Spool { folder, budget, is_temporary, file: OnceLock::new(), stock: Mutex::default() }
    }

    pub fn page_bytes(&self) -> usize {
        self.budget.page_words * size_of::<u64>()
    }

    /// A page that may hold anything.
    pub fn borrow(&self) -> Page {
        let mut stock = self.stock();
        stock.lent_pages += 1;
        stock.free_pages.pop().unwrap_or_else(|| vec![0; self.budget.page_words].into())
    }

    /// The empty page, which stands for none, may be given back too.
    pub fn give_back(&self, page: Page) {
        if !page.is_empty() {
            let mut stock = self.stock();
            stock.lent_pages -= 1;
            stock.free_pages.push(page);
        }
    }

    pub fn keep(&self, page: Page) -> Result<Kept> {
        if self.stock().lent_pages <= self.budget.pages {
            return Ok(Kept::Memory(page));
        }
        let slot = self.write(bytemuck::cast_slice(&page));
        self.give_back(page);
        slot.map(Kept::Disk)
    }

    pub fn fetch(&self, kept: Kept) -> Result<Page> {
        match kept {
            Kept::Memory(page) => Ok(page),
            Kept::Disk(slot) => {
                let mut page = self.borrow();
                self.read(slot, 0, bytemuck::cast_slice_mut(&mut page))?;
                self.discard(Kept::Disk(slot));
                Ok(page)
            }
        }
    }

    pub fn discard(&self, kept: Kept) {
        match kept {
            Kept::Memory(page) => self.give_back(page),
            Kept::Disk(slot) => self.stock().free_slots.push(slot),
        }
    }

    /// Writes at most a page.
    pub fn write(&self, bytes: &[u8]) -> Result<Slot> {
        let mut stock = self.stock();
        if self.file.get().is_none() {
            let file = tempfile::tempfile_in(&self.folder).map_err(|error| self.unwritable(error))?;
            self.file.get_or_init(|| file);
        }
        let slot = stock.free_slots.pop().unwrap_or(stock.slots);
        stock.slots = stock.slots.max(slot + 1);
        drop(stock);
        let offset = slot * self.page_bytes() as u64;
        if self.is_temporary && offset >= self.budget.temporary_bytes {
            let gibibytes = self.budget.temporary_bytes >> 30;
            let message =
                format!("the memory limit was reached, and then the limit of {gibibytes} GiB of temporary files");
            return Err(Diagnostic::limit(message).note("`--store DIR` may use a whole disk, and can resume").into());
        }
        write_at(self.file(), bytes, offset).map_err(|error| self.unwritable(error))?;
        Ok(slot)
    }

    pub fn read(&self, slot: Slot, start: usize, bytes: &mut [u8]) -> Result<()> {
        let offset = slot * self.page_bytes() as u64 + start as u64;
        read_at(self.file(), bytes, offset).map_err(|error| unreadable(&self.folder, error))
    }

    fn unwritable(&self, error: io::Error) -> Error {
        let error = unwritable(&self.folder, error);
        if !self.is_temporary {
            return error;
        }
        let advice = "the positions outgrew the memory limit; `--store DIR` or TMPDIR chooses another folder for them";
        error.into_diagnostic().note(advice).into()
    }

    fn file(&self) -> &File {
        self.file.get().expect("the file is made before its first slot")
    }

    fn stock(&self) -> MutexGuard<'_, Stock> {
        self.stock.lock()
    }
}

#[cfg(unix)]
fn write_at(file: &File, bytes: &[u8], offset: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::write_all_at(file, bytes, offset)
}

#[cfg(unix)]
pub(super) fn read_at(file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, bytes, offset)
}

#[cfg(windows)]
fn write_at(file: &File, bytes: &[u8], offset: u64) -> io::Result<()> {
    let written = std::os::windows::fs::FileExt::seek_write(file, bytes, offset)?;
    if written == bytes.len() { Ok(()) } else { Err(io::ErrorKind::StorageFull.into()) }
}

#[cfg(windows)]
pub(super) fn read_at(file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    let read = std::os::windows::fs::FileExt::seek_read(file, bytes, offset)?;
    if read == bytes.len() { Ok(()) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
}
