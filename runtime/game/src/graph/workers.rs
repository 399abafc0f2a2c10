//! Threads that start only when there is enough work for them.

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rayon::prelude::*;
use rayon::{ThreadBuilder, ThreadPool, ThreadPoolBuilder};

use crate::host::Machine;
use crate::{Limits, Result};

/// Interpreted rules recurse as deeply as their source nests. Only the part of a stack that is used takes memory.
const STACK_BYTES: usize = 64 << 20;

/// As many threads as the limits allow.
pub struct Workers {
    threads: usize,
    machine: Arc<dyn Machine>,
    /// `None` if the system refused the threads, and then the caller's does all the work.
    pool: OnceLock<Option<ThreadPool>>,
}

impl Workers {
    pub fn new(limits: &Limits) -> Workers {
        Workers { threads: limits.threads(), machine: limits.machine().clone(), pool: OnceLock::new() }
    }

    pub fn threads(&self) -> usize {
        self.threads
    }

    /// Works on every item, on all threads if `parallel`. Of several errors, the earliest item's is returned.
    pub fn each<T: Send>(
        &self,
        parallel: bool,
        items: &mut [T],
        work: impl Fn(&mut T) -> Result<()> + Sync,
    ) -> Result<()> {
        match self.pool(parallel && items.len() > 1) {
            Some(pool) => {
                let failure =
                    pool.install(|| items.par_iter_mut().with_max_len(1).find_map_first(|item| work(item).err()));
                failure.map_or(Ok(()), Err)
            }
            None => items.iter_mut().try_for_each(work),
        }
    }

    /// Hands out `jobs` to one thread for each of `buffers`, which that thread uses for all its jobs. An error stops
    /// the handing out.
    pub fn share_out<J, B: Send>(
        &self,
        jobs: impl Iterator<Item = J> + Send,
        buffers: &mut [B],
        work: impl Fn(J, &mut B) -> Result<()> + Sync,
    ) -> Result<()> {
        let queue = Mutex::new(Some(jobs));
        let take = || queue.lock().as_mut()?.next();
        self.each(true, buffers, |buffer| {
            std::iter::from_fn(take).try_for_each(|job| work(job, buffer)).inspect_err(|_| *queue.lock() = None)
        })
    }

    /// Runs `work` once on every thread. A thread that waits for other [`Workers`] starts nothing else meanwhile, so
    /// here, unlike in [`Workers::each`], it may hold a lock while it waits.
    pub fn on_every_thread(&self, work: impl Fn() + Sync) {
        match self.pool(true) {
            Some(pool) => drop(pool.broadcast(|_| work())),
            None => work(),
        }
    }

    fn pool(&self, is_wanted: bool) -> Option<&ThreadPool> {
        let spawn = |thread: ThreadBuilder| self.machine.spawn(STACK_BYTES, Box::new(|| thread.run()));
        let start = || ThreadPoolBuilder::new().num_threads(self.threads).spawn_handler(spawn).build().ok();
        (is_wanted && self.threads > 1).then(|| self.pool.get_or_init(start))?.as_ref()
    }
}
