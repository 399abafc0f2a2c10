//! A session with tight limits, which keeps what it prints.

use std::sync::Arc;
use std::time::Duration;

use ludex_diagnostic::{Diagnostic, Kind};
use ludex_game::Limits;
use ludex_session::{Engine, Listener, Origin, Outcome, Session, Sources};
use parking_lot::Mutex;

pub struct Harness {
    pub session: Session,
    sources: Sources,
    printed: Arc<Printed>,
}

#[derive(Default)]
struct Printed(Mutex<Vec<String>>);

impl Listener for Printed {
    fn print(&self, line: &str) -> Result<(), Diagnostic> {
        self.0.lock().push(line.to_owned());
        Ok(())
    }

    fn warn(&self, _warning: &Diagnostic) {}
}

/// Limits that end the work on any input quickly. Work that ignores them shows up as the fuzzer's own timeout.
pub fn tight_limits() -> Limits {
    let limits = Limits::default();
    limits.set_threads(1);
    limits.set_timeout(Duration::from_millis(250));
    limits
}

pub fn origin(text: &str) -> Origin {
    Origin::Text { name: "<fuzz>".to_owned(), text: text.to_owned() }
}

impl Harness {
    pub fn new(engine: Engine) -> Harness {
        Harness::within(engine, tight_limits())
    }

    pub fn without_limits() -> Harness {
        Harness::within(Engine::Interpreter, Limits::default())
    }

    fn within(engine: Engine, limits: Limits) -> Harness {
        let sources = Sources::default();
        let printed = Arc::<Printed>::default();
        Harness { session: Session::new(sources.clone(), limits, engine, printed.clone()), sources, printed }
    }

    pub fn printed(&self) -> Vec<String> {
        self.printed.0.lock().clone()
    }

    /// The result or the error's message, unless a limit was reached. An error must point into its text.
    pub fn checked<T>(&self, outcome: Outcome<T>) -> Option<Result<T, String>> {
        let failure = match outcome {
            Ok(result) => return Some(Ok(result)),
            Err(failure) => failure,
        };
        for label in failure.diagnostics().iter().flat_map(|diagnostic| &diagnostic.labels) {
            let source = self.sources.get(label.span.file).expect("a label is in a file");
            assert!(source.text().get(label.span.bytes()).is_some(), "{label:?} is outside its text");
        }
        let is_cut_short = failure.diagnostics().iter().any(|diagnostic| diagnostic.kind == Kind::Limit);
        (!is_cut_short).then(|| Err(failure.cause().message.clone()))
    }
}
