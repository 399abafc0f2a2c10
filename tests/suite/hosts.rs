//! The library under a host that has no file system and no threads, as a browser has none.

use std::collections::HashMap;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use ludex::question::{Convert, Count, Nash, Solve};
use ludex::repl::Repl;
use ludex::{Diagnostic, Engine, Host, Kind, Resources, Session, Source, Value};
use parking_lot::Mutex;
use pretty_assertions::assert_eq;

#[derive(Default)]
struct Sandbox {
    files: Mutex<HashMap<PathBuf, Vec<u8>>>,
    screen: Mutex<Vec<String>>,
    /// It gains a millisecond whenever it is read.
    clock: AtomicU64,
}

impl Host for Sandbox {
    fn print(&self, line: &str) -> io::Result<()> {
        self.screen.lock().push(line.to_owned());
        Ok(())
    }

    fn show(&self, diagnostic: &Diagnostic) {
        self.screen.lock().push(diagnostic.to_string());
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + Send>> {
        Ok(Box::new(Cursor::new(self.files.lock().get(path).ok_or(io::ErrorKind::NotFound)?.clone())))
    }

    fn write(&self, path: &Path, contents: &[u8]) -> io::Result<()> {
        self.files.lock().insert(path.to_owned(), contents.to_vec());
        Ok(())
    }

    fn now(&self) -> Duration {
        Duration::from_millis(self.clock.fetch_add(1, Ordering::Relaxed))
    }

    fn spawn(&self, _stack_bytes: usize, _work: Box<dyn FnOnce() + Send>) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

fn session_on(resources: &Resources, source: &str) -> Session {
    let mut session = Session::new(resources, Engine::Interpreter);
    session.declare(&Source::named(source)).unwrap();
    session.use_default_game().unwrap();
    session
}

#[test]
fn files_are_read_and_written_through_the_host() {
    let resources = Resources::new(Arc::new(Sandbox::default()));
    session_on(&resources, "std:kuhn").ask(&Convert::new("nowhere/kuhn.efg")).unwrap();
    let report = session_on(&resources, "nowhere/kuhn.efg").ask(&Solve::default()).unwrap();
    let Some(Value::List(value)) = report.get("value") else { panic!("{report:?}") };
    assert!(matches!(&value[0], Value::Fraction(first) if first.to_string() == "-1/18"));
    assert!(Session::new(&resources, Engine::Interpreter).check(&Source::named("examples/nim.game")).is_err());
}

#[test]
fn the_calling_thread_does_the_work_of_those_that_the_host_refuses() {
    let resources = Resources::new(Arc::new(Sandbox::default()));
    resources.set_threads(4);
    let report = session_on(&resources, "std:tic_tac_toe").ask(&Count::default()).unwrap();
    assert_eq!(report.to_json(), r#"{"positions":5478}"#);
}

#[test]
fn a_timeout_follows_the_clock_of_the_host_with_no_thread_to_watch_it() {
    let resources = Resources::new(Arc::new(Sandbox::default()));
    let mut session = session_on(&resources, "std:connect_four");
    resources.set_timeout(Duration::from_millis(5));
    assert!(session.ask(&Count::default()).unwrap_err().is_limit());
    resources.set_timeout(Duration::MAX);
    resources.restart();
    assert_eq!(session.evaluate("mover").unwrap(), "red");
    resources.interrupt();
    assert_eq!(session.ask(&Nash::default()).unwrap_err().first().kind(), Kind::Interrupted);
}

#[test]
fn the_repl_prints_through_the_host_and_its_errors_keep_their_place() {
    let host = Arc::new(Sandbox::default());
    let mut repl = Repl::new(session_on(&Resources::new(host.clone()), "std:nim"));
    repl.submit("play take(3, 7)\nprint pile").unwrap();
    let error = repl.submit("1 +\n  pyle").unwrap_err();
    assert_eq!(error.first().location().unwrap().line_and_column(), (2, 3));
    assert!(error.first().render(false).contains("did you mean `pile`?"));
    assert_eq!(*host.screen.lock(), ["[1, 3, 5, 0]"]);
}
