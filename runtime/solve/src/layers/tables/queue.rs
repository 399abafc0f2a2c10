//! A list of numbers of any length, which is written whole and then read once.

use std::collections::VecDeque;
use std::marker::PhantomData;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use ludex_game::Result;

use super::pool::{Page, PagePool, StoredPage};

pub(crate) struct Queue<'a, T> {
    /// The page that is being written or read.
    page: Page,
    /// The next item's place in it.
    at: usize,
    /// How many items it holds for reading, which is none until the queue is closed.
    end: usize,
    /// How many items lie in `kept`.
    waiting: usize,
    kept: VecDeque<StoredPage>,
    pool: &'a PagePool,
    items: PhantomData<T>,
}

impl<'a, T: Pod> Queue<'a, T> {
    pub fn new(pool: &'a PagePool) -> Queue<'a, T> {
        Queue { page: Page::default(), at: 0, end: 0, waiting: 0, kept: VecDeque::new(), pool, items: PhantomData }
    }

    #[inline(always)]
    pub fn push(&mut self, item: T) -> Result<()> {
        let Some(slot) = cast_slice_mut(&mut self.page).get_mut(self.at) else { return self.push_on_new_page(item) };
        *slot = item;
        self.at += 1;
        Ok(())
    }

    #[cold]
    fn push_on_new_page(&mut self, item: T) -> Result<()> {
        self.extend(&[item])
    }

    pub fn extend(&mut self, mut items: &[T]) -> Result<()> {
        while !items.is_empty() {
            if self.at == cast_slice::<_, T>(&self.page).len() {
                self.close()?;
                self.page = self.pool.borrow();
            }
            let room = &mut cast_slice_mut(&mut self.page)[self.at..];
            let count = room.len().min(items.len());
            room[..count].copy_from_slice(&items[..count]);
            (self.at, items) = (self.at + count, &items[count..]);
        }
        Ok(())
    }

    /// Ends the writing.
    pub fn close(&mut self) -> Result<()> {
        if self.at > 0 {
            self.waiting += std::mem::take(&mut self.at);
            self.kept.push_back(self.pool.keep(std::mem::take(&mut self.page))?);
        }
        Ok(())
    }

    /// How many items are still to be read.
    pub fn len(&self) -> usize {
        self.waiting + self.end - self.at
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Result<T> {
        if self.at == self.end {
            self.turn_page()?;
        }
        self.at += 1;
        Ok(cast_slice(&self.page)[self.at - 1])
    }

    /// Appends the next items, up to `most` of them, and says whether there were any.
    pub fn read(&mut self, most: usize, items: &mut Vec<T>) -> Result<bool> {
        let mut wanted = most.min(self.len());
        let is_any = wanted > 0;
        while wanted > 0 {
            if self.at == self.end {
                self.turn_page()?;
            }
            let count = wanted.min(self.end - self.at);
            items.extend_from_slice(&cast_slice(&self.page)[self.at..][..count]);
            (self.at, wanted) = (self.at + count, wanted - count);
        }
        Ok(is_any)
    }

    /// Like [`Queue::read`], but replaces the items.
    pub fn take(&mut self, most: usize, items: &mut Vec<T>) -> Result<bool> {
        items.clear();
        self.read(most, items)
    }

    #[cold]
    fn turn_page(&mut self) -> Result<()> {
        self.pool.give_back(std::mem::take(&mut self.page));
        self.page = self.pool.fetch(self.kept.pop_front().expect("no more is read than was written"))?;
        (self.at, self.end) = (0, self.waiting.min(cast_slice::<_, T>(&self.page).len()));
        self.waiting -= self.end;
        Ok(())
    }
}

impl<T> Drop for Queue<'_, T> {
    fn drop(&mut self) {
        self.pool.give_back(std::mem::take(&mut self.page));
        self.kept.drain(..).for_each(|kept| self.pool.discard(kept));
    }
}
