//! Work that is cut short at any moment must leave nothing behind that changes a later answer.

use std::sync::{Arc, mpsc};
use std::time::Duration;

use ludex_diagnostic::{Diagnostic, FileId, Kind};
use ludex_game::Limits;
use ludex_session::{Engine, Listener, Session, Sources, with_large_stack};
use parking_lot::Mutex;
use pretty_assertions::assert_eq;

#[derive(Default)]
struct Transcript(Mutex<Vec<String>>);

impl Listener for Transcript {
    fn print(&self, line: &str) -> Result<(), Diagnostic> {
        self.0.lock().push(line.to_owned());
        Ok(())
    }

    fn warn(&self, _warning: &Diagnostic) {}
}

/// Enters a script item by item. Each is interrupted after ever longer delays, from this one, until it gets through.
fn transcript(text: &str, engine: Engine, first_delay: Duration) -> (Vec<String>, usize) {
    let limits = Limits::default();
    let transcript = Arc::<Transcript>::default();
    let mut interruptions = 0;
    let mut session = Session::new(Sources::default(), limits.clone(), engine, transcript.clone());
    for item in ludex_grammar::parse_file(FileId(0), text).unwrap().items {
        for delay in std::iter::successors(Some(first_delay), |delay| Some(delay.mul_f64(1.5))) {
            limits.restart();
            let (done, is_done) = mpsc::channel();
            let outcome = std::thread::scope(|scope| {
                let limits = &limits;
                scope.spawn(move || is_done.recv_timeout(delay).unwrap_or_else(|_| limits.interrupt()));
                let outcome = with_large_stack(|| session.enter(&text[item.span.bytes()]));
                let _ = done.send(());
                outcome
            });
            match outcome {
                Err(failure) if failure.cause().kind == Kind::Interrupted => interruptions += 1,
                outcome => {
                    transcript.0.lock().extend(outcome.err().map(|failure| failure.cause().message.clone()));
                    break;
                }
            }
        }
    }
    (transcript.0.lock().clone(), interruptions)
}

#[test]
fn an_interrupted_input_can_be_entered_again() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/seeds/game");
    let mut interruptions = 0;
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let text = std::fs::read_to_string(&path).unwrap();
        for engine in [Engine::Interpreter, Engine::Jit] {
            let (expected, _) = transcript(&text, engine, Duration::from_secs(3600));
            let (found, count) = transcript(&text, engine, Duration::from_micros(30));
            assert_eq!(found, expected, "{} on {engine:?}", path.display());
            interruptions += count;
        }
    }
    assert!(interruptions > 0);
}
