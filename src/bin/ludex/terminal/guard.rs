//! The last line of defence, for work that does not stop by itself: past a limit, out of memory, or in a panic.

#![expect(unsafe_code, reason = "only an allocator hears that the system has refused memory")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use ludex::{Diagnostic, Error, Kind, Resources, Result};

use super::{Terminal, error, exit_code};

/// How long work may take to notice that a limit was reached.
const GRACE: Duration = Duration::from_secs(1);
/// How much memory it may take meanwhile.
const SLACK: usize = 32 << 20;
const INTERVAL: Duration = Duration::from_millis(10);

#[cfg(target_os = "linux")]
const LARGE_BLOCK: usize = 4 << 20;

/// The size of an allocation that the system has refused, or 0.
static REFUSED: AtomicUsize = AtomicUsize::new(0);

/// The system's allocator, but running out is a limit like any other, where Rust would abort.
struct Allocator;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

// SAFETY: each call goes to the system's allocator unchanged, and `granted` returns its result or never returns.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        granted(unsafe { System.alloc(layout) }, layout.size())
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        granted(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above.
        granted(unsafe { System.realloc(block, layout, size) }, size)
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}

#[inline]
fn granted(block: *mut u8, size: usize) -> *mut u8 {
    if block.is_null() {
        give_up(size)
    }
    #[cfg(target_os = "linux")]
    if size >= LARGE_BLOCK {
        ask_for_huge_pages(block, size);
    }
    block
}

/// Faults and misses of the TLB take up to a fifth of the time of a job on long arrays in small pages.
#[cfg(target_os = "linux")]
#[cold]
fn ask_for_huge_pages(block: *mut u8, size: usize) {
    let offset = block.addr() % 4096;
    // SAFETY: this advice changes no contents. If it is refused, that costs only speed.
    unsafe { libc::madvise(block.wrapping_sub(offset).cast(), size + offset, libc::MADV_HUGEPAGE) };
}

/// This thread may hold any lock, so it leaves the report to the guard, and speaks only if that cannot.
#[cold]
fn give_up(size: usize) -> ! {
    REFUSED.store(size, Ordering::Relaxed);
    std::thread::sleep(GRACE);
    let _ = io::stderr().write_all(b"error: the system has no more memory\n");
    std::process::exit(exit_code(Kind::Limit))
}

impl Terminal {
    /// Ends the process if work runs on past a limit, as a read that blocks or a long step of cranelift may.
    pub fn enforce(self: &Arc<Terminal>, resources: &Resources) {
        let (terminal, resources) = (self.clone(), resources.clone());
        std::thread::spawn(move || terminal.finish(Err(overrun(&resources))));
    }
}

/// Waits until the work is out of hand.
fn overrun(resources: &Resources) -> Error {
    let mut stopped_since = None;
    loop {
        std::thread::sleep(INTERVAL);
        if let size @ 1.. = REFUSED.load(Ordering::Relaxed) {
            let message = format!("the system has no memory for {} MiB more", size.div_ceil(1 << 20));
            return Diagnostic::new(Kind::Limit, message).into();
        }
        let Err(reason) = resources.check() else {
            stopped_since = None;
            continue;
        };
        if stopped_since.get_or_insert_with(Instant::now).elapsed() > GRACE || resources.memory_excess() > SLACK {
            return reason;
        }
    }
}

/// Runs one input of the REPL, so that neither a panic nor the memory that it took costs the user their session.
pub fn survive(resources: &Resources, work: impl FnOnce() -> Result<()>) -> Result<()> {
    resources.restart();
    let outcome = catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(error("this input ran into a fault in Ludex itself").into()));
    if outcome.is_err() {
        return_free_memory();
    }
    outcome
}

/// The GNU allocator keeps what was freed, which would count against the limit of the next input.
fn return_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        unsafe extern "C" {
            safe fn malloc_trim(kept: usize) -> std::ffi::c_int;
        }
        malloc_trim(0);
    }
}
