//! The `ludex` crate's interface.

use std::time::Duration;

use ludex::Session;
use pretty_assertions::assert_eq;

#[test]
fn a_game_can_be_played_to_its_end_and_taken_back() {
    let mut session = Session::open("std:nim").unwrap();
    assert_eq!(session.players().unwrap(), ["alice", "bob"]);
    while let Some(best) = session.solve().unwrap().best().first() {
        session.play(best).unwrap();
    }
    assert!(session.moves().unwrap().is_empty());
    assert_eq!(session.evaluate("win(bob)").unwrap(), "true");
    session.undo().unwrap();
    assert_eq!(session.moves().unwrap().len(), 1);
}

#[test]
fn simultaneous_moves_name_their_players() {
    let mut session = Session::from_text("game G {\n players a, b\n matrix l, r { u: (1, 2), (3, 4) }\n}").unwrap();
    assert_eq!(session.moves().unwrap(), ["a.u", "b.l", "b.r"]);
    session.play("a.u & b.r").unwrap();
    assert_eq!(session.evaluate("payoff(b)").unwrap(), "4");
}

#[test]
fn an_error_has_its_place_and_changes_nothing() {
    assert!(Session::from_text("\ndef f = g").unwrap_err().to_string().starts_with("<text>:2:9: "));
    let mut session = Session::open("std:breakthrough").unwrap();
    let moves = session.moves().unwrap();
    assert!(!session.play("any; fail").unwrap_err().is_limit());
    session.set_timeout(Duration::from_millis(100));
    assert!(session.solve().unwrap_err().is_limit());
    session.set_timeout(Duration::from_secs(300));
    assert_eq!(session.moves().unwrap(), moves);
}

#[test]
fn sessions_and_errors_can_cross_threads() {
    let mut session = Session::open("std:nim").unwrap();
    let answer = std::thread::spawn(move || session.evaluate("pile[0] div 0")).join().unwrap();
    assert!(answer.unwrap_err().to_string().contains("zero"));
}
