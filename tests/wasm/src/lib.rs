//! Internal to Ludex: the library without its features, as a WebAssembly module that `tests/browser/wasm.test.js` runs.
//!
//! Text crosses the boundary a byte at a time, so that no pointer need be shared.

#![expect(unsafe_code, reason = "a function is exported by `no_mangle`")]

use std::collections::VecDeque;
use std::io;
use std::sync::Arc;

use ludex::repl::Repl;
use ludex::{Engine, Host, Resources, Session, Source, question};
use parking_lot::Mutex;

static INPUT: Mutex<Vec<u8>> = Mutex::new(Vec::new());
static OUTPUT: Mutex<VecDeque<u8>> = Mutex::new(VecDeque::new());

struct Page;

impl Host for Page {
    fn print(&self, line: &str) -> io::Result<()> {
        OUTPUT.lock().extend(line.bytes().chain([b'\n']));
        Ok(())
    }

    fn write(&self, _path: &std::path::Path, contents: &[u8]) -> io::Result<()> {
        OUTPUT.lock().extend(contents);
        Ok(())
    }
}

/// Adds a byte to the script.
#[unsafe(no_mangle)]
pub extern "C" fn put(byte: u32) {
    INPUT.lock().push(byte as u8);
}

/// The next byte of the output, or -1.
#[unsafe(no_mangle)]
pub extern "C" fn take() -> i32 {
    OUTPUT.lock().pop_front().map_or(-1, i32::from)
}

/// Runs the script, and then if `asks` is not 0 counts, solves and draws its game. Gives 1 after a failure.
#[unsafe(no_mangle)]
pub extern "C" fn run(asks: u32) -> u32 {
    let script = String::from_utf8_lossy(&std::mem::take(&mut *INPUT.lock())).into_owned();
    let outcome = answer(&Source::text("script.game", &script), asks != 0);
    u32::from(outcome.inspect_err(|error| OUTPUT.lock().extend(error.to_string().bytes())).is_err())
}

fn answer(script: &Source, asks: bool) -> ludex::Result<()> {
    let mut repl = Repl::new(Session::new(&Resources::new(Arc::new(Page)), Engine::Quickest));
    repl.session().run(script)?;
    if asks {
        let mut solve = question::Solve::default();
        solve.all = true;
        let reports = [repl.session().ask(&question::Count::default())?, repl.session().ask(&solve)?];
        OUTPUT.lock().extend(reports.map(|report| report.to_string()).concat().bytes());
        repl.submit(":draw game.svg")?;
    }
    Ok(())
}
