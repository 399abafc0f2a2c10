//! The page as a host: it has the files, and hears of all that happens.

use std::collections::BTreeMap;
use std::io::{self, Cursor, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use ludex::{Diagnostic, Host, Kind, Progress, Resources};
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::request::File;

/// How often long work reports its progress, and looks whether it should stop.
const PULSE: Duration = Duration::from_millis(100);

/// The JavaScript worker in which the module runs.
pub trait Worker: Send + Sync {
    fn send(&self, event: &str);
    fn now(&self) -> Duration;
    fn memory_in_use(&self) -> usize;
    /// Makes it a trap to allocate more than this.
    fn cap_memory(&self, bytes: usize);
    /// Whether the user has pressed Stop. Asking takes about a millisecond.
    fn is_stopped(&self) -> bool;
}

pub struct Page {
    pub worker: Box<dyn Worker>,
    files: Mutex<BTreeMap<PathBuf, Vec<u8>>>,
    /// The long work in hand, outermost first.
    activities: Mutex<Vec<Weak<Activity>>>,
    last_pulse: Mutex<Duration>,
    resources: OnceLock<Resources>,
}

struct Activity {
    name: String,
    unit: String,
    total: Option<u64>,
    done: AtomicU64,
}

impl Page {
    /// The two refer to each other, and last as long as the module.
    pub fn with_resources(worker: Box<dyn Worker>) -> (Arc<Page>, Resources) {
        let last_pulse = Mutex::new(worker.now());
        let (files, activities, resources) = Default::default();
        let page = Arc::new(Page { worker, files, activities, last_pulse, resources });
        let resources = page.resources.get_or_init(|| Resources::new(page.clone())).clone();
        (page, resources)
    }

    pub fn send(&self, event: &Value) {
        self.worker.send(&event.to_string());
    }

    pub fn set_files(&self, files: Vec<File>) {
        self.files.lock().clear();
        files.into_iter().for_each(|File { name, text }| self.add_file(&name, text.into_bytes()));
    }

    pub fn add_file(&self, name: &str, bytes: Vec<u8>) {
        self.files.lock().insert(self.real_path(name.as_ref()), bytes);
    }

    /// The text of a file, which is empty if there is no such file.
    pub fn text(&self, name: &str) -> String {
        let files = self.files.lock();
        String::from_utf8_lossy(files.get(&self.real_path(name.as_ref())).map_or(&[][..], Vec::as_slice)).into_owned()
    }

    fn pulse(&self) {
        let (now, mut last_pulse) = (self.worker.now(), self.last_pulse.lock());
        if now.saturating_sub(*last_pulse) < PULSE {
            return;
        }
        *last_pulse = now;
        let activity = self.activities.lock().iter().rev().find_map(Weak::upgrade).map(|activity| {
            let Activity { name, unit, total, done } = &*activity;
            json!({ "name": name, "unit": unit, "total": total, "done": done.load(Ordering::Relaxed) })
        });
        self.send(&json!({ "event": "progress", "activity": activity }));
        if self.worker.is_stopped() {
            self.resources.get().into_iter().for_each(Resources::interrupt);
        }
    }
}

impl Host for Page {
    fn print(&self, line: &str) -> io::Result<()> {
        self.send(&json!({ "event": "print", "line": line }));
        Ok(())
    }

    fn show(&self, diagnostic: &Diagnostic) {
        self.send(&json!({ "event": "diagnostic", "diagnostic": describe(diagnostic) }));
    }

    fn begin(&self, name: &str, unit: &str, total: Option<u64>) -> Option<Progress> {
        let activity = Arc::new(Activity { name: name.into(), unit: unit.into(), total, done: AtomicU64::new(0) });
        let mut activities = self.activities.lock();
        activities.retain(|activity| activity.strong_count() > 0);
        activities.push(Arc::downgrade(&activity));
        Some(Box::new(move |amount| _ = activity.done.fetch_add(amount, Ordering::Relaxed)))
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + Send>> {
        let bytes = self.files.lock().get(&self.real_path(path)).cloned().ok_or(io::ErrorKind::NotFound)?;
        Ok(Box::new(Cursor::new(bytes)))
    }

    fn size(&self, path: &Path) -> Option<u64> {
        self.files.lock().get(&self.real_path(path)).map(|bytes| bytes.len() as u64)
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        path.components().filter(|part| *part != Component::CurDir).collect()
    }

    fn list(&self, folder: &Path) -> Vec<String> {
        let (files, folder) = (self.files.lock(), self.real_path(folder));
        files.keys().filter_map(|path| Some(path.strip_prefix(&folder).ok()?.to_str()?.to_owned())).collect()
    }

    /// The page offers what is written for download, so no source is ever replaced.
    fn write(&self, path: &Path, contents: &[u8]) -> io::Result<()> {
        let file = json!({ "name": path.to_string_lossy(), "text": String::from_utf8_lossy(contents) });
        self.send(&json!({ "event": "file", "file": file }));
        Ok(())
    }

    fn now(&self) -> Duration {
        self.worker.now()
    }

    /// With no thread to watch the limits, every long loop comes here often. It is the one chance to hear from the
    /// page.
    fn memory_in_use(&self) -> usize {
        self.pulse();
        self.worker.memory_in_use()
    }
}

pub fn describe(diagnostic: &Diagnostic) -> Value {
    let place = diagnostic.location().filter(|location| location.path().is_some()).map(|location| {
        json!({ "file": location.file(), "line": location.line_and_column().0, "column": location.line_and_column().1 })
    });
    let (kind, text) = (name_of(diagnostic.kind()), diagnostic.render(false));
    json!({ "kind": kind, "message": diagnostic.message(), "text": text, "place": place })
}

pub fn name_of(kind: Kind) -> String {
    format!("{kind:?}").to_lowercase()
}
