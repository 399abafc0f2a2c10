//! Pages that stay in memory while there is room, and otherwise go to a scratch file, if there is one.

use std::sync::Arc;

use ludex_game::Result;
use parking_lot::Mutex;

use super::File;
use crate::layers::MemoryPlan;

pub(crate) type Page = Box<[u64]>;

pub(crate) enum StoredPage {
    Memory(Page),
    /// Its offset in the scratch file.
    Disk(u64),
}

pub(crate) struct PagePool {
    plan: MemoryPlan,
    scratch: Option<Arc<dyn File>>,
    stock: Mutex<Stock>,
}

#[derive(Default)]
struct Stock {
    lent_pages: usize,
    free_pages: Vec<Page>,
    file_bytes: u64,
    free_offsets: Vec<u64>,
}

impl PagePool {
    pub fn new(plan: MemoryPlan, scratch: Option<Arc<dyn File>>) -> PagePool {
        PagePool { plan, scratch, stock: Mutex::default() }
    }

    pub fn page_bytes(&self) -> usize {
        self.plan.page_words * size_of::<u64>()
    }

    /// A page that may hold anything.
    pub fn borrow(&self) -> Page {
        let mut stock = self.stock.lock();
        stock.lent_pages += 1;
        stock.free_pages.pop().unwrap_or_else(|| vec![0; self.plan.page_words].into())
    }

    /// The empty page, which stands for none, may be given back too.
    pub fn give_back(&self, page: Page) {
        if !page.is_empty() {
            let mut stock = self.stock.lock();
            stock.lent_pages -= 1;
            stock.free_pages.push(page);
        }
    }

    /// Stores a page of a queue, which will be read within the round.
    pub fn keep(&self, page: Page) -> Result<StoredPage> {
        self.keep_within(page, self.plan.pages)
    }

    /// Stores at most a page of a table. Tables live long and are seldom read, so they leave most memory to queues.
    pub fn keep_bytes(&self, bytes: &[u8]) -> Result<StoredPage> {
        let mut page = self.borrow();
        bytemuck::cast_slice_mut(&mut page)[..bytes.len()].copy_from_slice(bytes);
        self.keep_within(page, self.plan.pages / 4)
    }

    fn keep_within(&self, page: Page, most_lent: usize) -> Result<StoredPage> {
        let mut stock = self.stock.lock();
        let Some(scratch) = self.scratch.as_ref().filter(|_| stock.lent_pages > most_lent) else {
            return Ok(StoredPage::Memory(page));
        };
        let offset = stock.free_offsets.pop().unwrap_or(stock.file_bytes);
        stock.file_bytes = stock.file_bytes.max(offset + self.page_bytes() as u64);
        drop(stock);
        let written = scratch.write_at(bytemuck::cast_slice(&page), offset);
        self.give_back(page);
        written.map(|()| StoredPage::Disk(offset))
    }

    /// Takes a page out of storage.
    pub fn fetch(&self, stored: StoredPage) -> Result<Page> {
        if let StoredPage::Memory(page) = stored {
            return Ok(page);
        }
        let mut page = self.borrow();
        self.read(&stored, 0, bytemuck::cast_slice_mut(&mut page))?;
        self.discard(stored);
        Ok(page)
    }

    /// Copies the bytes of a page from `start` on, and leaves it stored.
    pub fn read(&self, stored: &StoredPage, start: usize, bytes: &mut [u8]) -> Result<()> {
        match stored {
            StoredPage::Memory(page) => {
                bytes.copy_from_slice(&bytemuck::cast_slice(page)[start..][..bytes.len()]);
                Ok(())
            }
            StoredPage::Disk(offset) => {
                self.scratch.as_ref().expect("the page was written there").read_at(bytes, offset + start as u64)
            }
        }
    }

    pub fn discard(&self, stored: StoredPage) {
        match stored {
            StoredPage::Memory(page) => self.give_back(page),
            StoredPage::Disk(offset) => self.stock.lock().free_offsets.push(offset),
        }
    }
}
