//! The `ludex` crate's interface.

use std::collections::HashSet;
use std::time::Duration;

use ludex::{Position, Session, Turn};
use pretty_assertions::assert_eq;

/// Visits every node of the tree of plays, with the chance of reaching it under uniform play.
fn walk(position: &Position, chance: f64, visit: &mut impl FnMut(&Position, f64)) {
    visit(position, chance);
    for &legal in position.moves() {
        let mut next = position.clone();
        next.play(legal).unwrap();
        let odds = position.probability(legal).map_or(1.0 / position.moves().len() as f64, |odds| odds.to_f64());
        walk(&next, chance * odds, visit);
    }
}

#[test]
fn stepping_finds_the_known_positions_of_tic_tac_toe() {
    let mut pending = vec![Session::open("std:tic_tac_toe").unwrap().position().unwrap()];
    let (mut seen, mut ends) = (HashSet::new(), [0; 3]);
    while let Some(position) = pending.pop() {
        if position.turn() == Turn::End {
            ends[(position.payoff(0).unwrap().to_f64() + 1.0) as usize] += 1;
        }
        for &legal in position.moves() {
            let mut next = position.clone();
            next.play(legal).unwrap();
            pending.extend(seen.insert(next.information_set(0).unwrap()).then_some(next));
        }
    }
    assert_eq!((seen.len() + 1, ends), (5478, [316, 16, 626]));
}

#[test]
fn stepping_finds_the_information_sets_and_odds_of_kuhn_poker() {
    let mut session = Session::open("std:kuhn").unwrap();
    let (mut sets, mut expected) = (HashSet::new(), 0.0);
    walk(&session.position().unwrap(), 1.0, &mut |position, chance| match position.turn() {
        Turn::Player(player) => {
            sets.insert(position.information_set(player).unwrap());
            session.go_to(position).unwrap();
            assert!(!session.holds("knows_value(seat[0], card[seat[1]])").unwrap());
            assert!(session.holds("knows_value(seat[0], card[seat[0]])").unwrap());
        }
        Turn::End => expected += chance * position.payoff(0).unwrap().to_f64(),
        _ => {}
    });
    assert_eq!(sets.len(), 12);
    assert!((expected - 0.125).abs() < 1e-12, "{expected}");
    session.use_game("Kuhn").unwrap();
    assert_eq!(session.solve().unwrap().value()[0].to_string(), "-1/18");
}

#[test]
fn a_formula_agrees_with_the_theory_of_nim_at_every_position() {
    let mut session = Session::open("std:nim").unwrap();
    session.use_game("Nim([1, 2, 3])").unwrap();
    walk(&session.position().unwrap(), 1.0, &mut |position, _| {
        let Turn::Player(mover) = position.turn() else { return };
        session.go_to(position).unwrap();
        let is_won = session.holds(["wins(alice)", "wins(bob)"][mover]).unwrap();
        assert_eq!(is_won, !session.holds("balanced").unwrap());
        assert_eq!(session.position().unwrap(), *position);
    });
    session.use_game("Nim([1, 2])").unwrap();
    let (solution, position) = (session.solve().unwrap(), session.position().unwrap());
    assert_eq!(solution.best(), [position.find_move("take(1,1)").unwrap()]);
}

#[test]
fn misuse_is_an_error_that_changes_nothing() {
    let (mut nim, mut matrix) = (Session::open("std:nim").unwrap(), Session::open("std:matrices").unwrap());
    let (mut position, mut at_once) = (nim.position().unwrap(), matrix.position().unwrap());
    let (own, foreign) = (position.moves()[0], at_once.moves()[0]);
    position.play(own).unwrap();
    let before = position.clone();
    for (error, words) in [
        (position.play(own).err(), "alice cannot play `take(0, 1)`"),
        (position.play(foreign).err(), "another game"),
        (position.play_together(&before.moves()[..2]).err(), "just one move"),
        (position.play_together(&[]).err(), "just one move"),
        (position.write_move(foreign).err(), "another game"),
        (position.payoff(0).err(), "before the game has ended"),
        (position.payoff(2).err(), "no player 2"),
        (position.information_set(64).err(), "no player 64"),
        (position.probability(before.moves()[0]).err(), "chance"),
        (position.find_move("take(0, 1)").err(), "not a legal move"),
        (at_once.play(foreign).err(), "each of kicker, keeper"),
        (at_once.play_together(&[foreign, foreign]).err(), "each of kicker, keeper"),
        (at_once.find_move("left").err(), "several players"),
        (matrix.go_to(&position).err(), "another game"),
        (Session::open("std:nim").unwrap().go_to(&position).err(), "another game"),
        (nim.holds("pile").err(), "<formula>:1:1"),
        (Session::from_text("\ndef f = g").err(), "<text>:2:9: "),
        (Session::open("std:muddy_children").unwrap().position().err(), "model"),
    ] {
        let error = error.expect(words);
        assert!(error.to_string().contains(words) && !error.is_limit(), "{words} in {error}");
    }
    assert_eq!((&position, position.moves()), (&before, before.moves()));
}

#[test]
fn a_rule_that_fails_gives_its_place_and_leaves_the_position() {
    let source = "game G {\n players a\n var n: 0..1000 = 0\n move up { n += 1 }\n}";
    let mut session = Session::from_text(source).unwrap();
    let mut position = session.position().unwrap();
    let error = std::iter::repeat_with(|| position.play(position.moves()[0])).find_map(Result::err).unwrap();
    assert!(error.to_string().starts_with("<text>:4:12: 1000 is outside"), "{error}");
    session.go_to(&position).unwrap();
    assert_eq!(session.evaluate("n").unwrap(), "999");
}

#[test]
fn a_timeout_stops_one_call_and_no_later_step() {
    let mut session = Session::open("std:breakthrough").unwrap();
    let mut position = session.position().unwrap();
    session.set_timeout(Duration::from_millis(100));
    assert!(session.solve().unwrap_err().is_limit());
    while let Some(&legal) = position.moves().first() {
        position.play(legal).unwrap();
    }
}

#[test]
fn warnings_are_kept_and_everything_can_cross_threads() {
    let mut session = Session::open("std:kuhn").unwrap();
    let position = session.position().unwrap();
    let work = move || (session.holds("wins(seat[0])"), session.take_warnings(), session.go_to(&position));
    let (truth, warnings, returned) = std::thread::spawn(work).join().unwrap();
    assert!(truth.is_ok() && returned.is_ok() && warnings.len() == 1, "{warnings:?}");
}
