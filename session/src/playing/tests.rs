//! Play on a machine whose memory is mostly in use.

use std::sync::Arc;
use std::time::Duration;

use ludex_diagnostic::Diagnostic;
use ludex_game::Limits;
use ludex_game::host::Machine;

use crate::{Engine, Listener, Origin, Session, Sources, with_large_stack};

struct Crowded;

impl Machine for Crowded {
    fn now(&self) -> Duration {
        Duration::ZERO
    }

    fn memory_in_use(&self) -> usize {
        700 << 20
    }
}

impl Listener for Crowded {
    fn print(&self, _line: &str) -> Result<(), Diagnostic> {
        Ok(())
    }

    fn warn(&self, _warning: &Diagnostic) {}
}

#[test]
fn the_solver_has_all_the_memory_that_is_left() {
    let limits = Limits::on(Arc::new(Crowded));
    limits.set_memory(1 << 30);
    let mut session = Session::new(Sources::default(), limits, Engine::default(), Arc::new(Crowded));
    let hint = with_large_stack(|| {
        session.declare(&Origin::Module("nim".to_owned()))?;
        session.use_game(Some("Nim([7, 9, 12])"))?;
        session.interactive_play(&[], &[], 0)?.hint(0)
    });
    let hint = hint.unwrap();
    assert!(hint.is_solved && hint.is_choice);
    assert_eq!(hint.moves, [("take(0, 2)".to_owned(), 1.0)]);
}
