//! Internal to Ludex: the library without its features, as the WebAssembly module of the playground.
//!
//! A request comes in as JSON, and events go out as JSON, of which the last is `done` or `failed`.
//! `playground/src/engine/protocol.ts` has the same types for the page.

mod editing;
mod host;
mod jobs;
mod request;
#[cfg(target_family = "wasm")]
mod wasm;

use std::sync::Arc;
use std::time::Duration;

pub use host::Worker;
use ludex::{Diagnostic, Kind, Resources};
use serde_json::{Value, json};

use crate::editing::Editor;
use crate::host::{Page, describe};
use crate::jobs::Jobs;
use crate::request::{Request, Task};

/// All that lasts from one request to the next.
pub struct Bridge {
    page: Arc<Page>,
    resources: Resources,
    editor: Editor,
    jobs: Jobs,
}

impl Bridge {
    pub fn new(worker: Box<dyn Worker>) -> Bridge {
        let (page, resources) = Page::with_resources(worker);
        Bridge { page, resources, editor: Editor::default(), jobs: Jobs::default() }
    }

    pub fn answer(&mut self, request: &[u8]) {
        let request = serde_json::from_slice(request).map_err(|cause| error(format!("bad request: {cause}")));
        let event = match request.and_then(|request| self.perform(request)) {
            Ok(value) => json!({ "event": "done", "value": value }),
            Err(error) => json!({
                "event": "failed",
                "diagnostics": Vec::from_iter(error.diagnostics().iter().map(describe)),
                "partial": error.partial().map(ToString::to_string),
            }),
        };
        self.page.send(&event);
    }

    fn perform(&mut self, Request { files, limits, task }: Request) -> ludex::Result<Value> {
        files.into_iter().for_each(|files| self.page.set_files(files));
        let memory = limits.mebibytes.saturating_mul(1 << 20);
        self.resources.set_memory_limit(memory);
        // Work that does not notice the limit must not take the whole tab with it.
        self.page.worker.cap_memory(memory.saturating_mul(2));
        self.resources.set_timeout(limits.seconds.map_or(Duration::MAX, Duration::from_secs));
        self.resources.restart();
        match task {
            Task::Edit(task) => self.editor.perform(task, &self.page, &self.resources),
            Task::Job(job) => self.jobs.perform(job, &self.resources),
        }
    }
}

fn error(message: impl Into<String>) -> ludex::Error {
    Diagnostic::new(Kind::Error, message).into()
}
