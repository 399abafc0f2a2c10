//! The module's one export, and what it imports from its worker.

#![expect(unsafe_code, reason = "this is the boundary with JavaScript")]

use std::alloc::System;
use std::cell::RefCell;
use std::time::Duration;

use cap::Cap;

use crate::{Bridge, Worker};

/// Counts what is in use, since the module's memory itself never shrinks.
#[global_allocator]
static ALLOCATOR: Cap<System> = Cap::new(System, usize::MAX);

#[link(wasm_import_module = "worker")]
unsafe extern "C" {
    /// Copies the request to this address.
    fn receive(start: *mut u8);
    /// Reads an event from this address. It writes nothing.
    safe fn send(start: *const u8, length: usize);
    /// In milliseconds.
    safe fn now() -> f64;
    safe fn is_stopped() -> u32;
}

struct Imports;

impl Worker for Imports {
    fn send(&self, event: &str) {
        send(event.as_ptr(), event.len());
    }

    fn now(&self) -> Duration {
        Duration::from_micros((now() * 1000.0) as u64)
    }

    fn memory_in_use(&self) -> usize {
        ALLOCATOR.allocated()
    }

    fn cap_memory(&self, bytes: usize) {
        // This fails if more is in use already, and then the former cap stands.
        let _ = ALLOCATOR.set_limit(bytes);
    }

    fn is_stopped(&self) -> bool {
        is_stopped() != 0
    }
}

thread_local! {
    static BRIDGE: RefCell<Bridge> = {
        // A panic ends in a trap, which has no message of its own.
        std::panic::set_hook(Box::new(|panic| {
            Imports.send(&serde_json::json!({ "event": "panic", "message": panic.to_string() }).to_string());
        }));
        RefCell::new(Bridge::new(Box::new(Imports)))
    };
}

/// Answers the request that is waiting, which has this many bytes.
#[unsafe(no_mangle)]
pub extern "C" fn answer(length: usize) {
    let mut request = vec![0; length];
    // SAFETY: the worker writes the `length` bytes that it announced.
    unsafe { receive(request.as_mut_ptr()) };
    BRIDGE.with_borrow_mut(|bridge| bridge.answer(&request));
}
