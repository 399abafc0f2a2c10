//! Threads that start only when there is enough work for them.

use std::sync::{Arc, OnceLock};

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
        let spawn = |thread: ThreadBuilder| self.machine.spawn(STACK_BYTES, Box::new(|| thread.run()));
        let start = || ThreadPoolBuilder::new().num_threads(self.threads).spawn_handler(spawn).build().ok();
        let worthwhile = parallel && self.threads > 1 && items.len() > 1;
        match worthwhile.then(|| self.pool.get_or_init(start)) {
            Some(Some(pool)) => {
                let failure =
                    pool.install(|| items.par_iter_mut().with_max_len(1).find_map_first(|item| work(item).err()));
                failure.map_or(Ok(()), Err)
            }
            _ => items.iter_mut().try_for_each(work),
        }
    }
}
