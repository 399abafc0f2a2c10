//! Progress bars. Work only counts; one thread draws, and only work that has lasted a while.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use ludex::Progress;
use parking_lot::Mutex;

const DELAY: Duration = Duration::from_millis(400);
const FRAME: Duration = Duration::from_millis(100);

struct Work {
    activity: String,
    unit: String,
    total: Option<u64>,
    done: AtomicU64,
    since: Instant,
}

#[derive(Default)]
struct Screen {
    /// Outer work comes before the work within it.
    under_way: Vec<Arc<Work>>,
    shown: Option<(Arc<Work>, ProgressBar)>,
}

#[derive(Clone, Default)]
pub struct Bars(Arc<Mutex<Screen>>);

struct Running {
    bars: Bars,
    work: Arc<Work>,
}

impl Screen {
    fn draw(&mut self) {
        let Some(work) = self.under_way.iter().rfind(|work| work.since.elapsed() >= DELAY).cloned() else { return };
        self.clear_if(|shown| !Arc::ptr_eq(shown, &work));
        let (_, bar) = self.shown.get_or_insert_with(|| (work.clone(), work.bar()));
        bar.set_position(work.done.load(Ordering::Relaxed));
        bar.tick();
        // A bar fills its line. With the cursor left at the end, an echoed `^C` would wrap and strand the bar above.
        let _ = io::stderr().write_all(b"\r");
    }

    fn clear_if(&mut self, is_stale: impl FnOnce(&Arc<Work>) -> bool) {
        if let Some((_, bar)) = self.shown.take_if(|(work, _)| is_stale(work)) {
            bar.finish_and_clear();
        }
    }
}

impl Work {
    fn bar(&self) -> ProgressBar {
        let (bar, template) = match self.total {
            Some(total) => (ProgressBar::new(total), "{prefix} [{bar:30}] {human_pos} of {human_len} {msg}, {elapsed}"),
            None => (ProgressBar::no_length(), "{spinner} {prefix}: {human_pos} {msg}, {elapsed}"),
        };
        let style = ProgressStyle::with_template(template).expect("the templates are well formed");
        bar.with_style(style.progress_chars("=> "))
            .with_prefix(self.activity.clone())
            .with_message(self.unit.clone())
            .with_elapsed(self.since.elapsed())
    }
}

impl Bars {
    /// Starts the thread that draws.
    pub fn start() -> Bars {
        let bars = Bars::default();
        let screen = bars.0.clone();
        std::thread::spawn(move || {
            loop {
                std::thread::sleep(FRAME);
                screen.lock().draw();
            }
        });
        bars
    }

    pub fn begin(&self, activity: &str, unit: &str, total: Option<u64>) -> Progress {
        let (activity, unit) = (activity.to_owned(), unit.to_owned());
        let work = Arc::new(Work { activity, unit, total, done: AtomicU64::new(0), since: Instant::now() });
        self.0.lock().under_way.push(work.clone());
        let running = Running { bars: self.clone(), work };
        Box::new(move |amount| running.advance(amount))
    }
}

impl Running {
    fn advance(&self, amount: u64) {
        self.work.done.fetch_add(amount, Ordering::Relaxed);
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let mut screen = self.bars.0.lock();
        screen.under_way.retain(|work| !Arc::ptr_eq(work, &self.work));
        screen.clear_if(|shown| Arc::ptr_eq(shown, &self.work));
    }
}
